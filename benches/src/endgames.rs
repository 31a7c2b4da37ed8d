//! Times the exact solver, on published endgame problems and on the games of a run.

use std::time::Instant;

use anyhow::{Result, ensure};

use crate::harness::{Harness, at_least, at_most, medians};
use crate::league::table;
use crate::release::LAST_RELEASE;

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

/// Times the solver on positions with 18 to 22 empty squares: in the last release, and in the
/// current code on one core and on all cores.
pub fn solver(harness: &Harness) -> Result<()> {
    let problems = problems(harness)?;
    let last = harness.at_commit(LAST_RELEASE)?;
    // With `RAYON_NUM_THREADS=0`, rayon starts one thread for each core.
    let time = |harness: &Harness, threads: &str| {
        let began = Instant::now();
        for transcript in &problems {
            let mut command = harness.command(&["solve", transcript]);
            ensure!(command.env("RAYON_NUM_THREADS", threads).status()?.success(), "solve failed");
        }
        Ok(began.elapsed().as_secs_f64())
    };
    let [then, one, all] = medians(
        "s",
        3,
        [
            ("solve, 1.2.0", &|| time(&last, "1")),
            ("solve, one core", &|| time(harness, "1")),
            ("solve, all cores", &|| time(harness, "0")),
        ],
    )?;
    at_least("one core: speed / 1.2.0", then / one, 0.95);
    at_least("all cores: speed / one core", one / all, 1.5);
    Ok(())
}

/// Returns the transcripts of three positions for each number of empty squares from 18 to 22. They
/// come from games between `minimax` bots, so they do not depend on the engine's weights.
fn problems(harness: &Harness) -> Result<Vec<String>> {
    let (run, _) = harness.play(&["minimax:4", "minimax:5"], 8, &["--seed", "1"])?;
    let mut games: Vec<String> =
        table(&format!("{run}/games.csv"))?.iter().map(|game| game["moves"].clone()).collect();
    games.sort();
    let beginnings = games.iter().zip((18..=22).cycle()).take(15);
    Ok(beginnings
        .filter_map(|(moves, empties)| Some(moves.get(..2 * (60 - empties))?.to_owned()))
        .collect())
}
