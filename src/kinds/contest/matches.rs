//! Keeps the matches, byes and standings of a Swiss or knockout tournament.

use std::cmp::Ordering;
use std::collections::HashMap;

use super::settings::{Contest, EventFormat};
use crate::game::fixture::pairing_of;
use crate::game::record::{Ending, GameResult};
use crate::game::{BotId, Pairing};
use crate::othello::Color;
use crate::runner::Pair;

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
    pub decided_by: Option<Decider>,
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
pub enum Decider {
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
pub struct Place {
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
pub struct Scoresheet {
    pub system: EventFormat,
    pub stages: u32,
    /// Every match so far, stage by stage. A knockout lists each stage from the top of the bracket
    /// down.
    pub matches: Vec<Match>,
    pub byes: Vec<Bye>,
    /// Each bot's place in the standings, from the best bot to the worst.
    pub places: Vec<Place>,
}

/// The matches and byes of a tournament so far. The Swiss and knockout planners both keep their
/// results in this type.
pub struct Matches {
    pub contest: Contest,
    /// The number of pairs of games in a match, not counting tie-breaks.
    pub rounds: u64,
    /// The number of squares on the board.
    pub squares: u64,
    /// The current stage, counted from 1. It is 0 before the first stage is planned.
    pub stage: u32,
    pub all: Vec<Match>,
    pub byes: Vec<Bye>,
    /// The index in `all` of the most recent match between each pair of bots.
    pub latest: HashMap<Pairing, usize>,
}

impl Matches {
    pub fn new(contest: &Contest, rounds: u64, squares: u64) -> Matches {
        Matches {
            contest: contest.clone(),
            rounds,
            squares,
            stage: 0,
            all: Vec::new(),
            byes: Vec::new(),
            latest: HashMap::new(),
        }
    }

    /// Starts a match between `bots` in the current stage, and returns its pairs of games.
    pub fn begin(
        &mut self,
        bots: [BotId; 2],
        first_round: u64,
    ) -> impl Iterator<Item = Pair> + use<> {
        let is_rematch = self.latest.insert(pairing_of(bots), self.all.len()).is_some();
        self.all.push(Match {
            is_rematch,
            stage: self.stage,
            bots,
            games: Vec::new(),
            half_points: [0; 2],
            discs: [0; 2],
            decided_by: None,
            winner: None,
        });
        (first_round..first_round + self.rounds).map(move |round| Pair::new(round, bots))
    }

    pub fn have_met(&self, bots: [BotId; 2]) -> bool {
        self.latest.contains_key(&pairing_of(bots))
    }

    /// Adds a game's result to its match. Returns the match if all the games planned for it have
    /// now been played.
    pub fn add(&mut self, result: &GameResult) -> Option<&mut Match> {
        let played = &mut self.all[*self.latest.get(&result.fixture.pairing())?];
        for color in Color::BOTH {
            let side = usize::from(result.fixture.bots[color] == played.bots[1]);
            played.half_points[side] += u64::from(result.outcome.half_points(color).unwrap_or(0));
            // The winner of an unfinished game gets every square and the loser gets none. Otherwise
            // a bot could gain in the disc tie-break by quitting while it is ahead.
            played.discs[side] += match result.ending {
                Ending::Finished => result.discs[color].into(),
                _ if result.outcome.winner() == Some(color) => self.squares,
                _ => 0,
            };
        }
        let Match { half_points, discs, .. } = *played;
        played.games.push(MatchGame { number: result.fixture.number, half_points, discs });
        let games = played.games.len() as u64;
        (games >= 2 * self.rounds && games.is_multiple_of(2)).then_some(played)
    }

    /// Returns the matches of the current stage that are not decided yet.
    pub fn open(&self) -> impl Iterator<Item = &Match> {
        let this_stage = self.all.partition_point(|played| played.stage < self.stage);
        self.all[this_stage..].iter().filter(|played| played.decided_by.is_none())
    }

    /// Returns a place for each bot, indexed by bot id, with its seed and total discs but no points
    /// or rank yet.
    pub fn blank_places(&self) -> Vec<Place> {
        let mut places = vec![Place::default(); self.contest.seeding.len()];
        for (seed, &bot) in (1..).zip(&self.contest.seeding) {
            places[bot] = Place { bot, seed, ..Place::default() };
        }
        for played in &self.all {
            played
                .bots
                .iter()
                .zip(played.discs)
                .for_each(|(&bot, discs)| places[bot].discs += discs);
        }
        places
    }

    /// Returns a snapshot of the matches and byes so far, with `places` as the standings.
    pub fn scoresheet(&self, places: Vec<Place>) -> Scoresheet {
        Scoresheet {
            system: self.contest.system,
            stages: self.contest.stages(),
            matches: self.all.clone(),
            byes: self.byes.clone(),
            places,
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
    pub fn leader_in(&self, [first, second]: [u64; 2]) -> Option<BotId> {
        match first.cmp(&second) {
            Ordering::Greater => Some(self.bots[0]),
            Ordering::Less => Some(self.bots[1]),
            Ordering::Equal => None,
        }
    }
}
