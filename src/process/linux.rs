//! What only Linux offers. `portable.rs` has the same functions for other systems.

use std::fs;
use std::io;
use std::path::PathBuf;
use std::time::Duration;

use rustix::process::{Pid, Signal};
use rustix::thread::{CpuSet, sched_getaffinity, sched_setaffinity};

use super::stopwatch::CpuTime;

/// Whether memory can be measured and a sandbox built.
pub const CAN_INSPECT: bool = true;

/// Makes the orphans among this process's descendants its own children. It lasts across `exec`.
pub fn become_reaper() -> io::Result<()> {
    Ok(rustix::process::set_child_subreaper(Some(Pid::INIT))?)
}

pub fn die_with_parent() -> io::Result<()> {
    Ok(rustix::process::set_parent_process_death_signal(Some(Signal::KILL))?)
}

pub fn children(pid: Pid) -> Vec<Pid> {
    let lists = read_for_each_thread(pid, "children");
    lists.flat_map(|list| numbers(&list)).filter_map(|child| Pid::from_raw(child as i32)).collect()
}

pub fn resident_bytes(pid: Pid) -> u64 {
    let sizes = numbers(&fs::read_to_string(folder(pid).join("statm")).unwrap_or_default());
    sizes.get(1).map_or(0, |pages| pages * rustix::param::page_size() as u64)
}

pub fn cpu_time(pid: Pid) -> CpuTime {
    let mut total = CpuTime::default();
    for counters in read_for_each_thread(pid, "schedstat") {
        if let [running, queued, ..] = numbers(&counters)[..] {
            total.running += Duration::from_nanos(running);
            total.queued += Duration::from_nanos(queued);
        }
    }
    total
}

pub fn allowed_cores() -> Vec<usize> {
    let allowed = sched_getaffinity(None).unwrap_or_default();
    (0..CpuSet::MAX_CPU).filter(|&core| allowed.is_set(core)).collect()
}

/// Binds this thread, and the processes that it starts, to one core.
pub fn pin_to(core: usize) {
    let mut only = CpuSet::new();
    only.set(core);
    // Without it games are slower, and no less right.
    let _ = sched_setaffinity(None, &only);
}

fn folder(pid: Pid) -> PathBuf {
    PathBuf::from(format!("/proc/{}", pid.as_raw_nonzero()))
}

/// A process or thread may end at any moment, so whatever cannot be read is passed over.
fn read_for_each_thread(pid: Pid, file: &str) -> impl Iterator<Item = String> {
    let threads = fs::read_dir(folder(pid).join("task")).into_iter().flatten().flatten();
    threads.filter_map(move |thread| fs::read_to_string(thread.path().join(file)).ok())
}

fn numbers(text: &str) -> Vec<u64> {
    text.split_whitespace().filter_map(|word| word.parse().ok()).collect()
}
