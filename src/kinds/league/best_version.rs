//! Finds each bot's best version in a league, and says whether it is significantly stronger than
//! the newest version.

use serde_json::Value;

use super::schedule::{LeagueState, VersionStatus};
use super::settings::BotVersionHistory;
use crate::bots::BotProgram;
use crate::game::BotId;
use crate::report::RunOverview;
use crate::stats::rating::is_top_rating_significantly_higher;

/// The most bots that get a sentence about their best version.
const MAX_BEST_VERSIONS_DESCRIBED: usize = 5;

/// Returns the versions of one bot that have a rating and are not retired, oldest first.
fn rated_versions(state: &LeagueState, line: &BotVersionHistory) -> Vec<BotId> {
    let plays = |&&bot: &&BotId| {
        state.ratings[bot].is_some() && state.statuses[bot] != VersionStatus::Retired
    };
    line.versions.iter().filter(plays).copied().collect()
}

/// Returns the bot with the highest rating among `bots`.
fn highest_rated_bot(state: &LeagueState, bots: impl IntoIterator<Item = BotId>) -> Option<BotId> {
    let elo = |bot: BotId| state.ratings[bot].map_or(f64::MIN, |it| it.elo);
    bots.into_iter().max_by(|&one, &other| elo(one).total_cmp(&elo(other)))
}

/// Returns a version's name, followed by its label if it has one.
pub fn name_with_version_label(overview: &RunOverview, bot: BotId) -> String {
    overview.run.manifest.bots[bot].name_with_version_label()
}

/// Returns a sentence about the best version of each bot that has several versions, starting with
/// the strongest bot.
pub fn describe_best_versions(overview: &RunOverview, state: &LeagueState) -> Vec<String> {
    let sentence = |best: BotId| {
        let line = state.league.lines.iter().find(|line| line.versions.contains(&best))?;
        let versions = rated_versions(state, line);
        if versions.len() < 2 || highest_rated_bot(state, versions.iter().copied()) != Some(best) {
            return None;
        }
        let newest = versions[versions.len() - 1];
        let rival = if newest == best {
            highest_rated_bot(state, versions[..versions.len() - 1].iter().copied())?
        } else {
            newest
        };
        let [ahead, behind] = [state.ratings[best]?, state.ratings[rival]?];
        let [name, rivals_name] = [best, rival].map(|bot| name_with_version_label(overview, bot));
        let significance = if is_top_rating_significantly_higher(ahead, behind, versions.len()) {
            "The difference in rating is too large to be luck."
        } else {
            "The difference in rating may be luck."
        };
        let gap = ahead.elo - behind.elo;
        Some(match newest == best {
            true => format!(
                "The best version of {bot} is its newest, {name}, which is rated {gap:.0} Elo \
                 above the next best, {rivals_name}. {significance}",
                bot = line.name
            ),
            false => format!(
                "The best version of {bot} is {name}. The newest version, {rivals_name}, is rated \
                 {gap:.0} Elo lower. {significance}",
                bot = line.name
            ),
        })
    };
    overview
        .standings()
        .filter_map(|own| sentence(own.bot))
        .take(MAX_BEST_VERSIONS_DESCRIBED)
        .collect()
}

/// Returns the league's best version for the output of `--json`. Checkpoints are preferred to other
/// versions, and built-in bots count only if there is nothing else.
pub fn best_version_json(overview: &RunOverview, state: &LeagueState) -> Value {
    let bots = &overview.run.manifest.bots;
    let all =
        Vec::from_iter(state.league.lines.iter().flat_map(|line| rated_versions(state, line)));
    let kind = |&id: &BotId| {
        (bots[id].checkpoint.is_some(), !matches!(bots[id].program, BotProgram::Builtin(_)))
    };
    let wanted = all.iter().map(kind).max();
    let best = highest_rated_bot(state, all.iter().filter(|id| Some(kind(id)) == wanted).copied());
    let Some(best) = best else { return Value::Null };
    let bot = &bots[best];
    let path =
        bot.checkpoint.as_ref().filter(|_| !bot.is_anonymous()).map(|it| it.path.to_string_lossy());
    let elo = state.ratings[best].map(|it| it.elo);
    serde_json::json!({"bot": bot.name, "label": bot.version_label(), "path": path, "elo": elo})
}
