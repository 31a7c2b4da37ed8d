//! Implements the kind of run that rates bots by playing them against the built-in levels.

mod command;
mod presentation;
mod schedule;
mod settings;

use std::ops::RangeInclusive;

use anyhow::Result;

use crate::base::error::refuse;
use crate::report::Presentation;
use crate::report::wording::cap_in_pairs;
use crate::results::precision::check_within;
use crate::results::standings::scale;
use crate::runner::{History, Stages};
use crate::session::{Kind, KindEntry};
use crate::store::settings::MOST_BOTS;
use crate::store::{Manifest, Rules, Settings};
use schedule::Rater;
use settings::Rate;

/// The entry for rating runs in the list of kinds of run.
pub const ENTRY: KindEntry = KindEntry::of::<Rate>().with_command::<command::Arguments>();

impl Kind for Rate {
    const KEY: &str = "rate";
    const NAME: &str = "a rating";
    const BOTS: RangeInclusive<usize> = 1..=MOST_BOTS;
    type Scheduler = Stages<Rater>;

    /// Counts only the user's bots. The built-in levels do not count toward the limit on bots.
    fn counted_bots(&self, _: &Manifest) -> usize {
        self.entered
    }

    fn check(&self, _: &Settings) -> Result<()> {
        check_within(self.within)
    }

    fn rules(&self, manifest: &Manifest) -> Result<Rules> {
        if manifest.bots.len().checked_sub(scale::rungs().len()) != Some(self.entered) {
            refuse!("its list of bots lacks some of the built-in levels that a rating needs");
        }
        let terms = format!(
            "Each bot plays the built-in levels nearest to its strength, until its rating is known to within {} Elo{}",
            self.within,
            cap_in_pairs(&manifest.settings)
        );
        Ok(Rules { terms, entered: Some(self.entered), ..Rules::default() })
    }

    fn difference_from(&self, other: &Rate) -> Option<&'static str> {
        (self.within != other.within).then_some("--within")
    }

    fn scheduler(self, manifest: &Manifest, history: History) -> Result<Self::Scheduler> {
        history.replayed_to(Stages::new(Rater::new(self, manifest), 1)?)
    }

    fn presentation(stages: &Self::Scheduler) -> Box<dyn Presentation> {
        Box::new(stages.planner.found.clone())
    }
}
