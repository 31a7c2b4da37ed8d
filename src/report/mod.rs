//! Builds a [`Document`] from a run's results, and renders it as terminal text, HTML, CSV or JSON.

pub mod bench;
mod cards;
pub mod caveats;
mod chart;
pub mod compose;
pub mod document;
pub mod export;
mod figure;
pub mod html;
pub mod matches;
pub mod mistakes;
mod overview;
pub mod replay;
pub mod run_copy;
pub mod sections;
mod sheet;
mod story;
mod table;
pub mod terminal;
pub mod wording;

pub use cards::{Card, Content};
pub use chart::{Bound, Chart, Direction, Series, Tone};
pub use document::{Block, Document};
pub use figure::{fixed, percent, signed};
pub use overview::RunOverview;
pub use replay::Replay;
pub use sheet::{Field, Sheet, SheetBuilder};
pub use story::{Comparison, Presentation, Presenter, Story};
pub use table::{Cell, Table, TableBuilder};
