//! The bots that come with the referee. They run as child processes, like any other bot.

mod minimax;

use std::fmt;
use std::io::{BufRead, Write};
use std::str::FromStr;

use anyhow::Result;

use crate::base::as_text::serde_as_text;
use crate::base::error::refuse;
use crate::base::text::closest;
use crate::engine::solver::Solver;
use crate::othello::{Position, Size, Square, Squares};
use crate::protocol::wire;

const NAMES: [&str; 4] = ["random", "greedy", "minimax", "perfect"];
pub const LISTED: &str = "random, greedy, minimax:DEPTH and perfect (4x4 only)";
const DEEPEST: u8 = 12;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Builtin {
    Random,
    Greedy,
    Minimax(u8),
    Perfect,
}

impl Builtin {
    /// Whether `word` names a built-in, though perhaps with a bad depth.
    pub fn is_named_by(word: &str) -> bool {
        NAMES.contains(&word) || word.starts_with("minimax:")
    }

    /// The built-in that `word` is probably a slip for.
    pub fn suggest(word: &str) -> Option<String> {
        let (name, depth) = word.split_once(':').unwrap_or((word, "4"));
        closest(name, NAMES).map(|name| {
            if name == "minimax" { format!("minimax:{depth}") } else { name.to_owned() }
        })
    }

    pub fn check_size(self, size: Size) -> Result<()> {
        if self == Builtin::Perfect && size != Size::Four {
            refuse!("`perfect` plays only on 4x4. Add --size 4, or use minimax:6.");
        }
        Ok(())
    }

    /// Answers requests until the input ends.
    pub fn serve(self, mut input: impl BufRead, mut output: impl Write) -> Result<()> {
        let (mut line, mut solver) = (Vec::new(), None);
        while input.read_until(b'\n', &mut line)? > 0 {
            if !line.trim_ascii().is_empty() {
                let request = wire::read_request(&line)
                    .filter(|(position, _)| !position.legal_moves().is_empty());
                let Some((position, seed)) = request else {
                    refuse!("that line is not a request for a move. docs/protocol.md shows one.");
                };
                self.check_size(position.size())?;
                let mut best = self.best_moves(&position, &mut solver);
                if let Some(square) = best.nth(seed as usize % best.len()) {
                    output.write_all(&wire::reply_line(square))?;
                }
            }
            line.clear();
        }
        Ok(())
    }

    fn best_moves(self, position: &Position, solver: &mut Option<Solver>) -> Squares {
        match self {
            Builtin::Random => position.legal_moves(),
            Builtin::Greedy => best_by(position, |next, _| next.count(position.turn()).into()),
            Builtin::Minimax(depth) => {
                best_by(position, |next, best| minimax::value_of_move(next, depth, best))
            }
            Builtin::Perfect => {
                let solver = solver.get_or_insert_with(|| Solver::new(position.empties()));
                best_by(position, |next, _| (-solver.margin(next)).into())
            }
        }
    }
}

/// The moves that tie for the highest value. `value` gets the position after a move, and the best value so far.
fn best_by(position: &Position, mut value: impl FnMut(&Position, i32) -> i32) -> Squares {
    let (mut best, mut ties) = (-minimax::INFINITY, 0);
    for (square, next) in position.successors() {
        let found = value(&next, best);
        if found > best {
            (best, ties) = (found, 0);
        }
        if found == best {
            ties |= Square::bit(square);
        }
    }
    Squares::from_bits(ties)
}

serde_as_text!(Builtin);

impl FromStr for Builtin {
    type Err = String;

    fn from_str(word: &str) -> Result<Builtin, String> {
        match word {
            "random" => Ok(Builtin::Random),
            "greedy" => Ok(Builtin::Greedy),
            "perfect" => Ok(Builtin::Perfect),
            _ if Builtin::is_named_by(word) => {
                let depth = word.strip_prefix("minimax:").and_then(|depth| depth.parse().ok());
                let depth = depth.filter(|depth| (1..=DEEPEST).contains(depth));
                depth
                    .map(Builtin::Minimax)
                    .ok_or(format!("minimax needs a depth from 1 to {DEEPEST}, as in minimax:4"))
            }
            _ => Err(match Builtin::suggest(word) {
                Some(meant) => format!("no such built-in. Did you mean {meant}?"),
                None => format!("the built-ins are {LISTED}"),
            }),
        }
    }
}

impl fmt::Display for Builtin {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Builtin::Random => f.write_str("random"),
            Builtin::Greedy => f.write_str("greedy"),
            Builtin::Minimax(depth) => write!(f, "minimax:{depth}"),
            Builtin::Perfect => f.write_str("perfect"),
        }
    }
}
