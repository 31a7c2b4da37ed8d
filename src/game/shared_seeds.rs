//! Measures how the statistics of a match change when the two games of an opening (one with each
//! colour) give the bots the same random seeds. Run the test with `--nocapture` to print the
//! figures that the docs quote.

use std::time::Duration;

use anyhow::Result;
use rayon::prelude::*;

use super::fixture::ScheduledGame;
use super::opening::OpeningBook;
use super::play::{GameSetup, play};
use super::player::{Player, TurnOutcome};
use crate::base::seed::SeededRng;
use crate::base::time_limit::{TimeControl, TimeSpan};
use crate::othello::{ByColor, Color, Position, Size};
use crate::protocol::wire::Turn;
use crate::stats::elo;
use crate::stats::pairs::GamePairCounts;
use crate::stats::score_interval::ScoreInterval;
use crate::stats::sprt::{EloModel, Hypothesis, Sprt};

const SIMULATED_GAME_PAIRS: u64 = 40_000;

/// A test player that looks one move ahead, and adds a little noise from the request's seed.
#[derive(Clone, Copy)]
struct NoisyOnePlyPlayer {
    corner: i32,
    mobility: i32,
}

impl Player for NoisyOnePlyPlayer {
    fn choose_move(&mut self, turn: &Turn, _: &mut dyn FnMut()) -> Result<TurnOutcome> {
        let mut rng = SeededRng::new(turn.seed.into());
        let corners = Size::Eight.corners();
        let replies =
            |next: &Position| {
                next.legal_moves()
                    .map(|reply| {
                        if reply.bitboard_mask() & corners == 0 {
                            self.mobility
                        } else {
                            self.corner
                        }
                    })
                    .sum::<i32>()
            };
        let best = turn.game.position().successors().max_by_key(|(square, next)| {
            self.corner * i32::from(square.bitboard_mask() & corners != 0) - replies(next)
                + rng.random_below(100) as i32
        });
        Ok(best
            .map_or(TurnOutcome::Resign, |(square, _)| TurnOutcome::Move(square, Duration::ZERO)))
    }
}

/// Plays a test player with changed evaluation weights against the original player. Returns the
/// changed player's score in each pair of games, counting 2 for a win and 1 for a draw.
fn play_against_baseline_player(changed: NoisyOnePlyPlayer, shares_seeds: bool) -> Vec<u8> {
    let book = OpeningBook::random_from_seed(Size::Eight, 8, 1, SIMULATED_GAME_PAIRS);
    let half_points = |round: u64, color: Color| {
        let seed_key = if shares_seeds { round } else { 2 * round + color as u64 };
        let setup = GameSetup {
            fixture: ScheduledGame { seed_key, ..ScheduledGame::outside_tournament(round) },
            run_seed: 1,
            opening: book.opening_for_round(round),
            time: ByColor::from_fn(|_| TimeControl::MoveTime(TimeSpan(Duration::from_secs(1)))),
        };
        let [mut new, mut old] = [changed, NoisyOnePlyPlayer { corner: 500, mobility: 100 }];
        let players =
            ByColor::<&mut dyn Player>::from_own_and_opponent_values(color, &mut new, &mut old);
        play(&setup, players, |_| ()).unwrap().record.outcome.half_points(color).unwrap()
    };
    let pair = |round| half_points(round, Color::Black) + half_points(round, Color::White);
    (1..=SIMULATED_GAME_PAIRS).into_par_iter().map(pair).collect()
}

fn count_game_pairs_by_score(half_points: impl Iterator<Item = u8>) -> GamePairCounts {
    let mut pairs = GamePairCounts::default();
    half_points.for_each(|half_points| pairs.add_pair(half_points));
    pairs
}

#[test]
#[ignore = "plays half a million games"]
fn shared_seeds_cut_variance_and_keep_error_rates() {
    for (corner, mobility) in [(500, 60), (500, 90), (520, 100)] {
        let [apart, shared] = [false, true].map(|shares| {
            play_against_baseline_player(NoisyOnePlyPlayer { corner, mobility }, shares)
        });
        let [before, after] = [&apart, &shared].map(|pairs| {
            count_game_pairs_by_score(pairs.iter().copied()).score_mean_and_variance().unwrap()
        });
        let mut rng = SeededRng::new(1);
        let mut draw = || shared[rng.random_below(shared.len())];

        let is_covered = |_: &u32| {
            let pairs = count_game_pairs_by_score((0..200).map(|_| draw()));
            let found =
                ScoreInterval::new(pairs.score_mean_and_variance().unwrap().mean, &pairs).unwrap();
            (found.low..=found.high).contains(&after.mean)
        };
        let coverage = (0..2000).filter(is_covered).count() as f64 / 2000.0;

        // Measure how often the sequential test (SPRT) reaches each wrong conclusion. The true Elo
        // lead is made first the lower hypothesis, so that accepting H1 is wrong, and then the
        // upper one, so that accepting H0 is wrong.
        let lead = elo::elo_difference_from_score(after.mean).unwrap();
        let errors =
            [(lead, Hypothesis::H1), (lead - 20.0, Hypothesis::H0)].map(|(elo0, wrong)| {
                let sprt = Sprt {
                    elo0,
                    elo1: elo0 + 20.0,
                    alpha: 0.05,
                    beta: 0.05,
                    model: EloModel::Logistic,
                };
                let verdicts = (0..500).map(|_| {
                    let mut pairs = GamePairCounts::default();
                    std::iter::repeat_with(|| {
                        pairs.add_pair(draw());
                        sprt.accepted_hypothesis(
                            sprt.llr_adjusted_for_repeated_openings(&pairs).unwrap(),
                        )
                    })
                    .find_map(|verdict| verdict)
                });
                verdicts.filter(|&verdict| verdict == Some(wrong)).count() as f64 / 500.0
            });
        let gain = before.variance / after.variance;
        println!(
            "corner {corner}, mobility {mobility}: variance / {gain:.2}, coverage {coverage:.3}, errors {errors:?}"
        );
        assert!(gain > 1.0 && coverage >= 0.93 && errors.iter().all(|&rate| rate <= 0.08));
    }
}
