//! Describes what can remain unclear after a Python function has been called on test positions to
//! find out how it expects the board and how it writes moves.

use crate::bots::form::BoardAndMoveFormat;

/// An open question about how to call a Python function, which only the user can answer.
pub struct UnknownCallingConvention {
    pub kind: UnknownCallingConventionReason,
    /// A one-line description of what is unclear about the Python function.
    pub summary: String,
    /// A diagram of a position, and what the function did in that position. The text is empty if no
    /// position shows the problem.
    pub evidence: String,
}

/// The reason why test calls did not reveal exactly one way to call a bot's Python function.
pub enum UnknownCallingConventionReason {
    /// The function gives legal moves with both of these board and move formats, but chooses
    /// different moves with each.
    TwoFormsFit([BoardAndMoveFormat; 2]),
    /// With this board format, the function reads the board but plays the same whoever owns the
    /// discs, so the values used for black and white discs may be wrong.
    IgnoresDiscColours(BoardAndMoveFormat),
    /// Several classes have a method with the requested name. The list has each method with its
    /// class.
    SeveralMethods(Vec<String>),
    /// The function plays only on a board of another size.
    NeedsOtherBoardSize,
    /// No board and move format makes the function give legal moves. `nearest` is the format that
    /// came closest, and `crash` is the error if the function crashed with that format.
    NoFormFits { nearest: BoardAndMoveFormat, crash: Option<String> },
}
