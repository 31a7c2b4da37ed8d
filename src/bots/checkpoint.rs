//! A file or a folder that training has saved, which makes one version of a bot.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::language::Language;
use super::stamp::Stamp;
use super::tree;
use crate::base::digest::digest_of;
use crate::base::error::{bad_input, refuse};
use crate::base::files::{
    expand_home, folder_of, in_real_folder, name_of, real_path, stem_of, text_of,
};
use crate::base::text::printable;
use crate::process::files::open_for_writing;

/// A league holds no more versions than this.
const MOST_MATCHES: usize = 1000;

/// One of the files or folders that `--each` matched.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Checkpoint {
    /// As the pattern gave it.
    pub path: PathBuf,
    /// Its name, without folder or extension.
    pub label: String,
    /// A digest of its files' sizes and dates, which saves reading those that are known.
    stamp: String,
    /// A digest of its files' contents, which is empty until they have been read.
    digest: String,
    /// The name of the file or folder that the pattern's last wildcard matched.
    #[serde(default)]
    matched_name: Option<String>,
    /// What the last wildcard matched, and the files beside it that share its name.
    #[serde(skip)]
    pub parts: Vec<PathBuf>,
    /// The parts of all the checkpoints that the pattern matched in this call.
    #[serde(skip)]
    pub series: Arc<BTreeSet<PathBuf>>,
}

impl Checkpoint {
    /// In natural order, so that `step_9` comes before `step_10`.
    pub fn matching(pattern: &str) -> Result<Vec<Checkpoint>> {
        let paths = glob::glob(&text_of(&expand_home(pattern))).map_err(|error| {
            bad_input!(
                "in --each, {}. Write a pattern such as \"checkpoints/step_*.pt\".",
                error.msg
            )
        })?;
        let mut paths: Vec<PathBuf> = paths.flatten().take(MOST_MATCHES + 1).collect();
        if paths.len() > MOST_MATCHES {
            refuse!(
                "`{}` matches more than {MOST_MATCHES} checkpoints, the limit for a league. Give --each a narrower pattern, such as \"step_*000.pt\".",
                printable(pattern)
            );
        }
        if paths.is_empty() {
            refuse!(
                "nothing matches `{}`. Check --each, and the folder that you are in.",
                printable(pattern)
            );
        }
        paths.sort_by(|one, other| natord::compare(&text_of(one), &text_of(other)));
        let is_literal =
            |part: &&std::ffi::OsStr| !part.to_string_lossy().contains(['*', '?', '[']);
        let pattern_parts = Vec::from_iter(Path::new(pattern).iter().rev());
        let after_wildcard = pattern_parts.iter().position(|part| !is_literal(part)).unwrap_or(0);
        let mut listings = BTreeMap::new();
        let mut found = Vec::new();
        for path in paths {
            // The dot in a folder's name, as in `loss_0.25`, begins no extension.
            let label = printable(&if path.is_dir() { name_of(&path) } else { stem_of(&path) });
            let matched = in_real_folder(path.ancestors().nth(after_wildcard).unwrap_or(&path))?;
            let folder = folder_of(&matched);
            let neighbours = listings.entry(folder.to_owned()).or_insert_with(|| {
                let entries = folder.read_dir().into_iter().flatten().flatten();
                BTreeSet::from_iter(entries.map(|entry| name_of(&entry.path())))
            });
            let stem = if matched.is_dir() { name_of(&matched) } else { stem_of(&matched) } + ".";
            let namesakes = neighbours.range(stem.clone()..).take_while(|it| it.starts_with(&stem));
            let namesakes = namesakes.map(|name| folder.join(name));
            let mut parts = Vec::from_iter(namesakes.filter(|it| Language::of(it).is_none()));
            let matched_name = Some(name_of(&matched));
            parts.push(matched);
            let (stamp, digest, series) = (stamp_of(&path), String::new(), Arc::default());
            found.push(Checkpoint {
                path,
                label,
                stamp: stamp?,
                digest,
                matched_name,
                parts,
                series,
            });
        }
        let series = Arc::new(BTreeSet::from_iter(found.iter().flat_map(|it| it.parts.clone())));
        found.iter_mut().for_each(|it| it.series = series.clone());
        Ok(found)
    }

    /// Whether the file called `name` is this checkpoint, lies in it, or shares its name.
    pub fn owns(&self, name: &str) -> bool {
        let own = self.matched_name.clone().unwrap_or(name_of(&self.path));
        let stem = stem_of(Path::new(&own)) + ".";
        let is_namesake =
            |part: &str| part.starts_with(&stem) && Language::of(part.as_ref()).is_none();
        name.split('/').any(|part| part == own || is_namesake(part))
    }

    /// Whether it is one of `entered`, which have been read. It is read only if no date settles that.
    pub fn is_among(&mut self, entered: &[&Checkpoint]) -> Result<bool> {
        let namesakes = || entered.iter().filter(|it| it.label == self.label);
        if let Some(known) = namesakes().find(|it| it.stamp == self.stamp) {
            self.digest.clone_from(&known.digest);
            return Ok(true);
        }
        let top = if self.path.is_dir() { &self.path } else { folder_of(&self.path) };
        let digest = tree::digest_under(top, &files_of(&self.path))?;
        let is_known = namesakes().any(|it| it.digest == digest);
        self.digest = digest;
        Ok(is_known)
    }

    /// Both must have been read.
    pub fn is_same_as(&self, other: &Checkpoint) -> bool {
        (&self.label, &self.digest) == (&other.label, &other.digest)
    }

    pub fn is_being_written(&self) -> Result<bool> {
        Ok(open_for_writing(&Vec::from_iter(
            files_of(&self.path)
                .iter()
                .map(|file| dunce::canonicalize(file).unwrap_or(real_path(file))),
        )))
    }

    /// Whether it has changed, or gone, since it was found.
    pub fn has_changed(&self) -> bool {
        stamp_of(&self.path).ok().as_ref() != Some(&self.stamp)
    }

    /// The last number in its label, as in `run2_step_500`.
    pub fn number(&self) -> Option<f64> {
        self.label.rsplit(|c: char| !c.is_ascii_digit()).find_map(|digits| digits.parse().ok())
    }
}

fn files_of(path: &Path) -> Vec<PathBuf> {
    tree::files_under(path, |_| true).collect()
}

fn stamp_of(path: &Path) -> Result<String> {
    digest_of(&Vec::from_iter(files_of(path).iter().map(|file| Stamp::of(file))))
}
