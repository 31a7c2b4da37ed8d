//! Reads a bot as the user wrote it, in a command-line argument or a `[[bot]]` table, and finds the
//! program that it names.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf, is_separator};

use anyhow::Result;
use serde::Deserialize;

use super::candidate::{BotAwaitingUniqueName, FindBotsInFolderFn};
use super::command_line::excerpt_for_message;
use crate::base::error::{bad_input, path_access_error, refuse};
use crate::base::files::{
    absolute_path_resolving_links, canonicalize_parent, expand_home, extension_of, file_name_of,
    parent_folder, path_to_string, relative_slash_path, stem_of,
};
use crate::base::text::closest_spelling;
use crate::base::time_limit::{GameClockSetting, TimeControl, TimeSpan};
use crate::bots::checkpoint::Checkpoint;
use crate::bots::driver::Driver;
use crate::bots::form::BoardAndMoveFormat;
use crate::bots::function::enclosing_init_py_files;
use crate::bots::language::{Language, is_interpreter, with_executable_extension};
use crate::bots::protocol::Protocol;
use crate::bots::recipe::{BotFileScope, BotProgram, BotRecipe, FileOrigin};
use crate::engine::builtin::{self, Builtin};
use crate::process::command_line::quote;

pub(super) use super::command_line::CommandLine;

/// The placeholder in a bot's command or environment that is replaced by a checkpoint's path.
pub(super) const CHECKPOINT_PLACEHOLDER: &str = "{}";

/// A bot as the user wrote it, in a command-line argument or a `[[bot]]` table, before its files
/// have been found.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct BotSpec {
    pub name: Option<String>,
    pub(super) command: CommandLine,
    pub(super) protocol: Option<Protocol>,
    pub(super) dir: Option<String>,
    #[serde(default)]
    pub(super) env: BTreeMap<String, String>,
    pub(super) build: Option<CommandLine>,
    #[serde(default)]
    pub(super) files: Vec<String>,
    /// The git revision to take the bot's files from, such as `HEAD` or a branch's name.
    pub(super) rev: Option<String>,
    pub(super) move_time: Option<TimeSpan>,
    pub(super) tc: Option<GameClockSetting>,
    #[serde(default)]
    pub(super) send_clock: bool,
    #[serde(rename = "driver")]
    pub(super) driver_path: Option<PathBuf>,
    pub(super) function: Option<String>,
    pub(super) form: Option<BoardAndMoveFormat>,
    /// The training step at which a league's chart plots the bot.
    pub(super) step: Option<u64>,
    /// The wrapper program that calls the bot's code, as chosen by the bot's `[[bot]]` table, by a
    /// prefix of its argument, or by the run's options.
    #[serde(skip)]
    pub driver: Option<Driver>,
    /// Whether the bot was written as `FILE.py:NAME`, so that its default name includes the
    /// function's name.
    #[serde(skip)]
    pub(super) is_named_after_function: bool,
    /// Whether other entries may have the same name as this entry, as the versions of one bot in a
    /// league do.
    #[serde(skip)]
    pub is_version: bool,
    #[serde(skip)]
    pub(super) checkpoint: Option<Checkpoint>,
    /// The folder that the entry's relative paths are resolved against.
    #[serde(skip)]
    pub base: PathBuf,
}

impl BotSpec {
    /// Creates an entry from a command-line argument of the form `[NAME=][PREFIX:]...WHAT[@REV]`.
    /// Only `NAME=` is split off here.
    pub fn from_argument(argument: &str) -> BotSpec {
        let is_name = |name: &str| {
            !name.is_empty() && !name.contains(|c: char| is_separator(c) || c.is_whitespace())
        };
        let named = argument
            .split_once('=')
            .filter(|(name, _)| is_name(name) && !Path::new(argument).exists());
        BotSpec {
            name: named.map(|(name, _)| name.to_owned()),
            command: CommandLine::Text(named.map_or(argument, |(_, what)| what).to_owned()),
            protocol: None,
            dir: None,
            env: BTreeMap::new(),
            build: None,
            files: Vec::new(),
            rev: None,
            move_time: None,
            tc: None,
            send_clock: false,
            driver_path: None,
            function: None,
            form: None,
            step: None,
            driver: None,
            is_named_after_function: false,
            is_version: false,
            checkpoint: None,
            base: PathBuf::from("."),
        }
    }

