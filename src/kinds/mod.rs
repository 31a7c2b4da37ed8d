//! Lists the kinds of run, such as a league or a tuning. Each kind has a folder with its settings,
//! schedule, presentation and command.

mod contest;
mod grade;
mod league;
pub mod plain;
mod rate;
mod tune;

use crate::session::RunKindRegistry;

/// Every kind of run. The rest of the program finds a kind only through this list.
pub const RUN_KINDS: RunKindRegistry = RunKindRegistry(&[
    plain::RUN_KIND_REGISTRATION,
    contest::RUN_KIND_REGISTRATION,
    tune::RUN_KIND_REGISTRATION,
    rate::RUN_KIND_REGISTRATION,
    league::RUN_KIND_REGISTRATION,
    grade::RUN_KIND_REGISTRATION,
]);
