//! Shows the results of a Swiss or knockout tournament.

use anyhow::Result;

use super::match_display;
use super::matches::{ContestResults, ContestStanding, Match, MatchDecidingFactor};
use super::settings::{ContestFormat, ContestSettings};
use crate::base::text::count_with_noun;
use crate::report::sections::standings;
use crate::report::wording::{format_wins_draws_losses, join_names, leader_losing_matchup_warning};
use crate::report::{
    Card, CardContent, DataSheet, DocumentBlock, RunOverview, RunResultsForReport,
    RunSpecificReportParts, SheetValue, Table, TableBuilder, format_percent,
};
use crate::results::standings::{Rankings, RunTally, Standing};
use crate::store::Manifest;

/// The most matches that the terminal lists. For a larger tournament, it lists only the last ones.
const MAX_LISTED_MATCHES: usize = 15;

/// Returns the line that gives the tournament's format, its number of stages and the length of a
/// match.
pub fn describe_schedule(manifest: &Manifest, contest: &ContestSettings) -> String {
    let system = match contest.system {
        ContestFormat::Swiss { .. } => "Swiss",
        ContestFormat::Knockout => "Knockout",
    };
    let rounds = manifest.settings.rounds.unwrap_or(1);
    format!(
        "{system} tournament in {}. Each match between two bots is {} x 2 colours = {} games",
        count_with_noun(contest.stage_count(), "stage"),
        count_with_noun(rounds, "round"),
        2 * rounds
    )
}

impl RunResultsForReport for ContestResults {
    fn rankings<'a>(&self, tally: &'a RunTally) -> Result<Rankings<'a>> {
        let mut rankings = Rankings::new(tally)?;
        rankings.override_ranks(&Vec::from_iter(
            self.standings.iter().map(|place| (place.bot, place.rank)),
        ));
        Ok(rankings)
    }

    fn build_report_parts<'a>(
        &'a self,
        overview: &'a RunOverview,
    ) -> Result<RunSpecificReportParts<'a>> {
        let is_swiss = self.format != ContestFormat::Knockout;
        let title = format!(
            "A {} tournament of {} bots",
            if is_swiss { "Swiss" } else { "knockout" },
            self.standings.len()
        );
        let mut report = RunSpecificReportParts::new(
            overview,
            title,
            describe_tournament_winner(overview, self),
        );
        report.standings_columns = report
            .standings_columns
            .column("points", |own| {
                SheetValue::decimal(Some(self.contest_standing_of(own).points), 1)
            })
            .column("buchholz", |own| {
                SheetValue::decimal(self.contest_standing_of(own).buchholz, 1)
            })
            .column("discs", |own| self.contest_standing_of(own).discs)
            .column("seed", |own| self.contest_standing_of(own).seed);
        let on_page = ranking_table_builder(overview, self)
            .build()
            .with_capitalized_titles()
            .wrap_rows_after_column(3);
        let matches = |title| {
            Card::new("matches", title)
                .with_note("Click a match to see its games.")
                .with_content(CardContent::Bracket {})
        };
        let cards = if is_swiss {
            let card = Card::new("places", "Swiss table").with_note(
                "A bot gets 1 point for winning a match, ½ for a draw and 0 for a loss. Bots with \
                 equal points are ranked by Buchholz (the sum of their opponents' points), then by \
                 their total discs, then by seed (their place in the starting order).",
            );
            [card.with_content(on_page), matches("Matches")]
        } else {
            [matches("Bracket"), Card::new("places", "Places").with_content(on_page)]
        };
        let printed = ranking_table_builder(overview, self)
            .right_aligned_column("games W-D-L", |own| format_wins_draws_losses(&own.score_stats))
            .right_aligned_column("score", |own| format_percent(own.score_stats.score));
        let scale = format!(
            "The ranks come from the tournament's matches, not from Elo. {}",
            standings::RELATIVE_ELO_NOTE
        );
        report.blocks.extend(cards.map(DocumentBlock::Card));
        report.blocks.extend([
            DocumentBlock::Card(standings::build_standings_card(overview, &scale, |_| "")),
            DocumentBlock::Table(last_matches_table(overview, self)),
            DocumentBlock::Paragraph(describe_rematches(overview, self)),
            DocumentBlock::Table(printed.build()),
            DocumentBlock::CsvOnlySheet(matches_csv_table(overview, self)),
        ]);
        report.matches = match_display::bracket_matches_to_display(overview, self);
        Ok(report)
    }

    fn pairings_reveal_seeding(&self) -> bool {
        true
    }
}

