//! Shows a league's standings, and says which bots' ratings have reached the precision that
//! `--within` asks for.

use std::collections::BTreeSet;
use std::sync::Arc;

use anyhow::Result;

use super::schedule::{LeagueState, VersionStatus};
use super::settings::{FixedRatingAnchor, LeagueSettings};
use super::{best_version, rating_chart};
use crate::base::text::count_with_noun;
use crate::game::BotId;
use crate::report::sections::standings;
use crate::report::wording::{
    REPEATED_GAMES_ADVICE, describe_game_pair_limit, join_names, leader_losing_matchup_warning,
};
use crate::report::{
    DocumentBlock, RunOverview, RunResultsForReport, RunSpecificReportParts, SheetBuilder,
};
use crate::results::standings::{Rankings, RunTally, Standing};
use crate::stats::league::{MAX_GAMES_ACROSS_ELO_GAP, RatingPrecisionStatus};
use crate::store::Manifest;

/// The most old versions of bots that the league's standings in the terminal list in full. With
/// more, the terminal lists only those near the top, and `standings.csv` has the rest.
const MAX_OLD_VERSIONS_SHOWN: usize = 20;

/// Returns the line that gives the league's size and the precision to which its bots will be rated.
pub fn describe_schedule(league: &LeagueSettings, manifest: &Manifest) -> String {
    format!(
        "A league of {bots} ({versions} in all). The bots play until each rating is known to \
         within {margin} Elo{game_limit}",
        bots = count_with_noun(league.lines.len(), "bot"),
        versions = count_with_noun(manifest.bots.len(), "version"),
        margin = league.within,
        game_limit = describe_game_pair_limit(&manifest.settings)
    )
}

impl RunResultsForReport for Arc<LeagueState> {
    fn rankings<'a>(&self, tally: &'a RunTally) -> Result<Rankings<'a>> {
        Rankings::from_ratings(tally, &self.ratings, &self.totals)
    }

    fn build_report_parts<'a>(
        &'a self,
        overview: &'a RunOverview,
    ) -> Result<RunSpecificReportParts<'a>> {
        let title = format!("A league of {}", count_with_noun(self.league.lines.len(), "bot"));
        let sentences = [
            vec![summarize_league_ratings(overview, self)],
            best_version::describe_best_versions(overview, self),
        ]
        .concat();
        let mut report = RunSpecificReportParts::new(overview, title, sentences.join("\n"));
        report.standings_columns = with_version_columns(report.standings_columns, overview, self);
        let remarks = explain_imprecise_ratings(overview, self);
        let mut notes = Vec::new();

        let others = self.statuses.iter().filter(|status| !status.is_current()).count();
        let is_shown = |own: &Standing| {
            others <= MAX_OLD_VERSIONS_SHOWN
                || self.statuses[own.bot].is_current()
                || own.rank <= MAX_OLD_VERSIONS_SHOWN / 2
        };
        if others > MAX_OLD_VERSIONS_SHOWN {
            notes.push(format!(
                "The table may leave out some of the {others} versions that are not \
                current. standings.csv lists them all."
            ));
        }
        let (mut elo_title, mut scale) = ("Elo vs field", standings::RELATIVE_ELO_NOTE.to_owned());
        if let Some(FixedRatingAnchor { bot, elo }) = self.league.anchor {
            let name = overview.bot_name(bot);
            if self.ratings[bot].is_some() {
                (elo_title, scale) = (
                    "Elo",
                    format!(
                        "The rating of {name} is fixed at {elo} Elo, \
                    and the other ratings are measured from it."
                    ),
                );
                notes.push(format!(
                    "The rating of {name} is fixed at {elo} by --anchor. The other ratings are \
                     measured from it, so their 95% intervals (margins of error) may be wider than \
                     --within asks for."
                ));
            } else {
                notes.push(format!(
                    "The ratings should be measured from {name} (set by --anchor), \
                    but that bot has no rating. They are measured from the average bot instead, \
                    which is 0."
                ));
            }
        }
        let bots = &overview.run.manifest.bots;
        let shown = overview.standings().filter(is_shown).collect();
        let table = standings::terminal_standings_table(overview, shown, Some(elo_title))
            .add_columns_if(bots.iter().any(|bot| bot.version_label().is_some()), |table| {
                table.left_aligned_column("label", |own| {
                    bots[own.bot].version_label().unwrap_or_default()
                })
            })
            .left_aligned_column("", |own| status_label(self.statuses[own.bot]));
        let with_labels =
            BotId::all(bots.len()).map(|bot| best_version::name_with_version_label(overview, bot));
        report.names_on_page = Some(with_labels.collect());
        let name = |bot| best_version::name_with_version_label(overview, bot);
        report.blocks = vec![
            DocumentBlock::Card(standings::build_standings_card_with_names(
                overview,
                &scale,
                name,
                |bot| status_label(self.statuses[bot]),
            )),
            DocumentBlock::Card(rating_chart::rating_by_version_chart_card(
                overview, self, &remarks,
            )),
            DocumentBlock::Table(table.build()),
            DocumentBlock::Paragraph([notes, remarks].concat().join("\n")),
            DocumentBlock::Json("best", best_version::best_version_json(overview, self)),
        ];
        Ok(report)
    }
}

