//! Defines the built-in bots `level:1` to `level:10`, which make up the fixed rating scale on each
//! board size. Their moves depend only on the position and the request's seed.
//!
//! Ratings from different releases can be compared only while the levels play the same moves, and a
//! test checks their games. Before changing the search or the evaluation weights, give the levels a
//! copy of the unchanged code and weights.

use std::fmt;

use super::advice::Engine;
use super::search::root::RootMove;
use crate::base::seed::SeededRng;
use crate::othello::{Position, Size, Square};

/// The search settings and the rating of one level.
///
/// A weak level makes mistakes as people do. It does not look far ahead, likes to flip discs, and
/// misjudges every move a little, so small mistakes are common and blunders are rare.
struct Style {
    depth: u8,
    /// The number of empty squares at or below which the level searches to the end of the game.
    solved: u8,
    /// The bonus that the level gives a move for each disc that the move flips, in eighths of a
    /// disc.
    greed: i32,
    /// The standard deviation of the random noise that is added to each move's value, in eighths of
    /// a disc.
    blur: i32,
    /// The level's Elo rating, with the bot `random` at 0, as measured by the `levels` benchmark.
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

/// The settings of the levels on 4x4. They all search to the end of the game, and are weakened only
/// by their bonus for flips and their noise. The noise of the last level merely breaks ties.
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

/// One of the built-in opponents of fixed strength, numbered from 1 (weakest) to 10.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Level(u8);

impl Level {
    pub const HIGHEST: u8 = ON_EIGHT.len() as u8;

    pub fn new(number: u8) -> Option<Level> {
        (1..=Level::HIGHEST).contains(&number).then_some(Level(number))
    }

    /// Returns all levels, from the weakest to the strongest.
    pub fn all() -> impl Iterator<Item = Level> {
        (1..=Level::HIGHEST).map(Level)
    }

    pub fn rating(self, size: Size) -> f64 {
        self.style(size).rating
    }

    /// Creates the engine that [`Level::choose`] needs for this level on a board of `size`.
    pub(super) fn engine(self, size: Size) -> Engine {
        Engine::solving(self.style(size).depth, self.style(size).solved)
    }

    /// Returns the level's move in `position`. `seed` determines the random noise in its judgement.
    pub(super) fn choose(self, engine: &mut Engine, position: &Position, seed: u32) -> Square {
        let Style { greed, blur, .. } = *self.style(position.size());
        let mut rng = SeededRng::new(seed.into());
        let candidates = position.successors().map(|(square, next)| {
            let turned = position.count(!position.turn()) - next.count(!position.turn());
            // The sum of three uniform random numbers from `-blur` to `blur` is roughly normal,
            // with a standard deviation of about `blur`.
            let error: i32 = (0..3).map(|_| rng.below(2 * blur as usize + 1) as i32 - blur).sum();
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

/// Writes only the level's number, without the prefix `level:`.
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

    /// Returns the moves of some games that `level` plays against itself. Levels that search deeper
    /// play fewer games, to keep the test fast.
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

    /// Checks hashes of the levels' 8x8 games and weights. A failure means that the rating scale
    /// has changed. Do not update the hashes: see the top of this file.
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

    /// Checks hashes of the levels' 4x4 and 6x6 games, and of the 6x6 weights. A failure means that
    /// the rating scale has changed, so do not update the hashes.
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
