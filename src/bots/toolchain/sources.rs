//! Asks a language's compiler or parser which source files a program consists of.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::installation;
use super::source_lists::{ProgramSources, existing_files, parse_make_prerequisites};
use super::tools::{CommandWithReadablePaths, Toolchain};
use crate::base::digest::sha256_of_json;
use crate::base::files::{extension_of, parent_folder, path_to_string, write_atomically};
use crate::bots::cache;
use crate::bots::folder_files::source_files_under;
use crate::bots::function::enclosing_init_py_files;
use crate::bots::imports::list_file_and_likely_imports;
use crate::bots::language::{Language, is_c_header_file, is_notebook};
use crate::bots::recipe::{BotFileScope, BotRecipe, FileOrigin};
use crate::bots::setup_error::BotSetupError;

const PYTHON_IMPORTS_SCRIPT: &str = include_str!("python_imports.py");

/// A cached list of a program's source files. The list is valid while those files, and the names of
/// the source files beside them, stay the same.
#[derive(Serialize, Deserialize)]
struct CachedSources {
    sources: ProgramSources,
    state: String,
}

impl Toolchain<'_> {
    /// Lists a program's source files by asking its compiler. If the compiler is missing or rejects
    /// the file, the bot will not start anyway, so its imports are guessed from the text instead.
    pub fn find_sources(&self, recipe: &BotRecipe, main: &Path) -> Result<ProgramSources> {
        let listed = |files: Vec<PathBuf>| ProgramSources {
            files: files.into_iter().collect(),
            ..ProgramSources::default()
        };
        if recipe.layout == BotFileScope::Loose || recipe.origin == FileOrigin::Callable {
            return Ok(listed(vec![main.to_owned()]));
        }
        let has_tool = |language: &Language| {
            language.is_compiled() || (*language == Language::Python && !is_notebook(main))
        };
        let Some(language) = Language::from_extension(main).filter(has_tool) else {
            return Ok(listed(list_file_and_likely_imports(main)));
        };
        let folder = (recipe.layout == BotFileScope::Folder).then_some(recipe.dir.as_path());
        // If a Python or Java bot is a whole folder, its imports need not be listed, because every
        // file in the folder already counts as part of the bot.
        if folder.is_some() && matches!(language, Language::Python | Language::Java) {
            return Ok(listed(vec![main.to_owned()]));
        }
        let is_sandboxed = self.sandbox.is_some();
        // A Python function may also import from the working folder, so that folder is searched
        // too.
        let root = recipe.python_function().map(|_| recipe.dir.as_path());
        let key = format!("sources {main:?} {folder:?} {root:?} {:?} {is_sandboxed}", recipe.env);
        // A failure to open the cache is ignored, so that an interpreted bot can play without one.
        let place = cache::touch_cache_folder(&key).ok();
        let memo = place.as_ref().and_then(|place| fs::read(place).ok());
        if let Some(memo) =
            memo.and_then(|bytes| serde_json::from_slice::<CachedSources>(&bytes).ok())
            && sources_fingerprint(&memo.sources, folder).is_ok_and(|now| now == memo.state)
        {
            return Ok(memo.sources);
        }

        let readable = vec![main.to_owned(), folder.unwrap_or(parent_folder(main)).to_owned()];
        let mut job = CommandWithReadablePaths::new(recipe, readable);
        job.readable_paths.extend(root.map(Path::to_owned));
        let asked = match language {
            Language::Python => self.python_sources(&mut job, main, root).map(listed),
            Language::Rust => self.rust_sources(&mut job, main).map(listed),
            Language::Java => self.java_sources(&mut job, main).map(listed),
            Language::C | Language::Cpp => self.c_sources(&mut job, language, main, folder),
            Language::JavaScript | Language::Jar | Language::Shell => {
                Ok(listed(list_file_and_likely_imports(main)))
            }
        };
        let mut sources = match asked {
            Ok(sources) => sources,
            Err(error) if error.is::<BotSetupError>() => {
                return Ok(listed(list_file_and_likely_imports(main)));
            }
            Err(error) => return Err(error),
        };
        sources.files.insert(main.to_owned());
        let Ok(state) = sources_fingerprint(&sources, folder) else { return Ok(sources) };
        let memo = CachedSources { sources, state };
        if let (Some(place), Ok(json)) = (place, serde_json::to_vec(&memo)) {
            let _ = write_atomically(&place, json);
        }
        Ok(memo.sources)
    }

    fn python_sources(
        &self,
        job: &mut CommandWithReadablePaths,
        main: &Path,
        root: Option<&Path>,
    ) -> Result<Vec<PathBuf>> {
        let python = self.allow_tool_in_sandbox(job, &installation::find_python()?)?;
        let packages = enclosing_init_py_files(main)
            .filter(|start| root.is_some_and(|root| start.starts_with(root)));
        let programs = Vec::from_iter(
            [main.to_owned()].into_iter().chain(packages).map(|file| path_to_string(&file)),
        );
        let mut argv =
            [&python, "-I", "-S", "-c", PYTHON_IMPORTS_SCRIPT].map(str::to_owned).to_vec();
        argv.extend([serde_json::to_string(&programs)?, path_to_string(parent_folder(main))]);
        argv.extend(root.map(path_to_string));
        argv.extend(job.launch.env.get("PYTHONPATH").cloned());
        let answer = self.run_tool(job, argv, None)?;
        let names = answer.lines().filter_map(|line| serde_json::from_str::<String>(line).ok());
        Ok(existing_files(&job.launch.dir, names))
    }

    fn rust_sources(
        &self,
        job: &mut CommandWithReadablePaths,
        main: &Path,
    ) -> Result<Vec<PathBuf>> {
        let scratch = cache::create_scratch_folder()?;
        let rule = scratch.path().join("rule");
        let mut argv = self.compiler_command(job, Language::Rust)?;
        argv.extend([format!("--emit=dep-info={}", path_to_string(&rule)), path_to_string(main)]);
        self.run_tool(job, argv, Some(scratch.path()))?;
        let rule = String::from_utf8_lossy(&fs::read(rule)?).into_owned();
        Ok(existing_files(&job.launch.dir, parse_make_prerequisites(&rule)))
    }
}

/// Returns a hash that changes when any file of `sources` changes, or when a source file that they
/// might import appears beside them.
fn sources_fingerprint(sources: &ProgramSources, folder: Option<&Path>) -> Result<String> {
    let mut files = sources.files.clone();
    files.extend(folder.into_iter().flat_map(source_files_under));
    let digests: Vec<String> =
        files.iter().map(|file| cache::file_digest(file)).collect::<Result<_>>()?;
    let folders: BTreeSet<&Path> = files.iter().map(|file| parent_folder(file)).collect();
    let entries = folders.iter().flat_map(|folder| folder.read_dir()).flatten().flatten();
    let is_source = |path: &PathBuf| {
        Language::from_extension(path).is_some()
            || is_c_header_file(path)
            || matches!(extension_of(path).as_str(), "so" | "pyd")
            || path.join("__init__.py").is_file()
    };
    let neighbours: BTreeSet<String> = entries
        .map(|entry| entry.path())
        .filter(is_source)
        .map(|path| path_to_string(&path))
        .collect();
    sha256_of_json(&(digests, neighbours))
}
