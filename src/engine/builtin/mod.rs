//! The bots that come with the referee. They run as child processes, like any other bot.

mod minimax;
pub mod name;

use std::io::{BufRead, Write};
use std::time::{Duration, Instant};

use anyhow::Result;
use memchr::memchr_iter;
use serde::Deserialize;

use super::advice::{Advice, Engine, TimedEngine};
use super::level::Level;
use super::solver::Solver;
use crate::base::error::{bad_input, refuse};
use crate::othello::{Position, Size, Square, Squares};
use crate::protocol::wire;

pub use name::LISTED;

/// Of `time_ms`, `engine:timed` leaves this and a twentieth for its reply to arrive.
const TIME_TO_REPLY: Duration = Duration::from_micros(500);
const HINT_DEPTH: u8 = 10;
const NOT_A_REQUEST: &str = "that line is not a request for a move. docs/protocol.md shows one.";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Builtin {
    Random,
    Greedy,
    Minimax(u8),
    Perfect,
    Engine(u8),
    TimedEngine,
    Level(Level),
}

impl Builtin {
    /// Its place on the fixed scale, if it is one of the bots that define it.
    pub fn rating(self, size: Size) -> Option<f64> {
        match self {
            Builtin::Random => Some(0.0),
            Builtin::Level(level) => Some(level.rating(size)),
            _ => None,
        }
    }

    pub fn check_size(self, size: Size) -> Result<()> {
        if self == Builtin::Perfect && size != Size::Four {
            refuse!("`perfect` plays only on 4x4. Add --size 4, or use level:10.")
        }
        Ok(())
    }

    /// Answers requests until the input ends.
    pub fn serve(self, mut input: impl BufRead, mut output: impl Write) -> Result<()> {
        let mut line = Vec::new();
        let mut memory = Memory::default();
        while input.read_until(b'\n', &mut line)? > 0 {
            if line.starts_with(b"[") {
                output.write_all(&self.answer_batch(&line, &mut memory)?)?;
            } else if !line.trim_ascii().is_empty() {
                self.answer(&line, &mut memory, &mut output)?;
            }
            line.clear();
        }
        Ok(())
    }

    /// Returns the line of replies for an array of requests. Under a move limit, no request holds another object.
    fn answer_batch(self, line: &[u8], memory: &mut Memory) -> Result<Vec<u8>> {
        let mut replies = vec![b'['];
        for (start, end) in memchr_iter(b'{', line).zip(memchr_iter(b'}', line)) {
            self.answer(line.get(start..=end).unwrap_or_default(), memory, &mut replies)?;
            replies.pop();
            replies.push(b',');
        }
        replies.pop_if(|last| *last == b',');
        Ok([&replies[..], b"]\n"].concat())
    }

    fn answer(self, line: &[u8], memory: &mut Memory, output: &mut impl Write) -> Result<()> {
        let request =
            wire::read_request(line).filter(|(position, _)| !position.legal_moves().is_empty());
        let Some((position, seed)) = request else { refuse!("{NOT_A_REQUEST}") };
        self.check_size(position.size())?;
        match self {
            Builtin::Engine(depth) => write_advice(
                output,
                memory.engine(position.size(), || Engine::new(depth)).best(&position),
            ),
            Builtin::TimedEngine => {
                let began = Instant::now();
                let time = time_allowed(line)?;
                let deadline = began + (time - time / 20).saturating_sub(TIME_TO_REPLY);
                let engine = memory.timed_engine.get_or_insert_with(|| TimedEngine::new(time));
                write_advice(output, engine.best(&position, deadline))
            }
            _ => Ok(output.write_all(&wire::reply_line(self.choose(&position, seed, memory)))?),
        }
    }

    /// Its move, where there is one. With no clock to go by, `engine:timed` plays as a hint would.
    pub fn choose(self, position: &Position, seed: u32, memory: &mut Memory) -> Square {
        let any_of = |mut ties: Squares| {
            ties.nth(seed as usize % ties.len()).expect("the index is below the length")
        };
        let size = position.size();
        match self {
            Builtin::Random => any_of(position.legal_moves()),
            Builtin::Greedy => {
                any_of(best_by(position, |next, _| next.count(position.turn()).into()))
            }
            Builtin::Minimax(depth) => {
                any_of(best_by(position, |next, best| minimax::value_of_move(next, depth, best)))
            }
            Builtin::Perfect => {
                let solver = memory.solver.get_or_insert_with(|| Solver::new(position.empties()));
                any_of(best_by(position, |next, _| (-solver.margin(next)).into()))
            }
            Builtin::Level(level) => {
                level.choose(memory.engine(size, || level.engine(size)), position, seed)
            }
            Builtin::Engine(depth) => {
                memory.engine(size, || Engine::new(depth)).best(position).square
            }
            Builtin::TimedEngine => Builtin::Engine(HINT_DEPTH).choose(position, seed, memory),
        }
    }
}

/// Tables that one built-in makes when it first needs them.
#[derive(Default)]
pub struct Memory {
    solver: Option<Solver>,
    engine: Option<(Size, Engine)>,
    timed_engine: Option<TimedEngine>,
}

impl Memory {
    fn engine(&mut self, size: Size, new: impl FnOnce() -> Engine) -> &mut Engine {
        self.engine.take_if(|(made_for, _)| *made_for != size);
        &mut self.engine.get_or_insert_with(|| (size, new())).1
    }
}

/// A good move on any board, within about a tenth of a second. `None` if there is no move.
pub fn hint(position: &Position) -> Option<Square> {
    (!position.legal_moves().is_empty()).then(|| Engine::new(HINT_DEPTH).best(position).square)
}

fn time_allowed(line: &[u8]) -> Result<Duration> {
    #[derive(Deserialize)]
    struct Timing {
        time_ms: u64,
    }
    let timing: Timing = serde_json::from_slice(line).map_err(|_| bad_input!("{NOT_A_REQUEST}"))?;
    // Weeks are as good as for ever, and a deadline that far off is still a valid instant.
    Ok(Duration::from_millis(timing.time_ms.min(u32::MAX.into())))
}

fn write_advice(output: &mut impl Write, advice: Advice) -> Result<()> {
    let Advice { square, margin, is_exact, depth, nodes } = advice;
    let claim = if is_exact { format!(r#","solved":{margin}"#) } else { String::new() };
    let reply =
        format!(r#"{{"move":"{square}","eval":{margin},"depth":{depth},"nodes":{nodes}{claim}}}"#);
    Ok(output.write_all((reply + "\n").as_bytes())?)
}

/// The moves that tie for the highest value. `value` gets the position after a move, and the best value so far.
fn best_by(position: &Position, mut value: impl FnMut(&Position, i32) -> i32) -> Squares {
    let mut best = -minimax::INFINITY;
    let mut ties = 0;
    for (square, next) in position.successors() {
        let found = value(&next, best);
        if found > best {
            best = found;
            ties = 0;
        }
        if found == best {
            ties |= Square::bit(square);
        }
    }
    Squares::from_bits(ties)
}
