//! Runs the sequential test (`--sprt`) on a run's games. The test gets complete pairs of games in
//! the order of their rounds, regardless of the order in which the games finish.

use std::collections::BTreeMap;

use super::pairings::{OpeningCoverage, PairingTallies, PairingTally};
use crate::game::BotId;
use crate::game::record::GameResult;
use crate::stats::NotConvergedError;
use crate::stats::sprt::{Hypothesis, Sprt};

/// The most points that are kept for the chart of the log-likelihood ratio.
const MAX_LLR_HISTORY_POINTS: usize = 256;
/// The bot that a sequential test is about, which is listed first.
pub const BOT_UNDER_TEST: BotId = BotId(0);
/// The bot that a sequential test compares the new bot with, which is listed second.
pub const BASELINE_BOT: BotId = BotId(1);

/// The reason why a sequential test stopped.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SequentialTestVerdict {
    /// The log-likelihood ratio reached the bound for this hypothesis.
    Accepted(Hypothesis),
    /// The test is undecided, because more rounds would only replay openings and add no
    /// information.
    OpeningsUsedUp,
    /// The test is undecided. The results favour the new bot enough to pass, but the bot that it is
    /// compared with (the baseline) forfeited a game in more than a tenth of the pairs, so the lead
    /// may come from those forfeits and not from stronger play.
    TooManyBaselineForfeits,
}

/// The state of a sequential probability ratio test between the first two bots of a run.
pub struct SequentialTest {
    pub sprt: Sprt,
    pub rounds: u64,
    /// The log-likelihood ratio after the rounds counted so far.
    pub llr: f64,
    pub verdict: Option<SequentialTestVerdict>,
    /// The history of the test for its chart: evenly spaced round numbers, each with the
    /// log-likelihood ratio after that round.
    pub llr_history: Vec<(u64, f64)>,
    llr_history_spacing: u64,
    /// The number of counted pairs of games in which the baseline bot forfeited a game.
    pub forfeited_pairs: u64,
    /// The value of `--max-forfeits`, the number of forfeits that the user tolerates from each bot.
    /// Without it, a default safeguard applies: the new bot cannot pass if its opponent (the
    /// baseline) forfeited in more than a tenth of the pairs of games.
    max_forfeits: Option<u64>,
    /// The number of forfeits by each of the two bots in the rounds that the test has counted so
    /// far, for checking against `--max-forfeits`. The run's own totals cannot be used, because a
    /// run merged from parts (`--shard`) can also hold games from later rounds.
    forfeits: [u64; 2],
    counted_games: PairingTallies,
    /// Finished games that wait for the other game of their pair or for an earlier round, keyed by
    /// round.
    pending_games: BTreeMap<u64, Vec<GameResult>>,
}

impl SequentialTest {
    pub(super) fn new(
        sprt: Sprt,
        max_forfeits: Option<u64>,
        opening_supply: OpeningCoverage,
    ) -> SequentialTest {
        SequentialTest {
            sprt,
            rounds: 0,
            llr: 0.0,
            verdict: None,
            llr_history: Vec::new(),
            llr_history_spacing: 1,
            forfeited_pairs: 0,
            max_forfeits,
            forfeits: [0; 2],
            counted_games: PairingTallies::new([], opening_supply),
            pending_games: BTreeMap::new(),
        }
    }

    pub(super) fn copy_for_report(&self) -> SequentialTest {
        let counted_games = self.counted_games.copy_for_report();
        SequentialTest {
            llr_history: self.llr_history.clone(),
            counted_games,
            pending_games: BTreeMap::new(),
            ..*self
        }
    }

    /// Returns the totals of the games that the test has counted in its log-likelihood ratio.
    pub fn tally_of_counted_games(&self) -> PairingTally {
        self.counted_games.get(&[BOT_UNDER_TEST, BASELINE_BOT]).cloned().unwrap_or_default()
    }

    pub(super) fn add_game(&mut self, game: GameResult) -> Result<(), NotConvergedError> {
        if self.verdict.is_none() {
            self.pending_games.entry(game.fixture.round).or_default().push(game);
        }
        while self.verdict.is_none()
            && let Some(next) = self.pending_games.first_entry()
            && *next.key() == self.rounds + 1
            && next.get().len() == 2
        {
            let pair = next.remove();
            self.add_game_pair(&pair)?;
        }
        Ok(())
    }

    /// Adds the next round's pair of games to the test, and updates the log-likelihood ratio and
    /// the verdict. The pair is not counted if a bot is over `--max-forfeits`.
    fn add_game_pair(&mut self, pair: &[GameResult]) -> Result<(), NotConvergedError> {
        for bot in pair.iter().filter_map(GameResult::forfeiter) {
            self.forfeits[bot.0] += 1;
        }
        if self.max_forfeits.is_some_and(|limit| self.forfeits.iter().any(|&count| count > limit)) {
            return Ok(());
        }
        self.rounds += 1;
        let is_counted =
            pair.iter().filter_map(|game| self.counted_games.add_game(game)).count() > 0;
        if is_counted {
            self.forfeited_pairs +=
                u64::from(pair.iter().any(|game| game.forfeiter() == Some(BASELINE_BOT)));
            let counted = self.tally_of_counted_games();
            let pairs = counted.game_pair_counts();
            self.llr = self.sprt.llr_adjusted_for_repeated_openings(&pairs)?;
            let is_tainted =
                self.max_forfeits.is_none() && 10 * self.forfeited_pairs > pairs.total();
            self.verdict = match self.sprt.accepted_hypothesis(self.llr) {
                Some(Hypothesis::H1) if is_tainted => {
                    Some(SequentialTestVerdict::TooManyBaselineForfeits)
                }
                Some(hypothesis) => Some(SequentialTestVerdict::Accepted(hypothesis)),
                None => counted
                    .has_used_up_its_openings()
                    .then_some(SequentialTestVerdict::OpeningsUsedUp),
            };
        }
        self.extend_llr_history();
        Ok(())
    }

    fn extend_llr_history(&mut self) {
        if self.rounds.is_multiple_of(self.llr_history_spacing) {
            self.llr_history.push((self.rounds, self.llr));
        }
        if self.llr_history.len() > MAX_LLR_HISTORY_POINTS {
            self.llr_history_spacing *= 2;
            self.llr_history.retain(|(round, _)| round.is_multiple_of(self.llr_history_spacing));
        }
    }
}
