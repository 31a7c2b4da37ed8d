//! The referee's ends of a child's pipes. Each is `None` once it is closed.

use std::io;
use std::os::fd::OwnedFd;
use std::time::Duration;

use rustix::buffer::spare_capacity;
use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::io::Errno;

use crate::process::Pipe;

pub struct Pipes {
    stdin: Option<OwnedFd>,
    stdout: Option<OwnedFd>,
    stderr: Option<OwnedFd>,
}

impl Pipes {
    pub(super) fn take_from(process: &mut std::process::Child) -> Pipes {
        Pipes {
            stdin: process.stdin.take().map(OwnedFd::from),
            stdout: process.stdout.take().map(OwnedFd::from),
            stderr: process.stderr.take().map(OwnedFd::from),
        }
    }

    pub(super) fn stop_blocking(&self) -> io::Result<()> {
        let mut open = [&self.stdin, &self.stdout, &self.stderr].into_iter().flatten();
        Ok(open.try_for_each(|pipe| rustix::io::ioctl_fionbio(pipe, true))?)
    }

    /// Fails with `WouldBlock` when the pipe is full, and with `BrokenPipe` when it is closed.
    pub fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        match rustix::io::write(self.stdin.as_ref().ok_or(Errno::PIPE)?, bytes) {
            Err(Errno::INTR) => Ok(0),
            Err(Errno::PIPE) => {
                self.close_stdin();
                Err(Errno::PIPE.into())
            }
            written => Ok(written?),
        }
    }

    pub fn close_stdin(&mut self) {
        self.stdin = None;
    }

    pub fn has_read_all_sent(&self) -> bool {
        self.stdin.as_ref().is_some_and(|stdin| rustix::io::ioctl_fionread(stdin).unwrap_or(0) == 0)
    }

    pub fn is_stdout_open(&self) -> bool {
        self.stdout.is_some()
    }

    /// Appends what has arrived, and returns whether anything has, end of file included.
    pub fn read_stdout(&mut self, bytes: &mut Vec<u8>) -> io::Result<bool> {
        read(&mut self.stdout, bytes, 4096)
    }

    pub fn read_stderr(&mut self, bytes: &mut Vec<u8>) -> io::Result<bool> {
        read(&mut self.stderr, bytes, 64 * 1024)
    }

    /// Whether stdin has room or stdout has data, as `pipe` says, and whether stderr has data.
    pub fn poll(&mut self, pipe: Pipe, timeout: Duration) -> io::Result<[bool; 2]> {
        let wanted = match pipe {
            Pipe::Stdin => self.stdin.as_ref().map(|pipe| PollFd::new(pipe, PollFlags::OUT)),
            Pipe::Stdout => self.stdout.as_ref().map(|pipe| PollFd::new(pipe, PollFlags::IN)),
        };
        let stderr = self.stderr.as_ref().map(|pipe| PollFd::new(pipe, PollFlags::IN));
        let timeout = Timespec::try_from(timeout).map_err(io::Error::other)?;
        match (wanted, stderr) {
            (Some(wanted), Some(stderr)) => ready([wanted, stderr], &timeout),
            (Some(wanted), None) => ready([wanted], &timeout).map(|[is_ready]| [is_ready, false]),
            (None, Some(stderr)) => ready([stderr], &timeout).map(|[is_ready]| [false, is_ready]),
            (None, None) => ready([], &timeout).map(|[]| [false; 2]),
        }
    }
}

fn read(pipe: &mut Option<OwnedFd>, bytes: &mut Vec<u8>, room: usize) -> io::Result<bool> {
    let Some(open) = pipe else { return Ok(false) };
    bytes.reserve(room);
    match rustix::io::read(open, spare_capacity(bytes)) {
        Ok(0) => *pipe = None,
        Ok(_) => {}
        Err(Errno::AGAIN | Errno::INTR) => return Ok(false),
        Err(error) => return Err(error.into()),
    }
    Ok(true)
}

fn ready<const N: usize>(mut pipes: [PollFd<'_>; N], timeout: &Timespec) -> io::Result<[bool; N]> {
    match poll(&mut pipes, Some(timeout)) {
        Ok(_) | Err(Errno::INTR) => Ok(pipes.map(|pipe| !pipe.revents().is_empty())),
        Err(error) => Err(error.into()),
    }
}
