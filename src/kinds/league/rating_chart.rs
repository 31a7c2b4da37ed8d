//! Plots each bot's rating by version, or by the training step of its checkpoints.

use super::schedule::LeagueState;
use super::settings::BotVersionHistory;
use crate::game::BotId;
use crate::report::{
    BoundDirection, Card, CardContent, Chart, ChartColor, OneSidedBoundMarker, RunOverview, Series,
};
use crate::stats::rating::Rating;
use crate::stats::scale::FixedScaleRating;

/// The most bots that one chart shows together, which is the number of colours that a chart has.
const MAX_BOTS_PER_CHART: usize = 8;

/// What the horizontal axis of a rating chart shows. The variants are ordered from the most
/// informative to the least.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum XAxisKind {
    /// The axis shows the training step of each checkpoint.
    Steps,
    /// The axis shows evenly spaced checkpoint labels, because the training steps are not known.
    Labels,
    /// The axis shows version numbers.
    Versions,
}

/// The data from which a league's charts of rating by version are drawn.
struct RatingChartData<'a> {
    overview: &'a RunOverview<'a>,
    /// The rating of each version, indexed by bot id.
    ratings: Vec<Option<Rating>>,
    title: String,
}

/// Returns the card that plots ratings by version, for the top bots together and for each bot
/// alone. `remarks` are shown under the chart.
pub fn rating_by_version_chart_card(
    overview: &RunOverview,
    state: &LeagueState,
    remarks: &[String],
) -> Card {
    let plot = RatingChartData::new(overview, state);
    let latest_elo = |line: &BotVersionHistory| {
        let mut ratings = line.versions.iter().rev().filter_map(|&bot| state.ratings[bot]);
        ratings.next().map_or(f64::NEG_INFINITY, |rating| rating.elo)
    };
    let mut lines: Vec<&BotVersionHistory> = state.league.lines.iter().collect();
    lines.sort_by(|a, b| latest_elo(b).total_cmp(&latest_elo(a)));
    // Bots with several versions come first, because a bot with one version is only a dot on the
    // chart.
    let mut together = lines.clone();
    together.sort_by_key(|line| (plot.best_x_axis_for_bot(line), line.versions.len() == 1));
    together.truncate(MAX_BOTS_PER_CHART);
    let overall = match lines.len() {
        ..=MAX_BOTS_PER_CHART => "All bots".to_owned(),
        _ => format!("{MAX_BOTS_PER_CHART} of the bots"),
    };
    let mut items = vec![(overall, vec![plot.chart(&together).into()])];
    items.extend(lines.iter().map(|&line| (line.name.clone(), vec![plot.chart(&[line]).into()])));
    let card = Card::new("versions", "Rating by version")
        .with_note("Each version's rating, with its 95% interval. A triangle means that only a limit is known: the rating is above a triangle that points up, and below one that points down.")
        .with_content(CardContent::Choice { label: "Show", items });
    remarks.iter().cloned().map(CardContent::Text).fold(card, Card::with_content)
}

