//! Measures the ratings of the built-in levels for `src/engine/level.rs`, in matches that also
//! include other kinds of bot. The seeds are fixed, so every run gives the same figures.

use anyhow::Result;

use crate::engine::{round_scores, variance};
use crate::harness::{Harness, at_most};

/// The bots to rate: `random` and the levels, which make up the rating scale, and then bots with
/// other styles of play.
const FIELD: [&str; 15] = [
    "random",
    "level:1",
    "level:2",
    "level:3",
    "level:4",
    "level:5",
    "level:6",
    "level:7",
    "level:8",
    "level:9",
    "level:10",
    "greedy",
    "minimax:1",
    "minimax:2",
    "minimax:4",
];
const TOP: usize = 10;

/// The number of rounds between each level and the bot just below it on the scale. Errors add up
/// along the scale, so the levels that play quickly get many rounds.
const STEP_ROUNDS: [u64; TOP] =
    [50_000, 50_000, 50_000, 50_000, 50_000, 50_000, 30_000, 20_000, 9000, 4000];
/// The number of rounds between every two bots of the scale on 4x4. Every level plays every other,
/// because the whole 4x4 scale is about as wide as one step of the 8x8 scale.
const ROUNDS_ON_FOUR: u64 = 3000;
/// Each bot that is not part of the scale, with the three bots of the scale that it plays. All are
/// indices into `FIELD`.
const VISITS: [(usize, [usize; 3]); 4] =
    [(11, [0, 1, 2]), (12, [1, 2, 3]), (13, [2, 3, 4]), (14, [4, 5, 6])];
const VISIT_ROUNDS: u64 = 1000;

/// The number of parts into which the games are split. Ratings are fitted to each part separately,
/// and their spread gives the confidence intervals. `STUDENT_95` is the quantile of Student's t for
/// this many parts.
const PARTS: usize = 100;
const STUDENT_95: f64 = 1.984;

struct Match {
    bots: [usize; 2],
    /// The first bot's score in each round, from 0 to 1.
    scores: Vec<f64>,
}

impl Match {
    fn play(harness: &Harness, size: &str, bots: [usize; 2], rounds: u64) -> Result<Match> {
        let seed = (bots[0] * FIELD.len() + bots[1]).to_string();
        let first = format!("first={}", FIELD[bots[0]]);
        let flags = ["--seed", &seed, "--move-time", "10s", "--size", size];
        let (run, _) = harness.play(&[&first, FIELD[bots[1]]], rounds, &flags)?;
        Ok(Match { bots, scores: round_scores(&run, "first")? })
    }

    fn part(&self, index: usize) -> Match {
        let scores = self.scores.iter().copied().skip(index).step_by(PARTS).collect();
        Match { bots: self.bots, scores }
    }
}

pub fn rate_the_scale(harness: &Harness, size: &str) -> Result<()> {
    let steps = (1..=TOP).flat_map(|level| {
        let (lowest, rounds) =
            if size == "4" { (0, ROUNDS_ON_FOUR) } else { (level - 1, STEP_ROUNDS[level - 1]) };
        (lowest..level).map(move |lower| ([level, lower], rounds))
    });
    let visits =
        VISITS.iter().flat_map(|&(bot, levels)| levels.map(|level| ([bot, level], VISIT_ROUNDS)));
    let matches =
        steps.chain(visits).map(|(bots, rounds)| Match::play(harness, size, bots, rounds));
    let matches = matches.collect::<Result<Vec<Match>>>()?;

    let ratings = fit(&matches);
    let part = |index| fit(&matches.iter().map(|whole| whole.part(index)).collect::<Vec<_>>());
    let parts: Vec<_> = (0..PARTS).map(part).collect();
    let mut widest: f64 = 0.0;
    for (bot, name) in FIELD.iter().enumerate() {
        let estimates: Vec<f64> = parts.iter().map(|ratings| ratings[bot]).collect();
        let error = STUDENT_95 * (variance(&estimates) / PARTS as f64).sqrt();
        println!("{name:<36}{:>9.0} Elo, within {error:.0}", ratings[bot]);
        if bot <= TOP {
            widest = widest.max(error);
        }
    }
    let steps = || ratings[..=TOP].windows(2).map(|pair| pair[1] - pair[0]);
    let (smallest, largest) = (steps().fold(f64::INFINITY, f64::min), steps().fold(0.0, f64::max));
    at_most("largest step / smallest", largest / smallest, 2.0);
    at_most("widest interval of a level", widest, 15.0);
    Ok(())
}

/// Fits Bradley-Terry ratings to `matches` by Zermelo's iteration, and returns them in Elo, with
/// `random` at 0.
fn fit(matches: &[Match]) -> [f64; FIELD.len()] {
    let totals: Vec<f64> = matches.iter().map(|played| played.scores.iter().sum()).collect();
    let mut strengths = [1.0; FIELD.len()];
    for _ in 0..50_000 {
        let mut points = [0.0; FIELD.len()];
        let mut exposure = [0.0; FIELD.len()];
        for (Match { bots: [first, second], scores }, total) in matches.iter().zip(&totals) {
            let rounds = scores.len() as f64;
            points[*first] += total;
            points[*second] += rounds - total;
            for bot in [first, second] {
                exposure[*bot] += rounds / (strengths[*first] + strengths[*second]);
            }
        }
        strengths = std::array::from_fn(|bot| points[bot] / exposure[bot]);
    }
    strengths.map(|strength: f64| 400.0 * (strength / strengths[0]).log10())
}
