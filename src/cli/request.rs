//! What every command that starts a run takes, and how that becomes a plan for the runner.

use std::path::Path;

use anyhow::Result;
use clap::Args;

use super::config::{Config, ConfigOption};
use super::openings::OpeningOptions;
use super::options::{GameOptions, RunOptions, RunningOptions};
use super::take_charge_of_processes;
use crate::base::error::refuse;
use crate::base::files::folder_of;
use crate::base::seed;
use crate::bots::Conditions;
use crate::bots::roster::{Entry, Expecting, Roster};
use crate::game::candidates::choose_programs;
use crate::game::opening::Book;
use crate::process::machine;
use crate::results::anonymity::{KEY, Key};
use crate::results::kinds::Kind;
use crate::results::settings::Settings;
use crate::results::store::{LiveFolder, Manifest, Run};
use crate::tournament::{ChangedFiles, Plan};
use crate::ui::terminal::{console, summary};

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
    running: RunningOptions,
}

/// The flags, filled in from `referee.toml`.
pub struct Request {
    pub config: Config,
    pub run: RunOptions,
    pub openings: OpeningOptions,
    pub conditions: Conditions,
    pub running: RunningOptions,
    /// Under `--anonymize`, once there is a roster.
    pub key: Option<Key>,
}

impl RunArguments {
    pub fn load(self) -> Result<Request> {
        self.load_over(None)
    }

    /// Conditions that neither a flag nor a key gives are taken from `stored`.
    pub fn load_over(self, stored: Option<&Conditions>) -> Result<Request> {
        let RunArguments { config, mut run, mut openings, game, mut running } = self;
        let mut config = config.load()?;
        stored.into_iter().for_each(|stored| config.fall_back_on(stored));
        run.fill_in(config.run.clone(), folder_of(&config.path));
        openings.fill_in(config.openings.clone(), folder_of(&config.path));
        running.fill_in(&config.running);
        if running.json {
            console::reserve_stdout();
        }
        if run.carry_on && run.out.is_none() {
            refuse!(
                "--continue needs --out, the folder to carry on in. Add it, as in --out results/night."
            );
        }
        let conditions = config.conditions(game)?;
        take_charge_of_processes()?;
        // New bots are built and tried in parallel, and -j holds for that too.
        if let Some(workers) = running.capacity().concurrency.filter(|&it| it < machine::cores()) {
            rayon::ThreadPoolBuilder::new().num_threads(workers).build_global()?;
        }
        Ok(Request { config, run, openings, conditions, running, key: None })
    }
}

impl Request {
    /// What the arguments name, or with none the tables of `referee.toml`.
    pub fn entries(&self, arguments: &[String]) -> Vec<Entry> {
        match arguments {
            [] => self.config.bots.clone(),
            named => named.iter().map(|argument| self.config.entry(argument)).collect(),
        }
    }

    /// The bots of `entries`, each settled on one program and, if asked, under a pseudonym.
    /// `stored` is the folder whose pseudonyms are to be kept, if it has any.
    pub fn roster(
        &mut self,
        entries: &[Entry],
        expecting: Expecting,
        stored: Option<&Path>,
    ) -> Result<Roster> {
        let mut roster = Roster::search(entries, &self.conditions, expecting)?;
        choose_programs(&mut roster, &self.conditions)?;
        if self.run.anonymize {
            let stored = stored.filter(|folder| folder.join(KEY).exists());
            let key = stored.map(Key::load).transpose()?.unwrap_or_default();
            self.key.insert(key).anonymize(&mut roster)?;
        }
        Ok(roster)
    }

    /// A new run's settings, and its openings if they come from a file.
    pub fn settings(
        &self,
        kind: Kind,
        usual_rounds: Option<u64>,
    ) -> Result<(Settings, Option<Book>)> {
        if self.run.anonymize && self.key.is_none() {
            refuse!("--anonymize means nothing for {}. Leave it out.", kind.name());
        }
        let continued = self.continued_folder().map(Run::open).transpose()?.map(|run| run.manifest);
        let stored_seed = continued.as_ref().map(|stored| stored.settings.seed);
        let seed = self.run.seed.or(stored_seed).unwrap_or_else(seed::draw);
        let (openings, book) = self.openings.choose(self.conditions.size, seed)?;
        let settings = Settings {
            kind,
            seed,
            pairs_share_seeds: continued.is_none_or(|stored| stored.settings.pairs_share_seeds),
            rounds: self.run.rounds.or(usual_rounds),
            openings,
            keep_going: self.running.keep_going,
            max_forfeits: self.running.max_forfeits,
            record_moves: self.run.record_moves,
            anonymize: self.run.anonymize,
            conditions: self.conditions.clone(),
            capacity: self.running.capacity(),
        };
        settings.check()?;
        Ok((settings, book))
    }

    pub fn continued_folder(&self) -> Option<&Path> {
        self.run.out.as_deref().filter(|out| self.run.carry_on && Run::exists_in(out))
    }

    /// Starts `manifest` in a new folder or, under `--continue`, carries on the same run in `--out`.
    /// `source` says where the bots came from.
    pub fn plan(&self, mut manifest: Manifest, book: Option<Book>, source: &str) -> Result<Plan> {
        manifest.settings.check_bot_count(manifest.bots.len())?;
        manifest.key.clone_from(&self.key);
        let changed_files = self.running.changed_files(ChangedFiles::Refuse);
        let Some(out) = self.continued_folder() else {
            let folder = LiveFolder::create(self.run.out.as_deref())?;
            introduce(&manifest, source)?;
            return Ok(Plan { folder, manifest, stored: None, book, changed_files });
        };
        let (folder, stored) = LiveFolder::open(out)?;
        let settings = &mut manifest.settings;
        settings.rounds = self.run.rounds.or(stored.settings.rounds);
        settings.max_forfeits = settings.max_forfeits.or(stored.settings.max_forfeits);
        let other_shard =
            (settings.shard() != stored.settings.shard()).then(|| "--shard".to_owned());

        if let Some(difference) = manifest.difference_from(&stored).or(other_shard) {
            refuse!(
                "{} holds another run, which differs in its {difference}. Choose another --out.",
                out.display()
            );
        }
        Ok(Plan { folder, manifest, stored: Some(stored), book: None, changed_files })
    }
}

pub fn introduce(manifest: &Manifest, source: &str) -> Result<()> {
    manifest.skipped.iter().for_each(|skipped| console::note(format!("Skipped {skipped}")));
    let roster = summary::roster(manifest, source, &dunce::canonicalize(".")?);
    console::say(format!("{roster}\n{}", summary::terms(manifest)))
}
