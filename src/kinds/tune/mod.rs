//! Implements tuning. One bot plays against itself with varied parameters, and then the tuned
//! values play a final match against the starting values.

mod command;
mod parameter;
mod presentation;
mod schedule;
mod settings;
mod spsa;

use std::collections::HashSet;
use std::ops::RangeInclusive;

use anyhow::Result;

use crate::base::error::refuse;
use crate::report::Presentation;
use crate::runner::{History, Stages};
use crate::session::{Kind, KindEntry};
use crate::store::{Manifest, Rules, Settings};
use schedule::{Tuner, starting_values};
use settings::Tuning;

const MOST_PAIRS: u64 = 1_000_000;

const MOST_PARAMETERS: usize = 1000;

/// The entry for tuning runs in the list of kinds of run.
pub const ENTRY: KindEntry = KindEntry::of::<Tuning>().with_command::<command::Arguments>();

impl Kind for Tuning {
    const KEY: &str = "tuning";
    const NAME: &str = "a tuning";
    const BOTS: RangeInclusive<usize> = Tuning::SIDES.len()..=Tuning::SIDES.len();
    type Scheduler = Stages<Tuner>;

    fn check(&self, settings: &Settings) -> Result<()> {
        if !(1..=MOST_PARAMETERS).contains(&self.parameters.len()) {
            refuse!(
                "a tuning takes from 1 to {MOST_PARAMETERS} parameters, not {}. Give each as --param NAME=START,MIN,MAX, or in a --params FILE.",
                self.parameters.len()
            );
        }
        let mut names = HashSet::new();
        for parameter in &self.parameters {
            if let Err(problem) = parameter.check() {
                refuse!("{problem}.");
            } else if !names.insert(&parameter.name) {
                refuse!("the parameter {} is given twice. Keep one.", parameter.name);
            }
        }
        let is_in_range = |pairs: u64| (1..=MOST_PAIRS).contains(&pairs);
        if !settings.rounds.is_some_and(is_in_range) || !self.match_rounds.is_none_or(is_in_range) {
            refuse!("a tuning's --rounds and --match-rounds must be from 1 to {MOST_PAIRS}.");
        }
        if self.openings < 2 {
            refuse!(
                "a tuning needs several openings, because the final match uses openings that the tuning did not. Give a higher --opening-plies, or a longer --openings file."
            );
        }
        if settings.keep_going {
            refuse!("a bot that does not start cannot be tuned. Drop --keep-going.");
        }
        Ok(())
    }

    fn difference_from(&self, other: &Tuning) -> Option<&'static str> {
        let what =
            if self.parameters == other.parameters { "--match-rounds" } else { "parameters" };
        ((&self.parameters, self.match_rounds) != (&other.parameters, other.match_rounds))
            .then_some(what)
    }

    fn rules(&self, manifest: &Manifest) -> Result<Rules> {
        Ok(Rules {
            terms: presentation::terms(manifest, self),
            trial_values: Some(starting_values(&self.parameters)),
            hidden_facts: serde_json::to_value((self, manifest.settings.rounds))?,
            ..Rules::default()
        })
    }

    fn scheduler(self, manifest: &Manifest, history: History) -> Result<Self::Scheduler> {
        history.replayed_to(Stages::new(Tuner::new(&self, &manifest.settings), 1)?)
    }

    fn presentation(stages: &Self::Scheduler) -> Box<dyn Presentation> {
        Box::new(stages.planner.progress.clone())
    }
}
