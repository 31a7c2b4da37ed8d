//! Tests the statistics for replayed openings: checks the running sums against their definition,
//! and simulates error rates on short lists of openings.

use std::f64::consts::FRAC_PI_2;

use super::generators::{integral, pair_outcome_probabilities, sample_pair_outcome, uniform};
use crate::base::seed::SeededRng;
use crate::stats::elo::expected_score;
use crate::stats::pairs::GamePairCounts;
use crate::stats::repeated_openings::{OpeningTotals, RepeatedOpeningStats, student_t_95};
use crate::stats::score_interval::ScoreInterval;
use crate::stats::sprt::{EloModel, Hypothesis, Sprt};

/// The kinds of bot to simulate. Each has a name, the probability that a pair of games ends with
/// the usual result for its opening, and whether such games also repeat their moves.
const SIMULATED_BOT_KINDS: [(&str, f64, bool); 5] = [
    ("nearly fixed", 0.95, true),
    ("half fixed", 0.5, true),
    ("half fixed, unseen in the moves", 0.5, false),
    ("nearly random", 0.15, false),
    ("random", 0.0, false),
];

/// A simulated match between two bots, on a list of openings that is a random sample of all
/// openings.
struct SimulatedMatch {
    outcome_probabilities: [f64; 5],
    /// The probability that a pair of games ends with the usual result for its opening.
    repeat_probability: f64,
    repeats_its_moves: bool,
    openings: Vec<Opening>,
    pair_counts: GamePairCounts,
    replays: RepeatedOpeningStats,
}

struct Opening {
    usual_result: u8,
    usual_pairs: u32,
    totals: OpeningTotals,
}

impl SimulatedMatch {
    fn new(
        rng: &mut SeededRng,
        elo: f64,
        listed: usize,
        repeat_probability: f64,
        shows: bool,
    ) -> SimulatedMatch {
        let outcome_probabilities = pair_outcome_probabilities(elo);
        let opening = |_| Opening {
            usual_result: sample_pair_outcome(rng, &outcome_probabilities),
            usual_pairs: 0,
            totals: OpeningTotals::default(),
        };
        SimulatedMatch {
            outcome_probabilities,
            repeat_probability,
            repeats_its_moves: shows,
            openings: (0..listed).map(opening).collect(),
            pair_counts: GamePairCounts::default(),
            replays: RepeatedOpeningStats::default(),
        }
    }

    fn play(&mut self, rng: &mut SeededRng, rounds: usize) -> GamePairCounts {
        for _ in 0..rounds {
            let turn = self.pair_counts.total() as usize % self.openings.len();
            let opening = &mut self.openings[turn];
            let is_usual = uniform(rng) < self.repeat_probability;
            let result = if is_usual {
                opening.usual_result
            } else {
                sample_pair_outcome(rng, &self.outcome_probabilities)
            };
            if is_usual && self.repeats_its_moves {
                self.replays.record_repeated_first_half(2 * opening.usual_pairs);
                opening.usual_pairs += 1;
            }
            if let Some(earlier) = opening.totals.record_game_pair(result) {
                self.replays.record_replayed_opening(earlier, result);
            }
            self.pair_counts.add_pair(result);
        }
        self.replays.pair_counts_adjusted_for_replays(self.pair_counts.counts)
    }
}

#[test]
fn the_running_sums_give_the_variance_between_openings() {
    let mut rng = SeededRng::new(1);
    for trial in 0..2000 {
        let mut results = vec![Vec::new(); 2 + rng.random_below(6)];
        let mut clusters = vec![OpeningTotals::default(); results.len()];
        let mut replays = RepeatedOpeningStats::default();
        let mut pairs = GamePairCounts::default();
        for _ in 0..2 + rng.random_below(if trial % 20 == 0 { 3000 } else { 12 }) {
            let opening = rng.random_below(results.len()).min(rng.random_below(results.len()));
            let result = rng.random_below(5).min(opening + 1) as u8;
            results[opening].push(f64::from(result) / 4.0);
            if let Some(earlier) = clusters[opening].record_game_pair(result) {
                replays.record_replayed_opening(earlier, result);
            }
            pairs.add_pair(result);
        }
        results.retain(|own| !own.is_empty());
        assert_eq!(replays.distinct_opening_count(&pairs), results.len() as u64);
        let all = results.concat();
        let total = all.len() as f64;
        let mean = all.iter().sum::<f64>() / total;
        let surplus = |own: &[f64]| own.iter().map(|result| result - mean).sum::<f64>().powi(2);
        let shares: f64 = results.iter().map(|own| (own.len() as f64 / total).powi(2)).sum();
        let clustered = results.iter().map(|own| surplus(own)).sum::<f64>() / (1.0 - shares);
        let unrelated = all.chunks(1).map(surplus).sum::<f64>() / (1.0 - 1.0 / total);
        match replays.clustered_variance_ratio(&pairs) {
            Some(found) => assert!((found - clustered / unrelated).abs() < 1e-6, "{results:?}"),
            None => assert!(results.len() == 1 || unrelated == 0.0),
        }
        let worth = replays.pair_counts_adjusted_for_replays(pairs.counts).independent_pair_count();
        let from_other_side = replays
            .as_seen_by_opponent()
            .pair_counts_adjusted_for_replays(pairs.as_seen_by_opponent().counts)
            .independent_pair_count();
        assert!((worth - from_other_side).abs() < 1e-6, "{results:?}");
        assert!(1.0 / shares - 1e-9 <= worth && worth <= total, "{results:?}");
    }
}

