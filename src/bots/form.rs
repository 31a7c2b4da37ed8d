//! Describes a Python function's form: how the function expects the board, and how it writes a
//! square.

use std::fmt;
use std::str::FromStr;

use crate::base::as_text::serde_as_text;

pub const NESTED_LISTS_BOARD_TYPE: &str = "lists";
pub const NUMPY_BOARD_TYPE: &str = "numpy";
pub const FLAT_LIST_BOARD_TYPE: &str = "flat";
pub const STRING_BOARD_TYPE: &str = "text";
pub const PYTHON_BOARD_TYPES: [&str; 5] =
    [NESTED_LISTS_BOARD_TYPE, NUMPY_BOARD_TYPE, "tuples", STRING_BOARD_TYPE, FLAT_LIST_BOARD_TYPE];
pub const SQUARE_NAME_NOTATION: &str = "name";
pub const SCORE_PER_SQUARE_NOTATION: &str = "scores";
/// The ways in which a function can write a square, each as a keyword and a description. The first
/// [`COMMON_SQUARE_NOTATION_COUNT`] are the common ones.
pub const SQUARE_NOTATIONS: [(&str, &str); 12] = [
    (SQUARE_NAME_NOTATION, "a square's name"),
    ("row,column", "(row, column)"),
    ("column,row", "(column, row)"),
    ("index", "an index"),
    (SCORE_PER_SQUARE_NOTATION, "a score for each square"),
    ("row,column-from-1", "(row, column), counted from 1"),
    ("column,row-from-1", "(column, row), counted from 1"),
    ("bordered-index", "an index that counts the border"),
    ("index-from-1", "an index, counted from 1"),
    ("score,row,column", "(score, row, column)"),
    ("score,column,row", "(score, column, row)"),
    ("score,index", "(score, index)"),
];
pub const COMMON_SQUARE_NOTATION_COUNT: usize = 7;
/// The values that the JSON protocol uses for an empty square, Black and White.
pub const JSON_PROTOCOL_CELL_VALUES: &str = "0,1,2";
const MAX_CELL_VALUES_TEXT_LENGTH: usize = 60;

/// How a Python function expects the board and writes a square. A form is written as up to three
/// words, such as `numpy 0,1,-1 index`. A field is `None` while that part is unknown.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct BoardAndMoveFormat {
    /// The Python data type that holds the board's cells: one of [`PYTHON_BOARD_TYPES`].
    pub container: Option<&'static str>,
    /// The values that stand for an empty square, Black and White on the board that the function
    /// gets, with commas between them. If there is a fourth value, the board is padded with a ring
    /// of extra cells that hold that value.
    pub cell_values: Option<String>,
    /// How squares are written in the function's answer and in `legal_moves`: one of
    /// [`SQUARE_NOTATIONS`].
    pub square_notation: Option<&'static str>,
}

impl BoardAndMoveFormat {
    pub fn new(container: &'static str, cells: &str, spelling: &'static str) -> BoardAndMoveFormat {
        BoardAndMoveFormat {
            container: Some(container),
            cell_values: Some(cells.to_owned()),
            square_notation: Some(spelling),
        }
    }

    pub fn for_json_protocol() -> BoardAndMoveFormat {
        BoardAndMoveFormat::new(
            NESTED_LISTS_BOARD_TYPE,
            JSON_PROTOCOL_CELL_VALUES,
            SQUARE_NAME_NOTATION,
        )
    }

    pub fn is_fully_specified(&self) -> bool {
        self.container.is_some() && self.cell_values.is_some() && self.square_notation.is_some()
    }

    pub fn has_border(&self) -> bool {
        self.cell_values.as_ref().is_some_and(|cells| cells.split(',').count() == 4)
    }

    /// Returns this form with each unknown part filled in from `other`.
    pub fn with_defaults_from(&self, other: BoardAndMoveFormat) -> BoardAndMoveFormat {
        BoardAndMoveFormat {
            container: self.container.or(other.container),
            cell_values: self.cell_values.clone().or(other.cell_values),
            square_notation: self.square_notation.or(other.square_notation),
        }
    }

