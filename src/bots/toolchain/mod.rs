//! Turns a bot's files into something that can be launched: lists, copies, builds and sandboxes them.

mod c_family;
pub mod cache;
mod codingame;
mod compile;
mod confinement;
mod contents;
mod copies;
mod data;
mod full_disk;
pub mod imports;
mod in_place;
mod installation;
mod java;
mod language;
mod recipe;
mod seal;
mod snapshot;
mod sources;
mod start;
mod tree;

use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result};
use bytesize::ByteSize;

pub use confinement::Confinement;
pub use in_place::WatchedSources;
pub use installation::{file_to_run, missing_tool};
pub use language::{Language, is_program};
pub use recipe::{Layout, Program, Recipe};
pub use snapshot::{SNAPSHOTS, copy_snapshots};
pub use tree::{Digests, digest_of};

use crate::base::files::{name_of, stem_of};
use crate::bots::roster::Protocol;
use crate::process::{Launch, batch};
use copies::WorkingCopy;
use tree::Limit;

const BUILD_TIME: Duration = Duration::from_secs(600);
const LARGEST_SANDBOXED_BUILD: Limit = Limit { files: 100_000, bytes: ByteSize::mib(256) };

/// Why a bot cannot be run. It is the bot's failure, not the referee's; the first line sums it up.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
struct Unfit(String);

macro_rules! unfit {
    ($($message:tt)*) => { anyhow::Error::new($crate::bots::toolchain::Unfit(format!($($message)*))) };
}
use unfit;

/// Parts the bot's own failure, with its reason, from the referee's or the machine's.
pub fn or_reason<T>(outcome: Result<T>) -> Result<Result<T, String>> {
    outcome.map(Ok).or_else(|error| error.downcast().map(|Unfit(reason)| Err(reason)))
}

