//! Measures how much longer a bot's fixed computation takes while other bots use the CPU out of
//! turn.

use std::time::Instant;

use anyhow::Result;

use crate::bots::think;
use crate::harness::{Harness, at_most, command_line, medians, native_bot, sum_over_games};

pub fn under_spinners(harness: &Harness) -> Result<()> {
    let sample = 200_000_000;
    let began = Instant::now();
    think(sample);
    let steps = (sample as f64 * 0.05 / began.elapsed().as_secs_f64()) as u64;
    let bot = |name: &str, mode: &str| {
        Ok::<_, anyhow::Error>(format!("{name}={}", command_line(&native_bot(mode)?)))
    };
    let thinker = bot("thinker", &format!("thinker {steps}"))?;
    let idle = bot("idle", "instant")?;
    let spinner = bot("spinner", "spinner")?;
    let hirer = bot("hirer", "hirer")?;

    let think_time = |bots: &[&str], opponent: &str| {
        let (run, _) = harness.play(bots, 2, &["--size", "6", "--gauntlet"])?;
        let total = |figure: &str| {
            sum_over_games(&run, |game| {
                let (own, other) = if game["black"] == "thinker" {
                    ("black", "white")
                } else {
                    ("white", "black")
                };
                Ok(if game[other] == opponent {
                    game[&format!("{own}_{figure}")].parse()?
                } else {
                    0.0
                })
            })
        };
        Ok(total("ms")? / total("moves")?)
    };
    let [calm, opposed, crowded, outnumbered] = medians(
        "ms",
        5,
        [
            ("idle opponent", &|| think_time(&[&thinker, &idle], "idle")),
            ("spinning opponent", &|| think_time(&[&thinker, &spinner], "spinner")),
            ("spinning bot between games", &|| think_time(&[&thinker, &spinner, &idle], "idle")),
            ("new workers in their own sessions", &|| think_time(&[&thinker, &hirer], "hirer")),
        ],
    )?;
    at_most("spinning opponent / idle", opposed / calm, 1.15);
    at_most("spinning third bot / idle", crowded / calm, 1.15);
    at_most("new workers / idle", outnumbered / calm, 1.15);
    Ok(())
}
