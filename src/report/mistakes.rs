//! Writes an analysis: `mistakes.csv` for people, and `analysis.json` for the report.

use anyhow::Result;

use super::columns::Columns;
use super::figure::Notation;
use super::table::Cell;
use crate::base::files::replace;
use crate::game::record::Record;
use crate::othello::{Color, Position};
use crate::results::analysis::{ANALYSIS, Analysis, Mistake, Review};
use crate::store::Run;

pub const MISTAKES: &str = "mistakes.csv";

pub fn write_files(
    run: &Run,
    analysis: &Analysis,
    records: &[Record],
    reviews: &[Review],
) -> Result<()> {
    let first_empties = u64::from(Position::start(run.manifest.settings.conditions.size).empties());
    let margin = |margin: i8| Cell::decimal(Some(margin.into()), 0, Notation::Shortest);
    let columns = Columns::<(&Record, &(Color, Mistake))>::new()
        .filed("game", |(record, _)| Cell::count(record.fixture.number))
        .filed("ply", |(_, (_, it))| Cell::count(it.ply as u64))
        .filed("bot", |(record, (color, _))| {
            Cell::name(run.manifest.names(&record.fixture)[*color])
        })
        .filed("color", |(_, (color, _))| color.lower_case().into())
        .filed("empties", |(_, (_, it))| Cell::count(first_empties + 1 - it.ply as u64))
        .filed("move", |(_, (_, it))| it.played.to_string().into())
        .filed("best_move", |(_, (_, it))| it.best.to_string().into())
        .filed("margin", |(_, (_, it))| margin(it.played_margin))
        .filed("best_margin", |(_, (_, it))| margin(it.best_margin))
        .filed("discs_lost", |(_, (_, it))| Cell::count(it.discs_lost().into()))
        .filed("gave_up_win", |(_, (_, it))| Cell::count(it.gives_up_a_win().into()))
        .filed("exact", |(_, (_, it))| Cell::count(it.exact.into()));
    let rows = || {
        records
            .iter()
            .zip(reviews)
            .flat_map(|(record, review)| review.mistakes.iter().map(move |it| (record, it)))
    };
    columns
        .into_sheet("mistakes", rows)
        .save_as(&run.folder.join(MISTAKES), "give the command again")?;
    replace(&run.folder.join(ANALYSIS), serde_json::to_vec(analysis)?)
}
