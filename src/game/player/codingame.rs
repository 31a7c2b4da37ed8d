//! Speaks the protocol of the Othello game on the CodinGame website.

use super::dialect::{BotConversation, BotExchangeError, ProtocolClient, parse_square};
use crate::othello::{Color, Game, Square};
use crate::process::RequestTimer;
use crate::protocol::wire::Turn;

/// The protocol implementation for a bot that was written for CodinGame.
#[derive(Default)]
pub struct CodingameProtocolClient {
    /// The number of moves in the game just after the bot's last move.
    plies_after_own_move: Option<usize>,
    /// Whether the bot has asked for `EXPERT` mode, in which it is told the opponent's moves.
    is_expert: bool,
}

impl ProtocolClient for CodingameProtocolClient {
    fn is_one_game_per_process(&self) -> bool {
        true
    }

    fn ask_for_move(
        &mut self,
        conversation: &mut BotConversation,
        turn: &Turn,
        timer: &mut RequestTimer,
    ) -> Result<Option<Square>, BotExchangeError> {
        conversation.send_request_and_read_reply(timer, |out| {
            out.extend_from_slice(self.format_request(turn.game).as_bytes())
        })?;
        self.plies_after_own_move = Some(turn.game.moves().len() + 1);
        parse_square(&self.read_action(&String::from_utf8_lossy(&conversation.reply))).map(Some)
    }
}

impl CodingameProtocolClient {
    /// Returns the square in a CodinGame reply of the form `[EXPERT] SQUARE [MSG TEXT]`, and
    /// records whether the bot asked for `EXPERT` mode.
    fn read_action(&mut self, line: &str) -> String {
        let action = line.split_once("MSG").map_or(line, |(action, _)| action);
        self.is_expert |= action.contains("EXPERT");
        action.replace("EXPERT", "").split_whitespace().collect()
    }

    fn format_request(&self, game: &Game) -> String {
        let (position, mut lines) = (game.position(), Vec::new());
        let width = position.size().width();
        if self.plies_after_own_move.is_none() {
            lines.extend([(position.turn() as u8).to_string(), width.to_string()]);
        }
        let mark = |square| match position.at(square) {
            None => '.',
            Some(Color::Black) => '0',
            Some(Color::White) => '1',
        };
        lines.extend((0..width).map(|row| {
            position.size().squares().filter(|square| square.row() == row).map(mark).collect()
        }));
        if let Some(plies) = self.plies_after_own_move.filter(|_| self.is_expert) {
            lines.push(match &game.moves()[plies..] {
                [] => "pass;".to_owned(),
                moves => moves.iter().map(|square| format!("{square};")).collect(),
            });
        }
        lines.push(position.legal_moves().len().to_string());
        lines.extend(position.legal_moves().map(|square| square.to_string()));
        lines.join("\n") + "\n"
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::base::testing::seeded_proptest_config;

    proptest! {
        #![proptest_config(seeded_proptest_config(300))]

        #[test]
        fn a_message_changes_neither_the_square_nor_the_mode(
            mode in "(EXPERT ?)?", square in "[a-h][1-8]", message in r"( MSG( |EXPERT|MSG|d3|\PC){0,5})?\r?",
        ) {
            let mut dialect = CodingameProtocolClient::default();
            prop_assert_eq!(dialect.read_action(&format!("{mode}{square}{message}")), square);
            prop_assert_eq!(dialect.is_expert, !mode.is_empty());
        }
    }
}
