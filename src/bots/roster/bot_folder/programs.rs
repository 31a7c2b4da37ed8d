//! Lists the programs in one author's folder, with the clues in their source as to which is the
//! bot. The source is searched for words and not parsed, so remaining doubts are settled by running
//! the programs.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::settings::{self, BOT_TOML};
use crate::base::files::{file_name_of, parent_folder, read_source_code_or_empty, stem_of};
use crate::bots::cache;
use crate::bots::candidate_program::{CandidateProgram, ProgramSelectionHints};
use crate::bots::driver::Driver;
use crate::bots::file_kinds::{is_test_path, non_junk_files_under};
use crate::bots::imports::list_file_and_likely_imports;
use crate::bots::language::{Language, is_program_file};
use crate::bots::recipe::{BotFileScope, BotRecipe};
use crate::bots::toolchain::java::source_root;

const MAX_SCANNED_FILES: usize = 10_000;
const MAX_PROGRAM_FILES_TO_READ: usize = 200;

const QUOTED_JSON_KEY_PATTERNS: [&str; 6] =
    ["legal_moves\"", "legal_moves'", "legal_moves\\\"", "\"move\"", "'move'", "\"move\\\""];
const UNQUOTED_JSON_KEY_PATTERNS: [&str; 3] = ["legal_moves", "{move", "{ move"];
const STDIN_READ_PATTERNS: [&str; 9] =
    ["stdin", "STDIN", "input(", "System.in", "cin", "scanf", "getchar", "read -", "readln"];

/// A program file in an author's folder, with its text and the files that it imports.
struct ProgramFile {
    file: PathBuf,
    /// The file's path relative to the author's folder.
    relative_path: PathBuf,
    text: String,
    /// The file itself, followed by every file that it imports.
    file_and_imports: Vec<PathBuf>,
}

/// Lists the programs in `folder` that could be the bot, with the likeliest first.
pub fn find_candidate_programs(folder: &Path, driver: Option<&Driver>) -> Vec<CandidateProgram> {
    let sources = read_program_files(folder, driver);
    let imported = imported_files(&sources);
    let listed = programs_declared_in_toml(folder);
    let is_listed =
        |source: &ProgramFile| listed.iter().any(|entry| source.is_same_program_as(entry));
    let likeliest = |with_tests: bool| {
        let mut worth_trying = Vec::from_iter(
            sources.iter().filter(|it| with_tests || !is_test_path(&it.relative_path)),
        );
        retain_if_any_match(&mut worth_trying, |source| !source.is_stale_build(&sources));
        if let Some(driver) = driver {
            retain_if_any_match(&mut worth_trying, |source| {
                driver.could_run_submission(&source.file)
            });
            retain_if_any_match(&mut worth_trying, |source| {
                driver.source_mentions_file_name(&source.file)
            });
        } else {
            let is_named =
                |source: &ProgramFile| source.is_conventional_main_file() || is_listed(source);
            retain_if_any_match(&mut worth_trying, |it| {
                is_named(it) || it.has_entry_point(imported.contains(&it.file))
            });
            retain_if_any_match(&mut worth_trying, |it| {
                is_named(it) || it.seems_to_read_move_requests(&sources)
            });
        }
        worth_trying
    };
    // The programs that are worth starting are selected once with the test files and once without,
    // and the two lists are joined. Selection prefers files that mention the JSON protocol's keys,
    // so with only the first list a test could displace the real program.
    let worth_trying = [likeliest(false), likeliest(true)].concat();
    let has_numbered_main =
        sources.iter().any(|it| it.is_conventional_main_file() && it.is_numbered_duplicate());
    let mut found = Vec::new();
    for source in &sources {
        let mut parts =
            sources.iter().filter(|other| source.file_and_imports.contains(&other.file));
        let traits = ProgramSelectionHints {
            is_worth_trying: worth_trying.iter().any(|it| it.file == source.file),
            mentions_protocol: driver.map_or_else(
                || parts.any(ProgramFile::mentions_protocol),
                |it| it.is_likely_driver_for_file(&source.file),
            ),
            has_protocol_keys_itself: source.mentions_protocol(),
            has_main_name: source.is_conventional_main_file() && !has_numbered_main,
            is_test: is_test_path(&source.relative_path),
            file: source.file.clone(),
            used_files: source.file_and_imports[1..].to_vec(),
            digest: (source.file_and_imports.len() == 1)
                .then(|| cache::file_digest(&source.file).ok())
                .flatten(),
        };
        let home = source.working_folder(folder);
        found.push(source.to_candidate_program(&home, traits.clone()));
        found.extend((home != folder).then(|| source.to_candidate_program(folder, traits)));
    }
    found.extend(
        listed
            .iter()
            .filter(|entry| !sources.iter().any(|it| it.is_same_program_as(entry)))
            .cloned(),
    );
    found.sort_by_key(|CandidateProgram { clues, .. }| {
        (!clues.is_worth_trying, clues.is_test, !clues.has_main_name)
    });
    found
}

