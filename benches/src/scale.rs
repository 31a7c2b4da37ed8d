//! Measures the referee's time and memory on runs with many games or many bots.

use std::fs;
use std::time::{Duration, Instant};

use anyhow::Result;

use crate::harness::{Harness, at_most, medians};

const MIB: f64 = 1024.0 * 1024.0;
const BOTS: [&str; 2] = ["random", "greedy"];

pub fn ratings(harness: &Harness) -> Result<()> {
    let bots: Vec<&str> =
        ["random", "greedy", "minimax:1", "minimax:2"].into_iter().cycle().take(200).collect();
    let (run, _) = harness.play(&bots, 1, &["--size", "4", "--max-processes", "400", "-j", "2"])?;
    let [seconds] = medians(
        "s",
        5,
        [("report on 200 bots, ratings and all", &|| Ok(harness.time(&["report", &run])?.seconds))],
    )?;
    at_most("200 bots, seconds", seconds, 1.0);
    describe_report(&run)
}

/// Measures how long it takes to pair one stage of a Swiss tournament of 500 bots. `referee report`
/// pairs every stage again, so its time is an upper bound.
pub fn a_large_swiss(harness: &Harness) -> Result<()> {
    let bots: Vec<&str> =
        ["random", "greedy", "minimax:1", "minimax:2"].into_iter().cycle().take(500).collect();
    let (run, _) = harness.play(&bots, 1, &["--size", "4", "--swiss", "9"])?;
    let report = || Ok(harness.time(&["report", &run])?.seconds);
    let [seconds] = medians("s", 3, [("report: 9 draws of 500 bots, and all", &report)])?;
    at_most("seconds for each draw, at most", seconds / 9.0, 1.0);
    Ok(())
}

pub fn whole_analysis(harness: &Harness) -> Result<()> {
    let (run, _) = harness.play(&BOTS, 1000, &[])?;
    at_most(
        "analyze --whole, 2,000 games, s",
        harness.time(&["analyze", &run, "--whole"])?.seconds,
        120.0,
    );
    Ok(())
}

pub fn a_million_games(harness: &Harness) -> Result<()> {
    let start = |rounds: &str| {
        let (out, began) = (harness.new_folder(), Instant::now());
        let mut referee = harness.command(&["--rounds", rounds, "--out", &out]).spawn()?;
        while fs::read_to_string(format!("{out}/games.csv")).unwrap_or_default().lines().count() < 2
            && referee.try_wait()?.is_none()
        {
            std::thread::sleep(Duration::from_millis(1));
        }
        let ms = began.elapsed().as_secs_f64() * 1e3;
        referee.kill().and_then(|()| referee.wait())?;
        Ok(ms)
    };
    medians(
        "ms",
        5,
        [
            ("first game of 100 rounds", &|| start("100")),
            ("first game of 1,000,000,000 rounds", &|| start("1000000000")),
        ],
    )?;

    // The smaller run is timed both before and after the large run, to average out changes in the
    // machine's speed.
    let (_, before) = harness.play(&BOTS, 50_000, &[])?;
    let (run, million) = harness.play(&BOTS, 500_000, &[])?;
    let (_, after) = harness.play(&BOTS, 50_000, &[])?;
    println!(
        "100,000 games took {:.1} s and {:.1} s; a million took {:.1} s",
        before.seconds, after.seconds, million.seconds
    );
    at_most("time, 10x the games", million.seconds / before.seconds.midpoint(after.seconds), 11.0);
    at_most("a million games, MiB", million.peak_bytes / MIB, 64.0);
    at_most(
        "bytes for each further game",
        (million.peak_bytes - before.peak_bytes) / 900_000.0,
        32.0,
    );
    for arguments in [&["report", &run][..], &["resume", &run, "--rounds", "500001"]] {
        let cost = harness.time(arguments)?;
        at_most(&format!("{}, seconds", arguments[0]), cost.seconds, 5.0);
        at_most(&format!("{}, MiB", arguments[0]), cost.peak_bytes / MIB, 64.0);
    }
    describe_report(&run)
}

/// Prints the size of a run's `report.html`, and how long it took to write. The file is written
/// straight after `pairings.csv`, so the time is the difference between their modification times.
fn describe_report(run: &str) -> Result<()> {
    let (before, report) =
        (fs::metadata(format!("{run}/pairings.csv"))?, fs::metadata(format!("{run}/report.html"))?);
    at_most("report.html, MB", report.len() as f64 / 1e6, 5.0);
    at_most(
        "report.html, ms to write",
        report.modified()?.duration_since(before.modified()?)?.as_secs_f64() * 1e3,
        50.0,
    );
    Ok(())
}
