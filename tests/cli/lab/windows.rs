//! The lab's tools that differ by system. `unix.rs` has the same ones.

use std::fs;
use std::os::windows::process::CommandExt;
use std::path::Path;
use std::process::Command;

use windows_sys::Win32::System::Threading::CREATE_NO_WINDOW;

use super::{Outcome, fixture};

/// What `misfit` is told to do to a process. Windows has only Ctrl-C and a kill.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Signal(&'static str);

impl Signal {
    pub const INT: Signal = Signal("press-ctrl-c");
    pub const TERM: Signal = Signal::INT;
    pub const KILL: Signal = Signal("kill");
}

pub fn signal(pid: i32, signal: Signal) {
    ask_misfit(signal.0, &pid.to_string()).exits(0);
}

pub fn is_alive(pid: &str) -> bool {
    ask_misfit("is-alive", pid).code == Some(0)
}

pub fn is_root() -> bool {
    false
}

fn ask_misfit(action: &str, pid: &str) -> Outcome {
    Outcome::of(Command::new(fixture("misfit")).args([action, pid]))
}

/// Ctrl-C goes to everything on a console, so the command gets a hidden one of its own.
pub(super) fn prepare_for_signals(command: &mut Command) {
    command.creation_flags(CREATE_NO_WINDOW);
}

pub(super) fn link(target: &Path, link: &Path) {
    fs::copy(link.parent().unwrap().join(target), link).unwrap();
}
