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
pub const KINDS: KindRegistry = KindRegistry(&[
    plain::ENTRY,
    contest::ENTRY,
    tune::ENTRY,
    rate::ENTRY,
    league::ENTRY,
    grade::ENTRY,
]);
