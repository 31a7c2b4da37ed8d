//! Reads the parameters to tune, from `--param` or from a file in the format of fishtest or
//! OpenBench.

use std::path::Path;
use std::str::FromStr;

use anyhow::Result;
use bytesize::ByteSize;
use serde::{Deserialize, Serialize};

use crate::base::error::{bad_input, refuse};
use crate::base::files::{non_comment_lines, read_text};
use crate::base::saved_table::{
    AmbiguousCommaError, CsvLineSplitter, MAX_ROWS_SEARCHED_FOR_HEADER, guess_delimiter,
    normalize_decimal_comma,
};
use crate::base::text::{escape_control_characters, truncate_with_ellipsis};

const MAX_FILE_SIZE: ByteSize = ByteSize::mib(1);
/// The largest magnitude of a parameter. Up to this size, an `f64` holds whole numbers exactly and
/// still has precision left for a fraction.
const MAX_PARAMETER_MAGNITUDE: f64 = 1e12;
const MAX_NAME_LENGTH: usize = 100;

/// The reason why a `--param` value, or a line of a parameter file, is not a valid parameter.
#[derive(Debug, PartialEq, thiserror::Error)]
pub enum ParameterError {
    #[error("{PARAMETER_SYNTAX_HELP}")]
    Unreadable,
    #[error("`{0}` is {AmbiguousCommaError}. Write it without the comma")]
    AmbiguousNumber(String),
    #[error(
        "the column title `{0}` is unknown or appears twice. The allowed titles are name, type, start, min, max, c_end, r_end and notes"
    )]
    BadColumnTitle(String),
    #[error("this line has more cells than the header line has titles. Give each column a title")]
    TooManyCells,
    #[error(
        "`{0}` cannot name a parameter. A name starts with a letter, and has up to {MAX_NAME_LENGTH} letters, digits and the characters _-.[]"
    )]
    BadName(String),
    #[error(
        "the name `rounds` is reserved, because rounds is a column of tuning.csv. Give the parameter another name"
    )]
    ReservedName,
    #[error(
        "every number of the parameter {0} must be between -{MAX_PARAMETER_MAGNITUDE:e} and \
         {MAX_PARAMETER_MAGNITUDE:e}"
    )]
    TooLarge(String),
    #[error(
        "{name} needs its minimum, {min}, below its maximum, {max}. The order is START,MIN,MAX"
    )]
    EmptyRange { name: String, min: f64, max: f64 },
    #[error(
        "{name} starts at {start}, outside its range of {min} to {max}. The order is START,MIN,MAX"
    )]
    StartOutOfRange { name: String, start: f64, min: f64, max: f64 },
    #[error("the parameter {0} is an int, so its start, minimum and maximum must be whole numbers")]
    NotAnInteger(String),
    #[error(
        "the parameter {0} needs its c_end and r_end above 0. These two numbers set how far the \
         tuning changes the value at each step. Leave them out to use the defaults"
    )]
    BadStep(String),
}

/// A number in a bot's command that a tuning varies.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Parameter {
    pub name: String,
    pub start: f64,
    pub min: f64,
    pub max: f64,
    /// Whether the parameter takes only integer values.
    pub is_whole: bool,
    /// The distance between the current estimate and each of the two values that are tried, at the
    /// end of the tuning. `None` selects the default.
    pub c_end: Option<f64>,
    /// The learning rate at the end of the tuning: how far one extra win moves the estimate, as a
    /// fraction of `c_end`. `None` selects the default.
    pub r_end: Option<f64>,
}

impl Parameter {
    /// Returns the text that stands for this parameter in a bot's command, such as `{depth}`.
    pub fn placeholder(&self) -> String {
        format!("{{{}}}", self.name)
    }

    /// Returns whether `text` is allowed as a parameter's name.
    pub fn is_valid_name(text: &str) -> bool {
        text.starts_with(|c: char| c.is_alphabetic() || c == '_')
            && text.chars().all(|c| c.is_alphanumeric() || "_-.[]".contains(c))
            && text.len() <= MAX_NAME_LENGTH
    }

