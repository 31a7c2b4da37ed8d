//! Chooses which bots of a league play each other next. The unit is a pair of games: one opening,
//! played once with each colour.

use std::collections::{BTreeMap, HashMap};

use super::assessment::{ImpreciseRating, LeagueAssessment, RatingPrecisionStatus};
use super::input::LeagueBotStatus;
use super::ladder::CandidatePairing;
use crate::stats::elo::{ELO_PER_LOG_ODDS, expected_score};
use crate::stats::pairs::GamePairCounts;
use crate::stats::rating::game_pairs_in_next_batch;

/// The number of pairs of games that a new bot plays first, against opponents from the whole range
/// of ratings.
const INITIAL_GAME_PAIRS: usize = 8;
/// The most pairings among which the games planned for one bot in a batch are shared.
const MAX_SHORTLISTED_PAIRINGS: usize = 12;
/// The assumed effect, in Elo, of playing style on the result between two particular bots. Because
/// of this effect, more games against the same opponent say less and less about a bot's general
/// strength. The planner uses the value to spread a bot's games over several opponents.
const ASSUMED_MATCHUP_EFFECT_ELO: f64 = 50.0;

/// The factor by which the planner reduces the usefulness of a pairing that has not played yet,
/// when bots are slow to start. Favouring opponents that a bot has already met saves starting more
/// bots.
const NEW_PAIRING_PENALTY_FACTOR: f64 = 0.4;

/// A list of games to play. Each entry holds two bot numbers, the lower first, and stands for one
/// pair of games.
type PairingBatch = Vec<[usize; 2]>;

impl LeagueAssessment<'_> {
    /// Returns the next pairs of games to play, at most `most`, with the entries for the same two
    /// bots next to each other. The list is empty once no bot needs more games.
    pub fn next_batch(&self, most: usize) -> PairingBatch {
        let is_new = |&bot: &usize| {
            self.statuses[bot] == Some(RatingPrecisionStatus::NeedsMoreGames)
                && self.ratings[bot].is_none()
        };
        let newcomers: Vec<usize> = (0..self.statuses.len()).filter(is_new).collect();
        let mut batch = self.initial_pairings_for_new_bots(&newcomers);
        if batch.is_empty() {
            batch = BatchPlanner::new(self).plan_game_pairs(most);
        }
        batch.truncate(most);
        batch.sort_unstable();
        batch
    }

    /// Returns the first pairs of games for the bots that have no rating yet. These newcomers take
    /// turns in the list, so that a batch that is cut short is still fair.
    fn initial_pairings_for_new_bots(&self, newcomers: &[usize]) -> PairingBatch {
        let mut pool: Vec<usize> =
            self.ladder.bots_by_rating.iter().map(|level| level.bot).collect();
        let rated = pool.len();
        let has_few_rated_bots = rated < newcomers.len().min(INITIAL_GAME_PAIRS);
        if has_few_rated_bots {
            pool.extend(newcomers);
        }
        if rated == 0 {
            let is_former =
                |&bot: &usize| self.league.roles[bot] == LeagueBotStatus::EarlierVersion;
            let shortfall = 2usize.saturating_sub(pool.len());
            pool.extend((0..self.statuses.len()).filter(is_former).take(shortfall));
        }
        let pairing = |turn: usize, index: usize| {
            let place = if has_few_rated_bots {
                // Too few bots have ratings, so the new bots also play each other. Each new bot
                // first plays the next bot in `pool`, which links them all in one chain of games so
                // that their ratings can be compared. Its later opponents are spread over the rest
                // of `pool`.
                (rated + index + 1 + turn * (pool.len() - 1) / INITIAL_GAME_PAIRS) % pool.len()
            } else {
                (turn * rated + (rated / 2 + index) % rated) / INITIAL_GAME_PAIRS
            };
            [newcomers[index].min(pool[place]), newcomers[index].max(pool[place])]
        };
        (0..INITIAL_GAME_PAIRS)
            .flat_map(|turn| (0..newcomers.len()).map(move |index| pairing(turn, index)))
            .collect()
    }
}

/// The working state for choosing one batch of league games among bots that already have ratings.
struct BatchPlanner<'a> {
    assessment: &'a LeagueAssessment<'a>,
    /// For each candidate pairing, the number of pairs of games that it has played or that are
    /// planned for it.
    pair_counts: Vec<f64>,
    /// For each candidate pairing, the Fisher information in one more pair of games, reduced if the
    /// pairing replays openings.
    information: Vec<f64>,
    games_left_by_gap: BTreeMap<usize, f64>,
}

