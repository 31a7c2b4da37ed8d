//! Plans a tuning: stages of probes around the estimate, then the tuned values against the start.

mod spsa;

use std::collections::HashMap;
use std::sync::Arc;

use anyhow::Result;

use super::stages::{Pair, Planner, Stages};
use super::{Findings, Outlook, Scheduler, Values};
use crate::base::error::refuse;
use crate::base::seed::Dice;
use crate::game::record::GameResult;
use crate::game::{BotId, Fixture};
use crate::othello::ByColor;
use crate::results::kinds::{Parameter, Tuning};
use crate::results::store::Manifest;
use spsa::{Probe, Spsa};

/// New values need new processes, so each probe plays several pairs.
const PAIRS_IN_A_PROBE: u64 = 4;
/// A stage's probes are played at once. Longer stages keep more cores busy, and learn later.
const MOST_PROBES_IN_A_STAGE: u64 = 16;
const FEWEST_STAGES: u64 = 200;
const MOST_POINTS: u64 = 2000;

/// Where a tuning has got to.
#[derive(Clone)]
pub struct Progress {
    pub parameters: Vec<Parameter>,
    /// The estimate after so many pairs, from the start to the latest.
    pub path: Vec<(u64, Vec<f64>)>,
    /// The latest estimate, as the bot is given it.
    pub values: Vec<f64>,
    pub pairs_played: u64,
    pub pairs: u64,
}

struct Tuner {
    spsa: Spsa,
    dice: Dice,
    seed: u64,
    /// The estimate that each stage began with, from which its probes can be drawn again.
    history: Vec<Vec<f64>>,
    progress: Progress,
    openings: u64,
    match_length: u64,
    is_match_planned: bool,
    /// The probes of the stage in play.
    trials: Vec<Trial>,
    trial_of_round: HashMap<u64, usize>,
}

struct Trial {
    probe: Probe,
    plus: Values,
    minus: Values,
    lead: i64,
}

pub fn scheduler(tuning: &Tuning, manifest: &Manifest) -> Result<Box<dyn Scheduler>> {
    if manifest.bots.len() != Tuning::SIDES.len() {
        refuse!("run.json is damaged: a tuning has four bots. Put back an earlier copy.");
    }
    let pairs = manifest.settings.rounds.unwrap_or(1);
    let spsa = Spsa::new(&tuning.parameters, pairs);
    let progress = Progress {
        parameters: tuning.parameters.clone(),
        path: vec![(0, spsa.estimate.clone())],
        values: spsa.estimate.clone(),
        pairs_played: 0,
        pairs,
    };
    // The openings are drawn from the run's seed itself.
    let seed = !manifest.settings.seed;
    let tuner = Tuner {
        spsa,
        dice: Dice::new(seed),
        seed,
        history: Vec::new(),
        progress,
        openings: tuning.openings,
        match_length: tuning.match_length(pairs),
        is_match_planned: false,
        trials: Vec::new(),
        trial_of_round: HashMap::new(),
    };
    Ok(Box::new(Stages::new(tuner, 1)))
}

impl Tuner {
    fn named(&self, values: impl IntoIterator<Item = f64>) -> Values {
        let names = self.progress.parameters.iter().map(|parameter| parameter.name.clone());
        Arc::new(names.zip(values.into_iter().map(|value| value.to_string())).collect())
    }

    fn starting_values(&self) -> Values {
        self.named(self.progress.parameters.iter().map(|parameter| parameter.start))
    }

    /// How many openings the tuning uses. The match has those that follow.
    fn tuning_openings(&self) -> u64 {
        self.progress.pairs.min(self.openings - self.match_length)
    }

    fn pairs_in_a_stage(&self) -> u64 {
        let probes = self.progress.pairs / FEWEST_STAGES / PAIRS_IN_A_PROBE;
        probes.clamp(1, MOST_PROBES_IN_A_STAGE) * PAIRS_IN_A_PROBE
    }

    /// The probe of a round in an earlier stage, for a game that is played again.
    fn past_probe(&self, round: u64) -> Option<Probe> {
        let laps = (round - 1) / self.openings;
        let pair = laps * self.tuning_openings() + (round - 1) % self.openings;
        let mut spsa = Spsa::new(&self.progress.parameters, self.progress.pairs);
        let mut dice = Dice::new(self.seed);
        let mut probe = None;
        for index in (0..=pair).step_by(PAIRS_IN_A_PROBE as usize) {
            spsa.estimate.clone_from(self.history.get((index / self.pairs_in_a_stage()) as usize)?);
            probe = Some(spsa.probe(index + 1, &mut dice));
        }
        probe
    }

