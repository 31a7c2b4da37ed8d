//! Reorders the games that are ready to play, so that workers start as few new bot processes as
//! possible.
//!
//! The pool is used when a worker cannot keep every bot alive. Only the order of the games changes,
//! not the games themselves.

use std::collections::{BTreeMap, HashMap, VecDeque};

use super::scheduler::PlannedGame;
use crate::game::{BotId, Pairing};

/// A set of games that are ready to play, grouped by pairing, from which each worker takes the
/// games that suit its running bots.
#[derive(Default)]
pub struct GamePool {
    games: BTreeMap<Pairing, VecDeque<PlannedGame>>,
    /// The bots that each worker had alive when it last asked for games, plus the bots of the games
    /// that it was given, by worker index.
    live_bots_by_worker: HashMap<usize, Vec<BotId>>,
}

impl GamePool {
    pub fn is_empty(&self) -> bool {
        self.games.is_empty()
    }

    pub fn add(&mut self, game: PlannedGame) {
        self.games.entry(game.fixture.pairing()).or_default().push_back(game);
    }

    /// Removes and returns up to `most` games of the pairing that suits `worker` best. `live_bots`
    /// lists the bots that the worker has alive, and a pairing of two such bots is preferred.
    pub fn take_games_for_worker(
        &mut self,
        worker: usize,
        live_bots: &[BotId],
        most: usize,
    ) -> Vec<PlannedGame> {
        self.live_bots_by_worker.insert(worker, live_bots.to_vec());
        let size = self
            .games
            .keys()
            .flatten()
            .chain(self.live_bots_by_worker.values().flatten())
            .max()
            .map_or(0, |last| last.0 + 1);
        let (mut is_here, mut is_elsewhere) = (vec![false; size], vec![false; size]);
        for (&owner, bots) in &self.live_bots_by_worker {
            let marks = if owner == worker { &mut is_here } else { &mut is_elsewhere };
            bots.iter().for_each(|&bot| marks[bot] = true);
        }
        // `links` helps to choose which bot is most worth starting next. For each bot, it counts
        // the waiting pairings against bots that this worker already has running, and then the
        // waiting pairings against all other bots.
        let mut links = vec![[0, 0]; size];
        for &[one, other] in self.games.keys() {
            links[one][usize::from(!is_here[other])] += 1;
            links[other][usize::from(!is_here[one])] += 1;
        }
        // The pairings are ranked so as to start few new processes. In order of importance, a
        // pairing is better if: (1) this worker already runs both bots, (2) other workers do not
        // already run both bots, (3) it needs fewer new processes, and (4) the bots to start have
        // many pairings left against this worker's bots, and few against other bots.
        let merit = |pairing: &&Pairing| {
            let new = || pairing.iter().filter(|&&bot| !is_here[bot]);
            let is_live_on_other_workers = pairing.iter().all(|&bot| is_elsewhere[bot]);
            let gain: i32 = new().map(|&bot| 2 * links[bot][0] - links[bot][1]).sum();
            (new().count() == 0, !is_live_on_other_workers, -(new().count() as i32), gain)
        };
        let Some(&best) = self.games.keys().rev().max_by_key(merit) else { return Vec::new() };
        let queue = self.games.entry(best).or_default();
        let taken = Vec::from_iter(queue.drain(..most.min(queue.len())));
        if queue.is_empty() {
            self.games.remove(&best);
        }

        self.live_bots_by_worker.entry(worker).or_default().extend(best);
        taken
    }

    /// Sorts `bots` so that the bots with the fewest pairings left in the pool come first. Ties
    /// keep their order.
    pub fn sort_bots_by_remaining_pairings(&self, bots: &mut [BotId]) {
        bots.sort_by_cached_key(|bot| {
            self.games.keys().filter(|pairing| pairing.contains(bot)).count()
        });
    }
}
