//! What a sandbox may use.

/// Processes and threads together, bubblewrap's own included.
pub const MOST_TASKS: u64 = 256;

/// What a build may add to its folder.
pub const BUILD_BYTES: u64 = 1 << 30;
