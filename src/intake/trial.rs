//! Starts bots ahead of any game, to see that they answer and which files they use.

use std::path::Path;
use std::time::SystemTime;

use anyhow::Result;

use crate::base::error::bad_input;
use crate::base::files::name_of;
use crate::bots::ready::keep_used_files;
use crate::bots::{Bot, Conditions, Entrant, Layout, OtherVersion, Program, freeze, get_ready};
use crate::game::player::{BotPlayer, Forfeit};
use crate::process::sees_every_open;
use crate::process::signals::Halt;

/// Gets a bot ready to be tried. A submission is tried in a copy, so that its folder stays as it was.
pub fn ready_for_trial(bot: &mut Bot, conditions: &Conditions) -> Result<Entrant> {
    let bots = std::slice::from_mut(bot);
    if bots[0].submission.is_some() {
        freeze(bots, conditions, None)?;
    }
    let entrant = get_ready(bots, conditions, None, &|_| ())?.remove(0);
    Ok(entrant.with_values(&conditions.trial_values))
}

/// Starts a bot and warms it up. One that turns out not to be the version entered is refused.
pub fn start_failure(entrant: &Entrant, conditions: &Conditions) -> Result<Option<Box<Forfeit>>> {
    let mut player = BotPlayer::new(entrant, conditions, None, Halt::default());
    let outcome = player.try_out().and_then(|failure| entrant.check_files().map(|()| failure));
    outcome.map_err(refusal_of_other_version)
}

/// Before any game has been played, a bot that is another version is bad input.
pub fn refusal_of_other_version(error: anyhow::Error) -> anyhow::Error {
    error.downcast().map_or_else(|other| other, |OtherVersion(text)| bad_input!("{text}"))
}

/// Keeps in the run's folder what each bot is declared to use, and what it uses as it starts.
pub fn take_snapshots(
    bots: &mut [Bot],
    conditions: &Conditions,
    folder: &Path,
    on_build: &dyn Fn(&str),
) -> Result<()> {
    let as_found = bots.to_vec();
    freeze(bots, conditions, Some(folder))?;
    // One at a time, since new snapshots of the same files share a copy.
    for (bot, found) in bots.iter_mut().zip(as_found) {
        if bot.recipe().and_then(|recipe| recipe.snapshot.as_ref()).is_some_and(|it| it.grows) {
            // Where a copy cannot show a bot the rest of its project, it is tried where it lies.
            let mut tried = [if sees_every_open() { bot.clone() } else { found }];
            let entrant = get_ready(&mut tried, conditions, Some(folder), on_build)?.remove(0);
            // Whoever enters it reports a failure.
            start_failure(&entrant, conditions)?;
            let seen = entrant.tracker.list().unwrap_or_default();
            if sees_every_open() {
                bot.files = seen;
            } else {
                keep_used_files(bot, seen, folder)?;
            }
            bot.note_version()?;
        }
        bot.files.since = bot.recipe().map(|_| SystemTime::now());
    }
    Ok(())
}

/// Gives a submission of one file a neutral name. Identical files share their games, whose
/// evidence must not show what another student called the file.
pub fn forget_file_name(bot: &mut Bot, conditions: &Conditions, folder: &Path) -> Result<()> {
    let mut loose = [bot.clone()];
    let Program::Files(recipe) = &mut loose[0].program else { return Ok(()) };
    let is_in_its_folder = matches!(&recipe.command[..], [only] if name_of(only.as_ref()) == *only);
    let grows = recipe.snapshot.as_ref().is_some_and(|snapshot| snapshot.grows);
    if recipe.layout == Layout::Loose || recipe.build.is_some() || grows || !is_in_its_folder {
        return Ok(());
    }
    recipe.layout = Layout::Loose;
    recipe.snapshot = None;
    freeze(&mut loose, conditions, Some(folder))?;
    if loose[0].version == bot.version {
        [*bot] = loose;
    }
    Ok(())
}
