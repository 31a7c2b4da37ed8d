//! Format 3, which release 1.2.0 wrote: one folder of each kind of run, and one with a function.

use super::{expect_its_tables, expect_to_end_as_it_did, with_old_run};

#[test]
fn each_kind_gives_the_tables_that_it_had_and_is_left_as_it_was() {
    for (kind, own_table, summary) in [
        ("plain", None, "Zoë,"),
        ("test", None, "H1"),
        ("swiss", Some("matches.csv"), "minimax:2 wins the Swiss tournament on tie-breaks"),
        ("knockout", Some("matches.csv"), "minimax:1 wins the knockout"),
        ("league", None, "step_2"),
        ("function", None, "agent:place leads"),
        ("rate", None, "minimax:1 is rated 295 (95% interval: 111 to 478)"),
        ("tune", Some("tuning.csv"), "against the starting values in 4 games"),
        ("grade", Some("marks.csv"), "Marked 2 students"),
    ] {
        expect_its_tables(&format!("format-3/{kind}"), own_table, summary);
    }
}

#[test]
fn the_analysis_is_read() {
    with_old_run("format-3/plain").ok("report run --json").prints("lost_in_opening");
}

#[test]
fn a_run_of_built_in_bots_that_was_cut_short_ends_as_it_did() {
    for kind in ["plain", "test", "swiss", "knockout", "rate"] {
        expect_to_end_as_it_did(&format!("format-3/{kind}"));
    }
}

#[test]
#[cfg_attr(windows, ignore = "needs Unix")]
fn a_run_that_was_cut_short_plays_on_from_its_snapshots() {
    ["format-3/league", "format-3/grade"].into_iter().for_each(expect_to_end_as_it_did);
}

#[test]
#[ignore = "needs Python"]
fn a_function_plays_on_in_the_form_that_it_had() {
    expect_to_end_as_it_did("format-3/function");
}
