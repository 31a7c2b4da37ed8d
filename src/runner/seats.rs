//! The bots that one worker keeps alive between games.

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

/// How often a bot's files are checked, and how often an idle bot's memory is measured.
const CHECK_INTERVAL: Duration = Duration::from_secs(1);

/// What every worker needs in order to start bots, and its limits for keeping them.
pub struct Seating<'a> {
    pub entrants: &'a BTreeMap<BotId, Entrant>,
    pub conditions: &'a Conditions,
    pub logs: BTreeMap<BotId, Arc<dyn Tap>>,
    pub halt: Halt,
    /// The most bots that one worker keeps alive.
    pub processes_each: usize,
    /// The most bytes that one worker's idle bots may use together.
    pub idle_memory_each: Option<u64>,
}

/// A bot with the player that holds its process.
pub struct SeatedBot<'a> {
    pub bot: BotId,
    values: Option<Values>,
    pub player: BotPlayer<'a>,
    /// When its files were last checked, and how many processes it had started by then.
    checked: (Instant, u64),
    /// When its memory was last measured, and how many bytes that was.
    measured: Option<(Instant, u64)>,
    is_idle: bool,
}

impl SeatedBot<'_> {
    /// Checks the bot's files before a game is kept. A new process, or a late import, may have read an edited file.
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

    /// Pauses a bot that has no game to play, and returns the memory that it holds meanwhile.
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

/// One worker's bots. The first is the next to be dropped.
pub struct Seats<'a> {
    seating: &'a Seating<'a>,
    pub bots: Vec<SeatedBot<'a>>,
}

impl<'a> Seats<'a> {
    pub fn new(seating: &'a Seating<'a>) -> Seats<'a> {
        Seats { seating, bots: Vec::new() }
    }

    /// Returns the players of `bots`. All others are paused, or dropped to make room.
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
        // A new player has no process yet, so the limits hold throughout.
        let Seating { processes_each, idle_memory_each, .. } = *self.seating;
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
        let Seating { entrants, conditions, logs, halt, .. } = self.seating;
        let entrant = entrants.get(&bot).context("a bot that is not ready was given a game")?;
        let entrant = values.as_ref().map_or_else(|| entrant.clone(), |it| entrant.with_values(it));
        let player = BotPlayer::owning(entrant, conditions, Some(logs[&bot].clone()), halt.clone());
        let checked = (Instant::now(), 0);
        Ok(SeatedBot { bot, values, player, checked, measured: None, is_idle: false })
    }
}
