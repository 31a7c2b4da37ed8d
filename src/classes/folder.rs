//! Finds the bots in a folder or a zip: each student's in a download, or else each loose program
//! and each subfolder that holds one.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::path::{Path, PathBuf};

use anyhow::Result;

use super::archive::Unpacked;
use super::downloads;
use super::hand_in::{Delivered, HandIn, Rejected, Upload};
use super::work::{enter, mark_unpacked, may_hold_a_bot};
use crate::base::error::refuse;
use crate::base::files::{folder_of, name_of, stem_of};
use crate::bots::junk::{self, is_zip};
use crate::bots::language::{Language, is_program};
use crate::bots::roster::bot_folder::settings::BOT_TOML;
use crate::bots::roster::bot_folder::{
    self, could_be_one_bot, enclosed_folder, is_built_around_src, is_one_bot, is_one_project, list,
};
use crate::bots::roster::candidate::Candidate;
use crate::bots::roster::{Entry, Roster};
use crate::bots::submission::{Skipped, Submission, System};
use crate::bots::tree::LARGEST;
use crate::bots::{Conditions, Driver, Program};

/// How many bots a folder is thought to hold, where its files could be read either way.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Expecting {
    /// A folder with none is a mistake.
    Several,
    /// A folder with a main file, and no bots in subfolders, is taken for one bot.
    One,
    /// Every entry is somebody's work, even if none of it plays.
    Class,
    /// The whole folder is one student's work.
    Submission,
}

struct FolderSearch<'a> {
    pub skipped: &'a mut Vec<Skipped>,
    /// A link that was handed in could lead a sandboxed bot to any of the user's files.
    pub follows_links: bool,
    pub expecting: Expecting,
    pub driver: Option<&'a Driver>,
}

/// The bots that `entries` name, with those in the folders and zips among them.
pub fn find_roster(
    entries: &[Entry],
    conditions: &Conditions,
    expecting: Expecting,
) -> Result<Roster> {
    let mut skipped = Vec::new();
    let mut bots = Roster::find_bots(entries, conditions, &mut |path, driver| {
        FolderSearch {
            skipped: &mut skipped,
            follows_links: !conditions.sandbox && !conditions.sandbox_folders,
            expecting,
            driver,
        }
        .bots_in(path)
    })?;
    for bot in &mut bots {
        let program = bot.recipe().and_then(|it| it.file_named_by(it.command.first()?));
        if let Some(file) =
            program.filter(|file| is_too_large(file) && expecting != Expecting::Class)
        {
            refuse!(
                "{} is over {}, the limit for a program. Check that it is the right file, and keep data in files of their own.",
                file.display(),
                LARGEST.bytes
            );
        }
        match bot.check_size(conditions.size) {
            // One student's `bot.toml` stops nobody else.
            Err(_)
                if bot.is_from_a_folder()
                    || matches!(expecting, Expecting::Class | Expecting::Submission) =>
            {
                bot.program =
                    Program::Unusable(format!("{} engines play only on 8x8", bot.protocol.title()));
            }
            checked => checked?,
        }
    }
    Ok(Roster { bots, skipped })
}

