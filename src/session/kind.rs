//! Defines [`RunKind`], the trait that each kind of run (a league, a grading and so on) implements,
//! and the registry in which other code looks a kind up.

use std::any::Any;
use std::ops::RangeInclusive;
use std::path::Path;

use anyhow::Result;
use clap::{ArgMatches, Args, Parser};
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::status::ExitStatus;
use crate::base::error::{bad_input, refuse};
use crate::base::toml_file::TomlFile;
use crate::bots::Bot;
use crate::bots::roster::Roster;
use crate::classes::anonymity::Pseudonymizer;
use crate::report::{ResultsForReportConstructor, RunResultsForReport};
use crate::runner::{RunResultsView, RunState, Scheduler, StoredGamesReader};
use crate::store::settings::{MAX_BOTS, RunKindSettings};
use crate::store::{GamesFileSummary, LockedRunFolder, Manifest, Run, RunKindProperties, Settings};

/// A kind of run, such as a league or a grading. The trait is implemented by the type that holds
/// the settings specific to that kind.
pub trait RunKind: Serialize + DeserializeOwned {
    /// The key under which `run.json` stores this kind's settings.
    const SETTINGS_KEY: &str;
    /// The kind of run as messages name it, such as "a league".
    const NAME: &str;
    /// How many bots a run of this kind may have.
    const ALLOWED_BOT_COUNT: RangeInclusive<usize> = 2..=MAX_BOTS;
    type Scheduler: Scheduler;

    /// Returns how many of the run's bots count towards this kind's limit on the number of bots.
    fn bot_count_for_limit_check(&self, manifest: &Manifest) -> usize {
        manifest.bots.len()
    }

    /// Returns an error if the run's general settings do not suit this kind of run. It is called
    /// before any bot is examined.
    fn check_settings(&self, _: &Settings) -> Result<()> {
        Ok(())
    }

    /// Returns the properties of the run that the runner and the store need to know.
    fn run_kind_properties(&self, manifest: &Manifest) -> Result<RunKindProperties>;

    /// Compares two runs' settings for this kind of run. Returns the name of the first setting
    /// whose values differ in a way that changes the games, or `None` if there is no such setting.
    fn first_differing_setting(&self, _: &Self) -> Option<&'static str> {
        None
    }

    /// Creates the run's scheduler, and gives it the stored games in `history`.
    fn scheduler(self, manifest: &Manifest, history: StoredGamesReader) -> Result<Self::Scheduler>;

    /// Returns a copy of the results that the run's scheduler holds so far, from which the report
    /// is built.
    fn results_for_report(scheduler: &Self::Scheduler) -> Box<dyn RunResultsForReport>;

    /// Returns the bots to enter when the user names this stored run's folder in place of a bot.
    /// Most kinds of run do not support that, and return `None`.
    fn bots_from_stored_run(_: &Run) -> Result<Option<Roster>> {
        Ok(None)
    }

    /// Replaces people's names in this kind's settings with pseudonyms. The bots that are passed in
    /// have their pseudonyms already.
    fn anonymize(&mut self, _: &[Bot], _: &mut Pseudonymizer) -> Result<()> {
        Ok(())
    }
}

/// The arguments of a subcommand that starts a kind of run.
pub trait RunKindSubcommand: Parser {
    fn run(self, kinds: RunKindRegistry) -> Result<ExitStatus>;
}

/// The functions of one [`RunKind`] with its type erased, so that all kinds fit in one list.
pub struct RegisteredRunKind {
    key: &'static str,
    rules: fn(&Manifest) -> Result<RunKindProperties>,
    scheduler: fn(&Manifest, StoredGamesReader) -> Result<Box<dyn Scheduler>>,
    pub presenter: ResultsForReportConstructor,
    /// Returns the kind's settings with pseudonyms in place of people's names.
    pub anonymized_settings: fn(&Manifest, &mut Pseudonymizer) -> Result<RunKindSettings>,
    /// Returns the bots to enter when the user names a stored run's folder in place of a bot.
    pub bots_from_stored_run: fn(&Run) -> Result<Option<Roster>>,
    pub command: Option<TypeErasedSubcommand>,
    pub options: Option<RunKindOptionGroup>,
}

/// A [`RunKindSubcommand`] with its type erased: functions that define and run the subcommand.
pub struct TypeErasedSubcommand {
    pub definition: fn() -> clap::Command,
    pub run: fn(&ArgMatches, RunKindRegistry) -> Result<ExitStatus>,
}

/// The flags that are specific to one kind of run, which can also be keys of `referee.toml`.
pub struct RunKindOptionGroup {
    pub add_flags: fn(clap::Command) -> clap::Command,
    /// Returns an error if a config file has an invalid value for one of these options.
    pub check: fn(&TomlFile) -> Result<()>,
}

