//! Compares the speed of a Python bot that is called as a function with the speed of the same bot
//! when it reads the requests itself.

use anyhow::Result;

use crate::harness::{HERE, Harness, at_least, medians};

const ROUNDS: u64 = 3000;

pub fn functions(harness: &Harness) -> Result<()> {
    let program = format!("{HERE}/../bots/starter.py");
    let function = format!("{program}:choose_move");
    let speed = |bot: &str| {
        Ok(2.0 * ROUNDS as f64 / harness.play(&[bot, bot], ROUNDS, &["--seed", "1"])?.1.seconds)
    };
    let [own_loop, called] = medians(
        "games/s",
        5,
        [("its own loop", &|| speed(&program)), ("as a function", &|| speed(&function))],
    )?;
    at_least("function / loop", called / own_loop, 0.8);
    Ok(())
}