impl FolderSearch<'_> {
    /// `path` is a folder or a zip.
    fn bots_in(&mut self, path: &Path) -> Result<Vec<Candidate>> {
        let path = &dunce::canonicalize(path)?;

        let name = if path.is_dir() { name_of(path) } else { stem_of(path) };
        if self.expecting == Expecting::Submission {
            return self.enter_all(path, vec![plain_hand_in(path)], None);
        }
        let unpacked = is_zip(path).then(|| Unpacked::open(path)).transpose()?;
        let folder = unpacked.as_ref().map_or(path, |zip| &zip.folder);
        let Some(hand_ins) = self.hand_ins(folder, unpacked.is_some())? else {
            if let Some(damage) = unpacked.as_ref().and_then(|zip| zip.damage_in(folder)) {
                refuse!("cannot unpack {}: {damage}. Make the zip again.", path.display());
            }
            let submission = Submission::by(&name, "", System::FOLDER);
            let Some(mut one) = bot_folder::candidate(name, folder, self.driver)? else {
                return holds_no_bots(path, &[]);
            };
            one.bot.submission = Some(submission);
            if unpacked.is_some() {
                mark_unpacked(&mut one);
            }
            return Ok(vec![one]);
        };
        let skipped_before = self.skipped.len();
        let found = self.enter_all(path, hand_ins, unpacked.as_ref())?;
        let skipped = &self.skipped[skipped_before..];
        if found.is_empty() && (self.expecting != Expecting::Class || skipped.is_empty()) {
            return holds_no_bots(path, skipped);
        }
        Ok(found)
    }

    /// Everybody's work in the folder, or `None` if the folder is itself one bot.
    fn hand_ins(&self, folder: &Path, was_zipped: bool) -> Result<Option<Vec<HandIn>>> {
        let is_download = was_zipped || self.expecting == Expecting::Class;
        let mut innermost = folder.to_owned();
        for level in std::iter::successors(Some(innermost.clone()), |it| enclosed_folder(it)) {
            let paths = list(&level)?;
            let mut hand_ins = downloads::recognise(&level, &paths, is_download)?;
            if !hand_ins.is_empty() {
                let claimed: HashSet<_> = hand_ins.iter().flat_map(|it| it.paths.clone()).collect();
                // A grading weighs the earlier attempts too. Each student's stand together, the newest last.
                if self.expecting != Expecting::Class {
                    hand_ins.reverse();
                    hand_ins.dedup_by(|one, other| {
                        one.submission.students == other.submission.students
                            && one.submission.stamp < other.submission.stamp
                    });
                    hand_ins.reverse();
                }
                let others = paths.iter().filter(|path| !claimed.contains(*path));
                hand_ins.extend(others.map(|path| plain_hand_in(path)));
                return Ok(Some(hand_ins));
            }
            innermost = level;
        }
        // Zipping a folder puts it inside the zip. A folder on disk is taken as it was named.
        let folder = if was_zipped { &innermost } else { folder };
        let mut paths = list(folder)?;
        if self.expecting == Expecting::Class {
            paths.retain(|path| name_of(path) != "referee.toml");
            return Ok(Some(class_hand_ins(folder, &paths, was_zipped)));
        }
        let is_one = is_one_bot(folder, &paths)
            || (self.expecting == Expecting::One && could_be_one_bot(folder)?)
            || (was_zipped && is_one_project(folder));
        Ok((!is_one).then(|| paths.iter().map(|path| plain_hand_in(path)).collect()))
    }

    fn enter_all(
        &mut self,
        source: &Path,
        hand_ins: Vec<HandIn>,
        unpacked: Option<&Unpacked>,
    ) -> Result<Vec<Candidate>> {
        let mut namesakes: HashMap<String, usize> = HashMap::new();
        let authors: BTreeSet<_> = hand_ins
            .iter()
            .map(|it| (it.submission.names(), &it.submission.students[0].id))
            .collect();
        authors.into_iter().for_each(|(name, _)| *namesakes.entry(name).or_default() += 1);
        let mut found = Vec::new();
        for HandIn { mut submission, paths, work } in hand_ins {
            let mut name = submission.names();
            // A number by order would change hands when one of the namesakes leaves.
            if namesakes[&name] > 1 && !submission.students[0].id.is_empty() {
                name = format!("{name}-{}", submission.students[0].id);
            }
            let is_download = submission.system != System::FOLDER;
            let entry = if is_download { name.clone() } else { name_of(&paths[0]) };
            submission.download = name_of(source);
            submission.path = format!("{}/{entry}", submission.download);
            let objection = self.objection(&paths, unpacked);
            if objection.is_none()
                && matches!(self.expecting, Expecting::Class | Expecting::Submission)
            {
                submission.digest = work.digest()?;
            }
            let entered = match objection {
                Some(reason) => Err(Rejected(reason.to_owned()).into()),
                None => enter(name, &work, is_download, self.driver),
            };
            match entered {
                Ok((mut candidate, shut)) => {
                    let note = |zip: &PathBuf| {
                        format!("{} is not opened, since a program lies beside it", name_of(zip))
                    };
                    submission.notes.extend(shut.iter().map(note));
                    submission.has_shut_programs =
                        shut.iter().any(|zip| junk::is_zip_of_programs(zip));
                    candidate.bot.submission = Some(submission);
                    if unpacked.is_some() {
                        mark_unpacked(&mut candidate);
                    }
                    found.push(candidate);
                }
                Err(error) => {
                    let Rejected(reason) = error.downcast()?;
                    let may_hold_a_bot = objection.is_none() && may_hold_a_bot(&work);
                    self.skipped.push(Skipped { submission, reason, may_hold_a_bot });
                }
            }
        }
        Ok(found)
    }

    /// A reason not to look into these entries at all.
    fn objection<'a>(&self, paths: &[PathBuf], unpacked: Option<&'a Unpacked>) -> Option<&'a str> {
        paths.iter().find_map(|path| {
            if path.to_str().is_none() {
                Some("its name is not UTF-8")
            } else if path.is_symlink() && !self.follows_links {
                Some("links are not followed in the sandbox")
            } else if is_too_large(path) {
                Some("it is too large for a program")
            } else {
                unpacked?.damage_in(path)
            }
        })
    }
}

