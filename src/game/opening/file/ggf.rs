//! Parses games in GGF, the Generic Game Format. A game is `(;`, then tags such as `B[d3//0.01]`,
//! then `;)`. Any text may stand between games.

use anyhow::Result;

use super::collector::OpeningCollector;
use crate::base::error::bad_input;
use crate::base::files::non_comment_lines;
use crate::base::text::truncate_with_ellipsis;
use crate::othello::{Game, Size};
use crate::protocol::ggf::ggf_initial_board_text;

pub fn matches_format(text: &str) -> bool {
    non_comment_lines(text).any(|(_, line)| line.contains("(;")) && text.contains('[')
}

pub fn read(text: &str, reader: &mut OpeningCollector) -> Result<()> {
    let mut rest = text;
    for number in 1.. {
        let (outside, body) = rest.split_at(rest.find("(;").unwrap_or(rest.len()));
        reader.ensure_no_moves_in_skipped_text(outside, "outside any `(;` and `;)`")?;
        let Some(body) = body.strip_prefix("(;") else { break };
        let place = format!("game {number}");
        let mistake =
            |problem: String| reader.make_parse_error(&place, problem, "Fix or remove the game");
        let (tags, after) = parse_tags(body).map_err(|flaw| match flaw {
            GgfError::Sgf => bad_input!(
                "{} is in SGF, a game format that the referee cannot read. {flaw}",
                reader.file
            ),
            GgfError::CutOff | GgfError::StrayText(_) => mistake(flaw.to_string()),
        })?;
        rest = after;
        if !begins_at_start_position(&tags, reader.size) {
            reader.games_with_custom_start += 1;
            continue;
        }
        let game = Game::from_transcript(reader.size, &transcript_from_tags(&tags));
        let game = game.map_err(|error| mistake(error.to_string()))?;
        reader.add(game, &place)?;
    }
    Ok(())
}

/// A tag of a GGF game: its name and its value.
type GgfTag<'a> = (&'a str, &'a str);

/// The reason why the text after a `(;` is not a valid GGF game.
#[derive(Debug, thiserror::Error)]
enum GgfError {
    #[error("the game is cut off before the `;)` that should end it")]
    CutOff,
    #[error("{0:?} is not the name of a tag, such as the B in B[f5]")]
    StrayText(String),
    /// The file is in SGF (Smart Game Format). SGF begins as GGF does, but has `GM[2]` and puts a
    /// `;` between moves.
    #[error("Save the games as GGF or PGN, or as one line of moves each, such as f5d6c3.")]
    Sgf,
}

/// Parses the tags of one game, and returns them with the text that follows the game.
fn parse_tags(mut text: &str) -> Result<(Vec<GgfTag<'_>>, &str), GgfError> {
    let mut tags = Vec::new();
    loop {
        if let Some(after) = text.trim_start().strip_prefix(";)") {
            return Ok((tags, after));
        }
        let (name, rest) = text.split_once('[').ok_or(GgfError::CutOff)?;
        let (value, rest) = rest.split_once(']').ok_or(GgfError::CutOff)?;
        let name = name.trim();
        // A `(;` here means that the next game has begun before this one ended.
        if name.contains("(;") || value.contains("(;GM[") {
            return Err(GgfError::CutOff);
        } else if name.starts_with(';') || (name, value) == ("GM", "2") {
            return Err(GgfError::Sgf);
        } else if !name.chars().all(|letter| letter.is_ascii_alphabetic()) {
            return Err(GgfError::StrayText(truncate_with_ellipsis(name, 20)));
        }
        tags.push((name, value));
        text = rest;
    }
}

fn begins_at_start_position(tags: &[GgfTag], size: Size) -> bool {
    let squeezed = |board: &str| board.split_whitespace().collect::<String>().to_uppercase();
    let mut boards = tags.iter().filter(|(name, _)| name.eq_ignore_ascii_case("BO"));
    boards.all(|(_, board)| squeezed(board) == squeezed(&ggf_initial_board_text(size)))
}

fn transcript_from_tags(tags: &[GgfTag]) -> String {
    let moves = tags.iter().filter(|(name, _)| matches!(*name, "B" | "W" | "b" | "w"));
    moves.flat_map(|(_, value)| [value.split('/').next().unwrap_or_default(), " "]).collect()
}
