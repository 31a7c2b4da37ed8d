//! Writes and prints a run's results.

use std::path::Path;

use anyhow::Result;
use clap::Args;

use super::kind::Kinds;
use super::status::{Status, status_of};
use crate::base::text::shell_path;
use crate::report::compose::compose;
use crate::report::terminal::console;
use crate::report::{Document, Overview};
use crate::results::standings::Rankings;
use crate::runner::View;

#[derive(Args, Clone, Copy)]
pub struct JsonOption {
    /// Print the results as one JSON object, and nothing else, on stdout
    #[arg(long)]
    json: bool,
}

impl JsonOption {
    /// Call before anything is printed.
    pub fn reserve_stdout(self) {
        if self.json {
            console::reserve_stdout();
        }
    }
}

/// Replaces the files that are derived from `run.json` and `games.csv`, and hands on their document.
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

/// Returns the overview of a run that is not being played.
pub fn overview_of<'a>(view: View<'a>, rankings: Rankings<'a>) -> Overview<'a> {
    Overview {
        run: view.run,
        rankings,
        planned_games: view.planned_games(),
        is_complete: view.is_complete(),
        is_live: false,
        is_published: false,
    }
}

/// Writes and prints the results, and gives the status that they call for.
pub fn conclude(view: View, kinds: Kinds) -> Result<Status> {
    publish(view, kinds, |document| {
        document.print()?;
        document.print_json_if_asked()
    })?;
    Ok(status_of(view.tally))
}

/// Reads the run as it stands now, and lets no other referee write its tables until `write` is done.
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

/// Writes and prints the results of a run that is not being played.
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
