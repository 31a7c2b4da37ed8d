//! Everything that shows results: the terminal, the CSV tables, the HTML report and exports.

pub mod assets;
pub mod console;
mod csv_tables;
pub mod export;
mod grid;
mod html;
pub mod mistakes;
pub mod narration;
pub mod progress;
pub mod summary;
mod verdict;

use anyhow::Result;

use crate::files::replace_with;
use crate::standings::Tables;
use crate::store::Run;

pub const REPORT: &str = "report.html";

/// Replaces the files that are derived from `run.json` and `games.csv`.
pub fn write_files(run: &Run, tables: &Tables) -> Result<()> {
    let bots = &run.manifest.bots;
    replace_with(&run.folder.join("standings.csv"), |out| {
        csv_tables::write_standings(out, bots, tables)
    })?;
    replace_with(&run.folder.join("pairings.csv"), |out| {
        csv_tables::write_pairings(out, bots, tables)
    })?;
    replace_with(&run.folder.join(REPORT), |out| html::write(out, run, tables))
}
