//! Runs compilers and builds for one bot, inside the sandbox if the bot is sandboxed.

use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::Result;

use super::run_sandbox::SharedSandboxSettings;
use super::{full_disk, installation};
use crate::base::files::path_to_string;
use crate::bots::conditions::GameConditions;
use crate::bots::language::Language;
use crate::bots::protocol::Protocol;
use crate::bots::recipe::BotRecipe;
use crate::bots::setup_error::bot_setup_error;
use crate::process::{LaunchSpec, is_file_tracing_supported, run_to_completion};

const BUILD_TIMEOUT: Duration = Duration::from_secs(600);

/// The tools and settings with which one bot is built and started.
pub struct Toolchain<'a> {
    pub sandbox: Option<&'a SharedSandboxSettings>,
    /// The run's folder, in which snapshots are stored. If there is no run folder, snapshots go in
    /// the cache.
    pub run_folder: Option<&'a Path>,
    pub protocol: Protocol,
    pub conditions: &'a GameConditions,
    /// A callback that is called before a slow step, such as compiling, so that the user can be
    /// told.
    pub on_build: &'a dyn Fn(),
}

/// A command that is still being put together, with the paths that it must be able to read in a
/// sandbox.
pub struct CommandWithReadablePaths {
    pub launch: LaunchSpec,
    /// The files and folders that the sandbox must let the command read.
    pub readable_paths: Vec<PathBuf>,
}

impl CommandWithReadablePaths {
    /// Creates an empty command that will run in the working folder of `recipe`, with its
    /// environment variables.
    pub fn new(recipe: &BotRecipe, readable_paths: Vec<PathBuf>) -> CommandWithReadablePaths {
        CommandWithReadablePaths {
            launch: LaunchSpec {
                env: recipe.env.clone(),
                ..LaunchSpec::new(Vec::new(), &recipe.dir)
            },
            readable_paths,
        }
    }

    /// Returns the source file `unit` as a compiler argument. A relative path keeps the compiler's
    /// messages short, and a leading `./` stops the name from being read as a flag.
    pub fn source_file_argument(&self, unit: &Path) -> String {
        path_to_string(&Path::new(".").join(unit.strip_prefix(&self.launch.dir).unwrap_or(unit)))
    }
}

impl Toolchain<'_> {
    /// Returns whether the referee will see which files the bot opens. A sandboxed bot is not
    /// watched, since it can open only the files that it is given.
    pub fn can_see_files_opened_by_bot(&self, recipe: &BotRecipe) -> bool {
        self.sandbox.is_none()
            && (is_file_tracing_supported() || recipe.python_interpreter().is_some())
    }

    /// Runs a compiler or a build command until it exits, and returns its stdout.
    pub fn run_tool(
        &self,
        job: &CommandWithReadablePaths,
        argv: Vec<String>,
        writable: Option<&Path>,
    ) -> Result<String> {
        let step = CommandWithReadablePaths {
            launch: LaunchSpec { argv, ..job.launch.clone() },
            readable_paths: job.readable_paths.clone(),
        };
        let failure_text = match run_to_completion::run_to_completion(
            &self.sandboxed_launch(&step, writable),
            BUILD_TIMEOUT,
        )? {
            Ok(output) => return Ok(output),
            Err(failure) => failure.to_string(),
        };
        if let Some(writable) = writable {
            full_disk::check_free_space(writable, &failure_text)?;
            // The build may also have failed because the system's temporary folder is full. A
            // sandboxed build has its own temporary folder, so it needs no such check.
            if self.sandbox.is_none() {
                full_disk::check_free_space(&std::env::temp_dir(), &failure_text)?;
            }
        }
        Err(bot_setup_error!("{failure_text}"))
    }

    pub fn sandboxed_launch(
        &self,
        job: &CommandWithReadablePaths,
        writable: Option<&Path>,
    ) -> LaunchSpec {
        match self.sandbox {
            Some(confinement) => {
                confinement.sandboxed_launch(&job.launch, &job.readable_paths, writable)
            }
            None => job.launch.clone(),
        }
    }

    /// Returns whether the referee may read `path` for this bot. The author of a sandboxed
    /// submission may name only files inside the submission's folder.
    pub fn may_read_path(&self, recipe: &BotRecipe, path: &Path) -> bool {
        self.sandbox.is_none()
            || recipe.layout.is_command_from_user()
            || dunce::canonicalize(path).is_ok_and(|real| real.starts_with(&recipe.dir))
    }

    /// Returns whether the referee may follow `path` while it lists `folder`. For a sandboxed bot,
    /// a link that leads out of `folder` is not followed.
    pub fn may_follow_symlink(&self, folder: &Path, path: &Path) -> bool {
        self.sandbox.is_none()
            || !path.is_symlink()
            || dunce::canonicalize(path).is_ok_and(|real| real.starts_with(folder))
    }

    /// Lets a sandboxed command read the installation of `program`, which the user chose, and
    /// returns the path by which to run the program.
    pub fn allow_tool_in_sandbox(
        &self,
        job: &mut CommandWithReadablePaths,
        program: &Path,
    ) -> Result<String> {
        if self.sandbox.is_none() {
            return Ok(path_to_string(program));
        }
        let installation = installation::InstalledTool::locate_cached(program)?;
        job.readable_paths.extend(installation.required_paths);
        Ok(path_to_string(&installation.program))
    }

    /// Returns the command that runs the compiler for `language`, with its flags.
    pub fn compiler_command(
        &self,
        job: &mut CommandWithReadablePaths,
        language: Language,
    ) -> Result<Vec<String>> {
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
        let compiler = self.allow_tool_in_sandbox(job, &installation::find_on_path(compiler)?)?;
        Ok([compiler].into_iter().chain(flags.iter().map(|&flag| flag.to_owned())).collect())
    }

    pub fn is_codingame(&self) -> bool {
        self.protocol == Protocol::Codingame
    }
}
