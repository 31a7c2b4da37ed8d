//! Sorts a league's active bots by rating, and lists the pairings among them that are worth
//! playing.

use std::collections::BTreeMap;

use super::input::{
    LeagueBotStatus, LeagueSchedulingInput, MAX_GAMES_ACROSS_ELO_GAP, MAX_INFORMATIVE_ELO_GAP,
};
use crate::stats::rating::Rating;
use crate::stats::rating::groups::connected_component_labels;

/// A league's rated, active bots in order of rating, with the pairings among them that are worth
/// playing.
pub struct RankedBotsAndPairings {
    /// The rated bots that have not retired, weakest first.
    pub bots_by_rating: Vec<RatedBot>,
    pub candidate_pairings: Vec<CandidatePairing>,
    /// How many more games may be played across each wide rating gap, where two bots that are
    /// neighbours by rating are over `MAX_INFORMATIVE_ELO_GAP` apart. The key is the index, in
    /// order of rating, of the bot just below the gap.
    pub games_left_by_gap: BTreeMap<usize, f64>,
    /// The number of games that each bot has played, indexed by bot number.
    pub games_by_bot: Vec<f64>,
}

/// A bot's number and its Elo rating.
#[derive(Clone, Copy)]
pub struct RatedBot {
    pub bot: usize,
    pub elo: f64,
}

/// Two bots whose games against each other would improve the league's ratings.
pub struct CandidatePairing {
    /// The numbers of the two bots, the lower number first.
    pub bots: [usize; 2],
    pub elo_gap: f64,
    /// The index, in order of rating, of the bot just below a gap of over `MAX_INFORMATIVE_ELO_GAP`
    /// between neighbouring ratings, if such a gap separates the two bots.
    pub wide_gap_index: Option<usize>,
}

impl RankedBotsAndPairings {
    pub fn new(
        league: &LeagueSchedulingInput,
        ratings: &[Option<Rating>],
    ) -> RankedBotsAndPairings {
        let playing =
            (0..ratings.len()).filter(|&bot| league.roles[bot] != LeagueBotStatus::Retired);
        let mut levels: Vec<RatedBot> =
            playing.filter_map(|bot| Some(RatedBot { bot, elo: ratings[bot]?.elo })).collect();
        levels.sort_by(|a, b| a.elo.total_cmp(&b.elo));

        let mut games_by_bot = vec![0.0; ratings.len()];
        for totals in league.pairing_totals {
            totals.bots.iter().for_each(|&bot| games_by_bot[bot] += totals.games);
        }
        let games_across = |elo: f64| {
            let is_above = |bot: usize| ratings[bot].is_some_and(|rating| rating.elo > elo);
            let across = league
                .pairing_totals
                .iter()
                .filter(|met| is_above(met.bots[0]) != is_above(met.bots[1]));
            across.map(|met| met.games).sum::<f64>()
        };
        let wide_gaps = levels
            .windows(2)
            .enumerate()
            .filter(|(_, two)| two[1].elo - two[0].elo > MAX_INFORMATIVE_ELO_GAP);
        let games_left_by_gap = wide_gaps
            .map(|(below, two)| {
                (below, MAX_GAMES_ACROSS_ELO_GAP - games_across(two[0].elo.midpoint(two[1].elo)))
            })
            .collect();
        let mut ladder = RankedBotsAndPairings {
            bots_by_rating: levels,
            candidate_pairings: Vec::new(),
            games_left_by_gap,
            games_by_bot,
        };
        ladder.candidate_pairings = (0..ladder.bots_by_rating.len())
            .flat_map(|lower| ladder.pairings_with_stronger_bots(lower))
            .filter(|candidate| !league.exhausted_pairings.contains(&candidate.bots))
            .collect();
        ladder
    }

    /// Returns the stronger opponents that are close enough in rating to be worth playing for the
    /// bot at index `lower` in `bots_by_rating`. A pairing may cross a gap of over
    /// `MAX_INFORMATIVE_ELO_GAP` between neighbouring ratings only until the budget of games for
    /// that gap is spent.
    fn pairings_with_stronger_bots(&self, lower: usize) -> impl Iterator<Item = CandidatePairing> {
        let own = self.bots_by_rating[lower];
        let next_gap = self.games_left_by_gap.range(lower..).next();
        (lower + 1..self.bots_by_rating.len()).map_while(move |upper| {
            let other = self.bots_by_rating[upper];
            let across = next_gap.filter(|&(&below, _)| below < upper);
            let allowance = match across {
                None => 0.0,
                Some((&below, &left)) if left > 0.0 => {
                    self.bots_by_rating[below + 1].elo - self.bots_by_rating[below].elo
                }
                Some(_) => return None,
            };
            let elo_gap = other.elo - own.elo;
            (elo_gap - allowance <= MAX_INFORMATIVE_ELO_GAP).then(|| CandidatePairing {
                bots: [own.bot.min(other.bot), own.bot.max(other.bot)],
                elo_gap,
                wide_gap_index: across.map(|(&below, _)| below),
            })
        })
    }

    /// Returns the groups of bots that are connected by pairings close enough in rating to be worth
    /// playing. Within such a group, more games can make every rating difference more precise.
    pub fn connected_groups(&self) -> Vec<Vec<usize>> {
        let labels = connected_component_labels(
            self.games_by_bot.len(),
            self.candidate_pairings.iter().map(|pairing| pairing.bots),
        );
        let mut sets = BTreeMap::<usize, Vec<usize>>::new();
        self.bots_by_rating
            .iter()
            .for_each(|level| sets.entry(labels[level.bot]).or_default().push(level.bot));
        sets.into_values().collect()
    }

    /// Returns the bot whose rating is nearest to that of `bot`, but only if the gap between them
    /// is over `MAX_INFORMATIVE_ELO_GAP` and `bot` has already played at least
    /// `MAX_GAMES_ACROSS_ELO_GAP` games.
    pub fn nearest_bot_if_isolated(&self, bot: usize) -> Option<usize> {
        let own = self.bots_by_rating.iter().find(|level| level.bot == bot)?;
        let gap = |other: &RatedBot| (other.elo - own.elo).abs();
        let others = self.bots_by_rating.iter().filter(|level| level.bot != bot);
        let nearest = others.min_by(|a, b| gap(a).total_cmp(&gap(b)))?;
        (gap(nearest) > MAX_INFORMATIVE_ELO_GAP
            && self.games_by_bot[bot] >= MAX_GAMES_ACROSS_ELO_GAP)
            .then_some(nearest.bot)
    }
}
