//! Computes the standings and the head-to-head statistics from a run's totals.

use super::performance::BotPerformance;
use super::scale::reference_bot_ratings;
use super::tally::{BotTally, RunTally};
use crate::game::BotId;
use crate::stats::pairs::GamePairCounts;
use crate::stats::rating::{PairingTotals, Rating, fit_ratings, fit_ratings_on_fixed_scale};
use crate::stats::repeated_openings::RepeatedOpeningStats;
use crate::stats::scale::{FixedRatingScale, FixedScaleRating};
use crate::stats::score_interval::ScoreInterval;
use crate::stats::{NotConvergedError, elo};

/// A bot's wins, draws and losses in a set of games, with its score and Elo estimate. A value that
/// is undefined or infinite is `None`.
#[derive(Clone, Copy, Debug)]
pub struct ScoreStats {
    pub games: u64,
    pub wins: u64,
    pub draws: u64,
    pub losses: u64,
    pub score: Option<f64>,
    pub elo: Option<f64>,
    pub elo_low: Option<f64>,
    pub elo_high: Option<f64>,
    pub forfeits: u64,
    pub forfeit_wins: u64,
    pub score_interval: Option<ScoreInterval>,
}

impl ScoreStats {
    /// Computes the statistics of `performance`. The Elo values treat all the opponents as a single
    /// opponent.
    pub fn new(performance: &BotPerformance) -> ScoreStats {
        let [losses, draws, wins] = performance.results.0;
        let games = performance.results.games();
        let score = performance.results.score();
        let score_interval = score.and_then(|score| ScoreInterval::new(score, &performance.pairs));
        let [elo, elo_low, elo_high] =
            [score, score_interval.map(|it| it.low), score_interval.map(|it| it.high)]
                .map(|score| score.and_then(elo::elo_difference_from_score));
        let BotPerformance { forfeits, forfeit_wins, .. } = *performance;
        ScoreStats {
            games,
            wins,
            draws,
            losses,
            score,
            elo,
            elo_low,
            elo_high,
            forfeits,
            forfeit_wins,
            score_interval,
        }
    }

    /// Returns these statistics with their Elo values replaced by `rating`.
    fn with_rating(self, rating: Option<Rating>) -> ScoreStats {
        ScoreStats {
            elo: rating.map(|rating| rating.elo),
            elo_low: rating.and_then(|rating| rating.low),
            elo_high: rating.and_then(|rating| rating.high),
            ..self
        }
    }
}

/// One bot's row in the standings.
#[derive(Clone, Copy, Debug)]
pub struct Standing {
    /// The bot's rank, counted from 1. Bots that are tied share a rank.
    pub rank: usize,
    pub bot: BotId,
    pub score_stats: ScoreStats,
    pub score_as_black: Option<f64>,
    pub score_as_white: Option<f64>,
    /// The bot's mean final lead in discs, over the games that were played to the end.
    pub mean_disc_lead: Option<f64>,
    pub ms_per_move: Option<f64>,
    pub max_ms: Option<f64>,
    /// The bot's rating measured against the built-in `level:N` bots, whose ratings are fixed. Only
    /// a run that includes such a bot has these ratings.
    pub fixed_scale_rating: Option<FixedScaleRating>,
}

/// The head-to-head results of `bot` against `opponent`, from the point of view of `bot`.
#[derive(Clone, Copy, Debug)]
pub struct HeadToHeadResult {
    pub bot: BotId,
    pub opponent: BotId,
    pub score_stats: ScoreStats,
    pub distinct_games: u64,
    pub pairs: GamePairCounts,
    pub repeated_openings: RepeatedOpeningStats,
    /// Whether the two bots made exactly the same moves as each other in every pair of games.
    pub has_played_identically: bool,
}

impl HeadToHeadResult {
    /// Returns the likelihood of superiority: the probability that `bot` is stronger than
    /// `opponent`.
    pub fn likelihood_of_superiority(&self) -> Option<f64> {
        self.score_stats.score_interval.map(|estimate| estimate.los)
    }

