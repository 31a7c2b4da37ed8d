//! Plans a rating run. Each bot plays batches of games against the built-in levels nearest to its
//! strength, until its rating is precise enough.

use anyhow::Result;

use super::settings::Rate;
use crate::game::BotId;
use crate::game::record::GameResult;
use crate::results::conduct::{self, Conduct};
use crate::results::standings::{OpeningSupply, PairingTally, Pairings, scale};
use crate::runner::{Pair, Planner};
use crate::stats::rating::{Encounter, Rating, rate_against};
use crate::stats::scale::Scale;
use crate::store::Manifest;

/// The progress of one bot's rating, as of the last complete batch of games.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RatingStatus {
    /// The bot needs more games.
    Playing,
    /// The bot's rating needs no more games.
    Rated,
    /// The bot needs more games, but the run has reached the limit set by `--rounds`.
    AtTheCap,
    /// The bot needs more games, but further games would only repeat earlier ones.
    OutOfOpenings,
    /// The bot cannot be rated, because it fails to start or forfeits most of its games.
    Broken,
}

/// The results of a rating run so far: each bot's status, and the order of the bots.
#[derive(Clone)]
pub struct Ratings {
    /// The status of each bot that is being rated, indexed by bot id.
    pub progress: Vec<RatingStatus>,
    /// Every bot, including the built-in levels, from the highest rating to the lowest.
    pub order: Vec<BotId>,
}

/// The planner of a rating run, which chooses the levels that each bot plays next.
pub struct Rater {
    rate: Rate,
    /// The fixed ratings of the scale's reference bots, from the weakest to the strongest.
    rungs: Vec<f64>,
    /// The fixed rating of each bot that has one, indexed by bot id.
    known: Vec<Option<f64>>,
    /// The most pairs of games that may be played, by all bots together.
    most_pairs: u64,
    pairings: Pairings,
    /// Each bot's forfeits and failures to start, indexed by bot id.
    conduct: Vec<Conduct>,
    /// The number of rounds planned so far for each bot. Each bot has its own count, so that its
    /// openings do not depend on which other bots are being rated.
    rounds: Vec<u64>,
    pub found: Ratings,
}

impl Rater {
    pub fn new(rate: Rate, manifest: &Manifest) -> Rater {
        let settings = &manifest.settings;
        Rater {
            rate,
            rungs: scale::ratings_of_rungs(settings.conditions.size),
            known: scale::known_ratings(manifest),
            most_pairs: settings.rounds.unwrap_or(u64::MAX),
            pairings: Pairings::new([], OpeningSupply::of(settings, manifest.rules.last_round)),
            conduct: vec![Conduct::default(); manifest.bots.len()],
            rounds: vec![0; rate.entered],
            found: Ratings {
                progress: vec![RatingStatus::Playing; rate.entered],
                order: Vec::new(),
            },
        }
    }

    /// Returns the levels that `bot` should play in the next batch, and the status of its rating.
    fn opponents(&self, bot: BotId, rating: Option<Rating>) -> (Vec<BotId>, RatingStatus) {
        let conduct = self.conduct[bot];
        if conduct.is_broken() || conduct.mostly_fails_to_start() {
            return (Vec::new(), RatingStatus::Broken);
        }
        let played = self.rounds[bot];
        let levels = Scale(&self.rungs).next_batch(rating, played, self.rate.within);
        if levels.is_empty() {
            return (Vec::new(), RatingStatus::Rated);
        }
        let can_tell_more = |&level: &BotId| {
            !self.pairings.get(&[bot, level]).is_some_and(PairingTally::has_used_up_its_openings)
        };
        let levels = levels.into_iter().map(|level| BotId(self.rate.entered + level));
        let opponents: Vec<BotId> = levels.filter(can_tell_more).collect();
        let progress =
            if opponents.is_empty() { RatingStatus::OutOfOpenings } else { RatingStatus::Playing };
        (opponents, progress)
    }

    /// Computes a bot's rating from its own games only, ignoring the games of the other bots being
    /// rated.
    fn rating(&self, bot: BotId, encounters: &[Encounter]) -> Result<Option<Rating>> {
        let own: Vec<Encounter> =
            encounters.iter().copied().filter(|met| met.bots[0] == bot.0).collect();
        Ok(rate_against(&self.known, &own)?[bot.0])
    }
}

impl Planner for Rater {
    fn learn(&mut self, result: &GameResult) {
        conduct::learn(result, &mut self.conduct, &mut self.pairings);
    }

    fn plan(&mut self) -> Result<Vec<Pair>> {
        let encounters = self.pairings.encounters();
        let mut elos = self.known.clone();
        let mut pairs = Vec::new();
        let mut left = self.most_pairs - self.rounds.iter().sum::<u64>();
        let is_at_the_cap = left == 0;
        for bot in BotId::all(self.rate.entered) {
            let rating = self.rating(bot, &encounters)?;
            let (opponents, progress) = self.opponents(bot, rating);
            elos[bot] =
                rating.map(|rating| rating.elo).filter(|_| progress != RatingStatus::Broken);
            let is_stopped = is_at_the_cap && progress == RatingStatus::Playing;
            self.found.progress[bot] = if is_stopped { RatingStatus::AtTheCap } else { progress };
            // Each bot gets at most an equal share of the remaining pairs, so that some are left
            // for the bots after it.
            let share = left.div_ceil((self.rate.entered - bot.0) as u64);
            for (level, _) in opponents.into_iter().zip(0..share) {
                left -= 1;
                self.rounds[bot] += 1;
                pairs.push(Pair::new(self.rounds[bot], [bot, level]));
            }
        }
        let height = |bot: BotId| elos[bot].unwrap_or(f64::MIN);
        self.found.order = BotId::all(elos.len()).collect();
        self.found.order.sort_by(|&a, &b| height(b).total_cmp(&height(a)));
        Ok(pairs)
    }
}
