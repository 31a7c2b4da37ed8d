//! Finds bubblewrap, the program that builds the sandbox, and checks which features it has on this
//! machine.

use std::path::Path;
use std::sync::OnceLock;
use std::time::Duration;

use anyhow::Result;

use super::confinement::{Bubblewrap, SandboxFileAccess, wrap_in_sandbox};
use super::limits::MAX_PROCESSES_AND_THREADS;
use crate::base::error::refuse;
use crate::process::launch::LaunchSpec;
use crate::process::{os, run_to_completion};

/// How long a test run of bubblewrap may take.
const SELF_TEST_TIMEOUT: Duration = Duration::from_secs(60);

const INSTALL_ADVICE: &str = "Install bubblewrap (`apt install bubblewrap`) and allow user namespaces. Bubblewrap is the \
     program that keeps bots away from your files, and user namespaces are the Linux feature that \
     it needs.";

const DISABLE_SANDBOX_ADVICE: &str =
    "Bots that you trust can run without the sandbox: give --no-sandbox.";

/// Parts of the error messages that bubblewrap prints when AppArmor denies it privileges in its own
/// user namespace.
const APPARMOR_ERRORS: [&str; 2] = ["Failed RTM_NEWADDR", "setting up uid map: Permission denied"];
const APPARMOR_FIX_ADVICE: &str = "\
On Ubuntu 24.04 and later, AppArmor keeps bubblewrap from using user namespaces. To allow it:
    sudo apt install apparmor-profiles
    sudo cp /usr/share/apparmor/extra-profiles/bwrap-userns-restrict /etc/apparmor.d/
    sudo apparmor_parser -r /etc/apparmor.d/bwrap-userns-restrict
Or allow every program to use user namespaces (the Linux feature that the sandbox needs), until the next restart:
    sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0";

impl Bubblewrap {
    /// Finds bubblewrap and tests it by running `true` in a sandbox. If the test fails, the error
    /// tells the user how to fix the problem.
    pub fn find_and_verify() -> Result<Bubblewrap> {
        // The result is cached, because `referee grade` calls this function once for each student.
        static VERIFIED_BUBBLEWRAP: OnceLock<Bubblewrap> = OnceLock::new();
        if let Some(known) = VERIFIED_BUBBLEWRAP.get() {
            return Ok(known.clone());
        }
        let bubblewrap = Bubblewrap::find()?;
        let nothing = LaunchSpec::new(vec!["true".into()], Path::new("/"));
        let trial = wrap_in_sandbox(&bubblewrap, &nothing, &SandboxFileAccess::default());
        if let Err(failure) = run_to_completion::run_to_completion(&trial, SELF_TEST_TIMEOUT)? {
            let is_apparmor = APPARMOR_ERRORS.iter().any(|sign| failure.to_string().contains(sign));
            let fix = if is_apparmor { APPARMOR_FIX_ADVICE } else { INSTALL_ADVICE };
            refuse!(
                "the sandbox needs a working bubblewrap, and bwrap {failure}\n{fix}\n{DISABLE_SANDBOX_ADVICE}"
            );
        }
        Ok(VERIFIED_BUBBLEWRAP.get_or_init(|| bubblewrap).clone())
    }

    /// Finds `bwrap` on PATH, and reads its `--help` to learn which options it has.
    fn find() -> Result<Bubblewrap> {
        if !cfg!(target_os = "linux") {
            refuse!(
                "the sandbox works only on Linux. Run the referee in WSL 2 or a Linux virtual machine.\n{DISABLE_SANDBOX_ADVICE}"
            );
        }
        let Ok(path) = which::which("bwrap") else {
            refuse!(
                "the sandbox needs bubblewrap, and bwrap is not on PATH. {INSTALL_ADVICE}\n{DISABLE_SANDBOX_ADVICE}"
            )
        };
        let path = std::path::absolute(path)?;
        let ask =
            LaunchSpec::new(vec![path.to_string_lossy().into(), "--help".into()], Path::new("/"));
        let help =
            run_to_completion::run_to_completion(&ask, SELF_TEST_TIMEOUT)?.unwrap_or_default();
        Ok(Bubblewrap {
            path,
            can_limit_tmpfs_size: help.contains("--size"),
            can_forbid_namespaces: help.contains("--disable-userns"),
        })
    }
}

/// Returns a warning for each limit that the sandbox cannot enforce on this machine. The list is
/// empty if bubblewrap is not available at all.
pub fn unenforced_limit_warnings() -> Vec<String> {
    let Ok(bubblewrap) = Bubblewrap::find() else { return Vec::new() };
    let mut gaps = Vec::new();
    if !bubblewrap.can_limit_tmpfs_size {
        gaps.push(
            "this bubblewrap (the sandbox program) cannot limit what bots write to /tmp and to \
             their folders, so a bot could fill the memory. Install bubblewrap 0.7 or later"
                .into(),
        );
    }
    if !bubblewrap.can_forbid_namespaces && !os::is_running_as_host_root() {
        gaps.push(
            "this bubblewrap (the sandbox program) cannot keep bots from making user namespaces, \
             a Linux feature that makes the sandbox easier to attack. Install bubblewrap 0.8 or \
             later"
                .into(),
        );
    }
    if !os::can_limit_process_count() {
        gaps.push(format!(
            "this version of Linux cannot limit a bot to {MAX_PROCESSES_AND_THREADS} processes and threads. To \
             get that limit, use Linux 5.14 or later"
        ));
    }
    gaps
}
