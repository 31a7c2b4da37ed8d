//! Runs a program as an unprivileged user (`--bot-user`), for containers that forbid the namespaces
//! that bubblewrap needs.

use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::Result;

use super::confinement::{SandboxFileAccess, sandbox_environment_variables};
use crate::base::error::refuse;
use crate::base::files::path_to_string;
use crate::process::launch::LaunchSpec;
use crate::process::run_to_completion;

const RUN_AS_USER_SCRIPT: &str = include_str!("other_user.sh");

/// An unprivileged user that bots and builds run as, in place of the bubblewrap sandbox.
pub struct UnprivilegedUser {
    /// The numeric user id, which is also used as the group id.
    id: u32,
    /// The referee's cache folder, which holds the files that the user is given access to.
    cache: PathBuf,
}

impl UnprivilegedUser {
    /// Returns the user with this `id`, after checking that a test command can be run as that user.
    pub fn new_after_test_command(id: u32, cache: PathBuf) -> Result<UnprivilegedUser> {
        let user = UnprivilegedUser { id, cache };
        let trial = user.wrap_command(
            &LaunchSpec::new(vec!["true".into()], Path::new("/")),
            &SandboxFileAccess::default(),
        );
        if let Err(failure) = run_to_completion::run_to_completion(&trial, Duration::from_secs(60))?
        {
            refuse!(
                "--bot-user needs root and the program setpriv. Run the referee as root, and \
                 install the package util-linux. The referee tried a test command as the other \
                 user, and that command {failure}"
            );
        }
        Ok(user)
    }

    /// Returns a command that runs `launch` as this user, after giving the user the files in the
    /// cache that `access` names.
    pub fn wrap_command(&self, launch: &LaunchSpec, access: &SandboxFileAccess) -> LaunchSpec {
        let paths = Vec::from_iter(
            access.readable.iter().chain(&access.writable).map(|path| path_to_string(path)),
        );
        let [writable, own] = [&access.writable, &access.bot_folder]
            .map(|folder| folder.as_deref().map(path_to_string).unwrap_or_default());
        let mut argv = Vec::from(["/bin/sh", "-c", RUN_AS_USER_SCRIPT, "sh"].map(str::to_owned));
        argv.extend([
            self.id.to_string(),
            path_to_string(&self.cache),
            writable,
            own,
            paths.len().to_string(),
        ]);
        argv.extend(paths);
        argv.extend(
            sandbox_environment_variables(launch, access)
                .into_iter()
                .map(|(name, value)| format!("{name}={value}")),
        );
        argv.extend_from_slice(&launch.argv);
        LaunchSpec::new(argv, &launch.dir)
    }
}
