//! Merges the shards of a run, which are its parts played with `--shard`, into one run folder.

use std::collections::HashMap;
use std::fs;

use anyhow::{Context, Result};

use super::locked_folder::LockedRunFolder;
use super::moves;
use super::names::{FORFEITS_FOLDER, FORFEITS_JSON_FOLDER, LOGS_FOLDER};
use super::run::Run;
use crate::base::error::refuse;
use crate::base::files::file_name_of;
use crate::base::number_set::SparseBitSet;
use crate::bots::files::store::copy_snapshots;

const ROWS_PER_WRITE: u64 = 4096;

/// Copies the games, moves, logs and forfeit evidence of the shards `parts` into the new run
/// `whole`. A game that is in several shards is copied once.
pub fn merge_shards(parts: &[Run], whole: &mut Run, folder: &mut LockedRunFolder) -> Result<()> {
    let longest = parts.iter().max_by_key(|part| part.manifest.rules.last_round);
    let mut games =
        folder.write_initial_files(whole, &longest.unwrap_or(&parts[0]).load_opening_book()?)?;
    parts.iter().try_for_each(|part| copy_snapshots(&part.folder, &whole.folder))?;
    let mut seen = SparseBitSet::default();
    let mut repeated = SparseBitSet::default();
    for (place, part) in (1..).zip(parts) {
        let mut taken = SparseBitSet::default();
        let mut rows = 0;
        part.read_games(|record| {
            if !seen.insert(record.fixture.number) {
                repeated.insert(record.fixture.number);
                return Ok(());
            }
            taken.insert(record.fixture.number);
            games.append(&record, &[])?;
            rows += 1;
            if rows % ROWS_PER_WRITE == 0 { games.flush() } else { Ok(()) }
        })?;
        if let Some(file) = &mut games.moves {
            moves::for_each_move_row(part, |row| {
                if taken.contains(row.game) { file.append_row(&row) } else { Ok(()) }
            })?;
        }

        copy_subfolder(part, whole, &part.relative_path_for_bot_output(FORFEITS_FOLDER), "")?;
        copy_subfolder(part, whole, &part.relative_path_for_bot_output(FORFEITS_JSON_FOLDER), "")?;
        copy_subfolder(
            part,
            whole,
            &part.relative_path_for_bot_output(LOGS_FOLDER),
            &format!("part{place}-"),
        )?;
    }
    if !repeated.is_empty() {
        ensure_no_conflicting_games(parts, &repeated)?;
    }
    games.close()?;
    folder.save_manifest_and_keep_folder(whole)
}

/// Returns an error if two shards hold different games under one of the `repeated` game numbers.
fn ensure_no_conflicting_games(parts: &[Run], repeated: &SparseBitSet) -> Result<()> {
    let mut first_seen = HashMap::new();
    for part in parts {
        part.read_games(|record| {
            if repeated.contains(record.fixture.number) {
                let (first, fingerprint) = *first_seen
                    .entry(record.fixture.number)
                    .or_insert((part, record.fingerprint()));
                if fingerprint != record.fingerprint() {
                    let [one, other] = [first, part].map(|run| run.folder.display());
                    refuse!(
                        "{one} and {other} both have a game number {}, but the two games differ. \
                         Leave one of the two folders out of the merge.",
                        record.fixture.number
                    );
                }
            }
            Ok(())
        })?;
    }
    Ok(())
}

/// Copies each file in `subfolder` from the shard `part` to the merged run `whole`, and puts
/// `prefix` before the file's name.
fn copy_subfolder(part: &Run, whole: &Run, subfolder: &str, prefix: &str) -> Result<()> {
    let target = whole.folder.join(subfolder);
    for file in part.folder.join(subfolder).read_dir().into_iter().flatten() {
        let file = file?.path();
        let copied = fs::create_dir_all(&target).and_then(|()| {
            fs::copy(&file, target.join(format!("{prefix}{}", file_name_of(&file))))
        });
        copied
            .with_context(|| format!("cannot copy {} to {}", file.display(), target.display()))?;
    }
    Ok(())
}
