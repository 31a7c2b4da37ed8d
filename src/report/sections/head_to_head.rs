//! Shows how the bots scored against each other, and how their scores changed over the rounds.

use std::collections::BTreeMap;

use super::standings::add_score_columns;
use crate::bots::BotProgram;
use crate::engine::builtin::Builtin;
use crate::game::BotId;
use crate::othello::Size;
use crate::report::cards::{Card, CardContent, HeatMapCell};
use crate::report::chart::{Chart, ChartColor, Series};
use crate::report::number_format::{format_percent, format_signed};
use crate::report::overview::RunOverview;
use crate::report::sheet::{DataSheet, SheetValue};
use crate::report::table::{Cell, Table};
use crate::report::wording::{
    LIKELIHOOD_OF_SUPERIORITY_NOTE, format_elo_interval, format_wins_draws_losses,
};
use crate::results::standings::{HeadToHeadResult, Rankings, RunTally};
use crate::stats::score_interval::ScoreInterval;

/// The most bots for which the page shows head-to-head results.
const MAX_BOTS_SHOWN: usize = 40;

/// The most bots that fit in a half-width card. With more, the card takes the page's whole width.
const MAX_BOTS_IN_NARROW_CARD: usize = 8;

/// Returns the contents of `pairings.csv`, which has each bot's results against each opponent.
pub fn build_pairings_csv<'a>(overview: &'a RunOverview) -> DataSheet<'a> {
    let sheet = DataSheet::builder(|| overview.rankings.head_to_heads_from_both_sides())
        .column("bot", |met| overview.bot_name(met.bot))
        .column("opponent", |met| overview.bot_name(met.opponent));
    add_score_columns(sheet, |met| &met.score_stats)
        .column("los", |met| SheetValue::decimal(met.likelihood_of_superiority(), 6))
        .column("forfeits", |met| met.score_stats.forfeits)
        .column("forfeit_wins", |met| met.score_stats.forfeit_wins)
        .column("distinct_games", |met| met.distinct_games)
        .build("pairings")
}

/// Returns whether the run has few enough bots for half-width cards.
pub fn fits_narrow_card(overview: &RunOverview) -> bool {
    overview.rankings.standings.len() <= MAX_BOTS_IN_NARROW_CARD
}

/// Returns the highest-ranked bots, up to the number that the page compares.
fn top_bots(overview: &RunOverview) -> impl Iterator<Item = BotId> {
    overview.rankings.standings.iter().take(MAX_BOTS_SHOWN).map(|standing| standing.bot)
}

/// Returns the results of `bot` against `opponent`, or `None` if they have played no games.
fn head_to_head_if_played(
    overview: &RunOverview,
    bot: BotId,
    opponent: BotId,
) -> Option<HeadToHeadResult> {
    overview
        .rankings
        .head_to_head(bot, opponent)
        .filter(|head_to_head| head_to_head.score_stats.games > 0)
}

/// Returns the URL fragment that opens the page's list of games between two bots.
pub fn games_list_url_fragment(bot: BotId, opponent: BotId) -> String {
    format!("bot-{}-{}", bot.0, opponent.0)
}

/// Returns a sentence that says that only the top bots are shown, or an empty string if all bots
/// are shown.
fn omitted_bots_note(overview: &RunOverview) -> String {
    if overview.rankings.standings.len() > MAX_BOTS_SHOWN {
        format!(" Only the first {MAX_BOTS_SHOWN} bots are shown. pairings.csv has all of them.")
    } else {
        String::new()
    }
}

/// Returns the card with a coloured grid of each top bot's score against each other top bot.
pub fn build_heat_map_card(overview: &RunOverview) -> Card {
    let heat = |HeadToHeadResult { bot, opponent, score_stats, .. }| {
        let record = format_wins_draws_losses(&score_stats);
        Some(HeatMapCell {
            percent: format!("{:.0}", 100.0 * score_stats.score?),
            is_clear: score_stats.score_interval.is_some_and(|estimate| estimate.is_significant()),
            record: format!("{record}, Elo {}", format_elo_interval(&score_stats)),
            link: games_list_url_fragment(bot, opponent),
        })
    };
    let row = |bot| {
        let cells = top_bots(overview)
            .map(|opponent| head_to_head_if_played(overview, bot, opponent).and_then(heat));
        (overview.bot_name(bot), cells.collect())
    };
    let note = "Each cell is the score of the row's bot against the column's bot, in percent. Bold means that the difference is too large to be luck. Click a cell to see its games.";
    Card::new("head-to-head", "Head to head")
        .with_note(note.to_owned() + &omitted_bots_note(overview))
        .half_width_if(fits_narrow_card(overview))
        .with_content(CardContent::HeatMap(top_bots(overview).map(row).collect()))
}

