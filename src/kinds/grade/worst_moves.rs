//! Finds the students' mistakes in the lost games that their feedback pages show. The results are
//! cached, so each game is analysed only once.

use std::collections::BTreeMap;
use std::fs;

use anyhow::Result;

use super::marks::ClassMarks;
use crate::base::files::write_atomically;
use crate::base::text::count_with_noun;
use crate::game::record::GameRecord;
use crate::othello::Color;
use crate::process::signals::CancelToken;
use crate::report::terminal::console;
use crate::results::analysis::{AnalysisSettings, Mistake, analyze_games};
use crate::store::Run;

/// The analysis settings for lost games. The endgame is solved exactly where solving is quick, and
/// earlier moves are estimated by a search.
pub const LOST_GAME_ANALYSIS_SETTINGS: AnalysisSettings =
    AnalysisSettings { exact_empties: 12, depth: Some(8) };
/// The file in the marks folder that caches each lost game's mistakes. Without the cache, finding
/// the mistakes would take longer than grading new work.
const MISTAKES_CACHE_FILE: &str = ".worst-moves.json";
/// The number of games that are analysed between two checks for an interrupt.
const GAMES_PER_BATCH: usize = 32;

/// The loser's mistakes in each lost game, keyed by the loser's colour and the game's moves.
pub struct WorstMoves(BTreeMap<String, Vec<Mistake>>);

impl WorstMoves {
    /// Loads the cached mistakes, analyses the lost games in `marks` that the cache lacks, and
    /// saves the cache.
    pub fn load_or_analyse(run: &Run, marks: &ClassMarks) -> Result<WorstMoves> {
        let path = run.folder.join(MISTAKES_CACHE_FILE);
        // If the cache cannot be read, all the games are analysed again.
        let kept = fs::read(&path).ok().and_then(|json| serde_json::from_slice(&json).ok());
        let mut known: BTreeMap<String, Vec<Mistake>> = kept.unwrap_or_default();
        let losses = marks.marks.iter().flat_map(|mark| &mark.losses);
        let mut new: BTreeMap<String, &GameRecord> =
            losses.map(|loss| (cache_key(loss), loss)).collect();
        new.retain(|key, _| !known.contains_key(key));
        if new.is_empty() {
            return Ok(WorstMoves(known));
        }
        console::print_note(format!(
            "Finding the worst moves of {}",
            count_with_noun(new.len(), "lost game")
        ));
        let losses: Vec<GameRecord> = new.into_values().cloned().collect();
        let cancel_token = CancelToken::default();
        for batch in losses
            .chunks(GAMES_PER_BATCH)
            .take_while(|_| cancel_token.ensure_not_cancelled().is_ok())
        {
            for (loss, review) in
                batch.iter().zip(analyze_games(batch, LOST_GAME_ANALYSIS_SETTINGS, || ()))
            {
                let own =
                    review.mistakes.into_iter().filter(|(mover, _)| *mover == losing_color(loss));
                known.insert(cache_key(loss), own.map(|(_, mistake)| mistake).collect());
            }
        }
        write_atomically(&path, serde_json::to_vec(&known)?)?;
        cancel_token.ensure_not_cancelled()?;
        Ok(WorstMoves(known))
    }

    /// Returns the loser's mistakes in `loss`, which must be a lost game of the marks that were
    /// given to `load_or_analyse`.
    pub fn mistakes_in_lost_game(&self, loss: &GameRecord) -> &[Mistake] {
        &self.0[&cache_key(loss)]
    }
}

fn cache_key(loss: &GameRecord) -> String {
    format!("{} {}", losing_color(loss), loss.game.transcript())
}

/// Returns the colour that lost the game. This is the student's colour, because feedback shows only
/// games that the student lost.
pub fn losing_color(loss: &GameRecord) -> Color {
    loss.outcome.winner().map_or(Color::Black, |winner| !winner)
}
