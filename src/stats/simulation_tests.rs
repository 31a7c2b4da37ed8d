//! Plays seeded matches between bots of known strength. `--nocapture` prints the figures in the docs.

use super::elo::expected_score;
use super::estimate::Estimate;
use super::pairs::{Moments, Pairs};
use super::rating::{Encounter, rate};
use super::sprt::{Hypothesis, Model, Sprt};
use crate::base::seed::Dice;

/// The chances of a pair's five outcomes. A game is drawn one time in twenty, and a fifth of
/// the openings are so lopsided that each bot wins one game, as far as the score leaves room.
fn pair_chances(elo: f64) -> [f64; 5] {
    let score = expected_score(elo);
    let lopsided = f64::min(0.2, score.min(1.0 - score));
    let open_score = (score - lopsided / 2.0) / (1.0 - lopsided);
    let game = [0.975 - open_score, 0.05, open_score - 0.025];
    let mut pair = [0.0, 0.0, lopsided, 0.0, 0.0];
    (0..9).for_each(|both| {
        pair[both / 3 + both % 3] += (1.0 - lopsided) * game[both / 3] * game[both % 3]
    });
    pair
}

fn draw_pair(dice: &mut Dice, chances: &[f64; 5]) -> u8 {
    let mut left = dice.below(1 << 30) as f64 / f64::from(1 << 30);
    let below = chances[..4].iter().take_while(|&chance| {
        left -= chance;
        left >= 0.0
    });
    below.count() as u8
}

fn play(dice: &mut Dice, elo: f64, rounds: usize) -> Pairs {
    let (chances, mut pairs) = (pair_chances(elo), Pairs::default());
    (0..rounds).for_each(|_| pairs.count(draw_pair(dice, &chances), true));
    pairs
}

fn expect_coverage(what: &str, mut coverage: impl FnMut(usize) -> f64) {
    for (rounds, allowed) in [(10, 0.93..=1.0), (100, 0.93..=0.98), (1000, 0.93..=0.98)] {
        let found = coverage(rounds);
        println!("{what}, {rounds} rounds: {:.1}%", 100.0 * found);
        assert!(allowed.contains(&found), "{what} at {rounds} rounds covers {found}");
    }
}

#[test]
fn pairing_intervals_cover_the_true_score() {
    let (mut dice, trials) = (Dice::new(1), 4000);
    for elo in [0.0, 50.0, 200.0, 400.0] {
        expect_coverage(&format!("pairing, gap {elo}"), |rounds| {
            let covered = (0..trials).filter(|_| {
                let pairs = play(&mut dice, elo, rounds);
                let found = Estimate::new(pairs.moments().unwrap().mean, &pairs).unwrap();
                (found.low..=found.high).contains(&expected_score(elo))
            });
            covered.count() as f64 / f64::from(trials)
        });
    }
}

#[test]
fn rating_intervals_cover_the_true_ratings() {
    let (mut dice, trials) = (Dice::new(2), 1000);
    let truth = [50.0, -200.0, -100.0, 0.0, 100.0, 150.0];
    for (format, first_bots) in [("round-robin", truth.len()), ("gauntlet", 1)] {
        expect_coverage(format, |rounds| {
            let mut covered = 0;
            for _ in 0..trials {
                let pairings =
                    (0..first_bots).flat_map(|a| (a + 1..truth.len()).map(move |b| [a, b]));
                let encounters = pairings.map(|bots| {
                    let (pairs, games) = (
                        play(&mut dice, truth[bots[0]] - truth[bots[1]], rounds),
                        2.0 * rounds as f64,
                    );
                    Encounter { bots, games, points: games * pairs.moments().unwrap().mean, pairs }
                });
                for (rating, elo) in rate(truth.len(), &encounters.collect::<Vec<_>>())
                    .into_iter()
                    .flatten()
                    .zip(truth)
                {
                    covered += usize::from(
                        rating.low.is_none_or(|low| low <= elo)
                            && rating.high.is_none_or(|high| elo <= high),
                    );
                }
            }
            covered as f64 / (trials * truth.len()) as f64
        });
    }
}

#[test]
fn the_sprt_errs_no_more_often_than_it_promises() {
    let (mut dice, trials) = (Dice::new(3), 2000);
    let better = pair_chances(40.0);
    let Moments { mean, variance } = Moments::of(&better);
    let normalized = 2.0 * super::elo::PER_LOG_ODDS * (mean - 0.5) / (2.0 * variance).sqrt();
    for (model, elo1) in [(Model::Logistic, 40.0), (Model::Normalized, normalized)] {
        let sprt = Sprt { elo0: 0.0, elo1, alpha: 0.05, beta: 0.05, model };
        for (truth, chances) in [(Hypothesis::H0, pair_chances(0.0)), (Hypothesis::H1, better)] {
            let mut verdict = || {
                let mut pairs = Pairs::default();
                loop {
                    pairs.count(draw_pair(&mut dice, &chances), true);
                    if let Some(accepted) = sprt.accepted(sprt.llr(&pairs.counts)) {
                        return accepted;
                    }
                }
            };
            let rate =
                (0..trials).filter(|_| verdict() != truth).count() as f64 / f64::from(trials);
            println!("SPRT, {model:?}, {truth:?} true: wrong {:.1}%", 100.0 * rate);
            let sampling_error = 2.0 * (0.05 * 0.95 / f64::from(trials)).sqrt();
            assert!(
                rate <= 0.05 + sampling_error,
                "{model:?} rejects a true {truth:?} at a rate of {rate}"
            );
        }
    }
}
