//! Recognises which course website a folder was downloaded from, and splits it into submissions.

use std::path::{Path, PathBuf};

use anyhow::Result;

use super::hand_in::{CLONES, Delivered, HandIn, NBGRADER};
use super::{attempts, canvas, gradescope, moodle};
use crate::base::files::{folder_of, name_of};
use crate::bots::submission::Submission;

/// Returns the submissions among `paths`, the entries of `folder`, or nothing if the folder is not
/// a download from a course website. If `is_expected` is set, one student's files are enough to
/// recognise a download.
pub fn recognise(folder: &Path, paths: &[PathBuf], is_expected: bool) -> Result<Vec<HandIn>> {
    let is_download = is_expected || name_of(folder).starts_with("submissions");
    let found = [
        gradescope::hand_ins(folder, paths)?,
        moodle::hand_ins(paths),
        attempts::blackboard(paths, is_download),
        attempts::brightspace(paths),
        canvas::hand_ins(paths, is_download),
        clones(folder, paths),
        nbgrader(folder, paths).into_iter().collect(),
    ];
    Ok(found.into_iter().find(|hand_ins| !hand_ins.is_empty()).unwrap_or_default())
}

/// Returns the submissions in a folder from GitHub Classroom, which clones each student's
/// repository as `SLUG-LOGIN` into `SLUG-submissions`.
fn clones(folder: &Path, paths: &[PathBuf]) -> Vec<HandIn> {
    let folder_name = name_of(folder);
    let Some(slug) = folder_name.strip_suffix("-submissions") else { return Vec::new() };
    let hand_in = |path: &PathBuf| {
        let repository = name_of(path);
        let login = repository.strip_prefix(slug)?.strip_prefix('-')?;
        Some(HandIn {
            submission: Submission::by(login, login, CLONES),
            paths: vec![path.clone()],
            work: Delivered::Folder(path.clone()),
        })
    };
    paths.iter().filter(|path| path.is_dir()).filter_map(hand_in).collect()
}

/// Returns the submission in `folder` if nbgrader collected it. nbgrader puts each student's work
/// in `submitted/STUDENT/ASSIGNMENT`, with a `timestamp.txt`.
fn nbgrader(folder: &Path, paths: &[PathBuf]) -> Option<HandIn> {
    let student = name_of(folder_of(folder));
    let is_collected = name_of(folder_of(folder_of(folder))) == "submitted"
        && folder.join("timestamp.txt").is_file();
    is_collected.then(|| HandIn {
        submission: Submission::by(&student, &student, NBGRADER),
        paths: paths.to_vec(),
        work: Delivered::Folder(folder.to_owned()),
    })
}
