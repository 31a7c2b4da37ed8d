//! Combines the flags and the config file of a command that starts a run, and turns them into a
//! plan for the runner.

use std::path::Path;

use anyhow::Result;
use clap::Args;

use super::config::{Config, ConfigFileFlag};
use super::kind::{RunKind, RunKindRegistry, read_run_kind_settings, serialize_run_kind_settings};
use super::openings::OpeningOptions;
use super::options::{ExecutionOptions, GameOptions, RunOptions};
use super::play::play_run;
use super::roster::{copy_graded_submission_files, find_bots, inherited_grading_settings};
use super::status::ExitStatus;
use crate::base::error::refuse;
use crate::base::files::parent_folder;
use crate::base::seed;
use crate::bots::roster::{BotSpec, Roster};
use crate::bots::{Bot, GameConditions};
use crate::classes::ExpectedFolderContents;
use crate::classes::anonymity::PseudonymTable;
use crate::game::opening::{OpeningBook, default_opening_plies};
use crate::process::machine;
use crate::process::set_up_process_cleanup;
use crate::report::terminal::console;
use crate::report::wording;
use crate::runner::{ChangedFilesPolicy, RunPlan};
use crate::store::openings::OpeningSource;
use crate::store::{LockedRunFolder, Manifest, Run, Settings};

/// The command-line flags that every command which starts a run accepts.
#[derive(Args)]
#[group(skip)]
pub struct RunArguments {
    #[command(flatten)]
    config: ConfigFileFlag,
    #[command(flatten)]
    pub run: RunOptions,
    #[command(flatten)]
    pub openings: OpeningOptions,
    #[command(flatten)]
    pub game: GameOptions,
    #[command(flatten)]
    pub running: ExecutionOptions,
}

/// The options that the user has chosen for a run: the flags, completed from `referee.toml`.
pub struct RunRequest {
    pub kinds: RunKindRegistry,
    pub config: Config,
    pub run: RunOptions,
    pub openings: OpeningOptions,
    pub conditions: GameConditions,
    pub execution: ExecutionOptions,
    /// The table of pseudonyms and real names. It is set under `--anonymize`, once the bots are
    /// found.
    pub pseudonym_key: Option<PseudonymTable>,
    /// The game options from the command line alone. They are kept so that the conditions of play
    /// can be worked out again, with a stored run's settings as the defaults.
    game_flags: GameOptions,
}

impl RunArguments {
    /// Completes the flags from the config file, and prepares this process for running bots.
    pub fn load(self, kinds: RunKindRegistry) -> Result<RunRequest> {
        let RunArguments {
            config,
            mut run,
            mut openings,
            game: game_flags,
            running: mut execution,
        } = self;
        let config = config.load(kinds)?;
        run.fill_unset_from(config.run.clone(), parent_folder(&config.path));
        openings.fill_unset_from(config.openings.clone(), parent_folder(&config.path));
        execution.fill_unset_from(&config.running);
        if execution.json {
            console::reserve_stdout_for_data();
        }
        if run.carry_on && run.out.is_none() {
            refuse!(
                "--continue needs --out, which names the folder of the run to continue. Add it, as in --out results/night."
            );
        }
        let conditions = config.game_conditions(game_flags.clone())?;
        set_up_process_cleanup()?;
        // New bots are built and tested in parallel on rayon's threads, so `-j` limits those
        // threads too.
        if let Some(workers) = execution
            .resource_limits()
            .concurrency
            .filter(|&it| it < machine::available_core_count())
        {
            rayon::ThreadPoolBuilder::new().num_threads(workers).build_global()?;
        }
        let mut request = RunRequest {
            kinds,
            config,
            run,
            openings,
            conditions,
            execution,
            pseudonym_key: None,
            game_flags,
        };
        if let Some(stored) = request.manifest_of_resumed_run()? {
            inherit_sandbox_and_hash_seed(&stored, &mut request.conditions)?;
        }
        Ok(request)
    }
}

impl RunRequest {
    /// Takes from the `stored` run each condition of play that neither a flag nor the config file
    /// sets. An anonymous run stays anonymous.
    pub fn inherit_stored_game_conditions(&mut self, stored: &Manifest) -> Result<()> {
        self.conditions = self.resolve_game_conditions(Some(stored), None)?;
        self.run.anonymize |= stored.settings.anonymize;
        Ok(())
    }

