//! Everything that shows results: the terminal, the CSV tables, the HTML report and exports.

pub mod pages;
pub mod tables;
pub mod terminal;
pub mod web;

use anyhow::Result;

use crate::base::files::replace_with;
use crate::results::standings::Tables;
use crate::results::store::Run;

pub const REPORT: &str = "report.html";

/// Replaces the files that are derived from `run.json` and `games.csv`.
pub fn write_files(run: &Run, tables: &Tables) -> Result<()> {
    let bots = &run.manifest.bots;
    replace_with(&run.folder.join("standings.csv"), |out| {
        self::tables::standings::write_standings(out, bots, tables)
    })?;
    replace_with(&run.folder.join("pairings.csv"), |out| {
        self::tables::standings::write_pairings(out, bots, tables)
    })?;
    replace_with(&run.folder.join(REPORT), |out| pages::report::write(out, run, tables))
}
