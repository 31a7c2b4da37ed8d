//! Asks the user questions in the terminal, and reads the answers from stdin.

use std::io::{BufRead, IsTerminal};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::Duration;

use anyhow::Result;

use crate::othello::Color;
use crate::process::signals::CancelToken;
use crate::report::terminal::console;

/// The error that ends an interactive game when the user types `quit` or stdin ends.
#[derive(Debug, thiserror::Error)]
#[error("quit")]
pub struct UserQuitError;

/// A reader of the lines that the user types. It reads stdin on a separate thread, so that Ctrl-C
/// is noticed while waiting for a line.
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
            match self
                .prompt_user("Play BLACK (X, moves first) or WHITE (O)?")?
                .to_lowercase()
                .as_str()
            {
                "black" | "b" => return Ok(Color::Black),
                "white" | "w" => return Ok(Color::White),
                _ => console::print_result("Type BLACK or WHITE.")?,
            }
        }
    }

    fn read_line(&self) -> Result<String> {
        loop {
            CancelToken::default().ensure_not_cancelled()?;
            match self.0.recv_timeout(Duration::from_millis(100)) {
                Ok(line) => return Ok(String::from_utf8_lossy(&line).trim().to_owned()),
                Err(RecvTimeoutError::Timeout) => {}
                Err(RecvTimeoutError::Disconnected) => return Err(UserQuitError.into()),
            }
        }
    }

    /// Prints `question` and returns the user's answer. Fails with [`UserQuitError`] if the user
    /// asks to quit.
    pub fn prompt_user(&self, question: &str) -> Result<String> {
        console::write_to_stdout(|out| Ok(write!(out, "{question} ")?))?;
        let line = self.read_line()?;
        if !std::io::stdin().is_terminal() {
            console::print_result(&line)?;
        }
        if ["quit", "q", "exit"].contains(&line.to_lowercase().as_str()) {
            Err(UserQuitError.into())
        } else {
            Ok(line)
        }
    }
}

/// Prints `prompt` and waits for Enter, Ctrl-C or the end of stdin. It does nothing unless stdin
/// and stderr are both terminals.
pub fn wait_for_enter(prompt: &str) {
    if std::io::stdin().is_terminal() && std::io::stderr().is_terminal() {
        console::print_note(prompt);
        _ = Keyboard::new().read_line();
    }
}
