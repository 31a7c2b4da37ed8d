//! Plays moves by asking a bot's process. A process is started when one is needed, and is killed
//! after a forfeit.

use std::borrow::Cow;
use std::cell::OnceCell;
use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;

use super::dialect::BotExchangeError;
use super::forfeit::{Forfeit, ForfeitReason};
use super::process::BotProcess;
use super::{Player, TurnOutcome, batch, probe};
use crate::base::error::is_resource_exhausted;
use crate::bots::{Entrant, GameConditions};
use crate::game::clock::{self, Clock};
use crate::game::random_game::half_played_random_game;
use crate::othello::{ByColor, Game, IllegalMove, Square};
use crate::process::signals::CancelToken;
use crate::process::{
    CpuCoreShortage, FileObserver, LinkError, ProcessLink, RequestTimer, TrafficRecorder,
};
use crate::protocol::search_stats::ReportedSearchStats;
use crate::protocol::wire::Turn;

/// A player whose moves come from a bot's process.
pub struct BotPlayer<'a> {
    entrant: Cow<'a, Entrant>,
    conditions: &'a GameConditions,
    recorder: Option<Arc<dyn TrafficRecorder>>,
    cancel_token: CancelToken,
    /// The bot's failure to start, if an earlier attempt has already failed. The bot's games are
    /// then forfeited at once, without another attempt.
    pub known_start_failure: Option<Box<Forfeit>>,
    process: Option<BotProcess>,
    start_count: u64,
    /// How many times missing files had been added to the copy of the bot's project when the last
    /// process was started. A higher count later means that the process may have lacked a file.
    file_additions_at_start: u64,
    /// The facts for a warning that the bot keeps several threads busy but has only one CPU core,
    /// if one of its earlier processes showed that.
    core_shortage: Option<CpuCoreShortage>,
    /// The number of moves that stayed within the time limit only because the bot is not charged
    /// for time spent waiting for a free CPU core. The user is told the total, as a sign that the
    /// machine was busy.
    pub excused_timeouts: u64,
    is_first_turn: bool,
    was_last_move_instant: bool,
    /// Whether the untimed warm-up request for a new process uses a position from the middle of a
    /// game, rather than the start position. Such a position makes a just-in-time compiler, such as
    /// JAX, compile more of the bot's code before the clock runs. If the bot fails on it, this flag
    /// is cleared and the start position is used.
    warms_up_mid_game: bool,
    /// The search statistics of each reply in the last batch, which are parsed when first needed.
    batch_figures: Option<OnceCell<Vec<ReportedSearchStats>>>,
}

/// The reason why asking a bot failed: the bot forfeited, or the referee itself had an error.
enum BotRequestError {
    Forfeit(Box<Forfeit>),
    Referee(anyhow::Error),
}

impl From<anyhow::Error> for BotRequestError {
    fn from(error: anyhow::Error) -> BotRequestError {
        BotRequestError::Referee(error)
    }
}

impl BotRequestError {
    fn into_forfeit(self) -> Result<Box<Forfeit>> {
        match self {
            BotRequestError::Forfeit(forfeit) => Ok(forfeit),
            BotRequestError::Referee(error) => Err(error),
        }
    }
}

impl<'a> BotPlayer<'a> {
    pub fn new(
        entrant: &'a Entrant,
        conditions: &'a GameConditions,
        recorder: Option<Arc<dyn TrafficRecorder>>,
        cancel_token: CancelToken,
    ) -> Self {
        BotPlayer::with_borrowed_or_owned_bot(
            Cow::Borrowed(entrant),
            conditions,
            recorder,
            cancel_token,
        )
    }

    /// Creates a player that owns its built bot (`Entrant`) instead of borrowing it. This suits
    /// bots that are created during a run, as when parameters are tuned.
    pub fn with_owned_bot(
        entrant: Entrant,
        conditions: &'a GameConditions,
        recorder: Option<Arc<dyn TrafficRecorder>>,
        cancel_token: CancelToken,
    ) -> Self {
        BotPlayer::with_borrowed_or_owned_bot(
            Cow::Owned(entrant),
            conditions,
            recorder,
            cancel_token,
        )
    }

