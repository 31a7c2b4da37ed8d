//! Defines the record that is kept of a finished game.

use std::fmt;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::time::Duration;

use super::fixture::{BotId, ScheduledGame};
use crate::othello::{ByColor, Color, Game};
use crate::protocol::search_stats::ReportedSearchStats;

/// How a game ended: on the board, by resignation, or by one kind of forfeit.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum GameEnding {
    Finished,
    Resigned,
    IllegalMove,
    BadReply,
    Timeout,
    Crash,
    Memory,
    NoStart,
}

impl GameEnding {
    pub const ALL: [GameEnding; 8] = [
        GameEnding::Finished,
        GameEnding::Resigned,
        GameEnding::IllegalMove,
        GameEnding::BadReply,
        GameEnding::Timeout,
        GameEnding::Crash,
        GameEnding::Memory,
        GameEnding::NoStart,
    ];

    pub fn name(self) -> &'static str {
        match self {
            GameEnding::Finished => "finished",
            GameEnding::Resigned => "resigned",
            GameEnding::IllegalMove => "illegal_move",
            GameEnding::BadReply => "bad_reply",
            GameEnding::Timeout => "timeout",
            GameEnding::Crash => "crash",
            GameEnding::Memory => "memory",
            GameEnding::NoStart => "no_start",
        }
    }

    pub fn is_forfeit(self) -> bool {
        !matches!(self, GameEnding::Finished | GameEnding::Resigned)
    }
}

impl fmt::Display for GameEnding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

/// The result of a game: a win for one colour, a draw, or no result.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Outcome {
    Win(Color),
    Draw,
    /// Neither bot could start, so the game counts for neither.
    Void,
}

impl Outcome {
    pub const ALL: [Outcome; 4] =
        [Outcome::Win(Color::Black), Outcome::Win(Color::White), Outcome::Draw, Outcome::Void];

    /// Returns the outcome that the disc count of a finished game gives.
    pub fn from_disc_count(game: &Game) -> Outcome {
        game.position().leader().map_or(Outcome::Draw, Outcome::Win)
    }

    pub fn name(self) -> &'static str {
        match self {
            Outcome::Win(color) => color.lowercase_name(),
            Outcome::Draw => "draw",
            Outcome::Void => "none",
        }
    }

    pub fn winner(self) -> Option<Color> {
        match self {
            Outcome::Win(color) => Some(color),
            Outcome::Draw | Outcome::Void => None,
        }
    }

    /// Returns the score of `color` in half-points: 2 for a win, 1 for a draw and 0 for a loss. A
    /// void game has no score.
    pub fn half_points(self, color: Color) -> Option<u8> {
        match self {
            Outcome::Win(winner) => Some(if winner == color { 2 } else { 0 }),
            Outcome::Draw => Some(1),
            Outcome::Void => None,
        }
    }
}

/// The number of moves that a bot made in a game after the opening, and their total and longest
/// times. Times are whole microseconds, which is the precision of `games.csv`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct MoveTimeTotals {
    pub moves: u64,
    pub total_micros: u64,
    pub longest_micros: u64,
}

impl MoveTimeTotals {
    pub fn add_move(&mut self, time: Duration) {
        let micros = (time.as_nanos() as u64 + 500) / 1000;
        self.merge_totals(MoveTimeTotals {
            moves: 1,
            total_micros: micros,
            longest_micros: micros,
        });
    }

    pub fn merge_totals(&mut self, more: MoveTimeTotals) {
        self.moves += more.moves;
        self.total_micros = self.total_micros.saturating_add(more.total_micros);
        self.longest_micros = self.longest_micros.max(more.longest_micros);
    }

    pub fn mean_ms(&self) -> Option<f64> {
        (self.moves > 0).then(|| self.total_micros as f64 / 1e3 / self.moves as f64)
    }

    pub fn longest_ms(&self) -> Option<f64> {
        (self.moves > 0).then(|| self.longest_micros as f64 / 1e3)
    }
}

/// The time that a bot spent on one move, and the search statistics that the bot reported.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct MoveStats {
    /// The number of the move in the game, counted from 1.
    pub ply: usize,
    pub color: Color,
    pub time: Duration,
    pub figures: ReportedSearchStats,
}

