//! Measures how the time of `referee grade` grows with the class, and how long it takes to grade
//! unchanged work again.

use std::fs;

use anyhow::Result;

use crate::harness::{Harness, at_most, medians};

const STARTER: &str = include_str!("../../bots/starter.py");

pub fn as_the_class_grows(harness: &Harness) -> Result<()> {
    let [small, large] = [class(harness, 20)?, class(harness, 200)?];
    let grade = |class: &str, out: &str| {
        let flags = ["--goal", "random,0.5,40", "--goal", "minimax:2,0.1,60", "--rounds", "5"];
        Ok(harness
            .time(&[&["grade", class, "--seed", "1", "--out", out], &flags[..]].concat())?
            .seconds)
    };
    let graded = harness.new_folder();
    grade(&large, &graded)?;
    let [few, many, _] = medians(
        "s",
        3,
        [
            ("20 students", &|| grade(&small, &harness.new_folder())),
            ("200 students", &|| grade(&large, &harness.new_folder())),
            ("200 students again, unchanged", &|| grade(&large, &graded)),
        ],
    )?;
    at_most("time, 10x the students", many / few, 10.0);
    Ok(())
}

/// Creates a folder of submissions that are named as in a Canvas download, and returns its path. No
/// two files are the same, so no students share games.
pub fn class(harness: &Harness, students: u64) -> Result<String> {
    let folder = harness.new_folder();
    fs::create_dir(&folder)?;
    for id in 1..=students {
        let file = format!("{folder}/student{id}_{id}_{}_bot.py", 5000 + id);
        fs::write(file, format!("{STARTER}# {id}\n"))?;
    }
    Ok(folder)
}