    fn with_borrowed_or_owned_bot(
        entrant: Cow<'a, Entrant>,
        conditions: &'a GameConditions,
        recorder: Option<Arc<dyn TrafficRecorder>>,
        cancel_token: CancelToken,
    ) -> Self {
        BotPlayer {
            file_additions_at_start: entrant.tracker.working_copy_update_count(),
            warms_up_mid_game: entrant.is_function,
            batch_figures: None,
            entrant,
            conditions,
            recorder,
            cancel_token,
            known_start_failure: None,
            process: None,
            start_count: 0,
            core_shortage: None,
            excused_timeouts: 0,
            is_first_turn: true,
            was_last_move_instant: true,
        }
    }

    /// Starts a process of the bot and sends it a warm-up request, before any game is played.
    /// Returns the failure, or `None` if the bot answered. Under a protocol without a warm-up, the
    /// bot is asked for one trial move instead.
    pub fn try_starting_bot(&mut self) -> Result<Option<Box<Forfeit>>> {
        match self.start(true, &mut || ()) {
            Ok(process) if process.dialect.is_one_game_per_process() => {
                process.shut_down(&self.entrant.tracker)
            }
            Ok(process) => self.process = Some(process),
            Err(stop) => {
                let mut failure = stop.into_forfeit()?;
                failure.likely_protocol =
                    probe::likely_protocol(&failure, || self.spawn_process(None).ok())?;
                return Ok(Some(failure));
            }
        }
        Ok(None)
    }

    /// Asks the bot for one move with full clocks, outside any real game. An illegal move is
    /// returned as a forfeit.
    pub fn ask_for_move_outside_game(
        &mut self,
        number: u64,
        game: &Game,
        seed: u32,
    ) -> Result<TurnOutcome> {
        let clocks = ByColor::from_fn(|_| Clock::new(self.entrant.time));
        let choice = loop {
            self.begin_game();
            let choice = self
                .choose_move(&clock::build_move_request(number, game, &clocks, seed), &mut || ())?;
            if self.entrant.tracker.has_missing_files_or_problem() {
                self.entrant.ensure_files_unchanged()?;
            }
            if !self.shut_down_if_files_outdated() {
                break choice;
            }
        };
        if let TurnOutcome::Move(square, _) = choice
            && let Err(why) = game.position().play(square)
        {
            return self.reject_illegal_move(square, why).map(TurnOutcome::Forfeit);
        }
        Ok(choice)
    }

    /// Returns how many processes have been started for the bot.
    pub fn started_process_count(&self) -> u64 {
        self.start_count
    }

    /// Ends the bot's process if a file that it lacked has been added to the copy of its project
    /// since the process started. Returns `true` in that case, and the process's last game must
    /// then not count.
    pub fn shut_down_if_files_outdated(&mut self) -> bool {
        let additions = self.entrant.tracker.working_copy_update_count();
        let is_outdated =
            std::mem::replace(&mut self.file_additions_at_start, additions) != additions;
        if is_outdated {
            self.shut_down();
        }
        is_outdated
    }

    /// Returns a [`CpuCoreShortage`] if one of the bot's processes kept several threads busy while
    /// it was restricted to one CPU core.
    pub fn cpu_core_shortage(&self) -> Option<CpuCoreShortage> {
        self.core_shortage
            .or_else(|| self.process.as_ref()?.conversation.link.detected_cpu_core_shortage())
    }

    /// Returns the bytes of memory that the bot's process uses, or 0 if no process is running.
    pub fn memory_in_use(&self) -> u64 {
        self.process.as_ref().map_or(0, |process| process.conversation.link.memory_in_use())
    }

    fn take_process(&mut self) -> Option<BotProcess> {
        self.core_shortage = self.cpu_core_shortage();
        self.process.take()
    }

    pub fn end_game(&mut self) {
        if self.conditions.restart
            || self
                .process
                .as_ref()
                .is_some_and(|process| process.dialect.is_one_game_per_process())
        {
            self.shut_down();
        }
    }

    /// Tells the bot's process to exit without waiting for it, so that several processes can exit
    /// at the same time.
    pub fn request_exit(&mut self) {
        self.process.iter_mut().for_each(BotProcess::request_exit);
    }

    /// Ends the bot's process, and waits briefly for it to exit.
    pub fn shut_down(&mut self) {
        if let Some(process) = self.take_process() {
            process.shut_down(&self.entrant.tracker);
        }
    }

