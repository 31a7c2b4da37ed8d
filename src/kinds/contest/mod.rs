//! Implements Swiss and knockout tournaments, in which seeded bots play matches stage by stage.

mod bracket;
mod knockout;
mod lookahead;
mod matches;
mod options;
mod presentation;
mod schedule;
mod settings;
mod swiss;
mod swiss_pairing;

use anyhow::Result;

use crate::base::error::refuse;
use crate::report::Presentation;
use crate::runner::{History, Stages};
use crate::session::{Kind, KindEntry};
use crate::store::{Manifest, Rules, Settings};
use schedule::EventPlanner;
use settings::{Contest, EventFormat};

pub use options::ContestOptions;

const MOST_STAGES: u32 = 1000;

const LONGEST_MATCH: u64 = 10_000;

/// The entry for Swiss and knockout tournaments in the list of kinds of run.
pub const ENTRY: KindEntry = KindEntry::of::<Contest>().with_options::<ContestOptions>();

impl Kind for Contest {
    const KEY: &str = "contest";
    const NAME: &str = "a Swiss or a knockout";
    type Scheduler = Stages<EventPlanner>;

    fn check(&self, settings: &Settings) -> Result<()> {
        if matches!(self.system, EventFormat::Swiss { stages } if !(1..=MOST_STAGES).contains(&stages))
        {
            refuse!("--swiss takes from 1 to {MOST_STAGES} stages. Try --swiss 5.");
        }
        if settings.rounds.is_none_or(|rounds| rounds > LONGEST_MATCH) {
            refuse!("a match can be at most {LONGEST_MATCH} pairs of games. Lower --rounds.");
        }
        Ok(())
    }

    fn difference_from(&self, other: &Contest) -> Option<&'static str> {
        let system = (self.system != other.system).then_some("--swiss or --knockout");
        system.or((self.seeding != other.seeding).then_some("seeding"))
    }

    fn rules(&self, manifest: &Manifest) -> Result<Rules> {
        Ok(Rules { terms: presentation::terms(manifest, self), ..Rules::default() })
    }

    fn scheduler(self, manifest: &Manifest, history: History) -> Result<Self::Scheduler> {
        history.replayed_to(Stages::new(EventPlanner::new(&self, manifest)?, 1)?)
    }

    fn presentation(stages: &Self::Scheduler) -> Box<dyn Presentation> {
        Box::new(stages.planner.scoresheet())
    }
}
