//! The game as the page sees it, and the person's seat at it.

use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use anyhow::Result;
use serde::Serialize;

use crate::base::seed;
use crate::base::sync::locked;
use crate::engine::builtin::hint;
use crate::game::player::{Choice, Player};
use crate::game::record::Record;
use crate::othello::{Color, IllegalMove, Position, Size, Square, Step};
use crate::process::signals::Halt;
use crate::protocol::wire::Turn;
use crate::report::replay::{Moves, ShownEvidence, why_over};
use crate::report::terminal::narration;

/// Signals wake nobody, so waits are cut short to look for them.
const NAP: Duration = Duration::from_millis(100);
const LONGEST_WAIT: Duration = Duration::from_secs(20);

/// Why the server does not do what the page asks.
#[derive(Debug, thiserror::Error)]
pub enum Refusal {
    #[error(transparent)]
    Unreadable(#[from] serde_json::Error),
    #[error("color is black or white")]
    UnknownColor,
    #[error("no such opponent")]
    UnknownOpponent,
    #[error("this opponent does not play on {0}")]
    WrongSize(Size),
    #[error("it is not your turn")]
    NotYourTurn,
    #[error(transparent)]
    Illegal(#[from] IllegalMove),
}

/// The game that the page asks for: the board, the person's colour and the opponent.
#[derive(Clone, Copy)]
pub struct GameChoice {
    pub size: Size,
    pub color: Color,
    pub opponent: usize,
}

/// An opponent that the page may choose. A second person has no name.
#[derive(Clone, Serialize)]
pub struct Offer {
    pub name: Option<String>,
    pub sizes: Vec<Size>,
}

/// Everything that the page is told about the current game.
#[derive(Clone, Serialize)]
pub struct GameView {
    /// Differs each time the referee starts, so that a page can tell.
    server: u32,
    /// The port that the referee listens on. Through a tunnel, the page's own is another.
    port: u16,
    /// Rises with every change.
    version: u64,
    game: u64,
    opponents: Vec<Offer>,
    #[serde(flatten)]
    play: Play,
}

#[derive(Clone, Default, Serialize)]
struct Play {
    size: Size,
    color: &'static str,
    opponent: Option<String>,
    /// Whether the opponent is being built again, or otherwise made ready, before the game begins.
    is_preparing: bool,
    moves: Moves,
    turn: &'static str,
    /// Empty unless a person is to move.
    legal: Vec<Square>,
    /// For this move, once it has been asked for.
    hint: Option<Square>,
    result: Option<String>,
    winner: Option<&'static str>,
    /// Why the game ended early, if it did.
    detail: Option<String>,
    evidence: Option<ShownEvidence>,
    /// The position in which a person is being waited for.
    #[serde(skip)]
    asked: Option<Position>,
    #[serde(skip)]
    answer: Option<Square>,
}

impl Play {
    fn new(choice: GameChoice, opponent: &Offer) -> Play {
        let mut play = Play {
            size: choice.size,
            color: choice.color.lower_case(),
            opponent: opponent.name.clone(),
            ..Play::default()
        };
        play.reach(Position::start(choice.size));
        play
    }

    /// A person can move from the moment that the view says it is their turn.
    fn reach(&mut self, position: Position) {
        self.turn = position.turn().lower_case();
        let is_persons_turn = self.opponent.is_none() || self.turn == self.color;
        self.ask((is_persons_turn && !position.is_over()).then_some(position));
    }

    fn ask(&mut self, position: Option<Position>) {
        self.asked = position;
        self.hint = None;
        self.legal = position.iter().flat_map(Position::legal_moves).collect();
    }
}

struct GameState {
    view: GameView,
    /// A game that the page has asked for, and that has not begun.
    waiting: Option<GameChoice>,
    halt: Halt,
}

/// The current game, shared between the server's threads and the thread that plays.
pub struct SharedGame {
    state: Mutex<GameState>,
    changed: Condvar,
}

impl SharedGame {
    pub fn new(opponents: Vec<Offer>, first: GameChoice) -> SharedGame {
        let play = Play::new(first, &opponents[first.opponent]);
        let view =
            GameView { server: seed::draw() as u32, port: 0, version: 0, game: 1, opponents, play };
        let state = GameState { view, waiting: Some(first), halt: Halt::default() };
        SharedGame { state: Mutex::new(state), changed: Condvar::new() }
    }

    /// The view, once it is not the version `seen`, or after a while.
    pub fn view_after(&self, seen: Option<u64>) -> GameView {
        self.wait_while(|view| Some(view.version) == seen).view.clone()
    }

    pub fn ask_for_game(&self, choice: GameChoice) -> Result<(), Refusal> {
        self.change(|state| {
            let view = &mut state.view;
            let opponent = view.opponents.get(choice.opponent).ok_or(Refusal::UnknownOpponent)?;
            if !opponent.sizes.contains(&choice.size) {
                return Err(Refusal::WrongSize(choice.size));
            }
            std::mem::take(&mut state.halt).request();
            state.waiting = Some(choice);
            view.game += 1;
            let is_preparing = choice.opponent == 0 && opponent.name.is_some();
            view.play = Play { is_preparing, ..Play::new(choice, opponent) };
            Ok(())
        })
    }

    /// A slip of the finger should not lose a game, so an illegal square is only refused.
    /// Returns once the move is on the board, so that the next can follow at once.
    pub fn offer_move(&self, square: Square) -> Result<(), Refusal> {
        let before = self.change(|GameState { view, .. }| {
            view.play.asked.ok_or(Refusal::NotYourTurn)?.flips(square)?;
            view.play.ask(None);
            view.play.answer = Some(square);
            Ok::<_, Refusal>((view.game, view.play.moves.count()))
        })?;
        drop(self.wait_while(|view| {
            (view.game, view.play.moves.count()) == before && view.play.result.is_none()
        }));
        Ok(())
    }

    pub fn give_hint(&self) -> Result<(), Refusal> {
        let position = self.lock().view.play.asked.ok_or(Refusal::NotYourTurn)?;
        let square = hint(&position);
        self.change(|GameState { view, .. }| {
            // The person may have moved while the engine thought.
            if view.play.asked == Some(position) {
                view.play.hint = square;
            }
        });
        Ok(())
    }

    /// The game's number, what was asked for, and what will call the game off.
    pub fn await_new_game(&self) -> Result<(u64, GameChoice, Halt)> {
        self.wait_for(&Halt::default(), |state| {
            Some((state.view.game, state.waiting.take()?, state.halt.clone()))
        })
    }

    pub fn show_port(&self, port: u16) {
        self.change(|state| state.view.port = port);
    }

    /// Says that the opponent is ready.
    pub fn show_start(&self, game: u64) {
        self.change_game(game, |play| play.is_preparing = false);
    }

    pub fn show_step(&self, game: u64, step: &Step) {
        self.change_game(game, |play| {
            play.moves.push(step);
            play.reach(step.after);
        });
    }

    pub fn show_ending(&self, game: u64, record: &Record, evidence: Option<ShownEvidence>) {
        self.change_game(game, |play| {
            play.ask(None);
            play.result = Some(narration::result(record.outcome));
            play.winner = record.outcome.winner().map(Color::lower_case);
            play.detail = why_over(record);
            play.evidence = evidence;
        });
    }

    fn lock(&self) -> MutexGuard<'_, GameState> {
        locked(&self.state)
    }

    fn change<T>(&self, change: impl FnOnce(&mut GameState) -> T) -> T {
        let mut state = self.lock();
        state.view.version += 1;
        self.changed.notify_all();
        change(&mut state)
    }

    /// Does nothing if the page has moved on to another game.
    fn change_game(&self, game: u64, change: impl FnOnce(&mut Play)) {
        self.change(|GameState { view, .. }| (view.game == game).then(|| change(&mut view.play)));
    }

    fn wait_while(&self, holds: impl Fn(&GameView) -> bool) -> MutexGuard<'_, GameState> {
        let waited =
            self.changed.wait_timeout_while(self.lock(), LONGEST_WAIT, |state| holds(&state.view));
        waited.unwrap_or_else(PoisonError::into_inner).0
    }

    fn wait_for<T>(
        &self,
        halt: &Halt,
        mut take: impl FnMut(&mut GameState) -> Option<T>,
    ) -> Result<T> {
        let mut state = self.lock();
        loop {
            halt.check()?;
            if let Some(taken) = take(&mut state) {
                return Ok(taken);
            }
            state = self.changed.wait_timeout(state, NAP).unwrap_or_else(PoisonError::into_inner).0;
        }
    }
}

/// The person at the page, as a player in the game loop.
pub struct Seat<'a> {
    pub table: &'a SharedGame,
    pub halt: &'a Halt,
}

impl Player for Seat<'_> {
    fn choose(&mut self, _: &Turn, on_thinking: &mut dyn FnMut()) -> Result<Choice> {
        on_thinking();
        let square = self.table.wait_for(self.halt, |state| state.view.play.answer.take())?;
        Ok(Choice::Move(square, Duration::ZERO))
    }
}
