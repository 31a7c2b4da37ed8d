//! Combines the flags and the config file of a command that starts a run, and turns them into a
//! plan for the runner.

use std::path::Path;

use anyhow::Result;
use clap::Args;

use super::config::{Config, ConfigOption};
use super::kind::{Kind, Kinds, kind_of, to_store};
use super::openings::OpeningOptions;
use super::options::{GameOptions, RunOptions, RunningOptions};
use super::play::play;
use super::processes::take_charge_of_processes;
use super::roster::{copy_graded_work, find_bots, graded_terms};
use super::status::Status;
use crate::base::error::refuse;
use crate::base::files::folder_of;
use crate::base::seed;
use crate::bots::roster::{BotEntry, Roster};
use crate::bots::{Bot, Conditions};
use crate::classes::Expecting;
use crate::classes::anonymity::Key;
use crate::game::opening::{Book, default_plies};
use crate::process::machine;
use crate::report::terminal::console;
use crate::report::wording;
use crate::runner::{ChangedFiles, Plan};
use crate::store::openings::Openings;
use crate::store::{LiveFolder, Manifest, Run, Settings};

/// The command-line flags that every command which starts a run accepts.
#[derive(Args)]
#[group(skip)]
pub struct RunArguments {
    #[command(flatten)]
    config: ConfigOption,
    #[command(flatten)]
    pub run: RunOptions,
    #[command(flatten)]
    pub openings: OpeningOptions,
    #[command(flatten)]
    pub game: GameOptions,
    #[command(flatten)]
    pub running: RunningOptions,
}

/// The options that the user has chosen for a run: the flags, completed from `referee.toml`.
pub struct Request {
    pub kinds: Kinds,
    pub config: Config,
    pub run: RunOptions,
    pub openings: OpeningOptions,
    pub conditions: Conditions,
    pub running: RunningOptions,
    /// The table of pseudonyms and real names. It is set under `--anonymize`, once the bots are
    /// found.
    pub key: Option<Key>,
    /// The game options exactly as the flags gave them, without those of the config file.
    game: GameOptions,
}

impl RunArguments {
    /// Completes the flags from the config file, and prepares this process for running bots.
    pub fn load(self, kinds: Kinds) -> Result<Request> {
        let RunArguments { config, mut run, mut openings, game, mut running } = self;
        let config = config.load(kinds)?;
        run.fill_unset_from(config.run.clone(), folder_of(&config.path));
        openings.fill_unset_from(config.openings.clone(), folder_of(&config.path));
        running.fill_unset_from(&config.running);
        if running.json {
            console::reserve_stdout();
        }
        if run.carry_on && run.out.is_none() {
            refuse!(
                "--continue needs --out, which names the folder of the run to continue. Add it, as in --out results/night."
            );
        }
        let conditions = config.conditions(game.clone())?;
        take_charge_of_processes()?;
        // New bots are built and tested in parallel on rayon's threads, so `-j` limits those
        // threads too.
        if let Some(workers) = running.capacity().concurrency.filter(|&it| it < machine::cores()) {
            rayon::ThreadPoolBuilder::new().num_threads(workers).build_global()?;
        }
        let mut request =
            Request { kinds, config, run, openings, conditions, running, key: None, game };
        if let Some(stored) = request.continued_manifest()? {
            keep_surroundings_of(&stored, &mut request.conditions)?;
        }
        Ok(request)
    }
}

impl Request {
    /// Takes from the `stored` run each condition of play that neither a flag nor the config file
    /// sets. An anonymous run stays anonymous.
    pub fn remember(&mut self, stored: &Manifest) -> Result<()> {
        self.conditions = self.conditions_after(Some(stored), None)?;
        self.run.anonymize |= stored.settings.anonymize;
        Ok(())
    }

    /// Returns the conditions of play. Each is taken from the flags or the config file, or else
    /// from the `stored` run, or else from `fallback`.
    pub fn conditions_after(
        &self,
        stored: Option<&Manifest>,
        fallback: Option<GameOptions>,
    ) -> Result<Conditions> {
        let earlier = stored.map(|stored| GameOptions::giving(&stored.settings.conditions));
        let mut conditions =
            self.config.conditions_or(self.game.clone(), earlier.into_iter().chain(fallback))?;
        stored.iter().try_for_each(|stored| keep_surroundings_of(stored, &mut conditions))?;
        Ok(conditions)
    }

