//! Exchanges lines with one child process under time and memory limits, and waits for the process
//! to exit.

mod await_exit;
mod exchange;
mod request_timer;
mod resource_monitor;

pub use exchange::{LinkError, MAX_LINE_BYTES, ProcessLink};
pub use request_timer::RequestTimer;
