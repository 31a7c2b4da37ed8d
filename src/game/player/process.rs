//! One running process of a bot. The process ends either by being asked to exit, or by being
//! examined and killed after a failure.

use std::time::{Duration, Instant};

use anyhow::Result;

use super::batch::BatchOfOne;
use super::codingame::Codingame;
use super::dialect::{Conversation, Dialect, Failure};
use super::forfeit::{Forfeit, Lateness, Silence, Symptom};
use super::gtp::Gtp;
use super::json::Json;
use super::nboard::Nboard;
use crate::base::text::without_colours;
use crate::base::time_limit::TimeControl;
use crate::bots::{Entrant, Protocol};
use crate::process::{ProcessLink, Trouble, Wait};

/// How long a process that is no longer needed gets to exit by itself.
const TIME_TO_EXIT: Duration = Duration::from_millis(300);

/// How long a bot that has forfeited is watched for further output that could show the cause.
const AUTOPSY: Duration = Duration::from_millis(40);

/// A running process of a bot, with the state of the conversation with it.
pub struct Process {
    pub conversation: Conversation,
    pub dialect: Box<dyn Dialect>,
    pub answers: u64,
    pub is_warm: bool,

    dismissed_at: Option<Instant>,
}

impl Process {
    pub fn new(link: ProcessLink, protocol: Protocol, sends_clock: bool) -> Process {
        let dialect: Box<dyn Dialect> = match protocol {
            Protocol::Json => Box::new(Json),
            Protocol::Batch => Box::new(BatchOfOne),
            Protocol::Gtp => Box::new(Gtp::new(sends_clock)),
            Protocol::Nboard { depth } => Box::new(Nboard::new(depth)),
            Protocol::Codingame => Box::<Codingame>::default(),
        };
        let conversation = Conversation::new(link);
        Process { conversation, dialect, answers: 0, is_warm: false, dismissed_at: None }
    }

    /// Returns whether the process can play another game. A process that has only just died may
    /// pass this check, and is then detected by its first request.
    pub fn is_reusable(&mut self) -> Result<bool> {
        Ok(self.dialect.writes_unasked() || self.conversation.link.is_idle()?)
    }

    pub fn dismiss(&mut self) {
        if self.dismissed_at.is_some() {
            return;
        }
        let link = &mut self.conversation.link;
        let farewell = self.dialect.farewell();
        if !farewell.is_empty() {
            // An error is ignored, because the process is killed soon in any case.
            let _ = link.send(farewell, &mut Wait::new(Duration::ZERO));
        }
        link.close_input();
        self.dismissed_at = Some(Instant::now());
    }

    pub fn retire(mut self) {
        self.dismiss();
        // A CodinGame bot is not waited for, since many of them loop for ever at the end of their
        // input.
        let since = self.dismissed_at.filter(|_| !self.dialect.is_single_use());
        let patience = since.map(|since| TIME_TO_EXIT.saturating_sub(since.elapsed()));
        // An error is ignored, because it can lose only the last lines of the bot's log.
        let _ = self.conversation.link.await_exit(patience.unwrap_or_default());
    }

    /// Ends a process that has failed, and returns everything that can be observed about the
    /// failure.
    pub fn autopsy(
        self,
        entrant: &Entrant,
        failure: Failure,
        wait: &Wait,
        limit: Duration,
    ) -> Result<Box<Forfeit>> {
        let Conversation { mut link, request, reply, previous_reply, was_unasked } =
            self.conversation;
        let has_read_request = link.has_read_all_sent();
        let mut stderr = None;
        let (symptom, exit) = match failure {
            Failure::ProcessLink(Trouble::Referee(error)) => return Err(error),
            Failure::ProcessLink(Trouble::Gone) => (Symptom::Gone, link.await_cause_of_death()?),
            Failure::ProcessLink(Trouble::LineTooLong) => (Symptom::LineTooLong, None),
            Failure::ProcessLink(Trouble::OverMemory { used, limit }) => {
                (Symptom::OverMemory { used, limit }, None)
            }
            Failure::ProcessLink(Trouble::TimedOut) => {
                let (span, cpu) = (wait.charged(), wait.cpu_time());
                link.await_more_output(AUTOPSY)?;
                // Stderr is captured now, because the bot's complaints about its closed input would
                // be misleading.
                stderr = Some(link.stderr_tail().to_vec());
                let lateness = lateness(&mut link, &*self.dialect, self.is_warm)?;
                let is_on_clock = self.is_warm && matches!(entrant.time, TimeControl::Tc(_));
                (Symptom::Silent(Silence { limit, is_on_clock, span, cpu, lateness }), None)
            }
            Failure::Answer(symptom) => (symptom, link.await_more_output(AUTOPSY / 8)?),
        };
        Ok(Box::new(Forfeit {
            symptom,
            protocol: entrant.protocol,
            likely_protocol: None,
            was_sent_clock: entrant.send_clock,
            values: entrant.values.clone(),
            at_start: !self.is_warm,
            answers: self.answers,
            request,
            has_read_request,
            reply,
            previous_reply,
            was_unasked: was_unasked && !self.dialect.writes_unasked(),
            more_output: link.unread().to_vec(),
            exit,
            stderr: without_colours(stderr.as_deref().unwrap_or(link.stderr_tail())),
        }))
    }
}

fn lateness(link: &mut ProcessLink, dialect: &dyn Dialect, is_warm: bool) -> Result<Lateness> {
    let has_answered = |link: &ProcessLink| {
        let lines = link.unread().split_inclusive(|&byte| byte == b'\n');
        lines
            .filter(|line| line.ends_with(b"\n") && !line.trim_ascii().is_empty())
            .any(|line| dialect.is_answer(line))
    };
    if has_answered(link) {
        return Ok(Lateness::JustAfter);
    }
    link.close_input();
    // A bot that never flushes fails in its warm-up. No game is held up then, so the wait can be
    // longer.
    link.await_exit(if is_warm { AUTOPSY } else { TIME_TO_EXIT })?;
    Ok(if has_answered(link) { Lateness::AtExit } else { Lateness::Never })
}
