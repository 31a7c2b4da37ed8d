//! Separates the moves on a line of an openings file from the opening's name or result on the same
//! line.
//!
//! If the split is unclear, no moves are returned. A mistyped move that was taken for a name would
//! shorten the opening without any warning.

use std::ops::Range;

use crate::othello::{Game, Size, Square};

const SEPARATORS: &str = ",;|:=\"“”()[]{}";

/// Returns the moves of a line that may have an opening's name before or after the moves. A result
/// or a score is treated like a name. Returns `None` if the other words could be mistyped moves.
pub fn moves_without_opening_name(line: &str, size: Size) -> Option<String> {
    let mut words = word_ranges(line);
    let is_moves = |word: &Range<usize>| is_only_squares_and_passes(&line[word.clone()]);
    let is_name_first = !is_moves(words.first()?);
    if is_name_first {
        words.reverse();
    }
    let (moves, name) = words.split_at(words.iter().take_while(|word| is_moves(word)).count());
    let last = moves.last()?;
    let mut texts: Vec<&str> = moves.iter().map(|word| &line[word.clone()]).collect();
    if is_name_first {
        texts.reverse();
    }
    let transcript = texts.join(" ");
    let is_over =
        || Game::from_transcript(size, &transcript).is_ok_and(|it| it.to_move().is_none());
    if let Some(first) = name.first() {
        let gap = |one: &Range<usize>, other: &Range<usize>| {
            &line[one.end.min(other.end)..one.start.max(other.start)]
        };
        let mut inner_gaps = moves.windows(2).map(|pair| gap(&pair[0], &pair[1]));
        let name: Vec<&str> = name.iter().map(|word| &line[word.clone()]).collect();
        let is_name = match gap(last, first) {
            // A word with several squares in it is not a name, but a second opening or the rest of
            // the first opening.
            _ if name.iter().any(|word| count_square_names(word) > 1) => false,
            _ if is_number_or_game_result(name[0]) => {
                // A number after the moves is normally a score. But in a line such as `f5 d6 3`,
                // where the moves are written apart, the number may be a move whose letter is
                // missing.
                let is_like_a_move = last.len() == 2
                    && name[0].parse::<u8>().is_ok()
                    && !name[0].starts_with('+')
                    && [" ", ",", ";"]
                        .into_iter()
                        .chain(inner_gaps)
                        .any(|it| it == gap(last, first));
                count_square_names(&name.join(" ")) == 0 && (!is_like_a_move || is_over())
            }
            // The supposed name is set off from the moves by a single space. This split is accepted
            // only if no wider gap lies between the moves, because the name may really begin at
            // such a gap, with a word that looks like a square.
            " " => {
                inner_gaps.all(|gap| gap.chars().count() == 1 && gap != "\t" && gap != "|")
                    && is_certainly_opening_name(&name)
            }
            "," | ";" if last.len() == 2 => is_certainly_opening_name(&name),
            outer if inner_gaps.any(|gap| gap == outer) => is_certainly_opening_name(&name),
            _ => could_be_opening_name(&name),
        };
        if !is_name {
            return None;
        }
    }
    Some(transcript)
}

/// Returns whether the word is a number or a result, such as `-4`, `33-31`, `1/2-1/2` or `B+12`.
fn is_number_or_game_result(word: &str) -> bool {
    let figures = word.strip_prefix("B+").or(word.strip_prefix("W+")).unwrap_or(word);
    figures.contains(char::is_numeric)
        && figures.chars().all(|c| c.is_numeric() || "+-−–./".contains(c))
}

/// Counts the squares named in `text`. Only words that consist entirely of moves are counted.
pub fn count_square_names(text: &str) -> usize {
    let words =
        text.split(|c: char| !c.is_alphanumeric()).filter(|word| is_only_squares_and_passes(word));
    words.map(|word| word.matches(|c: char| c.is_ascii_digit()).count()).sum()
}

/// Returns whether the words could be an opening's name rather than mistyped moves. This lenient
/// test is for words that are set off by a separator which is not used between the moves.
fn could_be_opening_name(words: &[&str]) -> bool {
    let nearest = words[0];
    let is_like_a_square = is_short_enough_for_square(nearest)
        && (words.len() == 1 || nearest.starts_with(|c: char| "abcdefghABCDEFGH".contains(c)));
    !has_letter_next_to_digit(nearest) && !is_like_a_square
}

/// Returns whether the words are certainly an opening's name rather than mistyped moves. This
/// strict test is for words that stand where another move could stand.
fn is_certainly_opening_name(words: &[&str]) -> bool {
    let nearest = words[0];
    !is_short_enough_for_square(nearest)
        && nearest.contains(char::is_alphabetic)
        && !nearest.contains(|c: char| c.is_ascii_digit())
        && !words.iter().any(|word| has_letter_next_to_digit(word))
}

fn is_short_enough_for_square(word: &str) -> bool {
    word.len() <= 2
}

pub fn has_letter_next_to_digit(text: &str) -> bool {
    text.chars().zip(text.chars().skip(1)).any(|(one, next)| {
        (one.is_alphabetic() && next.is_numeric()) || (one.is_numeric() && next.is_alphabetic())
    })
}

/// Returns whether the word consists only of squares and passes, whether they are legal or not.
fn is_only_squares_and_passes(word: &str) -> bool {
    let word = word.to_lowercase().replace("pass", "pa");
    word.as_bytes().chunks(2).all(|pair| pair == b"pa" || Square::from_ascii(pair).is_some())
}

fn word_ranges(line: &str) -> Vec<Range<usize>> {
    let pieces = line.split(|c: char| c.is_whitespace() || SEPARATORS.contains(c));
    let words = pieces.map(|word| word.trim_matches(['\'', '`']));
    let words = words.filter(|word| !word.chars().all(|c| "-–—".contains(c)));
    let start_of = |word: &str| word.as_ptr().addr() - line.as_ptr().addr();
    words.map(|word| start_of(word)..start_of(word) + word.len()).collect()
}