    /// Checks that the parameter's name, range, starting value and step sizes are valid.
    pub(super) fn check(&self) -> Result<(), ParameterError> {
        let Parameter { name, start, min, max, .. } = self.clone();
        let values = [start, min, max];
        let is_usable =
            |value: &f64| (1.0 / MAX_PARAMETER_MAGNITUDE..=MAX_PARAMETER_MAGNITUDE).contains(value);
        if !Parameter::is_valid_name(&name) {
            Err(ParameterError::BadName(escape_control_characters(&truncate_with_ellipsis(
                &name, 40,
            ))))
        } else if name == "rounds" {
            Err(ParameterError::ReservedName)
        } else if !values.iter().all(|value| value.abs() <= MAX_PARAMETER_MAGNITUDE) {
            Err(ParameterError::TooLarge(name))
        } else if !is_usable(&((max - min) / 2.0)) {
            Err(ParameterError::EmptyRange { name, min, max })
        } else if !(min..=max).contains(&start) {
            Err(ParameterError::StartOutOfRange { name, start, min, max })
        } else if self.is_whole && values.iter().any(|value| value.fract() != 0.0) {
            Err(ParameterError::NotAnInteger(name))
        } else if !self.c_end.iter().chain(&self.r_end).all(is_usable) {
            Err(ParameterError::BadStep(name))
        } else {
            Ok(())
        }
    }
}

impl FromStr for Parameter {
    type Err = ParameterError;

    /// Parses `NAME=START,MIN,MAX[,C_END[,R_END]]`. A comma may replace the `=`, and the type `int`
    /// or `float` may come before the numbers.
    fn from_str(text: &str) -> Result<Parameter, ParameterError> {
        Parameter::from_fields(&split_parameter_line(text)?)
    }
}

impl Parameter {
    /// Parses a parameter from its name, optional type, start, minimum, maximum, and optional
    /// `c_end` and `r_end`, in that order. An empty `c_end` or `r_end` takes its default.
    fn from_fields(fields: &[String]) -> Result<Parameter, ParameterError> {
        let fields: Vec<&str> = fields.iter().map(String::as_str).collect();
        let is = |word: &str, kind: &str| word.eq_ignore_ascii_case(kind);
        let (name, is_whole, numbers) = match &fields[..] {
            [name, kind, rest @ ..] if is(kind, "int") => (*name, true, rest),
            [name, kind, rest @ ..] if is(kind, "float") => (*name, false, rest),
            [name, rest @ ..] => {
                (*name, rest.iter().take(3).all(|number| number.parse::<i64>().is_ok()), rest)
            }
            [] => return Err(ParameterError::Unreadable),
        };
        let read = |number: &&str| (!number.is_empty()).then(|| number.parse()).transpose();
        let numbers: Result<Vec<Option<f64>>, _> = numbers.iter().map(read).collect();
        let Ok(&[Some(start), Some(min), Some(max), ref steps @ ..]) = numbers.as_deref() else {
            return Err(ParameterError::Unreadable);
        };
        if steps.len() > 2 {
            return Err(ParameterError::Unreadable);
        }
        let parameter = Parameter {
            name: name.to_owned(),
            start,
            min,
            max,
            is_whole,
            c_end: steps.first().copied().flatten(),
            r_end: steps.get(1).copied().flatten(),
        };
        parameter.check().map(|()| parameter)
    }
}

/// The description of a parameter's syntax, for error messages.
const PARAMETER_SYNTAX_HELP: &str = "write a name, then its start, minimum and maximum, as in corner=10,0,200. Two more numbers are optional: c_end (how far the parameter is varied) and r_end (how fast it is adjusted)";

/// Splits a line into its cells, turns decimal commas into points, and drops any empty cells at the
/// end.
fn split_parameter_line(line: &str) -> Result<Vec<String>, ParameterError> {
    // Commas are ignored when guessing the delimiter, because decimal commas may outnumber the real
    // delimiters. A tab after a comma is only spacing.
    let line = line.trim_end_matches([';', ',']).replace(",\t", ",");
    let delimiter = match line.matches([';', '\t']).count() {
        3.. => guess_delimiter(&line.replace(',', "")),
        _ => b',',
    };
    let line = line.replacen('=', &char::from(delimiter).to_string(), 1);
    let mut cells = CsvLineSplitter::new(delimiter).split_to_strings(line.as_bytes());
    while cells.pop_if(|last| last.is_empty()).is_some() {}
    let plain = |cell: &String| {
        let cell = cell.trim_matches('"').trim();
        normalize_decimal_comma(cell, delimiter)
            .map_err(|_| ParameterError::AmbiguousNumber(escape_control_characters(cell)))
    };
    cells.iter().map(plain).collect()
}

