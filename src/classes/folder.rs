//! Finds the bots in a folder or a zip. A download from a course website has one bot for each
//! student. In any other folder, each program file and each subfolder with a program is a bot.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::path::{Path, PathBuf};

use anyhow::Result;

use super::archive::UnpackedZip;
use super::downloads;
use super::found_submission::{FoundSubmission, RejectedSubmission, SubmittedFiles, UploadedFile};
use super::repeats::keep_one_bot_per_student;
use super::submission_bot::{bot_from_submission, mark_as_unpacked_from_archive};
use crate::base::error::{bad_input, refuse};
use crate::base::files::{file_name_of, parent_folder, path_to_string, stem_of};
use crate::bots::file_kinds::{self, is_zip};
use crate::bots::folder_files::BOT_FOLDER_SIZE_LIMIT;
use crate::bots::language::{Language, is_notebook, is_program_file};
use crate::bots::roster::bot_folder::settings::BOT_TOML;
use crate::bots::roster::bot_folder::{
    self, could_be_single_bot_folder, is_project_with_src_folder, is_single_bot_folder,
    is_single_project_folder, list_non_junk_paths_in_folder, sole_subfolder,
};
use crate::bots::roster::candidate::BotAwaitingUniqueName;
use crate::bots::roster::{BotSpec, Roster};
use crate::bots::submission::{CourseWebsite, SkippedSubmission, Submission};
use crate::bots::{BotProgram, Driver, GameConditions};

/// What a command expects a folder to hold. This decides cases in which the folder could be either
/// one bot or several.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum ExpectedFolderContents {
    /// The folder is expected to hold several bots, and a folder with no bots is an error.
    SeveralBots,
    /// The folder is expected to be one bot, and is taken for one if it has a main file and no bots
    /// in subfolders.
    OneBot,
    /// The folder is a class's submissions: every entry is some student's work, even if none of it
    /// can play.
    ClassSubmissions,
    /// The whole folder is one student's work.
    OneSubmission,
}

/// The settings for finding the bots in a folder or a zip, and the list that collects skipped
/// submissions.
struct BotFolderSearch<'a> {
    pub skipped: &'a mut Vec<SkippedSubmission>,
    /// Whether symbolic links among the submissions are followed. With a sandbox they are not,
    /// since a link could give a bot access to any of the user's files.
    pub follows_links: bool,
    pub expected_contents: ExpectedFolderContents,
    pub driver: Option<&'a Driver>,
}

/// Returns the bots that `entries` name, including those inside the folders and zips that they
/// name.
pub fn find_roster(
    entries: &[BotSpec],
    conditions: &GameConditions,
    expecting: ExpectedFolderContents,
) -> Result<Roster> {
    find_roster_including_past_runs(entries, conditions, expecting, &|folder| {
        refuse!(
            "{} holds a run's results, not bots. Give a bot, or a folder or zip of submissions, \
             instead.",
            folder.display()
        )
    })
}

