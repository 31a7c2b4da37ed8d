//! Picks the near-even openings out of a seeded list, as rounds come to need them.
//!
//! Judging the whole list would take minutes. Each pick is written down before it is played, so a
//! run keeps its openings even if a later engine would judge them otherwise.

use std::fs::File;
use std::io::{Seek, SeekFrom, Write};
use std::path::PathBuf;

use anyhow::{Context, Result};

use crate::base::files::cannot_write;
use crate::engine::advice::is_near_even;
use crate::othello::Game;

pub struct Picks {
    /// Places in the list of candidates, rising.
    places: Vec<usize>,
    /// How many candidates have been judged.
    judged: usize,
    file: PathBuf,
    /// How many picks the file holds, and their length in bytes.
    saved: usize,
    saved_bytes: u64,
}

impl Picks {
    /// `stored` is what `file` holds. Gives `None` if that was not picked from `candidates`.
    pub fn resume(candidates: &[Game], file: PathBuf, stored: &str) -> Option<Picks> {
        // A line may have been cut short when the referee was killed.
        let whole_lines = &stored[..stored.rfind('\n').map_or(0, |end| end + 1)];
        let mut later = candidates.iter().enumerate();
        let place_of = |line: &str| {
            let is_line =
                |game: &Game| game.transcript().with_ascii(|moves| moves == line.as_bytes());
            later.find(|(_, game)| is_line(game)).map(|(place, _)| place)
        };
        let places: Vec<usize> = whole_lines.lines().map(place_of).collect::<Option<_>>()?;
        Some(Picks {
            judged: places.last().map_or(0, |last| last + 1),
            saved: places.len(),
            saved_bytes: whole_lines.len() as u64,
            places,
            file,
        })
    }

    pub fn places(&self) -> &[usize] {
        &self.places
    }

    /// How many there will be in all, if the rest of the candidates fare like those judged.
    pub fn expected_count(&self, candidates: &[Game]) -> u64 {
        (self.places.len() as u64 * candidates.len() as u64)
            .checked_div(self.judged as u64)
            .unwrap_or(0)
    }

    /// Judges one more candidate, unless there are `wanted` picks or no more can be had.
    pub fn advance(&mut self, candidates: &[Game], wanted: u64) -> bool {
        let next = candidates.get(self.judged).filter(|_| (self.places.len() as u64) < wanted);
        let Some(candidate) = next else { return false };
        if is_near_even(candidate.position()) {
            self.places.push(self.judged);
        }
        self.judged += 1;
        true
    }

    pub fn save(&mut self, candidates: &[Game]) -> Result<()> {
        let unsaved = &self.places[self.saved..];
        if unsaved.is_empty() {
            return Ok(());
        }
        let lines = lines(unsaved.iter().map(|&place| &candidates[place]));
        let append = || {
            let mut file =
                File::options().create(true).write(true).truncate(false).open(&self.file)?;
            file.set_len(self.saved_bytes)?;
            file.seek(SeekFrom::End(0))?;
            file.write_all(lines.as_bytes())
        };
        append().with_context(|| cannot_write(&self.file))?;
        self.saved = self.places.len();
        self.saved_bytes += lines.len() as u64;
        Ok(())
    }
}

pub fn lines<'a>(openings: impl Iterator<Item = &'a Game>) -> String {
    openings.map(|game| format!("{}\n", game.transcript())).collect()
}
