//! Speaks the protocol of the NBoard program, which NTest and Edax understand.
//!
//! An engine answers only the commands `ping` and `go`, and may write other lines at any time.

use super::dialect::{BotConversation, BotExchangeError, ProtocolClient, parse_square};
use crate::othello::Square;
use crate::process::RequestTimer;
use crate::protocol::ggf;
use crate::protocol::search_stats::ReportedSearchStats;
use crate::protocol::wire::Turn;

const MOVE_REPLY_PREFIX: &[u8] = b"===";

/// The protocol implementation for an engine that speaks the NBoard protocol.
pub struct NboardProtocolClient {
    depth: u8,
    pings: u64,
    /// How many moves of this game have been sent to the engine. The engine does not apply its own
    /// moves, so those are sent too.
    known_plies: usize,
    /// The node count from the last `nodestats` line of the last search.
    nodes: Option<u64>,
}

impl NboardProtocolClient {
    pub fn new(depth: u8) -> NboardProtocolClient {
        NboardProtocolClient { depth, pings: 0, known_plies: 0, nodes: None }
    }

    /// Sends NBoard `commands` that have no answer, followed by a `ping`. Waits for the matching
    /// `pong`, which shows that the engine has processed the commands.
    fn send_and_await_pong(
        &mut self,
        conversation: &mut BotConversation,
        commands: &str,
        timer: &mut RequestTimer,
    ) -> Result<(), BotExchangeError> {
        self.pings += 1;
        conversation.send_request_and_read_reply(timer, |out| {
            out.extend(format!("{commands}\nping {}\n", self.pings).bytes());
        })?;
        let pong = format!("pong {}", self.pings);
        while conversation.reply.trim_ascii() != pong.as_bytes() {
            conversation.next_line(timer)?;
        }
        Ok(())
    }
}

impl ProtocolClient for NboardProtocolClient {
    fn may_write_unprompted(&self) -> bool {
        true
    }

    fn is_answer_line(&self, line: &[u8]) -> bool {
        line.trim_ascii().starts_with(MOVE_REPLY_PREFIX)
    }

    fn warm_up(
        &mut self,
        conversation: &mut BotConversation,
        _: &Turn,
        timer: &mut RequestTimer,
    ) -> Result<(), BotExchangeError> {
        self.send_and_await_pong(
            conversation,
            &format!("nboard 2\nset depth {}", self.depth),
            timer,
        )
    }

    fn reset(
        &mut self,
        conversation: &mut BotConversation,
        turn: &Turn,
        timer: &mut RequestTimer,
    ) -> Result<(), BotExchangeError> {
        self.known_plies = turn.game.moves().len();
        // The NBoard protocol can state only a time for the whole game, so a limit for each move is
        // multiplied by the number of moves that the engine has left.
        let moves_left = u32::from(turn.game.position().empties()).div_ceil(2);
        let time =
            if turn.clock.is_some() { turn.time_limit } else { turn.time_limit * moves_left };
        let seconds = time.as_secs().max(1);
        let command = format!(
            "set game (;GM[Othello]PC[referee]TI[{}:{:02}]TY[8]{};)",
            seconds / 60,
            seconds % 60,
            ggf::format_ggf_board_and_moves(turn.game).to_uppercase()
        );
        self.send_and_await_pong(conversation, &command, timer)
    }

    fn ask_for_move(
        &mut self,
        conversation: &mut BotConversation,
        turn: &Turn,
        timer: &mut RequestTimer,
    ) -> Result<Option<Square>, BotExchangeError> {
        let mut commands = String::new();
        for step in turn.game.steps().skip(self.known_plies) {
            commands += &format!("move {}\n", step.square.to_string().to_uppercase());
            if step.forces_pass() {
                commands += "move PA\n";
            }
        }
        self.known_plies = turn.game.moves().len();
        self.nodes = None;
        conversation.send_request_and_read_reply(timer, |out| {
            out.extend(commands.bytes().chain(*b"go\n"))
        })?;
        while !self.is_answer_line(&conversation.reply) {
            let nodes = reply_fields_after_prefix(b"nodestats", &conversation.reply).next();
            self.nodes = nodes.and_then(|nodes| nodes.parse().ok()).or(self.nodes);
            conversation.next_line(timer)?;
        }
        parse_square(
            reply_fields_after_prefix(MOVE_REPLY_PREFIX, &conversation.reply)
                .next()
                .unwrap_or_default(),
        )
        .map(Some)
    }

    fn last_search_stats(&self, conversation: &BotConversation) -> ReportedSearchStats {
        ReportedSearchStats {
            eval: parse_score(&conversation.reply),
            nodes: self.nodes,
            ..ReportedSearchStats::default()
        }
    }

    fn command_to_quit(&self) -> &'static [u8] {
        b"quit\n"
    }
}

/// Returns the fields that follow `word` in `line`. NTest writes `=== F5/-1.00/0.3` or `===
/// F5//0.3`, and Edax writes `=== f5 -1.00 0.3`.
fn reply_fields_after_prefix<'a>(
    word: &[u8],
    line: &'a [u8],
) -> impl Iterator<Item = &'a str> + use<'a> {
    let rest = line.trim_ascii().strip_prefix(word).and_then(|rest| str::from_utf8(rest).ok());
    rest.into_iter().flat_map(str::split_whitespace).flat_map(|word| word.split('/'))
}

fn parse_score(answer: &[u8]) -> Option<f64> {
    reply_fields_after_prefix(MOVE_REPLY_PREFIX, answer)
        .nth(1)?
        .parse()
        .ok()
        .filter(|score: &f64| score.is_finite())
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::base::testing::seeded_proptest_config;

    proptest! {
        #![proptest_config(seeded_proptest_config(300))]

        #[test]
        fn nothing_after_the_score_changes_an_answer(
            square in "[a-hA-H][1-8]", gap in "[ /]", quarters in -256..256, rest in r"([ /]\PC{0,8})?\r?",
        ) {
            let eval = f64::from(quarters) / 4.0;
            let answer = format!("=== {square}{gap}{eval:+.2}{rest}");
            prop_assert_eq!(reply_fields_after_prefix(MOVE_REPLY_PREFIX, answer.as_bytes()).next(), Some(&*square));
            prop_assert_eq!(parse_score(answer.as_bytes()), Some(eval));
        }
    }

    #[test]
    fn the_score_is_read_in_each_engines_spelling() {
        for (answer, expected) in [
            ("=== F5/-1.50/0.3", Some(-1.5)),
            ("=== f5 +2.00 0.3\r", Some(2.0)),
            ("=== F5//0.3", None),
            ("=== F5/nan", None),
            ("===F5", None),
        ] {
            let square =
                reply_fields_after_prefix(MOVE_REPLY_PREFIX, answer.as_bytes()).next().unwrap();
            assert_eq!(square.to_lowercase(), "f5");
            assert_eq!(parse_score(answer.as_bytes()), expected, "{answer}");
        }
    }
}
