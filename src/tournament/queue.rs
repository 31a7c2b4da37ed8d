//! Hands out the games that are still to be played.

use std::sync::{Mutex, PoisonError};

use roaring::RoaringTreemap;

use crate::results::schedule::{Fixture, Schedule};

pub struct Queue {
    schedule: Schedule,
    done_before: RoaringTreemap,
    workers: u64,
    /// In the order of play.
    next_place: Mutex<u64>,
}

impl Queue {
    pub fn new(schedule: Schedule, done_before: RoaringTreemap, workers: usize) -> Queue {
        Queue { schedule, done_before, workers: workers as u64, next_place: Mutex::new(0) }
    }

    /// The next games of one pairing, so that a worker's processes stay warm. Empty once all are handed out.
    pub fn next_block(&self, block: &mut Vec<Fixture>) {
        let mut place = self.next_place.lock().unwrap_or_else(PoisonError::into_inner);
        block.clear();
        while *place < self.schedule.games() && block.len() as u64 <= self.extra_games(*place) {
            let game = self.schedule.in_play_order(*place);
            if block.first().is_some_and(|first| first.pairing != game.pairing) {
                return;
            }
            *place += 1;
            block.extend((!self.done_before.contains(game.number)).then_some(game));
        }
    }

    /// Blocks shrink towards the end, so that the workers finish together. Two bots need none.
    fn extra_games(&self, place: u64) -> u64 {
        if self.schedule.pairings().len() == 1 {
            0
        } else {
            (self.schedule.games() - place) / (2 * self.workers)
        }
    }
}