    pub fn has_mostly_duplicate_games(&self) -> bool {
        2 * self.distinct_games < self.score_stats.games
    }
}

/// A run's standings, with methods that give the head-to-head results of any two bots.
#[derive(Clone)]
pub struct Rankings<'a> {
    pub tally: &'a RunTally,
    /// One row for each bot, the best bot first.
    pub standings: Vec<Standing>,
    /// For each bot, a measure of how much its results repeat each other because openings were
    /// replayed, which widens its confidence intervals. It is the sum of the correlations between
    /// the bot's colour-swapped pairs of games, over all its opponents.
    correlation_sums: Vec<f64>,
}

impl<'a> Rankings<'a> {
    pub fn new(tally: &'a RunTally) -> anyhow::Result<Rankings<'a>> {
        let pairing_totals = tally.pairings.totals_for_elo_fit();
        Rankings::from_ratings(
            tally,
            &fit_ratings(tally.bots.len(), &pairing_totals)?,
            &pairing_totals,
        )
    }

    /// Builds the standings from `ratings`, indexed by bot, which the caller has fitted to the
    /// results in `totals`. These results may be a subset of the run's games.
    pub fn from_ratings(
        tally: &'a RunTally,
        ratings: &[Option<Rating>],
        totals: &[PairingTotals],
    ) -> anyhow::Result<Rankings<'a>> {
        let readings = fixed_scale_ratings(tally, totals)?;
        let mut correlation_sums = vec![0.0; tally.bots.len()];
        for (bots, pairing) in tally.pairings.iter() {
            let overlap = pairing.game_pair_counts().correlation_sum;
            bots.into_iter().for_each(|bot| correlation_sums[bot] += overlap);
        }
        let standing = |bot: BotId| {
            let own = &tally.bots[bot];
            let pairs =
                GamePairCounts { correlation_sum: correlation_sums[bot], ..own.performance.pairs };
            let finished: u64 = own.games_by_margin.values().sum();
            let lead: f64 = own
                .games_by_margin
                .iter()
                .map(|(&margin, &games)| f64::from(margin) * games as f64)
                .sum();
            Standing {
                rank: 0,
                bot,
                score_stats: ScoreStats::new(&BotPerformance { pairs, ..own.performance })
                    .with_rating(ratings[bot.0]),
                score_as_black: own.by_color.black.score(),
                score_as_white: own.by_color.white.score(),
                mean_disc_lead: (finished > 0).then(|| lead / finished as f64),
                ms_per_move: own.move_times.mean_ms(),
                max_ms: own.move_times.longest_ms(),
                fixed_scale_rating: readings[bot],
            }
        };
        let mut standings: Vec<Standing> = BotId::all(tally.bots.len()).map(standing).collect();

        // Bots are ranked by rating first, because in a gauntlet they have different opponents and
        // their scores cannot be compared. Rounding keeps floating-point error from splitting a
        // tie.
        let sort_key = |standing: &Standing| {
            let figures = [standing.score_stats.elo, standing.score_stats.score]
                .map(|value| value.map(|value| (value * 1e5).round() as i64));
            (!tally.bots[standing.bot].never_moved(), figures)
        };
        standings.sort_by_key(|standing| std::cmp::Reverse(sort_key(standing)));
        for place in 0..standings.len() {
            let level = place
                .checked_sub(1)
                .filter(|&above| sort_key(&standings[above]) == sort_key(&standings[place]));
            standings[place].rank = level.map_or(place + 1, |above| standings[above].rank);
        }
        Ok(Rankings { tally, standings, correlation_sums })
    }

    /// Returns evenly spaced round numbers, each with the cumulative results of `bot` up to that
    /// round.
    pub fn cumulative_results_by_round(
        &self,
        bot: BotId,
    ) -> impl Iterator<Item = (u64, GamePairCounts)> {
        let in_all = self.tally.bots[bot].performance.pairs.total().max(1) as f64;
        // Replayed openings widen the confidence interval through `correlation_sum`, which is known
        // only for the run as a whole. That sum grows with the square of the number of pairs of
        // games, so it is scaled down accordingly to estimate its value at each earlier round.
        self.tally.timeline.cumulative_totals(bot).map(move |(round, pairs)| {
            let correlation_sum =
                self.correlation_sums[bot] * (pairs.total() as f64 / in_all).powi(2);
            (round, GamePairCounts { correlation_sum, ..pairs })
        })
    }

