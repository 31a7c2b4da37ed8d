//! Ranks the programs in one author's folder by how likely each is to be the bot.
//! It reads words, not grammar, so what it leaves in doubt is settled by running them.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::settings::{self, MANIFEST};
use crate::base::files::{folder_of, name_of, source_text, stem_of};
use crate::bots::alternative::Alternative;
use crate::bots::driver::Driver;
use crate::bots::imports::with_imports;
use crate::bots::junk::{files_under, is_test, words_of};
use crate::bots::language::{Language, is_program};
use crate::bots::recipe::{Layout, Recipe};

const MOST_FILES: usize = 10_000;
const MOST_PROGRAMS: usize = 200;
const MOST_ALTERNATIVES: usize = 8;

/// In the names of earlier versions, and of opponents to practise against.
const SIDE_WORDS: [&str; 9] =
    ["old", "backup", "bak", "copy", "example", "examples", "random", "greedy", "opponent"];
const QUOTED_KEYS: [&str; 6] =
    ["legal_moves\"", "legal_moves'", "legal_moves\\\"", "\"move\"", "'move'", "\"move\\\""];
const LOOSE_KEYS: [&str; 3] = ["legal_moves", "{move", "{ move"];
const READS_INPUT: [&str; 9] =
    ["stdin", "STDIN", "input(", "System.in", "cin", "scanf", "getchar", "read -", "readln"];

struct Source {
    file: PathBuf,
    /// Its path in the author's folder.
    inside: PathBuf,
    text: String,
    /// Itself, then what it uses.
    files: Vec<PathBuf>,
}

