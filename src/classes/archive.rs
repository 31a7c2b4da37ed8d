//! Unpacks zips within size limits, and never writes outside the target folder.

use std::fs::{self, File};
use std::io::{self, BufReader, Read};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use anyhow::{Context, Result};
use bytesize::ByteSize;
use zip::ZipArchive;
use zip::result::ZipError;

use super::found_submission::RejectedSubmission;
use crate::base::error::{bad_input, is_resource_exhausted, path_access_error};
use crate::base::files::{file_name_of, guess_encoding, parent_folder, stem_of};
use crate::base::text::{escape_control_characters, truncate_with_ellipsis};
use crate::bots::cache;
use crate::bots::file_kinds::is_skipped_when_unzipping;
use crate::process::files::{is_windows_device_name, make_executable};

const MAX_SUBMISSION_SIZE: ByteSize = ByteSize::mib(256);
const MAX_SUBMISSION_FILES: u64 = 10_000;
const MAX_DOWNLOAD_SIZE: ByteSize = ByteSize::gib(8);
const MAX_DOWNLOAD_FILES: u64 = 500_000;
const MAX_PATH_DEPTH: usize = 32;

/// The name of the file, beside an unpacked download in the cache, that lists the files which could
/// not be unpacked.
const UNPACK_FAILURES_FILE_NAME: &str = "damaged.json";

/// The limits on how many files and bytes may be unpacked, and the amounts used so far.
pub(super) struct UnpackBudget {
    max_bytes: ByteSize,
    max_files: u64,
    used_bytes: u64,
    used_files: u64,
}

impl UnpackBudget {
    pub fn for_submission() -> UnpackBudget {
        UnpackBudget::new(MAX_SUBMISSION_SIZE, MAX_SUBMISSION_FILES)
    }

    fn new(max_bytes: ByteSize, max_files: u64) -> UnpackBudget {
        UnpackBudget { max_bytes, max_files, used_bytes: 0, used_files: 0 }
    }

    pub fn count_unpacked_file(&mut self, bytes: u64) -> Result<(), RejectedSubmission> {
        self.used_bytes = self.used_bytes.saturating_add(bytes);
        self.used_files += 1;
        if self.used_bytes > self.max_bytes.as_u64() {
            Err(RejectedSubmission(format!(
                "the unpacked files add up to over {}, which is the size limit",
                self.max_bytes
            )))
        } else if self.used_files > self.max_files {
            Err(RejectedSubmission(format!(
                "there are over {} files to unpack, which is the most allowed",
                self.max_files
            )))
        } else {
            Ok(())
        }
    }
}

/// A zip that the user named, unpacked into a temporary folder in the cache.
pub struct UnpackedZip {
    pub folder: PathBuf,
    /// The files that could not be unpacked, each with the reason. An empty file is created in
    /// place of each.
    damaged_files: Vec<(PathBuf, String)>,
}

impl UnpackedZip {
    pub fn open(zip: &Path) -> Result<UnpackedZip> {
        let unreadable = |error| path_access_error("read", zip, error, "Check its permissions.");
        let refusal = |error: anyhow::Error| match error.downcast() {
            Ok(RejectedSubmission(reason)) => bad_input!(
                "cannot unpack {}: {reason}. Download the zip again, or unpack it yourself and \
                 give the folder instead.",
                zip.display()
            ),
            Err(other) => other,
        };
        let file = File::open(zip).map_err(unreadable)?;
        if file.metadata()?.len() > MAX_DOWNLOAD_SIZE.as_u64() {
            return Err(refusal(
                RejectedSubmission(format!(
                    "the zip is over {MAX_DOWNLOAD_SIZE}, the limit for a zip of submissions"
                ))
                .into(),
            ));
        }
        // Opening the zip reads only the index at its end, so a large invalid file is rejected
        // quickly.
        Archive::open(zip).map_err(refusal)?;
        // The folder is named after the zip, since that name may be the bot's name or identify the
        // download.
        let name = Path::new(&file_name_of(zip)).with_extension("");
        let name = Path::new("files").join(name.file_name().unwrap_or("zip".as_ref()));
        let entry = cache::get_or_create_temp_folder(&format!("unpacked {zip:?}"), |entry| {
            let damaged = extract_download(zip, &entry.join(&name))?;
            Ok(fs::write(entry.join(UNPACK_FAILURES_FILE_NAME), serde_json::to_vec(&damaged)?)?)
        });
        let entry = entry.map_err(refusal)?;
        let folder = entry.join(name);
        let damaged: Vec<(PathBuf, String)> =
            serde_json::from_slice(&fs::read(entry.join(UNPACK_FAILURES_FILE_NAME))?)?;
        let damaged_files =
            damaged.into_iter().map(|(path, why)| (folder.join(path), why)).collect();
        Ok(UnpackedZip { folder, damaged_files })
    }

