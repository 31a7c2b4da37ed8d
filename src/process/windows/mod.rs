//! Windows. `unix` exports the same items.

mod child;
pub mod files;
mod job;
mod pipes;
pub mod signals;
mod transfer;

use std::io;
use std::os::windows::io::{FromRawHandle, OwnedHandle};

use windows_sys::Win32::Foundation::{HANDLE, INVALID_HANDLE_VALUE};
use windows_sys::Win32::Media::timeBeginPeriod;
use windows_sys::core::BOOL;

pub(super) use child::Child;
pub(super) use pipes::Pipes;

/// Whether memory can be measured.
pub const CAN_INSPECT: bool = true;

/// Call first in `main`.
pub fn begin() {
    // Waits would otherwise end on a tick of 16 ms, which is long for a move.
    // SAFETY: it takes no pointers, and the setting ends with the process.
    unsafe { timeBeginPeriod(1) };
}

/// Nothing leaves a bot's job, so there are no orphans.
pub fn adopt_orphans() -> io::Result<()> {
    Ok(())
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

fn check(succeeded: BOOL) -> io::Result<()> {
    if succeeded == 0 { Err(io::Error::last_os_error()) } else { Ok(()) }
}

/// # Safety
///
/// `handle` must be what a call that creates or opens an object has just returned.
unsafe fn own(handle: HANDLE) -> io::Result<OwnedHandle> {
    if handle.is_null() || handle == INVALID_HANDLE_VALUE {
        return Err(io::Error::last_os_error());
    }
    // SAFETY: the handle is open, and by the caller's word nothing else owns it.
    Ok(unsafe { OwnedHandle::from_raw_handle(handle) })
}
