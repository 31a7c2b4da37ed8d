//! Decides which files each sandboxed bot of a run may read and write.

use std::path::{Path, PathBuf};

use anyhow::Result;

use super::installation::{Installation, find, python};
use crate::base::files::folder_of;
use crate::bots::cache;
use crate::bots::conditions::Conditions;
use crate::bots::unfit::BotSetupError;
use crate::process::Launch;
use crate::process::sandbox::{self, Access, Bubblewrap, OtherUser};

/// The mechanism that isolates bots: bubblewrap, or running them as another system user.
enum Means {
    Bubblewrap(Bubblewrap),
    OtherUser(OtherUser),
}

/// The sandbox of one run: the isolation mechanism, and the paths that are shown to or hidden from
/// every bot.
pub struct Confinement {
    means: Means,
    /// The access that every sandboxed bot gets: the common interpreters and compilers, which its
    /// scripts may call, and the paths given with `--sandbox-read`.
    shared: Access,
}

impl Confinement {
    /// Sets up the sandbox, and fails if it does not work on this machine. `hidden` lists the paths
    /// to hide from bots: every bot's files, and the run folder.
    pub fn new(conditions: &Conditions, mut hidden: Vec<PathBuf>) -> Result<Confinement> {
        let means = match conditions.bot_user {
            Some(user) => Means::OtherUser(OtherUser::find_working(user, cache::root()?)?),
            None => Means::Bubblewrap(Bubblewrap::find_working()?),
        };
        // The referee's own executable is hidden, or a bot could run a built-in level and copy its
        // moves.
        let own_copies =
            which::which_all("referee").into_iter().flatten().chain(std::env::current_exe());
        hidden.extend(own_copies.flat_map(dunce::canonicalize));
        hidden.push(cache::root()?);
        let mut shared =
            Access { readable: conditions.sandbox_read.clone(), hidden, ..Access::default() };
        show_user_packages(&mut shared);
        let mut confinement = Confinement { means, shared };
        for program in [python(), find("node"), find("rustc"), find("java")].into_iter().flatten() {
            match Installation::of(&program) {
                Ok(installation) => {
                    confinement.shared.path.push(folder_of(&installation.program).to_owned());
                    confinement.shared.readable.extend(installation.parts);
                }
                // A broken interpreter or compiler is ignored here, and is reported when a bot
                // needs it.
                Err(error) if error.is::<BotSetupError>() => {}
                Err(error) => return Err(error),
            }
        }
        Ok(confinement)
    }

    pub fn hidden(&self) -> &[PathBuf] {
        &self.shared.hidden
    }

    /// Returns the command that runs `launch` in a sandbox in which the paths in `own` can be read.
    /// A build may write to `writable`. Any other program gets a private copy of its working
    /// folder, or of the outermost folder in `own` that contains it.
    pub fn confine(&self, launch: &Launch, own: &[PathBuf], writable: Option<&Path>) -> Launch {
        let mut access = Access { writable: writable.map(Path::to_owned), ..self.shared.clone() };
        access.readable.extend_from_slice(own);
        if writable.is_none() {
            let outermost = own.iter().filter(|folder| launch.dir.starts_with(folder)).min();
            access.own_folder = Some(outermost.unwrap_or(&launch.dir).clone());
        }
        match &self.means {
            Means::Bubblewrap(bubblewrap) => sandbox::confine(bubblewrap, launch, &access),
            Means::OtherUser(user) => user.confine(launch, &access),
        }
    }
}

/// Lets sandboxed bots read the Python packages from `pip install --user`, but nothing else in the
/// home folder.
fn show_user_packages(access: &mut Access) {
    let chosen = std::env::var_os("PYTHONUSERBASE").filter(|it| !it.is_empty()).map(PathBuf::from);
    let base = chosen.or_else(|| Some(std::env::home_dir()?.join(".local")));
    let Some(base) = base.and_then(|base| dunce::canonicalize(base).ok()) else { return };
    let versions = std::fs::read_dir(base.join("lib")).into_iter().flatten().flatten();
    for packages in versions.map(|it| it.path().join("site-packages")).filter(|it| it.is_dir()) {
        access.readable.push(packages);
        access.python_user_base = Some(base.clone());
    }
}