/// The accepted titles of each column of a parameter file, with the columns in their default order.
const COLUMN_TITLES: [&[&str]; 8] = [
    &["name", "parameter", "param", "parametername", "paramname", "option"],
    &["type", "kind"],
    &[
        "start",
        "value",
        "default",
        "initial",
        "current",
        "startvalue",
        "initialvalue",
        "currentvalue",
    ],
    &["min", "minimum", "low", "lower", "minvalue"],
    &["max", "maximum", "high", "upper", "maxvalue"],
    &["cend", "c", "step", "stepsize"],
    &["rend", "r", "lr", "learningrate"],
    // The titles of a column for the user's own notes, whose cells are ignored. A title that is in
    // none of these lists is an error, so that a misspelt column is not silently ignored.
    &["note", "notes", "remark", "remarks", "comment", "comments", "description"],
];
const PARAMETER_TYPE_COLUMN_INDEX: usize = 1;

/// The header line of a parameter file, stored as the position in the file of each column in
/// `COLUMN_TITLES`.
struct HeaderRow([Option<usize>; COLUMN_TITLES.len()]);

impl HeaderRow {
    /// Parses a header line. Fails if a title is unknown or appears twice.
    fn new(titles: &[String]) -> Result<HeaderRow, ParameterError> {
        let mut places = [None; COLUMN_TITLES.len()];
        for (place, title) in titles.iter().enumerate() {
            let plain = title.to_lowercase().replace(|c: char| !c.is_alphabetic(), "");
            let column = COLUMN_TITLES.iter().position(|names| names.contains(&plain.as_str()));
            if column.is_none_or(|column| places[column].replace(place).is_some()) {
                return Err(ParameterError::BadColumnTitle(escape_control_characters(
                    &truncate_with_ellipsis(title, 40),
                )));
            }
        }
        Ok(HeaderRow(places))
    }

    /// Parses one line of the file, with its cells in the order that this header gives.
    fn parse_parameter_row(&self, fields: &[String]) -> Result<Parameter, ParameterError> {
        let mut fields = fields.to_vec();
        // The tuning tool OpenBench writes `int` or `float` after a parameter's name. Such a cell
        // is accepted even if the header has no column for the type. It is taken out here, so that
        // the other cells line up with the header.
        let is_type = |field: &String| ["int", "float"].contains(&field.to_lowercase().as_str());
        let untitled_type = (self.0[PARAMETER_TYPE_COLUMN_INDEX].is_none()
            && fields.get(PARAMETER_TYPE_COLUMN_INDEX).is_some_and(is_type))
        .then(|| fields.remove(PARAMETER_TYPE_COLUMN_INDEX));
        if fields.len() > self.0.iter().flatten().count() {
            return Err(ParameterError::TooManyCells);
        }
        let cell = |place: Option<usize>| place.and_then(|place| fields.get(place)).cloned();
        let [read @ .., _notes] = self.0;
        let mut ordered = Vec::from(read.map(|place| cell(place).unwrap_or_default()));
        if let Some(kind) = untitled_type {
            ordered[PARAMETER_TYPE_COLUMN_INDEX] = kind;
        } else if ordered[PARAMETER_TYPE_COLUMN_INDEX].is_empty() {
            ordered.remove(PARAMETER_TYPE_COLUMN_INDEX);
        }
        Parameter::from_fields(&ordered)
    }
}

