//! Decides how many games a worker plays together.
//!
//! No game of a batch is kept until all have ended. So batches start small, and grow only as far as
//! they stay quick. After a batch has failed, those of its pairing are at most half as large.

use std::collections::{BTreeMap, HashMap};
use std::time::Duration;

use crate::base::time_limit::TimeControl;
use crate::bots::{Batching, Entrant};
use crate::game::{BotId, Pairing};
use crate::store::Manifest;

/// The fewest games to play together, and how long they should take, for a bot that asks for batches.
const FOR_WANTED: (usize, Duration) = (16, Duration::from_secs(10));
/// The same for two built-in bots. Slow ones gain nothing from batches, and keep a limit for each move.
const FOR_BUILT_INS: (usize, Duration) = (1, Duration::from_millis(50));

/// The size of one worker's next batch for each pairing.
pub struct BatchSizes<'a> {
    entrants: &'a BTreeMap<BotId, Entrant>,
    largest: usize,
    /// By pairing, the size that the last batch's time suggests, and the most that failures leave.
    learnt: HashMap<Pairing, [usize; 2]>,
}

impl<'a> BatchSizes<'a> {
    pub fn new(manifest: &Manifest, entrants: &'a BTreeMap<BotId, Entrant>) -> BatchSizes<'a> {
        let settings = &manifest.settings;
        let is_allowed = manifest.rules.allows_batches && !settings.conditions.restart;
        let largest = if is_allowed { settings.capacity.largest_batch() } else { 1 };
        BatchSizes { entrants, largest, learnt: HashMap::new() }
    }

    /// Returns how many games of `pairing` to play together next. It is 1 where they cannot be batched.
    pub fn next(&self, pairing: Pairing) -> usize {
        let Some((fewest, _)) = self.pace(pairing) else { return 1 };
        let [suggested, most] = self.learnt.get(&pairing).copied().unwrap_or([0, self.largest]);
        suggested.max(fewest).min(most)
    }

    /// Notes that `games` of `pairing` were played together in `time`.
    pub fn note(&mut self, pairing: Pairing, games: usize, time: Duration, has_failed: bool) {
        let Some((_, aim)) = self.pace(pairing) else { return };
        let [suggested, most] = self.learnt.entry(pairing).or_insert([0, self.largest]);
        *suggested = (games as f64 * aim.div_duration_f64(time)) as usize;
        if has_failed {
            *most = games.div_ceil(2);
        }
    }

    /// Returns `None` unless both bots take batches, and have the same limit for each move.
    fn pace(&self, pairing: Pairing) -> Option<(usize, Duration)> {
        let (one, other) = self.entrants.get(&pairing[0]).zip(self.entrants.get(&pairing[1]))?;
        let is_timed_alike = one.time == other.time && matches!(one.time, TimeControl::MoveTime(_));
        match (one.batching, other.batching) {
            _ if !is_timed_alike => None,
            (Batching::Never, _) | (_, Batching::Never) => None,
            (Batching::Allowed, Batching::Allowed) => Some(FOR_BUILT_INS),
            (Batching::Wanted, _) | (_, Batching::Wanted) => Some(FOR_WANTED),
        }
    }
}
