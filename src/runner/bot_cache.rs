//! Manages the bot processes that one worker keeps alive between games.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};

use crate::bots::{Entrant, GameConditions};
use crate::game::BotId;
use crate::game::player::{BotPlayer, Player};
use crate::process::TrafficRecorder;
use crate::process::signals::CancelToken;
use crate::store::rules::BotParameterValues;

/// The interval between routine checks of a bot's files, and between measurements of an idle bot's
/// memory.
const FILE_AND_MEMORY_CHECK_INTERVAL: Duration = Duration::from_secs(1);

/// The settings that all workers use to start bots, and the limits on how many bots each worker
/// keeps alive.
pub struct BotCacheSettings<'a> {
    pub entrants: &'a BTreeMap<BotId, Entrant>,
    pub conditions: &'a GameConditions,
    pub logs: BTreeMap<BotId, Arc<dyn TrafficRecorder>>,
    pub cancel_token: CancelToken,
    /// The largest number of bots that one worker keeps alive.
    pub max_processes_per_worker: usize,
    /// The limit, in bytes, on the total memory of one worker's idle bots.
    pub max_idle_memory_per_worker: Option<u64>,
}

/// A bot that a worker keeps alive, with the player that owns the bot's process.
pub struct CachedBot<'a> {
    pub bot: BotId,
    parameter_values: Option<BotParameterValues>,
    pub player: BotPlayer<'a>,
    /// The time of the last check that the bot's files are unchanged, and the number of processes
    /// that the bot had started by then. Both are used to decide when to check again.
    last_file_check: (Instant, u64),
    /// The time when the bot's memory was last measured, and the result in bytes.
    last_memory_reading: Option<(Instant, u64)>,
    is_idle: bool,
}

impl CachedBot<'_> {
    /// Fails if the bot's files have been edited during the run. Call this before a game is stored,
    /// so that no game of an edited bot is stored as a game of the original version.
    ///
    /// To save time, the files are checked only if `FILE_AND_MEMORY_CHECK_INTERVAL` has passed, the
    /// bot has started a new process, or the `FileTracker` that records the bot's file use asks for
    /// a check.
    pub fn ensure_files_unchanged(&mut self, entrant: &Entrant) -> Result<()> {
        let (time, starts) = self.last_file_check;
        if !entrant.tracker.has_missing_files_or_problem()
            && starts == self.player.started_process_count()
            && time.elapsed() < FILE_AND_MEMORY_CHECK_INTERVAL
        {
            return Ok(());
        }
        self.last_file_check = (Instant::now(), self.player.started_process_count());
        entrant.ensure_files_unchanged()
    }

    /// Pauses a bot that has no game to play, and returns its memory use in bytes as last measured.
    fn make_idle(&mut self, is_measured: bool) -> u64 {
        self.player.pause();
        let has_played = !std::mem::replace(&mut self.is_idle, true);
        let is_due = |(time, bytes): (Instant, u64)| {
            bytes == 0 || time.elapsed() > FILE_AND_MEMORY_CHECK_INTERVAL
        };
        if is_measured && has_played && self.last_memory_reading.is_none_or(is_due) {
            self.last_memory_reading = Some((Instant::now(), self.player.memory_in_use()));
        }
        self.last_memory_reading.map_or(0, |(_, bytes)| bytes)
    }
}

/// A cache of the bots that one worker keeps alive. The first bot in `bots` is the next to be
/// evicted.
pub struct BotCache<'a> {
    settings: &'a BotCacheSettings<'a>,
    pub bots: Vec<CachedBot<'a>>,
}

impl<'a> BotCache<'a> {
    pub fn new(settings: &'a BotCacheSettings<'a>) -> BotCache<'a> {
        BotCache { settings, bots: Vec::new() }
    }

    /// Returns the cache entries of `bots`, and creates any that are missing. All other bots are
    /// paused, or evicted if the worker would exceed its limits on processes or idle memory.
    pub fn activate_bots<const N: usize>(
        &mut self,
        bots: [(BotId, Option<BotParameterValues>); N],
    ) -> Result<&mut [CachedBot<'a>; N]> {
        for (bot, values) in bots {
            let place = self.bots.iter().position(|cached_bot| cached_bot.bot == bot);
            let kept = place.map(|place| self.bots.remove(place));
            let mut cached_bot = match kept.filter(|seat| seat.parameter_values == values) {
                Some(cached_bot) => cached_bot,
                None => self.new_cached_bot(bot, values)?,
            };
            cached_bot.is_idle = false;
            self.bots.push(cached_bot);
        }
        // Idle bots are evicted here, after the bots for the next game have been added. That order
        // cannot exceed the limits on processes and memory, because a newly added bot has not
        // started its process yet.
        let BotCacheSettings { max_processes_per_worker, max_idle_memory_per_worker, .. } =
            *self.settings;
        let idle = self.bots.len() - N;
        let mut bytes = 0;
        let fits = |cached_bot: &mut CachedBot| {
            bytes += cached_bot.make_idle(max_idle_memory_per_worker.is_some());
            max_idle_memory_per_worker.is_none_or(|most| bytes <= most)
        };
        let latest_first =
            self.bots[..idle].iter_mut().rev().take(max_processes_per_worker.saturating_sub(N));
        let kept = latest_first.map(fits).take_while(|&fits| fits).count();
        self.bots.drain(..idle - kept);
        self.bots.last_chunk_mut().context(
            "the referee lost track of the two bots of a game. This is a bug in the referee, so \
             please report it",
        )
    }

    fn new_cached_bot(
        &self,
        bot: BotId,
        parameter_values: Option<BotParameterValues>,
    ) -> Result<CachedBot<'a>> {
        let BotCacheSettings { entrants, conditions, logs, cancel_token, .. } = self.settings;
        let entrant = entrants.get(&bot).context(
            "a bot that is not ready was given a game. This is a bug in the referee, so please \
             report it",
        )?;
        let entrant = parameter_values
            .as_ref()
            .map_or_else(|| entrant.clone(), |it| entrant.with_parameter_values(it));
        let player = BotPlayer::with_owned_bot(
            entrant,
            conditions,
            Some(logs[&bot].clone()),
            cancel_token.clone(),
        );
        let last_file_check = (Instant::now(), 0);
        Ok(CachedBot {
            bot,
            parameter_values,
            player,
            last_file_check,
            last_memory_reading: None,
            is_idle: false,
        })
    }
}