    fn end_stage(&mut self) {
        let progress = &mut self.progress;
        for trial in self.trials.drain(..) {
            self.spsa.learn(&trial.probe, trial.lead);
        }
        progress.pairs_played += self.trial_of_round.drain().count() as u64;
        progress.values = self.spsa.result();
        // The latest point gives way to the next until it is far enough from the one before.
        if let [.., (before, _), (latest, _)] = progress.path[..]
            && latest - before < progress.pairs / MOST_POINTS
        {
            progress.path.pop();
        }
        progress.path.push((progress.pairs_played, self.spsa.estimate.clone()));
    }

    fn plan_probes(&mut self) -> Vec<Pair> {
        let Progress { pairs, pairs_played, .. } = self.progress;
        let end = pairs.min(pairs_played + self.pairs_in_a_stage());
        self.history.push(self.spsa.estimate.clone());
        let mut stage = Vec::new();
        for index in pairs_played..end {
            if index % PAIRS_IN_A_PROBE == 0 {
                let probe = self.spsa.probe(index + 1, &mut self.dice);
                let [plus, minus] =
                    [&probe.plus, &probe.minus].map(|side| self.named(side.clone()));
                self.trials.push(Trial { probe, plus, minus, lead: 0 });
            }
            // Where the openings come round again, the rounds skip those kept for the match.
            let round =
                index / self.tuning_openings() * self.openings + index % self.tuning_openings() + 1;
            self.trial_of_round.insert(round, self.trials.len() - 1);
            stage.push(Pair { round, bots: [Tuning::PLUS, Tuning::MINUS] });
        }
        stage
    }

    fn trial_of(&self, fixture: &Fixture) -> Option<usize> {
        self.trial_of_round.get(&fixture.round).copied()
    }
}

impl Planner for Tuner {
    fn learn(&mut self, result: &GameResult) -> Result<()> {
        // A forfeit counts, since values can make a bot slow or broken, unless it is stored as starved.
        if let Some(trial) = self.trial_of(&result.fixture).filter(|_| !result.is_starved)
            && let Some(winner) = result.outcome.winner()
        {
            self.trials[trial].lead +=
                if result.fixture.bots[winner] == Tuning::PLUS { 1 } else { -1 };
        }
        Ok(())
    }

    fn plan(&mut self) -> Result<Vec<Pair>> {
        if !self.trials.is_empty() {
            self.end_stage();
        }
        if self.progress.pairs_played < self.progress.pairs {
            return Ok(self.plan_probes());
        }
        if std::mem::replace(&mut self.is_match_planned, true) {
            return Ok(Vec::new());
        }
        let rounds = (self.tuning_openings() + 1..).take(self.match_length as usize);
        Ok(rounds.map(|round| Pair { round, bots: [Tuning::TUNED, Tuning::START] }).collect())
    }
}

impl Outlook for Tuner {
    fn planned_games(&self) -> Option<u64> {
        Some(2 * (self.progress.pairs + self.match_length))
    }

    fn values(&self, fixture: &Fixture) -> ByColor<Option<Values>> {
        let trial = self.trial_of(fixture).map(|trial| &self.trials[trial]);
        fixture.bots.map(|bot| match (bot, trial) {
            (Tuning::PLUS, Some(trial)) => Some(trial.plus.clone()),
            (Tuning::MINUS, Some(trial)) => Some(trial.minus.clone()),
            (Tuning::PLUS, None) => Some(self.named(self.past_probe(fixture.round)?.plus)),
            (Tuning::MINUS, None) => Some(self.named(self.past_probe(fixture.round)?.minus)),
            (Tuning::TUNED, _) => Some(self.named(self.progress.values.clone())),
            _ => Some(self.starting_values()),
        })
    }

    fn trial_values(&self, _: BotId) -> Option<Values> {
        Some(self.starting_values())
    }

    fn findings(&self) -> Findings {
        Findings::Tuning(self.progress.clone())
    }
}
