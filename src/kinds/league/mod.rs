//! Implements a league: a long-running rating list that new bots and new versions of bots can join
//! at any time.

mod best;
mod by_version;
mod command;
mod entries;
mod presentation;
mod register;
mod schedule;
mod settings;

use std::ops::RangeInclusive;

use anyhow::Result;

use crate::bots::Bot;
use crate::classes::anonymity::Namer;
use crate::game::BotId;
use crate::report::Presentation;
use crate::results::precision::check_within;
use crate::runner::{History, Stages};
use crate::session::{Kind, KindEntry};
use crate::store::{Manifest, Rules, Settings};
use schedule::Organiser;
use settings::{League, MOST_VERSIONS};

/// The entry for leagues in the list of kinds of run.
pub const ENTRY: KindEntry = KindEntry::of::<League>().with_command::<command::Arguments>();

impl Kind for League {
    const KEY: &str = "league";
    const NAME: &str = "a league";
    const BOTS: RangeInclusive<usize> = 2..=MOST_VERSIONS;
    type Scheduler = Stages<Organiser>;

    fn check(&self, _: &Settings) -> Result<()> {
        check_within(self.within)
    }

    fn rules(&self, manifest: &Manifest) -> Result<Rules> {
        Ok(Rules {
            terms: presentation::terms(self, manifest),
            can_be_extended: true,
            free_to_forfeit: BotId::all(manifest.bots.len())
                .filter(|&bot| !self.is_latest(bot))
                .collect(),
            // Bots are not started for a trial before the first game. Each was tried when it
            // joined, and starting hundreds of old versions would take a long time.
            tries_bots_first: false,
            ..Rules::default()
        })
    }

    fn scheduler(self, manifest: &Manifest, history: History) -> Result<Self::Scheduler> {
        schedule::scheduler(self, manifest, history)
    }

    fn anonymize(&mut self, bots: &[Bot], _: &mut Namer) -> Result<()> {
        for line in &mut self.lines {
            line.name = line
                .versions
                .iter()
                .min()
                .map(|&first| bots[first.0].name.clone())
                .unwrap_or_default();
        }
        Ok(())
    }

    fn presentation(stages: &Self::Scheduler) -> Box<dyn Presentation> {
        Box::new(stages.planner.state.clone())
    }
}
