//! Plans a knockout tournament. The winner of each match advances, in a bracket that keeps the top
//! seeds apart until the last stages.

use std::cmp::Reverse;
use std::collections::HashMap;

use anyhow::Result;

use super::matches::{
    Bye, ContestResults, ContestStanding, Match, MatchDecidingFactor, MatchHistory,
};
use crate::game::BotId;
use crate::game::record::{GameEnding, GameResult};
use crate::othello::Color;
use crate::runner::{GamePair, StagePairingPlanner};

/// The most extra pairs of games that are played when a match is tied in both points and discs.
const MAX_TIE_BREAK_GAME_PAIRS: u64 = 4;

/// The planner of a knockout tournament, which chooses its games and ranks its bots.
pub struct KnockoutPlanner {
    matches: MatchHistory,
    /// The current stage's bracket from top to bottom, as indexes into the seeding. An index past
    /// the last bot stands for a bye.
    bracket: Vec<usize>,
    /// The number of tie-break games that have been planned so far.
    tie_break_games: u64,
    /// Whether each bot has managed to start in at least one game. A bot that has had no game is
    /// absent.
    has_started: HashMap<BotId, bool>,
}

/// Returns the first stage's bracket from top to bottom, as indexes into the seeding. Its length is
/// `bots` rounded up to a power of two.
pub fn first_stage_bracket(bots: usize) -> Vec<usize> {
    let mut bracket = vec![0];
    while bracket.len() < bots {
        let last = 2 * bracket.len() - 1;
        bracket = bracket.into_iter().flat_map(|seed| [seed, last - seed]).collect();
    }
    bracket
}

impl KnockoutPlanner {
    pub fn new(matches: MatchHistory) -> KnockoutPlanner {
        let bracket = first_stage_bracket(matches.contest.seeding.len());
        KnockoutPlanner { matches, bracket, tie_break_games: 0, has_started: HashMap::new() }
    }

    /// Returns the number of the first round (pair of games) in the knockout's current stage. The
    /// round number selects the opening, so each stage gets its own range of numbers, with room for
    /// tie-break games.
    fn first_game_pair_of_stage(&self) -> u64 {
        u64::from(self.matches.stage.saturating_sub(1))
            * (self.matches.pairs_per_match + MAX_TIE_BREAK_GAME_PAIRS)
            + 1
    }

    /// Returns one more pair of games for each match that is still tied.
    fn next_tie_break_game_pairs(&self) -> Vec<GamePair> {
        let next_pair = |played: &Match| {
            GamePair::new(
                self.first_game_pair_of_stage() + played.games.len() as u64 / 2,
                played.bots,
            )
        };
        self.matches.undecided_matches().map(next_pair).collect()
    }

    /// Returns the stage in which each bot was knocked out, indexed by bot id, or `None` for a bot
    /// that is still in.
    fn elimination_stages(&self) -> Vec<Option<u32>> {
        let mut exits = vec![None; self.matches.contest.seeding.len()];
        for played in self.matches.all_matches.iter().filter(|played| played.winner.is_some()) {
            let losers = played.bots.into_iter().filter(|&bot| Some(bot) != played.winner);
            losers.for_each(|loser| exits[loser] = Some(played.stage));
        }
        exits
    }

    /// Returns the matches and the ranking so far. Bots that were knocked out in the same stage
    /// share a rank. Bots that never started share the last rank, even if a bye or an opponent that
    /// also failed to start let them advance.
    pub fn results(&self) -> ContestResults {
        self.matches.results(self.standings())
    }

    fn standings(&self) -> Vec<ContestStanding> {
        let exits = self.elimination_stages();
        let reach = |bot: BotId| match self.has_started.get(&bot) {
            Some(false) => 0,
            Some(true) | None => exits[bot].unwrap_or(u32::MAX),
        };
        let mut places = self.matches.unranked_standings();
        self.matches
            .all_matches
            .iter()
            .filter_map(|played| played.winner)
            .for_each(|bot| places[bot].points += 1.0);
        places.sort_by_key(|place| (Reverse(reach(place.bot)), place.seed));
        let rank = |bot| places.partition_point(|place| reach(place.bot) > reach(bot)) + 1;
        places.iter().map(|place| ContestStanding { rank: rank(place.bot), ..*place }).collect()
    }
}

impl StagePairingPlanner for KnockoutPlanner {
    fn record_result(&mut self, result: &GameResult) {
        for color in Color::BOTH {
            *self.has_started.entry(result.fixture.bots[color]).or_default() |=
                result.ending != GameEnding::NoStart || result.outcome.winner() == Some(color);
        }
        let most_games = 2 * (self.matches.pairs_per_match + MAX_TIE_BREAK_GAME_PAIRS);
        let Some(played) = self.matches.add_result(result) else { return };
        let is_last = played.games.len() as u64 == most_games;
        let leaders = [
            (MatchDecidingFactor::Games, played.bot_with_larger_total(played.half_points)),
            (MatchDecidingFactor::Discs, played.bot_with_larger_total(played.discs)),
            (MatchDecidingFactor::Seeding, is_last.then_some(played.bots[0])),
        ];
        if let Some((decider, winner)) = leaders.into_iter().find(|(_, leader)| leader.is_some()) {
            played.decided_by = Some(decider);
            played.winner = winner;
        }
    }

    fn game_pairs_for_next_stage(&mut self) -> Result<Vec<GamePair>> {
        let mut pairs = self.next_tie_break_game_pairs();
        self.tie_break_games += 2 * pairs.len() as u64;
        if !pairs.is_empty() || self.matches.stage == self.matches.contest.stage_count() {
            return Ok(pairs);
        }
        let seeding = self.matches.contest.seeding.clone();
        if self.matches.stage > 0 {
            let exits = self.elimination_stages();
            self.bracket.retain(|&seed| seeding.get(seed).is_some_and(|&bot| exits[bot].is_none()));
        }
        self.matches.stage += 1;
        let first_round = self.first_game_pair_of_stage();
        for &[one, other] in self.bracket.as_chunks().0 {
            let bot = seeding[one.min(other)];
            match seeding.get(one.max(other)) {
                Some(&opponent) => {
                    pairs.extend(self.matches.start_match([bot, opponent], first_round))
                }
                None => self.matches.byes.push(Bye { stage: self.matches.stage, bot }),
            }
        }
        Ok(pairs)
    }

    fn planned_game_count(&self) -> Option<u64> {
        let matches = self.matches.contest.seeding.len() as u64 - 1;
        Some(matches * 2 * self.matches.pairs_per_match + self.tie_break_games)
    }
}
