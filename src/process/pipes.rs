//! The referee's ends of a child's pipes. Each is `None` once it is closed.

use std::io;
use std::os::fd::OwnedFd;
use std::time::Duration;

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::io::Errno;

pub(super) struct Pipes {
    pub stdin: Option<OwnedFd>,
    pub stdout: Option<OwnedFd>,
    pub stderr: Option<OwnedFd>,
}

impl Pipes {
    pub fn take_from(process: &mut std::process::Child) -> Pipes {
        Pipes {
            stdin: process.stdin.take().map(OwnedFd::from),
            stdout: process.stdout.take().map(OwnedFd::from),
            stderr: process.stderr.take().map(OwnedFd::from),
        }
    }

    pub fn stop_blocking(&self) -> io::Result<()> {
        let mut open = [&self.stdin, &self.stdout, &self.stderr].into_iter().flatten();
        Ok(open.try_for_each(|pipe| rustix::io::ioctl_fionbio(pipe, true))?)
    }

    /// Whether stdin has room or stdout has data, as `event` says, and whether stderr has data.
    pub fn poll(&self, event: PollFlags, timeout: Duration) -> io::Result<[bool; 2]> {
        let wanted = if event == PollFlags::OUT { &self.stdin } else { &self.stdout };
        let wanted = wanted.as_ref().map(|pipe| PollFd::new(pipe, event));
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

fn ready<const N: usize>(mut pipes: [PollFd<'_>; N], timeout: &Timespec) -> io::Result<[bool; N]> {
    match poll(&mut pipes, Some(timeout)) {
        Ok(_) | Err(Errno::INTR) => Ok(pipes.map(|pipe| !pipe.revents().is_empty())),
        Err(error) => Err(error.into()),
    }
}
