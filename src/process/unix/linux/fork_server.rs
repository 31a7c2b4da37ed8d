//! Starts a Python function bot quickly, by forking a server process that has already imported the
//! bot's libraries.
//!
//! The server's code is `bots/drivers/function_server.py`. A forked process becomes the referee's
//! own child, and is then paused, measured and killed like any other bot. Whenever a server cannot
//! be used, the caller starts a new process instead, and that process reports any error.

use std::io;
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::os::unix::process::CommandExt;
use std::process::{Command, Stdio};
use std::sync::Mutex;
use std::time::{Duration, Instant};

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::io::retry_on_intr;
use rustix::net::{AddressFamily, SocketFlags, SocketType, socketpair};
use rustix::process::Pid;
use serde::Deserialize;
use serde_json::{Value, json};

use super::seccomp_listener::{self, SeccompListener};
use super::{allowed_cores, cleanup_process, filter};
use crate::base::sync::lock_ignoring_poison;
use crate::process::os::orphans;
use crate::process::signals::CancelToken;
use crate::process::{ForkServerCommand, LaunchSpec};

/// The most fork servers that are kept running. There is a limit because each server holds its
/// libraries in memory.
const MAX_SERVERS: usize = 4;
const POLL_INTERVAL: Timespec = Timespec { tv_sec: 0, tv_nsec: 20_000_000 };

/// The fork servers that are running, from the least to the most recently used.
static SERVERS: Mutex<Vec<ForkServer>> = Mutex::new(Vec::new());
/// The commands whose fork server failed to answer. No server is started for these commands again.
static FAILED_FORK_SERVER_COMMANDS: Mutex<Vec<ForkServerCommand>> = Mutex::new(Vec::new());

/// A running fork server: a Python process that has imported a bot's libraries, and forks on
/// request. Dropping the value kills the server.
struct ForkServer {
    command: ForkServerCommand,
    /// The number of CPU cores that the server may use. A library sizes its thread pool by this
    /// number when it is imported, so a server is reused only for bots with the same number.
    cores: usize,
    pid: Pid,
    socket: OwnedFd,
}

/// A fork server's answer to a request from the referee.
#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum ForkServerReply {
    /// The server has imported the libraries that the bot imports, and can fork a process for the
    /// bot.
    Ready,
    /// The server cannot be used for this bot, because it has imported other libraries, or imported
    /// them under other environment variables.
    OtherImports,
    /// The bot must start as a new process, because a forked process would behave differently.
    CannotFork,
    /// The server has forked a process with this process id.
    Forked(i32),
}

/// Has a fork server fork the program of `launch`, with `ends` as its stdin, stdout and stderr.
/// Returns the new process's id, or `None` if no fork server can be used.
pub fn fork(
    launch: &LaunchSpec,
    ends: &[OwnedFd; 3],
    seccomp_listener: Option<&SeccompListener>,
    cancel_token: &CancelToken,
) -> Option<Pid> {
    let command = launch.fork_server.as_ref()?;
    let mut servers = lock_ignoring_poison(&SERVERS);
    if lock_ignoring_poison(&FAILED_FORK_SERVER_COMMANDS).contains(command) {
        return None;
    }
    let cores = allowed_cores();
    let bot = json!({ "words": launch.argv[command.argv.len()..], "dir": launch.dir });
    let mut untried = servers.len();
    let (server, is_ready) = loop {
        let is_fitting = |it: &ForkServer| it.command == *command && it.cores == cores.len();
        let place = servers[..untried].iter().rposition(is_fitting);
        let server = match place {
            Some(place) => servers.remove(place),
            None => ForkServer::start(command, launch, cores.len()).ok()?,
        };
        match (server.send_and_await_reply(&bot, &[], cancel_token), place) {
            (Some(ForkServerReply::Ready), _) => break (server, true),
            (Some(ForkServerReply::CannotFork), _) => break (server, false),
            (Some(ForkServerReply::OtherImports), Some(place)) => {
                servers.insert(place, server);
                untried = place;
            }
            // The run was cancelled, which does not show that the fork server is faulty, so the
            // command is not added to `FAILED_FORK_SERVER_COMMANDS`.
            _ if cancel_token.ensure_not_cancelled().is_err() => return None,
            // A fork server that was already running did not answer, and has probably died. Its
            // command worked before, so the loop tries another server instead of marking the
            // command as failed.
            (None, Some(place)) => untried = place,
            _ => {
                lock_ignoring_poison(&FAILED_FORK_SERVER_COMMANDS).push(command.clone());
                return None;
            }
        }
    };
    let child = is_ready.then(|| server.fork(launch, &cores, ends, seccomp_listener)).flatten();
    if child.is_some() || !is_ready {
        servers.push(server);
    }
    if servers.len() > MAX_SERVERS {
        servers.remove(0);
    }
    child
}

