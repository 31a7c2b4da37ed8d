//! Defines the files that one student handed in, as found in a download from a course website.

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::Result;

use crate::base::digest::sha256_of_json;
use crate::base::files::{path_to_string, relative_slash_path};
use crate::bots::cache;
use crate::bots::file_kinds::non_junk_files_under;
use crate::bots::submission::{CourseWebsite, Submission};

pub const CANVAS: CourseWebsite = CourseWebsite(Cow::Borrowed("canvas"));
pub const MOODLE: CourseWebsite = CourseWebsite(Cow::Borrowed("moodle"));
pub const GRADESCOPE: CourseWebsite = CourseWebsite(Cow::Borrowed("gradescope"));
pub const BLACKBOARD: CourseWebsite = CourseWebsite(Cow::Borrowed("blackboard"));
pub const BRIGHTSPACE: CourseWebsite = CourseWebsite(Cow::Borrowed("brightspace"));
pub const NBGRADER: CourseWebsite = CourseWebsite(Cow::Borrowed("nbgrader"));
pub const GITHUB_CLASSROOM: CourseWebsite = CourseWebsite(Cow::Borrowed("clones"));

/// The error that says why one submission cannot be used. That submission is skipped, and the
/// others are not affected.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct RejectedSubmission(pub String);

/// One student's or team's submission in a download, with its files.
pub struct FoundSubmission {
    pub submission: Submission,
    /// The files and subfolders of the download that belong to this submission.
    pub paths: Vec<PathBuf>,
    pub files: SubmittedFiles,
}

/// The form in which a student's files arrive: as one folder, or as separate uploaded files.
pub enum SubmittedFiles {
    Folder(PathBuf),
    /// Separate files, which the course website may have renamed.
    Uploads(Vec<UploadedFile>),
}

pub fn is_number(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}

/// One file that a student uploaded, with its path in the download and its original name.
pub struct UploadedFile {
    pub file: PathBuf,
    /// The path that the file should have inside the student's folder.
    pub name: PathBuf,
}

impl SubmittedFiles {
    /// Adds an entry of a download to the submission. `path` is either the student's folder, or a
    /// file that was uploaded as `name`.
    pub fn add_file_or_folder(&mut self, path: &Path, name: &str) {
        match self {
            _ if path.is_dir() => *self = SubmittedFiles::Folder(path.to_owned()),
            SubmittedFiles::Uploads(uploads) if Path::new(name).file_name().is_some() => {
                uploads.push(UploadedFile { file: path.to_owned(), name: name.into() });
            }
            _ => {}
        }
    }

    /// Returns a hash of the submitted files, which is the same whether they came as a folder or as
    /// separate uploads. If there is only one file, its name does not affect the hash.
    pub fn digest(&self) -> Result<String> {
        let files: Vec<(String, PathBuf)> = match self {
            SubmittedFiles::Folder(folder) => non_junk_files_under(folder)
                .map(|file| (relative_slash_path(folder, &file), file))
                .collect(),
            SubmittedFiles::Uploads(uploads) => {
                uploads.iter().map(|it| (path_to_string(&it.name), it.file.clone())).collect()
            }
        };
        let entry = |(name, file): &(String, PathBuf)| {
            ((files.len() > 1).then(|| name.clone()), cache::file_digest(file).ok())
        };
        sha256_of_json(&BTreeSet::from_iter(files.iter().map(entry)))
    }
}
