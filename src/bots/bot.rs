//! Defines `Bot`, one competitor in a run, and computes the hash that identifies its version.

use std::path::Path;

use anyhow::Result;

use super::candidate_program::CandidateProgram;
use super::checkpoint::Checkpoint;
use super::conditions::GameConditions;
use super::driver::Driver;
use super::files::file_list::FileList;
use super::files::store::SnapshotStore;
use super::form::BoardAndMoveFormat;
use super::function::{ImportOptions, PythonFunction};
use super::protocol::Protocol;
use super::recipe::{BotFileScope, BotProgram, BotRecipe, FileOrigin};
use super::submission::Submission;
use crate::base::digest::sha256_of_json;
use crate::base::error::refuse;
use crate::base::time_limit::TimeControl;
use crate::othello::Size;
use crate::process::command_line::quote;

/// One competitor in a run, with its name, its program and the list of files that it uses.
#[derive(Clone, Debug)]
pub struct Bot {
    pub name: String,
    pub protocol: Protocol,
    pub program: BotProgram,
    /// The bot's own time control, which replaces the run's time control in a handicap match.
    pub time: Option<TimeControl>,
    /// Whether the referee tells a GTP engine how much time the engine has.
    pub send_clock: bool,
    pub files: FileList,
    /// A hash of the bot's settings and of its files when it joined the run. The bot's name and
    /// location do not affect the hash. `None` if the run was saved in version 1 of the file
    /// format.
    pub version: Option<String>,
    /// The student submission that the bot came from, if the bot was found in a folder or a zip.
    pub submission: Option<Submission>,
    pub checkpoint: Option<Checkpoint>,
    /// The training step that the user gave for this bot. A league's chart plots the bot at that
    /// step.
    pub step: Option<u64>,
    /// The programs in the bot's folder that could each be the bot. Empty once one has been chosen.
    pub alternatives: Vec<CandidateProgram>,
}

/// Whether a bot can be sent a batch: one request that asks for the moves of many games.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BatchRequestSupport {
    /// The bot expects one game at a time, so it is never sent a batch.
    Never,
    /// The bot is built in. It accepts requests for the moves of many games at once, but gains
    /// nothing from them except that fewer messages pass through its pipe.
    Allowed,
    /// The bot's author has asked for the moves of many games to be requested together.
    Wanted,
}

impl Bot {
    /// Returns the bot's name without a version suffix, so `ann#2` gives `ann`.
    pub fn name_without_version(&self) -> &str {
        let numbered = self.name.rsplit_once('#').filter(|(_, it)| it.parse::<u32>().is_ok());
        numbered.map_or(&self.name, |(name, _)| name)
    }

    /// Returns the name that version `number` of this bot gets. The first version has the bot's
    /// plain name, and later versions have a suffix, as in `ann#2`.
    pub fn name_of_version(&self, number: usize) -> String {
        if number == 1 { self.name.clone() } else { format!("{}#{number}", self.name) }
    }

    pub fn new(name: String, program: BotProgram) -> Bot {
        Bot {
            name,
            protocol: Protocol::Json,
            program,
            time: None,
            send_clock: false,
            files: FileList::default(),
            version: None,
            submission: None,
            checkpoint: None,
            step: None,
            alternatives: Vec::new(),
        }
    }

    pub fn why_unusable(&self) -> Option<&str> {
        match &self.program {
            BotProgram::Unusable(reason) => Some(reason),
            BotProgram::Builtin(_) | BotProgram::Files(_) => None,
        }
    }

    /// Appends `words` to the bot's command, and to the command of each program in its folder that
    /// could still be chosen as the bot.
    pub fn add_arguments(&mut self, words: &[&str]) {
        let mut recipes = Vec::from_iter(self.alternatives.iter_mut().map(|it| &mut it.recipe));
        if let BotProgram::Files(recipe) = &mut self.program {
            recipes.push(recipe);
        }
        recipes
            .into_iter()
            .for_each(|it| it.command.extend(words.iter().map(|&word| word.to_owned())));
    }

    pub fn recipe(&self) -> Option<&BotRecipe> {
        match &self.program {
            BotProgram::Files(recipe) => Some(recipe),
            BotProgram::Builtin(_) | BotProgram::Unusable(_) => None,
        }
    }