/// Returns the card in which the reader picks a bot from a menu to see its charts and its
/// opponents.
pub fn bot_details_card(overview: &RunOverview) -> Card {
    let item = |bot| (overview.bot_name(bot), bot_details_content(overview, bot).into());
    let mut played = Vec::from_iter(overview.standings_of_bots_that_played().map(|own| own.bot));
    // The built-in `level:N` bots go last in the menu, because they play only so that other bots
    // can be rated.
    played.sort_by_key(|&bot| {
        matches!(overview.run.manifest.bots[bot].program, BotProgram::Builtin(Builtin::Level(_)))
    });
    let played = played.into_iter().take(MAX_BOTS_SHOWN);
    Card::new("bot-by-bot", "Bot by bot")
        .with_note(LIKELIHOOD_OF_SUPERIORITY_NOTE.to_owned() + &omitted_bots_note(overview))
        .with_content(CardContent::Choice { label: "Bot", items: played.map(item).collect() })
}

/// Returns one bot's charts, and the table of its results against each opponent.
pub fn bot_details_content(overview: &RunOverview, bot: BotId) -> [CardContent; 2] {
    let size = overview.run.manifest.settings.conditions.size;
    let charts = [
        cumulative_score_chart(&overview.rankings, bot),
        disc_margin_histogram(overview.rankings.tally, bot, size),
    ];
    [CardContent::Row(charts.map(CardContent::from).into()), opponents_table(overview, bot).into()]
}

fn opponents_table(overview: &RunOverview, bot: BotId) -> Table {
    let meetings =
        overview.standings().filter_map(|other| head_to_head_if_played(overview, bot, other.bot));
    Table::builder(meetings.take(MAX_BOTS_SHOWN))
        .left_aligned_column("Against", |met| overview.bot_name_table_cell(met.opponent))
        .right_aligned_column("Score", |met| format_percent(met.score_stats.score))
        .right_aligned_column("Elo", |met| format_signed(met.score_stats.elo, 0))
        .right_aligned_column("95% interval", |met| format_elo_interval(&met.score_stats))
        .right_aligned_column("W-D-L", |met| format_wins_draws_losses(&met.score_stats))
        .right_aligned_column("LOS", |met| format_percent(met.likelihood_of_superiority()))
        .right_aligned_column("", |met| Cell::Link {
            text: "Games".into(),
            to: games_list_url_fragment(bot, met.opponent),
        })
        .build()
        .wrap_rows_after_column(3)
}

/// Returns a chart of a bot's cumulative score after each round, with its 95% confidence interval.
fn cumulative_score_chart(rankings: &Rankings, bot: BotId) -> Chart {
    let points = rankings.cumulative_results_by_round(bot).filter_map(|(round, pairs)| {
        let score = pairs.score_mean_and_variance()?.mean;
        let ScoreInterval { low, high, .. } = ScoreInterval::new(score, &pairs)?;
        let [score, low, high] = [score, low, high].map(|share| (share * 1e3).round() / 10.0);
        Some([round.min(rankings.tally.last_round_played) as f64, score, low, high])
    });
    Chart {
        title: "Score so far, with its 95% interval".into(),
        across: "round",
        unit: "%",
        reach: vec![45.0, 55.0],
        levels: vec![(50.0, String::new(), ChartColor::Faint)],
        series: vec![Series::line_with_shaded_interval(points)],
        ..Chart::default()
    }
}

/// Returns a histogram of the disc margins by which a bot won or lost its finished games.
fn disc_margin_histogram(tally: &RunTally, bot: BotId, size: Size) -> Chart {
    let width = if size == Size::Eight { 4 } else { 2 };
    let mut bins = BTreeMap::<i8, u64>::new();
    for (&margin, &games) in &tally.bots[bot].games_by_margin {
        // The margin is rounded away from zero, so that only draws fall in the middle bin.
        let bin = margin.signum() * ((margin.abs() + width - 1) / width * width);
        *bins.entry(bin).or_default() += games;
    }
    let bars = |(sign, name, tone): (i8, &str, ChartColor)| {
        let own = bins.iter().filter(|(bin, _)| bin.signum() == sign);
        Series {
            name: name.into(),
            bar_width: Some(width.into()),
            tone: Some(tone),
            ..Series::line(own.map(|(&bin, &games)| [bin.into(), games as f64]))
        }
    };
    let kinds = [
        (-1, "lost", ChartColor::Bad),
        (0, "drawn", ChartColor::Faint),
        (1, "won", ChartColor::Good),
    ];
    Chart {
        title: "Finished games".into(),
        across: "final lead in discs",
        reach: vec![0.0],
        series: kinds.map(bars).into(),
        ..Chart::default()
    }
}
