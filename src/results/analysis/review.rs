//! Judges each move of a game, with hindsight.
//!
//! It goes backwards from the end. A move is worth what the position after it turned out to be
//! worth, and a position is worth the better of that move and the best other one. So a bot that
//! sees further than the judge is not blamed for it, and the two sides' losses differ by exactly
//! what the game's result differs from its start.

use std::sync::Mutex;

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::habit::Habit;
use crate::base::sync::locked;
use crate::engine::advice::{Advice, Engine};
use crate::engine::solver::{Solver, most_empties};
use crate::game::record::Record;
use crate::othello::{ByColor, Color, Position, Size, Square, Squares, Step};

/// The engine's first look at the other moves is this much shallower than its last.
const SECOND_THOUGHTS: u8 = 4;
/// Another move that seems this many discs worse than the one played gets no deeper look.
const CLEARLY_WORSE: f64 = 2.0;
/// A move that seems this many discs better than the others skips the deepest search.
const CLEARLY_BETTER: f64 = 8.0;

#[derive(Clone, Copy)]
pub struct Scope {
    /// Moves made with at most this many empty squares are judged exactly.
    pub empties: u8,
    /// How far the engine looks, if it judges the earlier ones.
    pub depth: Option<u8>,
}

impl Scope {
    /// A whole game on 4x4 needs no estimate.
    pub fn new(size: Size, empties: u8, depth: Option<u8>) -> Scope {
        let is_all_exact = size == Size::Four && depth.is_some();
        let most = Position::start(size).empties().min(most_empties(size));
        Scope { empties: if is_all_exact { most } else { empties.min(most) }, depth }
    }
}

#[derive(Clone, Copy)]
pub enum Phase {
    Opening,
    Midgame,
    /// All that is judged exactly, so that no figure mixes estimates with exact margins.
    Endgame,
}

impl Phase {
    /// The opening is the first third of a game.
    fn of(ply: usize, is_exact: bool, size: Size) -> Phase {
        match is_exact {
            true => Phase::Endgame,
            false if ply <= usize::from(Position::start(size).empties() / 3) => Phase::Opening,
            false => Phase::Midgame,
        }
    }
}

/// A move that gave away discs. Margins are the mover's final lead, with empty squares to the winner.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Mistake {
    /// The move's place in the transcript, from 1.
    pub ply: usize,
    pub played: Square,
    pub best: Square,
    pub best_margin: i8,
    pub played_margin: i8,
    /// Whether the margins are those of perfect play, and not estimates.
    #[serde(default = "always_in_format_1")]
    pub exact: bool,
    #[serde(skip)]
    pub habit: Option<Habit>,
}

fn always_in_format_1() -> bool {
    true
}

impl Mistake {
    pub fn discs_lost(&self) -> u8 {
        self.best_margin.abs_diff(self.played_margin)
    }

    pub fn gives_up_a_win(&self) -> bool {
        self.best_margin > 0 && self.played_margin <= 0
    }

    pub(super) fn phase(&self, size: Size) -> Phase {
        Phase::of(self.ply, self.exact, size)
    }
}

/// Among the mistakes of a side that did not win, returns the last that gave up a lead.
pub fn deciding_move(mistakes: &[Mistake]) -> Option<&Mistake> {
    mistakes.iter().rfind(|mistake| mistake.gives_up_a_win())
}

/// Among a loser's mistakes, returns the one to show first: the deciding move, or else the costliest.
/// An estimate of only a few discs is too uncertain to be called deciding.
pub fn worst_move(mistakes: &[Mistake]) -> Option<&Mistake> {
    let is_sure = |it: &&Mistake| it.exact || f64::from(it.discs_lost()) >= CLEARLY_BETTER;
    let costliest = || mistakes.iter().max_by_key(|mistake| mistake.discs_lost());
    deciding_move(mistakes).filter(is_sure).or_else(costliest)
}

/// After so many moves, Black's final lead under the best play, and whether that is exact.
pub type Prospect = (u8, i8, bool);

#[derive(Default)]
pub struct Review {
    pub mistakes: Vec<(Color, Mistake)>,
    pub outlook: Vec<Prospect>,
    /// The moves judged where there was a choice, by phase.
    pub(super) choices: ByColor<[u64; 3]>,
}

