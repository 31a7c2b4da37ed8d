//! Compiles C, C++, Rust and Java bots, and caches each build until its source files change.

use std::env::consts::EXE_SUFFIX;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use super::codingame;
use super::source_lists::ProgramSources;
use super::tools::{CommandWithReadablePaths, Toolchain};
use crate::base::files::{cannot_write_message, canonicalize_parent, file_name_of, path_to_string};
use crate::bots::folder_files::source_files_under;
use crate::bots::language::Language;
use crate::bots::recipe::{BotFileScope, BotRecipe};
use crate::bots::setup_error::{BotSetupError, bot_setup_error, prefix_error_with_setup_step};
use crate::bots::{cache, file_kinds};

const JAVAC_BOM_ERROR: &str = r"illegal character: '\ufeff'";

impl Toolchain<'_> {
    /// Compiles the program whose main file is `main`, unless its build is cached, and returns the
    /// command that runs the result.
    pub fn compile(
        &self,
        job: &mut CommandWithReadablePaths,
        language: Language,
        main: &Path,
        recipe: &BotRecipe,
    ) -> Result<Vec<String>> {
        let compiler = self.compiler_command(job, language)?;
        let main = &canonicalize_parent(main)?;
        let mut sources = self.find_sources(recipe, main)?;
        if recipe.layout == BotFileScope::Folder {
            sources.files.extend(source_files_under(&recipe.dir));
            if language == Language::Java {
                let is_class = |file: &&PathBuf| {
                    Language::from_extension(file) == Some(language) && *file != main
                };
                sources.spares = sources.files.iter().filter(is_class).cloned().collect();
            }
        }
        let digests = || -> Result<Vec<String>> {
            sources.files.iter().map(|file| cache::file_digest(file)).collect()
        };
        let before = digests()?;
        let conditions = (&job.launch.env, self.sandbox.is_some(), self.is_codingame());
        let key =
            format!("build {main:?} {compiler:?} {conditions:?} {:?} {before:?}", sources.files);

        let built = cache::get_or_create_verified_cache_folder(&key, |out| {
            (self.on_build)();
            let attempt = |units: &[PathBuf]| match language {
                Language::Java => self.run_javac(job, &compiler, units, out),
                _ => self.run_compiler(job, &compiler, language, units, out),
            };
            compile_with_fallbacks(main, &sources, attempt)
                .map_err(|error| self.explain_failure(error, main, &compiler[0]))?;
            match digests()? == before {
                true => Ok(()),
                false => Err(bot_setup_error!(
                    "the bot's source was edited while it was being built. Run the command again"
                )),
            }
        })?;

        job.readable_paths.push(built.clone());
        match language {
            Language::Java => self.java_command(job, main, &built),
            _ => Ok(vec![path_to_string(&executable_path_in(&built))]),
        }
    }

    fn run_compiler(
        &self,
        job: &CommandWithReadablePaths,
        compiler: &[String],
        language: Language,
        units: &[PathBuf],
        out: &Path,
    ) -> Result<()> {
        let mut argv = compiler.to_vec();
        argv.extend(units.iter().map(|unit| job.source_file_argument(unit)));
        if self.is_codingame() && language != Language::Rust {
            let name = if language == Language::C { "unbuffered.c" } else { "unbuffered.cpp" };
            let unit = out.join(name);
            fs::write(&unit, codingame::UNBUFFERED_OUTPUT_SOURCE)
                .with_context(|| cannot_write_message(&unit))?;
            argv.push(path_to_string(&unit));
        }
        argv.extend(["-o".into(), path_to_string(&executable_path_in(out))]);
        argv.extend((language == Language::C).then(|| "-lm".into()));
        self.run_tool(job, argv, Some(out)).map(drop)
    }

    fn explain_failure(&self, error: anyhow::Error, main: &Path, compiler: &str) -> anyhow::Error {
        let output = error.to_string();
        let file = file_name_of(main);
        let problem = if output.contains(JAVAC_BOM_ERROR) {
            format!(
                "{file} does not compile until it is saved as UTF-8 without a byte-order mark (BOM)"
            )
        } else {
            codingame::advice_on_missing_crates(&output, main, self.is_codingame())
                .unwrap_or_else(|| format!("{file} does not compile"))
        };
        let compiler = file_name_of(Path::new(compiler));
        prefix_error_with_setup_step(error, &format!("{problem}: {compiler}"))
    }
}

/// Calls `attempt` to compile the bot, with up to three sets of source files, until one set
/// compiles. The sets are: the folder's source files without tests, all of its source files, and
/// only `main` with the files that it is known to need. Several sets are tried because many bots
/// have tests or old drafts beside them.
fn compile_with_fallbacks(
    main: &Path,
    sources: &ProgramSources,
    attempt: impl Fn(&[PathBuf]) -> Result<()>,
) -> Result<()> {
    let needed = [&[main.to_owned()], &sources.helpers[..]].concat();
    let is_test = |file: &&PathBuf| {
        let mut parts = file.iter().rev().take_while(|part| !main.iter().any(|own| own == *part));
        parts.any(|part| file_kinds::is_test_path(Path::new(part)))
    };
    let likely = needed.iter().chain(sources.spares.iter().filter(|file| !is_test(file)));
    let likely: Vec<PathBuf> = likely.cloned().collect();
    let failure = match attempt(&likely) {
        Err(error) if error.is::<BotSetupError>() => error,
        outcome => return outcome,
    };
    let all = [&needed[..], &sources.spares].concat();
    for units in [all, needed].iter().filter(|units| units.len() != likely.len()) {
        match attempt(units) {
            Err(error) if error.is::<BotSetupError>() => {}
            outcome => return outcome,
        }
    }
    Err(failure)
}

fn executable_path_in(folder: &Path) -> PathBuf {
    folder.join(format!("bot{EXE_SUFFIX}"))
}
