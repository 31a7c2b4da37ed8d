//! Records the result of each game that a grading needs, and decides which games count towards the
//! marks.

use std::collections::{BTreeMap, BTreeSet};

use super::settings::Grade;
use super::work::with_short_paths;
use crate::game::BotId;
use crate::game::record::{Ending, GameResult, Record};
use crate::othello::Color;
use crate::results::standings::{OpeningSupply, Pairings, Results};
use crate::stats::pairs::Pairs;

const LOSSES_KEPT_FOR_EACH_OPPONENT: usize = 3;

/// A game that a student's bot has to play, identified by the opponent, the round and the bot's
/// colour. The game is played again if a problem with the machine spoils it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct OwedGame {
    pub bot: BotId,
    pub opponent: BotId,
    pub round: u64,
    pub is_white: bool,
}

impl OwedGame {
    pub fn color(self) -> Color {
        if self.is_white { Color::White } else { Color::Black }
    }
}

/// The results of one student's bot against one opponent.
#[derive(Clone, Copy, Debug, Default)]
pub struct GoalGames {
    pub results: Results,
    pub pairs: Pairs,
    /// The number of games that do not count, because the opponent forfeited, or the machine was
    /// too busy or did not start a bot.
    pub set_aside: u64,
}

/// A bot's forfeits of one kind, such as timeouts: their number, and the first such game.
#[derive(Clone)]
pub struct Forfeited {
    pub count: u64,
    pub first: Record,
}

#[derive(Clone, Copy)]
struct PlayedGame {
    fingerprint: u64,
    result: GameResult,
    validity: Validity,
}

#[derive(Clone, Copy, PartialEq)]
enum Validity {
    Counts {
        half_points: u8,
    },
    OpponentForfeited,
    /// The game does not count and is worth playing again, because it has no result, the opponent
    /// did not start, or a bot was starved of CPU time.
    Spoilt,
}

/// The results of one student's bot, with the lost games that are kept as examples for feedback.
#[derive(Default)]
struct BotGames {
    games: BTreeMap<OwedGame, PlayedGame>,
    first_forfeits: BTreeMap<Ending, Record>,
    losses: BTreeMap<BotId, BTreeMap<OwedGame, Record>>,
    has_moved: bool,
}

/// The results of all the students' bots against the goals' opponents. The scores do not depend on
/// the order in which the games are added.
pub struct Scores {
    cards: BTreeMap<BotId, BotGames>,
    opponents: BTreeSet<BotId>,
    rounds: u64,
    list: OpeningSupply,
}

impl Scores {
    pub fn new(grade: &Grade, rounds: u64, list: OpeningSupply) -> Scores {
        let cards =
            grade.students_bots().into_iter().map(|bot| (bot, BotGames::default())).collect();
        Scores { cards, opponents: grade.current_opponents(), rounds, list }
    }

    /// Records a game that has ended. If the game was spoilt, returns the `OwedGame` that has to be
    /// played again. Games of replaced work and of removed goals are ignored.
    pub fn add(&mut self, record: &Record) -> Option<OwedGame> {
        let bots = record.fixture.bots;
        let is_white = self.opponents.contains(&bots.black);
        let color = if is_white { Color::White } else { Color::Black };
        let seat = OwedGame {
            bot: bots[color],
            opponent: bots[!color],
            round: record.fixture.round,
            is_white,
        };
        let card =
            self.cards.get_mut(&seat.bot).filter(|_| self.opponents.contains(&seat.opponent))?;
        let validity = match (record.outcome.half_points(color), record.ending) {
            _ if record.is_starved => Validity::Spoilt,
            (None, _) | (Some(2), Ending::NoStart) => Validity::Spoilt,
            (Some(2), ending) if ending.is_forfeit() => Validity::OpponentForfeited,
            (Some(half_points), _) => Validity::Counts { half_points },
        };
        let number = record.fixture.number;
        if card.games.get(&seat).is_none_or(|earlier| earlier.result.fixture.number < number) {
            card.games.insert(
                seat,
                PlayedGame { fingerprint: record.fingerprint(), result: record.result(), validity },
            );
        }
        card.has_moved |= record.effort[color].moves > 0;
        if validity == (Validity::Counts { half_points: 0 }) {
            card.keep_as_example(seat, record);
        }
        (validity == Validity::Spoilt).then_some(seat)
    }

