//! Works out, with the compiler, which C or C++ files make up a program.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Result;

use super::source_lists::{ProgramSources, existing_files, parse_make_prerequisites};
use super::tools::{CommandWithReadablePaths, Toolchain};
use crate::base::files::path_to_string;
use crate::bots::cache;
use crate::bots::folder_files::source_files_under;
use crate::bots::language::Language;
use crate::bots::setup_error::BotSetupError;

impl Toolchain<'_> {
    /// Finds the source files of the C or C++ program whose main file is `main`. `folder` is the
    /// bot's folder, if the whole folder belongs to the bot.
    pub fn c_sources(
        &self,
        job: &mut CommandWithReadablePaths,
        language: Language,
        main: &Path,
        folder: Option<&Path>,
    ) -> Result<ProgramSources> {
        let compiler = self.compiler_command(job, language)?;
        let is_source =
            |file: &PathBuf| Language::from_extension(file) == Some(language) && file.is_file();
        let mut sources = ProgramSources::default();
        let mut included: BTreeSet<PathBuf> =
            self.included_files(job, &compiler, main)?.into_iter().collect();
        let mut judged = BTreeSet::from([main.to_owned()]);
        let mut spares = folder.into_iter().flat_map(source_files_under).filter(is_source);
        let mut is_past_helpers = false;
        loop {
            // A header's code is usually in the source file of the same name.
            let siblings = included.iter().flat_map(|header| {
                ["c", "cpp", "cc", "cxx"].map(|extension| header.with_extension(extension))
            });
            let is_new = |file: &PathBuf| !judged.contains(file) && !included.contains(file);
            let sibling = siblings.filter(is_source).find(is_new);
            is_past_helpers |= sibling.is_none();
            let Some(file) = sibling.or_else(|| spares.find(is_new)) else { break };
            judged.insert(file.clone());
            if self.defines_main(job, &compiler, &file)? {
                continue;
            }
            match self.included_files(job, &compiler, &file) {
                Ok(files) => included.extend(files),
                // The error is ignored here. If the bot needs this file, the build will report what
                // is wrong.
                Err(error) if error.is::<BotSetupError>() => {}
                Err(error) => return Err(error),
            }
            let units = if is_past_helpers { &mut sources.spares } else { &mut sources.helpers };
            units.push(file);
        }
        sources.helpers.retain(|file| !included.contains(file));
        sources.spares.retain(|file| !included.contains(file));
        sources.files = &judged | &included;
        Ok(sources)
    }

    /// Asks the compiler for every file that the source file `unit` includes, apart from system
    /// headers.
    fn included_files(
        &self,
        job: &CommandWithReadablePaths,
        compiler: &[String],
        unit: &Path,
    ) -> Result<Vec<PathBuf>> {
        let arguments = ["-MM", "-MT", "bot", &path_to_string(unit)].map(str::to_owned);
        let rule = self.run_tool(job, [compiler, &arguments].concat(), None)?;
        Ok(existing_files(&job.launch.dir, parse_make_prerequisites(&rule).into_iter().skip(1)))
    }

    /// Returns whether the source file `unit` defines `main`, and so is a separate program. A
    /// `main` in a comment or a disabled `#ifdef` does not count.
    fn defines_main(
        &self,
        job: &CommandWithReadablePaths,
        compiler: &[String],
        unit: &Path,
    ) -> Result<bool> {
        let text = String::from_utf8_lossy(&fs::read(unit).unwrap_or_default()).into_owned();
        if !text.replace(char::is_whitespace, "").contains("main(") {
            return Ok(false);
        }
        let scratch = cache::create_scratch_folder()?;
        let assembly = scratch.path().join("unit.s");
        let arguments = ["-O0", "-S", &path_to_string(unit), "-o", &path_to_string(&assembly)]
            .map(str::to_owned);
        match self.run_tool(job, [compiler, &arguments].concat(), Some(scratch.path())) {
            Ok(_) => Ok(String::from_utf8_lossy(&fs::read(assembly)?)
                .lines()
                .any(|line| line.starts_with("main:") || line.starts_with("_main:"))),
            // A file that mentions `main` but does not compile, such as a test that needs a missing
            // library, is treated as a separate program.
            Err(error) if error.is::<BotSetupError>() => Ok(true),
            Err(error) => Err(error),
        }
    }
}
