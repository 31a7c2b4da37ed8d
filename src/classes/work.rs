//! Turns one student's work into a bot, or says why it is none.

use std::path::{Path, PathBuf};

use anyhow::Result;

use super::gather::{gather, uploads_in};
use super::hand_in::{Delivered, Rejected, Upload};
use crate::base::files::{extension_of, folder_of, name_of, source_text};
use crate::bots::junk::{self, is_zip};
use crate::bots::language::is_program;
use crate::bots::recipe::Recipe;
use crate::bots::roster::bot_folder::settings::BOT_TOML;
use crate::bots::roster::bot_folder::{self, list, names_the_keys};
use crate::bots::roster::candidate::Candidate;
use crate::bots::{Driver, Layout, Program};

const MOST_FILES: usize = 20;
/// Files with these extensions hold requests or talk of them, and are not run.
const DATA: [&str; 6] = ["txt", "json", "jsonl", "log", "csv", "html"];

/// The bot in one student's work, with the zips that stay shut. Fails with [`Rejected`] if there is none.
pub fn enter(
    name: String,
    work: &Delivered,
    is_download: bool,
    driver: Option<&Driver>,
) -> Result<(Candidate, Vec<PathBuf>)> {
    let (folder, is_gathered) = match work {
        Delivered::Folder(folder) => match uploads_in(folder) {
            Some(uploads) if !folder.join(BOT_TOML).is_file() => (gather(&uploads)?, true),
            _ => (folder.clone(), false),
        },
        Delivered::Uploads(uploads) => match &uploads[..] {
            [] => return Err(Rejected("no file was handed in".into()).into()),
            [Upload { file, .. }] if !is_download && !is_zip(file) => {
                return loose(name, file).map(|candidate| (candidate, Vec::new()));
            }
            uploads => (gather(uploads)?, true),
        },
    };
    let files: Vec<PathBuf> = junk::files_under(&folder).take(MOST_FILES).collect();
    let mut candidate = match &files[..] {
        // By itself, a file may have any name, even that of a module which it imports.
        [only]
            if (is_download || is_gathered)
                && is_program(only)
                && !only.is_symlink()
                && is_alone(only, &folder) =>
        {
            loose(name, only)?
        }
        _ => bot_folder::candidate(name, &folder, driver)?
            .ok_or_else(|| Rejected(no_program(&files)))?,
    };
    if is_gathered {
        mark_unpacked(&mut candidate);
    }
    Ok((candidate, files.into_iter().filter(|file| is_zip(file)).collect()))
}

/// Whether nothing lies beside `file`, or beside the folders between it and `top`.
fn is_alone(file: &Path, top: &Path) -> bool {
    let mut folders = file.ancestors().skip(1).take_while(|folder| folder.starts_with(top));
    folders.all(|folder| list(folder).is_ok_and(|paths| paths.len() == 1))
}

fn loose(name: String, file: &Path) -> Result<Candidate> {
    if is_program(file) {
        let recipe = Recipe::new(vec![name_of(file)], folder_of(file), Layout::Loose);
        Ok(Candidate::new(name, Program::Files(recipe)))
    } else if is_other_archive(file) {
        Err(Rejected("an archive, but no zip; if it is a bot, unpack it".into()).into())
    } else {
        Err(Rejected("not a program".into()).into())
    }
}

fn no_program(files: &[PathBuf]) -> String {
    let names: Vec<String> = files.iter().take(3).map(|file| name_of(file)).collect();
    let more = if files.len() > names.len() { " and more" } else { "" };
    match files.iter().find(|file| is_other_archive(file)) {
        Some(archive) => format!("{} is an archive, but no zip", name_of(archive)),
        None if files.is_empty() => "no program in it".to_owned(),
        None => format!("no program in it, only {}{more}", names.join(", ")),
    }
}

pub fn mark_unpacked(candidate: &mut Candidate) {
    if let Program::Files(recipe) = &mut candidate.bot.program {
        recipe.is_unpacked = true;
    }
}

fn is_other_archive(file: &Path) -> bool {
    junk::is_archive(file) && !is_zip(file)
}

/// Whether work that has no program may still hold a bot: in an archive, a notebook or another language.
pub fn may_hold_a_bot(work: &Delivered) -> bool {
    let could_be = |file: &PathBuf| {
        let extension = extension_of(file);
        let could_be_source = !junk::is_document(file) && !DATA.contains(&extension.as_str());
        is_other_archive(file)
            || extension == "ipynb"
            || (could_be_source && names_the_keys(&source_text(file)))
    };
    match work {
        Delivered::Folder(folder) => {
            junk::files_under(folder).take(MOST_FILES).any(|file| could_be(&file))
        }
        Delivered::Uploads(uploads) => uploads.iter().any(|upload| could_be(&upload.file)),
    }
}