    fn seats(&self) -> impl Iterator<Item = OwedGame> {
        let pairings =
            self.cards.keys().flat_map(|&bot| self.opponents.iter().map(move |&it| (bot, it)));
        pairings.flat_map(|(bot, opponent)| {
            let pair = move |round| {
                [false, true].map(|is_white| OwedGame { bot, opponent, round, is_white })
            };
            (1..=self.rounds).flat_map(pair)
        })
    }

    pub fn unplayed(&self) -> impl Iterator<Item = OwedGame> {
        self.seats().filter(|seat| !self.cards[&seat.bot].games.contains_key(seat))
    }

    /// Returns the games to play again: spoilt games, and games in which a bot did not start
    /// although it started when it was added to the grading.
    pub fn worth_another_try(&self) -> impl Iterator<Item = OwedGame> {
        self.cards.values().flat_map(|card| {
            let games = card.games.iter().filter(|(_, game)| {
                game.validity == Validity::Spoilt || game.result.ending == Ending::NoStart
            });
            games.map(|(&seat, _)| seat)
        })
    }

    pub fn is_final(&self) -> bool {
        let owed = 2 * self.rounds * self.opponents.len() as u64;
        self.cards.values().all(|card| card.games.len() as u64 >= owed)
    }

    /// Returns a hash of each of the bot's games. Two bots that played identical games have equal
    /// lists.
    pub(super) fn fingerprints(&self, bot: BotId) -> Vec<u64> {
        self.cards[&bot].games.values().map(|game| game.fingerprint).collect()
    }

    pub(super) fn has_moved(&self, bot: BotId) -> bool {
        self.cards[&bot].has_moved
    }

    /// Returns whether any of the bot's games was played to its end or resigned.
    pub(super) fn has_finished_a_game(&self, bot: BotId) -> bool {
        self.cards[&bot].games.values().any(|game| !game.result.ending.is_forfeit())
    }

    pub(super) fn series(&self, bot: BotId, opponent: BotId) -> GoalGames {
        let mut series = GoalGames::default();
        let mut pairings = Pairings::new([], self.list);
        let card = &self.cards[&bot];
        let seat = |round, is_white| OwedGame { bot, opponent, round, is_white };
        for (_, game) in card.games.range(seat(1, false)..=seat(self.rounds, true)) {
            if let Some(half_points) = card.half_points(game) {
                series.results.0[usize::from(half_points)] += 1;
                pairings.add(&game.result);
            } else {
                series.set_aside += 1;
            }
        }
        if let Some(([first, _], met)) = pairings.iter().next() {
            series.pairs = if first == bot { met.pairs() } else { met.pairs().reversed() };
        }
        series
    }

    pub(super) fn forfeits(&self, bot: BotId) -> BTreeMap<Ending, Forfeited> {
        let card = &self.cards[&bot];
        let forfeited = |(&ending, first): (&Ending, &Record)| {
            let lost = card.games.values().filter(|game| card.half_points(game) == Some(0));
            let count = lost.filter(|game| game.result.ending == ending).count() as u64;
            (count > 0).then(|| (ending, Forfeited { count, first: first.clone() }))
        };
        card.first_forfeits.iter().filter_map(forfeited).collect()
    }

    pub(super) fn losses(&self, bot: BotId) -> Vec<Record> {
        self.cards[&bot].losses.values().flat_map(BTreeMap::values).cloned().collect()
    }
}

impl BotGames {
    /// Returns the half-points that the bot earned in `game`, or `None` if the game does not count.
    ///
    /// A failure to start does not count if the bot has moved in another game. The bot's files are
    /// the same in both games, so the cause must be a change in the machine.
    fn half_points(&self, game: &PlayedGame) -> Option<u8> {
        let Validity::Counts { half_points } = game.validity else { return None };
        (game.result.ending != Ending::NoStart || !self.has_moved).then_some(half_points)
    }

    fn keep_as_example(&mut self, seat: OwedGame, loss: &Record) {
        if loss.ending.is_forfeit() {
            let loss = &Record { detail: with_short_paths(&loss.detail), ..loss.clone() };
            let first = self.first_forfeits.entry(loss.ending).or_insert_with(|| loss.clone());
            if loss.fixture.number < first.fixture.number {
                *first = loss.clone();
            }
        } else {
            let kept = self.losses.entry(seat.opponent).or_default();
            kept.insert(seat, loss.clone());
            if kept.len() > LOSSES_KEPT_FOR_EACH_OPPONENT {
                kept.pop_last();
            }
        }
    }
}
