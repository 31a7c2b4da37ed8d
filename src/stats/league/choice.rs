//! Chooses a league's next batch of pairs.

use std::collections::{BTreeMap, HashMap};

use super::field::Role;
use super::ladder::Candidate;
use super::placing::{Need, Placement, Placing};
use crate::stats::elo::{PER_LOG_ODDS, expected_score};
use crate::stats::pairs::Pairs;
use crate::stats::rating::reach;

/// A newcomer's first pairs, spread over the whole field.
const FIRST_PAIRS: usize = 8;
const FEWEST_PAIRS: f64 = 4.0;
/// A bot's batch is shared among at most this many pairings.
const SHORTLIST: usize = 12;
/// How far, in Elo, two bots' own gap is supposed to stray from the gap between their ratings.
/// It makes a pairing worth less the more it has played, so that a circle of bots evens out.
const STYLE_ELO: f64 = 50.0;

/// Where starts are slow, a pairing that has not played is worth this share of what it would be.
const WORTH_OF_A_STRANGER: f64 = 0.4;

/// Pairings, lower number first, once for each pair to be played.
type Batch = Vec<[usize; 2]>;

impl Placing<'_> {
    /// At most `most` pairs, and none once every bot is placed. Those of one pairing come together.
    pub fn next_batch(&self, most: usize) -> Batch {
        let is_new = |&bot: &usize| {
            self.places[bot] == Some(Placement::Wanted) && self.ratings[bot].is_none()
        };
        let newcomers: Vec<usize> = (0..self.places.len()).filter(is_new).collect();
        let mut batch = self.introduce(&newcomers);
        if batch.is_empty() {
            batch = BatchPlanner::new(self).plan(most);
        }
        batch.truncate(most);
        batch.sort_unstable();
        batch
    }

    /// The newcomers take turns, so that a batch which is cut short is still fair.
    fn introduce(&self, newcomers: &[usize]) -> Batch {
        let mut pool: Vec<usize> = self.ladder.rungs.iter().map(|rung| rung.bot).collect();
        let rated = pool.len();
        let needs_company = rated < newcomers.len().min(FIRST_PAIRS);
        if needs_company {
            pool.extend(newcomers);
        }
        if rated == 0 {
            let is_former = |&bot: &usize| self.league.roles[bot] == Role::Former;
            let shortfall = 2usize.saturating_sub(pool.len());
            pool.extend((0..self.places.len()).filter(is_former).take(shortfall));
        }
        let pairing = |turn: usize, index: usize| {
            let place = if needs_company {
                // Each meets the next in its first turn, which links them all.
                (rated + index + 1 + turn * (pool.len() - 1) / FIRST_PAIRS) % pool.len()
            } else {
                (turn * rated + (rated / 2 + index) % rated) / FIRST_PAIRS
            };
            [newcomers[index].min(pool[place]), newcomers[index].max(pool[place])]
        };
        (0..FIRST_PAIRS)
            .flat_map(|turn| (0..newcomers.len()).map(move |index| pairing(turn, index)))
            .collect()
    }
}

struct BatchPlanner<'a> {
    placing: &'a Placing<'a>,
    /// By candidate: its pairs, with those planned.
    pairs: Vec<f64>,
    /// By candidate: the information in one pair, less what replayed openings take away.
    information: Vec<f64>,
    games_left: BTreeMap<usize, f64>,
}

impl<'a> BatchPlanner<'a> {
    fn new(placing: &'a Placing) -> BatchPlanner<'a> {
        let played: HashMap<[usize; 2], Pairs> = (placing.league.encounters.iter())
            .map(|met| ([met.bots[0].min(met.bots[1]), met.bots[0].max(met.bots[1])], met.pairs))
            .collect();
        let describe = |candidate: &Candidate| {
            let pairs = played.get(&candidate.bots).copied().unwrap_or_default();
            let score = expected_score(candidate.elo_gap);
            (pairs.total() as f64, 2.0 * score * (1.0 - score) / pairs.design_effect().powi(2))
        };
        let (pairs, information) = placing.ladder.candidates.iter().map(describe).unzip();
        BatchPlanner { placing, pairs, information, games_left: placing.ladder.games_left.clone() }
    }

    /// The bots take turns, the least certain first. A pair serves both of its bots.
    fn plan(mut self, most: usize) -> Batch {
        let mut needs: Vec<&Need> = self.placing.needs.iter().collect();
        needs.sort_by(|a, b| b.reach.total_cmp(&a.reach));
        let shortlists: Vec<Vec<usize>> = needs.iter().map(|need| self.shortlist(need)).collect();
        let mut owed = vec![0; self.placing.places.len()];
        needs.iter().for_each(|need| owed[need.bot] = self.share(need));

        let mut batch = Batch::new();
        while batch.len() < most && owed.iter().any(|&pairs| pairs > 0) {
            for (need, shortlist) in needs.iter().zip(&shortlists) {
                if owed[need.bot] == 0 {
                    continue;
                }
                let Some(bots) = self.take_best(need, shortlist) else {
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

    /// Half of the pairs that the bot seems to lack, and no more than it has: its rating may move.
    fn share(&self, need: &Need) -> usize {
        let within = self.placing.league.within;
        let pairs_between_equals = (reach(2.0) / within).powi(2);
        let lacking = pairs_between_equals * (1.0 - (within / need.reach).powi(2));
        let played = self.placing.ladder.games[need.bot] / 2.0;
        (lacking / 2.0).max(pairs_between_equals / 25.0).min(played).max(FEWEST_PAIRS) as usize
    }

    /// Mostly the bot's own pairings, but also any weak link between it and the rest of the field.
    fn shortlist(&self, need: &Need) -> Vec<usize> {
        let mut worths: Vec<(f64, usize)> = (0..self.pairs.len())
            .map(|candidate| (self.worth(need, candidate), candidate))
            .collect();
        let best_first =
            |a: &(f64, usize), b: &(f64, usize)| b.0.total_cmp(&a.0).then(a.1.cmp(&b.1));
        if worths.len() > SHORTLIST {
            worths.select_nth_unstable_by(SHORTLIST, best_first);
            worths.truncate(SHORTLIST);
        }
        worths.sort_by(best_first);
        worths.into_iter().map(|(_, candidate)| candidate).collect()
    }

    fn take_best(&mut self, need: &Need, shortlist: &[usize]) -> Option<[usize; 2]> {
        let candidates = &self.placing.ladder.candidates;
        let worth = |candidate: usize| self.worth(need, candidate);
        let best = shortlist.iter().copied().max_by(|&a, &b| worth(a).total_cmp(&worth(b)))?;
        if let Some(left) = candidates[best].across.and_then(|gap| self.games_left.get_mut(&gap)) {
            if *left <= 0.0 {
                return None;
            }
            *left -= 2.0;
        }
        self.pairs[best] += 1.0;
        Some(candidates[best].bots)
    }

    /// By how much one more pair would lower the variance of the bot's rating.
    fn worth(&self, need: &Need, candidate: usize) -> f64 {
        let [a, b] = self.placing.ladder.candidates[candidate].bots;
        let information = self.information[candidate];
        let staleness =
            1.0 + self.pairs[candidate] * information * (STYLE_ELO / PER_LOG_ODDS).powi(2);
        let is_dear = self.placing.league.starts_are_slow && self.pairs[candidate] == 0.0;
        let share = if is_dear { WORTH_OF_A_STRANGER } else { 1.0 };
        share * information * ((need.response[a] - need.response[b]) / staleness).powi(2)
    }
}
