//! `referee bench`.

use serde_json::Value;

use crate::lab::{Lab, expect_in, number};

const QUICK: &str = "--size 6 --count 80 --empties 10 --move-time 1min";

#[test]
fn the_engines_claims_hold_and_the_table_shows_where_it_stops_being_perfect() {
    let lab = Lab::new();
    let outcome = lab
        .ok(&format!("bench engine:3 greedy {QUICK} --json"))
        .notes("engine:3 made only perfect moves in positions with up to ")
        .notes("with perfect play, and found no error");
    let json: Value = serde_json::from_str(&outcome.stdout).unwrap();
    let rows = lab.table("results/bench.csv");
    assert_eq!(rows.len(), 160);
    for row in &rows {
        let is_solved = row["bot"] == "engine:3" && number(row, "empties") <= 6.0;
        assert_eq!(row["claim_right"], if is_solved { "1" } else { "" });
    }
    let share = |bot: &str| json["bots"][bot]["all"]["best_share"].as_f64().unwrap();
    assert!(share("engine:3") > share("greedy"));
    assert_eq!(json["comparison"]["same"], false);
}

#[test]
fn a_difference_fails_only_when_the_same_is_expected() {
    let lab = Lab::new();
    lab.ok(&format!("bench a=engine:2 b=engine:2 {QUICK} --expect-same"))
        .prints("the same moves and node counts (numbers of positions searched) in all 80")
        .prints("times as fast as b (95% interval");
    let said = lab.run(&format!("bench engine:2 engine:3 {QUICK} --expect-same")).exits(3).stdout;
    expect_in(&said, "The first position in which the two bots differ");
    let command = said.lines().find_map(|line| line.trim().strip_prefix("referee ")).unwrap();
    lab.run(command).exits(3).prints("engine:3 < {\"move\"");
    lab.run("bench greedy --expect-same").refuses("compares two bots");
}

#[test]
#[cfg(unix)]
fn a_wrong_claim_fails_with_the_smallest_position_and_a_command_that_asks_it_again() {
    let lab = Lab::new();
    // It is right but for one thing: it never claims a draw.
    lab.write("liar.sh", "referee builtin engine:4 | while read -r reply; do case $reply in\n*'\"solved\":0}') echo \"${reply%0\\}}2}\" ;;\n*) echo \"$reply\" ;; esac; done\n");
    let said =
        lab.run("bench liar.sh --size 4 --move-time 1min").exits(3).prints("to be wrong").stdout;
    let rows = lab.table("results/bench.csv");
    assert!(rows.iter().all(|row| (row["claim_right"] == "0") == (row["best_margin"] == "0")));
    let smallest = rows.iter().find(|row| row["claim_right"] == "0").unwrap();
    let command = said.lines().find_map(|line| line.trim().strip_prefix("referee ")).unwrap();
    assert!(command.ends_with(&smallest["history"]), "{command}");
    lab.run(command).exits(3).prints("claims +2");
}

#[test]
fn every_protocol_is_asked_and_those_that_need_moves_are_refused_bare_boards() {
    let lab = Lab::with_fixtures();
    lab.ok("--rounds 1 --out run");
    lab.write("boards.csv", lab.ok("export run --format positions").stdout);
    let terms = "--count 12 --empties 6 --move-time 1min";
    for (protocol, manner) in [("gtp", "egaroucid"), ("nboard", "ntest"), ("codingame", "plain")] {
        let bot = format!("'{protocol}:./foreigner {manner}'");
        lab.ok(&format!("bench {bot} --positions run {terms}"));
        assert_eq!(lab.table("results/bench.csv").len(), 12);
        let bare = lab.run(&format!("bench {bot} --positions boards.csv {terms}"));
        _ = if protocol == "codingame" {
            bare.exits(0)
        } else {
            bare.refuses("boards without moves")
        };
    }
}

#[test]
#[ignore = "needs Python"]
fn a_function_is_asked_and_one_that_fails_without_the_history_is_refused_bare_boards() {
    let lab = Lab::new();
    lab.write("f.py", "def f(legal_moves: list[str], history, board):\n    discs = sum(map(bool, sum(board, [])))\n    return legal_moves[0] if discs == 4 + len(history) // 2 else 'a1a1'\n");
    lab.ok(&format!("bench f.py:f {QUICK}"));
    lab.run("bench f.py:f --positions results/bench.csv").refuses("needs the moves so far");
}

#[test]
fn every_export_of_a_run_gives_its_positions() {
    let lab = Lab::new();
    lab.ok("random greedy --size 4 --opening-plies 0 --rounds 3 --seed 1 -j 1 --out run");
    let solved = |source: &str| lab.ok(&format!("solve --size 4 --positions {source}")).stdout;
    let expected = solved("run");
    assert!(expected.lines().count() > 20);
    for format in ["ggf", "transcripts", "json"] {
        lab.write("games", lab.ok(&format!("export run --format {format}")).stdout);
        assert_eq!(solved("games"), expected, "{format}");
    }
    assert_eq!(solved("run/games.csv"), expected);
    lab.ok("bench greedy --size 4 --positions games --move-time 1min");
    assert_eq!(lab.table("results/bench.csv").len(), expected.lines().count() - 1);
}

#[test]
fn the_table_replaces_only_an_earlier_table() {
    let lab = Lab::new();
    let bench = "bench greedy --size 4 --count 3 --move-time 1min --out";
    lab.write("mine.py", "print('mine')");
    lab.run(&format!("{bench} mine.py")).refuses("will not be replaced");
    assert_eq!(lab.read("mine.py"), "print('mine')");
    lab.ok(&format!("{bench} table.csv"));
    lab.ok(&format!("{bench} table.csv --count 2"));
    assert_eq!(lab.table("table.csv").len(), 2);
    lab.write("table.csv", lab.read("table.csv").replacen("failure", "failure,my notes", 1));
    lab.run(&format!("{bench} table.csv")).refuses("will not be replaced");
}
