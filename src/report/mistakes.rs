//! Writes an analysis: `mistakes.csv` for people, and `analysis.json` for the report.

use anyhow::Result;

use crate::base::csv_cells::{text, write_table};
use crate::base::files::{replace, replace_with};
use crate::game::record::Record;
use crate::results::analysis::{ANALYSIS, Analysis, Review};
use crate::store::Run;

pub const MISTAKES: &str = "mistakes.csv";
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
    replace(&run.folder.join(ANALYSIS), serde_json::to_vec(analysis)?)
}
