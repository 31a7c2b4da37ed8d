//! Plays the games of every kind of run. A scheduler chooses the games, worker threads play them,
//! and the dispatcher writes them to the run folder.

mod batch_sizes;
mod bot_cache;
mod bot_versions;
mod dispatcher;
mod event;
mod game_pool;
mod queue;
mod run;
mod run_state;
mod scheduler;
mod staged_scheduler;
mod worker;
mod worker_pool;

pub use bot_versions::ChangedFilesPolicy;
pub use event::{Event, GameInProgress, Listener};
pub use run::{RunOutcome, RunPlan, RunStoppedError, execute_run_plan};
pub use run_state::{RunResultsView, RunState};
pub use scheduler::{NextGame, Scheduler, StoredGamesReader};
pub use staged_scheduler::{GamePair, StagePairingPlanner, StagedScheduler};
