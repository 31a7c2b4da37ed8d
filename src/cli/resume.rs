//! Implements `referee resume`, which finishes an interrupted run or adds rounds to a finished run.

use std::path::PathBuf;

use anyhow::Result;
use clap::Args;

use crate::kinds::RUN_KINDS;
use crate::process::set_up_process_cleanup;
use crate::report::terminal::console;
use crate::runner::{ChangedFilesPolicy, RunPlan};
use crate::session::ExitStatus;
use crate::session::options::ExecutionOptions;
use crate::session::play::play_run;

/// The arguments of `referee resume`.
#[derive(Args)]
#[group(skip)]
pub struct Arguments {
    /// The run's folder, such as results/latest
    run: PathBuf,
    /// The new total number of rounds, including those already played; for a league, how many more
    /// to play [default: the number that the run was started with]
    #[arg(long, value_name = "N")]
    rounds: Option<u64>,
    #[command(flatten)]
    running: ExecutionOptions,
}

pub fn run(arguments: &Arguments) -> Result<ExitStatus> {
    let running = &arguments.running;
    if running.json {
        console::reserve_stdout_for_data();
    }
    let (folder, stored) = RUN_KINDS.lock_run(&arguments.run)?;
    let mut manifest = stored.clone();
    let settings = &mut manifest.settings;
    settings.rounds = arguments.rounds.or(settings.rounds);
    settings.capacity = running.resource_limits().with_defaults_from(settings.capacity);
    settings.keep_going |= running.keep_going;
    settings.max_forfeits = running.max_forfeits.or(settings.max_forfeits);
    settings.check()?;
    set_up_process_cleanup()?;
    let changed_files = running.changed_files_policy(ChangedFilesPolicy::RefuseIfPlaying);
    play_run(
        RunPlan { folder, manifest, stored_manifest: Some(stored), book: None, changed_files },
        running,
        RUN_KINDS,
    )
}
