//! Compares a bot with a version that a run has stored, and names a file that differs between them.

use std::fmt;
use std::path::{Path, PathBuf};

use anyhow::Result;

use crate::base::files::{file_name_of, parent_folder, rebase_path};
use crate::base::text::escape_control_characters;
use crate::bots::file_kinds::{is_document, is_hidden_or_system_junk, is_log};
use crate::bots::files::file_list::{FileList, current_file_digest};
use crate::bots::files::listing::{SnapshotItem, WorkingCopyContents};
use crate::bots::files::names::{join_normalized, path_for_file_list, path_relative_to_folder};
use crate::bots::files::snapshot::{FilesInVersionHash, Snapshot, SnapshotStorage};
use crate::bots::files::store::SnapshotStore;
use crate::bots::folder_files::FileDigests;
use crate::bots::language::{Language, is_c_header_file};
use crate::bots::recipe::{BotRecipe, possible_paths_in_argument};
use crate::bots::setup_error::catch_setup_error;
use crate::bots::{Bot, BotProgram, Driver};

/// The reason why two bots count as different versions.
#[derive(Clone, Debug, PartialEq)]
pub enum VersionDifference {
    /// The file with this name differs, or only one of the versions has it.
    File(String),
    /// The stored copies of the bots' files differ, in a file that is not known.
    Snapshot,
    /// The bots come from different git commits.
    Commit,
    /// The command, the environment, the protocol, the time control or the way in which a function
    /// is called differs.
    Setup,
}

impl fmt::Display for VersionDifference {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            VersionDifference::File(name) => f.write_str(&escape_control_characters(name)),
            VersionDifference::Snapshot => f.write_str("the files"),
            VersionDifference::Commit => f.write_str("the commit"),
            VersionDifference::Setup => {
                f.write_str("the setup (the bot's command or settings, such as its time limit)")
            }
        }
    }
}

/// Returns how the bot `new` differs from the bot `stored`, or `None` if they are the same version.
/// `folder` is the run folder that holds their snapshots.
pub fn version_difference(
    new: &Bot,
    stored: &Bot,
    folder: &Path,
) -> Result<Option<VersionDifference>> {
    let Some((ours, theirs)) =
        LoadedBotVersion::load(new, folder)?.zip(LoadedBotVersion::load(stored, folder)?)
    else {
        return Ok((new.version != stored.version).then_some(VersionDifference::Setup));
    };
    let file = ours
        .find_differing_file(&theirs, &|_| false)?
        .or_else(|| ours.find_newly_used_file(&theirs))
        .or_else(|| ours.changed_file_bot_might_read(&theirs));
    let is_set_up_alike = (ours.snapshot.identity == theirs.snapshot.identity
        || ours.has_same_commands_as(&theirs))
        && (new.protocol, new.time, new.send_clock, new.function_call_settings())
            == (stored.protocol, stored.time, stored.send_clock, stored.function_call_settings());
    Ok(file.map(VersionDifference::File).or((!is_set_up_alike).then_some(VersionDifference::Setup)))
}

/// Returns a file that differs between two checkpoints of the same bot. Unlike
/// [`version_difference`], this function ignores the setup and the checkpoint files of `new` and
/// `earlier`.
pub fn code_difference_between_checkpoints(
    new: &Bot,
    stored: &Bot,
    earlier: &[Bot],
    folder: &Path,
) -> Result<Option<VersionDifference>> {
    let Some((ours, theirs)) =
        LoadedBotVersion::load(new, folder)?.zip(LoadedBotVersion::load(stored, folder)?)
    else {
        return Ok(None);
    };
    let checkpoints =
        Vec::from_iter(earlier.iter().chain([new]).filter_map(|bot| bot.checkpoint.as_ref()));
    let is_checkpoint = |name: &str| checkpoints.iter().any(|it| it.includes_file(name));
    Ok(ours.find_differing_file(&theirs, &is_checkpoint)?.map(VersionDifference::File))
}

/// One version of a bot: how it is built and started, the stored copy of its files, and the list of
/// the files in that copy.
struct LoadedBotVersion<'a> {
    recipe: &'a BotRecipe,
    snapshot: &'a Snapshot,
    list: FileList,
    contents: WorkingCopyContents,
}

