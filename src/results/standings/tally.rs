//! The running totals of a run.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use roaring::RoaringTreemap;

use super::sequential::Sequential;
use super::timeline::Timeline;
use crate::game::record::{Effort, Ending, Record};
use crate::othello::{ByColor, Color};
use crate::results::schedule::{Fixture, Schedule};
use crate::results::settings::Settings;
use crate::stats::pairs::Pairs;

/// How many games are kept whole, for the report.
pub const MOST_SAMPLES: usize = 1000;

/// Losses, draws and wins: indexed by half-points.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Results(pub [u64; 3]);

impl Results {
    pub fn games(self) -> u64 {
        self.0.iter().sum()
    }

    pub fn points(self) -> f64 {
        self.0[2] as f64 + self.0[1] as f64 / 2.0
    }

    pub fn score(self) -> Option<f64> {
        (self.games() > 0).then(|| self.points() / self.games() as f64)
    }
}

/// How one bot fared, against one opponent or all.
#[derive(Clone, Copy, Debug, Default)]
pub struct Showing {
    pub results: Results,
    pub pairs: Pairs,
    pub forfeits: u64,
    pub forfeit_wins: u64,
}

impl Showing {
    fn add(&mut self, half_points: u8, ending: Ending) {
        self.results.0[usize::from(half_points)] += 1;
        self.forfeits += u64::from(ending.is_forfeit() && half_points == 0);
        self.forfeit_wins += u64::from(ending.is_forfeit() && half_points == 2);
    }

    /// The same games from the opponent's side.
    pub fn reversed(mut self) -> Showing {
        self.results.0.reverse();
        Showing {
            pairs: self.pairs.reversed(),
            forfeits: self.forfeit_wins,
            forfeit_wins: self.forfeits,
            ..self
        }
    }
}

#[derive(Clone, Debug, Default)]
pub struct BotTally {
    pub showing: Showing,
    pub by_color: ByColor<Results>,
    pub effort: Effort,
    /// How many finished games ended with each lead in discs.
    pub margins: BTreeMap<i8, u64>,
    pub forfeits: BTreeMap<Ending, Forfeits>,
}

#[derive(Clone, Debug)]
pub struct Forfeits {
    pub count: u64,
    pub first_game: u64,
    pub first_cause: String,
}

/// From the side of the earlier-listed bot.
#[derive(Clone, Copy, Debug, Default)]
pub struct PairingTally {
    pub showing: Showing,
    pub distinct_games: u64,
}

pub struct Tally {
    pub schedule: Schedule,
    pub done: RoaringTreemap,
    pub last_round_played: u64,
    pub bots: Vec<BotTally>,
    pub pairings: Vec<PairingTally>,
    /// From Black's side.
    pub by_color: Results,
    pub timeline: Timeline,
    pub sequential: Option<Sequential>,
    /// The lowest-numbered games, forfeits first.
    pub samples: BTreeMap<(bool, u64), Record>,
    /// Fingerprints of games and of pairs. A tree grows evenly, where a hash table would double.
    seen: BTreeSet<u64>,
    /// The points and fingerprint of each game whose twin has not come yet.
    half_pairs: HashMap<u64, (u8, u64)>,
}

impl Tally {
    pub fn new(bots: usize, settings: &Settings) -> Tally {
        let schedule = Schedule::new(bots, settings);
        Tally {
            done: RoaringTreemap::new(),
            last_round_played: 0,
            bots: vec![BotTally::default(); bots],
            pairings: vec![PairingTally::default(); schedule.pairings().len()],
            by_color: Results::default(),
            timeline: Timeline::new(bots),
            sequential: settings.sprt.map(Sequential::new),
            samples: BTreeMap::new(),
            seen: BTreeSet::new(),
            half_pairs: HashMap::new(),
            schedule,
        }
    }

    pub fn verdict(&self) -> Option<super::Verdict> {
        self.sequential.as_ref()?.verdict
    }

