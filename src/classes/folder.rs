//! Finds the bots in a folder or a zip. A download from a course website has one bot for each
//! student. In any other folder, each program file and each subfolder with a program is a bot.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::path::{Path, PathBuf};

use anyhow::Result;

use super::archive::Unpacked;
use super::downloads;
use super::hand_in::{Delivered, HandIn, RejectedSubmission, Upload};
use super::repeats::one_for_each_student;
use super::work::{enter, mark_unpacked};
use crate::base::error::{bad_input, refuse};
use crate::base::files::{folder_of, name_of, stem_of, text_of};
use crate::bots::junk::{self, is_zip};
use crate::bots::language::{Language, is_notebook, is_program};
use crate::bots::roster::bot_folder::settings::BOT_TOML;
use crate::bots::roster::bot_folder::{
    self, could_be_one_bot, enclosed_folder, is_built_around_src, is_one_bot, is_one_project, list,
};
use crate::bots::roster::candidate::CandidateBot;
use crate::bots::roster::{BotEntry, Roster};
use crate::bots::submission::{Skipped, Submission, System};
use crate::bots::tree::LARGEST;
use crate::bots::{Conditions, Driver, Program};

/// What a command expects a folder to hold. This decides cases in which the folder could be either
/// one bot or several.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Expecting {
    /// The folder is expected to hold several bots, and a folder with no bots is an error.
    Several,
    /// The folder is expected to be one bot, and is taken for one if it has a main file and no bots
    /// in subfolders.
    One,
    /// The folder is a class's submissions: every entry is some student's work, even if none of it
    /// can play.
    Class,
    /// The whole folder is one student's work.
    Submission,
}

/// The settings for finding the bots in a folder or a zip, and the list that collects skipped
/// submissions.
struct FolderSearch<'a> {
    pub skipped: &'a mut Vec<Skipped>,
    /// Whether symbolic links among the submissions are followed. With a sandbox they are not,
    /// since a link could give a bot access to any of the user's files.
    pub follows_links: bool,
    pub expecting: Expecting,
    pub driver: Option<&'a Driver>,
}

/// Returns the bots that `entries` name, including those inside the folders and zips that they
/// name.
pub fn find_roster(
    entries: &[BotEntry],
    conditions: &Conditions,
    expecting: Expecting,
) -> Result<Roster> {
    find_roster_with(entries, conditions, expecting, &|folder| {
        refuse!(
            "{} holds a run's results, not bots. Give a bot, or a folder or zip of submissions, \
             instead.",
            folder.display()
        )
    })
}

