//! Simulates leagues and rating runs, and checks how many games they take and how often their
//! confidence intervals hold the true rating.

use std::collections::{BTreeMap, BTreeSet};

use super::generators::{simulate_pairs, totals_from_pairs, uniform};
use crate::base::seed::SeededRng;
use crate::stats::league::{LeagueBotStatus, LeagueSchedulingInput, RatingPrecisionStatus};
use crate::stats::pairs::GamePairCounts;
use crate::stats::rating::{PairingTotals, Rating, fit_ratings_on_fixed_scale};
use crate::stats::scale::{FixedRatingScale, FixedScaleRating};

/// A simulated league of bots whose true Elo ratings are known.
#[derive(Clone, Default)]
struct SimulatedLeague {
    true_elos: Vec<f64>,
    roles: Vec<LeagueBotStatus>,
    /// The Elo bonus that each bot has against the next bot in a circle of three, as in
    /// rock-paper-scissors.
    cyclic_advantage_elo: f64,
    starts_are_slow: bool,
    played: BTreeMap<[usize; 2], GamePairCounts>,
    ratings: Vec<Option<Rating>>,
    statuses: Vec<Option<RatingPrecisionStatus>>,
    bots_in_mean: Option<Vec<usize>>,
}

impl SimulatedLeague {
    /// Returns a league of `bots` bots with random true ratings from 0 to `range`, after playing
    /// the games needed to rate them.
    fn with_random_ratings(rng: &mut SeededRng, bots: usize, range: f64) -> SimulatedLeague {
        let mut league = SimulatedLeague::default();
        league.add_bots_and_play(&(0..bots).map(|_| range * uniform(rng)).collect::<Vec<_>>(), rng);
        league
    }

    /// Adds bots with the true ratings `elos`, and plays until no bot needs more games. Returns the
    /// number of games played.
    fn add_bots_and_play(&mut self, elos: &[f64], rng: &mut SeededRng) -> usize {
        self.true_elos.extend(elos);
        self.roles.resize(self.true_elos.len(), LeagueBotStatus::Current);
        let mut games = 0;
        loop {
            let totals = pairing_totals_of(&self.played);
            let exhausted_pairings = &BTreeSet::new();
            let league = LeagueSchedulingInput {
                fixed_ratings: &[],
                roles: &self.roles,
                pairing_totals: &totals,
                exhausted_pairings,
                target_elo_margin: 50.0,
                anchor: None,
                starts_are_slow: self.starts_are_slow,
            };
            let assessment = league.assess_ratings().unwrap();
            let batch = assessment.next_batch(usize::MAX);
            if batch.is_empty() {
                assert!(
                    !assessment.statuses.contains(&Some(RatingPrecisionStatus::NeedsMoreGames))
                );
                self.ratings = assessment.ratings;
                self.statuses = assessment.statuses;
                self.bots_in_mean = assessment.bots_in_mean;
                return games;
            }
            games += 2 * batch.len();
            assert!(games < 1000 * self.true_elos.len(), "{:?}, {:?}", self.true_elos, self.roles);
            for [a, b] in batch {
                assert!(
                    a < b && ![a, b].iter().any(|&bot| self.roles[bot] == LeagueBotStatus::Retired)
                );
                let style =
                    [0.0, self.cyclic_advantage_elo, -self.cyclic_advantage_elo][(b - a) % 3];
                let pairs = self.played.entry([a, b]).or_default();
                *pairs =
                    *pairs + simulate_pairs(rng, self.true_elos[a] - self.true_elos[b] + style, 1);
            }
        }
    }

    /// Returns whether the confidence interval of `bot` holds its true rating.
    fn interval_holds_true_elo(&self, bot: usize) -> bool {
        let field =
            self.bots_in_mean.clone().unwrap_or_else(|| (0..self.true_elos.len()).collect());
        let mean = field.iter().map(|&bot| self.true_elos[bot]).sum::<f64>() / field.len() as f64;
        let truth = self.true_elos[bot] - mean;
        let Rating { low, high, .. } = self.ratings[bot].unwrap();
        low.is_none_or(|low| low <= truth) && high.is_none_or(|high| truth <= high)
    }

    fn games_of(&self, bot: usize) -> u64 {
        let own = self.played.iter().filter(|(bots, _)| bots.contains(&bot));
        own.map(|(_, pairs)| 2 * pairs.total()).sum()
    }
}

fn pairing_totals_of(played: &BTreeMap<[usize; 2], GamePairCounts>) -> Vec<PairingTotals> {
    played.iter().map(|(&bots, &pairs)| totals_from_pairs(bots, pairs)).collect()
}

fn expect_coverage(what: &str, covered: &[bool]) {
    let share =
        covered.iter().filter(|&&is_covered| is_covered).count() as f64 / covered.len() as f64;
    println!("{what}: {:.1}% of {} intervals hold the truth", 100.0 * share, covered.len());
    assert!((0.93..=0.98).contains(&share), "{what}: {share}");
}

