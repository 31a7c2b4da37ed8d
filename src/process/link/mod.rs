//! The conversation with one child: its lines, their deadlines, and its end.

mod ending;
mod exchange;
mod usage;
mod wait;

pub use exchange::{Link, MAX_LINE, Trouble};
pub use wait::Wait;
