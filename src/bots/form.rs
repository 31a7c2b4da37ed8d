//! Describes a Python function's form: how the function expects the board, and how it writes a
//! square.

use std::fmt;
use std::str::FromStr;

use crate::base::as_text::serde_as_text;

pub const LISTS: &str = "lists";
pub const NUMPY: &str = "numpy";
pub const FLAT: &str = "flat";
pub const TEXT: &str = "text";
pub const BOARD_CONTAINERS: [&str; 5] = [LISTS, NUMPY, "tuples", TEXT, FLAT];
pub const NAME: &str = "name";
pub const SCORES: &str = "scores";
/// The ways in which a function can write a square, each as a keyword and a description. The first
/// [`COMMON_SQUARE_NOTATIONS`] are the common ones.
pub const SQUARE_NOTATIONS: [(&str, &str); 12] = [
    (NAME, "a square's name"),
    ("row,column", "(row, column)"),
    ("column,row", "(column, row)"),
    ("index", "an index"),
    (SCORES, "a score for each square"),
    ("row,column-from-1", "(row, column), counted from 1"),
    ("column,row-from-1", "(column, row), counted from 1"),
    ("bordered-index", "an index that counts the border"),
    ("index-from-1", "an index, counted from 1"),
    ("score,row,column", "(score, row, column)"),
    ("score,column,row", "(score, column, row)"),
    ("score,index", "(score, index)"),
];
pub const COMMON_SQUARE_NOTATIONS: usize = 7;
/// The values that the JSON protocol uses for an empty square, Black and White.
pub const PROTOCOL_CELLS: &str = "0,1,2";
const LONGEST_CELLS: usize = 60;

/// How a Python function expects the board and writes a square. A form is written as up to three
/// words, such as `numpy 0,1,-1 index`. A field is `None` while that part is unknown.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Form {
    /// The Python data type that holds the board's cells: one of [`BOARD_CONTAINERS`].
    pub container: Option<&'static str>,
    /// The values for an empty square, Black and White, with commas between them.
    /// A fourth value, if given, fills a border around the board.
    pub cells: Option<String>,
    /// How squares are written in the function's answer and in `legal_moves`: one of
    /// [`SQUARE_NOTATIONS`].
    pub spelling: Option<&'static str>,
}

impl Form {
    pub fn new(container: &'static str, cells: &str, spelling: &'static str) -> Form {
        Form { container: Some(container), cells: Some(cells.to_owned()), spelling: Some(spelling) }
    }

    pub fn of_the_protocol() -> Form {
        Form::new(LISTS, PROTOCOL_CELLS, NAME)
    }

    pub fn is_whole(&self) -> bool {
        self.container.is_some() && self.cells.is_some() && self.spelling.is_some()
    }

    pub fn has_border(&self) -> bool {
        self.cells.as_ref().is_some_and(|cells| cells.split(',').count() == 4)
    }

    /// Returns this form with each unknown part filled in from `other`.
    pub fn or(&self, other: Form) -> Form {
        Form {
            container: self.container.or(other.container),
            cells: self.cells.clone().or(other.cells),
            spelling: self.spelling.or(other.spelling),
        }
    }

    /// Describes the form as the end of a sentence, such as "takes the board as a NumPy array of
    /// `0 1 -1`, and answers with an index".
    pub fn in_words(&self) -> String {
        let container = match self.container.unwrap_or(LISTS) {
            NUMPY => "a NumPy array",
            TEXT => "one string",
            FLAT => "one list",
            nested => nested,
        };
        let spelling = SQUARE_NOTATIONS.iter().find(|(word, _)| self.spelling == Some(word));
        let (_, answer) = spelling.unwrap_or(&SQUARE_NOTATIONS[0]);
        let border = if self.has_border() { " with a border" } else { "" };
        let cells = self.cells.as_deref().unwrap_or(PROTOCOL_CELLS).replace(',', " ");
        format!("takes the board as {container} of `{cells}`{border}, and answers with {answer}")
    }
}

serde_as_text!(Form);

impl FromStr for Form {
    type Err = String;

    fn from_str(text: &str) -> Result<Form, String> {
        let mut form = Form::default();
        let joined = Vec::from_iter(text.split(',').map(str::trim)).join(",");
        let spellings = SQUARE_NOTATIONS.map(|(word, _)| word);
        for word in joined.split_whitespace() {
            let among = |words: &[&'static str]| {
                words.iter().copied().find(|known| known.eq_ignore_ascii_case(word))
            };
            let are_cells = word.len() <= LONGEST_CELLS
                && matches!(Vec::from_iter(word.split(','))[..], [a, b, c, ref border @ ..]
                    if a != b && b != c && a != c && border.len() < 2)
                && !word.split(',').any(str::is_empty);
            let is_new = match (among(&BOARD_CONTAINERS), among(&spellings)) {
                (Some(container), _) => form.container.replace(container).is_none(),
                (_, Some(spelling)) => form.spelling.replace(spelling).is_none(),
                _ => are_cells && form.cells.replace(word.to_owned()).is_none(),
            };
            if !is_new {
                return Err(format!(
                    "a form has up to three words, as in `numpy 0,1,-1 index`: the board's type \
                     (one of {}); the values for an empty square, Black, White and any border; \
                     and how a move is written (one of {})",
                    BOARD_CONTAINERS.join(" "),
                    spellings.join(" ")
                ));
            }
        }
        Ok(form)
    }
}

impl fmt::Display for Form {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let words = [self.container, self.cells.as_deref(), self.spelling];
        f.write_str(&Vec::from_iter(words.into_iter().flatten()).join(" "))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::seed::SeededRng;

    #[test]
    fn the_words_may_come_in_any_order_and_with_spaces_after_commas() {
        let form: Form = " Row, Column  0, 1, -1 NumPy".parse().unwrap();
        assert_eq!(form, Form::new(NUMPY, "0,1,-1", "row,column"));
        for wrong in ["lists numpy", "0,1", "0,1,1", "0,,1", "pairs", "0,1,2 0,1,-1", "0,1,2,3,4"] {
            assert!(wrong.parse::<Form>().is_err(), "{wrong}");
        }
    }

    #[test]
    fn whatever_is_read_is_written_so_that_it_reads_the_same() {
        let pieces = ["lists", "index", "0", "1", "-1", "X", ",", ",", " ", "row", "column", "é"];
        let mut rng = SeededRng::new(1);
        let mut read = 0;
        for _ in 0..20_000 {
            let length = rng.below(8);
            let text = String::from_iter((0..length).map(|_| pieces[rng.below(pieces.len())]));
            if let Ok(form) = text.parse::<Form>() {
                assert_eq!(form.to_string().parse(), Ok(form), "{text}");
                read += 1;
            }
        }
        assert!(read > 1000);
    }
}
