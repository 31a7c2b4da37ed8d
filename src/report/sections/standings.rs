//! Builds the tables that have one row for each bot: the standings, the ratings and the move times.

use crate::game::BotId;
use crate::report::cards::Card;
use crate::report::number_format::{format_decimal, format_percent, format_signed};
use crate::report::overview::RunOverview;
use crate::report::sheet::{DataSheet, SheetBuilder, SheetValue};
use crate::report::table::{Cell, Table, TableBuilder};
use crate::report::wording::{format_elo_interval, format_rating, format_wins_draws_losses};
use crate::results::standings::{ScoreStats, Standing};
use crate::stats::scale::FixedScaleRating;

/// Returns the columns that `standings.csv` has in every kind of run.
pub fn common_csv_columns<'a>(overview: &'a RunOverview) -> SheetBuilder<'a, Standing> {
    let sheet = DataSheet::builder(|| overview.standings())
        .column("rank", |own| own.rank)
        .column("bot", |own| overview.bot_name(own.bot));
    add_score_columns(sheet, |own| &own.score_stats)
        .column("disc_diff", |own| SheetValue::decimal(own.mean_disc_lead, 3))
        .column("forfeits", |own| own.score_stats.forfeits)
        .column("forfeit_wins", |own| own.score_stats.forfeit_wins)
        .column("ms_per_move", |own| SheetValue::decimal(own.ms_per_move, 3))
        .column("max_ms", |own| SheetValue::decimal(own.max_ms, 3))
        .column("rating", |own| {
            SheetValue::decimal(rating_and_bounds(own.fixed_scale_rating)[0], 6)
        })
        .column("rating_low", |own| {
            SheetValue::decimal(rating_and_bounds(own.fixed_scale_rating)[1], 6)
        })
        .column("rating_high", |own| {
            SheetValue::decimal(rating_and_bounds(own.fixed_scale_rating)[2], 6)
        })
}

/// Returns the contents of `standings.csv`: the given `columns`, and then `rating_board`, the board
/// size to which the rating applies. That column is last so that the other columns keep the
/// positions that earlier releases gave them.
pub fn build_standings_csv<'a>(
    overview: &'a RunOverview,
    columns: SheetBuilder<'a, Standing>,
) -> DataSheet<'a> {
    let board = |own: &Standing| own.fixed_scale_rating.map(|_| overview.board_size().to_string());
    columns.column("rating_board", board).build("standings")
}

/// Adds the columns that `standings.csv` and `pairings.csv` both have.
pub fn add_score_columns<'a, Row: 'a>(
    sheet: SheetBuilder<'a, Row>,
    of: fn(&Row) -> &ScoreStats,
) -> SheetBuilder<'a, Row> {
    let win_rate = |it: &ScoreStats| it.score.map(|_| it.wins as f64 / it.games as f64);
    sheet
        .column("games", move |row| of(row).games)
        .column("wins", move |row| of(row).wins)
        .column("draws", move |row| of(row).draws)
        .column("losses", move |row| of(row).losses)
        .column("win_rate", move |row| SheetValue::decimal(win_rate(of(row)), 6))
        .column("score", move |row| SheetValue::decimal(of(row).score, 6))
        .column("score_low", move |row| {
            SheetValue::decimal(of(row).score_interval.map(|it| it.low), 6)
        })
        .column("score_high", move |row| {
            SheetValue::decimal(of(row).score_interval.map(|it| it.high), 6)
        })
        .column("elo", move |row| SheetValue::decimal(of(row).elo, 6))
        .column("elo_low", move |row| SheetValue::decimal(of(row).elo_low, 6))
        .column("elo_high", move |row| SheetValue::decimal(of(row).elo_high, 6))
}

