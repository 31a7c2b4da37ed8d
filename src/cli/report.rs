//! `referee report`: rebuilds everything that is derived from `games.csv`.

use std::path::PathBuf;

use anyhow::Result;
use clap::Args;

use super::{Status, session};
use crate::base::text::shell_path;
use crate::game::record::Record;
use crate::results::standings::Tally;
use crate::results::store::Run;
use crate::ui::terminal::{console, summary};

#[derive(Args)]
#[group(skip)]
pub struct Arguments {
    /// The run's folder, such as results/latest
    run: PathBuf,
}

pub fn run(arguments: &Arguments) -> Result<Status> {
    let run = Run::open(&arguments.run)?;
    let tally = read_tally(&run, |_| ())?;
    console::say(format!(
        "{}\n{}",
        summary::conditions(&run.manifest),
        summary::arithmetic(&run.manifest)
    ))?;
    show(&run, &tally)
}

pub fn read_tally(run: &Run, mut on_game: impl FnMut(&Record)) -> Result<Tally> {
    let mut tally = Tally::new(run.manifest.bots.len(), &run.manifest.settings);
    let reading = run.read_games(|record| {
        on_game(&record);
        tally.add(record);
        Ok(())
    })?;
    if reading.torn_bytes > 0 {
        console::warn("the last row of games.csv is cut short, and is left out.");
    }
    Ok(tally)
}

/// Writes and prints the results of a run that is not being played.
pub fn show(run: &Run, tally: &Tally) -> Result<Status> {
    session::conclude(run, tally)?;
    if !tally.is_complete() {
        let planned = run
            .manifest
            .settings
            .rounds
            .map(|_| format!(" of {}", tally.schedule.games()))
            .unwrap_or_default();
        console::note(format!(
            "\nThis run has {}{planned} games so far. Finish it with:\n    referee resume {}",
            tally.done.len(),
            shell_path(&run.folder)
        ));
    }
    Ok(Status::Done)
}
