//! The exit status.

use crate::results::standings::{Tally, Verdict};
use crate::stats::sprt::Hypothesis;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    Done = 0,
    Failed = 1,
    BadInput = 2,
    /// A sequential test accepted H0, or `bench` found a fault.
    TestFailed = 3,
    Undecided = 4,
    TooManyForfeits = 5,
    Interrupted = 130,
}

pub fn status_of(tally: &Tally) -> Status {
    match tally.verdict() {
        _ if tally.over_forfeit_limit.is_some() => Status::TooManyForfeits,
        Some(Verdict::Accepted(Hypothesis::H0)) => Status::TestFailed,
        Some(Verdict::Accepted(Hypothesis::H1)) => Status::Done,
        _ if tally.sequential.is_some() => Status::Undecided,
        _ => Status::Done,
    }
}
