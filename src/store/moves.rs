//! `moves.csv`: a row for each move that a bot made, under `--record-moves`.

use std::collections::HashMap;
use std::fs::File;
use std::io::Write;
use std::path::PathBuf;

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

use super::run::Run;
use crate::base::csv_cells::text;
use crate::base::error::bad_input;
use crate::base::files::{decoded, replace_with};
use crate::base::number_set::NumberSet;
use crate::game::record::{MoveNote, Record};
use crate::othello::Square;

pub const MOVES: &str = "moves.csv";
const HEADER: &str = "game,ply,bot,move,ms,eval,depth,nodes\n";

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct MoveRow {
    pub game: u64,
    pub ply: usize,
    pub bot: String,
    #[serde(rename = "move")]
    pub square: Square,
    pub ms: f64,
    pub eval: Option<f64>,
    pub depth: Option<u32>,
    pub nodes: Option<u64>,
}

/// A game's moves are flushed before its row in `games.csv`, so no stored game lacks them.
pub struct MovesFile {
    path: PathBuf,
    rows: csv::Writer<File>,
    names: Vec<String>,
}

impl MovesFile {
    /// Keeps the moves of `games` alone: any others are about to be played again.
    pub fn open(run: &Run, games: &NumberSet) -> Result<MovesFile> {
        let path = run.folder.join(MOVES);
        replace_with(&path, |out| {
            out.write_all(HEADER.as_bytes())?;
            let mut rows = writer(out);
            read(run, |row| {
                if games.contains(row.game) {
                    rows.serialize(row)?;
                }
                Ok(())
            })?;
            Ok(rows.flush()?)
        })?;
        let file = File::options().append(true).open(&path);
        let rows = writer(file.with_context(|| format!("cannot write {}", path.display()))?);
        let names = run.manifest.bots.iter().map(|bot| text(&bot.name)).collect();
        Ok(MovesFile { path, rows, names })
    }

    pub fn append(&mut self, record: &Record, notes: &[MoveNote]) -> Result<()> {
        notes.iter().try_for_each(|note| {
            self.append_row(&MoveRow {
                game: record.fixture.number,
                ply: note.ply,
                bot: self.names[record.fixture.bots[note.color]].clone(),
                square: record.game.moves()[note.ply - 1],
                ms: note.time.as_micros() as f64 / 1e3,
                eval: note.figures.eval,
                depth: note.figures.depth,
                nodes: note.figures.nodes,
            })
        })
    }

    pub fn append_row(&mut self, row: &MoveRow) -> Result<()> {
        self.rows.serialize(row).with_context(|| self.failed())
    }

    pub fn flush(&mut self) -> Result<()> {
        self.rows.flush().with_context(|| self.failed())
    }

    pub fn sync(&self) -> Result<()> {
        self.rows.get_ref().sync_data().with_context(|| self.failed())
    }

    fn failed(&self) -> String {
        format!("cannot write {}", self.path.display())
    }
}

fn writer<W: Write>(out: W) -> csv::Writer<W> {
    csv::WriterBuilder::new().has_headers(false).from_writer(out)
}

/// Hands over the rows in the file's order; none if the run has no such file.
pub fn read(run: &Run, mut visit: impl FnMut(MoveRow) -> Result<()>) -> Result<()> {
    rows(run)?.try_for_each(|row| visit(row?))
}

fn rows(run: &Run) -> Result<impl Iterator<Item = Result<MoveRow>> + use<>> {
    let path = run.folder.join(MOVES);
    let file = path.exists().then(|| File::open(&path)).transpose();
    let file = file.with_context(|| format!("cannot read {}", path.display()))?;
    let reader = file.map(|file| csv::Reader::from_reader(decoded(file)).into_deserialize());
    let mut rows = reader.into_iter().flatten().peekable();
    Ok(std::iter::from_fn(move || {
        match rows.next()? {
        Ok(row) => Some(Ok(row)),
        // The last row may be torn, or still being written.
        Err(error) => rows.peek().map(|_| {
            Err(bad_input!(
                "{} is not as the referee wrote it: {error}. Put the original back, or move this one out of the folder.",
                path.display()
            ))
        }),
    }
    }))
}

/// Finds moves by game and ply. Asked in the order of the file, it holds next to nothing.
pub struct MoveFinder {
    rows: Box<dyn Iterator<Item = Result<MoveRow>>>,
    passed: HashMap<(u64, usize), MoveRow>,
}

impl MoveFinder {
    pub fn new(run: &Run) -> Result<MoveFinder> {
        Ok(MoveFinder { rows: Box::new(rows(run)?), passed: HashMap::new() })
    }

    pub fn take(&mut self, game: u64, ply: usize) -> Result<Option<MoveRow>> {
        while !self.passed.contains_key(&(game, ply))
            && let Some(row) = self.rows.next().transpose()?
        {
            self.passed.insert((row.game, row.ply), row);
        }
        Ok(self.passed.remove(&(game, ply)))
    }
}
