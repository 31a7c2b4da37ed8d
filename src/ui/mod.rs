//! Everything that shows results: the terminal, the CSV tables, the HTML report and exports.

pub mod marks;
pub mod pages;
pub mod tables;
pub mod terminal;
pub mod web;

use anyhow::Result;

use crate::base::files::replace_with;
use crate::tournament::Overview;
use crate::tournament::schedulers::Findings;

pub const REPORT: &str = "report.html";

/// Replaces the files that are derived from `run.json` and `games.csv`. Hold `Run::lock_tables`.
pub fn write_files(overview: &Overview) -> Result<()> {
    let folder = &overview.run.folder;
    tables::standings::standings(overview).save(&folder.join("standings.csv"))?;
    tables::standings::pairings(overview).save(&folder.join("pairings.csv"))?;
    match &overview.findings {
        Findings::Tuning(progress) => tables::tuning::save(progress, folder)?,
        Findings::Marks(marks) => marks::write_files(overview.run, marks)?,
        Findings::None | Findings::League(_) | Findings::Rate(_) => {}
        Findings::Contest(sheet) => tables::matches::matches(&overview.run.manifest, sheet)
            .save(&folder.join(tables::matches::MATCHES))?,
    }
    replace_with(&folder.join(REPORT), |out| pages::report::write(out, overview))
}
