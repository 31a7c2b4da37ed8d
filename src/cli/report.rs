//! `referee report`: rebuilds everything that is derived from `games.csv`.

use std::path::{Path, PathBuf};

use anyhow::Result;
use clap::Args;

use super::{Status, session};
use crate::base::text::shell_path;
use crate::results::store::Run;
use crate::tournament::{Ledger, View};
use crate::ui::terminal::{console, summary};

#[derive(Args)]
#[group(skip)]
pub struct Arguments {
    /// The run's folder, such as results/latest
    run: PathBuf,
    #[command(flatten)]
    output: JsonOption,
}

#[derive(Args, Clone, Copy)]
pub struct JsonOption {
    /// Print the results as one JSON object, and nothing else, on stdout
    #[arg(long)]
    pub json: bool,
}

impl JsonOption {
    /// Call before anything is printed.
    pub fn reserve_stdout(self) {
        if self.json {
            console::reserve_stdout();
        }
    }
}

pub fn run(arguments: &Arguments) -> Result<Status> {
    arguments.output.reserve_stdout();
    with_latest(&arguments.run, |view| {
        console::say(summary::terms(&view.run.manifest))?;
        show(view, arguments.output)
    })?;
    Ok(Status::Done)
}

/// Reads the run as it stands now, and lets no other referee write its tables until `write` is done.
pub fn with_latest<T>(folder: &Path, write: impl FnOnce(View) -> Result<T>) -> Result<T> {
    let folder = Run::open(folder)?;
    let _lock = folder.lock_tables()?;
    let run = Run::open(&folder.folder)?;
    let (ledger, reading) = Ledger::read(&run)?;
    if reading.torn_bytes > 0 {
        console::warn("the last row of games.csv is cut short, and is left out.");
    }
    write(ledger.view(&run))
}

/// Writes and prints the results of a run that is not being played.
pub fn show(view: View, output: JsonOption) -> Result<Status> {
    let status = session::conclude(view, output.json)?;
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
