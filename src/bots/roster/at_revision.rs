//! Finds the bot that an argument such as `mine.c@HEAD` names in a git commit, rather than in the
//! work tree.

use std::path::Path;

use anyhow::Result;

use super::candidate::{BotAwaitingUniqueName, FindBotsInFolderFn};
use super::command_line::{CommandLine, excerpt_for_message};
use super::entry::{BotSpec, UnknownBotError};
use crate::base::error::{bad_input, refuse};
use crate::base::files::{
    absolute_path_resolving_links, expand_home, file_name_of, parent_folder, path_to_string,
    stem_of,
};
use crate::bots::files::installed::is_package_folder;
use crate::bots::language::{Language, is_program_file};
use crate::bots::recipe::{BotProgram, FileOrigin};
use crate::bots::revision::Revision;
use crate::engine::builtin::Builtin;
use crate::process::command_line::quote;
use crate::process::files::is_executable;

/// The file that each common build tool reads, and the command that runs the tool.
const KNOWN_BUILD_COMMANDS: [(&str, &str); 2] = [
    ("Cargo.toml", "cargo build --release"),
    ("CMakeLists.txt", "cmake -B build -DCMAKE_BUILD_TYPE=Release && cmake --build build"),
];

impl BotSpec {
    /// Splits the git revision from an entry such as `mine.c@HEAD`. Returns the entry without the
    /// revision, and the revision, or `None` if the entry has no revision.
    pub(super) fn split_git_revision(&self) -> Option<(BotSpec, String)> {
        if let Some(rev) = &self.rev {
            return Some((self.clone(), rev.clone()));
        }
        let whole =
            self.command.as_path_or_builtin_name().filter(|whole| !self.path_exists(whole))?;
        let splits = whole.match_indices('@').map(|(at, _)| (&whole[..at], &whole[at + 1..]));
        let splits: Vec<_> =
            splits.filter(|(what, rev)| !what.is_empty() && !rev.is_empty()).collect();
        // Folder names and branch names may both contain `@`, so a split that names an existing
        // path is preferred.
        let present = splits.iter().rfind(|(what, _)| self.path_exists(what));
        let &(what, rev) = present.or(splits.first())?;
        let has_space = |text: &str| text.contains(char::is_whitespace);
        if has_space(rev) || (has_space(what) && present.is_none()) || which::which(whole).is_ok() {
            return None;
        }
        // An `@` does not begin a git revision if it is part of the quoted name of an existing
        // file. The same goes for a bot with a build if git knows no such revision, since the `@`
        // may be in the name of the program that the build will create.
        let is_quoted_file = self.command.words().is_ok_and(|words| self.path_exists(&words[0]));
        let is_output =
            || self.build.is_some() && Revision::find(&self.working_folder(), rev).is_err();
        if (is_quoted_file && !has_space(what)) || is_output() {
            return None;
        }
        let mut entry = self.clone();
        entry.command = CommandLine::Words(vec![what.to_owned()]);
        Some((entry, rev.to_owned()))
    }

    /// Splits the git revision from one word of a command line, as in `eng.c@HEAD depth=3`. Returns
    /// the entry without the revision, and the revision.
    pub(super) fn split_git_revision_from_command(&self) -> Result<Option<(BotSpec, String)>> {
        let Some(text) =
            self.command_text().filter(|text| text.contains('@') && !self.path_exists(text))
        else {
            return Ok(None);
        };
        let mut words = self.command.words()?;
        let folder = absolute_path_resolving_links(&self.working_folder());
        for place in (0..words.len()).filter(|_| text.contains(char::is_whitespace)) {
            let word = words[place].clone();
            let Some((what, rev)) = word.split_once('@').filter(|_| !self.path_exists(&word))
            else {
                continue;
            };
            let file = folder.join(what);
            if is_program_file(&file) {
                let mut entry = self.clone();
                words[place] = what.to_owned();
                if !folder.starts_with(
                    Revision::find(&absolute_path_resolving_links(&file), rev)?.repository,
                ) {
                    // The command was given in a folder outside the git repository, but must run
                    // among the files of the commit. So it runs in the program's folder instead,
                    // and its paths are made absolute so that they still name the same files.
                    let named = words.iter_mut().filter(|word| self.path_exists(word));
                    named.for_each(|word| {
                        *word = path_to_string(&absolute_path_resolving_links(&folder.join(&word)))
                    });
                    entry.base = parent_folder(&file).to_owned();
                }
                entry.command = CommandLine::Words(words);
                return Ok(Some((entry, rev.to_owned())));
            }
            let program = words.iter().position(|word| is_program_file(&folder.join(word)));
            if let Some(program) =
                program.filter(|&program| program < place && place + 1 == words.len())
                && Revision::find(
                    &absolute_path_resolving_links(&folder.join(&words[program])),
                    rev,
                )
                .is_ok()
            {
                words[place] = what.to_owned();
                words[program] += &format!("@{rev}");
                refuse!(
                    "in `{}`, @{} is in the wrong place to choose a git revision. To play that \
                     revision, write \"{}\". If the @ is part of an argument for the bot, give the \
                     command as an array in a [[bot]] table.",
                    excerpt_for_message(text),
                    excerpt_for_message(rev),
                    excerpt_for_message(&words.join(" "))
                );
            }
        }
        Ok(None)
    }

