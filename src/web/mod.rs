//! The pages that the referee serves while it runs.

mod http;
pub mod play;
mod server;
pub mod watch;
