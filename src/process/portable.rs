//! What `linux.rs` does, on systems that lack the means. Bots are still stopped and killed by group.

use std::io;

use rustix::process::Pid;

use super::stopwatch::CpuTime;

pub const CAN_INSPECT: bool = false;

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

pub fn cpu_time(_: Pid) -> CpuTime {
    CpuTime::default()
}

pub fn allowed_cores() -> Vec<usize> {
    Vec::new()
}

pub fn pin_to(_: usize) {}