/// Kills all fork servers. Call this function before the referee exits.
pub fn kill_fork_servers() {
    lock_ignoring_poison(&SERVERS).clear();
}

impl ForkServer {
    fn start(
        command: &ForkServerCommand,
        launch: &LaunchSpec,
        cores: usize,
    ) -> io::Result<ForkServer> {
        let (socket, theirs) =
            socketpair(AddressFamily::UNIX, SocketType::SEQPACKET, SocketFlags::CLOEXEC, None)?;
        let mut python = Command::new(&command.argv[0]);
        python.args(&command.argv[1..]).arg("--fork-server");
        python.envs(&command.env).current_dir(&launch.dir).process_group(0);
        // The server's stdout and stderr are pipes, as a bot's are. Python configures `sys.stdout`
        // once at start-up, according to the kind of file, and each forked bot inherits that
        // configuration.
        python.stdin(theirs).stdout(Stdio::piped()).stderr(Stdio::piped());
        // A server must outlive the thread that starts it, so it cannot use `die_with_parent`.
        // After a `kill -9` of the referee, only the cleanup process kills the server.
        let mark = || {
            cleanup_process::mark_this_process_for_cleanup();
            Ok(())
        };
        // SAFETY: `mark` only makes system calls; it neither allocates nor locks.
        let pid =
            Pid::from_child(&orphans::spawn_and_register_child(unsafe { python.pre_exec(mark) })?);
        Ok(ForkServer { command: command.clone(), cores, pid, socket })
    }

    /// Tells the server to fork a process for the bot that it was last asked about, and returns the
    /// new process's id.
    fn fork(
        &self,
        launch: &LaunchSpec,
        cores: &[usize],
        ends: &[OwnedFd; 3],
        seccomp_listener: Option<&SeccompListener>,
    ) -> Option<Pid> {
        let seccomp = seccomp_listener.map(|it| {
            let code = hex::encode(filter::encode_bpf_program(it.filter.iter().copied()));
            json!({ "call": libc::SYS_seccomp, "flags": seccomp_listener::SECCOMP_FLAGS_TO_TRY, "code": code })
        });
        let order = json!({ "env": launch.env, "cores": cores, "seccomp": seccomp });
        let descriptors =
            ends.iter().map(AsFd::as_fd).chain(seccomp_listener.map(|it| it.socket.as_fd()));
        let descriptors = Vec::from_iter(descriptors);
        orphans::fork_and_register_child(|| {
            match self.send_and_await_reply(&order, &descriptors, &CancelToken::default())? {
                ForkServerReply::Forked(pid) => Pid::from_raw(pid),
                ForkServerReply::Ready
                | ForkServerReply::OtherImports
                | ForkServerReply::CannotFork => None,
            }
        })
    }

    /// Sends `message` and `descriptors` to the fork server, and returns its answer. Returns `None`
    /// if the server has exited or takes too long, or if the run is cancelled.
    fn send_and_await_reply(
        &self,
        message: &Value,
        descriptors: &[BorrowedFd],
        cancel_token: &CancelToken,
    ) -> Option<ForkServerReply> {
        seccomp_listener::send_with_descriptors(
            self.socket.as_fd(),
            message.to_string().as_bytes(),
            descriptors,
        )
        .ok()?;
        let deadline = Instant::now() + self.command.import_timeout.max(Duration::from_secs(1));
        let mut socket = [PollFd::new(&self.socket, PollFlags::IN)];
        while retry_on_intr(|| poll(&mut socket, Some(&POLL_INTERVAL))).ok()? == 0 {
            if cancel_token.ensure_not_cancelled().is_err() || Instant::now() > deadline {
                return None;
            }
        }
        let mut answer = [0; 64];
        let length = rustix::io::read(&self.socket, &mut answer).ok()?;
        serde_json::from_slice(&answer[..length]).ok()
    }
}

impl Drop for ForkServer {
    fn drop(&mut self) {
        orphans::kill_child_and_its_orphans(self.pid);
    }
}
