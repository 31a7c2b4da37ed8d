//! The rules of Othello on 4x4, 6x6 and 8x8 boards.
//!
//! ```
//! use referee::othello::{Color, Game, Size};
//!
//! let mut game = Game::new(Size::Eight);
//! game.play("f5".parse()?)?;
//! assert_eq!(game.to_move(), Some(Color::White));
//! assert_eq!(game.position().count(Color::Black), 4);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

pub(crate) mod bitboard;
mod color;
mod diagram;
mod game;
mod position;
mod size;
mod square;
mod transcript;

pub(crate) use color::ByColor;
pub use color::Color;
pub(crate) use game::PlayedMove;
pub use game::{Game, TranscriptError};
pub use position::{IllegalMove, Position};
pub use size::{Size, SizeError};
pub use square::{Square, SquareError, Squares};

#[cfg(test)]
mod tests;