    /// Reorders the standings by a tournament's result instead of by rating. `places` lists each
    /// bot with its rank, the best first.
    pub fn override_ranks(&mut self, places: &[(BotId, usize)]) {
        let mut ranks = vec![(usize::MAX, 0); self.standings.len()];
        for (order, &(bot, rank)) in places.iter().enumerate() {
            ranks[bot] = (order, rank);
        }
        self.standings.sort_by_key(|standing| ranks[standing.bot]);
        self.standings.iter_mut().for_each(|standing| standing.rank = ranks[standing.bot].1);
    }

    /// Returns the head-to-head results of `bot` against `opponent`, or `None` if the run does not
    /// pair them.
    pub fn head_to_head(&self, bot: BotId, opponent: BotId) -> Option<HeadToHeadResult> {
        let pairing = self.tally.pairings.get(&[bot.min(opponent), bot.max(opponent)])?;
        let performance = if bot < opponent {
            pairing.performance()
        } else {
            pairing.performance().as_seen_by_opponent()
        };
        Some(HeadToHeadResult {
            bot,
            opponent,
            score_stats: ScoreStats::new(&performance),
            distinct_games: pairing.distinct_games,
            pairs: performance.pairs,
            has_played_identically: pairing.have_bots_played_identically(),
            repeated_openings: if bot < opponent {
                pairing.repeated_opening_stats()
            } else {
                pairing.repeated_opening_stats().as_seen_by_opponent()
            },
        })
    }

    /// Returns the head-to-head results of every pairing, in the order of the standings.
    /// Each pairing appears twice, once from each bot's point of view.
    pub fn head_to_heads_from_both_sides(&self) -> impl Iterator<Item = HeadToHeadResult> {
        let best = move || self.standings.iter().map(|standing| standing.bot);
        best().flat_map(move |bot| {
            best().filter_map(move |opponent| self.head_to_head(bot, opponent))
        })
    }

    /// Returns the head-to-head results of every pairing once, from the point of view of the bot
    /// that is listed first.
    pub fn all_head_to_heads(&self) -> impl Iterator<Item = HeadToHeadResult> {
        self.tally
            .pairings
            .iter()
            .filter_map(|([bot, opponent], _)| self.head_to_head(bot, opponent))
    }
}

/// Returns each bot's rating measured against the built-in `level:N` bots, whose ratings are fixed.
/// A bot gets `None` if no games connect it to such a bot, or if it forfeited most of its games.
fn fixed_scale_ratings(
    tally: &RunTally,
    pairing_totals: &[PairingTotals],
) -> Result<Vec<Option<FixedScaleRating>>, NotConvergedError> {
    // A built-in `level:N` bot that forfeits more than one game in 20, for example on time, is
    // weaker than its fixed rating says, so that rating is not used.
    let known: Vec<Option<f64>> = (tally.fixed_ratings.iter().zip(&tally.bots))
        .map(|(rating, own)| {
            rating.filter(|_| 20 * own.forfeit_count() <= own.performance.results.games())
        })
        .collect();
    if known.iter().all(Option::is_none) {
        return Ok(vec![None; known.len()]);
    }
    let scale = reference_bot_ratings(tally.size);
    let ratings = fit_ratings_on_fixed_scale(&known, pairing_totals)?;
    let read = |(rating, own): (Option<Rating>, &BotTally)| {
        let BotPerformance { results, forfeits, forfeit_wins, .. } = own.performance;
        let mostly_forfeits = 2 * forfeits > results.games() - forfeit_wins;
        FixedRatingScale(&scale).reported_rating(rating.filter(|_| !mostly_forfeits)?)
    };
    Ok(ratings.into_iter().zip(&tally.bots).map(read).collect())
}