/// Prepares one bot.
pub struct Toolchain<'a> {
    pub confinement: Option<&'a Confinement>,
    /// Where snapshots are kept. Without one, they go in the cache.
    pub run_folder: Option<&'a Path>,
    pub protocol: Protocol,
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
    /// How to launch `program`. Notes in it which interpreter was chosen.
    pub fn prepare(&self, program: &mut Program) -> Result<Launch> {
        match program {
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
        }
    }

    fn prepare_recipe(&self, original: &mut Recipe) -> Result<Launch> {
        // A run that is killed cannot say what the bot wrote.
        original.data.clear();
        let (copy, mut recipe) = self.lay_out(original)?;
        let mut readable: Vec<_> = copy.iter().map(|copy| copy.folder.clone()).collect();
        if original.snapshot.is_none() && recipe.layout.is_users_own() {
            readable.extend(self.visible_files(original)?);
        }
        if matches!(recipe.layout, Layout::Folder | Layout::Workspace) {
            readable.push(recipe.dir.clone());
        }
        let launch = Launch { env: recipe.env.clone(), ..Launch::new(Vec::new(), &recipe.dir) };
        let mut job = Job { launch, readable };

        let is_built =
            original.snapshot.is_some() && copy.as_ref().is_some_and(|copy| copy.is_ready);
        if let Some(build) = recipe.build.clone().filter(|_| !is_built) {
            (self.on_build)();
            let writable = copy.as_ref().map_or(&recipe.dir, |copy| &copy.folder);
            self.run_tool(&job, build, Some(writable))
                .map_err(|error| explain(error, "its build command"))?;
        }
        if let Some(copy) = copy.filter(|_| !is_built) {
            copy.seal()?;
        }
        let head = self.head_of_command(&mut job, &mut recipe);
        original.runner = recipe.runner;
        job.launch.argv = [&head?, &recipe.command[1..]].concat();
        // A Python bot that forgets to flush would otherwise never be heard.
        job.launch.env.entry("PYTHONUNBUFFERED".into()).or_insert("1".into());
        Ok(self.confine(&job, None))
    }

    /// The copy that the bot runs from, if it needs one, and its recipe where it runs.
    fn lay_out(&self, recipe: &Recipe) -> Result<(Option<WorkingCopy>, Recipe)> {
        let (copy, placed) = match &recipe.snapshot {
            Some(snapshot) => self.check_out(recipe, snapshot)?,
            None if recipe.command.is_empty() || !recipe.dir.is_dir() => {
                let dir = recipe.dir.display();
                return Err(unfit!("its command is empty, or its folder {dir} is gone"));
            }
            None if recipe.layout == Layout::Loose => private_copy(recipe)?,
            // A sandboxed build may not write to the user's files.
            None => match (self.confinement, &recipe.build) {
                (Some(confinement), Some(_)) => copy_to_build_in(recipe, confinement.hidden())?,
                _ => return Ok((None, recipe.clone())),
            },
        };
        Ok((Some(copy), placed))
    }

    /// Runs a compiler or a build to its end, and gives its stdout.
    fn run_tool(&self, job: &Job, argv: Vec<String>, writable: Option<&Path>) -> Result<String> {
        let step =
            Job { launch: Launch { argv, ..job.launch.clone() }, readable: job.readable.clone() };
        let account = match batch::run(&self.confine(&step, writable), BUILD_TIME)? {
            Ok(output) => return Ok(output),
            Err(account) => account,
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

    fn confine(&self, job: &Job, writable: Option<&Path>) -> Launch {
        match self.confinement {
            Some(confinement) => confinement.confine(&job.launch, &job.readable, writable),
            None => job.launch.clone(),
        }
    }

    /// Nothing outside its folder is looked at on a sandboxed bot's word.
    fn may_take(&self, recipe: &Recipe, path: &Path) -> bool {
        self.confinement.is_none()
            || recipe.layout.is_users_own()
            || dunce::canonicalize(path).is_ok_and(|real| real.starts_with(&recipe.dir))
    }

    /// Nor is a link followed out of `folder`.
    fn may_follow(&self, folder: &Path, path: &Path) -> bool {
        self.confinement.is_none()
            || !path.is_symlink()
            || dunce::canonicalize(path).is_ok_and(|real| real.starts_with(folder))
    }
}

/// A copy of a loose file, with no neighbours to import by accident.
fn private_copy(recipe: &Recipe) -> Result<(WorkingCopy, Recipe)> {
    let file = recipe.dir.join(&recipe.command[0]);
    let name = match Language::of(&file) {
        // No module can have this name, so `random.py` does not import itself.
        Some(Language::Python) => format!("{}.bot.py", stem_of(&file)),
        _ => name_of(&file),
    };
    let copy = WorkingCopy::open(&format!("copy {file:?} {}", cache::digest(&file)?))?;
    if !copy.is_ready {
        copy.add(&file, &name, false)?;
    }
    let mut placed = Recipe { dir: copy.folder.clone(), ..recipe.clone() };
    placed.command[0] = name;
    Ok((copy, placed))
}

/// Links and `hidden` folders are left out.
fn copy_to_build_in(recipe: &Recipe, hidden: &[PathBuf]) -> Result<(WorkingCopy, Recipe)> {
    let is_hidden = |path: &Path| path.is_dir() && hidden.iter().any(|other| other == path);
    let is_kept = |path: &Path| !path.is_symlink() && !is_hidden(path);
    let paths = tree::walk(&recipe.dir, LARGEST_SANDBOXED_BUILD, is_kept)?;
    let digest = tree::digest_under(&recipe.dir, &paths)?;
    let copy = WorkingCopy::open(&format!("tree {:?} {:?} {digest}", recipe.dir, recipe.build))?;
    if !copy.is_ready {
        let named: Vec<PathBuf> = recipe.named_files().collect();
        for path in &paths {
            copy.add(path, &tree::name_under(&recipe.dir, path), named.contains(path))?;
        }
    }
    let placed = Recipe { dir: copy.folder.clone(), ..recipe.clone() };
    Ok((copy, placed))
}

/// Says which step an [`Unfit`] account is about.
fn explain(error: anyhow::Error, step: &str) -> anyhow::Error {
    error.downcast().map_or_else(|other| other, |Unfit(account)| unfit!("{step} {account}"))
}

fn text_of(path: &Path) -> String {
    path.to_string_lossy().into_owned()
}
