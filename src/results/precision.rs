//! How closely a rating is to be known.

use anyhow::Result;

use crate::base::error::refuse;

pub const USUAL_WITHIN: f64 = 50.0;

pub fn check_within(within: f64) -> Result<()> {
    if !(1.0..=400.0).contains(&within) {
        refuse!("--within must be from 1 to 400 Elo, not {within}. Try --within 50.");
    }
    Ok(())
}
