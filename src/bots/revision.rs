//! A bot as it is in a git commit: `mine.c@HEAD`.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, SystemTime};

use anyhow::{Context, Result, anyhow};
use serde::{Deserialize, Serialize};

use super::cache;
use crate::base::error::{bad_input, refuse};
use crate::base::files::{cannot_write, folder_of, rebased};
use crate::base::text::printable;

/// How git lists a submodule.
const SUBMODULE_MODE: &str = "160000";

/// A commit of a git repository.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Revision {
    /// As the user wrote it.
    pub name: String,
    pub commit: String,
    pub repository: PathBuf,
}

impl Revision {
    /// Looks `name` up in the repository that holds the absolute `path`, or once did.
    pub fn find(path: &Path, name: &str) -> Result<Revision> {
        let shown = printable(name);
        let folder = path.ancestors().find(|folder| folder.is_dir()).unwrap_or(path);
        let repository = match run(git(folder).args(["rev-parse", "--show-toplevel"]))? {
            Ok(top) => dunce::canonicalize(top.trim_end_matches(['\r', '\n']))?,
            Err(GitComplaint(complaint)) if complaint.contains("safe.directory") => refuse!(
                "git does not trust the repository of {}, which belongs to another user. If you do, run: {}",
                printable(&path.to_string_lossy()),
                complaint.rfind("git config").map_or(&*complaint, |start| &complaint[start..])
            ),
            Err(complaint) => refuse!(
                "{} is not in a git repository, so it has no revision `{shown}` ({complaint}). Commit it first, or drop @{shown}.",
                printable(&path.to_string_lossy())
            ),
        };
        let lookup = ["rev-parse", "--verify", "--quiet", &format!("{name}^{{commit}}")];
        match run(git(&repository).args(lookup))? {
            Ok(commit) if !name.starts_with(['-', '^']) => {
                Ok(Revision { name: name.to_owned(), commit: commit.trim().to_owned(), repository })
            }
            _ => refuse!(
                "the repository {} has no revision `{shown}`. Name a commit, a branch or a tag that `git log --all` shows.",
                repository.display()
            ),
        }
    }

    /// A folder in the cache that holds the commit's whole tree.
    pub fn export(&self) -> Result<PathBuf> {
        // Only the submodules that are checked out are in it.
        let submodules = match self.repository.join(".gitmodules").exists() {
            true => run(git(&self.repository).args(["submodule", "status", "--recursive"]))?.ok(),
            false => None,
        };
        let key = format!("tree of {} {submodules:?}", self.commit);
        cache::entry(&key, |folder| export(&self.repository, &self.commit, folder))
    }

    /// Where `path` of the work tree lies in the exported `tree`. Any other path stays.
    pub fn in_tree(&self, tree: &Path, path: &Path) -> PathBuf {
        rebased(path, &self.repository, tree)
    }

    pub fn in_work_tree(&self, tree: &Path, path: &Path) -> PathBuf {
        rebased(path, tree, &self.repository)
    }

    /// Makes `folder` a checkout of the commit, for a build that asks git about it. Without
    /// `may_share`, it learns the commit's name and nothing else of the repository.
    pub fn give_history(&self, folder: &Path, may_share: bool) -> Result<()> {
        let history = folder.join(".git");
        let mut clone = git(folder);
        clone.args(["clone", "--quiet", "--bare", "--shared"]).args([&self.repository, &history]);
        let is_cloned = may_share && matches!(run(&mut clone), Ok(Ok(_)));
        let made =
            ["objects", "refs"].iter().try_for_each(|part| fs::create_dir_all(history.join(part)));
        made.and_then(|()| fs::write(history.join("HEAD"), format!("{}\n", self.commit)))
            .with_context(|| cannot_write(&history))?;
        if is_cloned {
            // The build reports whatever it then misses.
            let _ = run(git(folder).args(["config", "core.bare", "false"]))?;
            let _ = run(git(folder).args(["read-tree", "HEAD"]))?;
        }
        Ok(())
    }

