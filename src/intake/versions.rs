//! Compares a bot with a version that a run has stored, and names a file that differs between them.

use std::fmt;
use std::path::{Path, PathBuf};

use anyhow::Result;

use crate::base::files::{folder_of, name_of, rebased};
use crate::base::text::printable;
use crate::bots::files::list::{FileList, digest_now};
use crate::bots::files::listing::{Contents, Item};
use crate::bots::files::names::{name_in_list, path_of_name, relative_name};
use crate::bots::files::snapshot::{Counted, KeptAs, Snapshot};
use crate::bots::files::store::SnapshotStore;
use crate::bots::junk::{is_document, is_log};
use crate::bots::language::{Language, is_header};
use crate::bots::recipe::{BotRecipe, spellings};
use crate::bots::tree::Digests;
use crate::bots::unfit::or_reason;
use crate::bots::{Bot, Driver, Program};

/// The reason why two bots count as different versions.
#[derive(Clone, Debug, PartialEq)]
pub enum Difference {
    /// The file with this name differs, or only one of the versions has it.
    File(String),
    /// The bots come from different git commits.
    Commit,
    /// The command, the environment, the protocol, the time control or the way in which a function
    /// is called differs.
    Setup,
}

impl fmt::Display for Difference {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Difference::File(name) => f.write_str(&printable(name)),
            Difference::Commit => f.write_str("the commit"),
            Difference::Setup => f.write_str("the setup"),
        }
    }
}

/// Returns how the bot `new` differs from the bot `stored`, or `None` if they are the same version.
/// `folder` is the run folder that holds their snapshots.
pub fn difference(new: &Bot, stored: &Bot, folder: &Path) -> Result<Option<Difference>> {
    let Some((ours, theirs)) = Version::of(new, folder)?.zip(Version::of(stored, folder)?) else {
        return Ok((new.version != stored.version).then_some(Difference::Setup));
    };
    let file =
        ours.file_differing_from(&theirs, &|_| false)?.or_else(|| ours.newly_chosen_file(&theirs));
    let is_set_up_alike = (ours.snapshot.identity == theirs.snapshot.identity
        || ours.has_commands_of(&theirs))
        && (new.protocol, new.time, new.send_clock, new.call())
            == (stored.protocol, stored.time, stored.send_clock, stored.call());
    Ok(file.map(Difference::File).or((!is_set_up_alike).then_some(Difference::Setup)))
}

/// Returns a file that differs between two checkpoints of the same bot. Unlike [`difference`], this
/// function ignores the setup and the checkpoint files of `new` and `earlier`.
pub fn difference_in_code(
    new: &Bot,
    stored: &Bot,
    earlier: &[Bot],
    folder: &Path,
) -> Result<Option<Difference>> {
    let Some((ours, theirs)) = Version::of(new, folder)?.zip(Version::of(stored, folder)?) else {
        return Ok(None);
    };
    let checkpoints =
        Vec::from_iter(earlier.iter().chain([new]).filter_map(|bot| bot.checkpoint.as_ref()));
    let is_checkpoint = |name: &str| checkpoints.iter().any(|it| it.owns(name));
    Ok(ours.file_differing_from(&theirs, &is_checkpoint)?.map(Difference::File))
}

/// A version of a bot: its recipe, its snapshot, and the files in the snapshot.
struct Version<'a> {
    recipe: &'a BotRecipe,
    snapshot: &'a Snapshot,
    list: FileList,
    contents: Contents,
}

