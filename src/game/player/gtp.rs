//! Speaks the part of the Go Text Protocol (GTP) that GRhino, Edax and Egaroucid all understand.
//!
//! A pass is never sent, since GRhino rejects it and all three engines infer it. Time commands are
//! sent only if the user asks for them, because Edax raises its level when it gets a time command,
//! and Egaroucid does not know such commands.

use super::dialect::{BotConversation, BotExchangeError, ProtocolClient, parse_square};
use super::forfeit::ForfeitReason;
use crate::othello::Square;
use crate::process::RequestTimer;
use crate::protocol::wire::Turn;

/// The protocol implementation for an engine that speaks GTP (the Go Text Protocol).
pub struct GtpProtocolClient {
    /// How many moves of the current game the engine already knows.
    known_plies: usize,
    sends_clock: bool,
}

impl GtpProtocolClient {
    pub fn new(sends_clock: bool) -> GtpProtocolClient {
        GtpProtocolClient { known_plies: 0, sends_clock }
    }
}

impl ProtocolClient for GtpProtocolClient {
    fn warm_up(
        &mut self,
        conversation: &mut BotConversation,
        _: &Turn,
        timer: &mut RequestTimer,
    ) -> Result<(), BotExchangeError> {
        conversation
            .send_request_and_read_reply(timer, |out| out.extend_from_slice(b"boardsize 8\n"))?;
        conversation.skip_banner(timer, |line| line.starts_with(b"=") || line.starts_with(b"?"))?;
        read_rest_of_response(conversation, timer).map(drop)
    }

    fn reset(
        &mut self,
        conversation: &mut BotConversation,
        turn: &Turn,
        timer: &mut RequestTimer,
    ) -> Result<(), BotExchangeError> {
        self.known_plies = 0;
        if self.sends_clock {
            // With a time limit for each move, the limit is given as both the first and the second
            // number of GTP's `time_settings` command, because Edax reads the first and other
            // engines read the second.
            let seconds = whole_seconds(turn);
            let settings = match turn.clock {
                Some(_) => format!("time_settings {seconds} 0 0"),
                None => format!("time_settings {seconds} {seconds} 1"),
            };
            send_optional_command(conversation, &settings, timer)?;
        }
        send_command(conversation, "clear_board", timer).map(drop)
    }

    fn ask_for_move(
        &mut self,
        conversation: &mut BotConversation,
        turn: &Turn,
        timer: &mut RequestTimer,
    ) -> Result<Option<Square>, BotExchangeError> {
        for step in turn.game.steps().skip(self.known_plies) {
            send_command(
                conversation,
                &format!("play {} {}", step.mover().lowercase_name(), step.square),
                timer,
            )?;
        }
        self.known_plies = turn.game.moves().len() + 1;
        let color = turn.game.position().turn().lowercase_name();
        if self.sends_clock {
            let stones = u8::from(turn.clock.is_none());
            let left = format!("time_left {color} {} {stones}", whole_seconds(turn));
            send_optional_command(conversation, &left, timer)?;
        }
        let answer = send_command(conversation, &format!("genmove {color}"), timer)?;
        if answer.eq_ignore_ascii_case("resign") {
            Ok(None)
        } else {
            parse_square(&answer).map(Some)
        }
    }

    fn command_to_quit(&self) -> &'static [u8] {
        b"quit\n"
    }
}

/// Returns the time limit in whole seconds, as GTP requires. The result is at least 1, since some
/// engines take 0 to mean no limit.
fn whole_seconds(turn: &Turn) -> u64 {
    turn.time_limit.as_secs().max(1)
}

fn send_command(
    conversation: &mut BotConversation,
    text: &str,
    timer: &mut RequestTimer,
) -> Result<String, BotExchangeError> {
    conversation
        .send_request_and_read_reply(timer, |out| out.extend(text.bytes().chain([b'\n'])))?;
    read_rest_of_response(conversation, timer)
}

/// Sends a GTP command, and ignores the error if the engine refuses the command.
fn send_optional_command(
    conversation: &mut BotConversation,
    text: &str,
    timer: &mut RequestTimer,
) -> Result<(), BotExchangeError> {
    match send_command(conversation, text, timer) {
        Err(BotExchangeError::BadAnswer(ForfeitReason::CommandRefused)) => {
            skip_to_blank_line(conversation, timer)
        }
        outcome => outcome.map(drop),
    }
}

/// Reads up to the blank line that ends a GTP response, and returns the text of the response's
/// first line.
fn read_rest_of_response(
    conversation: &mut BotConversation,
    timer: &mut RequestTimer,
) -> Result<String, BotExchangeError> {
    let text = response_text(&conversation.reply).map_err(BotExchangeError::BadAnswer)?;
    skip_to_blank_line(conversation, timer)?;
    Ok(text)
}

fn response_text(line: &[u8]) -> Result<String, ForfeitReason> {
    match line.trim_ascii() {
        [b'=', text @ ..] => Ok(String::from_utf8_lossy(text.trim_ascii()).into_owned()),
        [b'?', ..] => Err(ForfeitReason::CommandRefused),
        _ => Err(ForfeitReason::UnreadableReply),
    }
}

fn skip_to_blank_line(
    conversation: &mut BotConversation,
    timer: &mut RequestTimer,
) -> Result<(), BotExchangeError> {
    while !conversation.link.receive(timer)?.trim_ascii().is_empty() {}
    Ok(())
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::base::testing::seeded_proptest_config;

    proptest! {
        #![proptest_config(seeded_proptest_config(300))]

        #[test]
        fn only_a_success_gives_its_text(status in "[=?#]", space in "[ \t]{0,2}", text in "[!-~é]{0,6}", end in "\r?") {
            let read = response_text(format!("{space}{status}{space}{text}{end}").as_bytes());
            prop_assert_eq!(matches!(read, Err(ForfeitReason::CommandRefused)), status == "?");
            prop_assert_eq!(read.ok(), (status == "=").then_some(text));
        }
    }
}
