//! Defines the data of a chart, which `scripts/chart.js` draws.

use serde::Serialize;

/// A chart of lines or bars on an HTML page.
#[derive(Default, Serialize)]
pub struct Chart {
    pub title: String,
    /// The name of the quantity on the horizontal axis, such as "round".
    pub across: &'static str,
    /// The unit that is written after each number on the vertical axis, such as "%".
    pub unit: &'static str,
    /// Values that the vertical axis must include, even if no point is near them.
    pub reach: Vec<f64>,
    /// Horizontal dashed lines, each given as its value on the vertical axis, its label and its
    /// colour.
    pub levels: Vec<(f64, String, ChartColor)>,
    pub series: Vec<Series>,
    /// Positions on the horizontal axis, each with a label. If there are any, they replace the
    /// axis's numbers.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub ticks: Vec<(f32, String)>,
}

/// One line, or one set of bars, in a chart.
#[derive(Default, Serialize)]
pub struct Series {
    /// The name of the series in the chart's legend. A series with an empty name is not listed.
    pub name: String,
    pub points: Vec<[f32; 2]>,
    /// A shaded interval around the line. Each entry is `[x, low, high]`.
    pub band: Vec<[f32; 3]>,
    /// The width of each bar, if the series is drawn as bars instead of a line.
    pub bar_width: Option<f32>,
    /// The colour of the series. If it is `None`, the page picks a different colour for each
    /// series.
    pub tone: Option<ChartColor>,
    /// The tooltip name of each point. If the list is empty, the tooltips use the name of the
    /// series.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub point_names: Vec<String>,
    /// Values that are known only as "at least" or "at most", which are drawn apart from the line.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub bounds: Vec<OneSidedBoundMarker>,
}

/// A chart value that is known only as "at least" or "at most". It is drawn as a triangle, apart
/// from the line.
#[derive(Serialize)]
pub struct OneSidedBoundMarker {
    pub point: [f32; 2],
    pub direction: BoundDirection,
    pub name: String,
}

/// Whether the true value lies above (`Up`) or below (`Down`) a one-sided bound in a chart.
#[derive(Clone, Copy, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum BoundDirection {
    Up,
    Down,
}

impl Series {
    /// Creates a series that draws a line through `points`, each of which is `[x, y]`.
    pub fn line(points: impl IntoIterator<Item = [f64; 2]>) -> Series {
        let points = points.into_iter().map(|point| point.map(|value| value as f32));
        Series { points: points.collect(), ..Series::default() }
    }

    /// Creates a line with a shaded interval around it. Each point is `[x, y, low, high]`.
    pub fn line_with_shaded_interval(points: impl IntoIterator<Item = [f64; 4]>) -> Series {
        let points = points.into_iter().map(|point| point.map(|value| value as f32));
        let (points, band) =
            points.map(|[place, value, low, high]| ([place, value], [place, low, high])).unzip();
        Series { points, band, ..Series::default() }
    }
}

/// The colour of a line or a bar, named by its meaning. The page's theme chooses the actual colour.
#[derive(Clone, Copy, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum ChartColor {
    Good,
    Bad,
    Faint,
}
