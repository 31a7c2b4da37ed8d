//! Makes a scheduler of a planner, which chooses a stage of games at a time from the stages before.

use std::collections::BTreeMap;

use anyhow::Result;

use super::{Next, Outlook, Scheduler};
use crate::base::error::refuse;
use crate::game::record::{GameResult, Record};
use crate::game::{BotId, Fixture};
use crate::othello::ByColor;

/// Two games from one opening. The first of `bots` is Black first.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Pair {
    pub round: u64,
    pub bots: [BotId; 2],
}

pub trait Planner: Outlook + Send {
    /// Told games in the order of their numbers.
    fn learn(&mut self, result: &GameResult) -> Result<()>;

    /// Whether it is told each game as soon as it can be, and not a whole stage's at once.
    fn learns_mid_stage(&self) -> bool {
        false
    }

    /// Whether it must know how many games are stored before it plans.
    fn counts_stored_games(&self) -> bool {
        false
    }

    /// Asked once, with the count of stored games from the first number on. If they need not be
    /// planned again, it gives the number of the next game, and is told them as they are.
    fn plans_from(&mut self, _stored_games: u64) -> Option<u64> {
        None
    }

    /// The next stage; empty when the run is over. Pairs of the same bots should stand together.
    fn plan(&mut self) -> Result<Vec<Pair>>;
}

pub struct Stages<P> {
    planner: P,
    /// The games before it were planned by an earlier call. They are learnt first, in any order.
    first_number: u64,
    next_number: u64,
    stage: Vec<Fixture>,
    handed_out: usize,
    /// How many games at the start of the stage have a result.
    settled: usize,
    /// How many of those the planner has been told.
    told: usize,
    /// Results that the planner has not been told yet.
    waiting: BTreeMap<u64, GameResult>,
    has_caught_up: bool,
}

impl<P: Planner> Stages<P> {
    pub fn new(planner: P, first_number: u64) -> Stages<P> {
        Stages {
            planner,
            first_number,
            next_number: first_number,
            stage: Vec::new(),
            handed_out: 0,
            settled: 0,
            told: 0,
            waiting: BTreeMap::new(),
            has_caught_up: false,
        }
    }

    /// Ends each stage that has all its results.
    fn advance(&mut self) -> Result<()> {
        while !self.stage.is_empty() {
            let has_result = |game: &&Fixture| self.waiting.contains_key(&game.number);
            self.settled += self.stage[self.settled..].iter().take_while(has_result).count();
            let is_over = self.settled == self.stage.len();
            if !is_over && !self.planner.learns_mid_stage() {
                break;
            }
            for planned in &self.stage[self.told..self.settled] {
                match self.waiting.remove(&planned.number) {
                    Some(result) if result.fixture == *planned => self.planner.learn(&result)?,
                    _ => refuse!(
                        "game {} in games.csv is not the one that the games before it lead to. Put back the file as the referee wrote it, or delete that row and all later ones.",
                        planned.number
                    ),
                }
            }
            self.told = self.settled;
            self.handed_out = self.handed_out.max(self.told);
            if !is_over {
                break;
            }
            self.begin_stage()?;
        }
        Ok(())
    }

    fn begin_stage(&mut self) -> Result<()> {
        let games =
            self.planner.plan()?.into_iter().flat_map(|Pair { round, bots: [one, other] }| {
                [
                    (round, ByColor { black: one, white: other }),
                    (round, ByColor { black: other, white: one }),
                ]
            });
        // Seeds follow from the round, so equal bots get equal games whenever they are entered.
        let fixture = |(number, (round, bots))| Fixture { number, round, bots, seed_key: round };
        self.stage = (self.next_number..).zip(games).map(fixture).collect();
        self.next_number += self.stage.len() as u64;
        self.handed_out = 0;
        self.settled = 0;
        self.told = 0;
        Ok(())
    }
}

impl<P: Planner> Scheduler for Stages<P> {
    fn record(&mut self, record: &Record) -> Result<()> {
        if record.fixture.number < self.first_number {
            return self.planner.learn(&record.result());
        }
        self.waiting.insert(record.fixture.number, record.result());
        if self.has_caught_up {
            self.advance()
        } else if self.planner.counts_stored_games() {
            Ok(())
        } else {
            // Stored games are learnt as they are read, so that few are held at once.
            self.catch_up()
        }
    }

    fn catch_up(&mut self) -> Result<()> {
        if std::mem::replace(&mut self.has_caught_up, true) {
            return Ok(());
        }
        if let Some(number) = self.planner.plans_from(self.waiting.len() as u64) {
            let stored = std::mem::take(&mut self.waiting);
            stored.values().try_for_each(|result| self.planner.learn(result))?;
            self.first_number = number;
            self.next_number = number;
        }
        self.begin_stage()?;
        self.advance()
    }

    fn next(&mut self) -> Next {
        while let Some(&fixture) = self.stage.get(self.handed_out) {
            self.handed_out += 1;
            if !self.waiting.contains_key(&fixture.number) {
                return Next::Play(fixture);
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

    fn outlook(&self) -> &dyn Outlook {
        &self.planner
    }
}
