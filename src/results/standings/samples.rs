//! Chooses a limited sample of a run's games to keep in full, for replaying in the report.

use std::collections::BTreeMap;

use crate::game::record::{GameEnding, GameRecord};
use crate::game::{BotId, Pairing};

/// The most games that the report normally keeps.
const SOFT_MAX_SAMPLED_GAMES: usize = 1000;
/// The absolute limit on the games that are kept for replaying in the report. The sample may grow
/// past `SOFT_MAX_SAMPLED_GAMES`, up to this limit, only to include one game for each combination
/// of bots, ending and winner.
const HARD_MAX_SAMPLED_GAMES: usize = 5000;

/// The key by which sample games are grouped: the two bots, the way the game ended, and the winner.
type GameSampleGroupKey = (Pairing, GameEnding, Option<BotId>);

/// The sort key that decides which games are kept for the report. Games with lower keys are kept
/// first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct SamplingPriority {
    /// The game's index, in order of game number, among the games with the same bots, ending and
    /// winner.
    index_in_group: usize,
    /// Whether the game ended without a forfeit. Forfeited games are kept in preference.
    ended_without_forfeit: bool,
    game_number: u64,
}

impl SamplingPriority {
    fn new(index_in_group: usize, record: &GameRecord) -> SamplingPriority {
        let ended_without_forfeit = !record.ending.is_forfeit();
        SamplingPriority {
            index_in_group,
            ended_without_forfeit,
            game_number: record.fixture.number,
        }
    }

    /// Returns the sample size above which this game is dropped from the games that the report can
    /// replay. The first game with a given pair of bots, ending and winner gets the higher limit,
    /// so that the report has an example of every kind of result.
    fn sample_size_limit(self) -> usize {
        if self.index_in_group == 0 { HARD_MAX_SAMPLED_GAMES } else { SOFT_MAX_SAMPLED_GAMES }
    }
}

/// The games that are kept in full for the report. Games are grouped by bots, ending and winner.
/// The sample takes the first game of each group, then the second of each, and so on, regardless of
/// the order in which games arrive.
#[derive(Clone, Default)]
pub struct SampledGames {
    /// The kept games of each group, sorted by game number. No list is empty.
    groups: BTreeMap<GameSampleGroupKey, Vec<GameRecord>>,
    /// The priority of each group's last kept game, for finding the game to drop next.
    eviction_order: BTreeMap<SamplingPriority, GameSampleGroupKey>,
    count: usize,
    /// For each combination of bots, ending and winner whose first game did not fit in the sample,
    /// the number of that game. The report uses it to point to a game that it cannot replay.
    dropped_first_games: BTreeMap<GameSampleGroupKey, u64>,
}

impl SampledGames {
    /// Adds `record` to the sample if its priority is good enough, and drops other games if the
    /// sample is then too large.
    pub fn offer_game_to_sample(&mut self, record: GameRecord) {
        let group = sample_group_key_of(&record);
        let (Ok(place) | Err(place)) = self.find_game_index_in_group(&record);
        let priority = SamplingPriority::new(place, &record);
        let is_weakest =
            self.eviction_order.last_key_value().is_some_and(|(last, _)| priority > *last);
        if is_weakest && self.count >= priority.sample_size_limit() {
            return self.record_dropped_game(group, priority);
        }
        self.modify_game_group(group, |games| games.insert(place, record));
        while let Some((&priority, &group)) = self.eviction_order.last_key_value()
            && self.count > priority.sample_size_limit()
        {
            self.modify_game_group(group, |games| drop(games.pop()));
            self.record_dropped_game(group, priority);
        }
    }

    fn record_dropped_game(&mut self, group: GameSampleGroupKey, priority: SamplingPriority) {
        if priority.index_in_group == 0 {
            let first = self.dropped_first_games.entry(group).or_insert(priority.game_number);
            *first = priority.game_number.min(*first);
        }
    }

    /// Returns the two bots, the winner and the first game's number for each group of games that
    /// has no game in the sample.
    pub fn unsampled_game_groups(&self) -> impl Iterator<Item = (Pairing, Option<BotId>, u64)> {
        let lacking =
            self.dropped_first_games.iter().filter(|(group, _)| !self.groups.contains_key(group));
        lacking.map(|(&(pairing, _, winner), &number)| (pairing, winner, number))
    }

    pub fn contains(&self, record: &GameRecord) -> bool {
        self.find_game_index_in_group(record).is_ok()
    }