    /// Returns a label that tells this version of the bot from other versions: the checkpoint's
    /// name, the training step or the git commit. An anonymous bot has no label.
    pub fn version_label(&self) -> Option<String> {
        let commit = || Some(self.recipe()?.revision()?.short_commit());
        self.checkpoint
            .as_ref()
            .map(|it| it.label.clone())
            .or_else(|| self.step.map(|step| format!("step {step}")))
            .or_else(commit)
            .filter(|_| !self.is_anonymous())
    }

    /// Returns the bot's name, followed by its version label in brackets if it has one.
    pub fn name_with_version_label(&self) -> String {
        self.version_label().map_or(self.name.clone(), |label| format!("{} ({label})", self.name))
    }

    /// Returns the Python function that chooses the bot's moves, if the bot is a function.
    pub fn python_function(&self) -> Option<&PythonFunction> {
        self.recipe()?.python_function()
    }

    pub fn batch_request_support(&self) -> BatchRequestSupport {
        let is_batched_function = self.python_function().is_some_and(|it| it.takes_batches);
        match self.program {
            BotProgram::Builtin(_) => BatchRequestSupport::Allowed,
            _ if self.protocol == Protocol::Batch || is_batched_function => {
                BatchRequestSupport::Wanted
            }
            _ => BatchRequestSupport::Never,
        }
    }

    /// Returns a copy of this bot that gets its moves by calling the Python `function`.
    pub fn with_python_function(&self, function: PythonFunction) -> Bot {
        let mut bot = self.clone();
        if let BotProgram::Files(recipe) = &mut bot.program {
            recipe.driver = Some(Driver::Function(function));
        }
        bot
    }

    /// Returns the name of the bot's Python function, its format for boards and moves, and the
    /// options for importing its file. Returns `None` if the bot is not a function.
    pub fn function_call_settings(&self) -> Option<(&String, &BoardAndMoveFormat, &ImportOptions)> {
        self.python_function().map(|function| (&function.name, &function.form, &function.loading))
    }

    /// Returns whether the bot was found in a folder or a zip that holds several submissions.
    pub fn is_from_class_folder(&self) -> bool {
        self.submission.as_ref().is_some_and(Submission::is_from_class_folder)
    }

    /// Returns whether the bot was taken from the results of `referee grade`, which has already
    /// chosen the bot's program and how to call it.
    pub fn is_from_grade_results(&self) -> bool {
        self.submission.as_ref().is_some_and(|it| it.graded_in.is_some())
    }

    pub fn is_anonymous(&self) -> bool {
        self.submission.as_ref().is_some_and(|it| it.is_anonymous)
    }

    pub fn is_sandboxed(&self, conditions: &GameConditions) -> bool {
        let is_covered =
            conditions.sandbox || (conditions.sandbox_folders && self.is_from_class_folder());
        is_covered && !matches!(self.program, BotProgram::Builtin(_))
    }

    /// Returns a copy of this bot that runs `alternative`, one of the programs found in its folder.
    pub fn with_program(&self, alternative: &CandidateProgram) -> Bot {
        let mut bot = Bot { alternatives: Vec::new(), ..self.clone() };
        bot.protocol = alternative.protocol.unwrap_or(bot.protocol);
        if let BotProgram::Files(recipe) = &mut bot.program {
            recipe.command.clone_from(&alternative.recipe.command);
            recipe.dir.clone_from(&alternative.recipe.dir);
            recipe.build.clone_from(&alternative.recipe.build);
            recipe.files.extend_from_slice(&alternative.recipe.files);
            recipe.env.extend(alternative.recipe.env.clone());
        }
        bot
    }

    /// Fails if the bot cannot play on a board of this size.
    pub fn check_board_size(&self, size: Size) -> Result<()> {
        match (&self.program, self.protocol.display_name_if_8x8_only()) {
            (BotProgram::Builtin(builtin), _) => builtin.check_board_size_supported(size),
            (_, Some(protocol)) if size != Size::Eight => {
                refuse!(
                    "{} uses the {protocol} protocol, whose engines play only on 8x8 boards. \
                     Remove --size from the command.",
                    self.name
                )
            }
            _ => Ok(()),
        }
    }