impl LoadedBotVersion<'_> {
    /// Loads the version of `bot` from the run in `folder`. Returns `None` if the bot has no
    /// snapshot, or if its snapshot is damaged.
    fn load<'a>(bot: &'a Bot, folder: &Path) -> Result<Option<LoadedBotVersion<'a>>> {
        let Some(recipe @ BotRecipe { snapshot: Some(snapshot), .. }) = bot.recipe() else {
            return Ok(None);
        };
        let store = SnapshotStore::for_run_folder(Some(folder));
        let list =
            FileList { since: snapshot.bot_join_time(&bot.files, &store), ..bot.files.clone() };
        let contents =
            catch_setup_error(snapshot.working_copy_contents(recipe, &list, &store))?.ok();
        Ok(contents.map(|contents| LoadedBotVersion { recipe, snapshot, list, contents }))
    }

    fn digest(&self, name: &str) -> Option<&String> {
        self.contents
            .item_at_path(name)
            .and_then(SnapshotItem::digest)
            .or(self.list.in_place.get(name))
    }

    /// Lists the name and hash of each file whose change would make the bot a different version.
    fn version_defining_files(&self) -> impl Iterator<Item = (&String, &String)> {
        let in_copy =
            self.contents.digests().filter(move |(name, _)| match self.snapshot.counted {
                _ if self.list.used.contains_key(*name) || self.list.is_unobserved => true,
                FilesInVersionHash::Used => false,
                FilesInVersionHash::UsedAndData => is_data_file(name.as_ref()),
                FilesInVersionHash::All if self.snapshot.is_isolated => true,
                FilesInVersionHash::All => !is_log(name.as_ref()) && !is_document(name.as_ref()),
            });
        // A file in its original place does not count if the bot itself has changed it.
        let in_place = self.list.in_place.iter().filter(|(name, digest)| {
            self.list.written.get(*name).is_none_or(|as_left| as_left.as_ref() == Some(*digest))
        });
        in_copy.filter(|(name, _)| !self.recipe.is_file_of_builtin_driver(name)).chain(in_place)
    }

    /// Returns the path, in the version `other`, of the file whose path in this version is `name`.
    fn file_path_in_other_version(&self, other: &LoadedBotVersion, name: &str) -> String {
        let moves = infer_renamed_paths(
            &self.recipe.dir,
            &self.snapshot.command,
            &other.recipe.dir,
            &other.snapshot.command,
        );
        let has =
            |path: &Path| other.digest(&path_relative_to_folder(&other.recipe.dir, path)).is_some();
        let moved = relocated_path(&join_normalized(&self.recipe.dir, name), &moves, has);
        moved.map_or(name.to_owned(), |path| path_relative_to_folder(&other.recipe.dir, &path))
    }

    /// Returns the name of a file that differs between this version of the bot and `stored`,
    /// skipping names that `is_left_out` accepts. A file differs if it is one of the files that
    /// define either version and has other contents in the other, or if a bot looked for the file
    /// and only one version has it.
    fn find_differing_file(
        &self,
        stored: &LoadedBotVersion,
        is_left_out: &dyn Fn(&str) -> bool,
    ) -> Result<Option<String>> {
        for (one, other) in [(self, stored), (stored, self)] {
            for (name, digest) in
                one.version_defining_files().filter(|(name, _)| !is_left_out(name))
            {
                let other_name = one.file_path_in_other_version(other, name);
                let original = join_normalized(&other.recipe.dir, &other_name);
                let is_used =
                    one.list.used.contains_key(name) || one.list.in_place.contains_key(name);
                let is_same = match other.digest(&other_name) {
                    Some(known) => known == digest,
                    None if other.list.written.contains_key(&other_name) => true,
                    None if other.contents.knows_if_path_existed(&other_name)
                        && !one.list.in_place.contains_key(name) =>
                    {
                        false
                    }
                    // In versions 2 and 3 of the run's file format, a bot's saved copy held only
                    // the files that it named or was seen to use. So an unused file that is absent
                    // from such a copy does not make the two versions of the bot differ.
                    None if !is_used
                        && matches!(other.snapshot.kept_as, SnapshotStorage::Folder { .. }) =>
                    {
                        true
                    }
                    // The other version's stored copy lacks the file. If that version opened the
                    // file, it would get the user's original, so the original is compared, provided
                    // that it has not changed since that version was added to the run.
                    None => {
                        !other.list.has_changed_since_bot_joined(&original)
                            && current_file_digest(&original)?.as_ref() == Some(digest)
                    }
                };
                if !is_same {
                    return Ok(Some(name.clone()));
                }
            }
            for (name, was_there) in one.list.tested.iter().filter(|it| !is_left_out(it.0)) {
                let other_name = one.file_path_in_other_version(other, name);
                if other.contents.knows_if_path_existed(&other_name)
                    && *was_there != other.digest(&other_name).is_some()
                {
                    return Ok(Some(name.clone()));
                }
            }
        }
        Ok(None)
    }

    /// Returns a file that this version of the bot reads, and that the `stored` version also had
    /// but never read. Such a file shows that the versions differ even if no file's contents do, as
    /// when a bot loads the newest of several weight files.
    fn find_newly_used_file(&self, stored: &LoadedBotVersion) -> Option<String> {
        let is_observed =
            stored.snapshot.counted != FilesInVersionHash::All && !stored.list.is_unobserved;
        let is_passed_over = |name: &&String| {
            let name = self.file_path_in_other_version(stored, name);
            stored.contents.item_at_path(&name).is_some()
                && !stored.list.used.contains_key(&name)
                && !stored.list.in_place.contains_key(&name)
        };
        self.list.used.keys().filter(|_| is_observed).find(is_passed_over).cloned()
    }

    /// Returns a new or changed file that resembles a data file which the `stored` version read
    /// only during its games. Starting the bot does not show which such file it would read now, and
    /// it may search for the newest one.
    fn changed_file_bot_might_read(&self, stored: &LoadedBotVersion) -> Option<String> {
        let is_read_in_games = |name: &&String| {
            is_data_file(name.as_ref())
                && !self.list.used.contains_key(&stored.file_path_in_other_version(self, name))
        };
        let read_in_games = Vec::from_iter(stored.list.used.keys().filter(is_read_in_games));
        let is_changed = |(name, digest): &(&String, &String)| {
            let name = self.file_path_in_other_version(stored, name);
            stored.contents.knows_if_path_existed(&name) && stored.digest(&name) != Some(digest)
        };
        let mut alike = self.contents.digests().filter(|(name, _)| {
            read_in_games.iter().any(|read| could_same_search_find(read.as_ref(), name.as_ref()))
        });
        alike.find(is_changed).map(|(name, _)| name.clone())
    }

    /// Returns whether both versions have the same command, build command and environment. For a
    /// file outside the working folder, only the file name is compared.
    fn has_same_commands_as(&self, other: &LoadedBotVersion) -> bool {
        let without_folders = |version: &LoadedBotVersion| {
            let Snapshot { command, build, env, .. } = version.snapshot;
            let shortened = |word: &String| match possible_paths_in_argument(word)
                .find(|it| it.starts_with("./../") || it.contains(".outside/"))
            {
                Some(path) => word.replace(path, &file_name_of(path.as_ref())),
                None => word.clone(),
            };
            let env = env.iter().map(|(name, value)| (name.clone(), shortened(value)));
            (Vec::from_iter(command.iter().map(shortened)), build.clone(), Vec::from_iter(env))
        };
        without_folders(self) == without_folders(other)
    }
}