/// Adds a league's `version`, `current`, `status` and `label` columns to `standings.csv`.
fn with_version_columns<'a>(
    standings: SheetBuilder<'a, Standing>,
    overview: &'a RunOverview,
    state: &'a LeagueState,
) -> SheetBuilder<'a, Standing> {
    let mut numbers = vec![0_u64; state.statuses.len()];
    for line in &state.league.lines {
        let in_order_of_entry = BTreeSet::from_iter(&line.versions).into_iter();
        in_order_of_entry.zip(1..).for_each(|(&bot, number)| numbers[bot] = number);
    }
    standings
        .column("version", move |own| numbers[own.bot])
        .column("current", |own| u8::from(state.statuses[own.bot].is_current()))
        .column("status", |own| match state.statuses[own.bot] {
            VersionStatus::Current(_) => "current",
            VersionStatus::CannotStart { .. } => "no_start",
            other => status_label(other),
        })
        .column("label", |own| overview.run.manifest.bots[own.bot].version_label())
}

/// Returns the words that the standings show beside a version with this status. Some are also
/// values of the `status` column in `standings.csv`.
fn status_label(state: VersionStatus) -> &'static str {
    match state {
        VersionStatus::Current(RatingPrecisionStatus::NeedsMoreGames) => "needs more games",
        VersionStatus::Current(_) => "",
        VersionStatus::Superseded => "former",
        VersionStatus::Retired => "retired",
        VersionStatus::MostlyForfeits => "broken",
        VersionStatus::CannotStart { .. } => "cannot start",
    }
}

/// Returns a remark about each bot, or group of bots, whose rating cannot reach the requested
/// precision, with the reason.
pub fn explain_imprecise_ratings(overview: &RunOverview, state: &LeagueState) -> Vec<String> {
    let name = |bot: BotId| overview.run.manifest.bots[bot].name.as_str();
    let bots = || overview.rankings.standings.iter().map(|standing| standing.bot);
    let far = bots().filter_map(|bot| {
        let VersionStatus::Current(RatingPrecisionStatus::FarFromNearestBot(nearest)) =
            state.statuses[bot]
        else {
            return None;
        };
        let is_above = state.ratings[bot]?.elo > state.ratings[nearest]?.elo;
        let (share, stronger_or_weaker) =
            if is_above { ("over 80%", "stronger") } else { ("under 20%", "weaker") };
        Some(format!(
            "{bot} scores {share} against the opponent nearest to it in strength, {opponent}. Such \
             one-sided games say little about a rating, so the league stops after \
             {MAX_GAMES_ACROSS_ELO_GAP} of them. Add a {stronger_or_weaker} opponent to rate \
             {bot} more precisely.",
            bot = name(bot),
            opponent = name(BotId(nearest))
        ))
    });
    let is_short_of_openings =
        overview.rankings.tally.pairings.iter().any(|(_, met)| met.has_used_up_its_openings());
    let cure = match is_short_of_openings {
        true => format!(
            "The openings are used up: playing them again would add little information. A league \
             cannot change its openings, so start a new league. {REPEATED_GAMES_ADVICE}"
        ),
        false => "Add a bot whose strength is between the stronger and the weaker bots.".to_owned(),
    };
    let names_with = |is_meant: fn(VersionStatus) -> bool| {
        let names: Vec<&str> =
            bots().filter(|&bot| is_meant(state.statuses[bot])).map(name).collect();
        (!names.is_empty()).then(|| join_names(&names))
    };
    let precise_within_group = names_with(|it| {
        it == VersionStatus::Current(RatingPrecisionStatus::PreciseOnlyWithinGroup)
    });
    let without_opponents =
        names_with(|it| it == VersionStatus::Current(RatingPrecisionStatus::NoUsefulOpponents));
    let forfeiting = names_with(|it| it == VersionStatus::MostlyForfeits);
    let not_starting = names_with(|it| matches!(it, VersionStatus::CannotStart { .. }));
    let groups = [
        precise_within_group.map(|names| {
            format!(
                "The league can rate {names} precisely only against bots of similar strength. The \
                 other bots are so much stronger or weaker that more games cannot measure the \
                 gap. {cure}"
            )
        }),
        without_opponents.map(|names| {
            format!(
                "More games against the available opponents would not rate {names} more \
                 precisely. {cure}"
            )
        }),
        forfeiting.map(|names| {
            format!(
                "The league leaves out {names} for forfeiting most games. Those games do not count \
                 in any bot's rating. To see why a bot forfeits, run `referee check` on it."
            )
        }),
        not_starting.map(|names| {
            format!(
                "{names} could not start, and played no more games this time. A game in which a \
                 bot did not start does not count in any rating. Run `referee check` on the bot \
                 to see the cause, or stop it from playing with --retire."
            )
        }),
    ];
    let mean = state.reference_bots.as_ref().map(|core| {
        let is_outside = |bot: &BotId| state.ratings[*bot].is_some() && !core.contains(&bot.0);
        let names: Vec<&str> = bots().filter(is_outside).map(name).collect();
        format!(
            "Each bot is compared with the league's average rating. That average leaves out \
             {left_out}, because the gap in strength to the other bots is too uncertain.",
            left_out = join_names(&names)
        )
    });
    far.chain(groups.into_iter().flatten()).chain(mean).collect()
}

