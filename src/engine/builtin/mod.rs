//! Implements the bots that come with the referee. They run as child processes, like any other bot.

mod minimax;
pub mod name;

use std::io::{BufRead, Write};
use std::time::{Duration, Instant};

use anyhow::Result;
use memchr::memchr_iter;
use serde::Deserialize;

use super::best_move::{Engine, EngineMove, TimedEngine};
use super::level::StrengthLevel;
use super::solver::Solver;
use crate::base::error::{bad_input, refuse};
use crate::othello::{Position, Size, Square, Squares};
use crate::protocol::wire;

pub use name::BUILTIN_NAMES_TEXT;

/// The time that `engine:timed` keeps back for its reply to reach the referee, in addition to a
/// twentieth of the request's `time_ms`.
const REPLY_TIME_RESERVE: Duration = Duration::from_micros(500);
/// The search depth for the hints that a human player can ask for.
const MOVE_HINT_SEARCH_DEPTH: u8 = 10;
const INVALID_REQUEST_MESSAGE: &str = "the built-in bot received a line that is not a valid request for a \
                             move. See docs/protocol.md for an example of a request.";

/// One of the bots that come with the referee, with its search depth or level if it has one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Builtin {
    Random,
    Greedy,
    Minimax(u8),
    Perfect,
    Engine(u8),
    TimedEngine,
    Level(StrengthLevel),
}

impl Builtin {
    /// Returns the bot's fixed Elo rating. Only `random`, which is rated 0, and the `level:N` bots
    /// have one, so the result is `None` for any other bot.
    pub fn rating(self, size: Size) -> Option<f64> {
        match self {
            Builtin::Random => Some(0.0),
            Builtin::Level(level) => Some(level.rating(size)),
            _ => None,
        }
    }

    /// Fails if this bot cannot play on a board of `size`.
    pub fn check_board_size_supported(self, size: Size) -> Result<()> {
        if self == Builtin::Perfect && size != Size::Four {
            refuse!("the bot `perfect` plays only on 4x4. Add --size 4, or use level:10 instead.")
        }
        Ok(())
    }

    /// Runs the bot: answers each request from `input` on `output`, until the input ends.
    pub fn serve_move_requests(
        self,
        mut input: impl BufRead,
        mut output: impl Write,
    ) -> Result<()> {
        let mut line = Vec::new();
        let mut memory = EngineCache::default();
        while input.read_until(b'\n', &mut line)? > 0 {
            if line.starts_with(b"[") {
                output.write_all(&self.answer_batch(&line, &mut memory)?)?;
            } else if !line.trim_ascii().is_empty() {
                self.answer_request(&line, &mut memory, &mut output)?;
            }
            line.clear();
        }
        Ok(())
    }

    /// Answers a line that holds a JSON array of move requests, and returns a line with the array
    /// of replies. The requests are found by searching for `{` and `}`. That is safe because they
    /// contain no nested object: batches are sent only under a time limit for each move, and never
    /// with a game clock.
    fn answer_batch(self, line: &[u8], memory: &mut EngineCache) -> Result<Vec<u8>> {
        let mut replies = vec![b'['];
        for (start, end) in memchr_iter(b'{', line).zip(memchr_iter(b'}', line)) {
            self.answer_request(line.get(start..=end).unwrap_or_default(), memory, &mut replies)?;
            replies.pop();
            replies.push(b',');
        }
        replies.pop_if(|last| *last == b',');
        Ok([&replies[..], b"]\n"].concat())
    }

    fn answer_request(
        self,
        line: &[u8],
        memory: &mut EngineCache,
        output: &mut impl Write,
    ) -> Result<()> {
        let request =
            wire::read_request(line).filter(|(position, _)| !position.legal_moves().is_empty());
        let Some((position, seed)) = request else { refuse!("{INVALID_REQUEST_MESSAGE}") };
        self.check_board_size_supported(position.size())?;
        match self {
            Builtin::Engine(depth) => write_engine_reply(
                output,
                memory
                    .get_or_create_engine(position.size(), || Engine::new(depth))
                    .best_move(&position),
            ),
            Builtin::TimedEngine => {
                let began = Instant::now();
                let time = parse_time_limit(line)?;
                let deadline = began + (time - time / 20).saturating_sub(REPLY_TIME_RESERVE);
                let engine = memory.timed_engine.get_or_insert_with(|| TimedEngine::new(time));
                write_engine_reply(output, engine.best_move(&position, deadline))
            }
            _ => Ok(output
                .write_all(&wire::format_reply_line(self.choose_move(&position, seed, memory)))?),
        }
    }

