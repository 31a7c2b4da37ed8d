//! `referee analyze`: finds the moves that gave discs, and games, away.

use std::path::PathBuf;

use anyhow::Result;
use clap::Args;

use crate::base::error::refuse;
use crate::base::text::counted;
use crate::engine::solver::MOST_EMPTIES;
use crate::kinds::KINDS;
use crate::othello::{Position, Size};
use crate::report::document::REPORT;
use crate::report::mistakes;
use crate::report::sections::accuracy;
use crate::report::terminal::console;
use crate::report::terminal::progress::Progress;
use crate::results::analysis::{Analysis, Scope, review_all};
use crate::session::Status;
use crate::session::results::{JsonOption, publish, with_latest};

#[derive(Args)]
#[group(skip)]
pub struct Arguments {
    /// The run's folder, such as results/latest
    run: PathBuf,
    /// Judge exactly the moves made with at most this many empty squares; each one more about triples the time
    #[arg(long, value_name = "N", default_value_t = 14, value_parser = clap::value_parser!(u8).range(1..=i64::from(MOST_EMPTIES)))]
    empties: u8,
    /// Judge the earlier moves too, by the engine's estimates (8x8 only)
    #[arg(long)]
    whole: bool,
    #[command(flatten)]
    output: JsonOption,
}

pub fn run(arguments: &Arguments) -> Result<Status> {
    arguments.output.reserve_stdout();
    let run = KINDS.open(&arguments.run)?;
    let scope = Scope { empties: arguments.empties, is_whole: arguments.whole };
    let size = run.manifest.settings.conditions.size;
    if scope.is_whole && size != Size::Eight && Position::start(size).empties() > scope.empties {
        refuse!(
            "--whole needs the engine, which knows only 8x8, and this run is on {size}. Leave it out, and raise --empties to judge more moves exactly."
        );
    }
    let mut records = Vec::new();
    run.read_games(|record| {
        records.push(record);
        Ok(())
    })?;
    console::say(format!("Judging the moves of {}.", counted(records.len(), "game")))?;
    records.sort_by_key(|record| record.fixture.number);

    let mut progress = Progress::new(0, Some(records.len() as u64));
    let mut done = 0;
    let reviews = review_all(&records, scope, || {
        done += 1;
        progress.update(done, || None);
    });
    drop(progress);

    // The run may have played on meanwhile.
    let analysis =
        with_latest(&run.folder, KINDS, |view| {
            let analysis = Analysis::new(scope, view.tally, &records, &reviews);
            mistakes::write_files(view.run, &analysis, &records, &reviews)?;
            publish(view, KINDS, |document| {
                if arguments.output.json { document.print_json() } else { Ok(()) }
            })?;
            Ok(analysis)
        })?;
    console::say(format!(
        "\n{}{}\n\nFiles in {}: {} lists each mistake, and {} marks them in its replays.",
        accuracy::printed(&run.manifest, &analysis),
        accuracy::worst_moves(&run, &records, &reviews),
        run.folder.display(),
        mistakes::MISTAKES,
        REPORT
    ))?;
    Ok(Status::Done)
}
