//! Builds the tables that have one row for each bot: the standings, the ratings and the move times.

use crate::game::BotId;
use crate::report::cards::Card;
use crate::report::figure::{fixed, percent, signed};
use crate::report::overview::RunOverview;
use crate::report::sheet::{Field, Sheet, SheetBuilder};
use crate::report::table::{Cell, Table, TableBuilder};
use crate::report::wording::{interval, rating_figure, wins_draws_losses};
use crate::results::standings::{Figures, Standing};
use crate::stats::scale::Reading;

/// Returns the columns that `standings.csv` has in every kind of run.
pub fn usual_columns<'a>(overview: &'a RunOverview) -> SheetBuilder<'a, Standing> {
    let sheet = Sheet::of(|| overview.standings())
        .column("rank", |own| own.rank)
        .column("bot", |own| overview.name(own.bot));
    with_figures(sheet, |own| &own.figures)
        .column("disc_diff", |own| Field::decimal(own.disc_diff, 3))
        .column("forfeits", |own| own.figures.forfeits)
        .column("forfeit_wins", |own| own.figures.forfeit_wins)
        .column("ms_per_move", |own| Field::decimal(own.ms_per_move, 3))
        .column("max_ms", |own| Field::decimal(own.max_ms, 3))
        .column("rating", |own| Field::decimal(rating(own.reading)[0], 6))
        .column("rating_low", |own| Field::decimal(rating(own.reading)[1], 6))
        .column("rating_high", |own| Field::decimal(rating(own.reading)[2], 6))
}

/// Returns the contents of `standings.csv`: the given `columns`, and then `rating_board`. That
/// column is last so that the other columns keep the positions that earlier releases gave them.
pub fn sheet<'a>(overview: &'a RunOverview, columns: SheetBuilder<'a, Standing>) -> Sheet<'a> {
    let board = |own: &Standing| own.reading.map(|_| overview.size().to_string());
    columns.column("rating_board", board).build("standings")
}

/// Adds the columns that `standings.csv` and `pairings.csv` both have.
pub fn with_figures<'a, Row: 'a>(
    sheet: SheetBuilder<'a, Row>,
    of: fn(&Row) -> &Figures,
) -> SheetBuilder<'a, Row> {
    let win_rate = |it: &Figures| it.score.map(|_| it.wins as f64 / it.games as f64);
    sheet
        .column("games", move |row| of(row).games)
        .column("wins", move |row| of(row).wins)
        .column("draws", move |row| of(row).draws)
        .column("losses", move |row| of(row).losses)
        .column("win_rate", move |row| Field::decimal(win_rate(of(row)), 6))
        .column("score", move |row| Field::decimal(of(row).score, 6))
        .column("score_low", move |row| Field::decimal(of(row).estimate.map(|it| it.low), 6))
        .column("score_high", move |row| Field::decimal(of(row).estimate.map(|it| it.high), 6))
        .column("elo", move |row| Field::decimal(of(row).elo, 6))
        .column("elo_low", move |row| Field::decimal(of(row).elo_low, 6))
        .column("elo_high", move |row| Field::decimal(of(row).elo_high, 6))
}

/// Starts building the standings table for the terminal, with the columns that most kinds of run
/// show. The Elo columns are left out if `elo_title` is `None`.
pub fn printed(
    overview: &RunOverview,
    rows: Vec<Standing>,
    elo_title: Option<&str>,
) -> TableBuilder<Standing> {
    let has_ratings = rows.iter().any(|own| own.reading.is_some());
    let rating_title = format!("rating on {}", overview.size());
    Table::of(rows)
        .right("#", |own| own.rank)
        .left("bot", |own| overview.name(own.bot))
        .right("games", |own| own.figures.games)
        .right("W-D-L", |own| wins_draws_losses(&own.figures))
        .right("score", |own| percent(own.figures.score))
        .when(elo_title.is_some(), |table| {
            table
                .right(elo_title.unwrap_or_default(), |own| signed(own.figures.elo, 0))
                .right("95% interval", |own| interval(&own.figures))
        })
        .when(has_ratings, |table| table.right(&rating_title, rating_in_words))
}

/// The note under a standings table whose Elo figures are relative to the average bot.
pub const FROM_THE_AVERAGE: &str = "Elo is relative to the average of all the bots, which is 0.";

/// Returns the page's card of standings. `scale` is a note on how ranks and Elo are measured, and
/// `status` returns a word, such as "retired", to show after a bot's name.
pub fn card(overview: &RunOverview, scale: &str, status: impl Fn(BotId) -> &'static str) -> Card {
    card_naming(overview, scale, |bot| overview.name(bot), status)
}