impl<'a> BatchPlanner<'a> {
    fn new(assessment: &'a LeagueAssessment) -> BatchPlanner<'a> {
        let played: HashMap<[usize; 2], GamePairCounts> = (assessment.league.pairing_totals.iter())
            .map(|met| ([met.bots[0].min(met.bots[1]), met.bots[0].max(met.bots[1])], met.pairs))
            .collect();
        let describe = |candidate: &CandidatePairing| {
            let pairs = played.get(&candidate.bots).copied().unwrap_or_default();
            let score = expected_score(candidate.elo_gap);
            (
                pairs.total() as f64,
                2.0 * score * (1.0 - score) / pairs.variance_inflation_factor().powi(2),
            )
        };
        let (pair_counts, information) =
            assessment.ladder.candidate_pairings.iter().map(describe).unzip();
        BatchPlanner {
            assessment,
            pair_counts,
            information,
            games_left_by_gap: assessment.ladder.games_left_by_gap.clone(),
        }
    }

    /// Plans pairs of games until each bot has its quota or there are at least `most`. The bots
    /// take turns, the least precisely rated first. A pair of games counts towards the quota of
    /// both of its bots.
    fn plan_game_pairs(mut self, most: usize) -> PairingBatch {
        let mut needs: Vec<&ImpreciseRating> = self.assessment.imprecise_ratings.iter().collect();
        needs.sort_by(|a, b| b.elo_margin.total_cmp(&a.elo_margin));
        let shortlists: Vec<Vec<usize>> =
            needs.iter().map(|need| self.most_informative_pairings(need)).collect();
        let mut owed = vec![0; self.assessment.statuses.len()];
        needs.iter().for_each(|need| owed[need.bot] = self.game_pairs_to_plan_for_bot(need));

        let mut batch = PairingBatch::new();
        while batch.len() < most && owed.iter().any(|&pairs| pairs > 0) {
            for (need, shortlist) in needs.iter().zip(&shortlists) {
                if owed[need.bot] == 0 {
                    continue;
                }
                let Some(bots) = self.plan_best_pairing(need, shortlist) else {
                    owed[need.bot] = 0;
                    continue;
                };
                owed[need.bot] -= 1;
                for bot in bots.into_iter().filter(|&bot| bot != need.bot) {
                    owed[bot] = owed[bot].saturating_sub(1);
                }
                batch.push(bots);
            }
        }
        batch
    }

    /// Returns how many pairs of games to plan for a bot: about half of what it seems to need. The
    /// number is capped at what the bot has already played, because its rating may still change.
    fn game_pairs_to_plan_for_bot(&self, need: &ImpreciseRating) -> usize {
        let within = self.assessment.league.target_elo_margin;
        let played = self.assessment.ladder.games_by_bot[need.bot] / 2.0;
        game_pairs_in_next_batch(need.elo_margin, within, played)
    }

    /// Returns the indices of the candidate pairings that would most improve one bot's rating, best
    /// first. Most involve the bot itself, but a poorly measured link between it and the rest of
    /// the league can be listed too.
    fn most_informative_pairings(&self, need: &ImpreciseRating) -> Vec<usize> {
        let mut worths: Vec<(f64, usize)> = (0..self.pair_counts.len())
            .map(|candidate| (self.variance_reduction(need, candidate), candidate))
            .collect();
        let best_first =
            |a: &(f64, usize), b: &(f64, usize)| b.0.total_cmp(&a.0).then(a.1.cmp(&b.1));
        if worths.len() > MAX_SHORTLISTED_PAIRINGS {
            worths.select_nth_unstable_by(MAX_SHORTLISTED_PAIRINGS, best_first);
            worths.truncate(MAX_SHORTLISTED_PAIRINGS);
        }
        worths.sort_by(best_first);
        worths.into_iter().map(|(_, candidate)| candidate).collect()
    }

    /// Plans one pair of games for the most useful pairing in `shortlist`, and returns its two
    /// bots. Returns `None` if the list is empty, or if that pairing spans a large gap in the
    /// ratings, and the budget of games for measuring that gap is spent.
    fn plan_best_pairing(
        &mut self,
        need: &ImpreciseRating,
        shortlist: &[usize],
    ) -> Option<[usize; 2]> {
        let candidates = &self.assessment.ladder.candidate_pairings;
        let worth = |candidate: usize| self.variance_reduction(need, candidate);
        let best = shortlist.iter().copied().max_by(|&a, &b| worth(a).total_cmp(&worth(b)))?;
        if let Some(left) =
            candidates[best].wide_gap_index.and_then(|gap| self.games_left_by_gap.get_mut(&gap))
        {
            if *left <= 0.0 {
                return None;
            }
            *left -= 2.0;
        }
        self.pair_counts[best] += 1.0;
        Some(candidates[best].bots)
    }

    /// Estimates by how much one more pair of games for the pairing `candidate` would lower the
    /// variance of the rating of the bot in `need`.
    fn variance_reduction(&self, need: &ImpreciseRating, candidate: usize) -> f64 {
        let [a, b] = self.assessment.ladder.candidate_pairings[candidate].bots;
        let information = self.information[candidate];
        let staleness = 1.0
            + self.pair_counts[candidate]
                * information
                * (ASSUMED_MATCHUP_EFFECT_ELO / ELO_PER_LOG_ODDS).powi(2);
        let needs_slow_start =
            self.assessment.league.starts_are_slow && self.pair_counts[candidate] == 0.0;
        let share = if needs_slow_start { NEW_PAIRING_PENALTY_FACTOR } else { 1.0 };
        share * information * ((need.gradient[a] - need.gradient[b]) / staleness).powi(2)
    }
}
