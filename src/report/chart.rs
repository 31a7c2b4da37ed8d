//! A chart, as `scripts/chart.js` draws it.

use serde::Serialize;

#[derive(Default, Serialize)]
pub struct Chart {
    pub title: String,
    /// What the horizontal axis counts.
    pub across: &'static str,
    /// Follows each number on the vertical axis.
    pub unit: &'static str,
    /// Values that the vertical axis reaches, besides those that are drawn.
    pub reach: Vec<f64>,
    /// Dashed lines across the chart, each with its height and label.
    pub levels: Vec<(f64, String, Tone)>,
    pub series: Vec<Series>,
    /// Places on the horizontal axis, each with a label that is shown in place of the numbers.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub ticks: Vec<(f32, String)>,
}

#[derive(Default, Serialize)]
pub struct Series {
    /// Shown in a legend, unless it is empty.
    pub name: String,
    pub points: Vec<[f32; 2]>,
    /// A shaded interval: at each place, its low and high ends.
    pub band: Vec<[f32; 3]>,
    /// Draws bars of this width, instead of a line.
    pub bar_width: Option<f32>,
    /// Without one, each series gets a colour of its own.
    pub tone: Option<Tone>,
    /// What each point is called when the mouse is over it. Without these, it goes by `name`.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub point_names: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub bounds: Vec<Bound>,
}

/// A value of which only a bound is known. It is drawn as a triangle, and is no part of the line.
#[derive(Serialize)]
pub struct Bound {
    pub point: [f32; 2],
    pub direction: Direction,
    pub name: String,
}

/// The side of a bound on which the true value lies.
#[derive(Clone, Copy, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Direction {
    Up,
    Down,
}

impl Series {
    pub fn line(points: impl IntoIterator<Item = [f64; 2]>) -> Series {
        let points = points.into_iter().map(|point| point.map(|value| value as f32));
        Series { points: points.collect(), ..Series::default() }
    }

    /// Each point is a place, a value, and the two ends of its interval.
    pub fn with_band(points: impl IntoIterator<Item = [f64; 4]>) -> Series {
        let points = points.into_iter().map(|point| point.map(|value| value as f32));
        let (points, band) =
            points.map(|[place, value, low, high]| ([place, value], [place, low, high])).unzip();
        Series { points, band, ..Series::default() }
    }
}

#[derive(Clone, Copy, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Tone {
    Good,
    Bad,
    Faint,
}
