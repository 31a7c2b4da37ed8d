//! Judges the students' moves in the lost games that feedback shows, once for each game.

use std::collections::BTreeMap;
use std::fs;

use anyhow::Result;

use super::marks::Marks;
use crate::base::files::replace;
use crate::base::text::counted;
use crate::game::record::Record;
use crate::othello::Color;
use crate::process::signals::Halt;
use crate::report::terminal::console;
use crate::results::analysis::{Mistake, Scope, review_all};
use crate::store::Run;

/// The endgame is solved where that takes a moment, and earlier moves are estimated.
pub const SCOPE: Scope = Scope { empties: 12, depth: Some(8) };
/// The file that keeps each lost game's mistakes, which take longer to find than new work takes to grade.
const KEPT: &str = ".worst-moves.json";
/// An interrupt is noticed between batches.
const GAMES_AT_ONCE: usize = 32;

/// The losers' mistakes, by their games' moves.
pub struct WorstMoves(BTreeMap<String, Vec<Mistake>>);

impl WorstMoves {
    pub fn find(run: &Run, marks: &Marks) -> Result<WorstMoves> {
        let path = run.folder.join(KEPT);
        // Whatever cannot be read is worked out again.
        let kept = fs::read(&path).ok().and_then(|json| serde_json::from_slice(&json).ok());
        let mut known: BTreeMap<String, Vec<Mistake>> = kept.unwrap_or_default();
        let losses = marks.marks.iter().flat_map(|mark| &mark.losses);
        let mut new: BTreeMap<String, &Record> = losses.map(|loss| (key(loss), loss)).collect();
        new.retain(|key, _| !known.contains_key(key));
        if new.is_empty() {
            return Ok(WorstMoves(known));
        }
        console::note(format!("Finding the worst moves of {}", counted(new.len(), "lost game")));
        let losses: Vec<Record> = new.into_values().cloned().collect();
        let halt = Halt::default();
        for batch in losses.chunks(GAMES_AT_ONCE).take_while(|_| halt.check().is_ok()) {
            for (loss, review) in batch.iter().zip(review_all(batch, SCOPE, || ())) {
                let own = review.mistakes.into_iter().filter(|(mover, _)| *mover == loser(loss));
                known.insert(key(loss), own.map(|(_, mistake)| mistake).collect());
            }
        }
        replace(&path, serde_json::to_vec(&known)?)?;
        halt.check()?;
        Ok(WorstMoves(known))
    }

    pub fn of(&self, loss: &Record) -> &[Mistake] {
        &self.0[&key(loss)]
    }
}

fn key(loss: &Record) -> String {
    format!("{} {}", loser(loss), loss.game.transcript())
}

/// Every game that feedback shows is one that the student lost.
pub fn loser(loss: &Record) -> Color {
    loss.outcome.winner().map_or(Color::Black, |winner| !winner)
}
