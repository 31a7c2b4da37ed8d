//! Games in the formats that other Othello programs read.

use crate::game::record::{Ending, Record};
use crate::othello::{ByColor, Color, Position};

/// One game as a line of GGF, the format of the Generic Game Server.
pub fn ggf(record: &Record, names: ByColor<&str>) -> String {
    let (end, mut moves) = (record.game.position(), String::new());
    let start = Position::start(end.size());
    let tag = |color| if color == Color::Black { 'B' } else { 'W' };
    for step in record.game.steps() {
        moves += &format!("{}[{}]", tag(step.mover()), step.square);
        if step.forces_pass() {
            moves += &format!("{}[PA]", tag(!step.mover()));
        }
    }
    let result = match (record.ending, record.outcome.winner()) {
        (Ending::Finished, _) => format!("{:+}.000", end.final_margin(Color::Black)),
        (ending, Some(winner)) => {
            // GGF knows two ways to lose unfinished, on time and by resigning, and both give up the board.
            let (sign, how) = (
                if winner == Color::Black { '+' } else { '-' },
                if ending == Ending::Timeout { 't' } else { 'r' },
            );
            format!("{sign}{}.000:{how}", end.size().squares().len())
        }
        (_, None) => "?".to_owned(),
    };
    let mut board = String::new();
    for square in start.size().squares() {
        board.extend((square.column() == 0).then_some(' '));
        board.push(
            start.at(square).map_or('-', |color| if color == Color::Black { '*' } else { 'O' }),
        );
    }
    // Readers of GGF differ on escapes, so its delimiters are replaced.
    let ByColor { black, white } = names.map(|name| name.replace(['[', ']', '\\', ';'], "_"));
    format!(
        "(;GM[Othello]PC[referee]PB[{black}]PW[{white}]TY[{0}]RE[{result}]BO[{0}{board} *]{moves};)",
        start.size().width()
    )
}
