//! Windows. `unix` exports the same items.

mod calls;
mod child;
pub mod files;
mod job;
mod pipes;
pub mod signals;
mod transfer;

use std::io;
use std::sync::LazyLock;
use std::time::{Duration, Instant};

use windows_sys::Win32::Media::timeBeginPeriod;
use windows_sys::Win32::System::SystemInformation::{GlobalMemoryStatusEx, MEMORYSTATUSEX};

pub(super) use child::Child;
pub(super) use pipes::Pipes;
pub(super) use std::thread::yield_now as yield_core;

/// Whether memory can be measured.
pub const CAN_INSPECT: bool = true;

/// Call first in `main`.
pub fn begin() {
    // Waits would otherwise end on a tick of 16 ms, which is long for a move.
    // SAFETY: it takes no pointers, and the setting ends with the process.
    unsafe { timeBeginPeriod(1) };
}

/// The time since some fixed moment.
pub(super) fn now() -> Duration {
    static FIRST: LazyLock<Instant> = LazyLock::new(Instant::now);
    FIRST.elapsed()
}

/// Nothing leaves a bot's job, so there are no orphans.
pub fn adopt_orphans() -> io::Result<()> {
    Ok(())
}

/// Windows cannot fork, so there are no fork servers.
pub fn end_fork_servers() {}

/// Returns the size of the machine's memory.
pub fn memory_bytes() -> Option<u64> {
    let mut status =
        MEMORYSTATUSEX { dwLength: size_of::<MEMORYSTATUSEX>() as u32, ..Default::default() };
    // SAFETY: `status` outlives the call, and has its own length in it.
    (unsafe { GlobalMemoryStatusEx(&mut status) } != 0).then_some(status.ullTotalPhys)
}

/// Handles have no limit that a run could reach.
pub fn make_room_for(_processes: usize) {}

/// None, so that workers are not pinned.
pub fn allowed_cores() -> Vec<usize> {
    Vec::new()
}

pub fn pin_to(_cores: &[usize]) -> io::Result<()> {
    Ok(())
}

pub fn is_host_root() -> bool {
    false
}

pub fn sees_every_open() -> bool {
    false
}

pub fn can_limit_tasks() -> bool {
    false
}

/// Counts the writes to a file, which only Linux can do.
#[derive(Debug)]
pub enum WriteCounter {}

impl WriteCounter {
    pub fn start(_: &std::path::Path) -> Option<WriteCounter> {
        None
    }

    pub fn count(&mut self) -> u64 {
        match *self {}
    }
}
