//! Parses games in PGN, the Portable Game Notation: tags such as `[Black "A"]`, then numbered
//! moves, comments and a result.

use anyhow::Result;

use super::collector::OpeningCollector;
use crate::othello::Game;

const PASS_NOTATIONS: [&str; 4] = ["--", "@@@@", "ps", "pa"];

pub fn matches_format(text: &str) -> bool {
    text.lines().map(str::trim).find(|line| line.starts_with('[')).is_some_and(is_tag)
}

fn is_tag(line: &str) -> bool {
    let inner = line.strip_prefix('[').and_then(|line| line.strip_suffix("\"]"));
    let name = inner.and_then(|inner| inner.split_once(" \"")).map(|(name, _)| name.trim());
    name.is_some_and(|name| name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_'))
}

/// The text of one PGN game: the names of its tags, and its lines of moves.
#[derive(Default)]
struct GameText {
    tags: Vec<String>,
    moves: String,
}

pub fn read(text: &str, reader: &mut OpeningCollector) -> Result<()> {
    let mut entries: Vec<GameText> = Vec::new();
    for line in
        text.lines().map(str::trim).filter(|line| !line.is_empty() && !line.starts_with(['%', '#']))
    {
        let name = is_tag(line).then(|| line[1..].split(' ').next().unwrap_or_default().to_owned());
        let is_new = |name| {
            entries.last().is_none_or(|last| !last.moves.is_empty() || last.tags.contains(name))
        };
        if name.as_ref().is_some_and(is_new) {
            entries.push(GameText::default());
        }
        match (entries.last_mut(), name) {
            (Some(entry), Some(name)) => entry.tags.push(name),
            (Some(entry), None) => entry.moves.extend([line, "\n"]),
            // Text above the first tag is a title, which is skipped unless it contains moves.
            (None, _) => reader.ensure_no_moves_in_skipped_text(line, "above the first tag")?,
        }
    }
    for (number, entry) in (1..).zip(entries).filter(|(_, entry)| !entry.moves.is_empty()) {
        if entry.tags.iter().any(|name| name == "FEN") {
            reader.games_with_custom_start += 1;
            continue;
        }
        let place = format!("game {number}");
        let mistake =
            |problem: String| reader.make_parse_error(&place, problem, "Fix or remove the game");
        let line = strip_comments_and_variations(&entry.moves)
            .ok_or_else(|| mistake("a bracket is left open".into()))?;
        let game = Game::from_transcript(reader.size, &transcript_from_movetext(&line))
            .map_err(|error| mistake(error.to_string()))?;
        reader.add(game, &place)?;
    }
    Ok(())
}

/// Returns PGN move text without its comments and variations, or `None` if a bracket is unmatched.
fn strip_comments_and_variations(text: &str) -> Option<String> {
    let mut kept = String::new();
    let mut depth = 0_usize;
    let mut letters = text.chars();
    while let Some(letter) = letters.next() {
        match letter {
            '{' => _ = letters.find(|&it| it == '}')?,
            ';' => _ = letters.find(|&it| it == '\n'),
            '(' => depth += 1,
            ')' => depth = depth.checked_sub(1)?,
            _ if depth == 0 => {
                kept.push(letter);
                continue;
            }
            _ => {}
        }
        kept.push(' ');
    }
    (depth == 0).then_some(kept)
}

/// Returns only the moves of a line, without move numbers, passes, annotations such as `!` and
/// `$1`, and the result.
fn transcript_from_movetext(line: &str) -> String {
    let is_figures = |word: &str| word.chars().all(|c| c.is_ascii_digit() || "-/".contains(c));
    let words = line.split_whitespace().map(|word| {
        let numbered =
            word.rsplit_once('.').filter(|(number, _)| is_figures(number.trim_end_matches('.')));
        numbered.map_or(word, |(_, rest)| rest).trim_end_matches(['!', '?']).to_lowercase()
    });
    let is_result = |word: &str| word == "*" || (word.contains('-') && is_figures(word));
    let moves = words.filter(|word| {
        !is_result(word) && !word.starts_with('$') && !PASS_NOTATIONS.contains(&word.as_str())
    });
    Vec::from_iter(moves).join(" ")
}
