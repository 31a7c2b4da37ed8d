//! Observes which files a process and its descendants use, with a seccomp listener (user
//! notification).
//!
//! The kernel blocks each system call that takes a file path. A thread of the referee reports the
//! path to the observer, and then lets the call continue. The listener is not a security measure:
//! only the sandbox keeps a bot away from a file.

use std::io::{self, IoSlice, IoSliceMut};
use std::mem::MaybeUninit;
use std::net::Shutdown;
use std::os::fd::{AsFd, AsRawFd, BorrowedFd, FromRawFd, OwnedFd};
use std::os::unix::net::UnixStream;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::Command;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU32};
use std::sync::{Arc, LazyLock};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use libc::sock_filter;
use rustix::event::{PollFd, PollFlags, poll};
use rustix::fs::Mode;
use rustix::io::retry_on_intr;
use rustix::net::{
    RecvAncillaryBuffer, RecvAncillaryMessage, RecvFlags, SendAncillaryBuffer,
    SendAncillaryMessage, SendFlags, recvmsg, sendmsg,
};

use super::{file_calls, procfs};
use crate::process::cpu_meter::{CpuSample, ThreadCpuCounters};
use crate::process::observer::{FileAccessKind, FileObserver};

const FD_PASSING_BUFFER_BYTES: usize = rustix::cmsg_space!(ScmRights(4));

/// The seccomp flags that install a filter with a listener. Without `SPEC_ALLOW`, older kernels
/// would slow the bot down with their defences against speculative execution attacks.
const LISTENER_FLAGS: libc::c_ulong =
    libc::SECCOMP_FILTER_FLAG_NEW_LISTENER | libc::SECCOMP_FILTER_FLAG_SPEC_ALLOW;
/// The sets of flags to try, in order, when installing the seccomp filter. The first set needs
/// Linux 5.19, and keeps signals from interrupting a system call that the referee is examining.
pub(super) const SECCOMP_FLAGS_TO_TRY: [libc::c_ulong; 2] =
    [LISTENER_FLAGS | libc::SECCOMP_FILTER_FLAG_WAIT_KILLABLE_RECV, LISTENER_FLAGS];

/// Returns whether seccomp can report the files that a program in any language opens. Some
/// containers and WSL set-ups forbid seccomp listeners.
pub fn is_file_tracing_supported() -> bool {
    static IS_LISTENER_SUPPORTED: LazyLock<bool> = LazyLock::new(|| {
        let scope = std::fs::read_to_string("/proc/sys/kernel/yama/ptrace_scope");
        let may_read_children = scope.map_or(true, |scope| ["0", "1"].contains(&scope.trim()));
        // Support for seccomp listeners is tested by installing a filter that allows every system
        // call. A filter can never be removed from a thread, so the test runs on a throwaway
        // thread.
        let can_install =
            || install_filter(&[super::filter::bpf_return(libc::SECCOMP_RET_ALLOW)]).is_ok();
        file_calls::NATIVE_AUDIT_ARCH.is_some()
            && procfs::is_kernel_at_least([5, 5])
            && may_read_children
            && thread::Builder::new().spawn(can_install).is_ok_and(|it| it.join().unwrap_or(false))
    });
    *IS_LISTENER_SUPPORTED
}

/// A thread that listens for the seccomp notifications of one child process, and reports the files
/// that the child uses. Dropping the value ends the thread.
pub struct SeccompListener {
    /// The socket through which the child sends the descriptor of its seccomp listener to the
    /// referee.
    pub(super) socket: UnixStream,
    pub(super) filter: Vec<sock_filter>,
    state: Arc<ListenerThreadState>,
    thread: Option<JoinHandle<()>>,
}

/// The state that the seccomp listener's thread shares with the thread that owns the child process.
#[derive(Default)]
struct ListenerThreadState {
    /// The kernel's id of the listener's thread.
    id: AtomicU32,
    /// Whether the child is blocked in a system call that the listener's thread is examining.
    is_blocking_a_syscall: AtomicBool,
}

