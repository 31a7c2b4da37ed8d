//! Picks the balanced (nearly even) openings out of a seeded list of random openings, as the rounds
//! need them.
//!
//! Evaluating the whole list at once would take minutes. Each picked opening is saved before it is
//! played, so a run keeps its openings even if a later version of the engine would evaluate them
//! differently.

use std::fs::File;
use std::io::{Seek, SeekFrom, Write};
use std::path::PathBuf;

use anyhow::{Context, Result};

use crate::base::files::cannot_write_message;
use crate::engine::best_move::is_position_balanced;
use crate::othello::Game;

/// The balanced openings that have been found so far in a list of candidates, and the file that
/// stores them.
pub struct BalancedOpeningFinder {
    /// The indexes of the picked openings in the list of candidates, in ascending order.
    picked_indexes: Vec<usize>,
    /// How many of the candidate openings the engine has evaluated so far.
    evaluated_count: usize,
    file: PathBuf,
    /// How many of the picked openings have been saved to `file`. `saved_bytes` is the number of
    /// bytes that they take up there.
    saved_count: usize,
    saved_bytes: u64,
}

impl BalancedOpeningFinder {
    /// Restores the balanced openings that were picked earlier from `stored`, the text of `file`.
    /// Returns `None` if those openings were not picked from `candidates`.
    pub fn from_saved_openings(
        candidates: &[Game],
        file: PathBuf,
        stored: &str,
    ) -> Option<BalancedOpeningFinder> {
        // An incomplete last line is ignored, because the referee may have been killed while
        // writing it.
        let whole_lines = &stored[..stored.rfind('\n').map_or(0, |end| end + 1)];
        let mut later = candidates.iter().enumerate();
        let place_of = |line: &str| {
            let is_line =
                |game: &Game| game.transcript().with_ascii_text(|moves| moves == line.as_bytes());
            later.find(|(_, game)| is_line(game)).map(|(place, _)| place)
        };
        let picked_indexes: Vec<usize> =
            whole_lines.lines().map(place_of).collect::<Option<_>>()?;
        Some(BalancedOpeningFinder {
            evaluated_count: picked_indexes.last().map_or(0, |last| last + 1),
            saved_count: picked_indexes.len(),
            saved_bytes: whole_lines.len() as u64,
            picked_indexes,
            file,
        })
    }

    pub fn balanced_opening_indexes(&self) -> &[usize] {
        &self.picked_indexes
    }

    /// Estimates how many of all the `candidates` are balanced, assuming that the remaining
    /// candidates are balanced as often as those evaluated so far.
    pub fn estimate_balanced_opening_count(&self, candidates: &[Game]) -> u64 {
        (self.picked_indexes.len() as u64 * candidates.len() as u64)
            .checked_div(self.evaluated_count as u64)
            .unwrap_or(0)
    }

    /// Evaluates the next candidate opening, picks it if it is balanced, and returns `true`.
    /// Returns `false` instead if `wanted` openings are already picked, or no candidate is left.
    pub fn evaluate_next_candidate(&mut self, candidates: &[Game], wanted: u64) -> bool {
        let next = candidates
            .get(self.evaluated_count)
            .filter(|_| (self.picked_indexes.len() as u64) < wanted);
        let Some(candidate) = next else { return false };
        if is_position_balanced(candidate.position()) {
            self.picked_indexes.push(self.evaluated_count);
        }
        self.evaluated_count += 1;
        true
    }

    pub fn save(&mut self, candidates: &[Game]) -> Result<()> {
        let unsaved = &self.picked_indexes[self.saved_count..];
        if unsaved.is_empty() {
            return Ok(());
        }
        let lines = to_transcript_lines(unsaved.iter().map(|&place| &candidates[place]));
        let append = || {
            let mut file =
                File::options().create(true).write(true).truncate(false).open(&self.file)?;
            file.set_len(self.saved_bytes)?;
            file.seek(SeekFrom::End(0))?;
            file.write_all(lines.as_bytes())
        };
        append().with_context(|| cannot_write_message(&self.file))?;
        self.saved_count = self.picked_indexes.len();
        self.saved_bytes += lines.len() as u64;
        Ok(())
    }
}

pub fn to_transcript_lines<'a>(openings: impl Iterator<Item = &'a Game>) -> String {
    openings.map(|game| format!("{}\n", game.transcript())).collect()
}
