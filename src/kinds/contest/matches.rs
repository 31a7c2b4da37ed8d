//! Keeps the matches, byes and standings of a Swiss or knockout tournament.

use std::cmp::Ordering;
use std::collections::HashMap;

use super::settings::{ContestFormat, ContestSettings};
use crate::game::fixture::sorted_pairing;
use crate::game::record::{GameEnding, GameResult};
use crate::game::{BotId, Pairing};
use crate::othello::Color;
use crate::runner::GamePair;

/// The games between two bots in one stage of a Swiss or knockout tournament.
#[derive(Clone, Debug)]
pub struct Match {
    pub stage: u32,
    /// The two bots, with the higher-ranked bot first. `half_points` and `discs` use the same
    /// order.
    pub bots: [BotId; 2],
    /// The match's games so far, in the order of their game numbers.
    pub games: Vec<MatchGame>,
    /// Each bot's score in half points: 2 for a win and 1 for a draw.
    pub half_points: [u64; 2],
    /// Each bot's total discs over the match's games.
    pub discs: [u64; 2],
    pub is_rematch: bool,
    /// What decided the match, or `None` while it is still being played.
    pub decided_by: Option<MatchDecidingFactor>,
    pub winner: Option<BotId>,
}

/// A game of a match, and the match's score once that game had been played.
#[derive(Clone, Copy, Debug)]
pub struct MatchGame {
    pub number: u64,
    pub half_points: [u64; 2],
    pub discs: [u64; 2],
}

/// What decided a match: the points from its games or, if they were tied, the discs or the seeding.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MatchDecidingFactor {
    Games,
    Discs,
    Seeding,
}

/// A stage in which a bot has no opponent.
#[derive(Clone, Copy, Debug)]
pub struct Bye {
    pub stage: u32,
    pub bot: BotId,
}

/// One bot's rank, seed and points in a Swiss or knockout tournament. In a knockout, the points are
/// the number of matches won.
#[derive(Clone, Copy, Debug, Default)]
pub struct ContestStanding {
    pub bot: BotId,
    pub rank: usize,
    /// The bot's position in the seeding, where 1 is the top seed.
    pub seed: usize,
    pub points: f64,
    /// The Buchholz tie-break score, which is the sum of the opponents' points. It is `None` in a
    /// knockout.
    pub buchholz: Option<f64>,
    pub discs: u64,
}

/// A snapshot of the matches and the standings of a Swiss or knockout tournament, from which its
/// report is built.
#[derive(Clone, Debug)]
pub struct ContestResults {
    pub format: ContestFormat,
    pub stage_count: u32,
    /// Every match so far, stage by stage. A knockout lists each stage from the top of the bracket
    /// down.
    pub matches: Vec<Match>,
    pub byes: Vec<Bye>,
    /// Each bot's place in the standings, from the best bot to the worst.
    pub standings: Vec<ContestStanding>,
}

/// The matches and byes of a tournament so far. The Swiss and knockout planners both keep their
/// results in this type.
pub struct MatchHistory {
    pub contest: ContestSettings,
    /// The number of pairs of games in a match, not counting tie-breaks.
    pub pairs_per_match: u64,
    /// The number of squares on the board.
    pub board_squares: u64,
    /// The current stage, counted from 1. It is 0 before the first stage is planned.
    pub stage: u32,
    pub all_matches: Vec<Match>,
    pub byes: Vec<Bye>,
    /// The index in `all_matches` of the most recent match between each pair of bots.
    pub latest_match_by_pairing: HashMap<Pairing, usize>,
}

impl MatchHistory {
    pub fn new(
        contest: &ContestSettings,
        pairs_per_match: u64,
        board_squares: u64,
    ) -> MatchHistory {
        MatchHistory {
            contest: contest.clone(),
            pairs_per_match,
            board_squares,
            stage: 0,
            all_matches: Vec::new(),
            byes: Vec::new(),
            latest_match_by_pairing: HashMap::new(),
        }
    }

