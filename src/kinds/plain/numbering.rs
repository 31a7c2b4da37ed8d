//! Numbers the games of a round robin, and chooses the order in which they are played.

use super::settings::{RoundRobinSettings, Shard};
use crate::bots::BatchRequestSupport;
use crate::game::fixture::sorted_pairing;
use crate::game::{BotId, Pairing, ScheduledGame};
use crate::othello::ByColor;
use crate::store::Manifest;
use crate::store::rules::FixedGameSchedule;
use crate::store::settings::MAX_ROUNDS;

/// The number of rounds that one pairing plays in a row, at least, so that its bots' processes are
/// reused instead of restarted.
const MIN_CONSECUTIVE_ROUNDS_PER_PAIRING: u64 = 16;

/// The mapping between a round robin's game numbers and its games. Games are numbered from 1 by
/// round, then by pairing, then by colour.
#[derive(Clone, Debug)]
pub struct GameNumbering {
    pairings: Vec<Pairing>,
    last_round: u64,
    shard: Shard,
    /// The number of rounds that one pairing plays in a row before the next pairing starts.
    rounds_in_block: u64,
    /// Whether all the games of a round give the bots the same random seeds, instead of each game
    /// having its own.
    pairs_share_seeds: bool,
}

impl GameNumbering {
    pub fn new(
        plain: &RoundRobinSettings,
        Manifest { settings, bots, .. }: &Manifest,
    ) -> GameNumbering {
        let can_end_early =
            plain.early_stopping_test().is_some() || settings.max_forfeits.is_some();
        let wants_batches =
            bots.iter().any(|bot| bot.batch_request_support() == BatchRequestSupport::Wanted);
        let rounds_in_batch =
            if wants_batches { settings.capacity.batch_size_limit() / 2 } else { 0 };
        let rounds_in_block = MIN_CONSECUTIVE_ROUNDS_PER_PAIRING.max(rounds_in_batch as u64);
        GameNumbering {
            pairings: plain.pairings(bots.len()),
            last_round: settings.rounds.unwrap_or(MAX_ROUNDS),
            shard: plain.shard.unwrap_or(Shard::WHOLE_RUN),
            rounds_in_block: if can_end_early { 1 } else { rounds_in_block },
            pairs_share_seeds: settings.pairs_share_seeds,
        }
    }

    /// Returns the number of rounds that this run plays. A shard plays only its share of the
    /// rounds.
    pub fn round_count(&self) -> u64 {
        (self.last_round + self.shard.count - self.shard.index) / self.shard.count
    }

    /// Returns the number of games that this run plays.
    pub fn game_count(&self) -> u64 {
        self.round_count() * self.games_per_round()
    }

    /// Returns whether the game with this number belongs to this run, or to this shard of it.
    pub fn contains_game(&self, number: u64) -> bool {
        let round = number.div_ceil(self.games_per_round());
        (1..=self.last_round).contains(&round)
            && (round - 1) % self.shard.count == self.shard.index - 1
    }

    /// Returns the round, the bots and the colours of the game with this number.
    pub fn game_with_number(&self, number: u64) -> ScheduledGame {
        let pairing = ((number - 1) % self.games_per_round() / 2) as usize;
        let [first, second] = self.pairings[pairing];
        let (black, white) = if number % 2 == 1 { (first, second) } else { (second, first) };
        let round = number.div_ceil(self.games_per_round());
        let seed_key = if self.pairs_share_seeds { round } else { number };
        ScheduledGame { number, round, bots: ByColor { black, white }, seed_key }
    }

    /// Returns the game at index `place`, counted from 0, in the order of play. With only one
    /// pairing, games are played in the order of their numbers.
    pub fn nth_game_in_play_order(&self, place: u64) -> ScheduledGame {
        let games_in_block = self.rounds_in_block * self.games_per_round();
        let rounds_before = place / games_in_block * self.rounds_in_block;
        let games_for_pairing = 2 * self.rounds_in_block.min(self.round_count() - rounds_before);
        let pairing = place % games_in_block / games_for_pairing;
        let place = place % games_in_block % games_for_pairing;
        let round = self.shard.index + (rounds_before + place / 2) * self.shard.count;
        self.game_with_number((round - 1) * self.games_per_round() + 2 * pairing + place % 2 + 1)
    }

    fn games_per_round(&self) -> u64 {
        2 * self.pairings.len() as u64
    }
}

impl FixedGameSchedule for GameNumbering {
    fn pairings(&self) -> &[Pairing] {
        &self.pairings
    }

    fn game_with_number(&self, number: u64) -> Option<ScheduledGame> {
        self.contains_game(number).then(|| self.game_with_number(number))
    }

    fn game_number(&self, round: u64, ByColor { black, white }: ByColor<BotId>) -> u64 {
        let pairing =
            self.pairings.partition_point(|&other| other < sorted_pairing([black, white]));
        (round - 1) * self.games_per_round()
            + 2 * pairing as u64
            + if black < white { 1 } else { 2 }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn numbering_for_three_bots(last_round: u64, shard: Shard) -> GameNumbering {
        let pairings = RoundRobinSettings::default().pairings(3);
        GameNumbering {
            pairings,
            last_round,
            shard,
            rounds_in_block: MIN_CONSECUTIVE_ROUNDS_PER_PAIRING,
            pairs_share_seeds: true,
        }
    }

    #[test]
    fn games_are_numbered_by_round_then_pairing_then_colour() {
        let schedule = numbering_for_three_bots(2, Shard::WHOLE_RUN);
        let games = (1..=7)
            .map(|number| schedule.game_with_number(number))
            .map(|game| (game.round, game.bots.black.0, game.bots.white.0));
        assert!(games.eq([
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
    fn a_games_number_follows_from_its_round_and_seats() {
        let schedule = numbering_for_three_bots(2, Shard::WHOLE_RUN);
        for game in (1..=12).map(|number| schedule.game_with_number(number)) {
            assert_eq!(schedule.game_number(game.round, game.bots), game.number);
        }
    }

    #[test]
    fn shards_play_every_game_once_between_them() {
        for (rounds, count) in [(1, 1), (40, 1), (100, 3), (2, 5)] {
            let mut played = Vec::new();
            for index in 1..=count {
                let shard = numbering_for_three_bots(rounds, Shard { index, count });
                let mut numbers: Vec<u64> = (0..shard.game_count())
                    .map(|place| shard.nth_game_in_play_order(place).number)
                    .collect();
                numbers.sort();
                assert!(
                    (0..1000)
                        .filter(|&number| shard.contains_game(number))
                        .eq(numbers.iter().copied())
                );
                played.extend(numbers);
            }
            played.sort();
            assert!(played.into_iter().eq(1..=6 * rounds));
        }
    }
}
