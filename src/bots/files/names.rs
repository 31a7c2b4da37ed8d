//! Converts between absolute paths and the names in a bot's file lists, which are relative to its
//! working folder.

use std::path::{Component, Path, PathBuf};

use crate::base::files::{path_to_string, relative_slash_path};
use crate::bots::recipe::{BotFileScope, BotRecipe};

/// Returns the name that the absolute `path` has in the file list of a bot that runs in `dir`. The
/// name is relative to `dir` if the path is inside `project`, and absolute otherwise.
pub fn path_for_file_list(dir: &Path, project: &Path, path: &Path) -> String {
    let mut folders =
        dir.ancestors().enumerate().take_while(|(_, folder)| folder.starts_with(project));
    match folders.find(|(_, folder)| path.starts_with(folder)) {
        Some((steps_up, folder)) => "../".repeat(steps_up) + &relative_slash_path(folder, path),
        None => relative_slash_path(dir, path),
    }
}

/// Returns the text that a user could put in the `files` key of the bot's `[[bot]]` table to name
/// the absolute `path`.
///
/// The text is a relative path if the bot's working folder is known to be the folder that `files`
/// is resolved against. Otherwise the text is an absolute path. The folders can differ because a
/// bot that is named by its file runs in that file's folder, while `files` is relative to
/// `referee.toml`.
pub fn format_path_for_files_setting(recipe: &BotRecipe, path: &Path) -> String {
    let is_here = || dunce::canonicalize(".").is_ok_and(|here| here == recipe.dir);
    match path_for_file_list(&recipe.dir, &recipe.project_folder(), path) {
        name if !name.is_empty() && (recipe.layout != BotFileScope::Named || is_here()) => name,
        _ => path_to_string(path),
    }
}

/// Returns the absolute `path` as a path relative to `dir`, with as many `../` as are needed.
pub fn path_relative_to_folder(dir: &Path, path: &Path) -> String {
    path_for_file_list(dir, Path::new(""), path)
}

/// Joins `name` to `dir`, and resolves each `..` without looking at the file system.
pub fn join_normalized(dir: &Path, name: impl AsRef<Path>) -> PathBuf {
    let mut path = dir.to_owned();
    for part in name.as_ref().components() {
        match part {
            Component::ParentDir => _ = path.pop(),
            Component::CurDir => {}
            part => path.push(part),
        }
    }
    path
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    #[test]
    fn file_list_paths_resolve_to_original_paths() {
        let (dir, project) = (Path::new("/work/game/bot"), Path::new("/work/game"));
        for (path, listed, relative) in [
            ("/work/game/bot/nets/1.pt", "nets/1.pt", "nets/1.pt"),
            ("/work/game/book.txt", "../book.txt", "../book.txt"),
            ("/data/net.pt", "/data/net.pt", "../../../data/net.pt"),
        ] {
            let path = Path::new(path);
            assert_eq!(path_for_file_list(dir, project, path), listed);
            assert_eq!(path_relative_to_folder(dir, path), relative);
            assert_eq!([listed, relative].map(|name| join_normalized(dir, name)), [path, path]);
        }
    }
}
