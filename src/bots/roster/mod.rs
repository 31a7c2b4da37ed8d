//! Turns arguments and `[[bot]]` tables into named bots, and gets them ready to launch.

mod bot_folder;
mod entry;
mod folder;
mod names;
mod ready;

use std::path::Path;

use anyhow::Result;
use serde::{Deserialize, Serialize};

pub use super::protocol::Protocol;
pub use entry::Entry;
pub use ready::{Entrant, get_ready};

use crate::base::error::refuse;
use crate::base::time_limit::TimeControl;
use crate::bots::Conditions;
use crate::bots::toolchain::{Digests, Layout, Program};
use crate::othello::Size;

/// One competitor, as `run.json` keeps it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Bot {
    pub name: String,
    pub protocol: Protocol,
    pub program: Program,
    /// Its own limit, in a handicap match.
    pub time: Option<TimeControl>,
    /// Whether a GTP engine is told its time.
    #[serde(default)]
    pub send_clock: bool,
    pub digests: Digests,
}

#[derive(Debug, Default)]
pub struct Roster {
    pub bots: Vec<Bot>,
    /// What was passed over in folders, each with the reason.
    pub skipped: Vec<String>,
}

/// A bot that may not have its final name yet.
struct Candidate {
    bot: Bot,
    is_named: bool,
}

impl Candidate {
    fn new(name: String, program: Program) -> Candidate {
        Candidate {
            bot: Bot {
                name,
                protocol: Protocol::Json,
                program,
                time: None,
                send_clock: false,
                digests: Digests::new(),
            },
            is_named: false,
        }
    }
}

impl Roster {
    pub fn assemble(entries: &[Entry], conditions: &Conditions) -> Result<Roster> {
        Roster::search(entries, conditions, false)
    }

    /// For the commands that take one bot. It may still turn out to be several.
    pub fn of_one(entry: Entry, conditions: &Conditions) -> Result<Roster> {
        Roster::search(&[entry], conditions, true)
    }

    fn search(entries: &[Entry], conditions: &Conditions, expects_one: bool) -> Result<Roster> {
        let (mut candidates, mut skipped) = (Vec::new(), Vec::new());
        for entry in entries {
            candidates.extend(entry.resolve(&mut folder::Search {
                skipped: &mut skipped,
                follows_links: !conditions.sandbox,
                expects_one,
            })?);
        }
        let bots = names::settle(candidates)?;
        bots.iter().try_for_each(|bot| bot.check_size(conditions.size))?;
        Ok(Roster { bots, skipped })
    }
}

impl Bot {
    pub fn check_size(&self, size: Size) -> Result<()> {
        match (&self.program, self.protocol.limited_to_8x8()) {
            (Program::Builtin(builtin), _) => builtin.check_size(size),
            (_, Some(protocol)) if size != Size::Eight => {
                refuse!(
                    "{} is a {protocol} engine, and those play only on 8x8. Drop --size.",
                    self.name
                )
            }
            _ => Ok(()),
        }
    }

    /// What it runs, for a person. Paths are shown from `here` where they lie inside it.
    pub fn describe(&self, here: &Path) -> String {
        let what = match &self.program {
            Program::Builtin(builtin) if builtin.to_string() == self.name => "built in".to_owned(),
            Program::Builtin(builtin) => format!("built in: {builtin}"),
            Program::Unusable(_) => "cannot be run".to_owned(),
            Program::Files(recipe) => {
                let short = |path: &Path| {
                    path.strip_prefix(here).unwrap_or(path).to_string_lossy().into_owned()
                };
                let mut words = recipe.command.clone();
                if let (Some(file), false) = (recipe.file_named_by(&words[0]), recipe.dir == here) {
                    words[0] = short(&file);
                } else if recipe.layout == Layout::Folder {
                    words = vec![format!("{}/", short(&recipe.dir))];
                }
                shell_words::join(words)
            }
        };
        let limit = self.time.map(|time| format!(" ({time})")).unwrap_or_default();
        format!("{}{what}{limit}", self.protocol.prefix())
    }

    /// Whether both are set up alike, wherever their files lie and whatever is in them.
    pub fn has_setup_of(&self, other: &Bot) -> bool {
        let same_program = match (&self.program, &other.program) {
            (Program::Builtin(ours), Program::Builtin(theirs)) => ours == theirs,
            (Program::Files(ours), Program::Files(theirs)) => {
                ours.portable_command() == theirs.portable_command() && ours.env == theirs.env
            }
            (Program::Unusable(_), Program::Unusable(_)) => true,
            _ => false,
        };
        same_program
            && (&self.name, self.protocol, self.time) == (&other.name, other.protocol, other.time)
    }

    /// A file that `earlier` had, and that this bot has with other contents or not at all.
    pub fn file_changed_since<'a>(&self, earlier: &'a Bot) -> Option<&'a str> {
        // A file outside the bot's folder is kept by its absolute path, which may differ between machines.
        let is_kept = |name: &String, digest: &String| match self.digests.get(name) {
            Some(now) => now == digest,
            None => self.digests.values().any(|now| now == digest),
        };
        earlier
            .digests
            .iter()
            .find(|(name, digest)| !is_kept(name, digest))
            .map(|(name, _)| name.as_str())
    }
}
