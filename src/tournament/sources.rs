//! Gets a run's bots ready, and sees that they are the versions that it began with.

use std::collections::BTreeMap;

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
