//! Writes and prints a run's results.

use std::path::Path;

use anyhow::Result;
use clap::Args;

use super::kind::RunKindRegistry;
use super::status::{ExitStatus, exit_status_for};
use crate::base::text::shell_quoted_path;
use crate::report::run_document::build_run_document;
use crate::report::terminal::console;
use crate::report::{Document, RunOverview};
use crate::results::standings::Rankings;
use crate::runner::RunResultsView;

/// The `--json` flag, for the commands that do not take the options of a run.
#[derive(Args, Clone, Copy)]
pub struct JsonOutputFlag {
    /// Print the results as one JSON object, and nothing else, on stdout
    #[arg(long)]
    json: bool,
}

impl JsonOutputFlag {
    /// Reserves stdout for the JSON result if `--json` was given. Call it before anything is
    /// printed.
    pub fn reserve_stdout_if_json(self) {
        if self.json {
            console::reserve_stdout_for_data();
        }
    }
}

/// Rewrites the files that are derived from `run.json` and `games.csv`, such as the standings and
/// the report, and passes their document to `print`.
pub fn write_result_files(
    view: RunResultsView,
    kinds: RunKindRegistry,
    print: impl FnOnce(&Document) -> Result<()>,
) -> Result<()> {
    let presentation = kinds.results_for_report(view)?;
    presentation.save_extra_files(view.run)?;
    let overview = build_run_overview(view, presentation.rankings(view.tally)?);
    let mut document = build_run_document(&overview, &*presentation, None)?;
    document.save(&view.run.folder)?;
    print(&document)
}

/// Bundles a run with its rankings and progress, as the input for building its report. The report
/// is marked as final, so this function is not for the live `--watch` page.
pub fn build_run_overview<'a>(view: RunResultsView<'a>, rankings: Rankings<'a>) -> RunOverview<'a> {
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
pub fn write_and_print_results(view: RunResultsView, kinds: RunKindRegistry) -> Result<ExitStatus> {
    write_result_files(view, kinds, |document| {
        document.print()?;
        document.print_json_if_asked()
    })?;
    Ok(exit_status_for(view.tally))
}

/// Reads the current state of the run in `folder` and passes it to `write`. No other referee can
/// write the run's derived files, such as the standings, until `write` returns.
pub fn with_locked_run_results<T>(
    folder: &Path,
    kinds: RunKindRegistry,
    write: impl FnOnce(RunResultsView) -> Result<T>,
) -> Result<T> {
    let folder = kinds.open_run(folder)?;
    let _lock = folder.lock_report_files()?;
    let run = kinds.open_run(&folder.folder)?;
    let (run_state, reading) = kinds.read_run_state(&run)?;
    if reading.truncated_line_bytes > 0 {
        console::warn(
            "the last row of games.csv is cut short, and is left out. If the run was \
             interrupted, `referee resume` plays that game again.",
        );
    }
    write(run_state.results_view(&run))
}

/// Writes and prints the results of a run that is not being played. If the run is unfinished, a
/// note says how to resume it.
pub fn show_stored_results(view: RunResultsView, kinds: RunKindRegistry) -> Result<ExitStatus> {
    let status = write_and_print_results(view, kinds)?;
    if !view.is_complete() {
        let planned = view.planned_games().map(|games| format!(" of {games}")).unwrap_or_default();
        console::print_note(format!(
            "\nThis run has {}{planned} games so far. Finish it with:\n    referee resume {}",
            view.tally.finished_games.len(),
            shell_quoted_path(&view.run.folder)
        ));
    }
    Ok(status)
}