    /// Returns whether the entry's command or environment contains `{}`, the placeholder for a
    /// checkpoint.
    pub fn has_checkpoint_placeholder(&self) -> bool {
        self.command
            .words()
            .into_iter()
            .flatten()
            .chain(self.env.values().cloned())
            .any(|it| it.contains(CHECKPOINT_PLACEHOLDER))
    }

    /// Returns a copy of this entry with each `{}` replaced by the path of `checkpoint`.
    pub fn with_checkpoint(&self, checkpoint: Checkpoint) -> Result<BotSpec> {
        let is_here = same_file::is_same_file(self.working_folder(), ".").unwrap_or(false);
        let path = path_to_string(&if is_here {
            checkpoint.path.clone()
        } else {
            absolute_path_resolving_links(&checkpoint.path)
        });
        let words = Vec::from_iter(
            self.command.words()?.iter().map(|word| word.replace(CHECKPOINT_PLACEHOLDER, &path)),
        );
        let mut entry = BotSpec {
            name: Some(self.name_shared_by_checkpoints()?),
            step: checkpoint.step,
            checkpoint: Some(checkpoint),
            ..self.clone()
        };
        entry
            .env
            .values_mut()
            .for_each(|value| *value = value.replace(CHECKPOINT_PLACEHOLDER, &path));
        entry.command = match (&self.command, &words[..]) {
            (CommandLine::Words(_), _) => CommandLine::Words(words),
            (_, [whole]) => CommandLine::Text(whole.clone()),
            (_, [first, rest @ ..]) if !first.contains(char::is_whitespace) => CommandLine::Text(
                rest.iter().fold(first.clone(), |line, word| line + " " + &quote(word)),
            ),
            _ => CommandLine::Text(Vec::from_iter(words.iter().map(|word| quote(word))).join(" ")),
        };
        Ok(entry)
    }

    /// Returns the bot name that all the training checkpoints played by this command share: the
    /// name that the user gave, or else the name of the script.
    pub fn name_shared_by_checkpoints(&self) -> Result<String> {
        let words = self.command.words()?;
        let is_python = |word: &str| word.contains(".py") || word.contains(".ipynb");
        let script = words.iter().find(|word| is_python(word)).unwrap_or(&words[0]);
        let file = script.split(':').find(|part| is_python(part)).unwrap_or(script);
        let name = self
            .name
            .clone()
            .or(Some(stem_of(Path::new(file))).filter(|_| !file.contains(CHECKPOINT_PLACEHOLDER)));
        name.ok_or_else(|| {
            bad_input!(
                "the files that --each matches are rated as versions of one bot, and that bot \
                 needs a name. Choose a name such as `net`, and write the bot as \"net={}\".",
                excerpt_for_message(&words.join(" "))
            )
        })
    }

    /// Returns the command as the user typed it, or `None` if it was written as an array of words.
    pub fn command_text(&self) -> Option<&str> {
        match &self.command {
            CommandLine::Text(text) => Some(text),
            CommandLine::Words(_) => None,
        }
    }

    /// Returns the folder that the bot's command runs in.
    pub(super) fn working_folder(&self) -> PathBuf {
        self.base.join(expand_home(self.dir.as_deref().unwrap_or(".")))
    }

