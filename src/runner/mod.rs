//! Plays the games of every kind of run. A scheduler chooses the games, worker threads play them,
//! and the dispatcher writes them to the run folder.

mod batch_sizes;
mod dispatcher;
mod event;
mod ledger;
mod pool;
mod queue;
mod run;
mod scheduler;
mod seats;
mod sources;
mod stages;
mod worker;
mod worker_pool;

pub use event::{Event, GameInPlay, Listener};
pub use ledger::{Ledger, View};
pub use run::{Finished, Plan, Stopped, run};
pub use scheduler::{History, Next, Scheduler};
pub use sources::ChangedFiles;
pub use stages::{Pair, Planner, Stages};
