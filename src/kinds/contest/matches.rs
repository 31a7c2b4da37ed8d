//! The matches of an event, and how its bots stand.

use std::cmp::Ordering;
use std::collections::HashMap;

use super::settings::{Contest, EventFormat};
use crate::game::fixture::pairing_of;
use crate::game::record::{Ending, GameResult};
use crate::game::{BotId, Pairing};
use crate::othello::Color;
use crate::runner::Pair;

/// The games between two bots in one stage of an event.
#[derive(Clone, Debug)]
pub struct Match {
    pub stage: u32,
    /// The better placed comes first. So do its figures below.
    pub bots: [BotId; 2],
    /// In the order of their numbers.
    pub games: Vec<MatchGame>,
    pub half_points: [u64; 2],
    pub discs: [u64; 2],
    pub is_rematch: bool,
    /// `None` until it is over.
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

/// What decided a match: its games or, if they were level, a tie-break.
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

/// How one bot stands. In a knockout its points are the matches that it won.
#[derive(Clone, Copy, Debug, Default)]
pub struct Place {
    pub bot: BotId,
    pub rank: usize,
    /// From 1.
    pub seed: usize,
    pub points: f64,
    /// Only in a Swiss.
    pub buchholz: Option<f64>,
    pub discs: u64,
}

/// A copy of an event's matches and places, from which its results are shown.
#[derive(Clone, Debug)]
pub struct Scoresheet {
    pub system: EventFormat,
    pub stages: u32,
    /// Stage by stage; in a knockout, from the top of the bracket down.
    pub matches: Vec<Match>,
    pub byes: Vec<Bye>,
    /// The best first.
    pub places: Vec<Place>,
}

/// What a Swiss and a knockout both keep.
pub struct Matches {
    pub contest: Contest,
    /// Pairs of games in a match.
    pub rounds: u64,
    pub squares: u64,
    pub stage: u32,
    pub all: Vec<Match>,
    pub byes: Vec<Bye>,
    /// Where in `all` each pairing last met.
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

    /// Opens a match in this stage, and gives its games.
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

    /// Gives the game's match, if that has now had all the games that were planned for it.
    pub fn add(&mut self, result: &GameResult) -> Option<&mut Match> {
        let played = &mut self.all[*self.latest.get(&result.fixture.pairing())?];
        for color in Color::BOTH {
            let side = usize::from(result.fixture.bots[color] == played.bots[1]);
            played.half_points[side] += u64::from(result.outcome.half_points(color).unwrap_or(0));
            // A game that is given up gives up the board, or quitting while ahead would pay.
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

    pub fn open(&self) -> impl Iterator<Item = &Match> {
        let this_stage = self.all.partition_point(|played| played.stage < self.stage);
        self.all[this_stage..].iter().filter(|played| played.decided_by.is_none())
    }

    /// By id, with its seed and its discs.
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

    /// Returns what the match gives `bot` in a Swiss. Two bots that cannot start have drawn nothing.
    pub fn swiss_points_of(&self, bot: BotId) -> f64 {
        let for_a_draw = if self.half_points == [0; 2] { 0.0 } else { 0.5 };
        self.winner.map_or(for_a_draw, |winner| f64::from(winner == bot))
    }

    /// The bot with more of something, if they are not level.
    pub fn leader_in(&self, [first, second]: [u64; 2]) -> Option<BotId> {
        match first.cmp(&second) {
            Ordering::Greater => Some(self.bots[0]),
            Ordering::Less => Some(self.bots[1]),
            Ordering::Equal => None,
        }
    }
}
