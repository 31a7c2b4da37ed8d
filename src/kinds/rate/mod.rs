//! A run that rates bots against the levels.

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

pub const ENTRY: KindEntry = KindEntry::of::<Rate>().with_command::<command::Arguments>();

impl Kind for Rate {
    const KEY: &str = "rate";
    const NAME: &str = "a rating";
    const BOTS: RangeInclusive<usize> = 1..=MOST_BOTS;
    type Scheduler = Stages<Rater>;

    /// The levels come on top.
    fn counted_bots(&self, _: &Manifest) -> usize {
        self.entered
    }

    fn check(&self, _: &Settings) -> Result<()> {
        check_within(self.within)
    }

    fn rules(&self, manifest: &Manifest) -> Result<Rules> {
        if manifest.bots.len().checked_sub(scale::rungs().len()) != Some(self.entered) {
            refuse!("it lacks some of the levels");
        }
        let terms = format!(
            "Against the nearest levels, until each rating is known to within {}{}",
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
