//! A league that follows a network through its training.
#![cfg(unix)]

use crate::lab::{Lab, column, expect_in, number};

/// Its checkpoints each name the built-in that it plays as.
fn lab_with(checkpoints: &[(&str, &str)]) -> Lab {
    let lab = Lab::new();
    lab.write("net.sh", "exec referee builtin \"$(cat \"$1\")\"\n");
    checkpoints.iter().for_each(|(name, bot)| lab.write(&format!("saved here/{name}"), bot));
    lab
}

const CALL: &str = "league ladder 'net=net.sh {}' level:3 --size 6 --seed 1 --within 100 --move-time 1min --each 'saved here/step_*.pt'";

fn labels(lab: &Lab) -> Vec<String> {
    let mut rows = lab.table("ladder/standings.csv");
    rows.retain(|row| row["bot"].starts_with("net"));
    rows.sort_by_key(|row| number(row, "version") as u64);
    column(&rows, "label")
}

#[test]
fn each_checkpoint_is_entered_once_in_natural_order_and_placed() {
    let lab = lab_with(&[
        ("step_10.pt", "level:6"),
        ("step_9.pt", "level:1"),
        ("step_100.pt", "level:2"),
    ]);
    let outcome = lab.ok(&format!("{CALL} --json"));
    expect_in(
        &outcome.stderr,
        "The best version of net is net#2 (step_10). The newest version, net#3 (step_100), is ",
    );
    expect_in(&outcome.stderr, "The difference in rating is too large to be luck");
    expect_in(&outcome.stderr, "net#2 (step_10) has the highest rating");
    let json: serde_json::Value = serde_json::from_str(&outcome.stdout).unwrap();
    assert_eq!([&json["best"]["bot"], &json["best"]["label"]], ["net#2", "step_10"]);
    assert_eq!(labels(&lab), ["step_9", "step_10", "step_100"]);
    assert!(lab.table("ladder/standings.csv").iter().all(|row| number(row, "games") > 16.0));
    expect_in(&lab.read("ladder/report.html"), r#""title":"Rating on 6x6","across":"step""#);

    let games = lab.games("ladder").len();
    lab.write("saved here/step_9.pt", "level:1");
    lab.ok(CALL);
    assert_eq!(lab.games("ladder").len(), games);
    std::fs::remove_file(lab.path("saved here/step_10.pt")).unwrap();
    lab.write("saved here/step_200.pt", "level:6");
    lab.write("saved here/step_300.pt", "no bot");
    lab.ok(CALL).prints("Entered net#4 (step_200)").notes("net with step_300 could not start");
    assert_eq!(labels(&lab).len(), 4);
    lab.expect_no_forfeit("ladder", lab.games("ladder").len());
}

#[test]
#[cfg(target_os = "linux")]
fn one_that_is_open_for_writing_waits_for_the_next_call() {
    let lab = lab_with(&[("step_1.pt", "level:2"), ("step_2.pt", "level:3")]);
    let writer = std::fs::File::options().append(true).open(lab.path("saved here/step_2.pt"));
    let _reader = std::fs::File::open(lab.path("saved here/step_1.pt")).unwrap();
    lab.ok(&format!("{CALL} --rounds 2")).notes("step_2.pt, which is still being written");
    assert_eq!(labels(&lab), ["step_1"]);
    drop(writer);
    // A child of another test may hold the descriptor for a moment.
    crate::lab::wait_until("it is entered", || {
        lab.ok(&format!("{CALL} --rounds 2")).stdout.contains("step_2")
    });
}

#[test]
fn mistakes_are_named() {
    let lab = lab_with(&[("step_1.pt", "no bot")]);
    lab.run(CALL).refuses("net could not start");
    lab.run("league ladder net.sh greedy --each 'saved*/*'").refuses("needs a bot with {}");
    lab.run("league ladder 'net.sh {}' greedy --each 'none/*'").refuses("nothing matches");
}

#[test]
fn several_versions_are_named_in_one_call_and_a_second_call_adds_none() {
    let lab = Lab::new();
    for _ in 0..2 {
        lab.ok("league ladder eng=level:1 eng=level:2 greedy --size 6 --seed 1 --within 150");
        assert_eq!(lab.names("ladder"), ["eng", "eng#2", "greedy"]);
    }
    assert!(lab.table("ladder/standings.csv").iter().all(|row| number(row, "games") > 0.0));
}

#[test]
fn a_crowded_league_plays_the_same_games_with_few_starts() {
    let lab = Lab::new();
    lab.write("counted.sh", "echo >>\"$2\"; exec referee builtin \"level:$(($1 % 4 + 1))\"\n");
    let mut starts = Vec::new();
    for (out, processes) in [("roomy", 64), ("tight", 8)] {
        let log = tempfile::tempdir().unwrap();
        let log = log.path().join("starts");
        let bots = String::from_iter(
            (0..16).map(|it| format!("'b{it}=counted.sh {it} {}' ", log.display())),
        );
        lab.ok(&format!("league {out} {bots} --size 6 --seed 1 --within 150 -j 1 --move-time 1min --max-processes {processes}"));
        starts.push(std::fs::read(log).unwrap().len());
    }
    assert_eq!(lab.games("tight"), lab.games("roomy"));
    assert!(starts[0] < starts[1] && starts[1] < 3 * starts[0], "{starts:?}");
}

#[test]
fn new_code_is_not_credited_to_the_next_checkpoint() {
    let lab = lab_with(&[("step_1.pt", "level:2"), ("step_2.pt", "level:3")]);
    lab.ok(CALL);
    lab.write("net.sh", "exec referee builtin \"$(head -n 1 \"$1\")\"\n");
    lab.ok(CALL)
        .prints("Entered net#3 (step_2)")
        .notes("net.sh has changed, so the earlier checkpoints");
    lab.write("saved here/step_3.pt", "level:4");
    assert!(!lab.ok(CALL).stderr.contains("has changed"));
    assert_eq!(labels(&lab), ["step_1", "step_2", "step_2", "step_3"]);
}

#[test]
fn a_word_of_a_command_may_be_the_name_of_the_league() {
    let lab = lab_with(&[]);
    lab.write("mine.sh", "exec referee builtin greedy\n");
    lab.ok("league ladder 'mine.sh ladder' random --size 4 --rounds 2 --move-time 1min");
}

#[test]
fn a_new_checkpoint_among_a_bots_files_is_no_new_code() {
    let lab = lab_with(&[("step_1.pt", "level:2"), ("step_2.pt", "level:3")]);
    lab.write("referee.toml", "[[bot]]\nname = 'net'\ncommand = 'net.sh'\nfiles = ['saved here']");
    let call = CALL.replace("net=net.sh {}", "net {}");
    lab.ok(&call);
    lab.write("saved here/step_3.pt", "level:4");
    lab.write("saved here/step_4.pt", "level:1");
    lab.ok(&call).prints("Entered net#3 (step_3)");
    assert_eq!(labels(&lab), ["step_1", "step_2", "step_3", "step_4"]);
}

/// Returns the chart of all bots from a league's page.
fn curve(lab: &Lab) -> serde_json::Value {
    let page = lab.read("ladder/report.html");
    let chart = &page[page
        .find(r#"{"title":"Rating on 6x6""#)
        .or(page.find(r#""title":"Rating on 6x6""#))
        .unwrap()..];
    let chart = format!("{{{}", chart.trim_start_matches('{'));
    serde_json::Deserializer::from_str(&chart).into_iter().next().unwrap().unwrap()
}

fn places(lab: &Lab) -> Vec<f64> {
    let points = curve(lab)["series"][0]["points"].as_array().unwrap().clone();
    points.iter().map(|point| point[0].as_f64().unwrap()).collect()
}

fn call_with(pattern: &str) -> String {
    CALL.replace("step_*.pt", pattern)
}

#[test]
fn the_curve_runs_over_the_steps_that_the_names_give() {
    for (names, pattern, label, steps) in [
        (
            ["e=0-step=100-loss=0.91.ckpt", "e=1-step=200-loss=0.55.ckpt"],
            "*",
            "e=1-step=200-loss=0.55",
            [100.0, 200.0],
        ),
        (
            ["checkpoint-500/model.bin", "checkpoint-1000/model.bin"],
            "*/model.bin",
            "checkpoint-1000",
            [500.0, 1000.0],
        ),
        (["net_250k.pt", "net_1M.pt"], "*.pt", "net_1M", [250e3, 1e6]),
        (["e9_30.pt", "e8_70.pt"], "e*_{step}.pt", "e8_70", [30.0, 70.0]),
        (["e10_acc7.pt", "e30_acc9.pt"], "*", "e30_acc9", [1.0, 2.0]),
    ] {
        let lab = lab_with(&[(names[0], "level:2"), (names[1], "level:3")]);
        let said = lab.ok(&call_with(pattern)).stdout;
        assert_eq!(places(&lab), steps, "{names:?}");
        let newest = said.split("newest, net").nth(1).unwrap();
        assert_eq!(newest.split(['(', ')']).nth(1), Some(label));
        assert_eq!(curve(&lab)["ticks"][1][1] == label, steps[1] == 2.0);
        expect_in(&lab.read("ladder/report.html"), &format!(r#" ({label})"]}}"#));
    }
}

#[test]
fn a_late_entry_a_final_file_and_a_temporary_folder_do_not_spoil_the_curve() {
    let lab = lab_with(&[("200", "level:3"), ("300", "level:4"), ("400.tmp-17", "level:1")]);
    lab.ok(&call_with("*")).notes("400.tmp-17, which is still being written");
    lab.write("saved here/100", "level:2");
    lab.write("saved here/final", "level:4");
    lab.ok(&call_with("*")).prints("The newest version, net#2 (300)");
    assert_eq!(labels(&lab), ["200", "300", "100", "final"]);
    assert_eq!(places(&lab), [100.0, 200.0, 300.0]);
    expect_in(&curve(&lab)["levels"].to_string(), "net#4 (final)");
    let games = lab.games("ladder").len();
    assert!(!lab.ok(&call_with("*")).stdout.contains("Entered"));
    assert_eq!(lab.games("ladder").len(), games);
}

#[test]
fn with_a_level_the_target_is_about_the_fixed_scale() {
    let lab =
        lab_with(&[("step_1.pt", "level:2"), ("step_2.pt", "level:3"), ("step_3.pt", "level:4")]);
    lab.ok(&CALL.replace("--within 100", "--within 60"));
    for row in lab.table("ladder/standings.csv") {
        assert!(number(&row, "rating_high") - number(&row, "rating_low") <= 120.0, "{row:?}");
    }
}

#[test]
fn a_rating_that_is_only_a_bound_is_no_point_of_the_curve() {
    let lab = lab_with(&[("step_1.pt", "random"), ("step_2.pt", "level:7")]);
    lab.ok(&format!("{} --rounds 12", CALL.replace("level:3", "level:1")));
    assert_eq!(places(&lab), [1.0]);
    assert_eq!(curve(&lab)["series"][0]["bounds"][0]["direction"], "up");
}
