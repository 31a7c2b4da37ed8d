//! Writes and prints a run's results.

use std::path::Path;

use anyhow::Result;
use clap::Args;

use super::kind::Kinds;
use super::status::{Status, status_of};
use crate::base::text::shell_path;
use crate::report::compose::compose;
use crate::report::terminal::console;
use crate::report::{Document, RunOverview};
use crate::results::standings::Rankings;
use crate::runner::View;

/// The `--json` flag, for the commands that do not take the options of a run.
#[derive(Args, Clone, Copy)]
pub struct JsonOption {
    /// Print the results as one JSON object, and nothing else, on stdout
    #[arg(long)]
    json: bool,
}

impl JsonOption {
    /// Reserves stdout for the JSON result if `--json` was given. Call it before anything is
    /// printed.
    pub fn reserve_stdout(self) {
        if self.json {
            console::reserve_stdout();
        }
    }
}

/// Rewrites the files that are derived from `run.json` and `games.csv`, such as the standings and
/// the report, and passes their document to `print`.
pub fn publish(
    view: View,
    kinds: Kinds,
    print: impl FnOnce(&Document) -> Result<()>,
) -> Result<()> {
    let presentation = kinds.presentation(view)?;
    presentation.save(view.run)?;
    let overview = overview_of(view, presentation.rankings(view.tally)?);
    let mut document = compose(&overview, &*presentation, None)?;
    document.save(&view.run.folder)?;
    print(&document)
}

/// Returns the overview from which a report is built, for a run that is not being played.
pub fn overview_of<'a>(view: View<'a>, rankings: Rankings<'a>) -> RunOverview<'a> {
    RunOverview {
        run: view.run,
        rankings,
        planned_games: view.planned_games(),
        is_complete: view.is_complete(),
        is_live: false,
        is_published: false,
    }
}

/// Writes and prints a run's results, and returns the exit status that follows from them.
pub fn conclude(view: View, kinds: Kinds) -> Result<Status> {
    publish(view, kinds, |document| {
        document.print()?;
        document.print_json_if_asked()
    })?;
    Ok(status_of(view.tally))
}

/// Reads the current state of the run in `folder` and passes it to `write`. No other referee can
/// write the run's derived files, such as the standings, until `write` returns.
pub fn with_latest<T>(
    folder: &Path,
    kinds: Kinds,
    write: impl FnOnce(View) -> Result<T>,
) -> Result<T> {
    let folder = kinds.open(folder)?;
    let _lock = folder.lock_tables()?;
    let run = kinds.open(&folder.folder)?;
    let (ledger, reading) = kinds.read(&run)?;
    if reading.torn_bytes > 0 {
        console::warn("the last row of games.csv is cut short, and is left out.");
    }
    write(ledger.view(&run))
}

/// Writes and prints the results of a run that is not being played. If the run is unfinished, a
/// note says how to resume it.
pub fn show(view: View, kinds: Kinds) -> Result<Status> {
    let status = conclude(view, kinds)?;
    if !view.is_complete() {
        let planned = view.planned_games().map(|games| format!(" of {games}")).unwrap_or_default();
        console::note(format!(
            "\nThis run has {}{planned} games so far. Finish it with:\n    referee resume {}",
            view.tally.done.len(),
            shell_path(&view.run.folder)
        ));
    }
    Ok(status)
}
