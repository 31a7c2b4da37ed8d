//! One student's part of a download.

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::Result;

use crate::base::digest::digest_of;
use crate::base::files::{name_under, text_of};
use crate::bots::cache;
use crate::bots::junk::files_under;
use crate::bots::submission::{Submission, System};

pub const CANVAS: System = System(Cow::Borrowed("canvas"));
pub const MOODLE: System = System(Cow::Borrowed("moodle"));
pub const GRADESCOPE: System = System(Cow::Borrowed("gradescope"));
pub const BLACKBOARD: System = System(Cow::Borrowed("blackboard"));
pub const BRIGHTSPACE: System = System(Cow::Borrowed("brightspace"));
pub const NBGRADER: System = System(Cow::Borrowed("nbgrader"));
pub const CLONES: System = System(Cow::Borrowed("clones"));

/// Why one submission cannot be used. It costs nobody else anything.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct Rejected(pub String);

/// One student's part of a download.
pub struct HandIn {
    pub submission: Submission,
    /// The entries of the download's folder that belong to it.
    pub paths: Vec<PathBuf>,
    pub work: Delivered,
}

pub enum Delivered {
    Folder(PathBuf),
    /// Files that the website renamed.
    Uploads(Vec<Upload>),
}

pub fn is_number(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}

pub struct Upload {
    pub file: PathBuf,
    /// Its path in the student's folder.
    pub name: PathBuf,
}

impl Delivered {
    /// Takes an entry of a download: the student's folder, or a file that was uploaded as `name`.
    pub fn add(&mut self, path: &Path, name: &str) {
        match self {
            _ if path.is_dir() => *self = Delivered::Folder(path.to_owned()),
            Delivered::Uploads(uploads) if Path::new(name).file_name().is_some() => {
                uploads.push(Upload { file: path.to_owned(), name: name.into() });
            }
            _ => {}
        }
    }

    /// The same for the same files, however they were packed. A lone file's name is no part of it.
    pub fn digest(&self) -> Result<String> {
        let files: Vec<(String, PathBuf)> = match self {
            Delivered::Folder(folder) => {
                files_under(folder).map(|file| (name_under(folder, &file), file)).collect()
            }
            Delivered::Uploads(uploads) => {
                uploads.iter().map(|it| (text_of(&it.name), it.file.clone())).collect()
            }
        };
        let entry = |(name, file): &(String, PathBuf)| {
            ((files.len() > 1).then(|| name.clone()), cache::digest(file).ok())
        };
        digest_of(&BTreeSet::from_iter(files.iter().map(entry)))
    }
}
