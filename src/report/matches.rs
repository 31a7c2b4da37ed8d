//! A match, as `scripts/matches.js` draws it.

use serde::Serialize;

/// A match, a bye, or a place in the bracket that nobody has reached yet.
#[derive(Default, Serialize)]
pub struct ShownMatch {
    pub stage: String,
    pub names: Vec<String>,
    pub points: Vec<f64>,
    /// What it adds to each bot's points in a Swiss.
    pub gains: Vec<f64>,
    pub winner: Option<String>,
    pub is_over: bool,
    pub note: String,
    pub tie_break: Option<TieBreak>,
    pub is_rematch: bool,
    /// Any games beyond these are a tie-break.
    pub usual_games: u64,
    /// The numbers of its first and last games so far.
    pub span: Option<[u64; 2]>,
    pub link: String,
}

/// What decided a match whose games ended level.
#[derive(Serialize)]
#[serde(rename_all = "snake_case")]
pub enum TieBreak {
    /// The discs decided, and these are each side's.
    Discs([u64; 2]),
    Seeding,
}
