//! Parses games that are stored as one line of JSON each, as `referee export --format json` writes
//! them.

use anyhow::Result;
use serde::Deserialize;

use super::collector::OpeningCollector;
use crate::othello::Game;

#[derive(Deserialize)]
struct OpeningJsonLine {
    moves: String,
}

pub fn matches_format(text: &str) -> bool {
    let first = text.trim_start().lines().next().unwrap_or_default();
    first.starts_with('{') && serde_json::from_str::<OpeningJsonLine>(first).is_ok()
}

pub fn read(text: &str, reader: &mut OpeningCollector) -> Result<()> {
    for (number, line) in (1..).zip(text.lines()).filter(|(_, line)| !line.trim().is_empty()) {
        let place = format!("line {number}");
        let mistake =
            |problem: String| reader.make_parse_error(&place, problem, "Fix or remove the line");
        let line: OpeningJsonLine =
            serde_json::from_str(line).map_err(|error| mistake(error.to_string()))?;
        let game = Game::from_transcript(reader.size, &line.moves);
        reader.add(game.map_err(|error| mistake(error.to_string()))?, &place)?;
    }
    Ok(())
}