/// Returns the page's card of standings as [`card`] does, but shows each bot under the
/// name that `name` returns.
pub fn card_naming(
    overview: &RunOverview,
    scale: &str,
    name: impl Fn(BotId) -> String,
    status: impl Fn(BotId) -> &'static str,
) -> Card {
    let bar = interval_bars(overview.rankings.standings.iter().map(|own| &own.figures));
    let table = Table::of(overview.standings())
        .right("#", |own| own.rank)
        .left("Bot", |own| Cell::NameAndStatus(name(own.bot), status(own.bot)))
        .right("Score", |own| percent(own.figures.score))
        .right("Elo", |own| signed(own.figures.elo, 0))
        .right("", |own| bar(&own.figures))
        .left("95% interval", |own| interval(&own.figures))
        .right("W-D-L", |own| wins_draws_losses(&own.figures))
        .right("Black", |own| percent(own.score_as_black))
        .right("White", |own| percent(own.score_as_white))
        .right("Discs", |own| signed(own.disc_diff, 1));
    let note = format!(
        "{scale} The Black and White columns show the bot's score with that colour. Discs is its average lead in discs at the end of a game. Over all games, Black scored {}.",
        percent(overview.rankings.tally.by_color.score())
    );
    Card::new("standings", "Standings").note(note).with(table.build().folding_after(5))
}

/// Returns the card of ratings on the fixed scale of the built-in levels, or `None` if no level has
/// played.
pub fn ratings_card(overview: &RunOverview) -> Option<Card> {
    overview.standings_with_games().find(|own| own.reading.is_some())?;
    let table = Table::of(overview.standings_with_games())
        .left("Bot", |own| overview.name_cell(own.bot))
        .right("Rating", rating_in_words)
        .right("95% interval", rating_interval)
        .right("Score", |own| percent(own.figures.score))
        .right("W-D-L", |own| wins_draws_losses(&own.figures));
    let card = Card::new("ratings", format!("Ratings on the fixed scale for {}", overview.size()))
        .note("The built-in levels have fixed ratings, and the bot `random` is rated 0. Each board size has its own scale.");
    Some(card.with(table.build().folding_after(2)))
}

/// Returns the card that shows each bot's mean and longest time per move.
pub fn times_card(overview: &RunOverview) -> Card {
    let slowest = overview.standings().filter_map(|own| own.ms_per_move).fold(1e-9, f64::max);
    let bar = |own: &Standing| {
        let to = (100.0 * own.ms_per_move.unwrap_or(0.0) / slowest) as f32;
        Cell::Bar { from: 0.0, to, point: None, zero: None }
    };
    let table = Table::of(overview.standings_with_games())
        .left("Bot", |own| overview.name_cell(own.bot))
        .right("", bar)
        .right("Mean", |own| fixed(own.ms_per_move, 2))
        .right("Longest", |own| fixed(own.max_ms, 2));
    Card::new("times", "Time per move")
        .note("Times are in milliseconds, from the request to the bot's answer. Start-up time is not counted.")
        .with(table.build())
}

/// Returns a function that draws a bot's Elo interval as a bar, on a scale wide enough for all the
/// intervals. The scale may not include zero if the ratings are anchored to a chosen bot.
fn interval_bars<'a>(all: impl Iterator<Item = &'a Figures>) -> impl Fn(&Figures) -> Cell {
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
fn rating(reading: Option<Reading>) -> [Option<f64>; 3] {
    match reading {
        Some(Reading::Between { rating, low, high }) => [rating, low, high].map(Some),
        Some(Reading::AtLeast(low)) => [None, Some(low), None],
        Some(Reading::AtMost(high)) => [None, None, Some(high)],
        None => [None; 3],
    }
}

/// Formats the confidence interval of a bot's rating on the fixed scale. Returns an empty string if
/// either end is unknown.
pub fn rating_interval(own: &Standing) -> String {
    match own.reading {
        Some(Reading::Between { low, high, .. }) if low < high => {
            format!("{} to {}", rating_figure(low), rating_figure(high))
        }
        _ => String::new(),
    }
}

/// Formats a bot's rating on the fixed scale, or writes "above" or "below" a value if only a bound
/// is known.
pub fn rating_in_words(own: &Standing) -> String {
    match own.reading {
        Some(Reading::Between { rating, .. }) => rating_figure(rating),
        Some(Reading::AtLeast(low)) => format!("above {}", rating_figure(low)),
        Some(Reading::AtMost(high)) => format!("below {}", rating_figure(high)),
        None => "-".to_owned(),
    }
}
