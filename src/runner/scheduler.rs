//! Defines [`Scheduler`], the interface through which every kind of run chooses its games.

use std::any::Any;

use anyhow::Result;

use crate::game::record::GameRecord;
use crate::game::{BotId, ScheduledGame};
use crate::othello::ByColor;
use crate::store::Manifest;
use crate::store::rules::BotParameterValues;
use crate::store::settings::RunKindSettings;

/// A game to be played, with the parameter values to substitute into each bot's command.
#[derive(Clone, Debug)]
pub struct PlannedGame {
    pub fixture: ScheduledGame,
    pub values: ByColor<Option<BotParameterValues>>,
}

impl From<ScheduledGame> for PlannedGame {
    fn from(fixture: ScheduledGame) -> PlannedGame {
        PlannedGame { fixture, values: ByColor::default() }
    }
}

/// A scheduler's answer when it is asked for the next game.
pub enum NextGame {
    Play(PlannedGame),
    /// No game is ready, because the next game depends on the results of games in progress.
    Wait,
    /// The scheduler has no more games to hand out.
    Done,
}

/// The part of a run that decides which games are played.
///
/// A scheduler must do no I/O, and must act on results in a fixed order rather than in the order in
/// which they arrive. A run therefore has the same games for any `-j`, and can be resumed by giving
/// its stored games to a new scheduler.
pub trait Scheduler: Any + Send {
    /// Gives the scheduler the result of a game that it handed out.
    fn record_result(&mut self, record: &GameRecord) -> Result<()>;

    fn next_game(&mut self) -> NextGame;

    /// Returns roughly how many games the scheduler could hand out without waiting for another
    /// result.
    fn ready_game_count(&self) -> u64;

    /// Returns whether every game has been played.
    fn is_done(&self) -> bool;

    /// Returns the total number of games that the run will have, if that number is known.
    fn planned_game_count(&self) -> Option<u64>;

    /// Returns whether the bot may still be given a game. Only such bots are built and started once
    /// before the first game, to check that they work.
    fn may_bot_still_play(&self, _: BotId) -> bool {
        true
    }

    /// Returns the updated settings to save in `run.json`, for a kind of run that records its
    /// progress in its settings, as a league does. Returns `None` for other kinds.
    fn settings_to_save(&self) -> Option<RunKindSettings> {
        None
    }
}

type GameRecordCallback<'a> = &'a mut dyn FnMut(&GameRecord) -> Result<()>;

/// A one-time reader of the games that a run has already stored, in the order of `games.csv`. It is
/// passed to each new scheduler, which must read it in order to continue where the run stopped.
pub struct StoredGamesReader<'a>(Box<dyn FnOnce(GameRecordCallback) -> Result<()> + 'a>);

impl<'a> StoredGamesReader<'a> {
    pub fn new(read: impl FnOnce(GameRecordCallback) -> Result<()> + 'a) -> StoredGamesReader<'a> {
        StoredGamesReader(Box::new(read))
    }

    pub fn read(self, mut on_record: impl FnMut(&GameRecord) -> Result<()>) -> Result<()> {
        self.0(&mut on_record)
    }

    /// Passes every stored game to [`Scheduler::record_result`], and returns the scheduler. Use
    /// this method for a scheduler that treats a stored game like a game that it handed out itself.
    pub fn feed_results_to_scheduler<S: Scheduler>(self, mut scheduler: S) -> Result<S> {
        self.read(|record| scheduler.record_result(record))?;
        Ok(scheduler)
    }
}

/// A function that creates the scheduler for a kind of run, from the run's manifest and stored
/// games.
pub type SchedulerFactory<'a> =
    &'a dyn Fn(&Manifest, StoredGamesReader) -> Result<Box<dyn Scheduler>>;
