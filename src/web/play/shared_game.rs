//! Holds the current game of `referee play --web`, which the server's threads share with the game
//! loop, and the player that takes its moves from the page.

use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use anyhow::Result;
use serde::Serialize;

use crate::base::seed;
use crate::base::sync::lock_ignoring_poison;
use crate::engine::builtin::suggest_move;
use crate::game::player::{Player, TurnOutcome};
use crate::game::record::GameRecord;
use crate::othello::{Color, IllegalMove, PlayedMove, Position, Size, Square};
use crate::process::signals::CancelToken;
use crate::protocol::wire::Turn;
use crate::report::replay::{EncodedMoves, ForfeitEvidenceExcerpt, describe_early_end};
use crate::report::terminal::narration;

/// How long the game loop waits for the page before it checks for Ctrl-C, since a signal does not
/// wake a thread that waits on a condition variable.
const CANCEL_CHECK_INTERVAL: Duration = Duration::from_millis(100);
/// How long a page's request waits for the game to change before it is answered anyway.
const LONG_POLL_TIMEOUT: Duration = Duration::from_secs(20);

/// The reason why the server refuses a request from the page, such as an illegal move.
#[derive(Debug, thiserror::Error)]
pub enum RequestError {
    #[error(transparent)]
    Unreadable(#[from] serde_json::Error),
    #[error("`color` must be black or white")]
    UnknownColor,
    #[error("no such opponent")]
    UnknownOpponent,
    #[error("the chosen opponent does not play on {0}. Choose another opponent or board size")]
    WrongSize(Size),
    #[error("it is not your turn")]
    NotYourTurn,
    #[error(transparent)]
    Illegal(#[from] IllegalMove),
}

/// The game that the page asks for: the board, the person's colour and the opponent.
#[derive(Clone, Copy)]
pub struct NewGameSettings {
    pub size: Size,
    pub color: Color,
    /// The index of the chosen opponent in the list of opponents.
    pub opponent: usize,
}

/// An opponent that the page lists in its menu. `name` is `None` for a second person.
#[derive(Clone, Serialize)]
pub struct OpponentMenuEntry {
    pub name: Option<String>,
    pub sizes: Vec<Size>,
}

/// The state of the current game, as it is sent to the page in JSON.
#[derive(Clone, Serialize)]
pub struct PlayPageState {
    /// A random number that differs each time the referee starts, so that a page can detect a
    /// restart.
    server: u32,
    /// The port that the referee listens on. Through an SSH tunnel, the page's own port may differ.
    port: u16,
    /// A counter that increases with every change to the game's state.
    version: u64,
    /// The number of the current game, counted from 1.
    game: u64,
    opponents: Vec<OpponentMenuEntry>,
    #[serde(flatten)]
    play: PlayPageGameState,
}

/// The part of the page's state that belongs to one game, and is reset for each new game.
#[derive(Clone, Default, Serialize)]
struct PlayPageGameState {
    size: Size,
    color: &'static str,
    opponent: Option<String>,
    /// Whether the opponent is being built again, or otherwise made ready, before the game begins.
    is_preparing: bool,
    moves: EncodedMoves,
    turn: &'static str,
    /// The legal moves. The list is empty unless it is a person's turn.
    legal: Vec<Square>,
    /// The move that the engine suggests in this position, once the person has asked for a hint.
    hint: Option<Square>,
    result: Option<String>,
    winner: Option<&'static str>,
    /// Why the game ended early, if it did.
    detail: Option<String>,
    evidence: Option<ForfeitEvidenceExcerpt>,
    /// The position in which the game is waiting for a person's move, if it is waiting.
    #[serde(skip)]
    asked: Option<Position>,
    /// The move that the person has chosen, until the game loop takes it.
    #[serde(skip)]
    answer: Option<Square>,
}

impl PlayPageGameState {
    fn new(choice: NewGameSettings, opponent: &OpponentMenuEntry) -> PlayPageGameState {
        let mut play = PlayPageGameState {
            size: choice.size,
            color: choice.color.lowercase_name(),
            opponent: opponent.name.clone(),
            ..PlayPageGameState::default()
        };
        play.set_position(Position::start(choice.size));
        play
    }

    /// Updates whose turn it is for `position`. If it is a person's turn, their move is accepted
    /// from this moment, even before the game loop asks for it.
    fn set_position(&mut self, position: Position) {
        self.turn = position.turn().lowercase_name();
        let is_persons_turn = self.opponent.is_none() || self.turn == self.color;
        self.set_position_awaiting_human_move(
            (is_persons_turn && !position.is_over()).then_some(position),
        );
    }

    /// Sets the position in which a person's move is awaited, or `None` if no move is awaited.
    fn set_position_awaiting_human_move(&mut self, position: Option<Position>) {
        self.asked = position;
        self.hint = None;
        self.legal = position.iter().flat_map(Position::legal_moves).collect();
    }
}

/// The data of a [`SharedGame`] that its mutex protects.
struct GameState {
    view: PlayPageState,
    /// A game that the page has asked for, and that has not begun.
    requested_game: Option<NewGameSettings>,
    /// The token that cancels the current game when the page asks for a new one.
    cancel_token: CancelToken,
}

/// The current game, shared between the server's threads and the thread that plays.
pub struct SharedGame {
    state: Mutex<GameState>,
    changed: Condvar,
}

impl SharedGame {
    pub fn new(opponents: Vec<OpponentMenuEntry>, first: NewGameSettings) -> SharedGame {
        let play = PlayPageGameState::new(first, &opponents[first.opponent]);
        let view = PlayPageState {
            server: seed::random_run_seed() as u32,
            port: 0,
            version: 0,
            game: 1,
            opponents,
            play,
        };
        let state =
            GameState { view, requested_game: Some(first), cancel_token: CancelToken::default() };
        SharedGame { state: Mutex::new(state), changed: Condvar::new() }
    }

    /// Returns the game's state once its version differs from `seen`, or after a timeout.
    pub fn await_page_state_change(&self, seen: Option<u64>) -> PlayPageState {
        self.wait_while(|view| Some(view.version) == seen).view.clone()
    }

    /// Cancels the current game, and queues a new game with the page's choices.
    pub fn request_new_game(&self, choice: NewGameSettings) -> Result<(), RequestError> {
        self.update_state(|state| {
            let view = &mut state.view;
            let opponent =
                view.opponents.get(choice.opponent).ok_or(RequestError::UnknownOpponent)?;
            if !opponent.sizes.contains(&choice.size) {
                return Err(RequestError::WrongSize(choice.size));
            }
            std::mem::take(&mut state.cancel_token).cancel();
            state.requested_game = Some(choice);
            view.game += 1;
            let is_preparing = choice.opponent == 0 && opponent.name.is_some();
            view.play =
                PlayPageGameState { is_preparing, ..PlayPageGameState::new(choice, opponent) };
            Ok(())
        })
    }

    /// Plays the person's move, and returns once it is on the board, so that the next move can
    /// follow at once. An illegal move is refused but does not lose the game, since it may be a
    /// misclick.
    pub fn submit_move(&self, square: Square) -> Result<(), RequestError> {
        let before = self.update_state(|GameState { view, .. }| {
            view.play.asked.ok_or(RequestError::NotYourTurn)?.flips(square)?;
            view.play.set_position_awaiting_human_move(None);
            view.play.answer = Some(square);
            Ok::<_, RequestError>((view.game, view.play.moves.count()))
        })?;
        drop(self.wait_while(|view| {
            (view.game, view.play.moves.count()) == before && view.play.result.is_none()
        }));
        Ok(())
    }

    pub fn give_hint(&self) -> Result<(), RequestError> {
        let position = self.lock().view.play.asked.ok_or(RequestError::NotYourTurn)?;
        let square = suggest_move(&position);
        self.update_state(|GameState { view, .. }| {
            // The hint is shown only if the position is still the same, because the person may have
            // moved while the engine was computing the hint.
            if view.play.asked == Some(position) {
                view.play.hint = square;
            }
        });
        Ok(())
    }

    /// Waits until the page asks for a game. Returns the game's number, the page's choices, and the
    /// token that will cancel the game.
    pub fn await_new_game(&self) -> Result<(u64, NewGameSettings, CancelToken)> {
        self.wait_for_value(&CancelToken::default(), |state| {
            Some((state.view.game, state.requested_game.take()?, state.cancel_token.clone()))
        })
    }

    pub fn set_port(&self, port: u16) {
        self.update_state(|state| state.view.port = port);
    }

    /// Tells the page that the opponent is ready and that game number `game` has begun.
    pub fn show_game_started(&self, game: u64) {
        self.update_game(game, |play| play.is_preparing = false);
    }

    pub fn show_move(&self, game: u64, step: &PlayedMove) {
        self.update_game(game, |play| {
            play.moves.push(step);
            play.set_position(step.after);
        });
    }

    pub fn show_game_result(
        &self,
        game: u64,
        record: &GameRecord,
        evidence: Option<ForfeitEvidenceExcerpt>,
    ) {
        self.update_game(game, |play| {
            play.set_position_awaiting_human_move(None);
            play.result = Some(narration::describe_outcome(record.outcome));
            play.winner = record.outcome.winner().map(Color::lowercase_name);
            play.detail = describe_early_end(record);
            play.evidence = evidence;
        });
    }

    fn lock(&self) -> MutexGuard<'_, GameState> {
        lock_ignoring_poison(&self.state)
    }

    /// Applies `change` to the state, increases its version, and wakes the threads that wait for
    /// it.
    fn update_state<T>(&self, change: impl FnOnce(&mut GameState) -> T) -> T {
        let mut state = self.lock();
        state.view.version += 1;
        self.changed.notify_all();
        change(&mut state)
    }

    /// Applies `change` to game number `game`, unless the page has moved on to another game.
    fn update_game(&self, game: u64, change: impl FnOnce(&mut PlayPageGameState)) {
        self.update_state(|GameState { view, .. }| {
            (view.game == game).then(|| change(&mut view.play))
        });
    }

    fn wait_while(&self, holds: impl Fn(&PlayPageState) -> bool) -> MutexGuard<'_, GameState> {
        let waited = self
            .changed
            .wait_timeout_while(self.lock(), LONG_POLL_TIMEOUT, |state| holds(&state.view));
        waited.unwrap_or_else(PoisonError::into_inner).0
    }

    /// Waits until `take` returns a value from the state, or until `cancel_token` cancels the wait.
    fn wait_for_value<T>(
        &self,
        cancel_token: &CancelToken,
        mut take: impl FnMut(&mut GameState) -> Option<T>,
    ) -> Result<T> {
        let mut state = self.lock();
        loop {
            cancel_token.ensure_not_cancelled()?;
            if let Some(taken) = take(&mut state) {
                return Ok(taken);
            }
            state = self
                .changed
                .wait_timeout(state, CANCEL_CHECK_INTERVAL)
                .unwrap_or_else(PoisonError::into_inner)
                .0;
        }
    }
}

/// A player in the game loop whose moves come from the person at the web page.
pub struct BrowserPlayer<'a> {
    pub shared_game: &'a SharedGame,
    pub cancel_token: &'a CancelToken,
}

impl Player for BrowserPlayer<'_> {
    fn choose_move(&mut self, _: &Turn, on_thinking: &mut dyn FnMut()) -> Result<TurnOutcome> {
        on_thinking();
        let square = self
            .shared_game
            .wait_for_value(self.cancel_token, |state| state.view.play.answer.take())?;
        Ok(TurnOutcome::Move(square, Duration::ZERO))
    }
}
