//! Sets up the parts of a sandbox that bubblewrap reads from pipes or has no options for: the user
//! account, and the limits on processes, CPU cores and file sizes.

use std::fs::File;
use std::io::{self, BufReader, PipeReader, PipeWriter, Write};
use std::os::fd::{AsRawFd, BorrowedFd, RawFd};
use std::os::unix::process::CommandExt;
use std::process::Command;

use rustix::fs::{Mode, OFlags};
use rustix::io::{Errno, FdFlags, fcntl_setfd};
use rustix::process::{Pid, Resource, Rlimit, getgid, getrlimit, getuid, prlimit, setrlimit};
use serde::Deserialize;

use super::{filter, inspect, pin_to, stand_in};
use crate::process::sandbox::limits::{BUILD_BYTES, HOME, MOST_TASKS, USER_NAME};
use crate::process::{Launch, machine};

/// The pipes and settings that are needed while one bubblewrap sandbox is being started.
pub struct SandboxSetup {
    for_bubblewrap: Handed,
    /// The pipe on which bubblewrap reports the id of the sandbox's first process (`--info-fd`).
    report: PipeReader,
    /// The pipe on which the referee tells bubblewrap to start the sandboxed program
    /// (`--block-fd`).
    go_ahead: PipeWriter,
    /// The user namespace to start bubblewrap in, if the referee runs as root.
    namespace: Option<File>,
    is_build: bool,
}

/// The ends of the setup pipes that the bubblewrap process inherits.
struct Handed {
    filter: PipeReader,
    passwd: PipeReader,
    group: PipeReader,
    report: PipeWriter,
    go_ahead: PipeReader,
}

/// The JSON that bubblewrap writes to `--info-fd` once it has created the sandbox.
#[derive(Deserialize)]
struct Report {
    #[serde(rename = "child-pid")]
    first_process: i32,
}

impl SandboxSetup {
    pub fn new(launch: &Launch) -> io::Result<SandboxSetup> {
        let namespace = stand_in::is_host_root().then(stand_in::new_namespace).transpose();
        // When no more namespaces are allowed, the kernel's error is "No space left on device". The
        // error is replaced so that it is not mistaken for a full disk.
        let namespace = namespace.map_err(|error| match error.kind() {
            io::ErrorKind::StorageFull => io::Error::other("no user namespace can be made"),
            _ => error,
        })?;
        let filter = pipe_holding(filter::ignoring_set_affinity())?;
        // The sandbox keeps the referee's user and group ids, so its `/etc/passwd` and `/etc/group`
        // name those ids.
        let (user, group) = (getuid().as_raw(), getgid().as_raw());
        let passwd = pipe_holding(format!("{USER_NAME}:x:{user}:{group}::{HOME}:/bin/sh\n"))?;
        let group = pipe_holding(format!("{USER_NAME}:x:{group}:\n"))?;
        let (report, report_writer) = io::pipe()?;
        let (go_ahead_reader, go_ahead) = io::pipe()?;
        Ok(SandboxSetup {
            for_bubblewrap: Handed {
                filter,
                passwd,
                group,
                report: report_writer,
                go_ahead: go_ahead_reader,
            },
            report,
            go_ahead,
            namespace,
            is_build: launch.writable.is_some(),
        })
    }