/// Returns the bots that `entries` name, like [`find_roster`]. If an entry names the results folder
/// of a run, `read_run` is called to get that run's bots.
pub fn find_roster_including_past_runs(
    entries: &[BotSpec],
    conditions: &GameConditions,
    expected_contents: ExpectedFolderContents,
    read_run: &dyn Fn(&Path) -> Result<Roster>,
) -> Result<Roster> {
    let mut skipped = Vec::new();
    let follows_links = !conditions.sandbox && !conditions.sandbox_folders;
    let mut bots = Roster::find_bots(entries, conditions, &mut |path, driver| {
        if !file_kinds::is_run_folder(path) {
            return BotFolderSearch {
                skipped: &mut skipped,
                follows_links,
                expected_contents,
                driver,
            }
            .find_bots_in_path(path);
        }
        let graded = read_run(path)?;
        skipped.extend(graded.skipped);
        let candidate =
            |bot| BotAwaitingUniqueName { bot, is_named_by_user: false, is_league_version: false };
        Ok(graded.bots.into_iter().map(candidate).collect())
    })?;
    // For `referee grade`, all of a student's uploads are kept, because that command chooses among
    // them itself and can ask the teacher.
    if expected_contents != ExpectedFolderContents::ClassSubmissions {
        bots = keep_one_bot_per_student(bots, &mut skipped);
    }
    for bot in &mut bots {
        // A program file that is too large to be a bot is refused. Only bots that the user named
        // directly are checked here, because the files in a folder of submissions were checked
        // before they were read.
        let named = bot.recipe().filter(|_| bot.submission.is_none());
        if let Some(file) = named.and_then(|it| it.file_named_by_argument(it.command.first()?)) {
            check_file_size(&file)
                .map_err(|RejectedSubmission(why)| bad_input!("{}: {why}.", file.display()))?;
        }
        match bot.check_board_size(conditions.size) {
            // A student's `bot.toml` may choose a protocol that works only on 8x8, while the run
            // uses another size. Only that bot is marked as unusable, so that the other students
            // can still play.
            Err(_)
                if bot.is_from_class_folder()
                    || matches!(
                        expected_contents,
                        ExpectedFolderContents::ClassSubmissions
                            | ExpectedFolderContents::OneSubmission
                    ) =>
            {
                bot.program = BotProgram::Unusable(format!(
                    "the bot uses the {} protocol, which works only on 8x8 boards, but --size \
                     sets another board size for this run",
                    bot.protocol.display_name()
                ));
            }
            checked => checked?,
        }
    }
    Ok(Roster { bots, skipped })
}

