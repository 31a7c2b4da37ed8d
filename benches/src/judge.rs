//! Measures how accurate the engine's judgement of moves is, by comparing it with the exact solver
//! and by analysing bots of known strength.

use std::collections::HashMap;

use anyhow::{Context, Result};

use crate::harness::{Harness, at_least, at_most, sum_over_games};
use crate::league::table;

const TERMS: [&str; 4] = ["--seed", "1", "--move-time", "60s"];

/// Times the solver on the whole 6x6 game, and counts how often `level:10` gives up a win or a draw
/// on 6x6.
pub fn on_six(harness: &Harness) -> Result<()> {
    at_most("solve --size 6, seconds", harness.time(&["solve", "--size", "6"])?.seconds, 300.0);
    let (run, _) =
        harness.play(&["top=level:10", "level:9"], 40, &[&TERMS[..], &["--size", "6"]].concat())?;
    harness.time(&["analyze", &run, "--empties", "26"])?;
    let moves = sum_over_games(&run, |game| {
        Ok(game[if game["black"] == "top" { "black_moves" } else { "white_moves" }].parse()?)
    })?;
    let sign = |cell: &String| cell.parse::<i32>().map(i32::signum).ok();
    let mistakes = table(&format!("{run}/mistakes.csv"))?;
    let slips = mistakes
        .iter()
        .filter(|it| it["bot"] == "top" && sign(&it["margin"]) != sign(&it["best_margin"]))
        .count();
    println!("level:10 let the best result go in {slips} of {moves} moves");
    at_least("per cent kept", 100.0 - 100.0 * slips as f64 / moves, 99.0);
    let top = table(&format!("{run}/standings.csv"))?
        .into_iter()
        .find(|it| it["bot"] == "top")
        .context("no row")?;
    at_most("level:10, longest move in ms", top["max_ms"].parse()?, 100.0);
    Ok(())
}

/// Checks that `referee analyze --whole` finds that the stronger of two bots loses fewer discs, for
/// several pairs of bots.
pub fn order_of_bots(harness: &Harness) -> Result<()> {
    let levels = (2..=10).map(|level| [format!("level:{level}"), format!("level:{}", level - 1)]);
    let mut wrong = 0.0;
    for bots in levels.chain([["engine:10", "engine:6"].map(String::from)]) {
        for size in ["8", "6"] {
            let (run, _) = harness.play(
                &[&bots[0], &bots[1]],
                30,
                &[&TERMS[..], &["--size", size]].concat(),
            )?;
            harness.time(&["analyze", &run, "--whole"])?;
            let mut lost = [0.0; 2];
            for mistake in table(&format!("{run}/mistakes.csv"))? {
                lost[usize::from(mistake["bot"] == bots[1])] +=
                    mistake["discs_lost"].parse::<f64>()? / 60.0;
            }
            println!(
                "{size}x{size} {:>9} loses {:5.1} a game, and {:>8} {:5.1}",
                bots[0], lost[0], bots[1], lost[1]
            );
            wrong += f64::from(lost[0] >= lost[1]);
        }
    }
    at_most("pairs in the wrong order", wrong, 0.0);
    Ok(())
}

/// Compares the engine's estimate of the discs that a move loses with the solver's exact value, for
/// moves with 18 to 22 empty squares.
pub fn against_the_solver(harness: &Harness) -> Result<()> {
    for bots in [["level:4", "level:5"], ["level:8", "level:9"]] {
        let (run, _) = harness.play(&bots, 15, &TERMS)?;
        let losses = |flags: &[&str]| -> Result<HashMap<(String, String), f64>> {
            harness.time(&[&["analyze", &run], flags].concat())?;
            let rows = table(&format!("{run}/mistakes.csv"))?.into_iter();
            let rows = rows
                .filter(|it| it["empties"].parse().is_ok_and(|left: u8| (18..=22).contains(&left)));
            rows.map(|it| Ok(((it["game"].clone(), it["ply"].clone()), it["discs_lost"].parse()?)))
                .collect()
        };
        let exact = losses(&["--empties", "22"])?;
        let moves = sum_over_games(&run, |game| {
            Ok((game["moves"].len() / 2).saturating_sub(38).min(5) as f64)
        })?;
        for depth in ["10", "14"] {
            let mut errors = losses(&["--whole", "--depth", depth])?;
            exact.iter().for_each(|(key, lost)| *errors.entry(key.clone()).or_default() -= lost);
            let mean =
                |of: fn(f64) -> f64| errors.values().map(|&error| of(error)).sum::<f64>() / moves;
            println!(
                "{bots:?}, depth {depth}: {moves} moves lose {:.2} each; off by {:.2}, with a bias of {:+.2}",
                exact.values().sum::<f64>() / moves,
                mean(f64::abs),
                mean(|error| error)
            );
        }
    }
    Ok(())
}
