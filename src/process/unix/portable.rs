//! What `linux` does, on systems that lack the means. Bots are still stopped and killed by group.

use std::collections::HashMap;
use std::io;
use std::process::Command;
use std::time::{Duration, Instant};

use rustix::process::Pid;

use crate::process::Launch;
use crate::process::activity::Activity;

pub const CAN_INSPECT: bool = false;

pub enum Cage {}

impl Cage {
    pub fn new(_: &Launch) -> io::Result<Cage> {
        Err(io::ErrorKind::Unsupported.into())
    }

    pub fn prepare(&self, _: &mut Command) {
        match *self {}
    }

    pub fn lock(self) -> io::Result<()> {
        match self {}
    }
}

pub fn is_host_root() -> bool {
    false
}

pub fn can_limit_tasks() -> bool {
    false
}

pub fn start_guardian() {}

pub fn serve_if_guardian() {}

pub fn become_reaper() -> io::Result<()> {
    Ok(())
}

pub fn die_with_parent() -> io::Result<()> {
    Ok(())
}

pub fn children(_: Pid) -> Vec<Pid> {
    Vec::new()
}

pub fn resident_bytes(_: Pid) -> u64 {
    0
}

pub fn proportional_bytes(_: Pid) -> u64 {
    0
}

pub fn activity(_: impl Iterator<Item = Pid>) -> Activity {
    Activity { taken: Instant::now(), threads: HashMap::new(), running: Duration::ZERO }
}

pub fn allowed_cores() -> Vec<usize> {
    Vec::new()
}

pub fn pin_to(_: &[usize]) -> io::Result<()> {
    Ok(())
}
