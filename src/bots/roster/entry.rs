//! What a user writes to enter a bot: an argument, or a `[[bot]]` table.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::Result;
use serde::Deserialize;

use super::{Candidate, Protocol, folder};
use crate::base::error::{bad_input, refuse, unusable_path};
use crate::base::files::{expand_home, folder_of, name_of, stem_of};
use crate::base::text::closest;
use crate::base::time_limit::{GameTime, TimeControl, TimeSpan};
use crate::bots::toolchain::{Language, Layout, Program, Recipe};
use crate::engine::builtin::{self, Builtin};

const SHELL_SIGNS: [&str; 7] = ["&&", "||", "|", ";", ">", "2>", "<"];
const INTERPRETERS: [&str; 7] = ["python", "python3", "node", "java", "sh", "bash", "ruby"];

#[derive(Clone, Debug, Deserialize)]
#[serde(untagged, expecting = "expected a string, or an array of strings")]
pub enum CommandLine {
    Text(String),
    Words(Vec<String>),
}

impl CommandLine {
    pub(super) fn words(&self) -> Result<Vec<String>> {
        let words = match self {
            CommandLine::Words(words) => words.clone(),
            CommandLine::Text(text) => shell_words::split(text)
                .map_err(|_| bad_input!("`{text}` is no file, and as a command line it has an unclosed quote. Check the path, or close the quote."))?,
        };
        if let CommandLine::Text(text) = self
            && let Some(sign) = SHELL_SIGNS.iter().find(|&&sign| {
                text.contains(&format!(" {sign} ")) && words.iter().any(|word| word == sign)
            })
        {
            refuse!(
                "`{text}` has a `{sign}`, but commands run without a shell. Write it as sh -c '...', or put it in a script."
            );
        }
        if words.first().is_none_or(String::is_empty) {
            refuse!(
                "a bot's command is empty. Name a file, a folder, a command line or a built-in."
            );
        }
        Ok(words.iter().map(|word| expand_home(word).to_string_lossy().into_owned()).collect())
    }
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct Entry {
    pub name: Option<String>,
    command: CommandLine,
    protocol: Option<Protocol>,
    dir: Option<String>,
    #[serde(default)]
    env: BTreeMap<String, String>,
    build: Option<CommandLine>,
    move_time: Option<TimeSpan>,
    tc: Option<GameTime>,
    #[serde(default)]
    send_clock: bool,
    /// The folder that relative paths start from.
    #[serde(skip)]
    pub base: PathBuf,
}

impl Entry {
    /// Reads `[NAME=][gtp:|codingame:]WHAT`.
    pub fn from_argument(argument: &str) -> Entry {
        let is_name = |name: &str| {
            !name.is_empty() && !name.contains(|c: char| c == '/' || c.is_whitespace())
        };
        let named = argument
            .split_once('=')
            .filter(|(name, _)| is_name(name) && !Path::new(argument).exists());
        Entry {
            name: named.map(|(name, _)| name.to_owned()),
            command: CommandLine::Text(named.map_or(argument, |(_, what)| what).to_owned()),
            protocol: None,
            dir: None,
            env: BTreeMap::new(),
            build: None,
            move_time: None,
            tc: None,
            send_clock: false,
            base: PathBuf::from("."),
        }
    }

    /// The name that an argument can call this table by.
    pub fn label(&self) -> Option<String> {
        let first_word = || Some(stem_of(Path::new(self.command.words().ok()?.first()?)));
        self.name.clone().or_else(first_word)
    }

    /// The command, unless it is written as an array.
    pub fn command_text(&self) -> Option<&str> {
        match &self.command {
            CommandLine::Text(text) => Some(text),
            CommandLine::Words(_) => None,
        }
    }

    pub(super) fn resolve(&self, search: &mut folder::Search) -> Result<Vec<Candidate>> {
        let (protocol, command) = self.split_protocol();
        let time = TimeControl::choose(self.move_time, self.tc)
            .map_err(|problem| bad_input!("in a [[bot]] table, {problem}"))?;
        let mut candidates = self.find(&command, search)?;
        if let (Some(name), 2..) = (&self.name, candidates.len()) {
            refuse!(
                "`{name}` names a folder of {} bots. Drop the name: each is called after its file.",
                candidates.len()
            );
        }
        for Candidate { bot, is_named } in &mut candidates {
            *is_named = self.name.is_some();
            bot.name = self.name.clone().unwrap_or(std::mem::take(&mut bot.name));
            bot.protocol = protocol.unwrap_or(bot.protocol);
            bot.time = time;
            bot.send_clock = self.send_clock;
            match &mut bot.program {
                Program::Files(recipe) => recipe.env.extend(self.env.clone()),
                Program::Builtin(builtin) if bot.protocol != Protocol::Json => {
                    refuse!(
                        "`{builtin}` is a built-in, which speaks only the JSON protocol. Drop the other protocol."
                    )
                }
                _ => {}
            }
        }
        Ok(candidates)
    }

