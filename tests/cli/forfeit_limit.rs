//! `--max-forfeits`.

use crate::lab::{Lab, column};

const CLUMSY: &str = "clumsy='./misfit swap' --size 6 --seed 1 --move-time 1min";

#[test]
fn a_run_stops_at_the_same_game_at_any_concurrency_and_resume_can_raise_the_limit() {
    let lab = Lab::with_fixtures();
    let run = format!("random greedy {CLUMSY} --rounds 10");
    lab.ok(&format!("{run} --out whole"));
    let whole = lab.games("whole");
    let forfeits = (0..).zip(&whole).filter(|(_, game)| game["ending"] != "finished");
    let sixth = forfeits.map(|(place, _)| place).nth(5).unwrap();
    for jobs in [1, 3] {
        let out = format!("run{jobs}");
        lab.run(&format!("{run} --max-forfeits 5 -j {jobs} --out {out}"))
            .exits(5)
            .prints("Stopped: clumsy has forfeited 6 games")
            .prints("row and column may be swapped");
        assert_eq!(lab.games(&out), whole[..=sixth]);
        assert!(lab.path(&format!("{out}/forfeits/{}.txt", sixth + 1)).exists());
    }
    lab.run("resume run3").exits(5);
    lab.ok("resume run3 --max-forfeits 1000");
    assert_eq!(lab.games("run3"), whole);
}

#[test]
fn the_limit_ends_a_test_or_an_event_too() {
    let lab = Lab::with_fixtures();
    lab.run(&format!("random {CLUMSY} --sprt 0,20 --max-forfeits 0 --out test")).exits(5);
    assert_eq!(column(&lab.games("test"), "ending"), ["illegal_move"]);
    let swiss = format!("random greedy {CLUMSY} minimax:1 --swiss 3 --rounds 2 --max-forfeits 1");
    for jobs in [1, 8] {
        lab.run(&format!("{swiss} -j {jobs} --out {jobs}")).exits(5);
    }
    assert_eq!((lab.games("1"), lab.tables("1")), (lab.games("8"), lab.tables("8")));
}

#[test]
fn forfeits_past_the_deciding_round_do_not_undo_the_verdict_of_merged_shards() {
    let lab = Lab::with_fixtures();
    let test = format!("random {CLUMSY} --sprt 0,200 --rounds 60");
    lab.ok(&format!("{test} --max-forfeits 1000 --out alone"));
    let forfeits = lab.endings("alone").iter().filter(|ending| *ending != "finished").count();
    for shard in 1..=2 {
        lab.ok(&format!("{test} --shard {shard}/2 --out s{shard}"));
    }
    lab.run("merge --out merged s2 s1").exits(4);
    lab.run(&format!("resume merged --max-forfeits {}", forfeits - 1)).exits(5);
    lab.ok(&format!("resume merged --max-forfeits {forfeits}"));
}

#[test]
fn a_leagues_replaced_version_is_not_held_to_the_limit() {
    let lab = Lab::with_fixtures();
    lab.ok(&format!("league ladder random greedy {CLUMSY} --within 200"));
    lab.ok("league ladder clumsy=minimax:1 --within 200 --max-forfeits 0").prints("clumsy#2");
}