    /// Whether nothing is left to play.
    pub fn is_complete(&self) -> bool {
        self.verdict().is_some() || self.done.len() >= self.schedule.games()
    }

    pub fn has_sample(&self, record: &Record) -> bool {
        self.samples.contains_key(&sample_key(record))
    }

    pub fn add(&mut self, record: Record) {
        let fixture = self.schedule.fixture(record.number);
        self.done.insert(record.number);
        self.last_round_played = self.last_round_played.max(fixture.round);
        for color in Color::BOTH {
            self.bots[fixture.bots[color]].add(&record, color);
        }
        if let Some(half_points) = record.outcome.half_points(Color::Black) {
            self.by_color.0[usize::from(half_points)] += 1;
        }
        if let Some(half_points) = record.outcome.half_points(fixture.first_bots_color()) {
            self.add_to_pairing(&fixture, &record, half_points);
        }
        let key = sample_key(&record);
        if self.samples.len() < MOST_SAMPLES
            || self.samples.last_key_value().is_some_and(|(last, _)| key < *last)
        {
            self.samples.insert(key, record);
            if self.samples.len() > MOST_SAMPLES {
                self.samples.pop_last();
            }
        }
    }

    fn add_to_pairing(&mut self, fixture: &Fixture, record: &Record, half_points: u8) {
        // The same moves between other bots, or with the seats changed, are another game.
        let seats = 2 * fixture.pairing as u64 + fixture.number % 2 + 1;
        let fingerprint = record.fingerprint().wrapping_mul(2 * seats + 1);
        let pairing = &mut self.pairings[fixture.pairing];
        pairing.showing.add(half_points, record.ending);
        pairing.distinct_games += u64::from(self.seen.insert(fingerprint));

        let Some((twin_points, twin_fingerprint)) = self.half_pairs.remove(&fixture.pair()) else {
            self.half_pairs.insert(fixture.pair(), (half_points, fingerprint));
            return;
        };
        let (half_points, fingerprint) =
            (half_points + twin_points, fingerprint.wrapping_add(twin_fingerprint));
        let is_new = self.seen.insert(fingerprint);
        pairing.showing.pairs.count(half_points, is_new);
        for (bot, half_points) in self.schedule.pairings()[fixture.pairing]
            .into_iter()
            .zip([half_points, 4 - half_points])
        {
            self.bots[bot].showing.pairs.count(half_points, is_new);
            self.timeline.pairs_of(bot, fixture.round).count(half_points, is_new);
        }
        if let Some(sequential) = &mut self.sequential {
            sequential.add(fixture.round, half_points, fingerprint);
        }
    }
}

fn sample_key(record: &Record) -> (bool, u64) {
    (!record.ending.is_forfeit(), record.number)
}

impl BotTally {
    pub fn forfeit_count(&self) -> u64 {
        self.forfeits.values().map(|forfeits| forfeits.count).sum()
    }

    fn add(&mut self, record: &Record, color: Color) {
        self.effort.add(record.effort[color]);
        if let Some(half_points) = record.outcome.half_points(color) {
            self.showing.add(half_points, record.ending);
            self.by_color[color].0[usize::from(half_points)] += 1;
        }
        if record.ending == Ending::Finished {
            let discs = record.game.position().counts();
            *self.margins.entry(discs[color] as i8 - discs[!color] as i8).or_default() += 1;
        }
        // A game that neither bot could start counts for neither.
        if record.ending.is_forfeit() && record.outcome.winner() == Some(!color) {
            let forfeits = self.forfeits.entry(record.ending).or_insert(Forfeits {
                count: 0,
                first_game: u64::MAX,
                first_cause: String::new(),
            });
            forfeits.count += 1;
            if record.number < forfeits.first_game {
                (forfeits.first_game, forfeits.first_cause) =
                    (record.number, record.detail.clone());
            }
        }
    }
}
