//! Runs root's sandboxes as another user, because no limit on processes binds root.
//!
//! Each gets a user namespace whose root is the machine's `nobody`. The real root is a user in it
//! too, so rights over the namespace's files reach root's files, and no one else's.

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

/// Lines of: first id inside, first id outside, count.
const USERS: &str = "0 65534 1\n1 0 1\n";
const EVERYONE: &str = "0 0 4294967295";

/// The root of a rootless container is an ordinary user to the kernel.
pub fn is_host_root() -> bool {
    static IS_HOST_ROOT: LazyLock<bool> = LazyLock::new(|| {
        let users = fs::read_to_string("/proc/self/uid_map").unwrap_or_default();
        rustix::process::getuid().is_root() && users.split_whitespace().eq(EVERYONE.split(' '))
    });
    *IS_HOST_ROOT
}

/// Two users can be mapped only from outside, so an idle shell holds the namespace meanwhile.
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
    let holder = orphans::spawn_known(&mut command)?;
    let file = |name| format!("/proc/{}/{name}", holder.id());
    let namespace = fs::write(file("uid_map"), USERS)
        .and_then(|()| fs::write(file("gid_map"), EVERYONE))
        .and_then(|()| File::open(file("ns/user")));
    orphans::end(Pid::from_child(&holder));
    namespace
}

/// Neither allocates nor locks, so it may be called between `fork` and `exec`.
pub(super) fn enter(namespace: BorrowedFd) -> io::Result<()> {
    move_into_link_name_space(namespace, Some(LinkNameSpaceType::User))?;
    set_thread_res_uid(Uid::ROOT, Uid::ROOT, Uid::ROOT)?;
    // This limit is the namespace's own, and does what `--disable-userns` does for other users.
    let nested = c"/proc/sys/user/max_user_namespaces";
    let nested = rustix::fs::open(nested, OFlags::WRONLY | OFlags::CLOEXEC, Mode::empty())?;
    rustix::io::write(nested, b"0")?;
    Ok(())
}
