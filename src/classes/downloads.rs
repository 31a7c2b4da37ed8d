//! Recognises which course website a folder was downloaded from, and splits it into submissions.

use std::path::{Path, PathBuf};

use anyhow::Result;

use super::found_submission::{FoundSubmission, GITHUB_CLASSROOM, NBGRADER, SubmittedFiles};
use super::{attempts, canvas, gradescope, moodle};
use crate::base::files::{file_name_of, parent_folder};
use crate::bots::submission::Submission;

/// Returns the submissions among `paths`, the entries of `folder`, or nothing if the folder is not
/// a download from a course website. If `is_expected` is set, one student's files are enough to
/// recognise a download.
pub fn split_into_submissions(
    folder: &Path,
    paths: &[PathBuf],
    is_expected: bool,
) -> Result<Vec<FoundSubmission>> {
    let is_download = is_expected || file_name_of(folder).starts_with("submissions");
    let found = [
        gradescope::find_submissions(folder, paths)?,
        moodle::find_submissions(paths),
        attempts::find_blackboard_attempts(paths, is_download),
        attempts::find_brightspace_attempts(paths),
        canvas::find_submissions(paths, is_download),
        find_classroom_clones(folder, paths),
        find_nbgrader_submission(folder, paths).into_iter().collect(),
    ];
    Ok(found.into_iter().find(|submissions| !submissions.is_empty()).unwrap_or_default())
}

/// Returns the submissions in a folder from GitHub Classroom, which clones each student's
/// repository as `SLUG-LOGIN` into `SLUG-submissions`.
fn find_classroom_clones(folder: &Path, paths: &[PathBuf]) -> Vec<FoundSubmission> {
    let folder_name = file_name_of(folder);
    let Some(slug) = folder_name.strip_suffix("-submissions") else { return Vec::new() };
    let found = |path: &PathBuf| {
        let repository = file_name_of(path);
        let login = repository.strip_prefix(slug)?.strip_prefix('-')?;
        Some(FoundSubmission {
            submission: Submission::from_student(login, login, GITHUB_CLASSROOM),
            paths: vec![path.clone()],
            files: SubmittedFiles::Folder(path.clone()),
        })
    };
    paths.iter().filter(|path| path.is_dir()).filter_map(found).collect()
}

/// Returns the submission in `folder` if nbgrader collected it. nbgrader puts each student's work
/// in `submitted/STUDENT/ASSIGNMENT`, with a `timestamp.txt`.
fn find_nbgrader_submission(folder: &Path, paths: &[PathBuf]) -> Option<FoundSubmission> {
    let student = file_name_of(parent_folder(folder));
    let is_collected = file_name_of(parent_folder(parent_folder(folder))) == "submitted"
        && folder.join("timestamp.txt").is_file();
    is_collected.then(|| FoundSubmission {
        submission: Submission::from_student(&student, &student, NBGRADER),
        paths: paths.to_vec(),
        files: SubmittedFiles::Folder(folder.to_owned()),
    })
}
