//! What the runner tells those who follow a run.

use super::ledger::View;
use crate::game::Fixture;
use crate::game::record::{Ending, MoveNote, Record};
use crate::othello::Game;
use crate::process::CoreShortage;

pub enum Event<'a> {
    /// A stored run has been read, and will be carried on.
    Resumed(View<'a>),
    Building {
        bot: &'a str,
    },
    /// Under `--keep-going` or `--anonymize`: an account of the bots that did not start.
    StartFailures(&'a str),
    /// The first game is about to begin.
    Started(View<'a>),
    FirstForfeit {
        bot: &'a str,
        record: &'a Record,
    },
    /// Comes once at most: a bot keeps several threads busy, but is held to one core.
    CoreShortage {
        bot: &'a str,
        core_shortage: CoreShortage,
    },
    /// Comes once at most: a bot has failed on a batch, whose games are played again one at a time.
    BatchFailed {
        bot: &'a str,
        ending: Ending,
    },
    /// A game has been kept. `moves` is empty unless they are recorded or a listener wants them.
    Game {
        record: &'a Record,
        moves: &'a [MoveNote],
        /// How many of its moves were in time only because waiting for a core is not charged.
        excused_moves: u64,
    },
    /// Comes about a hundred times a second. `in_play` gives the games that workers are playing.
    Progress {
        view: View<'a>,
        in_play: &'a dyn Fn() -> Vec<GameInPlay>,
    },
    /// No more games will be played, for whatever reason.
    Ended(View<'a>),
}

#[derive(Clone, Debug)]
pub struct GameInPlay {
    pub fixture: Fixture,
    pub game: Game,
    pub moves: Vec<MoveNote>,
}

/// It is called on the thread that writes the run folder, so it must never wait for anything.
pub trait Listener {
    fn hear(&mut self, event: &Event);

    /// Whether to follow each move, at a small cost in speed.
    fn wants_moves(&self) -> bool {
        false
    }
}

impl Listener for Vec<&mut dyn Listener> {
    fn hear(&mut self, event: &Event) {
        self.iter_mut().for_each(|listener| listener.hear(event));
    }

    fn wants_moves(&self) -> bool {
        self.iter().any(|listener| listener.wants_moves())
    }
}