    /// Returns the kept games, sorted by game number.
    pub fn games(&self) -> impl Iterator<Item = &GameRecord> {
        let mut games: Vec<&GameRecord> = self.groups.values().flatten().collect();
        games.sort_by_key(|record| record.fixture.number);
        games.into_iter()
    }

    /// Searches for `record` among the kept games of its group. Returns its index, or as an error
    /// the index at which it would be inserted.
    fn find_game_index_in_group(&self, record: &GameRecord) -> Result<usize, usize> {
        let games = self.groups.get(&sample_group_key_of(record)).map_or(&[][..], Vec::as_slice);
        games.binary_search_by_key(&record.fixture.number, |kept| kept.fixture.number)
    }

    /// Applies `change` to the kept games of `group`, and updates the total count and the index of
    /// priorities.
    fn modify_game_group(
        &mut self,
        group: GameSampleGroupKey,
        change: impl FnOnce(&mut Vec<GameRecord>),
    ) {
        let last_priority = |games: &[GameRecord]| {
            Some(SamplingPriority::new(games.len().checked_sub(1)?, games.last()?))
        };
        let mut games = self.groups.remove(&group).unwrap_or_default();
        if let Some(priority) = last_priority(&games) {
            self.eviction_order.remove(&priority);
        }
        self.count -= games.len();
        change(&mut games);
        self.count += games.len();
        if let Some(priority) = last_priority(&games) {
            // The list is shrunk because a group that was once large would otherwise keep its
            // memory.
            games.shrink_to(2 * games.len());
            self.eviction_order.insert(priority, group);
            self.groups.insert(group, games);
        }
    }
}

fn sample_group_key_of(record: &GameRecord) -> GameSampleGroupKey {
    (
        record.fixture.pairing(),
        record.ending,
        record.outcome.winner().map(|color| record.fixture.bots[color]),
    )
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;
    use crate::game::ScheduledGame;
    use crate::game::record::Outcome;
    use crate::othello::{ByColor, Color, Game, Size};

    /// Returns the games of a round robin in which bot 0 forfeits every game.
    fn games(bots: usize, rounds: usize) -> Vec<GameRecord> {
        let pairings = (0..bots).flat_map(|white| (0..white).map(move |black| (black, white)));
        let all = std::iter::repeat_n(pairings, rounds).flatten();
        let record = |(number, (black, white))| GameRecord {
            fixture: ScheduledGame {
                bots: ByColor { black: BotId(black), white: BotId(white) },
                ..ScheduledGame::outside_tournament(number)
            },
            game: Game::new(Size::Four),
            opening_plies: 0,
            outcome: Outcome::Win(Color::White),
            ending: if black == 0 { GameEnding::Crash } else { GameEnding::Finished },
            move_times: ByColor::default(),
            detail: String::new(),
            was_cpu_starved: false,
        };
        (1..).zip(all).map(record).collect()
    }

    fn expected_sample(games: &[GameRecord]) -> BTreeSet<u64> {
        let mut counts = BTreeMap::<GameSampleGroupKey, usize>::new();
        let mut claims = Vec::new();
        for record in games {
            let count = counts.entry(sample_group_key_of(record)).or_default();
            claims.push(SamplingPriority::new(*count, record));
            *count += 1;
        }
        claims.sort();
        let kept = claims
            .iter()
            .enumerate()
            .take_while(|(ahead, priority)| *ahead < priority.sample_size_limit());
        kept.map(|(_, priority)| priority.game_number).collect()
    }

    #[test]
    fn every_pairing_has_games_and_the_order_of_arrival_changes_nothing() {
        for (bots, rounds, kept, pairings) in
            [(2, 9, 9, 1), (4, 700, 1000, 6), (60, 3, 1770, 1770), (110, 1, 5000, 5000)]
        {
            let games = games(bots, rounds);
            // Each stride is coprime to the number of games, so stepping by it visits every game
            // once.
            for stride in [1, games.len() - 1, 1009] {
                let mut samples = SampledGames::default();
                for step in 0..games.len() {
                    samples.offer_game_to_sample(games[step * stride % games.len()].clone());
                }
                let numbers: Vec<u64> = samples.games().map(|game| game.fixture.number).collect();
                let met: BTreeSet<_> = samples.games().map(|game| game.fixture.pairing()).collect();
                assert_eq!((numbers.len(), met.len()), (kept, pairings));
                assert_eq!(numbers, Vec::from_iter(expected_sample(&games)));
            }
        }
    }
}
