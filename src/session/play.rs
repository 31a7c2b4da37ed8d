//! Plays a run with the terminal display and the live page attached, and then writes and prints its
//! results.

use anyhow::Result;

use super::keyboard::await_enter;
use super::kind::Kinds;
use super::options::RunningOptions;
use super::results::conclude;
use super::status::Status;
use crate::base::error::Interrupted;
use crate::base::text::{counted, shell_path};
use crate::process::sandbox;
use crate::report::terminal::console::{self, MessageKind};
use crate::report::terminal::reporter::Reporter;
use crate::runner::{self, Event, Finished, Listener, Plan, Stopped};
use crate::web::watch::Watch;

/// A listener that calls a function once, just before the first game, and stores its result.
struct StartHook<'a> {
    call: &'a dyn Fn() -> Result<()>,
    outcome: Option<Result<()>>,
}

impl Listener for StartHook<'_> {
    fn hear(&mut self, event: &Event) {
        if matches!(event, Event::Started(_)) {
            self.outcome = Some((self.call)());
        }
    }
}

/// Plays the games of `plan` that are not stored yet, and then writes and prints the results.
pub fn play(plan: Plan, options: &RunningOptions, kinds: Kinds) -> Result<Status> {
    play_with_hook(plan, options, kinds, &|| Ok(()))
}

/// Plays a run as [`play`] does, and calls `on_saved` once the runner has accepted the plan and
/// saved `run.json`.
pub fn play_with_hook(
    mut plan: Plan,
    options: &RunningOptions,
    kinds: Kinds,
    on_saved: &dyn Fn() -> Result<()>,
) -> Result<Status> {
    plan.manifest.rules = kinds.rules(&plan.manifest)?;
    let presenter = kinds.of(&plan.manifest)?.presenter;
    let conditions = &plan.manifest.settings.conditions;
    if conditions.bot_user.is_none()
        && plan.manifest.bots.iter().any(|bot| bot.is_confined(conditions))
    {
        sandbox::gaps().into_iter().for_each(console::warn);
    }
    let is_anonymous = plan.manifest.settings.anonymize;
    let mut watch =
        options.watch.then(|| Watch::start(options.port.unwrap_or(0), presenter)).transpose()?;
    let outcome = play_and_conclude(plan, kinds, on_saved, watch.as_mut());
    match (&outcome, watch) {
        (Err(error), Some(watch)) => watch.fail(error, is_anonymous),
        (Ok(Status::Interrupted), _) | (_, None) => {}
        (Ok(_), Some(watch)) => {
            await_enter(&format!("Still serving {}. Press Enter or Ctrl-C to stop.", watch.address))
        }
    }
    outcome
}

fn play_and_conclude(
    plan: Plan,
    kinds: Kinds,
    on_saved: &dyn Fn() -> Result<()>,
    mut watch: Option<&mut Watch>,
) -> Result<Status> {
    let mut reporter = Reporter::default();
    let mut hook = StartHook { call: on_saved, outcome: None };
    let mut listeners: Vec<&mut dyn Listener> = vec![&mut hook, &mut reporter];
    listeners.extend(watch.as_deref_mut().map(|watch| watch as &mut dyn Listener));
    let Finished { folder, run, ledger, is_interrupted } =
        runner::run(plan, &|manifest, history| kinds.scheduler(manifest, history), &mut listeners)?;
    // A run that already has all its games sends no `Started` event, so `on_saved` is called here.
    hook.outcome.unwrap_or_else(on_saved)?;
    let concluded = run.lock_tables().and_then(|_lock| conclude(ledger.view(&run), kinds));
    let status = concluded.map_err(|cause| match cause.is::<Interrupted>() {
        true => cause,
        false => Stopped { cause, folder: run.folder.clone() }.into(),
    })?;
    drop(folder);
    if let Some(watch) = &mut watch {
        watch.finish(ledger.view(&run))?;
    }
    if is_interrupted {
        let folder = shell_path(&run.folder);
        let plainly = format!("referee resume {folder}");
        let advice = format!(
            "\nInterrupted after {}. Carry on with:\n    {}",
            counted(ledger.tally.done.len(), "game"),
            watch.map_or(plainly, |watch| watch.command_to_resume(&folder))
        );
        console::tell(MessageKind::Interrupted, advice);
        return Ok(Status::Interrupted);
    }
    Ok(status)
}
