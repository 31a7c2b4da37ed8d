//! Converts between an expected score and an Elo difference.

/// Elo points in one unit of log-odds.
pub const PER_LOG_ODDS: f64 = 400.0 / std::f64::consts::LN_10;

pub fn expected_score(elo: f64) -> f64 {
    1.0 / (1.0 + (-elo / PER_LOG_ODDS).exp())
}

/// `None` for a score of 0 or 1, which no finite difference explains.
pub fn from_score(score: f64) -> Option<f64> {
    (0.0 < score && score < 1.0).then(|| PER_LOG_ODDS * (score / (1.0 - score)).ln())
}
