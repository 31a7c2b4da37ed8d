//! Plays moves by asking a bot's process. A process is started when one is needed, and is killed
//! after a forfeit.

use std::borrow::Cow;
use std::cell::OnceCell;
use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;

use super::dialect::Failure;
use super::forfeit::{Forfeit, Symptom};
use super::process::Process;
use super::{Choice, Player, batch, probe};
use crate::base::error::is_exhaustion;
use crate::bots::{Conditions, Entrant};
use crate::game::clock::{self, Clock};
use crate::game::random_game::middle_game;
use crate::othello::{ByColor, Game, IllegalMove, Square};
use crate::process::signals::Halt;
use crate::process::{CoreShortage, Observer, ProcessLink, Tap, Trouble, Wait};
use crate::protocol::figures::SearchFigures;
use crate::protocol::wire::Turn;

/// A player whose moves come from a bot's process.
pub struct BotPlayer<'a> {
    entrant: Cow<'a, Entrant>,
    conditions: &'a Conditions,
    tap: Option<Arc<dyn Tap>>,
    halt: Halt,
    /// The bot's failure to start, if that is already known. Its games are then forfeited at once,
    /// without another attempt.
    pub known_failure: Option<Box<Forfeit>>,
    process: Option<Process>,
    starts: u64,
    /// The number of times that missing files had been added to the bot's copy when the last
    /// process was started.
    additions: u64,
    /// A shortage of cores that was seen in one of the bot's earlier processes.
    core_shortage: Option<CoreShortage>,
    /// The number of moves that would have been timeouts if the bot had been charged for time spent
    /// waiting for a core.
    pub excused_moves: u64,
    is_first_turn: bool,
    was_instant: bool,
    /// Whether a new process is warmed up with a position from the middle of a game. If that fails,
    /// the start position is used. A function that is compiled on first use, as under JAX, may skip
    /// most of its code in the start position.
    is_warmed_mid_game: bool,
    /// The search figures of each reply in the last batch. They are parsed when they are first
    /// needed.
    batch_figures: Option<OnceCell<Vec<SearchFigures>>>,
}

/// The reason why asking a bot failed: the bot forfeited, or the referee itself had an error.
enum Stop {
    Forfeit(Box<Forfeit>),
    Referee(anyhow::Error),
}

impl From<anyhow::Error> for Stop {
    fn from(error: anyhow::Error) -> Stop {
        Stop::Referee(error)
    }
}

impl Stop {
    fn into_forfeit(self) -> Result<Box<Forfeit>> {
        match self {
            Stop::Forfeit(forfeit) => Ok(forfeit),
            Stop::Referee(error) => Err(error),
        }
    }
}

impl<'a> BotPlayer<'a> {
    pub fn new(
        entrant: &'a Entrant,
        conditions: &'a Conditions,
        tap: Option<Arc<dyn Tap>>,
        halt: Halt,
    ) -> Self {
        BotPlayer::of(Cow::Borrowed(entrant), conditions, tap, halt)
    }

    /// Creates a player that owns its entrant. This is for entrants that are made during a run, as
    /// in a tuning.
    pub fn owning(
        entrant: Entrant,
        conditions: &'a Conditions,
        tap: Option<Arc<dyn Tap>>,
        halt: Halt,
    ) -> Self {
        BotPlayer::of(Cow::Owned(entrant), conditions, tap, halt)
    }

    fn of(
        entrant: Cow<'a, Entrant>,
        conditions: &'a Conditions,
        tap: Option<Arc<dyn Tap>>,
        halt: Halt,
    ) -> Self {
        BotPlayer {
            additions: entrant.tracker.additions(),
            is_warmed_mid_game: entrant.is_function,
            batch_figures: None,
            entrant,
            conditions,
            tap,
            halt,
            known_failure: None,
            process: None,
            starts: 0,
            core_shortage: None,
            excused_moves: 0,
            is_first_turn: true,
            was_instant: true,
        }
    }

    /// Starts a process and warms it up before any game, and returns the failure if there is one. A
    /// protocol without a warm-up plays one trial turn instead.
    pub fn try_out(&mut self) -> Result<Option<Box<Forfeit>>> {
        match self.start(true, &mut || ()) {
            Ok(process) if process.dialect.is_single_use() => process.retire(),
            Ok(process) => self.process = Some(process),
            Err(stop) => {
                let mut failure = stop.into_forfeit()?;
                failure.likely_protocol =
                    probe::likely_protocol(&failure, || self.open(None).ok())?;
                return Ok(Some(failure));
            }
        }
        Ok(None)
    }

