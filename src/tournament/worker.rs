//! One thread that plays games, and the bot processes that it keeps for them.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc::SyncSender;
use std::sync::{Arc, OnceLock};

use anyhow::Result;

use super::queue::Queue;
use super::{StartFailures, Tournament};
use crate::base::error::Interrupted;
use crate::game::player::{BotPlayer, Forfeit, Player};
use crate::game::{self, Played, Setup};
use crate::othello::ByColor;
use crate::process::machine;
use crate::process::signals::Halt;
use crate::results::schedule::Fixture;
use crate::results::store::Log;

pub struct Shared<'a> {
    pub tournament: &'a Tournament<'a>,
    pub logs: Vec<Arc<Log>>,
    pub queue: Queue,
    pub workers: usize,
    pub processes_each: usize,
    pub next_tryout: AtomicUsize,
    /// Set by the dispatcher once every bot has been tried out. No game starts before.
    pub start_failures: OnceLock<StartFailures>,
    pub halt: Halt,
}

impl Shared<'_> {
    pub fn stop(&self) {
        self.halt.request();
        self.start_failures.get_or_init(Vec::new);
    }
}

// Nearly every message is a game, which boxing would cost an allocation.
#[allow(clippy::large_enum_variant)]
pub enum Message {
    TriedOut(usize, Option<Box<Forfeit>>),
    Played(Played),
    Stopped(anyhow::Error),
}

pub fn work(shared: &Shared, index: usize, dispatcher: &SyncSender<Message>) {
    machine::pin_worker(index, shared.workers);
    let mut worker = Worker { shared, players: Vec::new() };
    if let Err(error) = worker.run(dispatcher) {
        // If nobody listens, the dispatcher has an error of its own.
        let _ = dispatcher.send(Message::Stopped(error));
    }
    worker.players.iter_mut().for_each(|(_, player)| player.dismiss());
}

struct Worker<'a> {
    shared: &'a Shared<'a>,
    /// With each one's place in the roster; the least recently used comes first.
    players: Vec<(usize, BotPlayer<'a>)>,
}

impl<'a> Worker<'a> {
    fn run(&mut self, dispatcher: &SyncSender<Message>) -> Result<()> {
        let shared = self.shared;
        let tell = |message| dispatcher.send(message).map_err(|_| Interrupted);
        let untried = std::iter::repeat_with(|| shared.next_tryout.fetch_add(1, Ordering::Relaxed));
        for bot in untried.take_while(|&bot| bot < shared.tournament.entrants.len()) {
            let [(_, player)] = self.seat([bot]);
            let failure = player.try_out()?;
            player.end_game();
            player.pause();
            tell(Message::TriedOut(bot, failure))?;
        }
        let failures = shared.start_failures.wait();
        let mut block = Vec::new();
        loop {
            shared.queue.next_block(&mut block);
            if block.is_empty() {
                return Ok(());
            }
            for fixture in &block {
                shared.halt.check()?;
                tell(Message::Played(self.play(fixture, failures)?))?;
            }
        }
    }

    fn play(&mut self, fixture: &Fixture, failures: &StartFailures) -> Result<Played> {
        let Tournament { run, entrants, book } = *self.shared.tournament;
        let [(_, black), (_, white)] = self.seat([fixture.bots.black, fixture.bots.white]);
        black.known_failure.clone_from(&failures[fixture.bots.black]);
        white.known_failure.clone_from(&failures[fixture.bots.white]);
        let setup = Setup {
            number: fixture.number,
            run_seed: run.manifest.settings.seed,
            opening: book.for_round(fixture.round),
            time: fixture.bots.map(|bot| entrants[bot].time),
        };
        let played = game::play(&setup, ByColor { black, white }, |_| ())?;
        black.end_game();
        white.end_game();
        Ok(played)
    }

    /// Gives the players of `bots`. All others are paused, or dropped to make room.
    fn seat<const N: usize>(&mut self, bots: [usize; N]) -> &mut [(usize, BotPlayer<'a>); N] {
        let shared = self.shared;
        for bot in bots {
            let kept = self
                .players
                .iter()
                .position(|(kept, _)| *kept == bot)
                .map(|place| self.players.remove(place));
            self.players.push(kept.unwrap_or_else(|| {
                let Tournament { run, entrants, .. } = *shared.tournament;
                (
                    bot,
                    BotPlayer::new(
                        &entrants[bot],
                        &run.manifest.settings.conditions,
                        Some(shared.logs[bot].clone()),
                        shared.halt.clone(),
                    ),
                )
            }));
        }
        // A new player has no process yet, so the bound holds throughout.
        self.players.drain(..self.players.len().saturating_sub(shared.processes_each));
        let (idle, seated) =
            self.players.split_last_chunk_mut().expect("a worker may keep at least two processes");
        idle.iter_mut().for_each(|(_, player)| player.pause());
        seated
    }
}
