//! Gets a whole roster ready to launch.

use std::collections::HashMap;
use std::collections::hash_map::Entry as Slot;
use std::path::Path;
use std::sync::Arc;

use anyhow::Result;

use super::bot::Bot;
use super::conditions::Conditions;
use super::entrant::Entrant;
use super::files::ledger::Mismatch;
use super::files::list::{FileList, digest_now, path_of_name};
use super::files::snapshot::{SNAPSHOTS, store_file};
use super::launch::Prepared;
use super::recipe::{Program, Recipe};
use super::toolchain::confinement::Confinement;
use super::toolchain::tools::Toolchain;
use super::unfit::or_reason;
use crate::base::digest::digest_of;
use crate::base::error::refuse;
use crate::base::text::printable;
use crate::process::CAN_INSPECT;

/// Keeps each bot's declared files in the run folder, or else in the cache, and notes its version.
pub fn freeze(bots: &mut [Bot], conditions: &Conditions, run_folder: Option<&Path>) -> Result<()> {
    let confinement = confine(bots, conditions, run_folder)?;
    for bot in bots {
        let toolchain = Toolchain {
            confinement: confinement.as_ref().filter(|_| bot.is_confined(conditions)),
            run_folder,
            protocol: bot.protocol,
            python_hash_seed: conditions.python_hash_seed.as_deref(),
            on_build: &|| {},
        };
        take_snapshot(&mut bot.program, &toolchain)?;
        bot.note_version()?;
    }
    Ok(())
}

/// Builds what needs building, and brings each bot's list of files up to date.
pub fn get_ready(
    bots: &mut [Bot],
    conditions: &Conditions,
    run_folder: Option<&Path>,
    on_build: &dyn Fn(&str),
) -> Result<Vec<Entrant>> {
    if conditions.memory_bytes.is_some() && !CAN_INSPECT {
        refuse!("--memory works only on Linux. Leave it out.");
    }
    let confinement = confine(bots, conditions, run_folder)?;
    // A bot that is entered several times is built once.
    let mut built = HashMap::new();
    let prepare = |bot: &mut Bot| {
        let toolchain = Toolchain {
            confinement: confinement.as_ref().filter(|_| bot.is_confined(conditions)),
            run_folder,
            protocol: bot.protocol,
            python_hash_seed: conditions.python_hash_seed.as_deref(),
            on_build: &|| on_build(&bot.name),
        };
        if matches!(&bot.program, Program::Files(recipe) if recipe.needs_snapshot()) {
            take_snapshot(&mut bot.program, &toolchain)?;
        }
        let (program, prepared) =
            match built.entry(digest_of(&(&bot.program, bot.protocol, &bot.files))?) {
                Slot::Occupied(earlier) => Clone::clone(earlier.get()),
                Slot::Vacant(slot) => {
                    let prepared =
                        or_reason(toolchain.prepare(&mut bot.program, bot.files.clone()))?;
                    slot.insert((bot.program.clone(), prepared)).clone()
                }
            };
        bot.program = program;
        let (launch, tracker, changed_file) = match prepared {
            Ok(Prepared { launch, tracker, changed_file }) => {
                bot.files = tracker.list().unwrap_or_default();
                (Ok(launch), tracker, changed_file)
            }
            Err(reason) => (Err(reason), Arc::default(), None),
        };
        if bot.version.is_none() || changed_file.is_some() {
            bot.note_version()?;
        }
        Ok(Entrant {
            name: bot.name.clone(),
            protocol: bot.protocol,
            time: bot.time.unwrap_or(conditions.time),
            send_clock: bot.send_clock || conditions.send_clock,
            launch,
            values: String::new(),
            changed_file,
            is_snapshot: bot.recipe().is_some_and(|recipe| recipe.snapshot.is_some()),
            tracker,
        })
    };
    let entrants: Vec<Entrant> = bots.iter_mut().map(prepare).collect::<Result<_>>()?;
    refuse_shared_output(bots, &entrants, conditions)?;
    Ok(entrants)
}

/// A program whose files cannot be copied becomes unusable.
fn take_snapshot(program: &mut Program, toolchain: &Toolchain) -> Result<()> {
    if let Program::Files(recipe @ Recipe { snapshot: None, .. }) = program {
        match or_reason(toolchain.take_snapshot(recipe))? {
            Ok(snapshot) => recipe.snapshot = Some(snapshot),
            Err(reason) => *program = Program::Unusable(reason),
        }
    }
    Ok(())
}

/// Two builds with one output file would have a program play itself under two names.
fn refuse_shared_output(bots: &[Bot], entrants: &[Entrant], conditions: &Conditions) -> Result<()> {
    let is_built_in_place = |bot: &Bot| {
        !bot.is_confined(conditions)
            && bot
                .recipe()
                .is_some_and(|recipe| recipe.build.is_some() && recipe.snapshot.is_none())
    };
    for (bot, entrant) in bots.iter().zip(entrants).filter(|(bot, _)| is_built_in_place(bot)) {
        if let Some(Mismatch::Changed(file)) = entrant.tracker.check()? {
            refuse!(
                "another bot's build overwrote {}, which belongs to {}. Give each build its own output file or `dir`.",
                printable(&file),
                bot.name
            );
        }
    }
    Ok(())
}

fn confine(
    bots: &[Bot],
    conditions: &Conditions,
    run_folder: Option<&Path>,
) -> Result<Option<Confinement>> {
    if !conditions.sandbox && !bots.iter().any(|bot| bot.is_confined(conditions)) {
        return Ok(None);
    }
    let mut hidden: Vec<_> = run_folder.map(dunce::canonicalize).transpose()?.into_iter().collect();
    hidden.extend(bots.iter().filter_map(Bot::recipe).flat_map(Recipe::private_paths));
    Confinement::new(conditions, hidden).map(Some)
}

/// Gives a new snapshot the files that its bot has been seen to use where they lie.
pub fn keep_used_files(bot: &mut Bot, mut seen: FileList, run_folder: &Path) -> Result<()> {
    let Some(recipe) = bot.recipe() else { return Ok(()) };
    let project = recipe.project();
    for (name, _) in std::mem::take(&mut seen.in_place) {
        let path = path_of_name(&recipe.dir, &name);
        if dunce::canonicalize(&path).is_ok_and(|real| real.starts_with(&project)) {
            seen.written.remove(&name);
            seen.kept.insert(name, store_file(&run_folder.join(SNAPSHOTS), &path)?);
        } else if !recipe.named_files().any(|named| named == path) {
            seen.in_place.insert(name, digest_now(&path)?);
        }
    }
    bot.files = seen;
    Ok(())
}
