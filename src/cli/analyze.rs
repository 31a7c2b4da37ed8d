//! `referee analyze`: finds the endgame moves that gave discs, and games, away.

use std::path::PathBuf;

use anyhow::Result;
use clap::Args;

use super::Status;
use super::report::{JsonOption, with_latest};
use crate::base::text::counted;
use crate::engine::solver::MOST_EMPTIES;
use crate::results::analysis::{Analysis, review_all};
use crate::results::store::Run;
use crate::ui;
use crate::ui::tables::mistakes;
use crate::ui::terminal::console;
use crate::ui::terminal::progress::Progress;

#[derive(Args)]
#[group(skip)]
pub struct Arguments {
    /// The run's folder, such as results/latest
    run: PathBuf,
    /// Judge moves made with at most this many empty squares; each one more about triples the time
    #[arg(long, value_name = "N", default_value_t = 14, value_parser = clap::value_parser!(u8).range(1..=i64::from(MOST_EMPTIES)))]
    empties: u8,
    #[command(flatten)]
    output: JsonOption,
}

pub fn run(arguments: &Arguments) -> Result<Status> {
    arguments.output.reserve_stdout();
    let run = Run::open(&arguments.run)?;
    let empties = arguments.empties;
    let mut records = Vec::new();
    run.read_games(|record| {
        records.push(record);
        Ok(())
    })?;
    console::say(format!("Judging the moves of {}.", counted(records.len(), "game")))?;
    records.sort_by_key(|record| record.fixture.number);

    let (mut progress, mut done) = (Progress::new(0, Some(records.len() as u64)), 0);
    let reviews = review_all(&records, empties, || {
        done += 1;
        progress.update(done, || None);
    });
    drop(progress);

    // The run may have played on meanwhile.
    let analysis = with_latest(&run.folder, |view| {
        let analysis = Analysis::new(empties, view.tally, &records, &reviews);
        mistakes::write_files(view.run, &analysis, &records, &reviews)?;
        let overview = view.overview()?;
        ui::write_files(&overview)?;
        if arguments.output.json {
            ui::tables::json::print(&overview)?;
        }
        Ok(analysis)
    })?;
    console::say(format!(
        "Moves with a choice and at most {empties} empty squares, in {}:\n\n{}\n\nFiles in {}: {} lists each mistake, and {} marks them in its replays.",
        counted(records.len(), "game"),
        mistakes::table(&run, &analysis),
        run.folder.display(),
        mistakes::MISTAKES,
        ui::REPORT
    ))?;
    Ok(Status::Done)
}
