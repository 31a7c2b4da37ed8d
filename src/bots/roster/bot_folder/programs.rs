//! Lists the programs in one author's folder, with the clues in their source as to which is the
//! bot. The source is searched for words and not parsed, so remaining doubts are settled by running
//! the programs.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::settings::{self, BOT_TOML};
use crate::base::files::{folder_of, name_of, source_text, stem_of};
use crate::bots::alternative::{Alternative, Traits};
use crate::bots::cache;
use crate::bots::driver::Driver;
use crate::bots::imports::with_imports;
use crate::bots::junk::{files_under, is_test};
use crate::bots::language::{Language, is_program};
use crate::bots::recipe::{BotRecipe, Layout};
use crate::bots::toolchain::java::source_root;

const MOST_FILES: usize = 10_000;
const MOST_PROGRAMS: usize = 200;

const QUOTED_KEYS: [&str; 6] =
    ["legal_moves\"", "legal_moves'", "legal_moves\\\"", "\"move\"", "'move'", "\"move\\\""];
const LOOSE_KEYS: [&str; 3] = ["legal_moves", "{move", "{ move"];
const READS_INPUT: [&str; 9] =
    ["stdin", "STDIN", "input(", "System.in", "cin", "scanf", "getchar", "read -", "readln"];

/// A program file in an author's folder, with its text and the files that it imports.
struct Source {
    file: PathBuf,
    /// The file's path relative to the author's folder.
    inside: PathBuf,
    text: String,
    /// The file itself, followed by every file that it imports.
    files: Vec<PathBuf>,
}

/// Lists the programs in `folder` that could be the bot, with the likeliest first.
pub fn alternatives(folder: &Path, driver: Option<&Driver>) -> Vec<Alternative> {
    let sources = sources_in(folder, driver);
    let imported = imported_files(&sources);
    let listed = listed_in(folder);
    let is_listed = |source: &Source| listed.iter().any(|entry| source.is_run_by(entry));
    let likeliest = |with_tests: bool| {
        let mut worthy =
            Vec::from_iter(sources.iter().filter(|it| with_tests || !is_test(&it.inside)));
        keep_if_any(&mut worthy, |source| !source.is_stale_build(&sources));
        if let Some(driver) = driver {
            keep_if_any(&mut worthy, |source| driver.could_run(&source.file));
            keep_if_any(&mut worthy, |source| driver.mentions(&source.file));
        } else {
            let is_named = |source: &Source| source.has_main_name() || is_listed(source);
            keep_if_any(&mut worthy, |it| {
                is_named(it) || it.can_start(imported.contains(&it.file))
            });
            keep_if_any(&mut worthy, |it| is_named(it) || it.may_answer(&sources));
        }
        worthy
    };
    // The files are filtered once without tests, so that a test that mentions the protocol's keys
    // cannot push out a real program that does not mention them.
    let worthy = [likeliest(false), likeliest(true)].concat();
    let has_numbered_main = sources.iter().any(|it| it.has_main_name() && it.is_numbered());
    let mut found = Vec::new();
    for source in &sources {
        let mut parts = sources.iter().filter(|other| source.files.contains(&other.file));
        let traits = Traits {
            is_worth_trying: worthy.iter().any(|it| it.file == source.file),
            speaks_protocol: driver.map_or_else(
                || parts.any(Source::speaks_protocol),
                |it| it.is_meant_by(&source.file),
            ),
            names_keys_itself: source.speaks_protocol(),
            is_main: source.has_main_name() && !has_numbered_main,
            is_unedited_starter: source.is_unedited_starter(),
            is_test: is_test(&source.inside),
            file: source.file.clone(),
            uses: source.files[1..].to_vec(),
            digest: (source.files.len() == 1).then(|| cache::digest(&source.file).ok()).flatten(),
        };
        let home = source.home(folder);
        found.push(source.run_from(&home, traits.clone()));
        found.extend((home != folder).then(|| source.run_from(folder, traits)));
    }
    found.extend(
        listed.iter().filter(|entry| !sources.iter().any(|it| it.is_run_by(entry))).cloned(),
    );
    found.sort_by_key(|Alternative { traits, .. }| {
        (!traits.is_worth_trying, traits.is_test, !traits.is_main)
    });
    found
}