    /// Copies the openings and `--record-moves` from `stored` into `settings`, unless the user
    /// chose them. Returns the name of the first setting that still differs between the two.
    pub fn keep_terms(&self, settings: &mut Settings, stored: &Settings) -> Option<&'static str> {
        let usual = Openings::Seeded { plies: default_plies(settings.conditions.size) };
        if self.openings.opening_plies.is_none() && settings.openings == usual {
            settings.openings = stored.openings.clone();
        }
        settings.record_moves |= stored.record_moves;
        settings.difference_from(stored)
    }

    /// Returns the bot entries that `arguments` name. Without arguments, it returns the `[[bot]]`
    /// tables of the config file.
    pub fn entries(&self, arguments: &[String]) -> Vec<BotEntry> {
        match arguments {
            [] => self.config.bots.clone(),
            named => named.iter().map(|argument| self.config.entry(argument)).collect(),
        }
    }

    /// Finds the bots that `entries` name, chooses each bot's program, and gives each a pseudonym
    /// under `--anonymize`. `stored` is a run folder whose existing pseudonyms should be reused.
    pub fn roster(
        &mut self,
        entries: &[BotEntry],
        expecting: Expecting,
        stored: Option<&Path>,
    ) -> Result<Roster> {
        if let Some(graded) = graded_terms(entries, self.kinds)? {
            self.conditions =
                self.conditions_after(self.continued_manifest()?.as_ref(), Some(graded.options))?;
            self.run.anonymize |= graded.is_anonymous;
        }
        let mut roster = find_bots(entries, &self.conditions, expecting, self.kinds)?;
        if self.run.anonymize {
            self.key.insert(Key::load_or_new(stored)?).anonymize(&mut roster)?;
        }
        Ok(roster)
    }

    /// Returns the settings for a new run, and also its openings if they are read from a file.
    pub fn settings<K: Kind>(
        &self,
        kind: &K,
        usual_rounds: Option<u64>,
    ) -> Result<(Settings, Option<Book>)> {
        if self.run.anonymize && self.key.is_none() {
            refuse!("--anonymize cannot be used for {}. Leave it out.", K::NAME);
        }
        self.settings_after(
            self.continued_manifest()?.as_ref(),
            kind,
            usual_rounds,
            self.conditions.clone(),
        )
    }

    /// Returns the settings for a run under `conditions`, and also its openings if they are read
    /// from a file. Without `--seed`, the seed is that of the `continued` run, if there is one.
    pub fn settings_after<K: Kind>(
        &self,
        continued: Option<&Manifest>,
        kind: &K,
        usual_rounds: Option<u64>,
        conditions: Conditions,
    ) -> Result<(Settings, Option<Book>)> {
        let stored_seed = continued.map(|stored| stored.settings.seed);
        let seed = self.run.seed.or(stored_seed).unwrap_or_else(seed::draw);
        let (openings, book) = self.openings.choose(conditions.size, seed)?;
        let settings = Settings {
            kind: to_store(kind)?,
            seed,
            pairs_share_seeds: continued.is_none_or(|stored| stored.settings.pairs_share_seeds),
            rounds: self.run.rounds.or(usual_rounds),
            openings,
            keep_going: self.running.keep_going,
            max_forfeits: self.running.max_forfeits,
            record_moves: self.run.record_moves,
            anonymize: self.run.anonymize,
            conditions,
            capacity: self.running.capacity(),
        };
        settings.check()?;
        kind.check(&settings)?;
        Ok((settings, book))
    }

    /// Returns the `--out` folder if `--continue` was given and that folder already holds a run.
    pub fn continued_folder(&self) -> Option<&Path> {
        self.run.out.as_deref().filter(|out| self.run.carry_on && Run::exists_in(out))
    }

    /// Reads the `run.json` of the run that `--continue` resumes, if there is such a run.
    pub fn continued_manifest(&self) -> Result<Option<Manifest>> {
        self.continued_folder().map(|folder| Ok(self.kinds.open(folder)?.manifest)).transpose()
    }

    /// Plays the run that `manifest` describes, in a new folder or, under `--continue`, by resuming
    /// the same run in `--out`. `source` tells the user where the bots came from.
    pub fn start<K: Kind>(
        &self,
        kind: &K,
        manifest: Manifest,
        book: Option<Book>,
        source: &str,
    ) -> Result<Status> {
        play(self.plan(kind, manifest, book, source)?, &self.running, self.kinds)
    }

    /// Creates or locks the run's folder, and returns the plan for the runner. Under `--continue`,
    /// it fails if the folder holds a different run.
    fn plan<K: Kind>(
        &self,
        kind: &K,
        mut manifest: Manifest,
        book: Option<Book>,
        source: &str,
    ) -> Result<Plan> {
        manifest.rules = self.kinds.rules(&manifest)?;
        let conditions = &manifest.settings.conditions;
        if !conditions.sandbox
            && !conditions.sandbox_read.is_empty()
            && !manifest.bots.iter().any(|bot| bot.is_confined(conditions))
        {
            refuse!("--sandbox-read has no effect without --sandbox. Add --sandbox.");
        }
        manifest.key.clone_from(&self.key);
        let changed_files = self.running.changed_files(ChangedFiles::Refuse);
        let Some(out) = self.continued_folder() else {
            let folder = LiveFolder::create(self.run.out.as_deref())?;
            copy_graded_work(&manifest.bots, folder.path())?;
            introduce(&manifest, source)?;
            return Ok(Plan { folder, manifest, stored: None, book, changed_files });
        };
        let (folder, stored) = self.kinds.lock(out)?;
        let settings = &mut manifest.settings;
        settings.rounds = self.run.rounds.or(stored.settings.rounds);
        settings.max_forfeits = settings.max_forfeits.or(stored.settings.max_forfeits);
        let own =
            kind_of(&stored)?.map_or(Some("kind of run"), |theirs| kind.difference_from(&theirs));
        let is_regraded =
            |(bot, before): (&Bot, &Bot)| bot.is_graded() && bot.version != before.version;
        let own = own.or(manifest
            .bots
            .iter()
            .zip(&stored.bots)
            .any(is_regraded)
            .then_some("graded work"));
        if let Some(difference) = own.map(str::to_owned).or(manifest.difference_from(&stored)) {
            refuse!(
                "{} holds another run, which differs in its {difference}. Choose another --out.",
                out.display()
            );
        }
        Ok(Plan { folder, manifest, stored: Some(stored), book: None, changed_files })
    }
}

