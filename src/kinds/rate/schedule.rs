//! Each bot plays the levels nearest to it, batch after batch, until it has a rating.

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

/// How a bot that is being rated stands, after the last whole batch.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RatingStatus {
    Playing,
    Rated,
    AtTheCap,
    OutOfOpenings,
    /// It does not start, or forfeits most of its games.
    Broken,
}

#[derive(Clone)]
pub struct Ratings {
    /// For each bot that is being rated.
    pub progress: Vec<RatingStatus>,
    /// Every bot, the highest on the scale first.
    pub order: Vec<BotId>,
}

pub struct Rater {
    rate: Rate,
    rungs: Vec<f64>,
    known: Vec<Option<f64>>,
    /// For all bots together.
    most_pairs: u64,
    pairings: Pairings,
    conduct: Vec<Conduct>,
    /// Each bot counts its own, so that its games do not depend on who else is being rated.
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
    /// Its next opponents, and how it stands.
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

    /// From its own games alone.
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
            // The bots that come later keep their share of the last pairs.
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
