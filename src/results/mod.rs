//! Computes results from a run's games: the standings, the analysis of moves, and the scores for
//! `referee bench`.

pub mod analysis;
pub mod bench;
pub mod failure_counts;
pub mod standings;
