//! Which of a run's bots stand on the fixed scale, and where that puts the others.

use super::showing::Showing;
use super::tally::{BotTally, Tally};
use crate::bots::Program;
use crate::engine::builtin::Builtin;
use crate::engine::level::Level;
use crate::results::kinds::Kind;
use crate::results::store::Manifest;
use crate::stats::NotConverged;
use crate::stats::rating::{Encounter, Rating, rate_against};
use crate::stats::scale::{Reading, Scale};

/// The bots that define the scale, weakest first.
pub fn rungs() -> Vec<Builtin> {
    [Builtin::Random].into_iter().chain(Level::all().map(Builtin::Level)).collect()
}

pub fn ratings_of_rungs() -> Vec<f64> {
    rungs().into_iter().filter_map(Builtin::rating).collect()
}

/// By bot. `random` alone, at the very end of the scale, is too little to rate by.
pub fn known_ratings(manifest: &Manifest) -> Vec<Option<f64>> {
    // A level that is entered to be rated has to earn its rating.
    let entered = match manifest.settings.kind {
        Kind::Rate(rate) => rate.entered,
        _ => 0,
    };
    let builtins = || {
        manifest.bots.iter().enumerate().map(|(place, bot)| match bot.program {
            Program::Builtin(builtin) if place >= entered => Some(builtin),
            _ => None,
        })
    };
    let has_level = builtins().any(|builtin| matches!(builtin, Some(Builtin::Level(_))));
    builtins().map(|builtin| builtin.filter(|_| has_level)?.rating()).collect()
}

/// By bot.
pub(super) fn readings(
    tally: &Tally,
    encounters: &[Encounter],
) -> Result<Vec<Option<Reading>>, NotConverged> {
    // A level that runs out of time in over one game of 20 is not the opponent that was measured.
    let known: Vec<Option<f64>> = (tally.known_ratings.iter().zip(&tally.bots))
        .map(|(rating, own)| {
            rating.filter(|_| 20 * own.forfeit_count() <= own.showing.results.games())
        })
        .collect();
    if known.iter().all(Option::is_none) {
        return Ok(vec![None; known.len()]);
    }
    let scale = ratings_of_rungs();
    let ratings = rate_against(&known, encounters)?;
    let read = |(rating, own): (Option<Rating>, &BotTally)| {
        let Showing { results, forfeits, forfeit_wins, .. } = own.showing;
        let mostly_forfeits = 2 * forfeits > results.games() - forfeit_wins;
        Scale(&scale).read(rating.filter(|_| !mostly_forfeits)?)
    };
    Ok(ratings.into_iter().zip(&tally.bots).map(read).collect())
}
