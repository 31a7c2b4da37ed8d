//! The fixed scale: ten opponents for each board, whose moves depend on the request alone.
//!
//! Ratings from any release can be compared only while these play the same moves, and a test pins
//! their games. Before the search or the weights change, the levels need a copy of today's.

use std::fmt;

use super::advice::Engine;
use super::search::root::RootMove;
use crate::base::seed::Dice;
use crate::othello::{Position, Size, Square};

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
    /// Elo above `random`, in the field of the `levels` benchmark.
    rating: f64,
}

const ON_EIGHT: [Style; 10] = [
    Style { depth: 1, solved: 0, greed: 100, blur: 280, rating: 188.0 },
    Style { depth: 1, solved: 0, greed: 28, blur: 110, rating: 421.0 },
    Style { depth: 1, solved: 0, greed: 14, blur: 58, rating: 675.0 },
    Style { depth: 1, solved: 2, greed: 5, blur: 30, rating: 925.0 },
    Style { depth: 2, solved: 4, greed: 5, blur: 32, rating: 1127.0 },
    Style { depth: 2, solved: 6, greed: 1, blur: 17, rating: 1341.0 },
    Style { depth: 3, solved: 8, greed: 0, blur: 12, rating: 1600.0 },
    Style { depth: 4, solved: 10, greed: 0, blur: 4, rating: 1865.0 },
    Style { depth: 6, solved: 13, greed: 0, blur: 0, rating: 2093.0 },
    Style { depth: 11, solved: 16, greed: 0, blur: 0, rating: 2354.0 },
];

const ON_SIX: [Style; 10] = [
    Style { depth: 1, solved: 0, greed: 110, blur: 320, rating: 122.0 },
    Style { depth: 1, solved: 0, greed: 44, blur: 143, rating: 231.0 },
    Style { depth: 1, solved: 0, greed: 23, blur: 85, rating: 343.0 },
    Style { depth: 1, solved: 2, greed: 12, blur: 53, rating: 463.0 },
    Style { depth: 2, solved: 4, greed: 10, blur: 50, rating: 579.0 },
    Style { depth: 2, solved: 6, greed: 4, blur: 32, rating: 704.0 },
    Style { depth: 2, solved: 6, greed: 1, blur: 16, rating: 810.0 },
    Style { depth: 3, solved: 9, greed: 0, blur: 12, rating: 935.0 },
    Style { depth: 5, solved: 11, greed: 0, blur: 6, rating: 1065.0 },
    Style { depth: 12, solved: 17, greed: 0, blur: 0, rating: 1188.0 },
];

/// These see every line to its end, and only misjudge. The last one's blur merely breaks ties.
const ON_FOUR: [Style; 10] = [
    Style { depth: 1, solved: 12, greed: 150, blur: 480, rating: 21.0 },
    Style { depth: 1, solved: 12, greed: 72, blur: 220, rating: 46.0 },
    Style { depth: 1, solved: 12, greed: 48, blur: 145, rating: 67.0 },
    Style { depth: 1, solved: 12, greed: 35, blur: 107, rating: 90.0 },
    Style { depth: 1, solved: 12, greed: 27, blur: 82, rating: 113.0 },
    Style { depth: 1, solved: 12, greed: 20, blur: 64, rating: 133.0 },
    Style { depth: 1, solved: 12, greed: 15, blur: 50, rating: 153.0 },
    Style { depth: 1, solved: 12, greed: 10, blur: 38, rating: 171.0 },
    Style { depth: 1, solved: 12, greed: 6, blur: 26, rating: 191.0 },
    Style { depth: 1, solved: 12, greed: 0, blur: 1, rating: 213.0 },
];

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Level(u8);

impl Level {
    pub const HIGHEST: u8 = ON_EIGHT.len() as u8;

    pub fn new(number: u8) -> Option<Level> {
        (1..=Level::HIGHEST).contains(&number).then_some(Level(number))
    }

    /// From the weakest up.
    pub fn all() -> impl Iterator<Item = Level> {
        (1..=Level::HIGHEST).map(Level)
    }

    pub fn rating(self, size: Size) -> f64 {
        self.style(size).rating
    }

    /// The engine to give to [`Level::choose`].
    pub(super) fn engine(self, size: Size) -> Engine {
        Engine::solving(self.style(size).depth, self.style(size).solved)
    }

    pub(super) fn choose(self, engine: &mut Engine, position: &Position, seed: u32) -> Square {
        let Style { greed, blur, .. } = *self.style(position.size());
        let mut dice = Dice::new(seed.into());
        let candidates = position.successors().map(|(square, next)| {
            let turned = position.count(!position.turn()) - next.count(!position.turn());
            // Three even draws from -blur to blur add up to a bell of about that spread.
            let error: i32 = (0..3).map(|_| dice.below(2 * blur as usize + 1) as i32 - blur).sum();
            RootMove { square, bias: greed * i32::from(turned) + error }
        });
        engine.best_of(position, &mut candidates.collect::<Vec<_>>()).square
    }

    fn style(self, size: Size) -> &'static Style {
        let styles = match size {
            Size::Four => &ON_FOUR,
            Size::Six => &ON_SIX,
            Size::Eight => &ON_EIGHT,
        };
        &styles[usize::from(self.0 - 1)]
    }
}

/// The number alone.
impl fmt::Display for Level {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::digest::sha256;
    use crate::base::testing::random_game;

    use crate::engine::eval::grid::{Eight, Grid, Six};

    fn fingerprint(bytes: &[u8]) -> String {
        sha256(bytes).unwrap()[..12].to_owned()
    }

    /// The level's games against itself. Those that think longer play fewer.
    fn games(level: Level, size: Size) -> String {
        let mut engine = level.engine(size);
        let mut moves = String::new();
        for opening in 0..(32 >> level.style(size).depth).max(1) {
            let mut game =
                random_game(size, opening, Position::start(size).empties() - size.width());
            while game.to_move().is_some() {
                let square = level.choose(&mut engine, game.position(), moves.len() as u32);
                game.play(square).unwrap();
                moves += &square.to_string();
            }
        }
        moves
    }

    /// If this fails, the scale has moved. Do not change the fingerprints: see the top of this file.
    #[test]
    fn the_levels_play_as_they_always_have() {
        let found: Vec<String> =
            Level::all().map(|level| fingerprint(games(level, Size::Eight).as_bytes())).collect();
        assert_eq!(
            found,
            [
                "368b26249222",
                "04832a991900",
                "f023720a142d",
                "1dcf869cb1da",
                "de3601cb470f",
                "aea40a3c7d0a",
                "da0998cea2eb",
                "438fba11a890",
                "21dfb27ce4a4",
                "c1c8b4ccf803"
            ]
        );
        assert_eq!(fingerprint(Eight::trained()), "dedede810843");
    }

    /// The same holds for these.
    #[test]
    fn the_levels_of_the_small_boards_play_as_they_always_have() {
        let all = |size| {
            fingerprint(String::from_iter(Level::all().map(|level| games(level, size))).as_bytes())
        };
        assert_eq!(
            [all(Size::Four), all(Size::Six), fingerprint(Six::trained())],
            ["9030877ec45d", "eb0baeaa0a82", "0b5355f2de3a"]
        );
    }
}