/// Returns the bots that `entries` name, like [`find_roster`]. If an entry names the results folder
/// of a run, `read_run` is called to get that run's bots.
pub fn find_roster_with(
    entries: &[BotEntry],
    conditions: &Conditions,
    expecting: Expecting,
    read_run: &dyn Fn(&Path) -> Result<Roster>,
) -> Result<Roster> {
    let mut skipped = Vec::new();
    let follows_links = !conditions.sandbox && !conditions.sandbox_folders;
    let mut bots = Roster::find_bots(entries, conditions, &mut |path, driver| {
        if !junk::is_run_folder(path) {
            return FolderSearch { skipped: &mut skipped, follows_links, expecting, driver }
                .bots_in(path);
        }
        let graded = read_run(path)?;
        skipped.extend(graded.skipped);
        let candidate = |bot| CandidateBot { bot, is_named: false, is_version: false };
        Ok(graded.bots.into_iter().map(candidate).collect())
    })?;
    // Grading keeps repeated uploads, because it chooses among them itself and can ask the teacher.
    if expecting != Expecting::Class {
        bots = one_for_each_student(bots, &mut skipped);
    }
    for bot in &mut bots {
        // Only bots that were named directly need a size check, since files in a folder were
        // checked before they were read.
        let named = bot.recipe().filter(|_| bot.submission.is_none());
        if let Some(file) = named.and_then(|it| it.file_named_by(it.command.first()?)) {
            check_file_size(&file)
                .map_err(|RejectedSubmission(why)| bad_input!("{}: {why}.", file.display()))?;
        }
        match bot.check_size(conditions.size) {
            // A student whose `bot.toml` chooses an 8x8-only protocol gets a bot that cannot run,
            // so the other students can still play.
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
    /// Returns the bots in `path`, which is a folder or a zip, and records the submissions that are
    /// skipped.
    fn bots_in(&mut self, path: &Path) -> Result<Vec<CandidateBot>> {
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

    /// Splits the folder into each student's submission. Returns `None` if the whole folder is one
    /// bot.
    fn hand_ins(&self, folder: &Path, was_zipped: bool) -> Result<Option<Vec<HandIn>>> {
        let is_download = was_zipped || self.expecting == Expecting::Class;
        let mut innermost = folder.to_owned();
        for level in std::iter::successors(Some(innermost.clone()), |it| enclosed_folder(it)) {
            let mut paths = list(&level)?;
            let mut hand_ins = downloads::recognise(&level, &paths, is_download)?;
            if !hand_ins.is_empty() {
                let claimed: HashSet<_> = hand_ins.iter().flat_map(|it| it.paths.clone()).collect();
                let others = paths.iter().filter(|path| !claimed.contains(*path));
                hand_ins.extend(others.map(|path| plain_hand_in(path)));
                return Ok(Some(hand_ins));
            }
            // When bots are Python functions, a notebook counts as a student's submission, as a
            // program does.
            let is_work = |it: &&PathBuf| is_notebook(it) && Driver::is_playable(self.driver, it);
            let notebooks = paths.iter().filter(is_work).count();
            let is_named_folder = was_zipped || level == folder;
            if notebooks > 1 && is_named_folder && self.expecting == Expecting::Class {
                paths.retain(|path| name_of(path) != "referee.toml");
                return Ok(Some(paths.iter().map(|path| plain_hand_in(path)).collect()));
            }
            innermost = level;
            if notebooks > 0 {
                break;
            }
        }
        // Zipping a folder adds an extra level, so a zip's innermost folder is used. A folder on
        // disk is used as the user named it.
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
    ) -> Result<Vec<CandidateBot>> {
        let mut namesakes: HashMap<String, usize> = HashMap::new();
        let authors: BTreeSet<_> = hand_ins
            .iter()
            .map(|it| (it.submission.names(), &it.submission.students[0].id))
            .collect();
        authors.into_iter().for_each(|(name, _)| *namesakes.entry(name).or_default() += 1);
        let mut found = Vec::new();
        for HandIn { mut submission, paths, work } in hand_ins {
            let name = submission.distinct_name(namesakes[&submission.names()] > 1);
            let is_download = submission.system != System::FOLDER;
            let entry = if is_download { name.clone() } else { name_of(&paths[0]) };
            submission.download = name_of(source);
            submission.path = format!("{}/{entry}", submission.download);
            if let Delivered::Uploads(uploads) = &work {
                let names = uploads.iter().map(|it| (name_of(&it.file), text_of(&it.name)));
                submission.own_file_names = names.collect();
            }
            let entered = self.check_entries(&paths, unpacked).map_err(Into::into).and_then(|()| {
                if matches!(self.expecting, Expecting::Class | Expecting::Submission) {
                    submission.digest = work.digest()?;
                }
                enter(name, &work, is_download, self.driver)
            });
            match entered {
                Ok((mut candidate, notes)) => {
                    submission.notes.extend(notes);
                    candidate.bot.submission = Some(submission);
                    if unpacked.is_some() {
                        mark_unpacked(&mut candidate);
                    }
                    found.push(candidate);
                }
                Err(error) => {
                    let RejectedSubmission(reason) = error.downcast()?;
                    self.skipped.push(Skipped { submission, reason });
                }
            }
        }
        Ok(found)
    }

    /// Rejects a submission before it is read if one of its paths is not UTF-8, is a forbidden
    /// link, could not be unpacked, or is too large.
    fn check_entries(
        &self,
        paths: &[PathBuf],
        unpacked: Option<&Unpacked>,
    ) -> Result<(), RejectedSubmission> {
        paths.iter().try_for_each(|path| {
            let objection = if path.to_str().is_none() {
                Some("its file name is not valid UTF-8 text; rename it")
            } else if path.is_symlink() && !self.follows_links {
                Some(
                    "links are not followed in the sandbox; replace this symbolic link with the \
                     file or folder that it points to",
                )
            } else {
                unpacked.and_then(|zip| zip.damage_in(path))
            };
            objection.map_or_else(
                || check_file_size(path),
                |why| Err(RejectedSubmission(why.to_owned())),
            )
        })
    }
}

/// Rejects a file that is too large to be a program, without reading it.
fn check_file_size(file: &Path) -> Result<(), RejectedSubmission> {
    if file.metadata().is_ok_and(|about| about.len() > LARGEST.bytes.as_u64()) {
        return Err(RejectedSubmission(format!(
            "the file is over {}, the limit for a program. Check that it is the right file, and \
             move any data out of the program into separate files",
            LARGEST.bytes
        )));
    }
    Ok(())
}

fn holds_no_bots<T>(path: &Path, skipped: &[Skipped]) -> Result<T> {
    let reasons: String = skipped.iter().take(5).map(|it| format!("\n    {it}")).collect();
    refuse!(
        "{} holds no bots. Each bot must be a program file ({}), or a subfolder or a zip that \
         contains such a file or a {BOT_TOML}.{reasons}",
        path.display(),
        Language::LISTED
    )
}

/// Splits a class's folder into submissions, or returns it as one submission if it is a single
/// project.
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

/// Returns whether `file` is a program with a generic name, such as `my_player.py`, rather than a
/// student's name.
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

/// Returns the submission for a file or subfolder of an ordinary folder, whose name is taken as the
/// student's name.
fn plain_hand_in(path: &Path) -> HandIn {
    let upload = Upload { file: path.to_owned(), name: name_of(path).into() };
    let (name, work) = match path.is_dir() {
        true => (name_of(path), Delivered::Folder(path.to_owned())),
        false => (stem_of(path), Delivered::Uploads(vec![upload])),
    };
    HandIn { submission: Submission::by(&name, "", System::FOLDER), paths: vec![path.into()], work }
}
