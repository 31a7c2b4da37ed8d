//! Openings from files, and balanced ones.

use std::collections::BTreeSet;

use sha2::{Digest, Sha256};

use crate::lab::{Lab, PROJECT, column};

/// The opening of each round.
fn openings(lab: &Lab, run: &str) -> Vec<String> {
    column(&lab.games(run), "opening").into_iter().step_by(2).collect()
}

#[test]
fn lines_that_reach_one_position_are_played_once_and_counted() {
    let lab = Lab::new();
    lab.write("book.txt", "f5d6  Perpendicular\nc4e3  The same, turned\nf5f6  Diagonal\nf5d6\n");
    lab.ok("--openings book.txt --rounds 3 --out run")
        .notes("Dropped 2 lines of book.txt")
        .notes("an earlier line reaches the same position")
        .notes("leaves 2 openings");
    assert_eq!(openings(&lab, "run"), ["f5d6", "f5f6", "f5d6"]);
}

#[test]
fn a_run_of_format_1_keeps_the_repeats_in_its_list() {
    let lab = Lab::new();
    let book = "f5d6\nc4e3\nf5d6\nf5f6\n";
    lab.write("book.txt", book);
    let old = format!("{PROJECT}/tests/runs/format-1/interrupted");
    let mut manifest: serde_json::Value =
        serde_json::from_str(&lab.read(&format!("{old}/run.json"))).unwrap();
    manifest["openings"] =
        serde_json::json!({"file": {"sha256": hex::encode(Sha256::digest(book))}});
    lab.write("run/run.json", manifest.to_string());
    lab.write("run/openings.txt", book);
    lab.write("run/games.csv", lab.lines(&format!("{old}/games.csv")).remove(0) + "\n");
    lab.ok("resume run");
    assert_eq!(openings(&lab, "run")[..4], ["f5d6", "c4e3", "f5d6", "f5f6"]);
}

#[test]
fn a_list_cut_to_the_start_position_can_be_resumed() {
    let lab = Lab::new();
    lab.write("book.txt", "f5d6\nf5f6");
    lab.ok("--openings book.txt --opening-plies 0 --rounds 1 --out run");
    lab.ok("resume run --rounds 2");
    assert_eq!(openings(&lab, "run"), ["", ""]);
}

#[test]
fn a_runs_games_and_exports_give_its_openings_again() {
    let lab = Lab::new();
    lab.ok("--size 6 --rounds 4 --seed 1 -j 1 --out first");
    lab.write("first.ggf", lab.ok("export first").stdout);
    lab.write("first.txt", lab.ok("export first --format transcripts").stdout);
    for (run, book) in [
        ("a", "first/games.csv"),
        ("b", "first.ggf --opening-plies 6"),
        ("c", "first.txt --opening-plies 6"),
    ] {
        lab.ok(&format!("--size 6 --rounds 4 --out {run} --openings {book}"));
        assert_eq!(openings(&lab, run), openings(&lab, "first"));
    }
    lab.run("--size 6 --openings first.ggf").refuses("add --opening-plies 6");
}

#[test]
fn a_wthor_file_is_known_by_its_name_in_either_case() {
    let lab = Lab::new();
    let mut bytes = vec![20, 25, 1, 1, 1, 0, 0, 0, 0, 0, 0xe9, 7, 0, 0, 22, 0];
    bytes.extend([0, 0, 0, 0, 0, 0, 32, 32, 56, 64, 33, 34]);
    lab.write("cut.wtb", &bytes);
    bytes.resize(16 + 68, 0);
    lab.write("WHOLE.WTB", &bytes);
    lab.ok("--openings WHOLE.WTB --opening-plies 3 --rounds 1 --out run");
    assert_eq!(openings(&lab, "run"), ["f5d6c3"]);
    lab.run("--openings cut.wtb").refuses("cut off at record 1 of 1");
}

#[test]
fn a_flag_wins_over_a_key_and_two_of_a_kind_work_together() {
    let lab = Lab::new();
    lab.write("book.txt", "f5d6c3d3c4");
    for (run, keys, flags, plies) in [
        ("keys", "openings = 'book.txt'\nopening-plies = 2", "", 2),
        ("flags", "opening-plies = 1", "--openings book.txt --opening-plies 3", 3),
        ("file", "opening-plies = 2\nbalanced = true", "--openings book.txt", 5),
        ("random", "openings = 'book.txt'", "--opening-plies 6", 6),
    ] {
        lab.write("referee.toml", keys);
        lab.ok(&format!("--rounds 1 --out {run} {flags}"));
        assert_eq!(openings(&lab, run)[0].len(), 2 * plies, "{run}");
    }
}

#[test]
fn shuffling_follows_the_seed_also_when_a_run_is_continued() {
    let lab = Lab::new();
    lab.ok("--size 4 --rounds 30 --seed 1 --out source");
    let flags = "--size 4 --openings source/games.csv --shuffle";
    lab.ok(&format!("{flags} --rounds 30 --seed 2 --out whole"));
    lab.ok(&format!("{flags} --rounds 30 --seed 3 --out other"));
    lab.ok(&format!("{flags} --rounds 5 --seed 2 --out parts"));
    lab.ok(&format!("{flags} --rounds 30 --out parts --continue"));
    let [source, whole, other, parts] =
        ["source", "whole", "other", "parts"].map(|run| openings(&lab, run));
    assert_eq!(whole, parts);
    assert!(whole != other && whole != source);
    assert_eq!(BTreeSet::from_iter(whole), BTreeSet::from_iter(source));
}

#[test]
fn balanced_openings_are_stored_and_are_the_same_when_extended_or_sharded() {
    let lab = Lab::new();
    let flags = "--opening-plies 6 --seed 1";
    lab.ok(&format!("{flags} --rounds 12 --out plain"));
    lab.ok(&format!("{flags} --balanced --rounds 12 --out whole"))
        .prints("balanced 6-move openings");
    assert_eq!(lab.lines("whole/openings.txt"), openings(&lab, "whole"));
    assert_ne!(openings(&lab, "whole"), openings(&lab, "plain"));

    for shard in 1..=2 {
        lab.ok(&format!("{flags} --balanced --rounds 6 --shard {shard}/2 --out part{shard}"));
    }
    lab.ok("merge part1 part2 --out joined");
    lab.ok("resume joined --rounds 12");
    assert_eq!(lab.games("joined"), lab.games("whole"));
    assert_eq!(lab.lines("joined/openings.txt"), lab.lines("whole/openings.txt"));

    lab.write("whole/openings.txt", "f5\n");
    lab.run("resume whole --rounds 13").refuses("openings.txt has changed");
    lab.ok("--balanced --size 6 --rounds 2");
    lab.ok("--balanced --size 4 --rounds 2");
}
