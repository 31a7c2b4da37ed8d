//! The one interface through which a kind of run chooses its games.

use std::any::Any;

use anyhow::Result;

use crate::game::record::Record;
use crate::game::{BotId, Fixture};
use crate::othello::ByColor;
use crate::store::Manifest;
use crate::store::rules::Values;
use crate::store::settings::KindSettings;

/// A game to be played, with what to fill into each bot's command.
#[derive(Clone, Debug)]
pub struct PlannedGame {
    pub fixture: Fixture,
    pub values: ByColor<Option<Values>>,
}

impl From<Fixture> for PlannedGame {
    fn from(fixture: Fixture) -> PlannedGame {
        PlannedGame { fixture, values: ByColor::default() }
    }
}

pub enum Next {
    Play(PlannedGame),
    /// The next game depends on games that are being played.
    Wait,
    Done,
}

/// It does no I/O, and decides on results in a fixed order, never in the order in which they come.
/// So a run has the same games at any `-j`, and is resumed by telling a new scheduler its stored games.
pub trait Scheduler: Any + Send {
    /// Tells it a game that it handed out.
    fn record(&mut self, record: &Record) -> Result<()>;

    fn next(&mut self) -> Next;

    /// About how many games it could hand out without another result.
    fn ready_games(&self) -> u64;

    /// Whether every game has been played.
    fn is_done(&self) -> bool;

    /// How many games the run will have in all, if that is known.
    fn planned_games(&self) -> Option<u64>;

    /// Whether the bot may still be given a game. Only such bots are built and tried out.
    fn may_play(&self, _: BotId) -> bool {
        true
    }

    /// The kind's settings as `run.json` should now have them, if they say how far the run has got.
    fn bookmark(&self) -> Option<KindSettings> {
        None
    }
}

type Tell<'a> = &'a mut dyn FnMut(&Record) -> Result<()>;

/// A run's stored games. A new scheduler reads them once, in the order of the file.
pub struct History<'a>(Box<dyn FnOnce(Tell) -> Result<()> + 'a>);

impl<'a> History<'a> {
    pub fn new(read: impl FnOnce(Tell) -> Result<()> + 'a) -> History<'a> {
        History(Box::new(read))
    }

    pub fn read(self, mut tell: impl FnMut(&Record) -> Result<()>) -> Result<()> {
        self.0(&mut tell)
    }

    /// For a scheduler that takes a stored game as it takes one that it handed out.
    pub fn replayed_to<S: Scheduler>(self, mut scheduler: S) -> Result<S> {
        self.read(|record| scheduler.record(record))?;
        Ok(scheduler)
    }
}

/// Makes the scheduler of a run's kind.
pub type NewScheduler<'a> = &'a dyn Fn(&Manifest, History) -> Result<Box<dyn Scheduler>>;
