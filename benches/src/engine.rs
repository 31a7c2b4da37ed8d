//! Measures the engine's strength, and how many games `--balanced` openings save.

use anyhow::{Context, Result, ensure};

use crate::harness::{Harness, at_least};
use crate::league::table;

/// Returns the score of `bot`, from 0 to 1, in each round of the two-bot run in the folder `run`.
/// Fails if a game was not played to the end.
pub fn round_scores(run: &str, bot: &str) -> Result<Vec<f64>> {
    let mut games = Vec::new();
    for game in table(&format!("{run}/games.csv"))? {
        ensure!(game["ending"] == "finished", "a game was forfeited: {}", game["detail"]);
        let is_draw = game["black_discs"] == game["white_discs"];
        let points = if is_draw { 0.5 } else { f64::from(game["winner"] == bot) };
        games.push((game["game"].parse::<u64>()?, points));
    }
    games.sort_by_key(|&(number, _)| number);
    Ok(games.chunks_exact(2).map(|round| (round[0].1 + round[1].1) / 2.0).collect())
}

pub fn mean(values: &[f64]) -> f64 {
    values.iter().sum::<f64>() / values.len() as f64
}

pub fn variance(values: &[f64]) -> f64 {
    let mean = mean(values);
    values.iter().map(|value| (value - mean).powi(2)).sum::<f64>() / (values.len() - 1) as f64
}

/// Plays `engine:timed` at 5 ms a move against the outside engine GRhino, which takes about ten
/// times as long.
pub fn against_grhino(harness: &Harness) -> Result<()> {
    let bots = ["engine=engine:timed", "grhino=gtp:/usr/games/gtp-rhino -l 3 -b 0"];
    // GRhino gets its extra time from `--time-margin`, because `engine:timed` would use all of a
    // longer `--move-time`.
    let flags = ["--seed", "1", "--move-time", "5ms", "--time-margin", "10s"];
    let (run, _) = harness.play(&bots, 50, &flags).context("this needs Debian's grhino")?;
    for bot in table(&format!("{run}/standings.csv"))? {
        println!(
            "{:<36}{:>9} ms a move, at most {}",
            bot["bot"], bot["ms_per_move"], bot["max_ms"]
        );
    }
    at_least("score against GRhino, level 3", mean(&round_scores(&run, "engine")?), 0.5);
    Ok(())
}

/// Measures how many times fewer games a comparison of two bots needs with `--balanced`. The number
/// of games needed is proportional to the variance of a round's score, divided by the square of the
/// lead over 50%.
pub fn balanced_openings(harness: &Harness) -> Result<()> {
    let games_needed = |name: &str, flags: &[&str]| -> Result<f64> {
        // The match is limited to 8,000 rounds, because a much longer match would repeat balanced
        // openings.
        let (run, _) = harness.play(&["deep=engine:5", "engine:4"], 8_000, flags)?;
        let scores = round_scores(&run, "deep")?;
        let spread = variance(&scores);
        println!("{name:<36}{:>9.3} score, variance {spread:.4} a round", mean(&scores));
        Ok(spread / (mean(&scores) - 0.5).powi(2))
    };
    let any = games_needed("any opening", &["--seed", "1"])?;
    let balanced = games_needed("--balanced", &["--seed", "1", "--balanced"])?;
    at_least("times fewer games", any / balanced, 1.4);
    Ok(())
}
