//! Stores a set of integers compactly, such as the numbers of the games that have been played.

use std::collections::BTreeMap;

/// A set of integers, stored as a sparse bit set. Numbers that lie close together take about one
/// bit each.
#[derive(Clone, Debug, Default)]
pub struct SparseBitSet {
    /// The bits of the set, 64 consecutive numbers to a word. The key is the number divided by 64.
    words: BTreeMap<u64, u64>,
    count: u64,
}

impl SparseBitSet {
    /// Adds `number` to the set. Returns `true` if the set did not hold it before.
    pub fn insert(&mut self, number: u64) -> bool {
        let word = self.words.entry(number / 64).or_default();
        let is_new = *word & 1 << (number % 64) == 0;
        *word |= 1 << (number % 64);
        self.count += u64::from(is_new);
        is_new
    }

    pub fn contains(&self, number: u64) -> bool {
        self.words.get(&(number / 64)).is_some_and(|word| word & 1 << (number % 64) != 0)
    }

    pub fn len(&self) -> u64 {
        self.count
    }

    pub fn is_empty(&self) -> bool {
        self.count == 0
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;
    use crate::base::seed::SeededRng;

    #[test]
    fn it_agrees_with_a_plain_set() {
        let mut rng = SeededRng::new(1);
        let (mut set, mut plain) = (SparseBitSet::default(), BTreeSet::new());
        for number in (0..2000).map(|_| rng.random_below(700) as u64).chain([u64::MAX, 1 << 53]) {
            assert_eq!(set.contains(number), plain.contains(&number));
            assert_eq!(set.insert(number), plain.insert(number));
            assert_eq!(set.len(), plain.len() as u64);
        }
    }
}
