//! Names the two pipes that carry requests to a child process and answers from it.

/// A choice between a child process's stdin, which carries requests, and its stdout, which carries
/// answers.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Pipe {
    Stdin,
    Stdout,
}