    /// Asks for one move with full clocks, outside any real game. If a move is returned, it is
    /// legal.
    pub fn answer_alone(&mut self, number: u64, game: &Game, seed: u32) -> Result<Choice> {
        let clocks = ByColor::from_fn(|_| Clock::new(self.entrant.time));
        let choice = loop {
            self.begin_game();
            let choice = self.choose(&clock::turn(number, game, &clocks, seed), &mut || ())?;
            if self.entrant.tracker.needs_check() {
                self.entrant.check_files()?;
            }
            if !self.retire_if_outdated() {
                break choice;
            }
        };
        if let Choice::Move(square, _) = choice
            && let Err(why) = game.position().play(square)
        {
            return self.reject(square, why).map(Choice::Forfeit);
        }
        Ok(choice)
    }

    /// Returns how many processes have been started for the bot.
    pub fn starts(&self) -> u64 {
        self.starts
    }

    /// Ends the bot's process if a missing file has been added to the bot's copy since the process
    /// started. Returns whether it did so, in which case the process's last game does not count.
    pub fn retire_if_outdated(&mut self) -> bool {
        let additions = self.entrant.tracker.additions();
        let is_outdated = std::mem::replace(&mut self.additions, additions) != additions;
        if is_outdated {
            self.retire();
        }
        is_outdated
    }

    /// Returns the evidence, if there is any, that one of the bot's processes kept several threads
    /// busy on one core.
    pub fn core_shortage(&self) -> Option<CoreShortage> {
        self.core_shortage.or_else(|| self.process.as_ref()?.conversation.link.core_shortage())
    }

    /// Measures the memory that the bot's process uses. The result is 0 if no process is running.
    pub fn memory_in_use(&self) -> u64 {
        self.process.as_ref().map_or(0, |process| process.conversation.link.memory_in_use())
    }

    fn take_process(&mut self) -> Option<Process> {
        self.core_shortage = self.core_shortage();
        self.process.take()
    }

    pub fn end_game(&mut self) {
        if self.conditions.restart
            || self.process.as_ref().is_some_and(|process| process.dialect.is_single_use())
        {
            self.retire();
        }
    }

    /// Tells the process to exit, but does not wait for it, so that several processes can exit at
    /// the same time.
    pub fn dismiss(&mut self) {
        self.process.iter_mut().for_each(Process::dismiss);
    }

    /// Ends the bot's process, and waits briefly for it to exit.
    pub fn retire(&mut self) {
        self.take_process().into_iter().for_each(Process::retire);
    }

    fn open(&self, tap: Option<Arc<dyn Tap>>) -> Result<ProcessLink, Stop> {
        let not_runnable = |reason| Stop::Forfeit(Forfeit::bare(Symptom::NotRunnable(reason)));
        let launch =
            self.entrant.launch.as_ref().map_err(|reason| not_runnable(reason.to_string()))?;
        let link =
            ProcessLink::open(launch, self.conditions.memory_for(launch), tap, self.halt.clone());
        link.map_err(|error| {
            // If a program that started before cannot be started now, the machine has failed and
            // the bot is not to blame.
            if is_exhaustion(&error) || self.entrant.tracker.has_started() {
                let failed = format!("cannot start {} ({})", self.entrant.name, launch.argv[0]);
                Stop::Referee(anyhow::Error::new(error).context(failed))
            } else {
                not_runnable(format!("{} could not be started: {error}", launch.argv[0]))
            }
        })
    }

    fn start(&mut self, is_trial: bool, on_thinking: &mut dyn FnMut()) -> Result<Process, Stop> {
        let tracker = self.entrant.tracker.clone();
        tracker.prepare_start()?;
        loop {
            let was_observed = tracker.has_sight();
            self.additions = tracker.additions();
            let outcome = self.start_once(is_trial, on_thinking);
            if outcome.is_ok() && (is_trial || tracker.needs_check()) {
                self.entrant.check_files()?;
            }
            match outcome {
                Err(Stop::Referee(_)) => return outcome,
                Err(Stop::Forfeit(_)) if was_observed && tracker.stand_back() => {}
                // The process missed a file that has now been added to its copy, so it is started
                // again.
                _ if self.additions != tracker.additions() => {}
                Err(Stop::Forfeit(forfeit))
                    if forfeit.has_read_request && self.is_warmed_mid_game =>
                {
                    self.is_warmed_mid_game = false
                }
                _ => return outcome,
            }
        }
    }