/// Returns whether the file may be data for a bot, and is not source code, a document or a log.
fn is_data_file(file: &Path) -> bool {
    Language::from_extension(file).is_none()
        && !is_c_header_file(file)
        && !is_document(file)
        && !is_log(file)
}

/// Returns whether a search that found the file `found` could also find `other`. That is so if both
/// have the same folder and extension, as with `nets/*.pt`, or the same name, as with `*/net.pt`.
fn could_same_search_find(found: &Path, other: &Path) -> bool {
    let is_alike = (found.parent(), found.extension()) == (other.parent(), other.extension());
    found.file_name() == other.file_name()
        || (is_alike && is_data_file(other) && !is_hidden_or_system_junk(&file_name_of(other)))
}

/// Works out which files have moved, by comparing two commands word by word. Wherever the words
/// differ, the result has the path in `command` paired with the path in `other_command`.
fn infer_renamed_paths(
    dir: &Path,
    command: &[String],
    other_dir: &Path,
    other_command: &[String],
) -> Vec<(PathBuf, PathBuf)> {
    let path = |dir, word| {
        join_normalized(dir, possible_paths_in_argument(word).last().unwrap_or_default())
    };
    let words = command.iter().zip(other_command).filter(|(ours, theirs)| ours != theirs);
    words.map(|(ours, theirs)| (path(dir, ours), path(other_dir, theirs))).collect()
}

/// Returns the new location of `path`, given the old and new paths in `moves`. A file next to a
/// moved file, such as a module that the program imports, is taken to have moved too if it exists
/// at the new location. Returns `None` if `path` has not moved.
fn relocated_path(
    path: &Path,
    moves: &[(PathBuf, PathBuf)],
    exists: impl Fn(&Path) -> bool,
) -> Option<PathBuf> {
    let named = moves.iter().find(|(old, _)| path.starts_with(old));
    let mut beside =
        moves.iter().map(|(old, new)| rebase_path(path, parent_folder(old), parent_folder(new)));
    named
        .map(|(old, new)| rebase_path(path, old, new))
        .or_else(|| beside.find(|it| it != path && exists(it)))
}

