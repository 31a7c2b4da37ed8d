//! A person at the terminal.

use std::io::{BufRead, IsTerminal};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::Duration;

use anyhow::Result;

use crate::base::text::shortened;
use crate::engine::builtin::hint;
use crate::game::player::{Choice, Player};
use crate::othello::{Color, Square};
use crate::process::signals::Halt;
use crate::protocol::wire::Turn;
use crate::ui::terminal::{console, narration};

/// The person has typed `quit`, or the input has ended.
#[derive(Debug, thiserror::Error)]
#[error("quit")]
pub struct Quit;

/// Reads on a thread of its own, so that Ctrl-C is noticed while waiting.
pub struct Keyboard(Receiver<Vec<u8>>);

impl Keyboard {
    pub fn new() -> Keyboard {
        let (sender, receiver) = mpsc::sync_channel(0);
        std::thread::spawn(move || {
            std::io::stdin()
                .lock()
                .split(b'\n')
                .map_while(Result::ok)
                .try_for_each(|line| sender.send(line))
        });
        Keyboard(receiver)
    }

    pub fn ask_color(&self) -> Result<Color> {
        loop {
            match self.ask("Play BLACK (X, moves first) or WHITE (O)?")?.to_lowercase().as_str() {
                "black" | "b" => return Ok(Color::Black),
                "white" | "w" => return Ok(Color::White),
                _ => console::say("Type BLACK or WHITE.")?,
            }
        }
    }

    fn read_line(&self) -> Result<String> {
        loop {
            Halt::default().check()?;
            match self.0.recv_timeout(Duration::from_millis(100)) {
                Ok(line) => return Ok(String::from_utf8_lossy(&line).trim().to_owned()),
                Err(RecvTimeoutError::Timeout) => {}
                Err(RecvTimeoutError::Disconnected) => return Err(Quit.into()),
            }
        }
    }

    fn ask(&self, question: &str) -> Result<String> {
        console::to_stdout(|out| Ok(write!(out, "{question} ")?))?;
        let line = self.read_line()?;
        if !std::io::stdin().is_terminal() {
            console::say(&line)?;
        }
        if ["quit", "q", "exit"].contains(&line.to_lowercase().as_str()) {
            Err(Quit.into())
        } else {
            Ok(line)
        }
    }
}

/// Waits only if a person is there to see the prompt. Ctrl-C and the end of the input end it too.
pub fn await_enter(prompt: &str) {
    if std::io::stdin().is_terminal() && std::io::stderr().is_terminal() {
        console::note(prompt);
        _ = Keyboard::new().read_line();
    }
}

pub struct Human<'a> {
    pub keyboard: &'a Keyboard,
    /// Whether an illegal square is asked again, instead of losing the game.
    pub is_practice: bool,
}

impl Player for Human<'_> {
    fn choose(&mut self, turn: &Turn, on_thinking: &mut dyn FnMut()) -> Result<Choice> {
        on_thinking();
        let position = turn.game.position();
        let board = narration::board(position, turn.game.moves().last().copied());
        console::say(format!("\n{board}\nLegal moves (*): {}", position.legal_moves()))?;
        loop {
            let text = self.keyboard.ask(&format!(
                "{} ({}) to move:",
                position.turn(),
                position.turn().mark()
            ))?;
            if ["hint", "?"].contains(&text.to_lowercase().as_str())
                && let Some(square) = hint(position)
            {
                console::say(format!("Hint: try {square}."))?;
                continue;
            }
            match text.parse::<Square>().map(|square| (square, position.flips(square))) {
                Ok((_, Err(why))) if self.is_practice => {
                    console::say(format!("That is illegal: {why}. Try again."))?
                }
                Ok((square, _)) => return Ok(Choice::Move(square, Duration::ZERO)),
                Err(why) => console::say(format!(
                    "\"{}\" is not a square: {why}. Type hint for a good move, or quit to stop.",
                    shortened(&text, 20)
                ))?,
            }
        }
    }
}
