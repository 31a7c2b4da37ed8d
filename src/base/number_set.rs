//! A set of numbers that mostly lie close together, at about a bit each.

use std::collections::BTreeMap;

#[derive(Clone, Debug, Default)]
pub struct NumberSet {
    /// Each word has the bits of 64 numbers running.
    words: BTreeMap<u64, u64>,
    count: u64,
}

impl NumberSet {
    /// Returns whether it is new.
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
    use crate::base::seed::Dice;

    #[test]
    fn it_agrees_with_a_plain_set() {
        let mut dice = Dice::new(1);
        let (mut set, mut plain) = (NumberSet::default(), BTreeSet::new());
        for number in (0..2000).map(|_| dice.below(700) as u64).chain([u64::MAX, 1 << 53]) {
            assert_eq!(set.contains(number), plain.contains(&number));
            assert_eq!(set.insert(number), plain.insert(number));
            assert_eq!(set.len(), plain.len() as u64);
        }
    }
}
