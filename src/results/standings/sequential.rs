//! Feeds a sequential test whole pairs in the order of their rounds, whatever order they end in.

use std::collections::{BTreeMap, BTreeSet};

use crate::stats::pairs::Pairs;
use crate::stats::sprt::{Hypothesis, Sprt};

/// Repeats among the first few pairs can be chance.
const PAIRS_BEFORE_GIVING_UP: u64 = 20;
const MOST_TRACE_POINTS: usize = 256;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    Accepted(Hypothesis),
    /// Most pairs repeat earlier ones, so more rounds would teach nothing.
    MostlyRepeats,
}

pub struct Sequential {
    pub sprt: Sprt,
    pub rounds: u64,
    pub llr: f64,
    pub verdict: Option<Verdict>,
    /// The LLR after evenly spaced rounds.
    pub trace: Vec<(u64, f64)>,
    trace_spacing: u64,
    /// A repeat is no evidence, so it is left out.
    pub distinct: Pairs,
    seen: BTreeSet<u64>,
    early: BTreeMap<u64, (u8, u64)>,
}

impl Sequential {
    pub(super) fn new(sprt: Sprt) -> Sequential {
        let (distinct, seen, early) = Default::default();
        Sequential {
            sprt,
            rounds: 0,
            llr: 0.0,
            verdict: None,
            trace: Vec::new(),
            trace_spacing: 1,
            distinct,
            seen,
            early,
        }
    }

    pub(super) fn add(&mut self, round: u64, half_points: u8, fingerprint: u64) {
        self.early.insert(round, (half_points, fingerprint));
        while self.verdict.is_none()
            && let Some((half_points, fingerprint)) = self.early.remove(&(self.rounds + 1))
        {
            self.rounds += 1;
            if self.seen.insert(fingerprint) {
                self.distinct.count(half_points, true);
                self.llr = self.sprt.llr(&self.distinct.counts);
            }
            let is_stuck =
                self.rounds >= PAIRS_BEFORE_GIVING_UP && 2 * self.distinct.total() < self.rounds;
            self.verdict = self
                .sprt
                .accepted(self.llr)
                .map(Verdict::Accepted)
                .or(is_stuck.then_some(Verdict::MostlyRepeats));
            self.extend_trace();
        }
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
