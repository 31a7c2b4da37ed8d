//! Writes and shows an analysis: `mistakes.csv` for people, and `analysis.json` for the report.

use anyhow::Result;

use crate::base::files::{replace, replace_with};
use crate::game::record::Record;
use crate::results::analysis::{Analysis, Review};
use crate::results::store::Run;
use crate::results::store::cells::{text, write_table};
use crate::ui::terminal::grid::{grid, percent};

pub const MISTAKES: &str = "mistakes.csv";
const KEPT: &str = "analysis.json";
const HEADER: &str =
    "game,ply,bot,color,empties,move,best_move,margin,best_margin,discs_lost,gave_up_win";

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
        ]
    });
    replace_with(&run.folder.join(MISTAKES), |out| write_table(out, HEADER, rows))?;
    replace(&run.folder.join(KEPT), serde_json::to_vec(analysis)?)
}

/// The last analysis of this run, if there is one. `analyze` writes it anew at any time.
pub fn kept(run: &Run) -> Option<Analysis> {
    let analysis: Analysis =
        serde_json::from_slice(&std::fs::read(run.folder.join(KEPT)).ok()?).ok()?;
    (analysis.bots.len() == run.manifest.bots.len()).then_some(analysis)
}

pub fn table(run: &Run, analysis: &Analysis) -> String {
    let rows = run.manifest.bots.iter().zip(&analysis.bots).map(|(bot, accuracy)| {
        let per_move =
            |count: u64| (accuracy.moves > 0).then(|| count as f64 / accuracy.moves as f64);
        let lost = per_move(accuracy.discs_lost).map_or("-".into(), |discs| format!("{discs:.2}"));
        vec![
            bot.name.clone(),
            accuracy.moves.to_string(),
            percent(per_move(accuracy.perfect_moves)),
            lost,
            accuracy.games_thrown.to_string(),
        ]
    });
    grid(&["<bot", "moves", "perfect", "discs lost a move", "won games thrown away"], rows)
}
