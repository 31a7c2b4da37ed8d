//! Shows the results of `referee rate` as a table and as a sentence for each bot.

use anyhow::Result;

use super::schedule::{RatingProgress, RatingStatus};
use crate::base::text::count_with_noun;
use crate::engine::builtin::Builtin;
use crate::othello::Size;
use crate::report::sections::standings::{format_fixed_scale_rating, format_rating_interval};
use crate::report::wording::{REPEATED_GAMES_ADVICE, format_rating, format_wins_draws_losses};
use crate::report::{
    DocumentBlock, HeadToHeadDisplay, RunOverview, RunResultsForReport, RunSpecificReportParts,
    SheetValue, Table, format_percent,
};
use crate::results::analysis::{Analysis, AnalysisSettings, BotAccuracy, analyze_games};
use crate::results::standings::{Rankings, RunTally, ScoreStats, Standing, scale};
use crate::stats::scale::FixedScaleRating;

/// The most bots for which the conclusion of `referee rate` describes every bot's rating. With more
/// bots, it describes only the best bot and the bots whose rating is incomplete.
const MAX_BOTS_DESCRIBED_INDIVIDUALLY: usize = 5;

impl RunResultsForReport for RatingProgress {
    fn rankings<'a>(&self, tally: &'a RunTally) -> Result<Rankings<'a>> {
        let mut rankings = Rankings::new(tally)?;
        rankings.override_ranks(&Vec::from_iter(self.bots_by_rating.iter().copied().zip(1..)));
        Ok(rankings)
    }

    /// Returns the report of `referee rate`: a table of ratings and sentences about the bots.
    /// Nothing is added to the HTML page, which already shows the ratings whenever a built-in
    /// `level:N` bot plays.
    fn build_report_parts<'a>(
        &'a self,
        overview: &'a RunOverview,
    ) -> Result<RunSpecificReportParts<'a>> {
        let size = overview.board_size();
        let title =
            format!("Rating {} on the {size} board", count_with_noun(self.statuses.len(), "bot"));
        let perfect = perfect_move_fractions(overview)?;
        let mut report = RunSpecificReportParts::new(
            overview,
            title,
            describe_all_ratings(overview, self, &perfect),
        );
        // The HTML page has no heat map of head-to-head scores, because each bot plays only a few
        // of the built-in `level:N` bots.
        report.head_to_head_display = HeadToHeadDisplay::PerBot;
        let mut table = Table::builder(overview.standings_of_bots_that_played())
            .left_aligned_column("bot", |own| overview.bot_name(own.bot))
            .right_aligned_column("games", |own| own.score_stats.games)
            .right_aligned_column("W-D-L", |own| format_wins_draws_losses(&own.score_stats))
            .right_aligned_column("score", |own| format_percent(own.score_stats.score))
            .right_aligned_column(&format!("rating on {size}"), format_fixed_scale_rating)
            .right_aligned_column("95% interval", format_rating_interval);
        if size == Size::Four {
            table =
                table.right_aligned_column("perfect moves", |own| format_percent(perfect[own.bot]));
            let share = move |own: &Standing| SheetValue::decimal(perfect[own.bot], 6);
            report.standings_columns = report.standings_columns.column("perfect_moves", share);
        }
        report.blocks.push(DocumentBlock::Table(table.build()));
        Ok(report)
    }
}

/// Returns the fraction of each bot's moves that were perfect, indexed by bot id. The fractions are
/// computed only on a 4x4 board, and are otherwise `None`.
fn perfect_move_fractions(overview: &RunOverview) -> Result<Vec<Option<f64>>> {
    // Finding the perfect moves means solving every game, which is slow. So it is skipped for the
    // live `--watch` page, which does not show these fractions anyway.
    let is_wanted = overview.board_size() == Size::Four && !overview.is_live;
    let records = if is_wanted { overview.run.all_games()? } else { Vec::new() };
    let scope = AnalysisSettings::new(Size::Four, 0, Some(0));
    let reviews = analyze_games(&records, scope, || ());
    let analysis = Analysis::new(scope, overview.rankings.tally, &records, &reviews);
    Ok(analysis.bots.iter().map(BotAccuracy::perfect_move_share).collect())
}

