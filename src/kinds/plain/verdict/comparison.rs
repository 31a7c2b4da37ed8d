//! Writes the conclusion about which of two bots is stronger, or about how many more games are
//! needed to tell.

use crate::base::text::count_with_noun;
use crate::game::opening::distinct_random_opening_count;
use crate::report::wording::REPEATED_GAMES_ADVICE;
use crate::results::standings::HeadToHeadResult;
use crate::store::openings::OpeningSource;
use crate::store::{Manifest, Run};

/// Returns a sentence that says which of two bots is stronger, or that the result is too close to
/// call. Returns `None` until the bots have finished a pair of games.
pub fn describe_which_bot_is_stronger(
    run: &Run,
    head_to_head: &HeadToHeadResult,
) -> Option<String> {
    let figures = head_to_head.score_stats;
    let estimate = figures.score_interval?;
    let score = figures.score?;
    let [bot, opponent] =
        [head_to_head.bot, head_to_head.opponent].map(|bot| &run.manifest.bots[bot].name);
    let (ahead, behind, least, most) = if score >= 0.5 {
        (bot, opponent, figures.elo_low, figures.elo_high)
    } else {
        (opponent, bot, figures.elo_high, figures.elo_low)
    };
    if figures.forfeits.max(figures.forfeit_wins) == figures.games {
        return Some(format!(
            "{behind} forfeited all {games} of its games against {ahead}, so those games do not \
             show how well it plays. Run `referee check` on {behind} to find out why it forfeits.",
            games = figures.games
        ));
    }
    if head_to_head.has_played_identically {
        return Some(describe_identical_play(&run.manifest, head_to_head));
    }
    let forfeits = describe_forfeits(&run.manifest, head_to_head);
    if estimate.is_significant() {
        let size = match [figures.elo, least, most].map(|elo| elo.map(f64::abs)) {
            [Some(elo), Some(least), Some(most)] => {
                format!("by about {elo:.0} Elo (95% interval: {least:.0} to {most:.0})")
            }
            [_, least, _] => format!("by at least {:.0} Elo, having won every game", least?),
        };
        return Some(format!("{ahead} is stronger than {behind} {size}.{forfeits}"));
    }
    let lead = format!("{ahead} scored {:.1}%", 100.0 * score.max(1.0 - score));
    let outlook =
        describe_games_needed_to_decide(run, head_to_head, &lead, estimate.pairs_for_significance);
    Some(format!("{bot} against {opponent} is too close to call: {outlook}{forfeits}"))
}

/// Returns the conclusion for two bots that made the same moves in every pair of games.
pub fn describe_identical_play(manifest: &Manifest, head_to_head: &HeadToHeadResult) -> String {
    let [bot, opponent] =
        [head_to_head.bot, head_to_head.opponent].map(|bot| &manifest.bots[bot].name);
    format!(
        "{bot} and {opponent} made the same moves in every pair of games, so these games cannot \
         tell them apart. To compare their speed and how many positions they search, give both to \
         `referee bench`."
    )
}

/// Says how many more rounds or openings would decide a close result, or why more rounds will not
/// help. `to_settle` is the number of independent pairs of games needed.
fn describe_games_needed_to_decide(
    run: &Run,
    head_to_head: &HeadToHeadResult,
    lead: &str,
    to_settle: Option<f64>,
) -> String {
    let HeadToHeadResult { pairs, repeated_openings, .. } = head_to_head;
    let is_stuck = repeated_openings.within_opening_correlation(pairs) == Some(1.0)
        && head_to_head.has_mostly_duplicate_games();
    if is_stuck || repeated_openings.are_openings_used_up(pairs) {
        return format!(
            "{}, so more rounds will not help. {REPEATED_GAMES_ADVICE}",
            why_more_rounds_cannot_help(head_to_head)
        );
    }
    let Some(wanted) = to_settle else {
        return "the two bots have exactly equal scores so far.".to_owned();
    };
    let listed =
        distinct_opening_count(run).unwrap_or(repeated_openings.distinct_opening_count(pairs));
    match repeated_openings.pairs_for_effective_sample_size(pairs, wanted, listed) {
        Some(needed) => {
            let more = count_with_noun(
                ceil_to_two_significant_digits(needed - pairs.total() as f64),
                "more round",
            );
            format!("{lead}, and about {more} would show whether a lead of that size is real.")
        }
        None => format!(
            "{lead}. Confirming a lead of that size takes about {} different openings, and this run has {listed}. {REPEATED_GAMES_ADVICE}",
            ceil_to_two_significant_digits(wanted.max(listed as f64 + 1.0))
        ),
    }
}

/// Returns a phrase that says why more rounds between two bots would add no information.
pub fn why_more_rounds_cannot_help(head_to_head: &HeadToHeadResult) -> String {
    if head_to_head.has_mostly_duplicate_games() {
        return "most pairs of games repeat earlier ones".to_owned();
    }
    let openings = count_with_noun(
        head_to_head.repeated_openings.distinct_opening_count(&head_to_head.pairs),
        "opening",
    );
    format!("playing the same {openings} again gives no new information")
}

/// Returns how many different openings the run has before they repeat, or `None` if its list of
/// openings cannot be read.
pub fn distinct_opening_count(run: &Run) -> Option<u64> {
    let settings = &run.manifest.settings;
    match settings.openings {
        OpeningSource::Seeded { plies } => {
            Some(distinct_random_opening_count(settings.conditions.size, plies))
        }
        // An imported openings file is normally stored without duplicates, so its openings only
        // need counting. A run begun in version 1 of the run folder's format kept the duplicates,
        // so the next arm loads that run's openings and removes the duplicates first.
        OpeningSource::File { .. } if !run.manifest.was_created_in_storage_format_1() => {
            settings.openings.stored_opening_count(&run.folder)
        }
        OpeningSource::File { .. } | OpeningSource::Balanced { .. } => {
            Some(run.load_opening_book().ok()?.deduplicate().0.opening_count())
        }
    }
}

/// Returns a sentence for each of two bots that forfeited games against the other. Each sentence
/// starts with a space.
pub fn describe_forfeits(manifest: &Manifest, head_to_head: &HeadToHeadResult) -> String {
    let figures = head_to_head.score_stats;
    let sides =
        [(head_to_head.bot, figures.forfeits), (head_to_head.opponent, figures.forfeit_wins)];
    let lost = sides.into_iter().filter(|&(_, count)| count > 0);
    lost.map(|(bot, count)| {
        let advice = if 2 * count > figures.games {
            " Run `referee check` on that bot to find out why."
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
fn ceil_to_two_significant_digits(value: f64) -> u64 {
    let whole = (value.ceil() as u64).max(1);
    whole.next_multiple_of(10u64.pow(whole.ilog10().saturating_sub(1)))
}
