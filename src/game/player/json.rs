//! Speaks the referee's own JSON protocol.

use super::dialect::{BotConversation, BotExchangeError, ProtocolClient};
use super::forfeit::ForfeitReason;
use crate::othello::Square;
use crate::process::RequestTimer;
use crate::protocol::search_stats::ReportedSearchStats;
use crate::protocol::wire::{Turn, read_reply, read_reply_fast, write_request};

/// The protocol implementation for a bot that reads one JSON request on each line.
pub struct JsonProtocolClient;

impl ProtocolClient for JsonProtocolClient {
    fn warm_up(
        &mut self,
        conversation: &mut BotConversation,
        turn: &Turn,
        timer: &mut RequestTimer,
    ) -> Result<(), BotExchangeError> {
        conversation.send_request_and_read_reply(timer, |out| write_request(out, turn))?;
        Ok(conversation.skip_banner(timer, |line| read_reply(line).is_some())?)
    }

    fn ask_for_move(
        &mut self,
        conversation: &mut BotConversation,
        turn: &Turn,
        timer: &mut RequestTimer,
    ) -> Result<Option<Square>, BotExchangeError> {
        conversation.send_request_and_read_reply(timer, |out| write_request(out, turn))?;
        parse_reply_square(&conversation.reply).map(Some).map_err(BotExchangeError::BadAnswer)
    }

    fn last_search_stats(&self, conversation: &BotConversation) -> ReportedSearchStats {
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
