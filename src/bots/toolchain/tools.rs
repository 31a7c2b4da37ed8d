//! Runs compilers and builds for one bot, in its sandbox if it has one.

use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::Result;

use super::confinement::Confinement;
use super::{full_disk, installation};
use crate::base::files::text_of;
use crate::bots::conditions::Conditions;
use crate::bots::language::Language;
use crate::bots::protocol::Protocol;
use crate::bots::recipe::BotRecipe;
use crate::bots::unfit::unfit;
use crate::process::{Launch, batch, sees_every_open};

const BUILD_TIME: Duration = Duration::from_secs(600);

/// The tools and settings with which one bot is built and started.
pub struct Toolchain<'a> {
    pub confinement: Option<&'a Confinement>,
    /// The run's folder, in which snapshots are stored. If there is none, snapshots go in the
    /// cache.
    pub run_folder: Option<&'a Path>,
    pub protocol: Protocol,
    pub conditions: &'a Conditions,
    /// A callback that is called before a slow step, such as compiling, so that the user can be
    /// told.
    pub on_build: &'a dyn Fn(),
}

/// A command that is still being put together, with the paths that it must be able to read in a
/// sandbox.
pub struct Job {
    pub launch: Launch,
    /// The files and folders that the sandbox must let the command read.
    pub readable: Vec<PathBuf>,
}

impl Job {
    /// Creates an empty command that will run in the working folder of `recipe`, with its
    /// environment variables.
    pub fn new(recipe: &BotRecipe, readable: Vec<PathBuf>) -> Job {
        Job {
            launch: Launch { env: recipe.env.clone(), ..Launch::new(Vec::new(), &recipe.dir) },
            readable,
        }
    }

    /// Returns the source file `unit` as a compiler argument. A relative path keeps the compiler's
    /// messages short, and a leading `./` stops the name from being read as a flag.
    pub fn argument(&self, unit: &Path) -> String {
        text_of(&Path::new(".").join(unit.strip_prefix(&self.launch.dir).unwrap_or(unit)))
    }
}

impl Toolchain<'_> {
    /// Returns whether the referee will see which files the bot opens. A sandboxed bot is not
    /// watched, since it can open only the files that it is given.
    pub fn observes(&self, recipe: &BotRecipe) -> bool {
        self.confinement.is_none() && (sees_every_open() || recipe.python().is_some())
    }

    /// Runs a compiler or a build command until it exits, and returns its stdout.
    pub fn run_tool(
        &self,
        job: &Job,
        argv: Vec<String>,
        writable: Option<&Path>,
    ) -> Result<String> {
        let step =
            Job { launch: Launch { argv, ..job.launch.clone() }, readable: job.readable.clone() };
        let account = match batch::run(&self.confine(&step, writable), BUILD_TIME)? {
            Ok(output) => return Ok(output),
            Err(failure) => failure.to_string(),
        };
        if let Some(writable) = writable {
            full_disk::check_room(writable, &account)?;
            // The system's temporary folder is checked only without a sandbox, since a sandbox has
            // its own.
            if self.confinement.is_none() {
                full_disk::check_room(&std::env::temp_dir(), &account)?;
            }
        }
        Err(unfit!("{account}"))
    }

    pub fn confine(&self, job: &Job, writable: Option<&Path>) -> Launch {
        match self.confinement {
            Some(confinement) => confinement.confine(&job.launch, &job.readable, writable),
            None => job.launch.clone(),
        }
    }

    /// Returns whether the referee may read `path` for this bot. The author of a sandboxed
    /// submission may name only files inside the submission's folder.
    pub fn may_take(&self, recipe: &BotRecipe, path: &Path) -> bool {
        self.confinement.is_none()
            || recipe.layout.is_users_own()
            || dunce::canonicalize(path).is_ok_and(|real| real.starts_with(&recipe.dir))
    }

    /// Returns whether the referee may follow `path` while it lists `folder`. For a sandboxed bot,
    /// a link that leads out of `folder` is not followed.
    pub fn may_follow(&self, folder: &Path, path: &Path) -> bool {
        self.confinement.is_none()
            || !path.is_symlink()
            || dunce::canonicalize(path).is_ok_and(|real| real.starts_with(folder))
    }

    /// Lets a sandboxed command read the installation of `program`, which the user chose, and
    /// returns the path by which to run the program.
    pub fn admit(&self, job: &mut Job, program: &Path) -> Result<String> {
        if self.confinement.is_none() {
            return Ok(text_of(program));
        }
        let installation = installation::Installation::of(program)?;
        job.readable.extend(installation.parts);
        Ok(text_of(&installation.program))
    }

    /// Returns the command that runs the compiler for `language`, with its flags.
    pub fn compiler(&self, job: &mut Job, language: Language) -> Result<Vec<String>> {
        let (compiler, flags): (&str, &[&str]) = match language {
            Language::C => ("cc", &["-O2", "-pthread"]),
            Language::Cpp if self.is_codingame() => ("c++", &["-O2", "-pthread", "-std=gnu++2a"]),
            Language::Cpp => ("c++", &["-O2", "-pthread", "-std=c++20"]),
            Language::Rust => ("rustc", &["-O", "--edition=2021", "--crate-name=bot"]),
            Language::Java => ("javac", &["-encoding", "UTF-8", "-proc:none", "-Xprefer:source"]),
            Language::Python | Language::JavaScript | Language::Jar | Language::Shell => {
                anyhow::bail!("{language:?} has no compiler")
            }
        };
        let compiler = self.admit(job, &installation::find(compiler)?)?;
        Ok([compiler].into_iter().chain(flags.iter().map(|&flag| flag.to_owned())).collect())
    }

    pub fn is_codingame(&self) -> bool {
        self.protocol == Protocol::Codingame
    }
}
