//! What became of one student's work: it plays, it fails, or the teacher has to be asked.

use std::path::is_separator;

use serde::{Deserialize, Serialize};

use crate::base::text::shortened;
use crate::game::BotId;

const LONGEST_ERROR: usize = 200;

/// The state of one student's work, as `run.json` keeps it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Work {
    /// Students whose files are identical have the same bot.
    Plays(BotId),
    Fails(Failure),
    /// Any mark would be a guess.
    InDoubt(Question),
}

/// Why a student's work never played. It does not say whether the student or the machine is at fault.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Failure {
    pub stage: FailedStage,
    /// What was seen, for a person. The first line sums it up.
    pub account: String,
}

/// How far work got before it failed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum FailedStage {
    /// Nothing in the upload can be run.
    Finding,
    /// The build failed, or the interpreter or the compiler was not found.
    Building,
    /// The program did not answer its first request, or the function could not be imported.
    Starting,
    /// The program started, and then crashed without finishing a game.
    Playing,
}

/// What the teacher is asked about one student's work.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Question {
    /// The doubt and the answers that would work, in one line for `decisions.csv`.
    pub text: String,
    /// The doubt as the student's feedback explains it.
    pub account: String,
    /// A digest of everything that the question follows from. While that stays the same, the work is
    /// not tried again. It is `None` if a change to the machine could change the question.
    pub basis: Option<String>,
}

impl Failure {
    /// A failure whose account names none of the teacher's folders.
    pub fn new(stage: FailedStage, account: &str) -> Failure {
        Failure { stage, account: with_short_paths(account) }
    }

    /// The error in one line.
    pub fn summary(&self) -> String {
        shortened(self.account.lines().next().unwrap_or_default(), LONGEST_ERROR)
    }
}

impl Question {
    /// A question that states the `doubt`, and then says in `remedy` what to fill in.
    pub fn new(doubt: &str, remedy: &str) -> Question {
        Question { text: format!("{doubt}. {remedy}"), account: doubt.to_owned(), basis: None }
    }
}

/// Shortens each path that leads through a folder named by a digest, as the copies that play are,
/// to what follows that folder. The rest is the teacher's business, and changes from call to call.
pub fn with_short_paths(text: &str) -> String {
    const DIGEST_LENGTH: usize = 24;
    let is_digest =
        |part: &str| part.len() == DIGEST_LENGTH && part.bytes().all(|it| it.is_ascii_hexdigit());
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
        assert_eq!(with_short_paths(text), "File \"ai/bot.py\", in /usr/lib/json.py");
    }
}
