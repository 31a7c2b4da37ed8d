//! Defines the JSON form in which `run.json` stores a bot.
//!
//! Each field here is a key of that file, so changing a field needs a new format number and a
//! migration. A struct marked `remote` is filled from the same-named fields of the type that the
//! program works with. If one of those fields is renamed, this file stops compiling, and
//! `#[serde(rename)]` can keep the old key.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Not;
use std::path::PathBuf;
use std::sync::Arc;

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::bot::Bot;
use super::candidate_program::CandidateProgram;
use super::checkpoint::Checkpoint;
use super::driver::Driver;
use super::files::file_list::FileList;
use super::files::snapshot::Snapshot;
use super::form::BoardAndMoveFormat;
use super::function::{ImportOptions, PythonFunction};
use super::protocol::Protocol;
use super::recipe::{BotFileScope, BotProgram, BotRecipe, FileOrigin};
use super::revision::Revision;
use super::submission::{CourseWebsite, Student, Submission};
use crate::base::time_limit::TimeControl;

/// Implements `Serialize` and `Deserialize` for a type by way of the struct that defines its form
/// in `run.json`.
macro_rules! stored_as {
    ($($live:ty => $stored:ty),*) => {$(
        impl Serialize for $live {
            fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                <$stored>::serialize(self, serializer)
            }
        }

        impl<'de> Deserialize<'de> for $live {
            fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<$live, D::Error> {
                <$stored>::deserialize(deserializer)
            }
        }
    )*};
}

stored_as!(
    Bot => StoredBot,
    Submission => StoredSubmission,
    Checkpoint => StoredCheckpoint,
    PythonFunction => StoredPythonFunction
);

/// The keys with which `run.json` stores a [`Bot`].
#[derive(Serialize, Deserialize)]
#[serde(remote = "Bot")]
struct StoredBot {
    name: String,
    protocol: Protocol,
    program: BotProgram,
    time: Option<TimeControl>,
    #[serde(default)]
    send_clock: bool,
    #[serde(default)]
    files: FileList,
    version: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    submission: Option<Submission>,
    #[serde(skip_serializing_if = "Option::is_none")]
    checkpoint: Option<Checkpoint>,
    #[serde(skip_serializing_if = "Option::is_none")]
    step: Option<u64>,
    #[serde(skip)]
    alternatives: Vec<CandidateProgram>,
}

/// The keys with which `run.json` stores a [`Submission`].
#[derive(Serialize, Deserialize)]
#[serde(remote = "Submission")]
struct StoredSubmission {
    system: CourseWebsite,
    path: String,
    download: String,
    students: Vec<Student>,
    is_late: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    graded_in: Option<PathBuf>,
    is_anonymous: bool,
    notes: Vec<String>,
    #[serde(skip)]
    stamp: Option<u64>,
    #[serde(skip)]
    digest: String,
    #[serde(skip)]
    unread_time: String,
    #[serde(skip)]
    own_file_names: BTreeMap<String, String>,
}

/// The keys with which `run.json` stores a [`Checkpoint`].
#[derive(Serialize, Deserialize)]
#[serde(remote = "Checkpoint")]
struct StoredCheckpoint {
    path: PathBuf,
    label: String,
    stamp: String,
    digest: String,
    matched_name: Option<String>,
    #[serde(skip)]
    parts: Vec<PathBuf>,
    #[serde(skip)]
    series: Arc<BTreeSet<PathBuf>>,
    #[serde(skip)]
    step: Option<u64>,
    #[serde(skip)]
    is_temporary: bool,
}

/// The keys with which `run.json` stores a [`PythonFunction`].
#[derive(Serialize, Deserialize)]
#[serde(remote = "PythonFunction")]
struct StoredPythonFunction {
    name: String,
    declared: BoardAndMoveFormat,
    form: BoardAndMoveFormat,
    #[serde(default, skip_serializing_if = "ImportOptions::is_default")]
    loading: ImportOptions,
    #[serde(default)]
    has_other_names: bool,
    #[serde(default, skip_serializing_if = "Not::not")]
    takes_batches: bool,
}

/// The keys with which `run.json` stores a [`BotRecipe`]. The recipe's [`FileOrigin`] is spread
/// over `revision`, `is_unpacked` and `is_saved_callable`.
#[derive(Serialize, Deserialize)]
struct StoredRecipe {
    command: Vec<String>,
    dir: PathBuf,
    layout: BotFileScope,
    build: Option<Vec<String>>,
    env: BTreeMap<String, String>,
    runner: Option<PathBuf>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    files: Vec<PathBuf>,
    #[serde(skip_serializing_if = "Option::is_none")]
    revision: Option<Revision>,
    #[serde(skip_serializing_if = "Option::is_none")]
    driver: Option<Driver>,
    #[serde(default)]
    is_unpacked: bool,
    #[serde(default, skip_serializing_if = "Not::not")]
    is_saved_callable: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    snapshot: Option<Snapshot>,
}

impl Serialize for BotRecipe {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let BotRecipe { command, dir, layout, build, env, runner, files, origin, driver, snapshot } =
            self.clone();
        let stored = StoredRecipe {
            command,
            dir,
            layout,
            build,
            env,
            runner,
            files,
            revision: self.revision().cloned(),
            driver,
            is_unpacked: origin == FileOrigin::Archive,
            is_saved_callable: origin == FileOrigin::Callable,
            snapshot,
        };
        stored.serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for BotRecipe {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<BotRecipe, D::Error> {
        let stored = StoredRecipe::deserialize(deserializer)?;
        let origin = match stored.revision {
            Some(revision) => FileOrigin::Revision(revision),
            None if stored.is_unpacked => FileOrigin::Archive,
            None if stored.is_saved_callable => FileOrigin::Callable,
            None => FileOrigin::InPlace,
        };
        let StoredRecipe {
            command, dir, layout, build, env, runner, files, driver, snapshot, ..
        } = stored;
        Ok(BotRecipe { command, dir, layout, build, env, runner, files, origin, driver, snapshot })
    }
}