    fn spawn_process(
        &self,
        recorder: Option<Arc<dyn TrafficRecorder>>,
    ) -> Result<ProcessLink, BotRequestError> {
        let not_runnable = |reason| {
            BotRequestError::Forfeit(Forfeit::from_reason(ForfeitReason::NotRunnable(reason)))
        };
        let launch =
            self.entrant.launch.as_ref().map_err(|reason| not_runnable(reason.to_string()))?;
        let link = ProcessLink::open(
            launch,
            self.conditions.memory_limit_for(launch),
            recorder,
            self.cancel_token.clone(),
        );
        link.map_err(|error| {
            // If a program that started before cannot be started now, the machine has failed and
            // the bot is not to blame.
            if is_resource_exhausted(&error) || self.entrant.tracker.has_bot_started() {
                let failed = format!(
                    "cannot start {} ({}). Check that this program is still there and that the \
                     computer has free memory, then try again. The system says",
                    self.entrant.name, launch.argv[0]
                );
                BotRequestError::Referee(anyhow::Error::new(error).context(failed))
            } else {
                not_runnable(format!("{} could not be started: {error}", launch.argv[0]))
            }
        })
    }

    /// Starts and warms up a process of the bot. The bot is started again if watching its files
    /// interfered with it, if a missing file has been added to its working copy, or if it failed on
    /// a warm-up position from the middle of a game.
    fn start(
        &mut self,
        is_trial: bool,
        on_thinking: &mut dyn FnMut(),
    ) -> Result<BotProcess, BotRequestError> {
        let tracker = self.entrant.tracker.clone();
        tracker.prepare_files_for_bot_start()?;
        loop {
            let was_observed = tracker.should_trace_next_process();
            self.file_additions_at_start = tracker.working_copy_update_count();
            let outcome = self.start_without_retry(is_trial, on_thinking);
            if outcome.is_ok() && (is_trial || tracker.has_missing_files_or_problem()) {
                self.entrant.ensure_files_unchanged()?;
            }
            match outcome {
                Err(BotRequestError::Referee(_)) => return outcome,
                Err(BotRequestError::Forfeit(_))
                    if was_observed && tracker.stop_watching_if_bot_hindered() => {}
                // The process lacked a file that has now been added to the bot's working copy, so
                // the bot is started again.
                _ if self.file_additions_at_start != tracker.working_copy_update_count() => {}
                Err(BotRequestError::Forfeit(forfeit))
                    if forfeit.has_read_request && self.warms_up_mid_game =>
                {
                    self.warms_up_mid_game = false
                }
                _ => return outcome,
            }
        }
    }

    fn start_without_retry(
        &mut self,
        is_trial: bool,
        on_thinking: &mut dyn FnMut(),
    ) -> Result<BotProcess, BotRequestError> {
        on_thinking();
        let link = self.spawn_process(self.recorder.clone())?;
        self.entrant.tracker.mark_bot_as_started();
        self.start_count += 1;
        let mut process = BotProcess::new(link, self.entrant.protocol, self.entrant.send_clock);

        let size = self.conditions.size;
        let game =
            if self.warms_up_mid_game { half_played_random_game(size) } else { Game::new(size) };
        let turn = clock::build_move_request(
            0,
            &game,
            &ByColor::from_fn(|_| Clock::new(self.entrant.time)),
            0,
        );
        let limit = turn.time_limit + self.conditions.startup_time.0;
        let mut timer = RequestTimer::new(limit + self.conditions.time_margin.0);
        let BotProcess { conversation, dialect, .. } = &mut process;
        let outcome = if is_trial && dialect.is_one_game_per_process() {
            dialect.ask_for_move(conversation, &turn, &mut timer).map(drop)
        } else {
            dialect.warm_up(conversation, &turn, &mut timer)
        };
        if let Err(failure) = outcome {
            return Err(self.diagnose_failure(process, failure, &timer, limit));
        }
        process.answer_count = u64::from(!process.dialect.is_one_game_per_process());
        process.is_warmed_up = true;
        Ok(process)
    }

