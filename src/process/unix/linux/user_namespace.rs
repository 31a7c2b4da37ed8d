//! Makes a sandbox run as another user when the referee runs as root, because the kernel's limit on
//! the number of processes does not apply to root.
//!
//! Each sandbox gets a user namespace whose root is the machine's user `nobody`. The real root is
//! mapped into the namespace as an ordinary user, so capabilities in the namespace give access to
//! root's files and to no one else's.

use std::fs::{self, File};
use std::io;
use std::os::fd::BorrowedFd;
use std::os::unix::process::CommandExt;
use std::process::{Command, Stdio};
use std::sync::LazyLock;

use rustix::fs::{Mode, OFlags};
use rustix::process::{Pid, Uid};
use rustix::thread::{LinkNameSpaceType, move_into_link_name_space, set_thread_res_uid};

use crate::process::os::orphans;

/// The `uid_map` of a sandbox's user namespace, which maps user 0 to the machine's `nobody` and
/// user 1 to the machine's root. Each line has the first id inside, the first id outside, and a
/// count.
const SANDBOX_UID_MAP: &str = "0 65534 1\n1 0 1\n";
/// A `uid_map` or `gid_map` that maps every id to itself, as outside any container.
const IDENTITY_UID_GID_MAP: &str = "0 0 4294967295";

/// Returns whether the referee runs as the machine's real root. The root of a rootless container
/// does not count, because the kernel treats it as an ordinary user.
pub fn is_running_as_host_root() -> bool {
    static IS_RUNNING_AS_HOST_ROOT: LazyLock<bool> = LazyLock::new(|| {
        let users = fs::read_to_string("/proc/self/uid_map").unwrap_or_default();
        rustix::process::getuid().is_root()
            && users.split_whitespace().eq(IDENTITY_UID_GID_MAP.split(' '))
    });
    *IS_RUNNING_AS_HOST_ROOT
}

/// Creates a user namespace for one sandbox, and returns a file that refers to it. Only a process
/// outside a namespace can map two users into it, so an idle shell keeps the namespace alive while
/// the referee writes the maps.
pub(super) fn new_namespace() -> io::Result<File> {
    let mut command = Command::new("/bin/sh");
    command.env_clear().stdin(Stdio::piped()).process_group(0);
    // SAFETY: this is one system call, which shares or unshares no memory or descriptors.
    unsafe {
        command.pre_exec(|| match libc::unshare(libc::CLONE_NEWUSER) {
            0 => Ok(()),
            _ => Err(io::Error::last_os_error()),
        })
    };
    let holder = orphans::spawn_and_register_child(&mut command)?;
    let file = |name| format!("/proc/{}/{name}", holder.id());
    let namespace = fs::write(file("uid_map"), SANDBOX_UID_MAP)
        .and_then(|()| fs::write(file("gid_map"), IDENTITY_UID_GID_MAP))
        .and_then(|()| File::open(file("ns/user")));
    orphans::kill_child_and_its_orphans(Pid::from_child(&holder));
    namespace
}

/// Moves the calling process into the user `namespace` as its root, and forbids nested user
/// namespaces. The function neither allocates nor locks, so it may be called between `fork` and
/// `exec`.
pub(super) fn enter_namespace(namespace: BorrowedFd) -> io::Result<()> {
    move_into_link_name_space(namespace, Some(LinkNameSpaceType::User))?;
    set_thread_res_uid(Uid::ROOT, Uid::ROOT, Uid::ROOT)?;
    // `max_user_namespaces` applies only inside this namespace. Setting it to 0 does for root what
    // bubblewrap's `--disable-userns` does for other users.
    let nested = c"/proc/sys/user/max_user_namespaces";
    let nested = rustix::fs::open(nested, OFlags::WRONLY | OFlags::CLOEXEC, Mode::empty())?;
    rustix::io::write(nested, b"0")?;
    Ok(())
}
