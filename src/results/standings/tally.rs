//! Keeps the running totals of a run, for each bot and each pairing.

use std::collections::BTreeMap;

use super::pairings::{OpeningCoverage, PairingTallies};
use super::performance::{BotPerformance, OutcomeCounts};
use super::samples::SampledGames;
use super::sequential::{SequentialTest, SequentialTestVerdict};
use super::timeline::ResultsTimeline;
use crate::base::number_set::SparseBitSet;
use crate::game::BotId;
use crate::game::record::{GameEnding, GameRecord, MoveTimeTotals};
use crate::othello::{ByColor, Color, Size};
use crate::store::Manifest;

/// The running totals of one bot against all its opponents.
#[derive(Clone, Debug, Default)]
pub struct BotTally {
    pub performance: BotPerformance,
    pub by_color: ByColor<OutcomeCounts>,
    pub move_times: MoveTimeTotals,
    /// For each final lead in discs, the number of games that the bot played to the end with that
    /// lead.
    pub games_by_margin: BTreeMap<i8, u64>,
    pub forfeits: BTreeMap<GameEnding, ForfeitTally>,
    /// The number of the bot's timeouts in which it was ready to run but got little CPU time.
    pub cpu_starved_timeouts: u64,
}

/// The count of one bot's forfeits of one kind, with the number and the cause of the first such
/// game.
#[derive(Clone, Debug)]
pub struct ForfeitTally {
    pub count: u64,
    pub first_game: u64,
    pub first_cause: String,
}

/// The running totals of a run, from which its standings and reports are made.
pub struct RunTally {
    /// The numbers of the games that have been counted.
    pub finished_games: SparseBitSet,
    pub last_round_played: u64,
    pub bots: Vec<BotTally>,
    /// The totals for every two bots that have played each other or are scheduled to.
    pub pairings: PairingTallies,
    /// Black's losses, draws and wins over all games.
    pub black_results: OutcomeCounts,
    pub timeline: ResultsTimeline,
    pub sequential_test: Option<SequentialTest>,
    pub samples: SampledGames,
    /// For each bot, its fixed rating if it is one of the built-in bots that define the rating
    /// scale.
    pub(super) fixed_ratings: Vec<Option<f64>>,
    pub(super) size: Size,
    /// For each bot, the most games that it may forfeit, or `None` if it has no limit.
    max_forfeits: Vec<Option<u64>>,
    /// The first bot that forfeited more games than `--max-forfeits` allows.
    pub bot_over_forfeit_limit: Option<BotId>,
}

impl RunTally {
    pub fn new(manifest: &Manifest) -> RunTally {
        let Manifest { settings, rules, .. } = manifest;
        let bots = manifest.bots.len();
        let pairings = rules.fixtures.iter().flat_map(|list| list.pairings()).copied();
        let list = OpeningCoverage::from_settings(settings, rules.last_round);
        let test = |sprt| SequentialTest::new(sprt, settings.max_forfeits, list);
        let limit_for =
            |bot| settings.max_forfeits.filter(|_| !rules.exempt_from_max_forfeits.contains(&bot));
        RunTally {
            finished_games: SparseBitSet::default(),
            last_round_played: 0,
            bots: vec![BotTally::default(); bots],
            pairings: PairingTallies::new(pairings, list),
            black_results: OutcomeCounts::default(),
            timeline: ResultsTimeline::new(bots),
            sequential_test: rules.sprt.map(test),
            samples: SampledGames::default(),
            fixed_ratings: super::scale::fixed_rating_of_each_bot(manifest),
            size: manifest.settings.conditions.size,
            max_forfeits: BotId::all(bots).map(limit_for).collect(),
            bot_over_forfeit_limit: None,
        }
    }

    /// Returns a copy of the totals from which another thread can make a report. Games must not be
    /// added to the copy.
    pub fn copy_for_report(&self) -> RunTally {
        RunTally {
            finished_games: self.finished_games.clone(),
            bots: self.bots.clone(),
            pairings: self.pairings.copy_for_report(),
            timeline: self.timeline.clone(),
            sequential_test: self.sequential_test.as_ref().map(SequentialTest::copy_for_report),
            samples: self.samples.clone(),
            fixed_ratings: self.fixed_ratings.clone(),
            size: self.size,
            max_forfeits: Vec::new(),
            ..*self
        }
    }

