//! Turns one student's submitted files into a bot, or says why they contain no bot.

use std::path::{Path, PathBuf};

use anyhow::Result;

use super::found_submission::{RejectedSubmission, SubmittedFiles, UploadedFile};
use super::unpack_uploads::{copy_and_unpack_uploads, list_files_needing_unzip};
use crate::base::files::{extension_of, file_name_of, parent_folder};
use crate::bots::file_kinds::{self, is_zip};
use crate::bots::recipe::BotRecipe;
use crate::bots::recipe::FileOrigin;
use crate::bots::roster::bot_folder::settings::BOT_TOML;
use crate::bots::roster::bot_folder::{self, list_non_junk_paths_in_folder};
use crate::bots::roster::candidate::BotAwaitingUniqueName;
use crate::bots::{BotFileScope, BotProgram, Driver};

const MAX_FILES_EXAMINED: usize = 20;

/// Returns the bot in one student's submission, with a note on each zip or notebook that was
/// ignored. Fails with [`RejectedSubmission`] if the submission has no program.
pub fn bot_from_submission(
    name: String,
    work: &SubmittedFiles,
    is_download: bool,
    driver: Option<&Driver>,
) -> Result<(BotAwaitingUniqueName, Vec<String>)> {
    let (folder, is_gathered) = match work {
        SubmittedFiles::Folder(folder) => match list_files_needing_unzip(folder) {
            Some(uploads) if !folder.join(BOT_TOML).is_file() => {
                (copy_and_unpack_uploads(&uploads)?, true)
            }
            _ => (folder.clone(), false),
        },
        SubmittedFiles::Uploads(uploads) => match &uploads[..] {
            [] => return Err(RejectedSubmission("no file was handed in".into()).into()),
            [UploadedFile { file, .. }] if !is_download && !is_zip(file) => {
                return single_file_bot(name, file, driver)
                    .map(|candidate| (candidate, Vec::new()));
            }
            uploads => (copy_and_unpack_uploads(uploads)?, true),
        },
    };
    let files: Vec<PathBuf> =
        file_kinds::non_junk_files_under(&folder).take(MAX_FILES_EXAMINED).collect();
    let mut candidate = match &files[..] {
        // A submission of one file is run as a single-file bot, from a renamed copy. The file may
        // therefore have any name: even `random.py` does not import itself in place of Python's
        // `random` module.
        [only]
            if (is_download || is_gathered)
                && Driver::could_be_bot_file(driver, only)
                && !only.is_symlink()
                && is_only_file_in_tree(only, &folder) =>
        {
            single_file_bot(name, only, driver)?
        }
        _ => bot_folder::find_bot_in_folder(name, &folder, driver)?
            .ok_or_else(|| RejectedSubmission(no_program_message(&files)))?,
    };
    if is_gathered {
        mark_as_unpacked_from_archive(&mut candidate);
    }
    let note = |file: &PathBuf| match extension_of(file).as_str() {
        "zip" => Some(format!(
            "{} is not opened, since the submission also has a program outside the zip; to use \
             the zip, remove that program",
            file_name_of(file)
        )),
        "ipynb" if !Driver::could_be_bot_file(driver, file) => Some(format!(
            "{} is not run, since a notebook can play only if --function names its function",
            file_name_of(file)
        )),
        _ => None,
    };
    Ok((candidate, files.iter().filter_map(note).collect()))
}

/// Returns whether `file` is the only entry of its folder, and each folder above it is the only
/// entry of its parent, up to `top`.
fn is_only_file_in_tree(file: &Path, top: &Path) -> bool {
    let mut folders = file.ancestors().skip(1).take_while(|folder| folder.starts_with(top));
    folders.all(|folder| list_non_junk_paths_in_folder(folder).is_ok_and(|paths| paths.len() == 1))
}

fn single_file_bot(
    name: String,
    file: &Path,
    driver: Option<&Driver>,
) -> Result<BotAwaitingUniqueName> {
    if Driver::could_be_bot_file(driver, file) {
        let recipe =
            BotRecipe::new(vec![file_name_of(file)], parent_folder(file), BotFileScope::Loose);
        Ok(BotAwaitingUniqueName::new(name, BotProgram::Files(recipe)))
    } else if is_non_zip_archive(file) {
        Err(RejectedSubmission(
            "the file is an archive, but the referee can open only zips; if the archive holds a \
             bot, unpack it yourself"
                .into(),
        )
        .into())
    } else {
        Err(RejectedSubmission("not a program".into()).into())
    }
}

fn no_program_message(files: &[PathBuf]) -> String {
    let names: Vec<String> = files.iter().take(3).map(|file| file_name_of(file)).collect();
    let more = if files.len() > names.len() { " and more" } else { "" };
    match files.iter().find(|file| is_non_zip_archive(file)) {
        Some(archive) => format!(
            "{} is not a zip, and other kinds of archive cannot be opened; unpack it first",
            file_name_of(archive)
        ),
        None if files.is_empty() => "the submission has no program".to_owned(),
        None => format!("the submission has no program, only {}{more}", names.join(", ")),
    }
}

pub fn mark_as_unpacked_from_archive(candidate: &mut BotAwaitingUniqueName) {
    if let BotProgram::Files(recipe) = &mut candidate.bot.program {
        recipe.origin = FileOrigin::Archive;
    }
}

fn is_non_zip_archive(file: &Path) -> bool {
    file_kinds::is_archive(file) && !is_zip(file)
}