    /// Describes, for the user, what the bot runs. Paths inside the folder `here` are shown
    /// relative to that folder.
    pub fn describe(&self, here: &Path) -> String {
        let what = match &self.program {
            BotProgram::Builtin(builtin) if builtin.to_string() == self.name => {
                "built in".to_owned()
            }
            BotProgram::Builtin(builtin) => format!("built in: {builtin}"),
            BotProgram::Unusable(_) => "cannot be run".to_owned(),
            BotProgram::Files(recipe) => match &self.submission {
                Some(submission) if submission.is_anonymous => "a student's program".to_owned(),
                // Students with identical work share one command and one set of files, which are
                // named after only one of them, so the submission's path is shown instead.
                Some(submission) if self.is_from_grade_results() => submission.path.clone(),
                // The temporary folder that the zip was unpacked into would mean nothing to the
                // user.
                Some(submission) if recipe.origin == FileOrigin::Archive => {
                    format!("{} {}", submission.path, recipe.command.join(" ")).trim().to_owned()
                }
                _ => describe_bot_command(recipe, here),
            },
        };
        let limit = self.time.map(|time| format!(" ({time})")).unwrap_or_default();
        match self.protocol {
            Protocol::Json => format!("{what}{limit}"),
            protocol => format!("{protocol}:{what}{limit}"),
        }
    }

    /// Sets `version` to a hash of the bot's files, command and settings.
    pub fn update_version_hash(&mut self) -> Result<()> {
        let FileList { in_place, used, tested, .. } = &self.files;
        let mut files = Vec::from_iter(in_place.values());
        files.sort();
        let found = Vec::from_iter(tested.iter().filter(|(_, was_there)| **was_there));
        let content = match &self.program {
            BotProgram::Builtin(builtin) => builtin.to_string(),
            BotProgram::Unusable(reason) => reason.clone(),
            BotProgram::Files(recipe) => match &recipe.snapshot {
                Some(snapshot) if files.is_empty() && used.is_empty() => snapshot.identity.clone(),
                Some(snapshot) => sha256_of_json(&(&snapshot.identity, in_place, used, found))?,
                None => {
                    sha256_of_json(&(files, recipe.portable_command(), &recipe.build, &recipe.env))?
                }
            },
        };
        let content = match self.function_call_settings() {
            Some((name, form, loading)) if loading.is_default() => {
                sha256_of_json(&(content, (name, form)))?
            }
            Some(call) => sha256_of_json(&(content, call))?,
            None => content,
        };
        self.version = Some(sha256_of_json(&(content, self.protocol, self.time, self.send_clock))?);
        Ok(())
    }

    /// Saves the files that the bot plays from in the run folder's `store`, unless they are already
    /// there.
    pub fn save_files_to_store(&self, store: &SnapshotStore) -> Result<()> {
        store.save_to_run_folder(&self.files.kept_program)?;
        let Some(recipe) = self.recipe() else { return Ok(()) };
        recipe
            .snapshot
            .iter()
            .try_for_each(|snapshot| snapshot.save_files_to_store(recipe, &self.files, store))
    }
}

fn describe_bot_command(recipe: &BotRecipe, here: &Path) -> String {
    let short =
        |path: &Path| path.strip_prefix(here).unwrap_or(path).to_string_lossy().into_owned();
    let mut words = recipe.command.clone();
    let program = words.first().and_then(|first| recipe.file_named_by_argument(first));
    if let Some(file) = program.filter(|_| recipe.dir != here) {
        words[0] = short(&file);
    } else if recipe.layout == BotFileScope::Folder {
        words = vec![format!("{}/", short(&recipe.dir))];
    }
    if let Some((file, function)) = words.first_mut().zip(recipe.python_function()) {
        *file += &format!(":{}", function.name);
    }
    let mut parts: Vec<String> = words.iter().map(|word| quote(word)).collect();
    parts.extend(recipe.revision().map(|at| format!("at commit {}", at.short_commit())));
    parts.extend(recipe.driver_to_copy().map(|driver| format!("through {}", driver.name())));
    parts.join(" ")
}
