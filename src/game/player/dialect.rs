//! The interface that each protocol implements. Deadlines, processes and evidence work in the same
//! way for all protocols.

use super::forfeit::ForfeitReason;
use crate::othello::Square;
use crate::process::{LinkError, ProcessLink, RequestTimer};
use crate::protocol::search_stats::ReportedSearchStats;
use crate::protocol::wire::Turn;

/// Marks a line in the log of stderr that did not come from there.
pub const STDOUT_LOG_PREFIX: &str = "(on stdout) ";

/// One protocol's way of talking to a bot. Each process has its own value of this trait, which
/// holds the state of the conversation.
pub trait Dialect {
    /// Returns whether a process plays only one game, and has no warm-up.
    fn is_one_game_per_process(&self) -> bool {
        false
    }

    /// Returns whether the bot may write lines that are not answers to anything.
    fn may_write_unprompted(&self) -> bool {
        false
    }

    /// Returns whether a line that is not blank would count as the bot's answer.
    fn is_answer(&self, _: &[u8]) -> bool {
        true
    }

    /// Sends a new process its first request, whose answer is thrown away. The turn belongs to game
    /// 0.
    fn warm_up(
        &mut self,
        _: &mut Conversation,
        _: &Turn,
        _: &mut RequestTimer,
    ) -> Result<(), ExchangeError> {
        Ok(())
    }

    /// Prepares a process for a new game. The time that this takes is not charged to the first
    /// move.
    fn reset(
        &mut self,
        _: &mut Conversation,
        _: &Turn,
        _: &mut RequestTimer,
    ) -> Result<(), ExchangeError> {
        Ok(())
    }

    /// Asks for a move, and returns the square, or `None` if the bot resigns.
    fn ask(
        &mut self,
        conversation: &mut Conversation,
        turn: &Turn,
        timer: &mut RequestTimer,
    ) -> Result<Option<Square>, ExchangeError>;

    /// Returns the search figures that came with the last answer to `ask`.
    fn figures(&self, _: &Conversation) -> ReportedSearchStats {
        ReportedSearchStats::default()
    }

    /// Returns the bytes to send to the bot before its input is closed.
    fn quit_command(&self) -> &'static [u8] {
        b""
    }
}

/// A failed exchange with a bot: either the connection failed, or the answer was wrong.
pub enum ExchangeError {
    ProcessLink(LinkError),
    BadAnswer(ForfeitReason),
}

impl<T: Into<LinkError>> From<T> for ExchangeError {
    fn from(error: T) -> ExchangeError {
        ExchangeError::ProcessLink(error.into())
    }
}

/// The connection to a bot, together with the last request and reply, which are kept as evidence.
/// The buffers are reused for every move.
pub struct Conversation {
    pub link: ProcessLink,
    pub request: Vec<u8>,
    pub reply: Vec<u8>,
    pub previous_reply: Vec<u8>,
    pub was_reply_unprompted: bool,
}

impl Conversation {
    pub fn new(link: ProcessLink) -> Conversation {
        Conversation {
            link,
            request: Vec::new(),
            reply: Vec::new(),
            previous_reply: Vec::new(),
            was_reply_unprompted: false,
        }
    }

    /// Sends what `write` writes, and leaves the next non-blank line in `reply`.
    #[inline(always)]
    pub fn exchange(
        &mut self,
        timer: &mut RequestTimer,
        write: impl FnOnce(&mut Vec<u8>),
    ) -> Result<(), LinkError> {
        std::mem::swap(&mut self.reply, &mut self.previous_reply);
        self.reply.clear();
        self.request.clear();
        write(&mut self.request);
        self.was_reply_unprompted = !self.link.unread_stdout().trim_ascii().is_empty();
        self.link.send(&self.request, timer)?;
        self.link.receive_nonblank_line(timer, &mut self.reply)
    }

    /// Reads lines until one is an answer. The lines before it, such as a library's banner, go to
    /// the log.
    pub fn skip_banner(
        &mut self,
        timer: &mut RequestTimer,
        is_answer: impl Fn(&[u8]) -> bool,
    ) -> Result<(), LinkError> {
        while !is_answer(&self.reply) {
            self.link
                .log_as_stderr(&[STDOUT_LOG_PREFIX.as_bytes(), &self.reply[..], b"\n"].concat())?;
            self.next_line(timer)?;
        }
        Ok(())
    }

    /// Discards the line in `reply`, and reads the next one.
    pub fn next_line(&mut self, timer: &mut RequestTimer) -> Result<(), LinkError> {
        std::mem::swap(&mut self.reply, &mut self.previous_reply);
        self.link.receive_nonblank_line(timer, &mut self.reply)
    }
}

pub fn parse_square(text: &str) -> Result<Square, ExchangeError> {
    text.parse().map_err(|_| ExchangeError::BadAnswer(ForfeitReason::NotASquare(text.to_owned())))
}