    /// Returns the conditions of play. Each is taken from the flags or the config file, or else
    /// from the `stored` run, or else from `fallback`.
    pub fn resolve_game_conditions(
        &self,
        stored: Option<&Manifest>,
        fallback: Option<GameOptions>,
    ) -> Result<GameConditions> {
        let earlier =
            stored.map(|stored| GameOptions::from_game_conditions(&stored.settings.conditions));
        let mut conditions = self.config.game_conditions_with_fallbacks(
            self.game_flags.clone(),
            earlier.into_iter().chain(fallback),
        )?;
        stored
            .iter()
            .try_for_each(|stored| inherit_sandbox_and_hash_seed(stored, &mut conditions))?;
        Ok(conditions)
    }

    /// Copies the openings and `--record-moves` from `stored` into `settings`, unless the user
    /// chose them. Returns the name of the first setting that still differs between the two.
    pub fn reconcile_with_stored_settings(
        &self,
        settings: &mut Settings,
        stored: &Settings,
    ) -> Option<&'static str> {
        let usual =
            OpeningSource::Seeded { plies: default_opening_plies(settings.conditions.size) };
        if self.openings.opening_plies.is_none() && settings.openings == usual {
            settings.openings = stored.openings.clone();
        }
        settings.record_moves |= stored.record_moves;
        settings.first_differing_setting(stored)
    }

    /// Returns the bot entries that `arguments` name. Without arguments, it returns the `[[bot]]`
    /// tables of the config file.
    pub fn bot_specs_for_arguments(&self, arguments: &[String]) -> Vec<BotSpec> {
        match arguments {
            [] => self.config.bots.clone(),
            named => {
                named.iter().map(|argument| self.config.bot_spec_for_argument(argument)).collect()
            }
        }
    }

    /// Finds the bots that `entries` name, chooses each bot's program, and gives each a pseudonym
    /// under `--anonymize`. `stored` is a run folder whose existing pseudonyms should be reused.
    pub fn load_roster(
        &mut self,
        entries: &[BotSpec],
        expecting: ExpectedFolderContents,
        stored: Option<&Path>,
    ) -> Result<Roster> {
        if let Some(graded) = inherited_grading_settings(entries, self.kinds)? {
            self.conditions = self.resolve_game_conditions(
                self.manifest_of_resumed_run()?.as_ref(),
                Some(graded.options),
            )?;
            self.run.anonymize |= graded.is_anonymous;
        }
        let mut roster = find_bots(entries, &self.conditions, expecting, self.kinds)?;
        if self.run.anonymize {
            self.pseudonym_key
                .insert(PseudonymTable::load_or_new(stored)?)
                .anonymize(&mut roster)?;
        }
        Ok(roster)
    }

    /// Returns the settings for a new run, and also its openings if they are read from a file.
    pub fn build_settings<K: RunKind>(
        &self,
        kind: &K,
        usual_rounds: Option<u64>,
    ) -> Result<(Settings, Option<OpeningBook>)> {
        if self.run.anonymize && self.pseudonym_key.is_none() {
            refuse!("--anonymize cannot be used for {}. Leave it out.", K::NAME);
        }
        self.build_settings_with_conditions(
            self.manifest_of_resumed_run()?.as_ref(),
            kind,
            usual_rounds,
            self.conditions.clone(),
        )
    }

    /// Returns the settings for a run under `conditions`, and also its openings if they are read
    /// from a file. Without `--seed`, the seed is that of the `continued` run, if there is one.
    pub fn build_settings_with_conditions<K: RunKind>(
        &self,
        continued: Option<&Manifest>,
        kind: &K,
        usual_rounds: Option<u64>,
        conditions: GameConditions,
    ) -> Result<(Settings, Option<OpeningBook>)> {
        let stored_seed = continued.map(|stored| stored.settings.seed);
        let seed = self.run.seed.or(stored_seed).unwrap_or_else(seed::random_run_seed);
        let (openings, book) = self.openings.resolve_openings(conditions.size, seed)?;
        let settings = Settings {
            kind: serialize_run_kind_settings(kind)?,
            seed,
            pairs_share_seeds: continued.is_none_or(|stored| stored.settings.pairs_share_seeds),
            rounds: self.run.rounds.or(usual_rounds),
            openings,
            keep_going: self.execution.keep_going,
            max_forfeits: self.execution.max_forfeits,
            record_moves: self.run.record_moves,
            anonymize: self.run.anonymize,
            conditions,
            capacity: self.execution.resource_limits(),
        };
        settings.check()?;
        kind.check_settings(&settings)?;
        Ok((settings, book))
    }

    /// Returns the `--out` folder if `--continue` was given and that folder already holds a run.
    pub fn folder_of_resumed_run(&self) -> Option<&Path> {
        self.run.out.as_deref().filter(|out| self.run.carry_on && Run::exists_in(out))
    }

    /// Reads the `run.json` of the run that `--continue` resumes, if there is such a run.
    pub fn manifest_of_resumed_run(&self) -> Result<Option<Manifest>> {
        self.folder_of_resumed_run()
            .map(|folder| Ok(self.kinds.open_run(folder)?.manifest))
            .transpose()
    }

    /// Plays the run that `manifest` describes, in a new folder or, under `--continue`, by resuming
    /// the same run in `--out`. `source` tells the user where the bots came from.
    pub fn start<K: RunKind>(
        &self,
        kind: &K,
        manifest: Manifest,
        book: Option<OpeningBook>,
        source: &str,
    ) -> Result<ExitStatus> {
        play_run(self.prepare_run_plan(kind, manifest, book, source)?, &self.execution, self.kinds)
    }

    /// Creates or locks the run's folder, and returns the plan for the runner. Under `--continue`,
    /// it fails if the folder holds a different run.
    fn prepare_run_plan<K: RunKind>(
        &self,
        kind: &K,
        mut manifest: Manifest,
        book: Option<OpeningBook>,
        source: &str,
    ) -> Result<RunPlan> {
        manifest.rules = self.kinds.run_kind_properties(&manifest)?;
        let conditions = &manifest.settings.conditions;
        if !conditions.sandbox
            && !conditions.sandbox_read.is_empty()
            && !manifest.bots.iter().any(|bot| bot.is_sandboxed(conditions))
        {
            refuse!("--sandbox-read has no effect without --sandbox. Add --sandbox.");
        }
        manifest.key.clone_from(&self.pseudonym_key);
        let changed_files = self.execution.changed_files_policy(ChangedFilesPolicy::Refuse);
        let Some(out) = self.folder_of_resumed_run() else {
            let folder = LockedRunFolder::create(self.run.out.as_deref())?;
            copy_graded_submission_files(&manifest.bots, folder.path())?;
            print_run_header(&manifest, source)?;
            return Ok(RunPlan { folder, manifest, stored_manifest: None, book, changed_files });
        };
        let (folder, stored) = self.kinds.lock_run(out)?;
        let settings = &mut manifest.settings;
        settings.rounds = self.run.rounds.or(stored.settings.rounds);
        settings.max_forfeits = settings.max_forfeits.or(stored.settings.max_forfeits);
        let own = read_run_kind_settings(&stored)?
            .map_or(Some("kind of run"), |theirs| kind.first_differing_setting(&theirs));
        let is_regraded = |(bot, before): (&Bot, &Bot)| {
            bot.is_from_grade_results() && bot.version != before.version
        };
        let own = own.or(manifest
            .bots
            .iter()
            .zip(&stored.bots)
            .any(is_regraded)
            .then_some("graded work"));
        if let Some(difference) =
            own.map(str::to_owned).or(manifest.first_differing_setting_or_bot(&stored))
        {
            refuse!(
                "{} holds another run, which differs in its {difference}. To continue that run, \
                 give the command that began it. Otherwise choose another --out.",
                out.display()
            );
        }
        Ok(RunPlan { folder, manifest, stored_manifest: Some(stored), book: None, changed_files })
    }
}

