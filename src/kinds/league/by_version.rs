//! A league: each bot's rating by version, or by the number in its checkpoints' names.

use super::schedule::LeagueState;
use super::settings::Line;
use crate::game::BotId;
use crate::report::{Card, Chart, Content, Overview, Series, Tone};
use crate::stats::rating::Rating;
use crate::stats::scale::Reading;

/// As many as a chart has colours.
const BOTS_TOGETHER: usize = 8;

struct Plot<'a> {
    overview: &'a Overview<'a>,
    /// By bot.
    ratings: Vec<Option<Rating>>,
    title: String,
}

pub fn card(overview: &Overview, state: &LeagueState, remarks: &[String]) -> Card {
    let plot = Plot::new(overview, state);
    let latest_elo = |line: &Line| {
        let mut ratings = line.versions.iter().rev().filter_map(|&bot| state.ratings[bot]);
        ratings.next().map_or(f64::NEG_INFINITY, |rating| rating.elo)
    };
    let mut lines: Vec<&Line> = state.league.lines.iter().collect();
    lines.sort_by(|a, b| latest_elo(b).total_cmp(&latest_elo(a)));
    // Those with a history come first, since a single version is only a dot.
    let mut together = lines.clone();
    together.sort_by_key(|line| (plot.steps(line).is_none(), line.versions.len() == 1));
    together.truncate(BOTS_TOGETHER);
    let overall = match lines.len() {
        ..=BOTS_TOGETHER => "All bots".to_owned(),
        _ => format!("{BOTS_TOGETHER} of the bots"),
    };
    let mut items = vec![(overall, vec![plot.chart(&together).into()])];
    items.extend(lines.iter().map(|&line| (line.name.clone(), vec![plot.chart(&[line]).into()])));
    let card = Card::new("versions", "Rating by version")
        .note("Each version's rating, with its 95% interval where that has both ends.")
        .with(Content::Choice { label: "Show", items });
    remarks.iter().cloned().map(Content::Text).fold(card, Card::with)
}

impl<'a> Plot<'a> {
    /// On the fixed scale, if a level plays.
    fn new(overview: &'a Overview<'a>, state: &LeagueState) -> Plot<'a> {
        if overview.standings().all(|own| own.reading.is_none()) {
            return Plot { overview, ratings: state.ratings.clone(), title: "Elo".into() };
        }
        let mut ratings = vec![None; state.ratings.len()];
        for own in overview.standings() {
            ratings[own.bot] = own.reading.map(|reading| match reading {
                Reading::Between { rating, low, high } => {
                    Rating { elo: rating, low: Some(low), high: Some(high) }
                }
                Reading::AtLeast(elo) | Reading::AtMost(elo) => {
                    Rating { elo, low: None, high: None }
                }
            });
        }
        Plot { overview, ratings, title: format!("Rating on {}", overview.size()) }
    }

    /// The number of each version's checkpoint, if all have one, and not the same one.
    fn steps(&self, line: &Line) -> Option<Vec<f64>> {
        let bots = &self.overview.run.manifest.bots;
        let steps: Vec<f64> = line
            .versions
            .iter()
            .map(|&bot| {
                bots[bot].checkpoint.as_ref().filter(|_| !bots[bot].is_anonymous())?.number()
            })
            .collect::<Option<_>>()?;
        (steps.len() == 1 || steps.iter().any(|&step| step != steps[0])).then_some(steps)
    }

    /// Beside a bot with checkpoints, any other is a line at its latest rating.
    fn chart(&self, lines: &[&Line]) -> Chart {
        let by_steps = self.steps(lines[0]).is_some();
        let across = if by_steps { "checkpoint" } else { "version" };
        let mut chart = Chart { title: self.title.clone(), across, ..Chart::default() };
        for line in lines {
            let latest = line.versions.iter().rev().find_map(|&bot| self.ratings[bot]);
            match self.steps(line) {
                Some(steps) => chart.series.push(self.series(line, steps)),
                None if by_steps => {
                    chart.levels.extend(latest.map(|it| (it.elo, line.name.clone(), Tone::Faint)))
                }
                None => chart.series.push(
                    self.series(line, (1..=line.versions.len()).map(|it| it as f64).collect()),
                ),
            }
        }
        chart
    }

    fn series(&self, line: &Line, places: Vec<f64>) -> Series {
        let mut series = Series { name: line.name.clone(), ..Series::default() };
        let rated = |(place, &bot): (f64, &BotId)| Some((place as f32, self.ratings[bot]?));
        let mut points = Vec::from_iter(places.into_iter().zip(&line.versions).filter_map(rated));
        points.sort_by(|one, other| one.0.total_cmp(&other.0));
        for (place, rating) in points {
            series.points.push([place, rating.elo.round() as f32]);
            let ends = rating.low.zip(rating.high);
            series.band.extend(ends.map(|(low, high)| [place, low as f32, high as f32]));
        }
        series
    }
}
