//! Generates seeded random games that stop at a position of a wanted kind.

use crate::base::seed::SeededRng;
use crate::othello::{Game, Position, Size};

/// Plays random games until a game reaches a position that `is_wanted` accepts and that has a legal
/// move. Returns that game, stopped at that position.
pub fn play_randomly_until_position_matches(
    size: Size,
    rng: &mut SeededRng,
    is_wanted: &dyn Fn(&Position) -> bool,
) -> Game {
    let mut game = Game::new(size);
    while game.to_move().is_none() || !is_wanted(game.position()) {
        if rng.pick(game.position().legal_moves()).is_none_or(|square| game.play(square).is_err()) {
            game = Game::new(size);
        }
    }
    game
}

/// Returns a random game, stopped with `empties` empty squares and at least two legal moves. The
/// seed is fixed, so every call returns the same game.
pub fn random_game_with_n_empty_squares(size: Size, empties: u8) -> Game {
    play_randomly_until_position_matches(size, &mut SeededRng::new(1), &|it| {
        it.empties() == empties && it.legal_moves().len() > 1
    })
}

/// Returns a fixed random game, stopped when half of the empty squares have been filled.
pub fn half_played_random_game(size: Size) -> Game {
    random_game_with_n_empty_squares(size, Position::start(size).empties() / 2)
}
