//! What the trial of a function can leave open.

use crate::bots::form::Form;

/// A doubt about how to call a function, which only a person can settle.
pub struct FormDoubt {
    pub kind: DoubtKind,
    /// The doubt in one line.
    pub summary: String,
    /// A position, and what the function did in it. It is empty if no position shows the doubt.
    pub evidence: String,
}

/// Why the trial did not find one way to call a function.
pub enum DoubtKind {
    /// Both forms give legal moves, but not the same moves.
    TwoForms([Form; 2]),
    /// The function reads the cells, but was not seen to tell its discs apart in this form or another.
    IgnoresDiscs(Form),
    /// Each of these methods has the name that was asked for.
    SeveralMethods(Vec<String>),
    /// The function plays only on a board of another size.
    OtherSize,
    /// No form gives legal moves. `crash` is the error under the `nearest` form, if there was one.
    NoForm { nearest: Form, crash: Option<String> },
}
