//! Defines the settings that only a Swiss or knockout tournament has.

use serde::{Deserialize, Serialize};

use crate::game::BotId;

/// The settings of a Swiss or knockout tournament.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ContestSettings {
    pub system: ContestFormat,
    /// Every bot in seeding order, with the top seed first.
    pub seeding: Vec<BotId>,
    /// Whether a Swiss tournament avoids pairings that would force a rematch in a later stage. It
    /// is false for runs begun before format 3 of the run folder.
    #[serde(default)]
    pub looks_ahead: bool,
}

/// The format of a tournament that is played in stages: Swiss or knockout.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ContestFormat {
    Swiss { stages: u32 },
    Knockout,
}

impl ContestSettings {
    /// Returns the number of stages in the tournament.
    pub fn stage_count(&self) -> u32 {
        match self.system {
            ContestFormat::Swiss { stages } => stages,
            ContestFormat::Knockout => self.seeding.len().next_power_of_two().ilog2(),
        }
    }
}
