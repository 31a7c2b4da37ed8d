//! Works out the command that starts a bot: an interpreter with the bot's file, a compiled program,
//! or the file itself.

use std::path::{Path, PathBuf, is_separator};

use anyhow::Result;

use super::installation;
use super::tools::{CommandWithReadablePaths, Toolchain};
use crate::base::files::{file_name_of, path_to_string, stem_of};
use crate::bots::language::{
    Language, is_shell_script_with_crlf, parse_shebang, with_executable_extension,
};
use crate::bots::recipe::{BotFileScope, BotRecipe};
use crate::bots::setup_error::bot_setup_error;
use crate::process::files::is_executable;

impl Toolchain<'_> {
    /// Returns the words that replace the first word of the bot's command, such as `python3 bot.py`
    /// for `bot.py`. Compiles the bot first if its language needs that.
    pub fn resolve_program_command(
        &self,
        job: &mut CommandWithReadablePaths,
        recipe: &mut BotRecipe,
    ) -> Result<Vec<String>> {
        let Some(first) = recipe.command.first().cloned() else {
            return Err(bot_setup_error!("the bot's command is empty"));
        };
        let file = with_executable_extension(&recipe.dir.join(&first));
        if !file.is_file() {
            if first.contains(is_separator) || Language::from_extension(&file).is_some() {
                return Err(bot_setup_error!("{} does not exist", file.display()));
            }
            let program =
                self.resolve_interpreter(recipe, || installation::find_on_path(&first))?;
            let is_node = stem_of(&program) == "node";
            let mut head = match self.sandbox.is_some() && !recipe.layout.is_command_from_user() {
                // The interpreter from `PATH` is normally made readable in the sandbox. That is not
                // done for a student's command, because the student's `bot.toml` could name any
                // program. The name is left as it is, and is looked up on the sandbox's own `PATH`.
                true => vec![first],
                false => vec![self.allow_tool_in_sandbox(job, &program)?],
            };
            if is_node {
                head.extend(self.node_flags(job)?);
            }
            return Ok(head);
        }
        let path = path_to_string(&file);
        if recipe.layout == BotFileScope::Folder && !self.may_read_path(recipe, &file) {
            return Ok(vec![path]);
        }
        Ok(match Language::from_extension(&file) {
            Some(Language::Python) => {
                vec![
                    self.allow_tool_in_sandbox(
                        job,
                        &self.resolve_interpreter(recipe, installation::find_python)?,
                    )?,
                    path,
                ]
            }
            Some(Language::JavaScript) => {
                let node = self.allow_tool_in_sandbox(
                    job,
                    &self.resolve_interpreter(recipe, || installation::find_on_path("node"))?,
                )?;
                [vec![node], self.node_flags(job)?, vec![path]].concat()
            }
            Some(Language::Jar) => [self.jvm_command(job)?, vec!["-jar".into(), path]].concat(),
            Some(language) if language.is_compiled() => {
                self.compile(job, language, &file, recipe)?
            }
            _ if is_shell_script_with_crlf(&file) => {
                return Err(bot_setup_error!(
                    "{} has Windows line ends (CRLF), which a shell cannot read. Save it with LF \
                     line ends",
                    file_name_of(&file)
                ));
            }
            language => match parse_shebang(&file) {
                Some(words) => [installation::shebang_command(words)?, vec![path]].concat(),
                None if language == Some(Language::Shell) => {
                    [installation::shebang_command(vec!["/bin/sh".into()])?, vec![path]].concat()
                }
                None if is_executable(&file) && recipe.layout.is_command_from_user() => {
                    vec![self.allow_tool_in_sandbox(job, &file)?]
                }
                None if is_executable(&file) => vec![path],
                None => return Err(not_runnable_error(&file)),
            },
        })
    }

    /// Returns the interpreter or other program from `PATH` that runs the bot. A resumed run keeps
    /// the program that it began with, and otherwise `find` is called.
    fn resolve_interpreter(
        &self,
        recipe: &mut BotRecipe,
        find: impl FnOnce() -> Result<PathBuf>,
    ) -> Result<PathBuf> {
        let runner =
            recipe.runner.take().filter(|earlier| earlier.is_file()).map_or_else(find, Ok)?;
        Ok(recipe.runner.insert(runner).clone())
    }
}

fn not_runnable_error(file: &Path) -> anyhow::Error {
    let name = file_name_of(file);
    if let Some(meant) = name
        .strip_suffix(".txt")
        .filter(|meant| Language::from_extension(Path::new(meant)).is_some())
    {
        return bot_setup_error!("{name} was saved as a text file. Rename it to {meant}");
    }
    let fix = if cfg!(windows) {
        format!("Write the bot as the command that runs the file, such as \"ruby {name}\"")
    } else {
        format!(
            "Make the file executable with chmod +x, or write the bot as the command that runs \
             the file, such as \"ruby {name}\""
        )
    };
    bot_setup_error!(
        "{name} is not executable, has no #! line, and does not have a known extension ({}). \
         {fix}",
        Language::EXTENSION_LIST
    )
}
