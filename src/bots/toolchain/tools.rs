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
use crate::bots::recipe::Recipe;
use crate::bots::unfit::unfit;
use crate::process::{Launch, batch, sees_every_open};

const BUILD_TIME: Duration = Duration::from_secs(600);

/// Prepares one bot.
pub struct Toolchain<'a> {
    pub confinement: Option<&'a Confinement>,
    /// Where snapshots are kept. Without one, they go in the cache.
    pub run_folder: Option<&'a Path>,
    pub protocol: Protocol,
    pub conditions: &'a Conditions,
    /// Called before anything slow.
    pub on_build: &'a dyn Fn(),
}

/// A command that is being put together.
pub struct Job {
    pub launch: Launch,
    /// What a sandbox must let it read.
    pub readable: Vec<PathBuf>,
}

impl Job {
    /// For a program that runs in `recipe`'s folder, with its variables.
    pub fn new(recipe: &Recipe, readable: Vec<PathBuf>) -> Job {
        Job {
            launch: Launch { env: recipe.env.clone(), ..Launch::new(Vec::new(), &recipe.dir) },
            readable,
        }
    }

    /// A relative name keeps a compiler's messages short; `./` keeps it from being taken for a flag.
    pub fn argument(&self, unit: &Path) -> String {
        text_of(&Path::new(".").join(unit.strip_prefix(&self.launch.dir).unwrap_or(unit)))
    }
}

impl Toolchain<'_> {
    /// Whether the files that the bot opens will be seen. A sandboxed bot can open only what it is shown.
    pub fn observes(&self, recipe: &Recipe) -> bool {
        self.confinement.is_none() && (sees_every_open() || recipe.python().is_some())
    }

    /// Runs a compiler or a build to its end, and gives its stdout.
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
            // A sandbox has a temporary folder of its own.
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

    /// Whether `path` may be looked at. A sandboxed bot's author can name only what is in its folder.
    pub fn may_take(&self, recipe: &Recipe, path: &Path) -> bool {
        self.confinement.is_none()
            || recipe.layout.is_users_own()
            || dunce::canonicalize(path).is_ok_and(|real| real.starts_with(&recipe.dir))
    }

    /// Whether `path` may be looked at. For a sandboxed bot, a link that leads out of `folder` may not.
    pub fn may_follow(&self, folder: &Path, path: &Path) -> bool {
        self.confinement.is_none()
            || !path.is_symlink()
            || dunce::canonicalize(path).is_ok_and(|real| real.starts_with(folder))
    }

    /// Lets a sandboxed job use a program of the user's, and gives the path to call it by.
    pub fn admit(&self, job: &mut Job, program: &Path) -> Result<String> {
        if self.confinement.is_none() {
            return Ok(text_of(program));
        }
        let installation = installation::Installation::of(program)?;
        job.readable.extend(installation.parts);
        Ok(text_of(&installation.program))
    }

    /// The compiler and its flags.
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
