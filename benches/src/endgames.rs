//! The solver, on a published problem set and on a run.

use anyhow::Result;

use crate::harness::{Harness, at_most, medians};

pub fn solve_and_analyze(harness: &Harness) -> Result<()> {
    let (run, _) = harness.play(&["random", "greedy"], 1000, &["--seed", "1"])?;
    let [analysis] = medians(
        "s",
        3,
        [("analyze, 2,000 games", &|| Ok(harness.time(&["analyze", &run])?.seconds))],
    )?;
    at_most("analyze, seconds", analysis, 60.0);

    let Ok(folder) = std::env::var("REFEREE_TEST_DATA") else {
        println!(
            "solve: not measured; it needs fforum-1-19.obf in the folder named by REFEREE_TEST_DATA"
        );
        return Ok(());
    };
    let problems = format!("{folder}/fforum-1-19.obf");
    let [solving] = medians(
        "s",
        5,
        [("solve, FForum 1-19", &|| {
            Ok(harness.time(&["solve", "--positions", &problems])?.seconds)
        })],
    )?;
    at_most("solve, seconds", solving, 2.0);
    Ok(())
}
