//! What was seen when a player failed. `evidence` turns it into words.

use std::time::Duration;

use crate::bots::Protocol;
use crate::game::record::Ending;
use crate::othello::{IllegalMove, Square};
use crate::process::{CpuTime, Exit};

#[derive(Clone, Debug)]
pub struct Forfeit {
    pub symptom: Symptom,
    pub protocol: Protocol,
    /// Another protocol, which it turned out to answer.
    pub likely_protocol: Option<Protocol>,
    pub was_sent_clock: bool,
    /// In a tuning, the values that it had, as in `gap=0`.
    pub values: String,
    /// Whether it failed in the warm-up, or before.
    pub at_start: bool,
    /// The requests that this process had answered, the warm-up included.
    pub answers: u64,
    pub request: Vec<u8>,
    pub has_read_request: bool,
    pub reply: Vec<u8>,
    /// Its answer to the request before.
    pub previous_reply: Vec<u8>,
    /// Whether the reply had been written before the request was.
    pub was_unasked: bool,
    /// What it wrote to stdout after the reply, or instead of one.
    pub more_output: Vec<u8>,
    pub exit: Option<Exit>,
    pub stderr: Vec<u8>,
}

#[derive(Clone, Debug)]
pub enum Symptom {
    /// It could not be built or started, for this reason.
    NotRunnable(String),
    Illegal(Square, IllegalMove),
    /// The move is this text, which names no square.
    NotASquare(String),
    /// The line is not an answer in the bot's protocol.
    Unreadable,
    /// A GTP engine answered with an error.
    Refused,
    LineTooLong,
    Silent(Silence),
    Gone,
    OverMemory {
        used: u64,
        limit: u64,
    },
}

#[derive(Clone, Copy, Debug)]
pub struct Silence {
    pub limit: Duration,
    /// Whether the limit was what remained of a clock.
    pub is_on_clock: bool,
    /// The time that it had for this move, and how its threads spent that.
    pub span: Duration,
    pub cpu: CpuTime,
    pub lateness: Lateness,
}

/// What became of an answer that missed its deadline.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Lateness {
    Never,
    JustAfter,
    /// It came once the bot was told to exit, as buffered output does.
    AtExit,
}

impl Forfeit {
    /// A forfeit with no process to examine.
    pub fn bare(symptom: Symptom) -> Box<Forfeit> {
        Box::new(Forfeit {
            at_start: matches!(symptom, Symptom::NotRunnable(_)),
            symptom,
            protocol: Protocol::Json,
            likely_protocol: None,
            was_sent_clock: false,
            values: String::new(),
            answers: 0,
            request: Vec::new(),
            has_read_request: false,
            reply: Vec::new(),
            previous_reply: Vec::new(),
            was_unasked: false,
            more_output: Vec::new(),
            exit: None,
            stderr: Vec::new(),
        })
    }

    pub fn ending(&self) -> Ending {
        match self.symptom {
            _ if self.at_start => Ending::NoStart,
            Symptom::NotRunnable(_) => Ending::NoStart,
            Symptom::Illegal(..) | Symptom::NotASquare(_) => Ending::IllegalMove,
            Symptom::Unreadable | Symptom::Refused | Symptom::LineTooLong => Ending::BadReply,
            Symptom::Silent(_) => Ending::Timeout,
            Symptom::Gone => Ending::Crash,
            Symptom::OverMemory { .. } => Ending::Memory,
        }
    }
}
