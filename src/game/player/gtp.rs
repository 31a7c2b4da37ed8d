//! Speaks the part of the Go Text Protocol (GTP) that GRhino, Edax and Egaroucid all understand.
//!
//! A pass is never sent, since GRhino rejects it and all three engines infer it. Time commands are
//! sent only if the user asks for them, because Edax raises its level when it gets one, and
//! Egaroucid does not know them.

use super::dialect::{Conversation, Dialect, Failure, square_named};
use super::forfeit::Symptom;
use crate::othello::Square;
use crate::process::Wait;
use crate::protocol::wire::Turn;

/// The dialect of an engine that speaks GTP.
pub struct Gtp {
    /// How many moves of this game the engine has seen.
    known_plies: usize,
    sends_clock: bool,
}

impl Gtp {
    pub fn new(sends_clock: bool) -> Gtp {
        Gtp { known_plies: 0, sends_clock }
    }
}

impl Dialect for Gtp {
    fn warm_up(
        &mut self,
        conversation: &mut Conversation,
        _: &Turn,
        wait: &mut Wait,
    ) -> Result<(), Failure> {
        conversation.exchange(wait, |out| out.extend_from_slice(b"boardsize 8\n"))?;
        conversation.skip_banner(wait, |line| line.starts_with(b"=") || line.starts_with(b"?"))?;
        finish_response(conversation, wait).map(drop)
    }

    fn reset(
        &mut self,
        conversation: &mut Conversation,
        turn: &Turn,
        wait: &mut Wait,
    ) -> Result<(), Failure> {
        self.known_plies = 0;
        if self.sends_clock {
            // Edax reads the time for each move from the first number, and other engines read it
            // from the second.
            let seconds = whole_seconds(turn);
            let settings = match turn.clock {
                Some(_) => format!("time_settings {seconds} 0 0"),
                None => format!("time_settings {seconds} {seconds} 1"),
            };
            optional_command(conversation, &settings, wait)?;
        }
        command(conversation, "clear_board", wait).map(drop)
    }

    fn ask(
        &mut self,
        conversation: &mut Conversation,
        turn: &Turn,
        wait: &mut Wait,
    ) -> Result<Option<Square>, Failure> {
        for step in turn.game.steps().skip(self.known_plies) {
            command(
                conversation,
                &format!("play {} {}", step.mover().lower_case(), step.square),
                wait,
            )?;
        }
        self.known_plies = turn.game.moves().len() + 1;
        let color = turn.game.position().turn().lower_case();
        if self.sends_clock {
            let stones = u8::from(turn.clock.is_none());
            let left = format!("time_left {color} {} {stones}", whole_seconds(turn));
            optional_command(conversation, &left, wait)?;
        }
        let answer = command(conversation, &format!("genmove {color}"), wait)?;
        if answer.eq_ignore_ascii_case("resign") {
            Ok(None)
        } else {
            square_named(&answer).map(Some)
        }
    }

    fn farewell(&self) -> &'static [u8] {
        b"quit\n"
    }
}

/// Returns the time limit in whole seconds, as GTP requires. It is at least 1, since some engines
/// take 0 to mean no limit.
fn whole_seconds(turn: &Turn) -> u64 {
    turn.limit.as_secs().max(1)
}

fn command(
    conversation: &mut Conversation,
    text: &str,
    wait: &mut Wait,
) -> Result<String, Failure> {
    conversation.exchange(wait, |out| out.extend(text.bytes().chain([b'\n'])))?;
    finish_response(conversation, wait)
}

/// Sends a command that the engine is allowed to refuse as unknown.
fn optional_command(
    conversation: &mut Conversation,
    text: &str,
    wait: &mut Wait,
) -> Result<(), Failure> {
    match command(conversation, text, wait) {
        Err(Failure::Answer(Symptom::Refused)) => skip_to_blank_line(conversation, wait),
        outcome => outcome.map(drop),
    }
}

/// Reads up to the blank line that ends a GTP response, and returns the text of the response's
/// first line.
fn finish_response(conversation: &mut Conversation, wait: &mut Wait) -> Result<String, Failure> {
    let text = response_text(&conversation.reply).map_err(Failure::Answer)?;
    skip_to_blank_line(conversation, wait)?;
    Ok(text)
}

fn response_text(line: &[u8]) -> Result<String, Symptom> {
    match line.trim_ascii() {
        [b'=', text @ ..] => Ok(String::from_utf8_lossy(text.trim_ascii()).into_owned()),
        [b'?', ..] => Err(Symptom::Refused),
        _ => Err(Symptom::Unreadable),
    }
}

fn skip_to_blank_line(conversation: &mut Conversation, wait: &mut Wait) -> Result<(), Failure> {
    while !conversation.link.receive(wait)?.trim_ascii().is_empty() {}
    Ok(())
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::base::testing::seeded;

    proptest! {
        #![proptest_config(seeded(300))]

        #[test]
        fn only_a_success_gives_its_text(status in "[=?#]", space in "[ \t]{0,2}", text in "[!-~é]{0,6}", end in "\r?") {
            let read = response_text(format!("{space}{status}{space}{text}{end}").as_bytes());
            prop_assert_eq!(matches!(read, Err(Symptom::Refused)), status == "?");
            prop_assert_eq!(read.ok(), (status == "=").then_some(text));
        }
    }
}