impl ContestResults {
    fn contest_standing_of(&self, own: &Standing) -> ContestStanding {
        self.standings.iter().find(|place| place.bot == own.bot).copied().unwrap_or_default()
    }
}

/// Starts building the table of the bots' ranks, with the columns that the page and the terminal
/// both show.
fn ranking_table_builder(overview: &RunOverview, sheet: &ContestResults) -> TableBuilder<Standing> {
    let is_swiss = sheet.format != ContestFormat::Knockout;
    let buchholz = |own: &Standing| sheet.contest_standing_of(own).buchholz.unwrap_or_default();
    Table::builder(overview.standings())
        .right_aligned_column("#", |own| own.rank)
        .left_aligned_column("bot", |own| overview.bot_name_table_cell(own.bot))
        .right_aligned_column(if is_swiss { "points" } else { "matches won" }, |own| {
            sheet.contest_standing_of(own).points
        })
        .add_columns_if(is_swiss, |table| table.right_aligned_column("Buchholz", buchholz))
        .right_aligned_column("discs", |own| sheet.contest_standing_of(own).discs)
        .right_aligned_column("seed", |own| sheet.contest_standing_of(own).seed)
}

fn decided_matches(sheet: &ContestResults) -> impl Iterator<Item = &Match> {
    sheet.matches.iter().filter(|played| played.decided_by.is_some())
}

/// Returns the contents of `matches.csv`, which has a row for each decided match.
fn matches_csv_table<'a>(overview: &'a RunOverview, sheet: &'a ContestResults) -> DataSheet<'a> {
    DataSheet::builder(|| decided_matches(sheet))
        .column("stage", |played| played.stage)
        .column("bot", |played| overview.bot_name(played.bots[0]))
        .column("opponent", |played| overview.bot_name(played.bots[1]))
        .column("games", |played| played.games.len())
        .column("points", |played| SheetValue::decimal(Some(played.points()[0]), 1))
        .column("opponent_points", |played| SheetValue::decimal(Some(played.points()[1]), 1))
        .column("discs", |played| played.discs[0])
        .column("opponent_discs", |played| played.discs[1])
        .column("winner", |played| played.winner.map(|bot| overview.bot_name(bot)))
        .column("decided_by", |played| match played.decided_by {
            Some(MatchDecidingFactor::Discs) => "discs",
            Some(MatchDecidingFactor::Seeding) => "seeding",
            Some(MatchDecidingFactor::Games) | None => "games",
        })
        .build("matches")
}

/// Returns the terminal's table of the most recently decided matches.
fn last_matches_table(overview: &RunOverview, sheet: &ContestResults) -> Table {
    let left_out = decided_matches(sheet).count().saturating_sub(MAX_LISTED_MATCHES);
    let scope = match left_out {
        0 => "Matches".to_owned(),
        _ => format!("The last {MAX_LISTED_MATCHES} matches"),
    };
    Table::builder(decided_matches(sheet).skip(left_out))
        .right_aligned_column("stage", |played| played.stage)
        .left_aligned_column("match", |played| {
            played.bots.map(|bot| overview.bot_name(bot)).join(" vs ")
        })
        .right_aligned_column("points", |played| {
            played.points().map(|points| points.to_string()).join("-")
        })
        .left_aligned_column("winner", |played| {
            let winner = played.winner.map_or("-".into(), |bot| overview.bot_name(bot));
            let [own, other] = played.discs;
            match played.decided_by {
                Some(MatchDecidingFactor::Discs) => {
                    let (most, fewest) = (own.max(other), own.min(other));
                    format!("{winner}, with more discs ({most} to {fewest})")
                }
                Some(MatchDecidingFactor::Seeding) => format!("{winner}, on seeding"),
                Some(MatchDecidingFactor::Games) | None => winner,
            }
        })
        .build()
        .with_caption(&format!("{scope} (matches.csv has all of them)"))
}

