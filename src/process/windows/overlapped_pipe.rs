//! Reads and writes a Windows named pipe in the background, with overlapped I/O.

use std::fs::{File, OpenOptions};
use std::io;
use std::os::windows::fs::OpenOptionsExt;
use std::os::windows::io::{AsRawHandle, OwnedHandle, RawHandle};
use std::ptr::{null, null_mut};

use windows_sys::Win32::Foundation::{
    ERROR_IO_INCOMPLETE, ERROR_IO_PENDING, FALSE, GENERIC_WRITE, TRUE,
};
use windows_sys::Win32::Storage::FileSystem::{
    FILE_FLAG_FIRST_PIPE_INSTANCE, FILE_FLAG_OVERLAPPED, FILE_READ_ATTRIBUTES, PIPE_ACCESS_INBOUND,
    PIPE_ACCESS_OUTBOUND, ReadFile, WriteFile,
};
use windows_sys::Win32::System::IO::{CancelIoEx, GetOverlappedResult, OVERLAPPED};
use windows_sys::Win32::System::Pipes::{CreateNamedPipeW, PIPE_REJECT_REMOTE_CLIENTS};
use windows_sys::Win32::System::Threading::CreateEventW;
use windows_sys::core::BOOL;

use super::calls::{check_win32_result, take_ownership_of_handle};

const PIPE_BUFFER_BYTES: u32 = 64 * 1024;

/// The referee's end of a named pipe, on which one read or write at a time runs in the background.
pub(super) struct OverlappedPipe {
    pipe: OwnedHandle,
    event: OwnedHandle,
    /// Windows's record of the pending read or write. While an operation is pending, Windows writes
    /// to this record and uses `buffer`, so the referee must touch neither.
    overlapped: *mut OVERLAPPED,
    buffer: Vec<u8>,
    is_io_pending: bool,
}

impl OverlappedPipe {
    /// Creates a pipe for a child's stdout or stderr, and returns the referee's end and the child's
    /// end.
    pub fn for_child_output() -> io::Result<(OverlappedPipe, File)> {
        // The child needs `FILE_READ_ATTRIBUTES`, because language runtimes ask what kind of file
        // their output is.
        let rights = GENERIC_WRITE | FILE_READ_ATTRIBUTES;
        let (mut transfer, theirs) = OverlappedPipe::new(
            PIPE_ACCESS_INBOUND,
            PIPE_BUFFER_BYTES,
            OpenOptions::new().access_mode(rights),
        )?;
        transfer.buffer.resize(PIPE_BUFFER_BYTES as usize, 0);
        Ok((transfer, theirs))
    }

    /// Creates a pipe for a child's stdin, and returns the referee's end and the child's end. The
    /// pipe has no buffer, so a write stays pending until the child has read it.
    pub fn for_child_stdin() -> io::Result<(OverlappedPipe, File)> {
        OverlappedPipe::new(PIPE_ACCESS_OUTBOUND, 0, OpenOptions::new().read(true))
    }

    fn new(direction: u32, room: u32, theirs: &OpenOptions) -> io::Result<(OverlappedPipe, File)> {
        let name = format!(r"\\.\pipe\referee-{:032x}", rand::random::<u128>());
        let wide_name: Vec<u16> = name.encode_utf16().chain([0]).collect();
        let mode = direction | FILE_FLAG_OVERLAPPED | FILE_FLAG_FIRST_PIPE_INSTANCE;
        let kind = PIPE_REJECT_REMOTE_CLIENTS;
        // SAFETY: the name ends in a zero, the attributes may be null, and the handle is new.
        let pipe = unsafe {
            take_ownership_of_handle(CreateNamedPipeW(
                wide_name.as_ptr(),
                mode,
                kind,
                1,
                room,
                room,
                0,
                null(),
            ))
        }?;
        // SAFETY: both pointers may be null, and the handle is new.
        let event = unsafe { take_ownership_of_handle(CreateEventW(null(), TRUE, FALSE, null())) }?;
        let theirs = theirs.open(name)?;
        let overlapped = OVERLAPPED { hEvent: event.as_raw_handle(), ..OVERLAPPED::default() };
        let overlapped = Box::into_raw(Box::new(overlapped));
        Ok((
            OverlappedPipe { pipe, event, overlapped, buffer: Vec::new(), is_io_pending: false },
            theirs,
        ))
    }

