//! Format 4, which release 1.3.0 wrote: one folder of each kind of run, and one each with a
//! function, a git revision and a class's notebooks.

use super::{expect_its_tables, expect_to_end_as_it_did, with_old_run};

#[test]
fn each_kind_gives_the_tables_that_it_had_and_is_left_as_it_was() {
    for (kind, own_table, summary) in [
        ("plain", None, "Zoë,"),
        ("test", None, "H1"),
        ("swiss", Some("matches.csv"), "minimax:2 wins the Swiss tournament on tie-breaks"),
        ("knockout", Some("matches.csv"), "minimax:1 wins the knockout"),
        ("league", None, "step_2"),
        ("revision", None, "mine@HEAD"),
        ("function", None, "agent:place leads"),
        ("rate", None, "minimax:1 is rated 295 (95% interval: 111 to 478)"),
        ("tune", Some("tuning.csv"), "against the starting values in 36 games"),
        ("grade", Some("marks.csv"), "Marked 2 students"),
        ("notebooks", Some("marks.csv"), "Marked 2 of 4 students"),
    ] {
        expect_its_tables(&format!("format-4/{kind}"), own_table, summary);
    }
}

#[test]
fn the_analysis_is_read() {
    with_old_run("format-4/plain").ok("report run --json").prints("lost_in_opening");
}

#[test]
fn a_run_of_built_in_bots_that_was_cut_short_ends_as_it_did() {
    for kind in ["plain", "test", "swiss", "knockout", "rate"] {
        expect_to_end_as_it_did(&format!("format-4/{kind}"));
    }
}

#[test]
#[cfg_attr(windows, ignore = "needs Unix")]
fn a_run_that_was_cut_short_plays_on_from_its_snapshots() {
    for kind in ["league", "revision", "grade"] {
        expect_to_end_as_it_did(&format!("format-4/{kind}"));
    }
}

#[test]
#[ignore = "needs Python"]
fn functions_play_on_in_the_form_and_with_the_handout_that_they_had() {
    ["format-4/function", "format-4/notebooks"].into_iter().for_each(expect_to_end_as_it_did);
}
