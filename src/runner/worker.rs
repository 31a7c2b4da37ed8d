//! Implements a worker: a thread that takes games from the queue, plays them, and sends the results
//! to the dispatcher.

use std::collections::BTreeMap;
use std::sync::mpsc::SyncSender;
use std::sync::{Mutex, OnceLock};
use std::time::Instant;

use anyhow::Result;

use super::batch_sizes::BatchSizes;
use super::event::GameInPlay;
use super::queue::{Assignment, Queue};
use super::seats::{BotCache, BotCacheSettings, SeatedBot};
use crate::base::error::Interrupted;
use crate::base::sync::locked;
use crate::game::evidence::without_bots_text;
use crate::game::opening::Book;
use crate::game::player::{Forfeit, Player};
use crate::game::record::{Ending, MoveNote, Record};
use crate::game::{self, BotId, Played, Setup, evidence};
use crate::othello::ByColor;
use crate::process::{CoreShortage, machine};
use crate::store::Manifest;

/// A map from each bot that did not start to the reason for its failure.
pub type StartFailures = BTreeMap<BotId, Box<Forfeit>>;

/// The state that all workers of a run share with each other and with the dispatcher.
pub struct Shared<'a> {
    pub manifest: &'a Manifest,
    pub book: &'a Book,
    pub seating: BotCacheSettings<'a>,
    pub queue: Queue<'a>,
    pub untried: Mutex<Vec<BotId>>,
    /// The bots that failed their trial start. The value is set once all trial starts are over, or
    /// when the run stops. Workers wait for the value before they begin any game.
    pub start_failures: OnceLock<StartFailures>,
    pub follows_moves: bool,
    /// A slot for each worker, which holds the worker's current game. The slots are filled only if
    /// `follows_moves` is true.
    pub in_play: Vec<Mutex<Option<GameInPlay>>>,
}

impl Shared<'_> {
    pub fn stop(&self) {
        self.seating.halt.request();
        self.start_failures.get_or_init(StartFailures::new);
    }

    /// Returns the record of a game, which is stored as a row of `games.csv`. In an anonymized run,
    /// any text that a bot wrote is removed.
    pub fn record_of(&self, played: &Played) -> Record {
        let record = evidence::explained(played);
        if self.manifest.settings.anonymize { without_bots_text(record) } else { record }
    }

    pub fn games_in_play(&self) -> Vec<GameInPlay> {
        self.in_play.iter().filter_map(|slot| locked(slot).clone()).collect()
    }
}

/// A game that a worker hands to the dispatcher.
pub struct FinishedGame {
    pub ticket: u64,
    pub played: Played,
    pub moves: Vec<MoveNote>,
    pub core_shortage: Option<(BotId, CoreShortage)>,
    pub excused_moves: u64,
}

/// A message from a worker to the dispatcher.
// Nearly every message is the large `Played` variant, so boxing that variant would only add an
// allocation for each game.
#[allow(clippy::large_enum_variant)]
pub enum Message {
    TriedOut(BotId, Option<Box<Forfeit>>),
    Played(FinishedGame),
    /// A bot has failed on a batch, so the batch's games are played again one at a time. The
    /// `Ending` says how the bot failed.
    BatchFailed(BotId, Ending),
    Stopped(anyhow::Error),
}

/// Runs a worker on the current thread until no games are left or the run stops. `index` is the
/// worker's number, counted from 0.
pub fn work(shared: &Shared, index: usize, dispatcher: &SyncSender<Message>) {
    machine::pin_worker(index, shared.in_play.len());
    let seats = BotCache::new(&shared.seating);
    let batches = BatchSizes::new(shared.manifest, shared.seating.entrants);
    let mut worker = Worker { shared, index, dispatcher, seats, batches };
    if let Err(error) = worker.run() {
        // Sending fails only if the dispatcher has already ended with an error of its own, so the
        // failure is ignored.
        let _ = dispatcher.send(Message::Stopped(error));
    }
    worker.seats.bots.iter_mut().for_each(|seat| seat.player.dismiss());
}

struct Worker<'a> {
    shared: &'a Shared<'a>,
    index: usize,
    dispatcher: &'a SyncSender<Message>,
    seats: BotCache<'a>,
    batches: BatchSizes<'a>,
}

