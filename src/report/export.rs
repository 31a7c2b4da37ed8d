//! Games in the formats that other Othello programs read.

use std::io::Write;

use anyhow::Result;

use crate::game::record::{Ending, Record};
use crate::othello::{ByColor, Color};
use crate::protocol::ggf::board_and_moves;
use crate::store::moves::MoveFinder;

/// One game as a line of GGF, the format of the Generic Game Server.
pub fn ggf(record: &Record, names: ByColor<&str>) -> String {
    let end = record.game.position();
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
    // Readers of GGF differ on escapes, so its delimiters are replaced.
    let ByColor { black, white } = names.map(|name| name.replace(['[', ']', '\\', ';'], "_"));
    format!(
        "(;GM[Othello]PC[referee]PB[{black}]PW[{white}]TY[{}]RE[{result}]{};)",
        end.size().width(),
        board_and_moves(&record.game)
    )
}

/// The main columns of `games.csv`, with numbers as numbers and names as they are.
pub fn json(record: &Record, names: ByColor<&str>) -> serde_json::Value {
    let Record { fixture, game, outcome, effort, .. } = record;
    let mut object = serde_json::json!({
     "game": fixture.number,
     "round": fixture.round,
     "result": outcome.name(),
     "winner": outcome.winner().map(|color| names[color]),
     "ending": record.ending.name(),
     "opening": game.truncated(record.opening_plies).transcript().to_string(),
     "moves": game.transcript().to_string(),
     "detail": record.detail,
    });
    for color in Color::BOTH {
        let side = color.lower_case();
        object[side] = names[color].into();
        object[format!("{side}_discs")] = game.position().count(color).into();
        object[format!("{side}_moves")] = effort[color].moves.into();
        object[format!("{side}_ms")] = (effort[color].total_micros as f64 / 1e3).into();
        object[format!("{side}_max_ms")] = (effort[color].longest_micros as f64 / 1e3).into();
    }
    object
}

pub const POSITIONS_HEADER: &str = "game,ply,position,to_move,move,margin,eval";

/// A row for each move that a bot made, if the game was played to its end.
pub fn write_positions(out: &mut dyn Write, record: &Record, moves: &mut MoveFinder) -> Result<()> {
    let game = record.fixture.number;
    for (ply, step) in (1..).zip(record.game.steps()).skip(record.opening_plies) {
        let eval = moves.take(game, ply)?.and_then(|row| row.eval);
        if record.ending != Ending::Finished {
            continue;
        }

        writeln!(
            out,
            "{game},{ply},{},{},{},{},{}",
            step.before.marks(),
            step.mover().lower_case(),
            step.square,
            record.game.position().final_margin(step.mover()),
            eval.map(|eval| eval.to_string()).unwrap_or_default()
        )?;
    }
    Ok(())
}
