//! A match, as `scripts/matches.js` draws it.

use serde::Serialize;

/// A match, a bye, or a place in the bracket that nobody has reached yet.
#[derive(Default, Serialize)]
pub struct ShownMatch {
    pub stage: String,
    /// Counted from 1.
    pub stage_number: u32,
    pub names: Vec<String>,
    pub points: Vec<f64>,
    /// How it stood after some of its games. The page cannot add these up, since it may lack games.
    pub scores: Vec<Score>,
    /// Each bot's points in a Swiss once this match is over.
    pub totals: Vec<f64>,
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

/// How a match stood after one of its games.
#[derive(Serialize)]
pub struct Score {
    /// The number of that game in the run.
    pub after: u64,
    /// How many of the match's games had been played by then.
    pub games: usize,
    pub points: [f64; 2],
    pub discs: [u64; 2],
}

/// What decided a match whose games ended level.
#[derive(Serialize)]
#[serde(rename_all = "snake_case")]
pub enum TieBreak {
    /// The discs decided, and these are each side's.
    Discs([u64; 2]),
    Seeding,
}
