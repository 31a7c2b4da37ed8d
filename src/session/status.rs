//! Defines the program's exit statuses, and chooses the status for a run's results.

use crate::results::standings::{RunTally, SequentialTestVerdict};
use crate::stats::sprt::Hypothesis;

/// The exit status of the `referee` program.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ExitStatus {
    Done = 0,
    /// The referee or the machine failed.
    Failed = 1,
    BadInput = 2,
    /// The sequential test of `--sprt` accepted H0 (the change did not pass), or `referee bench`
    /// found a fault in a bot.
    TestFailed = 3,
    /// The run ended before the sequential test of `--sprt` reached a verdict.
    Undecided = 4,
    TooManyForfeits = 5,
    Interrupted = 130,
}

/// Returns the exit status for a run with these results.
pub fn exit_status_for(tally: &RunTally) -> ExitStatus {
    match tally.sequential_test_verdict() {
        _ if tally.bot_over_forfeit_limit.is_some() => ExitStatus::TooManyForfeits,
        Some(SequentialTestVerdict::Accepted(Hypothesis::H0)) => ExitStatus::TestFailed,
        Some(SequentialTestVerdict::Accepted(Hypothesis::H1)) => ExitStatus::Done,
        _ if tally.sequential_test.is_some() => ExitStatus::Undecided,
        _ => ExitStatus::Done,
    }
}
