//! Plans a tuning: stages of probes around the estimate, then the tuned values against the start.

use std::collections::HashMap;
use std::sync::Arc;

use anyhow::Result;

use super::parameter::Parameter;
use super::settings::Tuning;
use super::spsa::{Probe, Spsa};
use crate::base::seed::Dice;
use crate::game::Fixture;
use crate::game::record::GameResult;
use crate::runner::{Pair, Planner};
use crate::store::Settings;
use crate::store::rules::Values;

/// New values need new processes, so each probe plays several pairs.
const PAIRS_IN_A_PROBE: u64 = 4;
/// A stage's probes are played at once. Longer stages keep more cores busy, and learn later.
const MOST_PROBES_IN_A_STAGE: u64 = 16;
const FEWEST_STAGES: u64 = 200;
const MOST_POINTS: u64 = 2000;

/// Where a tuning has got to.
#[derive(Clone)]
pub struct TuningProgress {
    pub parameters: Vec<Parameter>,
    /// The estimate after so many pairs, from the start to the latest.
    pub path: Vec<(u64, Vec<f64>)>,
    /// The latest estimate, as the bot is given it.
    pub values: Vec<f64>,
    pub pairs_played: u64,
    pub pairs: u64,
}

pub struct Tuner {
    spsa: Spsa,
    dice: Dice,
    pub progress: TuningProgress,
    openings: u64,
    match_length: u64,
    is_match_planned: bool,
    /// The probes of the stage in play.
    trials: Vec<ProbeResult>,
    trial_of_round: HashMap<u64, usize>,
}

struct ProbeResult {
    probe: Probe,
    /// Of the plus side, then the minus side.
    values: [Option<Values>; 2],
    lead: i64,
}

fn named(parameters: &[Parameter], values: &[f64]) -> Values {
    let names = parameters.iter().map(|parameter| parameter.name.clone());
    Arc::new(names.zip(values.iter().map(f64::to_string)).collect())
}

pub fn starting_values(parameters: &[Parameter]) -> Values {
    named(parameters, &Vec::from_iter(parameters.iter().map(|parameter| parameter.start)))
}

impl Tuner {
    pub fn new(tuning: &Tuning, settings: &Settings) -> Tuner {
        let pairs = settings.rounds.unwrap_or(1);
        let spsa = Spsa::new(&tuning.parameters, pairs);
        let progress = TuningProgress {
            parameters: tuning.parameters.clone(),
            path: vec![(0, spsa.estimate.clone())],
            values: spsa.estimate.clone(),
            pairs_played: 0,
            pairs,
        };
        // The openings are drawn from the run's seed itself.
        let dice = Dice::new(!settings.seed);
        Tuner {
            spsa,
            dice,
            progress,
            openings: tuning.openings,
            match_length: tuning.match_length(pairs),
            is_match_planned: false,
            trials: Vec::new(),
            trial_of_round: HashMap::new(),
        }
    }

    /// How many openings the tuning uses. The match has those that follow.
    fn tuning_openings(&self) -> u64 {
        self.progress.pairs.min(self.openings - self.match_length)
    }

    fn pairs_in_a_stage(&self) -> u64 {
        let probes = self.progress.pairs / FEWEST_STAGES / PAIRS_IN_A_PROBE;
        probes.clamp(1, MOST_PROBES_IN_A_STAGE) * PAIRS_IN_A_PROBE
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
        let TuningProgress { pairs, pairs_played, .. } = self.progress;
        let end = pairs.min(pairs_played + self.pairs_in_a_stage());

        let mut stage = Vec::new();
        for index in pairs_played..end {
            if index % PAIRS_IN_A_PROBE == 0 {
                let probe = self.spsa.probe(index + 1, &mut self.dice);
                let [plus, minus] =
                    [&probe.plus, &probe.minus].map(|side| named(&self.progress.parameters, side));
                self.trials.push(ProbeResult { probe, values: [Some(plus), Some(minus)], lead: 0 });
            }
            // Where the openings come round again, the rounds skip those kept for the match.
            let round =
                index / self.tuning_openings() * self.openings + index % self.tuning_openings() + 1;
            self.trial_of_round.insert(round, self.trials.len() - 1);
            let values = self.trials[self.trials.len() - 1].values.clone();
            stage.push(Pair { round, bots: [Tuning::PLUS, Tuning::MINUS], values });
        }
        stage
    }

    fn trial_of(&self, fixture: &Fixture) -> Option<usize> {
        self.trial_of_round.get(&fixture.round).copied()
    }
}

impl Planner for Tuner {
    fn learn(&mut self, result: &GameResult) {
        // A forfeit counts, since values can make a bot slow or broken, unless it is stored as starved.
        if let Some(trial) = self.trial_of(&result.fixture).filter(|_| !result.is_starved)
            && let Some(winner) = result.outcome.winner()
        {
            self.trials[trial].lead +=
                if result.fixture.bots[winner] == Tuning::PLUS { 1 } else { -1 };
        }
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
        let TuningProgress { parameters, values, .. } = &self.progress;
        let values = [named(parameters, values), starting_values(parameters)].map(Some);
        Ok(rounds
            .map(|round| Pair {
                round,
                bots: [Tuning::TUNED, Tuning::START],
                values: values.clone(),
            })
            .collect())
    }

    fn planned_games(&self) -> Option<u64> {
        Some(2 * (self.progress.pairs + self.match_length))
    }
}
