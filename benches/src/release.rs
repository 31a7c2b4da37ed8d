//! Compares the speed of the current referee with that of the last release.

use anyhow::Result;

use crate::harness::{Harness, at_least, at_most, command_line, medians, native_bot};

pub const LAST_RELEASE: &str = "2e934d6";

pub fn side_by_side(harness: &Harness) -> Result<()> {
    let last = harness.at_commit(LAST_RELEASE)?;
    let native = command_line(&native_bot("instant")?);
    for (field, bots, rounds) in [
        ("native bots", vec![native.as_str(); 2], 4000),
        ("built-ins", vec!["random", "greedy"], 4000),
        ("10 native bots", vec![native.as_str(); 10], 96),
    ] {
        let seconds =
            |harness: &Harness| Ok(harness.play(&bots, rounds, &["--seed", "1"])?.1.seconds);
        let [then, now] = medians(
            "s",
            11,
            [
                (&format!("{field}, 1.2.0"), &|| seconds(&last)),
                (&format!("{field}, now"), &|| seconds(harness)),
            ],
        )?;
        at_least(&format!("{field}: speed / 1.2.0"), then / now, 0.97);
    }
    at_most("the program, MiB", harness.binary_bytes()? as f64 / f64::from(1 << 20), 16.0);
    Ok(())
}
