//! Decides whether a folder is a single bot, and finds the program to build and run in it.

mod programs;
pub mod settings;

use std::path::{MAIN_SEPARATOR, Path, PathBuf};

use anyhow::Result;

use super::candidate::BotAwaitingUniqueName;
use crate::base::error::{BadInput, path_access_error};
use crate::base::files::{file_name_of, stem_of};
use crate::bots::driver::Driver;
use crate::bots::file_kinds::{
    is_document, is_hidden_or_system_junk, is_run_folder, is_test_path, is_zip, is_zip_of_programs,
};
use crate::bots::imports::list_file_and_likely_imports;
use crate::bots::language::{Language, is_program_file};
use crate::bots::recipe::BotProgram;
use settings::BOT_TOML;

pub use programs::mentions_protocol_keys;

/// Lists the folder's entries in name order, without hidden files, system files and the referee's
/// own run folders.
pub fn list_non_junk_paths_in_folder(folder: &Path) -> Result<Vec<PathBuf>> {
    let entries =
        folder.read_dir().and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect());
    let mut paths: Vec<PathBuf> = entries
        .map_err(|error| path_access_error("read", folder, error, "Check its permissions."))?;
    paths.retain(|path| !is_hidden_or_system_junk(&file_name_of(path)) && !is_run_folder(path));
    paths.sort();
    Ok(paths)
}

/// Returns the folder's only subfolder, if no program, zip or `bot.toml` is beside that subfolder.
/// Unpacking an archive often adds such an extra level.
pub fn sole_subfolder(folder: &Path) -> Option<PathBuf> {
    let mut inner = list_non_junk_paths_in_folder(folder).ok()?;
    inner.retain(|path| {
        path.is_dir() || is_program_file(path) || is_zip(path) || file_name_of(path) == BOT_TOML
    });
    match &inner[..] {
        [only] if only.is_dir() && !only.is_symlink() && only.to_str().is_some() => inner.pop(),
        _ => None,
    }
}

/// Returns the folder that holds the real files, found by descending through folders that contain
/// only one subfolder and documents.
fn skip_wrapper_folders(folder: &Path) -> PathBuf {
    let is_all = |inner: &PathBuf| {
        list_non_junk_paths_in_folder(folder)
            .is_ok_and(|paths| paths.iter().all(|path| path == inner || is_document(path)))
    };
    sole_subfolder(folder)
        .filter(is_all)
        .map_or(folder.to_owned(), |inner| skip_wrapper_folders(&inner))
}

/// Returns the folder's main program, called `main.*` or `bot.*`. A source file is preferred to an
/// executable built from it.
fn find_main_program_file(folder: &Path) -> Option<PathBuf> {
    let name = |path: &PathBuf| stem_of(path).to_lowercase();
    let paths = list_non_junk_paths_in_folder(folder).ok()?.into_iter();
    let mains =
        paths.filter(|path| ["main", "bot"].contains(&&*name(path)) && is_program_file(path));
    mains.min_by_key(|path| (Language::from_extension(path).is_none(), name(path) != "main"))
}

fn has_bot_toml_or_main(folder: &Path) -> bool {
    folder.join(BOT_TOML).is_file() || find_main_program_file(folder).is_some()
}

/// Returns whether `folder`, whose entries are `paths`, is a single bot rather than a class's
/// submissions. One student's file called `bot.py` does not make a class's folder a single bot.
pub fn is_single_bot_folder(folder: &Path, paths: &[PathBuf]) -> bool {
    let owns_everything = |main: PathBuf| {
        let own = list_file_and_likely_imports(&main);
        let is_used =
            |path: &&PathBuf| path.is_dir() && own.iter().any(|file| file.starts_with(path));
        !holds_several_submissions(paths.iter().filter(|path| !is_used(path)))
            && paths.iter().all(|path| {
                if path.is_dir() {
                    !has_bot_toml_or_main(path)
                } else {
                    // Another program in the folder suggests that the folder holds several bots,
                    // unless the main program uses it or was compiled to it, as `main` is from
                    // `main.c`.
                    !is_program_file(path) || own.contains(path) || *path == main.with_extension("")
                }
            })
    };
    let has = |name| folder.join(name).is_dir();
    folder.join(BOT_TOML).is_file()
        || find_main_program_file(folder).is_some_and(owns_everything)
        || (is_project_with_src_folder(folder) && (has("test") || has("tests")))
}

