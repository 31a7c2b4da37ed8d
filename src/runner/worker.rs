//! One thread that plays games, and the bot processes that it keeps for them.

use std::collections::BTreeMap;
use std::sync::mpsc::SyncSender;
use std::sync::{Arc, Mutex, OnceLock};
use std::time::{Duration, Instant};

use anyhow::{Context, Result};

use super::event::GameInPlay;
use super::queue::{Assignment, Queue};
use crate::base::error::Interrupted;
use crate::base::sync::locked;
use crate::bots::Entrant;
use crate::game::evidence::without_bots_text;
use crate::game::opening::Book;
use crate::game::player::{BotPlayer, Forfeit, Player};
use crate::game::record::{MoveNote, Record};
use crate::game::{self, BotId, Played, Setup, evidence};
use crate::othello::ByColor;
use crate::process::signals::Halt;
use crate::process::{CoreShortage, Tap, machine};
use crate::store::Settings;
use crate::store::rules::Values;

const SOURCE_CHECK_INTERVAL: Duration = Duration::from_secs(1);

/// Why each of these bots did not start.
pub type StartFailures = BTreeMap<BotId, Box<Forfeit>>;

pub struct Shared<'a> {
    pub settings: &'a Settings,
    pub book: &'a Book,
    pub entrants: &'a BTreeMap<BotId, Entrant>,
    pub logs: BTreeMap<BotId, Arc<dyn Tap>>,

    pub queue: Queue<'a>,
    pub untried: Mutex<Vec<BotId>>,
    pub trial_values: Option<Values>,
    /// Set by the dispatcher once every bot has been tried out. No game starts before.
    pub start_failures: OnceLock<StartFailures>,
    /// Worked out beforehand: a pinned worker would count only its own core, and slowly.
    pub processes_each: usize,
    pub follows_moves: bool,
    /// One for each worker, filled only if moves are followed.
    pub in_play: Vec<Mutex<Option<GameInPlay>>>,
    pub halt: Halt,
}

impl Shared<'_> {
    pub fn stop(&self) {
        self.halt.request();
        self.start_failures.get_or_init(StartFailures::new);
    }

    /// The game's row. An anonymous run's has nothing that a bot wrote.
    pub fn record_of(&self, played: &Played) -> Record {
        let record = evidence::explained(played);
        if self.settings.anonymize { without_bots_text(record) } else { record }
    }

    pub fn games_in_play(&self) -> Vec<GameInPlay> {
        self.in_play.iter().filter_map(|slot| locked(slot).clone()).collect()
    }
}

pub struct FinishedGame {
    pub ticket: u64,
    pub played: Played,
    pub moves: Vec<MoveNote>,
    pub core_shortage: Option<(BotId, CoreShortage)>,
    pub excused_moves: u64,
}

// Nearly every message is a game, which boxing would cost an allocation.
#[allow(clippy::large_enum_variant)]
pub enum Message {
    TriedOut(BotId, Option<Box<Forfeit>>),
    Played(FinishedGame),
    Stopped(anyhow::Error),
}

pub fn work(shared: &Shared, index: usize, dispatcher: &SyncSender<Message>) {
    machine::pin_worker(index, shared.in_play.len());
    let mut worker = Worker { shared, index, in_play: &shared.in_play[index], seats: Vec::new() };
    if let Err(error) = worker.run(dispatcher) {
        // If nobody listens, the dispatcher has an error of its own.
        let _ = dispatcher.send(Message::Stopped(error));
    }
    worker.seats.iter_mut().for_each(|seat| seat.player.dismiss());
}

struct SeatedBot<'a> {
    bot: BotId,
    values: Option<Values>,
    player: BotPlayer<'a>,
    /// When its sources were last looked at, and how many processes it had started by then.
    checked: (Instant, u64),
}

impl SeatedBot<'_> {
    /// Called before a game is kept: a new process, or a late import, may have read an edited file.
    fn check_sources(&mut self, entrant: &Entrant) -> Result<()> {
        let (time, starts) = self.checked;
        if !entrant.tracker.needs_check()
            && starts == self.player.starts()
            && time.elapsed() < SOURCE_CHECK_INTERVAL
        {
            return Ok(());
        }
        self.checked = (Instant::now(), self.player.starts());
        entrant.check_files()
    }
}

struct Worker<'a> {
    shared: &'a Shared<'a>,
    index: usize,
    in_play: &'a Mutex<Option<GameInPlay>>,
    /// The first is the next to be dropped.
    seats: Vec<SeatedBot<'a>>,
}

