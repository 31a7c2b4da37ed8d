//! A bot as it is in a git commit: `mine.c@HEAD`.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, anyhow};
use serde::{Deserialize, Serialize};

use crate::base::error::{bad_input, refuse};
use crate::base::text::printable;
use crate::bots::toolchain::{Recipe, cache};

/// How git lists a submodule.
const SUBMODULE_MODE: &str = "160000";

#[derive(Clone, Debug, Serialize, Deserialize)]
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
        let key = format!("commit {} {submodules:?}", self.commit);
        cache::entry(&key, |folder| export(&self.repository, &self.commit, folder))
    }

    /// Where `path` of the work tree lies in the exported `tree`. Any other path stays.
    pub fn in_tree(&self, tree: &Path, path: &Path) -> PathBuf {
        rebased(path, &self.repository, tree)
    }

    pub fn in_work_tree(&self, tree: &Path, path: &Path) -> PathBuf {
        rebased(path, tree, &self.repository)
    }

    /// `recipe`, with nothing left in it that leads to the work tree's version of a file.
    pub fn moved_to(&self, tree: &Path, recipe: &Recipe) -> Recipe {
        let mut moved = Recipe { dir: self.in_tree(tree, &recipe.dir), ..recipe.clone() };
        for word in moved.command.iter_mut().chain(moved.env.values_mut()) {
            let start = word.find('=').map_or(0, |sign| sign + 1);
            let committed = self.in_tree(tree, Path::new(&word[start..]));
            if committed.starts_with(tree) && committed.exists() {
                word.replace_range(start.., &committed.to_string_lossy());
            }
        }
        moved
    }

    /// Enough of the commit's name for a person.
    pub fn short_commit(&self) -> String {
        self.commit.chars().take(10).collect()
    }
}

fn rebased(path: &Path, from: &Path, to: &Path) -> PathBuf {
    path.strip_prefix(from).map_or(path.to_owned(), |inner| to.iter().chain(inner).collect())
}

/// Unlike `git archive`, this leaves nothing out. An index of its own keeps the user's untouched.
fn export(repository: &Path, commit: &str, folder: &Path) -> Result<()> {
    let scratch = cache::scratch()?;
    let step = |arguments: &[&str]| {
        let mut command = git(repository);
        command.env("GIT_INDEX_FILE", scratch.path().join("index"));
        command.args(["-c", "core.splitIndex=false", "-c", "core.sparseCheckout=false"]);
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

/// Its stdout, or the first line of its complaint.
fn run(git: &mut Command) -> Result<Result<String, String>> {
    let output = git.output().map_err(|error| {
        bad_input!("a bot at a revision needs git, which cannot be run: {error}. Install git.")
    })?;
    let complaint = String::from_utf8_lossy(&output.stderr);
    Ok(match output.status.success() {
        true => Ok(String::from_utf8_lossy(&output.stdout).into_owned()),
        false => Err(printable(complaint.lines().next().unwrap_or_default())),
    })
}