pub fn without_driver(folder: &Path) -> Vec<Alternative> {
    alternatives(folder, None)
}

/// Returns whether any program at or under `path` mentions the JSON protocol's keys, such as
/// `legal_moves`.
pub fn holds_a_speaker(path: &Path) -> bool {
    let files = files_under(path).take(MOST_FILES).chain([path.to_owned()]);
    files
        .filter(|file| file.is_file() && is_program(file))
        .any(|file| names_the_keys(&source_text(&file)))
}

/// Returns whether source `text` mentions the JSON protocol's keys. The keys must be in quotes,
/// except in code that uses `JSON.parse` or serde, where they are field names.
pub fn names_the_keys(text: &str) -> bool {
    let has = |words: &[&str]| words.iter().any(|word| text.contains(word));
    has(&QUOTED_KEYS) || (has(&["legal_moves"]) && has(&["JSON.parse", "serde_json"]))
}

/// Returns whether exactly one program at the top of the folder imports all the other programs,
/// apart from tests.
pub fn has_one_root(folder: &Path) -> bool {
    let mut sources = sources_in(folder, None);
    keep_if_any(&mut sources, |source| !is_test(&source.inside));
    let is_root = |root: &&Source| {
        let is_part = |other: &Source| {
            other.file == root.file || (root.files.contains(&other.file) && !other.can_start(true))
        };
        folder_of(&root.file) == folder && sources.iter().all(is_part)
    };
    sources.iter().filter(is_root).count() == 1
}

/// Keeps only the items that `is_wanted` accepts, unless it accepts none, in which case all are
/// kept.
fn keep_if_any<T>(items: &mut Vec<T>, is_wanted: impl Fn(&T) -> bool) {
    if items.iter().any(&is_wanted) {
        items.retain(is_wanted);
    }
}

fn sources_in(folder: &Path, driver: Option<&Driver>) -> Vec<Source> {
    let mut files: Vec<PathBuf> = files_under(folder)
        .take(MOST_FILES)
        .filter(|file| Driver::is_playable(driver, file))
        .collect();
    files.sort_by_key(|file| file.iter().count());
    let read = |file: PathBuf| Source {
        inside: file.strip_prefix(folder).unwrap_or(&file).to_owned(),
        text: source_text(&file),
        files: with_imports(&file),
        file,
    };
    files.into_iter().take(MOST_PROGRAMS).map(read).collect()
}

/// Returns the programs that the author declared in the folder's `referee.toml`, or in a
/// subfolder's `bot.toml`.
fn listed_in(folder: &Path) -> Vec<Alternative> {
    let manifests = files_under(folder).take(MOST_FILES).filter(|file| name_of(file) == BOT_TOML);
    let below = manifests.filter(|file| folder_of(file) != folder).take(1);
    let read =
        |file: PathBuf| settings::from_manifest(folder_of(&file), without_driver).ok().flatten();
    settings::from_config(folder).into_iter().chain(below.filter_map(read).flatten()).collect()
}

fn imported_files(sources: &[Source]) -> BTreeSet<&PathBuf> {
    let importers = sources.iter().filter(|source| !is_test(&source.inside));
    importers.flat_map(|source| &source.files[1..]).collect()
}

impl Source {
    /// Returns the file's lower-case name without its extension, and without the `-1` or ` (1)`
    /// that websites and browsers add to a duplicate name.
    fn original_stem(&self) -> String {
        let stem = stem_of(&self.inside).to_lowercase();
        let split = stem.strip_suffix(')').map_or(stem.rsplit_once('-'), |it| it.rsplit_once('('));
        split
            .filter(|(_, number)| number.parse::<u8>().is_ok())
            .map_or(&*stem, |(name, _)| name.trim_end())
            .to_owned()
    }

