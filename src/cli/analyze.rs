//! `referee analyze`: finds the endgame moves that gave discs, and games, away.

use std::path::PathBuf;

use anyhow::Result;
use clap::Args;

use super::Status;
use super::report::read_tally;
use crate::base::text::counted;
use crate::engine::solver::MOST_EMPTIES;
use crate::results::analysis::{Analysis, review_all};
use crate::results::standings::Tables;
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
}

pub fn run(arguments: &Arguments) -> Result<Status> {
    let (run, empties, mut records) = (Run::open(&arguments.run)?, arguments.empties, Vec::new());
    let tally = read_tally(&run, |record| records.push(record.clone()))?;
    records.sort_by_key(|record| record.number);

    let (mut progress, mut done) = (Progress::new(0, Some(records.len() as u64)), 0);
    let reviews = review_all(&records, empties, || {
        done += 1;
        progress.update(done, || None);
    });
    drop(progress);

    let analysis = Analysis::new(empties, &tally, &records, &reviews);
    mistakes::write_files(&run, &analysis, &records, &reviews)?;
    ui::write_files(&run, &Tables::new(&tally))?;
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
