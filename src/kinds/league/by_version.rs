//! A league: each bot's rating by version.

use super::schedule::LeagueState;
use super::settings::Line;
use crate::game::BotId;
use crate::report::{Block, Card, Chart, Series};

/// As many as a chart has colours.
const BOTS_TOGETHER: usize = 8;

pub fn card(state: &LeagueState, remarks: &[String]) -> Card {
    let latest_elo = |line: &Line| {
        let mut ratings = line.versions.iter().rev().filter_map(|&bot| state.ratings[bot]);
        ratings.next().map_or(f64::NEG_INFINITY, |rating| rating.elo)
    };
    let mut lines: Vec<&Line> = state.league.lines.iter().collect();
    lines.sort_by(|a, b| latest_elo(b).total_cmp(&latest_elo(a)));
    let chart = |series| {
        vec![Chart { title: "Elo".into(), across: "version", series, ..Chart::default() }.into()]
    };
    // Those with a history come first, since a single version is only a dot.
    let mut together = lines.clone();
    together.sort_by_key(|line| line.versions.len() == 1);
    let together = together.into_iter().take(BOTS_TOGETHER).map(|line| series(state, line));
    let overall = match lines.len() {
        ..=BOTS_TOGETHER => "All bots".to_owned(),
        _ => format!("{BOTS_TOGETHER} of the bots"),
    };
    let mut items = vec![(overall, chart(together.collect()))];
    items.extend(lines.iter().map(|line| (line.name.clone(), chart(vec![series(state, line)]))));
    let card = Card::new("versions", "Rating by version")
        .note("Each version's rating, with its 95% interval where that has both ends.")
        .with(Block::Choice { label: "Show", items });
    remarks.iter().map(Block::text).fold(card, Card::with)
}

fn series(state: &LeagueState, line: &Line) -> Series {
    let mut series = Series { name: line.name.clone(), ..Series::default() };
    let rating = |(number, &bot): (u16, &BotId)| Some((f32::from(number), state.ratings[bot]?));
    for (number, rating) in (1..).zip(&line.versions).filter_map(rating) {
        series.points.push([number, rating.elo.round() as f32]);
        let ends = rating.low.zip(rating.high);
        series.band.extend(ends.map(|(low, high)| [number, low as f32, high as f32]));
    }
    series
}
