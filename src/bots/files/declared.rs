//! The files of a bot that are known before it has run: those that are named, and their sources.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::Result;
use bytesize::ByteSize;

use crate::base::files::folder_of;
use crate::bots::language::{Language, is_interpreter};
use crate::bots::recipe::{Layout, Recipe};
use crate::bots::toolchain::tools::Toolchain;
use crate::bots::tree::{self, LARGEST, Limit, is_authors, sources_under};
use crate::bots::unfit::or_reason;
use crate::process::sees_every_open;

/// A larger folder would hold up the start of every run.
const LARGEST_CHECKED_FOLDER: Limit = Limit { files: 1000, bytes: ByteSize::gib(1) };

impl Toolchain<'_> {
    /// Whether the files that the bot opens will be seen. A sandboxed bot can open only what it is shown.
    pub fn observes(&self, recipe: &Recipe) -> bool {
        self.confinement.is_none() && (sees_every_open() || recipe.python().is_some())
    }

    /// For a bot that runs where it lies. Unless it is observed, it may use anything in its folders.
    pub fn declared_files(&self, recipe: &Recipe) -> Result<BTreeSet<PathBuf>> {
        let mut files = BTreeSet::from_iter(self.listed_files(recipe)?);
        for file in recipe.named_files().filter(|file| self.may_take(recipe, file)) {
            if recipe.layout == Layout::Folder
                && Language::of(&file).is_some_and(Language::is_compiled)
            {
                files.extend(sources_under(&recipe.dir));
            }
            files.extend(self.known_sources(recipe, &file)?);
        }
        let is_shown_its_folder = recipe.layout == Layout::Folder
            || (recipe.layout == Layout::Workspace && self.confinement.is_some());
        if !self.observes(recipe) {
            let named = recipe.command.iter().filter_map(|word| recipe.folder_named_by(word));
            let named =
                named.filter(|folder| *folder != recipe.dir && self.may_take(recipe, folder));
            for folder in named.chain(is_shown_its_folder.then(|| recipe.dir.clone())) {
                let is_kept = |path: &Path| is_authors(path) && !path.is_symlink();
                let all = or_reason(tree::walk(&folder, LARGEST_CHECKED_FOLDER, is_kept))?;
                files.extend(all.unwrap_or_else(|_| sources_under(&folder).collect()));
            }
        }
        files.retain(|file| file.is_file() && !is_interpreter(file));
        Ok(files)
    }

    /// `file`, and what its compiler or Python's parser says that it uses. Where neither can say, and
    /// the bot cannot be observed, the names on its importing lines are all that there is to go by.
    pub fn known_sources(&self, recipe: &Recipe, file: &Path) -> Result<BTreeSet<PathBuf>> {
        match Language::of(file) {
            Some(Language::JavaScript | Language::Shell)
                if self.observes(recipe) && recipe.build.is_none() =>
            {
                Ok([file.to_owned()].into())
            }
            _ => Ok(self.sources(recipe, file)?.files),
        }
    }

    /// What the `files` key names, with everything in the folders among it.
    pub fn listed_files(&self, recipe: &Recipe) -> Result<Vec<PathBuf>> {
        let mut files = Vec::new();
        for path in recipe.files.iter().filter(|path| self.may_take(recipe, path)) {
            if path.is_dir() {
                let is_kept = |inner: &Path| self.may_follow(path, inner);
                files.extend(tree::walk(path, LARGEST, is_kept)?);
            } else {
                files.push(path.clone());
            }
        }
        files.retain(|file| file.is_file());
        Ok(files)
    }

    /// What a sandbox shows: the named files, and their imports from the same folder or below,
    /// unless those are another bot's.
    pub fn visible_files(&self, recipe: &Recipe) -> Result<Vec<PathBuf>> {
        let Some(confinement) = self.confinement else { return Ok(Vec::new()) };
        let is_hidden =
            |path: &Path| confinement.hidden().iter().any(|other| path.starts_with(other));
        let mut visible = recipe.files.clone();
        for file in recipe.named_files() {
            let imports = self.sources(recipe, &file)?.files.into_iter();
            let is_near = |import: &Path| {
                import.starts_with(folder_of(&file))
                    || (recipe.function().is_some() && import.starts_with(&recipe.dir))
            };
            visible.extend(imports.filter(|import| is_near(import) && !is_hidden(import)));
            visible.push(file);
        }
        Ok(visible)
    }
}