    /// Starts a match between `bots` in the current stage, and returns its pairs of games.
    pub fn start_match(
        &mut self,
        bots: [BotId; 2],
        first_round: u64,
    ) -> impl Iterator<Item = GamePair> + use<> {
        let is_rematch = self
            .latest_match_by_pairing
            .insert(sorted_pairing(bots), self.all_matches.len())
            .is_some();
        self.all_matches.push(Match {
            is_rematch,
            stage: self.stage,
            bots,
            games: Vec::new(),
            half_points: [0; 2],
            discs: [0; 2],
            decided_by: None,
            winner: None,
        });
        (first_round..first_round + self.pairs_per_match)
            .map(move |round| GamePair::new(round, bots))
    }

    pub fn have_met(&self, bots: [BotId; 2]) -> bool {
        self.latest_match_by_pairing.contains_key(&sorted_pairing(bots))
    }

    /// Adds a game's result to its match. Returns the match if all the games planned for it have
    /// now been played.
    pub fn add_result(&mut self, result: &GameResult) -> Option<&mut Match> {
        let played =
            &mut self.all_matches[*self.latest_match_by_pairing.get(&result.fixture.pairing())?];
        for color in Color::BOTH {
            let side = usize::from(result.fixture.bots[color] == played.bots[1]);
            played.half_points[side] += u64::from(result.outcome.half_points(color).unwrap_or(0));
            // The winner of an unfinished game gets every square and the loser gets none. Otherwise
            // a bot could gain in the disc tie-break by quitting while it is ahead.
            played.discs[side] += match result.ending {
                GameEnding::Finished => result.discs[color].into(),
                _ if result.outcome.winner() == Some(color) => self.board_squares,
                _ => 0,
            };
        }
        let Match { half_points, discs, .. } = *played;
        played.games.push(MatchGame { number: result.fixture.number, half_points, discs });
        let games = played.games.len() as u64;
        (games >= 2 * self.pairs_per_match && games.is_multiple_of(2)).then_some(played)
    }

    /// Returns the matches of the current stage that are not decided yet.
    pub fn undecided_matches(&self) -> impl Iterator<Item = &Match> {
        let this_stage = self.all_matches.partition_point(|played| played.stage < self.stage);
        self.all_matches[this_stage..].iter().filter(|played| played.decided_by.is_none())
    }

    /// Returns a standing for each bot, indexed by bot id, with its seed and total discs but no
    /// points or rank yet.
    pub fn unranked_standings(&self) -> Vec<ContestStanding> {
        let mut places = vec![ContestStanding::default(); self.contest.seeding.len()];
        for (seed, &bot) in (1..).zip(&self.contest.seeding) {
            places[bot] = ContestStanding { bot, seed, ..ContestStanding::default() };
        }
        for played in &self.all_matches {
            played
                .bots
                .iter()
                .zip(played.discs)
                .for_each(|(&bot, discs)| places[bot].discs += discs);
        }
        places
    }

    /// Returns a snapshot of the matches and byes so far, together with `standings`.
    pub fn results(&self, standings: Vec<ContestStanding>) -> ContestResults {
        ContestResults {
            format: self.contest.system,
            stage_count: self.contest.stage_count(),
            matches: self.all_matches.clone(),
            byes: self.byes.clone(),
            standings,
        }
    }
}

impl Match {
    /// Returns each side's points from the games, where a draw counts a half.
    pub fn points(&self) -> [f64; 2] {
        self.half_points.map(|halves| halves as f64 / 2.0)
    }

    /// Returns the Swiss points that `bot` gets for this match: 1 for a win, 0.5 for a draw and 0
    /// for a loss. If neither bot could start any game, both get 0.
    pub fn swiss_points_of(&self, bot: BotId) -> f64 {
        let for_a_draw = if self.half_points == [0; 2] { 0.0 } else { 0.5 };
        self.winner.map_or(for_a_draw, |winner| f64::from(winner == bot))
    }

    /// Returns the bot with the larger of two totals, such as points or discs, or `None` if the
    /// totals are equal.
    pub fn bot_with_larger_total(&self, [first, second]: [u64; 2]) -> Option<BotId> {
        match first.cmp(&second) {
            Ordering::Greater => Some(self.bots[0]),
            Ordering::Less => Some(self.bots[1]),
            Ordering::Equal => None,
        }
    }
}
