//! Games in GGF: `(;`, pairs such as `B[d3//0.01]`, and `;)`, with any text between games.

use anyhow::Result;

use super::reader::Reader;
use crate::base::files::content_lines;
use crate::othello::{Game, Size};
use crate::protocol::ggf::start_board;

pub fn is_in(text: &str) -> bool {
    content_lines(text).any(|(_, line)| line.contains("(;")) && text.contains('[')
}

pub fn read(text: &str, reader: &mut Reader) -> Result<()> {
    let mut rest = text;
    for number in 1.. {
        let Some((_, body)) = rest.split_once("(;") else { break };
        let place = format!("game {number}");
        let mistake = |problem: String| reader.mistake(&place, problem, "Mend or remove the game");
        let (tags, after) =
            tags(body).ok_or_else(|| mistake("it is cut off before its `;)`".into()))?;
        rest = after;
        if !begins_at_start(&tags, reader.size) {
            reader.other_boards += 1;
            continue;
        }
        let game = Game::from_transcript(reader.size, &transcript(&tags));
        let game = game.map_err(|error| mistake(error.to_string()))?;
        reader.add(game, &place)?;
    }
    Ok(())
}

/// A name and its value.
type Tag<'a> = (&'a str, &'a str);

/// The tags of one game, and the text after it.
fn tags(mut text: &str) -> Option<(Vec<Tag<'_>>, &str)> {
    let mut tags = Vec::new();
    loop {
        if let Some(after) = text.trim_start().strip_prefix(";)") {
            return Some((tags, after));
        }
        let (name, rest) = text.split_once('[')?;
        let (value, rest) = rest.split_once(']')?;
        // The next game has begun.
        if name.contains("(;") || value.contains("(;GM[") {
            return None;
        }
        tags.push((name.trim(), value));
        text = rest;
    }
}

fn begins_at_start(tags: &[Tag], size: Size) -> bool {
    let squeezed = |board: &str| board.split_whitespace().collect::<String>().to_uppercase();
    let mut boards = tags.iter().filter(|(name, _)| name.eq_ignore_ascii_case("BO"));
    boards.all(|(_, board)| squeezed(board) == squeezed(&start_board(size)))
}

fn transcript(tags: &[Tag]) -> String {
    let moves = tags.iter().filter(|(name, _)| matches!(*name, "B" | "W" | "b" | "w"));
    moves.flat_map(|(_, value)| [value.split('/').next().unwrap_or_default(), " "]).collect()
}
