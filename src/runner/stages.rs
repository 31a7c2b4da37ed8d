//! Schedules runs that are played in stages, where the games of each stage depend on the results of
//! the earlier stages.
//!
//! A [`Planner`] chooses each stage's games, and [`Stages`] turns the planner into a [`Scheduler`].

use std::collections::BTreeMap;

use anyhow::Result;

use super::scheduler::{Next, PlannedGame, Scheduler};
use crate::base::error::refuse;
use crate::game::record::{GameResult, Record};
use crate::game::{BotId, Fixture};
use crate::othello::{ByColor, Color};
use crate::store::rules::Values;
use crate::store::settings::KindSettings;

/// A pair of games from the same opening, with the colours swapped. `bots[0]` is Black in the first
/// game.
#[derive(Clone, Debug)]
pub struct Pair {
    pub round: u64,
    pub bots: [BotId; 2],
    /// The parameter values for each bot, in the same order as `bots`.
    pub values: [Option<Values>; 2],
}

impl Pair {
    pub fn new(round: u64, bots: [BotId; 2]) -> Pair {
        Pair { round, bots, values: [None, None] }
    }
}

/// A strategy that chooses each stage's pairs of games from the results of the earlier stages.
///
/// The methods `planned_games`, `may_play` and `bookmark` mean the same as in [`Scheduler`].
pub trait Planner: Send + 'static {
    /// Gives the planner the result of a game. Results are given in the order of the games'
    /// numbers.
    fn learn(&mut self, result: &GameResult);

    /// Returns the pairs of the next stage, or an empty list when the run is over. Pairs between
    /// the same bots should be adjacent, so that a worker can take them together.
    fn plan(&mut self) -> Result<Vec<Pair>>;

    fn planned_games(&self) -> Option<u64> {
        None
    }

    fn may_play(&self, _: BotId) -> bool {
        true
    }

    fn bookmark(&self) -> Option<KindSettings> {
        None
    }
}

/// A [`Scheduler`] that hands out the games of a [`Planner`] one stage at a time. The next stage is
/// planned once every game of the current stage has a result.
pub struct Stages<P> {
    pub planner: P,
    next_number: u64,
    stage: Vec<PlannedGame>,
    handed_out: usize,
    /// The number of games, counted from the start of the stage, whose results the planner has been
    /// given.
    told: usize,
    /// The results that have not been given to the planner yet, by game number.
    waiting: BTreeMap<u64, GameResult>,
}

impl<P: Planner> Stages<P> {
    /// Plans the first stage, whose games are numbered from `first_number`.
    pub fn new(planner: P, first_number: u64) -> Result<Stages<P>> {
        let mut stages = Stages {
            planner,
            next_number: first_number,
            stage: Vec::new(),
            handed_out: 0,
            told: 0,
            waiting: BTreeMap::new(),
        };
        stages.begin_stage()?;
        Ok(stages)
    }

    /// Records a result, and passes the results that are next in order to the planner. When a stage
    /// is complete, the next stage is planned. Fails if a result is not for the game that was
    /// planned under its number.
    pub fn add(&mut self, result: GameResult) -> Result<()> {
        self.waiting.insert(result.fixture.number, result);
        while let Some(planned) = self.stage.get(self.told).map(|game| game.fixture)
            && let Some(result) = self.waiting.remove(&planned.number)
        {
            if result.fixture != planned {
                refuse!(
                    "game {} in games.csv is not the game that should follow from the earlier \
                     results. Restore games.csv as the referee wrote it, or delete that game's \
                     row and all later rows.",
                    planned.number
                );
            }
            self.planner.learn(&result);
            self.told += 1;
            self.handed_out = self.handed_out.max(self.told);
            if self.told == self.stage.len() {
                self.begin_stage()?;
            }
        }
        Ok(())
    }

    fn begin_stage(&mut self) -> Result<()> {
        self.stage.clear();
        for Pair { round, bots, values } in self.planner.plan()? {
            for color in Color::BOTH {
                // The seed depends on the round rather than on the game's number, so identical bots
                // play identical games whenever they are entered.
                let fixture = Fixture {
                    number: self.next_number,
                    round,
                    bots: ByColor::seen_from(color, bots[0], bots[1]),
                    seed_key: round,
                };
                let values = ByColor::seen_from(color, values[0].clone(), values[1].clone());
                self.stage.push(PlannedGame { fixture, values });
                self.next_number += 1;
            }
        }
        (self.handed_out, self.told) = (0, 0);
        Ok(())
    }
}

impl<P: Planner> Scheduler for Stages<P> {
    fn record(&mut self, record: &Record) -> Result<()> {
        self.add(record.result())
    }

    fn next(&mut self) -> Next {
        while let Some(game) = self.stage.get(self.handed_out) {
            self.handed_out += 1;
            if !self.waiting.contains_key(&game.fixture.number) {
                return Next::Play(game.clone());
            }
        }
        if self.is_done() { Next::Done } else { Next::Wait }
    }

    fn ready_games(&self) -> u64 {
        (self.stage.len() - self.handed_out) as u64
    }

    fn is_done(&self) -> bool {
        self.stage.is_empty()
    }

    fn planned_games(&self) -> Option<u64> {
        self.planner.planned_games()
    }

    fn may_play(&self, bot: BotId) -> bool {
        self.planner.may_play(bot)
    }

    fn bookmark(&self) -> Option<KindSettings> {
        self.planner.bookmark()
    }
}
