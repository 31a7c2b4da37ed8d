//! Writes games in GGF, the game format of the Generic Game Server, which NBoard engines also read.

use crate::othello::{Color, Game, Position, Size};

/// Returns the GGF tags for a game's start board and its moves, passes included:
/// `BO[8 ... *]B[f5]W[d6]`.
pub fn format_ggf_board_and_moves(game: &Game) -> String {
    let tag = |color| if color == Color::Black { 'B' } else { 'W' };
    let mut text = format!("BO[{}]", ggf_initial_board_text(game.position().size()));
    for step in game.steps() {
        text += &format!("{}[{}]", tag(step.mover()), step.square);
        if step.forces_pass() {
            text += &format!("{}[PA]", tag(!step.mover()));
        }
    }
    text
}

/// Returns the value of the GGF tag `BO` for the start position: the board's width, its rows and
/// the side to move.
pub fn ggf_initial_board_text(size: Size) -> String {
    let start = Position::start(size);
    let mut board = size.width().to_string();
    for square in size.squares() {
        board.extend((square.column() == 0).then_some(' '));
        board.push(match start.at(square) {
            None => '-',
            Some(Color::Black) => '*',
            Some(Color::White) => 'O',
        });
    }
    board + " *"
}
