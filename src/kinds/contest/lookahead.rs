//! Looks ahead in a long Swiss tournament, so that the pairings of an early stage do not force a
//! rematch later.
//!
//! The lookahead keeps a plan with rematch-free pairings for every remaining stage. It accepts a
//! stage's pairings only if it can find a new plan for the stages after them. Its choices must
//! never change, because stored runs are checked against them.

use super::swiss_pairing::StagePairings;
use crate::base::seed::SeededRng;
use crate::game::BotId;

/// The most bots that the lookahead handles, because it stores a set of bots as the bits of a
/// `u64`.
const MAX_BOTS: usize = 64;
/// How many random searches for a new plan are tried before a stage's pairings are rejected.
const MAX_ATTEMPTS_TO_AVOID_REMATCHES: usize = 200;
/// How many pairs a random search may try for one stage before it gives up.
const MAX_PAIRING_SEARCH_STEPS: u32 = 2000;

/// The pairs of one stage, as bot indexes. With an odd number of bots, one extra index stands for
/// the bye.
type BotIndexPairs = Vec<[usize; 2]>;

/// A plan for the remaining stages of a Swiss tournament, which proves that they can be paired
/// without a rematch.
pub struct NoRematchPlan {
    bot_count: usize,
    /// For each bot, and for the bye, a bit set of the opponents that it has not played yet.
    unplayed_opponents: Vec<u64>,
    /// Pairings without a rematch for each remaining stage.
    remaining_stages: Vec<BotIndexPairs>,
    rng: SeededRng,
}

impl NoRematchPlan {
    /// Creates the lookahead, starting from a round robin as its plan. Returns `None` if there are
    /// so few stages that a rematch can never be forced (by Dirac's theorem), or if there are too
    /// many bots to search.
    pub fn new(bot_count: usize, stages: u32) -> Option<NoRematchPlan> {
        let places = bot_count.next_multiple_of(2);
        if stages as usize <= places / 2 || places > MAX_BOTS {
            return None;
        }
        let everyone = u64::MAX >> (MAX_BOTS - places);
        let last = places - 1;
        // The circle method builds the round robin: the last bot stays fixed while the others
        // rotate.
        let turn = |stage: usize| {
            let across =
                (1..places / 2).map(|step| [(stage + step) % last, (stage + last - step) % last]);
            across.chain([[stage, last]]).collect()
        };
        Some(NoRematchPlan {
            bot_count,
            unplayed_opponents: (0..places).map(|place| everyone ^ 1 << place).collect(),
            remaining_stages: (0..last.min(stages as usize)).map(turn).collect(),
            rng: SeededRng::new(1),
        })
    }

    /// Returns whether the plan has run out. Once every bot has played every other, rematches
    /// cannot be avoided.
    pub fn is_exhausted(&self) -> bool {
        self.remaining_stages.is_empty()
    }

    /// Returns whether `pairings` has no rematch and forces none later. If so, records it as this
    /// stage's pairings and updates the plan.
    pub fn try_accept_pairings(&mut self, pairings: &StagePairings) -> bool {
        let bye = pairings.bye.map(|bot| [bot.0, self.bot_count]);
        let pairs =
            Vec::from_iter(pairings.matches.iter().map(|bots| bots.map(|bot| bot.0)).chain(bye));
        if pairs.iter().any(|&[one, other]| self.unplayed_opponents[one] >> other & 1 == 0) {
            return false;
        }
        let rest = mark_pairs_as_played(self.unplayed_opponents.clone(), &pairs);
        let Some(plan) = (0..MAX_ATTEMPTS_TO_AVOID_REMATCHES).find_map(|_| {
            self.find_rematch_free_pairings(rest.clone(), self.remaining_stages.len() - 1)
        }) else {
            return false;
        };
        (self.unplayed_opponents, self.remaining_stages) = (rest, plan);
        true
    }

    /// Removes and returns the planned stage whose opponents are closest in rank. `order` lists the
    /// bots from best to worst.
    pub fn take_closest_ranked_pairings(&mut self, order: &[BotId]) -> StagePairings {
        let rank =
            |place: usize| order.iter().position(|bot| bot.0 == place).unwrap_or(order.len());
        let gaps = |&stage: &usize| {
            self.remaining_stages[stage]
                .iter()
                .map(|&[one, other]| rank(one).abs_diff(rank(other)).pow(2))
                .sum::<usize>()
        };
        let mut pairs = self
            .remaining_stages
            .remove((0..self.remaining_stages.len()).min_by_key(gaps).unwrap_or(0));
        self.unplayed_opponents =
            mark_pairs_as_played(std::mem::take(&mut self.unplayed_opponents), &pairs);
        pairs.iter_mut().for_each(|pair| pair.sort_by_key(|&place| rank(place)));
        pairs.sort_by_key(|pair| rank(pair[0]));
        let (byes, matches): (BotIndexPairs, BotIndexPairs) =
            pairs.into_iter().partition(|pair| pair[1] == self.bot_count);
        StagePairings {
            matches: matches.into_iter().map(|pair| pair.map(BotId)).collect(),
            bye: byes.first().map(|pair| BotId(pair[0])),
        }
    }

    /// Searches at random for rematch-free pairings for `stages` stages. Returns `None` if the
    /// search fails.
    fn find_rematch_free_pairings(
        &mut self,
        mut unplayed_opponents: Vec<u64>,
        stages: usize,
    ) -> Option<Vec<BotIndexPairs>> {
        let everyone = u64::MAX >> (MAX_BOTS - unplayed_opponents.len());
        let mut stage_pairings = Vec::new();
        for _ in 0..stages {
            let pairs = self
                .pair_at_random(&unplayed_opponents, everyone, &mut { MAX_PAIRING_SEARCH_STEPS })?;
            unplayed_opponents = mark_pairs_as_played(unplayed_opponents, &pairs);
            stage_pairings.push(pairs);
        }
        Some(stage_pairings)
    }

    /// Pairs the bots in the bit set `left` at random without a rematch, starting with the bot that
    /// has the fewest possible opponents. Returns `None` if that is impossible or `steps` runs out.
    fn pair_at_random(
        &mut self,
        unplayed_opponents: &[u64],
        left: u64,
        steps: &mut u32,
    ) -> Option<BotIndexPairs> {
        let among =
            |set: u64| (0..unplayed_opponents.len()).filter(move |place| set >> place & 1 == 1);
        let Some(one) =
            among(left).min_by_key(|&place| (unplayed_opponents[place] & left).count_ones())
        else {
            return Some(Vec::new());
        };
        let mut others = Vec::from_iter(among(unplayed_opponents[one] & left));
        self.rng.shuffle(&mut others);
        others.into_iter().find_map(|other| {
            *steps = steps.checked_sub(1)?;
            let mut pairs =
                self.pair_at_random(unplayed_opponents, left ^ 1 << one ^ 1 << other, steps)?;
            pairs.push([one, other]);
            Some(pairs)
        })
    }
}

/// Returns the bit sets of unplayed opponents, updated so that the two bots of each pair have
/// played each other.
fn mark_pairs_as_played(mut unplayed_opponents: Vec<u64>, pairs: &BotIndexPairs) -> Vec<u64> {
    for &[one, other] in pairs {
        unplayed_opponents[one] &= !(1 << other);
        unplayed_opponents[other] &= !(1 << one);
    }
    unplayed_opponents
}