impl Worker<'_> {
    fn tell(&self, message: Message) -> Result<()> {
        Ok(self.dispatcher.send(message).map_err(|_| Interrupted)?)
    }

    fn run(&mut self) -> Result<()> {
        let shared = self.shared;
        for bot in std::iter::from_fn(|| locked(&shared.untried).pop()) {
            let values = shared.manifest.rules.trial_values.clone();
            let [SeatedBot { player, .. }] = self.seats.seat([(bot, values)])?;
            let failure = player.try_out()?;
            player.end_game();
            player.pause();
            self.tell(Message::TriedOut(bot, failure))?;
        }
        shared.start_failures.wait();
        let (mut block, mut seated) = (Vec::new(), Vec::new());
        loop {
            let (seats, halt) = (&mut self.seats.bots, &shared.seating.halt);
            seated.clear();
            seated.extend(seats.iter().map(|seat| seat.bot));
            shared.queue.next_block(&mut block, self.index, &mut seated, &self.batches, halt)?;
            if seats.iter().map(|seat| &seat.bot).ne(&seated) {
                seats.sort_by_cached_key(|seat| seated.iter().position(|&bot| bot == seat.bot));
            }
            if block.is_empty() {
                return Ok(());
            }
            for mut rest in block.chunk_by(Assignment::has_players_of) {
                while let [first, ..] = rest {
                    let size = self.batches.next(first.fixture.pairing()).min(rest.len());
                    self.play_and_report(&rest[..size])?;
                    rest = &rest[size..];
                }
            }
            block.clear();
        }
    }

    /// Plays `games` as one batch and reports the results. Any game that is left without a result
    /// is then played again by itself.
    fn play_and_report(&mut self, games: &[Assignment]) -> Result<()> {
        let mut unfinished = Vec::new();
        for (assignment, game) in games.iter().zip(self.play(games)?) {
            match game {
                Some(game) => self.report(game)?,
                None => unfinished.push(assignment),
            }
        }
        for assignment in unfinished {
            let game = loop {
                if let Some(game) = self.play(std::slice::from_ref(assignment))?.pop().flatten() {
                    break game;
                }
            };
            self.report(game)?;
        }
        Ok(())
    }

    fn report(&self, game: FinishedGame) -> Result<()> {
        let record = self.shared.record_of(&game.played);
        // The dispatcher gets the game before the scheduler does, so that no game is stored before
        // the games from whose results it was planned.
        self.tell(Message::Played(game))?;
        self.shared.queue.report(&record)
    }

    /// Plays `games`, which all have the same two players, as one batch. A game's entry is `None`
    /// if the game has to be played again, either because the batch failed or because a bot lacked
    /// a file that has since been added to its working copy.
    fn play(&mut self, games: &[Assignment]) -> Result<Vec<Option<FinishedGame>>> {
        let shared = self.shared;
        let BotCacheSettings { entrants, halt, .. } = &shared.seating;
        let (settings, in_play) = (&shared.manifest.settings, &shared.in_play[self.index]);
        halt.check()?;
        let began = Instant::now();
        let Assignment { fixture, values, .. } = games[0].clone();
        let [black, white] = self
            .seats
            .seat([(fixture.bots.black, values.black), (fixture.bots.white, values.white)])?;
        for seat in [&mut *black, &mut *white] {
            seat.player.known_failure = shared.start_failures.wait().get(&seat.bot).cloned();
        }
        let setup = |&Assignment { fixture, .. }| {
            let opening = shared.book.to_play(fixture.round, halt)?;
            let time = fixture.bots.map(|bot| entrants[&bot].time);
            Ok(Setup { fixture, run_seed: settings.seed, opening, time })
        };
        let setups = games.iter().map(setup).collect::<Result<Vec<_>>>()?;
        let mut moves = vec![Vec::new(); games.len()];
        if shared.follows_moves {
            *locked(in_play) =
                Some(GameInPlay { fixture, game: *setups[0].opening, moves: Vec::new() });
        }
        let players =
            ByColor::<&mut dyn Player> { black: &mut black.player, white: &mut white.player };
        let together = game::play_together(&setups, players, |made| {
            if shared.follows_moves {
                let note = if settings.record_moves { made.note() } else { made.timing() };
                moves[made.table].push(note);
                // The live page shows the first game of a batch.
                if made.table == 0
                    && let Some(shown) = &mut *locked(in_play)
                {
                    shown.game = *made.game;
                    shown.moves.push(note);
                }
            }
        })?;
        locked(in_play).take();

        let (mut core_shortage, mut excused_moves, mut counts) = (None, 0, true);
        for seat in [black, white] {
            excused_moves += std::mem::take(&mut seat.player.excused_moves);
            core_shortage = core_shortage
                .or(seat.player.core_shortage().map(|core_shortage| (seat.bot, core_shortage)));
            seat.check_files(&entrants[&seat.bot])?;
            counts &= !seat.player.retire_if_outdated();
            seat.player.end_game();
        }
        let failure = together.failure.filter(|_| counts);
        self.batches.note(fixture.pairing(), games.len(), began.elapsed(), failure.is_some());
        if let Some((bot, ending)) = failure {
            self.tell(Message::BatchFailed(bot, ending))?;
        }
        let finish = |((&Assignment { ticket, .. }, played), moves): ((_, Option<Played>), _)| {
            let (played, excused_moves) =
                (played.filter(|_| counts)?, std::mem::take(&mut excused_moves));
            Some(FinishedGame { ticket, played, moves, core_shortage, excused_moves })
        };
        Ok(games.iter().zip(together.games).zip(moves).map(finish).collect())
    }
}