    /// Returns the reason why the file at `path`, or a file under that path, could not be unpacked.
    pub fn why_unpacking_failed(&self, path: &Path) -> Option<&str> {
        self.damaged_files
            .iter()
            .find(|(file, _)| file.starts_with(path))
            .map(|(_, why)| why.as_str())
    }
}

/// One file inside a zip archive.
struct ZipEntry {
    index: usize,
    /// The file's path relative to the target folder. Unsafe parts such as `..` have been removed.
    path: PathBuf,
    size: u64,
    /// Whether the path in the zip was unsafe or too deep, so that parts of it had to be removed.
    has_unsafe_path: bool,
}

/// An open zip archive.
struct Archive(ZipArchive<BufReader<File>>);

impl Archive {
    fn open(zip: &Path) -> Result<Archive> {
        let opened = File::open(zip).map_err(ZipError::Io).map(BufReader::new);
        opened
            .and_then(ZipArchive::new)
            .map(Archive)
            .map_err(|error| classify_unpack_error("it", error))
    }

    /// Lists the files to unpack. Folders are created from the files' paths. Symbolic links are
    /// left out, since they could point anywhere.
    fn entries(&self) -> Result<Vec<ZipEntry>> {
        let raw_names = (0..self.0.len())
            .filter_map(|index| Some(self.0.by_index_data(index).ok()?.name_raw().to_vec()));
        let encoding = guess_encoding(
            &Vec::from_iter(raw_names.filter(|name| str::from_utf8(name).is_err())).join(&b'\n'),
        );
        let mut members = Vec::new();
        for index in 0..self.0.len() {
            let entry =
                self.0.by_index_data(index).map_err(|error| classify_unpack_error("it", error))?;
            // The zip library decodes only UTF-8 and code page 437, so names in a multi-byte
            // encoding are decoded here.
            let name = match encoding.is_single_byte() || str::from_utf8(entry.name_raw()).is_ok() {
                true => entry.name().map_err(|error| classify_unpack_error("it", error))?,
                false => encoding.decode_without_bom_handling(entry.name_raw()).0,
            };
            let (parts, has_unsafe_path) = safe_path_components(&name);
            let is_wanted = entry.is_file()
                && !name.ends_with(['/', '\\'])
                && !parts.is_empty()
                && !parts.iter().any(|part| is_skipped_when_unzipping(part));
            if is_wanted {
                let path = parts.iter().collect();
                members.push(ZipEntry { index, path, size: entry.size(), has_unsafe_path });
            }
        }
        Ok(members)
    }

