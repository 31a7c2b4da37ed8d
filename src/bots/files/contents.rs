//! Decides which files go into a bot's snapshot, and words its command so that it runs there.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::Result;
use same_file::is_same_file;

use crate::base::digest::digest_of;
use crate::base::files::{extension_of, folder_of, name_of, name_under, text_of};
use crate::bots::cache;
use crate::bots::driver::Driver;
use crate::bots::language::{Language, is_interpreter, is_native};
use crate::bots::recipe::{Layout, Recipe, spellings};
use crate::bots::toolchain::tools::Toolchain;
use crate::bots::tree::{self, Digests, LARGEST};
use crate::bots::unfit::unfit;

/// Holds what the command names outside the working folder, each thing in a numbered folder.
const OUTSIDE: &str = ".outside";

/// Node reads these without any file naming them.
const NODE_PROJECT: [&str; 2] = ["package.json", "node_modules"];

pub enum Content {
    /// A file, or a folder that may stay empty.
    Path(PathBuf),
    Text(&'static str),
}

pub struct Contents {
    /// By their names in the snapshot.
    pub files: BTreeMap<String, Content>,
    pub dir: String,
    pub command: Vec<String>,
    pub build: Option<Vec<String>>,
    pub env: BTreeMap<String, String>,
}

impl Toolchain<'_> {
    /// A snapshot that `grows` needs only what is declared. Any other takes the bot's whole folder.
    pub fn contents(&self, recipe: &Recipe, grows: bool) -> Result<Contents> {
        let Some(revision) = &recipe.revision else { return self.gather(recipe, None, grows) };
        let tree = revision.export()?;
        let mut contents = self.gather(&recipe.moved_to(revision, &tree), Some(&tree), grows)?;
        // Weights are often too large to commit.
        for file in self.listed_files(recipe)? {
            if file.starts_with(&revision.repository) {
                let name = name_under(&revision.repository, &file);
                contents.files.entry(name).or_insert(Content::Path(file));
            }
        }
        Ok(contents)
    }

    fn gather(&self, recipe: &Recipe, commit: Option<&Path>, grows: bool) -> Result<Contents> {
        let Some(first) = recipe.command.first().filter(|_| recipe.dir.is_dir()) else {
            return Err(unfit!("its folder {} is gone", recipe.dir.display()));
        };
        let mut contents = Contents {
            files: BTreeMap::new(),
            dir: String::new(),
            command: recipe.command.clone(),
            build: recipe.build.clone(),
            env: recipe.env.clone(),
        };
        if recipe.layout == Layout::Loose {
            // The file is called after its author, and others may share its snapshot.
            if is_name_free(recipe, first) {
                contents.command[0] = neutral_name(first);
            }
            let file = Content::Path(recipe.dir.join(first));
            contents.files.insert(contents.command[0].clone(), file);
            return Ok(contents);
        }

        let home = commit.unwrap_or(&recipe.dir);
        let mut own = match (commit, recipe.layout) {
            (Some(_), _) if grows => Vec::new(),
            (Some(tree), _) => tree::walk(tree, LARGEST, |path| self.may_follow(tree, path))?,
            (None, layout) if grows || layout == Layout::Named => self.listed_files(recipe)?,
            (None, _) => [self.whole_folder(recipe)?, self.listed_files(recipe)?].concat(),
        };
        if let Some(program) =
            recipe.file_named_by(first).filter(|file| works_only_in_place(file, home))
        {
            contents.command[0] = text_of(&program);
        }
        // Each word that names something, with the name of that and all that it brings along.
        let mut named = Vec::new();
        let mut is_module = false;
        for word in contents.command.iter_mut().chain(contents.env.values_mut()) {
            if std::mem::replace(&mut is_module, word == "-m") {
                let module = word.replace('.', "/");
                for name in [format!("{module}.py"), format!("{module}/__main__.py")] {
                    own.extend(self.named_by(recipe, &name, home)?.into_iter().flat_map(|it| it.1));
                }
            } else if let Some((path, paths)) = self.named_by(recipe, word, home)? {
                if path.starts_with(home) && (commit.is_none() || grows) {
                    own.extend_from_slice(&paths);
                }
                named.push((word, path, paths));
            }
        }

        let root = common_folder(home, &own);
        contents.dir = name_under(&root, &recipe.dir);
        let up = "../".repeat(contents.dir.split_terminator('/').count());
        let mut files: Vec<_> =
            own.into_iter().map(|path| (name_under(&root, &path), path)).collect();
        for (number, (word, path, paths)) in named.into_iter().enumerate() {
            let name = if path.starts_with(&recipe.dir) {
                name_under(&recipe.dir, &path)
            } else if path.starts_with(home) {
                format!("{up}{}", name_under(&root, &path))
            } else {
                let around = common_folder(folder_of(&path), &paths);
                let kept =
                    |path: &Path| format!("{OUTSIDE}/{number}/{}", name_under(&around, path));
                files.extend(paths.into_iter().map(|path| (kept(&path), path)));
                format!("{up}{}", kept(&path))
            };
            reword(word, &recipe.dir, &path, &name);
        }
        files.retain(|(name, _)| !name.is_empty());
        contents.files =
            files.into_iter().map(|(name, path)| (name, Content::Path(path))).collect();
        Ok(contents)
    }

