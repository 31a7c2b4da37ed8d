//! Describes a kind of run (a league, a grading and so on) as plain data, for the modules that may
//! not depend on `kinds`.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Debug;
use std::sync::Arc;

use serde_json::Value;

use super::settings::MAX_ROUNDS;
use crate::game::{BotId, Pairing, ScheduledGame};
use crate::othello::ByColor;
use crate::stats::sprt::Sprt;

/// The values of a bot's parameters, by name. Each value replaces the placeholder `{NAME}` in the
/// bot's command and environment.
pub type BotParameterValues = Arc<BTreeMap<String, String>>;

/// The list of games of a run in which every game is known in advance and can be worked out from
/// its number, such as a round robin.
pub trait FixedGameSchedule: Debug + Send + Sync {
    /// Returns the pairs of bots that play each other.
    fn pairings(&self) -> &[Pairing];

    /// Returns the game with this number, or `None` if the run has no such game.
    fn game_with_number(&self, number: u64) -> Option<ScheduledGame>;

    /// Returns the number of the game that these bots play with these colours in `round`.
    fn game_number(&self, round: u64, bots: ByColor<BotId>) -> u64;
}

/// The properties of a run that depend on its kind (a league, a grading and so on). They are
/// computed from the run's settings, and are never stored.
#[derive(Clone, Debug)]
pub struct RunKindProperties {
    /// The kind of run as messages name it, such as "a league".
    pub kind_name: &'static str,
    /// A one-line description, for the user, of the games that the run will play.
    pub schedule_description: String,
    /// Whether the run can be resumed with more `--rounds`. That requires the extra rounds only to
    /// add games, and to change none that has been played.
    pub can_be_extended: bool,
    /// The highest round that the run can reach.
    pub last_round: u64,
    /// The list of the run's games, if they are all known in advance.
    pub fixtures: Option<Arc<dyn FixedGameSchedule>>,
    /// The sequential test (SPRT) between the first two bots, if the run has such a test. The
    /// test's verdict ends the run.
    pub sprt: Option<Sprt>,
    /// The bots that are exempt from `--max-forfeits`.
    pub exempt_from_max_forfeits: BTreeSet<BotId>,
    /// The number of bots that the user entered, if the run adds reference bots after them to
    /// measure them against.
    pub user_bot_count: Option<usize>,
    /// Whether each bot is started once before the first game, to check that it works.
    pub has_trial_starts: bool,
    /// The parameter values that each bot is given when it is started once before the first game,
    /// to check that it works.
    pub trial_values: Option<BotParameterValues>,
    /// Whether two bots that accept batched requests may play many games at once.
    pub allows_batches: bool,
    /// Extra settings to include in the hash that identifies this run in each row of `games.csv`
    /// (the stamp), such as a tuning's parameters. Including them lets the referee detect rows
    /// copied from a run that differed only in these settings.
    pub extra_stamp_inputs: Value,
    /// A short note, such as "shard 1/4", that is printed with the board size and time limit.
    pub heading_note: Option<String>,
}

impl Default for RunKindProperties {
    fn default() -> RunKindProperties {
        RunKindProperties {
            kind_name: "a run",
            schedule_description: String::new(),
            can_be_extended: false,
            last_round: MAX_ROUNDS,
            fixtures: None,
            sprt: None,
            exempt_from_max_forfeits: BTreeSet::new(),
            user_bot_count: None,
            has_trial_starts: true,
            trial_values: None,
            allows_batches: true,
            extra_stamp_inputs: Value::Null,
            heading_note: None,
        }
    }
}
