//! Plays every kind of run: a scheduler chooses the games, workers play them, and the runner keeps them.

mod dispatcher;
mod event;
mod job;
mod ledger;
mod queue;
mod runner;
pub mod schedulers;
mod sources;
mod worker;

pub use event::{Event, GameInPlay, Listener};
pub use ledger::{Ledger, Moment, Overview, View};
pub use runner::{Finished, Plan, Stopped, run};
pub use sources::ChangedFiles;
