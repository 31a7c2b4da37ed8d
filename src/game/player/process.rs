//! Manages one running process of a bot. The process ends either by being asked to exit, or by
//! being examined and killed after a failure.

use std::time::{Duration, Instant};

use anyhow::Result;

use super::batch::BatchProtocolClient;
use super::codingame::CodingameProtocolClient;
use super::dialect::{BotConversation, BotExchangeError, ProtocolClient};
use super::forfeit::{Forfeit, ForfeitReason, LateAnswerTiming, TimeoutDetails};
use super::gtp::GtpProtocolClient;
use super::json::JsonProtocolClient;
use super::nboard::NboardProtocolClient;
use crate::base::text::without_colours;
use crate::base::time_limit::TimeControl;
use crate::bots::files::tracker::FileTracker;
use crate::bots::{Entrant, Protocol};
use crate::process::{LinkError, ProcessLink, RequestTimer};

/// How long a bot's process is given to exit by itself before it is killed.
const EXIT_GRACE_TIME: Duration = Duration::from_millis(300);
/// The extra time that a bot's process is given to exit if it may be saving a file, such as the
/// weights that it has learnt.
const EXTRA_TIME_TO_SAVE_FILES: Duration = Duration::from_secs(10);

/// How long a bot that has forfeited is watched for further output that could show the cause.
const WAIT_AFTER_FORFEIT: Duration = Duration::from_millis(40);

/// A running process of a bot, with the state of the conversation with it.
pub struct BotProcess {
    pub conversation: BotConversation,
    pub dialect: Box<dyn ProtocolClient>,
    pub answer_count: u64,
    pub is_warmed_up: bool,

    exit_requested_at: Option<Instant>,
}

impl BotProcess {
    pub fn new(link: ProcessLink, protocol: Protocol, sends_clock: bool) -> BotProcess {
        let dialect: Box<dyn ProtocolClient> = match protocol {
            Protocol::Json => Box::new(JsonProtocolClient),
            Protocol::Batch => Box::new(BatchProtocolClient),
            Protocol::Gtp => Box::new(GtpProtocolClient::new(sends_clock)),
            Protocol::Nboard { depth } => Box::new(NboardProtocolClient::new(depth)),
            Protocol::Codingame => Box::<CodingameProtocolClient>::default(),
        };
        let conversation = BotConversation::new(link);
        BotProcess {
            conversation,
            dialect,
            answer_count: 0,
            is_warmed_up: false,
            exit_requested_at: None,
        }
    }

    /// Returns whether the bot's process can play another game. A process that has only just died
    /// may pass this check, and its death is then noticed at the next request.
    pub fn is_reusable(&mut self) -> Result<bool> {
        Ok(self.dialect.may_write_unprompted() || self.conversation.link.is_running_and_silent()?)
    }

    pub fn request_exit(&mut self) {
        if self.exit_requested_at.is_some() {
            return;
        }
        let link = &mut self.conversation.link;
        let farewell = self.dialect.command_to_quit();
        if !farewell.is_empty() {
            // A failure to send the quit command is ignored, because the process is soon killed
            // anyway.
            let _ = link.send(farewell, &mut RequestTimer::new(Duration::ZERO));
        }
        link.close_input();
        self.exit_requested_at = Some(Instant::now());
    }

    /// Asks the bot's process to exit, and kills the process if it does not exit in time. The
    /// process gets longer if `tracker` shows that the bot may be saving a file.
    pub fn shut_down(mut self, tracker: &FileTracker) {
        self.request_exit();
        // A CodinGame bot is not waited for, since many such bots loop for ever when their input
        // ends.
        let since = self.exit_requested_at.filter(|_| !self.dialect.is_one_game_per_process());
        let timeout = since.map(|since| EXIT_GRACE_TIME.saturating_sub(since.elapsed()));
        // An error while waiting for the exit is ignored, because at worst the last lines of the
        // bot's log are lost.
        let mut outlasts = |timeout| matches!(self.conversation.link.await_exit(timeout), Ok(None));
        if outlasts(timeout.unwrap_or_default())
            && since.is_some()
            && tracker.bot_needs_time_to_save_files()
            && outlasts(EXTRA_TIME_TO_SAVE_FILES)
        {
            tracker.record_exit_timeout();
        }
    }

