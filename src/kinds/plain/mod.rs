//! Implements the default kind of run: a round robin with a fixed list of games. It can be split
//! into shards, or ended early by a sequential probability ratio test (SPRT).

mod command;
pub mod merge;
mod numbering;
mod options;
mod presentation;
mod schedule;
mod settings;
mod verdict;

use std::sync::Arc;

use anyhow::Result;

use crate::base::error::refuse;
use crate::report::Presentation;
use crate::runner::History;
use crate::session::{Kind, KindEntry};
use crate::store::settings::MOST_ROUNDS;
use crate::store::{Manifest, Rules, Settings};
use numbering::Numbering;
use options::PairingOptions;
use presentation::terms;
use schedule::RoundRobin;
use settings::{Plain, check_sprt};

pub use command::Arguments;

/// The entry for round-robin runs in the list of kinds of run.
pub const ENTRY: KindEntry = KindEntry::of::<Plain>().with_options::<PairingOptions>();

impl Kind for Plain {
    const KEY: &str = "round_robin";
    const NAME: &str = "a plain run";
    type Scheduler = RoundRobin;

    fn check(&self, settings: &Settings) -> Result<()> {
        let Some(sprt) = &self.sprt else { return Ok(()) };
        check_sprt(sprt)?;
        if self.shard.is_some() && settings.rounds.is_none() {
            refuse!(
                "a shard sees only some of the games and cannot tell when --sprt is decided, so it needs a limit on its rounds. Add one, as in --rounds 10000."
            );
        }
        if settings.keep_going {
            refuse!("--sprt cannot judge a bot that does not start. Drop --keep-going.");
        }
        Ok(())
    }

    fn rules(&self, manifest: &Manifest) -> Result<Rules> {
        let bots = manifest.bots.len();
        if self.sprt.is_some() && bots != 2 {
            refuse!(
                "--sprt compares exactly two bots, and {bots} are entered. Name the new bot, then the old one."
            );
        }
        let numbering = Numbering::new(self, manifest);
        Ok(Rules {
            terms: terms(self, &numbering, &manifest.settings),
            can_be_extended: true,
            last_round: manifest.settings.rounds.unwrap_or(MOST_ROUNDS),
            fixtures: Some(Arc::new(numbering)),
            deciding_test: self.deciding_test(),
            remark: self.shard.map(|shard| format!("shard {shard}")),
            ..Rules::default()
        })
    }

    fn difference_from(&self, other: &Plain) -> Option<&'static str> {
        self.difference_but_shard(other).or((self.shard != other.shard).then_some("--shard"))
    }

    fn scheduler(self, manifest: &Manifest, history: History) -> Result<RoundRobin> {
        history.replayed_to(RoundRobin::new(self, manifest))
    }

    fn presentation(scheduler: &RoundRobin) -> Box<dyn Presentation> {
        Box::new(scheduler.plain)
    }
}