    fn start_once(
        &mut self,
        is_trial: bool,
        on_thinking: &mut dyn FnMut(),
    ) -> Result<Process, Stop> {
        on_thinking();
        let link = self.open(self.tap.clone())?;
        self.entrant.tracker.note_start();
        self.starts += 1;
        let mut process = Process::new(link, self.entrant.protocol, self.entrant.send_clock);

        let size = self.conditions.size;
        let game = if self.is_warmed_mid_game { middle_game(size) } else { Game::new(size) };
        let turn = clock::turn(0, &game, &ByColor::from_fn(|_| Clock::new(self.entrant.time)), 0);
        let limit = turn.limit + self.conditions.startup_time.0;
        let mut wait = Wait::new(limit + self.conditions.time_margin.0);
        let Process { conversation, dialect, .. } = &mut process;
        let outcome = if is_trial && dialect.is_single_use() {
            dialect.ask(conversation, &turn, &mut wait).map(drop)
        } else {
            dialect.warm_up(conversation, &turn, &mut wait)
        };
        if let Err(failure) = outcome {
            return Err(self.examine(process, failure, &wait, limit));
        }
        process.answers = u64::from(!process.dialect.is_single_use());
        process.is_warm = true;
        Ok(process)
    }

    /// Asks for the first move of a game. A process that died or wrote something between games is
    /// replaced without a penalty.
    fn first_move(&mut self, turn: &Turn, on_thinking: &mut dyn FnMut()) -> Result<Choice, Stop> {
        if let Some(process) = &mut self.process
            && process.is_reusable()?
        {
            match self.next_move(turn, true, on_thinking) {
                // The process was already exiting when it was checked, so it is replaced too.
                Err(Stop::Forfeit(forfeit))
                    if matches!(forfeit.symptom, Symptom::Gone) && !forfeit.has_read_request => {}
                outcome => return outcome,
            }
        }
        drop(self.take_process());
        self.process = Some(self.start(false, on_thinking)?);
        self.next_move(turn, true, on_thinking)
    }

    #[inline(always)]
    fn next_move(
        &mut self,
        turn: &Turn,
        is_first: bool,
        on_thinking: &mut dyn FnMut(),
    ) -> Result<Choice, Stop> {
        let Some(Process { conversation, dialect, answers, .. }) = &mut self.process else {
            return Err(anyhow::anyhow!(
                "{} was asked to move after it had forfeited",
                self.entrant.name
            )
            .into());
        };
        if !self.was_instant {
            on_thinking();
        }
        let startup = self.conditions.startup_time.0;
        let free = if is_first && dialect.is_single_use() { startup } else { Duration::ZERO };
        if is_first {
            conversation.link.enter_game(turn.number);

            let mut wait = Wait::new(turn.limit + startup);
            if let Err(failure) = dialect.reset(conversation, turn, &mut wait) {
                return Err(self.give_up(failure, &wait, turn.limit + startup));
            }
        }
        // The final read before a deadline can accept an answer that is slightly late, so the
        // clock's overdraft is checked here too.
        let Some(margin) = self.conditions.time_margin.0.checked_sub(turn.overdrawn) else {
            let no_time = Duration::ZERO;
            return Err(self.give_up(
                Failure::ProcessLink(Trouble::TimedOut),
                &Wait::new(no_time),
                no_time,
            ));
        };
        let mut wait = Wait::calling(turn.limit + free + margin, on_thinking);
        match dialect.ask(conversation, turn, &mut wait) {
            Ok(answer) => {
                *answers += 1;
                self.was_instant = wait.was_instant();
                let time = conversation.link.time_taken(&mut wait).saturating_sub(free);
                self.excused_moves += u64::from(!self.was_instant && wait.was_saved_from_timeout());
                Ok(answer.map_or(Choice::Resign, |square| Choice::Move(square, time)))
            }
            Err(failure) => Err(self.give_up(failure, &wait, turn.limit + free)),
        }
    }

