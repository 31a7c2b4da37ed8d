//! The shipped ways to spread a run over machines, on this one.

use crate::lab::{Lab, Outcome, PROJECT, code_block, expect_in};

#[test]
#[ignore = "needs root, Slurm, munge and iproute2"]
fn the_slurm_script_plays_and_merges_and_carries_on_after_a_cancelled_shard() {
    let lab = Lab::with_fixtures();
    let run = "'./misfit gate 9' random --rounds 9 --seed 1 --move-time 10min";
    let script = format!(
        r#"set -e
        submit() {{ sh '{PROJECT}/cluster/slurm.sh' 3 night {run}; }}
        drain() {{ until jobs=$(squeue --noheader) && [ -z "$jobs" ]; do sleep 0.1; done; }}
        submit
        until [ -e waiting ]; do sleep 0.1; done
        scancel 1_2
        drain
        ls night > after-cancelling
        touch open
        submit
        drain"#
    );
    let cluster = format!("{PROJECT}/tests/fixtures/one_node_slurm.sh");
    Outcome::of(
        lab.program("timeout").args(["-sKILL", "10m", "sh", &cluster, "sh", "-c", &script]),
    )
    .exits(0);

    assert_eq!(lab.lines("after-cancelling"), ["logs", "shard-1", "shard-2", "shard-3"]);
    expect_in(&lab.read("night/logs/shard-2.txt"), "Resuming night/shard-2, which has 2 games");
    lab.ok(&format!("{run} --out whole"));
    lab.expect_no_forfeit("night/merged", 18);
    assert_eq!(lab.games("night/merged"), lab.games("whole"));
}

#[test]
#[ignore = "needs GNU parallel and Python"]
fn the_parallel_lines_of_the_manual_equal_one_run() {
    let lab = Lab::new();
    lab.copy_bot("starter.py", "mine.py");
    let lines = code_block("docs/cluster.md", "sh", "parallel ").replace("node1,node2,node3", ":");
    lab.shell(&format!("set -e\nexport PARALLEL_HOME=$PWD\n{lines}")).exits(0);
    lab.ok("mine.py greedy --rounds 1000 --seed 1 --out whole");
    lab.expect_no_forfeit("merged", 2000);
    assert_eq!(lab.games("merged"), lab.games("whole"));
}
