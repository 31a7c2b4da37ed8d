//! Speaks the batched form of the referee's protocol, in which a line holds an array of requests or
//! an array of replies.

use std::time::Duration;

use super::Choice;
use super::dialect::{Conversation, Dialect, Failure};
use super::forfeit::{Forfeit, Symptom};
use super::json::square_in;
use crate::othello::Square;
use crate::process::{MAX_LINE, Wait};
use crate::protocol::figures::SearchFigures;
use crate::protocol::wire::{
    Turn, items_of_batch, only_item, read_reply, write_batch, write_request,
};

/// A batch's line may be longer than an ordinary one by this many bytes for each reply.
const ROOM_FOR_A_REPLY: usize = 1024;

/// The dialect of a `batch:` program, which gets an array even when there is only one request.
pub struct BatchOfOne;

impl Dialect for BatchOfOne {
    fn warm_up(
        &mut self,
        conversation: &mut Conversation,
        turn: &Turn,
        wait: &mut Wait,
    ) -> Result<(), Failure> {
        conversation.exchange(wait, |out| write_batch(out, &[*turn]))?;
        Ok(conversation.skip_banner(wait, |line| only_item(line).and_then(read_reply).is_some())?)
    }

    fn ask(
        &mut self,
        conversation: &mut Conversation,
        turn: &Turn,
        wait: &mut Wait,
    ) -> Result<Option<Square>, Failure> {
        conversation.exchange(wait, |out| write_batch(out, &[*turn]))?;
        square_in(only_item(&conversation.reply).unwrap_or_default())
            .map(Some)
            .map_err(Failure::Answer)
    }

    fn figures(&self, conversation: &Conversation) -> SearchFigures {
        SearchFigures::of_reply(only_item(&conversation.reply).unwrap_or_default())
    }
}

/// Asks for the move of each of `turns`. Each is charged an equal share of the batch's time.
///
/// A wrong reply forfeits only its own game, and the process plays on. An error is about the whole batch.
pub fn ask_each(
    conversation: &mut Conversation,
    turns: &[Turn],
    wait: &mut Wait,
) -> Result<Vec<Choice>, Failure> {
    conversation.link.longest_line = MAX_LINE + ROOM_FOR_A_REPLY * turns.len();
    conversation.exchange(wait, |out| write_batch(out, turns))?;
    conversation.link.longest_line = MAX_LINE;
    let time = conversation.link.time_taken(wait) / turns.len() as u32;
    let replies = items_of_batch(&conversation.reply).filter(|it| it.len() == turns.len());
    let replies = replies.ok_or(Failure::Answer(Symptom::Unreadable))?;
    Ok(turns.iter().zip(replies).map(|(turn, reply)| choice_in(reply, turn, time)).collect())
}

/// Returns the figures of each reply in a batch's line.
pub fn figures_of_each(line: &[u8]) -> Vec<SearchFigures> {
    items_of_batch(line).into_iter().flatten().map(SearchFigures::of_reply).collect()
}

fn choice_in(reply: &[u8], turn: &Turn, time: Duration) -> Choice {
    let position = turn.game.position();
    let symptom = match square_in(reply) {
        Ok(square) => match position.play(square) {
            Ok(_) => return Choice::Move(square, time),
            Err(why) => Symptom::Illegal(square, why),
        },
        Err(symptom) => symptom,
    };
    let mut forfeit = Forfeit::bare(symptom);
    write_request(&mut forfeit.request, turn);
    (forfeit.reply, forfeit.has_read_request) = (reply.to_vec(), true);
    Choice::Forfeit(forfeit)
}
