//! Scores the moves that bots chose in the test positions of `referee bench`, using the solver or
//! the engine.

pub mod comparison;
pub mod summary;

use std::sync::Mutex;

use anyhow::Result;
use rayon::prelude::*;

use crate::base::sync::lock_ignoring_poison;
use crate::engine::best_move::Engine;
use crate::engine::solver::{Solver, max_solvable_empties};
use crate::game::quiz::QuizReply;
use crate::game::test_positions::TestPosition;
use crate::othello::{Position, Square, Squares};
use crate::process::signals::CancelToken;

/// The engine's search depth for scoring moves in positions that are not solved exactly.
const MOVE_SCORING_SEARCH_DEPTH: u8 = 8;

/// One bot's reply in one test position, with the value of its move.
#[derive(Clone)]
pub struct ScoredReply {
    pub test_position: TestPosition,
    pub reply: QuizReply,
    /// The value of the bot's move and of the best move, or `None` if the bot gave no legal move.
    pub move_value: Option<PlayedAndBestMoveValues>,
}

/// The value of a bot's move beside the value of the best move. Each value is the mover's final
/// lead in discs.
#[derive(Clone, Copy)]
pub struct PlayedAndBestMoveValues {
    pub margin: i8,
    pub best_move: Square,
    pub best_margin: i8,
    pub is_exact: bool,
}

impl ScoredReply {
    pub fn discs_lost(&self) -> Option<u8> {
        self.move_value.map(|it| it.best_margin.abs_diff(it.margin))
    }

    /// Returns whether the final score that the bot claimed to have proved (`solved` in its reply)
    /// is the position's true result, and its move achieves that result. Returns `None` if the bot
    /// reported no such value, or the position was not solved.
    pub fn is_claimed_exact_score_correct(&self) -> Option<bool> {
        let (claim, worth) =
            self.reply.figures.solved.zip(self.move_value.filter(|it| it.is_exact))?;
        Some(claim == f64::from(worth.best_margin) && worth.margin == worth.best_margin)
    }

    /// Returns whether the bot gave no legal move, or wrongly claimed to have solved the position.
    pub fn is_invalid_or_wrongly_solved(&self) -> bool {
        self.reply.square.is_err() || self.is_claimed_exact_score_correct() == Some(false)
    }
}

/// Works out how good each bot's move was in each test position, and returns a list of scored
/// replies for each bot. Calls `on_position` each time a position is finished.
///
/// Positions with at most `exact_empties` empty squares are solved exactly, and the engine
/// estimates the others. If a bot claims to have solved a harder position, the solver checks the
/// claim where it can. Such checks are slow, so they stop for a bot that has made a wrong claim or
/// failed to move.
pub fn score_replies(
    test_positions: &[TestPosition],
    replies: Vec<Vec<Option<QuizReply>>>,
    exact_empties: u8,
    on_position: impl FnMut() + Send,
) -> Result<Vec<Vec<ScoredReply>>> {
    let on_position = Mutex::new(on_position);
    let mut answers = vec![Vec::new(); replies.len()];
    let mut places = Vec::from_iter(0..test_positions.len());
    let empties = |&place: &usize| test_positions[place].position().empties();
    places.sort_by_key(empties);
    let cancel_token = CancelToken::default();
    for alike in places.chunk_by(|one, other| empties(one) == empties(other)) {
        let (left, size) = (empties(&alike[0]), test_positions[alike[0]].position().size());
        let is_trusted = Vec::from_iter(answers.iter().map(|own: &Vec<ScoredReply>| {
            !own.iter().any(ScoredReply::is_invalid_or_wrongly_solved)
        }));
        let is_exact = |place: usize| {
            let has_claim = |(own, &is_trusted): (&Vec<Option<QuizReply>>, &bool)| {
                is_trusted && own[place].as_ref().is_some_and(|it| it.figures.solved.is_some())
            };
            left <= max_solvable_empties(size)
                && (left <= exact_empties || replies.iter().zip(&is_trusted).any(has_claim))
        };
        let memory = if alike.iter().any(|&place| is_exact(place)) { left.min(24) } else { 0 };
        let judged = alike.par_iter().map_init(
            || {
                (
                    Solver::new(memory),
                    Engine::with_endgame_solve_threshold(MOVE_SCORING_SEARCH_DEPTH, 0),
                )
            },
            |(solver, engine), &place| {
                cancel_token.ensure_not_cancelled()?;
                let test_position = test_positions[place];
                let mut answer = |reply: &QuizReply| {
                    let move_value =
                        reply.square.as_ref().ok().map(|&square| match is_exact(place) {
                            true => exact_move_value(solver, test_position.position(), square),
                            false => estimated_move_value(engine, test_position.position(), square),
                        });
                    ScoredReply { test_position, reply: reply.clone(), move_value }
                };
                let row =
                    Vec::from_iter(replies.iter().map(|own| own[place].as_ref().map(&mut answer)));
                lock_ignoring_poison(&on_position)();
                Ok(row)
            },
        );
        for row in judged.collect::<Result<Vec<_>>>()? {
            answers.iter_mut().zip(row).for_each(|(own, answer)| own.extend(answer));
        }
    }
    Ok(answers)
}

/// Returns the exact values of the move `square` and of the best move, from the solver.
fn exact_move_value(
    solver: &mut Solver,
    position: &Position,
    square: Square,
) -> PlayedAndBestMoveValues {
    let best_margin = solver.solve_margin(position);
    let margin = match solver.move_achieves_margin(position, square, best_margin) {
        true => best_margin,
        false => position.play(square).map_or(best_margin, |next| -solver.solve_margin(&next)),
    };
    let better =
        (margin < best_margin).then(|| solver.first_move_achieving_margin(position, best_margin));
    PlayedAndBestMoveValues {
        margin,
        best_move: better.flatten().unwrap_or(square),
        best_margin,
        is_exact: true,
    }
}

/// Returns the engine's estimates for the move `square` and for the best move.
fn estimated_move_value(
    engine: &mut Engine,
    position: &Position,
    square: Square,
) -> PlayedAndBestMoveValues {
    let best = engine.best_move(position);
    let own = if best.square == square {
        best
    } else {
        engine.best_move_among(position, Squares::from_bits(square.bitboard_mask()))
    };
    let [margin, best_margin] = [own, best].map(|it| it.margin.round() as i8);
    let best_move = if best_margin > margin { best.square } else { square };
    PlayedAndBestMoveValues {
        margin,
        best_move,
        best_margin: best_margin.max(margin),
        is_exact: false,
    }
}
