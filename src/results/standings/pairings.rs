//! Totals the games between every two bots. It joins games into colour-swapped pairs, and tracks
//! replayed openings so that they get less statistical weight.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use super::performance::BotPerformance;
use crate::game::Pairing;
use crate::game::opening::{default_opening_plies, distinct_random_opening_count};
use crate::game::record::{EarlyGameHashes, GameRecord, GameResult};
use crate::stats::pairs::GamePairCounts;
use crate::stats::rating::PairingTotals;
use crate::stats::repeated_openings::{OpeningTotals, RepeatedOpeningStats};
use crate::store::Settings;
use crate::store::openings::OpeningSource;

/// The mask for the low 30 bits of the 64-bit key that is used to detect repeated games. Those bits
/// are a hash of the whole game. The high bits are a hash of the game's first half, so that a
/// sorted set of keys can also find games that began alike.
const WHOLE_GAME_HASH_MASK: u64 = (1 << 30) - 1;

/// The totals of the games between two bots, from the point of view of the bot that is listed
/// first.
#[derive(Clone, Debug, Default)]
pub struct PairingTally {
    performance: BotPerformance,
    pub distinct_games: u64,
    /// Whether the two bots have been seen to play differently from each other. It is set when the
    /// two games of a colour-swapped pair have different moves, or when either game is forfeited.
    has_differing_pair: bool,
    /// The statistics of replayed openings, or `None` if there were no replays. They are boxed to
    /// save memory, because a large run has many pairings and few of them replay openings.
    repeated_openings: Option<Box<RepeatedOpeningStats>>,
}

impl PairingTally {
    pub fn repeated_opening_stats(&self) -> RepeatedOpeningStats {
        self.repeated_openings.as_deref().copied().unwrap_or_default()
    }

    /// Returns the results by pairs of games, with less statistical weight for pairs that replay an
    /// opening.
    pub fn game_pair_counts(&self) -> GamePairCounts {
        self.repeated_opening_stats()
            .pair_counts_adjusted_for_replays(self.performance.pairs.counts)
    }

    pub fn performance(&self) -> BotPerformance {
        BotPerformance { pairs: self.game_pair_counts(), ..self.performance }
    }

    /// Returns whether the two bots made exactly the same moves as each other in every pair of
    /// games.
    pub fn have_bots_played_identically(&self) -> bool {
        self.performance.pairs.total() > 0 && !self.has_differing_pair
    }

    pub fn has_used_up_its_openings(&self) -> bool {
        self.repeated_opening_stats().are_openings_used_up(&self.performance.pairs)
    }
}

/// The totals of the games between every two bots of a run. Games can be added in any order.
pub struct PairingTallies {
    tallies: BTreeMap<Pairing, PairingTally>,
    /// The games whose colour-swapped partner has not been added yet, keyed by round and pairing.
    /// The value is `None` for a game that counts for neither bot.
    half_pairs: HashMap<(u64, Pairing), Option<UnpairedGame>>,
    opening_supply: OpeningCoverage,
    /// The hashes of the games, and of the pairs of games, seen so far. It is a B-tree because a
    /// tree's memory grows steadily, whereas a hash table's doubles.
    seen_hashes: BTreeSet<u64>,
    /// The number of occurrences of each hash that has occurred more than once.
    repeated_hash_counts: BTreeMap<u64, u32>,
    /// The totals for each combination of opening and pairing, keyed by a hash of both.
    totals_by_opening: BTreeMap<u64, OpeningTotals>,
}

/// One game of a colour-swapped pair, kept until the other game is added.
#[derive(Clone, Copy)]
struct UnpairedGame {
    half_points: u8,
    fingerprint: u64,
    /// A hash of the game's moves, for checking whether both games of the pair were identical. It
    /// is `None` for a forfeit.
    moves_hash: Option<u64>,
}

