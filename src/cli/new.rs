//! Implements `referee new`, which writes a starter bot and adds it to `referee.toml`.

use std::fs::{self, File};
use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use clap::Args;
use toml_edit::{ArrayOfTables, DocumentMut, Item, Table, Value, value};

use crate::base::error::{path_access_error, refuse};
use crate::base::files::{
    absolute_path_resolving_links, cannot_write_message, parent_folder, path_to_string,
    read_source_code_or_empty, relative_slash_path, stem_of, write_atomically,
};
use crate::base::text::shell_quoted_path;
use crate::base::toml_file::TomlFile;
use crate::bots::function::{PythonFunction, enclosing_init_py_files};
use crate::bots::language::{Language, is_notebook};
use crate::kinds::RUN_KINDS;
use crate::report::terminal::console;
use crate::session::ExitStatus;
use crate::session::config::{Config, DEFAULT_CONFIG_FILE};

/// The standard Python modules that a bot, or the `json` module, is likely to import. A bot's file
/// must not have one of these names, or Python would import that file instead of the module.
const RESERVED_PYTHON_MODULE_NAMES: [&str; 20] = [
    "abc",
    "bisect",
    "collections",
    "copy",
    "copyreg",
    "dataclasses",
    "enum",
    "functools",
    "heapq",
    "inspect",
    "json",
    "keyword",
    "math",
    "numbers",
    "operator",
    "queue",
    "random",
    "re",
    "types",
    "typing",
];

/// The arguments of `referee new`.
#[derive(Args)]
#[group(skip)]
pub struct Arguments {
    /// The file to write. Its extension picks the language: .py, .js, .c, .cpp, .rs, .java or .sh
    file: PathBuf,
    /// Write a bot with the game's rules and a small search for you to improve, instead of one that
    /// plays at random; for .py, .cpp or .java
    #[arg(long)]
    search: bool,
    /// Write an adapter for this Python file or notebook, whose player needs its own board or game
    /// object
    #[arg(long = "for", value_name = "PROGRAM", conflicts_with = "search")]
    program: Option<PathBuf>,
}

pub fn run(arguments: &Arguments) -> Result<ExitStatus> {
    let file = &arguments.file;
    let language = Language::from_extension(file).filter(|_| !is_notebook(file));
    let starter = language.and_then(if arguments.search {
        Language::example_search_bot_source
    } else {
        Language::starter_source
    });
    let Some(starter) = starter else {
        if arguments.search {
            refuse!(
                "there is no --search starter (example bot) for {}. The file's name must end in \
                 .py, .cpp or .java, as in mine.py.",
                file.display()
            );
        }
        refuse!(
            "there is no starter (example bot) for {}. The file's name must end in one of {}, as \
             in mine.py.",
            file.display(),
            Language::EXTENSION_LIST
        );
    };
    let adapter = arguments.program.as_ref().map(|it| adapter_source(file, it)).transpose()?;
    let function = if adapter.is_some() { ":choose" } else { "" };
    let stem = stem_of(file);
    if language == Some(Language::Python) && RESERVED_PYTHON_MODULE_NAMES.contains(&stem.as_str()) {
        refuse!(
            "{} would hide Python's own `{stem}` module from every bot beside it. Call it {stem}_bot.py.",
            file.display()
        );
    }
    // The new `referee.toml` is prepared before any file is written, so that a mistake in the
    // existing config file leaves nothing half done.
    let has_others = Path::new(DEFAULT_CONFIG_FILE).exists();
    let config = config_text_with_bot(&format!("{}{function}", file.display()))?;

    let created = fs::create_dir_all(parent_folder(file)).and_then(|()| File::create_new(file));
    let mut created = match created {
        Err(error) if error.kind() == ErrorKind::AlreadyExists && file.exists() => {
            refuse!(
                "{} already exists, and is never overwritten. Choose another name.",
                file.display()
            )
        }
        created => created
            .map_err(|error| path_access_error("create", file, error, "Choose another place."))?,
    };
    created
        .write_all(adapter.as_deref().unwrap_or(starter).as_bytes())
        .with_context(|| cannot_write_message(file))?;
    if let Some(text) = config {
        // The path is resolved first, so that a `referee.toml` that is a symbolic link stays a
        // link.
        write_atomically(
            &dunce::canonicalize(DEFAULT_CONFIG_FILE).unwrap_or(DEFAULT_CONFIG_FILE.into()),
            text,
        )?;
    }
    let typed = shell_quoted_path(file) + function;
    let (state, flags) = if adapter.is_some() {
        ("Complete the lines of the new file that are marked FILL IN", "--rounds 10")
    } else if arguments.search {
        (
            "To make the bot stronger, first improve its `evaluate` function",
            "--rounds 20 --move-time 50ms",
        )
    } else {
        ("The bot plays random moves until you edit the file", "--rounds 1000")
    };
    // If `referee.toml` already existed, the command that is suggested to the user plays the new
    // bot against `random` and `greedy`, because the other bots in that file may be slow.
    let opponents = if has_others { format!("{typed} random greedy ") } else { String::new() };
    console::print_result(format!(
        "Wrote {} and entered it in {DEFAULT_CONFIG_FILE}. {state}. Next:\n    referee {opponents}{flags}\n    referee check {typed}",
        file.display()
    ))?;
    Ok(ExitStatus::Done)
}

