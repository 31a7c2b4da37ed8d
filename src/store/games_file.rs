//! Appends finished games to `games.csv`, and their moves to `moves.csv` if moves are recorded.

use std::fs::{File, OpenOptions};
use std::io::{BufReader, ErrorKind, Read, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use same_file::Handle;

use super::moves::MovesFile;
use super::names::GAMES_FILE;
use super::reader::{self, GamesFileSummary, UnterminatedLinePolicy};
use super::row::RowFormat;
use super::run::Run;
use crate::base::error::path_access_error;
use crate::base::files::{
    back_up_csv, cannot_write_message, ignore_fsync_unsupported_error, write_atomically,
    write_atomically_with,
};
use crate::base::number_set::SparseBitSet;
use crate::game::record::{GameRecord, MoveStats};

/// How long written rows may wait before they are forced to the disk with `fsync`.
const SYNC_INTERVAL: Duration = Duration::from_secs(1);

/// The `games.csv` of a run that is being played, open for appending.
pub struct GamesFile {
    path: PathBuf,
    file: File,
    /// The identity of the opened file, which shows whether another file has replaced it at `path`.
    identity: Handle,
    /// The number of bytes that the referee has written. If the file has any other length, another
    /// program has changed it.
    length: u64,
    format: RowFormat,
    /// The rows that have been appended but not yet written to the file.
    pending: Vec<u8>,
    /// When the oldest row that is not yet forced to the disk was written.
    unsynced_since: Option<Instant>,
    pub(super) moves: Option<MovesFile>,
}

impl GamesFile {
    pub(super) fn create(run: &Run) -> Result<GamesFile> {
        let format = run.games_csv_row_format();
        write_atomically(&run.folder.join(GAMES_FILE), format.header())?;
        GamesFile::open(run, format, &SparseBitSet::default())
    }

    /// Opens a stored run's `games.csv` for appending, and calls `visit` with each game in it. If
    /// another program has edited the file, it is backed up and rewritten in the referee's own
    /// format.
    pub fn reopen(
        run: &Run,
        mut visit: impl FnMut(GameRecord) -> Result<()>,
    ) -> Result<(GamesFile, GamesFileSummary)> {
        let path = run.folder.join(GAMES_FILE);
        let format = run.games_csv_row_format();
        // To detect whether another program has edited the file, each row is compared with the
        // bytes that the referee would have written for the same game.
        let mut original = BufReader::with_capacity(1 << 16, reader::open_games_file(&path)?);
        let length = original.get_ref().metadata()?.len();
        let (mut matched_length, mut found) = (Some(0), Vec::new());
        let mut expect = |row: &[u8]| {
            found.resize(row.len(), 0);
            matched_length = matched_length
                .filter(|_| original.read_exact(&mut found).is_ok() && found == row)
                .map(|before| before + row.len() as u64);
        };
        expect(format.header().as_bytes());
        let reading = for_each_game_with_canonical_row(&path, &format, |record, row| {
            expect(row);
            visit(record)
        })?;
        drop(original);
        let untouched_length =
            matched_length.filter(|it| it + reading.truncated_line_bytes as u64 == length);
        if untouched_length.is_none() {
            back_up_csv(&path)?;
            write_atomically_with(&path, |out| {
                out.write_all(format.header().as_bytes())?;
                for_each_game_with_canonical_row(&path, &format, |_, row| Ok(out.write_all(row)?))
            })?;
        }
        let mut games = GamesFile::open(run, format, &reading.games)?;
        if let Some(length) = untouched_length {
            // Windows cannot truncate a file through a handle for appending, so a second handle is
            // opened.
            let file = OpenOptions::new().write(true).open(&path);
            file.and_then(|file| file.set_len(length))
                .with_context(|| games.write_failure_message())?;
            games.length = length;
        }
        Ok((games, reading))
    }

    fn open(run: &Run, format: RowFormat, games: &SparseBitSet) -> Result<GamesFile> {
        let path = run.folder.join(GAMES_FILE);
        let file = OpenOptions::new().append(true).open(&path);
        let fix = "Check its permissions, and close it if a spreadsheet has it open.";
        let file = file.map_err(|error| path_access_error("write", &path, error, fix))?;
        let moves = run.manifest.settings.record_moves.then(|| MovesFile::open(run, games));
        Ok(GamesFile {
            path,
            length: file.metadata()?.len(),
            identity: Handle::from_file(file.try_clone()?)?,
            file,
            format,
            pending: Vec::new(),
            unsynced_since: None,
            moves: moves.transpose()?,
        })
    }

    /// Buffers the rows of one game and of its moves, for `flush` to write.
    pub fn append(&mut self, record: &GameRecord, notes: &[MoveStats]) -> Result<()> {
        self.moves.iter_mut().try_for_each(|moves| moves.append(record, notes))?;
        self.format.write(record, &mut self.pending);
        Ok(())
    }

    /// Writes the buffered rows to the file, and forces them to the disk once `SYNC_INTERVAL` has
    /// passed.
    pub fn flush(&mut self) -> Result<()> {
        self.moves.iter_mut().try_for_each(MovesFile::flush)?;
        if !self.pending.is_empty() {
            self.ensure_unmodified()?;
            let written = self.file.write_all(&self.pending);
            self.length += self.pending.len() as u64;
            // The buffer is cleared even if the write failed, because part of it may be in the file
            // and must not be written twice.
            self.pending.clear();
            written.with_context(|| self.write_failure_message())?;
            self.unsynced_since.get_or_insert_with(Instant::now);
        }
        if self.unsynced_since.take_if(|since| since.elapsed() >= SYNC_INTERVAL).is_some() {
            self.sync()?;
        }
        Ok(())
    }

    pub fn close(mut self) -> Result<()> {
        self.flush()?;
        self.sync()
    }

    fn sync(&self) -> Result<()> {
        self.moves.iter().try_for_each(MovesFile::sync)?;
        ignore_fsync_unsupported_error(self.file.sync_data())
            .with_context(|| self.write_failure_message())?;
        self.ensure_unmodified()
    }

    /// Returns an error if another program has changed, replaced or removed `games.csv`.
    ///
    /// A spreadsheet program that saves the file drops the rows added since it opened the file. It
    /// may also put a new file in its place or change the separator, and then later rows would be
    /// lost too.
    fn ensure_unmodified(&self) -> Result<()> {
        let is_ours = match Handle::from_path(&self.path) {
            Ok(found) => found == self.identity,
            // "Not found" means that the file was removed. After any other error, such as running
            // out of file descriptors, the file is assumed to be still the referee's own.
            Err(error) => error.kind() != ErrorKind::NotFound,
        };
        let is_untouched = is_ours && self.file.metadata()?.len() == self.length;
        anyhow::ensure!(
            is_untouched,
            "{} was saved over or removed while games were being added to it. While a run is \
             playing, leave that file alone. If you want to edit it, make a copy.",
            self.path.display()
        );
        Ok(())
    }

    fn write_failure_message(&self) -> String {
        cannot_write_message(&self.path)
    }
}

/// Reads `games.csv`, and calls `visit` with each game and the row that the referee would write for
/// that game.
fn for_each_game_with_canonical_row(
    path: &Path,
    format: &RowFormat,
    mut visit: impl FnMut(GameRecord, &[u8]) -> Result<()>,
) -> Result<GamesFileSummary> {
    let mut row = Vec::new();
    reader::read_games_file(path, format, UnterminatedLinePolicy::Drop, |record| {
        row.clear();
        format.write(&record, &mut row);
        visit(record, &row)
    })
}
