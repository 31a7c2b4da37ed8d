//! Derives all of a run's random choices from its seed. Stored runs depend on these exact numbers,
//! so only the random generator's raw output is used: the ranges and shuffles of the `rand` crate
//! may change between its versions.

use rand_xoshiro::SplitMix64;
use rand_xoshiro::rand_core::{Rng, SeedableRng};

/// The exclusive upper bound of the random `seed` that a bot gets in a move request.
const MOVE_SEED_UPPER_BOUND: u64 = 1 << 31;

/// A seeded random generator, which gives the same numbers in every release.
pub struct SeededRng(SplitMix64);

impl SeededRng {
    pub fn new(seed: u64) -> SeededRng {
        SeededRng(SplitMix64::seed_from_u64(seed))
    }

    /// Returns a random number from 0 up to, but not including, `bound`.
    pub fn random_below(&mut self, bound: usize) -> usize {
        ((u128::from(self.0.next_u64()) * bound as u128) >> 64) as usize
    }

    /// Returns a random one of `items`, or `None` if there are no items.
    pub fn pick<T>(&mut self, mut items: impl ExactSizeIterator<Item = T>) -> Option<T> {
        items.nth(self.random_below(items.len()))
    }

    pub fn shuffle<T>(&mut self, items: &mut [T]) {
        for last in (1..items.len()).rev() {
            items.swap(last, self.random_below(last + 1));
        }
    }
}

/// Returns a random seed for a run that was started without `--seed`. It has 32 bits, so that it is
/// short enough to type.
pub fn random_run_seed() -> u64 {
    rand::random::<u32>().into()
}

/// Returns the `seed` that a bot gets in the request for one move. Each mixing step is reversible,
/// so no two moves in the first 33 million games of a run share a seed.
pub fn seed_for_move(run_seed: u64, game: u64, ply: usize) -> u32 {
    let mut keys = SplitMix64::seed_from_u64(run_seed);
    let mut value = game << 6 | ply as u64;
    for _ in 0..3 {
        value = (value ^ keys.next_u64()).wrapping_mul(0x2c1b_3c6d) % MOVE_SEED_UPPER_BOUND;
        value ^= value >> 15;
    }
    value as u32
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_numbers_that_stored_runs_depend_on_do_not_change() {
        assert_eq!(
            [
                seed_for_move(1, 1, 8),
                seed_for_move(1, 1, 9),
                seed_for_move(1, 2, 8),
                seed_for_move(2, 1, 8)
            ],
            [1134933695, 1435203830, 1678243288, 953912976]
        );
        let mut items = [0, 1, 2, 3, 4, 5, 6, 7];
        SeededRng::new(1).shuffle(&mut items);
        assert_eq!(items, [0, 3, 7, 1, 2, 6, 5, 4]);
    }

    #[test]
    fn every_move_has_its_own_seed() {
        let seeds = (1..=5000).flat_map(|game| (0..60).map(move |ply| seed_for_move(7, game, ply)));
        let distinct: std::collections::HashSet<u32> =
            seeds.filter(|&seed| seed < 1 << 31).collect();
        assert_eq!(distinct.len(), 5000 * 60);
    }
}
