//! Collects one student's files in a folder of their own, with their original names restored and
//! their zips unpacked.

use std::fs::{self, File};
use std::path::{Path, PathBuf};

use anyhow::Result;

use super::archive::{self, UnpackBudget, classify_unpack_error};
use super::found_submission::{RejectedSubmission, UploadedFile};
use crate::base::files::file_name_of;
use crate::bots::cache;
use crate::bots::file_kinds::{is_test_path, is_zip, non_junk_files_under};
use crate::bots::language::is_program_file;

const MAX_ZIP_NESTING: usize = 3;

/// Lists the files of a student's folder if its programs are inside zips that must be unpacked.
/// Returns `None` if the folder can be used as it is.
pub fn list_files_needing_unzip(folder: &Path) -> Option<Vec<UploadedFile>> {
    let upload =
        |file: PathBuf| Some(UploadedFile { name: file.strip_prefix(folder).ok()?.into(), file });
    let files = non_junk_files_under(folder).filter(|file| !file.is_symlink());
    (!zips_to_unpack(folder).is_empty()).then(|| files.filter_map(upload).collect())
}

/// Copies `uploads` into a temporary folder, unpacks their zips, and returns the folder. Fails with
/// [`RejectedSubmission`] if the files are too large, too many or damaged.
pub fn copy_and_unpack_uploads(uploads: &[UploadedFile]) -> Result<PathBuf> {
    let mut budget = UnpackBudget::for_submission();
    let mut key = "uploads".to_owned();
    for UploadedFile { file, name } in uploads {
        let unreadable = |error| classify_unpack_error(&file_name_of(name), error);
        let about = File::open(file).and_then(|it| it.metadata()).map_err(unreadable)?;
        budget.count_unpacked_file(about.len())?;
        key += &format!(" {name:?} {file:?}");
    }
    cache::get_or_create_temp_folder(&key, |folder| {
        for UploadedFile { file, name } in uploads {
            let copy = folder.join(name);
            archive::create_file_with_parents(&copy)
                .and_then(|_| fs::copy(file, &copy))
                .and_then(|_| filetime::set_file_mtime(&copy, file.metadata()?.modified()?.into()))
                .map_err(|error| classify_unpack_error(&file_name_of(name), error))?;
        }
        unpack_nested_zips(folder, &mut budget)
    })
}

fn unpack_nested_zips(folder: &Path, budget: &mut UnpackBudget) -> Result<()> {
    for _ in 0..MAX_ZIP_NESTING {
        for zip in zips_to_unpack(folder) {
            // The zip is moved away and a folder of its contents takes its place. Two zips of the
            // same files may differ in their bytes, and this makes them count as identical work.
            let moved = tempfile::NamedTempFile::new_in(folder)?;
            fs::rename(&zip, &moved)?;
            let target = Some(zip.with_extension("")).filter(|path| !path.exists());
            archive::extract_submission_zip(moved.path(), target.as_ref().unwrap_or(&zip), budget)
                .map_err(|error| match error.downcast() {
                    Ok(RejectedSubmission(why)) => {
                        RejectedSubmission(format!("a zip cannot be used: {why}")).into()
                    }
                    Err(other) => other,
                })?;
        }
    }
    if zips_to_unpack(folder).is_empty() {
        return Ok(());
    }
    Err(RejectedSubmission(format!(
        "the submission has zips inside zips, over {MAX_ZIP_NESTING} levels deep. Unpack the zips \
         and try again"
    ))
    .into())
}

/// Returns the zips under `folder` that should be unpacked. If the folder has a program, the list
/// is empty, since a zip beside a program is its data or an old copy.
fn zips_to_unpack(folder: &Path) -> Vec<PathBuf> {
    let could_play = |file: &Path| {
        is_program_file(file) && !is_test_path(file.strip_prefix(folder).unwrap_or(file))
    };
    let mut zips = Vec::new();
    for file in non_junk_files_under(folder) {
        if could_play(&file) {
            return Vec::new();
        } else if is_zip(&file) && !file.is_symlink() {
            zips.push(file);
        }
    }
    zips
}