impl SeccompListener {
    /// Starts the listener's thread, which waits until a child process has installed the seccomp
    /// filter, and then reports the child's file use to `observer`.
    pub fn start(observer: Arc<dyn FileObserver>) -> io::Result<SeccompListener> {
        let filter =
            file_calls::build_path_syscall_filter(observer.observes_file_existence_checks());
        let (socket, threads_end) = UnixStream::pair()?;
        let state = Arc::new(ListenerThreadState::default());
        let shared = state.clone();
        let thread = thread::Builder::new().spawn(move || {
            shared.id.store(rustix::thread::gettid().as_raw_nonzero().get() as u32, Relaxed);
            if let Some(listener) = receive_descriptor(&threads_end) {
                handle_notifications(&listener, &threads_end, &*observer, &shared);
            }
        })?;
        Ok(SeccompListener { socket, filter, state, thread: Some(thread) })
    }

    /// Makes the process that `command` spawns install the seccomp filter just before its `exec`.
    pub fn attach_to(&self, command: &mut Command) {
        let (descriptor, filter) = (self.socket.as_raw_fd(), self.filter.clone());
        // SAFETY: the socket is open until the command has been spawned. The closure only makes
        // system calls; it neither allocates nor locks.
        unsafe {
            let socket = BorrowedFd::borrow_raw(descriptor);
            command.pre_exec(move || {
                send_with_descriptors(socket, b".", &[install_filter(&filter)?.as_fd()])
            })
        };
    }

    pub fn is_blocking_a_syscall(&self) -> bool {
        self.state.is_blocking_a_syscall.load(Relaxed)
    }

    /// Adds the time that the referee has spent examining the bot's system calls to the bot's CPU
    /// sample, so that the bot is not charged for it. To do so, the listener's thread is recorded
    /// as if it were a thread of the bot that spent all of its time waiting for a CPU core.
    pub fn add_overhead_to_cpu_sample(&self, activity: &mut CpuSample) {
        let id = self.state.id.load(Relaxed);
        let own = procfs::referee_thread_cpu_counters(id).unwrap_or_default();
        let waiting = ThreadCpuCounters {
            running: Duration::ZERO,
            queued: own.running + own.queued,
            is_runnable: own.is_runnable || self.is_blocking_a_syscall(),
        };
        activity.threads.insert(id, waiting);
    }
}

impl Drop for SeccompListener {
    fn drop(&mut self) {
        let _ = self.socket.shutdown(Shutdown::Both);
        self.thread.take().into_iter().for_each(|thread| _ = thread.join());
    }
}

/// Installs the seccomp `filter` for the calling thread and its future children, and returns the
/// descriptor on which notifications arrive.
fn install_filter(filter: &[sock_filter]) -> io::Result<OwnedFd> {
    let program = libc::sock_fprog { len: filter.len() as u16, filter: filter.as_ptr().cast_mut() };
    let attempt = |flags: libc::c_ulong| {
        // SAFETY: `program` outlives the call, whose result is a new descriptor or -1.
        unsafe {
            match libc::syscall(libc::SYS_seccomp, libc::SECCOMP_SET_MODE_FILTER, flags, &program) {
                -1 => Err(io::Error::last_os_error()),
                listener => Ok(OwnedFd::from_raw_fd(listener as i32)),
            }
        }
    };
    rustix::thread::set_no_new_privs(true)?;
    attempt(SECCOMP_FLAGS_TO_TRY[0]).or_else(|_| attempt(SECCOMP_FLAGS_TO_TRY[1]))
}

