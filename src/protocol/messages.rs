//! Defines the protocol's request and reply as types, for bots and tools that are written in Rust.

use serde::{Deserialize, Serialize};

use crate::othello::{Color, Position, Size, Square};

/// The message in which the referee asks a bot for a move. Later versions may add keys.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Request {
    /// The version of the protocol, which is 1.
    pub protocol: u32,
    /// The game's number in the run, or 0 for the warm-up request that a bot gets after it starts.
    pub game: u64,
    /// The width of the board.
    pub size: Size,
    /// The side to move: 1 is Black, 2 is White.
    pub player: u8,
    /// The contents of each square, as `board[row][column]`: 0 is empty, 1 is a black disc and 2 is
    /// a white disc.
    pub board: Vec<Vec<u8>>,
    /// The squares that the bot may play, listed row by row from a1. The list is never empty.
    pub legal_moves: Vec<Square>,
    /// Every move of the game so far, without passes, as in `f5d6c3`.
    pub history: String,
    /// The time that the bot can safely spend on this move, in milliseconds.
    pub time_ms: u64,
    /// The time left on both sides' clocks, or `None` if the game has a time limit for each move
    /// instead.
    pub clock: Option<ClockReading>,
    /// A seed for the bot's random choices on this move. It is below 2^31, and depends only on the
    /// run's seed, the game and the move.
    pub seed: u32,
}

impl Request {
    /// Returns the board and the side to move, as a position to search from.
    pub fn position(&self) -> Position {
        let turn = if self.player == 2 { Color::White } else { Color::Black };
        let cells = self.board.iter().flatten().map(|cell| match cell {
            1 => Some(Color::Black),
            2 => Some(Color::White),
            _ => None,
        });
        Position::from_cells(self.size, turn, cells)
    }
}

/// The time on both sides' game clocks just before a move.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct ClockReading {
    /// The time that the bot has left for the rest of the game, in milliseconds.
    pub left_ms: u64,
    /// The time that is added to the bot's clock after each of its moves, in milliseconds.
    pub increment_ms: u64,
    /// The time that the opponent has left, in milliseconds.
    pub opponent_ms: u64,
}

/// A bot's answer to a request: its move, and any statistics that it reports about its search.
///
/// The statistics are serialized but never deserialized: reading a reply takes its move and ignores
/// every other key.
///
/// ```
/// use referee::protocol::Reply;
///
/// let reply = Reply::new("d3".parse()?).with_eval(1.5).with_depth(6);
/// assert_eq!(serde_json::to_string(&reply)?, r#"{"move":"d3","eval":1.5,"depth":6}"#);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Reply {
    /// The square to play. Its JSON key is `move`.
    #[serde(rename = "move")]
    pub square: Square,
    #[serde(skip_deserializing, skip_serializing_if = "Option::is_none")]
    eval: Option<f64>,
    #[serde(skip_deserializing, skip_serializing_if = "Option::is_none")]
    depth: Option<u32>,
    #[serde(skip_deserializing, skip_serializing_if = "Option::is_none")]
    nodes: Option<u64>,
    #[serde(skip_deserializing, skip_serializing_if = "Option::is_none")]
    solved: Option<i8>,
}

// `Eq` cannot be derived, because `eval` is a float and a NaN does not equal itself. It is correct
// to implement it here, because `with_eval` never stores a NaN.
impl Eq for Reply {}

impl Reply {
    /// Returns a reply that plays `square` and reports no search statistics.
    pub fn new(square: Square) -> Reply {
        Reply { square, eval: None, depth: None, nodes: None, solved: None }
    }

    /// Reports the value of the position for the side to move, in the bot's own units.
    /// A value that is not finite is left out, since JSON cannot hold it.
    #[must_use]
    pub fn with_eval(self, eval: f64) -> Reply {
        Reply { eval: eval.is_finite().then_some(eval), ..self }
    }

    /// Reports how many moves ahead the search looked.
    #[must_use]
    pub fn with_depth(self, depth: u32) -> Reply {
        Reply { depth: Some(depth), ..self }
    }

    /// Reports how many positions the search visited.
    #[must_use]
    pub fn with_nodes(self, nodes: u64) -> Reply {
        Reply { nodes: Some(nodes), ..self }
    }

    /// Claims that the side to move ends with this lead in discs under perfect play, counting the
    /// empty squares for the winner. `referee bench` checks the claim with its solver.
    #[must_use]
    pub fn with_solved(self, final_lead: i8) -> Reply {
        Reply { solved: Some(final_lead), ..self }
    }
}

impl From<Square> for Reply {
    fn from(square: Square) -> Reply {
        Reply::new(square)
    }
}
