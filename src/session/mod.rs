//! Holds what all the commands that play a run share: their options, and the steps from the command
//! line to the printed results.

pub mod anonymous_report;
pub mod config;
pub mod keyboard;
pub mod kind;
mod openings;
pub mod options;
pub mod play;
pub mod request;
pub mod results;
pub mod roster;
mod status;

pub use kind::{RegisteredRunKind, RunKind, RunKindRegistry, RunKindSubcommand};
pub use request::{RunArguments, RunRequest};
pub use status::ExitStatus;
