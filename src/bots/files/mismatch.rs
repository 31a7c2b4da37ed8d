//! Explains the ways in which a bot's files can stop matching those with which it joined the run.

use crate::base::text::escape_control_characters;
use crate::bots::recipe::BotRecipe;

/// The reason why a bot can no longer play with the same files as when it joined the run. Each
/// variant holds the name of the file or folder concerned.
#[derive(Clone, Debug, PartialEq)]
pub enum FileMismatch {
    /// A file of a bot that runs from its original folder has been changed or removed.
    Changed(String),
    /// A data file of a bot has changed. The referee cannot see the bot's writes on this system, so
    /// it cannot tell whether the bot or another program changed the file.
    ChangedByUnknownProgram(String),
    /// A bot that runs in a copy of its project reads a file outside that copy, and the file has
    /// changed.
    ChangedOutsideCopy(String),
    /// A bot taken from a git commit reads a file outside the copy that it runs in, and the file
    /// differs from what the bot should have at that commit.
    DiffersFromCommit(String),
    /// The bot needs a file that the copy of its project lacks, and the original has changed since
    /// the bot joined the run.
    ChangedBeforeUse(String),
    /// The bot lists a folder that the copy of its project lacks, and the folder is too large to
    /// copy.
    FolderTooLarge(String),
    /// A bot at a git revision needs files that git does not track, so the commit lacks them.
    UntrackedByGit(Vec<String>),
    /// A bot that is built in a copy of its project runs an executable outside that copy, which its
    /// own build cannot have made.
    ProgramOutsideCopy(String),
}

impl FileMismatch {
    /// Returns the problem to report when `file` has changed in its original location. The variant
    /// depends on whether `recipe` says to run the bot from a git commit, from a saved copy of its
    /// project, or from its own folder.
    pub fn for_changed_file(recipe: &BotRecipe, file: String) -> FileMismatch {
        if recipe.revision().is_some() {
            FileMismatch::DiffersFromCommit(file)
        } else if recipe.snapshot.is_some() {
            FileMismatch::ChangedOutsideCopy(file)
        } else {
            FileMismatch::Changed(file)
        }
    }
}

/// The error for a bot whose files have changed since it joined the run.
#[derive(Debug, thiserror::Error)]
#[error("{}", escape_control_characters(&self.explanation()))]
pub struct BotChangedError {
    pub bot: String,
    pub mismatch: FileMismatch,
}

impl BotChangedError {
    fn explanation(&self) -> String {
        let bot = &self.bot;
        let add_all = |files: &[String]| {
            format!("add `files = {files:?}` to the bot's [[bot]] table in referee.toml")
        };
        let add = |file: &str| add_all(&[file.to_owned()]);
        let version = if bot.contains('#') { bot.clone() } else { format!("{bot}#1") };
        match &self.mismatch {
            FileMismatch::Changed(file) => format!(
                "the file `{file}` was changed or removed during the run, so the bot `{bot}` is \
                 no longer the version that began the run. Put the old file back, or resume with \
                 --allow-changed."
            ),
            FileMismatch::ChangedByUnknownProgram(file) => format!(
                "the file `{file}` of the bot `{bot}` was changed during the run, and the \
                 referee cannot see on this system which program changed it. Put the old file \
                 back. If the change is expected, for example because the bot writes the file \
                 itself, run again or resume with --allow-changed."
            ),
            FileMismatch::ChangedOutsideCopy(file) => format!(
                "{bot} reads {file} from outside its saved copy, and that file has changed since \
                 this version of the bot was entered. Put the old file back. In a league, you \
                 can instead stop playing this version: add --retire {version}. To have the \
                 referee save the file with future versions, name it in the bot's command."
            ),
            FileMismatch::DiffersFromCommit(file) => format!(
                "{bot} is played from a copy of a git commit. It reads {file} from outside that \
                 copy, and the file has changed. Put the old file back, or test a commit in which \
                 the bot opens the file by a relative path. In a league, you can also add --retire \
                 {version}."
            ),
            FileMismatch::ChangedBeforeUse(file) => format!(
                "{bot} needs {file}, which was not saved with the bot's other files. That file has \
                 changed since the bot was entered. In a league, remove this version with \
                 --retire. To save the file with each version, {}.",
                add(file)
            ),
            FileMismatch::FolderTooLarge(folder) => format!(
                "{bot} searches the folder {folder}, which is too large to copy. To have the \
                 referee copy only the files that the bot needs from that folder, {}. Replace \
                 FILE with each file's name.",
                add(&format!("{}/FILE", folder.trim_end_matches('/')))
            ),
            FileMismatch::UntrackedByGit(files) => format!(
                "{bot} needs {}, which git does not track, so no commit holds it. If it is data, \
                 such as weights, you can use your current copy: {}. If it is built from the \
                 bot's code, set `build` in the bot's [[bot]] table to the command that builds \
                 it. If it belongs only to your newer version, add it to git with `git add`.",
                files.join(" and "),
                add_all(files)
            ),
            FileMismatch::ProgramOutsideCopy(file) => format!(
                "{bot} runs {file}, which is outside the referee's copy of the bot's project. That \
                 program may have been built from another version of the code. Change the bot's \
                 `build` to put the program inside the bot's folder. If no build makes the \
                 program, add it to `files` in the bot's [[bot]] table."
            ),
        }
    }
}
