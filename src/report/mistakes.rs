//! Saves the results of `referee analyze`: `mistakes.csv` for people, and `analysis.json` for the
//! report.

use anyhow::Result;

use super::sheet::DataSheet;
use crate::base::files::write_atomically;
use crate::game::record::GameRecord;
use crate::othello::Position;
use crate::results::analysis::{ANALYSIS_FILE, Analysis, GameAnalysis};
use crate::store::Run;

pub const MISTAKES_FILE: &str = "mistakes.csv";

/// Writes `mistakes.csv` and `analysis.json` into the run's folder. `reviews` has one entry for
/// each game in `records`.
pub fn write_analysis_files(
    run: &Run,
    analysis: &Analysis,
    records: &[GameRecord],
    reviews: &[GameAnalysis],
) -> Result<()> {
    let first_empties = Position::start(run.manifest.settings.conditions.size).empties();
    let mistakes = || {
        let games = records.iter().zip(reviews);
        games
            .flat_map(|(record, review)| review.mistakes.iter().map(move |it| (record, it.0, it.1)))
    };
    DataSheet::builder(mistakes)
        .column("game", |(record, ..)| record.fixture.number)
        .column("ply", |(.., it)| it.ply)
        .column("bot", |(record, color, _)| run.manifest.bot_names(&record.fixture)[*color])
        .column("color", |(_, color, _)| color.lowercase_name())
        .column("empties", |(.., it)| usize::from(first_empties) + 1 - it.ply)
        .column("move", |(.., it)| it.played)
        .column("best_move", |(.., it)| it.best)
        .column("margin", |(.., it)| it.played_margin)
        .column("best_margin", |(.., it)| it.best_margin)
        .column("discs_lost", |(.., it)| it.discs_lost())
        .column("gave_up_win", |(.., it)| u8::from(it.gives_up_a_win()))
        .column("exact", |(.., it)| u8::from(it.exact))
        .build("mistakes")
        .save_csv(&run.folder.join(MISTAKES_FILE), "run the command again")?;
    write_atomically(&run.folder.join(ANALYSIS_FILE), serde_json::to_vec(analysis)?)
}
