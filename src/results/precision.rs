//! Validates the option `--within`, which sets how precisely a rating is measured.

use anyhow::Result;

use crate::base::error::refuse;

/// The default for `--within`: a rating's target margin of error, in Elo.
pub const USUAL_WITHIN: f64 = 50.0;

/// Fails unless the value of `--within` is from 1 to 400 Elo.
pub fn check_within(within: f64) -> Result<()> {
    if !(1.0..=400.0).contains(&within) {
        refuse!("--within must be from 1 to 400 Elo, not {within}. Try --within 50.");
    }
    Ok(())
}
