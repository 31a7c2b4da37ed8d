//! Plans a Swiss or knockout tournament, by passing each call to the planner for its format.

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

/// The planner of a tournament that is played in stages: either a Swiss or a knockout.
pub enum EventPlanner {
    Swiss(Swiss),
    Knockout(Knockout),
}

impl EventPlanner {
    pub fn new(contest: &Contest, manifest: &Manifest) -> Result<EventPlanner> {
        let mut seeded = contest.seeding.clone();
        seeded.sort();
        if !seeded.into_iter().eq(BotId::all(manifest.bots.len())) {
            refuse!(
                "run.json is damaged: its seeding does not list each of its bots once. Restore an earlier copy of the file."
            );
        }
        let squares = manifest.settings.conditions.size.squares().len() as u64;
        let matches = Matches::new(contest, manifest.settings.rounds.unwrap_or(1), squares);
        Ok(match contest.system {
            EventFormat::Swiss { .. } => EventPlanner::Swiss(Swiss::new(matches)),
            EventFormat::Knockout => EventPlanner::Knockout(Knockout::new(matches)),
        })
    }

    /// Returns a snapshot of the tournament's matches and standings so far.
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
