//! A Python function as a bot: the driver that calls it, and how it is to be called.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

use super::cache;
use super::form::Form;
use crate::base::error::refuse;
use crate::base::files::{cannot_write, folder_of};
use crate::base::text::{printable, shortened};

/// What every built-in driver imports, with its text.
pub const SHARED_MODULE: (&str, &str) =
    ("course_driver.py", include_str!("../../bots/drivers/course_driver.py"));
/// The first is the program.
pub const FUNCTION_DRIVER: [(&str, &str); 5] = [
    ("function_driver.py", include_str!("../../bots/drivers/function_driver.py")),
    ("function_call.py", include_str!("../../bots/drivers/function_call.py")),
    ("function_form.py", include_str!("../../bots/drivers/function_form.py")),
    ("function_trial.py", include_str!("../../bots/drivers/function_trial.py")),
    SHARED_MODULE,
];

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Function {
    /// As in `choose_move` or `MyAI.place`.
    pub name: String,
    /// What the user has said of its form.
    pub declared: Form,
    /// The whole form, once it is known. Until then the driver answers only a trial's questions.
    pub form: Form,
}

impl Function {
    pub fn is_name(text: &str) -> bool {
        text.split('.').all(|part| {
            part.starts_with(|c: char| !c.is_numeric())
                && part.chars().all(|c| c.is_alphanumeric() || c == '_')
        })
    }

    pub fn named(name: &str, declared: Option<Form>) -> Result<Function> {
        if !Function::is_name(name) {
            refuse!(
                "`{}` is not the name of a function. Write it as in choose_move or MyAI.place.",
                shortened(&printable(name), 100)
            );
        }
        let declared = declared.unwrap_or_default();
        Ok(Function { name: name.to_owned(), declared, form: Form::default() })
    }

    /// Its name without its class.
    pub fn short_name(&self) -> &str {
        self.name.rsplit('.').next().unwrap_or_default()
    }
}

/// The driver's program, in a folder of the cache.
pub fn driver_program() -> Result<PathBuf> {
    let folder = cache::sealed_entry(&format!("{FUNCTION_DRIVER:?}"), |folder| {
        let write = |(name, text): &(&str, &str)| fs::write(folder.join(name), text);
        FUNCTION_DRIVER.iter().try_for_each(write).with_context(|| cannot_write(folder))
    })?;
    Ok(folder.join(FUNCTION_DRIVER[0].0))
}

/// The `__init__.py` of each package that `file` is a part of, the innermost first.
pub fn packages_around(file: &Path) -> impl Iterator<Item = PathBuf> {
    let starts = folder_of(file).ancestors().map(|folder| folder.join("__init__.py"));
    starts.take_while(|start| start.is_file())
}
