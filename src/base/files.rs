//! Reads users' files with a size limit, writes files atomically, and takes paths apart.

use std::fs::File;
use std::io::{self, BufWriter, Read, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use bytesize::ByteSize;
use encoding_rs_io::DecodeReaderBytesBuilder;

use super::error::{path_access_error, refuse};

/// The start of the name of a temporary file that is still being written.
pub const TEMP_FILE_PREFIX: &str = ".unfinished-";

/// Returns a reader that converts `file` to UTF-8 if the file starts with a byte-order mark, and
/// leaves the mark out. A file without a mark is passed through unchanged.
pub fn utf8_reader(file: impl Read) -> impl Read {
    DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(file)
}

/// Returns a random path in `folder` for a file that is not finished, or that is being removed.
pub fn temporary_path_in(folder: &Path) -> PathBuf {
    folder.join(format!("{TEMP_FILE_PREFIX}{}", rand::random::<u64>()))
}

/// Guesses the character encoding of text that does not declare its encoding.
pub fn guess_encoding(bytes: &[u8]) -> &'static encoding_rs::Encoding {
    let mut detector = chardetng::EncodingDetector::new(chardetng::Iso2022JpDetection::Deny);
    detector.feed(bytes, true);
    detector.guess(None, chardetng::Utf8Detection::Allow)
}

/// Reads a whole text file that the user named. Fails if the text is larger than `limit`.
pub fn read_text(path: &Path, limit: ByteSize) -> Result<String> {
    let bytes = read_with_size_limit(limit, path, File::open(path).map(utf8_reader))?;
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}

/// Reads the bytes of a whole file that the user named. Fails if the file is larger than `limit`.
pub fn read_bytes(path: &Path, limit: ByteSize) -> Result<Vec<u8>> {
    read_with_size_limit(limit, path, File::open(path))
}

/// Reads a program's source code, so that it can be searched for words. Returns an empty string if
/// the file is too large or cannot be read.
pub fn read_source_code_or_empty(path: &Path) -> String {
    // A notebook holds its cells' output too, which may be many pictures.
    let limit = if extension_of(path) == "ipynb" { 256 } else { 16 };
    read_text(path, ByteSize::mib(limit)).unwrap_or_default()
}

fn read_with_size_limit(
    limit: ByteSize,
    path: &Path,
    file: io::Result<impl Read>,
) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    file.and_then(|file| file.take(limit.as_u64() + 1).read_to_end(&mut bytes))
        .map_err(|error| path_access_error("read", path, error, "Check the path."))?;
    if bytes.len() as u64 > limit.as_u64() {
        refuse!(
            "{} is over {limit}, which is too large to read. Check that you named the right \
             file, or use a smaller file.",
            path.display()
        );
    }
    Ok(bytes)
}

/// Returns each line of `text` with its line number, counted from 1. Removes `#` comments, and
/// skips lines that are then empty.
pub fn non_comment_lines(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let lines = text.lines().flat_map(|line| line.split('\r'));
    (1..).zip(lines).filter_map(|(number, line)| {
        let content = line.split_once('#').map_or(line, |(content, _)| content).trim();
        (!content.is_empty()).then_some((number, content))
    })
}

/// Creates or replaces the file at `path` atomically, with the bytes that `write` produces. Readers
/// see either the old file or the whole new file.
pub fn write_atomically_with<T>(
    path: &Path,
    write: impl FnOnce(&mut dyn Write) -> Result<T>,
) -> Result<T> {
    let failed = || cannot_write_message(path);
    // The file is created with ordinary permissions, because the default permissions of a temporary
    // file would keep other users from reading the result.
    let temporary = tempfile::Builder::new()
        .prefix(TEMP_FILE_PREFIX)
        .make_in(parent_folder(path), |path| File::create_new(path))
        .with_context(failed)?;
    let mut out = BufWriter::with_capacity(1 << 16, temporary.as_file());
    let written = write(&mut out)
        .map_err(|error| if error.is::<io::Error>() { error.context(failed()) } else { error })?;
    out.flush()
        .and_then(|()| ignore_fsync_unsupported_error(out.get_ref().sync_data()))
        .with_context(failed)?;
    drop(out);
    std::fs::rename(temporary.into_temp_path(), path).with_context(failed)?;
    Ok(written)
}

