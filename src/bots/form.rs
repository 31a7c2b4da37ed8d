//! The form in which a Python function takes the board and names squares.

use std::fmt;
use std::str::FromStr;

use crate::base::as_text::serde_as_text;

pub const LISTS: &str = "lists";
pub const NUMPY: &str = "numpy";
pub const TEXT: &str = "text";
pub const CONTAINERS: [&str; 5] = [LISTS, NUMPY, "tuples", "flat", TEXT];
pub const SPELLINGS: [&str; 4] = ["name", "row,column", "column,row", "index"];
pub const PROTOCOL_CELLS: &str = "0,1,2";
const LONGEST_CELLS: usize = 40;

/// Written as up to three words, such as `numpy 0,1,-1 index`. A part that is `None` is not known.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Form {
    /// What holds the cells: one of [`CONTAINERS`].
    pub container: Option<&'static str>,
    /// The values for an empty square, Black and White, with commas between them.
    pub cells: Option<String>,
    /// How squares are written, in its answer and in `legal_moves`: one of [`SPELLINGS`].
    pub spelling: Option<&'static str>,
}

impl Form {
    pub fn new(container: &'static str, cells: &str, spelling: &'static str) -> Form {
        Form { container: Some(container), cells: Some(cells.to_owned()), spelling: Some(spelling) }
    }

    pub fn of_the_protocol() -> Form {
        Form::new(LISTS, PROTOCOL_CELLS, SPELLINGS[0])
    }

    pub fn is_whole(&self) -> bool {
        self.container.is_some() && self.cells.is_some() && self.spelling.is_some()
    }

    /// This form, with what it leaves open taken from `other`.
    pub fn or(&self, other: Form) -> Form {
        Form {
            container: self.container.or(other.container),
            cells: self.cells.clone().or(other.cells),
            spelling: self.spelling.or(other.spelling),
        }
    }

    /// As in "takes a NumPy array of 0, 1, -1, and answers with an index".
    pub fn in_words(&self) -> String {
        let container = match self.container.unwrap_or(LISTS) {
            NUMPY => "a NumPy array",
            TEXT => "one string",
            "flat" => "one list",
            nested => nested,
        };
        let answer = match self.spelling {
            Some("row,column") => "(row, column)",
            Some("column,row") => "(column, row)",
            Some("index") => "an index",
            _ => "a square's name",
        };
        let cells = self.cells.as_deref().unwrap_or(PROTOCOL_CELLS).replace(',', " ");
        format!("takes the board as {container} of `{cells}`, and answers with {answer}")
    }
}

serde_as_text!(Form);

impl FromStr for Form {
    type Err = String;

    fn from_str(text: &str) -> Result<Form, String> {
        let mut form = Form::default();
        let joined = Vec::from_iter(text.split(',').map(str::trim)).join(",");
        for word in joined.split_whitespace() {
            let among = |words: &[&'static str]| {
                words.iter().copied().find(|known| known.eq_ignore_ascii_case(word))
            };
            let are_cells = word.len() <= LONGEST_CELLS
                && matches!(Vec::from_iter(word.split(','))[..], [a, b, c]
                    if a != b && b != c && a != c && ![a, b, c].contains(&""));
            let is_new = match (among(&CONTAINERS), among(&SPELLINGS)) {
                (Some(container), _) => form.container.replace(container).is_none(),
                (_, Some(spelling)) => form.spelling.replace(spelling).is_none(),
                _ => are_cells && form.cells.replace(word.to_owned()).is_none(),
            };
            if !is_new {
                return Err(format!(
                    "a form has up to three words, as in `numpy 0,1,-1 index`: one of {}; the cells for empty, Black and White; and one of {}",
                    CONTAINERS.join(" "),
                    SPELLINGS.join(" ")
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
    use crate::base::seed::Dice;

    #[test]
    fn the_words_may_come_in_any_order_and_with_spaces_after_commas() {
        let form: Form = " Row, Column  0, 1, -1 NumPy".parse().unwrap();
        assert_eq!(form, Form::new(NUMPY, "0,1,-1", "row,column"));
        for wrong in ["lists numpy", "0,1", "0,1,1", "0,,1", "pairs", "0,1,2 0,1,-1"] {
            assert!(wrong.parse::<Form>().is_err(), "{wrong}");
        }
    }

    #[test]
    fn whatever_is_read_is_written_so_that_it_reads_the_same() {
        let pieces = ["lists", "index", "0", "1", "-1", "X", ",", ",", " ", "row", "column", "é"];
        let mut dice = Dice::new(1);
        let mut read = 0;
        for _ in 0..20_000 {
            let length = dice.below(8);
            let text = String::from_iter((0..length).map(|_| pieces[dice.below(pieces.len())]));
            if let Ok(form) = text.parse::<Form>() {
                assert_eq!(form.to_string().parse(), Ok(form), "{text}");
                read += 1;
            }
        }
        assert!(read > 1000);
    }
}
