//! Lists the kinds of run, such as a league or a tuning. Each kind has a folder with its settings,
//! schedule, presentation and command.

mod contest;
mod grade;
mod league;
pub mod plain;
mod rate;
mod tune;

use crate::session::KindRegistry;

/// Every kind of run. The rest of the program finds a kind only through this list.
pub const RUN_KINDS: KindRegistry = KindRegistry(&[
    plain::REGISTRY_ENTRY,
    contest::REGISTRY_ENTRY,
    tune::REGISTRY_ENTRY,
    rate::REGISTRY_ENTRY,
    league::REGISTRY_ENTRY,
    grade::REGISTRY_ENTRY,
]);
