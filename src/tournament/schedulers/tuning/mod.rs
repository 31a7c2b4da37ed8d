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
    let tuner = Tuner {
        spsa,
        // The openings are drawn from the seed itself.
        dice: Dice::new(!manifest.settings.seed),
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
        let probes = (pairs / FEWEST_STAGES / PAIRS_IN_A_PROBE).clamp(1, MOST_PROBES_IN_A_STAGE);
        let end = pairs.min(pairs_played + probes * PAIRS_IN_A_PROBE);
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
        // A forfeit counts, since values can make a bot slow or broken, but not if the machine caused it.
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
        fixture.bots.map(|bot| match bot {
            Tuning::PLUS => Some(trial?.plus.clone()),
            Tuning::MINUS => Some(trial?.minus.clone()),
            Tuning::TUNED => Some(self.named(self.progress.values.clone())),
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
