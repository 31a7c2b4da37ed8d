//! Records which students a bot belongs to, when it comes from a folder or a download of
//! submissions.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::fmt;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

/// The course website that a submission was downloaded from, such as Canvas. The `classes` module
/// has a constant for each website.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct CourseWebsite(pub Cow<'static, str>);

impl CourseWebsite {
    /// The value that is used in place of a course website for submissions in an ordinary folder,
    /// where each student is named after a file or a subfolder.
    pub const NO_WEBSITE: CourseWebsite = CourseWebsite(Cow::Borrowed("folder"));
}

/// A student's name, id and email address, as a course website's download gives them.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Student {
    pub name: String,
    /// The student's id. Like `email`, it is empty if the download does not give one.
    pub id: String,
    pub email: String,
}

impl Student {
    /// Returns whether `text` is the student's name (with the family name first or last), id or
    /// email address.
    pub fn matches_name_id_or_email(&self, text: &str) -> bool {
        let wanted = normalize_name(text);
        let turned = text
            .rsplit_once([' ', '_', '-', '.'])
            .map(|(first, last)| normalize_name(&format!("{last}{first}")));
        let own = [&self.name, &self.id, &self.email].map(|it| normalize_name(it));
        !wanted.is_empty() && (own.contains(&wanted) || turned.as_ref() == Some(&own[0]))
    }

    /// Returns a key that identifies the student in every download, even after a change of name.
    /// The email address is preferred, because an id that comes with an email address was typed in
    /// by hand and may not be unique.
    pub fn identity_key(&self) -> String {
        match (self.id.as_str(), self.email.as_str()) {
            ("", "") => format!("name {}", self.name),
            (id, "") => format!("id {id}"),
            (_, email) => format!("email {}", email.to_lowercase()),
        }
    }
}

/// The details of one student's or team's submission: who handed it in, where and when.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Submission {
    pub system: CourseWebsite,
    /// The submission's location as shown to the user: the download's name, a slash, and the name
    /// of the file or the student. Empty for a bot that the user named directly.
    pub path: String,
    /// The name of the folder or zip in which the submission was found.
    pub download: String,
    /// The students who handed in the submission: at least one, and several for a team.
    pub students: Vec<Student>,
    pub is_late: bool,
    /// A number that orders one student's uploads to one website: a later upload has a higher
    /// number.
    pub stamp: Option<u64>,
    /// A hash of all the submission's files. It is computed only for grading, and is otherwise
    /// empty.
    pub digest: String,
    /// The upload time as the download writes it, if that text could not be parsed. Otherwise
    /// empty.
    pub unread_time: String,
    /// The name under which the student uploaded each file, keyed by the file's name in the
    /// download.
    pub own_file_names: BTreeMap<String, String>,
    /// The results folder of `referee grade` that holds the submission's files, if the bot was
    /// taken from such a folder.
    pub graded_in: Option<PathBuf>,
    /// Whether the students are shown under pseudonyms, in which case the students' file names must
    /// be hidden too.
    pub is_anonymous: bool,
    /// Notes for the user on the choices that were made among the submission's files.
    pub notes: Vec<String>,
}

impl Submission {
    pub fn from_student(name: &str, id: &str, system: CourseWebsite) -> Submission {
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

    /// Returns whether the submission was found in a folder or a zip of several submissions.
    pub fn is_from_class_folder(&self) -> bool {
        !self.path.is_empty()
    }

    /// Returns a name for the submission's bot: the students' names, followed by the first
    /// student's id if another submission has the same names. The id is used rather than a counter
    /// such as `-2`, which would change if the other student left the class.
    pub fn unique_bot_name(&self, has_same_names: bool) -> String {
        match self.students[0].id.as_str() {
            id if has_same_names && !id.is_empty() => format!("{}-{id}", self.student_names()),
            _ => self.student_names(),
        }
    }

    pub fn student_names(&self) -> String {
        let names: Vec<&str> = self.students.iter().map(|student| student.name.as_str()).collect();
        names.join(" and ")
    }
}

/// A submission that was found in a folder but left out of the run, with the reason.
#[derive(Clone, Debug)]
pub struct SkippedSubmission {
    pub submission: Submission,
    pub reason: String,
}

impl fmt::Display for SkippedSubmission {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.submission.path, self.reason)
    }
}

/// Normalises a name for comparison, by removing the case, accents, spaces and punctuation that
/// Canvas and file names lose.
pub fn normalize_name(name: &str) -> String {
    let letters = name.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase);
    // Only Latin letters are converted to ASCII, because different Chinese characters can have the
    // same Latin spelling.
    letters
        .map(|c| {
            deunicode::deunicode_char(c).filter(|_| c < '\u{250}').map_or(c.into(), str::to_owned)
        })
        .collect()
}