/// Lower is likelier, field by field.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
struct Rank {
    /// A test, an old version, an opponent or a stale build.
    is_side_work: bool,
    place: Location,
    is_imported: bool,
    is_silent_on_protocol: bool,
    lacks_main_name: bool,
    depth: usize,
    runs_from_the_top: bool,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
enum Location {
    /// `main.*` or `bot.*` at the top of the folder. A source comes before a built program.
    Main { is_built: bool, is_named_bot: bool },
    /// In the author's `referee.toml`, or in a `bot.toml` further down.
    Listed(usize),
    #[default]
    Elsewhere,
}

/// The programs worth trying, best first, and notes on the resubmitted files that were passed over.
pub fn ranked(folder: &Path, driver: Option<&Driver>) -> (Vec<Alternative>, Vec<String>) {
    let mut sources = sources_in(folder);
    let notes = drop_superseded(&mut sources);
    let imported = imported_files(&sources);
    let listed = listed_in(folder);
    let mut ranks: Vec<(Rank, &Source)> = Vec::new();
    for source in &sources {
        let mut rank = source.rank(&sources, imported.contains(&source.file));
        if let Some(place) = listed.iter().position(|entry| source.is_run_by(entry)) {
            rank.place = rank.place.min(Location::Listed(place));
        }
        ranks.push((rank, source));
    }
    if let Some(driver) = driver {
        keep_if_any(&mut ranks, |(_, source)| driver.could_run(&source.file));
        keep_if_any(&mut ranks, |(rank, _)| !rank.is_side_work);
        keep_if_any(&mut ranks, |(_, source)| driver.mentions(&source.file));
    } else {
        // Nobody's `clean.sh` or `train.py` is run on the off chance, while something better is there.
        let is_placed = |rank: &Rank| rank.place != Location::Elsewhere;
        keep_if_any(&mut ranks, |(rank, it)| is_placed(rank) || it.can_start(rank.is_imported));
        keep_if_any(&mut ranks, |(rank, it)| is_placed(rank) || it.may_answer(&sources));
    }
    // A broken bot is its author's bot all the same, and their opponent does not stand in for it.
    let has_own_bot =
        ranks.iter().any(|(rank, _)| !rank.is_side_work && !rank.is_silent_on_protocol);
    if has_own_bot {
        ranks.retain(|(rank, _)| !rank.is_side_work);
    }

    let mut found: Vec<(Rank, Alternative)> = Vec::new();
    for (rank, source) in ranks {
        let home = source.home(folder);
        if home != folder {
            found.push((Rank { runs_from_the_top: true, ..rank }, source.run_from(folder)));
        }
        found.push((rank, source.run_from(&home)));
    }
    for (place, entry) in listed.into_iter().enumerate() {
        let mut scripts = entry.recipe.command.iter().map(Path::new);
        let is_side_work = scripts.any(|word| Language::of(word).is_some() && has_side_name(word));
        if !(is_side_work && has_own_bot || sources.iter().any(|source| source.is_run_by(&entry))) {
            let rank = Rank { is_side_work, place: Location::Listed(place), ..Rank::default() };
            found.push((rank, entry));
        }
    }
    found.sort_by_key(|(rank, _)| *rank);
    found.truncate(MOST_ALTERNATIVES);
    // A teacher's driver may load the same file, whichever it is given.
    let can_tie = !matches!(driver, Some(Driver::File(_)));
    for place in 1..found.len() {
        found[place].1.is_tied = can_tie && found[place].0 == found[place - 1].0;
    }
    (found.into_iter().map(|(_, alternative)| alternative).collect(), notes)
}

/// Whether one program, at the top of the folder, uses all the others but the tests.
pub fn has_one_root(folder: &Path) -> bool {
    let mut sources = sources_in(folder);
    keep_if_any(&mut sources, |source| !is_test(&source.inside));
    let is_root = |root: &&Source| {
        let is_part = |other: &Source| {
            other.file == root.file || (root.files.contains(&other.file) && !other.can_start(true))
        };
        folder_of(&root.file) == folder && sources.iter().all(is_part)
    };
    sources.iter().filter(is_root).count() == 1
}

fn has_side_name(inside: &Path) -> bool {
    let mut words = inside.iter().flat_map(|part| words_of(Path::new(part)));
    is_test(inside) || words.any(|word| SIDE_WORDS.contains(&word.as_str()))
}

fn keep_if_any<T>(items: &mut Vec<T>, is_wanted: impl Fn(&T) -> bool) {
    if items.iter().any(&is_wanted) {
        items.retain(is_wanted);
    }
}

fn sources_in(folder: &Path) -> Vec<Source> {
    let mut files: Vec<PathBuf> =
        files_under(folder).take(MOST_FILES).filter(|file| is_program(file)).collect();
    files.sort_by_key(|file| file.iter().count());
    let read = |file: PathBuf| Source {
        inside: file.strip_prefix(folder).unwrap_or(&file).to_owned(),
        text: source_text(&file),
        files: with_imports(&file),
        file,
    };
    files.into_iter().take(MOST_PROGRAMS).map(read).collect()
}

fn listed_in(folder: &Path) -> Vec<Alternative> {
    let manifests = files_under(folder).take(MOST_FILES).filter(|file| name_of(file) == MANIFEST);
    let below = manifests.filter(|file| folder_of(file) != folder).take(1);
    let read =
        |file: PathBuf| settings::from_manifest(folder_of(&file), without_driver).ok().flatten();
    settings::from_config(folder).into_iter().chain(below.filter_map(read).flatten()).collect()
}

fn imported_files(sources: &[Source]) -> BTreeSet<&PathBuf> {
    let importers = sources.iter().filter(|source| !is_test(&source.inside));
    importers.flat_map(|source| &source.files[1..]).collect()
}

/// Of `bot.py`, `bot-1.py` and `bot (2).py`, only the last is still its author's word.
fn drop_superseded(sources: &mut Vec<Source>) -> Vec<String> {
    let uploads: Vec<_> = sources.iter().map(|s| (s.original_name(), s.inside.clone())).collect();
    let mut notes = Vec::new();
    sources.retain(|source| {
        let (name, number) = source.original_name();
        let later = uploads.iter().filter(|((other, after), _)| *other == name && *after > number);
        let Some((_, latest)) = later.max() else { return true };
        notes.push(format!("{} is passed over for {}", source.inside.display(), latest.display()));
        false
    });
    notes
}

impl Source {
    /// Without the number that websites and browsers add to a name that is taken, and that number.
    fn original_name(&self) -> (PathBuf, u8) {
        let stem = stem_of(&self.inside);
        let split = stem.strip_suffix(')').map_or(stem.rsplit_once('-'), |s| s.rsplit_once('('));
        let numbered =
            split.and_then(|(name, number)| Some((name.trim_end(), number.parse().ok()?)));
        numbered.map_or((self.inside.clone(), 0), |(name, number)| {
            let extension = &name_of(&self.inside)[stem.len()..];
            (self.inside.with_file_name(format!("{name}{extension}")), number)
        })
    }