    /// Returns the event that Windows signals when the pending read or write has ended.
    pub fn completion_event(&self) -> RawHandle {
        self.event.as_raw_handle()
    }

    pub fn is_io_pending(&self) -> bool {
        self.is_io_pending
    }

    /// Starts a read in the background, unless a read is already pending.
    pub fn start_reading(&mut self) -> io::Result<()> {
        if self.is_io_pending {
            return Ok(());
        }
        let pipe = self.pipe.as_raw_handle();
        let buffer = self.buffer.as_mut_ptr();
        // SAFETY: the buffer holds `PIPE_BUFFER_BYTES` bytes. Neither the buffer nor `overlapped`
        // moves until the read has ended.
        self.mark_io_pending(unsafe {
            ReadFile(pipe, buffer, PIPE_BUFFER_BYTES, null_mut(), self.overlapped)
        })
    }

    /// Starts writing `bytes` in the background. Fails with `WouldBlock` if the previous write has
    /// not ended.
    pub fn start_writing(&mut self, bytes: &[u8]) -> io::Result<()> {
        self.finish_pending_io()?;
        bytes.clone_into(&mut self.buffer);
        let pipe = self.pipe.as_raw_handle();
        let length = u32::try_from(bytes.len()).map_err(io::Error::other)?;
        let buffer = self.buffer.as_ptr();
        // SAFETY: the buffer holds `length` bytes. Neither the buffer nor `overlapped` moves until
        // the write has ended.
        self.mark_io_pending(unsafe {
            WriteFile(pipe, buffer, length, null_mut(), self.overlapped)
        })
    }

    /// Marks a read or write as pending, or returns the error if the call that should have started
    /// it failed.
    fn mark_io_pending(&mut self, succeeded: BOOL) -> io::Result<()> {
        match check_win32_result(succeeded) {
            Err(error) if error.raw_os_error() != Some(ERROR_IO_PENDING as i32) => Err(error),
            _ => {
                self.is_io_pending = true;
                Ok(())
            }
        }
    }

    /// Completes the pending read or write, and returns the bytes that it transferred. Returns no
    /// bytes if nothing is pending, and fails with `WouldBlock` if the operation has not ended.
    pub fn finish_pending_io(&mut self) -> io::Result<&[u8]> {
        if !self.is_io_pending {
            return Ok(&[]);
        }
        let length = self.overlapped_result(FALSE);
        if length
            .as_ref()
            .is_err_and(|error| error.raw_os_error() == Some(ERROR_IO_INCOMPLETE as i32))
        {
            return Err(io::ErrorKind::WouldBlock.into());
        }
        self.is_io_pending = false;
        Ok(&self.buffer[..length?])
    }

    /// Returns whether no read or write is pending, or the pending operation has already succeeded.
    pub fn is_io_complete(&self) -> bool {
        !self.is_io_pending || self.overlapped_result(FALSE).is_ok()
    }

    fn overlapped_result(&self, should_wait: BOOL) -> io::Result<usize> {
        let mut length = 0;
        // SAFETY: `overlapped` belongs to the last read or write on this pipe.
        check_win32_result(unsafe {
            GetOverlappedResult(
                self.pipe.as_raw_handle(),
                self.overlapped,
                &mut length,
                should_wait,
            )
        })?;
        Ok(length as usize)
    }
}

impl Drop for OverlappedPipe {
    fn drop(&mut self) {
        if self.is_io_pending {
            // SAFETY: `overlapped` belongs to the pending read or write.
            unsafe { CancelIoEx(self.pipe.as_raw_handle(), self.overlapped) };
            let _ = self.overlapped_result(TRUE);
        }
        // SAFETY: `overlapped` came from `Box::into_raw`, and Windows has finished using it.
        drop(unsafe { Box::from_raw(self.overlapped) });
    }
}

// SAFETY: the pipe owns the `overlapped` pointer, and Windows lets any thread finish a pending read
// or write.
unsafe impl Send for OverlappedPipe {}