pub fn find_standalone_programs(folder: &Path) -> Vec<CandidateProgram> {
    find_candidate_programs(folder, None)
}

/// Returns whether any program at or under `path` mentions the JSON protocol's keys, such as
/// `legal_moves`.
pub fn contains_json_protocol_program(path: &Path) -> bool {
    let files = non_junk_files_under(path).take(MAX_SCANNED_FILES).chain([path.to_owned()]);
    files
        .filter(|file| file.is_file() && is_program_file(file))
        .any(|file| mentions_protocol_keys(&read_source_code_or_empty(&file)))
}

/// Returns whether source `text` mentions the JSON protocol's keys. The keys must be in quotes,
/// except in code that uses `JSON.parse` or serde, where they are field names.
pub fn mentions_protocol_keys(text: &str) -> bool {
    let has = |words: &[&str]| words.iter().any(|word| text.contains(word));
    has(&QUOTED_JSON_KEY_PATTERNS) || (has(&["legal_moves"]) && has(&["JSON.parse", "serde_json"]))
}

/// Returns whether exactly one program at the top of the folder imports all the other programs,
/// apart from tests.
pub fn has_one_top_level_program(folder: &Path) -> bool {
    let mut sources = read_program_files(folder, None);
    retain_if_any_match(&mut sources, |source| !is_test_path(&source.relative_path));
    let is_root = |root: &&ProgramFile| {
        let is_part = |other: &ProgramFile| {
            other.file == root.file
                || (root.file_and_imports.contains(&other.file) && !other.has_entry_point(true))
        };
        parent_folder(&root.file) == folder && sources.iter().all(is_part)
    };
    sources.iter().filter(is_root).count() == 1
}

/// Keeps only the items that `is_wanted` accepts, unless it accepts none, in which case all are
/// kept.
fn retain_if_any_match<T>(items: &mut Vec<T>, is_wanted: impl Fn(&T) -> bool) {
    if items.iter().any(&is_wanted) {
        items.retain(is_wanted);
    }
}

fn read_program_files(folder: &Path, driver: Option<&Driver>) -> Vec<ProgramFile> {
    let mut files: Vec<PathBuf> = non_junk_files_under(folder)
        .take(MAX_SCANNED_FILES)
        .filter(|file| Driver::could_be_bot_file(driver, file))
        .collect();
    files.sort_by_key(|file| file.iter().count());
    let read = |file: PathBuf| ProgramFile {
        relative_path: file.strip_prefix(folder).unwrap_or(&file).to_owned(),
        text: read_source_code_or_empty(&file),
        file_and_imports: list_file_and_likely_imports(&file),
        file,
    };
    files.into_iter().take(MAX_PROGRAM_FILES_TO_READ).map(read).collect()
}

/// Returns the programs that the author declared in the folder's `referee.toml`, or in a
/// subfolder's `bot.toml`.
fn programs_declared_in_toml(folder: &Path) -> Vec<CandidateProgram> {
    let manifests = non_junk_files_under(folder)
        .take(MAX_SCANNED_FILES)
        .filter(|file| file_name_of(file) == BOT_TOML);
    let below = manifests.filter(|file| parent_folder(file) != folder).take(1);
    let read = |file: PathBuf| {
        settings::programs_from_bot_toml(parent_folder(&file), find_standalone_programs)
            .ok()
            .flatten()
    };
    settings::programs_from_referee_toml(folder)
        .into_iter()
        .chain(below.filter_map(read).flatten())
        .collect()
}

fn imported_files(sources: &[ProgramFile]) -> BTreeSet<&PathBuf> {
    let importers = sources.iter().filter(|source| !is_test_path(&source.relative_path));
    importers.flat_map(|source| &source.file_and_imports[1..]).collect()
}

