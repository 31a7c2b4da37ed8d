//! Speaks the referee's own JSON protocol.

use super::dialect::{Conversation, Dialect, ExchangeError};
use super::forfeit::ForfeitReason;
use crate::othello::Square;
use crate::process::RequestTimer;
use crate::protocol::search_stats::ReportedSearchStats;
use crate::protocol::wire::{Turn, read_reply, read_reply_fast, write_request};

/// The protocol implementation for a bot that reads one JSON request on each line.
pub struct Json;

impl Dialect for Json {
    fn warm_up(
        &mut self,
        conversation: &mut Conversation,
        turn: &Turn,
        timer: &mut RequestTimer,
    ) -> Result<(), ExchangeError> {
        conversation.exchange(timer, |out| write_request(out, turn))?;
        Ok(conversation.skip_banner(timer, |line| read_reply(line).is_some())?)
    }

    fn ask(
        &mut self,
        conversation: &mut Conversation,
        turn: &Turn,
        timer: &mut RequestTimer,
    ) -> Result<Option<Square>, ExchangeError> {
        conversation.exchange(timer, |out| write_request(out, turn))?;
        parse_reply_square(&conversation.reply).map(Some).map_err(ExchangeError::BadAnswer)
    }

    fn figures(&self, conversation: &Conversation) -> ReportedSearchStats {
        ReportedSearchStats::from_reply(&conversation.reply)
    }
}

/// Returns the square that a reply names, or what is wrong with the reply.
#[inline(always)]
pub(super) fn parse_reply_square(reply: &[u8]) -> Result<Square, ForfeitReason> {
    read_reply_fast(reply).map_or_else(
        || {
            let text = read_reply(reply).ok_or(ForfeitReason::UnreadableReply)?;
            text.parse().map_err(|_| ForfeitReason::NotASquare(text.into_owned()))
        },
        Ok,
    )
}