/// Returns the source code of a Python adapter, to be saved as `file`, that imports the user's
/// `program`.
fn adapter_source(file: &Path, program: &Path) -> Result<String> {
    if [file, program].map(Language::from_extension) != [Some(Language::Python); 2] {
        refuse!(
            "with --for, both the adapter and your program must be Python files, as in: referee new adapter.py --for ai.py"
        );
    }
    let found = dunce::canonicalize(program)
        .map_err(|error| path_access_error("find", program, error, "Check the path."))?;
    let name = stem_of(program);
    if name == stem_of(file) {
        refuse!(
            "an adapter called {name}.py would import itself instead of your program, which has \
             the same name. Give the adapter another name, such as adapter.py."
        );
    }
    // A JSON string is also a Python string literal for the same text.
    let literal = |text: &str| serde_json::Value::from(text).to_string();
    let mut import = match PythonFunction::is_valid_name(&name) {
        true => format!("import {name} as program"),
        false => format!("program = __import__({})", literal(&name)),
    };
    // A bot that is a Python function can import from the working folder and from its own folder.
    // If `program` is in a package it needs its dotted name, and in any other folder it needs an
    // entry in `sys.path`.
    let dotted = relative_slash_path(
        &absolute_path_resolving_links(Path::new(".")),
        &found.with_extension(""),
    )
    .replace('/', ".");
    let is_in_a_package = enclosing_init_py_files(&found).next().is_some()
        || read_source_code_or_empty(&found).contains("from .");
    if is_in_a_package && PythonFunction::is_valid_name(&dotted) {
        import = format!("import {dotted} as program");
    } else if [Path::new("."), parent_folder(file)]
        .iter()
        .all(|it| absolute_path_resolving_links(it) != parent_folder(&found))
    {
        let folder = literal(&path_to_string(parent_folder(program)));
        import = format!("import sys\n\nsys.path.insert(0, {folder})\n{import}");
    }
    Ok(include_str!("../../bots/adapter.py").replace("import program", &import))
}

/// Returns the text of `referee.toml` with a `[[bot]]` table for `command` added, or `None` if the
/// file already has that bot.
fn config_text_with_bot(command: &str) -> Result<Option<String>> {
    let mut text = "# Options go above the first [[bot]], as in: rounds = 1000\n".to_owned();
    let mut commands = vec![command, "random", "greedy"];
    if Path::new(DEFAULT_CONFIG_FILE).exists() {
        let file = TomlFile::read(Path::new(DEFAULT_CONFIG_FILE))?;
        let config = Config::parse(&file, RUN_KINDS)?;
        if config.bots.iter().any(|entry| entry.command_text() == Some(command)) {
            return Ok(None);
        }
        if !config.bots.is_empty() {
            commands.truncate(1);
        }
        text = file.text;
    }
    let mut document: DocumentMut = text.parse()?;
    // A comment at the end of the file describes what is above it, so it is kept above the new
    // tables.
    let mut above = document.trailing().as_str().unwrap_or_default().to_owned();
    document.set_trailing("");
    for command in commands {
        let mut table = Table::from_iter([("command", value(command))]);
        match document.entry("bot").or_insert(Item::ArrayOfTables(ArrayOfTables::new())) {
            Item::Value(Value::Array(inline)) => inline.push(table.into_inline_table()),
            tables => {
                table.decor_mut().set_prefix(std::mem::take(&mut above) + "\n");
                tables
                    .as_array_of_tables_mut()
                    .context(
                        "cannot add the bot, because `bot` in referee.toml is not a list of \
                         bots. Begin each bot with [[bot]], in double brackets",
                    )?
                    .push(table);
            }
        }
    }
    document.set_trailing(above);
    Ok(Some(document.to_string()))
}
