//! Describes the questions that can remain open after the trial of a Python function.

use crate::bots::form::Form;

/// An open question about how to call a Python function, which only the user can answer.
pub struct FormDoubt {
    pub kind: FormDoubtKind,
    /// A one-line description of what is unclear about the Python function.
    pub summary: String,
    /// A diagram of a position, and what the function did in that position. The text is empty if no
    /// position shows the problem.
    pub evidence: String,
}

/// The reason why the trial did not find exactly one way to call a function.
pub enum FormDoubtKind {
    /// The function gives legal moves under both forms, but chooses different moves under each.
    TwoFormsFit([Form; 2]),
    /// The function reads the cells, but under this form it plays the same whoever owns the discs,
    /// so the form's cell values may be wrong.
    IgnoresDiscColours(Form),
    /// Several classes have a method with the requested name. The list has each method with its
    /// class.
    SeveralMethods(Vec<String>),
    /// The function plays only on a board of another size.
    NeedsOtherBoardSize,
    /// No form gives legal moves. `nearest` is the form that came closest, and `crash` is the error
    /// if the function crashed under that form.
    NoFormFits { nearest: Form, crash: Option<String> },
}
