//! Plans an event in either format.

use anyhow::Result;

use super::knockout::Knockout;
use super::matches::{Matches, Scoresheet};
use super::settings::{Contest, EventFormat};
use super::swiss::Swiss;
use crate::base::error::refuse;
use crate::game::BotId;
use crate::game::record::GameResult;
use crate::runner::{Pair, Planner};
use crate::store::Manifest;

pub enum EventPlanner {
    Swiss(Swiss),
    Knockout(Knockout),
}

impl EventPlanner {
    pub fn new(contest: &Contest, manifest: &Manifest) -> Result<EventPlanner> {
        let mut seeded = contest.seeding.clone();
        seeded.sort();
        if !seeded.into_iter().eq(BotId::all(manifest.bots.len())) {
            refuse!("the seeding in run.json is not a list of its bots. Put back an earlier copy.");
        }
        let squares = manifest.settings.conditions.size.squares().len() as u64;
        let matches = Matches::new(contest, manifest.settings.rounds.unwrap_or(1), squares);
        Ok(match contest.system {
            EventFormat::Swiss { .. } => EventPlanner::Swiss(Swiss::new(matches)),
            EventFormat::Knockout => EventPlanner::Knockout(Knockout::new(matches)),
        })
    }

    pub fn scoresheet(&self) -> Scoresheet {
        match self {
            EventPlanner::Swiss(swiss) => swiss.scoresheet(),
            EventPlanner::Knockout(knockout) => knockout.scoresheet(),
        }
    }
}

impl Planner for EventPlanner {
    fn learn(&mut self, result: &GameResult) {
        match self {
            EventPlanner::Swiss(swiss) => swiss.learn(result),
            EventPlanner::Knockout(knockout) => knockout.learn(result),
        }
    }

    fn plan(&mut self) -> Result<Vec<Pair>> {
        match self {
            EventPlanner::Swiss(swiss) => swiss.plan(),
            EventPlanner::Knockout(knockout) => knockout.plan(),
        }
    }

    fn planned_games(&self) -> Option<u64> {
        match self {
            EventPlanner::Swiss(swiss) => swiss.planned_games(),
            EventPlanner::Knockout(knockout) => knockout.planned_games(),
        }
    }
}
