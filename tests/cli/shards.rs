//! `--shard`, `--continue` and `referee merge`.

use crate::lab::{Lab, Signal, column, wait_until};

const RUN: &str = "random greedy minimax:1 --size 6 --rounds 20 --seed 5";

fn sharded() -> Lab {
    let lab = Lab::new();
    lab.ok(&format!("{RUN} --out whole"));
    for shard in 1..=3 {
        lab.ok(&format!("{RUN} --shard {shard}/3 -j {shard} --out s{shard}"));
    }
    lab
}

#[test]
fn merged_shards_equal_the_unsharded_run() {
    let lab = sharded();
    let mut rounds = column(&lab.games("s3"), "round");
    rounds.dedup();
    assert_eq!(rounds, ["3", "6", "9", "12", "15", "18"]);
    lab.ok("merge --out merged s3 s1 s2 s1");
    assert_eq!(
        (lab.games("merged"), lab.tables("merged")),
        (lab.games("whole"), lab.tables("whole"))
    );
}

#[test]
fn a_missing_shard_is_named_and_resume_plays_it() {
    let lab = sharded();
    lab.ok("merge --out merged s1 s3").notes("missing 1 shard: 2/3").notes("referee resume merged");
    lab.ok("resume merged");
    assert_eq!(lab.games("merged"), lab.games("whole"));
}

#[test]
#[cfg_attr(windows, ignore = "needs Unix")]
fn parts_of_different_runs_are_refused() {
    let lab = Lab::with_fixtures();
    for folder in ["here", "there"] {
        lab.copy_bot("starter.sh", &format!("{folder}/mine.sh"));
    }
    lab.write("changed/mine.sh", lab.read("here/mine.sh") + "# better\n");
    lab.ok("here/mine.sh random --size 4 --rounds 2 --seed 1 --shard 1/2 --out first");
    for (number, (second, difference)) in [
        ("here/mine.sh random --seed 2", "--seed"),
        ("here/mine.sh random --seed 1 --move-time 2s", "time limit"),
        ("here/mine.sh random --seed 1 --opening-plies 2", "openings"),
        ("here/mine.sh greedy --seed 1", "bots, starting with greedy"),
        ("changed/mine.sh random --seed 1", "copies of mine.sh"),
    ]
    .into_iter()
    .enumerate()
    {
        lab.ok(&format!("{second} --size 4 --rounds 2 --shard 2/2 --out {number}"));
        lab.run(&format!("merge --out merged first {number}"))
            .refuses(&format!("differ in their {difference}"));
    }
    lab.ok("there/mine.sh random --size 4 --rounds 2 --seed 1 --shard 2/2 --out moved");
    lab.ok("merge --out merged first moved");

    for (shard, model) in [(1, "a/model"), (2, "b/model")] {
        lab.ok(&format!("'./misfit fair {model}' random --rounds 2 --seed 1 --shard {shard}/2 --out model{shard}"));
    }
    lab.run("merge --out models model1 model2").refuses("bots, starting with misfit");

    for out in ["a", "b"] {
        lab.ok(&format!("'./misfit whimsical' random --rounds 2 --seed 1 --out {out}"));
    }
    lab.run("merge --out conflict a b").refuses("both have a game number");
    assert!(!lab.path("conflict").exists());
}

#[test]
fn a_killed_shard_carries_on_with_the_same_command_line() {
    let lab = Lab::with_fixtures();
    let shard = "'./misfit gate 7' random --rounds 6 --seed 1 --shard 2/2 -j 1 --move-time 10min --continue";
    let referee = lab.start(&format!("{shard} --out run"));
    lab.await_gate();
    referee.stop_with(Signal::KILL);
    lab.write("open", "");
    lab.ok(&format!("{shard} --out run")).prints("Resuming run");
    lab.ok(&format!("{shard} --out whole"));
    assert_eq!(lab.games("run"), lab.games("whole"));
    lab.run(&format!("{shard} --size 4 --out run")).refuses("differs in its --size");
    lab.run(&format!("{} --out run", shard.replace("2/2", "1/2")))
        .refuses("differs in its --shard");
}

#[test]
fn a_shard_with_no_rounds_is_an_empty_run() {
    let lab = Lab::new();
    lab.ok("--rounds 1 --seed 1 --shard 2/2 --out run").prints("= 0 games");
    lab.expect_no_forfeit("run", 0);
}

#[test]
fn shards_of_a_test_merge_to_the_verdict_of_one_machine() {
    for (bots, status) in [("minimax:1 random", 0), ("random minimax:1", 3)] {
        let lab = Lab::new();
        let test = format!("{bots} --size 6 --sprt 0,50 --seed 2");
        let alone = lab.run(&test).exits(status).stdout;
        let shards = |rounds: u32| {
            (1..=2).for_each(|shard| {
                _ = lab.ok(&format!(
                    "{test} --rounds {rounds} --shard {shard}/2 --out s{shard} --continue"
                ))
            })
        };
        shards(2);
        lab.run("merge --out early s1 s2").exits(4).notes("--continue --rounds 4");
        shards(60);
        lab.run("merge --out part s2").exits(4).notes("missing 1 shard");
        lab.run("merge --out merged s2 s1").exits(status).prints(alone.lines().last().unwrap());
    }
}

#[test]
fn a_killed_merge_can_be_given_again_but_a_finished_one_is_kept() {
    let lab = Lab::new();
    lab.ok("--size 4 --rounds 5000 --seed 1 --out whole");
    for (number, file) in [".merging", "games.csv", "run.json", "standings.csv"].iter().enumerate()
    {
        let merge = format!("merge --out m{number} whole");
        let referee = lab.start(&merge);
        wait_until("the merge gets that far", || {
            lab.path(&format!("m{number}/{file}")).exists()
                || lab.path(&format!("m{number}/report.html")).exists()
        });
        referee.stop_with(Signal::KILL);
        let had_ended = !lab.path(&format!("m{number}/.merging")).exists();
        lab.run(&merge).exits(if had_ended { 2 } else { 0 });
        assert_eq!(lab.read(&format!("m{number}/games.csv")), lab.read("whole/games.csv"));
        lab.run(&merge).refuses("already holds a run");
    }
}
