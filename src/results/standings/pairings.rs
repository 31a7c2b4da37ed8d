//! Each pairing's games, joined into pairs and weighed for the openings that they share.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use super::performance::Performance;
use crate::game::Pairing;
use crate::game::opening::{default_plies, seeded_count};
use crate::game::record::{GameResult, Likeness, Record};
use crate::stats::pairs::Pairs;
use crate::stats::rating::Encounter;
use crate::stats::replays::{Cluster, Replays};
use crate::store::Settings;
use crate::store::openings::Openings;

/// A game's key begins with bits from its first half, so games that began alike lie side by side.
const ENDING_BITS: u64 = (1 << 30) - 1;

/// From the side of the earlier-listed bot.
#[derive(Clone, Debug, Default)]
pub struct PairingTally {
    performance: Performance,
    pub distinct_games: u64,
    /// Whether the two games of some pair differed, or were forfeited.
    has_unlike_pair: bool,
    /// Few pairings have any, and a large field has many pairings.
    replays: Option<Box<Replays>>,
}

impl PairingTally {
    pub fn replays(&self) -> Replays {
        self.replays.as_deref().copied().unwrap_or_default()
    }

    /// Replays count only as far as they are independent.
    pub fn pairs(&self) -> Pairs {
        self.replays().weigh(self.performance.pairs.counts)
    }

    pub fn performance(&self) -> Performance {
        Performance { pairs: self.pairs(), ..self.performance }
    }

    /// Whether the two bots made the same moves in every pair.
    pub fn has_played_alike(&self) -> bool {
        self.performance.pairs.total() > 0 && !self.has_unlike_pair
    }

    pub fn has_used_up_its_openings(&self) -> bool {
        self.replays().are_used_up(&self.performance.pairs)
    }
}

/// Takes games in any order.
pub struct Pairings {
    tallies: BTreeMap<Pairing, PairingTally>,
    /// Each game whose twin has not come yet. `None` if it counts for neither bot.
    half_pairs: HashMap<(u64, Pairing), Option<HalfPair>>,
    list: OpeningSupply,
    /// Keys of games and of what they may share. Trees grow evenly, where a hash table would double.
    seen: BTreeSet<u64>,
    /// How often each key came that came more than once.
    shared: BTreeMap<u64, u32>,
    clusters: BTreeMap<u64, Cluster>,
}

#[derive(Clone, Copy)]
struct HalfPair {
    half_points: u8,
    fingerprint: u64,
    /// The same for both games of a pair that went alike. `None` for a forfeit.
    moves: Option<u64>,
}

/// How a run's openings stand to all that there are, which decides what a replay is worth.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum OpeningSupply {
    /// No pairing plays an opening twice, so nothing need be remembered.
    NeverReplayed,
    /// Every opening of the usual depth or more.
    Complete,
    Sample,
}

impl OpeningSupply {
    /// For a run that takes its openings in order, up to this round.
    pub fn of(settings: &Settings, last_round: u64) -> OpeningSupply {
        let size = settings.conditions.size;
        match settings.openings {
            Openings::Seeded { plies } if last_round <= seeded_count(size, plies) => {
                OpeningSupply::NeverReplayed
            }
            Openings::Seeded { plies } if plies >= default_plies(size) => OpeningSupply::Complete,
            Openings::Seeded { .. } | Openings::Balanced { .. } | Openings::File { .. } => {
                OpeningSupply::Sample
            }
        }
    }
}

impl Pairings {
    /// `planned` are listed even before they have played.
    pub fn new(planned: impl IntoIterator<Item = Pairing>, list: OpeningSupply) -> Pairings {
        Pairings {
            tallies: planned.into_iter().map(|bots| (bots, PairingTally::default())).collect(),
            half_pairs: HashMap::new(),
            list,
            seen: BTreeSet::new(),
            shared: BTreeMap::new(),
            clusters: BTreeMap::new(),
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
            games: pairing.performance.results.games() as f64,
            points: pairing.performance.results.points(),
            pairs: pairing.pairs(),
        };
        self.iter().map(encounter).collect()
    }

