//! Exchanges lines with one child process under time and memory limits, and waits for the process
//! to exit.

mod ending;
mod exchange;
mod usage;
mod wait;

pub use exchange::{MAX_LINE, ProcessLink, Trouble};
pub use wait::Wait;
