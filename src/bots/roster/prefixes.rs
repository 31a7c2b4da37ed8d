//! Parses the prefixes and suffixes of a bot argument: its time control, its protocol, the wrapper
//! program for a course's bots, and the name of its Python function.

use std::path::Path;

use anyhow::Result;

use super::command_line::{CommandLine, excerpt_for_message};
use super::entry::BotSpec;
use crate::base::error::{bad_input, refuse};
use crate::base::files::expand_home;
use crate::bots::conditions::GameConditions;
use crate::bots::driver::Driver;
use crate::bots::function::PythonFunction;
use crate::bots::language::Language;
use crate::bots::protocol::Protocol;
use crate::process::command_line::quote;

impl BotSpec {
    /// Returns a copy of this entry with its prefixes, such as `gtp:` or `100ms:`, removed from the
    /// command and stored as settings.
    pub(super) fn with_prefixes_parsed(&self, conditions: &GameConditions) -> Result<BotSpec> {
        let mut entry = self.clone();
        entry.extract_time_control_prefix()?;
        if let Some((protocol, rest)) =
            entry.command_text().and_then(Protocol::split_protocol_prefix)
        {
            entry.command = CommandLine::Text(rest.to_owned());
            entry.protocol = Some(protocol);
        }
        entry.extract_time_control_prefix()?;
        if let Some(driver) = entry.extract_command_prefix(Driver::from_built_in_name) {
            if !entry.is_file_or_folder() {
                let what = excerpt_for_message(entry.command_text().unwrap_or_default());
                let prefix = driver.name();
                refuse!(
                    "the prefix {prefix}: takes a file or a folder, but `{what}` does not exist. \
                     Check the path."
                );
            }
            entry.driver = Some(driver);
            return Ok(entry);
        }
        entry.extract_python_function_name()?;
        let path =
            entry.driver_path.as_ref().map(|path| Driver::resolve_config_path(path, &entry.base));
        let form = entry.form.clone().or(conditions.form.clone());
        let own = Driver::from_settings(path.as_deref(), entry.function.as_deref(), form)?;
        let for_all = conditions.driver.clone().filter(|driver| {
            let is_other_language = |whole| {
                Language::from_extension(Path::new(whole)).is_some_and(|it| it != Language::Python)
            };
            let is_function = matches!(driver, Driver::Function(_));
            entry.is_file_or_folder()
                && !(is_function
                    && entry.command.as_path_or_builtin_name().is_some_and(is_other_language))
        });
        entry.driver = own.or(for_all).or(entry.driver);
        if let Some(Driver::Function(function)) = &mut entry.driver {
            function.loading =
                conditions.loading.clone().with_defaults_from(function.loading.clone());
        }
        if entry.protocol == Some(Protocol::Batch) && entry.function.is_some() {
            refuse!(
                "the prefix batch: is for a program that reads the requests itself. To give a \
                 Python function many games at once, drop the prefix and call its board parameter \
                 `boards`."
            );
        }
        match (&mut entry.driver, &entry.form) {
            (Some(Driver::Function(function)), Some(form)) => function.declared = form.clone(),
            (_, Some(_)) => refuse!(
                "a bot was given a `form`, which says how a Python function takes the board and \
                 returns its move, but no function was named. Add `function` to the bot's [[bot]] \
                 table, or write the bot as FILE.py:FUNCTION."
            ),
            (_, None) => {}
        }
        Ok(entry)
    }