/// How a run's openings relate to the set of all possible openings. This decides how much
/// statistical weight a replayed opening has.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum OpeningCoverage {
    /// The run has so many openings that no two bots play an opening twice, so replays need no
    /// tracking.
    NeverReplayed,
    /// The run cycles through every possible opening of its chosen length, which is at least the
    /// default length. No opening is left unplayed, so only exact repeats of games lose statistical
    /// weight.
    Complete,
    /// The run's openings are only a sample of all possible openings, and may be replayed.
    Sample,
}

impl OpeningCoverage {
    /// Classifies the openings of a run that takes them in order and ends with round `last_round`.
    pub fn from_settings(settings: &Settings, last_round: u64) -> OpeningCoverage {
        let size = settings.conditions.size;
        match settings.openings {
            OpeningSource::Seeded { plies }
                if last_round <= distinct_random_opening_count(size, plies) =>
            {
                OpeningCoverage::NeverReplayed
            }
            OpeningSource::Seeded { plies } if plies >= default_opening_plies(size) => {
                OpeningCoverage::Complete
            }
            OpeningSource::Seeded { .. }
            | OpeningSource::Balanced { .. }
            | OpeningSource::File { .. } => OpeningCoverage::Sample,
        }
    }
}

impl PairingTallies {
    /// Creates empty totals. The pairings in `planned` are listed even before they have played.
    pub fn new(
        planned: impl IntoIterator<Item = Pairing>,
        opening_supply: OpeningCoverage,
    ) -> PairingTallies {
        PairingTallies {
            tallies: planned.into_iter().map(|bots| (bots, PairingTally::default())).collect(),
            half_pairs: HashMap::new(),
            opening_supply,
            seen_hashes: BTreeSet::new(),
            repeated_hash_counts: BTreeMap::new(),
            totals_by_opening: BTreeMap::new(),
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

    /// Returns the games and points between every two bots, as the input for computing Elo ratings.
    pub fn totals_for_elo_fit(&self) -> Vec<PairingTotals> {
        let totals = |(bots, pairing): (Pairing, &PairingTally)| PairingTotals {
            bots: bots.map(|bot| bot.0),
            games: pairing.performance.results.games() as f64,
            points: pairing.performance.results.points(),
            pairs: pairing.game_pair_counts(),
        };
        self.iter().map(totals).collect()
    }

    /// Returns a copy of the totals for building a report. The copy leaves out the large tables
    /// that match up pairs of games and detect repeated games, so no more games may be added to it.
    pub fn copy_for_report(&self) -> PairingTallies {
        PairingTallies {
            tallies: self.tallies.clone(),
            ..PairingTallies::new([], self.opening_supply)
        }
    }

    /// Converts `record` to the `GameResult` that `add` takes. This is a faster version of
    /// `GameRecord::result`, most of whose time goes into the hashes that detect repeated games and
    /// openings. Only the hashes that this run needs are computed.
    pub fn game_result_from_record(&self, record: &GameRecord) -> GameResult {
        let (fingerprint, opening) = match self.opening_supply {
            OpeningCoverage::Sample => return record.result(),
            OpeningCoverage::NeverReplayed
                if self
                    .get(&record.fixture.pairing())
                    .is_some_and(|met| met.has_differing_pair) =>
            {
                (0, 0)
            }
            OpeningCoverage::NeverReplayed => (record.fingerprint(), 0),
            // An opening that is generated from the run's seed has the same moves each time it is
            // used, so a hash of the moves identifies it.
            OpeningCoverage::Complete => {
                let moves = record.game.moves().get(..record.opening_plies);
                (record.fingerprint(), BuildHasherDefault::<DefaultHasher>::new().hash_one(moves))
            }
        };
        record.result_with_precomputed_hashes(
            fingerprint,
            EarlyGameHashes { opening, first_half: fingerprint },
        )
    }

    /// Adds one game. If it completes a colour-swapped pair, returns the half-points (0 to 4) that
    /// the first-listed bot scored in the pair.
    pub fn add_game(&mut self, game: &GameResult) -> Option<u8> {
        let fixture = &game.fixture;
        let half_points = game.outcome.half_points(fixture.color_of_lower_id_bot());
        let half = half_points.map(|half_points| self.update_pairing_tally(game, half_points));
        let Some(twin) = self.half_pairs.remove(&fixture.game_pair_key()) else {
            self.half_pairs.insert(fixture.game_pair_key(), half);
            return None;
        };
        let halves = [half?, twin?];
        let half_points = halves[0].half_points + halves[1].half_points;
        let repeats = (self.opening_supply == OpeningCoverage::Complete).then(|| {
            let key = halves[0].fingerprint.wrapping_add(halves[1].fingerprint);
            if self.seen_hashes.insert(key) { 0 } else { self.record_repeated_game_hash(key) }
        });
        let pairing = self.tallies.get_mut(&fixture.pairing())?;
        pairing.performance.pairs.add_pair(half_points);
        pairing.has_differing_pair |=
            halves[0].moves_hash.is_none() || halves[0].moves_hash != halves[1].moves_hash;
        let opening = mix_bot_ids_into_hash(game.early_game_hashes.opening, fixture.pairing());
        if self.opening_supply != OpeningCoverage::NeverReplayed
            && let Some(earlier) =
                self.totals_by_opening.entry(opening).or_default().record_game_pair(half_points)
        {
            let replays = pairing.repeated_openings.get_or_insert_default();
            replays.record_replayed_opening(earlier, half_points);
            repeats.into_iter().for_each(|repeats| replays.record_identical_game_pair(repeats));
        }
        Some(half_points)
    }

    /// Adds one game to its pairing's totals, and notes whether the game, or its first half,
    /// repeats an earlier game. Returns what must be kept until the other game of the pair is
    /// added.
    fn update_pairing_tally(&mut self, game: &GameResult, half_points: u8) -> UnpairedGame {
        let seats = [game.fixture.bots.black, game.fixture.bots.white];
        let first_half =
            mix_bot_ids_into_hash(game.early_game_hashes.first_half, seats) & !WHOLE_GAME_HASH_MASK;
        let fingerprint = first_half | game.fingerprint & WHOLE_GAME_HASH_MASK;
        let began_alike = self.opening_supply == OpeningCoverage::Sample
            && self
                .seen_hashes
                .range(first_half..=first_half | WHOLE_GAME_HASH_MASK)
                .next()
                .is_some();
        let agreements = began_alike.then(|| self.record_repeated_game_hash(first_half));
        let is_new = self.opening_supply == OpeningCoverage::NeverReplayed
            || self.seen_hashes.insert(fingerprint);

        let pairing = self.tallies.entry(game.fixture.pairing()).or_default();
        pairing.performance.add_game(half_points, game.ending);
        pairing.distinct_games += u64::from(is_new);
        if let Some(agreements) = agreements {
            pairing
                .repeated_openings
                .get_or_insert_default()
                .record_repeated_first_half(agreements);
        }
        let moves_hash = (!game.ending.is_forfeit()).then_some(game.fingerprint);
        UnpairedGame { half_points, fingerprint, moves_hash }
    }

    /// Counts another occurrence of a hash that has been seen before, and returns the number of its
    /// earlier occurrences.
    fn record_repeated_game_hash(&mut self, key: u64) -> u32 {
        let times = self.repeated_hash_counts.entry(key).or_insert(1);
        *times += 1;
        *times - 1
    }
}

/// Mixes two bots' numbers into a game's hash, so that the same moves hash differently for other
/// bots or with the colours swapped.
fn mix_bot_ids_into_hash(fingerprint: u64, [one, other]: Pairing) -> u64 {
    fingerprint.wrapping_mul((one.0 as u64) << 32 | (other.0 as u64) << 1 | 1)
}
