//! Which games a run plays. Each kind of run has a scheduler, behind one interface.

pub mod contest;
mod grade;
pub mod league;
pub mod rate;
mod round_robin;
mod stages;
pub mod tuning;

use std::collections::BTreeMap;
use std::sync::Arc;

use anyhow::Result;

use crate::game::record::Record;
use crate::game::{BotId, Fixture};
use crate::othello::ByColor;
use crate::results::kinds::Kind;
use crate::results::marks::Marks;
use crate::results::store::Manifest;

/// What to fill in for each `{NAME}` in a bot's command and environment.
pub type Values = Arc<BTreeMap<String, String>>;

pub enum Next {
    Play(Fixture),
    /// The next game depends on games that are being played.
    Wait,
    Done,
}

/// It does no I/O, and decides on results in a fixed order, never in the order in which they come.
/// So a run has the same games at any `-j`, and is resumed by telling a new scheduler its stored games.
pub trait Scheduler: Send {
    /// Tells it a stored game, or one that it handed out.
    fn record(&mut self, record: &Record) -> Result<()>;

    /// Called once, when it has been told all stored games and before anything is asked of it.
    fn catch_up(&mut self) -> Result<()> {
        Ok(())
    }

    fn next(&mut self) -> Next;

    /// About how many games it could hand out without another result.
    fn ready_games(&self) -> u64;

    /// Whether every game has been played.
    fn is_done(&self) -> bool;

    fn outlook(&self) -> &dyn Outlook;
}

/// What a kind of run knows of itself.
pub trait Outlook {
    /// How many games the run will have in all, if that is known.
    fn planned_games(&self) -> Option<u64> {
        None
    }

    /// Whether the bot may still be given a game. Only such bots are built and tried out.
    fn may_play(&self, _: BotId) -> bool {
        true
    }

    /// Whether those bots are started once before the first game.
    fn needs_trials(&self) -> bool {
        true
    }

    /// The kind's settings as `run.json` should now have them, if it keeps its place there.
    fn kind_to_store(&self) -> Option<Kind> {
        None
    }

    /// For a game that it has planned.
    fn values(&self, _: &Fixture) -> ByColor<Option<Values>> {
        ByColor::default()
    }

    /// For the bot's warm-up before the first game.
    fn trial_values(&self, _: BotId) -> Option<Values> {
        None
    }

    fn findings(&self) -> Findings {
        Findings::None
    }
}

/// What a kind of run has found, beyond the standings and pairings that every run has.
pub enum Findings {
    None,
    Marks(Box<Marks>),
    Contest(contest::Scoresheet),
    Tuning(tuning::Progress),
    League(Arc<league::Table>),
    Rate(rate::Ratings),
}

impl Findings {
    /// Each bot and its rank, the best first, where ratings do not decide that.
    pub fn places(&self) -> Option<Vec<(BotId, usize)>> {
        match self {
            Findings::Contest(sheet) => {
                Some(sheet.places.iter().map(|place| (place.bot, place.rank)).collect())
            }
            Findings::Rate(ratings) => Some(ratings.order.iter().copied().zip(1..).collect()),
            _ => None,
        }
    }
}

pub fn for_run(manifest: &Manifest) -> Result<Box<dyn Scheduler>> {
    Ok(match &manifest.settings.kind {
        Kind::RoundRobin(_) => Box::new(round_robin::RoundRobin::new(manifest)?),
        Kind::Contest(settings) => contest::scheduler(settings, manifest)?,
        Kind::Tuning(settings) => tuning::scheduler(settings, manifest)?,
        Kind::League(settings) => league::scheduler(settings, manifest)?,
        Kind::Grade(grade) => Box::new(grade::Grading::new(grade, manifest)?),
        Kind::Rate(settings) => rate::scheduler(*settings, manifest)?,
    })
}