    /// Lists the files and folders that git ignores, in the work tree and in its submodules.
    pub fn ignored_paths(&self) -> Result<Vec<PathBuf>> {
        let mut repositories = vec![self.repository.clone()];
        if self.repository.join(".gitmodules").exists() {
            let list = ["submodule", "foreach", "--quiet", "--recursive", "echo \"$displaypath\""];
            let names = run(git(&self.repository).args(list))?.unwrap_or_default();
            repositories.extend(names.lines().map(|name| self.repository.join(name)));
        }
        let ignored = |it: &PathBuf| list_files(it, &["--others", "--ignored", "--directory"]);
        Ok(repositories.iter().map(ignored).collect::<Result<Vec<_>>>()?.concat())
    }

    /// Whether git ignores `path` of the work tree. Git is asked in its folder, which may be a submodule's.
    pub fn ignores(&self, path: &Path) -> bool {
        matches!(run(git(folder_of(path)).args(["check-ignore", "--quiet"]).arg(path)), Ok(Ok(_)))
    }

    /// Returns when `path` was last changed, in this commit or an earlier one.
    pub fn date_of(&self, path: &Path) -> Option<SystemTime> {
        let last_change = ["log", "-1", "--format=%ct", &self.commit, "--"];
        let seconds = run(git(&self.repository).args(last_change).arg(path)).ok()?.ok()?;
        Some(SystemTime::UNIX_EPOCH + Duration::from_secs(seconds.trim().parse().ok()?))
    }

    /// Enough of the commit's name for a person.
    pub fn short_commit(&self) -> String {
        self.commit.chars().take(10).collect()
    }
}

/// Lists the files of a work tree that git does not ignore. A submodule is listed as its folder.
pub fn unignored_files(repository: &Path) -> Result<Vec<PathBuf>> {
    list_files(repository, &["--cached", "--others"])
}

fn list_files(repository: &Path, which: &[&str]) -> Result<Vec<PathBuf>> {
    let names = run(git(repository).args(["ls-files", "-z", "--exclude-standard"]).args(which))?;
    let names = names.map_err(|why| anyhow!("git cannot list {}: {why}", repository.display()))?;
    Ok(names
        .split_terminator('\0')
        .map(|name| repository.iter().chain(Path::new(name)).collect())
        .collect())
}

/// Unlike `git archive`, this leaves nothing out. An index of its own keeps the user's untouched.
fn export(repository: &Path, commit: &str, folder: &Path) -> Result<()> {
    let scratch = cache::scratch()?;
    let step = |arguments: &[&str]| {
        let mut command = git(repository);
        command.env("GIT_INDEX_FILE", scratch.path().join("index"));
        command.args(["-c", "core.splitIndex=false", "-c", "core.sparseCheckout=false"]);
        // The files are wanted as they were committed, whatever line ends the user works with.
        command.args(["-c", "core.autocrlf=false", "-c", "core.eol=lf"]);
        run(command.args(arguments))?.map_err(|complaint| {
            anyhow!("git cannot copy {commit} out of {}: {complaint}", repository.display())
        })
    };
    step(&["read-tree", "--no-recurse-submodules", commit])?;
    step(&["checkout-index", "--all", &format!("--prefix={}/", folder.display())])?;
    for entry in step(&["ls-files", "--stage", "-z"])?.split('\0') {
        let (about, path) = entry.split_once('\t').unwrap_or_default();
        if let [SUBMODULE_MODE, commit, _] = about.split(' ').collect::<Vec<_>>()[..]
            && repository.join(path).join(".git").exists()
        {
            export(&repository.join(path), commit, &folder.join(path))
                .context("a submodule lacks a commit; `git submodule update` fetches it")?;
        }
    }
    Ok(())
}

fn git(folder: &Path) -> Command {
    let mut command = Command::new("git");
    command.arg("-C").arg(folder).stdin(Stdio::null());
    // A hook is given these, for its own repository and folder.
    for variable in ["GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE"] {
        command.env_remove(variable);
    }
    command
}

/// What git wrote to stderr when it failed, in one line.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
struct GitComplaint(String);

/// Runs git, and returns its stdout.
fn run(git: &mut Command) -> Result<Result<String, GitComplaint>> {
    let output = git.output().map_err(|error| {
        bad_input!("a bot at a revision needs git, which cannot be run: {error}. Install git.")
    })?;
    let complaint = String::from_utf8_lossy(&output.stderr);
    Ok(match output.status.success() {
        true => Ok(String::from_utf8_lossy(&output.stdout).into_owned()),
        false => {
            Err(GitComplaint(printable(&Vec::from_iter(complaint.split_whitespace()).join(" "))))
        }
    })
}
