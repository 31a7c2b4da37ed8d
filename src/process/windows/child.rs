//! One running program with all its descendants. Dropping it kills them.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::io;
use std::os::windows::process::CommandExt;
use std::path::PathBuf;
use std::process::Command;

use windows_sys::Win32::System::Threading::{CREATE_NEW_PROCESS_GROUP, CREATE_SUSPENDED};

use super::job::{Job, Member};
use super::pipes::Pipes;
use crate::process::activity::Activity;
use crate::process::signals::Halt;
use crate::process::{Exit, Launch};

/// The exit codes of programs that the system ended.
const EXCEPTIONS: std::ops::Range<u32> = 0xc000_0000..0xc100_0000;

pub struct Child {
    process: std::process::Child,
    job: Job,
    /// By id.
    suspended: HashMap<u32, Member>,
    /// Whether the last look at the job found no new member.
    is_all_suspended: bool,
}

impl Child {
    pub fn spawn(launch: &Launch, _: &Halt) -> io::Result<(Child, Pipes)> {
        let job = Job::new()?;
        let mut command = Command::new(program(launch));
        command.args(launch.arguments()).envs(&launch.env).current_dir(&launch.dir);
        // Suspended, it starts nothing before it is in the job. In its own group, it gets no Ctrl-C.
        command.creation_flags(CREATE_SUSPENDED | CREATE_NEW_PROCESS_GROUP);
        let pipes = Pipes::connect(&mut command)?;
        let mut process = command.spawn()?;
        job.start(&process).inspect_err(|_| _ = process.kill())?;
        Ok((Child { process, job, suspended: HashMap::new(), is_all_suspended: false }, pipes))
    }

    /// Cheap to repeat, and repeating it catches a process that was being started the first time.
    pub fn pause(&mut self) {
        if std::mem::replace(&mut self.is_all_suspended, true) {
            return;
        }
        for id in self.job.ids() {
            if let Entry::Vacant(place) = self.suspended.entry(id)
                && let Some(member) = Member::open(id)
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

    pub fn exit(&mut self) -> Option<Exit> {
        let code = self.process.try_wait().ok()??.code()?;
        Some(if EXCEPTIONS.contains(&(code as u32)) {
            Exit::Signal(code)
        } else {
            Exit::Status(code)
        })
    }

    /// The memory in use, if that is over `limit`. The job's own limit is not used: it counts memory
    /// that was never touched, and a bot that met it would seem to have crashed.
    pub fn memory_over(&self, limit: u64) -> Option<u64> {
        Some(self.memory_in_use()).filter(|&used| used > limit)
    }

    pub fn memory_in_use(&self) -> u64 {
        self.job.members().map(|member| member.private_bytes()).sum()
    }

    pub fn activity(&self) -> Activity {
        Activity { running: self.job.cpu_time(), ..Activity::default() }
    }

    /// Windows holds no calls for the referee.
    pub fn is_held_in_a_call(&self) -> bool {
        false
    }
}

/// Left to itself, Windows looks in the referee's folder, not the bot's, and only for an `.exe`.
fn program(launch: &Launch) -> PathBuf {
    let own_path = launch.env.iter().find(|(name, _)| name.eq_ignore_ascii_case("PATH"));
    let path = own_path.map(|(_, path)| path.into()).or_else(|| std::env::var_os("PATH"));
    let dir = std::path::absolute(&launch.dir).unwrap_or_default();
    which::which_in(launch.program(), path, &dir)
        .or_else(|_| which::which_in(launch.program(), Some(&dir), &dir))
        .unwrap_or_else(|_| launch.program().into())
}
