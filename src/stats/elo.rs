//! Converts between an expected score and an Elo difference.

/// The number of Elo points in one unit of natural log-odds.
pub const ELO_PER_LOG_ODDS: f64 = 400.0 / std::f64::consts::LN_10;

/// Returns the expected score, from 0 to 1, of a bot that is `elo` points stronger than its
/// opponent.
pub fn expected_score(elo: f64) -> f64 {
    1.0 / (1.0 + (-elo / ELO_PER_LOG_ODDS).exp())
}

/// Returns the Elo difference at which a bot's expected score is `score`. Returns `None` for a
/// score of 0 or 1, where the difference is infinite.
pub fn elo_difference_from_score(score: f64) -> Option<f64> {
    (0.0 < score && score < 1.0).then(|| ELO_PER_LOG_ODDS * (score / (1.0 - score)).ln())
}
