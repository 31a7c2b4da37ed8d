//! Describes a bot that is a Python function, and installs the driver program that calls it.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use bytesize::ByteSize;
use serde::{Deserialize, Serialize};

use super::cache;
use super::form::BoardAndMoveFormat;
use super::language::Language;
use crate::base::error::refuse;
use crate::base::files::{
    cannot_write_message, file_name_of, parent_folder, path_to_string, read_text,
};
use crate::base::text::{escape_control_characters, truncate_with_ellipsis};

/// The name and source text of the Python module that every built-in driver imports.
pub const SHARED_PYTHON_WRAPPER_MODULE: (&str, &str) =
    ("course_driver.py", include_str!("../../bots/drivers/course_driver.py"));
/// The name and source text of each file of the driver that calls Python functions. The first file
/// is the main program.
pub const PYTHON_FUNCTION_WRAPPER_FILES: [(&str, &str); 15] = [
    ("function_driver.py", include_str!("../../bots/drivers/function_driver.py")),
    ("function_call.py", include_str!("../../bots/drivers/function_call.py")),
    ("function_batch.py", include_str!("../../bots/drivers/function_batch.py")),
    ("function_exit.py", include_str!("../../bots/drivers/function_exit.py")),
    ("function_server.py", include_str!("../../bots/drivers/function_server.py")),
    ("function_imports.py", include_str!("../../bots/drivers/function_imports.py")),
    ("function_form.py", include_str!("../../bots/drivers/function_form.py")),
    ("function_answer.py", include_str!("../../bots/drivers/function_answer.py")),
    ("function_constants.py", include_str!("../../bots/drivers/function_constants.py")),
    ("function_handout.py", include_str!("../../bots/drivers/function_handout.py")),
    ("function_loading.py", include_str!("../../bots/drivers/function_loading.py")),
    ("function_roles.py", include_str!("../../bots/drivers/function_roles.py")),
    ("function_source.py", include_str!("../../bots/drivers/function_source.py")),
    ("function_trial.py", include_str!("../../bots/drivers/function_trial.py")),
    SHARED_PYTHON_WRAPPER_MODULE,
];

/// A Python function that chooses a bot's moves, with the details of how to call it.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct PythonFunction {
    /// The function's name, such as `choose_move`, or `MyAI.place` for a method.
    pub name: String,
    /// The parts of the function's format for boards and moves that the user gave with `--form`, so
    /// that they need not be detected.
    pub declared: BoardAndMoveFormat,
    /// The function's complete format for boards and moves, once it has been detected. Until then
    /// the wrapper program that calls the function answers only the test requests that detect the
    /// format.
    pub form: BoardAndMoveFormat,
    pub loading: ImportOptions,
    /// Whether the function's parameters may be recognised by alternative names, such as `color`
    /// for `player`. This is false for a function that was entered by release 1.2.0, so that it is
    /// still called in the same way as then.
    pub has_other_names: bool,
    /// Whether the function has a parameter called `boards`, and so answers for many games at once.
    pub takes_batches: bool,
}

/// The options for importing the Python file that holds a bot's function.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct ImportOptions {
    /// Whether the import skips the file's top-level calls and loops, and runs only its
    /// definitions.
    pub definitions_only: bool,
    pub handout: Option<CourseHandoutFile>,
}

/// A Python file of helper code that a course gives its students. The run stores the text, so the
/// original file is not needed later.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct CourseHandoutFile {
    file_name: String,
    pub text: String,
}

impl ImportOptions {
    pub fn is_default(&self) -> bool {
        *self == ImportOptions::default()
    }

    /// Returns these import options, with any that are not set taken from `earlier`.
    pub fn with_defaults_from(self, earlier: ImportOptions) -> ImportOptions {
        ImportOptions {
            definitions_only: self.definitions_only || earlier.definitions_only,
            handout: self.handout.or(earlier.handout),
        }
    }
}

impl CourseHandoutFile {
    pub fn read(file: &Path) -> Result<CourseHandoutFile> {
        if Language::from_extension(file) != Some(Language::Python) {
            refuse!(
                "the handout {} is not a Python file. Give --handout a .py or .ipynb file.",
                file.display()
            );
        }
        let mut text = read_text(file, ByteSize::mib(64))?;
        // A notebook's cell outputs can be large and are not needed, so they are removed.
        if let Ok(mut notebook) = serde_json::from_str::<serde_json::Value>(&text) {
            let cells = notebook.get_mut("cells").and_then(|it| it.as_array_mut()).into_iter();
            cells.flatten().filter_map(|it| it.as_object_mut()?.remove("outputs")).for_each(drop);
            text = notebook.to_string();
        }
        Ok(CourseHandoutFile { file_name: file_name_of(file), text })
    }
}

impl PythonFunction {
    pub fn is_valid_name(text: &str) -> bool {
        text.split('.').all(|part| {
            part.starts_with(|c: char| !c.is_numeric())
                && part.chars().all(|c| c.is_alphanumeric() || c == '_')
        })
    }

    pub fn from_name(name: &str, declared: Option<BoardAndMoveFormat>) -> Result<PythonFunction> {
        if !PythonFunction::is_valid_name(name) {
            refuse!(
                "`{}` is not the name of a function. Write it as in choose_move or MyAI.place.",
                truncate_with_ellipsis(&escape_control_characters(name), 100)
            );
        }
        let declared = declared.unwrap_or_default();
        Ok(PythonFunction { name: name.to_owned(), declared, ..PythonFunction::default() })
    }

    /// Returns the function's name without its class, such as `place` for `MyAI.place`.
    pub fn short_name(&self) -> &str {
        self.name.rsplit('.').next().unwrap_or_default()
    }

    /// Writes the Python driver into the cache if needed. Returns the driver's path, and the
    /// arguments that follow the bot's file on its command line.
    pub fn driver_command(&self) -> Result<(PathBuf, Vec<String>)> {
        let handout = self.loading.handout.as_ref();
        let handout = handout.map(|it| (format!("handout/{}", it.file_name), &it.text));
        let folder = cache::get_or_create_verified_cache_folder(
            &format!("{PYTHON_FUNCTION_WRAPPER_FILES:?} {handout:?}"),
            |folder| {
                let handout = handout.iter().map(|(name, text)| (name.as_str(), text.as_str()));
                let write = |(name, text)| fs::write(folder.join(name), text);
                fs::create_dir(folder.join("handout"))
                    .and_then(|()| {
                        PYTHON_FUNCTION_WRAPPER_FILES.into_iter().chain(handout).try_for_each(write)
                    })
                    .with_context(|| cannot_write_message(folder))
            },
        )?;
        let mut arguments = vec![self.name.clone(), self.form.to_string()];
        let has_exact_names = self.form.is_fully_specified() && !self.has_other_names;
        arguments.extend(has_exact_names.then(|| "--exact-names".into()));
        arguments.extend(self.loading.definitions_only.then(|| "--definitions-only".into()));
        arguments
            .extend(handout.map(|it| format!("--handout={}", path_to_string(&folder.join(it.0)))));
        Ok((folder.join(PYTHON_FUNCTION_WRAPPER_FILES[0].0), arguments))
    }
}

/// Returns the `__init__.py` of each Python package that contains `file`, innermost first.
pub fn enclosing_init_py_files(file: &Path) -> impl Iterator<Item = PathBuf> {
    let starts = parent_folder(file).ancestors().map(|folder| folder.join("__init__.py"));
    starts.take_while(|start| start.is_file())
}
