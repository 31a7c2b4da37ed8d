//! One process of a bot, and its two ways of ending: dismissed, or examined after a failure.

use std::time::{Duration, Instant};

use anyhow::Result;

use super::codingame::Codingame;
use super::dialect::{Conversation, Dialect, Failure};
use super::forfeit::{Forfeit, Lateness, Silence, Symptom};
use super::gtp::Gtp;
use super::json::Json;
use crate::base::time_limit::TimeControl;
use crate::bots::roster::{Entrant, Protocol};
use crate::process::{Link, Trouble, Wait};

/// How long a process that is no longer needed gets to exit by itself.
const TIME_TO_EXIT: Duration = Duration::from_millis(300);

/// How long a bot that has forfeited is watched, for signs of the cause.
const AUTOPSY: Duration = Duration::from_millis(40);

pub struct Process {
    pub conversation: Conversation,
    pub dialect: Box<dyn Dialect>,
    pub answers: u64,
    pub is_warm: bool,
    dismissed_at: Option<Instant>,
}

impl Process {
    pub fn new(link: Link, protocol: Protocol) -> Process {
        let dialect: Box<dyn Dialect> = match protocol {
            Protocol::Json => Box::new(Json),
            Protocol::Gtp => Box::<Gtp>::default(),
            Protocol::Codingame => Box::<Codingame>::default(),
        };
        let conversation = Conversation::new(link);
        Process { conversation, dialect, answers: 0, is_warm: false, dismissed_at: None }
    }

    pub fn dismiss(&mut self) {
        if self.dismissed_at.is_some() {
            return;
        }
        let (link, farewell) = (&mut self.conversation.link, self.dialect.farewell());
        if !farewell.is_empty() {
            // It is killed soon in any case.
            let _ = link.send(farewell, &mut Wait::new(Duration::ZERO));
        }
        link.close_input();
        self.dismissed_at = Some(Instant::now());
    }

    pub fn retire(mut self) {
        self.dismiss();
        // Many CodinGame bots spin at the end of their input.
        let since = self.dismissed_at.filter(|_| !self.dialect.is_single_use());
        let patience = since.map(|since| TIME_TO_EXIT.saturating_sub(since.elapsed()));
        // Only the last of its log can be lost.
        let _ = self.conversation.link.await_exit(patience.unwrap_or_default());
    }

    pub fn autopsy(
        self,
        entrant: &Entrant,
        failure: Failure,
        wait: &Wait,
        limit: Duration,
    ) -> Result<Box<Forfeit>> {
        let Conversation { mut link, request, reply, previous_reply, was_unasked } =
            self.conversation;
        let (has_read_request, mut stderr) = (link.has_read_all_sent(), None);
        let (symptom, exit) = match failure {
            Failure::Link(Trouble::Referee(error)) => return Err(error),
            Failure::Link(Trouble::Gone) => (Symptom::Gone, link.await_cause_of_death()?),
            Failure::Link(Trouble::LineTooLong) => (Symptom::LineTooLong, None),
            Failure::Link(Trouble::OverMemory { used, limit }) => {
                (Symptom::OverMemory { used, limit }, None)
            }
            Failure::Link(Trouble::TimedOut) => {
                let cpu = link.cpu_time_during(wait);
                link.await_more_output(AUTOPSY)?;
                // What it says about its input being closed would be a false trail.
                stderr = Some(link.stderr_tail().to_vec());
                let lateness = lateness(&mut link, self.is_warm)?;
                let is_on_clock = self.is_warm && matches!(entrant.time, TimeControl::Tc(_));
                (Symptom::Silent(Silence { limit, is_on_clock, cpu, lateness }), None)
            }
            Failure::Answer(symptom) => (symptom, link.await_more_output(AUTOPSY / 8)?),
        };
        Ok(Box::new(Forfeit {
            symptom,
            protocol: entrant.protocol,
            at_start: !self.is_warm,
            answers: self.answers,
            request,
            has_read_request,
            reply,
            previous_reply,
            was_unasked,
            more_output: link.unread().to_vec(),
            exit,
            stderr: stderr.unwrap_or_else(|| link.stderr_tail().to_vec()),
        }))
    }
}

fn lateness(link: &mut Link, is_warm: bool) -> Result<Lateness> {
    if link.has_line_waiting() {
        return Ok(Lateness::JustAfter);
    }
    link.close_input();
    // A bot that never flushes already fails its warm-up, where no game is kept waiting.
    link.await_exit(if is_warm { AUTOPSY } else { TIME_TO_EXIT })?;
    Ok(if link.has_line_waiting() { Lateness::AtExit } else { Lateness::Never })
}
