//! Finds which bots are connected by games, and which rating differences have no finite bound
//! because one side won every game.

use petgraph::algo::kosaraju_scc;
use petgraph::graph::{DiGraph, NodeIndex};
use petgraph::unionfind::UnionFind;
use petgraph::visit::Dfs;

use super::PairingTotals;

/// Returns a connected-component label for each bot. Two bots have the same label if a chain of
/// `links` joins them.
pub fn connected_component_labels(
    bots: usize,
    links: impl IntoIterator<Item = [usize; 2]>,
) -> Vec<usize> {
    let mut sets = UnionFind::new(bots);
    for [bot, opponent] in links {
        sets.union(bot, opponent);
    }
    sets.into_labeling()
}

/// A set of bots that have all taken points from each other, directly or through other bots: a
/// strongly connected component. Rating differences are finite within a group, and have no bound
/// between two groups.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct StronglyConnectedBotGroup {
    pub bots: Vec<usize>,
    /// Whether a bot in the group has won or drawn against a bot outside the group.
    pub has_scored_outside: bool,
    /// Whether a bot in the group has lost or drawn against a bot outside the group.
    pub has_conceded_outside: bool,
}

impl StronglyConnectedBotGroup {
    pub fn won_all_against_other_groups(&self) -> bool {
        self.has_scored_outside && !self.has_conceded_outside
    }

    pub fn lost_all_against_other_groups(&self) -> bool {
        self.has_conceded_outside && !self.has_scored_outside
    }
}

/// Splits the bots that have played into groups whose members have taken points from each other.
/// The groups are ordered so that no group took a point from an earlier group.
pub fn strongly_connected_bot_groups(
    bots: usize,
    pairing_totals: &[PairingTotals],
) -> Vec<StronglyConnectedBotGroup> {
    let graph = build_win_or_draw_graph(bots, pairing_totals);
    let mut groups = Vec::new();
    let mut group_of = vec![0; bots];
    for component in kosaraju_scc(&graph).into_iter().rev() {
        let mut bots: Vec<usize> = component.into_iter().map(NodeIndex::index).collect();
        bots.sort_unstable();
        bots.iter().for_each(|&bot| group_of[bot] = groups.len());
        groups.push(StronglyConnectedBotGroup {
            bots,
            has_scored_outside: false,
            has_conceded_outside: false,
        });
    }
    for edge in graph.raw_edges() {
        let [winners, losers] = [edge.source(), edge.target()].map(|bot| group_of[bot.index()]);
        if winners != losers {
            groups[winners].has_scored_outside = true;
            groups[losers].has_conceded_outside = true;
        }
    }
    groups.retain(|group| {
        group.bots.len() > 1 || group.has_scored_outside || group.has_conceded_outside
    });
    groups
}

/// Returns, for each bot, whether the games give its rating a lower bound and an upper bound,
/// relative to the bots whose rating is `known`.
pub fn which_ratings_are_bounded(
    known: &[bool],
    pairing_totals: &[PairingTotals],
) -> Vec<[bool; 2]> {
    let mut graph = build_win_or_draw_graph(known.len(), pairing_totals);
    let [below, above] = [(); 2].map(|()| {
        // This closure runs twice, and reverses the graph each time. The first run finds the bots
        // that took points from a bot with a known rating, directly or through others, and so have
        // a lower bound. The second finds the bots that gave up points to such a bot, and so have
        // an upper bound.
        graph.reverse();
        let mut search = Dfs::empty(&graph);
        search.stack.extend((0..known.len()).filter(|&bot| known[bot]).map(NodeIndex::new));
        while search.next(&graph).is_some() {}
        search.discovered
    });
    (0..known.len()).map(|bot| [below[bot], above[bot]]).collect()
}

/// Builds a directed graph with an edge from each bot to every opponent that it has taken points
/// from.
fn build_win_or_draw_graph(bots: usize, pairing_totals: &[PairingTotals]) -> DiGraph<(), ()> {
    let mut graph = DiGraph::new();
    let nodes: Vec<NodeIndex> = (0..bots).map(|_| graph.add_node(())).collect();
    for totals in pairing_totals {
        let [first, second] = totals.bots.map(|bot| nodes[bot]);
        if totals.points > 0.0 {
            graph.add_edge(first, second, ());
        }
        if totals.points < totals.games {
            graph.add_edge(second, first, ());
        }
    }
    graph
}