/// Starts building the standings table for the terminal, with the columns that most kinds of run
/// show. The Elo columns are left out if `elo_title` is `None`.
pub fn terminal_standings_table(
    overview: &RunOverview,
    rows: Vec<Standing>,
    elo_title: Option<&str>,
) -> TableBuilder<Standing> {
    let has_ratings = rows.iter().any(|own| own.fixed_scale_rating.is_some());
    let rating_title = format!("rating on {}", overview.board_size());
    Table::builder(rows)
        .right_aligned_column("#", |own| own.rank)
        .left_aligned_column("bot", |own| overview.bot_name(own.bot))
        .right_aligned_column("games", |own| own.score_stats.games)
        .right_aligned_column("W-D-L", |own| format_wins_draws_losses(&own.score_stats))
        .right_aligned_column("score", |own| format_percent(own.score_stats.score))
        .add_columns_if(elo_title.is_some(), |table| {
            table
                .right_aligned_column(elo_title.unwrap_or_default(), |own| {
                    format_signed(own.score_stats.elo, 0)
                })
                .right_aligned_column("95% interval", |own| format_elo_interval(&own.score_stats))
        })
        .add_columns_if(has_ratings, |table| {
            table.right_aligned_column(&rating_title, format_fixed_scale_rating)
        })
}

/// The note under a standings table whose Elo figures are relative to the average bot.
pub const RELATIVE_ELO_NOTE: &str = "Elo is relative to the average of all the bots, which is 0.";

/// Returns the page's card of standings. `scale` is a note on how ranks and Elo are measured, and
/// `status` returns a word, such as "retired", to show after a bot's name.
pub fn build_standings_card(
    overview: &RunOverview,
    scale: &str,
    status: impl Fn(BotId) -> &'static str,
) -> Card {
    build_standings_card_with_names(overview, scale, |bot| overview.bot_name(bot), status)
}

/// Returns the page's card of standings as [`build_standings_card`] does, but shows each bot under
/// the name that `name` returns.
pub fn build_standings_card_with_names(
    overview: &RunOverview,
    scale: &str,
    name: impl Fn(BotId) -> String,
    status: impl Fn(BotId) -> &'static str,
) -> Card {
    let bar =
        elo_interval_bar_renderer(overview.rankings.standings.iter().map(|own| &own.score_stats));
    let table = Table::builder(overview.standings())
        .right_aligned_column("#", |own| own.rank)
        .left_aligned_column("Bot", |own| Cell::NameAndStatus(name(own.bot), status(own.bot)))
        .right_aligned_column("Score", |own| format_percent(own.score_stats.score))
        .right_aligned_column("Elo", |own| format_signed(own.score_stats.elo, 0))
        .right_aligned_column("", |own| bar(&own.score_stats))
        .left_aligned_column("95% interval", |own| format_elo_interval(&own.score_stats))
        .right_aligned_column("W-D-L", |own| format_wins_draws_losses(&own.score_stats))
        .right_aligned_column("Black", |own| format_percent(own.score_as_black))
        .right_aligned_column("White", |own| format_percent(own.score_as_white))
        .right_aligned_column("Discs", |own| format_signed(own.mean_disc_lead, 1));
    let note = format!(
        "{scale} The Black and White columns show the bot's score with that colour. Discs is its average lead in discs at the end of a game. Over all games, Black scored {}.",
        format_percent(overview.rankings.tally.black_results.score())
    );
    Card::new("standings", "Standings")
        .with_note(note)
        .with_content(table.build().wrap_rows_after_column(5))
}

/// Returns the page section that rates each bot against the built-in `level:N` bots, whose ratings
/// are fixed. Returns `None` if no such bot has played.
pub fn fixed_scale_ratings_card(overview: &RunOverview) -> Option<Card> {
    overview.standings_of_bots_that_played().find(|own| own.fixed_scale_rating.is_some())?;
    let table = Table::builder(overview.standings_of_bots_that_played())
        .left_aligned_column("Bot", |own| overview.bot_name_table_cell(own.bot))
        .right_aligned_column("Rating", format_fixed_scale_rating)
        .right_aligned_column("95% interval", format_rating_interval)
        .right_aligned_column("Score", |own| format_percent(own.score_stats.score))
        .right_aligned_column("W-D-L", |own| format_wins_draws_losses(&own.score_stats));
    let card = Card::new("ratings", format!("Ratings on the fixed scale for {}", overview.board_size()))
        .with_note("The built-in levels have fixed ratings, and the bot `random` is rated 0. Each board size has its own scale.");
    Some(card.with_content(table.build().wrap_rows_after_column(2)))
}

