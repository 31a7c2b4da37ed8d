//! Turns a bot's files into something that can be launched: finds interpreters, builds, and sandboxes.

mod cache;
mod compile;
mod confinement;
pub mod imports;
mod installation;
mod language;
mod recipe;

use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result};

pub use confinement::Confinement;
pub use language::{Language, is_program};
pub use recipe::{Digests, Layout, Program, Recipe};

use crate::base::files::name_of;
use crate::process::{Launch, batch};
use language::{interpreter_line, is_executable, is_shell_script_with_crlf};

const BUILD_TIME: Duration = Duration::from_secs(600);

/// Why a bot cannot be run. It is the bot's failure, not the referee's; the first line sums it up.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
struct Unfit(String);

macro_rules! unfit {
    ($($message:tt)*) => { anyhow::Error::new($crate::bots::toolchain::Unfit(format!($($message)*))) };
}
use unfit;

/// Prepares one bot.
pub struct Toolchain<'a> {
    pub confinement: Option<&'a Confinement>,
    /// Called before anything slow.
    pub on_build: &'a dyn Fn(),
}

/// A recipe on its way to a launch.
struct Job {
    launch: Launch,
    /// What a sandbox must let it read.
    readable: Vec<PathBuf>,
}

impl Toolchain<'_> {
    /// How to launch `program`, or why it cannot be. Notes in it which interpreter was chosen.
    pub fn prepare(&self, program: &mut Program) -> Result<Result<Launch, String>> {
        let prepared = match program {
            Program::Builtin(builtin) => {
                let referee =
                    std::env::current_exe().context("cannot find the referee's own program")?;
                Ok(Launch::new(
                    vec![text_of(&referee), "builtin".into(), builtin.to_string()],
                    Path::new("/"),
                ))
            }
            Program::Files(recipe) => self.prepare_recipe(recipe),
            Program::Unusable(reason) => Err(unfit!("{reason}")),
        };
        prepared.map(Ok).or_else(|error| error.downcast().map(|Unfit(reason)| Err(reason)))
    }

    fn prepare_recipe(&self, recipe: &mut Recipe) -> Result<Launch> {
        let mut job = self.lay_out(recipe)?;
        if let Some(build) = &recipe.build {
            let writable = job.launch.dir.clone();
            self.build(&job, build.clone(), &writable)
                .map_err(|error| explain(error, "its build command"))?;
        }
        let arguments = job.launch.argv.split_off(1);
        job.launch.argv = self.head_of_command(&mut job, recipe)?;
        job.launch.argv.extend(arguments);
        // A Python bot that forgets to flush would otherwise never be heard.
        job.launch.env.entry("PYTHONUNBUFFERED".into()).or_insert("1".into());
        Ok(self.confine(&job, None))
    }

    /// Decides which folder the bot runs in, copying its files there if need be.
    fn lay_out(&self, recipe: &Recipe) -> Result<Job> {
        if recipe.command.is_empty() || !recipe.dir.is_dir() {
            return Err(unfit!(
                "its command is empty, or its folder {} is gone",
                recipe.dir.display()
            ));
        }
        let mut launch =
            Launch { env: recipe.env.clone(), ..Launch::new(recipe.command.clone(), &recipe.dir) };
        if recipe.layout == Layout::Loose {
            let copy = cache::private_copy(&recipe.dir.join(&recipe.command[0]))?;
            launch.argv[0] = name_of(&copy);
            launch.dir = crate::base::files::folder_of(&copy).to_owned();
        } else if let (Some(confinement), Some(_)) = (self.confinement, &recipe.build) {
            // A sandboxed build may not write to the user's files.
            launch.dir = cache::scratch_copy(&recipe.dir, confinement.hidden())?;
        }
        let visible = || {
            self.confinement
                .map(|confinement| recipe.visible_files(confinement.hidden()))
                .unwrap_or_default()
        };
        let readable = match recipe.layout {
            Layout::Loose | Layout::Folder => vec![launch.dir.clone()],
            Layout::Workspace => visible().into_iter().chain([launch.dir.clone()]).collect(),
            Layout::Named => visible(),
        };
        Ok(Job { launch, readable })
    }

    /// The words that stand for the command's first word: `python3 bot.py` for `bot.py`, say.
    fn head_of_command(&self, job: &mut Job, recipe: &mut Recipe) -> Result<Vec<String>> {
        let first = job.launch.argv[0].clone();
        let file = job.launch.dir.join(&first);
        if !file.is_file() {
            if first.contains('/') || Language::of(&file).is_some() {
                return Err(unfit!("{} does not exist", file.display()));
            }
            return Ok(vec![self.runner(job, recipe, || installation::find(&first))?]);
        }
        if self.confinement.is_some()
            && recipe.layout == Layout::Folder
            && !file.canonicalize()?.starts_with(&job.launch.dir)
        {
            // Nothing outside its folder is looked at on a sandboxed bot's word.
            return Ok(vec![text_of(&file)]);
        }
        let path = text_of(&file);
        Ok(match Language::of(&file) {
            Some(Language::Python) => vec![self.runner(job, recipe, installation::python)?, path],
            Some(Language::JavaScript) => {
                vec![self.runner(job, recipe, || installation::find("node"))?, path]
            }
            Some(Language::Jar) => [self.java(job)?, vec!["-jar".into(), path]].concat(),
            Some(language @ (Language::C | Language::Cpp | Language::Rust | Language::Java)) => {
                self.compile(job, language, &file, recipe.layout)?
            }
            _ if is_shell_script_with_crlf(&file) => {
                return Err(unfit!(
                    "{} has Windows line ends (CRLF), which a shell cannot read. Save it with LF line ends",
                    name_of(&file)
                ));
            }
            language => match interpreter_line(&file) {
                Some(interpreter) => [interpreter, vec![path]].concat(),
                None if language == Some(Language::Shell) => vec!["/bin/sh".into(), path],
                None if is_executable(&file) && recipe.layout.is_users_own() => {
                    vec![self.admit(job, &file)?]
                }
                None if is_executable(&file) => vec![path],
                None => {
                    let name = name_of(&file);
                    return Err(unfit!(
                        "{name} is not executable, has no #! line, and is in no language known by its extension ({}). \
                         Run chmod +x on it, or give a command line such as \"ruby {name}\"",
                        Language::LISTED
                    ));
                }
            },
        })
    }

    /// The program from `PATH` that runs the bot. A resumed run keeps the one that it began with.
    fn runner(
        &self,
        job: &mut Job,
        recipe: &mut Recipe,
        find: impl FnOnce() -> Result<PathBuf>,
    ) -> Result<String> {
        let runner =
            recipe.runner.take().filter(|earlier| earlier.is_file()).map_or_else(find, Ok)?;
        let runner = recipe.runner.insert(runner);
        if self.confinement.is_some()
            && !recipe.layout.is_users_own()
            && !job.launch.dir.join(&job.launch.argv[0]).is_file()
        {
            // A `bot.toml` must not open up a program of its choice; the sandbox's own PATH decides.
            return Ok(job.launch.argv[0].clone());
        }
        self.admit(job, runner)
    }

    /// Lets a sandboxed job use a program of the user's, and gives the path to call it by.
    fn admit(&self, job: &mut Job, program: &Path) -> Result<String> {
        let Some(confinement) = self.confinement else { return Ok(text_of(program)) };
        let installation = confinement.installation_of(program)?;
        job.readable.extend(installation.parts);
        Ok(text_of(&installation.program))
    }

    fn build(&self, job: &Job, argv: Vec<String>, writable: &Path) -> Result<()> {
        (self.on_build)();
        let step =
            Job { launch: Launch { argv, ..job.launch.clone() }, readable: job.readable.clone() };
        batch::run(&self.confine(&step, Some(writable)), BUILD_TIME)?
            .map(drop)
            .map_err(|account| unfit!("{account}"))
    }

    fn confine(&self, job: &Job, writable: Option<&Path>) -> Launch {
        match self.confinement {
            Some(confinement) => confinement.confine(&job.launch, &job.readable, writable),
            None => job.launch.clone(),
        }
    }
}

/// Says which step an [`Unfit`] account is about.
fn explain(error: anyhow::Error, step: &str) -> anyhow::Error {
    error.downcast().map_or_else(|other| other, |Unfit(account)| unfit!("{step} {account}"))
}

fn text_of(path: &Path) -> String {
    path.to_string_lossy().into_owned()
}
