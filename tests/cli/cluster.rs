//! The shipped ways to spread a run over machines, on this one.

use crate::lab::{Lab, Outcome, PROJECT, code_block, expect_in};

fn on_slurm(lab: &Lab, script: &str) {
    let drain =
        r#"drain() { until jobs=$(squeue --noheader) && [ -z "$jobs" ]; do sleep 0.1; done; }"#;
    let cluster = format!("{PROJECT}/tests/fixtures/one_node_slurm.sh");
    let script = format!("{drain}\n{script}");
    Outcome::of(
        lab.program("timeout").args(["-sKILL", "10m", "sh", &cluster, "sh", "-c", &script]),
    )
    .exits(0);
}

#[test]
#[ignore = "needs root, Slurm, munge and iproute2"]
fn the_slurm_script_submits_waves_until_a_test_is_decided() {
    let lab = Lab::new();
    let test = "minimax:1 random --sprt 0,50 --seed 1 --move-time 10min -j 1";
    let alone = lab.ok(&format!("{test} --out whole")).stdout;
    let wave = lab.games("whole").len().div_ceil(2 * 3);
    on_slurm(
        &lab,
        &format!("sh '{PROJECT}/cluster/slurm.sh' 2 night {test} --rounds {wave} && drain"),
    );
    assert_eq!(lab.lines("night/waves"), [1, 2, 3].map(|waves| (waves * wave).to_string()));
    expect_in(&lab.read("night/logs/merge.txt"), alone.lines().last().unwrap());
}

#[test]
#[ignore = "needs root, Slurm, munge and iproute2"]
fn the_slurm_script_plays_and_merges_and_carries_on_after_a_cancelled_shard() {
    let lab = Lab::with_fixtures();
    let run = "'./misfit gate 9' random --rounds 9 --seed 1 --move-time 10min";
    let script = format!(
        r#"set -e
        submit() {{ sh '{PROJECT}/cluster/slurm.sh' 3 night {run}; }}
        submit
        until [ -e waiting ]; do sleep 0.1; done
        scancel 1_2
        drain
        ls night > after-cancelling
        touch open
        submit
        drain"#
    );
    on_slurm(&lab, &script);

    assert_eq!(
        lab.lines("after-cancelling"),
        ["logs", "shard-1", "shard-2", "shard-3", "slurm.sh"]
    );
    expect_in(&lab.read("night/logs/shard-2.txt"), "Resuming night/shard-2, which has 2 games");
    lab.ok(&format!("{run} --out whole"));
    lab.expect_no_forfeit("night/merged", 18);
    assert_eq!(lab.games("night/merged"), lab.games("whole"));
}

#[test]
#[ignore = "needs GNU parallel, rsync and Python"]
fn the_parallel_lines_of_the_manual_equal_one_run_and_leave_nothing_on_the_nodes() {
    let lab = Lab::new();
    // Each node is a home folder on this machine. Like sshd, this sets SHELL: parallel runs that.
    let ssh = r#"#!/bin/sh
        export HOME=$NODES/$1 SHELL=/bin/sh
        shift
        [ "$1" != -- ] || shift
        mkdir -p "$HOME" && cd && exec sh -c "$*""#;
    lab.write("bin/ssh", ssh);
    let lines = code_block("docs/cluster.md", "sh", "parallel ").replace("1000", "30");
    for seed in ["--seed 1", "--seed 2"] {
        let set_up =
            "chmod +x bin/ssh\nexport NODES=$PWD/nodes PARALLEL_HOME=$PWD PATH=$PWD/bin:$PATH";
        lab.copy_bot("starter.py", "mine.py");
        lab.shell(&format!("set -e\n{set_up}\n{}", lines.replace("--seed 1", seed))).exits(0);
        lab.ok(&format!("mine.py greedy --rounds 30 {seed} --out whole"));
        lab.expect_no_forfeit("merged", 60);
        assert_eq!(lab.games("merged"), lab.games("whole"));
        lab.shell("rm -r merged whole shard-*").exits(0);
    }
    assert!(lab.path("nodes/node1").exists());
    assert!(!lab.snapshot("nodes").keys().any(|file| file.ends_with("games.csv")));
}
