//! Which bots the games tie together, and which gaps they leave without a bound.

use petgraph::algo::kosaraju_scc;
use petgraph::graph::{DiGraph, NodeIndex};
use petgraph::unionfind::UnionFind;
use petgraph::visit::Dfs;

use super::Encounter;

/// For each bot a label, which is the same for bots that a chain of `links` joins.
pub fn linked(bots: usize, links: impl IntoIterator<Item = [usize; 2]>) -> Vec<usize> {
    let mut sets = UnionFind::new(bots);
    for [bot, opponent] in links {
        sets.union(bot, opponent);
    }
    sets.into_labeling()
}

/// Bots that have taken points from each other, directly or through others. The games bound
/// every gap within a group, and no gap between two.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Group {
    pub bots: Vec<usize>,
    pub has_scored_outside: bool,
    pub has_conceded_outside: bool,
}

impl Group {
    pub fn won_every_game_outside(&self) -> bool {
        self.has_scored_outside && !self.has_conceded_outside
    }

    pub fn lost_every_game_outside(&self) -> bool {
        self.has_conceded_outside && !self.has_scored_outside
    }
}

/// The groups among the bots that have played. None took a point from an earlier one.
pub fn groups(bots: usize, encounters: &[Encounter]) -> Vec<Group> {
    let graph = scoring_graph(bots, encounters);
    let mut groups = Vec::new();
    let mut group_of = vec![0; bots];
    for component in kosaraju_scc(&graph).into_iter().rev() {
        let mut bots: Vec<usize> = component.into_iter().map(NodeIndex::index).collect();
        bots.sort_unstable();
        bots.iter().for_each(|&bot| group_of[bot] = groups.len());
        groups.push(Group { bots, has_scored_outside: false, has_conceded_outside: false });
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

/// For each bot, whether the games bound its gap to the `known` bots from below, and from above.
pub fn bounded_against(known: &[bool], encounters: &[Encounter]) -> Vec<[bool; 2]> {
    let mut graph = scoring_graph(known.len(), encounters);
    let [below, above] = [(); 2].map(|()| {
        // Against the edges lie the bots that took points from known ones; along them, those that gave some.
        graph.reverse();
        let mut search = Dfs::empty(&graph);
        search.stack.extend((0..known.len()).filter(|&bot| known[bot]).map(NodeIndex::new));
        while search.next(&graph).is_some() {}
        search.discovered
    });
    (0..known.len()).map(|bot| [below[bot], above[bot]]).collect()
}

/// An edge leads from a bot to each opponent that it has taken points from.
fn scoring_graph(bots: usize, encounters: &[Encounter]) -> DiGraph<(), ()> {
    let mut graph = DiGraph::new();
    let nodes: Vec<NodeIndex> = (0..bots).map(|_| graph.add_node(())).collect();
    for encounter in encounters {
        let [first, second] = encounter.bots.map(|bot| nodes[bot]);
        if encounter.points > 0.0 {
            graph.add_edge(first, second, ());
        }
        if encounter.points < encounter.games {
            graph.add_edge(second, first, ());
        }
    }
    graph
}
