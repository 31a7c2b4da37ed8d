//! The lab's tools that differ by system. `windows.rs` has the same ones.

use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::Path;
use std::process::Command;

pub use rustix::process::Signal;
use rustix::process::{Pid, kill_process, test_kill_process};

pub fn signal(pid: i32, signal: Signal) {
    kill_process(Pid::from_raw(pid).unwrap(), signal).unwrap();
}

/// A zombie is dead: nobody may be left to reap it.
pub fn is_alive(pid: &str) -> bool {
    let is_zombie =
        fs::read_to_string(format!("/proc/{pid}/stat")).is_ok_and(|stat| stat.contains(") Z "));
    !is_zombie && test_kill_process(Pid::from_raw(pid.parse().unwrap()).unwrap()).is_ok()
}

pub fn is_root() -> bool {
    rustix::process::geteuid().is_root()
}

pub(super) fn prepare_for_signals(_: &mut Command) {}

pub(super) fn link(target: &Path, link: &Path) {
    symlink(target, link).unwrap();
}

pub(super) fn make_executable(file: &Path) {
    fs::set_permissions(file, fs::Permissions::from_mode(0o755)).unwrap();
}
