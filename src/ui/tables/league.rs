//! The columns that a league adds to `standings.csv`.

use super::table::{Cell, Table};
use crate::tournament::Overview;
use crate::tournament::schedulers::league::{self, State};

pub fn with_versions<'a>(
    standings: Table<'a>,
    overview: &'a Overview,
    league: &'a league::Table,
) -> Table<'a> {
    let mut numbers = vec![0; league.states.len()];
    for line in &league.lines {
        line.versions.iter().zip(1..).for_each(|(&bot, number)| numbers[bot] = number);
    }
    let cells = overview.tables.standings.iter().map(move |standing| {
        let state = league.states[standing.bot];
        let status = match state {
            State::Current(_) => "current",
            State::Former => "former",
            State::Retired => "retired",
            State::Broken => "broken",
            State::Absent { .. } => "no_start",
        };
        vec![
            Cell::Count(numbers[standing.bot]),
            Cell::Count(state.is_current().into()),
            Cell::text(status),
        ]
    });
    standings.with_columns("version,current,status", cells)
}
