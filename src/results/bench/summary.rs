//! Sums up one bot's answers in `referee bench`, over all positions or by the number of empty
//! squares.

use serde::Serialize;

use super::ScoredReply;

/// The width of one row's range in the table of a bot's accuracy by number of empty squares. It
/// applies to positions that the engine estimated. Positions that were solved exactly get a row for
/// each number of empty squares.
const EMPTIES_BUCKET_WIDTH: u8 = 10;

/// One bot's accuracy and speed over a set of test positions.
#[derive(Clone, Copy, Serialize)]
pub struct BenchSummary {
    pub fewest_empties: u8,
    pub most_empties: u8,
    pub positions: u64,
    /// Whether `best_share` and `discs_lost` come only from the exact solver, with no estimates by
    /// the engine.
    pub exact: bool,
    /// The share of positions in which the bot chose a best move, among the positions with more
    /// than one legal move.
    pub best_share: Option<f64>,
    /// The mean number of discs that the bot's move lost compared with the best move, over the
    /// positions with more than one legal move.
    pub discs_lost: Option<f64>,
    /// The number of positions that the bot claimed to have solved.
    pub claims: u64,
    pub wrong_claims: u64,
    pub unchecked_claims: u64,
    /// The number of positions in which the bot gave no legal move.
    pub failures: u64,
    /// The mean time for a move, in milliseconds.
    pub ms: Option<f64>,
    pub depth: Option<f64>,
    pub nodes_per_second: Option<f64>,
}

impl BenchSummary {
    pub fn from_replies(answers: &[ScoredReply]) -> BenchSummary {
        let empties = || answers.iter().map(|it| it.test_position.position().empties());
        let count = |is_counted: &dyn Fn(&ScoredReply) -> bool| {
            answers.iter().filter(|it| is_counted(it)).count() as u64
        };
        let mean = |value: &dyn Fn(&ScoredReply) -> Option<f64>| {
            let values = Vec::from_iter(
                answers.iter().filter(|it| it.reply.square.is_ok()).filter_map(value),
            );
            (!values.is_empty()).then(|| values.iter().sum::<f64>() / values.len() as f64)
        };
        let lost = |it: &ScoredReply| {
            it.discs_lost().filter(|_| it.test_position.position().legal_moves().len() > 1)
        };
        let has_claim =
            |it: &ScoredReply| it.move_value.is_some() && it.reply.figures.solved.is_some();
        let nodes = mean(&|it| Some(it.reply.figures.nodes? as f64));
        let seconds = mean(&|it| it.reply.figures.nodes.map(|_| it.reply.time.as_secs_f64()));
        BenchSummary {
            fewest_empties: empties().min().unwrap_or(0),
            most_empties: empties().max().unwrap_or(0),
            positions: answers.len() as u64,
            exact: answers.iter().filter_map(|it| it.move_value).all(|it| it.is_exact),
            best_share: mean(&|it| Some(f64::from(lost(it)? == 0))),
            discs_lost: mean(&|it| lost(it).map(f64::from)),
            claims: count(&has_claim),
            wrong_claims: count(&|it| it.is_claimed_exact_score_correct() == Some(false)),
            unchecked_claims: count(&|it| {
                has_claim(it) && it.is_claimed_exact_score_correct().is_none()
            }),
            failures: count(&|it| it.reply.square.is_err()),
            ms: mean(&|it| Some(1e3 * it.reply.time.as_secs_f64())),
            depth: mean(&|it| it.reply.figures.depth.map(f64::from)),
            nodes_per_second: nodes
                .zip(seconds.filter(|&it| it > 0.0))
                .map(|(nodes, time)| nodes / time),
        }
    }

    /// Returns a summary for each number of empty squares that was solved exactly, and for each
    /// range of ten above that. `answers` must be sorted by number of empty squares.
    pub fn grouped_by_empty_squares(answers: &[ScoredReply]) -> Vec<BenchSummary> {
        let empties = |it: &ScoredReply| it.test_position.position().empties();
        let solved = answers
            .iter()
            .filter(|it| it.move_value.is_some_and(|it| it.is_exact))
            .map(empties)
            .max();
        let row = |it: &ScoredReply| {
            if Some(empties(it)) <= solved {
                (0, empties(it))
            } else {
                (1, (empties(it) - 1) / EMPTIES_BUCKET_WIDTH)
            }
        };
        answers
            .chunk_by(|one, other| row(one) == row(other))
            .map(BenchSummary::from_replies)
            .collect()
    }
}
