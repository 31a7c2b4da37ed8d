//! Plots each bot's rating by version, or by the training step of its checkpoints.

use super::schedule::LeagueState;
use super::settings::Line;
use crate::game::BotId;
use crate::report::{Bound, Card, Chart, Content, Direction, Overview, Series, Tone};
use crate::stats::rating::Rating;
use crate::stats::scale::Reading;

/// As many as a chart has colours.
const BOTS_TOGETHER: usize = 8;

/// What a chart's horizontal axis counts. The first is the most informative.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Axis {
    Steps,
    /// Checkpoints whose steps are not known. They are evenly spaced, under their labels.
    Labels,
    Versions,
}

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
    together.sort_by_key(|line| (plot.axis_of(line), line.versions.len() == 1));
    together.truncate(BOTS_TOGETHER);
    let overall = match lines.len() {
        ..=BOTS_TOGETHER => "All bots".to_owned(),
        _ => format!("{BOTS_TOGETHER} of the bots"),
    };
    let mut items = vec![(overall, vec![plot.chart(&together).into()])];
    items.extend(lines.iter().map(|&line| (line.name.clone(), vec![plot.chart(&[line]).into()])));
    let card = Card::new("versions", "Rating by version")
        .note("Each version's rating, with its 95% interval. A triangle is only a bound: the rating lies beyond it, in the direction that it points.")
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
                Reading::AtLeast(elo) => Rating { elo, low: Some(elo), high: None },
                Reading::AtMost(elo) => Rating { elo, low: None, high: Some(elo) },
            });
        }
        Plot { overview, ratings, title: format!("Rating on {}", overview.size()) }
    }

    fn axis_of(&self, line: &Line) -> Axis {
        let bots = &self.overview.run.manifest.bots;
        if bots[line.versions[0]].is_anonymous() {
            Axis::Versions
        } else if line.steps(bots).iter().any(Option::is_some) {
            Axis::Steps
        } else if line.versions.iter().any(|&bot| bots[bot].checkpoint.is_some()) {
            Axis::Labels
        } else {
            Axis::Versions
        }
    }

    /// Draws `lines` on the axis of the first. What has no place on that axis is a horizontal line.
    fn chart(&self, lines: &[&Line]) -> Chart {
        let bots = &self.overview.run.manifest.bots;
        let axis = self.axis_of(lines[0]);
        let across = match axis {
            Axis::Steps => "step",
            Axis::Labels => "checkpoint",
            Axis::Versions => "version",
        };
        let mut chart = Chart { title: self.title.clone(), across, ..Chart::default() };
        let level = |bot: BotId, name: String| {
            let rating = self.ratings[bot]?;
            Some(match bound_of(rating) {
                Some((elo, Direction::Up)) => (elo, format!("{name}, at least"), Tone::Faint),
                Some((elo, Direction::Down)) => (elo, format!("{name}, at most"), Tone::Faint),
                None => (rating.elo, name, Tone::Faint),
            })
        };
        for (rank, line) in lines.iter().enumerate() {
            if self.axis_of(line) != axis || (axis == Axis::Labels && rank > 0) {
                let mut newest_first = line.versions.iter().rev();
                chart.levels.extend(newest_first.find_map(|&bot| level(bot, line.name.clone())));
                continue;
            }
            let places = match axis {
                Axis::Steps => line.steps(bots),
                Axis::Labels | Axis::Versions => {
                    (1..=line.versions.len() as u64).map(Some).collect()
                }
            };
            let mut placed = Vec::new();
            for (place, &bot) in places.into_iter().zip(&line.versions) {
                match place {
                    Some(place) => placed.push((place as f32, bot)),
                    None => chart.levels.extend(level(bot, bots[bot].name_with_label())),
                }
            }
            if axis == Axis::Labels {
                let label = |bot: BotId| bots[bot].label().unwrap_or(bots[bot].name.clone());
                chart.ticks = placed.iter().map(|&(place, bot)| (place, label(bot))).collect();
            }
            chart.series.push(self.series(line, placed));
        }
        chart
    }

    fn series(&self, line: &Line, mut placed: Vec<(f32, BotId)>) -> Series {
        let mut series = Series { name: line.name.clone(), ..Series::default() };
        placed.sort_by(|one, other| one.0.total_cmp(&other.0));
        for (place, bot) in placed {
            let Some(rating) = self.ratings[bot] else { continue };
            let name = self.overview.run.manifest.bots[bot].name_with_label();
            if let Some((elo, direction)) = bound_of(rating) {
                series.bounds.push(Bound { point: [place, elo.round() as f32], direction, name });
                continue;
            }
            series.points.push([place, rating.elo.round() as f32]);
            series.point_names.push(name);
            let ends = rating.low.zip(rating.high);
            series.band.extend(ends.map(|(low, high)| [place, low as f32, high as f32]));
        }
        series
    }
}

/// Returns the end of an interval that has only one, and the direction in which the rating lies from it.
fn bound_of(rating: Rating) -> Option<(f64, Direction)> {
    match (rating.low, rating.high) {
        (Some(low), None) => Some((low, Direction::Up)),
        (None, Some(high)) => Some((high, Direction::Down)),
        _ => None,
    }
}
