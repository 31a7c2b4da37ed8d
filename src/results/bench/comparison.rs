//! Compares two bots' answers in `referee bench`: whether they chose the same moves and visited the
//! same numbers of nodes, and which bot is faster.

use std::collections::HashMap;

use super::ScoredReply;
use crate::game::quiz::TEST_POSITION_GROUP_COUNT;
use crate::game::test_positions::TestPosition;
use crate::stats::speed_ratio::SpeedRatio;

/// The comparison of two bots' answers to the same test positions.
pub struct BenchComparison<'a> {
    pub positions: usize,
    /// The number of positions in which the two bots chose different moves.
    pub differing_moves: usize,
    /// The number of positions in which the two bots reported different node counts. It is `None`
    /// unless both bots report node counts.
    pub differing_node_counts: Option<usize>,
    pub first_difference: Option<[&'a ScoredReply; 2]>,
    /// How many times as fast the first bot is as the second, or `None` if there are too few
    /// timings.
    pub speed_ratio: Option<SpeedRatio>,
}

impl<'a> BenchComparison<'a> {
    /// Compares the two bots' `answers` to the same test positions. `test_positions` must be in the
    /// order in which the bots were asked. The speeds are compared separately in several groups of
    /// positions, to get a confidence interval, and that order decides each position's group.
    pub fn from_replies(
        test_positions: &[TestPosition],
        answers: [&'a [ScoredReply]; 2],
    ) -> BenchComparison<'a> {
        let [ours, theirs] = answers.map(|own| {
            HashMap::<_, _>::from_iter(own.iter().map(|it| (it.test_position.number, it)))
        });
        let both = |(place, test_position): (usize, &TestPosition)| {
            Some((place, [*ours.get(&test_position.number)?, *theirs.get(&test_position.number)?]))
        };
        let pairs = Vec::from_iter(test_positions.iter().enumerate().filter_map(both));
        let count_nodes =
            answers.iter().all(|own| own.iter().any(|it| it.reply.figures.nodes.is_some()));
        let moves_differ = |[one, other]: [&ScoredReply; 2]| {
            one.reply.square.as_ref().ok() != other.reply.square.as_ref().ok()
        };
        let nodes_differ = |[one, other]: [&ScoredReply; 2]| {
            count_nodes && one.reply.figures.nodes != other.reply.figures.nodes
        };
        let mut seconds = [[0.0; 2]; TEST_POSITION_GROUP_COUNT];
        for (place, pair) in
            pairs.iter().filter(|(_, pair)| pair.iter().all(|it| it.reply.square.is_ok()))
        {
            for (sum, answer) in seconds[place % TEST_POSITION_GROUP_COUNT].iter_mut().zip(pair) {
                *sum += answer.reply.time.as_secs_f64();
            }
        }
        let pairs = || pairs.iter().map(|&(_, pair)| pair);
        BenchComparison {
            positions: pairs().count(),
            differing_moves: pairs().filter(|&pair| moves_differ(pair)).count(),
            differing_node_counts: count_nodes
                .then(|| pairs().filter(|&pair| nodes_differ(pair)).count()),
            first_difference: pairs().find(|&pair| moves_differ(pair) || nodes_differ(pair)),
            speed_ratio: SpeedRatio::from_samples(&seconds.map(|[first, second]| second / first)),
        }
    }
}
