//! Works out the command that starts a bot: an interpreter with the bot's file, a compiled program,
//! or the file itself.

use std::path::{Path, PathBuf, is_separator};

use anyhow::Result;

use super::installation;
use super::tools::{Job, Toolchain};
use crate::base::files::{name_of, stem_of, text_of};
use crate::bots::language::{Language, file_to_run, interpreter_line, is_shell_script_with_crlf};
use crate::bots::recipe::{BotRecipe, Layout};
use crate::bots::unfit::unfit;
use crate::process::files::is_executable;

impl Toolchain<'_> {
    /// Returns the words that replace the first word of the bot's command, such as `python3 bot.py`
    /// for `bot.py`. Compiles the bot first if its language needs that.
    pub fn head_of_command(&self, job: &mut Job, recipe: &mut BotRecipe) -> Result<Vec<String>> {
        let Some(first) = recipe.command.first().cloned() else {
            return Err(unfit!("the bot's command is empty"));
        };
        let file = file_to_run(&recipe.dir.join(&first));
        if !file.is_file() {
            if first.contains(is_separator) || Language::of(&file).is_some() {
                return Err(unfit!("{} does not exist", file.display()));
            }
            let program = self.runner(recipe, || installation::find(&first))?;
            let is_node = stem_of(&program) == "node";
            let mut head = match self.confinement.is_some() && !recipe.layout.is_users_own() {
                // A submission's `bot.toml` must not make a program of its choice visible in the
                // sandbox, so the name is left for the sandbox's own `PATH` to resolve.
                true => vec![first],
                false => vec![self.admit(job, &program)?],
            };
            if is_node {
                head.extend(self.node_flags(job)?);
            }
            return Ok(head);
        }
        let path = text_of(&file);
        if recipe.layout == Layout::Folder && !self.may_take(recipe, &file) {
            return Ok(vec![path]);
        }
        Ok(match Language::of(&file) {
            Some(Language::Python) => {
                vec![self.admit(job, &self.runner(recipe, installation::python)?)?, path]
            }
            Some(Language::JavaScript) => {
                let node = self.admit(job, &self.runner(recipe, || installation::find("node"))?)?;
                [vec![node], self.node_flags(job)?, vec![path]].concat()
            }
            Some(Language::Jar) => [self.java(job)?, vec!["-jar".into(), path]].concat(),
            Some(language) if language.is_compiled() => {
                self.compile(job, language, &file, recipe)?
            }
            _ if is_shell_script_with_crlf(&file) => {
                return Err(unfit!(
                    "{} has Windows line ends (CRLF), which a shell cannot read. Save it with LF \
                     line ends",
                    name_of(&file)
                ));
            }
            language => match interpreter_line(&file) {
                Some(words) => [installation::interpreter(words)?, vec![path]].concat(),
                None if language == Some(Language::Shell) => {
                    [installation::interpreter(vec!["/bin/sh".into()])?, vec![path]].concat()
                }
                None if is_executable(&file) && recipe.layout.is_users_own() => {
                    vec![self.admit(job, &file)?]
                }
                None if is_executable(&file) => vec![path],
                None => return Err(not_runnable(&file)),
            },
        })
    }

    /// Returns the interpreter or other program from `PATH` that runs the bot. A resumed run keeps
    /// the program that it began with, and otherwise `find` is called.
    fn runner(
        &self,
        recipe: &mut BotRecipe,
        find: impl FnOnce() -> Result<PathBuf>,
    ) -> Result<PathBuf> {
        let runner =
            recipe.runner.take().filter(|earlier| earlier.is_file()).map_or_else(find, Ok)?;
        Ok(recipe.runner.insert(runner).clone())
    }
}

fn not_runnable(file: &Path) -> anyhow::Error {
    let name = name_of(file);
    if let Some(meant) =
        name.strip_suffix(".txt").filter(|meant| Language::of(Path::new(meant)).is_some())
    {
        return unfit!("{name} was saved as a text file. Rename it to {meant}");
    }
    let fix = if cfg!(windows) { "Give" } else { "Run chmod +x on it, or give" };
    unfit!(
        "{name} is not executable, has no #! line, and does not have a known extension ({}). \
         {fix} a command line such as \"ruby {name}\"",
        Language::LISTED
    )
}
