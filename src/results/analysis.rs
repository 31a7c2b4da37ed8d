//! Compares the bots' endgame moves with perfect play.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc;

use serde::{Deserialize, Serialize};

use crate::engine::solver::Solver;
use crate::game::record::Record;
use crate::othello::{Color, Square, Step};
use crate::process::machine;
use crate::results::standings::Tally;

/// A move that gave away discs. Margins are the mover's under perfect play, with empty squares to the winner.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Mistake {
    /// The move's place in the transcript, from 1.
    pub ply: usize,
    pub played: Square,
    pub best: Square,
    pub best_margin: i8,
    pub played_margin: i8,
}

impl Mistake {
    pub fn discs_lost(&self) -> u8 {
        self.best_margin.abs_diff(self.played_margin)
    }

    pub fn gives_up_a_win(&self) -> bool {
        self.best_margin > 0 && self.played_margin <= 0
    }
}

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Accuracy {
    /// Moves where the bot had a choice.
    pub moves: u64,
    pub perfect_moves: u64,
    pub discs_lost: u64,
    /// Games in which it gave up a won position and did not win.
    pub games_thrown: u64,
}

/// What the report shows of an analysis.
#[derive(Debug, Serialize, Deserialize)]
pub struct Analysis {
    pub empties: u8,
    pub games: u64,
    pub bots: Vec<Accuracy>,
    /// By game, for the games that the report holds.
    pub marks: BTreeMap<u64, Vec<Mistake>>,
}

/// One game's moves within the solver's reach.
#[derive(Default)]
pub struct Review {
    pub mistakes: Vec<(Color, Mistake)>,
    choices: [u64; 2],
}

/// Reviews every game, on all cores. `on_game` is called on this thread as each is done.
pub fn review_all(records: &[Record], empties: u8, mut on_game: impl FnMut()) -> Vec<Review> {
    let (next, (sender, receiver)) = (AtomicUsize::new(0), mpsc::channel());
    let mut reviews: Vec<Review> = records.iter().map(|_| Review::default()).collect();
    std::thread::scope(|scope| {
        for sender in std::iter::repeat_n(sender, machine::cores()) {
            let next = &next;
            scope.spawn(move || {
                let mut solver = Solver::new(empties);
                let indices = std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed));
                let indices = indices.take_while(|&index| index < records.len());
                indices.for_each(|index| {
                    _ = sender.send((index, review(&records[index], empties, &mut solver)))
                });
            });
        }
        for (index, review) in receiver {
            reviews[index] = review;
            on_game();
        }
    });
    reviews
}

fn review(record: &Record, empties: u8, solver: &mut Solver) -> Review {
    let steps = (1..).zip(record.game.steps()).skip(record.opening_plies);
    let steps: Vec<(usize, Step)> =
        steps.filter(|(_, step)| step.before.empties() <= empties).collect();
    let mut review = Review::default();
    let Some((_, last)) = steps.last() else { return review };
    // Backwards, so that each position's margin is also that of the move before it.
    let (mut side, mut margin) = (last.after.turn(), solver.margin(&last.after));
    for &(ply, step) in steps.iter().rev() {
        let played_margin = if side == step.mover() { margin } else { -margin };
        (side, margin) = (step.mover(), played_margin);
        if step.before.legal_moves().len() == 1 {
            continue;
        }
        review.choices[side as usize] += 1;
        margin = solver.margin(&step.before);
        if let Some(best) =
            (margin > played_margin).then(|| solver.move_achieving(&step.before, margin)).flatten()
        {
            review.mistakes.push((
                side,
                Mistake { ply, played: step.square, best, best_margin: margin, played_margin },
            ));
        }
    }
    review.mistakes.reverse();
    review
}

impl Analysis {
    pub fn new(empties: u8, tally: &Tally, records: &[Record], reviews: &[Review]) -> Analysis {
        let (mut bots, mut marks) = (vec![Accuracy::default(); tally.bots.len()], BTreeMap::new());
        for (record, review) in records.iter().zip(reviews) {
            for color in Color::BOTH {
                let own = || {
                    review
                        .mistakes
                        .iter()
                        .filter(|(mover, _)| *mover == color)
                        .map(|(_, mistake)| mistake)
                };
                let accuracy = &mut bots[record.fixture.bots[color]];
                accuracy.moves += review.choices[color as usize];
                accuracy.perfect_moves += review.choices[color as usize] - own().count() as u64;
                accuracy.discs_lost +=
                    own().map(|mistake| u64::from(mistake.discs_lost())).sum::<u64>();
                accuracy.games_thrown += u64::from(
                    record.outcome.winner() != Some(color) && own().any(Mistake::gives_up_a_win),
                );
            }
            if tally.samples.contains(record) {
                marks.insert(
                    record.fixture.number,
                    review.mistakes.iter().map(|&(_, mistake)| mistake).collect(),
                );
            }
        }
        Analysis { empties, games: records.len() as u64, bots, marks }
    }
}
