//! An event's own settings.

use serde::{Deserialize, Serialize};

use crate::game::BotId;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Contest {
    pub system: EventFormat,
    /// Every bot, the top seed first.
    pub seeding: Vec<BotId>,
    /// Whether a Swiss avoids draws that force a later rematch. Those before format 3 did not.
    #[serde(default)]
    pub looks_ahead: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum EventFormat {
    Swiss { stages: u32 },
    Knockout,
}

impl Contest {
    pub fn stages(&self) -> u32 {
        match self.system {
            EventFormat::Swiss { stages } => stages,
            EventFormat::Knockout => self.seeding.len().next_power_of_two().ilog2(),
        }
    }
}
