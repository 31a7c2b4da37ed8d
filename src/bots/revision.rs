//! Uses git to find and export the commit for a bot that is written as `mine.c@HEAD`.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, SystemTime};

use anyhow::{Context, Result, anyhow};
use serde::{Deserialize, Serialize};

use super::cache;
use crate::base::error::{bad_input, refuse};
use crate::base::files::{cannot_write_message, parent_folder, rebase_path};
use crate::base::text::escape_control_characters;

/// The file mode by which `git ls-files --stage` marks a submodule.
const SUBMODULE_MODE: &str = "160000";

/// A commit of a git repository.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Revision {
    /// The revision as the user wrote it, such as `HEAD` or a branch's name.
    pub name: String,
    pub commit: String,
    pub repository: PathBuf,
}

impl Revision {
    /// Looks up the revision `name` in the git repository that contains the absolute `path`. The
    /// path itself need not exist any more.
    pub fn find(path: &Path, name: &str) -> Result<Revision> {
        let shown = escape_control_characters(name);
        let folder = path.ancestors().find(|folder| folder.is_dir()).unwrap_or(path);
        let repository = match run_git(git_command(folder).args(["rev-parse", "--show-toplevel"]))?
        {
            Ok(top) => dunce::canonicalize(top.trim_end_matches(['\r', '\n']))?,
            Err(GitErrorMessage(complaint)) if complaint.contains("safe.directory") => refuse!(
                "git does not trust the repository of {}, which belongs to another user. If you \
                 trust that repository, run: {}",
                escape_control_characters(&path.to_string_lossy()),
                complaint.rfind("git config").map_or(&*complaint, |start| &complaint[start..])
            ),
            Err(complaint) => refuse!(
                "{} is not in a git repository, so it has no revision `{shown}`. Commit it to a \
                 repository first, or remove @{shown} from the bot's name. Git says: {complaint}",
                escape_control_characters(&path.to_string_lossy())
            ),
        };
        let lookup = ["rev-parse", "--verify", "--quiet", &format!("{name}^{{commit}}")];
        match run_git(git_command(&repository).args(lookup))? {
            Ok(commit) if !name.starts_with(['-', '^']) => {
                Ok(Revision { name: name.to_owned(), commit: commit.trim().to_owned(), repository })
            }
            _ => refuse!(
                "the repository {} has no revision `{shown}`. Name a commit, a branch or a tag \
                 that `git log --all` shows.",
                repository.display()
            ),
        }
    }

    /// Exports all the commit's files to a folder in the cache, and returns that folder.
    pub fn export_files_to_cache(&self) -> Result<PathBuf> {
        // The export includes only submodules that are checked out, so their status is part of the
        // cache key.
        let submodules = match self.repository.join(".gitmodules").exists() {
            true => {
                run_git(git_command(&self.repository).args(["submodule", "status", "--recursive"]))?
                    .ok()
            }
            false => None,
        };
        let key = format!("tree of {} {submodules:?}", self.commit);
        cache::get_or_create_cache_folder(&key, |folder| {
            export_commit(&self.repository, &self.commit, folder)
        })
    }

    /// Converts a `path` in the git work tree to the matching path in the exported `tree`. A path
    /// outside the work tree is returned unchanged.
    pub fn path_in_exported_commit(&self, tree: &Path, path: &Path) -> PathBuf {
        rebase_path(path, &self.repository, tree)
    }

    /// Converts a `path` in the exported `tree` to the matching path in the git work tree.
    pub fn path_in_work_tree(&self, tree: &Path, path: &Path) -> PathBuf {
        rebase_path(path, tree, &self.repository)
    }

    /// Adds a `.git` folder to `folder`, so that a build can ask git which commit it is building.
    /// Unless `may_share` is set, the build sees only the commit's hash and none of the history.
    pub fn create_git_folder(&self, folder: &Path, may_share: bool) -> Result<()> {
        let history = folder.join(".git");
        let mut clone = git_command(folder);
        clone.args(["clone", "--quiet", "--bare", "--shared"]).args([&self.repository, &history]);
        let is_cloned = may_share && matches!(run_git(&mut clone), Ok(Ok(_)));
        let made =
            ["objects", "refs"].iter().try_for_each(|part| fs::create_dir_all(history.join(part)));
        made.and_then(|()| fs::write(history.join("HEAD"), format!("{}\n", self.commit)))
            .with_context(|| cannot_write_message(&history))?;
        if is_cloned {
            // Failures of these git commands are ignored, since the build will report anything that
            // it lacks.
            let _ = run_git(git_command(folder).args(["config", "core.bare", "false"]))?;
            let _ = run_git(git_command(folder).args(["read-tree", "HEAD"]))?;
        }
        Ok(())
    }

    /// Lists the files and folders that git ignores, in the work tree and in its submodules.
    pub fn ignored_paths(&self) -> Result<Vec<PathBuf>> {
        let mut repositories = vec![self.repository.clone()];
        if self.repository.join(".gitmodules").exists() {
            let list = ["submodule", "foreach", "--quiet", "--recursive", "echo \"$displaypath\""];
            let names = run_git(git_command(&self.repository).args(list))?.unwrap_or_default();
            repositories.extend(names.lines().map(|name| self.repository.join(name)));
        }
        let ignored =
            |it: &PathBuf| run_git_ls_files(it, &["--others", "--ignored", "--directory"]);
        Ok(repositories.iter().map(ignored).collect::<Result<Vec<_>>>()?.concat())
    }

