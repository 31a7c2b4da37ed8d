//! Each pairing's games, joined into pairs and weighed for the openings that they share.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use super::showing::Showing;
use crate::game::Pairing;
use crate::game::record::GameResult;
use crate::results::openings::Openings;
use crate::results::settings::Settings;
use crate::stats::pairs::Pairs;
use crate::stats::rating::Encounter;
use crate::stats::replays::{Cluster, Replays};

/// A game's key begins with bits from its first half, so games that began alike lie side by side.
const ENDING_BITS: u64 = (1 << 30) - 1;

/// From the side of the earlier-listed bot.
#[derive(Clone, Debug, Default)]
pub struct PairingTally {
    showing: Showing,
    pub distinct_games: u64,
    /// Few pairings have any, and a large field has many pairings.
    replays: Option<Box<Replays>>,
}

impl PairingTally {
    pub fn replays(&self) -> Replays {
        self.replays.as_deref().copied().unwrap_or_default()
    }

    /// Replays count only as far as they are independent.
    pub fn pairs(&self) -> Pairs {
        self.replays().weigh(self.showing.pairs.counts)
    }

    pub fn showing(&self) -> Showing {
        Showing { pairs: self.pairs(), ..self.showing }
    }

    pub fn has_used_up_its_openings(&self) -> bool {
        self.replays().are_used_up(&self.showing.pairs)
    }
}

/// Takes games in any order.
pub struct Pairings {
    tallies: BTreeMap<Pairing, PairingTally>,
    /// The points of each game whose twin has not come yet. `None` if it counts for neither bot.
    half_pairs: HashMap<(u64, Pairing), Option<u8>>,
    memory: Memory,
    /// Trees grow evenly, where a hash table would double.
    games: BTreeSet<u64>,
    clusters: BTreeMap<u64, Cluster>,
    /// How many games followed each first half that more than one did.
    shared_halves: BTreeMap<u64, u32>,
}

/// What is kept of each game, since a million of them must fit.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Memory {
    /// No pairing will play an opening twice.
    FreshOpenings,
    Replays,
}

impl Memory {
    /// For a run that takes its openings in order, up to this round.
    pub fn needed(settings: &Settings, last_round: u64) -> Memory {
        match settings.openings {
            Openings::Seeded { plies }
                if last_round
                    <= crate::game::opening::seeded_count(settings.conditions.size, plies) =>
            {
                Memory::FreshOpenings
            }
            _ => Memory::Replays,
        }
    }
}

impl Pairings {
    /// `planned` are listed even before they have played.
    pub fn new(planned: impl IntoIterator<Item = Pairing>, memory: Memory) -> Pairings {
        Pairings {
            tallies: planned.into_iter().map(|bots| (bots, PairingTally::default())).collect(),
            half_pairs: HashMap::new(),
            memory,
            games: BTreeSet::new(),
            clusters: BTreeMap::new(),
            shared_halves: BTreeMap::new(),
        }
    }

    pub fn len(&self) -> usize {
        self.tallies.len()
    }

    pub fn get(&self, bots: &Pairing) -> Option<&PairingTally> {
        self.tallies.get(bots)
    }

    pub fn iter(&self) -> impl Iterator<Item = (Pairing, &PairingTally)> {
        self.tallies.iter().map(|(&bots, pairing)| (bots, pairing))
    }

    pub fn encounters(&self) -> Vec<Encounter> {
        let encounter = |(bots, pairing): (Pairing, &PairingTally)| Encounter {
            bots: bots.map(|bot| bot.0),
            games: pairing.showing.results.games() as f64,
            points: pairing.showing.results.points(),
            pairs: pairing.pairs(),
        };
        self.iter().map(encounter).collect()
    }

    /// If the game completes a pair, gives the earlier-listed bot's half-points in that.
    pub fn add(&mut self, game: &GameResult) -> Option<u8> {
        let fixture = &game.fixture;
        let half_points = game.outcome.half_points(fixture.first_bots_color());
        if let Some(half_points) = half_points {
            let (is_new, agreements) = self.remember(game);
            let pairing = self.tallies.entry(fixture.pairing()).or_default();
            pairing.showing.add(half_points, game.ending);
            pairing.distinct_games += u64::from(is_new);
            if agreements > 0 {
                pairing.replays.get_or_insert_default().add_agreements(agreements);
            }
        }
        let Some(twin) = self.half_pairs.remove(&fixture.pair()) else {
            self.half_pairs.insert(fixture.pair(), half_points);
            return None;
        };
        let half_points = half_points? + twin?;
        let pairing = self.tallies.get_mut(&fixture.pairing())?;
        pairing.showing.pairs.count(half_points);
        if self.memory == Memory::Replays {
            let cluster = self.clusters.entry(salted(game.likeness.opening, fixture.pairing()));
            if let Some(earlier) = cluster.or_default().add(half_points) {
                pairing.replays.get_or_insert_default().add(earlier, half_points);
            }
        }
        Some(half_points)
    }

    /// Whether the game is new, and how many earlier ones had its first half.
    fn remember(&mut self, game: &GameResult) -> (bool, u32) {
        if self.memory == Memory::FreshOpenings {
            return (true, 0);
        }
        let seats = [game.fixture.bots.black, game.fixture.bots.white];
        let half = salted(game.likeness.first_half, seats) & !ENDING_BITS;
        let is_shared = self.games.range(half..=half | ENDING_BITS).next().is_some();
        let is_new = self.games.insert(half | game.fingerprint & ENDING_BITS);
        if !is_shared {
            return (is_new, 0);
        }
        let followers = self.shared_halves.entry(half).or_insert(1);
        *followers += 1;
        (is_new, *followers - 1)
    }
}

/// The same moves between other bots, or with the seats changed, are another game.
fn salted(fingerprint: u64, [one, other]: Pairing) -> u64 {
    fingerprint.wrapping_mul((one.0 as u64) << 32 | (other.0 as u64) << 1 | 1)
}
