//! The cards with a row for each bot: standings, times, forfeits, and what was skipped.

use super::{kinds, name};
use crate::base::text::shortened;
use crate::game::BotId;
use crate::game::evidence::LONGEST_DETAIL;
use crate::results::settings::MOST_BOTS;
use crate::results::standings::{Figures, Standing};
use crate::results::store::Manifest;
use crate::results::store::cells::decimal;
use crate::tournament::Overview;
use crate::ui::pages::cards::{Card, Cell, Table};
use crate::ui::pages::replay::ending_label;
use crate::ui::terminal::grid::{percent, signed};
use crate::ui::terminal::summary;

pub fn standings(overview: &Overview) -> Card {
    let standings = &overview.tables.standings;
    let bar = interval_bars(standings.iter().map(|own| &own.figures));
    let row = |own: &Standing| {
        let figures = &own.figures;
        vec![
            own.rank.to_string().into(),
            Cell::NameAndStatus(name(overview, own.bot), kinds::status(overview, own.bot)),
            percent(figures.score).into(),
            signed(figures.elo, 0).into(),
            bar(figures),
            interval(figures).into(),
            wins_draws_losses(figures).into(),
            percent(own.score_as_black).into(),
            percent(own.score_as_white).into(),
            signed(own.disc_diff, 1).into(),
        ]
    };
    let titles =
        ["#", "<Bot", "Score", "Elo", "", "<95% interval", "W-D-L", "Black", "White", "Discs"];
    let note = format!(
        "{} Black and White are the score with that colour, \
         and Discs the mean lead. Over all games, Black scored {}.",
        kinds::scale(overview),
        percent(overview.tables.tally.by_color.score())
    );
    let table = Table::new(&titles, standings.iter().map(row)).folding_after(5);
    Card::new("standings", "Standings").note(note).with(table)
}

pub fn wins_draws_losses(figures: &Figures) -> String {
    format!("{}-{}-{}", figures.wins, figures.draws, figures.losses)
}

pub fn interval(figures: &Figures) -> String {
    summary::interval(figures.elo_low, figures.elo_high)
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

pub fn times(overview: &Overview) -> Card {
    let standings = &overview.tables.standings;
    let slowest = standings.iter().filter_map(|own| own.ms_per_move).fold(1e-9, f64::max);
    let ms = |time: Option<f64>| time.map_or("-".into(), |_| decimal(time, 2));
    let row = |own: &Standing| {
        let to = (100.0 * own.ms_per_move.unwrap_or(0.0) / slowest) as f32;
        vec![
            Cell::name(name(overview, own.bot)),
            Cell::Bar { from: 0.0, to, point: None, zero: None },
            ms(own.ms_per_move).into(),
            ms(own.max_ms).into(),
        ]
    };
    let played = standings.iter().filter(|own| own.figures.games > 0);
    Card::new("times", "Time a move")
        .note("In milliseconds, from request to answer, without start-up.")
        .with(Table::new(&["<Bot", "", "Mean", "Longest"], played.map(row)))
}

pub fn forfeits(overview: &Overview) -> Option<Card> {
    let tally = overview.tables.tally;
    let kept: Vec<u64> = tally.samples.games().map(|record| record.fixture.number).collect();
    let mut rows = Vec::new();
    for (bot, own) in BotId::all(tally.bots.len()).zip(&tally.bots) {
        for (&ending, forfeits) in &own.forfeits {
            let game = forfeits.first_game;
            let is_kept = kept.binary_search(&game).is_ok();
            rows.push(vec![
                Cell::name(name(overview, bot)),
                Cell::tag(format!("{} × {}", forfeits.count, ending_label(ending))),
                if is_kept { Cell::game(game) } else { format!("Game {game}").into() },
                Cell::Prose(shortened(&forfeits.first_cause, LONGEST_DETAIL)),
            ]);
        }
    }
    rows.truncate(MOST_BOTS);
    let card = Card::new("forfeits", "Forfeits")
        .note("The first of each kind. Open its game for the evidence, with the end of stderr.");
    let titles = ["<Bot", "<Forfeits", "<First", "<Cause"];
    (!rows.is_empty()).then(|| card.with(Table::new(&titles, rows).folding_after(2)))
}

pub fn skipped(manifest: &Manifest) -> Option<Card> {
    let entries = manifest.skipped.iter().take(MOST_BOTS);
    let rows = entries.map(|entry| vec![Cell::Prose(shortened(entry, 2 * LONGEST_DETAIL))]);
    let card = Card::new("skipped", "Skipped")
        .note("These were passed over, and played no games. run.json has the list.");
    (!manifest.skipped.is_empty()).then(|| card.with(Table::new(&["<Entry, and why"], rows)))
}