fn is_too_large(file: &Path) -> bool {
    file.metadata().is_ok_and(|about| about.len() > LARGEST.bytes.as_u64())
}

fn holds_no_bots<T>(path: &Path, skipped: &[Skipped]) -> Result<T> {
    let reasons: String = skipped.iter().take(5).map(|it| format!("\n    {it}")).collect();
    refuse!(
        "{} holds no bots. A bot there is a file ({}), or a subfolder or a zip with such a file or a {BOT_TOML} in it.{reasons}",
        path.display(),
        Language::LISTED
    )
}

/// Splits a folder into submissions, or gives it as one if it is a single project.
fn class_hand_ins(folder: &Path, paths: &[PathBuf], was_zipped: bool) -> Vec<HandIn> {
    let has_several_programs = paths.iter().filter(|path| is_program(path)).count() > 1;
    let is_one = folder.join(BOT_TOML).is_file()
        || is_built_around_src(folder)
        || (paths.iter().all(|path| junk::is_document(path) || is_named_for_its_job(path))
            && paths.iter().filter(|path| is_program(path)).count() == 1)
        || ((has_several_programs || is_one_bot(folder, paths)) && is_one_project(folder));
    if was_zipped && name_of(folder) == "src" {
        vec![plain_hand_in(folder_of(folder))]
    } else if is_one {
        vec![plain_hand_in(folder)]
    } else {
        paths.iter().map(|path| plain_hand_in(path)).collect()
    }
}

/// A program such as `my_player.py`, whose name is no student's.
fn is_named_for_its_job(file: &Path) -> bool {
    const WORDS: [&str; 12] = [
        "my",
        "mine",
        "main",
        "bot",
        "player",
        "agent",
        "ai",
        "strategy",
        "othello",
        "reversi",
        "solution",
        "submission",
    ];
    let words = junk::words_of(file);
    is_program(file) && !words.is_empty() && words.iter().all(|word| WORDS.contains(&word.as_str()))
}

/// An entry of an ordinary folder, which is named after its author.
fn plain_hand_in(path: &Path) -> HandIn {
    let upload = Upload { file: path.to_owned(), name: name_of(path).into() };
    let (name, work) = match path.is_dir() {
        true => (name_of(path), Delivered::Folder(path.to_owned())),
        false => (stem_of(path), Delivered::Uploads(vec![upload])),
    };
    HandIn { submission: Submission::by(&name, "", System::FOLDER), paths: vec![path.into()], work }
}
