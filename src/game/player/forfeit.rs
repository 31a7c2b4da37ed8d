//! Defines the facts that are recorded when a bot forfeits. The `evidence` module turns those facts
//! into sentences.

use std::time::Duration;

use crate::bots::Protocol;
use crate::game::record::GameEnding;
use crate::othello::{IllegalMove, Square};
use crate::process::{CpuTime, ProcessExit};

/// Everything that was observed when a bot forfeited a game.
#[derive(Clone, Debug)]
pub struct Forfeit {
    pub reason: ForfeitReason,
    pub protocol: Protocol,
    /// The protocol that the bot seems to speak, if that differs from its configured protocol.
    pub likely_protocol: Option<Protocol>,
    pub was_sent_clock: bool,
    /// The parameter values that the bot had in a tuning run, as text such as `gap=0`.
    pub parameter_values: String,
    /// Whether the bot failed before it had answered its warm-up request.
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
    pub exit: Option<ProcessExit>,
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
    /// The bot's reply is not a valid answer in the bot's protocol.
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

/// The details of a timeout: the limit, how the bot spent its time, and whether it answered late.
#[derive(Clone, Copy, Debug)]
pub struct TimeoutDetails {
    pub limit: Duration,
    /// Whether the time limit was the rest of a game clock, rather than a limit for each move.
    pub is_on_clock: bool,
    /// The time that was charged to the bot for the move. `cpu` says how the bot's threads spent
    /// that time.
    pub charged_time: Duration,
    pub cpu: CpuTime,
    pub late_answer: LateAnswerTiming,
}

/// Whether an answer that missed its deadline arrived later, and when.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LateAnswerTiming {
    Never,
    JustAfter,
    /// The answer arrived only when the bot's stdin was closed, which suggests that the bot does
    /// not flush its output.
    AtExit,
}

impl Forfeit {
    /// Creates a forfeit that records only its `reason`, for when there is no process to examine.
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

    pub fn game_ending(&self) -> GameEnding {
        match self.reason {
            _ if self.is_start_failure => GameEnding::NoStart,
            ForfeitReason::NotRunnable(_) => GameEnding::NoStart,
            ForfeitReason::Illegal(..) | ForfeitReason::NotASquare(_) => GameEnding::IllegalMove,
            ForfeitReason::UnreadableReply
            | ForfeitReason::CommandRefused
            | ForfeitReason::LineTooLong => GameEnding::BadReply,
            ForfeitReason::TimedOut(_) => GameEnding::Timeout,
            ForfeitReason::Disconnected => GameEnding::Crash,
            ForfeitReason::OverMemory { .. } => GameEnding::Memory,
        }
    }
}
