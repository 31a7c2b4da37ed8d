//! Implements `referee analyze`, which finds the moves in a run's games that lost discs or lost the
//! game.

use std::path::PathBuf;

use anyhow::Result;
use clap::Args;

use crate::base::error::refuse;
use crate::base::text::count_with_noun;
use crate::engine::solver::max_solvable_empties;
use crate::kinds::RUN_KINDS;
use crate::othello::Size;
use crate::report::document::{Document, REPORT_FILE};
use crate::report::mistakes::{self, MISTAKES_FILE};
use crate::report::sections::accuracy;
use crate::report::terminal::console;
use crate::report::terminal::progress::Progress;
use crate::results::analysis::{Analysis, AnalysisSettings, analyze_games};
use crate::session::ExitStatus;
use crate::session::results::{JsonOutputFlag, with_locked_run_results, write_result_files};

/// The arguments of `referee analyze`.
#[derive(Args)]
#[group(skip)]
pub struct Arguments {
    /// The run's folder, such as results/latest
    run: PathBuf,
    /// Check with the perfect solver each move made with at most this many empty squares; each
    /// extra square about triples the time
    #[arg(long, value_name = "N", default_value_t = 14, value_parser = clap::value_parser!(u8).range(1..=i64::from(max_solvable_empties(Size::Six))))]
    empties: u8,
    /// Also check the earlier moves of each game, using the built-in engine's estimates
    #[arg(long)]
    whole: bool,
    /// How many moves ahead the engine searches when it disagrees with a move; 2 more about triples
    /// the time
    #[arg(long, value_name = "N", default_value_t = 10, requires = "whole", value_parser = clap::value_parser!(u8).range(1..=20))]
    depth: u8,
    #[command(flatten)]
    output: JsonOutputFlag,
}

pub fn run(arguments: &Arguments) -> Result<ExitStatus> {
    arguments.output.reserve_stdout_if_json();
    let run = RUN_KINDS.open_run(&arguments.run)?;
    let size = run.manifest.settings.conditions.size;
    if size == Size::Eight && arguments.empties > max_solvable_empties(size) {
        refuse!(
            "--empties can be at most {} on {size}. To check the earlier moves by the engine's estimates, add --whole.",
            max_solvable_empties(size)
        );
    }
    let scope =
        AnalysisSettings::new(size, arguments.empties, arguments.whole.then_some(arguments.depth));
    let records = run.all_games()?;
    console::print_result(format!(
        "Judging the moves of {}.",
        count_with_noun(records.len(), "game")
    ))?;

    let mut progress = Progress::new(0, Some(records.len() as u64));
    let mut done = 0;
    let reviews = analyze_games(&records, scope, || {
        done += 1;
        progress.show_games_done(done, || None);
    });
    drop(progress);

    // The run is read again, because another referee may have added games during the analysis.
    let analysis = with_locked_run_results(&run.folder, RUN_KINDS, |view| {
        let analysis = Analysis::new(scope, view.tally, &records, &reviews);
        mistakes::write_analysis_files(view.run, &analysis, &records, &reviews)?;
        write_result_files(view, RUN_KINDS, |report| report.print_json_if_asked())?;
        Ok(analysis)
    })?;
    let mut blocks = accuracy::accuracy_blocks_for_terminal(&run.manifest, &analysis);
    blocks.extend(accuracy::forfeits_note(&records));
    blocks.extend(accuracy::worst_move_blocks(&run, &records, &reviews));
    let summary = format!(
        "Files in {}: {MISTAKES_FILE} lists each mistake, and {REPORT_FILE} marks them in its replays.",
        run.folder.display()
    );
    Document { blocks, summary, ..Document::default() }.print()?;
    Ok(ExitStatus::Done)
}