/// Reads a file with one parameter on each line. An optional header line gives the order of the
/// columns.
pub fn read_parameters(path: &Path) -> Result<Vec<Parameter>> {
    let text = read_text(path, MAX_FILE_SIZE)?;
    let mistake = |number, problem| bad_input!("{}, line {number}: {problem}.", path.display());
    let split = |(number, line)| {
        Ok((number, split_parameter_line(line).map_err(|problem| mistake(number, problem))?))
    };
    let mut rows: Vec<(usize, Vec<String>)> =
        non_comment_lines(&text).map(split).collect::<Result<_>>()?;
    rows.retain(|(_, cells)| !cells.is_empty() && cells[..] != ["sep"]);
    let titles = rows
        .iter()
        .take(MAX_ROWS_SEARCHED_FOR_HEADER)
        .take_while(|(_, cells)| cells.len() == 1)
        .count();
    let heading = rows
        .get(titles)
        .filter(|(_, cells)| cells.len() > 3 && !cells.concat().contains(char::is_numeric));
    let heading = heading
        .map(|(number, cells)| HeaderRow::new(cells).map_err(|problem| mistake(*number, problem)))
        .transpose()?;
    let parse = |(number, cells): &(usize, Vec<String>)| {
        let parameter = heading
            .as_ref()
            .map_or_else(|| Parameter::from_fields(cells), |it| it.parse_parameter_row(cells));
        parameter.map_err(|problem| mistake(*number, problem))
    };
    let start = if heading.is_some() { titles + 1 } else { 0 };
    let parameters: Vec<Parameter> = rows[start..].iter().map(parse).collect::<Result<_>>()?;
    if parameters.is_empty() {
        refuse!("{} has no parameters. On each line, {PARAMETER_SYNTAX_HELP}.", path.display());
    }
    Ok(parameters)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::base::testing::seeded_proptest_config;

    #[test]
    fn every_way_of_writing_a_parameter_gives_the_same() {
        let expected = Parameter {
            name: "Pst[3]".into(),
            start: 10.0,
            min: -5.0,
            max: 200.0,
            is_whole: true,
            c_end: Some(2.5),
            r_end: Some(0.002),
        };
        for line in [
            "Pst[3]=10,-5,200,2.5,0.002",
            "Pst[3],10,-5,200,2.5,0.0020",
            "Pst[3], int, 10.0, -5.0, 200.0, 2.5, 0.002",
            "\"Pst[3]\",\" INT\",\" 10\",\" -5\",\" 200\",\" 2.5\",\" 0.002\"",
            "Pst[3],\t10,\t-5,\t200,\t2.5,\t2e-3",
            "\"Pst[3]\";10;-5;200;2,5;0,002;;",
            "Pst[3]\t10\t-5\t200\t2.5\t0.002",
            "Pst[3],10,-5,200,\"2,5\",\"0,002\"",
        ] {
            assert_eq!(line.parse(), Ok(expected.clone()), "{line}");
        }
        for line in ["w=1.0,0,3", "w=1,0,3.5", "w, float, 1, 0, 3"] {
            assert!(!line.parse::<Parameter>().unwrap().is_whole, "{line}");
        }
    }

    #[test]
    fn a_file_may_have_a_title_and_a_doubtful_comma_is_refused() {
        let read = |text: &str| {
            let file = tempfile::NamedTempFile::new().unwrap();
            std::fs::write(&file, text).unwrap();
            read_parameters(file.path()).map_err(|error| error.to_string())
        };
        let saved =
            "sep=;\r\nVersion 2;;;\r\n;;;\r\nMax;Name;Notes;Min;Start\r\n3,5;w;a weight;0;1,25\r\n";
        assert_eq!(read(saved), read("w=1.25,0,3.5"));
        assert!(read("w,1,0,\"1,000\"").unwrap_err().contains("thousands or decimals"));
        assert!(read("w 1 0 3\nv=1,0,3").unwrap_err().contains("line 1"));
    }

    proptest! {
        #![proptest_config(seeded_proptest_config(2000))]

        #[test]
        fn whatever_is_accepted_can_be_tuned(line in "[a=é{]{0,2}[=,](int,)?((-?[0-9]{1,2}(\\.5)?|nan|inf|1e99|)[,;]){2,6}") {
            if let Ok(Parameter { start, min, max, c_end, .. }) = line.parse() {
                prop_assert!(min <= start && start <= max && min < max && max < 100.0);
                prop_assert!(c_end.is_none_or(|c_end| c_end > 0.0 && c_end < 100.0));
            }
        }
    }
}
