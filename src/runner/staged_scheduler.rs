//! Schedules runs that are played in stages, where the games of each stage depend on the results of
//! the earlier stages.
//!
//! A [`StagePairingPlanner`] chooses each stage's games, and [`StagedScheduler`] turns the planner
//! into a [`Scheduler`].

use std::collections::BTreeMap;

use anyhow::Result;

use super::scheduler::{NextGame, PlannedGame, Scheduler};
use crate::base::error::refuse;
use crate::game::record::{GameRecord, GameResult};
use crate::game::{BotId, ScheduledGame};
use crate::othello::{ByColor, Color};
use crate::store::rules::BotParameterValues;
use crate::store::settings::RunKindSettings;

/// A pair of games from the same opening, with the colours swapped. `bots[0]` is Black in the first
/// game.
#[derive(Clone, Debug)]
pub struct GamePair {
    pub round: u64,
    pub bots: [BotId; 2],
    /// The parameter values for each bot, in the same order as `bots`.
    pub values: [Option<BotParameterValues>; 2],
}

impl GamePair {
    pub fn new(round: u64, bots: [BotId; 2]) -> GamePair {
        GamePair { round, bots, values: [None, None] }
    }
}

/// A strategy that chooses each stage's pairs of games from the results of the earlier stages.
///
/// The methods `planned_game_count`, `may_bot_still_play` and `settings_to_save` mean the same as
/// in [`Scheduler`].
pub trait StagePairingPlanner: Send + 'static {
    /// Gives the planner the result of a game. Results are given in the order of the games'
    /// numbers.
    fn record_result(&mut self, result: &GameResult);

    /// Returns the pairs of the next stage, or an empty list when the run is over. Pairs between
    /// the same bots should be adjacent, so that a worker can take them together.
    fn game_pairs_for_next_stage(&mut self) -> Result<Vec<GamePair>>;

    fn planned_game_count(&self) -> Option<u64> {
        None
    }

    fn may_bot_still_play(&self, _: BotId) -> bool {
        true
    }

    fn settings_to_save(&self) -> Option<RunKindSettings> {
        None
    }
}

/// A [`Scheduler`] that hands out the games of a [`StagePairingPlanner`] one stage at a time. The
/// next stage is planned once every game of the current stage has a result.
pub struct StagedScheduler<P> {
    pub planner: P,
    next_game_number: u64,
    stage_games: Vec<PlannedGame>,
    games_handed_out: usize,
    /// The number of games, counted from the start of the stage, whose results the planner has been
    /// given.
    results_delivered: usize,
    /// The results that have not been given to the planner yet, by game number.
    pending_results: BTreeMap<u64, GameResult>,
}

impl<P: StagePairingPlanner> StagedScheduler<P> {
    /// Plans the first stage, whose games are numbered from `first_number`.
    pub fn new(planner: P, first_number: u64) -> Result<StagedScheduler<P>> {
        let mut stages = StagedScheduler {
            planner,
            next_game_number: first_number,
            stage_games: Vec::new(),
            games_handed_out: 0,
            results_delivered: 0,
            pending_results: BTreeMap::new(),
        };
        stages.queue_games_of_next_stage()?;
        Ok(stages)
    }

    /// Records a result, and passes the results that are next in order to the planner. When a stage
    /// is complete, the next stage is planned. Fails if a result is not for the game that was
    /// planned under its number.
    pub fn add_result(&mut self, result: GameResult) -> Result<()> {
        self.pending_results.insert(result.fixture.number, result);
        while let Some(planned) =
            self.stage_games.get(self.results_delivered).map(|game| game.fixture)
            && let Some(result) = self.pending_results.remove(&planned.number)
        {
            if result.fixture != planned {
                refuse!(
                    "game {} in games.csv is not the game that should follow from the earlier \
                     results. Restore games.csv as the referee wrote it, or delete that game's \
                     row and all later rows.",
                    planned.number
                );
            }
            self.planner.record_result(&result);
            self.results_delivered += 1;
            self.games_handed_out = self.games_handed_out.max(self.results_delivered);
            if self.results_delivered == self.stage_games.len() {
                self.queue_games_of_next_stage()?;
            }
        }
        Ok(())
    }

    /// Asks the planner for the next stage's pairs, and turns each pair into two numbered games.
    fn queue_games_of_next_stage(&mut self) -> Result<()> {
        self.stage_games.clear();
        for GamePair { round, bots, values } in self.planner.game_pairs_for_next_stage()? {
            for color in Color::BOTH {
                // The bots' random seeds are derived from `seed_key`. It is the round and not the
                // game's number, so that a game does not depend on how many games other bots played
                // before it.
                let fixture = ScheduledGame {
                    number: self.next_game_number,
                    round,
                    bots: ByColor::from_own_and_opponent_values(color, bots[0], bots[1]),
                    seed_key: round,
                };
                let values = ByColor::from_own_and_opponent_values(
                    color,
                    values[0].clone(),
                    values[1].clone(),
                );
                self.stage_games.push(PlannedGame { fixture, values });
                self.next_game_number += 1;
            }
        }
        (self.games_handed_out, self.results_delivered) = (0, 0);
        Ok(())
    }
}

impl<P: StagePairingPlanner> Scheduler for StagedScheduler<P> {
    fn record_result(&mut self, record: &GameRecord) -> Result<()> {
        self.add_result(record.result())
    }

    fn next_game(&mut self) -> NextGame {
        while let Some(game) = self.stage_games.get(self.games_handed_out) {
            self.games_handed_out += 1;
            if !self.pending_results.contains_key(&game.fixture.number) {
                return NextGame::Play(game.clone());
            }
        }
        if self.is_done() { NextGame::Done } else { NextGame::Wait }
    }

    fn ready_game_count(&self) -> u64 {
        (self.stage_games.len() - self.games_handed_out) as u64
    }

    fn is_done(&self) -> bool {
        self.stage_games.is_empty()
    }

    fn planned_game_count(&self) -> Option<u64> {
        self.planner.planned_game_count()
    }

    fn may_bot_still_play(&self, bot: BotId) -> bool {
        self.planner.may_bot_still_play(bot)
    }

    fn settings_to_save(&self) -> Option<RunKindSettings> {
        self.planner.settings_to_save()
    }
}
