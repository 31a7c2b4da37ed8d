//! Writes the conclusion of a round robin, which is the last thing that the run prints.

mod comparison;
mod sequential;

use super::settings::RoundRobinSettings;
use crate::report::RunOverview;
use crate::report::wording::leader_losing_matchup_warning;
use crate::results::standings::HeadToHeadResult;

/// Returns the conclusion of a round robin: the verdict of its sequential test, or else which bot
/// is strongest.
pub fn describe_round_robin_result(overview: &RunOverview, plain: &RoundRobinSettings) -> String {
    if plain.sprt.is_some() && plain.shard.is_some() {
        let advice = "One shard (a part of the run, played with --shard) cannot decide the test \
            alone. Join the shards with `referee merge` to get the verdict.";
        return advice.to_owned();
    }
    let sentence = match &overview.rankings.tally.sequential_test {
        Some(test) => sequential::describe_sprt_verdict(overview, test),
        None if overview.run.manifest.bots.len() == 2 => describe_top_two_matchup(overview),
        None if plain.gauntlet => describe_gauntlet(overview),
        None => describe_leader(overview),
    };
    sentence.unwrap_or_else(|| "Too few games have been played to compare the bots.".to_owned())
}

/// Returns a sentence that compares the two highest-ranked bots by their games against each other.
fn describe_top_two_matchup(RunOverview { run, rankings, .. }: &RunOverview) -> Option<String> {
    comparison::describe_which_bot_is_stronger(
        run,
        &rankings.head_to_head(rankings.standings[0].bot, rankings.standings[1].bot)?,
    )
}

/// Returns the conclusion for three or more bots: who leads, and how the top two did against each
/// other.
fn describe_leader(overview: &RunOverview) -> Option<String> {
    let standings = &overview.rankings.standings;
    let [first, second] =
        [0, 1].map(|place| &overview.run.manifest.bots[standings[place].bot].name);
    let lead = match standings[1].rank {
        1 => format!("{first} and {second} share the lead"),
        _ => format!("{first} leads the standings, ahead of {second}"),
    };
    let head_to_head = match describe_top_two_matchup(overview) {
        Some(comparison) => format!("Head to head: {comparison}"),
        None => standings[1].score_stats.elo.map(|_| {
            "These two bots have not finished a pair of games against each \
                other."
                .to_owned()
        })?,
    };
    let leaders = standings.iter().take(2).filter(|standing| standing.rank == 1);
    let upsets: String =
        leaders.map(|leader| leader_losing_matchup_warning(overview, leader.bot)).collect();
    Some(format!("{lead}. {head_to_head}{upsets}"))
}

/// Returns the conclusion of a gauntlet: how many opponents the first bot is stronger and weaker
/// than, and its closest match.
fn describe_gauntlet(RunOverview { run, rankings, .. }: &RunOverview) -> Option<String> {
    let estimates = || {
        rankings
            .all_head_to_heads()
            .filter_map(|head_to_head| head_to_head.score_stats.score_interval)
    };
    let stronger = estimates().filter(|estimate| estimate.low > 0.5).count();
    let weaker = estimates().filter(|estimate| estimate.high < 0.5).count();
    let gap = |head_to_head: &HeadToHeadResult| {
        head_to_head.score_stats.score.map_or(1.0, |score| (score - 0.5).abs())
    };
    let closest = rankings.all_head_to_heads().min_by(|a, b| gap(a).total_cmp(&gap(b)))?;
    let closest = comparison::describe_which_bot_is_stronger(run, &closest)?;
    let bots = &run.manifest.bots;
    Some(format!(
        "{} is stronger than {stronger} of its {} opponents and weaker than {weaker}, counting only differences too large to be luck. The closest match: {closest}",
        bots[0].name,
        bots.len() - 1
    ))
}
