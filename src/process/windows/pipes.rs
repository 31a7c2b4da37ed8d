//! Reads and writes the pipes of a child process on Windows, without blocking.

use std::io::{self, ErrorKind};
use std::process::Command;
use std::time::Duration;

use windows_sys::Win32::Foundation::{FALSE, WAIT_FAILED, WAIT_OBJECT_0};
use windows_sys::Win32::System::Threading::WaitForMultipleObjects;

use super::overlapped_pipe::OverlappedPipe;
use crate::process::Pipe;

/// The referee's ends of a child process's stdin, stdout and stderr. Each field is `None` once its
/// pipe is closed.
pub struct Pipes {
    stdin: Option<OverlappedPipe>,
    stdout: Option<OverlappedPipe>,
    stderr: Option<OverlappedPipe>,
}

impl Pipes {
    /// Creates named pipes for the stdin, stdout and stderr of `command`, and returns the referee's
    /// ends. The standard library's pipes are not used, because they do not support timeouts.
    pub(super) fn attach_to_command(command: &mut Command) -> io::Result<Pipes> {
        let (stdin, their_stdin) = OverlappedPipe::for_child_stdin()?;
        let (stdout, their_stdout) = OverlappedPipe::for_child_output()?;
        let (stderr, their_stderr) = OverlappedPipe::for_child_output()?;
        command.stdin(their_stdin).stdout(their_stdout).stderr(their_stderr);
        Ok(Pipes { stdin: Some(stdin), stdout: Some(stdout), stderr: Some(stderr) })
    }

    /// Starts writing `bytes` to the child's stdin, and returns their length. Fails with
    /// `WouldBlock` when the pipe is full, and with `BrokenPipe` when it is closed.
    pub fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let started = self.stdin.as_mut().ok_or(ErrorKind::BrokenPipe)?.start_writing(bytes);
        if started.as_ref().is_err_and(|error| error.kind() == ErrorKind::BrokenPipe) {
            self.close_stdin();
        }
        started.map(|()| bytes.len())
    }

    pub fn close_stdin(&mut self) {
        self.stdin = None;
    }

    pub fn has_consumed_stdin(&self) -> bool {
        self.stdin.as_ref().is_some_and(OverlappedPipe::is_io_complete)
    }

    pub fn is_stdout_open(&self) -> bool {
        self.stdout.is_some()
    }

    /// Appends the available output on the child's stdout to `bytes`. Returns whether any data, or
    /// the end of the file, arrived.
    pub fn read_stdout(&mut self, bytes: &mut Vec<u8>) -> io::Result<bool> {
        read_available_bytes(&mut self.stdout, bytes)
    }

    pub fn read_stderr(&mut self, bytes: &mut Vec<u8>) -> io::Result<bool> {
        read_available_bytes(&mut self.stderr, bytes)
    }

    /// Waits up to `timeout` for `pipe` or stderr to be ready. Returns whether `pipe` is ready
    /// (stdin has room, or stdout has data), and whether stderr has data.
    pub fn poll(&mut self, pipe: Pipe, timeout: Duration) -> io::Result<[bool; 2]> {
        // A read that cannot be started means that the child has closed the pipe. Such a pipe is
        // reported as ready, so that the caller reads it and finds the end of the file.
        let is_at_end = |pipe: &mut Option<OverlappedPipe>| {
            pipe.as_mut().is_some_and(|pipe| pipe.start_reading().is_err())
        };
        let is_wanted_ready = match pipe {
            Pipe::Stdin => self.stdin.as_ref().is_some_and(|stdin| !stdin.is_io_pending()),
            Pipe::Stdout => is_at_end(&mut self.stdout),
        };
        let mut ready = [is_wanted_ready, is_at_end(&mut self.stderr)];
        let wanted = if pipe == Pipe::Stdin { &self.stdin } else { &self.stdout };
        let (places, events): (Vec<usize>, Vec<_>) = [wanted, &self.stderr]
            .iter()
            .enumerate()
            .filter_map(|(place, pipe)| Some((place, pipe.as_ref()?.completion_event())))
            .unzip();
        if events.is_empty() {
            std::thread::sleep(timeout);
        } else if ready == [false; 2] {
            let milliseconds = timeout.as_micros().div_ceil(1000) as u32;
            // SAFETY: `events` holds as many handles as the count states, and all of them are open.
            let outcome = unsafe {
                WaitForMultipleObjects(events.len() as u32, events.as_ptr(), FALSE, milliseconds)
            };
            if outcome == WAIT_FAILED {
                return Err(io::Error::last_os_error());
            }
            if let Some(&place) = places.get((outcome - WAIT_OBJECT_0) as usize) {
                ready[place] = true;
            }
        }
        // `WaitForMultipleObjects` reports only the first pipe that is ready, so stderr is checked
        // separately.
        ready[1] |= self.stderr.as_ref().is_some_and(OverlappedPipe::is_io_complete);
        Ok(ready)
    }
}

fn read_available_bytes(
    pipe: &mut Option<OverlappedPipe>,
    bytes: &mut Vec<u8>,
) -> io::Result<bool> {
    let Some(open) = pipe else { return Ok(false) };
    match open.start_reading().and_then(|()| open.finish_pending_io()) {
        Ok(arrived) => bytes.extend_from_slice(arrived),
        Err(error) if error.kind() == ErrorKind::WouldBlock => return Ok(false),
        Err(error) if error.kind() == ErrorKind::BrokenPipe => *pipe = None,
        Err(error) => return Err(error),
    }
    Ok(true)
}
