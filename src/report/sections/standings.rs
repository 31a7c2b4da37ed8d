//! The tables with a row for each bot.

use crate::game::BotId;
use crate::report::cards::Card;
use crate::report::columns::Columns;
use crate::report::figure::{Notation, percent};
use crate::report::overview::Overview;
use crate::report::sheet::Sheet;
use crate::report::table::Cell;
use crate::report::terminal::paragraph::Paragraph;
use crate::report::wording::{interval, rating_figure, wins_draws_losses};
use crate::results::standings::{Figures, Standing};
use crate::stats::scale::Reading;

/// Those of `standings.csv`, and those that only people are shown.
pub fn columns<'a>(overview: &'a Overview) -> Columns<'a, Standing> {
    let milliseconds = |ms| Cell::decimal(ms, 3, Notation::Fixed(2));
    let columns = Columns::<Standing>::new()
        .filed("rank", |own| Cell::count(own.rank as u64))
        .filed("bot", |own| Cell::name(overview.name(own.bot)));
    let columns = with_figures(columns, |own| &own.figures)
        .filed("disc_diff", |own| Cell::decimal(own.disc_diff, 3, Notation::Signed(1)))
        .filed("forfeits", |own| Cell::count(own.figures.forfeits))
        .filed("forfeit_wins", |own| Cell::count(own.figures.forfeit_wins))
        .filed("ms_per_move", move |own| milliseconds(own.ms_per_move))
        .filed("max_ms", move |own| milliseconds(own.max_ms))
        .shown("as_black", |own| percent(own.score_as_black).into())
        .shown("as_white", |own| percent(own.score_as_white).into())
        .shown("reading", |own| reading_in_words(own.reading).into())
        .shown("reading_interval", |own| match own.reading {
            Some(Reading::Between { low, high, .. }) if low < high => {
                format!("{} to {}", rating_figure(low), rating_figure(high)).into()
            }
            _ => "".into(),
        });
    let parts = ["rating", "rating_low", "rating_high"].into_iter().enumerate();
    parts.fold(columns, |columns, (part, key)| {
        columns
            .filed(key, move |own| Cell::decimal(rating(own.reading)[part], 6, Notation::Fixed(0)))
    })
}

/// `standings.csv`, with a kind's own columns in `columns`. The board comes last, as it is the newest.
pub fn sheet<'a>(overview: &'a Overview, columns: Columns<'a, Standing>) -> Sheet<'a> {
    let board = |own: &Standing| {
        own.reading.map(|_| overview.size().to_string()).unwrap_or_default().into()
    };
    columns.filed("rating_board", board).into_sheet("standings", || overview.standings())
}

/// Adds the columns that a bot's row and a pairing's both have.
pub fn with_figures<'a, Row: 'a>(
    columns: Columns<'a, Row>,
    of: fn(&Row) -> &Figures,
) -> Columns<'a, Row> {
    let share = |value| Cell::decimal(value, 6, Notation::Percent);
    let elo = |value| Cell::decimal(value, 6, Notation::Signed(0));
    columns
        .filed("games", move |row| Cell::count(of(row).games))
        .filed("wins", move |row| Cell::count(of(row).wins))
        .filed("draws", move |row| Cell::count(of(row).draws))
        .filed("losses", move |row| Cell::count(of(row).losses))
        .filed("win_rate", move |row| share(of(row).win_rate))
        .filed("score", move |row| share(of(row).score))
        .filed("score_low", move |row| share(of(row).score_low))
        .filed("score_high", move |row| share(of(row).score_high))
        .filed("elo", move |row| elo(of(row).elo))
        .filed("elo_low", move |row| elo(of(row).elo_low))
        .filed("elo_high", move |row| elo(of(row).elo_high))
        .shown("record", move |row| wins_draws_losses(of(row)).into())
        .shown("interval", move |row| interval(of(row)).into())
}

