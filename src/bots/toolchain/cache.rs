//! Keeps builds and private copies of bots in the user's cache folder, which can be deleted between runs.

use std::fs::{self, File};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use bytesize::ByteSize;
use walkdir::WalkDir;

use super::language::Language;
use super::unfit;
use crate::base::digest::sha256;
use crate::base::error::{is_exhaustion, unusable_path};
use crate::base::files::{UNFINISHED_PREFIX, name_of, read_text, stem_of};

const LARGEST_COPY: ByteSize = ByteSize::mib(256);

pub fn root() -> Result<PathBuf> {
    let configured =
        std::env::var_os("XDG_CACHE_HOME").map(PathBuf::from).filter(|path| path.is_absolute());
    let root = configured
        .unwrap_or_else(|| std::env::home_dir().unwrap_or_default().join(".cache"))
        .join("referee");
    let fix = "Set XDG_CACHE_HOME to a folder that you can write to.";
    fs::create_dir_all(&root)
        .and_then(|()| root.canonicalize())
        .map_err(|error| unusable_path("create", &root, error, fix))
}

/// The folder for `key`, which `fill` fills if it is new. Other referees see it whole or not at all.
pub fn entry(key: &str, fill: impl FnOnce(&Path) -> Result<()>) -> Result<PathBuf> {
    let root = root()?;
    let folder = root.join(&sha256(key.as_bytes())?[..24]);
    if !folder.is_dir() {
        let failed = || format!("cannot write to {}", root.display());
        let draft = tempfile::Builder::new()
            .prefix(UNFINISHED_PREFIX)
            .tempdir_in(&root)
            .with_context(failed)?;
        fill(draft.path())?;
        // Another referee may have got there first, with the same files.
        fs::rename(draft.path(), &folder)
            .or_else(|error| if folder.is_dir() { Ok(()) } else { Err(error) })
            .with_context(failed)?;
    }
    Ok(folder)
}

/// A copy of `file` with no neighbours to import by accident.
pub fn private_copy(file: &Path) -> Result<PathBuf> {
    let name = match Language::of(file) {
        // No module can have this name, so `random.py` does not import itself.
        Some(Language::Python) => format!("{}.bot.py", stem_of(file)),
        // Course websites rename what is handed in, and Java insists on the class's name.
        Some(Language::Java) => {
            public_class(file).map_or(name_of(file), |class| format!("{class}.java"))
        }
        _ => name_of(file),
    };
    let key = format!("copy {file:?} {}", digest(file)?);
    Ok(entry(&key, |folder| copy(file, &folder.join(&name)))?.join(name))
}

/// A copy of `folder` for a build to write in. Links and `hidden` paths are left out.
pub fn scratch_copy(folder: &Path, hidden: &[PathBuf]) -> Result<PathBuf> {
    let is_kept = |path: &Path| {
        !hidden.iter().any(|other| other == path && other.is_dir()) && name_of(path) != ".git"
    };
    let walk = WalkDir::new(folder)
        .min_depth(1)
        .sort_by_file_name()
        .into_iter()
        .filter_entry(|entry| is_kept(entry.path()));
    let entries: Vec<_> = walk.flatten().filter(|entry| !entry.path_is_symlink()).collect();
    let (mut key, mut bytes) = (format!("tree {folder:?}"), 0);
    for file in entries.iter().filter(|entry| entry.file_type().is_file()) {
        bytes += file.metadata().map_or(0, |about| about.len());
        if bytes > LARGEST_COPY.as_u64() {
            return Err(unfit!(
                "its folder holds over {LARGEST_COPY}, the limit for a sandboxed build. Remove old build output"
            ));
        }
        key += &format!(" {:?} {}", file.path(), digest(file.path())?);
    }
    entry(&key, |target| {
        for original in &entries {
            let path = target.join(original.path().strip_prefix(folder)?);
            if original.file_type().is_dir() {
                fs::create_dir(path)?;
            } else if original.file_type().is_file() {
                copy(original.path(), &path)?;
            }
        }
        Ok(())
    })
}

pub fn digest(file: &Path) -> Result<String> {
    File::open(file).and_then(sha256).map_err(|error| {
        if is_exhaustion(&error) {
            error.into()
        } else {
            unfit!("cannot read {}: {error}", file.display())
        }
    })
}

fn copy(from: &Path, to: &Path) -> Result<()> {
    fs::copy(from, to)
        .map(drop)
        .with_context(|| format!("cannot copy {} to {}", from.display(), to.display()))
}

fn public_class(file: &Path) -> Option<String> {
    let text = read_text(file, LARGEST_COPY).ok()?;
    text.lines().find_map(|line| {
        let mut words = line
            .trim_start()
            .strip_prefix("public ")?
            .split(|c: char| !c.is_alphanumeric() && c != '_');
        words
            .find(|word| !matches!(*word, "" | "final" | "abstract"))
            .filter(|&word| word == "class")?;
        words.find(|word| !word.is_empty()).map(str::to_owned)
    })
}
