//! Implements process control for Windows. The `unix` module exports the same items.

mod calls;
mod child;
pub mod files;
mod job;
mod overlapped_pipe;
mod pipes;
pub mod signals;

use std::io;
use std::sync::LazyLock;
use std::time::{Duration, Instant};

use windows_sys::Win32::Media::timeBeginPeriod;
use windows_sys::Win32::System::SystemInformation::{GlobalMemoryStatusEx, MEMORYSTATUSEX};

pub(super) use child::Child;
pub(super) use pipes::Pipes;
pub(super) use std::thread::yield_now as yield_core;

/// Whether the memory that a bot uses can be measured on this system.
pub const CAN_MEASURE_MEMORY: bool = true;

/// Sets the resolution of Windows's timers to 1 ms. Call this function first in `main`.
pub fn init_process() {
    // By default, timeouts end only on a timer tick of 16 ms, which is long for a move.
    //
    // SAFETY: the call takes no pointers, and the setting ends with the process.
    unsafe { timeBeginPeriod(1) };
}

/// Returns the time on a monotonic clock, counted from the first call of this function.
pub(super) fn monotonic_time() -> Duration {
    static CLOCK_ORIGIN: LazyLock<Instant> = LazyLock::new(Instant::now);
    CLOCK_ORIGIN.elapsed()
}

/// Does nothing, because no descendant of a bot can leave the bot's Job Object and become an
/// orphan.
pub fn adopt_orphans() -> io::Result<()> {
    Ok(())
}

/// Does nothing, because Windows cannot fork and so has no fork servers.
pub fn kill_fork_servers() {}

/// Returns the size of the machine's physical memory in bytes.
pub fn machine_memory_limit_bytes() -> Option<u64> {
    let mut status =
        MEMORYSTATUSEX { dwLength: size_of::<MEMORYSTATUSEX>() as u32, ..Default::default() };
    // SAFETY: `status` outlives the call, and has its own length in it.
    (unsafe { GlobalMemoryStatusEx(&mut status) } != 0).then_some(status.ullTotalPhys)
}

/// Does nothing, because Windows has no limit on open handles that a run could reach.
pub fn raise_open_file_limit(_processes: usize) {}

/// Returns an empty list of CPU cores, so that worker threads are not pinned to cores on Windows.
pub fn allowed_cores() -> Vec<usize> {
    Vec::new()
}

pub fn pin_to_cores(_cores: &[usize]) -> io::Result<()> {
    Ok(())
}

pub fn is_running_as_host_root() -> bool {
    false
}

pub fn is_file_tracing_supported() -> bool {
    false
}

pub fn can_limit_process_count() -> bool {
    false
}

/// A stub for the counter of writes to a file, which only Linux supports. No value of this type can
/// exist.
#[derive(Debug)]
pub enum FileWriteCounter {}

impl FileWriteCounter {
    pub fn start(_: &std::path::Path) -> Option<FileWriteCounter> {
        None
    }

    pub fn count(&mut self) -> u64 {
        match *self {}
    }
}