impl<'a> RatingChartData<'a> {
    /// Collects the ratings to plot. If a built-in `level:N` bot plays in the league, they are on
    /// the scale that those bots' fixed ratings define. Otherwise they are the league's own Elo
    /// ratings.
    fn new(overview: &'a RunOverview<'a>, state: &LeagueState) -> RatingChartData<'a> {
        if overview.standings().all(|own| own.fixed_scale_rating.is_none()) {
            return RatingChartData {
                overview,
                ratings: state.ratings.clone(),
                title: "Elo".into(),
            };
        }
        let mut ratings = vec![None; state.ratings.len()];
        for own in overview.standings() {
            ratings[own.bot] = own.fixed_scale_rating.map(|reading| match reading {
                FixedScaleRating::WithInterval { rating, low, high } => {
                    Rating { elo: rating, low: Some(low), high: Some(high) }
                }
                FixedScaleRating::AtLeast(elo) => Rating { elo, low: Some(elo), high: None },
                FixedScaleRating::AtMost(elo) => Rating { elo, low: None, high: Some(elo) },
            });
        }
        RatingChartData { overview, ratings, title: format!("Rating on {}", overview.board_size()) }
    }

    /// Returns the most informative horizontal axis that one bot's versions can be plotted on.
    fn best_x_axis_for_bot(&self, line: &BotVersionHistory) -> XAxisKind {
        let bots = &self.overview.run.manifest.bots;
        if bots[line.versions[0]].is_anonymous() {
            XAxisKind::Versions
        } else if line.training_steps(bots).iter().any(Option::is_some) {
            XAxisKind::Steps
        } else if line.versions.iter().any(|&bot| bots[bot].checkpoint.is_some()) {
            XAxisKind::Labels
        } else {
            XAxisKind::Versions
        }
    }

    /// Returns a chart of the bots in `lines`, on the horizontal axis that suits the first bot. A
    /// bot or a version that has no position on that axis is drawn as a horizontal line.
    fn chart(&self, lines: &[&BotVersionHistory]) -> Chart {
        let bots = &self.overview.run.manifest.bots;
        let axis = self.best_x_axis_for_bot(lines[0]);
        let across = match axis {
            XAxisKind::Steps => "step",
            XAxisKind::Labels => "checkpoint",
            XAxisKind::Versions => "version",
        };
        let mut chart = Chart { title: self.title.clone(), across, ..Chart::default() };
        let level = |bot: BotId, name: String| {
            let rating = self.ratings[bot]?;
            Some(match one_sided_rating_bound(rating) {
                Some((elo, BoundDirection::Up)) => {
                    (elo, format!("{name}, at least"), ChartColor::Faint)
                }
                Some((elo, BoundDirection::Down)) => {
                    (elo, format!("{name}, at most"), ChartColor::Faint)
                }
                None => (rating.elo, name, ChartColor::Faint),
            })
        };
        for (rank, line) in lines.iter().enumerate() {
            if self.best_x_axis_for_bot(line) != axis || (axis == XAxisKind::Labels && rank > 0) {
                let mut newest_first = line.versions.iter().rev();
                chart.levels.extend(newest_first.find_map(|&bot| level(bot, line.name.clone())));
                continue;
            }
            let places = match axis {
                XAxisKind::Steps => line.training_steps(bots),
                XAxisKind::Labels | XAxisKind::Versions => {
                    (1..=line.versions.len() as u64).map(Some).collect()
                }
            };
            let mut placed = Vec::new();
            for (place, &bot) in places.into_iter().zip(&line.versions) {
                match place {
                    Some(place) => placed.push((place as f32, bot)),
                    None => chart.levels.extend(level(bot, bots[bot].name_with_version_label())),
                }
            }
            if axis == XAxisKind::Labels {
                let label =
                    |bot: BotId| bots[bot].version_label().unwrap_or(bots[bot].name.clone());
                chart.ticks = placed.iter().map(|&(place, bot)| (place, label(bot))).collect();
            }
            chart.series.push(self.series(line, placed));
        }
        chart
    }

    /// Returns the chart series for one bot. `placed` pairs each position on the horizontal axis
    /// with a version.
    fn series(&self, line: &BotVersionHistory, mut placed: Vec<(f32, BotId)>) -> Series {
        let mut series = Series { name: line.name.clone(), ..Series::default() };
        placed.sort_by(|one, other| one.0.total_cmp(&other.0));
        for (place, bot) in placed {
            let Some(rating) = self.ratings[bot] else { continue };
            let name = self.overview.run.manifest.bots[bot].name_with_version_label();
            if let Some((elo, direction)) = one_sided_rating_bound(rating) {
                series.bounds.push(OneSidedBoundMarker {
                    point: [place, elo.round() as f32],
                    direction,
                    name,
                });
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

/// Returns the limit to draw for a rating that is known only as "at least X" or "at most X", and
/// whether the rating lies above or below that limit. Returns `None` if the rating's confidence
/// interval has both ends or neither.
fn one_sided_rating_bound(rating: Rating) -> Option<(f64, BoundDirection)> {
    match (rating.low, rating.high) {
        (Some(low), None) => Some((low, BoundDirection::Up)),
        (None, Some(high)) => Some((high, BoundDirection::Down)),
        _ => None,
    }
}
