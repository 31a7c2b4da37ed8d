//! The kinds of run. Each folder has one's settings, schedule, presentation and command.

mod contest;
mod grade;
mod league;
pub mod plain;
mod rate;
mod tune;

use crate::session::Kinds;

pub const KINDS: Kinds =
    Kinds(&[plain::ENTRY, contest::ENTRY, tune::ENTRY, rate::ENTRY, league::ENTRY, grade::ENTRY]);
