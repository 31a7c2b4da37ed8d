//! Turns one student's submitted files into a bot, or says why they contain no bot.

use std::path::{Path, PathBuf};

use anyhow::Result;

use super::gather::{gather, uploads_in};
use super::hand_in::{Delivered, RejectedSubmission, Upload};
use crate::base::files::{extension_of, folder_of, name_of};
use crate::bots::junk::{self, is_zip};
use crate::bots::recipe::BotRecipe;
use crate::bots::recipe::FileOrigin;
use crate::bots::roster::bot_folder::settings::BOT_TOML;
use crate::bots::roster::bot_folder::{self, list};
use crate::bots::roster::candidate::CandidateBot;
use crate::bots::{Driver, Layout, Program};

const MOST_FILES: usize = 20;

/// Returns the bot in one student's submission, with a note on each zip or notebook that was
/// ignored. Fails with [`RejectedSubmission`] if the submission has no program.
pub fn enter(
    name: String,
    work: &Delivered,
    is_download: bool,
    driver: Option<&Driver>,
) -> Result<(CandidateBot, Vec<String>)> {
    let (folder, is_gathered) = match work {
        Delivered::Folder(folder) => match uploads_in(folder) {
            Some(uploads) if !folder.join(BOT_TOML).is_file() => (gather(&uploads)?, true),
            _ => (folder.clone(), false),
        },
        Delivered::Uploads(uploads) => match &uploads[..] {
            [] => return Err(RejectedSubmission("no file was handed in".into()).into()),
            [Upload { file, .. }] if !is_download && !is_zip(file) => {
                return loose(name, file, driver).map(|candidate| (candidate, Vec::new()));
            }
            uploads => (gather(uploads)?, true),
        },
    };
    let files: Vec<PathBuf> = junk::files_under(&folder).take(MOST_FILES).collect();
    let mut candidate = match &files[..] {
        // A lone file is run as a single-file bot, so that it may have any name, even that of a
        // module which it imports.
        [only]
            if (is_download || is_gathered)
                && Driver::is_playable(driver, only)
                && !only.is_symlink()
                && is_alone(only, &folder) =>
        {
            loose(name, only, driver)?
        }
        _ => bot_folder::candidate(name, &folder, driver)?
            .ok_or_else(|| RejectedSubmission(no_program(&files)))?,
    };
    if is_gathered {
        mark_unpacked(&mut candidate);
    }
    let note = |file: &PathBuf| match extension_of(file).as_str() {
        "zip" => Some(format!(
            "{} is not opened, since the submission also has a program outside the zip",
            name_of(file)
        )),
        "ipynb" if !Driver::is_playable(driver, file) => Some(format!(
            "{} is not run, since a notebook can play only if --function names its function",
            name_of(file)
        )),
        _ => None,
    };
    Ok((candidate, files.iter().filter_map(note).collect()))
}

/// Returns whether `file` is the only entry of its folder, and each folder above it is the only
/// entry of its parent, up to `top`.
fn is_alone(file: &Path, top: &Path) -> bool {
    let mut folders = file.ancestors().skip(1).take_while(|folder| folder.starts_with(top));
    folders.all(|folder| list(folder).is_ok_and(|paths| paths.len() == 1))
}

fn loose(name: String, file: &Path, driver: Option<&Driver>) -> Result<CandidateBot> {
    if Driver::is_playable(driver, file) {
        let recipe = BotRecipe::new(vec![name_of(file)], folder_of(file), Layout::Loose);
        Ok(CandidateBot::new(name, Program::Files(recipe)))
    } else if is_other_archive(file) {
        Err(RejectedSubmission(
            "an archive that is not a zip, and cannot be opened; if it holds a bot, unpack it"
                .into(),
        )
        .into())
    } else {
        Err(RejectedSubmission("not a program".into()).into())
    }
}

fn no_program(files: &[PathBuf]) -> String {
    let names: Vec<String> = files.iter().take(3).map(|file| name_of(file)).collect();
    let more = if files.len() > names.len() { " and more" } else { "" };
    match files.iter().find(|file| is_other_archive(file)) {
        Some(archive) => format!(
            "{} is not a zip, and other kinds of archive cannot be opened; unpack it first",
            name_of(archive)
        ),
        None if files.is_empty() => "no program in it".to_owned(),
        None => format!("no program in it, only {}{more}", names.join(", ")),
    }
}

pub fn mark_unpacked(candidate: &mut CandidateBot) {
    if let Program::Files(recipe) = &mut candidate.bot.program {
        recipe.origin = FileOrigin::Archive;
    }
}

fn is_other_archive(file: &Path) -> bool {
    junk::is_archive(file) && !is_zip(file)
}