    /// The file or folder that `word` names, and everything that a snapshot needs for it.
    fn named_by(
        &self,
        recipe: &Recipe,
        word: &str,
        home: &Path,
    ) -> Result<Option<(PathBuf, Vec<PathBuf>)>> {
        let path = recipe.file_named_by(word).or_else(|| recipe.folder_named_by(word));
        let Some(path) = path.filter(|path| self.may_take(recipe, path) && !self.is_the_run(path))
        else {
            return Ok(None);
        };
        let is_output = recipe.build.is_some() && path.starts_with(&recipe.dir);
        let mut paths = vec![path.clone()];
        // A program that lies elsewhere is not what a build in the copy makes, and the tracker says so.
        let is_foreign_output = recipe.build.is_some()
            && is_native(&path)
            && Path::new(word).has_root()
            && !path.starts_with(home);
        if works_only_in_place(&path, home) || is_foreign_output {
            return Ok(None);
        } else if is_output {
            // It is in the folder already, unless the build makes it.
            paths.clear();
        } else if path.is_dir() {
            paths.extend(tree::walk(&path, LARGEST, |inner| self.is_kept(&path, inner))?);
        } else {
            paths.extend(self.known_sources(recipe, &path)?);
            if Language::of(&path) == Some(Language::JavaScript) {
                for part in NODE_PROJECT.map(|name| folder_of(&path).join(name)) {
                    paths
                        .extend(tree::walk(&part, LARGEST, |inner| self.may_follow(&part, inner))?);
                    paths.extend(part.exists().then_some(part));
                }
            }
            paths.retain(|path| self.may_take(recipe, path));
        }
        Ok(Some((path, paths)))
    }

    /// Lists the bot's folder without the output of builds, which would be stale and make a new version.
    fn whole_folder(&self, recipe: &Recipe) -> Result<Vec<PathBuf>> {
        let program = recipe.file_named_by(&recipe.command[0]);
        let is_output = |path: &Path| {
            ["CACHEDIR.TAG", "CMakeCache.txt"].iter().any(|mark| path.join(mark).is_file())
                || matches!(extension_of(path).as_str(), "o" | "obj" | "class")
                || (Some(path) == program.as_deref() && is_native(path))
        };
        tree::walk(&recipe.dir, LARGEST, |path| {
            self.is_kept(&recipe.dir, path) && !(recipe.build.is_some() && is_output(path))
        })
    }

    /// A word of a command may happen to be the name of the run's own folder.
    fn is_the_run(&self, path: &Path) -> bool {
        self.run_folder.is_some_and(|run| is_same_file(run, path).unwrap_or(false))
    }

    fn is_kept(&self, folder: &Path, path: &Path) -> bool {
        let is_foreign = || {
            path.join("pyvenv.cfg").is_file()
                || self.is_the_run(path)
                || cache::root().is_ok_and(|cache| is_same_file(cache, path).unwrap_or(false))
        };
        self.may_follow(folder, path) && !(path.is_dir() && is_foreign())
    }
}

impl Contents {
    /// The name of the only file, if the bot would do the same under another.
    pub fn lone_file(&self, recipe: &Recipe) -> Option<String> {
        let first = self.command.first()?;
        (self.files.len() == 1 && self.files.contains_key(first) && is_name_free(recipe, first))
            .then(|| first.clone())
    }

    /// The driver runs in place of the submission, and is given its name.
    pub fn add_driver(&mut self, driver: &Driver) {
        let sources = match driver {
            Driver::File(path) => vec![(name_of(path), Content::Path(path.clone()))],
            _ => {
                driver.texts().map(|(name, text)| (name.to_owned(), Content::Text(text))).collect()
            }
        };
        self.command.insert(0, sources[0].0.clone());
        self.build = None;
        for (name, source) in sources {
            let path = Path::new(&self.dir).join(name);
            self.files.insert(name_under(Path::new(""), &path), source);
        }
    }

    pub fn identity(&self, digests: &Digests, lone_file: Option<&str>) -> Result<String> {
        let neutral = |name: &String| match Some(name.as_str()) == lone_file {
            true => neutral_name(name),
            false => name.clone(),
        };
        // A new release of a built-in driver is no change to the submission.
        let own = digests.iter().filter(|(name, _)| matches!(self.files[*name], Content::Path(_)));
        let files: BTreeMap<_, _> = own.map(|(name, digest)| (neutral(name), digest)).collect();
        let command: Vec<String> = self.command.iter().map(neutral).collect();
        digest_of(&(files, &self.dir, command, &self.build, &self.env))
    }
}

fn is_name_free(recipe: &Recipe, name: &str) -> bool {
    recipe.driver.as_ref().is_none_or(|driver| !driver.mentions(Path::new(name)))
}

fn neutral_name(name: &str) -> String {
    text_of(&Path::new("submission").with_extension(extension_of(Path::new(name))))
}

/// An interpreter or a program on `PATH` works only where it was installed.
fn works_only_in_place(file: &Path, home: &Path) -> bool {
    let is_on_path = || {
        let path = std::env::var_os("PATH").unwrap_or_default();
        let mut folders = std::env::split_paths(&path).flat_map(dunce::canonicalize);
        folders.any(|folder| folder == folder_of(file))
    };
    file.is_file() && (is_interpreter(file) || (!file.starts_with(home) && is_on_path()))
}

/// The deepest folder that is or holds `start`, and that holds all of `paths`.
fn common_folder(start: &Path, paths: &[PathBuf]) -> PathBuf {
    let mut folders = start.ancestors();
    let common = folders.find(|folder| paths.iter().all(|path| path.starts_with(folder)));
    common.unwrap_or(start).to_owned()
}

/// Makes `word`, which names `path` as seen from `dir`, say `name` instead.
fn reword(word: &mut String, dir: &Path, path: &Path, name: &str) {
    let Some(typed) = spellings(word).find(|typed| dir.join(typed).exists()) else { return };
    let is_plain = Path::new(typed).is_relative() && dir.join(typed) == path;
    if !is_plain {
        let slash = if typed.ends_with('/') { "/" } else { "" };
        *word = format!("{}./{name}{slash}", &word[..word.len() - typed.len()]);
    }
}
