//! The messages between the referee and a bot: one line of JSON each way.
//!
//! ```
//! use referee::protocol::{Reply, Request};
//!
//! let line = r#"{"protocol":1,"game":7,"size":4,"player":1,
//!     "board":[[0,0,0,0],[0,2,1,0],[0,1,2,0],[0,0,0,0]],"legal_moves":["b1","a2","d3","c4"],
//!     "history":"","time_ms":1000,"clock":null,"seed":90210}"#;
//! let request: Request = serde_json::from_str(line)?;
//! let reply = Reply::new(request.legal_moves[0]);
//! assert_eq!(serde_json::to_string(&reply)?, r#"{"move":"b1"}"#);
//! # Ok::<(), serde_json::Error>(())
//! ```

pub(crate) mod figures;
pub(crate) mod ggf;
pub(crate) mod wire;

use serde::{Deserialize, Serialize};

use crate::othello::{Size, Square};

/// Asks a bot for a move. Later versions may add keys.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Request {
    /// The version of the protocol, 1.
    pub protocol: u32,
    /// The game's number, or 0 for the warm-up.
    pub game: u64,
    /// The width of the board.
    pub size: Size,
    /// The side to move: 1 is Black, 2 is White.
    pub player: u8,
    /// `board[row][column]`: 0 is empty, 1 black, 2 white.
    pub board: Vec<Vec<u8>>,
    /// In reading order, and never empty.
    pub legal_moves: Vec<Square>,
    /// Every move so far, passes omitted: `f5d6c3`.
    pub history: String,
    /// What the bot can safely spend on this move.
    pub time_ms: u64,
    /// Present when the game is played on a clock.
    pub clock: Option<ClockReading>,
    /// Below 2^31, and fixed by the run's seed, the game and the move.
    pub seed: u32,
}

/// Both clocks, as they stand before a move.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct ClockReading {
    /// The bot's time for the rest of the game.
    pub left_ms: u64,
    /// Added to the bot's clock after each of its moves.
    pub increment_ms: u64,
    /// The opponent's time.
    pub opponent_ms: u64,
}

/// A bot's answer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Reply {
    /// The square to play, under the key `move`.
    #[serde(rename = "move")]
    pub square: Square,
}

impl Reply {
    /// The answer that plays `square`.
    pub fn new(square: Square) -> Reply {
        Reply { square }
    }
}