    fn extract_entry(&mut self, member: &ZipEntry, folder: &Path) -> Result<()> {
        let name =
            truncate_with_ellipsis(&escape_control_characters(&file_name_of(&member.path)), 60);
        if member.has_unsafe_path {
            let reason = format!(
                "the zip stores {name} under an unsafe path, such as one with `..` in it or over \
                 {MAX_PATH_DEPTH} folders deep. Put the files in one folder, and zip that folder \
                 again"
            );
            return Err(RejectedSubmission(reason).into());
        }
        let mut copy = || -> Result<(), ZipError> {
            let file = self.0.by_index(member.index)?;
            let is_executable = file.unix_mode().is_some_and(|mode| mode & 0o111 != 0);
            let modified = file.last_modified().and_then(to_system_time);
            let target = folder.join(&member.path);
            let mut copy = create_file_with_parents(&target)?;
            // The size limit was checked against the size that the zip states, so copying stops one
            // byte past that size.
            if io::copy(&mut file.take(member.size + 1), &mut copy)? != member.size {
                return Err(ZipError::InvalidArchive(
                    "a file in the zip is not the size that the zip says it is".into(),
                ));
            }
            modified.map_or(Ok(()), |time| copy.set_modified(time))?;
            if is_executable {
                make_executable(&target)?;
            }
            Ok(())
        };
        copy().map_err(|error| classify_unpack_error(&name, error))
    }
}

/// Converts the modification time of a file in a zip to a `SystemTime`. A zip stores no time zone,
/// so the time is read as UTC.
fn to_system_time(date: zip::DateTime) -> Option<SystemTime> {
    humantime::parse_rfc3339_weak(&date.to_string()).ok()
}

/// Unpacks all of a student's zip into `folder`. Fails if the zip exceeds `budget`, or if any file
/// in it cannot be unpacked.
pub(super) fn extract_submission_zip(
    zip: &Path,
    folder: &Path,
    budget: &mut UnpackBudget,
) -> Result<()> {
    let mut archive = Archive::open(zip)?;
    let members = archive.entries()?;
    members.iter().try_for_each(|member| budget.count_unpacked_file(member.size))?;
    members.iter().try_for_each(|member| archive.extract_entry(member, folder))
}

/// Unpacks a download of many students' files into `folder`. Returns the files that could not be
/// unpacked, each with the reason.
fn extract_download(zip: &Path, folder: &Path) -> Result<Vec<(PathBuf, String)>> {
    let mut archive = Archive::open(zip)?;
    let members = archive.entries()?;
    let is_too_large = |member: &ZipEntry| member.size > MAX_SUBMISSION_SIZE.as_u64();
    let mut budget = UnpackBudget::new(MAX_DOWNLOAD_SIZE, MAX_DOWNLOAD_FILES);
    for member in &members {
        budget.count_unpacked_file(if is_too_large(member) { 0 } else { member.size })?;
    }
    fs::create_dir_all(folder).with_context(|| format!("cannot create {}", folder.display()))?;
    let mut damaged = Vec::new();
    for member in members {
        let reason = if is_too_large(&member) {
            format!("an unpacked file is over the size limit of {MAX_SUBMISSION_SIZE}")
        } else if let Err(error) = archive.extract_entry(&member, folder) {
            error.downcast::<RejectedSubmission>()?.0
        } else {
            continue;
        };
        // An empty file replaces the damaged file, so that its student is still listed. Even if the
        // file's name is invalid, the folder that would contain it is created.
        let _ = create_file_with_parents(&folder.join(&member.path));
        damaged.push((member.path, reason));
    }
    Ok(damaged)
}

/// Splits a path in a zip into the components that are safe to create. Also returns whether any
/// component, such as `..`, had to be left out.
fn safe_path_components(name: &str) -> (Vec<&str>, bool) {
    let is_plain = |part: &&str| {
        let mut components = Path::new(part).components();
        // On Windows, a name with `:` or a reserved name such as `NUL` refers to a stream or a
        // device, not a file.
        let is_special = part.contains(':') || is_windows_device_name(&stem_of(Path::new(part)));
        matches!(components.next(), Some(std::path::Component::Normal(_)))
            && !part.contains('\0')
            && !(cfg!(windows) && is_special)
    };
    // Backslashes count as separators, because some Windows tools write them in zips.
    let parts = name.split(['/', '\\']).filter(|part| !matches!(*part, "" | "."));
    let kept: Vec<&str> = parts.clone().filter(is_plain).take(MAX_PATH_DEPTH).collect();
    let is_astray = kept.len() < parts.count();
    (kept, is_astray)
}

