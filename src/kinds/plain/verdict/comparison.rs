//! Writes the conclusion about which of two bots is stronger, or about how many more games are
//! needed to tell.

use crate::base::text::counted;
use crate::game::opening::seeded_count;
use crate::report::wording::AGAINST_REPEATS;
use crate::results::standings::Meeting;
use crate::store::openings::Openings;
use crate::store::{Manifest, Run};

/// Returns a sentence that says which of two bots is stronger, or that the result is too close to
/// call. Returns `None` until the bots have finished a pair of games.
pub fn sentence(run: &Run, meeting: &Meeting) -> Option<String> {
    let figures = meeting.figures;
    let estimate = figures.estimate?;
    let score = figures.score?;
    let [bot, opponent] = [meeting.bot, meeting.opponent].map(|bot| &run.manifest.bots[bot].name);
    let (ahead, behind, least, most) = if score >= 0.5 {
        (bot, opponent, figures.elo_low, figures.elo_high)
    } else {
        (opponent, bot, figures.elo_high, figures.elo_low)
    };
    if figures.forfeits.max(figures.forfeit_wins) == figures.games {
        return Some(format!(
            "{behind} forfeited all {} of its games against {ahead}, so they say nothing of how well it plays. Run `referee check` on it to find out why.",
            figures.games
        ));
    }
    if meeting.is_alike {
        return Some(played_alike(&run.manifest, meeting));
    }
    let forfeits = forfeits(&run.manifest, meeting);
    if estimate.is_decisive() {
        let size = match [figures.elo, least, most].map(|elo| elo.map(f64::abs)) {
            [Some(elo), Some(least), Some(most)] => {
                format!("by about {elo:.0} Elo (95% interval: {least:.0} to {most:.0})")
            }
            [_, least, _] => format!("by at least {:.0} Elo, having won every game", least?),
        };
        return Some(format!("{ahead} is stronger than {behind} {size}.{forfeits}"));
    }
    let lead = format!("{ahead} scored {:.1}%", 100.0 * score.max(1.0 - score));
    let outlook = outlook(run, meeting, &lead, estimate.pairs_to_settle);
    Some(format!("{bot} against {opponent} is too close to call: {outlook}{forfeits}"))
}

/// Returns the conclusion for two bots that made the same moves in every pair of games.
pub fn played_alike(manifest: &Manifest, meeting: &Meeting) -> String {
    let [bot, opponent] = [meeting.bot, meeting.opponent].map(|bot| &manifest.bots[bot].name);
    format!(
        "{bot} and {opponent} made the same moves in every pair of games, so these games cannot tell them apart. To compare their speed and node counts, give both to `referee bench`."
    )
}

/// Says how many more rounds or openings would decide a close result, or why more rounds will not
/// help. `to_settle` is the number of independent pairs of games needed.
fn outlook(run: &Run, meeting: &Meeting, lead: &str, to_settle: Option<f64>) -> String {
    let Meeting { pairs, replays, .. } = meeting;
    let is_stuck = replays.correlation(pairs) == Some(1.0) && meeting.is_mostly_repeats();
    if is_stuck || replays.are_used_up(pairs) {
        return format!("{}, so more rounds will not help. {AGAINST_REPEATS}", why_stuck(meeting));
    }
    let Some(wanted) = to_settle else {
        return "their scores are exactly equal so far.".to_owned();
    };
    let listed = listed_openings(run).unwrap_or(replays.openings(pairs));
    match replays.pairs_needed(pairs, wanted, listed) {
        Some(needed) => {
            let more = counted(two_figures(needed - pairs.total() as f64), "more round");
            format!("{lead}, and about {more} would show whether a lead of that size is real.")
        }
        None => format!(
            "{lead}. Confirming a lead of that size takes about {} different openings, and this run has {listed}. {AGAINST_REPEATS}",
            two_figures(wanted.max(listed as f64 + 1.0))
        ),
    }
}

/// Returns a phrase that says why more rounds between two bots would add no information.
pub fn why_stuck(meeting: &Meeting) -> String {
    if meeting.is_mostly_repeats() {
        return "most pairs of games repeat earlier ones".to_owned();
    }
    let openings = counted(meeting.replays.openings(&meeting.pairs), "opening");
    format!("playing the same {openings} again gives no new information")
}

/// Returns how many different openings the run has before they repeat, or `None` if its list of
/// openings cannot be read.
pub fn listed_openings(run: &Run) -> Option<u64> {
    let settings = &run.manifest.settings;
    match settings.openings {
        Openings::Seeded { plies } => Some(seeded_count(settings.conditions.size, plies)),
        // The stored count is not used for a run begun in format 1, which kept the duplicates in an
        // openings file.
        Openings::File { .. } if !run.manifest.began_in_format_1() => {
            settings.openings.count_stored(&run.folder)
        }
        Openings::File { .. } | Openings::Balanced { .. } => {
            Some(run.book().ok()?.distinct().0.count())
        }
    }
}

/// Returns a sentence for each of two bots that forfeited games against the other. Each sentence
/// starts with a space.
pub fn forfeits(manifest: &Manifest, meeting: &Meeting) -> String {
    let figures = meeting.figures;
    let sides = [(meeting.bot, figures.forfeits), (meeting.opponent, figures.forfeit_wins)];
    let lost = sides.into_iter().filter(|&(_, count)| count > 0);
    lost.map(|(bot, count)| {
        let advice = if 2 * count > figures.games {
            " Run `referee check` on it to find out why."
        } else {
            ""
        };
        format!(
            " {} forfeited {count} of their {} games.{advice}",
            manifest.bots[bot].name, figures.games
        )
    })
    .collect()
}

/// Rounds a rough estimate up to two significant digits.
fn two_figures(value: f64) -> u64 {
    let whole = (value.ceil() as u64).max(1);
    whole.next_multiple_of(10u64.pow(whole.ilog10().saturating_sub(1)))
}