    /// Adds bubblewrap's first arguments to `command`, and makes the new process set its limits
    /// before `exec`. Spawn the command before calling [`SandboxSetup::limit_tasks_and_start`].
    pub fn prepare(&self, command: &mut Command) {
        let handed = [
            ("--seccomp", self.for_bubblewrap.filter.as_raw_fd(), None),
            ("--file", self.for_bubblewrap.passwd.as_raw_fd(), Some("/etc/passwd")),
            ("--file", self.for_bubblewrap.group.as_raw_fd(), Some("/etc/group")),
            ("--info-fd", self.for_bubblewrap.report.as_raw_fd(), None),
            ("--block-fd", self.for_bubblewrap.go_ahead.as_raw_fd(), None),
        ];
        command.env_clear();
        for (flag, descriptor, place) in handed {
            command.arg(flag).arg(descriptor.to_string()).args(place);
        }
        let namespace = self.namespace.as_ref().map(File::as_raw_fd);
        let cores = machine::share_of_this_worker();
        let is_build = self.is_build;
        // SAFETY: `self` keeps the descriptors open until the command has been spawned.
        let borrow = |descriptor: RawFd| unsafe { BorrowedFd::borrow_raw(descriptor) };
        let prepare = move || {
            withhold_descriptors();
            for (_, descriptor, _) in handed {
                fcntl_setfd(borrow(descriptor), FdFlags::empty())?;
            }
            if !cores.is_empty() {
                pin_to(&cores)?;
            }
            if is_build {
                setrlimit(Resource::Fsize, at_most(Resource::Fsize, BUILD_BYTES))?;
            }
            leave_terminal()?;
            namespace.map(borrow).map_or(Ok(()), stand_in::enter)
        };
        // SAFETY: `prepare` only makes system calls; it neither allocates nor locks.
        unsafe { command.pre_exec(prepare) };
    }

    /// Limits the number of processes in the new sandbox, and then lets the sandboxed program
    /// start. If the limit were set any earlier, it would count the user's processes outside the
    /// sandbox too.
    pub fn limit_tasks_and_start(mut self) -> io::Result<()> {
        drop(self.for_bubblewrap);
        let mut report = serde_json::Deserializer::from_reader(BufReader::new(self.report));
        // A bubblewrap that has failed says why on stderr, where the caller will find it.
        let Ok(Report { first_process }) = Report::deserialize(&mut report) else { return Ok(()) };
        // The report is read to its end, because bubblewrap would die of a broken pipe if it could
        // not write the rest.
        let _ = report.end();
        if let Some(pid) = Pid::from_raw(first_process).filter(|_| can_limit_tasks()) {
            match prlimit(Some(pid), Resource::Nproc, at_most(Resource::Nproc, MOST_TASKS)) {
                Ok(_) | Err(Errno::SRCH) => {}
                Err(error) => return Err(error.into()),
            }
        }
        let _ = self.go_ahead.write(b"\n");
        Ok(())
    }
}

/// Returns a pipe from which `content` can be read. The content must fit in the pipe's buffer.
fn pipe_holding(content: impl AsRef<[u8]>) -> io::Result<PipeReader> {
    let (reader, mut writer) = io::pipe()?;
    writer.write_all(content.as_ref())?;
    Ok(reader)
}

/// Returns whether the kernel can limit the number of processes in one sandbox. The limit needs a
/// separate count for each user namespace, which Linux 5.14 added.
pub fn can_limit_tasks() -> bool {
    inspect::is_kernel_at_least([5, 14])
}

/// Returns a limit on `resource` of `most`, or of the user's current limit if that is lower. The
/// hard limit is set too, so that the program cannot raise it again.
fn at_most(resource: Resource, most: u64) -> Rlimit {
    let limit = Some(getrlimit(resource).current.map_or(most, |current| current.min(most)));
    Rlimit { current: limit, maximum: limit }
}

/// Marks every file descriptor above stderr as close-on-exec, so that files that the referee
/// inherited do not leak into the sandbox. The call does nothing before Linux 5.11.
fn withhold_descriptors() {
    // SAFETY: the system call only marks descriptors to be closed by `exec`.
    unsafe { libc::syscall(libc::SYS_close_range, 3, u32::MAX, libc::CLOSE_RANGE_CLOEXEC) };
}

/// Detaches the calling process from its controlling terminal, without leaving its session.
fn leave_terminal() -> io::Result<()> {
    let flags = OFlags::RDONLY | OFlags::NONBLOCK | OFlags::CLOEXEC;
    let terminal = match rustix::fs::open(c"/dev/tty", flags, Mode::empty()) {
        Err(Errno::NXIO | Errno::NOENT) => return Ok(()),
        opened => opened?,
    };
    // SAFETY: the descriptor is open, and this request takes no argument.
    match unsafe { libc::ioctl(terminal.as_raw_fd(), libc::TIOCNOTTY as _) } {
        0 => Ok(()),
        _ => Err(io::Error::last_os_error()),
    }
}
