//! Brings the `run.json` of an earlier format up to date, one format at a time.
//!
//! Folders on users' disks depend on these steps, so they never change. They work on plain JSON, and so
//! cannot drift with the types that the program has today. No step touches `games.csv`: replacing
//! `run.json` is the whole migration, and cannot be left half done.

use serde_json::{Value, json};

use crate::game::evidence::Evidence;

/// The step at index `n` leads from format `n + 1` to the next.
const STEPS: [fn(&mut Value) -> Option<()>; 2] = [from_format_1, from_format_2];

/// Raise it only by adding a step: every release opens every earlier release's runs.
pub const FORMAT: u64 = STEPS.len() as u64 + 1;

/// `None` if `run` is not what its `format`, from 1 to [`FORMAT`], calls for.
pub fn upgraded(mut run: Value, format: u64) -> Option<Value> {
    run.as_object()?;
    STEPS.iter().skip(format as usize - 1).try_for_each(|step| step(&mut run))?;
    run["format"] = FORMAT.into();
    Some(run)
}

/// Format 1 knows only round robins. Its rows have no stamp, also when games are added.
fn from_format_1(run: &mut Value) -> Option<()> {
    run["kind"] = json!({ "round_robin": { "gauntlet": run.get("gauntlet")?, "sprt": run["sprt"], "shard": run["shard"] } });
    run["record_moves"] = false.into();
    run["skipped"] = json!([]);
    Some(())
}

/// Format 2 seeds each game of a plain run by its number, and has two lists of a bot's files.
fn from_format_2(run: &mut Value) -> Option<()> {
    run["pairs_share_seeds"] = run.get("kind")?.get("round_robin").is_none().into();
    for bot in run.get_mut("bots")?.as_array_mut()? {
        let data = bot.pointer("/program/files/data").and_then(Value::as_object);
        let mut files = data.cloned().unwrap_or_default();
        files.extend(bot.get("digests")?.as_object()?.clone());
        bot["files"] = json!({ "in_place": files });
    }
    Some(())
}

/// Formats 1 and 2 kept a forfeit's evidence only as text, in this layout.
pub fn evidence_of_format_2(text: &str) -> Option<Evidence> {
    let (heading, rest) = text.split_at(text.find("\n\n")? + 2);
    let (observations, command) = rest.rsplit_once("To reproduce:\n")?;
    let stderr = observations.split_once("\nEnd of its stderr:\n").map(|(_, section)| {
        let lines = section.trim_end().lines().map(|line| line.get(4..).unwrap_or_default());
        Vec::from_iter(lines).join("\n")
    });
    Some(Evidence {
        heading: heading.into(),
        observations: observations.into(),
        stderr,
        command: Some(command.trim().into()),
    })
}
