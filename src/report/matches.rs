//! Defines the data of one match in a Swiss or knockout tournament, which `scripts/matches.js`
//! draws.

use serde::Serialize;

/// One box of the bracket on a page: a match, a bye, or a slot that no bot has reached yet.
#[derive(Default, Serialize)]
pub struct BracketMatch {
    /// The name of the match's stage, such as "Semi-finals".
    pub stage: String,
    /// The number of the match's stage, counted from 1.
    pub stage_number: u32,
    pub names: Vec<String>,
    pub points: Vec<f64>,
    /// The match's running score after some of its games. The page cannot compute the score itself,
    /// because it may not include every game.
    pub scores: Vec<CumulativeMatchScore>,
    /// Each bot's total points in a Swiss tournament after this match. The list is empty in a
    /// knockout.
    pub totals: Vec<f64>,
    pub winner: Option<String>,
    pub is_over: bool,
    /// A short remark under the match, such as "bye".
    pub note: String,
    pub tie_break: Option<TieBreak>,
    pub is_rematch: bool,
    /// The number of games planned for the match. Any further games are a tie-break.
    pub usual_games: u64,
    /// The game numbers of the match's first game and of its latest game, if any have been played.
    pub span: Option<[u64; 2]>,
    /// The URL fragment that opens the list of games between the match's two bots.
    pub link: String,
}

/// The score of a match after one of its games.
#[derive(Serialize)]
pub struct CumulativeMatchScore {
    /// The number, within the run, of the game after which this score was reached.
    pub after: u64,
    /// How many of the match's games this score includes.
    pub games: usize,
    pub points: [f64; 2],
    pub discs: [u64; 2],
}

/// The rule that decided a match in which both bots scored the same points.
#[derive(Serialize)]
#[serde(rename_all = "snake_case")]
pub enum TieBreak {
    /// The bot with more discs over all games won. The array holds each bot's total.
    Discs([u64; 2]),
    /// The bot that was seeded higher at the start of the tournament won.
    Seeding,
}
