//! Classifies files by name, to tell a student's own work from documents, tests, archives and files
//! that tools generate.

use std::fs::File;
use std::path::{Path, PathBuf};

use walkdir::WalkDir;
use zip::ZipArchive;

use super::language::Language;
use crate::base::files::{extension_of, file_name_of, stem_of};

const MAX_FOLDER_DEPTH: usize = 16;

/// Names of files and folders that git, Python or an operating system creates. They are left out of
/// a bot's copy, unless the bot's command names them.
pub const NAMES_NEVER_COPIED: [&str; 5] =
    [".git", "__pycache__", "__MACOSX", ".DS_Store", "Thumbs.db"];

/// Names of folders that hold third-party code or build output.
const GENERATED_FOLDER_NAMES: [&str; 6] =
    ["node_modules", "site-packages", "venv", "target", "build", "CMakeFiles"];

pub fn is_hidden_or_system_junk(name: &str) -> bool {
    name.starts_with('.') || is_system_junk(name)
}

/// Returns whether a tool or an operating system creates files of this name. `desktop.ini` is such
/// a file, but is not among [`NAMES_NEVER_COPIED`], because the hashes in stored runs include it.
fn is_system_junk(name: &str) -> bool {
    NAMES_NEVER_COPIED.contains(&name) || name == "desktop.ini"
}

/// Returns whether the file is a document for people to read, such as a PDF or a README.
pub fn is_document(path: &Path) -> bool {
    let (stem, extension) = (stem_of(path).to_lowercase(), extension_of(path));
    let may_be_prose = ["", "txt", "rst", "tex", "html", "pages"].contains(&extension.as_str());
    ["pdf", "md", "doc", "docx", "odt", "rtf"].contains(&extension.as_str())
        || (may_be_prose && ["readme", "license", "report"].contains(&stem.as_str()))
}

/// Returns whether the file has a log's name, such as `bot.log` or `bot.log.2`. A log that
/// the bot writes is assumed not to affect how the bot plays.
pub fn is_log(path: &Path) -> bool {
    let name = file_name_of(path);
    name.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.' || c == '-').ends_with(".log")
        || name == "nohup.out"
}

/// Returns whether a file or folder with this name is skipped when a zip is unpacked. Most hidden
/// files are not skipped, because a bot or its build may read them.
pub fn is_skipped_when_unzipping(name: &str) -> bool {
    name.starts_with("._")
        || is_system_junk(name)
        || [".venv", "venv", "site-packages"].contains(&name)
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
    const TEST_FILE_NAME_WORDS: [&str; 7] =
        ["test", "tests", "tester", "testing", "conftest", "spec", "unittest"];
    let mut words = inside.iter().flat_map(|part| words_in_file_name(Path::new(part)));
    words.any(|word| TEST_FILE_NAME_WORDS.contains(&word.as_str()))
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
    fn code_and_data_are_not_documents_whatever_they_are_called() {
        for document in ["README", "docs/Report.txt", "notes.md", "LICENSE", "essay.pdf"] {
            assert!(is_document(Path::new(document)), "{document}");
        }
        for other in ["report.c", "report.h", "license.py", "report.bin", "book.txt"] {
            assert!(!is_document(Path::new(other)), "{other}");
        }
    }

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
