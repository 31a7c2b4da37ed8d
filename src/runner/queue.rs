//! Hands the scheduler's games to the workers, and passes the results back to the scheduler.
//!
//! A worker takes its games in a "block": one or more games between the same two bots.

use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use anyhow::Result;

use super::batch_sizes::BatchSizeTuner;
use super::game_pool::GamePool;
use super::run_state::SharedScheduler;
use super::scheduler::{NextGame, PlannedGame};
use crate::base::sync::lock_ignoring_poison;
use crate::game::record::GameRecord;
use crate::game::{BotId, ScheduledGame};
use crate::othello::{ByColor, Color};
use crate::process::signals::CancelToken;
use crate::store::rules::BotParameterValues;

/// How long a worker waits for a result before checking for a request to stop. A signal such as
/// Ctrl-C does not wake a waiting thread, so the worker has to poll.
const STOP_POLL_INTERVAL: Duration = Duration::from_millis(20);
const MAX_GAMES_PER_WORKER_ASSIGNMENT: u64 = 32;
/// The most games that are held in the `GamePool`, which reorders games to save restarting bots
/// when a worker cannot keep every bot's process running.
const MAX_POOLED_GAMES: usize = 8192;

/// A game that a worker is to play.
#[derive(Clone)]
pub struct AssignedGame {
    /// The game's position, counted from 0, in the order in which games were handed out.
    pub sequence_number: u64,
    pub fixture: ScheduledGame,
    pub values: ByColor<Option<BotParameterValues>>,
}

impl AssignedGame {
    /// Returns whether both games are between the same two bots with the same parameter values,
    /// regardless of colour.
    pub fn has_same_players_as(&self, other: &AssignedGame) -> bool {
        let players =
            |game: &AssignedGame, color| (game.fixture.bots[color], game.values[color].clone());
        let is_in_other =
            |color| Color::BOTH.iter().any(|&it| players(self, color) == players(other, it));
        Color::BOTH.into_iter().all(is_in_other)
    }
}

/// The queue of games that are still to be played, which all workers share.
pub struct GameQueue<'a> {
    scheduler: &'a SharedScheduler,
    workers: u64,
    /// Whether a worker takes several games between the same two bots from the queue at once, so
    /// that it can reuse those bots' processes. If this is false, a worker takes several games only
    /// when it can play them together as a batch.
    hands_out_blocks: bool,
    state: Mutex<QueueState>,
    result_arrived: Condvar,
}

#[derive(Default)]
struct QueueState {
    next_sequence_number: u64,
    /// A game that was taken from the scheduler but not yet given to a worker. A worker gets a
    /// block of games that are all between the same two bots, so the first game between other bots
    /// is kept here to begin the next block.
    next_block_first_game: Option<PlannedGame>,
    waiting_workers: usize,
    /// The waiting games, from which each worker chooses those whose bots it already has running.
    /// It is `None` unless workers take several games at once and cannot keep every bot's process
    /// running.
    pool: Option<GamePool>,
}

