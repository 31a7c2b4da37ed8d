//! Names the pipes of a child.

/// One of the two pipes that carry the conversation.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Pipe {
    Stdin,
    Stdout,
}
