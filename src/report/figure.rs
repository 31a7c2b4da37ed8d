//! A number, as people read it and as files have it.

use serde::Serialize;

use crate::base::csv_cells::decimal;

#[derive(Clone, Copy, Serialize)]
#[serde(into = "String")]
pub enum Figure {
    Count(u64),
    /// `None` is undefined or unbounded.
    Decimal {
        value: Option<f64>,
        places_in_files: usize,
        form: Notation,
    },
}

/// How people are shown a decimal.
#[derive(Clone, Copy)]
pub enum Notation {
    Percent,
    /// With this many places.
    Signed(usize),
    Fixed(usize),
    Shortest,
}

impl Figure {
    pub fn in_files(self) -> String {
        match self {
            Figure::Count(count) => count.to_string(),
            Figure::Decimal { value, places_in_files, .. } => decimal(value, places_in_files),
        }
    }
}

impl From<Figure> for String {
    fn from(figure: Figure) -> String {
        match figure {
            Figure::Count(count) => count.to_string(),
            Figure::Decimal { value: None, .. } => "-".into(),
            Figure::Decimal { value: Some(value), form, .. } => match form {
                Notation::Percent => percent(Some(value)),
                Notation::Signed(places) => signed(Some(value), places),
                Notation::Fixed(places) => decimal(Some(value), places),
                Notation::Shortest => value.to_string(),
            },
        }
    }
}

pub fn percent(share: Option<f64>) -> String {
    share.map_or("-".into(), |share| format!("{:.1}%", 100.0 * share))
}

pub fn signed(value: Option<f64>, places: usize) -> String {
    match decimal(value, places) {
        shown if shown.is_empty() => "-".into(),
        shown if shown.starts_with('-') || shown.bytes().all(|byte| b"0.".contains(&byte)) => shown,
        shown => format!("+{shown}"),
    }
}