    fn split_protocol(&self) -> (Option<Protocol>, CommandLine) {
        if let CommandLine::Text(text) = &self.command {
            for protocol in Protocol::PREFIXED {
                if let Some(rest) = text.strip_prefix(protocol.prefix()) {
                    return (Some(protocol), CommandLine::Text(rest.to_owned()));
                }
            }
        }
        (self.protocol, self.command.clone())
    }

    fn find(&self, command: &CommandLine, search: &mut folder::Search) -> Result<Vec<Candidate>> {
        let dir = self.base.join(expand_home(self.dir.as_deref().unwrap_or(".")));
        let dir = dir.canonicalize().map_err(|error| {
            unusable_path("use the folder", &dir, error, "Check the bot's `dir`.")
        })?;
        let has_workspace = self.dir.is_some() || self.build.is_some();
        let whole = match command {
            CommandLine::Text(text) => Some(text),
            CommandLine::Words(words) => words.first().filter(|_| words.len() == 1),
        };
        let mut words = None;
        if let Some(whole) = whole.filter(|whole| !whole.is_empty()) {
            if Builtin::is_named_by(whole) {
                let builtin = whole.parse().map_err(|problem| bad_input!("{problem}."))?;
                return Ok(vec![Candidate::new(whole.clone(), Program::Builtin(builtin))]);
            }
            let path = dir.join(expand_home(whole));
            if path.is_dir() {
                return search.bots_in(&path);
            } else if path.is_file() && !has_workspace {
                let recipe = Recipe::new(
                    vec![name_of(&path)],
                    &folder_of(&path).canonicalize()?,
                    Layout::Named,
                );
                return Ok(vec![Candidate::new(stem_of(&path), Program::Files(recipe))]);
            } else if path.is_file() {
                words = Some(vec![expand_home(whole).to_string_lossy().into_owned()]);
            }
        }

        let layout = if has_workspace { Layout::Workspace } else { Layout::Named };
        let mut recipe = Recipe::new(words.map_or_else(|| command.words(), Ok)?, &dir, layout);
        recipe.build = self.build.as_ref().map(CommandLine::words).transpose()?;
        let program = &recipe.command[0];
        if recipe.build.is_none()
            && !dir.join(program).is_file()
            && (program.contains('/') || which::which(program).is_err())
        {
            return Err(unknown_bot(whole.unwrap_or(program), program, &dir));
        }
        if recipe.command.len() == 1 && INTERPRETERS.contains(&program.as_str()) {
            refuse!(
                "`{program}` by itself is no bot. Name only the bot's file, or put the whole command in quotes: \"{program} FILE\"."
            );
        }
        let script = recipe.command.iter().find(|word| Language::of(Path::new(word)).is_some());
        Ok(vec![Candidate::new(
            stem_of(Path::new(script.unwrap_or(program))),
            Program::Files(recipe),
        )])
    }
}

fn unknown_bot(typed: &str, program: &str, dir: &Path) -> anyhow::Error {
    let neighbours =
        dir.read_dir().into_iter().flatten().flatten().map(|entry| name_of(&entry.path()));
    let neighbours: Vec<String> = neighbours.take(10_000).collect();
    let same_stem =
        neighbours.iter().map(String::as_str).find(|name| stem_of(Path::new(name)) == program);
    let file = same_stem.or_else(|| closest(program, neighbours.iter().map(String::as_str)));
    let fix = match file.map(str::to_owned).or_else(|| Builtin::suggest(program)) {
        Some(meant) => format!("Did you mean `{meant}`?"),
        None => format!("Check the path; the built-ins are {}.", builtin::LISTED),
    };
    let what = if typed == program { "it" } else { &format!("`{program}`") };
    bad_input!(
        "unknown bot `{typed}`: {what} is not a built-in, a file, a folder or a program on PATH. {fix}"
    )
}