    /// Moves the function's name in `FILE.py:NAME` from the command to `function`. A git revision
    /// may follow the file or the name. The arguments `--form=WORDS` and `--step=N` are also
    /// removed, and set this bot's format for boards and moves, and its training step.
    fn extract_python_function_name(&mut self) -> Result<()> {
        let split = |word: &str| {
            let (file, rest) = word.rsplit_once(':').filter(|_| !self.path_exists(word))?;
            let (name, rev) = rest.split_at(rest.find('@').unwrap_or(rest.len()));
            let is_python = [".py", ".ipynb"]
                .iter()
                .any(|it| file.to_lowercase().ends_with(it) || file.contains(&format!("{it}@")));
            (is_python && PythonFunction::is_valid_name(name))
                .then(|| (format!("{file}{rev}"), name.to_owned()))
        };
        let is_file = |(file, _): &(String, String)| self.path_exists(file) || !file.contains(' ');
        let (command, name) =
            match self.command.as_path_or_builtin_name().and_then(split).filter(is_file) {
                Some((file, name)) => (file, name),
                None => {
                    let Ok(mut words) = self.command.words() else { return Ok(()) };
                    let Some((file, name)) = split(&words[0]) else { return Ok(()) };
                    words[0] = file;
                    for word in words.extract_if(1.., |word| word.starts_with("--form=")) {
                        let form = word["--form=".len()..].parse();
                        self.form = Some(form.map_err(|problem| bad_input!("{problem}."))?);
                    }
                    for word in words.extract_if(1.., |word| word.starts_with("--step=")) {
                        let fix = "Write a whole number, as in --step=500.";
                        let step = word["--step=".len()..].parse();
                        self.step = Some(step.map_err(|_| {
                            bad_input!(
                                "`{}` is not a valid training step. {fix}",
                                excerpt_for_message(&word)
                            )
                        })?);
                    }
                    if words.len() > 1 {
                        words = words.iter().map(|word| quote(word)).collect();
                    }
                    (words.join(" "), name)
                }
            };
        self.command = CommandLine::Text(command);
        self.function = Some(name);
        self.is_named_after_function = true;
        Ok(())
    }

    /// Removes a time prefix such as `100ms:` or `10+0.1:` from the command, and stores it as the
    /// bot's time control.
    pub(super) fn extract_time_control_prefix(&mut self) -> Result<()> {
        let is_clock = |text: &str| {
            text.split_once('+').is_some_and(|(base, more)| {
                [base, more].iter().all(|part| part.parse::<f64>().is_ok())
            })
        };
        let is_time = |text: &str| is_clock(text) || humantime::parse_duration(text).is_ok();
        let Some(time) = self.extract_command_prefix(|text| is_time(text).then(|| text.to_owned()))
        else {
            return Ok(());
        };
        let mistake = |problem: &str| {
            bad_input!("the prefix `{time}:` is not a valid time limit: {problem}.")
        };
        (self.move_time, self.tc) = match is_clock(&time) {
            true => (None, Some(time.parse().map_err(mistake)?)),
            false => (Some(time.parse().map_err(|problem: String| mistake(&problem))?), None),
        };
        Ok(())
    }

    /// Removes a `PREFIX:` that `read` accepts from the command, and returns its value. Nothing is
    /// removed if a file exists whose name includes the prefix.
    fn extract_command_prefix<T>(&mut self, read: impl Fn(&str) -> Option<T>) -> Option<T> {
        let text = self.command_text()?;
        let (prefix, rest) = text.split_once(':')?;
        let value = read(prefix).filter(|_| !prefix.contains(char::is_whitespace))?;
        let program = self.command.words().ok().and_then(|words| words.into_iter().next());
        if self.path_exists(text) || program.is_some_and(|program| self.path_exists(&program)) {
            return None;
        }
        self.command = CommandLine::Text(rest.to_owned());
        Some(value)
    }

    /// Returns whether the entry names a file or a folder, perhaps at a git revision, rather than a
    /// command line.
    fn is_file_or_folder(&self) -> bool {
        self.command.as_path_or_builtin_name().is_some_and(|whole| self.path_exists(whole))
            || self.split_git_revision().is_some()
    }

    pub(super) fn path_exists(&self, name: &str) -> bool {
        self.working_folder().join(expand_home(name)).exists()
    }
}
