//! A file or a folder that training has saved, which makes one version of a bot.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::stamp::Stamp;
use super::tree::{self, WHOLE};
use crate::base::digest::digest_of;
use crate::base::error::{bad_input, refuse};
use crate::base::files::{expand_home, folder_of, name_of, real_path, stem_of, text_of};
use crate::base::text::printable;
use crate::process::files::open_for_writing;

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
    /// The names of all that the pattern matched in this call.
    #[serde(skip)]
    pub series: Arc<[OsString]>,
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
        let mut paths: Vec<PathBuf> = paths.flatten().collect();
        if paths.is_empty() {
            refuse!(
                "nothing matches `{}`. Check --each, and the folder that you are in.",
                printable(pattern)
            );
        }
        paths.sort_by(|one, other| natord::compare(&text_of(one), &text_of(other)));
        let series = Arc::<[OsString]>::from_iter(
            paths.iter().filter_map(|path| Some(path.file_name()?.into())),
        );
        let found = |path: PathBuf| {
            // The dot in a folder's name, as in `loss_0.25`, begins no extension.
            let label = printable(&if path.is_dir() { name_of(&path) } else { stem_of(&path) });
            Ok(Checkpoint {
                label,
                stamp: stamp_of(&path)?,
                digest: String::new(),
                series: series.clone(),
                path,
            })
        };
        paths.into_iter().map(found).collect()
    }

    /// Whether it is one of `entered`, which have been read. It is read only if no date settles that.
    pub fn is_among(&mut self, entered: &[&Checkpoint]) -> Result<bool> {
        let namesakes = || entered.iter().filter(|it| it.label == self.label);
        if let Some(known) = namesakes().find(|it| it.stamp == self.stamp) {
            self.digest.clone_from(&known.digest);
            return Ok(true);
        }
        let top = if self.path.is_dir() { &self.path } else { folder_of(&self.path) };
        let digest = tree::digest_under(top, &files_of(&self.path)?)?;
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
            files_of(&self.path)?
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

fn files_of(path: &Path) -> Result<Vec<PathBuf>> {
    let mut files =
        if path.is_dir() { tree::walk(path, WHOLE, |_| true)? } else { vec![path.to_owned()] };
    files.retain(|file| file.is_file());
    Ok(files)
}

fn stamp_of(path: &Path) -> Result<String> {
    digest_of(&Vec::from_iter(files_of(path)?.iter().map(|file| Stamp::of(file))))
}
