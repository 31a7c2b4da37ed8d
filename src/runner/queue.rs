//! Hands the scheduler's games to the workers, and their results back to it.

use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use anyhow::Result;

use super::ledger::SharedScheduler;
use super::scheduler::{Next, PlannedGame};
use crate::base::sync::locked;
use crate::game::Fixture;
use crate::game::record::Record;
use crate::othello::ByColor;
use crate::process::signals::Halt;
use crate::store::rules::Values;

/// Signals wake nobody, so waits are cut short to look for them.
const NAP: Duration = Duration::from_millis(20);
const LONGEST_BLOCK: u64 = 32;

pub struct Assignment {
    /// Its place, from 0, among the games handed out.
    pub ticket: u64,
    pub fixture: Fixture,
    pub values: ByColor<Option<Values>>,
}

pub struct Queue<'a> {
    scheduler: &'a SharedScheduler,
    /// How many workers share the games out in blocks; `None` if they take one at a time.
    sharers: Option<u64>,
    state: Mutex<QueueState>,
    result_came: Condvar,
}

#[derive(Default)]
struct QueueState {
    tickets: u64,
    /// A game that the scheduler gave, and that did not belong in the last block.
    held_back: Option<PlannedGame>,
    waiting_workers: usize,
}

impl<'a> Queue<'a> {
    pub fn new(scheduler: &'a SharedScheduler, sharers: Option<u64>) -> Queue<'a> {
        Queue { scheduler, sharers, state: Mutex::default(), result_came: Condvar::new() }
    }

    /// The next games of one pairing, so that a worker's processes stay warm. Empty once all are handed out.
    pub fn next_block(&self, block: &mut Vec<Assignment>, halt: &Halt) -> Result<()> {
        let mut state = self.lock();
        while self.fill(block, &mut state) {
            halt.check()?;
            state.waiting_workers += 1;
            let woken = self.result_came.wait_timeout(state, NAP);
            state = woken.unwrap_or_else(PoisonError::into_inner).0;
            state.waiting_workers -= 1;
        }
        Ok(())
    }

    /// Returns whether the worker has to wait.
    fn fill(&self, block: &mut Vec<Assignment>, state: &mut QueueState) -> bool {
        let mut scheduler = self.scheduler.lock();
        // Blocks shrink towards the end, so that the workers finish together.
        let extra = self.sharers.map_or(0, |workers| scheduler.ready_games() / (2 * workers));
        while (block.len() as u64) < LONGEST_BLOCK.min(1 + extra) {
            let game = match state.held_back.take().map_or_else(|| scheduler.next(), Next::Play) {
                Next::Play(game) => game,
                Next::Wait => return block.is_empty(),
                Next::Done => break,
            };
            if block.first().is_some_and(|first| first.fixture.pairing() != game.fixture.pairing())
            {
                state.held_back = Some(game);
                break;
            }
            let PlannedGame { fixture, values } = game;
            block.push(Assignment { ticket: state.tickets, fixture, values });
            state.tickets += 1;
        }
        false
    }

    pub fn report(&self, record: &Record) -> Result<()> {
        let state = self.lock();
        self.scheduler.lock().record(record)?;
        if state.waiting_workers > 0 {
            self.result_came.notify_all();
        }
        Ok(())
    }

    fn lock(&self) -> MutexGuard<'_, QueueState> {
        locked(&self.state)
    }
}
