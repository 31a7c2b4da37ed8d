//! Reads the settings that a bot's author may give in a `bot.toml`, or in the author's own
//! `referee.toml`. Only the person who runs the tournament can set a bot's name and limits.

use std::collections::BTreeMap;
use std::path::{Component, Path};

use anyhow::Result;
use serde::Deserialize;

use crate::base::error::refuse;
use crate::base::toml_file::TomlFile;
use crate::bots::candidate_program::{CandidateProgram, ProgramSelectionHints};
use crate::bots::protocol::Protocol;
use crate::bots::recipe::{BotFileScope, BotRecipe};
use crate::bots::roster::command_line::CommandLine;

/// The contents of a `bot.toml`, in which an author says how to build and run a bot.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct BotToml {
    command: Option<CommandLine>,
    build: Option<CommandLine>,
    protocol: Option<Protocol>,
    #[serde(default)]
    env: BTreeMap<String, String>,
    #[serde(default)]
    files: Vec<String>,
}

/// The part of a bot author's own `referee.toml` that is read: its `[[bot]]` tables.
#[derive(Deserialize)]
struct SubmittedRefereeToml {
    bot: Vec<SubmittedBotSettings>,
}

/// The keys of a `[[bot]]` table that are read from a bot author's own `referee.toml`.
#[derive(Deserialize)]
struct SubmittedBotSettings {
    command: CommandLine,
    dir: Option<String>,
    build: Option<CommandLine>,
    protocol: Option<Protocol>,
    #[serde(default)]
    env: BTreeMap<String, String>,
}

/// Returns the programs that the folder's `bot.toml` describes, or `None` if there is no
/// `bot.toml`. If the file has no `command`, `find_programs` is called to find them.
pub fn programs_from_bot_toml(
    folder: &Path,
    find_programs: fn(&Path) -> Vec<CandidateProgram>,
) -> Result<Option<Vec<CandidateProgram>>> {
    let manifest = folder.join(BOT_TOML);
    if !manifest.is_file() {
        return Ok(None);
    }
    let file: BotToml = match TomlFile::read(&manifest)?.parse() {
        // The parse error is not shown, because it would quote a line of the link's target, which
        // could be a private file.
        Err(_) if manifest.is_symlink() => {
            refuse!(
                "the bot's {BOT_TOML} is a link to a file that is not a valid {BOT_TOML}. \
                 Replace the link with a real file"
            )
        }
        file => file?,
    };
    if let Some(outside) = file.files.iter().find(|name| !stays_inside_folder(name)) {
        refuse!(
            "its {BOT_TOML} lists {outside} under `files`, but those files must be inside the \
             bot's folder. Move the file into that folder, and correct its path in `files`"
        );
    }
    let mut alternatives = match &file.command {
        Some(command) => vec![candidate_program_from_command(command, folder)?],
        None => find_programs(folder),
    };
    if alternatives.is_empty() {
        refuse!(
            "its {BOT_TOML} has no `command`, and there is no main.* or bot.* beside it. Add a \
             line such as command = \"mine.py\""
        );
    }
    for alternative in &mut alternatives {
        alternative.recipe.build = file.build.as_ref().map(CommandLine::words).transpose()?;
        alternative.recipe.env.clone_from(&file.env);
        alternative.recipe.files = file.files.iter().map(|name| folder.join(name)).collect();
        alternative.protocol = file.protocol;
    }
    Ok(Some(alternatives))
}

/// Returns the programs in the `[[bot]]` tables of the author's own `referee.toml`. Only tables
/// that have a build, or that run a file inside the folder, count.
pub fn programs_from_referee_toml(folder: &Path) -> Vec<CandidateProgram> {
    let read = |table: SubmittedBotSettings| {
        let dir = dunce::canonicalize(folder.join(table.dir.unwrap_or_default())).ok()?;
        let mut found = candidate_program_from_command(&table.command, &dir)
            .ok()
            .filter(|_| dir.starts_with(folder))?;
        found.recipe.build = table.build.as_ref().map(CommandLine::words).transpose().ok()?;
        found.recipe.env = table.env;
        found.protocol = table.protocol;
        let is_own = |word: &String| stays_inside_folder(word) && dir.join(word).is_file();
        (found.recipe.build.is_some() || found.recipe.command.iter().any(is_own)).then_some(found)
    };
    // Errors in this `referee.toml` are ignored, because the author wrote it for their own games
    // and not for this tournament.
    let config = TomlFile::read(&folder.join("referee.toml"))
        .and_then(|file| file.parse::<SubmittedRefereeToml>());
    config.map(|config| config.bot.into_iter().filter_map(read).collect()).unwrap_or_default()
}

fn stays_inside_folder(path: &str) -> bool {
    Path::new(path)
        .components()
        .all(|part| matches!(part, Component::Normal(_) | Component::CurDir))
}

fn candidate_program_from_command(
    command: &CommandLine,
    folder: &Path,
) -> Result<CandidateProgram> {
    let words = match command {
        CommandLine::Text(whole) if folder.join(whole).is_file() => vec![whole.clone()],
        command => command.words()?,
    };
    Ok(CandidateProgram {
        label: words.join(" "),
        clues: ProgramSelectionHints {
            is_worth_trying: true,
            mentions_protocol: true,
            used_files: words.iter().map(|word| folder.join(word)).collect(),
            ..ProgramSelectionHints::default()
        },
        recipe: BotRecipe::new(words, folder, BotFileScope::Folder),
        protocol: None,
    })
}

pub const BOT_TOML: &str = "bot.toml";
