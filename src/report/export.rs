//! Writes games in formats that other programs read: GGF, JSON, and a CSV file of positions.

use std::io::Write;

use anyhow::Result;

use crate::game::record::{GameEnding, GameRecord};
use crate::othello::{ByColor, Color};
use crate::protocol::ggf::format_ggf_board_and_moves;
use crate::store::moves::MoveRowLookup;

/// Returns one game as a line of GGF, the format of the Generic Game Server.
pub fn game_to_ggf(record: &GameRecord, names: ByColor<&str>) -> String {
    let end = record.game.position();
    let result = match (record.ending, record.outcome.winner()) {
        (GameEnding::Finished, _) => format!("{:+}.000", end.final_margin(Color::Black)),
        (ending, Some(winner)) => {
            // GGF has only two ways to lose an unfinished game: on time (`t`) and by resigning
            // (`r`). Both count as losing by every square of the board.
            let (sign, how) = (
                if winner == Color::Black { '+' } else { '-' },
                if ending == GameEnding::Timeout { 't' } else { 'r' },
            );
            format!("{sign}{}.000:{how}", end.size().squares().len())
        }
        (_, None) => "?".to_owned(),
    };
    // Programs that read GGF disagree on how to escape its delimiters, so any delimiter in a bot's
    // name is replaced with `_`.
    let ByColor { black, white } = names.map(|name| name.replace(['[', ']', '\\', ';'], "_"));
    format!(
        "(;GM[Othello]PC[referee]PB[{black}]PW[{white}]TY[{}]RE[{result}]{};)",
        end.size().width(),
        format_ggf_board_and_moves(&record.game)
    )
}

/// Returns one game as a JSON object with the main columns of `games.csv`. Numbers are JSON
/// numbers, and names are not escaped for spreadsheets.
pub fn game_to_json(record: &GameRecord, names: ByColor<&str>) -> serde_json::Value {
    let GameRecord { fixture, game, outcome, move_times, .. } = record;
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
        let side = color.lowercase_name();
        object[side] = names[color].into();
        object[format!("{side}_discs")] = game.position().count(color).into();
        object[format!("{side}_moves")] = move_times[color].moves.into();
        object[format!("{side}_ms")] = (move_times[color].total_micros as f64 / 1e3).into();
        object[format!("{side}_max_ms")] = (move_times[color].longest_micros as f64 / 1e3).into();
    }
    object
}

/// The header line of the CSV file that `referee export --format positions` writes.
pub const POSITIONS_CSV_HEADER: &str = "game,ply,position,to_move,move,margin,eval";

/// Writes a CSV row for each position in which a bot moved. A game that ended early, by a forfeit
/// or a resignation, gets no rows.
pub fn write_position_csv_rows(
    out: &mut dyn Write,
    record: &GameRecord,
    moves: &mut MoveRowLookup,
) -> Result<()> {
    let game = record.fixture.number;
    for (ply, step) in (1..).zip(record.game.steps()).skip(record.opening_plies) {
        let eval = moves.take_move_row(game, ply)?.and_then(|row| row.eval);
        if record.ending != GameEnding::Finished {
            continue;
        }

        writeln!(
            out,
            "{game},{ply},{},{},{},{},{}",
            step.before.board_text(),
            step.mover().lowercase_name(),
            step.square,
            record.game.position().final_margin(step.mover()),
            eval.map(|eval| eval.to_string()).unwrap_or_default()
        )?;
    }
    Ok(())
}
