//! What a sandbox may use.

/// The name of the user that a sandboxed program runs as.
pub const USER_NAME: &str = "bot";

/// A sandboxed program's home folder, which is also its folder for temporary files.
pub const HOME: &str = "/tmp";

/// Processes and threads together, bubblewrap's own included.
pub const MOST_TASKS: u64 = 256;

/// What a bot may add to each of `/tmp`, `/dev/shm` and its own folder.
pub const SCRATCH_BYTES: u64 = 64 << 20;

/// The most of a bot's folder that is copied for each of its processes. The rest is read-only.
pub const COPIED_BYTES: u64 = 256 << 20;

/// What a build may add to its folder.
pub const BUILD_BYTES: u64 = 1 << 30;