    /// Finds the bots that this argument or `[[bot]]` table names, and gives them the name,
    /// protocol and time control that it sets.
    pub(super) fn resolve_to_bots(
        &self,
        read_folder: &mut FindBotsInFolderFn,
    ) -> Result<Vec<BotAwaitingUniqueName>> {
        let time = TimeControl::from_options(self.move_time, self.tc).map_err(|problem| {
            let command = match &self.command {
                CommandLine::Text(text) => excerpt_for_message(text),
                CommandLine::Words(words) => excerpt_for_message(&words.join(" ")),
            };
            bad_input!("the time limit of the bot `{command}` is not valid: {problem}")
        })?;
        let mut candidates = match self
            .split_git_revision()
            .map_or_else(|| self.split_git_revision_from_command(), |it| Ok(Some(it)))?
        {
            Some((entry, revision)) => entry.find_bots_at_revision(&revision, read_folder)?,
            None => self.find_bots(read_folder)?,
        };
        if let (Some(name), 2..) = (&self.name, candidates.len()) {
            refuse!(
                "the name `{}` was given to a folder of {} bots, but they cannot share a name. \
                 Drop the name, and each bot will be named after its file.",
                excerpt_for_message(name),
                candidates.len()
            );
        }
        let files = self.resolve_files_setting()?;
        for BotAwaitingUniqueName { bot, is_named_by_user, is_league_version } in &mut candidates {
            *is_named_by_user = self.name.is_some();
            *is_league_version = self.is_version;
            bot.checkpoint.clone_from(&self.checkpoint);
            bot.step = self.step;
            bot.name = self.name.clone().unwrap_or(std::mem::take(&mut bot.name));
            if bot.is_from_grade_results() {
                continue;
            }
            bot.protocol = self.protocol.unwrap_or(bot.protocol);
            bot.time = time;
            bot.send_clock = self.send_clock;
            match &mut bot.program {
                BotProgram::Files(recipe) => {
                    recipe.env.extend(self.env.clone());
                    recipe.files.extend_from_slice(&files);
                    recipe.driver.clone_from(&self.driver);
                    if is_in_python_callables_folder(&recipe.dir.join(&recipe.command[0])) {
                        recipe.origin = FileOrigin::Callable;
                    }
                }
                // The `batch:` prefix asks for the moves of many games in one request. A built-in
                // bot accepts such requests anyway, so the prefix is ignored instead of being
                // refused like other protocol prefixes.
                BotProgram::Builtin(_) if bot.protocol == Protocol::Batch => {
                    bot.protocol = Protocol::Json
                }
                BotProgram::Builtin(builtin) if bot.protocol != Protocol::Json => {
                    refuse!(
                        "`{builtin}` is a built-in bot, which speaks only the JSON protocol. \
                         Remove its protocol prefix, such as gtp:, or its `protocol` key."
                    )
                }
                _ => {}
            }
        }
        Ok(candidates)
    }

    fn resolve_files_setting(&self) -> Result<Vec<PathBuf>> {
        let find = |name: &String| {
            let path = self.working_folder().join(expand_home(name));
            let unusable =
                |error| path_access_error("find", &path, error, "Check the bot's `files`.");
            // A file in the bot's `files` setting must already exist, unless the bot has a build
            // command, which may create the file.
            if self.build.is_none() {
                path.metadata().map_err(unusable)?;
            }
            canonicalize_parent(&path).map_err(unusable)
        };
        self.files.iter().map(find).collect()
    }

    /// Finds the bots that this entry's command names: a built-in bot, a folder, a zip, a file or a
    /// command line.
    pub(super) fn find_bots(
        &self,
        read_folder: &mut FindBotsInFolderFn,
    ) -> Result<Vec<BotAwaitingUniqueName>> {
        let dir = self.working_folder();
        let dir = dunce::canonicalize(&dir).map_err(|error| {
            path_access_error("use the folder", &dir, error, "Check the bot's `dir`.")
        })?;
        let has_workspace = self.dir.is_some() || self.build.is_some();
        let whole = self.command.as_path_or_builtin_name();
        let mut words = None;
        if let Some(whole) = whole {
            if Builtin::is_builtin_name(whole) {
                let builtin = whole.parse().map_err(|problem| bad_input!("{problem}."))?;
                return Ok(vec![BotAwaitingUniqueName::new(
                    whole.to_owned(),
                    BotProgram::Builtin(builtin),
                )]);
            }
            let path = dir.join(expand_home(whole));
            if path.is_dir() || (path.is_file() && extension_of(&path) == "zip") {
                return read_folder(&path, self.driver.as_ref());
            } else if path.is_file() && !has_workspace {
                let file = canonicalize_parent(&path)?;
                let folder = self.working_folder_for_file(&file, &dir);
                let recipe = BotRecipe::new(
                    vec![relative_slash_path(&folder, &file)],
                    &folder,
                    BotFileScope::Named,
                );
                return Ok(vec![BotAwaitingUniqueName::new(
                    self.default_bot_name(&path),
                    BotProgram::Files(recipe),
                )]);
            } else if path.is_file() {
                words = Some(vec![expand_home(whole).to_string_lossy().into_owned()]);
            }
        }

        let layout = if has_workspace { BotFileScope::Workspace } else { BotFileScope::Named };
        let mut recipe =
            BotRecipe::new(words.map_or_else(|| self.command.words(), Ok)?, &dir, layout);
        recipe.build = self.build.as_ref().map(CommandLine::words).transpose()?;

        let program = &recipe.command[0];
        if recipe.build.is_none()
            && !with_executable_extension(&dir.join(program)).is_file()
            && (program.contains(is_separator) || which::which(program).is_err())
        {
            return Err(unknown_bot_error(whole.unwrap_or(program), program, &dir));
        }
        if recipe.command.len() == 1
            && !program.contains(is_separator)
            && is_interpreter(Path::new(program))
        {
            refuse!(
                "`{program}` by itself is an interpreter, not a bot. Name only the bot's file, or \
                 put the whole command in quotes: \"{program} FILE\"."
            );
        }
        let script =
            recipe.command.iter().find(|word| Language::from_extension(Path::new(word)).is_some());
        Ok(vec![BotAwaitingUniqueName::new(
            self.default_bot_name(Path::new(script.unwrap_or(program))),
            BotProgram::Files(recipe),
        )])
    }