#[test]
fn students_quantile_leaves_out_one_in_twenty() {
    for freedom in (1..40).chain([100, 1000]) {
        let area = |to: f64| integral(0.0, to, 400, |angle| angle.cos().powi(freedom - 1));
        let freedom = f64::from(freedom);
        let inside = area((student_t_95(freedom) / freedom.sqrt()).atan()) / area(FRAC_PI_2);
        assert!((inside - 0.95).abs() < 2e-4, "{freedom}: {inside}");
    }
}

#[test]
fn fresh_openings_and_random_bots_count_in_full_and_fixed_bots_once() {
    let mut rng = SeededRng::new(2);
    let mut worth = |listed, fixedness| {
        let mut games = SimulatedMatch::new(&mut rng, 50.0, listed, fixedness, true);
        let pairs = games.play(&mut rng, 200);
        (pairs.independent_pair_count(), games.replays.are_openings_used_up(&pairs))
    };
    assert_eq!([worth(200, 1.0), worth(1, 0.0)], [(200.0, false); 2]);
    assert_eq!([worth(1, 1.0), worth(5, 1.0)], [(1.0, true), (5.0, true)]);
}

#[test]
fn no_rounds_are_advised_that_the_list_cannot_use() {
    let mut rng = SeededRng::new(3);
    let mut needed = |listed: usize, fixedness, rounds| {
        let mut games = SimulatedMatch::new(&mut rng, 0.0, listed, fixedness, true);
        let pairs = games.play(&mut rng, rounds);
        games.replays.pairs_for_effective_sample_size(&pairs, 80.0, listed as u64)
    };
    assert_eq!([needed(100, 1.0, 3), needed(1, 0.0, 10)], [Some(80.0); 2]);
    assert_eq!([needed(3, 1.0, 3), needed(3, 1.0, 9), needed(50, 0.95, 200)], [None; 3]);
}

#[test]
fn simulation_of_intervals_on_short_lists() {
    let mut rng = SeededRng::new(4);
    for (bots, fixedness, shows) in SIMULATED_BOT_KINDS {
        for (listed, replays, trials) in [(5, 40, 1000), (50, 10, 600), (500, 3, 400)] {
            let covered = (0..trials).filter(|trial| {
                let elo = [0.0, 100.0][trial % 2];
                let mut games = SimulatedMatch::new(&mut rng, elo, listed, fixedness, shows);
                let pairs = games.play(&mut rng, listed * replays);
                let found =
                    ScoreInterval::new(pairs.score_mean_and_variance().unwrap().mean, &pairs)
                        .unwrap();
                (found.low..=found.high).contains(&expected_score(elo))
            });
            let share = covered.count() as f64 / trials as f64;
            println!("{bots}, {listed} openings: {:.1}% covered", 100.0 * share);
            assert!((0.92..0.995).contains(&share), "{bots}, {listed} openings: {share}");
        }
    }
}

#[test]
fn simulation_of_sequential_tests_on_short_lists() {
    let mut rng = SeededRng::new(5);
    let trials = 300;
    let sprt = Sprt { elo0: 0.0, elo1: 40.0, alpha: 0.05, beta: 0.05, model: EloModel::Logistic };
    for (bots, fixedness, shows) in SIMULATED_BOT_KINDS {
        for listed in [5, 50, 500] {
            let verdicts: Vec<Option<bool>> = (0..trials)
                .map(|trial| {
                    let (truth, elo) = [(Hypothesis::H0, 0.0), (Hypothesis::H1, 40.0)][trial % 2];
                    let mut games = SimulatedMatch::new(&mut rng, elo, listed, fixedness, shows);
                    loop {
                        let pairs = games.play(&mut rng, 1);
                        let accepted = sprt.accepted_hypothesis(
                            sprt.llr_adjusted_for_repeated_openings(&pairs).unwrap(),
                        );
                        if accepted.is_some() || games.replays.are_openings_used_up(&pairs) {
                            return accepted.map(|accepted| accepted == truth);
                        }
                    }
                })
                .collect();
            let [wrong, undecided] = [Some(false), None].map(|kind| {
                100.0 * verdicts.iter().filter(|&&found| found == kind).count() as f64
                    / trials as f64
            });
            println!("{bots}, {listed} openings: {wrong:.1}% wrong, {undecided:.1}% undecided");
            assert!(wrong <= 8.0, "{bots}, {listed} openings: {wrong}% wrong");
            assert!(
                fixedness > 0.0 || undecided <= 2.0,
                "{listed} openings: {undecided}% undecided"
            );
        }
    }
}
