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

use super::{filter, pin_to_cores, procfs, user_namespace};
use crate::process::sandbox::limits::{
    MAX_BYTES_ADDED_BY_BUILD, MAX_PROCESSES_AND_THREADS, SANDBOX_HOME_FOLDER, SANDBOX_USER_NAME,
};
use crate::process::{LaunchSpec, machine};

/// The pipes and settings that are needed while one bubblewrap sandbox is being started.
pub struct SandboxSetup {
    for_bubblewrap: InheritedPipes,
    /// The pipe on which bubblewrap reports the id of the sandbox's first process (`--info-fd`).
    info_pipe: PipeReader,
    /// The pipe on which the referee tells bubblewrap to start the sandboxed program
    /// (`--block-fd`).
    start_pipe: PipeWriter,
    /// The user namespace to start bubblewrap in, if the referee runs as root.
    namespace: Option<File>,
    is_build: bool,
}

/// The ends of the setup pipes that the bubblewrap process inherits.
struct InheritedPipes {
    filter: PipeReader,
    passwd: PipeReader,
    group: PipeReader,
    info_pipe: PipeWriter,
    start_pipe: PipeReader,
}

/// The JSON that bubblewrap writes to `--info-fd` once it has created the sandbox.
#[derive(Deserialize)]
struct BubblewrapInfo {
    #[serde(rename = "child-pid")]
    first_process: i32,
}

impl SandboxSetup {
    pub fn new(launch: &LaunchSpec) -> io::Result<SandboxSetup> {
        let namespace = user_namespace::is_running_as_host_root()
            .then(user_namespace::new_namespace)
            .transpose();
        // When no more namespaces are allowed, the kernel's error is "No space left on device". The
        // error is replaced so that it is not mistaken for a full disk.
        let namespace = namespace.map_err(|error| match error.kind() {
            io::ErrorKind::StorageFull => io::Error::other(
                "the sandbox needs a user namespace, and Linux allows no more of them. Ask the \
                 administrator to raise user.max_user_namespaces",
            ),
            _ => error,
        })?;
        let filter = pipe_with_content(filter::filter_ignoring_affinity_changes())?;
        // The sandbox keeps the referee's user and group ids, so its `/etc/passwd` and `/etc/group`
        // name those ids.
        let (user, group) = (getuid().as_raw(), getgid().as_raw());
        let passwd = pipe_with_content(format!(
            "{SANDBOX_USER_NAME}:x:{user}:{group}::{SANDBOX_HOME_FOLDER}:/bin/sh\n"
        ))?;
        let group = pipe_with_content(format!("{SANDBOX_USER_NAME}:x:{group}:\n"))?;
        let (report, report_writer) = io::pipe()?;
        let (go_ahead_reader, go_ahead) = io::pipe()?;
        Ok(SandboxSetup {
            for_bubblewrap: InheritedPipes {
                filter,
                passwd,
                group,
                info_pipe: report_writer,
                start_pipe: go_ahead_reader,
            },
            info_pipe: report,
            start_pipe: go_ahead,
            namespace,
            is_build: launch.writable_folder.is_some(),
        })
    }

