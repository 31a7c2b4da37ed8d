//! The games that are kept whole, for the report.

use std::collections::BTreeMap;

use crate::game::record::Record;

pub const MOST_SAMPLES: usize = 1000;

/// The lowest-numbered games, forfeits first, whatever order they come in.
#[derive(Clone, Default)]
pub struct Samples(BTreeMap<(bool, u64), Record>);

impl Samples {
    pub fn offer(&mut self, record: Record) {
        let key = key(&record);
        if self.0.len() < MOST_SAMPLES
            || self.0.last_key_value().is_some_and(|(last, _)| key < *last)
        {
            self.0.insert(key, record);
            if self.0.len() > MOST_SAMPLES {
                self.0.pop_last();
            }
        }
    }

    pub fn contains(&self, record: &Record) -> bool {
        self.0.contains_key(&key(record))
    }

    pub fn games(&self) -> impl Iterator<Item = &Record> {
        self.0.values()
    }
}

fn key(record: &Record) -> (bool, u64) {
    (!record.ending.is_forfeit(), record.fixture.number)
}