impl<'a> GameQueue<'a> {
    pub fn new(
        scheduler: &'a SharedScheduler,
        workers: u64,
        hands_out_blocks: bool,
        exceeds_process_limit: bool,
    ) -> GameQueue<'a> {
        let pool = (exceeds_process_limit && hands_out_blocks).then(GamePool::default);
        GameQueue {
            scheduler,
            workers,
            hands_out_blocks,
            state: Mutex::new(QueueState { pool, ..QueueState::default() }),
            result_arrived: Condvar::new(),
        }
    }

    /// Fills `block` with the worker's next games, waiting for other games to finish if necessary.
    /// The games all have the same pairing, so that the worker can reuse its bots' processes.
    /// `block` stays empty once every game has been handed out.
    ///
    /// `live_bots` lists the bots that `worker` keeps alive. The list may be reordered so that the
    /// bots to evict first come first.
    pub fn assign_next_games_to_worker(
        &self,
        block: &mut Vec<AssignedGame>,
        worker: usize,
        live_bots: &mut [BotId],
        batches: &BatchSizeTuner,
        cancel_token: &CancelToken,
    ) -> Result<()> {
        let mut state = self.lock();
        while match state.pool.is_some() {
            true => self.assign_games_from_pool(block, &mut state, worker, live_bots),
            false => self.assign_games_from_scheduler(block, &mut state, batches),
        } {
            cancel_token.ensure_not_cancelled()?;
            state.waiting_workers += 1;
            let woken = self.result_arrived.wait_timeout(state, STOP_POLL_INTERVAL);
            state = woken.unwrap_or_else(PoisonError::into_inner).0;
            state.waiting_workers -= 1;
        }
        Ok(())
    }

    /// Fills `block` with games taken directly from the scheduler. Returns whether the worker has
    /// to wait because no game is ready yet.
    fn assign_games_from_scheduler(
        &self,
        block: &mut Vec<AssignedGame>,
        state: &mut QueueState,
        batches: &BatchSizeTuner,
    ) -> bool {
        let mut scheduler = self.scheduler.lock();
        // A worker takes fewer games at once as fewer are left, so that the workers finish
        // together.
        let share = scheduler.ready_game_count().div_ceil(self.workers);
        let mut length = if self.hands_out_blocks {
            (share / 2).clamp(1, MAX_GAMES_PER_WORKER_ASSIGNMENT)
        } else {
            1
        };
        while (block.len() as u64) < length {
            let game = match state
                .next_block_first_game
                .take()
                .map_or_else(|| scheduler.next_game(), NextGame::Play)
            {
                NextGame::Play(game) => game,
                NextGame::Wait => return block.is_empty(),
                NextGame::Done => break,
            };
            if block.first().is_some_and(|first| first.fixture.pairing() != game.fixture.pairing())
            {
                state.next_block_first_game = Some(game);
                break;
            }
            let PlannedGame { fixture, values } = game;
            if block.is_empty() {
                length = length.max(share.min(batches.next_size(fixture.pairing()) as u64));
            }
            block.push(AssignedGame {
                sequence_number: state.next_sequence_number,
                fixture,
                values,
            });
            state.next_sequence_number += 1;
        }
        false
    }

    /// Fills `block` with games from the pool of waiting games, preferring bots that the worker has
    /// running, and returns whether the worker has to wait. The pool is refilled only when it is
    /// empty, so that no game is postponed for long.
    fn assign_games_from_pool(
        &self,
        block: &mut Vec<AssignedGame>,
        state: &mut QueueState,
        worker: usize,
        live_bots: &mut [BotId],
    ) -> bool {
        let QueueState { pool: Some(pool), next_sequence_number, .. } = state else { return false };
        let mut must_wait = false;
        if pool.is_empty() {
            let mut scheduler = self.scheduler.lock();
            for _ in 0..MAX_POOLED_GAMES {
                match scheduler.next_game() {
                    NextGame::Play(game) => pool.add(game),
                    other => {
                        must_wait = matches!(other, NextGame::Wait);
                        break;
                    }
                }
            }
        }
        for PlannedGame { fixture, values } in
            pool.take_games_for_worker(worker, live_bots, MAX_GAMES_PER_WORKER_ASSIGNMENT as usize)
        {
            block.push(AssignedGame { sequence_number: *next_sequence_number, fixture, values });
            *next_sequence_number += 1;
        }
        if block.first().is_some_and(|first| {
            [first.fixture.bots.black, first.fixture.bots.white]
                .iter()
                .any(|bot| !live_bots.contains(bot))
        }) {
            pool.sort_bots_by_remaining_pairings(live_bots);
        }
        must_wait && block.is_empty()
    }

    pub fn record_result(&self, record: &GameRecord) -> Result<()> {
        let state = self.lock();
        self.scheduler.lock().record_result(record)?;
        if state.waiting_workers > 0 {
            self.result_arrived.notify_all();
        }
        Ok(())
    }

    fn lock(&self) -> MutexGuard<'_, QueueState> {
        lock_ignoring_poison(&self.state)
    }
}
