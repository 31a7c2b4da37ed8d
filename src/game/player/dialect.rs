//! The interface that each protocol implements. Deadlines, processes and evidence work in the same
//! way for all protocols.

use super::forfeit::Symptom;
use crate::othello::Square;
use crate::process::{ProcessLink, Trouble, Wait};
use crate::protocol::figures::SearchFigures;
use crate::protocol::wire::Turn;

/// Marks a line in the log of stderr that did not come from there.
pub const ON_STDOUT: &str = "(on stdout) ";

/// One protocol's way of talking to a bot. Each process has its own value of this trait, which
/// holds the state of the conversation.
pub trait Dialect {
    /// Returns whether a process plays only one game, and has no warm-up.
    fn is_single_use(&self) -> bool {
        false
    }

    /// Returns whether the bot may write lines that are not answers to anything.
    fn writes_unasked(&self) -> bool {
        false
    }

    /// Returns whether a line that is not blank would count as the bot's answer.
    fn is_answer(&self, _: &[u8]) -> bool {
        true
    }

    /// Sends a new process its first request, whose answer is thrown away. The turn belongs to game
    /// 0.
    fn warm_up(&mut self, _: &mut Conversation, _: &Turn, _: &mut Wait) -> Result<(), Failure> {
        Ok(())
    }

    /// Prepares a process for a new game. The time that this takes is not charged to the first
    /// move.
    fn reset(&mut self, _: &mut Conversation, _: &Turn, _: &mut Wait) -> Result<(), Failure> {
        Ok(())
    }

    /// Asks for a move, and returns the square, or `None` if the bot resigns.
    fn ask(
        &mut self,
        conversation: &mut Conversation,
        turn: &Turn,
        wait: &mut Wait,
    ) -> Result<Option<Square>, Failure>;

    /// Returns the search figures that came with the last answer to `ask`.
    fn figures(&self, _: &Conversation) -> SearchFigures {
        SearchFigures::default()
    }

    /// Returns the bytes to send to the bot before its input is closed.
    fn farewell(&self) -> &'static [u8] {
        b""
    }
}

/// A failed exchange with a bot: either the connection failed, or the answer was wrong.
pub enum Failure {
    ProcessLink(Trouble),
    Answer(Symptom),
}

impl<T: Into<Trouble>> From<T> for Failure {
    fn from(trouble: T) -> Failure {
        Failure::ProcessLink(trouble.into())
    }
}

/// The connection to a bot, together with the last request and reply, which are kept as evidence.
/// The buffers are reused for every move.
pub struct Conversation {
    pub link: ProcessLink,
    pub request: Vec<u8>,
    pub reply: Vec<u8>,
    pub previous_reply: Vec<u8>,
    pub was_unasked: bool,
}

impl Conversation {
    pub fn new(link: ProcessLink) -> Conversation {
        Conversation {
            link,
            request: Vec::new(),
            reply: Vec::new(),
            previous_reply: Vec::new(),
            was_unasked: false,
        }
    }

    /// Sends what `write` writes, and leaves the next non-blank line in `reply`.
    #[inline(always)]
    pub fn exchange(
        &mut self,
        wait: &mut Wait,
        write: impl FnOnce(&mut Vec<u8>),
    ) -> Result<(), Trouble> {
        std::mem::swap(&mut self.reply, &mut self.previous_reply);
        self.reply.clear();
        self.request.clear();
        write(&mut self.request);
        self.was_unasked = !self.link.unread().trim_ascii().is_empty();
        self.link.send(&self.request, wait)?;
        self.link.receive_text(wait, &mut self.reply)
    }

    /// Reads lines until one is an answer. The lines before it, such as a library's banner, go to
    /// the log.
    pub fn skip_banner(
        &mut self,
        wait: &mut Wait,
        is_answer: impl Fn(&[u8]) -> bool,
    ) -> Result<(), Trouble> {
        while !is_answer(&self.reply) {
            self.link.set_aside(&[ON_STDOUT.as_bytes(), &self.reply[..], b"\n"].concat())?;
            self.next_line(wait)?;
        }
        Ok(())
    }

    /// Discards the line in `reply`, and reads the next one.
    pub fn next_line(&mut self, wait: &mut Wait) -> Result<(), Trouble> {
        std::mem::swap(&mut self.reply, &mut self.previous_reply);
        self.link.receive_text(wait, &mut self.reply)
    }
}

pub fn square_named(text: &str) -> Result<Square, Failure> {
    text.parse().map_err(|_| Failure::Answer(Symptom::NotASquare(text.to_owned())))
}