impl RegisteredRunKind {
    pub const fn from_type<K: RunKind>() -> RegisteredRunKind {
        RegisteredRunKind {
            key: K::SETTINGS_KEY,
            rules: validated_run_kind_properties::<K>,
            scheduler: |manifest, history| {
                Ok(Box::new(manifest.settings.kind.read::<K>()?.scheduler(manifest, history)?))
            },
            presenter: |scheduler| {
                K::results_for_report(
                    (scheduler as &dyn Any).downcast_ref().expect("the kind's own scheduler"),
                )
            },
            anonymized_settings: |manifest, namer| {
                let mut kind: K = manifest.settings.kind.read()?;
                kind.anonymize(&manifest.bots, namer)?;
                serialize_run_kind_settings(&kind)
            },
            bots_from_stored_run: K::bots_from_stored_run,
            command: None,
            options: None,
        }
    }

    pub const fn with_subcommand<C: RunKindSubcommand>(self) -> RegisteredRunKind {
        let run = |matches: &ArgMatches, kinds| C::from_arg_matches(matches)?.run(kinds);
        RegisteredRunKind {
            command: Some(TypeErasedSubcommand { definition: C::command, run }),
            ..self
        }
    }

    pub const fn with_cli_options<O: Args + DeserializeOwned>(self) -> RegisteredRunKind {
        let check = |file: &TomlFile| file.parse::<O>().map(drop);
        RegisteredRunKind {
            options: Some(RunKindOptionGroup { add_flags: O::augment_args, check }),
            ..self
        }
    }
}

/// Checks the run's settings and its number of bots against the kind `K`, and returns its rules.
fn validated_run_kind_properties<K: RunKind>(manifest: &Manifest) -> Result<RunKindProperties> {
    let kind: K = manifest.settings.kind.read()?;
    kind.check_settings(&manifest.settings)?;
    let bots = kind.bot_count_for_limit_check(manifest);
    if !K::ALLOWED_BOT_COUNT.contains(&bots) {
        let (fewest, most) = K::ALLOWED_BOT_COUNT.into_inner();
        refuse!(
            "a run takes from {fewest} to {most} bots, and this one has {bots}. Change the number of bots, or split them over several runs."
        );
    }
    Ok(RunKindProperties { kind_name: K::NAME, ..kind.run_kind_properties(manifest)? })
}

/// Returns the manifest's settings for the kind `K`, or `None` if the run is of another kind.
pub fn read_run_kind_settings<K: RunKind>(manifest: &Manifest) -> Result<Option<K>> {
    let stored = &manifest.settings.kind;
    (stored.run_kind_key() == K::SETTINGS_KEY).then(|| stored.read()).transpose()
}

/// Converts a kind's settings to the form in which `run.json` stores them.
pub fn serialize_run_kind_settings<K: RunKind>(kind: &K) -> Result<RunKindSettings> {
    RunKindSettings::new(K::SETTINGS_KEY, kind)
}

/// The registry of all kinds of run.
#[derive(Clone, Copy)]
pub struct RunKindRegistry(pub &'static [RegisteredRunKind]);

impl RunKindRegistry {
    /// Returns the registry's entry for the kind of run that `manifest` describes.
    pub fn find_run_kind(self, manifest: &Manifest) -> Result<&'static RegisteredRunKind> {
        let key = manifest.settings.kind.run_kind_key();
        self.0.iter().find(|entry| entry.key == key).ok_or_else(|| {
            bad_input!(
                "this version of the referee knows no kind of run called `{key}`. A newer \
                 version may be able to read it"
            )
        })
    }

    pub fn run_kind_properties(self, manifest: &Manifest) -> Result<RunKindProperties> {
        (self.find_run_kind(manifest)?.rules)(manifest)
    }

    pub fn scheduler(
        self,
        manifest: &Manifest,
        history: StoredGamesReader,
    ) -> Result<Box<dyn Scheduler>> {
        (self.find_run_kind(manifest)?.scheduler)(manifest, history)
    }

    /// Opens the run in `folder` for reading.
    pub fn open_run(self, folder: &Path) -> Result<Run> {
        Run::open(folder, &|manifest| self.run_kind_properties(manifest))
    }

    /// Opens and locks the run in `folder`, so that more games can be played in it.
    pub fn lock_run(self, folder: &Path) -> Result<(LockedRunFolder, Manifest)> {
        LockedRunFolder::open(folder, &|manifest| self.run_kind_properties(manifest))
    }

    /// Builds the tally and the scheduler of `run` from its stored games.
    pub fn read_run_state(self, run: &Run) -> Result<(RunState, GamesFileSummary)> {
        RunState::read(run, &|manifest, history| self.scheduler(manifest, history))
    }

    pub fn results_for_report(self, view: RunResultsView) -> Result<Box<dyn RunResultsForReport>> {
        Ok((self.find_run_kind(&view.run.manifest)?.presenter)(&**view.scheduler.lock()))
    }
}
