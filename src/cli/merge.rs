//! `referee merge`: joins shards into one run.

use std::path::PathBuf;

use anyhow::Result;
use clap::Args;

use super::{Status, report};
use crate::base::text::{counted, shortened};
use crate::results::standings::Tally;
use crate::results::store::{LiveFolder, Run, merge};
use crate::ui::terminal::console;

#[derive(Args)]
#[group(skip)]
pub struct Arguments {
    /// An empty or new folder for the whole run
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    /// The shards' folders
    #[arg(value_name = "RUN", required = true)]
    runs: Vec<PathBuf>,
}

pub fn run(arguments: &Arguments) -> Result<Status> {
    let parts =
        arguments.runs.iter().map(|folder| Run::open(folder)).collect::<Result<Vec<_>>>()?;
    let whole = Run { folder: arguments.out.clone(), manifest: merge::common_manifest(&parts)? };
    let mut tally = Tally::new(whole.manifest.bots.len(), &whole.manifest.settings);
    let mut folder = LiveFolder::create(Some(&whole.folder))?;
    if let Err(error) = merge::join(&parts, &whole, &mut folder, |record| tally.add(record)) {
        folder.discard();
        return Err(error);
    }
    let missing: Vec<String> =
        merge::missing_shards(&parts).iter().map(ToString::to_string).collect();
    if !missing.is_empty() {
        console::warn(format!(
            "missing {}: {}",
            counted(missing.len(), "shard"),
            shortened(&missing.join(", "), 1000)
        ));
    }
    console::say(format!(
        "Merged {} from {}.",
        counted(tally.done.len(), "game"),
        counted(parts.len(), "folder")
    ))?;
    report::show(&whole, &tally)
}
