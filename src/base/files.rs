//! Reads the text files that people save, and replaces files without ever showing half of one.

use std::fs::File;
use std::io::{self, BufWriter, Read, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use bytesize::ByteSize;
use encoding_rs_io::DecodeReaderBytesBuilder;

use super::error::{refuse, unusable_path};

/// Starts the name of a file that is still being written.
pub const UNFINISHED_PREFIX: &str = ".unfinished-";

/// Turns a file into UTF-8 by its byte-order mark, if it has one.
pub fn decoded(file: impl Read) -> impl Read {
    DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(file)
}

/// The encoding of text that does not declare one.
pub fn encoding_of(bytes: &[u8]) -> &'static encoding_rs::Encoding {
    let mut detector = chardetng::EncodingDetector::new(chardetng::Iso2022JpDetection::Deny);
    detector.feed(bytes, true);
    detector.guess(None, chardetng::Utf8Detection::Allow)
}

/// Reads a whole text file that the user named.
pub fn read_text(path: &Path, limit: ByteSize) -> Result<String> {
    let bytes = read_up_to(limit, path, File::open(path).map(decoded))?;
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}

pub fn read_bytes(path: &Path, limit: ByteSize) -> Result<Vec<u8>> {
    read_up_to(limit, path, File::open(path))
}

/// A program's text, to look for words in. Empty if it is too large, or cannot be read.
pub fn source_text(path: &Path) -> String {
    read_text(path, ByteSize::mib(16)).unwrap_or_default()
}

fn read_up_to(limit: ByteSize, path: &Path, file: io::Result<impl Read>) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    file.and_then(|file| file.take(limit.as_u64() + 1).read_to_end(&mut bytes))
        .map_err(|error| unusable_path("read", path, error, "Check the path."))?;
    if bytes.len() as u64 > limit.as_u64() {
        refuse!(
            "{} is over {limit}, the limit for such a file. Check that it is the right one, or use a part of it.",
            path.display()
        );
    }
    Ok(bytes)
}

/// The lines that hold something besides a `#` comment, without the comment, numbered from 1.
pub fn content_lines(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let lines = text.lines().flat_map(|line| line.split('\r'));
    (1..).zip(lines).filter_map(|(number, line)| {
        let content = line.split_once('#').map_or(line, |(content, _)| content).trim();
        (!content.is_empty()).then_some((number, content))
    })
}

/// Puts what `write` writes at `path`, whole or not at all.
pub fn replace_with<T>(path: &Path, write: impl FnOnce(&mut dyn Write) -> Result<T>) -> Result<T> {
    let failed = || cannot_write(path);
    // A temporary file's own permissions would keep other users from reading the result.
    let temporary = tempfile::Builder::new()
        .prefix(UNFINISHED_PREFIX)
        .make_in(folder_of(path), |path| File::create_new(path))
        .with_context(failed)?;
    let mut out = BufWriter::with_capacity(1 << 16, temporary.as_file());
    let written = write(&mut out)
        .map_err(|error| if error.is::<io::Error>() { error.context(failed()) } else { error })?;
    out.flush()
        .and_then(|()| unless_unsupported(out.get_ref().sync_data()))
        .with_context(failed)?;
    drop(out);
    std::fs::rename(temporary.into_temp_path(), path).with_context(failed)?;
    Ok(written)
}

/// Passes over the failure of a sync on a file system that has no such call, such as an SMB share.
pub fn unless_unsupported(synced: io::Result<()>) -> io::Result<()> {
    #[cfg(unix)]
    const UNSUPPORTED: [i32; 5] =
        [libc::ENOTSUP, libc::EOPNOTSUPP, libc::ENOSYS, libc::EINVAL, libc::ENOTTY];
    // An invalid function, and a request that is not supported.
    #[cfg(windows)]
    const UNSUPPORTED: [i32; 2] = [1, 50];
    match synced {
        Err(error) if error.raw_os_error().is_some_and(|it| UNSUPPORTED.contains(&it)) => Ok(()),
        other => other,
    }
}

pub fn replace(path: &Path, contents: impl AsRef<[u8]>) -> Result<()> {
    replace_with(path, |out| Ok(out.write_all(contents.as_ref())?))
}

/// The folder that holds `path`; unlike `Path::parent`, never empty.
pub fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// The absolute path of a file. A link keeps its own name, which is the one that a program uses.
pub fn in_real_folder(path: &Path) -> io::Result<PathBuf> {
    match path.file_name() {
        Some(name) => Ok(dunce::canonicalize(folder_of(path))?.join(name)),
        None => dunce::canonicalize(path),
    }
}

/// The last part of `path`, as text.
pub fn name_of(path: &Path) -> String {
    path.file_name().unwrap_or(path.as_os_str()).to_string_lossy().into_owned()
}

pub fn stem_of(path: &Path) -> String {
    path.file_stem().unwrap_or(path.as_os_str()).to_string_lossy().into_owned()
}

pub fn extension_of(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}

/// Expands a leading `~/`, as a shell would have done had it seen the path.
pub fn expand_home(path: &str) -> PathBuf {
    match (path.strip_prefix("~/"), std::env::home_dir()) {
        (Some(rest), Some(home)) => home.join(rest),
        _ => PathBuf::from(path),
    }
}

/// The absolute path, without links in as many of its folders as exist.
pub fn real_path(path: &Path) -> PathBuf {
    let path = std::path::absolute(path).unwrap_or(path.to_owned());
    let real = path.ancestors().filter(|folder| folder.is_dir()).find_map(|folder| {
        let rest = path.strip_prefix(folder).ok()?;
        Some(dunce::canonicalize(folder).ok()?.iter().chain(rest).collect())
    });
    real.unwrap_or(path)
}

pub fn text_of(path: &Path) -> String {
    path.to_string_lossy().into_owned()
}

pub fn cannot_write(path: &Path) -> String {
    format!("cannot write {}", path.display())
}

/// The path from `folder`, written alike on every system, or the whole path if it lies outside.
pub fn name_under(folder: &Path, path: &Path) -> String {
    let name = path.strip_prefix(folder).unwrap_or(path).to_string_lossy();
    name.replace(std::path::MAIN_SEPARATOR, "/")
}

/// `path`, moved from under `from` to under `to`. Any other path stays.
pub fn rebased(path: &Path, from: &Path, to: &Path) -> PathBuf {
    path.strip_prefix(from).map_or(path.to_owned(), |inner| to.iter().chain(inner).collect())
}

/// Keeps, beside it, a CSV file that a spreadsheet saved, since it may hold columns or notes of the user's.
pub fn keep_a_copy(path: &Path) -> Result<()> {
    let mut copies = (1..).map(|number| path.with_extension(format!("saved-{number}.csv")));
    let copy = copies.find(|copy| !copy.exists()).unwrap_or_default();
    replace_with(&copy, |out| Ok(io::copy(&mut File::open(path)?, out)?)).map(drop)
}
