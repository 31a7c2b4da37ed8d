//! Measures the moves a second of the Windows build under Wine, and compares them with the floor
//! (see `floor.rs`) under Wine. The tools that `.ci/run` installs are needed.

use std::process::Command;

use anyhow::{Result, ensure};

use crate::harness::{HERE, Harness, at_least, medians, sum_over_games};

pub fn against_floor(harness: &Harness) -> Result<()> {
    under_wine(&["build"])?;
    let floor = || Ok(under_wine(&["floor", "30000"])?.parse()?);
    let referee = || {
        let run = harness.new_folder();
        let flags = ["referee", "random", "random", "--rounds", "1000", "--out", &run];
        let seconds: f64 = under_wine(&flags)?.parse()?;
        let moves = sum_over_games(&run, |game| {
            Ok(game["black_moves"].parse::<f64>()? + game["white_moves"].parse::<f64>()?)
        })?;
        Ok(moves / seconds)
    };
    let [floor, ours] =
        medians("moves/s", 3, [("floor, under Wine", &floor), ("referee, under Wine", &referee)])?;
    at_least("under Wine: referee / floor", ours / floor, 0.75);
    Ok(())
}

fn under_wine(arguments: &[&str]) -> Result<String> {
    let output = Command::new(format!("{HERE}/src/windows/wine.sh")).args(arguments).output()?;
    ensure!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    Ok(String::from_utf8(output.stdout)?.trim().to_owned())
}
