//! Plans a rating run. Each bot plays batches of games against the built-in levels nearest to its
//! strength, until its rating is precise enough.

use anyhow::Result;

use super::settings::RatingSettings;
use crate::game::BotId;
use crate::game::record::GameResult;
use crate::results::failure_counts::{self, FailureCounts};
use crate::results::standings::{OpeningCoverage, PairingTallies, PairingTally, scale};
use crate::runner::{GamePair, StagePairingPlanner};
use crate::stats::rating::{PairingTotals, Rating, fit_ratings_on_fixed_scale};
use crate::stats::scale::FixedRatingScale;
use crate::store::Manifest;

/// The progress of one bot's rating, as of the last complete batch of games.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RatingStatus {
    /// The bot needs more games.
    Playing,
    /// The bot's rating needs no more games.
    Rated,
    /// The bot needs more games, but the run has reached the limit set by `--rounds`.
    RoundLimitReached,
    /// The bot needs more games, but further games would only repeat earlier ones.
    OutOfOpenings,
    /// The bot cannot be rated, because it fails to start or forfeits most of its games.
    CannotBeRated,
}

/// The results of a rating run so far: each bot's status, and the order of the bots.
#[derive(Clone)]
pub struct RatingProgress {
    /// The status of each bot that is being rated, indexed by bot id.
    pub statuses: Vec<RatingStatus>,
    /// Every bot, including the built-in levels, from the highest rating to the lowest.
    pub bots_by_rating: Vec<BotId>,
}

/// The planner of a rating run, which chooses the levels that each bot plays next.
pub struct RatingPlanner {
    settings: RatingSettings,
    /// The fixed ratings of the built-in bots that define the rating scale (`random` and each
    /// `level:N`), from the weakest to the strongest.
    level_ratings: Vec<f64>,
    /// The fixed rating of each bot that has one, indexed by bot id.
    fixed_ratings: Vec<Option<f64>>,
    /// The most pairs of games that may be played, by all bots together.
    max_pairs: u64,
    pairings: PairingTallies,
    /// Each bot's forfeits and failures to start, indexed by bot id.
    failures_by_bot: Vec<FailureCounts>,
    /// The number of rounds planned so far for each bot. Each bot has its own count, so that its
    /// openings do not depend on which other bots are being rated.
    rounds_by_bot: Vec<u64>,
    pub progress: RatingProgress,
}

impl RatingPlanner {
    pub fn new(rate: RatingSettings, manifest: &Manifest) -> RatingPlanner {
        let settings = &manifest.settings;
        RatingPlanner {
            settings: rate,
            level_ratings: scale::reference_bot_ratings(settings.conditions.size),
            fixed_ratings: scale::fixed_rating_of_each_bot(manifest),
            max_pairs: settings.rounds.unwrap_or(u64::MAX),
            pairings: PairingTallies::new(
                [],
                OpeningCoverage::from_settings(settings, manifest.rules.last_round),
            ),
            failures_by_bot: vec![FailureCounts::default(); manifest.bots.len()],
            rounds_by_bot: vec![0; rate.entered],
            progress: RatingProgress {
                statuses: vec![RatingStatus::Playing; rate.entered],
                bots_by_rating: Vec::new(),
            },
        }
    }

    /// Returns the levels that `bot` should play in the next batch, and the status of its rating.
    fn next_opponents_and_status(
        &self,
        bot: BotId,
        rating: Option<Rating>,
    ) -> (Vec<BotId>, RatingStatus) {
        let failure_counts = self.failures_by_bot[bot];
        if failure_counts.is_bot_broken() || failure_counts.mostly_fails_to_start() {
            return (Vec::new(), RatingStatus::CannotBeRated);
        }
        let played = self.rounds_by_bot[bot];
        let levels = FixedRatingScale(&self.level_ratings).next_reference_bots_to_play(
            rating,
            played,
            self.settings.within,
        );
        if levels.is_empty() {
            return (Vec::new(), RatingStatus::Rated);
        }
        let can_tell_more = |&level: &BotId| {
            !self.pairings.get(&[bot, level]).is_some_and(PairingTally::has_used_up_its_openings)
        };
        let levels = levels.into_iter().map(|level| BotId(self.settings.entered + level));
        let opponents: Vec<BotId> = levels.filter(can_tell_more).collect();
        let progress =
            if opponents.is_empty() { RatingStatus::OutOfOpenings } else { RatingStatus::Playing };
        (opponents, progress)
    }

    /// Computes a bot's rating from its own games only, ignoring the games of the other bots being
    /// rated.
    fn rating(&self, bot: BotId, pairing_totals: &[PairingTotals]) -> Result<Option<Rating>> {
        let own: Vec<PairingTotals> =
            pairing_totals.iter().copied().filter(|met| met.bots[0] == bot.0).collect();
        Ok(fit_ratings_on_fixed_scale(&self.fixed_ratings, &own)?[bot.0])
    }
}

impl StagePairingPlanner for RatingPlanner {
    fn record_result(&mut self, result: &GameResult) {
        failure_counts::record_game_result(result, &mut self.failures_by_bot, &mut self.pairings);
    }

    fn game_pairs_for_next_stage(&mut self) -> Result<Vec<GamePair>> {
        let pairing_totals = self.pairings.totals_for_elo_fit();
        let mut elos = self.fixed_ratings.clone();
        let mut pairs = Vec::new();
        let mut left = self.max_pairs - self.rounds_by_bot.iter().sum::<u64>();
        let is_at_the_cap = left == 0;
        for bot in BotId::all(self.settings.entered) {
            let rating = self.rating(bot, &pairing_totals)?;
            let (opponents, progress) = self.next_opponents_and_status(bot, rating);
            elos[bot] =
                rating.map(|rating| rating.elo).filter(|_| progress != RatingStatus::CannotBeRated);
            let is_stopped = is_at_the_cap && progress == RatingStatus::Playing;
            self.progress.statuses[bot] =
                if is_stopped { RatingStatus::RoundLimitReached } else { progress };
            // `left` is the number of pairs of games that may still be planned. Each bot gets at
            // most an equal share of them, so that the first bots in this loop cannot use them all
            // up.
            let share = left.div_ceil((self.settings.entered - bot.0) as u64);
            for (level, _) in opponents.into_iter().zip(0..share) {
                left -= 1;
                self.rounds_by_bot[bot] += 1;
                pairs.push(GamePair::new(self.rounds_by_bot[bot], [bot, level]));
            }
        }
        let height = |bot: BotId| elos[bot].unwrap_or(f64::MIN);
        self.progress.bots_by_rating = BotId::all(elos.len()).collect();
        self.progress.bots_by_rating.sort_by(|&a, &b| height(b).total_cmp(&height(a)));
        Ok(pairs)
    }
}
