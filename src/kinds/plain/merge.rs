//! Implements `referee merge`, which joins the shards of a run (parts played separately with
//! `--shard`) into one run.

use std::path::PathBuf;

use anyhow::{Context, Result};
use clap::Args;

use super::settings::{RoundRobinSettings, Shard};
use crate::base::error::{bad_input, refuse};
use crate::base::text::{count_with_noun, truncate_with_ellipsis};
use crate::report::terminal::console;
use crate::session::kind::{read_run_kind_settings, serialize_run_kind_settings};
use crate::session::results::{JsonOutputFlag, show_stored_results, with_locked_run_results};
use crate::session::{ExitStatus, RunKindRegistry};
use crate::store::{LockedRunFolder, Manifest, Run, merge};

/// The arguments of `referee merge`.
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
    output: JsonOutputFlag,
}

/// Merges the shards into a new run folder, warns of any missing shards, and shows the combined
/// results.
pub fn run(arguments: &Arguments, kinds: RunKindRegistry) -> Result<ExitStatus> {
    let parts =
        arguments.runs.iter().map(|folder| kinds.open_run(folder)).collect::<Result<Vec<_>>>()?;
    arguments.output.reserve_stdout_if_json();
    let part_settings = parts.iter().map(round_robin_settings_of).collect::<Result<Vec<_>>>()?;
    let mut whole = Run {
        folder: arguments.out.clone(),
        manifest: merge_shard_manifests(&parts, &part_settings, kinds)?,
    };
    let is_out = |part: &&Run| part.folder.canonicalize().ok() == whole.folder.canonicalize().ok();
    if let Some(part) = parts.iter().find(is_out) {
        refuse!(
            "{} is one of the parts that are being merged. Choose another folder with --out.",
            part.folder.display()
        );
    }
    let mut folder = LockedRunFolder::create_for_merge(&whole.folder)?;
    merge::merge_shards(&parts, &mut whole, &mut folder)?;
    let missing: Vec<String> =
        missing_shards(&part_settings).iter().map(ToString::to_string).collect();
    if !missing.is_empty() {
        console::warn(format!(
            "missing {}: {}",
            count_with_noun(missing.len(), "shard"),
            truncate_with_ellipsis(&missing.join(", "), 1000)
        ));
    }
    let status = with_locked_run_results(&whole.folder, kinds, |view| {
        let games = count_with_noun(view.tally.finished_games.len(), "game");
        console::print_result(format!(
            "Merged {games} from {}.",
            count_with_noun(parts.len(), "folder")
        ))?;
        let status = show_stored_results(view, kinds)?;
        if let (Some(rounds), None) =
            (view.run.manifest.settings.rounds, view.tally.sequential_test_verdict())
            && status == ExitStatus::Undecided
            && view.is_complete()
        {
            console::print_note(format!(
                "\nTo play more games, run each shard's command again with --continue --rounds {}, and merge into a new folder.",
                2 * rounds
            ));
        }
        Ok(status)
    })?;
    folder.remove_unfinished_merge_marker();
    Ok(status)
}

/// Returns the round-robin settings of a run that is to be merged. Fails for other kinds of run,
/// which cannot have shards.
fn round_robin_settings_of(part: &Run) -> Result<RoundRobinSettings> {
    read_run_kind_settings(&part.manifest)?.ok_or_else(|| {
        bad_input!(
            "{folder} holds {kind_of_run}, which has no shards and cannot be merged. Shards are \
             the parts of a run that was split with --shard. To continue this run, use `referee \
             resume`.",
            folder = part.folder.display(),
            kind_of_run = part.manifest.rules.kind_name
        )
    })
}

/// Returns the manifest of the whole run that `parts` are shards of. Fails if the parts differ in
/// their bots, or in a setting that affects the games.
fn merge_shard_manifests(
    parts: &[Run],
    part_settings: &[RoundRobinSettings],
    kinds: RunKindRegistry,
) -> Result<Manifest> {
    let first = parts.first().context("there is nothing to merge")?;
    let mut whole = first.manifest.clone();
    for (part, plain) in parts.iter().zip(part_settings) {
        let own = plain.first_differing_option(&part_settings[0]).map(str::to_owned);
        let changed = part.manifest.bots.iter().zip(&mut whole.bots).find_map(|(ours, theirs)| {
            let file = crate::intake::versions::merge_file_lists(theirs, ours)?;
            Some(format!("copies of {file}, a file of the bot {bot}", bot = theirs.name))
        });
        let confined = |run: &Run| {
            Vec::from_iter(
                run.manifest
                    .bots
                    .iter()
                    .map(|bot| bot.is_sandboxed(&run.manifest.settings.conditions)),
            )
        };
        let sandbox = (confined(part) != confined(first)).then(|| "--no-sandbox".to_owned());
        if let Some(difference) = own
            .or(part.manifest.first_differing_setting_or_bot(&first.manifest))
            .or(changed)
            .or(sandbox)
        {
            let [one, other] = [first, part].map(|run| run.folder.display());
            refuse!(
                "{one} and {other} differ in their {difference}. Only parts of one run can \
                 be merged. Play every part with the same referee, bots and options, changing \
                 only --shard and --out."
            );
        }
        whole.settings.rounds = whole.settings.rounds.max(part.manifest.settings.rounds);
        whole.settings.max_forfeits =
            whole.settings.max_forfeits.max(part.manifest.settings.max_forfeits);
        whole.changed_bots.extend(part.manifest.changed_bots.iter().cloned());
    }
    whole.settings.kind =
        serialize_run_kind_settings(&RoundRobinSettings { shard: None, ..part_settings[0] })?;
    whole.rules = kinds.run_kind_properties(&whole)?;
    Ok(whole)
}

/// Returns the shards (parts of a run, played with `--shard K/N`) that are not among `parts`, so
/// that the user can be warned. If the parts were played with different values of N, the missing
/// shards are not known, and the list is empty.
fn missing_shards(parts: &[RoundRobinSettings]) -> Vec<Shard> {
    let given: Vec<Shard> =
        parts.iter().map(|part| part.shard.unwrap_or(Shard::WHOLE_RUN)).collect();
    let count = given
        .first()
        .map(|first| first.count)
        .filter(|&count| given.iter().all(|shard| shard.count == count))
        .unwrap_or(0);
    (1..=count).map(|index| Shard { index, count }).filter(|shard| !given.contains(shard)).collect()
}
