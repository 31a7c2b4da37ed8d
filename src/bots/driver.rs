//! A program that runs in a submission's place, and calls the function that the student wrote.

use std::path::{Path, PathBuf};

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::form::Form;
use super::function::{Function, SHARED_MODULE};
use super::language::{Language, is_notebook, is_program};
use crate::base::error::{refuse, unusable_path};
use crate::base::files::{expand_home, name_of, source_text, stem_of};

const TJHSST: (&str, &str) =
    ("tjhsst_driver.py", include_str!("../../bots/drivers/tjhsst_driver.py"));
const SUSTECH: (&str, &str) =
    ("sustech_driver.py", include_str!("../../bots/drivers/sustech_driver.py"));

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Driver {
    Tjhsst,
    Sustech,
    /// The teacher's own.
    File(PathBuf),
    /// Calls a Python function. It lies in the cache, so the bot can run in place.
    Function(Function),
}

impl Driver {
    /// What `--driver` names: a file, or else a built-in driver.
    pub fn named(path: &Path) -> Result<Driver> {
        if let Some(driver) = path.to_str().and_then(Driver::built_in).filter(|_| !path.is_file()) {
            return Ok(driver);
        }
        let fix = "Give --driver a program's file, tjhsst or sustech.";
        let file =
            dunce::canonicalize(path).map_err(|error| unusable_path("find", path, error, fix))?;
        if !is_program(&file) {
            refuse!("the driver {} is not a program. {fix}", path.display());
        }
        Ok(Driver::File(file))
    }

    /// What `driver`, `function` and `form` ask for together, as flags or as a table's keys.
    pub fn chosen(
        driver: Option<&Path>,
        function: Option<&str>,
        form: Option<Form>,
    ) -> Result<Option<Driver>> {
        match (driver, function) {
            (Some(_), Some(_)) => {
                refuse!("a driver and a function each say how to call a bot. Keep one of them.")
            }
            (_, Some(name)) => Ok(Some(Driver::Function(Function::named(name, form)?))),
            (driver, None) => driver.map(Driver::named).transpose(),
        }
    }

    /// A driver's path as a file in the folder `base` gives it.
    pub fn anchored(path: &Path, base: &Path) -> PathBuf {
        match path.to_str().and_then(Driver::built_in) {
            Some(_) => path.to_owned(),
            None => base.join(expand_home(&path.to_string_lossy())),
        }
    }

    pub fn built_in(name: &str) -> Option<Driver> {
        [Driver::Tjhsst, Driver::Sustech].into_iter().find(|driver| driver.name() == name)
    }

    pub fn name(&self) -> String {
        match self {
            Driver::Tjhsst => "tjhsst".into(),
            Driver::Sustech => "sustech".into(),
            Driver::File(path) => name_of(path),
            Driver::Function(function) => function.name.clone(),
        }
    }

    /// Whether `file` could be a bot, under `driver` or by itself. Only a function can be in a notebook.
    pub fn is_playable(driver: Option<&Driver>, file: &Path) -> bool {
        let calls_a_function = matches!(driver, Some(Driver::Function(_)));
        is_program(file) || (calls_a_function && is_notebook(file) && file.is_file())
    }

    /// Returns the name of the file that runs, for a driver that is put beside a submission.
    pub fn program_name(&self) -> String {
        self.texts().next().map_or(self.name(), |(name, _)| name.to_owned())
    }

    /// Whether `file` could be the submission that this driver calls.
    pub fn could_run(&self, file: &Path) -> bool {
        let is_python = Language::of(file) == Some(Language::Python);
        match self {
            Driver::Tjhsst => {
                is_python && has_word(file, "Strategy") && has_word(file, "best_strategy")
            }
            Driver::Sustech => {
                is_python && has_word(file, "AI") && has_word(file, "candidate_list")
            }
            Driver::Function(function) => {
                let text = source_text(file);
                let name = function.short_name();
                is_python
                    && [format!("def {name}("), format!("{name} = "), format!("class {name}")]
                        .iter()
                        .any(|it| text.contains(it))
            }
            Driver::File(own) => match Language::of(own) {
                // A script can run a submission in any language.
                None | Some(Language::Shell) => is_program(file),
                language => Language::of(file) == language && name_of(file) != name_of(own),
            },
        }
    }

    /// Whether `file` shows that it was written for this driver.
    pub fn is_meant_by(&self, file: &Path) -> bool {
        match self {
            Driver::File(_) => self.mentions(file),
            _ => self.could_run(file),
        }
    }

    /// Whether it may rely on the name of `file`, as in `import player`.
    pub fn mentions(&self, file: &Path) -> bool {
        matches!(self, Driver::File(own) if has_word(own, &stem_of(file)))
    }

    /// Whether it makes one program of these files, whichever of them it is given.
    pub fn loads_together(&self, files: &[&Path]) -> bool {
        let Driver::File(own) = self else { return false };
        let is_built_with_all =
            matches!(Language::of(own), Some(Language::C | Language::Cpp | Language::Java));
        let is_named = |file: &&Path| self.mentions(file) && file.parent() == files[0].parent();
        is_built_with_all || files.iter().all(is_named)
    }

    /// The files of a built-in driver, each with its text. The first is the program.
    pub fn texts(&self) -> impl Iterator<Item = (&'static str, &'static str)> {
        let files: &[_] = match self {
            Driver::Tjhsst => &[TJHSST, SHARED_MODULE],
            Driver::Sustech => &[SUSTECH, SHARED_MODULE],
            Driver::File(_) | Driver::Function(_) => &[],
        };
        files.iter().copied()
    }
}

fn has_word(file: &Path, word: &str) -> bool {
    let text = source_text(file);
    text.split(|c: char| !c.is_alphanumeric() && c != '_').any(|other| other == word)
}
