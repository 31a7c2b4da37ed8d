//! Starts, pauses, measures and kills a child process and all its descendants on Windows.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::io;
use std::os::windows::process::CommandExt;
use std::path::PathBuf;
use std::process::Command;

use windows_sys::Win32::System::Threading::{CREATE_NEW_PROCESS_GROUP, CREATE_SUSPENDED};

use super::job::{Job, JobProcess};
use super::pipes::Pipes;
use crate::process::cpu_meter::CpuSample;
use crate::process::signals::CancelToken;
use crate::process::{LaunchSpec, ProcessExit};

/// The range of exit codes that mean that Windows ended a program because of an exception, such as
/// an access violation.
const EXCEPTION_EXIT_CODES: std::ops::Range<u32> = 0xc000_0000..0xc100_0000;

/// A running program with all its descendants. Dropping the value kills them all.
pub struct Child {
    process: std::process::Child,
    job: Job,
    /// The processes that the current pause has suspended, by process id.
    suspended: HashMap<u32, JobProcess>,
    /// Whether the latest listing of the Job Object found no process that still had to be
    /// suspended.
    is_all_suspended: bool,
}

impl Child {
    pub fn spawn(launch: &LaunchSpec, _: &CancelToken) -> io::Result<(Child, Pipes)> {
        let job = Job::new()?;
        let mut command = Command::new(find_program(launch));
        command.args(launch.arguments()).envs(&launch.env).current_dir(&launch.dir);
        // The process is created suspended, so that it cannot start a child before it is in the Job
        // Object. It gets its own process group, so that Ctrl-C does not reach it.
        command.creation_flags(CREATE_SUSPENDED | CREATE_NEW_PROCESS_GROUP);
        let pipes = Pipes::attach_to_command(&mut command)?;
        let mut process = command.spawn()?;
        job.assign_and_resume_process(&process).inspect_err(|_| _ = process.kill())?;
        Ok((Child { process, job, suspended: HashMap::new(), is_all_suspended: false }, pipes))
    }

    /// Suspends the program and its descendants. Calling this method again is cheap, and catches a
    /// process that was being started during the first call.
    pub fn pause(&mut self) {
        if std::mem::replace(&mut self.is_all_suspended, true) {
            return;
        }
        for id in self.job.process_ids() {
            if let Entry::Vacant(place) = self.suspended.entry(id)
                && let Some(member) = JobProcess::open(id)
            {
                place.insert(member).suspend();
                self.is_all_suspended = false;
            }
        }
    }

    pub fn resume(&mut self) {
        self.suspended.drain().for_each(|(_, member)| member.resume());
        self.is_all_suspended = false;
    }

    /// Returns how the process ended, or `None` if it is still running.
    pub fn exit_status(&mut self) -> Option<ProcessExit> {
        let code = self.process.try_wait().ok()??.code()?;
        Some(if EXCEPTION_EXIT_CODES.contains(&(code as u32)) {
            ProcessExit::Signal(code)
        } else {
            ProcessExit::Status(code)
        })
    }

    /// Returns the bytes of memory that the program and its descendants use, if the total is over
    /// `limit`.
    ///
    /// The Job Object's own memory limit is not used. That limit counts memory that was never
    /// touched, and a bot that reached it would seem to have crashed.
    pub fn memory_if_over_limit(&self, limit: u64) -> Option<u64> {
        Some(self.memory_in_use()).filter(|&used| used > limit)
    }

    pub fn memory_in_use(&self) -> u64 {
        self.job.member_processes().map(|member| member.private_bytes()).sum()
    }

    pub fn sample_cpu(&self) -> CpuSample {
        CpuSample { running: self.job.cpu_time(), ..CpuSample::default() }
    }

    /// Returns whether the program is blocked while the referee examines one of its system calls,
    /// which never happens on Windows.
    pub fn is_blocked_by_seccomp_listener(&self) -> bool {
        false
    }
}

/// Returns the path of the program to run, searching the bot's `PATH` and then the bot's folder.
/// Windows's own search would look in the referee's folder instead, and only for an `.exe`.
fn find_program(launch: &LaunchSpec) -> PathBuf {
    let own_path = launch.env.iter().find(|(name, _)| name.eq_ignore_ascii_case("PATH"));
    let path = own_path.map(|(_, path)| path.into()).or_else(|| std::env::var_os("PATH"));
    let dir = std::path::absolute(&launch.dir).unwrap_or_default();
    which::which_in(launch.program(), path, &dir)
        .or_else(|_| which::which_in(launch.program(), Some(&dir), &dir))
        .unwrap_or_else(|_| launch.program().into())
}
