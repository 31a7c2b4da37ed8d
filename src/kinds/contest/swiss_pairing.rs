//! Pairs the bots for one stage of a Swiss tournament, from the leader down, with as few rematches
//! as possible.

use petgraph::algo::maximum_matching;
use petgraph::graph::{NodeIndex, UnGraph};

use crate::game::BotId;

/// A bot to be paired in a Swiss stage, with its points and the number of byes that it has had.
#[derive(Clone, Copy)]
pub struct SwissCompetitor {
    pub bot: BotId,
    pub points: f64,
    pub byes: usize,
}

/// The pairings for one stage of a Swiss tournament, and the bot that gets a bye, if any.
pub struct StagePairings {
    pub matches: Vec<[BotId; 2]>,
    pub bye: Option<BotId>,
}

/// Pairs the bots in `field`, which is sorted best first. Any bye goes to a bot that has had the
/// fewest byes. Subject to that rule, the pairings have the fewest possible rematches.
pub fn pair_competitors_for_stage(
    field: Vec<SwissCompetitor>,
    have_met: &dyn Fn([BotId; 2]) -> bool,
) -> StagePairings {
    let is_new = |one: &SwissCompetitor| {
        field.iter().map(|other| other.bot != one.bot && !have_met([one.bot, other.bot])).collect()
    };
    let unplayed = UnplayedPairingsTable::new(field.iter().map(is_new).collect());
    let mut left: Vec<usize> = (0..field.len()).collect();

    let mut bye = None;
    if field.len() % 2 == 1 {
        let fewest = field.iter().map(|competitor| competitor.byes).min();
        let due = left.iter().copied().filter(|&place| Some(field[place].byes) == fewest);
        // If several bots are equally good choices for the bye, `max_by_key` returns the last,
        // which is the lowest-ranked.
        bye = due.max_by_key(|&place| unplayed.max_matches_without_rematch(&left, &[place]));
        left.retain(|&place| Some(place) != bye);
    }

    let mut new_matches = unplayed.max_matches_without_rematch(&left, &[]);
    let mut matches = Vec::new();
    while let Some(&top) = left.first() {
        // Among bots with equal points, the top half plays the bottom half. A bot that is left over
        // plays a bot with fewer points.
        let equals =
            left.iter().take_while(|&&place| field[place].points == field[top].points).count();
        let middle = (equals / 2).max(1);
        let wanted =
            left[middle..equals].iter().chain(left[1..middle].iter().rev()).chain(&left[equals..]);
        let keeps_the_rest_paired = |&&other: &&usize| {
            unplayed.is_unplayed[top][other]
                && unplayed.max_matches_without_rematch(&left, &[top, other]) + 1 == new_matches
        };
        // Choose the top bot's opponent so that the stage has as few rematches as possible.
        // `keeps_the_rest_paired` finds a new opponent that allows this, and succeeds whenever the
        // top bot has any opponent left that it has not played. Otherwise a rematch is unavoidable,
        // and `is_left_over` finds an opponent that the other bots do not need in order to avoid
        // rematches.
        let is_left_over = |&&other: &&usize| {
            unplayed.max_matches_without_rematch(&left, &[top, other]) == new_matches
        };
        let opponent = wanted
            .clone()
            .find(keeps_the_rest_paired)
            .or_else(|| wanted.clone().find(is_left_over));
        let opponent = opponent.copied().unwrap_or(left[1]);
        new_matches -= usize::from(unplayed.is_unplayed[top][opponent]);
        matches.push([top, opponent].map(|place| field[place].bot));
        left.retain(|&place| place != top && place != opponent);
    }
    StagePairings { matches, bye: bye.map(|place| field[place].bot) }
}

/// A table of which bots have not played each other yet, indexed by their positions in the
/// standings.
struct UnplayedPairingsTable {
    /// For each pair of different bots, whether they have not played each other.
    is_unplayed: Vec<Vec<bool>>,
    /// The largest number of different opponents that any one bot has played.
    max_opponents_played: usize,
}

