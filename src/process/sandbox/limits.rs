//! Defines the user name, the home folder and the resource limits of a sandboxed program.

/// The name of the user that a sandboxed program runs as.
pub const SANDBOX_USER_NAME: &str = "bot";

/// A sandboxed program's home folder, which is also its folder for temporary files.
pub const SANDBOX_HOME_FOLDER: &str = "/tmp";

/// The most processes and threads, counted together, that a sandbox may have. Bubblewrap's own
/// processes count too.
pub const MAX_PROCESSES_AND_THREADS: u64 = 256;

/// How many bytes a sandboxed bot may write to each of `/tmp`, `/dev/shm` and its own folder.
pub const SCRATCH_SPACE_BYTES: u64 = 64 << 20;

/// The most bytes of a bot's folder that are copied for each of its sandboxed processes. Files that
/// do not fit are mounted read-only.
pub const MAX_BOT_FOLDER_COPY_BYTES: u64 = 256 << 20;

/// How many bytes a sandboxed build may add to its folder.
pub const MAX_BYTES_ADDED_BY_BUILD: u64 = 1 << 30;
