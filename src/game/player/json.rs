//! Speaks the referee's own JSON protocol.

use super::dialect::{Conversation, Dialect, Failure};
use super::forfeit::Symptom;
use crate::othello::Square;
use crate::process::Wait;
use crate::protocol::figures::SearchFigures;
use crate::protocol::wire::{Turn, read_reply, read_usual_reply, write_request};

/// The dialect of a bot that reads one JSON request on each line.
pub struct Json;

impl Dialect for Json {
    fn warm_up(
        &mut self,
        conversation: &mut Conversation,
        turn: &Turn,
        wait: &mut Wait,
    ) -> Result<(), Failure> {
        conversation.exchange(wait, |out| write_request(out, turn))?;
        Ok(conversation.skip_banner(wait, |line| read_reply(line).is_some())?)
    }

    fn ask(
        &mut self,
        conversation: &mut Conversation,
        turn: &Turn,
        wait: &mut Wait,
    ) -> Result<Option<Square>, Failure> {
        conversation.exchange(wait, |out| write_request(out, turn))?;
        square_in(&conversation.reply).map(Some).map_err(Failure::Answer)
    }

    fn figures(&self, conversation: &Conversation) -> SearchFigures {
        SearchFigures::of_reply(&conversation.reply)
    }
}

/// Returns the square that a reply names, or what is wrong with the reply.
#[inline(always)]
pub(super) fn square_in(reply: &[u8]) -> Result<Square, Symptom> {
    read_usual_reply(reply).map_or_else(
        || {
            let text = read_reply(reply).ok_or(Symptom::Unreadable)?;
            text.parse().map_err(|_| Symptom::NotASquare(text.into_owned()))
        },
        Ok,
    )
}