    /// Returns the bot's move in `position`, which must have a legal move. There is no time limit
    /// here, so `engine:timed` searches to the fixed depth that hints use.
    pub fn choose_move(self, position: &Position, seed: u32, memory: &mut EngineCache) -> Square {
        let any_of = |mut ties: Squares| {
            ties.nth(seed as usize % ties.len()).expect(
                "this is a bug in the referee, so please report it: a built-in bot chose a move \
                 beyond the end of its list",
            )
        };
        let size = position.size();
        match self {
            Builtin::Random => any_of(position.legal_moves()),
            Builtin::Greedy => any_of(highest_scoring_moves(position, |next, _| {
                next.count(position.turn()).into()
            })),
            Builtin::Minimax(depth) => any_of(highest_scoring_moves(position, |next, best| {
                minimax::value_of_move(next, depth, best)
            })),
            Builtin::Perfect => {
                let solver = memory.solver.get_or_insert_with(|| Solver::new(position.empties()));
                any_of(highest_scoring_moves(position, |next, _| {
                    (-solver.solve_margin(next)).into()
                }))
            }
            Builtin::Level(level) => level.choose_move(
                memory.get_or_create_engine(size, || level.new_engine(size)),
                position,
                seed,
            ),
            Builtin::Engine(depth) => {
                memory.get_or_create_engine(size, || Engine::new(depth)).best_move(position).square
            }
            Builtin::TimedEngine => {
                Builtin::Engine(MOVE_HINT_SEARCH_DEPTH).choose_move(position, seed, memory)
            }
        }
    }
}

/// The solver and engines that a built-in bot keeps between moves. Each is created when it is first
/// needed.
#[derive(Default)]
pub struct EngineCache {
    solver: Option<Solver>,
    engine: Option<(Size, Engine)>,
    timed_engine: Option<TimedEngine>,
}

impl EngineCache {
    fn get_or_create_engine(&mut self, size: Size, new: impl FnOnce() -> Engine) -> &mut Engine {
        self.engine.take_if(|(made_for, _)| *made_for != size);
        &mut self.engine.get_or_insert_with(|| (size, new())).1
    }
}

/// Returns a good move on any size of board within about a tenth of a second, or `None` if there is
/// no legal move.
pub fn suggest_move(position: &Position) -> Option<Square> {
    (!position.legal_moves().is_empty())
        .then(|| Engine::new(MOVE_HINT_SEARCH_DEPTH).best_move(position).square)
}

fn parse_time_limit(line: &[u8]) -> Result<Duration> {
    #[derive(Deserialize)]
    struct RequestTimeLimit {
        time_ms: u64,
    }
    let timing: RequestTimeLimit =
        serde_json::from_slice(line).map_err(|_| bad_input!("{INVALID_REQUEST_MESSAGE}"))?;
    // The time is capped at about 49 days, which is as good as unlimited, so that the deadline
    // cannot overflow an `Instant`.
    Ok(Duration::from_millis(timing.time_ms.min(u32::MAX.into())))
}

fn write_engine_reply(output: &mut impl Write, advice: EngineMove) -> Result<()> {
    let EngineMove { square, margin, is_exact, depth, nodes } = advice;
    let claim = if is_exact { format!(r#","solved":{margin}"#) } else { String::new() };
    let reply =
        format!(r#"{{"move":"{square}","eval":{margin},"depth":{depth},"nodes":{nodes}{claim}}}"#);
    Ok(output.write_all((reply + "\n").as_bytes())?)
}

/// Returns the moves that tie for the highest value. `value` is called with the position after each
/// move, and the best value so far.
fn highest_scoring_moves(
    position: &Position,
    mut value: impl FnMut(&Position, i32) -> i32,
) -> Squares {
    let mut best = -minimax::INFINITY;
    let mut ties = 0;
    for (square, next) in position.successors() {
        let found = value(&next, best);
        if found > best {
            best = found;
            ties = 0;
        }
        if found == best {
            ties |= Square::bitboard_mask(square);
        }
    }
    Squares::from_bits(ties)
}
