//! Defines a game: a position together with the moves that led to it.

use super::color::Color;
use super::position::{IllegalMove, Position};
use super::size::Size;
use super::square::{Square, Squares};
use super::transcript::Transcript;

/// A game of Othello: the current position and the moves played since the start position. Forced
/// passes are made automatically.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Game {
    position: Position,
    transcript: Transcript,
}

/// The reason why a transcript such as `f5d6c3` cannot be played as a game. Moves are numbered from
/// 1.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum TranscriptError {
    /// The text of the numbered move is not the name of a square.
    #[error("move {0}, {1:?}, is not a square such as d3")]
    NotASquare(usize, String),
    /// The numbered move breaks the rules.
    #[error("move {0} is illegal: {1}")]
    Illegal(usize, IllegalMove),
    /// The transcript has a pass where the side to move has a legal move.
    #[error("move {0} is a pass, but {1} has a legal move")]
    NeedlessPass(usize, Color),
}

/// One move of a game, with the positions before and after it.
#[derive(Clone, Copy, Debug)]
pub(crate) struct PlayedMove {
    pub before: Position,
    pub square: Square,
    pub after: Position,
}

impl PlayedMove {
    pub fn mover(&self) -> Color {
        self.before.turn()
    }

    /// Returns whether the opponent has to pass after this move, so that the same side moves again.
    pub fn forces_pass(&self) -> bool {
        self.after.turn() == self.mover() && !self.after.legal_moves().is_empty()
    }

    pub fn flipped_squares(&self) -> Squares {
        self.before.flips(self.square).unwrap_or_default()
    }
}

impl Game {
    /// Returns a game at the start position, in which nobody has moved yet.
    pub fn new(size: Size) -> Game {
        Game { position: Position::start(size), transcript: Transcript::EMPTY }
    }

    /// Returns a game that is at `position` and has an empty list of moves. It is for a position
    /// whose history is not known, so replaying the game's moves does not reach `position`.
    pub(crate) fn from_board(position: Position) -> Game {
        Game { position, transcript: Transcript::EMPTY }
    }

    /// Plays a transcript such as `f5d6c3`. Letter case, spaces, commas and semicolons do not
    /// matter, and a forced pass may be left out or written `pa` or `pass`.
    pub fn from_transcript(size: Size, text: &str) -> Result<Game, TranscriptError> {
        let mut game = Game::new(size);
        let mut rest = text;
        loop {
            let number = game.transcript.len() + 1;
            if let Some(square) = rest.as_bytes().get(..2).and_then(Square::from_ascii) {
                game.play_after_forced_pass(square)
                    .map_err(|why| TranscriptError::Illegal(number, why))?;
                rest = &rest[2..];
            } else if let Some(after) =
                rest.strip_prefix(|c: char| c.is_whitespace() || c == ',' || c == ';')
            {
                rest = after;
            } else if let Some(after) = strip_pass_prefix(rest) {
                if !game.position.legal_moves().is_empty() {
                    return Err(TranscriptError::NeedlessPass(number, game.position.turn()));
                }
                game.position = game.position.pass();
                rest = after;
            } else if rest.is_empty() {
                game.pass_if_forced();
                return Ok(game);
            } else {
                return Err(TranscriptError::NotASquare(number, rest.chars().take(2).collect()));
            }
        }
    }

    /// Plays `square` for the side to move. If the opponent then has no legal move, the opponent's
    /// pass is made too.
    #[inline(always)]
    pub fn play(&mut self, square: Square) -> Result<(), IllegalMove> {
        self.position = self.position.play(square)?;
        self.transcript.push(square);
        self.pass_if_forced();
        Ok(())
    }

    /// Returns the game's current position.
    pub fn position(&self) -> &Position {
        &self.position
    }

    /// Returns the side to move, or `None` once the game is over.
    #[inline]
    pub fn to_move(&self) -> Option<Color> {
        (!self.position.legal_moves().is_empty()).then_some(self.position.turn())
    }

    /// Returns the moves played so far, without passes.
    pub fn moves(&self) -> &[Square] {
        &self.transcript
    }

    pub(crate) fn transcript(&self) -> &Transcript {
        &self.transcript
    }

    /// Replays the game from the start, and returns each move with the positions before and after
    /// it.
    pub(crate) fn steps(&self) -> impl Iterator<Item = PlayedMove> {
        let mut replay = Game::new(self.position.size());
        self.moves().iter().map_while(move |&square| {
            let before = replay.position;
            replay.play(square).ok()?;
            Some(PlayedMove { before, square, after: replay.position })
        })
    }

    /// Returns the game as it stood after its first `plies` moves.
    pub(crate) fn truncated(&self, plies: usize) -> Game {
        let last = self.steps().take(plies).last();
        let position = last.map_or(Position::start(self.position.size()), |step| step.after);
        Game { position, transcript: self.transcript.prefix(plies) }
    }

    /// Plays `square`, after first making a forced pass if one is due. This is faster than `play`,
    /// because it checks for a pass only when the move is illegal, which matters when a million
    /// games are read.
    fn play_after_forced_pass(&mut self, square: Square) -> Result<(), IllegalMove> {
        self.position = match self.position.play(square) {
            Err(_) if self.position.legal_moves().is_empty() => {
                self.position.pass().play(square)?
            }
            played => played?,
        };
        self.transcript.push(square);
        Ok(())
    }

    #[inline]
    fn pass_if_forced(&mut self) {
        if self.position.legal_moves().is_empty() {
            self.position = self.position.pass();
        }
    }
}

/// Returns the rest of `text` after a leading `pass` or `pa`, or `None` if it starts with neither.
fn strip_pass_prefix(text: &str) -> Option<&str> {
    ["pass", "pa"].into_iter().find_map(|word| {
        let (head, rest) = text.split_at_checked(word.len())?;
        head.eq_ignore_ascii_case(word).then_some(rest)
    })
}
