//! `standings.csv` and `pairings.csv`.

use super::table::{Cell, Table};
use crate::results::standings::Figures;
use crate::stats::scale::Reading;
use crate::tournament::Overview;
use crate::tournament::schedulers::Findings;

const FIGURES: &str =
    "games,wins,draws,losses,win_rate,score,score_low,score_high,elo,elo_low,elo_high";

pub fn standings<'a>(overview: &'a Overview) -> Table<'a> {
    let bots = &overview.run.manifest.bots;
    let rows = overview.tables.standings.iter().map(|standing| {
        let mut row = vec![Cell::Count(standing.rank as u64), Cell::text(&bots[standing.bot].name)];
        row.extend(figures(&standing.figures));
        row.push(Cell::Decimal(standing.disc_diff, 3));
        row.extend(forfeits(&standing.figures));
        row.extend([standing.ms_per_move, standing.max_ms].map(|ms| Cell::Decimal(ms, 3)));
        row.extend(rating(standing.reading).map(|value| Cell::Decimal(value, 6)));
        row
    });
    let header = format!(
        "rank,bot,{FIGURES},disc_diff,forfeits,forfeit_wins,ms_per_move,max_ms,rating,rating_low,rating_high"
    );
    let table = Table::new(header, rows);
    match &overview.findings {
        Findings::Contest(sheet) => super::matches::with_places(table, sheet),
        Findings::League(league) => super::league::with_versions(table, overview, league),
        _ => table,
    }
}

pub fn pairings<'a>(overview: &'a Overview) -> Table<'a> {
    let bots = &overview.run.manifest.bots;
    let rows = overview.tables.meetings_among(bots.len()).map(|meeting| {
        let mut row =
            Vec::from([meeting.bot, meeting.opponent].map(|bot| Cell::text(&bots[bot].name)));
        row.extend(figures(&meeting.figures));
        row.push(Cell::Decimal(meeting.los, 6));
        row.extend(forfeits(&meeting.figures));
        row.push(Cell::Count(meeting.distinct_games));
        row
    });
    Table::new(format!("bot,opponent,{FIGURES},los,forfeits,forfeit_wins,distinct_games"), rows)
}

fn figures(figures: &Figures) -> impl Iterator<Item = Cell> {
    let counts = [figures.games, figures.wins, figures.draws, figures.losses].map(Cell::Count);
    let Figures { win_rate, score, score_low, score_high, elo, elo_low, elo_high, .. } = *figures;
    let shares = [win_rate, score, score_low, score_high, elo, elo_low, elo_high];
    counts.into_iter().chain(shares.map(|value| Cell::Decimal(value, 6)))
}

fn rating(reading: Option<Reading>) -> [Option<f64>; 3] {
    match reading {
        Some(Reading::Between { rating, low, high }) => [rating, low, high].map(Some),
        Some(Reading::AtLeast(low)) => [None, Some(low), None],
        Some(Reading::AtMost(high)) => [None, None, Some(high)],
        None => [None; 3],
    }
}

fn forfeits(figures: &Figures) -> [Cell; 2] {
    [figures.forfeits, figures.forfeit_wins].map(Cell::Count)
}
