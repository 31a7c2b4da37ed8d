//! Implements a worker: a thread that takes games from the queue, plays them, and sends the results
//! to the dispatcher.

use std::collections::BTreeMap;
use std::sync::mpsc::SyncSender;
use std::sync::{Mutex, OnceLock};
use std::time::Instant;

use anyhow::Result;

use super::batch_sizes::BatchSizeTuner;
use super::bot_cache::{BotCache, BotCacheSettings, CachedBot};
use super::event::GameInProgress;
use super::queue::{AssignedGame, GameQueue};
use crate::base::error::Interrupted;
use crate::base::sync::lock_ignoring_poison;
use crate::game::evidence::redact_forfeit_cause;
use crate::game::opening::OpeningBook;
use crate::game::player::{Forfeit, Player};
use crate::game::record::{GameEnding, GameRecord, MoveStats};
use crate::game::{self, BotId, CompletedGame, GameSetup, evidence};
use crate::othello::ByColor;
use crate::process::{CpuCoreShortage, machine};
use crate::store::Manifest;

/// A map from each bot that did not start to the reason for its failure.
pub type StartFailures = BTreeMap<BotId, Box<Forfeit>>;

/// The state that all workers of a run share with each other and with the dispatcher.
pub struct SharedWorkerState<'a> {
    pub manifest: &'a Manifest,
    pub book: &'a OpeningBook,
    pub cache_settings: BotCacheSettings<'a>,
    pub queue: GameQueue<'a>,
    pub bots_awaiting_trial: Mutex<Vec<BotId>>,
    /// The bots that failed when each bot was started once, as a check before the first game. The
    /// value is set once all those checks are over, or when the run stops. Workers wait for the
    /// value before they begin any game.
    pub start_failures: OnceLock<StartFailures>,
    pub tracks_moves: bool,
    /// A slot for each worker, which holds the worker's current game. The slots are filled only if
    /// `tracks_moves` is true.
    pub current_games: Vec<Mutex<Option<GameInProgress>>>,
}

impl SharedWorkerState<'_> {
    pub fn stop(&self) {
        self.cache_settings.cancel_token.cancel();
        self.start_failures.get_or_init(StartFailures::new);
    }

    /// Returns the record of a game, which is stored as a row of `games.csv`. In an anonymized run,
    /// any text that a bot wrote is removed.
    pub fn build_game_record(&self, played: &CompletedGame) -> GameRecord {
        let record = evidence::game_record_with_forfeit_cause(played);
        if self.manifest.settings.anonymize { redact_forfeit_cause(record) } else { record }
    }

    pub fn games_in_play(&self) -> Vec<GameInProgress> {
        self.current_games.iter().filter_map(|slot| lock_ignoring_poison(slot).clone()).collect()
    }
}

/// A finished game that a worker sends to the dispatcher, the thread that stores games.
pub struct FinishedGame {
    pub sequence_number: u64,
    pub played: CompletedGame,
    pub moves: Vec<MoveStats>,
    pub core_shortage: Option<(BotId, CpuCoreShortage)>,
    pub excused_moves: u64,
}

/// A message from a worker to the dispatcher.
// Nearly every message is the large `Played` variant, so boxing that variant would only add an
// allocation for each game.
#[allow(clippy::large_enum_variant)]
pub enum WorkerMessage {
    TrialStartEnded(BotId, Option<Box<Forfeit>>),
    Played(FinishedGame),
    /// A bot has failed on a batch (one request for its moves in several games), so those games are
    /// played again one at a time. The `GameEnding` says how the bot failed.
    BatchFailed(BotId, GameEnding),
    Stopped(anyhow::Error),
}

