//! Reads and writes the pipes of a child process on Unix, without blocking.

use std::io;
use std::os::fd::OwnedFd;
use std::time::Duration;

use rustix::buffer::spare_capacity;
use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::io::Errno;

use crate::process::Pipe;

/// The referee's ends of a child process's stdin, stdout and stderr. Each field is `None` once its
/// pipe is closed.
pub struct Pipes {
    stdin: Option<OwnedFd>,
    stdout: Option<OwnedFd>,
    stderr: Option<OwnedFd>,
    /// A copy of the child's end of the stdin pipe, for checking whether the child has read all of
    /// its input. It is kept only on systems where the referee's own (writing) end cannot report
    /// how many bytes are unread.
    stdin_reader: Option<OwnedFd>,
}

impl Pipes {
    /// Creates the pipes, and returns the referee's ends together with the child's stdin, stdout
    /// and stderr. The caller must drop the child's ends once the child has started.
    pub(super) fn new(keeps_stdin_reader: bool) -> io::Result<(Pipes, [OwnedFd; 3])> {
        let [(input, stdin), (stdout, output), (stderr, errors)] =
            [io::pipe()?, io::pipe()?, io::pipe()?];
        let stdin_reader = keeps_stdin_reader.then(|| input.try_clone()).transpose()?;
        let own: [OwnedFd; 3] = [stdin.into(), stdout.into(), stderr.into()];
        own.iter().try_for_each(|pipe| rustix::io::ioctl_fionbio(pipe, true))?;
        let [stdin, stdout, stderr] = own.map(Some);
        let pipes = Pipes { stdin, stdout, stderr, stdin_reader: stdin_reader.map(OwnedFd::from) };
        Ok((pipes, [input.into(), output.into(), errors.into()]))
    }

    /// Writes to the child's stdin, and returns how many bytes were written. Fails with
    /// `WouldBlock` when the pipe is full, and with `BrokenPipe` when it is closed.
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

    pub fn has_consumed_stdin(&self) -> bool {
        let end = self.stdin.as_ref().map(|writer| self.stdin_reader.as_ref().unwrap_or(writer));
        end.is_some_and(|stdin| rustix::io::ioctl_fionread(stdin).unwrap_or(0) == 0)
    }

    pub fn is_stdout_open(&self) -> bool {
        self.stdout.is_some()
    }

    /// Appends the available output on the child's stdout to `bytes`. Returns whether any data, or
    /// the end of the file, arrived.
    pub fn read_stdout(&mut self, bytes: &mut Vec<u8>) -> io::Result<bool> {
        read_available_bytes(&mut self.stdout, bytes, 4096)
    }

    pub fn read_stderr(&mut self, bytes: &mut Vec<u8>) -> io::Result<bool> {
        read_available_bytes(&mut self.stderr, bytes, 64 * 1024)
    }

    /// Waits up to `timeout` for `pipe` or stderr to be ready. Returns whether `pipe` is ready
    /// (stdin has room, or stdout has data), and whether stderr has data.
    pub fn poll(&mut self, pipe: Pipe, timeout: Duration) -> io::Result<[bool; 2]> {
        let wanted = match pipe {
            Pipe::Stdin => self.stdin.as_ref().map(|pipe| PollFd::new(pipe, PollFlags::OUT)),
            Pipe::Stdout => self.stdout.as_ref().map(|pipe| PollFd::new(pipe, PollFlags::IN)),
        };
        let stderr = self.stderr.as_ref().map(|pipe| PollFd::new(pipe, PollFlags::IN));
        let timeout = Timespec::try_from(timeout).map_err(io::Error::other)?;
        match (wanted, stderr) {
            (Some(wanted), Some(stderr)) => poll_ready([wanted, stderr], &timeout),
            (Some(wanted), None) => {
                poll_ready([wanted], &timeout).map(|[is_ready]| [is_ready, false])
            }
            (None, Some(stderr)) => {
                poll_ready([stderr], &timeout).map(|[is_ready]| [false, is_ready])
            }
            (None, None) => poll_ready([], &timeout).map(|[]| [false; 2]),
        }
    }
}

fn read_available_bytes(
    pipe: &mut Option<OwnedFd>,
    bytes: &mut Vec<u8>,
    room: usize,
) -> io::Result<bool> {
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

fn poll_ready<const N: usize>(
    mut pipes: [PollFd<'_>; N],
    timeout: &Timespec,
) -> io::Result<[bool; N]> {
    match poll(&mut pipes, Some(timeout)) {
        Ok(_) | Err(Errno::INTR) => Ok(pipes.map(|pipe| !pipe.revents().is_empty())),
        Err(error) => Err(error.into()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_reading_end_tells_whether_a_program_that_has_gone_read_its_input() {
        for (script, has_read) in [("exit", false), ("read -r _", true)] {
            let mut command = std::process::Command::new("/bin/sh");
            let (mut pipes, [input, ..]) = Pipes::new(true).unwrap();
            command.args(["-c", script]).stdin(input);
            pipes.write(b"request\n").unwrap();
            command.status().unwrap();
            drop(command);
            assert_eq!(pipes.has_consumed_stdin(), has_read, "{script}");
        }
    }
}
