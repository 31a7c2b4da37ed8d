//! A program that sets `REFEREE_MESSAGES=json` gets each message on stderr as a line of JSON.

use serde_json::Value;

use crate::lab::{Lab, Outcome, expect_in};

/// Runs the referee, and returns the text of each message of this kind. Every line must be JSON.
fn messages(arguments: &str, status: i32, kind: &str) -> Vec<String> {
    let lab = Lab::new();
    let outcome = Outcome::of(lab.command(arguments).env("REFEREE_MESSAGES", "json")).exits(status);
    let all = outcome.stderr.lines().map(|line| serde_json::from_str::<Value>(line).expect(line));
    all.filter(|it| it["kind"] == kind).map(|it| it["text"].as_str().unwrap().to_owned()).collect()
}

#[test]
fn progress_warnings_addresses_and_results_are_told_apart() {
    let run = "random greedy --size 4 --opening-plies 0 --rounds 30 --seed 1 --json";
    expect_in(&messages(run, 0, "progress")[0], "/60 games");
    expect_in(&messages(run, 0, "note").concat(), "Head to head");
    expect_in(&messages(&format!("{run} --watch"), 0, "address")[0], "http://127.0.0.1:");
    let repeats = "perfect perfect --size 4 --opening-plies 0 --rounds 500 --seed 1 --json";
    assert!(messages(repeats, 0, "warning")[0].starts_with("only "));
}

#[test]
fn an_error_comes_without_its_label_also_from_the_parser_of_flags() {
    assert!(messages("gredy random", 2, "error")[0].starts_with("unknown bot `gredy`"));
    assert!(messages("--round 5", 2, "error")[0].starts_with("unexpected argument"));
}

#[test]
fn the_progress_of_a_sequential_test_has_its_elo_and_its_pairs() {
    let progress = messages("greedy random --sprt 0,100 --size 6 --seed 1 --json", 0, "progress");
    [" games, LLR ", "), Elo ", "), pairs ["].iter().for_each(|part| expect_in(&progress[0], part));
}
