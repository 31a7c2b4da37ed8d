//! Defines the built-in bots `level:1` to `level:10`, which make up the fixed rating scale on each
//! board size. Their moves depend only on the position and the request's seed.
//!
//! Ratings from different releases can be compared only while the levels play the same moves, and a
//! test checks their games. Before changing the search or the evaluation weights, give the levels a
//! copy of the unchanged code and weights.

use std::fmt;

use super::best_move::Engine;
use super::search::root::RootMove;
use crate::base::seed::SeededRng;
use crate::othello::{Position, Size, Square};

/// The search settings and the rating of one level.
///
/// A weak level makes mistakes as people do. It does not look far ahead, likes to flip discs, and
/// misjudges every move a little, so small mistakes are common and blunders are rare.
struct StrengthLevelSettings {
    depth: u8,
    /// The number of empty squares at or below which the level searches to the end of the game.
    exact_empties: u8,
    /// The bonus that this built-in bot adds to a move's value for each disc that the move flips,
    /// in eighths of a disc.
    bonus_per_flip: i32,
    /// The standard deviation of the random noise that is added to each move's value, in eighths of
    /// a disc.
    noise_std_dev: i32,
    /// The level's Elo rating, with the bot `random` at 0, as measured by the `levels` benchmark.
    rating: f64,
}

const STRENGTH_LEVELS_8X8: [StrengthLevelSettings; 10] = [
    StrengthLevelSettings {
        depth: 1,
        exact_empties: 0,
        bonus_per_flip: 100,
        noise_std_dev: 280,
        rating: 188.0,
    },
    StrengthLevelSettings {
        depth: 1,
        exact_empties: 0,
        bonus_per_flip: 28,
        noise_std_dev: 110,
        rating: 421.0,
    },
    StrengthLevelSettings {
        depth: 1,
        exact_empties: 0,
        bonus_per_flip: 14,
        noise_std_dev: 58,
        rating: 675.0,
    },
    StrengthLevelSettings {
        depth: 1,
        exact_empties: 2,
        bonus_per_flip: 5,
        noise_std_dev: 30,
        rating: 925.0,
    },
    StrengthLevelSettings {
        depth: 2,
        exact_empties: 4,
        bonus_per_flip: 5,
        noise_std_dev: 32,
        rating: 1127.0,
    },
    StrengthLevelSettings {
        depth: 2,
        exact_empties: 6,
        bonus_per_flip: 1,
        noise_std_dev: 17,
        rating: 1341.0,
    },
    StrengthLevelSettings {
        depth: 3,
        exact_empties: 8,
        bonus_per_flip: 0,
        noise_std_dev: 12,
        rating: 1600.0,
    },
    StrengthLevelSettings {
        depth: 4,
        exact_empties: 10,
        bonus_per_flip: 0,
        noise_std_dev: 4,
        rating: 1865.0,
    },
    StrengthLevelSettings {
        depth: 6,
        exact_empties: 13,
        bonus_per_flip: 0,
        noise_std_dev: 0,
        rating: 2093.0,
    },
    StrengthLevelSettings {
        depth: 11,
        exact_empties: 16,
        bonus_per_flip: 0,
        noise_std_dev: 0,
        rating: 2354.0,
    },
];

const STRENGTH_LEVELS_6X6: [StrengthLevelSettings; 10] = [
    StrengthLevelSettings {
        depth: 1,
        exact_empties: 0,
        bonus_per_flip: 110,
        noise_std_dev: 320,
        rating: 122.0,
    },
    StrengthLevelSettings {
        depth: 1,
        exact_empties: 0,
        bonus_per_flip: 44,
        noise_std_dev: 143,
        rating: 231.0,
    },
    StrengthLevelSettings {
        depth: 1,
        exact_empties: 0,
        bonus_per_flip: 23,
        noise_std_dev: 85,
        rating: 343.0,
    },
    StrengthLevelSettings {
        depth: 1,
        exact_empties: 2,
        bonus_per_flip: 12,
        noise_std_dev: 53,
        rating: 463.0,
    },
    StrengthLevelSettings {
        depth: 2,
        exact_empties: 4,
        bonus_per_flip: 10,
        noise_std_dev: 50,
        rating: 579.0,
    },
    StrengthLevelSettings {
        depth: 2,
        exact_empties: 6,
        bonus_per_flip: 4,
        noise_std_dev: 32,
        rating: 704.0,
    },
    StrengthLevelSettings {
        depth: 2,
        exact_empties: 6,
        bonus_per_flip: 1,
        noise_std_dev: 16,
        rating: 810.0,
    },
    StrengthLevelSettings {
        depth: 3,
        exact_empties: 9,
        bonus_per_flip: 0,
        noise_std_dev: 12,
        rating: 935.0,
    },
    StrengthLevelSettings {
        depth: 5,
        exact_empties: 11,
        bonus_per_flip: 0,
        noise_std_dev: 6,
        rating: 1065.0,
    },
    StrengthLevelSettings {
        depth: 12,
        exact_empties: 17,
        bonus_per_flip: 0,
        noise_std_dev: 0,
        rating: 1188.0,
    },
];

