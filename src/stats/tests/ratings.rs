//! Tests that fitted ratings maximise the likelihood, and checks their standard errors by changing
//! the results slightly.

use super::generators::{lopsided_counts, simulate_pairs, small_counts, totals_from_pairs};
use crate::base::seed::SeededRng;
use crate::stats::Z_SCORE_95_PERCENT;
use crate::stats::elo::expected_score;
use crate::stats::pairs::GamePairCounts;
use crate::stats::rating::groups::strongly_connected_bot_groups;
use crate::stats::rating::{PairingTotals, Rating, fit_ratings, fit_ratings_on_fixed_scale};

fn totals_from_counts(bots: [usize; 2], counts: [u64; 5]) -> PairingTotals {
    totals_from_pairs(bots, GamePairCounts::from_independent_pairs(counts))
}

fn ratings(known: &[Option<f64>], pairing_totals: &[PairingTotals]) -> Vec<Rating> {
    let found = match known.iter().flatten().next() {
        Some(_) => fit_ratings_on_fixed_scale(known, pairing_totals),
        None => fit_ratings(known.len(), pairing_totals),
    };
    found.unwrap().into_iter().map(Option::unwrap).collect()
}

/// Asserts that the fitted ratings maximise the likelihood: each bot without a known rating must be
/// predicted to score exactly what it did score, virtual draws included.
fn assert_maximum_likelihood(known: &[Option<f64>], pairing_totals: &[PairingTotals]) {
    let elos: Vec<f64> = ratings(known, pairing_totals).iter().map(|rating| rating.elo).collect();
    let own = |bot: usize| pairing_totals.iter().filter(move |met| met.bots.contains(&bot));
    let draws_of = |bot: usize| known[bot].map_or(1.0 / own(bot).count() as f64, |_| 0.0);
    for bot in (0..known.len()).filter(|&bot| known[bot].is_none()) {
        let mut surplus = 0.0;
        let mut information = 0.0;
        for &PairingTotals { bots: [a, b], games, points, .. } in own(bot) {
            let draws = draws_of(a) + draws_of(b);
            let score = expected_score(elos[a] - elos[b]);
            let sign = if a == bot { 1.0 } else { -1.0 };
            surplus += sign * (points + draws / 2.0 - (games + draws) * score);
            information += (games + draws) * score * (1.0 - score);
        }
        assert!((surplus / information).abs() < 1e-6, "bot {bot} of {pairing_totals:?}");
    }
    if known.iter().all(Option::is_none) {
        assert!(elos.iter().sum::<f64>().abs() < 1e-3, "{pairing_totals:?}");
    }
}

/// Returns random pairings that connect all bots: a spanning tree and some further pairings.
fn random_connected_pairings(rng: &mut SeededRng, bots: usize) -> Vec<[usize; 2]> {
    let mut all: Vec<[usize; 2]> = (1..bots).map(|bot| [rng.random_below(bot), bot]).collect();
    all.extend((1..bots).map(|bot| [rng.random_below(bot), bot]));
    all.sort_unstable();
    all.dedup();
    all
}

#[test]
fn all_small_fields_are_rated_at_the_maximum() {
    for &counts in &small_counts(8)[1..] {
        assert_maximum_likelihood(&[None; 2], &[totals_from_counts([0, 1], counts)]);
    }
    let few = &small_counts(1)[1..];
    for all in 0..125 {
        let field = [([0, 1], all / 25), ([0, 2], all / 5 % 5), ([1, 2], all % 5)]
            .map(|(bots, which)| totals_from_counts(bots, few[which]));
        assert_maximum_likelihood(&[None; 3], &field);
        assert_maximum_likelihood(&[Some(300.0), None, None], &field);
    }
}

#[test]
fn large_and_lopsided_fields_are_rated_at_the_maximum() {
    let mut rng = SeededRng::new(1);
    for trial in 0..300 {
        let mut known = vec![None; 2 + rng.random_below(12)];
        if trial % 3 == 0 {
            known[0] = Some(100.0);
            known[1] = Some(2500.0);
        }
        let mut field = Vec::new();
        for bots in random_connected_pairings(&mut rng, known.len()) {
            let mut counts = lopsided_counts(&mut rng);
            counts[4 * rng.random_below(2)] += 1;
            field.push(totals_from_counts(bots, counts));
        }
        assert_maximum_likelihood(&known, &field);
    }
}

#[test]
fn a_long_chain_of_perfect_scores_is_rated_at_the_maximum() {
    let chain: Vec<PairingTotals> =
        (1..60).map(|bot| totals_from_counts([bot, bot - 1], [0, 0, 0, 0, 5000])).collect();
    assert_maximum_likelihood(&[None; 60], &chain);
}

