//! The kinds of run, each with the settings that only it has.

mod contest;
pub mod grade;
pub mod league;
mod numbering;
pub mod rate;
mod round_robin;
mod tuning;

use anyhow::Result;
use serde::{Deserialize, Serialize};

pub use contest::{Contest, System};
pub use numbering::Numbering;
pub use round_robin::{RoundRobin, Shard};
pub use tuning::{Parameter, Tuning, read_parameters};

use super::settings::Settings;

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    RoundRobin(RoundRobin),
    Contest(Contest),
    Tuning(Tuning),
    League(league::League),
    Grade(grade::Grade),
    Rate(rate::Rate),
}

impl Kind {
    /// What a message calls a run of this kind.
    pub fn name(&self) -> &'static str {
        match self {
            Kind::RoundRobin(_) => "a plain run",
            Kind::Contest(contest) => contest.name(),
            Kind::Tuning(_) => "a tuning",
            Kind::League(_) => "a league",
            Kind::Grade(_) => "a grading",
            Kind::Rate(_) => "a rating",
        }
    }

    pub fn round_robin(&self) -> Option<&RoundRobin> {
        match self {
            Kind::RoundRobin(round_robin) => Some(round_robin),
            _ => None,
        }
    }

    /// Whether more `--rounds` only add games, and change none that has been played.
    pub fn can_be_extended(&self) -> bool {
        match self {
            Kind::RoundRobin(_) | Kind::League(_) | Kind::Grade(_) => true,
            Kind::Contest(_) | Kind::Tuning(_) | Kind::Rate(_) => false,
        }
    }

    pub(super) fn check(&self, settings: &Settings) -> Result<()> {
        match self {
            Kind::RoundRobin(round_robin) => round_robin.check(settings),
            Kind::Contest(contest) => contest.check(settings),
            Kind::Tuning(tuning) => tuning.check(settings),
            Kind::League(league) => league::check_within(league.within),
            Kind::Grade(grade) => grade.check(settings),
            Kind::Rate(rate) => league::check_within(rate.within),
        }
    }

    /// The first setting that would make the two play different games.
    pub(super) fn difference_from(&self, other: &Kind) -> Option<&'static str> {
        match (self, other) {
            (Kind::RoundRobin(ours), Kind::RoundRobin(theirs)) => ours.difference_from(theirs),
            (Kind::Contest(ours), Kind::Contest(theirs)) => ours.difference_from(theirs),
            (Kind::Tuning(ours), Kind::Tuning(theirs)) => ours.difference_from(theirs),
            (Kind::League(_), Kind::League(_)) | (Kind::Grade(_), Kind::Grade(_)) => None,
            (Kind::Rate(ours), Kind::Rate(theirs)) => {
                (ours.within != theirs.within).then_some("--within")
            }
            _ => Some("kind of run"),
        }
    }
}
