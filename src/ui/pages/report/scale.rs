//! Ratings on the fixed scale of the levels.

use super::name;
use super::standings::wins_draws_losses;
use crate::results::standings::Standing;
use crate::stats::scale::Reading;
use crate::tournament::Overview;
use crate::ui::pages::cards::{Card, Cell, Table};
use crate::ui::terminal::grid::percent;
use crate::ui::terminal::rate::{cell, figure};

/// `None` unless a level has played.
pub fn card(overview: &Overview) -> Option<Card> {
    let standings = overview.tables.standings.iter();
    let played: Vec<&Standing> = standings.filter(|own| own.figures.games > 0).collect();
    let row = |own: &&Standing| {
        let interval = match own.reading {
            Some(Reading::Between { low, high, .. }) if low < high => {
                format!("{} to {}", figure(low), figure(high))
            }
            _ => String::new(),
        };
        vec![
            Cell::name(name(overview, own.bot)),
            cell(own.reading).into(),
            interval.into(),
            percent(own.figures.score).into(),
            wins_draws_losses(&own.figures).into(),
        ]
    };
    let titles = ["<Bot", "Rating", "95% interval", "Score", "W-D-L"];
    let card = Card::new("ratings", "Ratings on the fixed scale")
        .note("The levels' ratings never change, and random is 0.")
        .with(Table::new(&titles, played.iter().map(row)).folding_after(2));
    played.iter().any(|own| own.reading.is_some()).then_some(card)
}