/// Returns the result of syncing a file to disk, but counts it as a success if the file system does
/// not support syncing, as on an SMB share.
pub fn ignore_fsync_unsupported_error(synced: io::Result<()>) -> io::Result<()> {
    #[cfg(unix)]
    const FSYNC_UNSUPPORTED_ERROR_CODES: [i32; 5] =
        [libc::ENOTSUP, libc::EOPNOTSUPP, libc::ENOSYS, libc::EINVAL, libc::ENOTTY];
    // These Windows error codes mean "invalid function" and "request not supported".
    #[cfg(windows)]
    const FSYNC_UNSUPPORTED_ERROR_CODES: [i32; 2] = [1, 50];
    match synced {
        Err(error)
            if error
                .raw_os_error()
                .is_some_and(|it| FSYNC_UNSUPPORTED_ERROR_CODES.contains(&it)) =>
        {
            Ok(())
        }
        other => other,
    }
}

/// Creates or replaces the file at `path` atomically, so that it holds `contents`.
pub fn write_atomically(path: &Path, contents: impl AsRef<[u8]>) -> Result<()> {
    write_atomically_with(path, |out| Ok(out.write_all(contents.as_ref())?))
}

/// Returns the folder that holds `path`. For a bare file name it returns `.`, where `Path::parent`
/// would return an empty path.
pub fn parent_folder(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// Returns the absolute path of a file, with the symbolic links among its folders resolved. If the
/// file itself is a link it keeps its name, because programs refer to it by that name.
pub fn canonicalize_parent(path: &Path) -> io::Result<PathBuf> {
    match path.file_name() {
        Some(name) => Ok(dunce::canonicalize(parent_folder(path))?.join(name)),
        None => dunce::canonicalize(path),
    }
}

/// Returns the last component of `path`, as text.
pub fn file_name_of(path: &Path) -> String {
    path.file_name().unwrap_or(path.as_os_str()).to_string_lossy().into_owned()
}

/// Returns the file name of `path` without its extension.
pub fn stem_of(path: &Path) -> String {
    path.file_stem().unwrap_or(path.as_os_str()).to_string_lossy().into_owned()
}

/// Returns the extension of `path` in lower case, or an empty string if there is no extension.
pub fn extension_of(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}

/// Replaces a leading `~/` in `path` with the user's home folder, as a shell would.
pub fn expand_home(path: &str) -> PathBuf {
    match (path.strip_prefix("~/"), std::env::home_dir()) {
        (Some(rest), Some(home)) => home.join(rest),
        _ => PathBuf::from(path),
    }
}

/// Returns `path` as an absolute path, with symbolic links resolved in those of its folders that
/// exist.
pub fn absolute_path_resolving_links(path: &Path) -> PathBuf {
    let path = std::path::absolute(path).unwrap_or(path.to_owned());
    let real = path.ancestors().filter(|folder| folder.is_dir()).find_map(|folder| {
        let rest = path.strip_prefix(folder).ok()?;
        Some(dunce::canonicalize(folder).ok()?.iter().chain(rest).collect())
    });
    real.unwrap_or(path)
}

pub fn path_to_string(path: &Path) -> String {
    path.to_string_lossy().into_owned()
}

/// Returns the error text "cannot write PATH".
pub fn cannot_write_message(path: &Path) -> String {
    format!("cannot write {}", path.display())
}

/// Returns `path` relative to `folder`, with `/` as the separator on every system. Returns the
/// whole path if it lies outside `folder`.
pub fn relative_slash_path(folder: &Path, path: &Path) -> String {
    let name = path.strip_prefix(folder).unwrap_or(path).to_string_lossy();
    name.replace(std::path::MAIN_SEPARATOR, "/")
}

/// Returns `path` with its leading folder `from` replaced by `to`. A path outside `from` is
/// returned unchanged.
pub fn rebase_path(path: &Path, from: &Path, to: &Path) -> PathBuf {
    path.strip_prefix(from).map_or(path.to_owned(), |inner| to.iter().chain(inner).collect())
}

/// Copies a CSV file to `NAME.saved-N.csv` in the same folder. A file that was saved from a
/// spreadsheet may hold the user's own columns or notes, which overwriting would lose.
pub fn back_up_csv(path: &Path) -> Result<()> {
    let mut copies = (1..).map(|number| path.with_extension(format!("saved-{number}.csv")));
    let copy = copies.find(|copy| !copy.exists()).unwrap_or_default();
    write_atomically_with(&copy, |out| Ok(io::copy(&mut File::open(path)?, out)?)).map(drop)
}
