//! Implements `referee analyze`, which finds the moves in a run's games that lost discs or lost the
//! game.

use std::path::PathBuf;

use anyhow::Result;
use clap::Args;

use crate::base::error::refuse;
use crate::base::text::counted;
use crate::engine::solver::most_empties;
use crate::kinds::KINDS;
use crate::othello::Size;
use crate::report::document::{Document, REPORT};
use crate::report::mistakes::{self, MISTAKES};
use crate::report::sections::accuracy;
use crate::report::terminal::console;
use crate::report::terminal::progress::Progress;
use crate::results::analysis::{Analysis, Scope, review_all};
use crate::session::Status;
use crate::session::results::{JsonOption, publish, with_latest};

/// The arguments of `referee analyze`.
#[derive(Args)]
#[group(skip)]
pub struct Arguments {
    /// The run's folder, such as results/latest
    run: PathBuf,
    /// Check with the perfect solver each move made with at most this many empty squares; each
    /// extra square about triples the time
    #[arg(long, value_name = "N", default_value_t = 14, value_parser = clap::value_parser!(u8).range(1..=i64::from(most_empties(Size::Six))))]
    empties: u8,
    /// Also check the earlier moves of each game, using the built-in engine's estimates
    #[arg(long)]
    whole: bool,
    /// How many moves ahead the engine searches when it disagrees with a move; 2 more about triples
    /// the time
    #[arg(long, value_name = "N", default_value_t = 10, requires = "whole", value_parser = clap::value_parser!(u8).range(1..=20))]
    depth: u8,
    #[command(flatten)]
    output: JsonOption,
}

pub fn run(arguments: &Arguments) -> Result<Status> {
    arguments.output.reserve_stdout();
    let run = KINDS.open(&arguments.run)?;
    let size = run.manifest.settings.conditions.size;
    if size == Size::Eight && arguments.empties > most_empties(size) {
        refuse!(
            "--empties can be at most {} on {size}. To check the earlier moves by the engine's estimates, add --whole.",
            most_empties(size)
        );
    }
    let scope = Scope::new(size, arguments.empties, arguments.whole.then_some(arguments.depth));
    let records = run.all_games()?;
    console::print_result(format!("Judging the moves of {}.", counted(records.len(), "game")))?;

    let mut progress = Progress::new(0, Some(records.len() as u64));
    let mut done = 0;
    let reviews = review_all(&records, scope, || {
        done += 1;
        progress.update(done, || None);
    });
    drop(progress);

    // The run is read again, because another referee may have added games during the analysis.
    let analysis = with_latest(&run.folder, KINDS, |view| {
        let analysis = Analysis::new(scope, view.tally, &records, &reviews);
        mistakes::write_files(view.run, &analysis, &records, &reviews)?;
        publish(view, KINDS, |report| report.print_json_if_asked())?;
        Ok(analysis)
    })?;
    let mut blocks = accuracy::printed(&run.manifest, &analysis);
    blocks.extend(accuracy::worst_moves(&run, &records, &reviews));
    let summary = format!(
        "Files in {}: {MISTAKES} lists each mistake, and {REPORT} marks them in its replays.",
        run.folder.display()
    );
    Document { blocks, summary, ..Document::default() }.print()?;
    Ok(Status::Done)
}
