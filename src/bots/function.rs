//! A Python function as a bot: the driver that calls it, and how it is to be called.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use bytesize::ByteSize;
use serde::{Deserialize, Serialize};

use super::cache;
use super::form::Form;
use super::language::Language;
use crate::base::error::refuse;
use crate::base::files::{cannot_write, folder_of, name_of, read_text, text_of};
use crate::base::text::{printable, shortened};

/// What every built-in driver imports, with its text.
pub const SHARED_MODULE: (&str, &str) =
    ("course_driver.py", include_str!("../../bots/drivers/course_driver.py"));
/// The name and the text of each of the driver's files. The first file is the program.
pub const FUNCTION_DRIVER: [(&str, &str); 13] = [
    ("function_driver.py", include_str!("../../bots/drivers/function_driver.py")),
    ("function_call.py", include_str!("../../bots/drivers/function_call.py")),
    ("function_batch.py", include_str!("../../bots/drivers/function_batch.py")),
    ("function_server.py", include_str!("../../bots/drivers/function_server.py")),
    ("function_imports.py", include_str!("../../bots/drivers/function_imports.py")),
    ("function_form.py", include_str!("../../bots/drivers/function_form.py")),
    ("function_answer.py", include_str!("../../bots/drivers/function_answer.py")),
    ("function_constants.py", include_str!("../../bots/drivers/function_constants.py")),
    ("function_loading.py", include_str!("../../bots/drivers/function_loading.py")),
    ("function_roles.py", include_str!("../../bots/drivers/function_roles.py")),
    ("function_source.py", include_str!("../../bots/drivers/function_source.py")),
    ("function_trial.py", include_str!("../../bots/drivers/function_trial.py")),
    SHARED_MODULE,
];

/// A Python function that plays, and how it is called.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Function {
    /// As in `choose_move` or `MyAI.place`.
    pub name: String,
    /// What the user has said of its form.
    pub declared: Form,
    /// The whole form, once it is known. Until then the driver answers only a trial's questions.
    pub form: Form,
    pub loading: Loading,
    /// Whether names such as `color` counted when its form was found. In runs of 1.2.0 they did not.
    pub has_other_names: bool,
    /// Whether it has a parameter called `boards`, and so answers for many games at once.
    pub takes_batches: bool,
}

/// How the file of a function is imported.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Loading {
    /// Whether top-level calls and loops are skipped.
    pub definitions_only: bool,
    pub handout: Option<Handout>,
}

/// A course's helper code. A run keeps its text, so that the file need not stay.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Handout {
    file_name: String,
    text: String,
}

impl Loading {
    pub fn is_plain(&self) -> bool {
        *self == Loading::default()
    }

    /// Returns these settings, with what they leave open taken from `earlier`.
    pub fn or(self, earlier: Loading) -> Loading {
        Loading {
            definitions_only: self.definitions_only || earlier.definitions_only,
            handout: self.handout.or(earlier.handout),
        }
    }
}

impl Handout {
    pub fn read(file: &Path) -> Result<Handout> {
        if Language::of(file) != Some(Language::Python) {
            refuse!("the handout {} is no Python file. Give a .py or an .ipynb.", file.display());
        }
        let mut text = read_text(file, ByteSize::mib(64))?;
        // A notebook's outputs can be large.
        if let Ok(mut notebook) = serde_json::from_str::<serde_json::Value>(&text) {
            let cells = notebook.get_mut("cells").and_then(|it| it.as_array_mut()).into_iter();
            cells.flatten().filter_map(|it| it.as_object_mut()?.remove("outputs")).for_each(drop);
            text = notebook.to_string();
        }
        Ok(Handout { file_name: name_of(file), text })
    }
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
        Ok(Function { name: name.to_owned(), declared, ..Function::default() })
    }

    /// Its name without its class.
    pub fn short_name(&self) -> &str {
        self.name.rsplit('.').next().unwrap_or_default()
    }

    /// Returns the driver's program, in a folder of the cache, and its arguments after the bot's file.
    pub fn driver_command(&self) -> Result<(PathBuf, Vec<String>)> {
        let handout = self.loading.handout.as_ref();
        let handout = handout.map(|it| (format!("handout/{}", it.file_name), &it.text));
        let folder = cache::sealed_entry(&format!("{FUNCTION_DRIVER:?} {handout:?}"), |folder| {
            let handout = handout.iter().map(|(name, text)| (name.as_str(), text.as_str()));
            let write = |(name, text)| fs::write(folder.join(name), text);
            fs::create_dir(folder.join("handout"))
                .and_then(|()| FUNCTION_DRIVER.into_iter().chain(handout).try_for_each(write))
                .with_context(|| cannot_write(folder))
        })?;
        let mut arguments = vec![self.name.clone(), self.form.to_string()];
        let has_exact_names = self.form.is_whole() && !self.has_other_names;
        arguments.extend(has_exact_names.then(|| "--exact-names".into()));
        arguments.extend(self.loading.definitions_only.then(|| "--definitions-only".into()));
        arguments.extend(handout.map(|it| format!("--handout={}", text_of(&folder.join(it.0)))));
        Ok((folder.join(FUNCTION_DRIVER[0].0), arguments))
    }
}

/// The `__init__.py` of each package that `file` is a part of, the innermost first.
pub fn packages_around(file: &Path) -> impl Iterator<Item = PathBuf> {
    let starts = folder_of(file).ancestors().map(|folder| folder.join("__init__.py"));
    starts.take_while(|start| start.is_file())
}