    /// Asks for a batch of moves, which may take as long as all their limits together.
    fn next_moves(
        &mut self,
        turns: &[Turn],
        on_thinking: &mut dyn FnMut(),
    ) -> Result<Vec<Choice>, Stop> {
        let is_first = std::mem::take(&mut self.is_first_turn);
        let mut kept = self.take_process();
        if let Some(process) = kept.as_mut().filter(|_| is_first)
            && !process.is_reusable()?
        {
            kept = None;
        }
        let process = kept.map_or_else(|| self.start(false, on_thinking), Ok)?;
        let Process { conversation, answers, .. } = self.process.insert(process);
        if is_first {
            conversation.link.enter_game(turns[0].number);
        }
        let limit = turns.iter().map(|turn| turn.limit).sum();
        let mut wait = Wait::calling(limit + self.conditions.time_margin.0, on_thinking);
        let mut choices = match batch::ask_each(conversation, turns, &mut wait) {
            Ok(choices) => choices,
            Err(failure) => return Err(self.give_up(failure, &wait, limit)),
        };
        *answers += turns.len() as u64;
        self.batch_figures = Some(OnceCell::new());
        for choice in &mut choices {
            if let Choice::Forfeit(forfeit) = choice {
                forfeit.values.clone_from(&self.entrant.values);
                self.entrant.check_files()?;
            }
        }
        Ok(choices)
    }

    fn give_up(&mut self, failure: Failure, wait: &Wait, limit: Duration) -> Stop {
        match self.take_process() {
            Some(process) => self.examine(process, failure, wait, limit),
            None => anyhow::anyhow!("{} has no process to examine", self.entrant.name).into(),
        }
    }

    /// Collects the evidence of a failure, and then kills the process, so that nothing that it
    /// wrote can reach another game.
    fn examine(&self, process: Process, failure: Failure, wait: &Wait, limit: Duration) -> Stop {
        let forfeit = process.autopsy(&self.entrant, failure, wait, limit);
        // The bot may have failed because the run was stopped or its files were removed. Neither is
        // a forfeit.
        let forfeit = forfeit.and_then(|forfeit| {
            self.halt.check()?;
            self.entrant.check_whole().map(|()| forfeit)
        });
        forfeit.map_or_else(Stop::Referee, Stop::Forfeit)
    }
}

impl Player for BotPlayer<'_> {
    fn begin_game(&mut self) -> Option<Box<Forfeit>> {
        self.is_first_turn = true;
        self.batch_figures = None;
        self.known_failure.clone()
    }

    fn choose(&mut self, turn: &Turn, on_thinking: &mut dyn FnMut()) -> Result<Choice> {
        let choice = if std::mem::take(&mut self.is_first_turn) {
            self.first_move(turn, on_thinking)
        } else {
            self.next_move(turn, false, on_thinking)
        };
        choice.or_else(|stop| stop.into_forfeit().map(Choice::Forfeit))
    }

    fn choose_each(
        &mut self,
        turns: &[Turn],
        on_thinking: &mut dyn FnMut(),
    ) -> Result<Result<Vec<Choice>, Box<Forfeit>>> {
        self.next_moves(turns, on_thinking).map(Ok).or_else(|stop| stop.into_forfeit().map(Err))
    }

    fn reject(&mut self, square: Square, why: IllegalMove) -> Result<Box<Forfeit>> {
        self.give_up(
            Failure::Answer(Symptom::Illegal(square, why)),
            &Wait::new(Duration::ZERO),
            Duration::ZERO,
        )
        .into_forfeit()
    }

    fn last_figures(&self, place: usize) -> SearchFigures {
        let figures = |Process { dialect, conversation, .. }: &Process| match &self.batch_figures {
            Some(all) => all.get_or_init(|| batch::figures_of_each(&conversation.reply))[place],
            None => dialect.figures(conversation),
        };
        self.process.as_ref().map(figures).unwrap_or_default()
    }

    fn pause(&mut self) {
        if let Some(process) = &mut self.process {
            process.conversation.link.pause();
        }
    }
}

impl Drop for BotPlayer<'_> {
    fn drop(&mut self) {
        self.retire();
    }
}
