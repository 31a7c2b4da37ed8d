//! Plans a tuning. First come stages of probes, each of which plays two sets of values near the
//! current estimate against each other. Then the tuned values play the starting values.

use std::collections::HashMap;
use std::sync::Arc;

use anyhow::Result;

use super::parameter::Parameter;
use super::settings::Tuning;
use super::spsa::{Probe, Spsa};
use crate::base::seed::SeededRng;
use crate::game::Fixture;
use crate::game::record::GameResult;
use crate::runner::{Pair, Planner};
use crate::store::Settings;
use crate::store::rules::Values;

/// The number of pairs of games that are played with one probe's values. It is more than one
/// because new values require restarting the bot's processes.
const PAIRS_IN_A_PROBE: u64 = 4;
/// The most probes that are played in parallel before the estimate is updated. More probes keep
/// more cores busy, but delay the update.
const MOST_PROBES_IN_A_STAGE: u64 = 16;
/// Stages are kept short enough that a tuning has at least this many, where its length allows.
const FEWEST_STAGES: u64 = 200;
/// About how many past estimates are kept for `tuning.csv` and the charts, however long the tuning
/// is.
const MOST_POINTS: u64 = 2000;

/// The progress of a tuning: its current values, their history, and how many pairs of games it has
/// played.
#[derive(Clone)]
pub struct TuningProgress {
    pub parameters: Vec<Parameter>,
    /// The history of the tuning, oldest first. Each entry is a number of pairs played and the
    /// estimate of every parameter at that point.
    pub path: Vec<(u64, Vec<f64>)>,
    /// The latest estimate of each parameter, rounded to the value that the bot is given.
    pub values: Vec<f64>,
    pub pairs_played: u64,
    /// The number of pairs of games that the tuning will play, not counting the final match.
    pub pairs: u64,
}

/// The planner of a tuning, which chooses the parameter values for each game and learns from the
/// results.
pub struct Tuner {
    spsa: Spsa,
    rng: SeededRng,
    pub progress: TuningProgress,
    /// The number of different openings that the run has.
    openings: u64,
    /// The number of pairs of games in the final match.
    match_length: u64,
    is_match_planned: bool,
    /// The probes of the current stage, with their results so far.
    stage_probes: Vec<ProbeResult>,
    /// The index in `stage_probes` of the probe that each round of the current stage plays.
    probe_of_round: HashMap<u64, usize>,
}

/// One probe (two sets of parameter values that play each other) and its score so far.
struct ProbeResult {
    probe: Probe,
    /// The parameter values of the `plus` bot, and then those of the `minus` bot.
    values: [Option<Values>; 2],
    /// The wins of the `plus` bot minus its losses.
    lead: i64,
}

/// Returns a map from each parameter's name to its value as text, for filling in a bot's command.
fn named(parameters: &[Parameter], values: &[f64]) -> Values {
    let names = parameters.iter().map(|parameter| parameter.name.clone());
    Arc::new(names.zip(values.iter().map(f64::to_string)).collect())
}

/// Returns a map from each parameter's name to its starting value as text.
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
        // The seed's bits are inverted to get a separate random stream, because the openings are
        // drawn from the seed itself.
        let rng = SeededRng::new(!settings.seed);
        Tuner {
            spsa,
            rng,
            progress,
            openings: tuning.openings,
            match_length: tuning.match_length(pairs),
            is_match_planned: false,
            stage_probes: Vec::new(),
            probe_of_round: HashMap::new(),
        }
    }

    /// Returns how many openings the probes use. The openings after those are reserved for the
    /// final match.
    fn tuning_openings(&self) -> u64 {
        self.progress.pairs.min(self.openings - self.match_length)
    }

    fn pairs_in_a_stage(&self) -> u64 {
        let probes = self.progress.pairs / FEWEST_STAGES / PAIRS_IN_A_PROBE;
        probes.clamp(1, MOST_PROBES_IN_A_STAGE) * PAIRS_IN_A_PROBE
    }

    /// Updates the estimate from the results of the stage that has just ended, and adds it to the
    /// history.
    fn end_stage(&mut self) {
        let progress = &mut self.progress;
        for trial in self.stage_probes.drain(..) {
            self.spsa.learn(&trial.probe, trial.lead);
        }
        progress.pairs_played += self.probe_of_round.drain().count() as u64;
        progress.values = self.spsa.result();
        // To limit the history's length, its last point is replaced until it is far enough from the
        // point before it.
        if let [.., (before, _), (latest, _)] = progress.path[..]
            && latest - before < progress.pairs / MOST_POINTS
        {
            progress.path.pop();
        }
        progress.path.push((progress.pairs_played, self.spsa.estimate.clone()));
    }

    /// Chooses the probes of the next stage, and returns their pairs of games.
    fn plan_probes(&mut self) -> Vec<Pair> {
        let TuningProgress { pairs, pairs_played, .. } = self.progress;
        let end = pairs.min(pairs_played + self.pairs_in_a_stage());

        let mut stage = Vec::new();
        for index in pairs_played..end {
            if index % PAIRS_IN_A_PROBE == 0 {
                let probe = self.spsa.probe(index + 1, &mut self.rng);
                let [plus, minus] =
                    [&probe.plus, &probe.minus].map(|side| named(&self.progress.parameters, side));
                self.stage_probes.push(ProbeResult {
                    probe,
                    values: [Some(plus), Some(minus)],
                    lead: 0,
                });
            }
            // When the list of openings starts over, the round numbers skip the openings that are
            // reserved for the final match.
            let round =
                index / self.tuning_openings() * self.openings + index % self.tuning_openings() + 1;
            self.probe_of_round.insert(round, self.stage_probes.len() - 1);
            let values = self.stage_probes[self.stage_probes.len() - 1].values.clone();
            stage.push(Pair { round, bots: [Tuning::PLUS, Tuning::MINUS], values });
        }
        stage
    }

    /// Returns the index of the probe that a game belongs to, or `None` for a game of the final
    /// match.
    fn trial_of(&self, fixture: &Fixture) -> Option<usize> {
        self.probe_of_round.get(&fixture.round).copied()
    }
}

impl Planner for Tuner {
    fn learn(&mut self, result: &GameResult) {
        // A forfeit counts as a loss, because bad values can make a bot slow or crash. A timeout
        // that was recorded as caused by an overloaded computer is ignored.
        if let Some(trial) = self.trial_of(&result.fixture).filter(|_| !result.is_starved)
            && let Some(winner) = result.outcome.winner()
        {
            self.stage_probes[trial].lead +=
                if result.fixture.bots[winner] == Tuning::PLUS { 1 } else { -1 };
        }
    }

    fn plan(&mut self) -> Result<Vec<Pair>> {
        if !self.stage_probes.is_empty() {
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