    /// Asks the bot for its first move of a game, and starts a process if necessary. A process that
    /// died or wrote to stdout between games is replaced without a penalty.
    fn ask_for_first_move_of_game(
        &mut self,
        turn: &Turn,
        on_thinking: &mut dyn FnMut(),
    ) -> Result<TurnOutcome, BotRequestError> {
        if let Some(process) = &mut self.process
            && process.is_reusable()?
        {
            match self.ask_for_next_move(turn, true, on_thinking) {
                // The bot's process died before it read this game's first request, so it was
                // already exiting after the previous game. That is not a forfeit, and a new process
                // is started below.
                Err(BotRequestError::Forfeit(forfeit))
                    if matches!(forfeit.reason, ForfeitReason::Disconnected)
                        && !forfeit.has_read_request => {}
                outcome => return outcome,
            }
        }
        drop(self.take_process());
        self.process = Some(self.start(false, on_thinking)?);
        self.ask_for_next_move(turn, true, on_thinking)
    }

    /// Asks the bot's running process for one move, under the turn's time limit plus the time
    /// margin. `is_first` marks the bot's first move of a game, before which the process is told to
    /// reset.
    #[inline(always)]
    fn ask_for_next_move(
        &mut self,
        turn: &Turn,
        is_first: bool,
        on_thinking: &mut dyn FnMut(),
    ) -> Result<TurnOutcome, BotRequestError> {
        let Some(BotProcess { conversation, dialect, answer_count, .. }) = &mut self.process else {
            return Err(anyhow::anyhow!(
                "{} was asked to move after it had forfeited. This is a bug in the referee, so \
                 please report it",
                self.entrant.name
            )
            .into());
        };
        if !self.was_last_move_instant {
            on_thinking();
        }
        let startup = self.conditions.startup_time.0;
        let free =
            if is_first && dialect.is_one_game_per_process() { startup } else { Duration::ZERO };
        if is_first {
            conversation.link.set_game_number(turn.game_number);

            let mut timer = RequestTimer::new(turn.time_limit + startup);
            if let Err(failure) = dialect.reset(conversation, turn, &mut timer) {
                return Err(self.handle_bot_process_failure(
                    failure,
                    &timer,
                    turn.time_limit + startup,
                ));
            }
        }
        // A bot may overrun its clock by `time_margin` in total. If its earlier moves have already
        // overrun by more, it loses on time now, without being asked. That can happen because the
        // referee may accept an answer that arrives just after the deadline.
        let Some(margin) = self.conditions.time_margin.0.checked_sub(turn.clock_deficit) else {
            let no_time = Duration::ZERO;
            return Err(self.handle_bot_process_failure(
                BotExchangeError::ProcessLink(LinkError::TimedOut),
                &RequestTimer::new(no_time),
                no_time,
            ));
        };
        let mut timer =
            RequestTimer::with_slow_reply_callback(turn.time_limit + free + margin, on_thinking);
        match dialect.ask_for_move(conversation, turn, &mut timer) {
            Ok(answer) => {
                *answer_count += 1;
                self.was_last_move_instant = timer.is_too_early_to_pause_opponent();
                let time =
                    conversation.link.measure_time_charged_to_bot(&mut timer).saturating_sub(free);
                self.excused_timeouts += u64::from(
                    !self.was_last_move_instant && timer.is_overrun_excused_by_cpu_wait(),
                );
                Ok(answer.map_or(TurnOutcome::Resign, |square| TurnOutcome::Move(square, time)))
            }
            Err(failure) => {
                Err(self.handle_bot_process_failure(failure, &timer, turn.time_limit + free))
            }
        }
    }