impl BotFolderSearch<'_> {
    /// Returns the bots in `path`, which is a folder or a zip, and records the submissions that are
    /// skipped.
    fn find_bots_in_path(&mut self, path: &Path) -> Result<Vec<BotAwaitingUniqueName>> {
        let path = &dunce::canonicalize(path)?;

        let name = if path.is_dir() { file_name_of(path) } else { stem_of(path) };
        if self.expected_contents == ExpectedFolderContents::OneSubmission {
            return self.bots_from_submissions(path, vec![submission_from_path(path)], None);
        }
        let unpacked = is_zip(path).then(|| UnpackedZip::open(path)).transpose()?;
        let folder = unpacked.as_ref().map_or(path, |zip| &zip.folder);
        let Some(submissions) = self.split_into_submissions(folder, unpacked.is_some())? else {
            if let Some(damage) = unpacked.as_ref().and_then(|zip| zip.why_unpacking_failed(folder))
            {
                refuse!("cannot unpack {}: {damage}. Make the zip again.", path.display());
            }
            let submission = Submission::from_student(&name, "", CourseWebsite::NO_WEBSITE);
            let Some(mut one) = bot_folder::find_bot_in_folder(name, folder, self.driver)? else {
                return fail_with_no_bots(path, &[]);
            };
            one.bot.submission = Some(submission);
            if unpacked.is_some() {
                mark_as_unpacked_from_archive(&mut one);
            }
            return Ok(vec![one]);
        };
        let skipped_before = self.skipped.len();
        let found = self.bots_from_submissions(path, submissions, unpacked.as_ref())?;
        let skipped = &self.skipped[skipped_before..];
        if found.is_empty()
            && (self.expected_contents != ExpectedFolderContents::ClassSubmissions
                || skipped.is_empty())
        {
            return fail_with_no_bots(path, skipped);
        }
        Ok(found)
    }

    /// Splits the folder into each student's submission. Returns `None` if the whole folder is one
    /// bot.
    fn split_into_submissions(
        &self,
        folder: &Path,
        was_zipped: bool,
    ) -> Result<Option<Vec<FoundSubmission>>> {
        let is_download =
            was_zipped || self.expected_contents == ExpectedFolderContents::ClassSubmissions;
        let mut innermost = folder.to_owned();
        for level in std::iter::successors(Some(innermost.clone()), |it| sole_subfolder(it)) {
            let mut paths = list_non_junk_paths_in_folder(&level)?;
            let mut submissions = downloads::split_into_submissions(&level, &paths, is_download)?;
            if !submissions.is_empty() {
                let claimed: HashSet<_> =
                    submissions.iter().flat_map(|it| it.paths.clone()).collect();
                let others = paths.iter().filter(|path| !claimed.contains(*path));
                submissions.extend(others.map(|path| submission_from_path(path)));
                return Ok(Some(submissions));
            }
            // When bots are Python functions, a notebook counts as a student's submission, as a
            // program does.
            let is_work =
                |it: &&PathBuf| is_notebook(it) && Driver::could_be_bot_file(self.driver, it);
            let notebooks = paths.iter().filter(is_work).count();
            let is_named_folder = was_zipped || level == folder;
            if notebooks > 1
                && is_named_folder
                && self.expected_contents == ExpectedFolderContents::ClassSubmissions
            {
                paths.retain(|path| file_name_of(path) != "referee.toml");
                return Ok(Some(paths.iter().map(|path| submission_from_path(path)).collect()));
            }
            innermost = level;
            if notebooks > 0 {
                break;
            }
        }
        // Zipping a folder adds an extra level, so a zip's innermost folder is used. A folder on
        // disk is used as the user named it.
        let folder = if was_zipped { &innermost } else { folder };
        let mut paths = list_non_junk_paths_in_folder(folder)?;
        if self.expected_contents == ExpectedFolderContents::ClassSubmissions {
            paths.retain(|path| file_name_of(path) != "referee.toml");
            return Ok(Some(submissions_in_class_folder(folder, &paths, was_zipped)));
        }
        let is_one = is_single_bot_folder(folder, &paths)
            || (self.expected_contents == ExpectedFolderContents::OneBot
                && could_be_single_bot_folder(folder)?)
            || (was_zipped && is_single_project_folder(folder));
        Ok((!is_one).then(|| paths.iter().map(|path| submission_from_path(path)).collect()))
    }

    /// Returns a bot for each usable submission that was found in the folder or zip `source`. Every
    /// other submission is added to `skipped`, with the reason.
    fn bots_from_submissions(
        &mut self,
        source: &Path,
        submissions: Vec<FoundSubmission>,
        unpacked: Option<&UnpackedZip>,
    ) -> Result<Vec<BotAwaitingUniqueName>> {
        let mut namesakes: HashMap<String, usize> = HashMap::new();
        let authors: BTreeSet<_> = submissions
            .iter()
            .map(|it| (it.submission.student_names(), &it.submission.students[0].id))
            .collect();
        authors.into_iter().for_each(|(name, _)| *namesakes.entry(name).or_default() += 1);
        let mut found = Vec::new();
        for FoundSubmission { mut submission, paths, files } in submissions {
            let name = submission.unique_bot_name(namesakes[&submission.student_names()] > 1);
            let is_download = submission.system != CourseWebsite::NO_WEBSITE;
            let entry = if is_download { name.clone() } else { file_name_of(&paths[0]) };
            submission.download = file_name_of(source);
            submission.path = format!("{}/{entry}", submission.download);
            if let SubmittedFiles::Uploads(uploads) = &files {
                let names =
                    uploads.iter().map(|it| (file_name_of(&it.file), path_to_string(&it.name)));
                submission.own_file_names = names.collect();
            }
            let entered =
                self.check_submission_paths(&paths, unpacked).map_err(Into::into).and_then(|()| {
                    if matches!(
                        self.expected_contents,
                        ExpectedFolderContents::ClassSubmissions
                            | ExpectedFolderContents::OneSubmission
                    ) {
                        submission.digest = files.digest()?;
                    }
                    bot_from_submission(name, &files, is_download, self.driver)
                });
            match entered {
                Ok((mut candidate, notes)) => {
                    submission.notes.extend(notes);
                    candidate.bot.submission = Some(submission);
                    if unpacked.is_some() {
                        mark_as_unpacked_from_archive(&mut candidate);
                    }
                    found.push(candidate);
                }
                Err(error) => {
                    let RejectedSubmission(reason) = error.downcast()?;
                    self.skipped.push(SkippedSubmission { submission, reason });
                }
            }
        }
        Ok(found)
    }

    /// Rejects a submission before it is read if one of its paths is not UTF-8, is a forbidden
    /// link, could not be unpacked, or is too large.
    fn check_submission_paths(
        &self,
        paths: &[PathBuf],
        unpacked: Option<&UnpackedZip>,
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
                unpacked.and_then(|zip| zip.why_unpacking_failed(path))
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
    if file.metadata().is_ok_and(|about| about.len() > BOT_FOLDER_SIZE_LIMIT.bytes.as_u64()) {
        return Err(RejectedSubmission(format!(
            "the file is over {}, the limit for a program. Check that it is the right file, and \
             move any data out of the program into separate files",
            BOT_FOLDER_SIZE_LIMIT.bytes
        )));
    }
    Ok(())
}