impl<'a> Worker<'a> {
    fn run(&mut self, dispatcher: &SyncSender<Message>) -> Result<()> {
        let shared = self.shared;
        let tell = |message| dispatcher.send(message).map_err(|_| Interrupted);
        for bot in std::iter::from_fn(|| locked(&shared.untried).pop()) {
            let values = shared.trial_values.clone();
            let [SeatedBot { player, .. }] = self.seat([(bot, values)])?;
            let failure = player.try_out()?;
            player.end_game();
            player.pause();
            tell(Message::TriedOut(bot, failure))?;
        }
        let failures = shared.start_failures.wait();
        let (mut block, mut seated) = (Vec::new(), Vec::new());
        loop {
            seated.clear();
            seated.extend(self.seats.iter().map(|seat| seat.bot));
            shared.queue.next_block(&mut block, self.index, &mut seated, &shared.halt)?;
            if self.seats.iter().map(|seat| &seat.bot).ne(&seated) {
                self.seats
                    .sort_by_cached_key(|seat| seated.iter().position(|&bot| bot == seat.bot));
            }
            if block.is_empty() {
                return Ok(());
            }
            for assignment in block.drain(..) {
                shared.halt.check()?;
                let game = loop {
                    if let Some(game) = self.play(assignment.clone(), failures)? {
                        break game;
                    }
                };
                let record = shared.record_of(&game.played);
                // In this order, so that no game is stored before those that it was planned from.
                tell(Message::Played(game))?;
                shared.queue.report(&record)?;
            }
        }
    }

    /// Plays one game. Returns `None` if a bot missed a file that its copy has now, so that the game must be played again.
    fn play(
        &mut self,
        assignment: Assignment,
        failures: &StartFailures,
    ) -> Result<Option<FinishedGame>> {
        let Assignment { ticket, fixture, values } = assignment;
        let Worker { shared, in_play, .. } = *self;
        let [black, white] =
            self.seat([(fixture.bots.black, values.black), (fixture.bots.white, values.white)])?;
        for seat in [&mut *black, &mut *white] {
            seat.player.known_failure = failures.get(&seat.bot).cloned();
        }
        let setup = Setup {
            fixture,
            run_seed: shared.settings.seed,
            opening: shared.book.to_play(fixture.round, &shared.halt)?,
            time: fixture.bots.map(|bot| shared.entrants[&bot].time),
        };
        if shared.follows_moves {
            let moves = Vec::with_capacity(setup.opening.position().empties().into());
            *locked(in_play) = Some(GameInPlay { fixture, game: *setup.opening, moves });
        }
        let players =
            ByColor::<&mut dyn Player> { black: &mut black.player, white: &mut white.player };
        let played = game::play(&setup, players, |made| {
            if shared.follows_moves
                && let Some(shown) = &mut *locked(in_play)
            {
                shown.game = *made.game;
                shown.moves.push(if shared.settings.record_moves {
                    made.note()
                } else {
                    made.timing()
                });
            }
        })?;

        let (mut core_shortage, mut excused_moves, mut counts) = (None, 0, true);
        for seat in [black, white] {
            excused_moves += std::mem::take(&mut seat.player.excused_moves);
            core_shortage = core_shortage
                .or(seat.player.core_shortage().map(|core_shortage| (seat.bot, core_shortage)));
            seat.check_sources(&shared.entrants[&seat.bot])?;
            counts &= !seat.player.retire_if_outdated();
            seat.player.end_game();
        }
        let moves = locked(in_play).take().map(|shown| shown.moves).unwrap_or_default();
        Ok(counts.then_some(FinishedGame { ticket, played, moves, core_shortage, excused_moves }))
    }

    /// Gives the players of `bots`. All others are paused, or dropped to make room.
    fn seat<const N: usize>(
        &mut self,
        bots: [(BotId, Option<Values>); N],
    ) -> Result<&mut [SeatedBot<'a>; N]> {
        for (bot, values) in bots {
            let place = self.seats.iter().position(|seat| seat.bot == bot);
            let kept = place.map(|place| self.seats.remove(place));
            let seat = match kept.filter(|seat| seat.values == values) {
                Some(seat) => seat,
                None => self.new_seat(bot, values)?,
            };
            self.seats.push(seat);
        }
        // A new player has no process yet, so the bound holds throughout.
        self.seats.drain(..self.seats.len().saturating_sub(self.shared.processes_each));
        let (idle, seated) =
            self.seats.split_last_chunk_mut().context("a worker must keep two processes")?;
        idle.iter_mut().for_each(|seat| seat.player.pause());
        Ok(seated)
    }

    fn new_seat(&self, bot: BotId, values: Option<Values>) -> Result<SeatedBot<'a>> {
        let shared = self.shared;
        let entrant =
            shared.entrants.get(&bot).context("a bot that is not ready was given a game")?;
        let entrant = match &values {
            Some(values) => entrant.with_values(values),
            None => entrant.clone(),
        };
        let log = shared.logs[&bot].clone();
        let player =
            BotPlayer::owning(entrant, &shared.settings.conditions, Some(log), shared.halt.clone());
        Ok(SeatedBot { bot, values, player, checked: (Instant::now(), 0) })
    }
}
