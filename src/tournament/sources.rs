//! Gets a run's bots ready, and sees that they are the versions that it began with.

use std::collections::BTreeMap;
use std::time::SystemTime;

use anyhow::Result;

use crate::base::error::refuse;
use crate::bots::roster::{Entrant, get_ready};
use crate::game::BotId;
use crate::results::store::{Manifest, Run};

/// What to do about bots whose files are not as they were when a stored run began.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum ChangedFiles {
    RefuseIfPlaying,
    /// The user has named the bots again, so even a finished run must be theirs.
    Refuse,
    Allow,
}

/// Builds `bots`, and brings what the manifest says of them up to date.
pub fn make_entrants(
    run: &mut Run,
    bots: &[BotId],
    on_build: &dyn Fn(&str),
) -> Result<BTreeMap<BotId, Entrant>> {
    let manifest = &mut run.manifest;
    let mut chosen: Vec<_> = bots.iter().map(|&bot| manifest.bots[bot].clone()).collect();
    let entrants =
        get_ready(&mut chosen, &manifest.settings.conditions, Some(&run.folder), on_build)?;
    bots.iter().zip(chosen).for_each(|(&bot, ready)| manifest.bots[bot] = ready);
    Ok(bots.iter().copied().zip(entrants).collect())
}

pub fn check_unchanged(now: &mut Manifest, stored: &Manifest, rule: ChangedFiles) -> Result<()> {
    let changed = now.files_changed_since(stored);
    if !changed.is_empty() && rule != ChangedFiles::Allow {
        let files: Vec<String> =
            changed.iter().map(|(bot, file)| format!("{file} (of {bot})")).collect();
        refuse!(
            "changed or gone since the run began: {}. The results would mix two versions. Put the old files back, start a new run, or add --allow-changed.",
            files.join(", ")
        );
    }
    now.changed_bots.extend(changed.into_iter().map(|(bot, _)| bot.to_owned()));
    Ok(())
}

/// For a run with nothing left to play: what is known of its bots' files stays as it was.
pub fn keep_stored_files(mut manifest: Manifest, stored: &Manifest) -> Manifest {
    for (bot, before) in manifest.bots.iter_mut().zip(&stored.bots) {
        bot.program.clone_from(&before.program);
        bot.digests.clone_from(&before.digests);
        bot.version.clone_from(&before.version);
    }
    manifest
}

/// Notes which data files the bots left alone as they played, so that a later edit is noticed.
pub fn note_data(
    run: &mut Run,
    bots: impl Iterator<Item = BotId>,
    began: SystemTime,
) -> Result<()> {
    let mut is_new = false;
    for bot in bots {
        is_new |= run.manifest.bots[bot].note_data(began);
    }
    if is_new { run.save_manifest() } else { Ok(()) }
}