fn assert_games_below(what: &str, games: &[usize], limit: usize) {
    let most = *games.iter().max().unwrap();
    println!(
        "{what}: {} games on average, {most} at most",
        games.iter().sum::<usize>() / games.len()
    );
    assert!(most < limit, "{what}: {most} games");
}

fn simulate_leagues(bots: usize, range: f64, leagues: usize, newcomers: usize) {
    let mut rng = SeededRng::new(bots as u64);
    let mut covered = Vec::new();
    let mut costs = Vec::new();
    for _ in 0..leagues {
        let mut league = SimulatedLeague::with_random_ratings(&mut rng, bots, range);
        for _ in 0..newcomers {
            let [a, b] = [(); 2].map(|()| league.true_elos[rng.random_below(bots)]);
            costs.push(league.add_bots_and_play(&[a.midpoint(b)], &mut rng));
        }
        assert_eq!(league.add_bots_and_play(&[], &mut rng), 0);
        for (rating, place) in league.ratings.iter().flatten().zip(&league.statuses) {
            assert!(
                *place != Some(RatingPrecisionStatus::PreciseEnough)
                    || rating.high.unwrap() - rating.elo <= 50.0
            );
        }
        covered.extend((0..league.true_elos.len()).map(|bot| league.interval_holds_true_elo(bot)));
    }
    let what = format!("{bots} bots over {range} Elo");
    if newcomers > 0 {
        assert_games_below(&format!("{what}, a newcomer"), &costs, 500);
    }
    expect_coverage(&what, &covered);
}

#[test]
fn simulation_of_small_leagues() {
    simulate_leagues(2, 150.0, 1000, 0);
    simulate_leagues(3, 300.0, 400, 1);
    simulate_leagues(10, 600.0, 100, 1);
    simulate_leagues(30, 1500.0, 25, 1);
}

#[test]
fn a_late_checkpoint_meets_few_others_and_its_interval_holds() {
    let mut rng = SeededRng::new(1);
    let (mut covered, mut costs, mut opponents) = (Vec::new(), Vec::new(), Vec::new());
    for _ in 0..8 {
        let mut league = SimulatedLeague { starts_are_slow: true, ..SimulatedLeague::default() };
        league.add_bots_and_play(&[0.0, 100.0], &mut rng);
        for step in 2..60 {
            league.roles[1..].fill(LeagueBotStatus::EarlierVersion);
            costs.push(league.add_bots_and_play(&[50.0 * (step as f64).sqrt()], &mut rng));
            covered.push(league.interval_holds_true_elo(step));
            opponents.push(league.played.keys().filter(|bots| bots.contains(&step)).count());
        }
    }
    println!("at most {:?} opponents", opponents.iter().max());
    assert!(opponents.iter().all(|&count| count <= 30));
    assert_games_below("a checkpoint", &costs, 500);
    expect_coverage("checkpoints", &covered);
}

#[test]
#[ignore = "needs ten seconds"]
fn simulation_of_large_leagues() {
    simulate_leagues(200, 1500.0, 4, 3);
}

#[test]
fn a_circle_of_equals_is_rated_level() {
    let mut rng = SeededRng::new(1);
    let mut covered = Vec::new();
    for _ in 0..100 {
        let mut league =
            SimulatedLeague { cyclic_advantage_elo: 150.0, ..SimulatedLeague::default() };
        league.add_bots_and_play(&[0.0; 9], &mut rng);
        covered.extend((0..9).map(|bot| league.interval_holds_true_elo(bot)));
    }
    expect_coverage("a circle", &covered);
}

#[test]
fn a_bot_far_from_the_rest_is_placed_after_500_games() {
    let mut rng = SeededRng::new(2);
    let mut covered = Vec::new();
    for far in [800.0, 1000.0, -1500.0].repeat(50) {
        let mut league = SimulatedLeague::with_random_ratings(&mut rng, 4, 150.0);
        league.add_bots_and_play(&[far], &mut rng);
        assert!(matches!(league.statuses[4], Some(RatingPrecisionStatus::FarFromNearestBot(_))));
        assert_eq!(
            (league.games_of(4), &league.statuses[..4]),
            (500, &[Some(RatingPrecisionStatus::PreciseEnough); 4][..])
        );
        covered.extend((0..5).map(|bot| league.interval_holds_true_elo(bot)));
    }
    expect_coverage("with a bot far from the rest", &covered);
}

