//! `referee merge`: joins shards into one run.

use std::path::PathBuf;

use anyhow::Result;
use clap::Args;

use super::{Status, report};
use crate::base::error::refuse;
use crate::base::text::{counted, shortened};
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
    #[command(flatten)]
    output: report::JsonOption,
}

pub fn run(arguments: &Arguments) -> Result<Status> {
    let parts =
        arguments.runs.iter().map(|folder| Run::open(folder)).collect::<Result<Vec<_>>>()?;
    arguments.output.reserve_stdout();
    let mut whole =
        Run { folder: arguments.out.clone(), manifest: merge::common_manifest(&parts)? };
    let is_out = |part: &&Run| part.folder.canonicalize().ok() == whole.folder.canonicalize().ok();
    if let Some(part) = parts.iter().find(is_out) {
        refuse!("{} is one of the parts. Choose another folder with --out.", part.folder.display());
    }
    let mut folder = LiveFolder::create_for_merge(&whole.folder)?;
    merge::join(&parts, &mut whole, &mut folder)?;
    let missing: Vec<String> =
        merge::missing_shards(&parts).iter().map(ToString::to_string).collect();
    if !missing.is_empty() {
        console::warn(format!(
            "missing {}: {}",
            counted(missing.len(), "shard"),
            shortened(&missing.join(", "), 1000)
        ));
    }
    let status = report::with_latest(&whole.folder, |view| {
        let games = counted(view.tally.done.len(), "game");
        console::say(format!("Merged {games} from {}.", counted(parts.len(), "folder")))?;
        let status = report::show(view, arguments.output)?;
        if let (Some(rounds), None) = (view.run.manifest.settings.rounds, view.tally.verdict())
            && status == Status::Undecided
            && view.is_complete()
        {
            console::note(format!(
                "\nTo extend it on the cluster, give each shard's command again with --continue --rounds {}, and merge into a new folder.",
                2 * rounds
            ));
        }
        Ok(status)
    })?;
    folder.end_merge();
    Ok(status)
}