/// Returns the card that shows each bot's mean and longest time per move.
pub fn move_times_card(overview: &RunOverview) -> Card {
    let slowest = overview.standings().filter_map(|own| own.ms_per_move).fold(1e-9, f64::max);
    let bar = |own: &Standing| {
        let to = (100.0 * own.ms_per_move.unwrap_or(0.0) / slowest) as f32;
        Cell::Bar { from: 0.0, to, point: None, zero: None }
    };
    let table = Table::builder(overview.standings_of_bots_that_played())
        .left_aligned_column("Bot", |own| overview.bot_name_table_cell(own.bot))
        .right_aligned_column("", bar)
        .right_aligned_column("Mean", |own| format_decimal(own.ms_per_move, 2))
        .right_aligned_column("Longest", |own| format_decimal(own.max_ms, 2));
    Card::new("times", "Time per move")
        .with_note("Times are in milliseconds, from the request to the bot's answer. Start-up time is not counted.")
        .with_content(table.build())
}

/// Returns a function that draws a bot's Elo confidence interval as a bar. All bars share one axis,
/// which is wide enough for every interval in `all`. The mark for 0 Elo is drawn only if 0 lies on
/// that axis.
fn elo_interval_bar_renderer<'a>(
    all: impl Iterator<Item = &'a ScoreStats>,
) -> impl Fn(&ScoreStats) -> Cell {
    let ends = all.flat_map(|figures| [figures.elo, figures.elo_low, figures.elo_high]).flatten();
    let widen = |(least, most): (f64, f64), end: f64| (least.min(end - 1.0), most.max(end + 1.0));
    let (least, most) = ends.fold((f64::INFINITY, f64::NEG_INFINITY), widen);
    let at = move |elo: f64| (5.0 + 90.0 * (elo - least) / (most - least)) as f32;
    move |figures| match figures.elo {
        Some(elo) => Cell::Bar {
            from: figures.elo_low.map_or(0.0, at),
            to: figures.elo_high.map_or(100.0, at),
            point: Some(at(elo)),
            zero: (least..=most).contains(&0.0).then(|| at(0.0)),
        },
        None => "".into(),
    }
}

/// Returns `[rating, low, high]` for a rating and its confidence interval, with `None` for each
/// part that is unknown.
fn rating_and_bounds(reading: Option<FixedScaleRating>) -> [Option<f64>; 3] {
    match reading {
        Some(FixedScaleRating::WithInterval { rating, low, high }) => [rating, low, high].map(Some),
        Some(FixedScaleRating::AtLeast(low)) => [None, Some(low), None],
        Some(FixedScaleRating::AtMost(high)) => [None, None, Some(high)],
        None => [None; 3],
    }
}

/// Formats the confidence interval of a bot's rating on the fixed scale that the built-in `level:N`
/// bots define. Returns an empty string if either end is unknown.
pub fn format_rating_interval(own: &Standing) -> String {
    match own.fixed_scale_rating {
        Some(FixedScaleRating::WithInterval { low, high, .. }) if low < high => {
            format!("{} to {}", format_rating(low), format_rating(high))
        }
        _ => String::new(),
    }
}

/// Formats a bot's rating on the fixed scale that the built-in `level:N` bots define, or writes
/// "above" or "below" a value if only a bound is known.
pub fn format_fixed_scale_rating(own: &Standing) -> String {
    match own.fixed_scale_rating {
        Some(FixedScaleRating::WithInterval { rating, .. }) => format_rating(rating),
        Some(FixedScaleRating::AtLeast(low)) => format!("above {}", format_rating(low)),
        Some(FixedScaleRating::AtMost(high)) => format!("below {}", format_rating(high)),
        None => "-".to_owned(),
    }
}
