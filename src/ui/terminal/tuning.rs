//! What is printed of a tuning.

use super::grid::{grid, percent, signed};
use crate::base::text::counted;
use crate::results::kinds::{Parameter, Tuning};
use crate::results::store::Manifest;
use crate::tournament::Overview;
use crate::tournament::schedulers::tuning::Progress;
use crate::ui::tables::tuning::{PATH, TUNED};

/// A value this near an end of its range, as a share of it, may belong beyond.
const NEAR_AN_END: f64 = 0.02;

pub fn terms(manifest: &Manifest, tuning: &Tuning) -> String {
    let pairs = manifest.settings.rounds.unwrap_or(1);
    let match_length = tuning.match_length(pairs);
    format!(
        "Tuning {} for {}, then a match of {}: {} games",
        counted(tuning.parameters.len(), "parameter"),
        counted(pairs, "round"),
        counted(match_length, "round"),
        2 * (pairs + match_length)
    )
}

pub fn results(progress: &Progress) -> Vec<String> {
    let rows = progress.parameters.iter().zip(&progress.values).map(|(parameter, &value)| {
        let Parameter { name, start, min, max, .. } = parameter;
        let is_at_an_end = (value - min).min(max - value) <= NEAR_AN_END * (max - min);
        let note = if is_at_an_end && value != *start { "at an end of its range" } else { "" };
        vec![
            name.clone(),
            start.to_string(),
            value.to_string(),
            format!("{min} to {max}"),
            note.into(),
        ]
    });
    let table = grid(&["<parameter", "start", "tuned", "range", "<"], rows);
    vec![format!("{table}\n{TUNED} has these values, and {PATH} the way to them.")]
}

/// Only the final match measures a gain: the games before it chose the values.
pub fn sentence(overview: &Overview, progress: &Progress) -> String {
    let meeting = overview.tables.meeting(Tuning::TUNED, Tuning::START);
    let measured = meeting.and_then(|meeting| Some((meeting.figures, meeting.figures.estimate?)));
    let Some((figures, estimate)) = measured else {
        return format!(
            "The tuning has played {} of its {}. No gain has been measured yet.",
            progress.pairs_played,
            counted(progress.pairs, "round")
        );
    };
    let [elo, low, high] = [figures.elo, figures.elo_low, figures.elo_high];
    let gain = match [elo, low, high].map(|end| end.map(|end| signed(Some(end), 0))) {
        [Some(elo), Some(low), Some(high)] => format!("{elo} Elo (95% interval: {low} to {high})"),
        [_, Some(low), _] => format!("above {low} Elo"),
        [_, _, high] => format!("below {} Elo", high.unwrap_or_default()),
    };
    let judgement = match estimate.is_decisive() {
        true if estimate.low > 0.5 => "The tuned values are stronger",
        true => "The tuned values are weaker",
        false => "No gain is shown",
    };
    let mut sentence = format!(
        "{judgement}: they scored {} against the starting values in {} on fresh openings{}, {gain}.",
        percent(figures.score),
        counted(figures.games, "game"),
        if overview.is_complete { "" } else { " so far" }
    );
    for (side, forfeits) in [("tuned", figures.forfeits), ("starting", figures.forfeit_wins)] {
        if forfeits > 0 {
            sentence +=
                &format!(" With the {side} values, the bot forfeited {forfeits} of those games.");
        }
    }
    sentence
}