#[test]
fn a_ratings_error_is_the_sum_of_what_each_pairing_can_move_it() {
    let mut rng = SeededRng::new(2);
    for known in [[None; 5], [None, Some(50.0), None, Some(0.0), None]].repeat(10) {
        let field: Vec<PairingTotals> = (random_connected_pairings(&mut rng, 5).into_iter())
            .map(|bots| {
                totals_from_pairs(bots, simulate_pairs(&mut rng, 30.0 * bots[1] as f64, 40))
            })
            .collect();
        let found = ratings(&known, &field);
        let mut variances = [0.0; 5];
        for (index, &PairingTotals { bots: [a, b], games, pairs, .. }) in field.iter().enumerate() {
            let mut nudged = field.clone();
            nudged[index].points += 1e-3;
            let score = expected_score(found[a].elo - found[b].elo);
            let noise =
                games * games * score * (1.0 - score) / pairs.effective_sample_size().unwrap();
            for (bot, moved) in ratings(&known, &nudged).iter().enumerate() {
                variances[bot] += noise * ((moved.elo - found[bot].elo) / 1e-3).powi(2);
            }
        }
        for (rating, variance) in found.iter().zip(variances) {
            assert!(
                (rating.high.unwrap() - rating.elo - Z_SCORE_95_PERCENT * variance.sqrt()).abs()
                    < 0.01
            );
        }
    }
}

#[test]
fn groups_are_the_bots_that_reach_each_other_in_every_field_of_four() {
    let all = [[0, 1], [0, 2], [0, 3], [1, 2], [1, 3], [2, 3]];
    let results = [[0; 5], [1, 0, 0, 0, 0], [0, 0, 1, 0, 0], [0, 0, 0, 0, 1]];
    for choice in 0..4096 {
        let field: Vec<PairingTotals> =
            (0..6).map(|i| totals_from_counts(all[i], results[choice >> (2 * i) & 3])).collect();
        let mut reaches = [[false; 4]; 4];
        for &PairingTotals { bots: [a, b], games, points, .. } in &field {
            reaches[a][b] = points > 0.0;
            reaches[b][a] = points < games;
        }
        for [via, a, b] in (0..64).map(|i| [i / 16, i / 4 % 4, i % 4]) {
            reaches[a][b] |= reaches[a][via] && reaches[via][b];
        }
        let mut earlier: Vec<usize> = Vec::new();
        for group in strongly_connected_bot_groups(4, &field) {
            let own = group.bots[0];
            let is_inside = |bot: usize| bot == own || reaches[own][bot] && reaches[bot][own];
            assert!((0..4).filter(|&bot| is_inside(bot)).eq(group.bots.iter().copied()));
            let outside = || (0..4).filter(|&bot| !is_inside(bot));
            assert_eq!(group.has_scored_outside, outside().any(|bot| reaches[own][bot]));
            assert_eq!(group.has_conceded_outside, outside().any(|bot| reaches[bot][own]));
            assert!(earlier.iter().all(|&bot| !reaches[own][bot]));
            earlier.extend(group.bots);
        }
        let played = (0..4).filter(|&bot| (0..4).any(|to| reaches[bot][to] || reaches[to][bot]));
        assert_eq!(earlier.len(), played.count());
    }
}

fn interval_ends_present(known: &[Option<f64>], field: &[PairingTotals]) -> Vec<[bool; 2]> {
    ratings(known, field)
        .iter()
        .map(|found| [found.low, found.high].map(|end| end.is_some()))
        .collect()
}

#[test]
fn an_end_that_no_game_bounds_is_open() {
    let even = [2, 0, 2, 0, 2];
    let swept = [0, 0, 0, 0, 50];
    let winner = ratings(&[None; 2], &[totals_from_counts([0, 1], swept)])[0];
    assert!((winner.elo - 200.0 * 101f64.log10()).abs() < 1e-6);
    assert!(winner.low.unwrap() > 0.0 && winner.high.is_none());

    let field = [
        totals_from_counts([0, 1], even),
        totals_from_counts([1, 2], swept),
        totals_from_counts([2, 3], even),
    ];
    assert_eq!(
        interval_ends_present(&[None; 4], &field),
        [[true, false], [true, false], [false, true], [false, true]]
    );
    assert_eq!(
        interval_ends_present(&[None; 3], &field[..2]),
        [[true, true], [true, true], [false, true]]
    );
    assert_eq!(
        interval_ends_present(&[None, None, None, Some(0.0)], &field),
        [[true, false], [true, false], [true, true], [true, true]]
    );
}

#[test]
fn bots_that_no_games_link_are_not_compared() {
    let even = [1, 0, 1, 0, 1];
    let is_rated =
        |found: Vec<Option<Rating>>| found.iter().map(Option::is_some).collect::<Vec<_>>();
    assert_eq!(
        is_rated(fit_ratings(3, &[totals_from_counts([0, 2], even)]).unwrap()),
        [true, false, true]
    );
    let apart = [totals_from_counts([0, 1], even), totals_from_counts([2, 3], even)];
    assert_eq!(fit_ratings(4, &apart).unwrap(), [None; 4]);
    let on_scale = fit_ratings_on_fixed_scale(&[None, Some(9.0), None, None], &apart).unwrap();
    assert_eq!(is_rated(on_scale), [true, true, false, false]);
}

#[test]
fn a_fit_that_fails_is_an_error() {
    assert!(
        fit_ratings(2, &[PairingTotals { points: f64::NAN, ..totals_from_counts([0, 1], [1; 5]) }])
            .is_err()
    );
}