/// Runs a worker on the current thread until no games are left or the run stops. `index` is the
/// worker's number, counted from 0.
pub fn run_worker(
    shared: &SharedWorkerState,
    index: usize,
    dispatcher: &SyncSender<WorkerMessage>,
) {
    machine::assign_cores_to_worker(index, shared.current_games.len());
    let bot_cache = BotCache::new(&shared.cache_settings);
    let batch_sizes = BatchSizeTuner::new(shared.manifest, shared.cache_settings.entrants);
    let mut worker = Worker { shared, index, dispatcher, bot_cache, batch_sizes };
    if let Err(error) = worker.run() {
        // Sending fails only if the dispatcher has already ended with an error of its own, so the
        // failure is ignored.
        let _ = dispatcher.send(WorkerMessage::Stopped(error));
    }
    worker.bot_cache.bots.iter_mut().for_each(|cached_bot| cached_bot.player.request_exit());
}

struct Worker<'a> {
    shared: &'a SharedWorkerState<'a>,
    index: usize,
    dispatcher: &'a SyncSender<WorkerMessage>,
    bot_cache: BotCache<'a>,
    batch_sizes: BatchSizeTuner<'a>,
}

impl Worker<'_> {
    fn send_to_dispatcher(&self, message: WorkerMessage) -> Result<()> {
        Ok(self.dispatcher.send(message).map_err(|_| Interrupted)?)
    }

    /// Helps the other workers to check that each bot starts, and then plays games from the queue
    /// until no games are left.
    fn run(&mut self) -> Result<()> {
        let shared = self.shared;
        for bot in std::iter::from_fn(|| lock_ignoring_poison(&shared.bots_awaiting_trial).pop()) {
            let values = shared.manifest.rules.trial_values.clone();
            let [CachedBot { player, .. }] = self.bot_cache.activate_bots([(bot, values)])?;
            let failure = player.try_starting_bot()?;
            player.end_game();
            player.pause();
            self.send_to_dispatcher(WorkerMessage::TrialStartEnded(bot, failure))?;
        }
        shared.start_failures.wait();
        let (mut block, mut live_bots) = (Vec::new(), Vec::new());
        loop {
            let (cached_bots, cancel_token) =
                (&mut self.bot_cache.bots, &shared.cache_settings.cancel_token);
            live_bots.clear();
            live_bots.extend(cached_bots.iter().map(|cached_bot| cached_bot.bot));
            shared.queue.assign_next_games_to_worker(
                &mut block,
                self.index,
                &mut live_bots,
                &self.batch_sizes,
                cancel_token,
            )?;
            if cached_bots.iter().map(|cached_bot| &cached_bot.bot).ne(&live_bots) {
                cached_bots.sort_by_cached_key(|cached_bot| {
                    live_bots.iter().position(|&bot| bot == cached_bot.bot)
                });
            }
            if block.is_empty() {
                return Ok(());
            }
            for mut rest in block.chunk_by(AssignedGame::has_same_players_as) {
                while let [first, ..] = rest {
                    let size = self.batch_sizes.next_size(first.fixture.pairing()).min(rest.len());
                    self.play_and_report(&rest[..size])?;
                    rest = &rest[size..];
                }
            }
            block.clear();
        }
    }

    /// Plays `games` as one batch and reports the results. Any game that is left without a result
    /// is then played again by itself.
    fn play_and_report(&mut self, games: &[AssignedGame]) -> Result<()> {
        let mut unfinished = Vec::new();
        for (assignment, game) in games.iter().zip(self.play_batch(games)?) {
            match game {
                Some(game) => self.report_game(game)?,
                None => unfinished.push(assignment),
            }
        }
        for assignment in unfinished {
            let game = loop {
                if let Some(game) =
                    self.play_batch(std::slice::from_ref(assignment))?.pop().flatten()
                {
                    break game;
                }
            };
            self.report_game(game)?;
        }
        Ok(())
    }

    fn report_game(&self, game: FinishedGame) -> Result<()> {
        let record = self.shared.build_game_record(&game.played);
        // The game is sent to be stored before the scheduler learns its result. Otherwise a later
        // game that was planned from this result could be stored first.
        self.send_to_dispatcher(WorkerMessage::Played(game))?;
        self.shared.queue.record_result(&record)
    }

    /// Plays `games`, which all have the same two players, as one batch, and returns a result for
    /// each game. A result is `None` if the game must be played again. That happens if the batch
    /// failed, or if a bot runs from a copy of its files and needed a file that has only now been
    /// added to the copy.
    fn play_batch(&mut self, games: &[AssignedGame]) -> Result<Vec<Option<FinishedGame>>> {
        let shared = self.shared;
        let BotCacheSettings { entrants, cancel_token, .. } = &shared.cache_settings;
        let (settings, in_play) = (&shared.manifest.settings, &shared.current_games[self.index]);
        cancel_token.ensure_not_cancelled()?;
        let began = Instant::now();
        let AssignedGame { fixture, values, .. } = games[0].clone();
        let [black, white] = self.bot_cache.activate_bots([
            (fixture.bots.black, values.black),
            (fixture.bots.white, values.white),
        ])?;
        for cached_bot in [&mut *black, &mut *white] {
            cached_bot.player.known_start_failure =
                shared.start_failures.wait().get(&cached_bot.bot).cloned();
        }
        let setup = |&AssignedGame { fixture, .. }| {
            let opening = shared.book.prepare_opening_for_round(fixture.round, cancel_token)?;
            let time = fixture.bots.map(|bot| entrants[&bot].time);
            Ok(GameSetup { fixture, run_seed: settings.seed, opening, time })
        };
        let setups = games.iter().map(setup).collect::<Result<Vec<_>>>()?;
        let mut moves = vec![Vec::new(); games.len()];
        if shared.tracks_moves {
            *lock_ignoring_poison(in_play) =
                Some(GameInProgress { fixture, game: *setups[0].opening, moves: Vec::new() });
        }
        let players =
            ByColor::<&mut dyn Player> { black: &mut black.player, white: &mut white.player };
        let note_move = |made: &game::MovePlayedEvent| {
            let note =
                if settings.record_moves { made.timing_and_search_stats() } else { made.timing() };
            moves[made.game_index].push(note);
            // The live page shows the first game of a batch.
            if made.game_index == 0
                && let Some(shown) = &mut *lock_ignoring_poison(in_play)
            {
                shown.game = *made.game;
                shown.moves.push(note);
            }
        };
        // Most runs keep no record of single moves, and get a game loop with no such code in it.
        let together = match shared.tracks_moves {
            true => game::play_batch(&setups, players, note_move)?,
            false => game::play_batch(&setups, players, |_| ())?,
        };
        lock_ignoring_poison(in_play).take();

        let (mut core_shortage, mut excused_moves, mut counts) = (None, 0, true);
        for cached_bot in [black, white] {
            excused_moves += std::mem::take(&mut cached_bot.player.excused_timeouts);
            core_shortage = core_shortage.or(cached_bot
                .player
                .cpu_core_shortage()
                .map(|core_shortage| (cached_bot.bot, core_shortage)));
            cached_bot.ensure_files_unchanged(&entrants[&cached_bot.bot])?;
            counts &= !cached_bot.player.shut_down_if_files_outdated();
            cached_bot.player.end_game();
        }
        let failure = together.failure.filter(|_| counts);
        self.batch_sizes.record_batch(
            fixture.pairing(),
            games.len(),
            began.elapsed(),
            failure.is_some(),
        );
        if let Some((bot, ending)) = failure {
            self.send_to_dispatcher(WorkerMessage::BatchFailed(bot, ending))?;
        }
        let finish = |((&AssignedGame { sequence_number, .. }, played), moves): (
            (_, Option<CompletedGame>),
            _,
        )| {
            let (played, excused_moves) =
                (played.filter(|_| counts)?, std::mem::take(&mut excused_moves));
            Some(FinishedGame { sequence_number, played, moves, core_shortage, excused_moves })
        };
        Ok(games.iter().zip(together.games).zip(moves).map(finish).collect())
    }
}