/// The settings of the levels on 4x4. They all search to the end of the game, and are weakened only
/// by their bonus for flips and their noise. The noise of the last level merely breaks ties.
const STRENGTH_LEVELS_4X4: [StrengthLevelSettings; 10] = [
    StrengthLevelSettings {
        depth: 1,
        exact_empties: 12,
        bonus_per_flip: 150,
        noise_std_dev: 480,
        rating: 21.0,
    },
    StrengthLevelSettings {
        depth: 1,
        exact_empties: 12,
        bonus_per_flip: 72,
        noise_std_dev: 220,
        rating: 46.0,
    },
    StrengthLevelSettings {
        depth: 1,
        exact_empties: 12,
        bonus_per_flip: 48,
        noise_std_dev: 145,
        rating: 67.0,
    },
    StrengthLevelSettings {
        depth: 1,
        exact_empties: 12,
        bonus_per_flip: 35,
        noise_std_dev: 107,
        rating: 90.0,
    },
    StrengthLevelSettings {
        depth: 1,
        exact_empties: 12,
        bonus_per_flip: 27,
        noise_std_dev: 82,
        rating: 113.0,
    },
    StrengthLevelSettings {
        depth: 1,
        exact_empties: 12,
        bonus_per_flip: 20,
        noise_std_dev: 64,
        rating: 133.0,
    },
    StrengthLevelSettings {
        depth: 1,
        exact_empties: 12,
        bonus_per_flip: 15,
        noise_std_dev: 50,
        rating: 153.0,
    },
    StrengthLevelSettings {
        depth: 1,
        exact_empties: 12,
        bonus_per_flip: 10,
        noise_std_dev: 38,
        rating: 171.0,
    },
    StrengthLevelSettings {
        depth: 1,
        exact_empties: 12,
        bonus_per_flip: 6,
        noise_std_dev: 26,
        rating: 191.0,
    },
    StrengthLevelSettings {
        depth: 1,
        exact_empties: 12,
        bonus_per_flip: 0,
        noise_std_dev: 1,
        rating: 213.0,
    },
];

/// One of the built-in opponents of fixed strength, numbered from 1 (weakest) to 10.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct StrengthLevel(u8);

impl StrengthLevel {
    pub const HIGHEST: u8 = STRENGTH_LEVELS_8X8.len() as u8;

    pub fn new(number: u8) -> Option<StrengthLevel> {
        (1..=StrengthLevel::HIGHEST).contains(&number).then_some(StrengthLevel(number))
    }

    /// Returns all levels, from the weakest to the strongest.
    pub fn all() -> impl Iterator<Item = StrengthLevel> {
        (1..=StrengthLevel::HIGHEST).map(StrengthLevel)
    }

    pub fn rating(self, size: Size) -> f64 {
        self.settings(size).rating
    }

    /// Creates the engine that [`StrengthLevel::choose_move`] needs for this level on a board of
    /// `size`.
    pub(super) fn new_engine(self, size: Size) -> Engine {
        Engine::with_endgame_solve_threshold(
            self.settings(size).depth,
            self.settings(size).exact_empties,
        )
    }

    /// Returns the level's move in `position`. `seed` determines the random noise in its judgement.
    pub(super) fn choose_move(self, engine: &mut Engine, position: &Position, seed: u32) -> Square {
        let StrengthLevelSettings { bonus_per_flip, noise_std_dev, .. } =
            *self.settings(position.size());
        let mut rng = SeededRng::new(seed.into());
        let candidates = position.successors().map(|(square, next)| {
            let turned = position.count(!position.turn()) - next.count(!position.turn());
            // The sum of three uniform random numbers from `-noise_std_dev` to `noise_std_dev` is
            // roughly normal, with a standard deviation of about `noise_std_dev`.
            let error: i32 = (0..3)
                .map(|_| rng.random_below(2 * noise_std_dev as usize + 1) as i32 - noise_std_dev)
                .sum();
            RootMove { square, bias: bonus_per_flip * i32::from(turned) + error }
        });
        engine.best_move_with_score_bonuses(position, &mut candidates.collect::<Vec<_>>()).square
    }

    fn settings(self, size: Size) -> &'static StrengthLevelSettings {
        let styles = match size {
            Size::Four => &STRENGTH_LEVELS_4X4,
            Size::Six => &STRENGTH_LEVELS_6X6,
            Size::Eight => &STRENGTH_LEVELS_8X8,
        };
        &styles[usize::from(self.0 - 1)]
    }
}

/// Writes only the level's number, without the prefix `level:`.
impl fmt::Display for StrengthLevel {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::digest::sha256;
    use crate::base::testing::random_game;

    use crate::engine::eval::size_constants::{Board6x6, Board8x8, BoardSizeConstants};

    fn fingerprint(bytes: &[u8]) -> String {
        sha256(bytes).unwrap()[..12].to_owned()
    }

    /// Returns the moves of some games that `level` plays against itself. Levels that search deeper
    /// play fewer games, to keep the test fast.
    fn self_play_moves(level: StrengthLevel, size: Size) -> String {
        let mut engine = level.new_engine(size);
        let mut moves = String::new();
        for opening in 0..(32 >> level.settings(size).depth).max(1) {
            let mut game =
                random_game(size, opening, Position::start(size).empties() - size.width());
            while game.to_move().is_some() {
                let square = level.choose_move(&mut engine, game.position(), moves.len() as u32);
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
        let found: Vec<String> = StrengthLevel::all()
            .map(|level| fingerprint(self_play_moves(level, Size::Eight).as_bytes()))
            .collect();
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
        assert_eq!(fingerprint(Board8x8::trained_weights()), "dedede810843");
    }

    /// Checks hashes of the levels' 4x4 and 6x6 games, and of the 6x6 weights. A failure means that
    /// the rating scale has changed, so do not update the hashes.
    #[test]
    fn the_levels_of_the_small_boards_play_as_they_always_have() {
        let all = |size| {
            fingerprint(
                String::from_iter(StrengthLevel::all().map(|level| self_play_moves(level, size)))
                    .as_bytes(),
            )
        };
        assert_eq!(
            [all(Size::Four), all(Size::Six), fingerprint(Board6x6::trained_weights())],
            ["9030877ec45d", "eb0baeaa0a82", "0b5355f2de3a"]
        );
    }
}
