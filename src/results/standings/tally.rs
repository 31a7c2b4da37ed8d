//! The running totals of a run.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use roaring::RoaringTreemap;

use super::samples::Samples;
use super::sequential::Sequential;
use super::timeline::Timeline;
use crate::game::record::{Effort, Ending, Record};
use crate::game::{BotId, Pairing};
use crate::othello::{ByColor, Color};
use crate::results::store::Manifest;
use crate::stats::pairs::Pairs;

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
    pub done: RoaringTreemap,
    pub last_round_played: u64,
    pub bots: Vec<BotTally>,
    /// Those that have met, or that a round robin will have meet.
    pub pairings: BTreeMap<Pairing, PairingTally>,
    /// From Black's side.
    pub by_color: Results,
    pub timeline: Timeline,
    pub sequential: Option<Sequential>,
    pub samples: Samples,
    max_forfeits: Option<u64>,
    /// The first bot to have forfeited more games than that.
    pub over_forfeit_limit: Option<BotId>,
    /// Fingerprints of games and of pairs. A tree grows evenly, where a hash table would double.
    seen: BTreeSet<u64>,
    /// The points and fingerprint of each game whose twin has not come yet.
    half_pairs: HashMap<(u64, Pairing), (u8, u64)>,
}

impl Tally {
    pub fn new(manifest: &Manifest) -> Tally {
        let settings = &manifest.settings;
        let bots = manifest.bots.len();
        let pairings = settings.kind.round_robin().map(|kind| kind.pairings(bots));
        let unplayed = |pairing| (pairing, PairingTally::default());
        Tally {
            done: RoaringTreemap::new(),
            last_round_played: 0,
            bots: vec![BotTally::default(); bots],
            pairings: pairings.into_iter().flatten().map(unplayed).collect(),
            by_color: Results::default(),
            timeline: Timeline::new(bots),
            sequential: settings.deciding_sprt().map(Sequential::new),
            samples: Samples::default(),
            max_forfeits: settings.max_forfeits,
            over_forfeit_limit: None,
            seen: BTreeSet::new(),
            half_pairs: HashMap::new(),
        }
    }

    pub fn verdict(&self) -> Option<super::Verdict> {
        self.sequential.as_ref()?.verdict
    }

    /// Whether the results end the run, whatever games are left.
    pub fn ends_the_run(&self) -> bool {
        self.verdict().is_some() || self.over_forfeit_limit.is_some()
    }

    /// Fails only if a figure cannot be worked out.
    pub fn add(&mut self, record: Record) -> anyhow::Result<()> {
        let fixture = record.fixture;
        self.done.insert(fixture.number);
        self.last_round_played = self.last_round_played.max(fixture.round);
        for color in Color::BOTH {
            self.bots[fixture.bots[color]].add(&record, color);
        }
        if let (Some(bot), Some(limit)) = (record.forfeiter(), self.max_forfeits)
            && self.bots[bot].forfeit_count() > limit
        {
            self.over_forfeit_limit.get_or_insert(bot);
        }
        if let Some(half_points) = record.outcome.half_points(Color::Black) {
            self.by_color.0[usize::from(half_points)] += 1;
        }
        if let Some(half_points) = record.outcome.half_points(fixture.first_bots_color()) {
            self.add_to_pairing(&record, half_points)?;
        }
        self.samples.offer(record);
        Ok(())
    }

    fn add_to_pairing(&mut self, record: &Record, half_points: u8) -> anyhow::Result<()> {
        let fixture = &record.fixture;
        // The same moves between other bots, or with the seats changed, are another game.
        let seats = fixture.bots.black.0 * self.bots.len() + fixture.bots.white.0;
        let fingerprint = record.fingerprint().wrapping_mul(2 * seats as u64 + 1);
        let pairing = self.pairings.entry(fixture.pairing()).or_default();
        pairing.showing.add(half_points, record.ending);
        pairing.distinct_games += u64::from(self.seen.insert(fingerprint));

        let Some((twin_points, twin_fingerprint)) = self.half_pairs.remove(&fixture.pair()) else {
            self.half_pairs.insert(fixture.pair(), (half_points, fingerprint));
            return Ok(());
        };
        let half_points = half_points + twin_points;
        let fingerprint = fingerprint.wrapping_add(twin_fingerprint);
        let is_new = self.seen.insert(fingerprint);
        pairing.showing.pairs.count(half_points, is_new);
        for (bot, half_points) in fixture.pairing().into_iter().zip([half_points, 4 - half_points])
        {
            self.bots[bot].showing.pairs.count(half_points, is_new);
            self.timeline.pairs_of(bot, fixture.round).count(half_points, is_new);
        }
        if let Some(sequential) = &mut self.sequential {
            sequential.add(fixture.round, half_points, fingerprint);
        }
        Ok(())
    }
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
            if record.fixture.number < forfeits.first_game {
                (forfeits.first_game, forfeits.first_cause) =
                    (record.fixture.number, record.detail.clone());
            }
        }
    }
}