    /// Finds the bots that this argument or `[[bot]]` table names, in the files of the git revision
    /// `rev`.
    pub(super) fn find_bots_at_revision(
        &self,
        rev: &str,
        read_folder: &mut FindBotsInFolderFn,
    ) -> Result<Vec<BotAwaitingUniqueName>> {
        let dir = absolute_path_resolving_links(&self.working_folder());
        let is_path =
            |whole: &&str| self.path_exists(whole) || !whole.contains(char::is_whitespace);
        let has_workspace = self.dir.is_some() || self.build.is_some();
        // A program in the project's virtualenv, such as `.venv/bin/python`, is not in any commit,
        // so it is taken from the work tree.
        let mut words = self.command.words().unwrap_or_default();
        let program = words.first().map(|first| dir.join(first));
        let installed = program.filter(|it| {
            it.is_file() && it.ancestors().take_while(|it| *it != dir).any(is_package_folder)
        });
        // Decide whether the bot keeps its working folder, instead of running in the folder of its
        // file. A Python function keeps it if the folder is in the git repository and contains the
        // function's file.
        let runs_here = has_workspace
            || installed.is_some()
            || (self.function.is_some()
                && self.command.as_path_or_builtin_name().is_some_and(|file| {
                    absolute_path_resolving_links(&dir.join(file)).starts_with(&dir)
                })
                && Revision::find(&dir, rev).is_ok());
        let named = self.command.as_path_or_builtin_name().filter(is_path).filter(|_| !runs_here);
        if let Some(name) = named.filter(|name| Builtin::is_builtin_name(name)) {
            refuse!(
                "`{}` is a built-in bot, which has no revisions (earlier versions) in git. \
                 Remove @{} from its name.",
                excerpt_for_message(name),
                excerpt_for_message(rev)
            );
        }
        let path = named.map_or(dir.clone(), |name| {
            absolute_path_resolving_links(&dir.join(expand_home(name)))
        });
        let revision = Revision::find(&path, rev)?;
        let tree = revision.export_files_to_cache()?;
        let committed = revision.path_in_exported_commit(&tree, &path);
        let is_build_output =
            |_: &&str| is_executable(&path) && Language::from_extension(&path).is_none();
        if let Some(command) = named.filter(|_| !committed.exists()).filter(is_build_output) {
            refuse!("{}", advice_on_building_old_revision(command, rev, &dir));
        } else if !committed.exists() {
            refuse!(
                "there is no {} at revision `{}` (commit {}). Check the path, or name a revision \
                 that has it.",
                excerpt_for_message(
                    &path.strip_prefix(&revision.repository).unwrap_or(&path).to_string_lossy()
                ),
                excerpt_for_message(rev),
                revision.short_commit()
            );
        }

        let mut there = self.clone();
        let text = committed.to_string_lossy().into_owned();
        if named.is_some() {
            there.command = CommandLine::Words(vec![text]);
        } else {
            if let Some(program) = installed {
                words[0] = path_to_string(&program);
                there.command = CommandLine::Words(words);
            }
            there.base = committed;
            there.dir = self.dir.as_ref().map(|_| text);
        }
        let explain = |error: anyhow::Error| {
            let Some(UnknownBotError(command)) = error.downcast_ref() else { return error };
            let (commit, command) = (revision.short_commit(), excerpt_for_message(command));
            bad_input!(
                "the program that `{command}` runs is not in the git commit {commit}. Name the \
                 program's source file instead, or give the bot a [[bot]] table in referee.toml, \
                 with `build` set to the command that builds the program."
            )
        };
        let mut candidates = there.find_bots(read_folder).map_err(explain)?;
        for BotAwaitingUniqueName { bot, .. } in &mut candidates {
            if bot.name == file_name_of(&tree) {
                bot.name = file_name_of(&revision.repository);
            }
            bot.name = format!("{}@{rev}", bot.name);
            if let BotProgram::Files(recipe) = &mut bot.program {
                recipe.dir = revision.path_in_work_tree(&tree, &recipe.dir);
                recipe
                    .files
                    .iter_mut()
                    .for_each(|file| *file = revision.path_in_work_tree(&tree, file));
                // Files unpacked from a committed zip have no matching paths in the git work tree,
                // so such a bot stays marked as coming from an archive, and not from a commit.
                if recipe.origin != FileOrigin::Archive {
                    recipe.origin = FileOrigin::Revision(revision.clone());
                }
            }
        }
        Ok(candidates)
    }
}

/// Returns a message that explains how to play an old revision of a compiled program, which is not
/// stored in git. `command` is the program's path relative to `dir`.
fn advice_on_building_old_revision(command: &str, rev: &str, dir: &Path) -> String {
    let usual = KNOWN_BUILD_COMMANDS.into_iter().find(|(file, _)| dir.join(file).is_file());
    let build = usual.map_or("make", |(_, build)| build);
    let name = stem_of(command.as_ref());
    let [name_value, command_value] = [&name, command].map(toml_edit::Value::from);
    format!(
        "git does not hold {} at revision `{}`, so it has to be built from that revision's \
         sources. Put this in referee.toml, with your own command as `build`:\n\n\
         [[bot]]\nname = {name_value}\nbuild = \"{build}\"\ncommand = {command_value}\n\n\
         Then play the two versions against each other: referee {} {}",
        excerpt_for_message(command),
        excerpt_for_message(rev),
        quote(&name),
        quote(&format!("{name}@{rev}"))
    )
}
