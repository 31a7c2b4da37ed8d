//! Decides which files each sandboxed bot of a run may read and write.

use std::path::{Path, PathBuf};

use anyhow::Result;

use super::installation::{InstalledTool, find_on_path, find_python};
use crate::base::files::parent_folder;
use crate::bots::cache;
use crate::bots::conditions::GameConditions;
use crate::bots::setup_error::BotSetupError;
use crate::process::LaunchSpec;
use crate::process::sandbox::{self, Bubblewrap, SandboxFileAccess, UnprivilegedUser};

/// The mechanism that isolates bots: bubblewrap, or running them as another system user.
enum IsolationMethod {
    Bubblewrap(Bubblewrap),
    OtherUser(UnprivilegedUser),
}

/// The sandbox of one run: the isolation mechanism, and the paths that are shown to or hidden from
/// every bot.
pub struct SharedSandboxSettings {
    isolation_method: IsolationMethod,
    /// The access that every sandboxed bot gets: the common interpreters and compilers, which its
    /// scripts may call, and the paths given with `--sandbox-read`.
    shared_access: SandboxFileAccess,
}

impl SharedSandboxSettings {
    /// Sets up the sandbox, and fails if it does not work on this machine. `hidden` lists the paths
    /// to hide from bots: every bot's files, and the run folder.
    pub fn new(
        conditions: &GameConditions,
        mut hidden: Vec<PathBuf>,
    ) -> Result<SharedSandboxSettings> {
        let isolation_method = match conditions.bot_user {
            Some(user) => IsolationMethod::OtherUser(UnprivilegedUser::new_after_test_command(
                user,
                cache::cache_root_folder()?,
            )?),
            None => IsolationMethod::Bubblewrap(Bubblewrap::find_and_verify()?),
        };
        // The referee's own executable is hidden, or a bot could run one of the built-in bots and
        // copy its moves.
        let own_copies =
            which::which_all("referee").into_iter().flatten().chain(std::env::current_exe());
        hidden.extend(own_copies.flat_map(dunce::canonicalize));
        hidden.push(cache::cache_root_folder()?);
        let mut shared_access = SandboxFileAccess {
            readable: conditions.sandbox_read.clone(),
            hidden,
            ..SandboxFileAccess::default()
        };
        allow_user_python_packages(&mut shared_access);
        let mut confinement = SharedSandboxSettings { isolation_method, shared_access };
        for program in
            [find_python(), find_on_path("node"), find_on_path("rustc"), find_on_path("java")]
                .into_iter()
                .flatten()
        {
            match InstalledTool::locate_cached(&program) {
                Ok(installation) => {
                    confinement
                        .shared_access
                        .extra_path_folders
                        .push(parent_folder(&installation.program).to_owned());
                    confinement.shared_access.readable.extend(installation.required_paths);
                }
                // A broken interpreter or compiler is ignored here, and is reported when a bot
                // needs it.
                Err(error) if error.is::<BotSetupError>() => {}
                Err(error) => return Err(error),
            }
        }
        Ok(confinement)
    }

    pub fn hidden_paths(&self) -> &[PathBuf] {
        &self.shared_access.hidden
    }

    /// Returns the command that runs `launch` in a sandbox, where the bot's `own` paths can be
    /// read. For a build, `writable` is the folder that it may write to. Without `writable`, the
    /// program instead gets a private copy of its working folder, or of the outermost folder in
    /// `own` that contains the working folder.
    pub fn sandboxed_launch(
        &self,
        launch: &LaunchSpec,
        own: &[PathBuf],
        writable: Option<&Path>,
    ) -> LaunchSpec {
        let mut access = SandboxFileAccess {
            writable: writable.map(Path::to_owned),
            ..self.shared_access.clone()
        };
        access.readable.extend_from_slice(own);
        if writable.is_none() {
            let outermost = own.iter().filter(|folder| launch.dir.starts_with(folder)).min();
            access.bot_folder = Some(outermost.unwrap_or(&launch.dir).clone());
        }
        match &self.isolation_method {
            IsolationMethod::Bubblewrap(bubblewrap) => {
                sandbox::wrap_in_sandbox(bubblewrap, launch, &access)
            }
            IsolationMethod::OtherUser(user) => user.wrap_command(launch, &access),
        }
    }
}

/// Lets sandboxed bots read the Python packages from `pip install --user`, but nothing else in the
/// home folder.
fn allow_user_python_packages(access: &mut SandboxFileAccess) {
    let chosen = std::env::var_os("PYTHONUSERBASE").filter(|it| !it.is_empty()).map(PathBuf::from);
    let base = chosen.or_else(|| Some(std::env::home_dir()?.join(".local")));
    let Some(base) = base.and_then(|base| dunce::canonicalize(base).ok()) else { return };
    let versions = std::fs::read_dir(base.join("lib")).into_iter().flatten().flatten();
    for packages in versions.map(|it| it.path().join("site-packages")).filter(|it| it.is_dir()) {
        access.readable.push(packages);
        access.python_user_base = Some(base.clone());
    }
}