/// Sends `message` over a Unix socket, with up to four file descriptors attached. The function
/// neither allocates nor locks, so it may be called between `fork` and `exec`.
pub(super) fn send_with_descriptors(
    socket: BorrowedFd,
    message: &[u8],
    descriptors: &[BorrowedFd],
) -> io::Result<()> {
    let mut room = [MaybeUninit::uninit(); FD_PASSING_BUFFER_BYTES];
    let mut control = SendAncillaryBuffer::new(&mut room);
    control.push(SendAncillaryMessage::ScmRights(descriptors));
    Ok(sendmsg(socket, &[IoSlice::new(message)], &mut control, SendFlags::NOSIGNAL).map(drop)?)
}

fn receive_descriptor(socket: &UnixStream) -> Option<OwnedFd> {
    let mut room = [MaybeUninit::uninit(); FD_PASSING_BUFFER_BYTES];
    let mut control = RecvAncillaryBuffer::new(&mut room);
    let flags = RecvFlags::CMSG_CLOEXEC;
    retry_on_intr(|| recvmsg(socket, &mut [IoSliceMut::new(&mut [0])], &mut control, flags))
        .ok()?;
    match control.drain().next()? {
        RecvAncillaryMessage::ScmRights(mut descriptors) => descriptors.next(),
        _ => None,
    }
}

/// Reports each system call that arrives on `listener` to `observer`, and then lets the call
/// continue. Returns when the last observed process has ended, or when the socket `stop` is shut
/// down.
fn handle_notifications(
    listener: &OwnedFd,
    stop: &UnixStream,
    observer: &dyn FileObserver,
    state: &ListenerThreadState,
) {
    loop {
        let mut ends = [PollFd::new(listener, PollFlags::IN), PollFd::new(stop, PollFlags::IN)];
        let polled = retry_on_intr(|| poll(&mut ends, None));
        if polled.is_err()
            || !ends[1].revents().is_empty()
            || ends[0].revents().contains(PollFlags::HUP)
        {
            return;
        }
        // SAFETY: all zeroes is a valid notification, which the kernel fills in.
        let mut call: libc::seccomp_notif = unsafe { std::mem::zeroed() };
        // SAFETY: the ioctl is given the structure that it expects. It fails if the process that
        // made the system call has died.
        if unsafe { libc::ioctl(listener.as_raw_fd(), libc::SECCOMP_IOCTL_NOTIF_RECV, &mut call) }
            != 0
        {
            continue;
        }
        state.is_blocking_a_syscall.store(true, Relaxed);
        report_syscall_paths(&call, observer);
        state.is_blocking_a_syscall.store(false, Relaxed);
        let flags = libc::SECCOMP_USER_NOTIF_FLAG_CONTINUE as u32;
        let mut answer = libc::seccomp_notif_resp { id: call.id, val: 0, error: 0, flags };
        // SAFETY: the ioctl is given the structure that it expects.
        unsafe { libc::ioctl(listener.as_raw_fd(), libc::SECCOMP_IOCTL_NOTIF_SEND, &mut answer) };
    }
}

/// Tells `observer` which paths an intercepted system call uses.
fn report_syscall_paths(call: &libc::seccomp_notif, observer: &dyn FileObserver) {
    match file_calls::read_syscall_paths(call) {
        Ok(paths) => {
            for (path, how) in paths {
                if how == FileAccessKind::Run && is_privileged_program(&path) {
                    observer.record_privileged_program_launch();
                }
                observer.record_file_access(&path, how);
            }
        }
        Err(error) if error.kind() == io::ErrorKind::PermissionDenied => {
            observer.record_file_tracing_failure()
        }
        // Other errors are ignored. They mean that the process has died, or that its system call is
        // about to fail too.
        Err(_) => {}
    }
}

/// Returns whether `program` gains privileges when it is run, as `sudo` does through its setuid
/// bit. Such a program cannot gain them under a seccomp filter.
fn is_privileged_program(program: &Path) -> bool {
    let is_set_id = |mode| Mode::from_raw_mode(mode).intersects(Mode::SUID | Mode::SGID);
    rustix::fs::stat(program).is_ok_and(|about| is_set_id(about.st_mode))
        || rustix::fs::getxattr(program, "security.capability", &mut [0_u8; 64]).is_ok()
}