    /// Describes the form as the end of a sentence, such as "takes the board as a NumPy array of
    /// `0 1 -1` (for empty, Black and White), and answers with an index".
    pub fn describe(&self) -> String {
        let container = match self.container.unwrap_or(NESTED_LISTS_BOARD_TYPE) {
            NUMPY_BOARD_TYPE => "a NumPy array",
            STRING_BOARD_TYPE => "one string",
            FLAT_LIST_BOARD_TYPE => "one list",
            nested => nested,
        };
        let spelling = SQUARE_NOTATIONS.iter().find(|(word, _)| self.square_notation == Some(word));
        let (_, answer) = spelling.unwrap_or(&SQUARE_NOTATIONS[0]);
        let (border, meanings) = match self.has_border() {
            true => (" with a border", "empty, Black, White and the border"),
            false => ("", "empty, Black and White"),
        };
        let cells =
            self.cell_values.as_deref().unwrap_or(JSON_PROTOCOL_CELL_VALUES).replace(',', " ");
        format!(
            "takes the board as {container} of `{cells}`{border} (for {meanings}), and \
             answers with {answer}"
        )
    }
}

serde_as_text!(BoardAndMoveFormat);

impl FromStr for BoardAndMoveFormat {
    type Err = String;

    fn from_str(text: &str) -> Result<BoardAndMoveFormat, String> {
        let mut form = BoardAndMoveFormat::default();
        let joined = Vec::from_iter(text.split(',').map(str::trim)).join(",");
        let spellings = SQUARE_NOTATIONS.map(|(word, _)| word);
        for word in joined.split_whitespace() {
            let among = |words: &[&'static str]| {
                words.iter().copied().find(|known| known.eq_ignore_ascii_case(word))
            };
            let are_cells = word.len() <= MAX_CELL_VALUES_TEXT_LENGTH
                && matches!(Vec::from_iter(word.split(','))[..], [a, b, c, ref border @ ..]
                    if a != b && b != c && a != c && border.len() < 2)
                && !word.split(',').any(str::is_empty);
            let is_new = match (among(&PYTHON_BOARD_TYPES), among(&spellings)) {
                (Some(container), _) => form.container.replace(container).is_none(),
                (_, Some(spelling)) => form.square_notation.replace(spelling).is_none(),
                _ => are_cells && form.cell_values.replace(word.to_owned()).is_none(),
            };
            if !is_new {
                return Err(format!(
                    "a form says how a function takes the board and returns its move. It has up to \
                     three words, as in `numpy 0,1,-1 index`. One is the board's type, one \
                     of: {}. Another lists the values for an empty square, Black, White and any \
                     border. A third says how a move is written, one of: {}",
                    PYTHON_BOARD_TYPES.join(" "),
                    spellings.join(" ")
                ));
            }
        }
        Ok(form)
    }
}

impl fmt::Display for BoardAndMoveFormat {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let words = [self.container, self.cell_values.as_deref(), self.square_notation];
        f.write_str(&Vec::from_iter(words.into_iter().flatten()).join(" "))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::seed::SeededRng;

    #[test]
    fn the_words_may_come_in_any_order_and_with_spaces_after_commas() {
        let form: BoardAndMoveFormat = " Row, Column  0, 1, -1 NumPy".parse().unwrap();
        assert_eq!(form, BoardAndMoveFormat::new(NUMPY_BOARD_TYPE, "0,1,-1", "row,column"));
        for wrong in ["lists numpy", "0,1", "0,1,1", "0,,1", "pairs", "0,1,2 0,1,-1", "0,1,2,3,4"] {
            assert!(wrong.parse::<BoardAndMoveFormat>().is_err(), "{wrong}");
        }
    }

    #[test]
    fn whatever_is_read_is_written_so_that_it_reads_the_same() {
        let pieces = ["lists", "index", "0", "1", "-1", "X", ",", ",", " ", "row", "column", "é"];
        let mut rng = SeededRng::new(1);
        let mut read = 0;
        for _ in 0..20_000 {
            let length = rng.random_below(8);
            let text =
                String::from_iter((0..length).map(|_| pieces[rng.random_below(pieces.len())]));
            if let Ok(form) = text.parse::<BoardAndMoveFormat>() {
                assert_eq!(form.to_string().parse(), Ok(form), "{text}");
                read += 1;
            }
        }
        assert!(read > 1000);
    }
}