    fn rank(&self, all: &[Source], is_imported: bool) -> Rank {
        let name = stem_of(&self.original_name().0).to_lowercase();
        let has_main_name = name == "main" || name == "bot";
        let depth = self.inside.iter().count();
        let language = Language::of(&self.file);
        let is_built = language.is_none();
        let is_at_the_top = has_main_name && depth == 1;
        let has_source =
            |other: &Source| other.file != self.file && other.file.with_extension("") == self.file;
        Rank {
            is_side_work: has_side_name(&self.inside)
                || (!is_at_the_top && language.and_then(Language::starter) == Some(&self.text))
                || (is_built && (name_of(&self.file) == "a.out" || all.iter().any(has_source))),
            place: match is_at_the_top {
                true => Location::Main { is_built, is_named_bot: name == "bot" },
                false => Location::Elsewhere,
            },
            is_imported: is_imported && !is_at_the_top,
            is_silent_on_protocol: !self.speaks_protocol(),
            lacks_main_name: !has_main_name,
            depth,
            runs_from_the_top: false,
        }
    }

    fn mentions(&self, words: &[&str]) -> bool {
        words.iter().any(|word| self.text.contains(word))
    }

    /// JavaScript and serde name the keys without quotes.
    fn speaks_protocol(&self) -> bool {
        self.mentions(&QUOTED_KEYS)
            || (self.mentions(&["legal_moves"]) && self.mentions(&["JSON.parse", "serde_json"]))
    }

    /// Whether it is a program, rather than a part of one.
    fn can_start(&self, is_imported: bool) -> bool {
        match Language::of(&self.file) {
            Some(Language::C | Language::Cpp | Language::Rust | Language::Java) => {
                self.mentions(&["main(", "main ("])
            }
            _ => !is_imported || self.mentions(&READS_INPUT) || self.mentions(&["__main__"]),
        }
    }

    /// Whether it, or what it uses, seems to read requests. A built program does not show that.
    fn may_answer(&self, all: &[Source]) -> bool {
        let parts = || all.iter().filter(|other| self.files.contains(&other.file));
        let language = Language::of(&self.file);
        let is_opaque = language.map_or(!self.text.starts_with("#!"), |it| it == Language::Jar);
        // Such a program's other parts are compiled with it, whether or not it names them.
        let may_hide_parts = matches!(language, Some(Language::C | Language::Cpp | Language::Java));
        is_opaque
            || may_hide_parts
            || (parts().any(|part| part.mentions(&QUOTED_KEYS) || part.mentions(&LOOSE_KEYS))
                && parts().any(|part| part.mentions(&READS_INPUT)))
    }

    fn is_run_by(&self, entry: &Alternative) -> bool {
        let Recipe { command, dir, build, env, .. } = &entry.recipe;
        let is_plain = build.is_none() && env.is_empty() && entry.protocol.is_none();
        is_plain && matches!(&command[..], [only] if dir.join(only) == self.file)
    }

    /// Its own folder, or for Java the one in which its package begins.
    fn home(&self, top: &Path) -> PathBuf {
        let folder = folder_of(&self.file);
        let package =
            self.text.lines().find_map(|line| line.strip_prefix("package ")?.split(';').next());
        let package: PathBuf = package.unwrap_or_default().trim().split('.').collect();
        let root = folder.ancestors().nth(package.iter().count());
        root.filter(|root| folder.ends_with(&package) && root.starts_with(top))
            .unwrap_or(folder)
            .into()
    }

    fn run_from(&self, dir: &Path) -> Alternative {
        let file = self.file.strip_prefix(dir).unwrap_or(&self.file).to_string_lossy().into_owned();
        Alternative {
            label: self.inside.to_string_lossy().into_owned(),
            is_tied: false,
            speaks_protocol: self.speaks_protocol(),
            recipe: Recipe::new(vec![file], dir, Layout::Folder),
            protocol: None,
        }
    }
}

pub fn without_driver(folder: &Path) -> Vec<Alternative> {
    ranked(folder, None).0
}
