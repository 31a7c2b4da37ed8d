//! Measures the time and the disk space that it takes to add a bot to a league.

use std::fs::{self, File};
use std::path::Path;

use anyhow::Result;

use crate::harness::{HERE, Harness, at_most, medians};

/// Creates a folder with a Python bot and `files` different data files of about 40 KiB, and returns
/// the folder's path.
pub fn project(harness: &Harness, files: u64) -> Result<String> {
    let folder = harness.new_folder();
    fs::create_dir_all(format!("{folder}/data"))?;
    fs::copy(format!("{HERE}/../bots/starter.py"), format!("{folder}/mine.py"))?;
    for file in 0..files {
        fs::write(format!("{folder}/data/{file}"), file.to_le_bytes().repeat(5243))?;
    }
    Ok(folder)
}

fn mebibytes_in(path: &Path) -> f64 {
    match path.read_dir() {
        Ok(entries) => entries.flatten().map(|entry| mebibytes_in(&entry.path())).sum(),
        Err(_) => path.metadata().map_or(0.0, |about| about.len() as f64 / f64::from(1 << 20)),
    }
}

pub fn entering(harness: &Harness) -> Result<()> {
    let enter = |league: &str, bot: &str, more: &[&str]| {
        Ok(harness
            .time(&[&["league", league, bot, "random", "--rounds", "1"], more].concat())?
            .seconds)
    };
    let (many, large) = (project(harness, 5000)?, project(harness, 10)?);
    File::create(format!("{large}/data/large"))?.set_len(20_000_000_000)?;
    let anew = |folder: &str| enter(&harness.new_folder(), &format!("{folder}/mine.py"), &[]);
    let [of_many, of_large] = medians(
        "s",
        3,
        [("200 MiB in 5,000 files", &|| anew(&many)), ("a file of 20 GB", &|| anew(&large))],
    )?;
    at_most("the slower of the two, seconds", of_many.max(of_large), 3.0);

    let (league, bot) = (harness.new_folder(), format!("{many}/mine.py"));
    enter(&league, &bot, &[])?;
    let first = mebibytes_in(league.as_ref());
    fs::write(&bot, fs::read_to_string(&bot)? + "# edited\n")?;
    let seconds = enter(&league, &bot, &[])?;
    println!(
        "a second version takes {seconds:.1} s, and adds {:.1} MiB to {first:.0}",
        mebibytes_in(league.as_ref()) - first
    );

    for checkpoints in [20, 200] {
        let (folder, league) = (project(harness, checkpoints)?, harness.new_folder());
        let seconds = enter(
            &league,
            &format!("{folder}/mine.py {{}}"),
            &["--each", &format!("{folder}/data/*")],
        )?;
        println!(
            "{checkpoints} checkpoints take {seconds:.1} s and {:.1} MiB",
            mebibytes_in(league.as_ref())
        );
    }
    Ok(())
}
