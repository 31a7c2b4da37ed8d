//! Finds the training checkpoints that `--each` matches. Each checkpoint is a saved file or folder,
//! and becomes one version of a bot.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::Result;

use super::file_stamp::FileSizeAndTimes;
use super::folder_files;
use super::language::Language;
use super::training_steps::{NumberInCheckpointName, find_numbers_in_name};
use crate::base::digest::sha256_of_json;
use crate::base::error::{bad_input, refuse};
use crate::base::files::{
    absolute_path_resolving_links, canonicalize_parent, expand_home, extension_of, file_name_of,
    parent_folder, path_to_string, stem_of,
};
use crate::base::text::escape_control_characters;
use crate::process::files::is_any_open_for_writing;

/// The most checkpoints that one `--each` pattern may match, which is the limit for a league.
const MAX_CHECKPOINTS: usize = 1000;
/// The placeholder that marks the training step in an `--each` pattern.
const STEP_PLACEHOLDER: &str = "{step}";
/// Words that training libraries put in a checkpoint's name until they have finished saving it.
const TEMPORARY_FILE_NAME_WORDS: [&str; 3] = ["tmp", "partial", "incomplete"];

/// A file or folder saved during training, which the `--each` pattern matched.
#[derive(Clone, Debug)]
pub struct Checkpoint {
    /// The checkpoint's path, as the `--each` pattern matched it.
    pub path: PathBuf,
    /// The name of the file or folder that the wildcard matched, without its extension.
    pub label: String,
    /// The training step: the number in the checkpoint's name where the pattern has `{step}`.
    pub step: Option<u64>,
    /// Whether the name shows that a library has not finished saving the checkpoint.
    pub is_temporary: bool,
    /// A hash of the sizes and dates of the checkpoint's files. It lets a known checkpoint be
    /// recognised without reading its contents.
    pub(super) stamp: String,
    /// A hash of the contents of the checkpoint's files. Empty until the files have been read.
    pub(super) digest: String,
    /// The name of the file or folder that the last wildcard of the `--each` pattern matched.
    /// `None` if the run was saved in version 3 of the file format.
    pub(super) matched_name: Option<String>,
    /// The paths that make up the checkpoint: the file or folder that the last wildcard matched,
    /// and the files beside it that have the same name with another extension.
    pub parts: Vec<PathBuf>,
    /// The paths of all the checkpoints that the same `--each` pattern matched, in this call of the
    /// referee.
    pub series: Arc<BTreeSet<PathBuf>>,
}