/// Returns `list` with its paths updated for a bot whose files have moved. `from` has the bot's old
/// folder and command, and `to` has the new ones. Only the paths of the user's original files are
/// updated, because the referee's stored copy of the bot does not move.
fn file_list_with_moved_paths(list: &FileList, from: &BotRecipe, to: &BotRecipe) -> FileList {
    let moves = infer_renamed_paths(&from.dir, &from.command, &to.dir, &to.command);
    let rename = |name: &String| {
        let moved = relocated_path(&join_normalized(&from.dir, name), &moves, Path::is_file);
        moved.map_or(name.clone(), |path| path_for_file_list(&to.dir, &to.project_folder(), &path))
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

/// Copies the version hash and the file list of `stored` to `bot`. `stored` is the same bot, as an
/// earlier command saved it in the run folder.
pub fn copy_version_hash_and_file_list(bot: &mut Bot, stored: &Bot) {
    bot.version.clone_from(&stored.version);
    bot.files = match (bot.recipe(), stored.recipe()) {
        (Some(ours), Some(theirs)) if theirs.snapshot.is_none() => {
            file_list_with_moved_paths(&stored.files, theirs, ours)
        }
        _ => stored.files.clone(),
    };
}

/// Updates the hashes of the files that `stored` writes in their original place, after `tried`,
/// which is the same version, has been started and may have written to them. A file that another
/// program had changed before that start keeps its old hash, so the change is still reported.
pub fn accept_writes_of_same_version(stored: &mut Bot, tried: &Bot) -> Result<()> {
    let Some(recipe) = tried.recipe() else { return Ok(()) };
    let FileList { in_place, written, .. } = &tried.files;
    for (name, as_left) in &mut stored.files.written {
        let was_as_left = as_left.is_some() && in_place.get(name) == as_left.as_ref();
        if was_as_left && written.contains_key(name) {
            *as_left = current_file_digest(&join_normalized(&recipe.dir, name))?;
        }
    }
    Ok(())
}

/// Adds the file list of `other`, which is the same bot in another shard of the run, to the file
/// list of `bot`. Returns the difference if the two shards used different versions of the bot.
///
/// Only recorded hashes are compared, because the files may be on other machines.
pub fn merge_file_lists(bot: &mut Bot, other: &Bot) -> Option<VersionDifference> {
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
        return Some(VersionDifference::Commit);
    } else if identity(ours) != identity(theirs) {
        return Some(VersionDifference::Snapshot);
    }
    let theirs = file_list_with_moved_paths(&other.files, theirs, ours);
    let FileList { in_place, used, written, added, .. } = &mut bot.files;
    written.extend(theirs.written);
    added.extend(theirs.added);
    let join = |ours: &mut FileDigests, theirs: FileDigests| {
        let differs = |(name, digest): &(String, String)| {
            ours.entry(name.clone()).or_insert(digest.clone()) != digest
                && !written.contains_key(name)
        };
        theirs.into_iter().find(differs).map(|(name, _)| VersionDifference::File(name))
    };
    join(in_place, theirs.in_place).or_else(|| join(used, theirs.used))
}

/// Returns whether two bots have the same name, command and settings. The locations and the
/// contents of their files are not compared.
pub fn have_same_name_command_and_settings(one: &Bot, other: &Bot) -> bool {
    let same_program = match (&one.program, &other.program) {
        (BotProgram::Builtin(ours), BotProgram::Builtin(theirs)) => ours == theirs,
        (BotProgram::Files(ours), BotProgram::Files(theirs)) => {
            let driver = |recipe: &BotRecipe| recipe.driver.as_ref().map(Driver::name);
            ours.portable_command() == theirs.portable_command()
                && ours.env == theirs.env
                && driver(ours) == driver(theirs)
        }
        (BotProgram::Unusable(_), BotProgram::Unusable(_)) => true,
        _ => false,
    };
    same_program
        && (&one.name, one.protocol, one.time) == (&other.name, other.protocol, other.time)
        && (one.send_clock, one.function_call_settings())
            == (other.send_clock, other.function_call_settings())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_search_finds_files_of_the_same_kind_or_name() {
        for (found, other, is_found) in [
            ("nets/1.pt", "nets/2.pt", true),
            ("runs/1/net.pt", "runs/2/net.pt", true),
            ("nets/1.pt", "nets/notes.txt", false),
            ("books/end.json", "results.json", false),
            ("book", ".gitignore", false),
            ("book", "README", false),
        ] {
            assert_eq!(could_same_search_find(found.as_ref(), other.as_ref()), is_found, "{other}");
        }
    }
}
