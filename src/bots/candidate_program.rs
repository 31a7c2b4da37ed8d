//! Describes the programs in a submission's folder that could each be the bot.

use std::path::PathBuf;

use super::conditions::GameConditions;
use super::language::Language;
use super::protocol::Protocol;
use super::recipe::BotRecipe;
use crate::base::files::read_source_code_or_empty;

/// One of several programs in a submission's folder, any of which could be the bot.
#[derive(Clone, Debug)]
pub struct CandidateProgram {
    /// The program's path inside the folder, as shown to the user. A program that can run from two
    /// working folders is listed twice with the same label.
    pub label: String,
    pub clues: ProgramSelectionHints,
    pub recipe: BotRecipe,
    pub protocol: Option<Protocol>,
}

/// What a program's source files suggest about whether that program is the bot.
#[derive(Clone, Debug, Default)]
pub struct ProgramSelectionHints {
    /// Whether the program seems to read move requests, and so may be started to test whether it is
    /// the bot. Other programs are not started, so that an unrelated script such as `clean.sh` is
    /// not run.
    pub is_worth_trying: bool,
    /// Whether the program, or a file that it uses, mentions the JSON protocol's keys, such as
    /// `legal_moves`.
    pub mentions_protocol: bool,
    /// Whether the program's own file, not counting its imports, mentions the JSON protocol's keys.
    pub has_protocol_keys_itself: bool,
    /// Whether the program is called `main.*` or `bot.*` and is at the top of the folder, with no
    /// numbered copy such as `bot-1.py` beside it.
    pub has_main_name: bool,
    pub is_test: bool,
    pub file: PathBuf,
    /// The other files that the program imports or that its command names.
    pub used_files: Vec<PathBuf>,
    /// The hash of the program's file, which shows when two programs are copies of each other.
    /// `None` if the program uses other files.
    pub digest: Option<String>,
}

impl CandidateProgram {
    /// Returns whether the program is an unchanged copy of a bot from `referee new`, or of a file
    /// that the course handed out. Whitespace is ignored, since an editor may have changed the line
    /// endings or the spacing.
    pub fn is_unedited_starter(&self, conditions: &GameConditions) -> bool {
        let text = read_source_code_or_empty(&self.clues.file);
        let is_copy_of = |starter: &str| starter.split_whitespace().eq(text.split_whitespace());
        let from_referee_new = Language::from_extension(&self.clues.file)
            .into_iter()
            .flat_map(|it| [it.starter_source(), it.example_search_bot_source()]);
        from_referee_new.flatten().any(is_copy_of)
            || conditions.loading.handout.iter().any(|handout| is_copy_of(&handout.text))
    }

    /// Returns whether this program imports or names the main file of `other`.
    pub fn references_main_file_of(&self, other: &CandidateProgram) -> bool {
        self.clues.used_files.contains(&other.clues.file)
    }
}