/// Returns the league's conclusion: how many bots are rated precisely enough, and which bot leads.
fn summarize_league_ratings(overview: &RunOverview, state: &LeagueState) -> String {
    let manifest = &overview.run.manifest;
    let current: Vec<&Standing> = overview
        .rankings
        .standings
        .iter()
        .filter(|standing| state.statuses[standing.bot].is_current())
        .collect();
    let count = |place: RatingPrecisionStatus| {
        state.statuses.iter().filter(|&&status| status == VersionStatus::Current(place)).count()
    };
    let within = state.league.within;
    let progress = match (
        count(RatingPrecisionStatus::NeedsMoreGames),
        count(RatingPrecisionStatus::PreciseEnough),
    ) {
        (0, _) if state.old_versions_needing_games > 0 => format!(
            "More games are needed to rate {}. Run the command again to play them.",
            count_with_noun(state.old_versions_needing_games, "earlier version")
        ),
        (0, placed) if placed == current.len() => {
            format!("Every current bot is rated to within {within} Elo.")
        }
        (0, placed) => format!(
            "Ratings are known to within {within} Elo for {placed} of the {current_bots}. More \
             games would not make the other ratings that precise.",
            current_bots = count_with_noun(current.len(), "current bot")
        ),
        (wanted, _) if wanted == current.len() => format!(
            "More games are needed to rate the {}. Run the command again to play them.",
            count_with_noun(wanted, "current bot")
        ),
        (wanted, _) => format!(
            "More games are needed to rate {wanted} of the {}. Run the command again to play them.",
            count_with_noun(current.len(), "current bot")
        ),
    };
    let [first, second, ..] = current[..] else { return progress };
    let (Some(least), Some(_)) = (first.score_stats.elo_low, second.score_stats.elo) else {
        return progress;
    };
    let is_clear = second.score_stats.elo_high.is_some_and(|most| most < least);
    let top = overview.rankings.standings[0].bot;
    let [leader, runner_up] = [first, second].map(|standing| &manifest.bots[standing.bot].name);
    let mut lead = match is_clear {
        true => format!("{leader} leads, clearly ahead of {runner_up}."),
        false => format!("{leader} leads, but is not clearly ahead of {runner_up}."),
    };
    if top != first.bot {
        lead = format!(
            "{top_version} has the highest rating, but is not a current version (it was replaced \
             or retired, or it does not work). Of the current \
             versions, {lead}",
            top_version = best_version::name_with_version_label(overview, top)
        );
    }
    format!("{progress} {lead}{}", leader_losing_matchup_warning(overview, first.bot))
}
