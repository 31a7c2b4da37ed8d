//! Simulates matches between bots of known strength, and checks how often the intervals and
//! verdicts are right. Run with `--nocapture` to print the figures that the docs quote.

use super::generators::{
    pair_outcome_probabilities, sample_pair_outcome, simulate_pairs, totals_from_pairs,
};
use crate::base::seed::SeededRng;
use crate::stats::elo::{ELO_PER_LOG_ODDS, expected_score};
use crate::stats::pairs::{GamePairCounts, MeanAndVariance};
use crate::stats::rating::fit_ratings;
use crate::stats::score_interval::ScoreInterval;
use crate::stats::sprt::{EloModel, Hypothesis, Sprt};

fn expect_coverage(what: &str, mut coverage: impl FnMut(usize) -> f64) {
    for (rounds, allowed) in [(10, 0.93..=1.0), (100, 0.93..=0.98), (1000, 0.93..=0.98)] {
        let found = coverage(rounds);
        println!("{what}, {rounds} rounds: {:.1}%", 100.0 * found);
        assert!(allowed.contains(&found), "{what} at {rounds} rounds covers {found}");
    }
}

#[test]
fn pairing_intervals_cover_the_true_score() {
    let mut rng = SeededRng::new(1);
    let trials = 4000;
    for elo in [0.0, 50.0, 200.0, 400.0] {
        expect_coverage(&format!("pairing, gap {elo}"), |rounds| {
            let covered = (0..trials).filter(|_| {
                let pairs = simulate_pairs(&mut rng, elo, rounds);
                let found =
                    ScoreInterval::new(pairs.score_mean_and_variance().unwrap().mean, &pairs)
                        .unwrap();
                (found.low..=found.high).contains(&expected_score(elo))
            });
            covered.count() as f64 / f64::from(trials)
        });
    }
}

#[test]
fn rating_intervals_cover_the_true_ratings() {
    let mut rng = SeededRng::new(2);
    let trials = 1000;
    let truth = [50.0, -200.0, -100.0, 0.0, 100.0, 150.0];
    for (format, first_bots) in [("round-robin", truth.len()), ("gauntlet", 1)] {
        expect_coverage(format, |rounds| {
            let mut covered = 0;
            for _ in 0..trials {
                let pairings =
                    (0..first_bots).flat_map(|a| (a + 1..truth.len()).map(move |b| [a, b]));
                let pairing_totals = pairings.map(|bots| {
                    totals_from_pairs(
                        bots,
                        simulate_pairs(&mut rng, truth[bots[0]] - truth[bots[1]], rounds),
                    )
                });
                for (rating, elo) in fit_ratings(truth.len(), &pairing_totals.collect::<Vec<_>>())
                    .unwrap()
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
    let mut rng = SeededRng::new(3);
    let trials = 2000;
    let better = pair_outcome_probabilities(40.0);
    let MeanAndVariance { mean, variance } = MeanAndVariance::from_score_frequencies(&better);
    let normalized = 2.0 * ELO_PER_LOG_ODDS * (mean - 0.5) / (2.0 * variance).sqrt();
    for (model, elo1) in [(EloModel::Logistic, 40.0), (EloModel::Normalized, normalized)] {
        let sprt = Sprt { elo0: 0.0, elo1, alpha: 0.05, beta: 0.05, model };
        for (truth, chances) in
            [(Hypothesis::H0, pair_outcome_probabilities(0.0)), (Hypothesis::H1, better)]
        {
            let mut verdict = || {
                let mut pairs = GamePairCounts::default();
                loop {
                    pairs.add_pair(sample_pair_outcome(&mut rng, &chances));
                    if let Some(accepted) =
                        sprt.accepted_hypothesis(sprt.llr(&pairs.counts).unwrap())
                    {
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
