//! Format 1, which release 1.0.0 wrote.

use super::with_old_run;
use crate::lab::{Lab, PROJECT, Row, column};

/// Without the columns that format 2 adds.
fn in_format_1(mut games: Vec<Row>) -> Vec<Row> {
    let added = ["black_id", "white_id", "seed_key", "starved", "run"];
    games.iter_mut().for_each(|game| game.retain(|name, _| !added.contains(&name.as_str())));
    games
}

#[test]
fn a_finished_run_of_format_1_gives_the_tables_that_it_had() {
    for command in ["report", "resume"] {
        let lab = with_old_run("format-1/finished");
        lab.ok(&format!("{command} run")).prints("careless: 4 illegal_move");
        assert_eq!(lab.read("run/games.csv"), lab.read("old/games.csv"));
        // There are new columns, and a bot that never made a legal move now ranks last.
        let figures = |file: String| {
            let mut rows = lab.table(&file);
            let is_old = |name: &String| name != "rank" && !name.starts_with("rating");
            rows.iter_mut().for_each(|row| row.retain(|name, _| is_old(name)));
            rows.sort();
            rows
        };
        for file in ["standings.csv", "pairings.csv"] {
            assert_eq!(figures(format!("run/{file}")), figures(format!("old/{file}")), "{file}");
        }
        assert_eq!(column(&lab.table("run/standings.csv"), "rank"), ["1", "2", "3", "3", "5"]);
        assert_eq!(lab.table("run/standings.csv")[4]["bot"], "careless");
        assert!(lab.read("run/report.html").contains("Perfect moves"));
        lab.ok("replay run 2").prints("illegal");
        assert_eq!(lab.ok("export run --format transcripts").stdout.lines().count(), 16);
    }
}

#[test]
fn an_interrupted_run_of_format_1_ends_as_an_unbroken_one() {
    let lab = with_old_run("format-1/interrupted");
    lab.ok("report run").notes("cut short").notes("has 25 of 80 games");
    lab.ok("resume run");
    assert_eq!(lab.lines("run/games.csv")[..26], lab.lines("old/games.csv")[..26]);
    // The old rows are among these, so openings and seeds are as they were.
    lab.begin_under_the_old_seeds("greedy random --seed 2026 --tc 600+1", "whole");
    lab.ok("resume whole --rounds 40");
    assert_eq!(lab.games("run"), in_format_1(lab.games("whole")));
    assert_eq!(column(&lab.table("run/standings.csv"), "games"), ["80", "80"]);
}

#[test]
fn reading_a_run_of_format_1_rewrites_neither_its_games_nor_its_settings() {
    let lab = with_old_run("format-1/finished");
    for command in [
        "report run",
        "resume run",
        "analyze run --empties 4",
        "export run",
        "merge --out copy run",
    ] {
        lab.ok(command);
        for file in ["run.json", "games.csv", "openings.txt"] {
            assert_eq!(
                lab.read(&format!("run/{file}")),
                lab.read(&format!("old/{file}")),
                "{command}"
            );
        }
    }
    assert_eq!(lab.tables("copy"), lab.tables("run"));
}

#[test]
fn a_run_of_format_1_continues_with_its_command_and_merges_only_with_its_own_seeds() {
    let lab = with_old_run("format-1/interrupted");
    let run = "greedy random --rounds 40 --seed 2026 --tc 600+1";
    lab.ok(&format!("{run} --shard 2/2 --out new"));
    lab.run("merge --out mixed old new").refuses("way of choosing random seeds");
    for (shard, out) in [("", "whole"), ("--shard 1/2", "half")] {
        lab.begin_under_the_old_seeds(&format!("{run} {shard}"), out);
        lab.ok(&format!("resume {out} --rounds 40"));
    }
    lab.ok("merge --out merged old half");
    lab.ok("resume merged");
    assert_eq!(lab.games("merged"), lab.games("whole"));
    lab.ok(&format!("{run} --rounds 41 --out run --continue")).prints("which has 25 games");
    assert_eq!(lab.games("run")[..80], in_format_1(lab.games("whole")));
    lab.ok("report run").prints("82 games");

    lab.ok(&format!("{run} --seed 1 --out other"));
    lab.write("old/games.csv", lab.read("other/games.csv"));
    lab.run("report old").refuses("from another run");
}

#[test]
#[cfg_attr(windows, ignore = "needs Unix")]
fn a_run_of_format_1_keeps_its_roster_and_is_judged_by_its_own_digests() {
    let lab = Lab::new();
    // Format 1 skipped a student with two subfolders, and gave a lone bot two built-ins to meet.
    lab.copy_bot("starter.sh", "class/cat.sh");
    let run = "class --no-sandbox --size 4 --seed 1 --move-time 1min";
    lab.begin_under_the_old_seeds(run, "run");
    lab.ok("resume run");
    rewrite_in_format_1(&lab, "run");
    lab.copy_bot("starter.sh", "class/ann/src/othello.sh");
    lab.write("class/ann/test/notes.txt", "");

    lab.run(&format!("{run} --rounds 2 --out run --continue")).refuses("holds another run");
    lab.ok("resume run --rounds 2");
    assert_eq!(lab.names("run"), ["cat", "random", "greedy"]);
    lab.expect_no_forfeit("run", 12);

    lab.write("class/cat.sh", lab.read("class/cat.sh") + "# better\n");
    lab.run("resume run --rounds 3").refuses("cat.sh (used by cat)");
}

/// For a run that depends on where its bots lie, and so cannot be stored.
fn rewrite_in_format_1(lab: &Lab, run: &str) {
    let read = |file: &str| serde_json::from_str::<serde_json::Value>(&lab.read(file)).unwrap();
    let new = read(&format!("{run}/run.json"));
    let mut old = read(&format!("{PROJECT}/tests/runs/format-1/interrupted/run.json"));
    for (key, value) in old.as_object_mut().unwrap() {
        if key != "format" && !new[key].is_null() {
            value.clone_from(&new[key]);
        }
    }
    for bot in old["bots"].as_array_mut().unwrap() {
        bot["digests"] = bot["files"].get("in_place").cloned().unwrap_or(serde_json::json!({}));
        let keys = ["name", "protocol", "program", "time", "digests"];
        bot.as_object_mut().unwrap().retain(|key, _| keys.contains(&key.as_str()));
    }
    lab.write(&format!("{run}/run.json"), old.to_string());
    let games = format!("{run}/games.csv");
    let cut = |row: &String| Vec::from_iter(row.split(',').take(18)).join(",") + "\n";
    lab.write(&games, String::from_iter(lab.lines(&games).iter().map(cut)));
}
