//! Classifies files by name, to tell a student's own work from documents, tests, archives and files
//! that tools generate.

use std::fs::File;
use std::path::{Path, PathBuf};

use walkdir::WalkDir;
use zip::ZipArchive;

use super::language::Language;
use crate::base::files::{extension_of, file_name_of, stem_of};

const MAX_FOLDER_DEPTH: usize = 16;

/// Names of files and folders that an operating system or Python creates, and that no bot needs.
const SYSTEM_JUNK_NAMES: [&str; 4] = ["__MACOSX", "__pycache__", "Thumbs.db", "desktop.ini"];

/// Names of folders that hold third-party code or build output.
const GENERATED_FOLDER_NAMES: [&str; 6] =
    ["node_modules", "site-packages", "venv", "target", "build", "CMakeFiles"];

pub fn is_hidden_or_system_junk(name: &str) -> bool {
    name.starts_with('.') || SYSTEM_JUNK_NAMES.contains(&name)
}

/// Returns whether the file is a document for people to read, such as a PDF or a README.
pub fn is_document(path: &Path) -> bool {
    ["pdf", "md", "doc", "docx", "odt", "rtf"].contains(&extension_of(path).as_str())
        || ["readme", "license", "report"].contains(&stem_of(path).to_lowercase().as_str())
}

/// Returns whether the file has a log's name, such as `bot.log` or `bot.log.2`. Logs are assumed
/// not to affect how a bot plays.
pub fn is_log(path: &Path) -> bool {
    let name = file_name_of(path);
    name.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.' || c == '-').ends_with(".log")
        || name == "nohup.out"
}

/// Returns whether a file or folder with this name is skipped when a zip is unpacked. Most hidden
/// files are not skipped, because a bot or its build may read them.
pub fn is_skipped_when_unzipping(name: &str) -> bool {
    name.starts_with("._")
        || SYSTEM_JUNK_NAMES.contains(&name)
        || [".DS_Store", ".git", ".venv", "venv", "site-packages"].contains(&name)
}

/// Returns whether the folder holds the results of a referee run. Such a folder contains copies of
/// bots, which must not be taken for submissions.
pub fn is_run_folder(path: &Path) -> bool {
    // A run that was killed early has no `run.json` yet, so its lock file is checked too.
    path.join("run.json").is_file() && path.join("games.csv").is_file()
        || path.join(".lock").is_file() && path.join("snapshots").is_dir()
}

/// Returns whether a tool generated this folder, as with build output, a virtualenv or a run's
/// results.
pub fn is_generated_folder(path: &Path) -> bool {
    GENERATED_FOLDER_NAMES.contains(&file_name_of(path).as_str())
        || path.join("pyvenv.cfg").is_file()
        || is_run_folder(path)
}

/// Lists the files under `folder` in name order, without hidden files and generated folders.
/// Symbolic links to folders are not followed.
pub fn non_junk_files_under(folder: &Path) -> impl Iterator<Item = PathBuf> {
    let is_junk = |entry: &walkdir::DirEntry| {
        entry.file_name().to_str().is_none_or(is_hidden_or_system_junk)
            || (entry.file_type().is_dir() && is_generated_folder(entry.path()))
    };
    let walk = WalkDir::new(folder).min_depth(1).max_depth(MAX_FOLDER_DEPTH).sort_by_file_name();
    let entries = walk.into_iter().filter_entry(move |entry| !is_junk(entry)).flatten();
    entries.map(walkdir::DirEntry::into_path).filter(|path| path.is_file())
}

/// Splits the name of a file or folder into lower-case words. `MyBotTest.java` gives `my`, `bot`
/// and `test`.
pub fn words_in_file_name(name: &Path) -> Vec<String> {
    let mut spaced = String::new();
    for c in stem_of(name).chars() {
        if c.is_uppercase() && spaced.ends_with(char::is_lowercase) {
            spaced.push(' ');
        }
        spaced.push(c);
    }
    let words = spaced.split(|c: char| !c.is_alphabetic()).filter(|word| !word.is_empty());
    words.map(str::to_lowercase).collect()
}

/// Returns whether a path inside a submission is named like a test, such as `tests/a.py`.
pub fn is_test_path(inside: &Path) -> bool {
    const TEST_WORDS: [&str; 7] =
        ["test", "tests", "tester", "testing", "conftest", "spec", "unittest"];
    let mut words = inside.iter().flat_map(|part| words_in_file_name(Path::new(part)));
    words.any(|word| TEST_WORDS.contains(&word.as_str()))
}

pub fn is_zip(path: &Path) -> bool {
    extension_of(path) == "zip" && path.is_file()
}

/// Returns whether the file has the extension of an archive, such as `.zip` or `.tar`.
pub fn is_archive(path: &Path) -> bool {
    ["zip", "gz", "tgz", "tar", "7z", "rar", "xz", "bz2"].contains(&extension_of(path).as_str())
}

/// Returns whether the file is a zip that contains at least one source file.
pub fn is_zip_of_programs(path: &Path) -> bool {
    let archive = is_zip(path).then(|| ZipArchive::new(File::open(path).ok()?).ok()).flatten();
    archive.is_some_and(|zip| {
        zip.file_names().flatten().any(|name| Language::from_extension(Path::new(&*name)).is_some())
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tests_are_known_by_whole_words() {
        for test in ["test_bot.py", "tests/a.py", "MyBotTest.java", "bot.spec.js", "test2.c"] {
            assert!(is_test_path(Path::new(test)), "{test}");
        }
        for bot in ["contest.py", "latest/bot.py", "Fastest.java", "special.js"] {
            assert!(!is_test_path(Path::new(bot)), "{bot}");
        }
    }
}
