//! A Swiss or a knockout: matches between seeded bots, stage by stage.

use anyhow::Result;
use serde::{Deserialize, Serialize};

use crate::base::error::refuse;
use crate::game::BotId;
use crate::results::settings::Settings;

const MOST_STAGES: u32 = 1000;
const LONGEST_MATCH: u64 = 10_000;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Contest {
    pub system: System,
    /// Every bot, the top seed first.
    pub seeding: Vec<BotId>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum System {
    Swiss { stages: u32 },
    Knockout,
}

impl Contest {
    pub fn name(&self) -> &'static str {
        match self.system {
            System::Swiss { .. } => "a Swiss",
            System::Knockout => "a knockout",
        }
    }

    pub fn stages(&self) -> u32 {
        match self.system {
            System::Swiss { stages } => stages,
            System::Knockout => self.seeding.len().next_power_of_two().ilog2(),
        }
    }

    pub(super) fn check(&self, settings: &Settings) -> Result<()> {
        if matches!(self.system, System::Swiss { stages } if !(1..=MOST_STAGES).contains(&stages)) {
            refuse!("--swiss takes from 1 to {MOST_STAGES} stages. Try --swiss 5.");
        }
        if settings.rounds.is_none_or(|rounds| rounds > LONGEST_MATCH) {
            refuse!("a match can be at most {LONGEST_MATCH} pairs of games. Lower --rounds.");
        }
        Ok(())
    }

    pub(super) fn difference_from(&self, other: &Contest) -> Option<&'static str> {
        let system = (self.system != other.system).then_some("--swiss or --knockout");
        system.or((self.seeding != other.seeding).then_some("seeding"))
    }
}
