//! The referee's own protocol.

use super::dialect::{Conversation, Dialect, Failure, square_named};
use super::forfeit::Symptom;
use crate::othello::Square;
use crate::process::Wait;
use crate::protocol::figures::SearchFigures;
use crate::protocol::wire::{Turn, read_reply, read_usual_reply, write_request};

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
        if let Some(square) = read_usual_reply(&conversation.reply) {
            return Ok(Some(square));
        }
        square_named(&read_reply(&conversation.reply).ok_or(Failure::Answer(Symptom::Unreadable))?)
            .map(Some)
    }

    fn figures(&self, conversation: &Conversation) -> SearchFigures {
        SearchFigures::of_reply(&conversation.reply)
    }
}
