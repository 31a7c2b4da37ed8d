//! A tuning's part of the report: its values, and the path of each.

use super::cards::{Block, Card, Cell, Table};
use super::{Chart, Series, Tone};
use crate::results::kinds::Parameter;
use crate::tournament::schedulers::tuning::Progress;

/// With more parameters, one chart is shown at a time.
const CHARTS_AT_ONCE: usize = 12;
const POINTS_IN_A_CHART: usize = 250;

pub fn card(progress: &Progress) -> Card {
    let rows = progress.parameters.iter().zip(&progress.values).map(|(parameter, value)| {
        let Parameter { name, start, min, max, .. } = parameter;
        let figures = [start.to_string(), value.to_string(), format!("{min} to {max}")];
        [Cell::name(name)].into_iter().chain(figures.map(Cell::from)).collect()
    });
    let charts = (0..progress.parameters.len()).map(|index| chart(progress, index));
    let card = Card::new("tuning", "Parameters")
        .note("The dashed line is the start. A path that is still moving at its end needs more rounds.")
        .with(Table::new(&["<Parameter", "Start", "Tuned", "Range"], rows));
    if progress.parameters.len() > CHARTS_AT_ONCE {
        let items = charts.map(|chart| (chart.title.clone(), vec![chart.into()])).collect();
        return card.with(Block::Choice { label: "Parameter", items });
    }
    card.with(Block::Row(charts.map(Block::from).collect()))
}

fn chart(progress: &Progress, index: usize) -> Chart {
    let Parameter { name, start, min, max, .. } = &progress.parameters[index];
    let stride = progress.path.len().div_ceil(POINTS_IN_A_CHART);
    let points = progress.path.iter().step_by(stride).chain(progress.path.last());
    // Enough of the range that noise looks like noise, and no more, so that a drift shows.
    let around = (max - min) / 10.0;
    Chart {
        title: name.clone(),
        across: "round",
        reach: vec![min.max(start - around), max.min(start + around)],
        levels: vec![(*start, "", Tone::Faint)],
        series: vec![Series::line(points.map(|(pairs, values)| [*pairs as f64, values[index]]))],
        ..Chart::default()
    }
}
