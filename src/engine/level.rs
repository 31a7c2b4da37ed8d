//! The fixed scale: ten opponents whose moves depend on the request alone.
//!
//! Ratings from any release can be compared only while these play the same moves, and a test pins
//! their games. Before the search or the weights change, the levels need a copy of today's.

use std::fmt;

use super::advice::Engine;
use super::search::root::Candidate;
use crate::base::seed::Dice;
use crate::othello::{Position, Square};

/// A weak level errs as people do. It does not look far, likes to turn discs, and misjudges every
/// move a little, so small mistakes are common and blunders are rare.
struct Style {
    depth: u8,
    /// It looks to the end from this many empty squares.
    solved: u8,
    /// What it thinks each turned disc adds, in eighths of a disc.
    greed: i32,
    /// The standard deviation of its misjudgement, in eighths of a disc.
    blur: i32,
    /// Elo above `random`, as the `levels` benchmark measures it.
    rating: f64,
}

const STYLES: [Style; 10] = [
    Style { depth: 1, solved: 0, greed: 64, blur: 200, rating: 150.0 },
    Style { depth: 1, solved: 0, greed: 24, blur: 100, rating: 330.0 },
    Style { depth: 1, solved: 0, greed: 16, blur: 60, rating: 510.0 },
    Style { depth: 1, solved: 2, greed: 8, blur: 40, rating: 690.0 },
    Style { depth: 2, solved: 4, greed: 4, blur: 32, rating: 870.0 },
    Style { depth: 2, solved: 6, greed: 2, blur: 20, rating: 1050.0 },
    Style { depth: 3, solved: 8, greed: 0, blur: 16, rating: 1230.0 },
    Style { depth: 4, solved: 10, greed: 0, blur: 10, rating: 1410.0 },
    Style { depth: 6, solved: 12, greed: 0, blur: 4, rating: 1590.0 },
    Style { depth: 9, solved: 14, greed: 0, blur: 0, rating: 1770.0 },
];

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Level(u8);

impl Level {
    pub const HIGHEST: u8 = STYLES.len() as u8;

    pub fn new(number: u8) -> Option<Level> {
        (1..=Level::HIGHEST).contains(&number).then_some(Level(number))
    }

    /// From the weakest up.
    pub fn all() -> impl Iterator<Item = Level> {
        (1..=Level::HIGHEST).map(Level)
    }

    pub fn rating(self) -> f64 {
        self.style().rating
    }

    /// The engine to give to [`Level::choose`].
    pub(super) fn engine(self) -> Engine {
        Engine::solving(self.style().depth, self.style().solved)
    }

    pub(super) fn choose(self, engine: &mut Engine, position: &Position, seed: u32) -> Square {
        let Style { greed, blur, .. } = *self.style();
        let mut dice = Dice::new(seed.into());
        let candidates = position.successors().map(|(square, next)| {
            let turned = position.count(!position.turn()) - next.count(!position.turn());
            // Three even draws from -blur to blur add up to a bell of about that spread.
            let error: i32 = (0..3).map(|_| dice.below(2 * blur as usize + 1) as i32 - blur).sum();
            Candidate { square, bias: greed * i32::from(turned) + error }
        });
        engine.best_of(position, &mut candidates.collect::<Vec<_>>()).square
    }

    fn style(self) -> &'static Style {
        &STYLES[usize::from(self.0 - 1)]
    }
}

/// The number alone.
impl fmt::Display for Level {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}
