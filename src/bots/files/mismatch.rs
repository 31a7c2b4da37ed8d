//! The reasons why a bot can no longer be played as the version that was entered.

use crate::base::text::printable;

/// Why a bot is not the version that was entered. Each reason has the name of the file in question.
#[derive(Clone, Debug, PartialEq)]
pub enum Mismatch {
    /// A file of a bot that plays in place has changed, or gone.
    Changed(String),
    /// A bot that plays a snapshot reads a file outside its copy, and that file has changed.
    ChangedOutside(String),
    /// It needs a file that its copy lacks, and the original has changed since it was entered.
    ChangedBeforeUse(String),
    /// It lists a folder that its copy lacks, and that is too large to copy.
    LargeFolder(String),
    /// A revision needs a file that git ignores.
    Ignored(String),
    /// A snapshot that is built runs a program which its own build cannot have made.
    ForeignProgram(String),
}

/// The error for a bot that is no longer the version that was entered.
#[derive(Debug, thiserror::Error)]
#[error("{}", printable(&self.explanation()))]
pub struct OtherVersion {
    pub bot: String,
    pub mismatch: Mismatch,
}

impl OtherVersion {
    fn explanation(&self) -> String {
        let bot = &self.bot;
        let add = |file: &str| {
            format!("add `files = [{file:?}]` to the bot's [[bot]] table in referee.toml")
        };
        match &self.mismatch {
            Mismatch::Changed(file) => format!(
                "{file} (of {bot}) was changed or removed since the run began, which would mix two versions. Put the old file back, or resume with --allow-changed."
            ),
            Mismatch::ChangedOutside(file) => format!(
                "{bot} reads {file} where it lies, and that file is not as this version had it. Put the old file back, or in a league add --retire {}. To have a file kept with each version, name it in the bot's command.",
                if bot.contains('#') { bot.clone() } else { format!("{bot}#1") }
            ),
            Mismatch::ChangedBeforeUse(file) => format!(
                "{bot} needs {file}, which its copy lacks and which has changed since the bot was entered. In a league, retire this version. To have each version keep the file, {}.",
                add(file)
            ),
            Mismatch::LargeFolder(folder) => format!(
                "{bot} searches the folder {folder}, which is too large to copy. Name the files that it needs from there: {}.",
                add(&format!("{}/FILE", folder.trim_end_matches('/')))
            ),
            Mismatch::Ignored(file) => format!(
                "{bot} needs {file}, which git ignores, so no commit has it. To give the revision the work tree's copy, {}.",
                add(file)
            ),
            Mismatch::ForeignProgram(file) => format!(
                "{bot} runs {file}, which lies outside its copy and may be another version's. Have its build put the program in its own folder, or add the file to its `files` if no build makes it."
            ),
        }
    }
}