    /// Returns the folder in which a bot that is named by a single `file` runs. That is usually the
    /// file's folder, but a Python function runs in the working folder `dir` or beside its
    /// outermost package, so that its imports work.
    fn working_folder_for_file(&self, file: &Path, dir: &Path) -> PathBuf {
        let outermost = match self.driver {
            Some(Driver::Function(_))
                if file.starts_with(dir) || is_in_python_callables_folder(file) =>
            {
                return dir.to_owned();
            }
            Some(Driver::Function(_)) => enclosing_init_py_files(file).last(),
            _ => None,
        };
        parent_folder(outermost.as_deref().map_or(file, parent_folder)).to_owned()
    }

    fn default_bot_name(&self, file: &Path) -> String {
        // A bot is normally named `FILE:FUNCTION`, but if the Python function is just called
        // `function`, that part is left out because it tells the user nothing.
        match self
            .function
            .as_ref()
            .filter(|name| self.is_named_after_function && *name != "function")
        {
            Some(function) => format!("{}:{function}", stem_of(file)),
            None => stem_of(file),
        }
    }
}

/// Returns whether `file` is inside the temporary folder in which the Python package saves
/// callables.
fn is_in_python_callables_folder(file: &Path) -> bool {
    std::env::var_os("REFEREE_CALLABLES").is_some_and(|folder| {
        absolute_path_resolving_links(file)
            .starts_with(absolute_path_resolving_links(folder.as_ref()))
    })
}

/// The error for an argument that names no built-in bot, file, folder or program. It holds the
/// argument as it was typed.
#[derive(Debug, thiserror::Error)]
#[error("unknown bot `{}`", excerpt_for_message(.0))]
pub struct UnknownBotError(pub String);

fn unknown_bot_error(typed: &str, program: &str, dir: &Path) -> anyhow::Error {
    let neighbours =
        dir.read_dir().into_iter().flatten().flatten().map(|entry| file_name_of(&entry.path()));
    let neighbours: Vec<String> = neighbours.take(10_000).collect();
    let same_stem =
        neighbours.iter().map(String::as_str).find(|name| stem_of(Path::new(name)) == program);
    let file =
        same_stem.or_else(|| closest_spelling(program, neighbours.iter().map(String::as_str)));
    let fix = match file.map(str::to_owned).or_else(|| Builtin::suggest_name(program)) {
        Some(meant) => format!("Did you mean `{}`?", excerpt_for_message(&meant)),
        None => format!("Check the path. The built-in bots are {}.", builtin::BUILTIN_NAMES_TEXT),
    };
    let what = if typed == program { "it" } else { &format!("`{}`", excerpt_for_message(program)) };
    bad_input!("{what} is not a built-in, a file, a folder or a program on PATH. {fix}")
        .context(UnknownBotError(typed.to_owned()))
}
