//! Writes an analysis: `mistakes.csv` for people, and `analysis.json` for the report.

use anyhow::Result;

use crate::base::files::{replace, replace_with};
use crate::game::record::Record;
use crate::results::analysis::{Analysis, Review};
use crate::results::store::Run;
use crate::results::store::cells::{text, write_table};

pub const MISTAKES: &str = "mistakes.csv";
const KEPT: &str = "analysis.json";
const HEADER: &str =
    "game,ply,bot,color,empties,move,best_move,margin,best_margin,discs_lost,gave_up_win,exact";

pub fn write_files(
    run: &Run,
    analysis: &Analysis,
    records: &[Record],
    reviews: &[Review],
) -> Result<()> {
    let mistakes = records
        .iter()
        .zip(reviews)
        .flat_map(|(record, review)| review.mistakes.iter().map(move |mistake| (record, mistake)));
    let rows = mistakes.map(|(record, &(color, mistake))| {
        let empties =
            record.game.position().empties() as usize + record.game.moves().len() + 1 - mistake.ply;
        vec![
            record.fixture.number.to_string(),
            mistake.ply.to_string(),
            text(&run.manifest.bots[record.fixture.bots[color]].name),
            color.lower_case().into(),
            empties.to_string(),
            mistake.played.to_string(),
            mistake.best.to_string(),
            mistake.played_margin.to_string(),
            mistake.best_margin.to_string(),
            mistake.discs_lost().to_string(),
            u8::from(mistake.gives_up_a_win()).to_string(),
            u8::from(mistake.exact).to_string(),
        ]
    });
    replace_with(&run.folder.join(MISTAKES), |out| write_table(out, HEADER, rows))?;
    replace(&run.folder.join(KEPT), serde_json::to_vec(analysis)?)
}

/// The last analysis of this run, if there is one. `analyze` writes it anew at any time.
pub fn kept(run: &Run) -> Option<Analysis> {
    let analysis: Analysis =
        serde_json::from_slice(&std::fs::read(run.folder.join(KEPT)).ok()?).ok()?;
    (analysis.bots.len() <= run.manifest.bots.len()).then_some(analysis)
}