    /// Lists the files that differ between the commit and the work tree. The list is empty if git
    /// cannot compare them.
    pub fn changed_files(&self) -> Result<Vec<PathBuf>> {
        let diff = ["diff", "--name-only", "-z", &self.commit, "--"];
        let names = run_git(git_command(&self.repository).args(diff))?.unwrap_or_default();
        Ok(paths_in_git_output(&self.repository, &names))
    }

    /// Returns when `path` was last changed, in this commit or an earlier commit.
    pub fn last_change_time(&self, path: &Path) -> Option<SystemTime> {
        let last_change = ["log", "-1", "--format=%ct", &self.commit, "--"];
        let seconds =
            run_git(git_command(&self.repository).args(last_change).arg(path)).ok()?.ok()?;
        Some(SystemTime::UNIX_EPOCH + Duration::from_secs(seconds.trim().parse().ok()?))
    }

    /// Returns the first ten characters of the commit's hash, for display.
    pub fn short_commit(&self) -> String {
        self.commit.chars().take(10).collect()
    }
}

/// Lists the files of a work tree that git does not ignore. A submodule is listed as its folder.
pub fn unignored_files(repository: &Path) -> Result<Vec<PathBuf>> {
    run_git_ls_files(repository, &["--cached", "--others"])
}

/// Returns whether git tracks neither `path` nor any file inside it, because the path is ignored,
/// was never added or is in no repository. Git is run in the path's own folder, which may belong to
/// a submodule.
pub fn is_untracked(path: &Path) -> bool {
    let list = ["--literal-pathspecs", "ls-files", "--"];
    let tracked = run_git(git_command(parent_folder(path)).args(list).arg(path));
    !matches!(tracked, Ok(Ok(names)) if !names.is_empty())
}

fn run_git_ls_files(repository: &Path, which: &[&str]) -> Result<Vec<PathBuf>> {
    let names = run_git(
        git_command(repository).args(["ls-files", "-z", "--exclude-standard"]).args(which),
    )?;
    let names = names.map_err(|why| anyhow!("git cannot list {}: {why}", repository.display()))?;
    Ok(paths_in_git_output(repository, &names))
}

/// Returns the full paths of the files that a git command with the option `-z` has printed.
fn paths_in_git_output(repository: &Path, output: &str) -> Vec<PathBuf> {
    let names = output.split_terminator('\0');
    names.map(|name| repository.iter().chain(Path::new(name)).collect()).collect()
}

/// Writes every file of `commit` into `folder`, including those that `git archive` would leave out.
/// A temporary git index is used, so the user's index is not changed.
fn export_commit(repository: &Path, commit: &str, folder: &Path) -> Result<()> {
    let scratch = cache::create_scratch_folder()?;
    let step = |arguments: &[&str]| {
        let mut command = git_command(repository);
        command.env("GIT_INDEX_FILE", scratch.path().join("index"));
        command.args(["-c", "core.splitIndex=false", "-c", "core.sparseCheckout=false"]);
        // Line endings are not converted, so that the files are exactly as they were committed.
        command.args(["-c", "core.autocrlf=false", "-c", "core.eol=lf"]);
        run_git(command.args(arguments))?.map_err(|complaint| {
            anyhow!(
                "git cannot copy the files of commit {commit} out of {}. Fix the problem that \
                 git reports, or name another commit. Git says: {complaint}",
                repository.display()
            )
        })
    };
    step(&["read-tree", "--no-recurse-submodules", commit])?;
    step(&["checkout-index", "--all", &format!("--prefix={}/", folder.display())])?;
    for entry in step(&["ls-files", "--stage", "-z"])?.split('\0') {
        let (about, path) = entry.split_once('\t').unwrap_or_default();
        if let [SUBMODULE_MODE, commit, _] = about.split(' ').collect::<Vec<_>>()[..]
            && repository.join(path).join(".git").exists()
        {
            export_commit(&repository.join(path), commit, &folder.join(path)).context(
                "a git submodule lacks a commit that this revision needs; run \
                 `git submodule update` to fetch it",
            )?;
        }
    }
    Ok(())
}

fn git_command(folder: &Path) -> Command {
    let mut command = Command::new("git");
    command.arg("-C").arg(folder).stdin(Stdio::null());
    // Git sets these variables for its hooks. If the referee runs from a hook, they would point git
    // at the wrong repository or folder.
    for variable in ["GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE"] {
        command.env_remove(variable);
    }
    command
}

/// The error message that a failed git command wrote to stderr, joined into one line.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
struct GitErrorMessage(String);

/// Runs a git command, and returns its stdout, or its error message if it fails. The outer error
/// means that git could not be started.
fn run_git(git: &mut Command) -> Result<Result<String, GitErrorMessage>> {
    let output = git.output().map_err(|error| {
        bad_input!(
            "git is needed to play a bot from a commit, but cannot be run: {error}. Install git."
        )
    })?;
    let complaint = String::from_utf8_lossy(&output.stderr);
    Ok(match output.status.success() {
        true => Ok(String::from_utf8_lossy(&output.stdout).into_owned()),
        false => Err(GitErrorMessage(escape_control_characters(
            &Vec::from_iter(complaint.split_whitespace()).join(" "),
        ))),
    })
}
