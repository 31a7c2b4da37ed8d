//! Seeded random games that end in a wanted position.

use crate::base::seed::Dice;
use crate::othello::{Game, Position, Size};

/// The first of a series of random games to reach such a position, with a move to play.
pub fn game_reaching(size: Size, dice: &mut Dice, is_wanted: &dyn Fn(&Position) -> bool) -> Game {
    let mut game = Game::new(size);
    while game.to_move().is_none() || !is_wanted(game.position()) {
        if dice.pick(game.position().legal_moves()).is_none_or(|square| game.play(square).is_err())
        {
            game = Game::new(size);
        }
    }
    game
}
