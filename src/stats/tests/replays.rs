//! Tests the statistics for replayed openings: checks the running sums against their definition,
//! and simulates error rates on short lists of openings.

use std::f64::consts::FRAC_PI_2;

use super::imagined::{draw_pair, integral, pair_chances, uniform};
use crate::base::seed::SeededRng;
use crate::stats::elo::expected_score;
use crate::stats::estimate::Estimate;
use crate::stats::pairs::Pairs;
use crate::stats::replays::{Cluster, Replays, student_95};
use crate::stats::sprt::{Hypothesis, Model, Sprt};

/// The kinds of bot to simulate. Each has a name, the probability that a pair of games ends with
/// the usual result for its opening, and whether such games also repeat their moves.
const BOTS: [(&str, f64, bool); 5] = [
    ("nearly fixed", 0.95, true),
    ("half fixed", 0.5, true),
    ("half fixed, unseen in the moves", 0.5, false),
    ("nearly random", 0.15, false),
    ("random", 0.0, false),
];

/// A simulated match between two bots, on a list of openings that is a random sample of all
/// openings.
struct Match {
    chances: [f64; 5],
    /// The probability that a pair of games ends with the usual result for its opening.
    fixedness: f64,
    shows_in_moves: bool,
    openings: Vec<Opening>,
    counted: Pairs,
    replays: Replays,
}

struct Opening {
    usual_result: u8,
    usual_pairs: u32,
    cluster: Cluster,
}

impl Match {
    fn new(rng: &mut SeededRng, elo: f64, listed: usize, fixedness: f64, shows: bool) -> Match {
        let chances = pair_chances(elo);
        let opening = |_| Opening {
            usual_result: draw_pair(rng, &chances),
            usual_pairs: 0,
            cluster: Cluster::default(),
        };
        Match {
            chances,
            fixedness,
            shows_in_moves: shows,
            openings: (0..listed).map(opening).collect(),
            counted: Pairs::default(),
            replays: Replays::default(),
        }
    }

    fn play(&mut self, rng: &mut SeededRng, rounds: usize) -> Pairs {
        for _ in 0..rounds {
            let turn = self.counted.total() as usize % self.openings.len();
            let opening = &mut self.openings[turn];
            let is_usual = uniform(rng) < self.fixedness;
            let result =
                if is_usual { opening.usual_result } else { draw_pair(rng, &self.chances) };
            if is_usual && self.shows_in_moves {
                self.replays.add_agreements(2 * opening.usual_pairs);
                opening.usual_pairs += 1;
            }
            if let Some(earlier) = opening.cluster.add(result) {
                self.replays.add(earlier, result);
            }
            self.counted.count(result);
        }
        self.replays.weigh(self.counted.counts)
    }
}

#[test]
fn the_running_sums_give_the_variance_between_openings() {
    let mut rng = SeededRng::new(1);
    for trial in 0..2000 {
        let mut results = vec![Vec::new(); 2 + rng.below(6)];
        let mut clusters = vec![Cluster::default(); results.len()];
        let mut replays = Replays::default();
        let mut pairs = Pairs::default();
        for _ in 0..2 + rng.below(if trial % 20 == 0 { 3000 } else { 12 }) {
            let opening = rng.below(results.len()).min(rng.below(results.len()));
            let result = rng.below(5).min(opening + 1) as u8;
            results[opening].push(f64::from(result) / 4.0);
            if let Some(earlier) = clusters[opening].add(result) {
                replays.add(earlier, result);
            }
            pairs.count(result);
        }
        results.retain(|own| !own.is_empty());
        assert_eq!(replays.openings(&pairs), results.len() as u64);
        let all = results.concat();
        let total = all.len() as f64;
        let mean = all.iter().sum::<f64>() / total;
        let surplus = |own: &[f64]| own.iter().map(|result| result - mean).sum::<f64>().powi(2);
        let shares: f64 = results.iter().map(|own| (own.len() as f64 / total).powi(2)).sum();
        let clustered = results.iter().map(|own| surplus(own)).sum::<f64>() / (1.0 - shares);
        let unrelated = all.chunks(1).map(surplus).sum::<f64>() / (1.0 - 1.0 / total);
        match replays.spread_between_openings(&pairs) {
            Some(found) => assert!((found - clustered / unrelated).abs() < 1e-6, "{results:?}"),
            None => assert!(results.len() == 1 || unrelated == 0.0),
        }
        let worth = replays.weigh(pairs.counts).independent();
        let from_other_side = replays.reversed().weigh(pairs.reversed().counts).independent();
        assert!((worth - from_other_side).abs() < 1e-6, "{results:?}");
        assert!(1.0 / shares - 1e-9 <= worth && worth <= total, "{results:?}");
    }
}