impl Version<'_> {
    /// Loads the version of `bot` from the run in `folder`. Returns `None` if the bot has no
    /// snapshot, or if its snapshot is damaged.
    fn of<'a>(bot: &'a Bot, folder: &Path) -> Result<Option<Version<'a>>> {
        let Some(recipe @ BotRecipe { snapshot: Some(snapshot), .. }) = bot.recipe() else {
            return Ok(None);
        };
        let store = SnapshotStore::of(Some(folder));
        let list =
            FileList { since: snapshot.time_of_entry(&bot.files, &store), ..bot.files.clone() };
        let contents = or_reason(snapshot.contents(recipe, &list, &store))?.ok();
        Ok(contents.map(|contents| Version { recipe, snapshot, list, contents }))
    }

    fn digest(&self, name: &str) -> Option<&String> {
        self.contents.get(name).and_then(Item::digest).or(self.list.in_place.get(name))
    }

    /// Lists the name and hash of each file that counts towards the version.
    fn counted_files(&self) -> impl Iterator<Item = (&String, &String)> {
        let is_data = |file: &Path| {
            Language::of(file).is_none() && !is_header(file) && !is_document(file) && !is_log(file)
        };
        let in_copy =
            self.contents.digests().filter(move |(name, _)| match self.snapshot.counted {
                _ if self.list.used.contains_key(*name) || self.list.is_unobserved => true,
                Counted::Used => false,
                Counted::UsedAndData => is_data(name.as_ref()),
                Counted::All if self.snapshot.is_isolated => true,
                Counted::All => !is_log(name.as_ref()) && !is_document(name.as_ref()),
            });
        // A new release of a built-in driver is no change to the submission.
        let is_driver =
            |name: &str| self.recipe.driver.iter().flat_map(Driver::texts).any(|it| it.0 == name);
        let in_place =
            self.list.in_place.iter().filter(|(name, _)| !self.list.written.contains_key(*name));
        in_copy.filter(move |(name, _)| !is_driver(name)).chain(in_place)
    }

    /// Returns what `other` calls the file that this version calls `name`.
    fn name_in(&self, other: &Version, name: &str) -> String {
        let moves = moves(
            &self.recipe.dir,
            &self.snapshot.command,
            &other.recipe.dir,
            &other.snapshot.command,
        );
        let has = |path: &Path| other.digest(&relative_name(&other.recipe.dir, path)).is_some();
        let moved = moved_path(&path_of_name(&self.recipe.dir, name), &moves, has);
        moved.map_or(name.to_owned(), |path| relative_name(&other.recipe.dir, &path))
    }

    fn file_differing_from(
        &self,
        stored: &Version,
        is_left_out: &dyn Fn(&str) -> bool,
    ) -> Result<Option<String>> {
        for (one, other) in [(self, stored), (stored, self)] {
            for (name, digest) in one.counted_files().filter(|(name, _)| !is_left_out(name)) {
                let other_name = one.name_in(other, name);
                let original = path_of_name(&other.recipe.dir, &other_name);
                let is_used =
                    one.list.used.contains_key(name) || one.list.in_place.contains_key(name);
                let is_same = match other.digest(&other_name) {
                    Some(known) => known == digest,
                    None if other.list.written.contains_key(&other_name) => true,
                    None if other.contents.covers(&other_name)
                        && !one.list.in_place.contains_key(name) =>
                    {
                        false
                    }
                    // Run folders of formats 2 and 3 stored only the files that a bot named or was
                    // seen to use, so the absence of an unused file is not a difference.
                    None if !is_used && matches!(other.snapshot.kept_as, KeptAs::Folder { .. }) => {
                        true
                    }
                    // The other version lacks the file. If that version asked for the file, it
                    // would be given the original, provided that the original has not changed since
                    // the version was entered.
                    None => {
                        !other.list.is_newer(&original)
                            && digest_now(&original)?.as_ref() == Some(digest)
                    }
                };
                if !is_same {
                    return Ok(Some(name.clone()));
                }
            }
            for (name, was_there) in one.list.tested.iter().filter(|it| !is_left_out(it.0)) {
                let other_name = one.name_in(other, name);
                if other.contents.covers(&other_name)
                    && *was_there != other.digest(&other_name).is_some()
                {
                    return Ok(Some(name.clone()));
                }
            }
        }
        Ok(None)
    }

    /// Returns a file that this version reads, and that `stored` had but never read. Such a file is
    /// found when, for example, a bot loads the newest of several weight files.
    fn newly_chosen_file(&self, stored: &Version) -> Option<String> {
        let is_observed = stored.snapshot.counted != Counted::All && !stored.list.is_unobserved;
        let is_passed_over = |name: &&String| {
            let name = self.name_in(stored, name);
            stored.contents.get(&name).is_some()
                && !stored.list.used.contains_key(&name)
                && !stored.list.in_place.contains_key(&name)
        };
        self.list.used.keys().filter(|_| is_observed).find(is_passed_over).cloned()
    }

    /// Returns whether both versions have the same command, build command and environment. For a
    /// file outside the working folder, only the file name is compared.
    fn has_commands_of(&self, other: &Version) -> bool {
        let without_folders = |version: &Version| {
            let Snapshot { command, build, env, .. } = version.snapshot;
            let shortened = |word: &String| match spellings(word)
                .find(|it| it.starts_with("./../") || it.contains(".outside/"))
            {
                Some(path) => word.replace(path, &name_of(path.as_ref())),
                None => word.clone(),
            };
            let env = env.iter().map(|(name, value)| (name.clone(), shortened(value)));
            (Vec::from_iter(command.iter().map(shortened)), build.clone(), Vec::from_iter(env))
        };
        without_folders(self) == without_folders(other)
    }
}

