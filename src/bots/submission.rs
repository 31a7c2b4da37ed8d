//! Whose work a bot is, where it came from a folder of several.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::fmt;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

/// Where a submission came from. `classes` has a constant for each course system.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct System(pub Cow<'static, str>);

impl System {
    /// An ordinary folder, in which a student goes by the name of a file or a subfolder.
    pub const FOLDER: System = System(Cow::Borrowed("folder"));
}

/// A person, as a download names them.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Student {
    pub name: String,
    /// Empty where the download has none, as is `email`.
    pub id: String,
    pub email: String,
}

impl Student {
    /// Whether `text` is the student's name, either way round, or id, or mail address.
    pub fn goes_by(&self, text: &str) -> bool {
        let wanted = plain_name(text);
        let turned = text
            .rsplit_once([' ', '_', '-', '.'])
            .map(|(first, last)| plain_name(&format!("{last}{first}")));
        let own = [&self.name, &self.id, &self.email].map(|it| plain_name(it));
        !wanted.is_empty() && (own.contains(&wanted) || turned.as_ref() == Some(&own[0]))
    }

    /// The same for one student in every download, even after a change of name. Where there is a
    /// mail address, the id beside it was typed in, and several students may have the same.
    pub fn identity(&self) -> String {
        match (self.id.as_str(), self.email.as_str()) {
            ("", "") => format!("name {}", self.name),
            (id, "") => format!("id {id}"),
            (_, email) => format!("email {}", email.to_lowercase()),
        }
    }
}

/// Whose work a bot is.
#[derive(Clone, Debug, PartialEq, Eq)]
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
    /// Of one student's uploads to one system, a later one has a higher stamp.
    pub stamp: Option<u64>,
    /// Of all its files, in a grading.
    pub digest: String,
    /// The time of the upload as the download writes it, where that could not be read as a stamp.
    pub unread_time: String,
    /// The student's own name for each file, by the name that the file has in the download.
    pub own_file_names: BTreeMap<String, String>,
    /// The marks folder that holds its files, if the bot was taken from a grading.
    pub graded_in: Option<PathBuf>,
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
            stamp: None,
            digest: String::new(),
            unread_time: String::new(),
            own_file_names: BTreeMap::new(),
            graded_in: None,
            is_anonymous: false,
            notes: Vec::new(),
        }
    }

    pub fn is_one_of_many(&self) -> bool {
        !self.path.is_empty()
    }

    /// The students' names, followed by an id if another submission `has_same_names`.
    /// A number by order would change hands when one of the namesakes leaves.
    pub fn distinct_name(&self, has_same_names: bool) -> String {
        match self.students[0].id.as_str() {
            id if has_same_names && !id.is_empty() => format!("{}-{id}", self.names()),
            _ => self.names(),
        }
    }

    pub fn names(&self) -> String {
        let names: Vec<&str> = self.students.iter().map(|student| student.name.as_str()).collect();
        names.join(" and ")
    }
}

/// Something in a folder of bots that does not play.
#[derive(Clone, Debug)]
pub struct Skipped {
    pub submission: Submission,
    pub reason: String,
}

impl fmt::Display for Skipped {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.submission.path, self.reason)
    }
}

/// A name without its case, accents, spaces and punctuation, as Canvas and file names lose them.
pub fn plain_name(name: &str) -> String {
    let letters = name.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase);
    // Different ideographs can sound alike, so only Latin letters are simplified.
    letters
        .map(|c| {
            deunicode::deunicode_char(c).filter(|_| c < '\u{250}').map_or(c.into(), str::to_owned)
        })
        .collect()
}
