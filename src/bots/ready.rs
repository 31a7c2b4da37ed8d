//! Gets a whole roster ready to launch.

use std::collections::HashMap;
use std::collections::hash_map::Entry as Slot;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::Result;

use super::bot::Bot;
use super::cache;
use super::conditions::Conditions;
use super::entrant::Entrant;
use super::files::check_out::Copier;
use super::files::kept_program::program_to_keep;
use super::files::mismatch::Mismatch;
use super::files::store::Store;
use super::launch::{Prepared, prepare};
use super::recipe::Recipe;
use super::toolchain::confinement::Confinement;
use super::toolchain::tools::Toolchain;
use super::unfit::or_reason;
use crate::base::digest::digest_of;
use crate::base::error::refuse;
use crate::base::files::name_under;
use crate::base::text::printable;
use crate::process::CAN_INSPECT;

/// What all the bots of one call are built with: the run's conditions, its folder and its sandbox.
pub struct Workshop<'a> {
    pub conditions: &'a Conditions,
    pub run_folder: Option<&'a Path>,
    /// Is told a bot's name before anything slow is done for it.
    on_build: &'a dyn Fn(&str),
    confinement: Option<Confinement>,
}

impl<'a> Workshop<'a> {
    /// Refuses the conditions if this machine cannot provide them. No sandboxed bot will see another of `bots`.
    pub fn new(
        bots: &[Bot],
        conditions: &'a Conditions,
        run_folder: Option<&'a Path>,
        on_build: &'a dyn Fn(&str),
    ) -> Result<Workshop<'a>> {
        if conditions.memory_bytes.is_some() && !CAN_INSPECT {
            refuse!("--memory works only on Linux. Leave it out.");
        }
        Ok(Workshop {
            conditions,
            run_folder,
            on_build,
            confinement: confine(bots, conditions, run_folder)?,
        })
    }

    /// Calls `work` with the toolchain for `bot`.
    pub fn with_toolchain<T>(
        &self,
        bot: &mut Bot,
        work: impl FnOnce(&mut Bot, &Toolchain) -> T,
    ) -> T {
        let name = bot.name.clone();
        let toolchain = Toolchain {
            confinement: self.confinement.as_ref().filter(|_| bot.is_confined(self.conditions)),
            run_folder: self.run_folder,
            protocol: bot.protocol,
            conditions: self.conditions,
            on_build: &|| (self.on_build)(&name),
        };
        work(bot, &toolchain)
    }

    /// Builds what needs building, and brings each bot's list of files up to date. A bot that needs a snapshot must have it.
    pub fn build(&self, bots: &mut [Bot]) -> Result<Vec<Entrant>> {
        let conditions = self.conditions;
        let mut copier = Copier::new(Store::of(self.run_folder));
        let is_newly_built = bots.iter().all(|bot| bot.files.kept_program.is_none());
        // A bot that is entered several times is built once.
        let mut built = HashMap::new();
        let build_one = |bot: &mut Bot| {
            let (program, prepared) =
                match built.entry(digest_of(&(&bot.program, bot.protocol, &bot.files))?) {
                    Slot::Occupied(earlier) => Clone::clone(earlier.get()),
                    Slot::Vacant(slot) => {
                        let prepared =
                            self.with_toolchain(bot, |bot, tools| prepare(bot, tools, &mut copier));
                        slot.insert((bot.program.clone(), or_reason(prepared)?)).clone()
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
                batching: bot.batching(),
                is_function: bot.function().is_some(),
                launch,
                values: String::new(),
                changed_file,
                tracker,
            })
        };
        let entrants: Vec<Entrant> = bots.iter_mut().map(build_one).collect::<Result<_>>()?;
        refuse_shared_output(bots, &entrants, conditions, is_newly_built)?;
        Ok(entrants)
    }
}

/// Two builds with one output file would have a program play itself under two names.
fn refuse_shared_output(
    bots: &[Bot],
    entrants: &[Entrant],
    conditions: &Conditions,
    is_newly_built: bool,
) -> Result<()> {
    let is_built_in_place = |bot: &Bot| {
        !bot.is_confined(conditions)
            && bot
                .recipe()
                .is_some_and(|recipe| recipe.build.is_some() && recipe.snapshot.is_none())
    };
    for (bot, entrant) in bots.iter().zip(entrants).filter(|(bot, _)| is_built_in_place(bot)) {
        let program =
            bot.recipe().and_then(|recipe| Some((recipe, program_to_keep(recipe, false)?.1)));
        let is_replaced = |(_, file): &(&Recipe, PathBuf)| {
            bot.files.kept_program.is_some()
                && is_newly_built
                && cache::digest(file).ok() != bot.files.kept_program
        };
        let replaced =
            program.filter(is_replaced).map(|(recipe, file)| name_under(&recipe.dir, &file));
        if let Some(Mismatch::Changed(file)) =
            entrant.tracker.check()?.or(replaced.map(Mismatch::Changed))
        {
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
