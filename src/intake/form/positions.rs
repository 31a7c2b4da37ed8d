//! The positions in which a function's form is tried. They are the same in every run.

use crate::base::seed::Dice;
use crate::game::random_game::game_reaching;
use crate::othello::{Color, Game, Position, Size, Square};

pub const TELLING: usize = 60;
const VARIED: usize = 150;

/// First [`TELLING`] late positions, in which a misread board seldom gives a legal answer.
/// Then positions of every phase, in which two forms have room to play differently.
pub fn trial_games(size: Size) -> Vec<Game> {
    let mut dice = Dice::new(1);
    let mut reaching = |place: usize, is_wanted: &dyn Fn(&Position) -> bool| {
        let mover = Color::BOTH[place % 2];
        game_reaching(size, &mut dice, &|it| it.turn() == mover && is_wanted(it))
    };
    let mut games = Vec::from_iter((0..TELLING).map(|place| reaching(place, &is_telling)));
    let span = usize::from(Position::start(size).empties()) - 4;
    games.extend((0..VARIED).map(|place| {
        let empties = 4 + (place * 7) % span;
        reaching(place, &|it| usize::from(it.empties()) <= empties && it.legal_moves().len() > 1)
    }));
    games
}

/// Few moves are legal, and none is also legal for the opponent, or with row and column swapped.
fn is_telling(position: &Position) -> bool {
    let [legal, opponents] = [position.legal_moves(), position.pass().legal_moves()];
    let is_shared =
        |square: Square| opponents.contains(square) || legal.contains(square.transposed());
    let empties = if position.size() == Size::Four { 5..=7 } else { 7..=10 };
    empties.contains(&position.empties())
        && (2..=3).contains(&legal.len())
        && !position.legal_moves().any(is_shared)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_board_has_telling_positions_for_both_colours() {
        for size in [Size::Four, Size::Six, Size::Eight] {
            let games = trial_games(size);
            assert!(games[..TELLING].iter().all(|game| is_telling(game.position())));
            assert_eq!([games[0].to_move(), games[1].to_move()], Color::BOTH.map(Some));
        }
    }
}
