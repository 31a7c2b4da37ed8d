//! Looks up the fixed ratings of the built-in bots that define the rating scale: `random` and the
//! `level:N` bots.

use crate::bots::BotProgram;
use crate::engine::builtin::Builtin;
use crate::engine::level::StrengthLevel;
use crate::othello::Size;
use crate::store::Manifest;

/// Returns the built-in bots that define the fixed rating scale, weakest first: `random` and the
/// `level:N` bots.
pub fn fixed_scale_reference_bots() -> Vec<Builtin> {
    [Builtin::Random].into_iter().chain(StrengthLevel::all().map(Builtin::Level)).collect()
}

/// Returns the fixed Elo ratings of `random` and the built-in `level:N` bots on a board of `size`,
/// lowest first.
pub fn reference_bot_ratings(size: Size) -> Vec<f64> {
    fixed_scale_reference_bots()
        .into_iter()
        .filter_map(|builtin_bot| builtin_bot.rating(size))
        .collect()
}

/// Returns the fixed rating of each of a run's bots, or `None` for a bot that does not define the
/// scale. All are `None` unless the run has a built-in `level:N` bot, because `random` alone, at
/// the very bottom of the scale, is not enough to rate other bots by.
pub fn fixed_rating_of_each_bot(manifest: &Manifest) -> Vec<Option<f64>> {
    // The first `entered` bots are those that the user asked `referee rate` to measure. Even if
    // such a bot is a built-in `level:N` bot, its rating must come from its games, so it gets no
    // fixed rating here.
    let entered = manifest.rules.user_bot_count.unwrap_or(0);
    let builtins = || {
        manifest.bots.iter().enumerate().map(|(place, bot)| match bot.program {
            BotProgram::Builtin(builtin) if place >= entered => Some(builtin),
            _ => None,
        })
    };
    let has_level = builtins().any(|builtin| matches!(builtin, Some(Builtin::Level(_))));
    builtins()
        .map(|builtin| builtin.filter(|_| has_level)?.rating(manifest.settings.conditions.size))
        .collect()
}
