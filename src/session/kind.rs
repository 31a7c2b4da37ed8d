//! What a kind of run supplies, and the list through which everything else finds it.

use std::any::Any;
use std::ops::RangeInclusive;
use std::path::Path;

use anyhow::Result;
use clap::{ArgMatches, Args, Parser};
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::status::Status;
use crate::base::error::{bad_input, refuse};
use crate::base::toml_file::TomlFile;
use crate::bots::Bot;
use crate::bots::roster::Roster;
use crate::classes::anonymity::Namer;
use crate::report::{Presentation, Presenter};
use crate::runner::{History, Ledger, Scheduler, View};
use crate::store::settings::{KindSettings, MOST_BOTS};
use crate::store::{GamesRead, LiveFolder, Manifest, Rules, Run, Settings};

/// The settings that only one kind of run has.
pub trait Kind: Serialize + DeserializeOwned {
    /// What `run.json` keeps them under.
    const KEY: &str;
    /// What a message calls such a run, as in "a league".
    const NAME: &str;
    const BOTS: RangeInclusive<usize> = 2..=MOST_BOTS;
    type Scheduler: Scheduler;

    /// How many of the run's bots count against `BOTS`.
    fn counted_bots(&self, manifest: &Manifest) -> usize {
        manifest.bots.len()
    }

    /// Refuses settings that it cannot go with. No bot has been looked at yet.
    fn check(&self, _: &Settings) -> Result<()> {
        Ok(())
    }

    fn rules(&self, manifest: &Manifest) -> Result<Rules>;

    /// The first setting that would make the two play different games.
    fn difference_from(&self, _: &Self) -> Option<&'static str> {
        None
    }

    fn scheduler(self, manifest: &Manifest, history: History) -> Result<Self::Scheduler>;

    fn presentation(scheduler: &Self::Scheduler) -> Box<dyn Presentation>;

    /// The bots that a stored run gives when its folder is named as a bot. Most kinds give none.
    fn roster(_: &Run) -> Result<Option<Roster>> {
        Ok(None)
    }

    /// Takes people's names out of the settings. The bots have their pseudonyms already.
    fn anonymize(&mut self, _: &[Bot], _: &mut Namer) -> Result<()> {
        Ok(())
    }
}

/// The arguments of a subcommand that starts a kind of run.
pub trait KindCommand: Parser {
    fn run(self, kinds: Kinds) -> Result<Status>;
}

/// A [`Kind`] with its type left behind.
pub struct KindEntry {
    key: &'static str,
    rules: fn(&Manifest) -> Result<Rules>,
    scheduler: fn(&Manifest, History) -> Result<Box<dyn Scheduler>>,
    pub presenter: Presenter,
    pub anonymized: fn(&Manifest, &mut Namer) -> Result<KindSettings>,
    pub roster: fn(&Run) -> Result<Option<Roster>>,
    pub command: Option<ErasedCommand>,
    pub options: Option<OptionGroup>,
}

pub struct ErasedCommand {
    pub flags: fn() -> clap::Command,
    pub run: fn(&ArgMatches, Kinds) -> Result<Status>,
}

/// Flags that can also be keys of `referee.toml`.
pub struct OptionGroup {
    pub add_flags: fn(clap::Command) -> clap::Command,
    pub check: fn(&TomlFile) -> Result<()>,
}

impl KindEntry {
    pub const fn of<K: Kind>() -> KindEntry {
        KindEntry {
            key: K::KEY,
            rules: checked_rules::<K>,
            scheduler: |manifest, history| {
                Ok(Box::new(manifest.settings.kind.read::<K>()?.scheduler(manifest, history)?))
            },
            presenter: |scheduler| {
                K::presentation(
                    (scheduler as &dyn Any).downcast_ref().expect("the kind's own scheduler"),
                )
            },
            anonymized: |manifest, namer| {
                let mut kind: K = manifest.settings.kind.read()?;
                kind.anonymize(&manifest.bots, namer)?;
                to_store(&kind)
            },
            roster: K::roster,
            command: None,
            options: None,
        }
    }

    pub const fn with_command<C: KindCommand>(self) -> KindEntry {
        let run = |matches: &ArgMatches, kinds| C::from_arg_matches(matches)?.run(kinds);
        KindEntry { command: Some(ErasedCommand { flags: C::command, run }), ..self }
    }

    pub const fn with_options<O: Args + DeserializeOwned>(self) -> KindEntry {
        let check = |file: &TomlFile| file.parse::<O>().map(drop);
        KindEntry { options: Some(OptionGroup { add_flags: O::augment_args, check }), ..self }
    }
}

fn checked_rules<K: Kind>(manifest: &Manifest) -> Result<Rules> {
    let kind: K = manifest.settings.kind.read()?;
    kind.check(&manifest.settings)?;
    let bots = kind.counted_bots(manifest);
    if !K::BOTS.contains(&bots) {
        let (fewest, most) = K::BOTS.into_inner();
        refuse!(
            "a run takes from {fewest} to {most} bots, and this one has {bots}. Split the field."
        );
    }
    Ok(Rules { name: K::NAME, ..kind.rules(manifest)? })
}

/// `None` if the run is of another kind.
pub fn kind_of<K: Kind>(manifest: &Manifest) -> Result<Option<K>> {
    let stored = &manifest.settings.kind;
    (stored.key() == K::KEY).then(|| stored.read()).transpose()
}

pub fn to_store<K: Kind>(kind: &K) -> Result<KindSettings> {
    KindSettings::new(K::KEY, kind)
}

/// Every kind of run that there is.
#[derive(Clone, Copy)]
pub struct Kinds(pub &'static [KindEntry]);

impl Kinds {
    pub fn of(self, manifest: &Manifest) -> Result<&'static KindEntry> {
        let key = manifest.settings.kind.key();
        self.0
            .iter()
            .find(|entry| entry.key == key)
            .ok_or_else(|| bad_input!("no kind of run is called `{key}`"))
    }

    pub fn rules(self, manifest: &Manifest) -> Result<Rules> {
        (self.of(manifest)?.rules)(manifest)
    }

    pub fn scheduler(self, manifest: &Manifest, history: History) -> Result<Box<dyn Scheduler>> {
        (self.of(manifest)?.scheduler)(manifest, history)
    }

    /// Opens a run to read it.
    pub fn open(self, folder: &Path) -> Result<Run> {
        Run::open(folder, &|manifest| self.rules(manifest))
    }

    /// Opens a run to play on in it.
    pub fn lock(self, folder: &Path) -> Result<(LiveFolder, Manifest)> {
        LiveFolder::open(folder, &|manifest| self.rules(manifest))
    }

    pub fn read(self, run: &Run) -> Result<(Ledger, GamesRead)> {
        Ledger::read(run, &|manifest, history| self.scheduler(manifest, history))
    }

    pub fn presentation(self, view: View) -> Result<Box<dyn Presentation>> {
        Ok((self.of(&view.run.manifest)?.presenter)(&**view.scheduler.lock()))
    }
}
