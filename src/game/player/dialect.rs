//! Defines `ProtocolClient`, the interface that each bot protocol implements. Deadlines, processes
//! and forfeit evidence work in the same way for all protocols.

use super::forfeit::ForfeitReason;
use crate::othello::Square;
use crate::process::{LinkError, ProcessLink, RequestTimer};
use crate::protocol::search_stats::ReportedSearchStats;
use crate::protocol::wire::Turn;

/// The prefix for a line from a bot's stdout that is copied into the bot's stderr log.
pub const STDOUT_LOG_PREFIX: &str = "(on stdout) ";

/// The implementation of one protocol for asking a bot for moves. Each process has its own
/// `ProtocolClient` value, which holds the state of the conversation with that process.
pub trait ProtocolClient {
    /// Returns whether this protocol needs a new process for each game. Such a process gets no
    /// warm-up request.
    fn is_one_game_per_process(&self) -> bool {
        false
    }

    /// Returns whether this protocol lets the bot write lines that do not answer any request.
    fn may_write_unprompted(&self) -> bool {
        false
    }

    /// Returns whether this protocol treats the given non-blank line as the bot's answer.
    fn is_answer_line(&self, _: &[u8]) -> bool {
        true
    }

    /// Sends a new process a warm-up request, which is a move request outside any game, and
    /// discards the answer. Such a request has game number 0.
    fn warm_up(
        &mut self,
        _: &mut BotConversation,
        _: &Turn,
        _: &mut RequestTimer,
    ) -> Result<(), BotExchangeError> {
        Ok(())
    }

    /// Prepares the bot's process for a new game. The time spent is not charged to the first move.
    fn reset(
        &mut self,
        _: &mut BotConversation,
        _: &Turn,
        _: &mut RequestTimer,
    ) -> Result<(), BotExchangeError> {
        Ok(())
    }

    /// Asks the bot for a move, and returns the square, or `None` if the bot resigns.
    fn ask_for_move(
        &mut self,
        conversation: &mut BotConversation,
        turn: &Turn,
        timer: &mut RequestTimer,
    ) -> Result<Option<Square>, BotExchangeError>;

    /// Returns the search statistics, such as the depth, that came with the bot's last answer to
    /// `ask_for_move`.
    fn last_search_stats(&self, _: &BotConversation) -> ReportedSearchStats {
        ReportedSearchStats::default()
    }

    /// Returns the command that tells the bot to quit, which is sent before the bot's stdin is
    /// closed. The command is empty if the protocol has none.
    fn command_to_quit(&self) -> &'static [u8] {
        b""
    }
}

/// A failed exchange with a bot: either the connection failed, or the answer was wrong.
pub enum BotExchangeError {
    ProcessLink(LinkError),
    BadAnswer(ForfeitReason),
}

impl<T: Into<LinkError>> From<T> for BotExchangeError {
    fn from(error: T) -> BotExchangeError {
        BotExchangeError::ProcessLink(error.into())
    }
}

/// The connection to a bot, together with the last request and reply, which are kept as evidence.
/// The buffers are reused for every move.
pub struct BotConversation {
    pub link: ProcessLink,
    pub request: Vec<u8>,
    pub reply: Vec<u8>,
    pub previous_reply: Vec<u8>,
    pub was_reply_unprompted: bool,
}

impl BotConversation {
    pub fn new(link: ProcessLink) -> BotConversation {
        BotConversation {
            link,
            request: Vec::new(),
            reply: Vec::new(),
            previous_reply: Vec::new(),
            was_reply_unprompted: false,
        }
    }

    /// Sends the bot the request that `write` produces, and stores the bot's next non-blank line in
    /// `reply`.
    #[inline(always)]
    pub fn send_request_and_read_reply(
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

    /// Reads the bot's lines until `is_answer` accepts a line. Earlier lines, such as a library's
    /// start-up message, go to the bot's log.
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

    /// Moves the current line to `previous_reply`, and reads the bot's next non-blank line into
    /// `reply`.
    pub fn next_line(&mut self, timer: &mut RequestTimer) -> Result<(), LinkError> {
        std::mem::swap(&mut self.reply, &mut self.previous_reply);
        self.link.receive_nonblank_line(timer, &mut self.reply)
    }
}

pub fn parse_square(text: &str) -> Result<Square, BotExchangeError> {
    text.parse()
        .map_err(|_| BotExchangeError::BadAnswer(ForfeitReason::NotASquare(text.to_owned())))
}