/// The columns that most printed standings have, and then `more`.
pub fn printed(
    overview: &Overview,
    columns: &Columns<Standing>,
    rows: Vec<Standing>,
    elo_title: &str,
    more: &[(&str, &str)],
) -> Paragraph {
    let rating_title = format!("rating on {}", overview.size());
    let mut chosen = vec![
        ("rank", "#"),
        ("bot", "<bot"),
        ("games", "games"),
        ("record", "W-D-L"),
        ("score", "score"),
        ("elo", elo_title),
        ("interval", "95% interval"),
    ];
    chosen.extend(
        rows.iter().any(|own| own.reading.is_some()).then_some(("reading", &*rating_title)),
    );
    columns.table(&[&chosen, more].concat(), rows).into()
}

pub const FROM_THE_AVERAGE: &str = "Elo is measured from the field's average.";

/// `scale` says what ranks and Elo are measured by, and `status` has a word for some bots.
pub fn card(overview: &Overview, scale: &str, status: impl Fn(BotId) -> &'static str) -> Card {
    let bar = interval_bars(overview.rankings.standings.iter().map(|own| &own.figures));
    let columns = columns(overview)
        .shown("bot_and_status", |own| Cell::NameAndStatus(overview.name(own.bot), status(own.bot)))
        .shown("bar", |own| bar(&own.figures));
    let chosen = [
        ("rank", "#"),
        ("bot_and_status", "<Bot"),
        ("score", "Score"),
        ("elo", "Elo"),
        ("bar", ""),
        ("interval", "<95% interval"),
        ("record", "W-D-L"),
        ("as_black", "Black"),
        ("as_white", "White"),
        ("disc_diff", "Discs"),
    ];
    let note = format!(
        "{scale} Black and White are the score with that colour, and Discs the mean lead. Over all games, Black scored {}.",
        percent(overview.rankings.tally.by_color.score())
    );
    Card::new("standings", "Standings")
        .note(note)
        .with(columns.table(&chosen, overview.standings()).folding_after(5))
}

/// `None` unless a level has played.
pub fn ratings_card(overview: &Overview) -> Option<Card> {
    overview.standings_with_games().find(|own| own.reading.is_some())?;
    let chosen = [
        ("bot", "<Bot"),
        ("reading", "Rating"),
        ("reading_interval", "95% interval"),
        ("score", "Score"),
        ("record", "W-D-L"),
    ];
    let card = Card::new("ratings", format!("Ratings on the fixed scale for {}", overview.size()))
        .note("The levels' ratings never change, and random is 0. Each board has its own scale.");
    Some(
        card.with(
            columns(overview).table(&chosen, overview.standings_with_games()).folding_after(2),
        ),
    )
}

pub fn times_card(overview: &Overview) -> Card {
    let slowest = overview.standings().filter_map(|own| own.ms_per_move).fold(1e-9, f64::max);
    let columns = columns(overview).shown("bar", move |own| {
        let to = (100.0 * own.ms_per_move.unwrap_or(0.0) / slowest) as f32;
        Cell::Bar { from: 0.0, to, point: None, zero: None }
    });
    let chosen = [("bot", "<Bot"), ("bar", ""), ("ms_per_move", "Mean"), ("max_ms", "Longest")];
    Card::new("times", "Time a move")
        .note("In milliseconds, from request to answer, without start-up.")
        .with(columns.table(&chosen, overview.standings_with_games()))
}

/// Draws Elo intervals on one scale, which holds all of them. Under an anchor it may not hold zero.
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

/// The rating, and the two ends of its interval.
fn rating(reading: Option<Reading>) -> [Option<f64>; 3] {
    match reading {
        Some(Reading::Between { rating, low, high }) => [rating, low, high].map(Some),
        Some(Reading::AtLeast(low)) => [None, Some(low), None],
        Some(Reading::AtMost(high)) => [None, None, Some(high)],
        None => [None; 3],
    }
}

fn reading_in_words(reading: Option<Reading>) -> String {
    match reading {
        Some(Reading::Between { rating, .. }) => rating_figure(rating),
        Some(Reading::AtLeast(low)) => format!("above {}", rating_figure(low)),
        Some(Reading::AtMost(high)) => format!("below {}", rating_figure(high)),
        None => "-".to_owned(),
    }
}