    fn is_numbered(&self) -> bool {
        self.original_stem() != stem_of(&self.inside).to_lowercase()
    }

    fn has_main_name(&self) -> bool {
        ["main", "bot"].contains(&self.original_stem().as_str()) && self.inside.iter().count() == 1
    }

    /// Returns whether the file is an executable left by an earlier build: `a.out`, or a file whose
    /// source is among `all`.
    fn is_stale_build(&self, all: &[Source]) -> bool {
        let is_its_source =
            |other: &Source| other.file != self.file && other.file.with_extension("") == self.file;
        Language::of(&self.file).is_none()
            && (name_of(&self.file) == "a.out" || all.iter().any(is_its_source))
    }

    /// Returns whether the file is an unchanged starter bot from `referee new`. Whitespace is
    /// ignored, since an editor may have changed the line endings or the spacing.
    fn is_unedited_starter(&self) -> bool {
        let starters =
            Language::of(&self.file).into_iter().flat_map(|it| [it.starter(), it.search_starter()]);
        starters
            .flatten()
            .any(|starter| starter.split_whitespace().eq(self.text.split_whitespace()))
    }

    fn mentions(&self, words: &[&str]) -> bool {
        words.iter().any(|word| self.text.contains(word))
    }

    fn speaks_protocol(&self) -> bool {
        names_the_keys(&self.text)
    }

    /// Returns whether the file seems to be a program that can be started, rather than a module of
    /// another program.
    fn can_start(&self, is_imported: bool) -> bool {
        match Language::of(&self.file) {
            Some(Language::C | Language::Cpp | Language::Rust | Language::Java) => {
                self.mentions(&["main(", "main ("])
            }
            _ => !is_imported || self.mentions(&READS_INPUT) || self.mentions(&["__main__"]),
        }
    }

    /// Returns whether the program, or a file that it imports, seems to read move requests. A
    /// binary gets the benefit of the doubt, since its text shows nothing.
    fn may_answer(&self, all: &[Source]) -> bool {
        let parts = || all.iter().filter(|other| self.files.contains(&other.file));
        let language = Language::of(&self.file);
        let is_opaque = language.map_or(!self.text.starts_with("#!"), |it| it == Language::Jar);
        // C, C++ and Java programs are compiled with files that they need not name, so the code
        // that reads requests may be in a file that was not searched.
        let may_hide_parts = matches!(language, Some(Language::C | Language::Cpp | Language::Java));
        is_opaque
            || may_hide_parts
            || (parts().any(|part| part.mentions(&QUOTED_KEYS) || part.mentions(&LOOSE_KEYS))
                && parts().any(|part| part.mentions(&READS_INPUT)))
    }

    fn is_run_by(&self, entry: &Alternative) -> bool {
        let BotRecipe { command, dir, build, env, .. } = &entry.recipe;
        let is_plain = build.is_none() && env.is_empty() && entry.protocol.is_none();
        is_plain && matches!(&command[..], [only] if dir.join(only) == self.file)
    }

    /// Returns the folder that the program runs in: the file's own folder, or for Java the root
    /// folder of its package.
    fn home(&self, top: &Path) -> PathBuf {
        let is_java = Language::of(&self.file) == Some(Language::Java);
        let root = is_java.then(|| source_root(&self.file)).filter(|root| root.starts_with(top));
        root.unwrap_or_else(|| folder_of(&self.file).into())
    }

    fn run_from(&self, dir: &Path, traits: Traits) -> Alternative {
        let file = self.file.strip_prefix(dir).unwrap_or(&self.file).to_string_lossy().into_owned();
        Alternative {
            label: self.inside.to_string_lossy().into_owned(),
            traits,
            recipe: BotRecipe::new(vec![file], dir, Layout::Folder),
            protocol: None,
        }
    }
}
