//! One competitor, and the ways in which two records of it can differ.

use std::path::Path;
use std::time::SystemTime;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::{Alternative, Protocol};
use crate::base::error::refuse;
use crate::base::time_limit::TimeControl;
use crate::bots::downloads::Submission;
use crate::bots::toolchain::{Digests, Layout, Program, Recipe, cache, digest_of};
use crate::othello::Size;
use crate::process::words::quote;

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
    /// Its files, if it runs where they lie.
    pub digests: Digests,
    /// The digest of its content and its setup, but not of its name or place. Format 1 has none.
    #[serde(default)]
    pub version: Option<String>,
    /// Whose work it is, if it was found in a folder or a zip.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub submission: Option<Submission>,
    /// The programs in its folder that may be the bot, until one has been chosen.
    #[serde(skip)]
    pub alternatives: Vec<Alternative>,
}

impl Bot {
    pub fn new(name: String, program: Program) -> Bot {
        Bot {
            name,
            protocol: Protocol::Json,
            program,
            time: None,
            send_clock: false,
            digests: Digests::new(),
            version: None,
            submission: None,
            alternatives: Vec::new(),
        }
    }

    pub fn recipe(&self) -> Option<&Recipe> {
        match &self.program {
            Program::Files(recipe) => Some(recipe),
            _ => None,
        }
    }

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
            Program::Files(recipe) => match &self.submission {
                Some(submission) if submission.is_anonymous => "a student's program".to_owned(),
                // Where it was unpacked to means nothing to anybody.
                Some(submission) if recipe.is_unpacked => {
                    format!("{} {}", submission.path, recipe.command.join(" ")).trim().to_owned()
                }
                _ => describe_recipe(recipe, here),
            },
        };
        let limit = self.time.map(|time| format!(" ({time})")).unwrap_or_default();
        match self.protocol {
            Protocol::Json => format!("{what}{limit}"),
            protocol => format!("{protocol}:{what}{limit}"),
        }
    }

    /// Works its version out from its snapshot, or else from its digests.
    pub(super) fn note_version(&mut self) -> Result<()> {
        let content = match &self.program {
            Program::Builtin(builtin) => builtin.to_string(),
            Program::Unusable(reason) => reason.clone(),
            Program::Files(Recipe { snapshot: Some(snapshot), .. }) => snapshot.identity.clone(),
            Program::Files(recipe) => {
                let mut files: Vec<&String> = self.digests.values().collect();
                files.sort();
                digest_of(&(files, recipe.portable_command(), &recipe.build, &recipe.env))?
            }
        };
        self.version = Some(digest_of(&(content, self.protocol, self.time, self.send_clock))?);
        Ok(())
    }

    /// Called when it has stopped playing. Says whether there is anything new to store.
    pub fn note_data(&mut self, play_began: SystemTime) -> bool {
        match &mut self.program {
            Program::Files(recipe) => recipe.note_data(play_began),
            _ => false,
        }
    }

    /// Whether both are set up alike, wherever their files lie and whatever is in them.
    pub fn has_setup_of(&self, other: &Bot) -> bool {
        let same_program = match (&self.program, &other.program) {
            (Program::Builtin(ours), Program::Builtin(theirs)) => ours == theirs,
            (Program::Files(ours), Program::Files(theirs)) => {
                let driver = |recipe: &Recipe| recipe.driver.as_ref().map(|driver| driver.name());
                ours.portable_command() == theirs.portable_command()
                    && ours.env == theirs.env
                    && driver(ours) == driver(theirs)
                    && ours.words_placed_apart(theirs).all(|(_, digests)| match digests {
                        [Some(ours), Some(theirs)] => ours == theirs,
                        _ => true,
                    })
            }
            (Program::Unusable(_), Program::Unusable(_)) => true,
            _ => false,
        };
        same_program
            && (&self.name, self.protocol, self.time) == (&other.name, other.protocol, other.time)
            && self.send_clock == other.send_clock
    }

    /// A word of its command that names a folder other than `earlier`'s, and not known to be a copy.
    pub fn other_folder_than(&self, earlier: &Bot) -> Option<&str> {
        let ours = self.recipe()?;
        let mut theirs = earlier.recipe()?.clone();
        if earlier.version.is_none() {
            theirs.note_folders();
        }
        let (index, _) = ours.words_placed_apart(&theirs).find(|&(index, digests)| {
            let folder = ours.folder_named_by(&ours.command[index]);
            folder.is_some_and(|folder| folder != ours.dir)
                && (digests[0].is_none() || digests[0] != digests[1])
        })?;
        Some(&ours.command[index])
    }

    /// A file that `earlier` had, and that this bot has with other contents or not at all.
    /// It goes by `earlier`'s list, which an older referee may have drawn up differently.
    pub fn file_changed_since<'a>(&self, earlier: &'a Bot) -> Option<&'a str> {
        let on_disk = |name: &str| cache::digest(&self.recipe()?.dir.join(name)).ok();
        let is_kept = |name: &str, digest: &String| {
            let now = self.digests.get(name).cloned().or_else(|| on_disk(name));
            // An absolute path may be where another copy of the file was.
            let may_have_moved = now.is_none() || Path::new(name).has_root();
            now.as_ref() == Some(digest)
                || (may_have_moved && self.has_file(name, digest) == Some(true))
        };
        let changed = earlier.digests.iter().find(|(name, digest)| !is_kept(name, digest));
        changed
            .map(|(name, _)| name.as_str())
            .or_else(|| self.recipe()?.data_changed_since(earlier.recipe()?))
            .or_else(|| self.other_snapshot_than(earlier))
    }

    /// A file in which the two are known to differ. It reads none: they may be on other machines.
    pub fn file_differing_from<'a>(&self, other: &'a Bot) -> Option<&'a str> {
        // Format 1 lists other files of the same bot, so only one that the command names must be in both.
        let are_listed_alike = self.version.is_some() == other.version.is_some();
        let differing = other.digests.iter().find(|(name, digest)| {
            let may_lack = || !are_listed_alike && !other.names_file(name);
            !self.has_file(name, digest).unwrap_or_else(may_lack)
        });
        differing.map(|(name, _)| name.as_str()).or_else(|| self.other_snapshot_than(other))
    }

    /// `None` if it lists no such file.
    fn has_file(&self, name: &str, digest: &String) -> Option<bool> {
        // A file outside the bot's folder is kept by its absolute path, which may differ between machines.
        let is_elsewhere = || self.digests.values().any(|other| other == digest).then_some(true);
        self.digests.get(name).map(|own| own == digest).or_else(is_elsewhere)
    }

    fn names_file(&self, name: &str) -> bool {
        self.recipe().is_some_and(|recipe| recipe.command.iter().any(|word| word.ends_with(name)))
    }

    fn other_snapshot_than<'a>(&self, other: &'a Bot) -> Option<&'a str> {
        let identity = |bot: &Bot| Some(bot.recipe()?.snapshot.as_ref()?.identity.clone());
        let what = if other.recipe()?.revision.is_some() { "the commit" } else { "the files" };
        (identity(other).is_some() && identity(self) != identity(other)).then_some(what)
    }
}

fn describe_recipe(recipe: &Recipe, here: &Path) -> String {
    let short =
        |path: &Path| path.strip_prefix(here).unwrap_or(path).to_string_lossy().into_owned();
    let mut words = recipe.command.clone();
    let program = words.first().and_then(|first| recipe.file_named_by(first));
    if let Some(file) = program.filter(|_| recipe.dir != here) {
        words[0] = short(&file);
    } else if recipe.layout == Layout::Folder {
        words = vec![format!("{}/", short(&recipe.dir))];
    }
    let mut parts: Vec<String> = words.iter().map(|word| quote(word)).collect();
    parts.extend(recipe.revision.iter().map(|at| format!("at commit {}", at.short_commit())));
    parts.extend(recipe.driver.iter().map(|driver| format!("through {}", driver.name())));
    parts.join(" ")
}
