//! Hands the scheduler's games to the workers, and passes the results back to the scheduler.
//!
//! A worker takes its games in a "block": one or more games between the same two bots.

use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use anyhow::Result;

use super::batch_sizes::BatchSizes;
use super::ledger::SharedScheduler;
use super::pool::Pool;
use super::scheduler::{Next, PlannedGame};
use crate::base::sync::locked;
use crate::game::record::Record;
use crate::game::{BotId, Fixture};
use crate::othello::{ByColor, Color};
use crate::process::signals::Halt;
use crate::store::rules::Values;

/// How long a worker waits for a result before checking for a request to stop. A signal such as
/// Ctrl-C does not wake a waiting thread, so the worker has to poll.
const NAP: Duration = Duration::from_millis(20);
const LONGEST_BLOCK: u64 = 32;
/// The largest number of games in the pool, which is used when a worker cannot keep every bot
/// alive.
const POOL: usize = 8192;

/// A game that a worker is to play.
#[derive(Clone)]
pub struct Assignment {
    /// The game's position, counted from 0, in the order in which games were handed out.
    pub ticket: u64,
    pub fixture: Fixture,
    pub values: ByColor<Option<Values>>,
}

impl Assignment {
    /// Returns whether both games are between the same two bots with the same parameter values,
    /// regardless of colour.
    pub fn has_players_of(&self, other: &Assignment) -> bool {
        let players =
            |game: &Assignment, color| (game.fixture.bots[color], game.values[color].clone());
        let is_in_other =
            |color| Color::BOTH.iter().any(|&it| players(self, color) == players(other, it));
        Color::BOTH.into_iter().all(is_in_other)
    }
}

/// The queue of games that are still to be played, which all workers share.
pub struct Queue<'a> {
    scheduler: &'a SharedScheduler,
    workers: u64,
    /// Whether a worker takes several games of a pairing at once, even if it cannot batch them.
    is_in_blocks: bool,
    state: Mutex<QueueState>,
    result_came: Condvar,
}

#[derive(Default)]
struct QueueState {
    tickets: u64,
    /// A game that was taken from the scheduler but had a different pairing from the block being
    /// filled. This game begins the next block.
    held_back: Option<PlannedGame>,
    waiting_workers: usize,
    /// The pool from which workers choose their games. It is `None` unless games are handed out in
    /// blocks and a worker cannot keep every bot alive.
    pool: Option<Pool>,
}

impl<'a> Queue<'a> {
    pub fn new(
        scheduler: &'a SharedScheduler,
        workers: u64,
        is_in_blocks: bool,
        is_crowded: bool,
    ) -> Queue<'a> {
        let pool = (is_crowded && is_in_blocks).then(Pool::default);
        Queue {
            scheduler,
            workers,
            is_in_blocks,
            state: Mutex::new(QueueState { pool, ..QueueState::default() }),
            result_came: Condvar::new(),
        }
    }

    /// Fills `block` with the worker's next games, waiting for other games to finish if necessary.
    /// The games all have the same pairing, so that the worker can reuse its bots' processes.
    /// `block` stays empty once every game has been handed out.
    ///
    /// `seated` lists the bots that `worker` keeps alive. The list may be reordered so that the
    /// bots to evict first come first.
    pub fn next_block(
        &self,
        block: &mut Vec<Assignment>,
        worker: usize,
        seated: &mut [BotId],
        batches: &BatchSizes,
        halt: &Halt,
    ) -> Result<()> {
        let mut state = self.lock();
        while match state.pool.is_some() {
            true => self.fill_from_pool(block, &mut state, worker, seated),
            false => self.fill(block, &mut state, batches),
        } {
            halt.check()?;
            state.waiting_workers += 1;
            let woken = self.result_came.wait_timeout(state, NAP);
            state = woken.unwrap_or_else(PoisonError::into_inner).0;
            state.waiting_workers -= 1;
        }
        Ok(())
    }

    /// Fills `block` with games taken directly from the scheduler. Returns whether the worker has
    /// to wait because no game is ready yet.
    fn fill(
        &self,
        block: &mut Vec<Assignment>,
        state: &mut QueueState,
        batches: &BatchSizes,
    ) -> bool {
        let mut scheduler = self.scheduler.lock();
        // Blocks shrink towards the end, so that the workers finish together.
        let share = scheduler.ready_games().div_ceil(self.workers);
        let mut length = if self.is_in_blocks { (share / 2).clamp(1, LONGEST_BLOCK) } else { 1 };
        while (block.len() as u64) < length {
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
            if block.is_empty() {
                length = length.max(share.min(batches.next(fixture.pairing()) as u64));
            }
            block.push(Assignment { ticket: state.tickets, fixture, values });
            state.tickets += 1;
        }
        false
    }

    /// Fills `block` with games from the pool, and returns whether the worker has to wait. The pool
    /// is refilled only when it is empty, so that no game is postponed for long.
    fn fill_from_pool(
        &self,
        block: &mut Vec<Assignment>,
        state: &mut QueueState,
        worker: usize,
        seated: &mut [BotId],
    ) -> bool {
        let QueueState { pool: Some(pool), tickets, .. } = state else { return false };
        let mut must_wait = false;
        if pool.is_empty() {
            let mut scheduler = self.scheduler.lock();
            for _ in 0..POOL {
                match scheduler.next() {
                    Next::Play(game) => pool.add(game),
                    other => {
                        must_wait = matches!(other, Next::Wait);
                        break;
                    }
                }
            }
        }
        for PlannedGame { fixture, values } in pool.take(worker, seated, LONGEST_BLOCK as usize) {
            block.push(Assignment { ticket: *tickets, fixture, values });
            *tickets += 1;
        }
        if block.first().is_some_and(|first| {
            [first.fixture.bots.black, first.fixture.bots.white]
                .iter()
                .any(|bot| !seated.contains(bot))
        }) {
            pool.sort_by_need(seated);
        }
        must_wait && block.is_empty()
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
