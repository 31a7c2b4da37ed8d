//! Format 2, which release 1.1.0 wrote: one folder of each kind of run.

use super::{expect_its_tables, expect_to_end_as_it_did, with_old_run};
use crate::lab::Lab;

/// Each kind, the table that only it has, and what its summary says.
const KINDS: [(&str, Option<&str>, &str); 8] = [
    ("plain", None, "Zoë,"),
    ("test", None, "H1"),
    ("swiss", Some("matches.csv"), "minimax:1 wins the Swiss tournament on tie-breaks"),
    ("knockout", Some("matches.csv"), "minimax:1 wins the knockout"),
    ("league", None, "Every current bot is rated to within 90 Elo"),
    ("rate", None, "minimax:1 is rated 522 (95% interval: 335 to 709)"),
    ("tune", Some("tuning.csv"), "against the starting values in 4 games"),
    ("grade", Some("marks.csv"), "Marked 3 students"),
];

fn with_kind(kind: &str) -> Lab {
    with_old_run(&format!("format-2/{kind}"))
}

#[test]
fn each_kind_gives_the_tables_that_it_had_and_is_left_as_it_was() {
    for (kind, own_table, summary) in KINDS {
        expect_its_tables(&format!("format-2/{kind}"), own_table, summary);
    }
}

#[test]
fn the_recorded_moves_and_the_analysis_are_read() {
    let lab = with_kind("plain");
    lab.ok("report run");
    assert!(lab.read("run/report.html").contains("Perfect moves"));
    let positions = lab.ok("export run --format positions").stdout;
    assert_eq!(positions.lines().count(), lab.lines("old/moves.csv").len());
}

fn expect_to_play_its_last_games_again(kind: &str) {
    expect_to_end_as_it_did(&format!("format-2/{kind}"));
}

#[test]
fn a_run_of_built_in_bots_that_was_cut_short_ends_as_it_did() {
    ["plain", "test", "swiss", "knockout", "rate"]
        .into_iter()
        .for_each(expect_to_play_its_last_games_again);
}

#[test]
#[cfg_attr(windows, ignore = "needs Unix")]
fn a_run_that_was_cut_short_plays_on_from_its_snapshots() {
    ["league", "grade"].into_iter().for_each(expect_to_play_its_last_games_again);
}
