//! Describes drivers. A driver is a program that runs in place of a submission, and calls the code
//! that the student wrote.

use std::path::{Path, PathBuf};

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::form::BoardAndMoveFormat;
use super::function::{PythonFunction, SHARED_PYTHON_WRAPPER_MODULE};
use super::language::{Language, is_notebook, is_program_file};
use crate::base::error::{path_access_error, refuse};
use crate::base::files::{expand_home, file_name_of, read_source_code_or_empty, stem_of};

const TJHSST_DRIVER_FILE: (&str, &str) =
    ("tjhsst_driver.py", include_str!("../../bots/drivers/tjhsst_driver.py"));
const SUSTECH_DRIVER_FILE: (&str, &str) =
    ("sustech_driver.py", include_str!("../../bots/drivers/sustech_driver.py"));

/// A wrapper program that speaks the referee's protocol, and calls a bot's code to get each move.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Driver {
    /// The built-in driver for TJHSST's course, whose bots have `Strategy.best_strategy`.
    Tjhsst,
    /// The built-in driver for SUSTech's course, whose bots have an `AI` class with a
    /// `candidate_list`.
    Sustech,
    /// A driver program that the teacher wrote, at this path.
    File(PathBuf),
    /// The built-in driver that calls a Python function. The driver's files are kept in the cache,
    /// so the bot can run from its own folder without being copied.
    Function(PythonFunction),
}

impl Driver {
    /// Returns the driver that a `--driver` value names: a file if one exists, or else a built-in
    /// driver.
    pub fn from_option_value(path: &Path) -> Result<Driver> {
        if let Some(driver) =
            path.to_str().and_then(Driver::from_built_in_name).filter(|_| !path.is_file())
        {
            return Ok(driver);
        }
        let fix = "Give --driver the path of a program, or a built-in driver: tjhsst or sustech.";
        let file = dunce::canonicalize(path)
            .map_err(|error| path_access_error("find", path, error, fix))?;
        if !is_program_file(&file) {
            refuse!(
                "{} is not a program, so it cannot be a driver (a program that calls a bot's code \
                 for the referee). {fix}",
                path.display()
            );
        }
        Ok(Driver::File(file))
    }

    /// Returns the driver (the wrapper program that calls a bot's code) that the `driver` or
    /// `function` setting selects, from flags or from a `[[bot]]` table. `form` is the function's
    /// format for boards and moves. Fails if both a driver and a function are given.
    pub fn from_settings(
        driver: Option<&Path>,
        function: Option<&str>,
        form: Option<BoardAndMoveFormat>,
    ) -> Result<Option<Driver>> {
        match (driver, function) {
            (Some(_), Some(_)) => {
                refuse!(
                    "a bot was given both a driver and a function, which are two different ways \
                     to call it. Remove --driver or --function, or the same key in its [[bot]] \
                     table."
                )
            }
            (_, Some(name)) => Ok(Some(Driver::Function(PythonFunction::from_name(name, form)?))),
            (driver, None) => driver.map(Driver::from_option_value).transpose(),
        }
    }

    /// Resolves a driver's path that was written in a config file in the folder `base`. The name of
    /// a built-in driver is returned unchanged.
    pub fn resolve_config_path(path: &Path, base: &Path) -> PathBuf {
        match path.to_str().and_then(Driver::from_built_in_name) {
            Some(_) => path.to_owned(),
            None => base.join(expand_home(&path.to_string_lossy())),
        }
    }

    pub fn from_built_in_name(name: &str) -> Option<Driver> {
        [Driver::Tjhsst, Driver::Sustech].into_iter().find(|driver| driver.name() == name)
    }

    pub fn name(&self) -> String {
        match self {
            Driver::Tjhsst => "tjhsst".into(),
            Driver::Sustech => "sustech".into(),
            Driver::File(path) => file_name_of(path),
            Driver::Function(function) => function.name.clone(),
        }
    }

    /// Returns whether `file` could be a bot, by itself or when called by `driver`. A Jupyter
    /// notebook counts only if the driver calls a Python function.
    pub fn could_be_bot_file(driver: Option<&Driver>, file: &Path) -> bool {
        let calls_a_function = matches!(driver, Some(Driver::Function(_)));
        is_program_file(file) || (calls_a_function && is_notebook(file) && file.is_file())
    }

    /// Returns the file name under which this wrapper program is copied into the folder of the
    /// student's code that it calls.
    pub fn program_file_name(&self) -> String {
        self.embedded_source_files().next().map_or(self.name(), |(name, _)| name.to_owned())
    }

    /// Returns whether `file` could be the submission that this driver calls.
    pub fn could_run_submission(&self, file: &Path) -> bool {
        let is_python = Language::from_extension(file) == Some(Language::Python);
        match self {
            Driver::Tjhsst => {
                is_python
                    && file_contains_word(file, "Strategy")
                    && file_contains_word(file, "best_strategy")
            }
            Driver::Sustech => {
                is_python
                    && file_contains_word(file, "AI")
                    && file_contains_word(file, "candidate_list")
            }
            Driver::Function(function) => {
                let text = read_source_code_or_empty(file);
                let name = function.short_name();
                is_python
                    && [format!("def {name}("), format!("{name} = "), format!("class {name}")]
                        .iter()
                        .any(|it| text.contains(it))
            }
            Driver::File(own) => match Language::from_extension(own) {
                // A driver that is a shell script or a binary can run a submission in any language.
                None | Some(Language::Shell) => is_program_file(file),
                language => {
                    Language::from_extension(file) == language
                        && file_name_of(file) != file_name_of(own)
                }
            },
        }
    }

    /// Returns whether there is evidence that `file` was written to be called by this driver.
    pub fn is_likely_driver_for_file(&self, file: &Path) -> bool {
        match self {
            Driver::File(_) => self.source_mentions_file_name(file),
            _ => self.could_run_submission(file),
        }
    }

    /// Returns whether the teacher's driver mentions the name of `file`, as in `import player`, and
    /// so may depend on that name.
    pub fn source_mentions_file_name(&self, file: &Path) -> bool {
        matches!(self, Driver::File(own) if file_contains_word(own, &stem_of(file)))
    }

    /// Returns whether the teacher's wrapper program combines all of a student's `files` into one
    /// program, by compiling or importing them together. If so, it does not matter which of the
    /// files is chosen as the bot.
    pub fn combines_files_into_one_program(&self, files: &[&Path]) -> bool {
        let Driver::File(own) = self else { return false };
        let is_built_with_all = matches!(
            Language::from_extension(own),
            Some(Language::C | Language::Cpp | Language::Java)
        );
        let is_named = |file: &&Path| {
            self.source_mentions_file_name(file) && file.parent() == files[0].parent()
        };
        is_built_with_all || files.iter().all(is_named)
    }

    /// Returns the name and source text of each file of a built-in course driver. The first file is
    /// the main program.
    pub fn embedded_source_files(&self) -> impl Iterator<Item = (&'static str, &'static str)> {
        let files: &[_] = match self {
            Driver::Tjhsst => &[TJHSST_DRIVER_FILE, SHARED_PYTHON_WRAPPER_MODULE],
            Driver::Sustech => &[SUSTECH_DRIVER_FILE, SHARED_PYTHON_WRAPPER_MODULE],
            Driver::File(_) | Driver::Function(_) => &[],
        };
        files.iter().copied()
    }
}

fn file_contains_word(file: &Path, word: &str) -> bool {
    let text = read_source_code_or_empty(file);
    text.split(|c: char| !c.is_alphanumeric() && c != '_').any(|other| other == word)
}