    /// Ends a bot's process that has failed, and returns a forfeit with all the evidence of the
    /// failure.
    pub fn into_forfeit(
        self,
        entrant: &Entrant,
        failure: BotExchangeError,
        timer: &RequestTimer,
        limit: Duration,
    ) -> Result<Box<Forfeit>> {
        let BotConversation { mut link, request, reply, previous_reply, was_reply_unprompted } =
            self.conversation;
        let has_read_request = link.has_consumed_stdin();
        let mut stderr = None;
        let (reason, exit) = match failure {
            BotExchangeError::ProcessLink(LinkError::Referee(error)) => return Err(error),
            BotExchangeError::ProcessLink(LinkError::Disconnected) => {
                (ForfeitReason::Disconnected, link.await_unexpected_exit()?)
            }
            BotExchangeError::ProcessLink(LinkError::LineTooLong) => {
                (ForfeitReason::LineTooLong, None)
            }
            BotExchangeError::ProcessLink(LinkError::OverMemory { used, limit }) => {
                (ForfeitReason::OverMemory { used, limit }, None)
            }
            BotExchangeError::ProcessLink(LinkError::TimedOut) => {
                let (charged_time, cpu) = (timer.time_charged_to_bot(), timer.cpu_time());
                link.await_more_output(WAIT_AFTER_FORFEIT)?;
                // The bot's stderr is saved as evidence now, because the next step closes its
                // stdin. Any error that the bot prints about that would hide the real cause of the
                // timeout.
                stderr = Some(link.stderr_tail().to_vec());
                let late_answer = detect_late_answer(&mut link, &*self.dialect, self.is_warmed_up)?;
                let is_on_clock = self.is_warmed_up && matches!(entrant.time, TimeControl::Tc(_));
                (
                    ForfeitReason::TimedOut(TimeoutDetails {
                        limit,
                        is_on_clock,
                        charged_time,
                        cpu,
                        late_answer,
                    }),
                    None,
                )
            }
            BotExchangeError::BadAnswer(symptom) => {
                (symptom, link.await_more_output(WAIT_AFTER_FORFEIT / 8)?)
            }
        };
        Ok(Box::new(Forfeit {
            reason,
            protocol: entrant.protocol,
            likely_protocol: None,
            was_sent_clock: entrant.send_clock,
            parameter_values: entrant.parameter_text.clone(),
            is_start_failure: !self.is_warmed_up,
            answer_count: self.answer_count,
            request,
            has_read_request,
            reply,
            previous_reply,
            was_reply_unprompted: was_reply_unprompted && !self.dialect.may_write_unprompted(),
            more_output: link.unread_stdout().to_vec(),
            exit,
            stderr: without_colours(stderr.as_deref().unwrap_or(link.stderr_tail())),
        }))
    }
}

/// Returns whether a bot that timed out has answered since, or answers once its stdin is closed.
fn detect_late_answer(
    link: &mut ProcessLink,
    dialect: &dyn ProtocolClient,
    is_warm: bool,
) -> Result<LateAnswerTiming> {
    let has_answered = |link: &ProcessLink| {
        let lines = link.unread_stdout().split_inclusive(|&byte| byte == b'\n');
        lines
            .filter(|line| line.ends_with(b"\n") && !line.trim_ascii().is_empty())
            .any(|line| dialect.is_answer_line(line))
    };
    if has_answered(link) {
        return Ok(LateAnswerTiming::JustAfter);
    }
    link.close_input();
    // Wait for the bot to exit, which flushes any answer that is stuck in its output buffer. The
    // wait is longer if the bot timed out on its warm-up request, because that is where a bot that
    // never flushes fails, and no game is held up yet.
    link.await_exit(if is_warm { WAIT_AFTER_FORFEIT } else { EXIT_GRACE_TIME })?;
    Ok(if has_answered(link) { LateAnswerTiming::AtExit } else { LateAnswerTiming::Never })
}