/// The full record of a finished game, which is one row of `games.csv`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct GameRecord {
    pub fixture: ScheduledGame,
    pub game: Game,
    pub opening_plies: usize,
    pub outcome: Outcome,
    pub ending: GameEnding,
    pub move_times: ByColor<MoveTimeTotals>,
    /// The cause of the game's forfeit in one line, or an empty string if nobody forfeited.
    pub detail: String,
    /// Whether the game was lost on time by a bot that got little CPU from a busy machine. Only
    /// releases up to 1.1.0 recorded such games.
    pub was_cpu_starved: bool,
}

/// The part of a game's record that a scheduler needs in order to choose further games.
#[derive(Clone, Copy, Debug)]
pub struct GameResult {
    pub fixture: ScheduledGame,
    pub outcome: Outcome,
    pub ending: GameEnding,
    pub discs: ByColor<u8>,
    pub was_cpu_starved: bool,
    pub fingerprint: u64,
    pub early_game_hashes: EarlyGameHashes,
}

impl GameResult {
    pub fn forfeiter(&self) -> Option<BotId> {
        forfeiter(&self.fixture, self.outcome, self.ending)
    }
}

fn forfeiter(fixture: &ScheduledGame, outcome: Outcome, ending: GameEnding) -> Option<BotId> {
    let winner = outcome.winner().filter(|_| ending.is_forfeit())?;
    Some(fixture.bots[!winner])
}

/// Hashes of how a game began. Games that began with the same moves have equal hashes, even if
/// their boards are rotated or mirrored.
#[derive(Clone, Copy, Debug)]
pub struct EarlyGameHashes {
    /// The hash of the position at the end of the opening.
    pub opening: u64,
    /// The hash of the opening's final position and of the bots' early moves. The moves are
    /// included until half of the squares that the opening left empty are filled.
    pub first_half: u64,
}

impl GameRecord {
    pub fn result(&self) -> GameResult {
        self.result_with_precomputed_hashes(self.fingerprint(), self.early_game_hashes())
    }

    /// Returns the part of this record that is needed to choose further games. The caller passes in
    /// the hashes of the whole game and of its early moves, which it has already computed.
    pub fn result_with_precomputed_hashes(
        &self,
        fingerprint: u64,
        early_game_hashes: EarlyGameHashes,
    ) -> GameResult {
        GameResult {
            fixture: self.fixture,
            outcome: self.outcome,
            ending: self.ending,
            discs: self.game.position().disc_counts(),
            was_cpu_starved: self.was_cpu_starved,
            fingerprint,
            early_game_hashes,
        }
    }

    /// Hashes the game's opening and its early moves. The moves are hashed in whichever of the
    /// board's eight rotations and reflections sorts first, so that mirrored games get equal
    /// hashes.
    fn early_game_hashes(&self) -> EarlyGameHashes {
        let start = *self.game.truncated(self.opening_plies).position();
        let mut hasher = DefaultHasher::new();
        start.canonical().hash(&mut hasher);
        let opening = hasher.finish();

        let last = start.size().width() - 1;
        let moves = self.game.moves().iter().skip(self.opening_plies);
        let turned = |symmetry: u8| {
            moves.clone().take(usize::from(start.empties() / 2)).map(move |&square| {
                let square = if symmetry & 1 == 0 { square } else { square.transposed() };
                let row = if symmetry & 2 == 0 { square.row() } else { last - square.row() };
                let column =
                    if symmetry & 4 == 0 { square.column() } else { last - square.column() };
                8 * row + column
            })
        };
        let least = (0..8).min_by(|&one, &other| turned(one).cmp(turned(other))).unwrap_or(0);
        Vec::from_iter(turned(least)).hash(&mut hasher);
        EarlyGameHashes { opening, first_half: hasher.finish() }
    }

    /// Returns the bot that lost the game by forfeit, or `None` if no bot did. A game in which
    /// neither bot could start counts against neither bot.
    pub fn forfeiter(&self) -> Option<BotId> {
        forfeiter(&self.fixture, self.outcome, self.ending)
    }

    /// Returns a hash that is equal for games with the same moves and result. The hash is never
    /// written to disk.
    pub fn fingerprint(&self) -> u64 {
        let mut hasher = DefaultHasher::new();
        self.game.transcript().with_ascii_text(|moves| moves.hash(&mut hasher));
        (self.outcome, self.ending).hash(&mut hasher);
        hasher.finish()
    }
}
