//! Writes a run's page and tables under pseudonyms, with nothing that a bot wrote.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use super::kind::Kinds;
use super::results::with_document;
use crate::base::files::cannot_write;
use crate::classes::anonymity::{Key, Namer};
use crate::game::evidence::lacking::without_bots_text;
use crate::game::record::Record;
use crate::report::Document;
use crate::runner::Ledger;
use crate::store::Run;

const PUBLIC: &str = "public";

/// Gives the folder that it wrote.
pub fn publish_anonymously(
    folder: &Path,
    kinds: Kinds,
    print: impl FnOnce(&Document) -> Result<()>,
) -> Result<PathBuf> {
    let real = kinds.open(folder)?;
    let _lock = real.lock_tables()?;
    let mut manifest = real.manifest.clone();
    if !manifest.settings.anonymize {
        let mut key = Key::load_or_new(Some(&real.folder))?;
        let mut namer = Namer::new(&mut key)?;
        namer.rename_bots(&mut manifest.bots)?;
        manifest.settings.kind = (kinds.of(&manifest)?.anonymized)(&manifest, &mut namer)?;
        key.save(&real.folder)?;
    }
    let names = real.manifest.bots.iter().zip(&manifest.bots);
    let changed = names.filter(|(real, _)| manifest.changed_bots.contains(&real.name));
    manifest.changed_bots = changed.map(|(_, shown)| shown.name.clone()).collect();
    manifest.skipped.clear();
    manifest.settings.anonymize = true;
    manifest.rules = kinds.rules(&manifest)?;

    let shown = Run { folder: real.folder.clone(), manifest };
    let read = |add: &mut dyn FnMut(Record) -> Result<()>| {
        real.read_games(|record| add(without_bots_text(record)))
    };
    let (ledger, _) =
        Ledger::fill(&shown, &|manifest, history| kinds.scheduler(manifest, history), read)?;
    let public = real.folder.join(PUBLIC);
    fs::create_dir_all(&public).with_context(|| cannot_write(&public))?;
    let view = ledger.view(&shown);
    with_document(view, &*kinds.presentation(view)?, |document| {
        document.save(&public).and_then(|()| print(document))
    })?;
    Ok(public)
}