/// Returns the conclusion of the run, with one line about each bot's rating.
fn describe_all_ratings(
    overview: &RunOverview,
    ratings: &RatingProgress,
    perfect: &[Option<f64>],
) -> String {
    let entered = overview
        .rankings
        .standings
        .iter()
        .filter_map(|standing| Some((standing, *ratings.statuses.get(standing.bot.0)?)));
    let is_told = |&(place, (_, progress)): &(usize, (&Standing, RatingStatus))| {
        ratings.statuses.len() <= MAX_BOTS_DESCRIBED_INDIVIDUALLY
            || place == 0
            || progress != RatingStatus::Rated
    };
    let lines = entered.enumerate().filter(is_told).map(|(_, (standing, progress))| {
        let line = describe_rating(
            &overview.bot_name(standing.bot),
            standing,
            progress,
            overview.board_size(),
        );
        match perfect[standing.bot.0] {
            None => line,
            share => format!("{line} {} of the bot's moves were perfect.", format_percent(share)),
        }
    });
    lines.collect::<Vec<_>>().join("\n")
}

/// Describes one bot's rating, where it lies among the built-in levels, and why it is incomplete,
/// if it is.
fn describe_rating(name: &str, standing: &Standing, progress: RatingStatus, size: Size) -> String {
    let ScoreStats { games, forfeits, .. } = standing.score_stats;
    if progress == RatingStatus::CannotBeRated {
        return format!(
            "{name} has no rating: it forfeited {forfeits} of its {games} games. Run `referee check` on that bot to find out why."
        );
    }
    let rating = match standing.fixed_scale_rating {
        None => return format!("{name} has no rating yet."),
        Some(FixedScaleRating::WithInterval { rating, low, high }) => format!(
            "On the {size} board, {name} is rated {elo} (95% interval: {low} to {high}), which is \
             {place_among_levels}.",
            elo = format_rating(rating),
            low = format_rating(low),
            high = format_rating(high),
            place_among_levels = describe_place_on_rating_scale(rating, size)
        ),
        Some(FixedScaleRating::AtLeast(low)) => format!(
            "On the {size} board, {name} is rated at least {elo}, so its strength is \
             {place_among_levels}.",
            elo = format_rating(low),
            place_among_levels = describe_rating_bound(low, true, size)
        ),
        Some(FixedScaleRating::AtMost(high)) => format!(
            "On the {size} board, {name} is rated at most {elo}, so its strength is \
             {place_among_levels}.",
            elo = format_rating(high),
            place_among_levels = describe_rating_bound(high, false, size)
        ),
    };
    let mut sentences = vec![rating];
    sentences.extend(match progress {
        RatingStatus::Playing => Some("The bot has more games to play.".to_owned()),
        RatingStatus::RoundLimitReached => Some(
            "The bot reached the limit set by --rounds before its rating was as precise as \
             requested. For a more precise rating, use a higher --rounds."
                .to_owned(),
        ),
        RatingStatus::OutOfOpenings => Some(format!(
            "The bot has used up the openings, so more games would not make its rating more \
             precise. {REPEATED_GAMES_ADVICE}"
        )),
        RatingStatus::Rated | RatingStatus::CannotBeRated => None,
    });
    if forfeits > 0 {
        sentences.push(format!("The bot forfeited {forfeits} of its {games} games."));
    }
    sentences.join(" ")
}

/// Describes where a one-sided bound on a rating lies among the built-in levels. `is_least` is true
/// for a lower bound.
fn describe_rating_bound(end: f64, is_least: bool, size: Size) -> String {
    let (side, end_of_scale) =
        if is_least { ("above", scale::fixed_scale_reference_bots().len()) } else { ("below", 0) };
    match count_reference_bots_at_or_below(end, size) == end_of_scale {
        true => format!("{}, off the end of the scale", describe_place_on_rating_scale(end, size)),
        false => format!(
            "still uncertain: it may be {}, or anywhere {side} that rating",
            describe_place_on_rating_scale(end, size)
        ),
    }
}

/// Counts the built-in bots with fixed ratings (`random` and each `level:N`) whose rating is at
/// most `rating`.
fn count_reference_bots_at_or_below(rating: f64, size: Size) -> usize {
    scale::fixed_scale_reference_bots()
        .partition_point(|level| level.rating(size).is_some_and(|own| own <= rating))
}

/// Describes where a rating lies among the built-in levels, such as "between level 3 and level 4".
fn describe_place_on_rating_scale(rating: f64, size: Size) -> String {
    let levels = scale::fixed_scale_reference_bots();
    let below = count_reference_bots_at_or_below(rating, size);
    let name = |level: Builtin| level.to_string().replace(':', " ");
    match (below.checked_sub(1).map(|place| levels[place]), levels.get(below)) {
        (Some(lower), Some(&upper)) => format!("between {} and {}", name(lower), name(upper)),
        (Some(top), None) => format!("above {}", name(top)),
        (None, _) => format!("below {}", name(levels[0])),
    }
}
