//! The game as the page sees it, and the person's seat at it.

use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use anyhow::Result;
use serde::Serialize;

use crate::game::player::{Choice, Player};
use crate::game::record::Record;
use crate::othello::{Color, Position, Size, Square, Step};
use crate::process::signals::Halt;
use crate::protocol::wire::Turn;
use crate::ui::pages::assets::Moves;
use crate::ui::terminal::narration;

/// Signals wake nobody, so waits are cut short to look for them.
const NAP: Duration = Duration::from_millis(100);
const LONGEST_POLL: Duration = Duration::from_secs(20);

#[derive(Clone, Copy)]
pub struct Wish {
    pub size: Size,
    pub color: Color,
}

#[derive(Clone, Serialize)]
pub struct View {
    /// Rises with every change.
    version: u64,
    game: u64,
    size: Size,
    sizes: Vec<Size>,
    color: &'static str,
    opponent: Option<String>,
    moves: Moves,
    turn: &'static str,
    /// Empty unless a person is to move.
    legal: Vec<Square>,
    result: Option<String>,
    /// Why the game ended early, if it did.
    detail: Option<String>,
}

struct State {
    view: View,
    /// A game that the page has asked for, and that has not begun.
    wish: Option<Wish>,
    halt: Halt,
    /// The position in which a person is being waited for.
    asked: Option<Position>,
    answer: Option<Square>,
}

pub struct Table {
    state: Mutex<State>,
    changed: Condvar,
}

impl Table {
    pub fn new(opponent: Option<String>, sizes: Vec<Size>, first: Wish) -> Table {
        let view = View {
            version: 0,
            game: 0,
            size: first.size,
            sizes,
            color: "",
            opponent,
            moves: Moves::default(),
            turn: "",
            legal: Vec::new(),
            result: None,
            detail: None,
        };
        let mut state =
            State { view, wish: None, halt: Halt::default(), asked: None, answer: None };
        state.begin(first);
        Table { state: Mutex::new(state), changed: Condvar::new() }
    }

    /// The view, once it is not the version `seen`, or after a while.
    pub fn view_after(&self, seen: Option<u64>) -> View {
        let waited = self.changed.wait_timeout_while(self.lock(), LONGEST_POLL, |state| {
            Some(state.view.version) == seen
        });
        waited.unwrap_or_else(PoisonError::into_inner).0.view.clone()
    }

    pub fn ask_for_game(&self, wish: Wish) -> Result<(), String> {
        self.change(|state| {
            if !state.view.sizes.contains(&wish.size) {
                return Err(format!("this opponent does not play on {}", wish.size));
            }
            state.begin(wish);
            Ok(())
        })
    }

    /// A slip of the finger should not lose a game, so an illegal square is only refused.
    pub fn offer_move(&self, square: Square) -> Result<(), String> {
        self.change(|state| {
            state
                .asked
                .ok_or("it is not your turn")?
                .flips(square)
                .map_err(|why| why.to_string())?;
            (state.asked, state.answer, state.view.legal) = (None, Some(square), Vec::new());
            Ok(())
        })
    }

    /// The game's number, what was asked for, and what will call the game off.
    pub fn await_new_game(&self) -> Result<(u64, Wish, Halt)> {
        self.wait_for(&Halt::default(), |state| {
            Some((state.view.game, state.wish.take()?, state.halt.clone()))
        })
    }

    pub fn show_step(&self, game: u64, step: &Step) {
        self.change_game(game, |state| {
            state.view.moves.push(step);
            state.view.turn = step.after.turn().lower_case();
        });
    }

    pub fn show_ending(&self, record: &Record) {
        self.change_game(record.fixture.number, |state| {
            state.view.result = Some(narration::result(record.outcome));
            state.view.detail = narration::early_ending(record);
        });
    }

    fn lock(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn change<T>(&self, change: impl FnOnce(&mut State) -> T) -> T {
        let mut state = self.lock();
        state.view.version += 1;
        self.changed.notify_all();
        change(&mut state)
    }

    /// Does nothing if the page has moved on to another game.
    fn change_game(&self, game: u64, change: impl FnOnce(&mut State)) {
        self.change(|state| (state.view.game == game).then(|| change(state)));
    }

    fn wait_for<T>(&self, halt: &Halt, mut take: impl FnMut(&mut State) -> Option<T>) -> Result<T> {
        let mut state = self.lock();
        loop {
            halt.check()?;
            match take(&mut state) {
                Some(taken) => return Ok(taken),
                None => {
                    state = self
                        .changed
                        .wait_timeout(state, NAP)
                        .unwrap_or_else(PoisonError::into_inner)
                        .0
                }
            }
        }
    }
}

impl State {
    fn begin(&mut self, wish: Wish) {
        std::mem::take(&mut self.halt).request();
        (self.wish, self.asked, self.answer) = (Some(wish), None, None);
        let view = &mut self.view;
        (view.game, view.size, view.color, view.turn) =
            (view.game + 1, wish.size, wish.color.lower_case(), Color::Black.lower_case());
        (view.moves, view.legal, view.result, view.detail) = Default::default();
    }
}

pub struct Seat<'a> {
    pub table: &'a Table,
    pub halt: &'a Halt,
}

impl Player for Seat<'_> {
    fn choose(&mut self, turn: &Turn, on_thinking: &mut dyn FnMut()) -> Result<Choice> {
        on_thinking();
        let position = *turn.game.position();
        self.table.change_game(turn.number, |state| {
            (state.asked, state.view.legal) = (Some(position), position.legal_moves().collect())
        });
        Ok(Choice::Move(
            self.table.wait_for(self.halt, |state| state.answer.take())?,
            Duration::ZERO,
        ))
    }
}
