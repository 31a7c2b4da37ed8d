//! Serves the referee's local web pages: the live page of `--watch`, and the board of
//! `referee play --web`.

mod http;
pub mod play;
mod server;
pub mod watch;
