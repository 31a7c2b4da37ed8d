//! Sorts a league's active bots by rating, and lists the pairings among them that are worth
//! playing.

use std::collections::BTreeMap;

use super::field::{GAMES_ACROSS_A_GAP, LeagueField, MAX_USEFUL_ELO_GAP, Role};
use crate::stats::rating::Rating;
use crate::stats::rating::groups::linked;

/// A league's rated, active bots in order of rating, with the pairings among them that are worth
/// playing.
pub struct Ladder {
    /// The rated bots that have not retired, weakest first.
    pub rungs: Vec<Rung>,
    pub candidates: Vec<Candidate>,
    /// How many more games may be played across each wide rating gap. The key is the index, in
    /// order of rating, of the bot just below the gap.
    pub games_left: BTreeMap<usize, f64>,
    /// The number of games that each bot has played, indexed by bot number.
    pub games: Vec<f64>,
}

/// A bot's number and its Elo rating.
#[derive(Clone, Copy)]
pub struct Rung {
    pub bot: usize,
    pub elo: f64,
}

/// Two bots whose games against each other would improve the league's ratings.
pub struct Candidate {
    /// The numbers of the two bots, the lower number first.
    pub bots: [usize; 2],
    pub elo_gap: f64,
    /// Identifies the wide rating gap between the two bots, if there is one, by the index in order
    /// of rating of the bot just below the gap.
    pub across: Option<usize>,
}

impl Ladder {
    pub fn new(league: &LeagueField, ratings: &[Option<Rating>]) -> Ladder {
        let playing = (0..ratings.len()).filter(|&bot| league.roles[bot] != Role::Retired);
        let mut rungs: Vec<Rung> =
            playing.filter_map(|bot| Some(Rung { bot, elo: ratings[bot]?.elo })).collect();
        rungs.sort_by(|a, b| a.elo.total_cmp(&b.elo));

        let mut games = vec![0.0; ratings.len()];
        for encounter in league.encounters {
            encounter.bots.iter().for_each(|&bot| games[bot] += encounter.games);
        }
        let games_across = |elo: f64| {
            let is_above = |bot: usize| ratings[bot].is_some_and(|rating| rating.elo > elo);
            let across = league
                .encounters
                .iter()
                .filter(|met| is_above(met.bots[0]) != is_above(met.bots[1]));
            across.map(|met| met.games).sum::<f64>()
        };
        let wide_gaps = rungs
            .windows(2)
            .enumerate()
            .filter(|(_, two)| two[1].elo - two[0].elo > MAX_USEFUL_ELO_GAP);
        let games_left = wide_gaps
            .map(|(below, two)| {
                (below, GAMES_ACROSS_A_GAP - games_across(two[0].elo.midpoint(two[1].elo)))
            })
            .collect();
        let mut ladder = Ladder { rungs, candidates: Vec::new(), games_left, games };
        ladder.candidates = (0..ladder.rungs.len())
            .flat_map(|lower| ladder.candidates_above(lower))
            .filter(|candidate| !league.used_up.contains(&candidate.bots))
            .collect();
        ladder
    }

    /// Returns the useful pairings of the bot at index `lower`, in order of rating, with stronger
    /// bots. A pairing may cross a wide rating gap only while that gap has games left.
    fn candidates_above(&self, lower: usize) -> impl Iterator<Item = Candidate> {
        let own = self.rungs[lower];
        let next_gap = self.games_left.range(lower..).next();
        (lower + 1..self.rungs.len()).map_while(move |upper| {
            let other = self.rungs[upper];
            let across = next_gap.filter(|&(&below, _)| below < upper);
            let allowance = match across {
                None => 0.0,
                Some((&below, &left)) if left > 0.0 => {
                    self.rungs[below + 1].elo - self.rungs[below].elo
                }
                Some(_) => return None,
            };
            let elo_gap = other.elo - own.elo;
            (elo_gap - allowance <= MAX_USEFUL_ELO_GAP).then(|| Candidate {
                bots: [own.bot.min(other.bot), own.bot.max(other.bot)],
                elo_gap,
                across: across.map(|(&below, _)| below),
            })
        })
    }

    /// Returns the groups of bots that useful pairings connect. Within such a group, more games can
    /// make every rating difference more precise.
    pub fn neighbourhoods(&self) -> Vec<Vec<usize>> {
        let labels = linked(self.games.len(), self.candidates.iter().map(|pairing| pairing.bots));
        let mut sets = BTreeMap::<usize, Vec<usize>>::new();
        self.rungs.iter().for_each(|rung| sets.entry(labels[rung.bot]).or_default().push(rung.bot));
        sets.into_values().collect()
    }

    /// Returns the bot whose rating is nearest to that of `bot`, but only if the gap between them
    /// is wide and `bot` has already played the most games that a wide gap gets.
    pub fn far_from(&self, bot: usize) -> Option<usize> {
        let own = self.rungs.iter().find(|rung| rung.bot == bot)?;
        let gap = |other: &Rung| (other.elo - own.elo).abs();
        let others = self.rungs.iter().filter(|rung| rung.bot != bot);
        let nearest = others.min_by(|a, b| gap(a).total_cmp(&gap(b)))?;
        (gap(nearest) > MAX_USEFUL_ELO_GAP && self.games[bot] >= GAMES_ACROSS_A_GAP)
            .then_some(nearest.bot)
    }
}
