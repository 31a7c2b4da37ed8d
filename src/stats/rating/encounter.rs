//! The games of one pairing, as ratings need them.

use crate::stats::pairs::Pairs;

/// The games of one pairing, from the side of the first of `bots`.
#[derive(Clone, Copy, Debug)]
pub struct Encounter {
    pub bots: [usize; 2],
    pub games: f64,
    pub points: f64,
    pub pairs: Pairs,
}
