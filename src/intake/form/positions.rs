//! Generates the test positions that are used to find out which board and move format a Python
//! function uses. The positions are the same in every run.

use crate::base::seed::SeededRng;
use crate::game::random_game::play_randomly_until_position_matches;
use crate::othello::{Color, Game, Position, Size, Square};

/// The number of diagnostic test positions: late positions in which a function that misreads the
/// board seldom gives a legal move.
pub const LATE_GAME_POSITION_COUNT: usize = 60;
const POSITION_COUNT_ACROSS_GAME_PHASES: usize = 150;

/// Returns games that end in the test positions. The first [`LATE_GAME_POSITION_COUNT`]
/// positions are late in the game, where a misread board seldom gives a legal answer. The rest come
/// from every phase of the game, and offer a choice of moves so that two forms can play
/// differently.
pub fn games_reaching_test_positions(size: Size) -> Vec<Game> {
    let mut rng = SeededRng::new(1);
    let mut reaching = |place: usize, is_wanted: &dyn Fn(&Position) -> bool| {
        let mover = Color::BOTH[place % 2];
        play_randomly_until_position_matches(size, &mut rng, &|it| {
            it.turn() == mover && is_wanted(it)
        })
    };
    let mut games = Vec::from_iter(
        (0..LATE_GAME_POSITION_COUNT)
            .map(|place| reaching(place, &is_likely_to_expose_misread_board)),
    );
    let span = usize::from(Position::start(size).empties()) - 4;
    games.extend((0..POSITION_COUNT_ACROSS_GAME_PHASES).map(|place| {
        let empties = 4 + (place * 7) % span;
        reaching(place, &|it| usize::from(it.empties()) <= empties && it.legal_moves().len() > 1)
    }));
    games
}

/// Returns whether a function that misreads `position` is unlikely to give a legal move. Such a
/// position is late in the game and has few legal moves, none of which is also legal for the
/// opponent or with its row and column swapped.
fn is_likely_to_expose_misread_board(position: &Position) -> bool {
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
            let games = games_reaching_test_positions(size);
            assert!(
                games[..LATE_GAME_POSITION_COUNT]
                    .iter()
                    .all(|game| is_likely_to_expose_misread_board(game.position()))
            );
            assert_eq!([games[0].to_move(), games[1].to_move()], Color::BOTH.map(Some));
        }
    }
}