#[test]
fn students_quantile_leaves_out_one_in_twenty() {
    for freedom in (1..40).chain([100, 1000]) {
        let area = |to: f64| integral(0.0, to, 400, |angle| angle.cos().powi(freedom - 1));
        let freedom = f64::from(freedom);
        let inside = area((student_95(freedom) / freedom.sqrt()).atan()) / area(FRAC_PI_2);
        assert!((inside - 0.95).abs() < 2e-4, "{freedom}: {inside}");
    }
}

#[test]
fn fresh_openings_and_random_bots_count_in_full_and_fixed_bots_once() {
    let mut rng = SeededRng::new(2);
    let mut worth = |listed, fixedness| {
        let mut games = Match::new(&mut rng, 50.0, listed, fixedness, true);
        let pairs = games.play(&mut rng, 200);
        (pairs.independent(), games.replays.are_used_up(&pairs))
    };
    assert_eq!([worth(200, 1.0), worth(1, 0.0)], [(200.0, false); 2]);
    assert_eq!([worth(1, 1.0), worth(5, 1.0)], [(1.0, true), (5.0, true)]);
}

#[test]
fn no_rounds_are_advised_that_the_list_cannot_use() {
    let mut rng = SeededRng::new(3);
    let mut needed = |listed: usize, fixedness, rounds| {
        let mut games = Match::new(&mut rng, 0.0, listed, fixedness, true);
        let pairs = games.play(&mut rng, rounds);
        games.replays.pairs_needed(&pairs, 80.0, listed as u64)
    };
    assert_eq!([needed(100, 1.0, 3), needed(1, 0.0, 10)], [Some(80.0); 2]);
    assert_eq!([needed(3, 1.0, 3), needed(3, 1.0, 9), needed(50, 0.95, 200)], [None; 3]);
}

#[test]
fn simulation_of_intervals_on_short_lists() {
    let mut rng = SeededRng::new(4);
    for (bots, fixedness, shows) in BOTS {
        for (listed, replays, trials) in [(5, 40, 1000), (50, 10, 600), (500, 3, 400)] {
            let covered = (0..trials).filter(|trial| {
                let elo = [0.0, 100.0][trial % 2];
                let mut games = Match::new(&mut rng, elo, listed, fixedness, shows);
                let pairs = games.play(&mut rng, listed * replays);
                let found = Estimate::new(pairs.moments().unwrap().mean, &pairs).unwrap();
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
    let sprt = Sprt { elo0: 0.0, elo1: 40.0, alpha: 0.05, beta: 0.05, model: Model::Logistic };
    for (bots, fixedness, shows) in BOTS {
        for listed in [5, 50, 500] {
            let verdicts: Vec<Option<bool>> = (0..trials)
                .map(|trial| {
                    let (truth, elo) = [(Hypothesis::H0, 0.0), (Hypothesis::H1, 40.0)][trial % 2];
                    let mut games = Match::new(&mut rng, elo, listed, fixedness, shows);
                    loop {
                        let pairs = games.play(&mut rng, 1);
                        let accepted = sprt.accepted(sprt.evidence(&pairs).unwrap());
                        if accepted.is_some() || games.replays.are_used_up(&pairs) {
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
