//! Takes work as it is handed in: zips, and the downloads of course websites.

mod archive;
mod canvas;
mod gather;
mod gradescope;
mod moodle;

use std::path::{Path, PathBuf};

use anyhow::Result;
use serde::{Deserialize, Serialize};

use crate::base::files::name_of;

pub use archive::{Unpacked, is_zip};
pub use gather::{Upload, gather, uploads_in};

/// Why one submission cannot be used. It costs nobody else anything.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct Rejected(pub String);

/// Where a submission came from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum System {
    Canvas,
    Moodle,
    Gradescope,
    Clones,
    /// Any other folder, in which a student goes by the name of a file or a subfolder.
    Folder,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Student {
    pub name: String,
    /// Empty where the download has none, as is `email`.
    pub id: String,
    pub email: String,
}

impl Student {
    /// The same for one student in every download, even after a change of name.
    pub fn identity(&self) -> String {
        match (self.id.as_str(), self.email.as_str()) {
            ("", "") => format!("name {}", self.name),
            ("", email) => format!("email {email}"),
            (id, _) => format!("id {id}"),
        }
    }
}

/// Whose work a bot is.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Submission {
    pub system: System,
    /// For a person: the folder's name, a slash, and the entry's or the student's.
    /// Empty for a bot that the user named by itself.
    pub path: String,
    /// The name of that folder or zip.
    pub download: String,
    /// Several for a team, and never none.
    pub students: Vec<Student>,
    pub is_late: bool,
    /// Whether its students go by pseudonyms, so that its files must not be named either.
    pub is_anonymous: bool,
    /// The choices that were made among its files, for a person to read.
    pub notes: Vec<String>,
}

impl Submission {
    pub fn by(name: &str, id: &str, system: System) -> Submission {
        let student = Student { name: name.to_owned(), id: id.to_owned(), email: String::new() };
        Submission {
            system,
            path: String::new(),
            download: String::new(),
            students: vec![student],
            is_late: false,
            is_anonymous: false,
            notes: Vec::new(),
        }
    }

    pub fn is_one_of_many(&self) -> bool {
        !self.path.is_empty()
    }

    pub fn names(&self) -> String {
        let names: Vec<&str> = self.students.iter().map(|student| student.name.as_str()).collect();
        names.join(" and ")
    }
}

/// One student's part of a download.
pub struct HandIn {
    pub submission: Submission,
    /// The entries of the download's folder that belong to it.
    pub paths: Vec<PathBuf>,
    pub work: Work,
}

pub enum Work {
    Folder(PathBuf),
    /// Files that the website renamed.
    Uploads(Vec<Upload>),
}

/// The submissions among `paths`, the entries of `folder`. None, if it is no download.
/// Where one `is_expected`, a single student's files are enough to know it by.
pub fn recognise(folder: &Path, paths: &[PathBuf], is_expected: bool) -> Result<Vec<HandIn>> {
    let is_download = is_expected || name_of(folder).starts_with("submissions");
    let found = [
        gradescope::hand_ins(folder, paths)?,
        moodle::hand_ins(paths),
        canvas::hand_ins(paths, is_download),
        clones(folder, paths),
    ];
    Ok(found.into_iter().find(|hand_ins| !hand_ins.is_empty()).unwrap_or_default())
}

/// GitHub Classroom clones each `SLUG-LOGIN` into `SLUG-submissions`.
fn clones(folder: &Path, paths: &[PathBuf]) -> Vec<HandIn> {
    let folder_name = name_of(folder);
    let Some(slug) = folder_name.strip_suffix("-submissions") else { return Vec::new() };
    let hand_in = |path: &PathBuf| {
        let repository = name_of(path);
        let login = repository.strip_prefix(slug)?.strip_prefix('-')?;
        Some(HandIn {
            submission: Submission::by(login, login, System::Clones),
            paths: vec![path.clone()],
            work: Work::Folder(path.clone()),
        })
    };
    paths.iter().filter(|path| path.is_dir()).filter_map(hand_in).collect()
}

fn is_number(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}