/// Copies a stored run's sandbox choice, sandbox memory limit and Python hash seed into `wanted`,
/// so that its bots continue as they began. It fails if `--no-sandbox` is given for a sandboxed
/// run.
fn keep_surroundings_of(
    Manifest { settings, bots, .. }: &Manifest,
    wanted: &mut Conditions,
) -> Result<()> {
    let stored = &settings.conditions;
    wanted.python_hash_seed.clone_from(&stored.python_hash_seed);
    if bots.iter().any(|bot| bot.is_confined(stored)) {
        if !wanted.sandbox_folders {
            refuse!(
                "the stored run is sandboxed, so it cannot continue without the sandbox. Drop --no-sandbox, or start in another folder."
            );
        }
        wanted.sandbox_memory_bytes = stored.sandbox_memory_bytes;
    }
    if bots.iter().any(Bot::is_from_a_folder) {
        wanted.sandbox_folders = stored.sandbox_folders || stored.sandbox;
    }
    Ok(())
}

/// Prints the bots and settings of a new run, and any files that were skipped.
pub fn introduce(manifest: &Manifest, source: &str) -> Result<()> {
    manifest.skipped.iter().for_each(|skipped| console::note(format!("Skipped {skipped}")));
    let roster = wording::roster(manifest, source, &dunce::canonicalize(".")?);
    console::print_result(format!("{roster}\n{}", wording::terms(manifest)))
}
