//! Upgrades the `run.json` of an earlier format to the current format, one format at a time.
//!
//! Run folders on users' disks depend on these steps, so the steps must never change. They work on
//! plain JSON, so changes to the program's types cannot affect them. No step touches `games.csv`:
//! replacing `run.json` is the whole migration, so it cannot be left half done.

use serde_json::{Map, Value, json};

use crate::game::evidence::ForfeitEvidence;

/// The migration steps. The step at index `n` upgrades `run.json` from format `n + 1` to `n + 2`.
const UPGRADE_STEPS: [fn(&mut Value) -> Option<()>; 3] =
    [upgrade_format_1_to_2, upgrade_format_2_to_3, upgrade_format_3_to_4];

/// The format number of the run folders that this release writes. Raise it only by adding a
/// migration step, because every release must open the runs of all earlier releases.
pub const CURRENT_FORMAT: u64 = UPGRADE_STEPS.len() as u64 + 1;

/// Returns the JSON `run` upgraded from `format`, which is from 1 to [`CURRENT_FORMAT`], to the
/// current format. Returns `None` if `run` lacks something that its format requires.
pub fn upgrade_to_current(mut run: Value, format: u64) -> Option<Value> {
    run.as_object()?;
    UPGRADE_STEPS.iter().skip(format as usize - 1).try_for_each(|step| step(&mut run))?;
    run["format"] = CURRENT_FORMAT.into();
    Some(run)
}

/// Upgrades `run.json` from format 1, which had only round robins, to format 2. The run's rows in
/// `games.csv` get no stamp (the hash that identifies the run), even when more games are added.
fn upgrade_format_1_to_2(run: &mut Value) -> Option<()> {
    run["kind"] = json!({ "round_robin": { "gauntlet": run.get("gauntlet")?, "sprt": run["sprt"], "shard": run["shard"] } });
    run["record_moves"] = false.into();
    run["skipped"] = json!([]);
    Some(())
}

/// Upgrades `run.json` from format 2 to 3. Format 2 seeded each game of a round-robin tournament by
/// the game's number, and listed a bot's files in two places.
fn upgrade_format_2_to_3(run: &mut Value) -> Option<()> {
    run["pairs_share_seeds"] = run.get("kind")?.get("round_robin").is_none().into();
    for bot in run.get_mut("bots")?.as_array_mut()? {
        let data = bot.pointer("/program/files/data").and_then(Value::as_object);
        let mut files = data.cloned().unwrap_or_default();
        files.extend(bot.get("digests")?.as_object()?.clone());
        bot["files"] = json!({ "in_place": files });
    }
    Some(())
}

/// Upgrades `run.json` from format 3 to 4. Format 3 stored the run's copy of a bot's files as a
/// folder, and recorded an absent file as an empty hash.
fn upgrade_format_3_to_4(run: &mut Value) -> Option<()> {
    for bot in run.get_mut("bots")?.as_array_mut()? {
        let list = |key: &str| bot["files"][key].as_object().cloned().unwrap_or_default();
        let (absent, used): (Map<_, _>, Map<_, _>) =
            list("kept").into_iter().partition(|it| it.1 == "");
        let in_place = Map::from_iter(list("in_place").into_iter().filter(|it| it.1 != ""));
        let written =
            bot["files"]["written"].as_array().into_iter().flatten().filter_map(Value::as_str);
        let written = Map::from_iter(written.map(|name| (name.to_owned(), Value::Null)));
        bot["files"] = json!({
            "in_place": in_place,
            "written": written,
            "used": used,
            "tested": Map::from_iter(absent.into_iter().map(|(name, _)| (name, false.into()))),
            "since": bot["files"]["since"],
            "is_unobserved": bot["files"]["is_unobserved"] == true,
        });
        let layout = bot["program"]["files"]["layout"].clone();
        let Some(snapshot) = bot.pointer_mut("/program/files/snapshot").filter(|it| it.is_object())
        else {
            continue;
        };
        let grows = snapshot["grows"] == true;
        let is_whole = !grows && layout != "named";
        snapshot["kept_as"] = json!({ "folder": { "name": snapshot.get("folder")?, "dir": snapshot.get("dir")?, "is_whole": is_whole } });
        snapshot["counted"] = "all".into();
        let is_users_own = layout == "named" || layout == "workspace";
        snapshot["is_isolated"] = (!is_users_own || (!grows && snapshot["build"].is_null())).into();
    }
    Some(())
}

/// Parses the text file that explains a forfeit. Formats 1 and 2 stored a forfeit's evidence only
/// as such text, without JSON.
pub fn parse_format_2_evidence(text: &str) -> Option<ForfeitEvidence> {
    let (heading, rest) = text.split_at(text.find("\n\n")? + 2);
    let (observations, command) = rest.rsplit_once("To reproduce:\n")?;
    let stderr = observations.split_once("\nEnd of its stderr:\n").map(|(_, section)| {
        let lines = section.trim_end().lines().map(|line| line.get(4..).unwrap_or_default());
        Vec::from_iter(lines).join("\n")
    });
    Some(ForfeitEvidence {
        heading: heading.into(),
        observations: observations.into(),
        stderr,
        command: Some(command.trim().into()),
    })
}
