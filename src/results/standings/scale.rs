//! Which of a run's bots stand on the fixed scale, and where that puts the others.

use crate::bots::Program;
use crate::engine::builtin::Builtin;
use crate::engine::level::Level;
use crate::othello::Size;
use crate::store::Manifest;

/// The bots that define the scale, weakest first.
pub fn rungs() -> Vec<Builtin> {
    [Builtin::Random].into_iter().chain(Level::all().map(Builtin::Level)).collect()
}

pub fn ratings_of_rungs(size: Size) -> Vec<f64> {
    rungs().into_iter().filter_map(|rung| rung.rating(size)).collect()
}

/// By bot. `random` alone, at the very end of the scale, is too little to rate by.
pub fn known_ratings(manifest: &Manifest) -> Vec<Option<f64>> {
    // A level that is entered to be rated has to earn its rating.
    let entered = manifest.rules.entered.unwrap_or(0);
    let builtins = || {
        manifest.bots.iter().enumerate().map(|(place, bot)| match bot.program {
            Program::Builtin(builtin) if place >= entered => Some(builtin),
            _ => None,
        })
    };
    let has_level = builtins().any(|builtin| matches!(builtin, Some(Builtin::Level(_))));
    builtins()
        .map(|builtin| builtin.filter(|_| has_level)?.rating(manifest.settings.conditions.size))
        .collect()
}
