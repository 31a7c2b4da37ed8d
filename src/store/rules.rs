//! What the folders below `kinds` have to know of a kind of run, as plain data.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Debug;
use std::sync::Arc;

use serde_json::Value;

use super::settings::MOST_ROUNDS;
use crate::game::{BotId, Fixture, Pairing};
use crate::othello::ByColor;
use crate::stats::sprt::Sprt;

/// What to fill in for each `{NAME}` in a bot's command and environment.
pub type Values = Arc<BTreeMap<String, String>>;

/// Games that are all known beforehand, and follow from their numbers.
pub trait FixtureList: Debug + Send + Sync {
    fn pairings(&self) -> &[Pairing];

    /// `None` if the run has no such game.
    fn numbered(&self, number: u64) -> Option<Fixture>;

    /// Returns the number of the game that these bots play with these colours in `round`.
    fn number_of(&self, round: u64, bots: ByColor<BotId>) -> u64;
}

/// The rules of a kind of run. They follow from its settings, and are never stored.
#[derive(Clone, Debug)]
pub struct Rules {
    /// What a message calls the run, as in "a league".
    pub name: &'static str,
    /// What is to be played, in one line.
    pub terms: String,
    /// Whether more `--rounds` only add games, and change none that has been played.
    pub can_be_extended: bool,
    /// The highest round that the run can reach.
    pub last_round: u64,
    pub fixtures: Option<Arc<dyn FixtureList>>,
    /// A test between the first two bots that ends the run.
    pub deciding_test: Option<Sprt>,
    /// The bots for which `--max-forfeits` does not hold.
    pub free_to_forfeit: BTreeSet<BotId>,
    /// How many bots the user entered, where the rest of the roster are there to measure them by.
    pub entered: Option<usize>,
    /// Whether each bot is started once before the first game.
    pub tries_bots_first: bool,
    /// The values that each bot is given for that first start.
    pub trial_values: Option<Values>,
    /// Whether two bots that take batches may play many games at once.
    pub allows_batches: bool,
    /// Whatever else decides the games and does not show in their rows.
    pub hidden_facts: Value,
    /// A few words to list among the conditions of play.
    pub remark: Option<String>,
}

impl Default for Rules {
    fn default() -> Rules {
        Rules {
            name: "a run",
            terms: String::new(),
            can_be_extended: false,
            last_round: MOST_ROUNDS,
            fixtures: None,
            deciding_test: None,
            free_to_forfeit: BTreeSet::new(),
            entered: None,
            tries_bots_first: true,
            trial_values: None,
            allows_batches: true,
            hidden_facts: Value::Null,
            remark: None,
        }
    }
}
