//! Chooses a limited sample of a run's games to keep in full, for replaying in the report.

use std::collections::BTreeMap;

use crate::game::record::{Ending, Record};
use crate::game::{BotId, Pairing};

/// The most games that the report normally keeps.
const USUAL_SAMPLES: usize = 1000;
/// The most games that the report keeps when it needs more than the normal limit to show one game
/// for each pairing, ending and winner.
const MOST_SAMPLES: usize = 5000;

/// The key by which sample games are grouped: the two bots, the way the game ended, and the winner.
type Group = (Pairing, Ending, Option<BotId>);

/// The rank of a game in the competition for a place in the report. Games with lower values are
/// kept first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Priority {
    /// The game's index, in order of game number, among the games with the same bots, ending and
    /// winner.
    place_in_group: usize,
    /// Whether the game ended without a forfeit. Forfeited games are kept in preference.
    is_fairly_ended: bool,
    number: u64,
}

impl Priority {
    fn new(place_in_group: usize, record: &Record) -> Priority {
        let is_fairly_ended = !record.ending.is_forfeit();
        Priority { place_in_group, is_fairly_ended, number: record.fixture.number }
    }

    /// Returns the largest sample that may include a game of this priority. The first game of a
    /// group has a higher limit than the later games.
    fn room(self) -> usize {
        if self.place_in_group == 0 { MOST_SAMPLES } else { USUAL_SAMPLES }
    }
}

/// The games that are kept in full for the report. Games are grouped by bots, ending and winner.
/// The sample takes the first game of each group, then the second of each, and so on, regardless of
/// the order in which games arrive.
#[derive(Clone, Default)]
pub struct Samples {
    /// The kept games of each group, sorted by game number. No list is empty.
    groups: BTreeMap<Group, Vec<Record>>,
    /// The priority of each group's last kept game, for finding the game to drop next.
    weakest: BTreeMap<Priority, Group>,
    count: usize,
    /// For each group whose first game was dropped from the sample, the number of that game.
    unheld: BTreeMap<Group, u64>,
}

impl Samples {
    /// Adds `record` to the sample if its priority is good enough, and drops other games if the
    /// sample is then too large.
    pub fn offer(&mut self, record: Record) {
        let group = group(&record);
        let (Ok(place) | Err(place)) = self.place_of(&record);
        let priority = Priority::new(place, &record);
        let is_weakest = self.weakest.last_key_value().is_some_and(|(last, _)| priority > *last);
        if is_weakest && self.count >= priority.room() {
            return self.leave_out(group, priority);
        }
        self.change(group, |games| games.insert(place, record));
        while let Some((&priority, &group)) = self.weakest.last_key_value()
            && self.count > priority.room()
        {
            self.change(group, |games| drop(games.pop()));
            self.leave_out(group, priority);
        }
    }

    fn leave_out(&mut self, group: Group, priority: Priority) {
        if priority.place_in_group == 0 {
            let first = self.unheld.entry(group).or_insert(priority.number);
            *first = priority.number.min(*first);
        }
    }

    /// Returns the two bots, the winner and the first game's number for each group of games that
    /// has no game in the sample.
    pub fn unheld(&self) -> impl Iterator<Item = (Pairing, Option<BotId>, u64)> {
        let lacking = self.unheld.iter().filter(|(group, _)| !self.groups.contains_key(group));
        lacking.map(|(&(pairing, _, winner), &number)| (pairing, winner, number))
    }

    pub fn contains(&self, record: &Record) -> bool {
        self.place_of(record).is_ok()
    }

    /// Returns the kept games, sorted by game number.
    pub fn games(&self) -> impl Iterator<Item = &Record> {
        let mut games: Vec<&Record> = self.groups.values().flatten().collect();
        games.sort_by_key(|record| record.fixture.number);
        games.into_iter()
    }

    /// Searches for `record` among the kept games of its group. Returns its index, or as an error
    /// the index at which it would be inserted.
    fn place_of(&self, record: &Record) -> Result<usize, usize> {
        let games = self.groups.get(&group(record)).map_or(&[][..], Vec::as_slice);
        games.binary_search_by_key(&record.fixture.number, |kept| kept.fixture.number)
    }

    /// Applies `change` to the kept games of `group`, and updates the total count and the index of
    /// priorities.
    fn change(&mut self, group: Group, change: impl FnOnce(&mut Vec<Record>)) {
        let last_priority =
            |games: &[Record]| Some(Priority::new(games.len().checked_sub(1)?, games.last()?));
        let mut games = self.groups.remove(&group).unwrap_or_default();
        if let Some(priority) = last_priority(&games) {
            self.weakest.remove(&priority);
        }
        self.count -= games.len();
        change(&mut games);
        self.count += games.len();
        if let Some(priority) = last_priority(&games) {
            // The list is shrunk because a group that was once large would otherwise keep its
            // memory.
            games.shrink_to(2 * games.len());
            self.weakest.insert(priority, group);
            self.groups.insert(group, games);
        }
    }
}

fn group(record: &Record) -> Group {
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
    use crate::game::Fixture;
    use crate::game::record::Outcome;
    use crate::othello::{ByColor, Color, Game, Size};

    /// Returns the games of a round robin in which bot 0 forfeits every game.
    fn games(bots: usize, rounds: usize) -> Vec<Record> {
        let pairings = (0..bots).flat_map(|white| (0..white).map(move |black| (black, white)));
        let all = std::iter::repeat_n(pairings, rounds).flatten();
        let record = |(number, (black, white))| Record {
            fixture: Fixture {
                bots: ByColor { black: BotId(black), white: BotId(white) },
                ..Fixture::friendly(number)
            },
            game: Game::new(Size::Four),
            opening_plies: 0,
            outcome: Outcome::Win(Color::White),
            ending: if black == 0 { Ending::Crash } else { Ending::Finished },
            effort: ByColor::default(),
            detail: String::new(),
            is_starved: false,
        };
        (1..).zip(all).map(record).collect()
    }

    fn by_sorting(games: &[Record]) -> BTreeSet<u64> {
        let mut counts = BTreeMap::<Group, usize>::new();
        let mut claims = Vec::new();
        for record in games {
            let count = counts.entry(group(record)).or_default();
            claims.push(Priority::new(*count, record));
            *count += 1;
        }
        claims.sort();
        let kept =
            claims.iter().enumerate().take_while(|(ahead, priority)| *ahead < priority.room());
        kept.map(|(_, priority)| priority.number).collect()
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
                let mut samples = Samples::default();
                for step in 0..games.len() {
                    samples.offer(games[step * stride % games.len()].clone());
                }
                let numbers: Vec<u64> = samples.games().map(|game| game.fixture.number).collect();
                let met: BTreeSet<_> = samples.games().map(|game| game.fixture.pairing()).collect();
                assert_eq!((numbers.len(), met.len()), (kept, pairings));
                assert_eq!(numbers, Vec::from_iter(by_sorting(&games)));
            }
        }
    }
}
