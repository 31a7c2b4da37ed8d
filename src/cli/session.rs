//! Hands a plan to the runner with its listeners, and ends in the results.

use anyhow::Result;

use super::options::RunningOptions;
use super::{Status, human};
use crate::base::text::{counted, shell_path};
use crate::process::sandbox;
use crate::results::standings::Verdict;
use crate::stats::sprt::Hypothesis;
use crate::tournament::{self, Finished, Listener, Overview, Plan, Stopped, View};
use crate::ui;
use crate::ui::tables::json;
use crate::ui::terminal::reporter::Reporter;
use crate::ui::terminal::{console, summary};
use crate::ui::web::watch::Watch;

pub fn play(plan: Plan, options: &RunningOptions) -> Result<Status> {
    if plan.manifest.settings.conditions.sandbox {
        sandbox::gaps().into_iter().for_each(console::warn);
    }
    let mut reporter = Reporter::default();
    let mut watch = options.watch.then(|| Watch::start(options.port.unwrap_or(0))).transpose()?;
    let mut listeners: Vec<&mut dyn Listener> = vec![&mut reporter];
    listeners.extend(watch.as_mut().map(|watch| watch as &mut dyn Listener));
    let Finished { folder, run, ledger, is_interrupted } = tournament::run(plan, &mut listeners)?;
    let concluded = run.lock_tables().and_then(|_lock| conclude(ledger.view(&run), options.json));
    let status = concluded.map_err(|cause| Stopped { cause, folder: run.folder.clone() })?;
    drop(folder);
    if let Some(watch) = &mut watch {
        watch.finish(ledger.view(&run));
    }
    if is_interrupted {
        console::note(format!(
            "\nInterrupted after {}. Carry on with:\n    referee resume {}",
            counted(ledger.tally.done.len(), "game"),
            shell_path(&run.folder)
        ));
        return Ok(Status::Interrupted);
    }
    if let Some(watch) = watch {
        human::await_enter(&format!("Still serving {}. Enter or Ctrl-C ends it.", watch.address));
    }
    Ok(status)
}

/// Writes and prints the results, and gives the status that they call for.
pub fn conclude(view: View, as_json: bool) -> Result<Status> {
    let overview = view.overview()?;
    ui::write_files(&overview)?;
    summary::print_results(&overview)?;
    if as_json {
        json::print(&overview)?;
    }
    Ok(status(&overview))
}

fn status(overview: &Overview) -> Status {
    let tally = overview.tables.tally;
    match tally.verdict() {
        _ if tally.over_forfeit_limit.is_some() => Status::TooManyForfeits,
        Some(Verdict::Accepted(Hypothesis::H0)) => Status::H0Accepted,
        Some(Verdict::Accepted(Hypothesis::H1)) => Status::Done,
        _ if tally.sequential.is_some() => Status::Undecided,
        _ => Status::Done,
    }
}
