//! Decides how many games a worker plays together as a batch, in which one request asks a bot for
//! its moves in many games.
//!
//! No game in a batch is stored until the whole batch has ended. So batches start small, and grow
//! only while they still finish quickly. After a batch has failed, later batches of the same
//! pairing are at most half as large.

use std::collections::{BTreeMap, HashMap};
use std::time::Duration;

use crate::base::time_limit::TimeControl;
use crate::bots::{BatchRequestSupport, Entrant};
use crate::game::{BotId, Pairing};
use crate::store::Manifest;

/// The starting batch size and the target duration of a batch, when at least one of the bots asks
/// for batches.
const DEFAULT_BATCH_SIZING: (usize, Duration) = (16, Duration::from_secs(10));
/// The starting number of games in a batch, and the time that a batch should take, when both bots
/// are built in. The values are small so that only very fast bots get larger batches. Slower
/// built-in bots gain nothing from batches, and stay at one game at a time.
const BUILTIN_BOT_BATCH_SIZING: (usize, Duration) = (1, Duration::from_millis(50));

/// One worker's record of how large its next batch should be for each pairing.
pub struct BatchSizeTuner<'a> {
    entrants: &'a BTreeMap<BotId, Entrant>,
    max_batch_size: usize,
    /// Two sizes for each pairing: the size that the last batch's duration suggests, and the upper
    /// limit, which is lowered after a failure.
    sizes_by_pairing: HashMap<Pairing, [usize; 2]>,
}

impl<'a> BatchSizeTuner<'a> {
    pub fn new(manifest: &Manifest, entrants: &'a BTreeMap<BotId, Entrant>) -> BatchSizeTuner<'a> {
        let settings = &manifest.settings;
        let is_allowed = manifest.rules.allows_batches && !settings.conditions.restart;
        let max_batch_size = if is_allowed { settings.capacity.batch_size_limit() } else { 1 };
        BatchSizeTuner { entrants, max_batch_size, sizes_by_pairing: HashMap::new() }
    }

    /// Returns how many games of `pairing` to play in the next batch. The result is 1 if the
    /// pairing's games cannot be batched.
    pub fn next_size(&self, pairing: Pairing) -> usize {
        let Some((fewest, _)) = self.batch_sizing_for_pairing(pairing) else { return 1 };
        let [suggested, most] =
            self.sizes_by_pairing.get(&pairing).copied().unwrap_or([0, self.max_batch_size]);
        suggested.max(fewest).min(most)
    }

    /// Records that a batch of `games` games of `pairing` took `time`, and adjusts the size of the
    /// next batch.
    pub fn record_batch(
        &mut self,
        pairing: Pairing,
        games: usize,
        time: Duration,
        has_failed: bool,
    ) {
        let Some((_, aim)) = self.batch_sizing_for_pairing(pairing) else { return };
        let [suggested, most] =
            self.sizes_by_pairing.entry(pairing).or_insert([0, self.max_batch_size]);
        *suggested = (games as f64 * aim.div_duration_f64(time)) as usize;
        if has_failed {
            *most = games.div_ceil(2);
        }
    }

    /// Returns the starting batch size and the target duration of a batch for `pairing`. Returns
    /// `None` unless both bots accept batches and have the same fixed time per move.
    fn batch_sizing_for_pairing(&self, pairing: Pairing) -> Option<(usize, Duration)> {
        let (one, other) = self.entrants.get(&pairing[0]).zip(self.entrants.get(&pairing[1]))?;
        let is_timed_alike = one.time == other.time && matches!(one.time, TimeControl::MoveTime(_));
        match (one.batching, other.batching) {
            _ if !is_timed_alike => None,
            (BatchRequestSupport::Never, _) | (_, BatchRequestSupport::Never) => None,
            (BatchRequestSupport::Allowed, BatchRequestSupport::Allowed) => {
                Some(BUILTIN_BOT_BATCH_SIZING)
            }
            (BatchRequestSupport::Wanted, _) | (_, BatchRequestSupport::Wanted) => {
                Some(DEFAULT_BATCH_SIZING)
            }
        }
    }
}
