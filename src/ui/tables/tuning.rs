//! `tuning.csv` and `tuned.json`.

use std::path::Path;

use anyhow::Result;
use serde_json::Value;

use super::table::{Cell, Table};
use crate::base::files::replace;
use crate::tournament::schedulers::tuning::Progress;

pub const PATH: &str = "tuning.csv";
pub const TUNED: &str = "tuned.json";

pub fn save(progress: &Progress, folder: &Path) -> Result<()> {
    let names = progress.parameters.iter().map(|parameter| parameter.name.as_str());
    let header: Vec<&str> = ["rounds"].into_iter().chain(names).collect();
    let rows = progress.path.iter().map(|(pairs, values)| {
        let cells = progress.parameters.iter().zip(values).map(|(parameter, &value)| {
            // Five digits of the range.
            let places = 5.0 - (parameter.max - parameter.min).log10().floor();
            Cell::Decimal(Some(value), places.max(1.0) as usize)
        });
        [Cell::Count(*pairs)].into_iter().chain(cells).collect()
    });
    Table::new(header.join(","), rows).save(&folder.join(PATH))?;
    replace(&folder.join(TUNED), serde_json::to_string_pretty(&tuned(progress))? + "\n")
}

/// Each parameter's name and value.
pub fn tuned(progress: &Progress) -> Value {
    let values = progress.parameters.iter().zip(&progress.values).map(|(parameter, &value)| {
        let value = if parameter.is_whole { Value::from(value as i64) } else { Value::from(value) };
        (parameter.name.clone(), value)
    });
    Value::from_iter(values)
}
