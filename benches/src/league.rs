//! Measures how long it takes to add a bot to a large league, and how well ratings predict the
//! results of other matches.

use std::collections::HashMap;
use std::fs;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};

use crate::harness::{Harness, at_most, medians};

const VERSIONS: usize = 500;
/// The bots whose ratings are tested. They have three styles of play, and none is a built-in level.
const STYLES: [&str; 10] = [
    "greedy",
    "minimax:1",
    "minimax:2",
    "minimax:3",
    "minimax:4",
    "minimax:5",
    "engine:1",
    "engine:2",
    "engine:3",
    "engine:4",
];
/// The largest rating difference, in Elo, at which a prediction is tested. A more one-sided match
/// of 500 rounds measures the difference too imprecisely.
const WIDEST_GAP: f64 = 400.0;

pub fn entering_a_bot(harness: &Harness) -> Result<()> {
    let league = harness.new_folder();
    let kinds = ["random", "greedy", "minimax:1"].into_iter().cycle();
    let bots: Vec<String> =
        (0..VERSIONS).zip(kinds).map(|(id, kind)| format!("b{id}={kind}")).collect();
    let mut start = vec!["league", &league, "--seed", "1", "--within", "1", "--rounds", "500000"];
    // The process limit is raised so that no bot is started twice. That speeds up filling the
    // league, which has no target to meet.
    start.extend(["--max-processes", "1000"]);
    start.extend(bots.iter().map(String::as_str));
    println!(
        "a million games among {VERSIONS} versions took {:.0} s",
        harness.time(&start)?.seconds
    );

    let length = || Ok::<_, anyhow::Error>(fs::metadata(format!("{league}/games.csv"))?.len());
    let first_game = || {
        let before = length()?;
        let began = Instant::now();
        let newcomer = format!("after{before}=greedy");
        let mut referee = harness.command(&["league", &league, &newcomer]).spawn()?;
        while length()? <= before {
            ensure!(referee.try_wait()?.is_none(), "the league played nothing");
            std::thread::sleep(Duration::from_millis(5));
        }
        let seconds = began.elapsed().as_secs_f64();
        ensure!(referee.wait()?.success(), "the league failed");
        Ok(seconds)
    };
    let [seconds] = medians("s", 3, [("a newcomer's first game", &first_game)])?;
    at_most("first game, seconds", seconds, 5.0);
    let cost = harness.time(&["report", &league])?;
    println!("report took {:.1} s and {:.0} MiB", cost.seconds, cost.peak_bytes / 1024.0 / 1024.0);
    Ok(())
}

pub fn predicting_matches(harness: &Harness) -> Result<()> {
    let rated = harness.new_folder();
    let terms = ["--seed", "1", "--move-time", "60s"];
    harness.time(&[&["rate", "--within", "25", "--out", &rated], &terms[..], &STYLES].concat())?;
    let ratings: HashMap<String, f64> = table(&format!("{rated}/standings.csv"))?
        .iter()
        .filter_map(|row| Some((row["bot"].clone(), row["rating"].parse().ok()?)))
        .collect();

    let mut errors = Vec::new();
    for (place, bot) in STYLES.into_iter().enumerate() {
        for opponent in STYLES.into_iter().skip(place + 1) {
            let gap = ratings.get(bot).zip(ratings.get(opponent)).map(|(own, other)| own - other);
            let Some(predicted) = gap.filter(|gap| gap.abs() <= WIDEST_GAP) else { continue };
            let (run, _) = harness.play(&[bot, opponent], 500, &terms)?;
            let rows = table(&format!("{run}/pairings.csv"))?;
            let own =
                rows.iter().find(|row| row["bot"] == bot).map(|row| row["elo"].parse::<f64>());
            let found = own.transpose()?.unwrap_or(f64::NAN);
            println!(
                "{bot:>10} against {opponent:<10} predicted {predicted:+5.0}, found {found:+5.0}"
            );
            errors.push((found - predicted).abs());
        }
    }
    errors.sort_by(f64::total_cmp);
    ensure!(!errors.is_empty(), "no two bots are close enough to compare");
    println!(
        "{} matches: the prediction is off by {:.0} Elo in the median, and by {:.0} at most",
        errors.len(),
        errors[errors.len() / 2],
        errors[errors.len() - 1]
    );
    Ok(())
}

/// Reads the CSV file at `path`, and returns each row as a map from column titles to cells.
pub fn table(path: &str) -> Result<Vec<HashMap<String, String>>> {
    Ok(csv::Reader::from_path(path)?.into_deserialize().collect::<Result<_, _>>()?)
}
