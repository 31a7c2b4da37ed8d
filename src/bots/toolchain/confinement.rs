//! Decides what each sandboxed bot of a run may see.

use std::path::{Path, PathBuf};

use anyhow::Result;

use super::installation::{Installation, find, python};
use crate::base::files::folder_of;
use crate::bots::cache;
use crate::bots::conditions::Conditions;
use crate::bots::unfit::Unfit;
use crate::process::Launch;
use crate::process::sandbox::{self, Access, Bubblewrap, OtherUser};

enum Means {
    Bubblewrap(Bubblewrap),
    OtherUser(OtherUser),
}

pub struct Confinement {
    means: Means,
    /// What every bot gets: the usual toolchains, which its scripts may call, and `--sandbox-read`.
    shared: Access,
}

impl Confinement {
    /// Refuses unless a sandbox can really be built here. `hidden` holds every bot's files and the run folder.
    pub fn new(conditions: &Conditions, mut hidden: Vec<PathBuf>) -> Result<Confinement> {
        let means = match conditions.bot_user {
            Some(user) => Means::OtherUser(OtherUser::find_working(user, cache::root()?)?),
            None => Means::Bubblewrap(Bubblewrap::find_working()?),
        };
        // A bot could otherwise pass a level's moves off as its own.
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
                // A broken toolchain matters only to a bot that needs it, and is reported then.
                Err(error) if error.is::<Unfit>() => {}
                Err(error) => return Err(error),
            }
        }
        Ok(confinement)
    }

    pub fn hidden(&self) -> &[PathBuf] {
        &self.shared.hidden
    }

    /// Returns the command that runs `launch` in a sandbox that shows the paths in `own`. A build writes
    /// to `writable`. Anything else gets a copy of the folder that it starts in, or of the one in `own` around that.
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

/// Shows the packages that `pip install --user` has installed, and nothing else of the home folder.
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
