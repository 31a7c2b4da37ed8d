//! Asks a language's compiler or parser which source files a program consists of.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::installation;
use super::listing::{Sources, existing, prerequisites};
use super::tools::{Job, Toolchain};
use crate::base::digest::digest_of;
use crate::base::files::{extension_of, folder_of, replace, text_of};
use crate::bots::cache;
use crate::bots::function::packages_around;
use crate::bots::imports::with_imports;
use crate::bots::language::{Language, is_header, is_notebook};
use crate::bots::recipe::{BotRecipe, Layout};
use crate::bots::tree::sources_under;
use crate::bots::unfit::BotSetupError;

const PYTHON_IMPORTS: &str = include_str!("python_imports.py");

/// A cached list of a program's source files. The list is valid while those files, and the names of
/// the source files beside them, stay the same.
#[derive(Serialize, Deserialize)]
struct Memo {
    sources: Sources,
    state: String,
}

impl Toolchain<'_> {
    /// Lists a program's source files by asking its compiler. If the compiler is missing or rejects
    /// the file, the bot will not start anyway, so its imports are guessed from the text instead.
    pub fn sources(&self, recipe: &BotRecipe, main: &Path) -> Result<Sources> {
        let listed = |files: Vec<PathBuf>| Sources {
            files: files.into_iter().collect(),
            ..Sources::default()
        };
        if recipe.layout == Layout::Loose {
            return Ok(listed(vec![main.to_owned()]));
        }
        let has_tool = |language: &Language| {
            language.is_compiled() || (*language == Language::Python && !is_notebook(main))
        };
        let Some(language) = Language::of(main).filter(has_tool) else {
            return Ok(listed(with_imports(main)));
        };
        let folder = (recipe.layout == Layout::Folder).then_some(recipe.dir.as_path());
        // For Python and Java, imports can come only from the bot's folder, and all of that folder
        // already counts as part of the bot.
        if folder.is_some() && matches!(language, Language::Python | Language::Java) {
            return Ok(listed(vec![main.to_owned()]));
        }
        let is_sandboxed = self.confinement.is_some();
        // A Python function may also import from the working folder, so that folder is searched
        // too.
        let root = recipe.function().map(|_| recipe.dir.as_path());
        let key = format!("sources {main:?} {folder:?} {root:?} {:?} {is_sandboxed}", recipe.env);
        // A failure to open the cache is ignored, so that an interpreted bot can play without one.
        let place = cache::place(&key).ok();
        let memo = place.as_ref().and_then(|place| fs::read(place).ok());
        if let Some(memo) = memo.and_then(|bytes| serde_json::from_slice::<Memo>(&bytes).ok())
            && state(&memo.sources, folder).is_ok_and(|now| now == memo.state)
        {
            return Ok(memo.sources);
        }

        let readable = vec![main.to_owned(), folder.unwrap_or(folder_of(main)).to_owned()];
        let mut job = Job::new(recipe, readable);
        job.readable.extend(root.map(Path::to_owned));
        let asked = match language {
            Language::Python => self.python_sources(&mut job, main, root).map(listed),
            Language::Rust => self.rust_sources(&mut job, main).map(listed),
            Language::Java => self.java_sources(&mut job, main).map(listed),
            Language::C | Language::Cpp => self.c_sources(&mut job, language, main, folder),
            Language::JavaScript | Language::Jar | Language::Shell => {
                Ok(listed(with_imports(main)))
            }
        };
        let mut sources = match asked {
            Ok(sources) => sources,
            Err(error) if error.is::<BotSetupError>() => return Ok(listed(with_imports(main))),
            Err(error) => return Err(error),
        };
        sources.files.insert(main.to_owned());
        let Ok(state) = state(&sources, folder) else { return Ok(sources) };
        let memo = Memo { sources, state };
        if let (Some(place), Ok(json)) = (place, serde_json::to_vec(&memo)) {
            let _ = replace(&place, json);
        }
        Ok(memo.sources)
    }

    fn python_sources(
        &self,
        job: &mut Job,
        main: &Path,
        root: Option<&Path>,
    ) -> Result<Vec<PathBuf>> {
        let python = self.admit(job, &installation::python()?)?;
        let packages =
            packages_around(main).filter(|start| root.is_some_and(|root| start.starts_with(root)));
        let programs = Vec::from_iter(
            [main.to_owned()].into_iter().chain(packages).map(|file| text_of(&file)),
        );
        let mut argv = [&python, "-I", "-S", "-c", PYTHON_IMPORTS].map(str::to_owned).to_vec();
        argv.extend([serde_json::to_string(&programs)?, text_of(folder_of(main))]);
        argv.extend(root.map(text_of));
        argv.extend(job.launch.env.get("PYTHONPATH").cloned());
        let answer = self.run_tool(job, argv, None)?;
        let names = answer.lines().filter_map(|line| serde_json::from_str::<String>(line).ok());
        Ok(existing(&job.launch.dir, names))
    }

    fn rust_sources(&self, job: &mut Job, main: &Path) -> Result<Vec<PathBuf>> {
        let scratch = cache::scratch()?;
        let rule = scratch.path().join("rule");
        let mut argv = self.compiler(job, Language::Rust)?;
        argv.extend([format!("--emit=dep-info={}", text_of(&rule)), text_of(main)]);
        self.run_tool(job, argv, Some(scratch.path()))?;
        let rule = String::from_utf8_lossy(&fs::read(rule)?).into_owned();
        Ok(existing(&job.launch.dir, prerequisites(&rule)))
    }
}

/// Returns a hash that changes when any file of `sources` changes, or when a source file that they
/// might import appears beside them.
fn state(sources: &Sources, folder: Option<&Path>) -> Result<String> {
    let mut files = sources.files.clone();
    files.extend(folder.into_iter().flat_map(sources_under));
    let digests: Vec<String> =
        files.iter().map(|file| cache::digest(file)).collect::<Result<_>>()?;
    let folders: BTreeSet<&Path> = files.iter().map(|file| folder_of(file)).collect();
    let entries = folders.iter().flat_map(|folder| folder.read_dir()).flatten().flatten();
    let is_source = |path: &PathBuf| {
        Language::of(path).is_some()
            || is_header(path)
            || matches!(extension_of(path).as_str(), "so" | "pyd")
            || path.join("__init__.py").is_file()
    };
    let neighbours: BTreeSet<String> =
        entries.map(|entry| entry.path()).filter(is_source).map(|path| text_of(&path)).collect();
    digest_of(&(digests, neighbours))
}
