//! Judges each move of a game.

use std::sync::Mutex;

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::habit::Habit;
use crate::base::sync::locked;
use crate::engine::advice::Engine;
use crate::engine::solver::Solver;
use crate::game::record::Record;
use crate::othello::{ByColor, Color, Size, Square, Step};

/// How far the engine looks.
const DEPTH: u8 = 6;
const OPENING_PLIES: usize = 20;

#[derive(Clone, Copy)]
pub struct Scope {
    /// Moves made with at most this many empty squares are judged exactly.
    pub empties: u8,
    /// Whether the engine judges the earlier ones. It knows only 8x8.
    pub is_whole: bool,
}

#[derive(Clone, Copy)]
pub enum Phase {
    Opening,
    Midgame,
    /// All that is judged exactly, so that no figure mixes estimates with exact margins.
    Endgame,
}

impl Phase {
    fn of(ply: usize, is_exact: bool) -> Phase {
        match ply {
            _ if is_exact => Phase::Endgame,
            ..=OPENING_PLIES => Phase::Opening,
            _ => Phase::Midgame,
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

    pub(super) fn phase(&self) -> Phase {
        Phase::of(self.ply, self.exact)
    }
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
    let judges = || (Solver::new(scope.empties), scope.is_whole.then(|| Engine::new(DEPTH)));
    let reviews = records.par_iter().map_init(judges, |(solver, engine), record| {
        let review = Review::new(record, scope.empties, solver, engine.as_mut());
        locked(&on_game)();
        review
    });
    reviews.collect()
}

impl Review {
    fn new(
        record: &Record,
        empties: u8,
        solver: &mut Solver,
        engine: Option<&mut Engine>,
    ) -> Review {
        let steps: Vec<(usize, Step)> =
            (1..).zip(record.game.steps()).skip(record.opening_plies).collect();
        let (early, late) =
            steps.split_at(steps.partition_point(|(_, step)| step.before.empties() > empties));
        let mut review = Review::default();
        if let Some(engine) = engine.filter(|_| record.game.position().size() == Size::Eight) {
            early.iter().for_each(|(ply, step)| review.estimate(*ply, step, engine));
        }
        review.solve(late, solver);
        review.mistakes.sort_by_key(|(_, mistake)| mistake.ply);
        review.outlook.sort();
        review
    }

    fn estimate(&mut self, ply: usize, step: &Step, engine: &mut Engine) {
        let judgement = engine.judge(&step.before, step.square);
        let margins = [judgement.best_margin, judgement.played_margin];
        self.add(ply, step, judgement.best, margins.map(|margin| margin.round() as i8), false);
    }

    /// Backwards, so that each position's margin is also that of the move before it.
    fn solve(&mut self, steps: &[(usize, Step)], solver: &mut Solver) {
        let Some((last_ply, last)) = steps.last() else { return };
        let mut black_lead = for_black(last.after.turn(), solver.margin(&last.after));
        self.outlook.push((*last_ply as u8, black_lead, true));
        for (ply, step) in steps.iter().rev() {
            let played_margin = for_black(step.mover(), black_lead);
            let is_forced = step.before.legal_moves().len() == 1;
            let margin = if is_forced { played_margin } else { solver.margin(&step.before) };
            let better =
                (margin > played_margin).then(|| solver.move_achieving(&step.before, margin));
            self.add(
                *ply,
                step,
                better.flatten().unwrap_or(step.square),
                [margin, played_margin],
                true,
            );
            black_lead = for_black(step.mover(), margin);
        }
    }

    fn add(&mut self, ply: usize, step: &Step, best: Square, margins: [i8; 2], exact: bool) {
        let [best_margin, played_margin] = margins;
        self.outlook.push((ply as u8 - 1, for_black(step.mover(), best_margin), exact));
        if step.before.legal_moves().len() > 1 {
            self.choices[step.mover()][Phase::of(ply, exact) as usize] += 1;
        }
        if best_margin > played_margin {
            let played = step.square;
            let habit = Habit::of(&step.before, played, best);
            let mistake = Mistake { ply, played, best, best_margin, played_margin, exact, habit };
            self.mistakes.push((step.mover(), mistake));
        }
    }
}

/// Turns a side's margin into Black's, or back.
fn for_black(side: Color, margin: i8) -> i8 {
    if side == Color::Black { margin } else { -margin }
}