/// Returns a sentence that lists the matches between bots that had already met, or an empty string
/// if there were none.
fn describe_rematches(overview: &RunOverview, sheet: &ContestResults) -> String {
    let named = |played: &Match| {
        let [one, other] = played.bots.map(|bot| overview.bot_name(bot));
        format!("{one} against {other} in stage {}", played.stage)
    };
    let all = Vec::from_iter(sheet.matches.iter().filter(|played| played.is_rematch).map(named));
    match &all[..] {
        [] => String::new(),
        _ => format!(
            "A rematch could not be avoided, so these bots met again: {}.",
            join_names(&Vec::from_iter(all.iter().map(String::as_str)))
        ),
    }
}

/// Returns the conclusion that names the tournament's winner. It says separately whether the winner
/// is shown to be stronger, because a tournament can be won by luck in a few games.
fn describe_tournament_winner(overview: &RunOverview, sheet: &ContestResults) -> String {
    let [first, second] = [0, 1].map(|place| sheet.standings[place]);
    // In a knockout, the runner-up is the loser of the final. That may not be the second bot in the
    // standings, because a bot whose program never started is ranked last even if it reached the
    // final.
    let the_final = sheet.matches.last().filter(|_| sheet.format == ContestFormat::Knockout);
    let finalist = the_final.and_then(|it| it.bots.into_iter().find(|&bot| bot != first.bot));
    let second_bot = finalist.unwrap_or(second.bot);
    let [winner, runner_up] =
        [first.bot, second_bot].map(|bot| &overview.run.manifest.bots[bot].name);
    if !overview.is_complete {
        let stage = sheet.matches.last().map_or(1, |played| played.stage);
        return format!(
            "Stage {stage} of {} is not over yet, so the tournament has no winner so far.",
            sheet.stage_count
        );
    }
    let victory = match sheet.format {
        ContestFormat::Swiss { .. } if first.points == second.points => {
            let level = sheet.standings[1..].iter().filter(|place| place.points == first.points);
            let level = level.map(|place| overview.run.manifest.bots[place.bot].name.as_str());
            format!(
                "{winner} wins the Swiss tournament on tie-breaks, after tying with {} at {}.",
                join_names(&Vec::from_iter(level)),
                count_with_noun(first.points, "point")
            )
        }
        ContestFormat::Swiss { .. } => {
            format!(
                "{winner} wins the Swiss tournament with {}, ahead of {runner_up}.",
                count_with_noun(first.points, "point")
            )
        }
        ContestFormat::Knockout if first.rank == second.rank => {
            return "The knockout tournament has no winner, because none of its bots \
                started. To see why a bot does not start, run `referee check` on it."
                .to_owned();
        }
        ContestFormat::Knockout => {
            format!("{winner} wins the knockout tournament, beating {runner_up} in the final.")
        }
    };
    let upset = leader_losing_matchup_warning(overview, first.bot);
    let head_to_head = overview.rankings.head_to_head(first.bot, second_bot);
    let strength = match head_to_head.and_then(|head_to_head| {
        Some((head_to_head.score_stats, head_to_head.score_stats.score_interval?))
    }) {
        Some((figures, _)) if figures.forfeit_wins > 0 => {
            format!(
                "{runner_up} forfeited {} of their {} games.",
                figures.forfeit_wins, figures.games
            )
        }
        Some((_, estimate)) if estimate.low > 0.5 => {
            format!("Their games show that {winner} is stronger than {runner_up}.")
        }
        Some((_, estimate)) if estimate.high < 0.5 => {
            return format!("{victory}{upset}");
        }
        _ => {
            format!("The games are too few to show whether {winner} plays better than {runner_up}.")
        }
    };
    format!("{victory} {strength}{upset}")
}