/// Works out which files have moved, by comparing two commands word by word. Wherever the words
/// differ, the result has the path in `command` paired with the path in `other_command`.
fn moves(
    dir: &Path,
    command: &[String],
    other_dir: &Path,
    other_command: &[String],
) -> Vec<(PathBuf, PathBuf)> {
    let path = |dir, word| path_of_name(dir, spellings(word).last().unwrap_or_default());
    let words = command.iter().zip(other_command).filter(|(ours, theirs)| ours != theirs);
    words.map(|(ours, theirs)| (path(dir, ours), path(other_dir, theirs))).collect()
}

/// Returns the new location of `path`, given the old and new paths in `moves`. A file next to a
/// moved file, such as a module that the program imports, is taken to have moved too if it exists
/// at the new location. Returns `None` if `path` has not moved.
fn moved_path(
    path: &Path,
    moves: &[(PathBuf, PathBuf)],
    exists: impl Fn(&Path) -> bool,
) -> Option<PathBuf> {
    let named = moves.iter().find(|(old, _)| path.starts_with(old));
    let mut beside = moves.iter().map(|(old, new)| rebased(path, folder_of(old), folder_of(new)));
    named
        .map(|(old, new)| rebased(path, old, new))
        .or_else(|| beside.find(|it| it != path && exists(it)))
}

/// Returns `list` with the files renamed from their locations in the recipe `from` to their
/// locations in the recipe `to`. Only files that the bot reads or writes in place, outside any
/// snapshot, are renamed.
fn moved_list(list: &FileList, from: &BotRecipe, to: &BotRecipe) -> FileList {
    let moves = moves(&from.dir, &from.command, &to.dir, &to.command);
    let rename = |name: &String| {
        let moved = moved_path(&path_of_name(&from.dir, name), &moves, Path::is_file);
        moved.map_or(name.clone(), |path| name_in_list(&to.dir, &to.project(), &path))
    };
    FileList {
        in_place: list
            .in_place
            .iter()
            .map(|(name, digest)| (rename(name), digest.clone()))
            .collect(),
        written: list.written.iter().map(|(name, left)| (rename(name), left.clone())).collect(),
        ..list.clone()
    }
}

/// Copies the version and the file list of `stored` to `bot`. `stored` is the same bot as an
/// earlier command saved it in the run folder.
pub fn inherit_files(bot: &mut Bot, stored: &Bot) {
    bot.version.clone_from(&stored.version);
    bot.files = match (bot.recipe(), stored.recipe()) {
        (Some(ours), Some(theirs)) if theirs.snapshot.is_none() => {
            moved_list(&stored.files, theirs, ours)
        }
        _ => stored.files.clone(),
    };
}

/// Adds the file list of `other`, which is the same bot in another shard of the run, to the file
/// list of `bot`. Returns the difference if the two shards used different versions of the bot.
///
/// Only recorded hashes are compared, because the files may be on other machines.
pub fn join_files(bot: &mut Bot, other: &Bot) -> Option<Difference> {
    let (ours, theirs) = bot.recipe().zip(other.recipe())?;
    let commit = |recipe: &BotRecipe| recipe.revision().map(|it| it.commit.clone());
    let identity = |recipe: &BotRecipe| {
        recipe
            .snapshot
            .as_ref()
            .filter(|_| recipe.revision().is_none())
            .map(|it| it.identity.clone())
    };
    if commit(ours) != commit(theirs) {
        return Some(Difference::Commit);
    } else if identity(ours) != identity(theirs) {
        return Some(Difference::File("the files".into()));
    }
    let theirs = moved_list(&other.files, theirs, ours);
    let FileList { in_place, used, written, added, .. } = &mut bot.files;
    written.extend(theirs.written);
    added.extend(theirs.added);
    let join = |ours: &mut Digests, theirs: Digests| {
        let differs = |(name, digest): &(String, String)| {
            ours.entry(name.clone()).or_insert(digest.clone()) != digest
                && !written.contains_key(name)
        };
        theirs.into_iter().find(differs).map(|(name, _)| Difference::File(name))
    };
    join(in_place, theirs.in_place).or_else(|| join(used, theirs.used))
}

/// Returns whether two bots have the same name, command and settings. The locations and the
/// contents of their files are not compared.
pub fn have_same_setup(one: &Bot, other: &Bot) -> bool {
    let same_program = match (&one.program, &other.program) {
        (Program::Builtin(ours), Program::Builtin(theirs)) => ours == theirs,
        (Program::Files(ours), Program::Files(theirs)) => {
            let driver = |recipe: &BotRecipe| recipe.driver.as_ref().map(Driver::name);
            ours.portable_command() == theirs.portable_command()
                && ours.env == theirs.env
                && driver(ours) == driver(theirs)
        }
        (Program::Unusable(_), Program::Unusable(_)) => true,
        _ => false,
    };
    same_program
        && (&one.name, one.protocol, one.time) == (&other.name, other.protocol, other.time)
        && (one.send_clock, one.call()) == (other.send_clock, other.call())
}
