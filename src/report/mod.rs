//! Builds a [`Document`] from a run's results, and renders it as terminal text, HTML, CSV or JSON.

pub mod bench;
mod cards;
pub mod caveats;
mod chart;
pub mod document;
pub mod export;
pub mod html;
mod kind_report;
pub mod matches;
pub mod mistakes;
mod number_format;
mod overview;
pub mod replay;
pub mod run_document;
pub mod run_snapshot;
pub mod sections;
mod sheet;
mod table;
pub mod terminal;
pub mod wording;

pub use cards::{Card, CardContent};
pub use chart::{BoundDirection, Chart, ChartColor, OneSidedBoundMarker, Series};
pub use document::{Document, DocumentBlock};
pub use kind_report::{
    HeadToHeadDisplay, ResultsForReportConstructor, RunResultsForReport, RunSpecificReportParts,
};
pub use number_format::{format_decimal, format_percent, format_signed};
pub use overview::RunOverview;
pub use replay::Replay;
pub use sheet::{DataSheet, SheetBuilder, SheetValue};
pub use table::{Cell, Table, TableBuilder};
