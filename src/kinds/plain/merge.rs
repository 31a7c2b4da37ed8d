//! Implements `referee merge`, which joins the shards of a run (parts played separately with
//! `--shard`) into one run.

use std::path::PathBuf;

use anyhow::{Context, Result};
use clap::Args;

use super::settings::{Plain, Shard};
use crate::base::error::{bad_input, refuse};
use crate::base::text::{counted, shortened};
use crate::report::terminal::console;
use crate::session::kind::{kind_of, to_store};
use crate::session::results::{JsonOption, show, with_latest};
use crate::session::{Kinds, Status};
use crate::store::{LiveFolder, Manifest, Run, merge};

#[derive(Args)]
#[group(skip)]
pub struct Arguments {
    /// An empty or new folder for the whole run
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    /// The run folders of the shards to merge
    #[arg(value_name = "RUN", required = true)]
    runs: Vec<PathBuf>,
    #[command(flatten)]
    output: JsonOption,
}

/// Merges the shards into a new run folder, warns of any missing shards, and shows the combined
/// results.
pub fn run(arguments: &Arguments, kinds: Kinds) -> Result<Status> {
    let parts =
        arguments.runs.iter().map(|folder| kinds.open(folder)).collect::<Result<Vec<_>>>()?;
    arguments.output.reserve_stdout();
    let plains = parts.iter().map(plain_of).collect::<Result<Vec<_>>>()?;
    let mut whole =
        Run { folder: arguments.out.clone(), manifest: common_manifest(&parts, &plains, kinds)? };
    let is_out = |part: &&Run| part.folder.canonicalize().ok() == whole.folder.canonicalize().ok();
    if let Some(part) = parts.iter().find(is_out) {
        refuse!(
            "{} is one of the parts that are being merged. Choose another folder with --out.",
            part.folder.display()
        );
    }
    let mut folder = LiveFolder::create_for_merge(&whole.folder)?;
    merge::join(&parts, &mut whole, &mut folder)?;
    let missing: Vec<String> = missing_shards(&plains).iter().map(ToString::to_string).collect();
    if !missing.is_empty() {
        console::warn(format!(
            "missing {}: {}",
            counted(missing.len(), "shard"),
            shortened(&missing.join(", "), 1000)
        ));
    }
    let status = with_latest(&whole.folder, kinds, |view| {
        let games = counted(view.tally.done.len(), "game");
        console::print_result(format!("Merged {games} from {}.", counted(parts.len(), "folder")))?;
        let status = show(view, kinds)?;
        if let (Some(rounds), None) = (view.run.manifest.settings.rounds, view.tally.verdict())
            && status == Status::Undecided
            && view.is_complete()
        {
            console::note(format!(
                "\nTo play more games, run each shard's command again with --continue --rounds {}, and merge into a new folder.",
                2 * rounds
            ));
        }
        Ok(status)
    })?;
    folder.end_merge();
    Ok(status)
}

/// Returns the round-robin settings of a run that is to be merged. Fails for other kinds of run,
/// which cannot have shards.
fn plain_of(part: &Run) -> Result<Plain> {
    kind_of(&part.manifest)?.ok_or_else(|| {
        bad_input!(
            "{} is {}, which has no shards and cannot be merged. To continue it, use `referee resume`.",
            part.folder.display(),
            part.manifest.rules.name
        )
    })
}

/// Returns the manifest of the whole run that `parts` are shards of. Fails if the parts differ in
/// their bots, or in a setting that affects the games.
fn common_manifest(parts: &[Run], plains: &[Plain], kinds: Kinds) -> Result<Manifest> {
    let first = parts.first().context("there is nothing to merge")?;
    let mut whole = first.manifest.clone();
    for (part, plain) in parts.iter().zip(plains) {
        let own = plain.difference_but_shard(&plains[0]).map(str::to_owned);
        let changed = part.manifest.bots.iter().zip(&mut whole.bots).find_map(|(ours, theirs)| {
            let file = crate::intake::versions::join_files(theirs, ours)?;
            Some(format!("copies of {file}, which belongs to {}", theirs.name))
        });
        let confined = |run: &Run| {
            Vec::from_iter(
                run.manifest
                    .bots
                    .iter()
                    .map(|bot| bot.is_confined(&run.manifest.settings.conditions)),
            )
        };
        let sandbox = (confined(part) != confined(first)).then(|| "--no-sandbox".to_owned());
        if let Some(difference) =
            own.or(part.manifest.difference_from(&first.manifest)).or(changed).or(sandbox)
        {
            let [one, other] = [first, part].map(|run| run.folder.display());
            refuse!(
                "{one} and {other} differ in their {difference}. Only parts of one run can be merged."
            );
        }
        whole.settings.rounds = whole.settings.rounds.max(part.manifest.settings.rounds);
        whole.settings.max_forfeits =
            whole.settings.max_forfeits.max(part.manifest.settings.max_forfeits);
        whole.changed_bots.extend(part.manifest.changed_bots.iter().cloned());
    }
    whole.settings.kind = to_store(&Plain { shard: None, ..plains[0] })?;
    whole.rules = kinds.rules(&whole)?;
    Ok(whole)
}

/// Returns the shards that are not among `parts`. The list is empty if the parts disagree on the
/// number of shards.
fn missing_shards(parts: &[Plain]) -> Vec<Shard> {
    let given: Vec<Shard> = parts.iter().map(|part| part.shard.unwrap_or(Shard::WHOLE)).collect();
    let count = given
        .first()
        .map(|first| first.count)
        .filter(|&count| given.iter().all(|shard| shard.count == count))
        .unwrap_or(0);
    (1..=count).map(|index| Shard { index, count }).filter(|shard| !given.contains(shard)).collect()
}