impl UnplayedPairingsTable {
    fn new(is_unplayed: Vec<Vec<bool>>) -> UnplayedPairingsTable {
        let met = is_unplayed.iter().map(|row| row.iter().filter(|&&is_new| !is_new).count() - 1);
        UnplayedPairingsTable { max_opponents_played: met.max().unwrap_or(0), is_unplayed }
    }

    /// Returns the largest number of rematch-free matches that can be formed among the bots in
    /// `places`, without those in `taken`.
    fn max_matches_without_rematch(&self, places: &[usize], taken: &[usize]) -> usize {
        let count = places.len() - taken.len();
        // By Dirac's theorem, if every bot has yet to play at least half of the bots, then they can
        // all be paired without a rematch.
        if count >= 2 * (self.max_opponents_played + 1) {
            return count / 2;
        }
        let places: Vec<usize> =
            places.iter().copied().filter(|place| !taken.contains(place)).collect();
        let mut graph = UnGraph::<(), ()>::default();
        for (one, &place) in places.iter().enumerate() {
            let node = graph.add_node(());
            for other in (0..one).filter(|&other| self.is_unplayed[place][places[other]]) {
                graph.add_edge(node, NodeIndex::new(other), ());
            }
        }
        maximum_matching(&graph).len()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::seed::SeededRng;

    /// Returns the fewest rematches that any pairing of `bots` has, by trying every pairing.
    fn fewest_rematches(bots: &[BotId], have_met: &dyn Fn([BotId; 2]) -> bool) -> usize {
        let with = |place: usize| {
            let rest = [&bots[1..place], &bots[place + 1..]].concat();
            usize::from(have_met([bots[0], bots[place]])) + fewest_rematches(&rest, have_met)
        };
        (1..bots.len()).map(with).min().unwrap_or(0)
    }

    fn sorted_competitors(
        count: usize,
        mut competitor: impl FnMut(BotId) -> (f64, usize),
    ) -> Vec<SwissCompetitor> {
        let competitors = BotId::all(count).map(|bot| (bot, competitor(bot)));
        let mut field: Vec<_> = competitors
            .map(|(bot, (points, byes))| SwissCompetitor { bot, points, byes })
            .collect();
        field.sort_by(|a, b| b.points.total_cmp(&a.points));
        field
    }

    #[test]
    fn at_first_the_top_half_meets_the_bottom_half_and_the_last_seed_rests() {
        let draw = pair_competitors_for_stage(sorted_competitors(7, |_| (0.0, 0)), &|_| false);
        assert_eq!(draw.matches, [[0, 3], [1, 4], [2, 5]].map(|bots| bots.map(BotId)));
        assert_eq!(draw.bye, Some(BotId(6)));
    }

    #[test]
    fn no_other_draw_has_fewer_rematches() {
        let mut rng = SeededRng::new(1);
        for trial in 0..3000 {
            let count = 2 + trial % 9;
            let tenths_met = rng.random_below(10);
            let met: Vec<bool> =
                (0..count * count).map(|_| rng.random_below(10) < tenths_met).collect();
            let have_met = |[a, b]: [BotId; 2]| met[a.min(b).0 * count + a.max(b).0];
            let field =
                sorted_competitors(count, |_| (rng.random_below(3) as f64, rng.random_below(2)));
            let draw = pair_competitors_for_stage(field.clone(), &have_met);

            let mut paired_bots: Vec<BotId> =
                draw.matches.iter().flatten().copied().chain(draw.bye).collect();
            paired_bots.sort();
            assert!(paired_bots.iter().copied().eq(BotId::all(count)));
            let fewest_byes = field.iter().map(|competitor| competitor.byes).min().unwrap();
            let due = field.iter().filter(|competitor| competitor.byes == fewest_byes);
            let byes: Vec<_> =
                due.map(|competitor| (count % 2 == 1).then_some(competitor.bot)).collect();
            assert!(byes.contains(&draw.bye));
            let without = |bye: &Option<BotId>| {
                Vec::from_iter(BotId::all(count).filter(|&bot| Some(bot) != *bye))
            };
            let fewest = byes.iter().map(|bye| fewest_rematches(&without(bye), &have_met)).min();
            assert_eq!(
                Some(draw.matches.iter().filter(|&&bots| have_met(bots)).count()),
                fewest,
                "{trial}"
            );
        }
    }
}