/// Copies a stored run's sandbox choice, sandbox memory limit and Python hash seed into `wanted`,
/// so that its bots continue as they began. It fails if `--no-sandbox` is given for a sandboxed
/// run.
fn inherit_sandbox_and_hash_seed(
    Manifest { settings, bots, .. }: &Manifest,
    wanted: &mut GameConditions,
) -> Result<()> {
    let stored = &settings.conditions;
    wanted.python_hash_seed.clone_from(&stored.python_hash_seed);
    if bots.iter().any(|bot| bot.is_sandboxed(stored)) {
        if !wanted.sandbox_folders {
            refuse!(
                "the stored run is sandboxed (its bots were kept away from your files), so it \
                 cannot continue without the sandbox. Drop --no-sandbox, or start a new run with \
                 another --out."
            );
        }
        wanted.sandbox_memory_bytes = stored.sandbox_memory_bytes;
    }
    if bots.iter().any(Bot::is_from_class_folder) {
        wanted.sandbox_folders = stored.sandbox_folders || stored.sandbox;
    }
    Ok(())
}

/// Prints the bots and settings of a new run, and any files that were skipped.
pub fn print_run_header(manifest: &Manifest, source: &str) -> Result<()> {
    manifest.skipped.iter().for_each(|skipped| console::print_note(format!("Skipped {skipped}")));
    let roster = wording::format_bot_list(manifest, source, &dunce::canonicalize(".")?);
    console::print_result(format!("{roster}\n{}", wording::describe_run_settings(manifest)))
}
