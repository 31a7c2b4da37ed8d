//! The facts that were observed when a player failed. The `evidence` module turns them into
//! sentences.

use std::time::Duration;

use crate::bots::Protocol;
use crate::game::record::Ending;
use crate::othello::{IllegalMove, Square};
use crate::process::{CpuTime, Exit};

/// Everything that was observed when a bot forfeited a game.
#[derive(Clone, Debug)]
pub struct Forfeit {
    pub reason: ForfeitReason,
    pub protocol: Protocol,
    /// A protocol other than the configured one, which the bot turned out to answer.
    pub likely_protocol: Option<Protocol>,
    pub was_sent_clock: bool,
    /// In a tuning, the parameter values that the bot had, as in `gap=0`.
    pub parameter_values: String,
    /// Whether the bot failed during its warm-up or before it.
    pub is_start_failure: bool,
    /// The number of requests that the process had answered, including the warm-up.
    pub answer_count: u64,
    pub request: Vec<u8>,
    pub has_read_request: bool,
    pub reply: Vec<u8>,
    /// The bot's answer to the previous request.
    pub previous_reply: Vec<u8>,
    /// Whether the bot had written the reply before the request was sent.
    pub was_reply_unprompted: bool,
    /// What the bot wrote to stdout after its reply, or in place of a reply.
    pub more_output: Vec<u8>,
    pub exit: Option<Exit>,
    pub stderr: Vec<u8>,
}

/// The way in which a bot failed, as the referee observed it.
#[derive(Clone, Debug)]
pub enum ForfeitReason {
    /// The bot could not be built or started, for the given reason.
    NotRunnable(String),
    Illegal(Square, IllegalMove),
    /// The bot's move was this text, which is not the name of a square.
    NotASquare(String),
    /// The line is not an answer in the bot's protocol.
    UnreadableReply,
    /// A GTP engine answered with an error.
    CommandRefused,
    LineTooLong,
    TimedOut(TimeoutDetails),
    Disconnected,
    OverMemory {
        used: u64,
        limit: u64,
    },
}

/// The facts about a move that was not answered in time.
#[derive(Clone, Copy, Debug)]
pub struct TimeoutDetails {
    pub limit: Duration,
    /// Whether the limit was what remained of a clock.
    pub is_on_clock: bool,
    /// The time that the bot really had for the move. `cpu` says how its threads spent that time.
    pub charged_time: Duration,
    pub cpu: CpuTime,
    pub late_answer: LateAnswer,
}

/// Whether an answer that missed its deadline arrived later, and when.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LateAnswer {
    Never,
    JustAfter,
    /// The answer arrived when the bot was told to exit, as output that was never flushed does.
    AtExit,
}

impl Forfeit {
    /// Creates a forfeit that has only a symptom, because there is no process to examine.
    pub fn from_reason(reason: ForfeitReason) -> Box<Forfeit> {
        Box::new(Forfeit {
            is_start_failure: matches!(reason, ForfeitReason::NotRunnable(_)),
            reason,
            protocol: Protocol::Json,
            likely_protocol: None,
            was_sent_clock: false,
            parameter_values: String::new(),
            answer_count: 0,
            request: Vec::new(),
            has_read_request: false,
            reply: Vec::new(),
            previous_reply: Vec::new(),
            was_reply_unprompted: false,
            more_output: Vec::new(),
            exit: None,
            stderr: Vec::new(),
        })
    }

    pub fn ending(&self) -> Ending {
        match self.reason {
            _ if self.is_start_failure => Ending::NoStart,
            ForfeitReason::NotRunnable(_) => Ending::NoStart,
            ForfeitReason::Illegal(..) | ForfeitReason::NotASquare(_) => Ending::IllegalMove,
            ForfeitReason::UnreadableReply
            | ForfeitReason::CommandRefused
            | ForfeitReason::LineTooLong => Ending::BadReply,
            ForfeitReason::TimedOut(_) => Ending::Timeout,
            ForfeitReason::Disconnected => Ending::Crash,
            ForfeitReason::OverMemory { .. } => Ending::Memory,
        }
    }
}
