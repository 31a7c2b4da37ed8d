//! Speaks the batched form of the referee's protocol, in which a line holds an array of requests or
//! an array of replies.

use std::time::Duration;

use super::TurnOutcome;
use super::dialect::{BotConversation, BotExchangeError, ProtocolClient};
use super::forfeit::{Forfeit, ForfeitReason};
use super::json::parse_reply_square;
use crate::othello::Square;
use crate::process::{MAX_LINE_BYTES, RequestTimer};
use crate::protocol::search_stats::ReportedSearchStats;
use crate::protocol::wire::{
    Turn, read_reply, split_json_array, unwrap_single_item_json_array, write_request,
    write_request_batch,
};

/// The number of bytes that each reply in a batch adds to the length limit for a bot's line.
const LINE_LENGTH_ALLOWANCE_PER_REPLY: usize = 1024;

/// The protocol implementation for a `batch:` bot, which gets a JSON array even when there is only
/// one request.
pub struct BatchProtocolClient;

impl ProtocolClient for BatchProtocolClient {
    fn warm_up(
        &mut self,
        conversation: &mut BotConversation,
        turn: &Turn,
        timer: &mut RequestTimer,
    ) -> Result<(), BotExchangeError> {
        conversation
            .send_request_and_read_reply(timer, |out| write_request_batch(out, &[*turn]))?;
        Ok(conversation.skip_banner(timer, |line| {
            unwrap_single_item_json_array(line).and_then(read_reply).is_some()
        })?)
    }

    fn ask_for_move(
        &mut self,
        conversation: &mut BotConversation,
        turn: &Turn,
        timer: &mut RequestTimer,
    ) -> Result<Option<Square>, BotExchangeError> {
        conversation
            .send_request_and_read_reply(timer, |out| write_request_batch(out, &[*turn]))?;
        parse_reply_square(unwrap_single_item_json_array(&conversation.reply).unwrap_or_default())
            .map(Some)
            .map_err(BotExchangeError::BadAnswer)
    }

    fn last_search_stats(&self, conversation: &BotConversation) -> ReportedSearchStats {
        ReportedSearchStats::from_reply(
            unwrap_single_item_json_array(&conversation.reply).unwrap_or_default(),
        )
    }
}

/// Asks the bot for a move in each of `turns` with one request. Each move is charged an equal share
/// of the time that the batch took.
///
/// A wrong reply forfeits only its own game, and the process keeps playing. An `Err` means that the
/// whole batch failed.
pub fn ask_for_moves_in_batch(
    conversation: &mut BotConversation,
    turns: &[Turn],
    timer: &mut RequestTimer,
) -> Result<Vec<TurnOutcome>, BotExchangeError> {
    conversation.link.max_line_bytes =
        MAX_LINE_BYTES + LINE_LENGTH_ALLOWANCE_PER_REPLY * turns.len();
    conversation.send_request_and_read_reply(timer, |out| write_request_batch(out, turns))?;
    conversation.link.max_line_bytes = MAX_LINE_BYTES;
    let time = conversation.link.measure_time_charged_to_bot(timer) / turns.len() as u32;
    let replies = split_json_array(&conversation.reply).filter(|it| it.len() == turns.len());
    let replies = replies.ok_or(BotExchangeError::BadAnswer(ForfeitReason::UnreadableReply))?;
    Ok(turns
        .iter()
        .zip(replies)
        .map(|(turn, reply)| parse_move_or_forfeit(reply, turn, time))
        .collect())
}

/// Returns the search statistics of each reply in `line`, a bot's answer to a batch.
pub fn parse_batch_search_stats(line: &[u8]) -> Vec<ReportedSearchStats> {
    split_json_array(line).into_iter().flatten().map(ReportedSearchStats::from_reply).collect()
}

fn parse_move_or_forfeit(reply: &[u8], turn: &Turn, time: Duration) -> TurnOutcome {
    let position = turn.game.position();
    let reason = match parse_reply_square(reply) {
        Ok(square) => match position.play(square) {
            Ok(_) => return TurnOutcome::Move(square, time),
            Err(why) => ForfeitReason::Illegal(square, why),
        },
        Err(symptom) => symptom,
    };
    let mut forfeit = Forfeit::from_reason(reason);
    write_request(&mut forfeit.request, turn);
    (forfeit.reply, forfeit.has_read_request) = (reply.to_vec(), true);
    TurnOutcome::Forfeit(forfeit)
}
