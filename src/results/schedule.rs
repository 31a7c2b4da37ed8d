//! Which bots meet in which game, and in what order games are played.

use crate::othello::{ByColor, Color};
use crate::results::settings::{Settings, Shard};

/// A pairing plays this many rounds running, so that its processes stay warm.
const ROUNDS_IN_BLOCK: u64 = 16;

/// Games are numbered from 1 by round, then pairing, then colour.
#[derive(Clone, Debug)]
pub struct Schedule {
    pairings: Vec<[usize; 2]>,
    last_round: u64,
    shard: Shard,
}

/// One game of a schedule. Bots are their places in the roster.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Fixture {
    pub number: u64,
    pub round: u64,
    pub pairing: usize,
    pub bots: ByColor<usize>,
}

impl Fixture {
    /// The colour of the pairing's earlier-listed bot.
    pub fn first_bots_color(&self) -> Color {
        if self.number % 2 == 1 { Color::Black } else { Color::White }
    }

    /// The same for both games of a colour-swapped pair.
    pub fn pair(&self) -> u64 {
        self.number.div_ceil(2)
    }
}

impl Schedule {
    pub fn new(bots: usize, settings: &Settings) -> Schedule {
        let first_bots = if settings.gauntlet { 1 } else { bots };
        let pairings = (0..first_bots)
            .flat_map(|first| (first + 1..bots).map(move |second| [first, second]))
            .collect();
        Schedule {
            pairings,
            last_round: settings.last_round(),
            shard: settings.shard.unwrap_or(Shard::WHOLE),
        }
    }

    pub fn pairings(&self) -> &[[usize; 2]] {
        &self.pairings
    }

    /// The rounds that this run plays: fewer than the last round's number, in a shard.
    pub fn rounds(&self) -> u64 {
        (self.last_round + self.shard.count - self.shard.index) / self.shard.count
    }

    pub fn games(&self) -> u64 {
        self.rounds() * self.games_in_round()
    }

    pub fn contains(&self, number: u64) -> bool {
        let round = number.div_ceil(self.games_in_round());
        (1..=self.last_round).contains(&round)
            && (round - 1) % self.shard.count == self.shard.index - 1
    }

    pub fn fixture(&self, number: u64) -> Fixture {
        let pairing = ((number - 1) % self.games_in_round() / 2) as usize;
        let [first, second] = self.pairings[pairing];
        let (black, white) = if number % 2 == 1 { (first, second) } else { (second, first) };
        Fixture {
            number,
            round: number.div_ceil(self.games_in_round()),
            pairing,
            bots: ByColor { black, white },
        }
    }

    /// The game at `place`, from 0, in the order of play. With one pairing that is the order of their numbers.
    pub fn in_play_order(&self, place: u64) -> Fixture {
        let games_in_block = ROUNDS_IN_BLOCK * self.games_in_round();
        let (rounds_before, place) =
            (place / games_in_block * ROUNDS_IN_BLOCK, place % games_in_block);
        let games_for_pairing = 2 * ROUNDS_IN_BLOCK.min(self.rounds() - rounds_before);
        let (pairing, place) = (place / games_for_pairing, place % games_for_pairing);
        let round = self.shard.index + (rounds_before + place / 2) * self.shard.count;
        self.fixture((round - 1) * self.games_in_round() + 2 * pairing + place % 2 + 1)
    }

    fn games_in_round(&self) -> u64 {
        2 * self.pairings.len() as u64
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn three_bots(last_round: u64, shard: Shard) -> Schedule {
        Schedule { pairings: vec![[0, 1], [0, 2], [1, 2]], last_round, shard }
    }

    #[test]
    fn games_are_numbered_by_round_then_pairing_then_colour() {
        let schedule = three_bots(2, Shard::WHOLE);
        let seats = (1..=7)
            .map(|number| schedule.fixture(number))
            .map(|game| (game.round, game.bots.black, game.bots.white));
        assert!(seats.eq([
            (1, 0, 1),
            (1, 1, 0),
            (1, 0, 2),
            (1, 2, 0),
            (1, 1, 2),
            (1, 2, 1),
            (2, 0, 1)
        ]));
    }

    #[test]
    fn shards_play_every_game_once_between_them() {
        for (rounds, count) in [(1, 1), (40, 1), (100, 3), (2, 5)] {
            let mut played = Vec::new();
            for index in 1..=count {
                let shard = three_bots(rounds, Shard { index, count });
                let mut numbers: Vec<u64> =
                    (0..shard.games()).map(|place| shard.in_play_order(place).number).collect();
                numbers.sort();
                assert!(
                    (0..1000).filter(|&number| shard.contains(number)).eq(numbers.iter().copied())
                );
                played.extend(numbers);
            }
            played.sort();
            assert!(played.into_iter().eq(1..=6 * rounds));
        }
    }
}
