//! Tells a student's own files from what tools leave among them.

use std::fs::File;
use std::path::{Path, PathBuf};

use walkdir::WalkDir;
use zip::ZipArchive;

use super::language::Language;
use crate::base::files::{extension_of, name_of, stem_of};

const DEEPEST_FOLDER: usize = 16;

/// Names that nobody chose, and that no bot needs.
const LITTER: [&str; 4] = ["__MACOSX", "__pycache__", "Thumbs.db", "desktop.ini"];

/// Folders of other people's code, or of build output.
const GENERATED: [&str; 6] =
    ["node_modules", "site-packages", "venv", "target", "build", "CMakeFiles"];

pub fn is_litter(name: &str) -> bool {
    name.starts_with('.') || LITTER.contains(&name)
}

/// Whether it only tells a person about the work.
pub fn is_document(path: &Path) -> bool {
    ["pdf", "md", "doc", "docx", "odt", "rtf"].contains(&extension_of(path).as_str())
        || ["readme", "license", "report"].contains(&stem_of(path).to_lowercase().as_str())
}

/// Whether a file is named as a log is, such as `bot.log` or `bot.log.2`. No bot's play depends on one.
pub fn is_log(path: &Path) -> bool {
    let name = name_of(path);
    name.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.' || c == '-').ends_with(".log")
        || name == "nohup.out"
}

/// What is not worth unpacking. Other dot files are, since a bot or its build may read them.
pub fn is_dead_weight(name: &str) -> bool {
    name.starts_with("._")
        || LITTER.contains(&name)
        || [".DS_Store", ".git", ".venv", "venv", "site-packages"].contains(&name)
}

/// The referee's own results, which hold copies of bots.
pub fn is_run_folder(path: &Path) -> bool {
    // One that was killed early has no `run.json` yet.
    path.join("run.json").is_file() && path.join("games.csv").is_file()
        || path.join(".lock").is_file() && path.join("snapshots").is_dir()
}

/// Whether a tool fills this folder.
pub fn is_generated(path: &Path) -> bool {
    GENERATED.contains(&name_of(path).as_str())
        || path.join("pyvenv.cfg").is_file()
        || is_run_folder(path)
}

/// The files that a person put under `folder`, in order. Links to folders are not followed.
pub fn files_under(folder: &Path) -> impl Iterator<Item = PathBuf> {
    let is_junk = |entry: &walkdir::DirEntry| {
        entry.file_name().to_str().is_none_or(is_litter)
            || (entry.file_type().is_dir() && is_generated(entry.path()))
    };
    let walk = WalkDir::new(folder).min_depth(1).max_depth(DEEPEST_FOLDER).sort_by_file_name();
    let entries = walk.into_iter().filter_entry(move |entry| !is_junk(entry)).flatten();
    entries.map(walkdir::DirEntry::into_path).filter(|path| path.is_file())
}

/// The words of a file's or a folder's name, in lower case: `MyBotTest.java` has three.
pub fn words_of(name: &Path) -> Vec<String> {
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

/// Whether a path inside a submission is named as tests are.
pub fn is_test(inside: &Path) -> bool {
    const WORDS: [&str; 7] = ["test", "tests", "tester", "testing", "conftest", "spec", "unittest"];
    let mut words = inside.iter().flat_map(|part| words_of(Path::new(part)));
    words.any(|word| WORDS.contains(&word.as_str()))
}

pub fn is_zip(path: &Path) -> bool {
    extension_of(path) == "zip" && path.is_file()
}

/// Whether it is named as a zip or another archive is.
pub fn is_archive(path: &Path) -> bool {
    ["zip", "gz", "tgz", "tar", "7z", "rar", "xz", "bz2"].contains(&extension_of(path).as_str())
}

/// Whether it is a zip with a source file in it.
pub fn is_zip_of_programs(path: &Path) -> bool {
    let archive = is_zip(path).then(|| ZipArchive::new(File::open(path).ok()?).ok()).flatten();
    archive.is_some_and(|zip| {
        zip.file_names().flatten().any(|name| Language::of(Path::new(&*name)).is_some())
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tests_are_known_by_whole_words() {
        for test in ["test_bot.py", "tests/a.py", "MyBotTest.java", "bot.spec.js", "test2.c"] {
            assert!(is_test(Path::new(test)), "{test}");
        }
        for bot in ["contest.py", "latest/bot.py", "Fastest.java", "special.js"] {
            assert!(!is_test(Path::new(bot)), "{bot}");
        }
    }
}
