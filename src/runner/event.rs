//! Defines the events that the runner reports during a run, and the trait for receiving them.

use super::run_state::RunResultsView;
use crate::game::ScheduledGame;
use crate::game::record::{GameEnding, GameRecord, MoveStats};
use crate::othello::Game;
use crate::process::CpuCoreShortage;

/// Something that has happened in a run, which the runner reports to a [`Listener`].
pub enum Event<'a> {
    /// A stored run has been read, and is about to be resumed.
    Resumed(RunResultsView<'a>),
    Building {
        bot: &'a str,
    },
    /// Some bots did not start, and the text says why. This event is sent only under `--keep-going`
    /// or `--anonymize`. Otherwise the text is part of the error that ends the run.
    StartFailures(&'a str),
    /// The first game is about to begin.
    Started(RunResultsView<'a>),
    FirstForfeit {
        bot: &'a str,
        record: &'a GameRecord,
    },
    /// A bot keeps several threads busy, but is restricted to one CPU core. This event is sent at
    /// most once.
    CoreShortage {
        bot: &'a str,
        core_shortage: CpuCoreShortage,
    },
    /// A bot has failed on a batch (one request for its moves in several games), so those games are
    /// played again one at a time. This event is sent at most once.
    BatchFailed {
        bot: &'a str,
        ending: GameEnding,
    },
    /// A finished game has been stored. `moves` is empty unless the run records moves or a listener
    /// wants them.
    Game {
        record: &'a GameRecord,
        moves: &'a [MoveStats],
        /// The number of moves that met the time limit only because time spent waiting for a CPU
        /// core is not charged to the bot.
        excused_moves: u64,
    },
    /// A periodic update, sent about a hundred times a second. `in_play` returns the games in
    /// progress, which are tracked only if the run records moves or a listener wants them.
    Progress {
        view: RunResultsView<'a>,
        in_play: &'a dyn Fn() -> Vec<GameInProgress>,
    },
    /// No more games will be played, for whatever reason.
    Ended(RunResultsView<'a>),
}

/// A game that a worker is still playing, with the moves made so far.
#[derive(Clone, Debug)]
pub struct GameInProgress {
    pub fixture: ScheduledGame,
    pub game: Game,
    pub moves: Vec<MoveStats>,
}

/// A receiver of a run's events, such as a progress display. A listener is called on the thread
/// that writes the run folder, so it must never block.
pub trait Listener {
    fn on_event(&mut self, event: &Event);

    /// Returns whether the listener needs each game's moves. Tracking the moves slows the run
    /// slightly.
    fn wants_moves(&self) -> bool {
        false
    }
}

impl Listener for Vec<&mut dyn Listener> {
    fn on_event(&mut self, event: &Event) {
        self.iter_mut().for_each(|listener| listener.on_event(event));
    }

    fn wants_moves(&self) -> bool {
        self.iter().any(|listener| listener.wants_moves())
    }
}
