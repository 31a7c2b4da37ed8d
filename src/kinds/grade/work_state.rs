//! Describes the state of one student's work: the work plays, fails, or needs a decision from the
//! teacher.

use std::collections::BTreeSet;
use std::path::is_separator;

use serde::{Deserialize, Serialize};

use crate::base::text::truncate_with_ellipsis;
use crate::game::BotId;

const MAX_PROBLEM_SUMMARY_LENGTH: usize = 200;

/// The state of one student's work, as stored in `run.json`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum SubmissionState {
    /// The work plays as this bot. Students whose files are identical have the same bot.
    Plays(BotId),
    Fails(SubmissionFailure),
    /// The teacher has to answer a question before the work can be marked.
    InDoubt(QuestionForTeacher),
}

/// The reason why a student's work never played. A failure does not say whether the student or the
/// machine is at fault.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SubmissionFailure {
    pub stage: SubmissionFailureStage,
    /// A description of the failure for people to read. The first line is a summary.
    pub account: String,
}

/// The stage at which a student's work failed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum SubmissionFailureStage {
    /// Nothing in the upload can be run.
    Finding,
    /// The build failed, or the interpreter or the compiler was not found.
    Building,
    /// The program did not answer its first request, or the function could not be imported.
    Starting,
    /// The program started, and then crashed without finishing a game.
    Playing,
}

/// A question that the teacher has to answer before one student's work can be marked.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct QuestionForTeacher {
    /// One line for `decisions.csv` that says what is unclear and which answers would work.
    pub text: String,
    /// The explanation of what is unclear, for the student's feedback.
    pub account: String,
    /// A hash of all the inputs that led to the question. While the hash stays the same, the work
    /// is not tried again. The value is `None` if the question could change without the hash
    /// changing, for example when the teacher installs a package.
    pub basis: Option<String>,
    /// The names of the working files that the question offers to choose between.
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    pub offered_files: BTreeSet<String>,
}

impl SubmissionFailure {
    /// Creates a failure, and shortens the paths in `description` so that they do not show where
    /// the teacher's machine keeps its copy of the work.
    pub fn new(stage: SubmissionFailureStage, description: &str) -> SubmissionFailure {
        SubmissionFailure { stage, account: strip_bot_folder_prefixes(description) }
    }

    /// Returns the first line of the failure's description, shortened if the line is long.
    pub fn summary(&self) -> String {
        shortened_first_line(&self.account)
    }
}

/// Returns the first line of `description`, shortened if the line is long.
pub fn shortened_first_line(description: &str) -> String {
    truncate_with_ellipsis(
        description.lines().next().unwrap_or_default(),
        MAX_PROBLEM_SUMMARY_LENGTH,
    )
}

impl QuestionForTeacher {
    /// Creates a question from `doubt`, which says what is unclear, and `remedy`, which tells the
    /// teacher what to fill in.
    pub fn new(doubt: &str, remedy: &str) -> QuestionForTeacher {
        let text = format!("{doubt}. {remedy}");
        QuestionForTeacher { text, account: doubt.to_owned(), ..QuestionForTeacher::default() }
    }
}

/// Shortens each path in `text` that leads into a copy of a bot, leaving only the part inside the
/// copy. A copy's folder is recognised by its name, which is a hash. The removed part is private to
/// the teacher, and can change between calls of `referee grade`.
pub fn strip_bot_folder_prefixes(text: &str) -> String {
    const FOLDER_NAME_HASH_LENGTH: usize = 24;
    let is_digest = |part: &str| {
        part.len() == FOLDER_NAME_HASH_LENGTH && part.bytes().all(|it| it.is_ascii_hexdigit())
    };
    let shorten = |word: &str| {
        let parts: Vec<&str> = word.split_inclusive(is_separator).collect();
        let folder =
            parts.iter().rposition(|part| part.strip_suffix(is_separator).is_some_and(is_digest));
        parts[folder.map_or(0, |folder| folder + 1)..].concat()
    };
    text.split_inclusive(|c: char| c.is_whitespace() || "\"'`(".contains(c)).map(shorten).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn paths_lose_the_folder_that_the_bot_played_in() {
        let text =
            "File \"/home/t/.cache/0123456789abcdef01234567/ai/bot.py\", in /usr/lib/json.py";
        assert_eq!(strip_bot_folder_prefixes(text), "File \"ai/bot.py\", in /usr/lib/json.py");
    }
}
