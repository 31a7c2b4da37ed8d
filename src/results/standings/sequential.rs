//! Feeds a sequential test whole pairs in the order of their rounds, whatever order they end in.

use std::collections::BTreeMap;

use super::pairings::{OpeningSupply, PairingTally, Pairings};
use crate::game::BotId;
use crate::game::record::GameResult;
use crate::stats::NotConverged;
use crate::stats::sprt::{Hypothesis, Sprt};

const MOST_TRACE_POINTS: usize = 256;
pub const NEW: BotId = BotId(0);
pub const BASELINE: BotId = BotId(1);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    Accepted(Hypothesis),
    /// More rounds would only replay openings that have told all they can.
    OpeningsUsedUp,
    /// H1's bound was reached, with a forfeit by the baseline in more than a tenth of the pairs.
    RestsOnForfeits,
}

pub struct Sequential {
    pub sprt: Sprt,
    pub rounds: u64,
    pub llr: f64,
    pub verdict: Option<Verdict>,
    /// The LLR after evenly spaced rounds.
    pub trace: Vec<(u64, f64)>,
    trace_spacing: u64,
    /// Counted pairs that hold a forfeit by the baseline.
    pub forfeited_pairs: u64,
    /// A limit on forfeits that the user has set replaces the rule on the baseline's.
    max_forfeits: Option<u64>,
    /// By bot, in the rounds so far. Merged shards hold later games too, which decide nothing.
    forfeits: [u64; 2],
    counted: Pairings,
    /// By round.
    early: BTreeMap<u64, Vec<GameResult>>,
}

impl Sequential {
    pub(super) fn new(sprt: Sprt, max_forfeits: Option<u64>, list: OpeningSupply) -> Sequential {
        Sequential {
            sprt,
            rounds: 0,
            llr: 0.0,
            verdict: None,
            trace: Vec::new(),
            trace_spacing: 1,
            forfeited_pairs: 0,
            max_forfeits,
            forfeits: [0; 2],
            counted: Pairings::new([], list),
            early: BTreeMap::new(),
        }
    }

    pub(super) fn copy_of_figures(&self) -> Sequential {
        let counted = self.counted.copy_of_figures();
        Sequential { trace: self.trace.clone(), counted, early: BTreeMap::new(), ..*self }
    }

    /// The rounds that the LLR rests on.
    pub fn counted(&self) -> PairingTally {
        self.counted.get(&[NEW, BASELINE]).cloned().unwrap_or_default()
    }

    pub(super) fn add(&mut self, game: GameResult) -> Result<(), NotConverged> {
        if self.verdict.is_none() {
            self.early.entry(game.fixture.round).or_default().push(game);
        }
        while self.verdict.is_none()
            && let Some(next) = self.early.first_entry()
            && *next.key() == self.rounds + 1
            && next.get().len() == 2
        {
            let pair = next.remove();
            self.count(&pair)?;
        }
        Ok(())
    }

    fn count(&mut self, pair: &[GameResult]) -> Result<(), NotConverged> {
        for bot in pair.iter().filter_map(GameResult::forfeiter) {
            self.forfeits[bot.0] += 1;
        }
        if self.max_forfeits.is_some_and(|limit| self.forfeits.iter().any(|&count| count > limit)) {
            return Ok(());
        }
        self.rounds += 1;
        let is_counted = pair.iter().filter_map(|game| self.counted.add(game)).count() > 0;
        if is_counted {
            self.forfeited_pairs +=
                u64::from(pair.iter().any(|game| game.forfeiter() == Some(BASELINE)));
            let counted = self.counted();
            let pairs = counted.pairs();
            self.llr = self.sprt.evidence(&pairs)?;
            let is_tainted =
                self.max_forfeits.is_none() && 10 * self.forfeited_pairs > pairs.total();
            self.verdict = match self.sprt.accepted(self.llr) {
                Some(Hypothesis::H1) if is_tainted => Some(Verdict::RestsOnForfeits),
                Some(hypothesis) => Some(Verdict::Accepted(hypothesis)),
                None => counted.has_used_up_its_openings().then_some(Verdict::OpeningsUsedUp),
            };
        }
        self.extend_trace();
        Ok(())
    }

    fn extend_trace(&mut self) {
        if self.rounds.is_multiple_of(self.trace_spacing) {
            self.trace.push((self.rounds, self.llr));
        }
        if self.trace.len() > MOST_TRACE_POINTS {
            self.trace_spacing *= 2;
            self.trace.retain(|(round, _)| round.is_multiple_of(self.trace_spacing));
        }
    }
}