    /// Adds bubblewrap's first arguments to `command`, and makes the new process set its limits
    /// before `exec`. Spawn the command before calling
    /// [`SandboxSetup::limit_processes_and_start_program`].
    pub fn configure_command(&self, command: &mut Command) {
        let handed = [
            ("--seccomp", self.for_bubblewrap.filter.as_raw_fd(), None),
            ("--file", self.for_bubblewrap.passwd.as_raw_fd(), Some("/etc/passwd")),
            ("--file", self.for_bubblewrap.group.as_raw_fd(), Some("/etc/group")),
            ("--info-fd", self.for_bubblewrap.info_pipe.as_raw_fd(), None),
            ("--block-fd", self.for_bubblewrap.start_pipe.as_raw_fd(), None),
        ];
        command.env_clear();
        for (flag, descriptor, place) in handed {
            command.arg(flag).arg(descriptor.to_string()).args(place);
        }
        let namespace = self.namespace.as_ref().map(File::as_raw_fd);
        let cores = machine::cores_of_this_worker();
        let is_build = self.is_build;
        // SAFETY: `self` keeps the descriptors open until the command has been spawned.
        let borrow = |descriptor: RawFd| unsafe { BorrowedFd::borrow_raw(descriptor) };
        let prepare = move || {
            mark_all_close_on_exec();
            for (_, descriptor, _) in handed {
                fcntl_setfd(borrow(descriptor), FdFlags::empty())?;
            }
            if !cores.is_empty() {
                pin_to_cores(&cores)?;
            }
            if is_build {
                setrlimit(
                    Resource::Fsize,
                    capped_rlimit(Resource::Fsize, MAX_BYTES_ADDED_BY_BUILD),
                )?;
            }
            detach_from_terminal()?;
            namespace.map(borrow).map_or(Ok(()), user_namespace::enter_namespace)
        };
        // SAFETY: `prepare` only makes system calls; it neither allocates nor locks.
        unsafe { command.pre_exec(prepare) };
    }

    /// Limits the number of processes in the new sandbox, and then lets the sandboxed program
    /// start. If the limit were set any earlier, it would count the user's processes outside the
    /// sandbox too.
    pub fn limit_processes_and_start_program(mut self) -> io::Result<()> {
        drop(self.for_bubblewrap);
        let mut report = serde_json::Deserializer::from_reader(BufReader::new(self.info_pipe));
        // If bubblewrap failed before it reported the sandbox's process id, there is nothing to
        // limit. No error is returned here, because the caller will find the real reason on
        // bubblewrap's stderr.
        let Ok(BubblewrapInfo { first_process }) = BubblewrapInfo::deserialize(&mut report) else {
            return Ok(());
        };
        // The report is read to its end, because bubblewrap would die of a broken pipe if it could
        // not write the rest.
        let _ = report.end();
        if let Some(pid) = Pid::from_raw(first_process).filter(|_| can_limit_process_count()) {
            match prlimit(
                Some(pid),
                Resource::Nproc,
                capped_rlimit(Resource::Nproc, MAX_PROCESSES_AND_THREADS),
            ) {
                Ok(_) | Err(Errno::SRCH) => {}
                Err(error) => return Err(error.into()),
            }
        }
        let _ = self.start_pipe.write(b"\n");
        Ok(())
    }
}

/// Returns a pipe from which `content` can be read. The content must fit in the pipe's buffer.
fn pipe_with_content(content: impl AsRef<[u8]>) -> io::Result<PipeReader> {
    let (reader, mut writer) = io::pipe()?;
    writer.write_all(content.as_ref())?;
    Ok(reader)
}

/// Returns whether the kernel can limit the number of processes in one sandbox. The limit needs a
/// separate count for each user namespace, which Linux 5.14 added.
pub fn can_limit_process_count() -> bool {
    procfs::is_kernel_at_least([5, 14])
}

/// Returns a limit on `resource` of `most`, or of the user's current limit if that is lower. The
/// hard limit is set too, so that the program cannot raise it again.
fn capped_rlimit(resource: Resource, most: u64) -> Rlimit {
    let limit = Some(getrlimit(resource).current.map_or(most, |current| current.min(most)));
    Rlimit { current: limit, maximum: limit }
}

/// Marks every file descriptor above stderr as close-on-exec, so that files that the referee
/// inherited do not leak into the sandbox. The call does nothing before Linux 5.11.
fn mark_all_close_on_exec() {
    // SAFETY: the system call only marks descriptors to be closed by `exec`.
    unsafe { libc::syscall(libc::SYS_close_range, 3, u32::MAX, libc::CLOSE_RANGE_CLOEXEC) };
}

/// Detaches the calling process from its controlling terminal, without leaving its session.
fn detach_from_terminal() -> io::Result<()> {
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
