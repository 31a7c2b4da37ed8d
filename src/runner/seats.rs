//! Manages the bot processes that one worker keeps alive between games.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};

use crate::bots::{Conditions, Entrant};
use crate::game::BotId;
use crate::game::player::{BotPlayer, Player};
use crate::process::Tap;
use crate::process::signals::Halt;
use crate::store::rules::Values;

/// The interval between routine checks of a bot's files, and between measurements of an idle bot's
/// memory.
const CHECK_INTERVAL: Duration = Duration::from_secs(1);

/// The settings that all workers use to start bots, and the limits on how many bots each worker
/// keeps alive.
pub struct BotCacheSettings<'a> {
    pub entrants: &'a BTreeMap<BotId, Entrant>,
    pub conditions: &'a Conditions,
    pub logs: BTreeMap<BotId, Arc<dyn Tap>>,
    pub halt: Halt,
    /// The largest number of bots that one worker keeps alive.
    pub processes_each: usize,
    /// The limit, in bytes, on the total memory of one worker's idle bots.
    pub idle_memory_each: Option<u64>,
}

/// A bot that a worker keeps alive, with the player that owns the bot's process.
pub struct SeatedBot<'a> {
    pub bot: BotId,
    values: Option<Values>,
    pub player: BotPlayer<'a>,
    /// The time when the bot's files were last checked, and the number of processes that the bot
    /// had started by then.
    checked: (Instant, u64),
    /// The time when the bot's memory was last measured, and the result in bytes.
    measured: Option<(Instant, u64)>,
    is_idle: bool,
}

impl SeatedBot<'_> {
    /// Checks that the bot's files have not changed, since a new process or a late import may have
    /// read an edited file. Call this before a game is stored.
    ///
    /// The check is skipped if the last check was recent, no process has started since, and the
    /// file tracker does not ask for a check.
    pub fn check_files(&mut self, entrant: &Entrant) -> Result<()> {
        let (time, starts) = self.checked;
        if !entrant.tracker.needs_check()
            && starts == self.player.starts()
            && time.elapsed() < CHECK_INTERVAL
        {
            return Ok(());
        }
        self.checked = (Instant::now(), self.player.starts());
        entrant.check_files()
    }

    /// Pauses a bot that has no game to play, and returns its memory use in bytes as last measured.
    fn make_idle(&mut self, is_measured: bool) -> u64 {
        self.player.pause();
        let has_played = !std::mem::replace(&mut self.is_idle, true);
        let is_due = |(time, bytes): (Instant, u64)| bytes == 0 || time.elapsed() > CHECK_INTERVAL;
        if is_measured && has_played && self.measured.is_none_or(is_due) {
            self.measured = Some((Instant::now(), self.player.memory_in_use()));
        }
        self.measured.map_or(0, |(_, bytes)| bytes)
    }
}

/// A cache of the bots that one worker keeps alive. The first bot in `bots` is the next to be
/// evicted.
pub struct BotCache<'a> {
    seating: &'a BotCacheSettings<'a>,
    pub bots: Vec<SeatedBot<'a>>,
}

impl<'a> BotCache<'a> {
    pub fn new(seating: &'a BotCacheSettings<'a>) -> BotCache<'a> {
        BotCache { seating, bots: Vec::new() }
    }

    /// Returns the seats of `bots`, and creates any that are missing. All other bots are paused, or
    /// evicted if the worker would exceed its limits on processes or idle memory.
    pub fn seat<const N: usize>(
        &mut self,
        bots: [(BotId, Option<Values>); N],
    ) -> Result<&mut [SeatedBot<'a>; N]> {
        for (bot, values) in bots {
            let place = self.bots.iter().position(|seat| seat.bot == bot);
            let kept = place.map(|place| self.bots.remove(place));
            let mut seat = match kept.filter(|seat| seat.values == values) {
                Some(seat) => seat,
                None => self.new_seat(bot, values)?,
            };
            seat.is_idle = false;
            self.bots.push(seat);
        }
        // A new player has not started its process yet, so evicting after adding the player never
        // exceeds the limits.
        let BotCacheSettings { processes_each, idle_memory_each, .. } = *self.seating;
        let idle = self.bots.len() - N;
        let mut bytes = 0;
        let fits = |seat: &mut SeatedBot| {
            bytes += seat.make_idle(idle_memory_each.is_some());
            idle_memory_each.is_none_or(|most| bytes <= most)
        };
        let latest_first =
            self.bots[..idle].iter_mut().rev().take(processes_each.saturating_sub(N));
        let kept = latest_first.map(fits).take_while(|&fits| fits).count();
        self.bots.drain(..idle - kept);
        self.bots.last_chunk_mut().context("a worker must keep two processes")
    }

    fn new_seat(&self, bot: BotId, values: Option<Values>) -> Result<SeatedBot<'a>> {
        let BotCacheSettings { entrants, conditions, logs, halt, .. } = self.seating;
        let entrant = entrants.get(&bot).context("a bot that is not ready was given a game")?;
        let entrant = values.as_ref().map_or_else(|| entrant.clone(), |it| entrant.with_values(it));
        let player = BotPlayer::owning(entrant, conditions, Some(logs[&bot].clone()), halt.clone());
        let checked = (Instant::now(), 0);
        Ok(SeatedBot { bot, values, player, checked, measured: None, is_idle: false })
    }
}
