//! One student's part of a download.

use std::borrow::Cow;
use std::path::PathBuf;

use crate::bots::submission::{Submission, System};

pub const CANVAS: System = System(Cow::Borrowed("canvas"));
pub const MOODLE: System = System(Cow::Borrowed("moodle"));
pub const GRADESCOPE: System = System(Cow::Borrowed("gradescope"));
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