    pub fn sequential_test_verdict(&self) -> Option<SequentialTestVerdict> {
        self.sequential_test.as_ref()?.verdict
    }

    /// Returns whether the run must stop even if games are left, because the sequential test has a
    /// verdict or a bot is over the forfeit limit.
    pub fn should_stop_run(&self) -> bool {
        self.sequential_test_verdict().is_some() || self.bot_over_forfeit_limit.is_some()
    }

    /// Adds a finished game to the totals. Fails only if the sequential test's log-likelihood ratio
    /// cannot be computed.
    pub fn add_game(&mut self, record: GameRecord) -> anyhow::Result<()> {
        let fixture = record.fixture;
        self.finished_games.insert(fixture.number);
        self.last_round_played = self.last_round_played.max(fixture.round);
        for color in Color::BOTH {
            self.bots[fixture.bots[color]].add_game(&record, color);
        }
        if let Some(bot) = record.forfeiter()
            && self.max_forfeits[bot].is_some_and(|limit| self.bots[bot].forfeit_count() > limit)
        {
            self.bot_over_forfeit_limit.get_or_insert(bot);
        }
        if let Some(half_points) = record.outcome.half_points(Color::Black) {
            self.black_results.0[usize::from(half_points)] += 1;
        }
        let result = self.pairings.game_result_from_record(&record);
        if let Some(half_points) = self.pairings.add_game(&result) {
            let sides = fixture.pairing().into_iter().zip([half_points, 4 - half_points]);
            for (bot, half_points) in sides {
                self.bots[bot].performance.pairs.add_pair(half_points);
                self.timeline.bucket_for_round_mut(bot, fixture.round).add_pair(half_points);
            }
        }
        if let Some(sequential) = &mut self.sequential_test {
            sequential.add_game(result)?;
            // If the sequential test (`--sprt`) has a verdict, no bot had exceeded `--max-forfeits`
            // by the round that decided the test. Forfeits in later rounds must not cancel the
            // verdict, so the record of a bot being over the limit is cleared.
            self.bot_over_forfeit_limit.take_if(|_| sequential.verdict.is_some());
        }
        self.samples.offer_game_to_sample(record);
        Ok(())
    }
}

impl BotTally {
    pub fn forfeit_count(&self) -> u64 {
        self.forfeits.values().map(|forfeits| forfeits.count).sum()
    }

    /// Returns whether the bot should be ranked last for never having made a legal move. A bot
    /// whose opponents all forfeited before its first turn had no chance to move, so the result is
    /// false for such a bot.
    pub fn never_moved(&self) -> bool {
        self.move_times.moves == 0
            && (!self.forfeits.is_empty() || self.performance.results.games() == 0)
    }

    fn add_game(&mut self, record: &GameRecord, color: Color) {
        self.move_times.merge_totals(record.move_times[color]);
        if let Some(half_points) = record.outcome.half_points(color) {
            self.performance.add_game(half_points, record.ending);
            self.by_color[color].0[usize::from(half_points)] += 1;
        }
        if record.ending == GameEnding::Finished {
            let discs = record.game.position().disc_counts();
            *self.games_by_margin.entry(discs[color] as i8 - discs[!color] as i8).or_default() += 1;
        }
        // A game that neither bot could start has no winner, and counts as a forfeit for neither
        // bot.
        if record.ending.is_forfeit() && record.outcome.winner() == Some(!color) {
            let first = || ForfeitTally {
                count: 0,
                first_game: record.fixture.number,
                first_cause: record.detail.clone(),
            };
            let forfeits = self.forfeits.entry(record.ending).or_insert_with(first);
            forfeits.count += 1;
            if record.fixture.number < forfeits.first_game {
                forfeits.first_game = record.fixture.number;
                forfeits.first_cause.clone_from(&record.detail);
            }
            self.cpu_starved_timeouts += u64::from(record.was_cpu_starved);
        }
    }
}