pub(super) fn create_file_with_parents(file: &Path) -> io::Result<File> {
    fs::create_dir_all(parent_folder(file)).and_then(|()| File::create(file))
}

/// Converts an error from unpacking `what`. A full disk stays an error of the machine, and any
/// other failure becomes a `RejectedSubmission`.
pub(super) fn classify_unpack_error(what: &str, error: impl Into<ZipError>) -> anyhow::Error {
    let reason = match error.into() {
        ZipError::Io(error) if is_resource_exhausted(&error) => {
            return anyhow::Error::new(error).context(
                "cannot unpack a zip into the referee's cache folder. Check that the disk has \
                 free space",
            );
        }
        ZipError::Io(error) => {
            format!("{what} cannot be unpacked ({error}); the zip may be damaged, so make it again")
        }
        ZipError::UnsupportedArchive(ZipError::PASSWORD_REQUIRED) => {
            format!("{what} needs a password")
        }
        ZipError::CompressionMethodNotSupported(_) => {
            format!(
                "{what} uses a compression method that is not supported; zip it again with the \
                 usual method, Deflate"
            )
        }
        _ => format!("{what} is damaged, or is not a zip file"),
    };
    RejectedSubmission(reason).into()
}

#[cfg(test)]
mod tests {
    use std::io::{Cursor, Write};

    use proptest::prelude::*;
    use zip::write::SimpleFileOptions;

    use super::*;
    use crate::base::testing::seeded_proptest_config;

    fn zip_of(names: &[&str]) -> Vec<u8> {
        let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
        for name in names {
            zip.start_file(*name, SimpleFileOptions::default()).unwrap();
            zip.write_all(&[b'x'; 100]).unwrap();
        }
        zip.finish().unwrap().into_inner()
    }

    /// Unpacks `zip` into a temporary folder, and asserts that nothing was written outside that
    /// folder.
    fn unpack(zip: &[u8], mut budget: UnpackBudget) -> Result<(), String> {
        let scratch = tempfile::tempdir().unwrap();
        let folder = scratch.path().join("a/b/c/d");
        fs::write(scratch.path().join("in.zip"), zip).unwrap();
        let outcome = extract_submission_zip(&scratch.path().join("in.zip"), &folder, &mut budget);
        let entries = walkdir::WalkDir::new(scratch.path()).into_iter().flatten();
        let strays = entries.filter(|e| e.file_type().is_file() && !e.path().starts_with(&folder));
        assert_eq!(strays.count(), 1);
        outcome.map_err(|error| error.downcast::<RejectedSubmission>().unwrap().0)
    }

    #[test]
    fn the_limits_are_exact() {
        let zip = zip_of(&["a", "b", "venv/c"]);
        assert_eq!(unpack(&zip, UnpackBudget::new(ByteSize(200), 2)), Ok(()));
        assert!(
            unpack(&zip, UnpackBudget::new(ByteSize(199), 2)).unwrap_err().contains("over 199 B")
        );
        assert!(
            unpack(&zip, UnpackBudget::new(ByteSize(200), 1)).unwrap_err().contains("over 1 files")
        );
    }

    proptest! {
        #![proptest_config(seeded_proptest_config(100))]

        #[test]
        fn no_name_leaves_the_folder(name in r"((\.\.|\.|a|C:|)[/\\]){0,4}b") {
            let outcome = unpack(&zip_of(&[&name]), UnpackBudget::for_submission());
            prop_assert!(outcome.is_err() || !name.contains(".."));
        }

        #[test]
        fn a_damaged_zip_is_unpacked_or_rejected(place: prop::sample::Index, byte: u8) {
            let mut zip = zip_of(&["a/b.py", "c.py"]);
            *place.get_mut(&mut zip) = byte;
            let outcome = unpack(&zip, UnpackBudget::for_submission());
            prop_assert!(outcome.err().is_none_or(|reason| !reason.is_empty()));
        }
    }
}
