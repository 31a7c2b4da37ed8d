//! What each protocol has to provide. Deadlines, processes and evidence are the same for all.

use super::forfeit::Symptom;
use crate::othello::Square;
use crate::process::{Link, Trouble, Wait};
use crate::protocol::figures::SearchFigures;
use crate::protocol::wire::Turn;

/// Marks a line in the log of stderr that did not come from there.
pub const ON_STDOUT: &str = "(on stdout) ";

/// One value lives as long as one process.
pub trait Dialect {
    /// Whether a process plays a single game, with no warm-up.
    fn is_single_use(&self) -> bool {
        false
    }

    /// Whether it may write lines that answer nothing.
    fn writes_unasked(&self) -> bool {
        false
    }

    /// Whether a line that is not blank would have been taken for its answer.
    fn is_answer(&self, _: &[u8]) -> bool {
        true
    }

    /// `turn` is the start position of game 0.
    fn warm_up(&mut self, _: &mut Conversation, _: &Turn, _: &mut Wait) -> Result<(), Failure> {
        Ok(())
    }

    /// Whatever a process needs before its first move of a game. It is not charged to that move.
    fn reset(&mut self, _: &mut Conversation, _: &Turn, _: &mut Wait) -> Result<(), Failure> {
        Ok(())
    }

    /// A square, or `None` to resign.
    fn ask(
        &mut self,
        conversation: &mut Conversation,
        turn: &Turn,
        wait: &mut Wait,
    ) -> Result<Option<Square>, Failure>;

    /// What came with the last answer to `ask`.
    fn figures(&self, _: &Conversation) -> SearchFigures {
        SearchFigures::default()
    }

    /// Sent before its input is closed.
    fn farewell(&self) -> &'static [u8] {
        b""
    }
}

pub enum Failure {
    Link(Trouble),
    Answer(Symptom),
}

impl<T: Into<Trouble>> From<T> for Failure {
    fn from(trouble: T) -> Failure {
        Failure::Link(trouble.into())
    }
}

/// A link with the last exchange on it, kept as evidence. The buffers are reused for every move.
pub struct Conversation {
    pub link: Link,
    pub request: Vec<u8>,
    pub reply: Vec<u8>,
    pub previous_reply: Vec<u8>,
    pub was_unasked: bool,
}

impl Conversation {
    pub fn new(link: Link) -> Conversation {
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

    /// Logs lines, such as a library's banner, until one is an answer.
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

    /// Passes over the line in `reply`.
    pub fn next_line(&mut self, wait: &mut Wait) -> Result<(), Trouble> {
        std::mem::swap(&mut self.reply, &mut self.previous_reply);
        self.link.receive_text(wait, &mut self.reply)
    }
}

pub fn square_named(text: &str) -> Result<Square, Failure> {
    text.parse().map_err(|_| Failure::Answer(Symptom::NotASquare(text.to_owned())))
}
