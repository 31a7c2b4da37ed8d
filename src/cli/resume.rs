//! `referee resume`: finishes a run, or extends it.

use std::path::PathBuf;

use anyhow::Result;
use clap::Args;

use super::options::SittingOptions;
use super::{Status, announce_build, session, take_charge_of_processes};
use crate::base::error::{BadInput, refuse};
use crate::base::text::counted;
use crate::bots::roster::get_ready;
use crate::results::standings::Tally;
use crate::results::store::{GamesFile, LiveFolder, Manifest, Run};
use crate::ui::terminal::{console, summary};

#[derive(Args)]
#[group(skip)]
pub struct Arguments {
    /// The run's folder, such as results/latest
    run: PathBuf,
    /// The number of rounds in all [default: as the run was started]
    #[arg(long, value_name = "N")]
    rounds: Option<u64>,
    #[command(flatten)]
    sitting: SittingOptions,
}

pub fn run(arguments: &Arguments) -> Result<Status> {
    // Read again under the lock: the referee that held it may have extended the run.
    let folder = LiveFolder::lock(&Run::open(&arguments.run)?.folder)?;
    let stored = Run::open(folder.path())?;
    let mut manifest = stored.manifest.clone();
    let settings = &mut manifest.settings;
    settings.rounds = arguments.rounds.or(settings.rounds);
    settings.capacity = arguments.sitting.capacity().or(settings.capacity);
    settings.keep_going |= arguments.sitting.keep_going;
    settings.check()?;
    take_charge_of_processes()?;
    carry_on(&folder, stored, manifest, Bots::AsStored, arguments.sitting.allow_changed)
}

#[derive(PartialEq, Eq)]
pub enum Bots {
    AsStored,
    /// The user means the files as they are now, so even a finished run must be theirs.
    NamedAgain,
}

/// Plays what `stored` lacks of `wanted`, which is the same run, perhaps with another length or moved files.
pub fn carry_on(
    folder: &LiveFolder,
    stored: Run,
    wanted: Manifest,
    bots: Bots,
    allow_changed: bool,
) -> Result<Status> {
    let mut tally = Tally::new(wanted.bots.len(), &wanted.settings);
    let (games, reading) = GamesFile::reopen(&stored, |record| tally.add(record))?;
    if wanted.settings.last_round() < tally.last_round_played {
        let played = tally.last_round_played;
        refuse!(
            "this run has already played round {played}, and games are never dropped. Give --rounds {played} or more."
        );
    }
    folder.tidy(&reading.games);
    let mut run = Run { folder: stored.folder.clone(), manifest: wanted };
    run.manifest.changed_bots.clone_from(&stored.manifest.changed_bots);
    let (conditions, arithmetic) =
        (summary::conditions(&run.manifest), summary::arithmetic(&run.manifest));
    console::say(format!(
        "Resuming {}, which has {}\n{conditions}\n{arithmetic}",
        run.folder.display(),
        counted(tally.done.len(), "game")
    ))?;

    let conclude = |mut run: Run, tally: &Tally| {
        // No bot has played, so their records stay as they were.
        run.manifest.bots.clone_from(&stored.manifest.bots);
        run.save_manifest()?;
        session::conclude(&run, tally)
    };
    if tally.is_complete() && bots == Bots::AsStored {
        return conclude(run, &tally);
    }
    let entrants = get_ready(
        &mut run.manifest.bots,
        &run.manifest.settings.conditions,
        Some(&run.folder),
        &announce_build,
    )?;
    let changed = run.manifest.files_changed_since(&stored.manifest);
    if !changed.is_empty() && !allow_changed {
        let files: Vec<String> =
            changed.iter().map(|(bot, file)| format!("{file} (of {bot})")).collect();
        refuse!(
            "changed or gone since the run began: {}. The results would mix two versions. Put the old files back, start a new run, or add --allow-changed.",
            files.join(", ")
        );
    }
    if tally.is_complete() {
        return conclude(run, &tally);
    }
    run.manifest.changed_bots.extend(changed.into_iter().map(|(bot, _)| bot.to_owned()));
    let book = run.book()?;
    run.save_manifest()?;
    let outcome = session::play(&run, &entrants, &book, tally, games);
    // Bots that do not start have played nothing, so the run is still the old one.
    if outcome.as_ref().is_err_and(anyhow::Error::is::<BadInput>) {
        stored.save_manifest()?;
    }
    outcome
}
