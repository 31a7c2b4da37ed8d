//! Plays a run with the terminal display and the live page attached, and then writes and prints its
//! results.

use anyhow::Result;

use super::keyboard::wait_for_enter;
use super::kind::RunKindRegistry;
use super::options::ExecutionOptions;
use super::results::write_and_print_results;
use super::status::ExitStatus;
use crate::base::error::Interrupted;
use crate::base::text::{count_with_noun, shell_quoted_path};
use crate::process::sandbox;
use crate::report::terminal::console::{self, MessageKind};
use crate::report::terminal::reporter::TerminalProgressReporter;
use crate::runner::{self, Event, Listener, RunOutcome, RunPlan, RunStoppedError};
use crate::web::watch::WatchServer;

/// A listener that calls a function once, just before the first game, and stores its result.
struct BeforeFirstGameHook<'a> {
    callback: &'a dyn Fn() -> Result<()>,
    outcome: Option<Result<()>>,
}

impl Listener for BeforeFirstGameHook<'_> {
    fn on_event(&mut self, event: &Event) {
        if matches!(event, Event::Started(_)) {
            self.outcome = Some((self.callback)());
        }
    }
}

/// Plays the games of `plan` that are not stored yet, and then writes and prints the results.
pub fn play_run(
    plan: RunPlan,
    options: &ExecutionOptions,
    kinds: RunKindRegistry,
) -> Result<ExitStatus> {
    play_run_with_start_callback(plan, options, kinds, &|| Ok(()))
}

/// Plays a run as [`play_run`] does, and calls `on_saved` once the runner has accepted the plan and
/// saved `run.json`.
pub fn play_run_with_start_callback(
    mut plan: RunPlan,
    options: &ExecutionOptions,
    kinds: RunKindRegistry,
    on_saved: &dyn Fn() -> Result<()>,
) -> Result<ExitStatus> {
    plan.manifest.rules = kinds.run_kind_properties(&plan.manifest)?;
    let presenter = kinds.find_run_kind(&plan.manifest)?.presenter;
    let conditions = &plan.manifest.settings.conditions;
    if conditions.bot_user.is_none()
        && plan.manifest.bots.iter().any(|bot| bot.is_sandboxed(conditions))
    {
        sandbox::unenforced_limit_warnings().into_iter().for_each(console::warn);
    }
    let is_anonymous = plan.manifest.settings.anonymize;
    let mut watch = options
        .watch
        .then(|| WatchServer::start(options.port.unwrap_or(0), presenter))
        .transpose()?;
    let outcome = play_and_report_results(plan, kinds, on_saved, watch.as_mut());
    match (&outcome, watch) {
        (Err(error), Some(watch)) => watch.publish_error(error, is_anonymous),
        (Ok(ExitStatus::Interrupted), _) | (_, None) => {}
        (Ok(_), Some(watch)) => wait_for_enter(&format!(
            "Still serving {}. Press Enter or Ctrl-C to stop.",
            watch.address
        )),
    }
    outcome
}

fn play_and_report_results(
    plan: RunPlan,
    kinds: RunKindRegistry,
    on_saved: &dyn Fn() -> Result<()>,
    mut watch: Option<&mut WatchServer>,
) -> Result<ExitStatus> {
    let mut reporter = TerminalProgressReporter::default();
    let mut hook = BeforeFirstGameHook { callback: on_saved, outcome: None };
    let mut listeners: Vec<&mut dyn Listener> = vec![&mut hook, &mut reporter];
    listeners.extend(watch.as_deref_mut().map(|watch| watch as &mut dyn Listener));
    let RunOutcome { folder, run, state, is_interrupted } = runner::execute_run_plan(
        plan,
        &|manifest, history| kinds.scheduler(manifest, history),
        &mut listeners,
    )?;
    // `on_saved` is normally called by the `Started` event, just before the first game. A run with
    // no games left to play never sends that event, so in that case it is called here.
    hook.outcome.unwrap_or_else(on_saved)?;
    let concluded = run
        .lock_report_files()
        .and_then(|_lock| write_and_print_results(state.results_view(&run), kinds));
    let status = concluded.map_err(|cause| match cause.is::<Interrupted>() {
        true => cause,
        false => RunStoppedError { cause, folder: run.folder.clone() }.into(),
    })?;
    drop(folder);
    if let Some(watch) = &mut watch {
        watch.finish(state.results_view(&run))?;
    }
    if is_interrupted {
        let folder = shell_quoted_path(&run.folder);
        let plainly = format!("referee resume {folder}");
        let advice = format!(
            "\nInterrupted after {}. Carry on with:\n    {}",
            count_with_noun(state.tally.finished_games.len(), "game"),
            watch.map_or(plainly, |watch| watch.command_to_resume(&folder))
        );
        console::print_message(MessageKind::Interrupted, advice);
        return Ok(ExitStatus::Interrupted);
    }
    Ok(status)
}
