//! Parses an openings file that has one list of moves on each line.

use anyhow::Result;

use super::collector::OpeningCollector;
use super::names;
use crate::base::error::refuse;
use crate::base::files::non_comment_lines;
use crate::base::text::{escape_control_characters, truncate_with_ellipsis};
use crate::othello::{Game, Square};

pub fn read(text: &str, reader: &mut OpeningCollector) -> Result<()> {
    reader.check_opening_count_limit(non_comment_lines(text).count())?;
    let lines = non_comment_lines(text).filter(|(_, line)| !is_separator_line(line));
    for (number, line) in lines.skip_while(|(_, line)| is_heading_line(line)) {
        let place = NumberedLine { number, line };
        let game = Game::from_transcript(reader.size, line).or_else(|error| {
            let moves = names::moves_without_opening_name(line, reader.size).ok_or(error)?;
            Game::from_transcript(reader.size, &moves)
        });
        match game {
            Ok(game) => reader.add(game, place)?,
            Err(_) if is_whole_board_line(line) => refuse!(
                "{}, {place}: this is a board, but an opening must give the moves that led to \
                 the board, because bots are told those moves. Use a list of moves, such as \
                 f5d6c3.",
                reader.file
            ),
            Err(error) => {
                let fix = "Fix the moves, put # before any text that is not a move";
                return Err(reader.make_parse_error(place, error, fix));
            }
        }
    }
    Ok(())
}

/// A line of an openings file, with its line number. The line is formatted only if an error message
/// has to quote it.
struct NumberedLine<'a> {
    number: usize,
    line: &'a str,
}

impl std::fmt::Display for NumberedLine<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(
            f,
            "line {} ({})",
            self.number,
            escape_control_characters(&truncate_with_ellipsis(self.line, 60))
        )
    }
}

/// Returns whether the line has only punctuation, like the rule under a heading or an empty row of
/// a spreadsheet.
pub fn is_separator_line(line: &str) -> bool {
    line.chars().all(|c| "-=_+|:,;\" \t".contains(c))
}

/// Returns whether the line is a heading: a title, a row of column names or a count. A line that
/// names a square is never a heading, because it may be a mistyped opening.
fn is_heading_line(line: &str) -> bool {
    let names_a_square = line.as_bytes().windows(2).any(|pair| Square::from_ascii(pair).is_some());
    let has_a_word = line.split(|c: char| !c.is_alphabetic()).any(|word| word.len() >= 3);
    let is_count = line.trim_matches([',', ';', '"', '\t']).parse::<u32>().is_ok();
    !names_a_square && !is_whole_board_line(line) && (has_a_word || is_count)
}

/// Returns whether the line is a whole board, as in an OBF file or in Egaroucid's list of opening
/// names.
fn is_whole_board_line(line: &str) -> bool {
    line.bytes().take_while(|byte| b".-01XO*".contains(byte)).count() >= 64
}
