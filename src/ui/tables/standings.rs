//! `standings.csv` and `pairings.csv`.

use std::io::Write;

use anyhow::Result;

use crate::bots::roster::Bot;
use crate::results::standings::{Figures, Tables};
use crate::results::store::cells::{decimal, text, write_table};

const FIGURES: &str =
    "games,wins,draws,losses,win_rate,score,score_low,score_high,elo,elo_low,elo_high";

pub fn write_standings(out: &mut dyn Write, bots: &[Bot], tables: &Tables) -> Result<()> {
    let rows = tables.standings.iter().map(|standing| {
        let mut row = vec![standing.rank.to_string(), text(&bots[standing.bot].name)];
        row.extend(figures(&standing.figures));
        row.push(decimal(standing.disc_diff, 3));
        row.extend(forfeits(&standing.figures));
        row.extend([standing.ms_per_move, standing.max_ms].map(|ms| decimal(ms, 3)));
        row
    });
    write_table(
        out,
        &format!("rank,bot,{FIGURES},disc_diff,forfeits,forfeit_wins,ms_per_move,max_ms"),
        rows,
    )
}

pub fn write_pairings(out: &mut dyn Write, bots: &[Bot], tables: &Tables) -> Result<()> {
    let rows = tables.meetings_among(bots.len()).map(|meeting| {
        let mut row: Vec<String> =
            [meeting.bot, meeting.opponent].map(|bot| text(&bots[bot].name)).into();
        row.extend(figures(&meeting.figures));
        row.push(decimal(meeting.los, 6));
        row.extend(forfeits(&meeting.figures));
        row.push(meeting.distinct_games.to_string());
        row
    });
    write_table(
        out,
        &format!("bot,opponent,{FIGURES},los,forfeits,forfeit_wins,distinct_games"),
        rows,
    )
}

fn figures(figures: &Figures) -> impl Iterator<Item = String> {
    let counts =
        [figures.games, figures.wins, figures.draws, figures.losses].map(|count| count.to_string());
    let Figures { win_rate, score, score_low, score_high, elo, elo_low, elo_high, .. } = *figures;
    counts.into_iter().chain(
        [win_rate, score, score_low, score_high, elo, elo_low, elo_high]
            .map(|value| decimal(value, 6)),
    )
}

fn forfeits(figures: &Figures) -> [String; 2] {
    [figures.forfeits, figures.forfeit_wins].map(|count| count.to_string())
}