    /// The figures alone, which cannot take further games.
    pub fn copy_of_figures(&self) -> Pairings {
        Pairings { tallies: self.tallies.clone(), ..Pairings::new([], self.list) }
    }

    /// Like `Record::result`, with no more fingerprints than this list needs: they take most of the time.
    pub fn result_of(&self, record: &Record) -> GameResult {
        let (fingerprint, opening) = match self.list {
            OpeningSupply::Sample => return record.result(),
            OpeningSupply::NeverReplayed
                if self.get(&record.fixture.pairing()).is_some_and(|met| met.has_unlike_pair) =>
            {
                (0, 0)
            }
            OpeningSupply::NeverReplayed => (record.fingerprint(), 0),
            // Seeded openings come round with the same moves.
            OpeningSupply::Complete => {
                let moves = record.game.moves().get(..record.opening_plies);
                (record.fingerprint(), BuildHasherDefault::<DefaultHasher>::new().hash_one(moves))
            }
        };
        record.result_with(fingerprint, Likeness { opening, first_half: fingerprint })
    }

    /// If the game completes a pair, gives the earlier-listed bot's half-points in that.
    pub fn add(&mut self, game: &GameResult) -> Option<u8> {
        let fixture = &game.fixture;
        let half_points = game.outcome.half_points(fixture.first_bots_color());
        let half = half_points.map(|half_points| self.add_game(game, half_points));
        let Some(twin) = self.half_pairs.remove(&fixture.pair()) else {
            self.half_pairs.insert(fixture.pair(), half);
            return None;
        };
        let halves = [half?, twin?];
        let half_points = halves[0].half_points + halves[1].half_points;
        let repeats = (self.list == OpeningSupply::Complete).then(|| {
            let key = halves[0].fingerprint.wrapping_add(halves[1].fingerprint);
            if self.seen.insert(key) { 0 } else { self.share(key) }
        });
        let pairing = self.tallies.get_mut(&fixture.pairing())?;
        pairing.performance.pairs.count(half_points);
        pairing.has_unlike_pair |= halves[0].moves.is_none() || halves[0].moves != halves[1].moves;
        let opening = salted(game.likeness.opening, fixture.pairing());
        if self.list != OpeningSupply::NeverReplayed
            && let Some(earlier) = self.clusters.entry(opening).or_default().add(half_points)
        {
            let replays = pairing.replays.get_or_insert_default();
            replays.add(earlier, half_points);
            repeats.into_iter().for_each(|repeats| replays.add_repeats(repeats));
        }
        Some(half_points)
    }

    fn add_game(&mut self, game: &GameResult, half_points: u8) -> HalfPair {
        let seats = [game.fixture.bots.black, game.fixture.bots.white];
        let first_half = salted(game.likeness.first_half, seats) & !ENDING_BITS;
        let fingerprint = first_half | game.fingerprint & ENDING_BITS;
        let began_alike = self.list == OpeningSupply::Sample
            && self.seen.range(first_half..=first_half | ENDING_BITS).next().is_some();
        let agreements = began_alike.then(|| self.share(first_half));
        let is_new = self.list == OpeningSupply::NeverReplayed || self.seen.insert(fingerprint);

        let pairing = self.tallies.entry(game.fixture.pairing()).or_default();
        pairing.performance.add(half_points, game.ending);
        pairing.distinct_games += u64::from(is_new);
        if let Some(agreements) = agreements {
            pairing.replays.get_or_insert_default().add_agreements(agreements);
        }
        let moves = (!game.ending.is_forfeit()).then_some(game.fingerprint);
        HalfPair { half_points, fingerprint, moves }
    }

    /// Counts a key that has come before, and gives how often it had.
    fn share(&mut self, key: u64) -> u32 {
        let times = self.shared.entry(key).or_insert(1);
        *times += 1;
        *times - 1
    }
}

/// The same moves between other bots, or with the seats changed, are another game.
fn salted(fingerprint: u64, [one, other]: Pairing) -> u64 {
    fingerprint.wrapping_mul((one.0 as u64) << 32 | (other.0 as u64) << 1 | 1)
}
