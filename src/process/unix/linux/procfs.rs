//! Reads the children, memory use and CPU counters of processes from `/proc`. A process or thread
//! may end at any moment, so files that cannot be read are skipped.

use std::collections::HashMap;
use std::fs::{self, File};
use std::io::Read;
use std::path::{Path, PathBuf};
use std::time::Duration;

use rustix::param::{clock_ticks_per_second, page_size};
use rustix::process::Pid;

use crate::process::cpu_meter::{CpuSample, ThreadCpuCounters};

/// The positions of the CPU times `utime`, `stime`, `cutime` and `cstime` in `/proc/PID/stat`,
/// where the process's state is field 0.
const STAT_CPU_TIME_FIELDS: std::ops::Range<usize> = 11..15;

pub fn all_processes() -> impl Iterator<Item = Pid> {
    numbered_folder_entries(Path::new("/proc")).filter_map(|(id, _)| Pid::from_raw(id as i32))
}

pub fn child_pids(pid: Pid) -> Vec<Pid> {
    let lists =
        thread_ids_and_folders(pid).map(|(_, thread)| read_file_or_empty(&thread.join("children")));
    lists
        .flat_map(|list| parse_numbers(&list))
        .filter_map(|child| Pid::from_raw(child as i32))
        .collect()
}

pub fn resident_bytes(pid: Pid) -> u64 {
    let sizes = parse_numbers(&read_file_or_empty(&proc_folder(pid).join("statm")));
    sizes.get(1).map_or(0, |pages| pages * page_size() as u64)
}

/// Returns a process's proportional set size: its resident memory, with each shared page divided
/// among the processes that share it. The call is slow, because the kernel walks the page tables.
/// If the process hides this figure, its whole resident memory is returned.
pub fn proportional_set_size_bytes(pid: Pid) -> u64 {
    read_labelled_number(pid, "smaps_rollup", "Pss:")
        .map_or_else(|| resident_bytes(pid), |kib| kib * 1024)
}

/// Returns the bytes of memory that the referee may use: the machine's total, or the lower cgroup
/// limit of a container or a cluster job.
pub fn machine_memory_limit_bytes() -> Option<u64> {
    let in_all = parse_numbers(&read_file_or_empty(Path::new("/proc/meminfo"))).first()? * 1024;
    let groups = read_file_or_empty(Path::new("/proc/self/cgroup"));
    let groups = groups.lines().filter_map(|line| Some(Path::new(line.split_once(":/")?.1)));
    let limits = groups.flat_map(Path::ancestors).flat_map(|group| {
        let [second, first] = ["/sys/fs/cgroup", "/sys/fs/cgroup/memory"].map(Path::new);
        [second.join(group).join("memory.max"), first.join(group).join("memory.limit_in_bytes")]
    });
    limits.flat_map(|file| parse_numbers(&read_file_or_empty(&file))).chain([in_all]).min()
}

/// Finds the line that starts with `label` in `/proc/PID/FILE`, and returns the number that follows
/// the label.
pub fn read_labelled_number(pid: Pid, file: &str, label: &str) -> Option<u64> {
    let text = read_file_or_empty(&proc_folder(pid).join(file));
    text.lines().find_map(|line| line.strip_prefix(label))?.split_whitespace().next()?.parse().ok()
}

/// Samples the CPU counters of `processes` and of all their threads.
pub fn sample_cpu(processes: impl Iterator<Item = Pid>) -> CpuSample {
    let mut all_threads = HashMap::new();
    let mut ticks = 0;
    for pid in processes {
        let status = read_stat_fields(&proc_folder(pid));
        let times =
            status.split(' ').take(STAT_CPU_TIME_FIELDS.end).skip(STAT_CPU_TIME_FIELDS.start);
        ticks += times.flat_map(str::parse::<u64>).sum::<u64>();
        all_threads.extend(
            thread_ids_and_folders(pid)
                .filter_map(|(id, folder)| Some((id, read_thread_cpu_counters(&folder)?))),
        );
    }
    let running = Duration::from_millis(ticks * 1000 / clock_ticks_per_second());
    let referee_queued =
        read_schedstat(Path::new("/proc/thread-self")).map_or(Duration::ZERO, |it| it.1);
    CpuSample { threads: all_threads, running, referee_queued }
}

/// Returns the CPU counters of the referee's own thread with this `id`.
pub fn referee_thread_cpu_counters(id: u32) -> Option<ThreadCpuCounters> {
    read_thread_cpu_counters(Path::new(&format!("/proc/self/task/{id}")))
}

pub fn is_kernel_at_least(wanted: [u32; 2]) -> bool {
    let release = read_file_or_empty(Path::new("/proc/sys/kernel/osrelease"));
    release
        .split(|c: char| !c.is_ascii_digit())
        .map_while(|part| part.parse::<u32>().ok())
        .ge(wanted)
}

fn read_thread_cpu_counters(folder: &Path) -> Option<ThreadCpuCounters> {
    let (running, queued) = read_schedstat(folder)?;
    Some(ThreadCpuCounters {
        running,
        queued,
        is_runnable: read_stat_fields(folder).starts_with('R'),
    })
}

/// Returns how long a thread has run, and how long it has waited for a CPU core. `folder` is the
/// thread's folder in `/proc`.
fn read_schedstat(folder: &Path) -> Option<(Duration, Duration)> {
    let [running, queued, _] = parse_numbers(&read_file_or_empty(&folder.join("schedstat")))[..]
    else {
        return None;
    };
    Some((Duration::from_nanos(running), Duration::from_nanos(queued)))
}

/// Returns the fields of the `stat` file in `folder`, starting with the process's state. The
/// program's name, which comes before the state, is dropped because it may contain any character.
fn read_stat_fields(folder: &Path) -> String {
    read_file_or_empty(&folder.join("stat")).rsplit_once(") ").unwrap_or_default().1.to_owned()
}

fn proc_folder(pid: Pid) -> PathBuf {
    PathBuf::from(format!("/proc/{}", pid.as_raw_nonzero()))
}

fn thread_ids_and_folders(pid: Pid) -> impl Iterator<Item = (u32, PathBuf)> {
    numbered_folder_entries(&proc_folder(pid).join("task"))
}

fn numbered_folder_entries(folder: &Path) -> impl Iterator<Item = (u32, PathBuf)> + use<> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    entries.filter_map(|entry| Some((entry.file_name().to_str()?.parse().ok()?, entry.path())))
}

/// Returns the contents of a file in `/proc` or `/sys`, or an empty string if it cannot be read.
fn read_file_or_empty(file: &Path) -> String {
    let mut bytes = Vec::with_capacity(1024);
    // `take` avoids the system calls that ask for the file's size, which files in `/proc` do not
    // have.
    let _ = File::open(file).and_then(|file| file.take(u64::MAX).read_to_end(&mut bytes));
    String::from_utf8_lossy(&bytes).into_owned()
}

fn parse_numbers(text: &str) -> Vec<u64> {
    text.split_whitespace().filter_map(|word| word.parse().ok()).collect()
}
