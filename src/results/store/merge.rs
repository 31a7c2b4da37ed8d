//! Joins the shards of a run into one run.

use std::collections::HashMap;
use std::fs;

use anyhow::{Context, Result};
use roaring::RoaringTreemap;

use super::live::LiveFolder;
use super::manifest::Manifest;
use super::{FORFEITS, LOGS, Run, moves};
use crate::base::error::refuse;
use crate::base::files::name_of;
use crate::bots::files::snapshot::copy_snapshots;
use crate::results::kinds::{Kind, RoundRobin, Shard};

const ROWS_PER_WRITE: u64 = 4096;

/// The whole run that `parts` are shards of. It is refused unless they all play the same games.
pub fn common_manifest(parts: &[Run]) -> Result<Manifest> {
    let first = parts.first().context("there is nothing to merge")?;
    let mut whole = first.manifest.clone();
    for part in parts {
        let changed = part.manifest.bots.iter().zip(&mut whole.bots).find_map(|(ours, theirs)| {
            let file = theirs.join_files_of(ours)?;
            Some(format!("copies of {file}, which belongs to {}", theirs.name))
        });
        if let Some(difference) = part.manifest.difference_from(&first.manifest).or(changed) {
            let [one, other] = [first, part].map(|run| run.folder.display());
            refuse!(
                "{one} and {other} differ in their {difference}. Only parts of one run can be merged."
            );
        }
        whole.settings.rounds = whole.settings.rounds.max(part.manifest.settings.rounds);
        whole.settings.max_forfeits =
            whole.settings.max_forfeits.max(part.manifest.settings.max_forfeits);
        whole.changed_bots.extend(part.manifest.changed_bots.iter().cloned());
    }
    let Some(&round_robin) = whole.settings.kind.round_robin() else {
        refuse!(
            "{} is {}, which has no shards. Carry it on with `referee resume`.",
            first.folder.display(),
            whole.settings.kind.name()
        );
    };
    whole.settings.kind = Kind::RoundRobin(RoundRobin { shard: None, ..round_robin });
    Ok(whole)
}

/// The shards that no part covers, if all parts were cut the same way.
pub fn missing_shards(parts: &[Run]) -> Vec<Shard> {
    let given: Vec<Shard> =
        parts.iter().map(|part| part.manifest.settings.shard().unwrap_or(Shard::WHOLE)).collect();
    let count = given
        .first()
        .map(|first| first.count)
        .filter(|&count| given.iter().all(|shard| shard.count == count))
        .unwrap_or(0);
    (1..=count).map(|index| Shard { index, count }).filter(|shard| !given.contains(shard)).collect()
}

/// Fills the new run `whole` with each game once.
pub fn join(parts: &[Run], whole: &mut Run, folder: &mut LiveFolder) -> Result<()> {
    let longest = parts.iter().max_by_key(|part| part.manifest.settings.last_round());
    let mut games = folder.begin(whole, &longest.unwrap_or(&parts[0]).book()?)?;
    parts.iter().try_for_each(|part| copy_snapshots(&part.folder, &whole.folder))?;
    let mut seen = RoaringTreemap::new();
    let mut repeated = RoaringTreemap::new();
    for (place, part) in (1..).zip(parts) {
        let mut taken = RoaringTreemap::new();
        let mut rows = 0;
        part.read_games(|record| {
            if seen.contains(record.fixture.number) {
                repeated.insert(record.fixture.number);
                return Ok(());
            }
            taken.insert(record.fixture.number);
            games.append(&record, &[])?;
            rows += 1;
            if rows % ROWS_PER_WRITE == 0 { games.flush() } else { Ok(()) }
        })?;
        if let Some(file) = &mut games.moves {
            moves::read(part, |row| {
                if taken.contains(row.game) { file.append_row(&row) } else { Ok(()) }
            })?;
        }
        seen |= taken;
        copy_all(part, whole, FORFEITS, "")?;
        copy_all(part, whole, LOGS, &format!("part{place}-"))?;
    }
    if !repeated.is_empty() {
        refuse_conflicts(parts, &repeated)?;
    }
    games.close()?;
    folder.establish(whole)
}

fn refuse_conflicts(parts: &[Run], repeated: &RoaringTreemap) -> Result<()> {
    let mut first_seen = HashMap::new();
    for part in parts {
        part.read_games(|record| {
            if repeated.contains(record.fixture.number) {
                let (first, fingerprint) = *first_seen.entry(record.fixture.number).or_insert((part, record.fingerprint()));
                if fingerprint != record.fingerprint() {
                    let [one, other] = [first, part].map(|run| run.folder.display());
                    refuse!("{one} and {other} hold different games as number {}. Leave one of the two out.", record.fixture.number);
                }
            }
            Ok(())
        })?;
    }
    Ok(())
}

fn copy_all(part: &Run, whole: &Run, subfolder: &str, prefix: &str) -> Result<()> {
    let target = whole.folder.join(subfolder);
    for file in part.folder.join(subfolder).read_dir().into_iter().flatten() {
        let file = file?.path();
        let copied = fs::create_dir_all(&target)
            .and_then(|()| fs::copy(&file, target.join(format!("{prefix}{}", name_of(&file)))));
        copied
            .with_context(|| format!("cannot copy {} to {}", file.display(), target.display()))?;
    }
    Ok(())
}