#[test]
fn play_ends_where_no_game_can_meet_the_target() {
    let mut rng = SeededRng::new(3);
    let mut split = SimulatedLeague::default();
    assert!(split.add_bots_and_play(&[0.0, 30.0, 3000.0, 3030.0], &mut rng) < 1000);
    let count = |place| split.statuses.iter().filter(|&&found| found == Some(place)).count();
    assert_eq!(
        [RatingPrecisionStatus::PreciseEnough, RatingPrecisionStatus::PreciseOnlyWithinGroup]
            .map(count),
        [2, 2]
    );

    // A bot that retired after one pair of games makes the league's mean rating permanently
    // uncertain.
    let mut vague = SimulatedLeague {
        true_elos: vec![0.0],
        roles: vec![LeagueBotStatus::Retired],
        ..SimulatedLeague::default()
    };
    vague.played.insert([0, 1], GamePairCounts::from_independent_pairs([0, 0, 1, 0, 0]));
    assert!(vague.add_bots_and_play(&[0.0, 0.0], &mut rng) < 200);
    assert_eq!(
        (vague.statuses[1], vague.bots_in_mean.map(|core| core.len())),
        (Some(RatingPrecisionStatus::PreciseEnough), Some(2))
    );
}

#[test]
fn simulation_of_ratings_against_the_levels() {
    let levels: Vec<f64> = (1..=10).map(|level| 250.0 * f64::from(level)).collect();
    let known: Vec<Option<f64>> =
        [None].into_iter().chain(levels.iter().copied().map(Some)).collect();
    let mut rng = SeededRng::new(4);
    let mut rate = |elo: f64| {
        let mut played = BTreeMap::<[usize; 2], GamePairCounts>::new();
        loop {
            let rating =
                fit_ratings_on_fixed_scale(&known, &pairing_totals_of(&played)).unwrap()[0];
            let pairs = played.values().map(GamePairCounts::total).sum();
            let batch = FixedRatingScale(&levels).next_reference_bots_to_play(rating, pairs, 50.0);
            if batch.is_empty() {
                return (
                    FixedRatingScale(&levels).reported_rating(rating.unwrap()).unwrap(),
                    2 * pairs as usize,
                );
            }
            for level in batch {
                let pairs = played.entry([0, level + 1]).or_default();
                *pairs = *pairs + simulate_pairs(&mut rng, elo - levels[level], 1);
            }
        }
    };
    let (covered, costs): (Vec<bool>, Vec<usize>) = (0..1000)
        .map(|step| {
            let elo = 2.75 * f64::from(step);
            let (reading, games) = rate(elo);
            let is_covered = match reading {
                FixedScaleRating::WithInterval { low, high, .. } => (low..=high).contains(&elo),
                FixedScaleRating::AtLeast(low) => low <= elo,
                FixedScaleRating::AtMost(high) => elo <= high,
            };
            (is_covered, games)
        })
        .unzip();
    assert_games_below("a rating", &costs, 400);
    expect_coverage("ratings", &covered);
    assert!(matches!(rate(4000.0), (FixedScaleRating::AtLeast(low), 200) if low > 2500.0));
    assert!(matches!(rate(-1000.0), (FixedScaleRating::AtMost(high), 200) if high < 250.0));
}

#[test]
fn every_history_of_entries_and_retirements_comes_to_an_end() {
    let mut rng = SeededRng::new(5);
    for _ in 0..150 {
        let mut league = SimulatedLeague::default();
        let range = [100.0, 1000.0, 5000.0][rng.random_below(3)];
        for _ in 0..4 {
            for role in &mut league.roles {
                let next =
                    [*role, *role, LeagueBotStatus::EarlierVersion, LeagueBotStatus::Retired]
                        [rng.random_below(4)];
                *role =
                    if *role == LeagueBotStatus::Retired { LeagueBotStatus::Retired } else { next };
            }
            let newcomers: Vec<f64> =
                (0..rng.random_below(4)).map(|_| range * uniform(&mut rng)).collect();
            league.add_bots_and_play(&newcomers, &mut rng);
        }
    }
}

#[test]
fn intervals_against_an_anchor_hold_the_gap_to_it() {
    let mut rng = SeededRng::new(9);
    let (mut held, mut all) = (0, 0);
    for bots in [2, 6].into_iter().cycle().take(200) {
        let simulated = SimulatedLeague::with_random_ratings(&mut rng, bots, 200.0);
        let (pairing_totals, exhausted_pairings) =
            (&pairing_totals_of(&simulated.played), &BTreeSet::new());
        let league = LeagueSchedulingInput {
            fixed_ratings: &[],
            roles: &simulated.roles,
            pairing_totals,
            exhausted_pairings,
            target_elo_margin: 50.0,
            anchor: Some((0, 1000.0)),
            starts_are_slow: false,
        };
        let ratings = league.assess_ratings().unwrap().anchored_ratings.unwrap();
        assert_eq!(ratings[0], Some(Rating { elo: 1000.0, low: Some(1000.0), high: Some(1000.0) }));
        for (rating, elo) in ratings.iter().flatten().zip(&simulated.true_elos).skip(1) {
            let truth = 1000.0 + elo - simulated.true_elos[0];
            held += u32::from(
                rating.low <= Some(truth) && rating.high.is_none_or(|high| truth <= high),
            );
            all += 1;
        }
    }
    println!("against an anchor: {held} of {all}");
    assert!((0.92..=0.98).contains(&(f64::from(held) / f64::from(all))), "{held} of {all}");
}
