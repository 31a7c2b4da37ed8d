//! Builds all the bots of a run, and gets them ready to launch.

use std::collections::HashMap;
use std::collections::hash_map::Entry as Slot;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::Result;

use super::bot::Bot;
use super::cache;
use super::conditions::GameConditions;
use super::entrant::Entrant;
use super::files::mismatch::FileMismatch;
use super::files::program_copy::find_built_program_to_copy;
use super::files::store::SnapshotStore;
use super::files::working_copy_factory::WorkingCopyFactory;
use super::launch::{PreparedLaunch, prepare_launch};
use super::recipe::BotRecipe;
use super::setup_error::catch_setup_error;
use super::toolchain::run_sandbox::SharedSandboxSettings;
use super::toolchain::tools::Toolchain;
use crate::base::digest::sha256_of_json;
use crate::base::error::refuse;
use crate::base::files::relative_slash_path;
use crate::base::text::escape_control_characters;
use crate::process::CAN_MEASURE_MEMORY;

/// Builds bots and prepares them to launch, using one run's settings, folder and sandbox.
pub struct BotBuilder<'a> {
    pub conditions: &'a GameConditions,
    pub run_folder: Option<&'a Path>,
    /// A callback that receives a bot's name before a slow step, such as compiling, begins for that
    /// bot.
    on_build: &'a dyn Fn(&str),
    sandbox: Option<SharedSandboxSettings>,
}

impl<'a> BotBuilder<'a> {
    /// Creates a builder, and sets up the sandbox so that no sandboxed bot can see the files of
    /// another of `bots`. Fails if this machine cannot provide the memory limit or the sandbox.
    pub fn new(
        bots: &[Bot],
        conditions: &'a GameConditions,
        run_folder: Option<&'a Path>,
        on_build: &'a dyn Fn(&str),
    ) -> Result<BotBuilder<'a>> {
        if conditions.memory_bytes.is_some() && !CAN_MEASURE_MEMORY {
            refuse!("--memory works only on Linux. Leave it out.");
        }
        Ok(BotBuilder {
            conditions,
            run_folder,
            on_build,
            sandbox: set_up_sandbox(bots, conditions, run_folder)?,
        })
    }

    /// Creates the toolchain that builds and runs `bot`, and returns the result of calling `work`
    /// with it.
    pub fn with_toolchain<T>(
        &self,
        bot: &mut Bot,
        work: impl FnOnce(&mut Bot, &Toolchain) -> T,
    ) -> T {
        let name = bot.name.clone();
        let toolchain = Toolchain {
            sandbox: self.sandbox.as_ref().filter(|_| bot.is_sandboxed(self.conditions)),
            run_folder: self.run_folder,
            protocol: bot.protocol,
            conditions: self.conditions,
            on_build: &|| (self.on_build)(&name),
        };
        work(bot, &toolchain)
    }

    /// Builds each bot that needs building, updates the list of files that it uses, and returns the
    /// bots ready to launch. If a bot must run from a snapshot (a saved copy of its files), that
    /// snapshot must already have been taken.
    pub fn build(&self, bots: &mut [Bot]) -> Result<Vec<Entrant>> {
        let conditions = self.conditions;
        let mut factory = WorkingCopyFactory::new(SnapshotStore::for_run_folder(self.run_folder));
        let is_newly_built = bots.iter().all(|bot| bot.files.kept_program.is_none());
        // Results are remembered, so that a bot that is entered several times is built only once.
        let mut built = HashMap::new();
        let build_one = |bot: &mut Bot| {
            let (program, prepared) =
                match built.entry(sha256_of_json(&(&bot.program, bot.protocol, &bot.files))?) {
                    Slot::Occupied(earlier) => Clone::clone(earlier.get()),
                    Slot::Vacant(slot) => {
                        let prepared = self.with_toolchain(bot, |bot, tools| {
                            prepare_launch(bot, tools, &mut factory)
                        });
                        slot.insert((bot.program.clone(), catch_setup_error(prepared)?)).clone()
                    }
                };
            bot.program = program;
            let (launch, tracker, changed_file) = match prepared {
                Ok(PreparedLaunch { launch, tracker, changed_file }) => {
                    bot.files = tracker.file_list().unwrap_or_default();
                    (Ok(launch), tracker, changed_file)
                }
                Err(reason) => (Err(reason), Arc::default(), None),
            };
            if bot.version.is_none() || changed_file.is_some() {
                bot.update_version_hash()?;
            }
            Ok(Entrant {
                name: bot.name.clone(),
                protocol: bot.protocol,
                time: bot.time.unwrap_or(conditions.time),
                send_clock: bot.send_clock || conditions.send_clock,
                batching: bot.batch_request_support(),
                is_function: bot.python_function().is_some(),
                launch,
                parameter_text: String::new(),
                changed_file,
                tracker,
            })
        };
        let entrants: Vec<Entrant> = bots.iter_mut().map(build_one).collect::<Result<_>>()?;
        ensure_distinct_build_outputs(bots, &entrants, conditions, is_newly_built)?;
        Ok(entrants)
    }
}

/// Fails if one bot's build overwrote another bot's files. Two builds with the same output file
/// would make one program play itself under two names.
fn ensure_distinct_build_outputs(
    bots: &[Bot],
    entrants: &[Entrant],
    conditions: &GameConditions,
    is_newly_built: bool,
) -> Result<()> {
    let is_built_in_place = |bot: &Bot| {
        !bot.is_sandboxed(conditions)
            && bot
                .recipe()
                .is_some_and(|recipe| recipe.build.is_some() && recipe.snapshot.is_none())
    };
    for (bot, entrant) in bots.iter().zip(entrants).filter(|(bot, _)| is_built_in_place(bot)) {
        let program = bot
            .recipe()
            .and_then(|recipe| Some((recipe, find_built_program_to_copy(recipe, false)?.1)));
        let is_replaced = |(_, file): &(&BotRecipe, PathBuf)| {
            bot.files.kept_program.is_some()
                && is_newly_built
                && cache::file_digest(file).ok() != bot.files.kept_program
        };
        let replaced = program
            .filter(is_replaced)
            .map(|(recipe, file)| relative_slash_path(&recipe.dir, &file));
        if let Some(FileMismatch::Changed(file)) =
            entrant.tracker.check_files_and_update_copy()?.or(replaced.map(FileMismatch::Changed))
        {
            refuse!(
                "another bot's build overwrote {}, which belongs to {}. In referee.toml, make \
                 each bot's `build` write a different file, or give each bot its own folder with \
                 `dir`.",
                escape_control_characters(&file),
                bot.name
            );
        }
    }
    Ok(())
}

/// Sets up the sandbox, which hides the run folder and each bot's files from the other bots.
/// Returns `None` if no sandbox is needed.
fn set_up_sandbox(
    bots: &[Bot],
    conditions: &GameConditions,
    run_folder: Option<&Path>,
) -> Result<Option<SharedSandboxSettings>> {
    if !conditions.sandbox && !bots.iter().any(|bot| bot.is_sandboxed(conditions)) {
        return Ok(None);
    }
    let mut hidden: Vec<_> = run_folder.map(dunce::canonicalize).transpose()?.into_iter().collect();
    hidden.extend(
        bots.iter().filter_map(Bot::recipe).flat_map(BotRecipe::paths_hidden_from_other_bots),
    );
    SharedSandboxSettings::new(conditions, hidden).map(Some)
}
