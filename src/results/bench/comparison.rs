//! Compares two bots' answers in `referee bench`: whether they chose the same moves and visited the
//! same numbers of nodes, and which bot is faster.

use std::collections::HashMap;

use super::Answer;
use crate::game::problems::Problem;
use crate::game::quiz::RUNS;
use crate::stats::ratio::Ratio;

/// The comparison of two bots' answers to the same test positions.
pub struct HeadToHead<'a> {
    pub positions: usize,
    /// The number of positions in which the two bots chose different moves.
    pub other_moves: usize,
    /// The number of positions in which the two bots reported different node counts. It is `None`
    /// unless both bots report node counts.
    pub other_nodes: Option<usize>,
    pub first_difference: Option<[&'a Answer; 2]>,
    /// How many times as fast the first bot is as the second, or `None` if there are too few
    /// timings.
    pub speed: Option<Ratio>,
}

impl<'a> HeadToHead<'a> {
    /// Compares the two bots' `answers`. `problems` must be in the order in which the bots were
    /// asked, because that order tells which timing run each position was in.
    pub fn of(problems: &[Problem], answers: [&'a [Answer]; 2]) -> HeadToHead<'a> {
        let [ours, theirs] = answers
            .map(|own| HashMap::<_, _>::from_iter(own.iter().map(|it| (it.problem.number, it))));
        let both = |(place, problem): (usize, &Problem)| {
            Some((place, [*ours.get(&problem.number)?, *theirs.get(&problem.number)?]))
        };
        let pairs = Vec::from_iter(problems.iter().enumerate().filter_map(both));
        let count_nodes =
            answers.iter().all(|own| own.iter().any(|it| it.reply.figures.nodes.is_some()));
        let moves_differ = |[one, other]: [&Answer; 2]| {
            one.reply.square.as_ref().ok() != other.reply.square.as_ref().ok()
        };
        let nodes_differ = |[one, other]: [&Answer; 2]| {
            count_nodes && one.reply.figures.nodes != other.reply.figures.nodes
        };
        let mut seconds = [[0.0; 2]; RUNS];
        for (place, pair) in
            pairs.iter().filter(|(_, pair)| pair.iter().all(|it| it.reply.square.is_ok()))
        {
            for (sum, answer) in seconds[place % RUNS].iter_mut().zip(pair) {
                *sum += answer.reply.time.as_secs_f64();
            }
        }
        let pairs = || pairs.iter().map(|&(_, pair)| pair);
        HeadToHead {
            positions: pairs().count(),
            other_moves: pairs().filter(|&pair| moves_differ(pair)).count(),
            other_nodes: count_nodes.then(|| pairs().filter(|&pair| nodes_differ(pair)).count()),
            first_difference: pairs().find(|&pair| moves_differ(pair) || nodes_differ(pair)),
            speed: Ratio::of_runs(&seconds.map(|[first, second]| second / first)),
        }
    }
}