impl Checkpoint {
    /// Lists the checkpoints that `pattern` matches, in natural order, so that `step_9` comes
    /// before `step_10`.
    pub fn find_matching(pattern: &str) -> Result<Vec<Checkpoint>> {
        let paths =
            glob::glob(&path_to_string(&expand_home(&pattern.replace(STEP_PLACEHOLDER, "[0-9]*"))))
                .map_err(|error| {
                    bad_input!(
                        "the --each pattern is not valid: {}. Write a pattern such as \
                     \"checkpoints/step_*.pt\".",
                        error.msg
                    )
                })?;
        let mut paths: Vec<PathBuf> = paths.flatten().take(MAX_CHECKPOINTS + 1).collect();
        if paths.len() > MAX_CHECKPOINTS {
            refuse!(
                "`{}` matches more than {MAX_CHECKPOINTS} checkpoints, the limit for a league. Give \
                 --each a narrower pattern, such as \"step_*000.pt\".",
                escape_control_characters(pattern)
            );
        }
        if paths.is_empty() {
            refuse!(
                "nothing matches `{}`, the pattern given to --each. Check the pattern, and that \
                 you are in the right folder.",
                escape_control_characters(pattern)
            );
        }
        paths.sort_by(|one, other| natord::compare(&path_to_string(one), &path_to_string(other)));
        let pattern_parts = Vec::from_iter(
            Path::new(pattern).iter().rev().map(|part| path_to_string(part.as_ref())),
        );
        let after_wildcard = pattern_parts.iter().position(|it| has_wildcard(it)).unwrap_or(0);
        let mut listings = BTreeMap::new();
        let mut found = Vec::new();
        for path in paths {
            // The checkpoint is labelled with the names that the pattern's wildcards matched. To
            // find those names, each path component of the pattern is paired with the path that it
            // matched, starting from the last component, and the pairs with a wildcard are kept.
            let matches = pattern_parts.iter().zip(path.ancestors()).enumerate();
            let matches =
                matches.take_while(|(place, it)| it.0 != "**" || *place == after_wildcard);
            let matches =
                matches.filter(|(place, it)| *place == after_wildcard || has_wildcard(it.0));
            let matches = Vec::from_iter(matches.map(|(_, pair)| pair));
            let labels =
                matches.iter().rev().map(|(_, matched)| checkpoint_name_without_extension(matched));
            let label = escape_control_characters(&Vec::from_iter(labels).join("/"));
            let step = matches
                .iter()
                .find_map(|(part, matched)| parse_training_step(&file_name_of(matched), part));
            let is_temporary = matches
                .iter()
                .any(|(part, matched)| has_temporary_name(&file_name_of(matched), part));
            let matched =
                canonicalize_parent(path.ancestors().nth(after_wildcard).unwrap_or(&path))?;
            let folder = parent_folder(&matched);
            let neighbours = listings.entry(folder.to_owned()).or_insert_with(|| {
                let entries = folder.read_dir().into_iter().flatten().flatten();
                BTreeSet::from_iter(entries.map(|entry| file_name_of(&entry.path())))
            });
            let stem = checkpoint_name_without_extension(&matched);
            let similar = neighbours.range(stem.clone()..).take_while(|it| it.starts_with(&stem));
            let companions = similar.filter(|name| is_sidecar_file(name, &stem));
            let mut parts = Vec::from_iter(companions.map(|name| folder.join(name)));
            let matched_name = Some(file_name_of(&matched));
            parts.push(matched);
            let (stamp, digest, series) =
                (hash_file_sizes_and_times(&path), String::new(), Arc::default());
            found.push(Checkpoint {
                path,
                label,
                step,
                is_temporary,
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

    /// Returns whether the file called `name` belongs to this checkpoint: the file is the
    /// checkpoint, is inside it, or has the same name with another extension.
    pub fn includes_file(&self, name: &str) -> bool {
        let own = self.matched_name.clone().unwrap_or(file_name_of(&self.path));
        let stem = without_extension(Path::new(&own));
        name.split('/').any(|part| part == own || is_sidecar_file(part, &stem))
    }

    /// Returns whether this checkpoint is among `entered`, the checkpoints that are already in the
    /// run, whose hashes must be known. Its files are read and hashed only if their sizes and dates
    /// match none of those checkpoints.
    pub fn is_already_in_run(&mut self, entered: &[&Checkpoint]) -> Result<bool> {
        let namesakes = Vec::from_iter(entered.iter().filter(|it| self.has_same_name_as(it)));
        if let Some(known) = namesakes.iter().find(|it| it.stamp == self.stamp) {
            self.digest.clone_from(&known.digest);
            return Ok(true);
        }
        let top = if self.path.is_dir() { &self.path } else { parent_folder(&self.path) };
        let digest = folder_files::digest_of_files(top, &files_in_checkpoint(&self.path))?;
        let is_known = namesakes.iter().any(|it| it.digest == digest);
        self.digest = digest;
        Ok(is_known)
    }

    /// Returns whether this checkpoint has the same name and contents as `stored`. The hashes of
    /// both must already have been computed.
    pub fn is_same_as(&self, stored: &Checkpoint) -> bool {
        self.has_same_name_as(stored) && self.digest == stored.digest
    }

    /// Returns whether this checkpoint has the same label as `stored`. The file names are compared
    /// too for a run saved in version 3 of the file format, which labelled a checkpoint by the last
    /// part of its path.
    fn has_same_name_as(&self, stored: &Checkpoint) -> bool {
        self.label == stored.label
            || (stored.matched_name.is_none()
                && file_name_of(&self.path) == file_name_of(&stored.path))
    }

    /// Returns whether any program has one of the checkpoint's files open for writing.
    pub fn is_being_written(&self) -> Result<bool> {
        Ok(is_any_open_for_writing(&Vec::from_iter(
            files_in_checkpoint(&self.path).iter().map(|file| {
                dunce::canonicalize(file).unwrap_or(absolute_path_resolving_links(file))
            }),
        )))
    }

    /// Returns whether the checkpoint's files have changed or been removed since it was found.
    pub fn has_changed(&self) -> bool {
        hash_file_sizes_and_times(&self.path).ok().as_ref() != Some(&self.stamp)
    }
}

fn has_wildcard(part: &str) -> bool {
    part.contains(['*', '?', '[']) || part.contains(STEP_PLACEHOLDER)
}

/// Returns the name of a checkpoint without its extension. A folder has no extension.
fn checkpoint_name_without_extension(path: &Path) -> String {
    if path.is_dir() { file_name_of(path) } else { without_extension(path) }
}

/// Returns a file's name without its extension. The `.25` in `loss_0.25` is not an extension.
fn without_extension(path: &Path) -> String {
    let has_extension = extension_of(path).starts_with(char::is_alphabetic);
    if has_extension { stem_of(path) } else { file_name_of(path) }
}

/// Returns whether `name` is a data file called `stem` with any extension. For the stem `net_1`,
/// that is true of `net_1.json`, but not of `net_1.5M.pt`, which is another checkpoint.
fn is_sidecar_file(name: &str, stem: &str) -> bool {
    let extension = name.strip_prefix(stem).and_then(|rest| rest.strip_prefix('.'));
    extension.is_some_and(|it| it.starts_with(char::is_alphabetic))
        && Language::from_extension(name.as_ref()).is_none()
}

/// Returns the training step in `name`: the number at the position where `pattern` has `{step}`.
fn parse_training_step(name: &str, pattern: &str) -> Option<u64> {
    let (before, after) = pattern.split_once(STEP_PLACEHOLDER)?;
    let fits = |pattern, text| glob::Pattern::new(pattern).is_ok_and(|it| it.matches(text));
    let is_meant = |number: &NumberInCheckpointName| {
        fits(before, &name[..number.span.start]) && fits(after, &name[number.span.end..])
    };
    find_numbers_in_name(name).into_iter().find(is_meant)?.as_training_step()
}

/// Returns whether `name` marks an unfinished checkpoint, by a word such as `tmp` that is not in
/// `pattern`.
fn has_temporary_name(name: &str, pattern: &str) -> bool {
    let mut words = name.split(|c: char| !c.is_alphabetic());
    words.any(|word| TEMPORARY_FILE_NAME_WORDS.contains(&word) && !pattern.contains(word))
}

fn files_in_checkpoint(path: &Path) -> Vec<PathBuf> {
    folder_files::files_under(path, |_| true).collect()
}

/// Returns a hash of the sizes and dates of the files at or under `path`.
fn hash_file_sizes_and_times(path: &Path) -> Result<String> {
    sha256_of_json(&Vec::from_iter(
        files_in_checkpoint(path).iter().map(|file| FileSizeAndTimes::read_from_file(file)),
    ))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_checkpoint_whose_name_goes_on_with_a_fraction_is_not_part_of_another() {
        let folder = tempfile::tempdir().unwrap();
        for name in ["net_1.pt", "net_1.json", "net_1.5M.pt", "net_1.5M.json", "net_10.json"] {
            std::fs::write(folder.path().join(name), name).unwrap();
        }
        let found =
            Checkpoint::find_matching(&path_to_string(&folder.path().join("net_*.pt"))).unwrap();
        let first = found.iter().find(|it| it.label == "net_1").unwrap();
        let parts = BTreeSet::from_iter(first.parts.iter().map(|it| file_name_of(it)));
        assert_eq!(Vec::from_iter(parts), ["net_1.json", "net_1.pt"]);
        assert!(first.includes_file("saved/net_1.json"));
        assert!(!first.includes_file("saved/net_1.5M.pt"));
    }
}
