//! Converts the return values of Windows API calls into `io::Result`s.

use std::io;
use std::os::windows::io::{FromRawHandle, OwnedHandle};

use windows_sys::Win32::Foundation::{HANDLE, INVALID_HANDLE_VALUE};
use windows_sys::core::BOOL;

/// Returns the last Windows error if an API call returned `FALSE`.
pub(super) fn check_win32_result(succeeded: BOOL) -> io::Result<()> {
    if succeeded == 0 { Err(io::Error::last_os_error()) } else { Ok(()) }
}

/// Takes ownership of a handle that a Windows API call returned, or returns the call's error if the
/// handle is invalid.
///
/// # Safety
///
/// `handle` must be what a call that creates or opens an object has just returned.
pub(super) unsafe fn take_ownership_of_handle(handle: HANDLE) -> io::Result<OwnedHandle> {
    if handle.is_null() || handle == INVALID_HANDLE_VALUE {
        return Err(io::Error::last_os_error());
    }
    // SAFETY: the handle is open, and the caller guarantees that nothing else owns it.
    Ok(unsafe { OwnedHandle::from_raw_handle(handle) })
}
