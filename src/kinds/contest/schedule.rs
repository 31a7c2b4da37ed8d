//! Plans a Swiss or knockout tournament, by passing each call to the planner for its format.

use anyhow::Result;

use super::knockout::KnockoutPlanner;
use super::matches::{ContestResults, MatchHistory};
use super::settings::{ContestFormat, ContestSettings};
use super::swiss::SwissPlanner;
use crate::base::error::refuse;
use crate::game::BotId;
use crate::game::record::GameResult;
use crate::runner::{GamePair, StagePairingPlanner};
use crate::store::Manifest;

/// The planner of a tournament that is played in stages: either a Swiss or a knockout.
pub enum ContestPlanner {
    Swiss(SwissPlanner),
    Knockout(KnockoutPlanner),
}

impl ContestPlanner {
    pub fn new(contest: &ContestSettings, manifest: &Manifest) -> Result<ContestPlanner> {
        let mut seeded = contest.seeding.clone();
        seeded.sort();
        if !seeded.into_iter().eq(BotId::all(manifest.bots.len())) {
            refuse!(
                "run.json is damaged: its seeding (the bots' starting order) does not list each \
                 bot exactly once. Restore the file from a backup, or start a new run."
            );
        }
        let squares = manifest.settings.conditions.size.squares().len() as u64;
        let matches = MatchHistory::new(contest, manifest.settings.rounds.unwrap_or(1), squares);
        Ok(match contest.system {
            ContestFormat::Swiss { .. } => ContestPlanner::Swiss(SwissPlanner::new(matches)),
            ContestFormat::Knockout => ContestPlanner::Knockout(KnockoutPlanner::new(matches)),
        })
    }

    /// Returns a snapshot of the tournament's matches and standings so far.
    pub fn results(&self) -> ContestResults {
        match self {
            ContestPlanner::Swiss(swiss) => swiss.results(),
            ContestPlanner::Knockout(knockout) => knockout.results(),
        }
    }
}

impl StagePairingPlanner for ContestPlanner {
    fn record_result(&mut self, result: &GameResult) {
        match self {
            ContestPlanner::Swiss(swiss) => swiss.record_result(result),
            ContestPlanner::Knockout(knockout) => knockout.record_result(result),
        }
    }

    fn game_pairs_for_next_stage(&mut self) -> Result<Vec<GamePair>> {
        match self {
            ContestPlanner::Swiss(swiss) => swiss.game_pairs_for_next_stage(),
            ContestPlanner::Knockout(knockout) => knockout.game_pairs_for_next_stage(),
        }
    }

    fn planned_game_count(&self) -> Option<u64> {
        match self {
            ContestPlanner::Swiss(swiss) => swiss.planned_game_count(),
            ContestPlanner::Knockout(knockout) => knockout.planned_game_count(),
        }
    }
}
