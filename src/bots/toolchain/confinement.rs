//! Decides what each sandboxed bot of a run may see.

use std::cell::RefCell;
use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::Result;

use super::installation::{Installation, find, python};
use super::{Unfit, cache};
use crate::base::error::refuse;
use crate::base::files::folder_of;
use crate::process::sandbox::{self, Access};
use crate::process::{Launch, batch};

pub struct Confinement {
    bubblewrap: PathBuf,
    /// What every bot gets: the usual toolchains, which its scripts may call, and `--sandbox-read`.
    shared: Access,
    installations: RefCell<HashMap<PathBuf, Installation>>,
}

impl Confinement {
    /// Refuses unless a sandbox can really be built here. `hidden` holds every bot's files and the run folder.
    pub fn new(readable: &[PathBuf], mut hidden: Vec<PathBuf>) -> Result<Confinement> {
        let fix = "Install bubblewrap 0.8 or later (Linux only; `apt install bubblewrap`) and allow user namespaces.";
        let Ok(bubblewrap) = find("bwrap") else {
            refuse!("--sandbox needs bubblewrap, and bwrap is not on PATH. {fix}")
        };
        let trial = sandbox::confine(
            &bubblewrap,
            &Launch::new(vec!["true".into()], Path::new("/")),
            &Access::default(),
        );
        if let Err(account) = batch::run(&trial, Duration::from_secs(60))? {
            refuse!("--sandbox needs a working bubblewrap, and bwrap {account}\n{fix}");
        }

        hidden.push(cache::root()?);
        let shared = Access { readable: readable.to_vec(), hidden, ..Access::default() };
        let mut confinement = Confinement { bubblewrap, shared, installations: RefCell::default() };
        for program in [python(), find("node"), find("rustc"), find("java")].into_iter().flatten() {
            match confinement.installation_of(&program) {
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

    pub(super) fn hidden(&self) -> &[PathBuf] {
        &self.shared.hidden
    }

    pub(super) fn installation_of(&self, program: &Path) -> Result<Installation> {
        let mut known = self.installations.borrow_mut();
        if !known.contains_key(program) {
            known.insert(program.to_owned(), Installation::of(program)?);
        }
        Ok(known[program].clone())
    }

    pub(super) fn confine(
        &self,
        launch: &Launch,
        own: &[PathBuf],
        writable: Option<&Path>,
    ) -> Launch {
        let mut access = Access { writable: writable.map(Path::to_owned), ..self.shared.clone() };
        access.readable.extend_from_slice(own);
        sandbox::confine(&self.bubblewrap, launch, &access)
    }
}