/// Returns whether `folder` could be a single bot rather than a class's submissions. This test
/// accepts more folders than [`is_single_bot_folder`] does, and is used by commands that expect to
/// be given one bot.
pub fn could_be_single_bot_folder(folder: &Path) -> Result<bool> {
    let folder = skip_wrapper_folders(folder);
    let is_led_by_main = has_bot_toml_or_main(&folder)
        && !list_non_junk_paths_in_folder(&folder)?.iter().any(|sub| has_bot_toml_or_main(sub));
    Ok(is_led_by_main || is_single_project_folder(&folder))
}

/// Returns whether the folder is one project: it is built around a `src` folder, or it has one main
/// program and all its other programs are helpers or tests.
pub fn is_single_project_folder(folder: &Path) -> bool {
    let holds_zipped_work = || {
        list_non_junk_paths_in_folder(folder)
            .is_ok_and(|paths| holds_several_submissions(paths.iter().filter(|it| it.is_file())))
    };
    is_project_with_src_folder(folder)
        || (programs::has_one_top_level_program(folder) && !holds_zipped_work())
}

/// Returns whether at least two of `paths` are zips of programs, or folders with a bot. A single
/// zip or folder could just be an old version of the same bot.
fn holds_several_submissions<'a>(paths: impl Iterator<Item = &'a PathBuf>) -> bool {
    let is_submission = |path: &&PathBuf| match path.is_dir() {
        true => {
            !is_test_path(Path::new(&file_name_of(path)))
                && programs::contains_json_protocol_program(path)
        }
        false => is_zip_of_programs(path),
    };
    paths.filter(is_submission).nth(1).is_some()
}

/// Returns whether the folder has a `src` subfolder, and nothing beside that which could be another
/// person's bot.
pub fn is_project_with_src_folder(folder: &Path) -> bool {
    let is_another_authors_bot = |path: &PathBuf| {
        let is_own = file_name_of(path) == "src"
            || is_test_path(Path::new(&file_name_of(path)))
            || find_main_program_file(folder).as_ref() == Some(path);
        !is_own
            && (is_zip(path)
                || has_bot_toml_or_main(path)
                || programs::contains_json_protocol_program(path))
    };
    folder.join("src").is_dir()
        && list_non_junk_paths_in_folder(folder)
            .is_ok_and(|paths| !paths.iter().any(is_another_authors_bot))
}

/// Returns the bot in `folder`, or `None` if the folder has no program. An invalid `bot.toml` gives
/// a bot that fails to start rather than an error, so one author's mistake does not stop the
/// others.
pub fn find_bot_in_folder(
    name: String,
    folder: &Path,
    driver: Option<&Driver>,
) -> Result<Option<BotAwaitingUniqueName>> {
    let folder = skip_wrapper_folders(&dunce::canonicalize(folder)?);
    let alternatives =
        match settings::programs_from_bot_toml(&folder, programs::find_standalone_programs) {
            Ok(Some(alternatives)) => alternatives,
            Ok(None) => {
                // Programs in `build` or `target` are used only if the rest of the folder has no
                // program.
                let places = [folder.clone(), folder.join("build"), folder.join("target")];
                let mut found = places
                    .iter()
                    .filter(|it| !it.is_symlink())
                    .map(|it| programs::find_candidate_programs(it, driver));
                found.find(|it| !it.is_empty()).unwrap_or_default()
            }
            Err(error) => {
                // The folder's path is removed from the message, which may be shown to the bot's
                // author.
                let place = format!("{}{MAIN_SEPARATOR}", folder.display());
                let program =
                    BotProgram::Unusable(error.downcast::<BadInput>()?.0.replace(&place, ""));
                return Ok(Some(BotAwaitingUniqueName::new(name, program)));
            }
        };
    let Some(first) = alternatives.first() else { return Ok(None) };
    // Any of several programs in the folder could be the bot, and which one is decided later. Until
    // then the bot gets only the environment variables and the protocol that all of them set. The
    // chosen program's other settings are added when it is chosen.
    let mut recipe = first.recipe.clone();
    recipe.env.retain(|name, _| alternatives.iter().all(|it| it.recipe.env.contains_key(name)));
    let protocol = first.protocol.filter(|_| alternatives.iter().all(|it| it.protocol.is_some()));
    let mut candidate = BotAwaitingUniqueName::new(name, BotProgram::Files(recipe));
    candidate.bot.protocol = protocol.unwrap_or_default();
    if alternatives.len() > 1 {
        candidate.bot.alternatives = alternatives;
    }
    Ok(Some(candidate))
}