impl ProgramFile {
    /// Returns the file's lower-case name without its extension, and without the `-1` or ` (1)`
    /// that websites and browsers add to a duplicate name.
    fn stem_without_copy_suffix(&self) -> String {
        let stem = stem_of(&self.relative_path).to_lowercase();
        let split = stem.strip_suffix(')').map_or(stem.rsplit_once('-'), |it| it.rsplit_once('('));
        split
            .filter(|(_, number)| number.parse::<u8>().is_ok())
            .map_or(&*stem, |(name, _)| name.trim_end())
            .to_owned()
    }

    fn is_numbered_duplicate(&self) -> bool {
        self.stem_without_copy_suffix() != stem_of(&self.relative_path).to_lowercase()
    }

    fn is_conventional_main_file(&self) -> bool {
        ["main", "bot"].contains(&self.stem_without_copy_suffix().as_str())
            && self.relative_path.iter().count() == 1
    }

    /// Returns whether the file is an executable left by an earlier build: `a.out`, or a file whose
    /// source is among `all`.
    fn is_stale_build(&self, all: &[ProgramFile]) -> bool {
        let is_its_source = |other: &ProgramFile| {
            other.file != self.file && other.file.with_extension("") == self.file
        };
        Language::from_extension(&self.file).is_none()
            && (file_name_of(&self.file) == "a.out" || all.iter().any(is_its_source))
    }

    fn contains_any_text(&self, words: &[&str]) -> bool {
        words.iter().any(|word| self.text.contains(word))
    }

    fn mentions_protocol(&self) -> bool {
        mentions_protocol_keys(&self.text)
    }

    /// Returns whether the file seems to be a program that can be started, rather than a module of
    /// another program.
    fn has_entry_point(&self, is_imported: bool) -> bool {
        match Language::from_extension(&self.file) {
            Some(Language::C | Language::Cpp | Language::Rust | Language::Java) => {
                self.contains_any_text(&["main(", "main ("])
            }
            _ => {
                !is_imported
                    || self.contains_any_text(&STDIN_READ_PATTERNS)
                    || self.contains_any_text(&["__main__"])
            }
        }
    }

    /// Returns whether the program, or a file that it imports, seems to read move requests. A
    /// binary gets the benefit of the doubt, since its text shows nothing.
    fn seems_to_read_move_requests(&self, all: &[ProgramFile]) -> bool {
        let parts = || all.iter().filter(|other| self.file_and_imports.contains(&other.file));
        let language = Language::from_extension(&self.file);
        let is_opaque = language.map_or(!self.text.starts_with("#!"), |it| it == Language::Jar);
        // A C, C++ or Java program is always assumed to read move requests. It is compiled together
        // with files that it need not name, so the code that reads them may be in a file that was
        // not searched.
        let may_hide_parts = matches!(language, Some(Language::C | Language::Cpp | Language::Java));
        is_opaque
            || may_hide_parts
            || (parts().any(|part| {
                part.contains_any_text(&QUOTED_JSON_KEY_PATTERNS)
                    || part.contains_any_text(&UNQUOTED_JSON_KEY_PATTERNS)
            }) && parts().any(|part| part.contains_any_text(&STDIN_READ_PATTERNS)))
    }

    fn is_same_program_as(&self, entry: &CandidateProgram) -> bool {
        let BotRecipe { command, dir, build, env, .. } = &entry.recipe;
        let is_plain = build.is_none() && env.is_empty() && entry.protocol.is_none();
        is_plain && matches!(&command[..], [only] if dir.join(only) == self.file)
    }

    /// Returns the folder that the program runs in: the file's own folder, or for Java the root
    /// folder of its package.
    fn working_folder(&self, top: &Path) -> PathBuf {
        let is_java = Language::from_extension(&self.file) == Some(Language::Java);
        let root = is_java.then(|| source_root(&self.file)).filter(|root| root.starts_with(top));
        root.unwrap_or_else(|| parent_folder(&self.file).into())
    }

    fn to_candidate_program(&self, dir: &Path, clues: ProgramSelectionHints) -> CandidateProgram {
        let file = self.file.strip_prefix(dir).unwrap_or(&self.file).to_string_lossy().into_owned();
        CandidateProgram {
            label: self.relative_path.to_string_lossy().into_owned(),
            clues,
            recipe: BotRecipe::new(vec![file], dir, BotFileScope::Folder),
            protocol: None,
        }
    }
}