    /// Asks the bot for a move in each of `turns` with one batched request. The time limit for the
    /// batch is the sum of the turns' limits.
    fn ask_for_batch_of_moves(
        &mut self,
        turns: &[Turn],
        on_thinking: &mut dyn FnMut(),
    ) -> Result<Vec<TurnOutcome>, BotRequestError> {
        let is_first = std::mem::take(&mut self.is_first_turn);
        let mut kept = self.take_process();
        if let Some(process) = kept.as_mut().filter(|_| is_first)
            && !process.is_reusable()?
        {
            kept = None;
        }
        let process = kept.map_or_else(|| self.start(false, on_thinking), Ok)?;
        let BotProcess { conversation, answer_count, .. } = self.process.insert(process);
        if is_first {
            conversation.link.set_game_number(turns[0].game_number);
        }
        let limit = turns.iter().map(|turn| turn.time_limit).sum();
        let mut timer = RequestTimer::with_slow_reply_callback(
            limit + self.conditions.time_margin.0,
            on_thinking,
        );
        let mut choices = match batch::ask_for_moves_in_batch(conversation, turns, &mut timer) {
            Ok(choices) => choices,
            Err(failure) => return Err(self.handle_bot_process_failure(failure, &timer, limit)),
        };
        *answer_count += turns.len() as u64;
        self.batch_figures = Some(OnceCell::new());
        for choice in &mut choices {
            if let TurnOutcome::Forfeit(forfeit) = choice {
                forfeit.parameter_values.clone_from(&self.entrant.parameter_text);
                self.entrant.ensure_files_unchanged()?;
            }
        }
        Ok(choices)
    }

    fn handle_bot_process_failure(
        &mut self,
        failure: BotExchangeError,
        timer: &RequestTimer,
        limit: Duration,
    ) -> BotRequestError {
        match self.take_process() {
            Some(process) => self.diagnose_failure(process, failure, timer, limit),
            None => anyhow::anyhow!(
                "{} failed, but the referee had lost track of the bot's program and cannot tell \
                 why. This is a bug in the referee, so please report it",
                self.entrant.name
            )
            .into(),
        }
    }

    /// Collects the evidence of a bot's failure, and then kills the process, so that its leftover
    /// output cannot be read as an answer in another game.
    fn diagnose_failure(
        &self,
        process: BotProcess,
        failure: BotExchangeError,
        timer: &RequestTimer,
        limit: Duration,
    ) -> BotRequestError {
        let forfeit = process.into_forfeit(&self.entrant, failure, timer, limit);
        // The bot may have failed because the run was stopped or its files were removed. Neither is
        // a forfeit.
        let forfeit = forfeit.and_then(|forfeit| {
            self.cancel_token.ensure_not_cancelled()?;
            self.entrant.check_files_after_failure().map(|()| forfeit)
        });
        forfeit.map_or_else(BotRequestError::Referee, BotRequestError::Forfeit)
    }
}

impl Player for BotPlayer<'_> {
    fn begin_game(&mut self) -> Option<Box<Forfeit>> {
        self.is_first_turn = true;
        self.batch_figures = None;
        self.known_start_failure.clone()
    }

    fn choose_move(&mut self, turn: &Turn, on_thinking: &mut dyn FnMut()) -> Result<TurnOutcome> {
        let choice = if std::mem::take(&mut self.is_first_turn) {
            self.ask_for_first_move_of_game(turn, on_thinking)
        } else {
            self.ask_for_next_move(turn, false, on_thinking)
        };
        choice.or_else(|stop| stop.into_forfeit().map(TurnOutcome::Forfeit))
    }

    fn choose_moves_in_batch(
        &mut self,
        turns: &[Turn],
        on_thinking: &mut dyn FnMut(),
    ) -> Result<Result<Vec<TurnOutcome>, Box<Forfeit>>> {
        self.ask_for_batch_of_moves(turns, on_thinking)
            .map(Ok)
            .or_else(|stop| stop.into_forfeit().map(Err))
    }

    fn reject_illegal_move(&mut self, square: Square, why: IllegalMove) -> Result<Box<Forfeit>> {
        self.handle_bot_process_failure(
            BotExchangeError::BadAnswer(ForfeitReason::Illegal(square, why)),
            &RequestTimer::new(Duration::ZERO),
            Duration::ZERO,
        )
        .into_forfeit()
    }

    fn last_search_stats(&self, place: usize) -> ReportedSearchStats {
        let figures =
            |BotProcess { dialect, conversation, .. }: &BotProcess| match &self.batch_figures {
                Some(all) => {
                    all.get_or_init(|| batch::parse_batch_search_stats(&conversation.reply))[place]
                }
                None => dialect.last_search_stats(conversation),
            };
        self.process.as_ref().map(figures).unwrap_or_default()
    }

    fn pause(&mut self) {
        if let Some(process) = &mut self.process {
            process.conversation.link.suspend_process();
        }
    }
}

impl Drop for BotPlayer<'_> {
    fn drop(&mut self) {
        self.shut_down();
    }
}