fn fail_with_no_bots<T>(path: &Path, skipped: &[SkippedSubmission]) -> Result<T> {
    let reasons: String = skipped.iter().take(5).map(|it| format!("\n    {it}")).collect();
    refuse!(
        "{} holds no bots. Each bot must be a program file ({}), or a subfolder or a zip that \
         contains such a file or a {BOT_TOML}.{reasons}",
        path.display(),
        Language::EXTENSION_LIST
    )
}

/// Splits a class's folder into submissions, or returns it as one submission if it is a single
/// project.
fn submissions_in_class_folder(
    folder: &Path,
    paths: &[PathBuf],
    was_zipped: bool,
) -> Vec<FoundSubmission> {
    let has_several_programs = paths.iter().filter(|path| is_program_file(path)).count() > 1;
    let is_one = folder.join(BOT_TOML).is_file()
        || is_project_with_src_folder(folder)
        || (paths
            .iter()
            .all(|path| file_kinds::is_document(path) || has_generic_program_name(path))
            && paths.iter().filter(|path| is_program_file(path)).count() == 1)
        || ((has_several_programs || is_single_bot_folder(folder, paths))
            && is_single_project_folder(folder));
    if was_zipped && file_name_of(folder) == "src" {
        vec![submission_from_path(parent_folder(folder))]
    } else if is_one {
        vec![submission_from_path(folder)]
    } else {
        paths.iter().map(|path| submission_from_path(path)).collect()
    }
}

/// Returns whether `file` is a program with a generic name, such as `my_player.py`, rather than a
/// student's name.
fn has_generic_program_name(file: &Path) -> bool {
    const GENERIC_PROGRAM_NAME_WORDS: [&str; 12] = [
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
    let words = file_kinds::words_in_file_name(file);
    is_program_file(file)
        && !words.is_empty()
        && words.iter().all(|word| GENERIC_PROGRAM_NAME_WORDS.contains(&word.as_str()))
}

/// Returns the submission for a file or subfolder of an ordinary folder, whose name is taken as the
/// student's name.
fn submission_from_path(path: &Path) -> FoundSubmission {
    let upload = UploadedFile { file: path.to_owned(), name: file_name_of(path).into() };
    let (name, files) = match path.is_dir() {
        true => (file_name_of(path), SubmittedFiles::Folder(path.to_owned())),
        false => (stem_of(path), SubmittedFiles::Uploads(vec![upload])),
    };
    FoundSubmission {
        submission: Submission::from_student(&name, "", CourseWebsite::NO_WEBSITE),
        paths: vec![path.into()],
        files,
    }
}
