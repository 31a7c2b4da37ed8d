//! Lets a person play a game by typing moves in the terminal.

use std::time::Duration;

use anyhow::Result;

use crate::base::text::truncate_with_ellipsis;
use crate::engine::builtin::suggest_move;
use crate::game::player::{Player, TurnOutcome};
use crate::othello::Square;
use crate::protocol::wire::Turn;
use crate::report::terminal::{console, narration};
use crate::session::keyboard::Keyboard;

/// A player whose moves a person types in the terminal.
pub struct HumanPlayer<'a> {
    pub keyboard: &'a Keyboard,
    /// Whether the person may try again after an illegal move, instead of losing the game.
    pub is_practice: bool,
}

impl Player for HumanPlayer<'_> {
    fn choose_move(&mut self, turn: &Turn, on_thinking: &mut dyn FnMut()) -> Result<TurnOutcome> {
        on_thinking();
        let position = turn.game.position();
        let board = narration::draw_board(position, turn.game.moves().last().copied());
        console::print_result(format!("\n{board}\nLegal moves (*): {}", position.legal_moves()))?;
        loop {
            let text = self.keyboard.prompt_user(&format!(
                "{} ({}) to move:",
                position.turn(),
                position.turn().disc_letter()
            ))?;
            if ["hint", "?"].contains(&text.to_lowercase().as_str())
                && let Some(square) = suggest_move(position)
            {
                console::print_result(format!("Hint: try {square}."))?;
                continue;
            }
            match text.parse::<Square>().map(|square| (square, position.flips(square))) {
                Ok((_, Err(why))) if self.is_practice => {
                    console::print_result(format!("That move is illegal: {why}. Try again."))?
                }
                Ok((square, _)) => return Ok(TurnOutcome::Move(square, Duration::ZERO)),
                Err(why) => console::print_result(format!(
                    "\"{}\" is not a square: {why}. Type hint for a good move, or quit to stop.",
                    truncate_with_ellipsis(&text, 20)
                ))?,
            }
        }
    }
}