/// Reviews every game, on all cores. `on_game` is called as each is done.
pub fn review_all(records: &[Record], scope: Scope, on_game: impl FnMut() + Send) -> Vec<Review> {
    let on_game = Mutex::new(on_game);
    let reviews = records.par_iter().map_init(
        || Judge::new(scope),
        |judge, record| {
            let review = judge.review(record);
            locked(&on_game)();
            review
        },
    );
    reviews.collect()
}

struct Judge {
    empties: u8,
    solver: Solver,
    /// From the shallowest to the deepest.
    engines: Option<[Engine; 3]>,
}

impl Judge {
    fn new(scope: Scope) -> Judge {
        let engines = scope.depth.map(|deepest| {
            [SECOND_THOUGHTS, SECOND_THOUGHTS / 2, 0]
                .map(|less| Engine::new(deepest.saturating_sub(less).max(1)))
        });
        Judge { empties: scope.empties, solver: Solver::new(scope.empties), engines }
    }

    fn review(&mut self, record: &Record) -> Review {
        let mut review = Review::default();
        let steps = (1..).zip(record.game.steps()).skip(record.opening_plies);
        let is_judged = |(_, step): &(usize, Step)| {
            self.engines.is_some() || step.before.empties() <= self.empties
        };
        let steps = Vec::from_iter(steps.filter(is_judged));
        let Some((last_ply, last)) = steps.last() else { return review };
        let (margin, is_exact) = self.margin_at_the_end(&last.after);
        let mut black_lead = for_black(last.after.turn(), margin);
        review.outlook.push((*last_ply as u8, black_lead, is_exact));
        for (ply, step) in steps.iter().rev() {
            let played_margin = for_black(step.mover(), black_lead);
            let exact = step.before.empties() <= self.empties;
            let better = match step.before.legal_moves().len() {
                1 => None,
                _ if exact => self.better_by_proof(step, played_margin),
                _ => self.better_by_estimate(step, played_margin),
            };
            if step.before.legal_moves().len() > 1 {
                review.choices[step.mover()]
                    [Phase::of(*ply, exact, step.before.size()) as usize] += 1;
            }
            if let Some((best, best_margin)) = better {
                let (ply, played) = (*ply, step.square);
                let habit = Habit::of(&step.before, played, best);
                let mistake =
                    Mistake { ply, played, best, best_margin, played_margin, exact, habit };
                review.mistakes.push((step.mover(), mistake));
                black_lead = for_black(step.mover(), best_margin);
            }
            review.outlook.push((*ply as u8 - 1, black_lead, exact));
        }
        review.mistakes.reverse();
        review.outlook.reverse();
        review
    }

    /// Also gives whether that is exact. A game that was forfeited may end before the solver's reach.
    fn margin_at_the_end(&mut self, end: &Position) -> (i8, bool) {
        match &mut self.engines {
            Some([.., deepest]) if end.empties() > self.empties && !end.is_over() => {
                let is_pass = end.legal_moves().is_empty();
                let margin =
                    deepest.best(&if is_pass { end.pass() } else { *end }).margin.round() as i8;
                (if is_pass { -margin } else { margin }, false)
            }
            _ if end.is_over() => (end.final_margin(end.turn()), true),
            _ => (self.solver.margin(end), true),
        }
    }

    fn better_by_proof(&mut self, step: &Step, played_margin: i8) -> Option<(Square, i8)> {
        let margin = Some(self.solver.margin(&step.before)).filter(|&it| it > played_margin)?;
        Some((self.solver.move_achieving(&step.before, margin)?, margin))
    }

    /// The more another move seems to rival the one played, the deeper it is searched.
    fn better_by_estimate(&mut self, step: &Step, played_margin: i8) -> Option<(Square, i8)> {
        let [shallow, middle, deepest] = self.engines.as_mut()?;
        let others = || Squares::from_bits(step.before.legal_moves().bits() ^ step.square.bit());
        let gain = |advice: Advice| advice.margin - f64::from(played_margin);
        let mut best = shallow.best_among(&step.before, others());
        if gain(best) > -CLEARLY_WORSE && !best.is_exact {
            best = middle.best_among(&step.before, others());
        }
        if (0.5..CLEARLY_BETTER).contains(&gain(best)) && !best.is_exact {
            best = deepest.best_among(&step.before, Squares::from_bits(best.square.bit()));
        }
        Some((best.square, best.margin.round() as i8)).filter(|&(_, margin)| margin > played_margin)
    }
}

/// Turns a side's margin into Black's, or back.
fn for_black(side: Color, margin: i8) -> i8 {
    if side == Color::Black { margin } else { -margin }
}
