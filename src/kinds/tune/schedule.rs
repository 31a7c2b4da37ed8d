//! Plans a tuning. First come stages of probes, each of which plays two sets of values near the
//! current estimate against each other. Then the tuned values play the starting values.

use std::collections::HashMap;
use std::sync::Arc;

use anyhow::Result;

use super::parameter::Parameter;
use super::settings::TuningSettings;
use super::spsa::{Perturbation, Spsa};
use crate::base::seed::SeededRng;
use crate::game::ScheduledGame;
use crate::game::record::GameResult;
use crate::runner::{GamePair, StagePairingPlanner};
use crate::store::Settings;
use crate::store::rules::BotParameterValues;

/// The number of pairs of games in one probe, which is a short match between two sets of parameter
/// values. It is more than one because new values require restarting the bot's processes.
const GAME_PAIRS_PER_PERTURBATION: u64 = 4;
/// The most probes (short matches between two sets of parameter values) that are played in parallel
/// before the estimate of the best values is updated. More probes keep more cores busy, but delay
/// the update.
const MAX_PERTURBATIONS_PER_UPDATE: u64 = 16;
/// The fewest times that a tuning should update its estimate of the best values, if it has enough
/// games. The batches of games between updates (stages) are kept short enough for that.
const MIN_SPSA_UPDATES: u64 = 200;
/// About how many past estimates are kept for `tuning.csv` and the charts, however long the tuning
/// is.
const MAX_ESTIMATE_HISTORY_POINTS: u64 = 2000;

/// The progress of a tuning: its current values, their history, and how many pairs of games it has
/// played.
#[derive(Clone)]
pub struct TuningProgress {
    pub parameters: Vec<Parameter>,
    /// The history of the tuning, oldest first. Each entry is a number of pairs played and the
    /// estimate of every parameter at that point.
    pub history: Vec<(u64, Vec<f64>)>,
    /// The latest estimate of each parameter, rounded to the value that the bot is given.
    pub values: Vec<f64>,
    pub pairs_played: u64,
    /// The number of pairs of games that the tuning will play, not counting the final match.
    pub total_pairs: u64,
}

/// The planner of a tuning, which chooses the parameter values for each game and learns from the
/// results.
pub struct TuningPlanner {
    spsa: Spsa,
    rng: SeededRng,
    pub progress: TuningProgress,
    /// The number of different openings that the run has.
    opening_count: u64,
    /// The number of pairs of games in the final match.
    final_match_pairs: u64,
    is_match_planned: bool,
    /// The probes (short matches between two sets of parameter values) in the current batch of
    /// games, with their results so far.
    stage_probes: Vec<PerturbationResult>,
    /// For each round in the current batch of games, the index in `stage_probes` of the two sets of
    /// parameter values that play each other in that round.
    probe_of_round: HashMap<u64, usize>,
}

/// One probe (two sets of parameter values that play each other) and its score so far.
struct PerturbationResult {
    probe: Perturbation,
    /// The two sets of parameter values that play each other: first those for the copy of the bot
    /// named `plus`, and then those for the copy named `minus`.
    values: [Option<BotParameterValues>; 2],
    /// The wins minus the losses of the first set of values, which the copy of the bot named `plus`
    /// plays with.
    plus_net_wins: i64,
}

/// Returns a map from each parameter's name to its value as text, for filling in a bot's command.
fn parameter_values_by_name(parameters: &[Parameter], values: &[f64]) -> BotParameterValues {
    let names = parameters.iter().map(|parameter| parameter.name.clone());
    Arc::new(names.zip(values.iter().map(f64::to_string)).collect())
}

/// Returns a map from each parameter's name to its starting value as text.
pub fn starting_values(parameters: &[Parameter]) -> BotParameterValues {
    parameter_values_by_name(
        parameters,
        &Vec::from_iter(parameters.iter().map(|parameter| parameter.start)),
    )
}

impl TuningPlanner {
    pub fn new(tuning: &TuningSettings, settings: &Settings) -> TuningPlanner {
        let total_pairs = settings.rounds.unwrap_or(1);
        let spsa = Spsa::new(&tuning.parameters, total_pairs);
        let progress = TuningProgress {
            parameters: tuning.parameters.clone(),
            history: vec![(0, spsa.estimate.clone())],
            values: spsa.estimate.clone(),
            pairs_played: 0,
            total_pairs,
        };
        // The run's seed already generates the openings. Its bits are inverted here, so that the
        // random choice of parameter values is independent of the openings.
        let rng = SeededRng::new(!settings.seed);
        TuningPlanner {
            spsa,
            rng,
            progress,
            opening_count: tuning.openings,
            final_match_pairs: tuning.game_pairs_in_final_match(total_pairs),
            is_match_planned: false,
            stage_probes: Vec::new(),
            probe_of_round: HashMap::new(),
        }
    }

    /// Returns how many openings the tuning games use. The openings after those are reserved for
    /// the final match of the tuned values against the starting values.
    fn opening_count_before_final_match(&self) -> u64 {
        self.progress.total_pairs.min(self.opening_count - self.final_match_pairs)
    }

    fn game_pairs_per_estimate_update(&self) -> u64 {
        let probes = self.progress.total_pairs / MIN_SPSA_UPDATES / GAME_PAIRS_PER_PERTURBATION;
        probes.clamp(1, MAX_PERTURBATIONS_PER_UPDATE) * GAME_PAIRS_PER_PERTURBATION
    }

    /// Updates the estimate from the results of the stage that has just ended, and adds it to the
    /// history.
    fn update_estimate_after_batch(&mut self) {
        let progress = &mut self.progress;
        for trial in self.stage_probes.drain(..) {
            self.spsa.update_estimate(&trial.probe, trial.plus_net_wins);
        }
        progress.pairs_played += self.probe_of_round.drain().count() as u64;
        progress.values = self.spsa.rounded_estimate();
        // The history is limited to about `MAX_ESTIMATE_HISTORY_POINTS` evenly spaced points. If
        // the last point is still too close to the point before it, the new point replaces the last
        // point.
        if let [.., (before, _), (latest, _)] = progress.history[..]
            && latest - before < progress.total_pairs / MAX_ESTIMATE_HISTORY_POINTS
        {
            progress.history.pop();
        }
        progress.history.push((progress.pairs_played, self.spsa.estimate.clone()));
    }

    /// Chooses the sets of parameter values that play each other in the next batch of games, and
    /// returns their pairs of games.
    fn plan_perturbation_games(&mut self) -> Vec<GamePair> {
        let TuningProgress { total_pairs, pairs_played, .. } = self.progress;
        let end = total_pairs.min(pairs_played + self.game_pairs_per_estimate_update());

        let mut stage = Vec::new();
        for index in pairs_played..end {
            if index % GAME_PAIRS_PER_PERTURBATION == 0 {
                let probe = self.spsa.next_perturbation(index + 1, &mut self.rng);
                let [plus, minus] = [&probe.plus, &probe.minus]
                    .map(|side| parameter_values_by_name(&self.progress.parameters, side));
                self.stage_probes.push(PerturbationResult {
                    probe,
                    values: [Some(plus), Some(minus)],
                    plus_net_wins: 0,
                });
            }
            // A game's round number selects its opening. The last openings in the list are reserved
            // for the final match, so the round numbers skip those openings on each pass through
            // the list.
            let round = index / self.opening_count_before_final_match() * self.opening_count
                + index % self.opening_count_before_final_match()
                + 1;
            self.probe_of_round.insert(round, self.stage_probes.len() - 1);
            let values = self.stage_probes[self.stage_probes.len() - 1].values.clone();
            stage.push(GamePair {
                round,
                bots: [TuningSettings::PLUS_PERTURBED_BOT, TuningSettings::MINUS_PERTURBED_BOT],
                values,
            });
        }
        stage
    }

    /// Returns the index in `stage_probes` of the two sets of parameter values that a game
    /// compares, or `None` for a game of the final match.
    fn perturbation_index_of_game(&self, fixture: &ScheduledGame) -> Option<usize> {
        self.probe_of_round.get(&fixture.round).copied()
    }
}

impl StagePairingPlanner for TuningPlanner {
    fn record_result(&mut self, result: &GameResult) {
        // A forfeit counts as a loss for the parameter values that the bot was using, because bad
        // values can make a bot slow or crash. The exception is a timeout caused by an overloaded
        // computer, which says nothing about the values and is ignored.
        if let Some(trial) =
            self.perturbation_index_of_game(&result.fixture).filter(|_| !result.was_cpu_starved)
            && let Some(winner) = result.outcome.winner()
        {
            self.stage_probes[trial].plus_net_wins +=
                if result.fixture.bots[winner] == TuningSettings::PLUS_PERTURBED_BOT {
                    1
                } else {
                    -1
                };
        }
    }

    fn game_pairs_for_next_stage(&mut self) -> Result<Vec<GamePair>> {
        if !self.stage_probes.is_empty() {
            self.update_estimate_after_batch();
        }
        if self.progress.pairs_played < self.progress.total_pairs {
            return Ok(self.plan_perturbation_games());
        }
        if std::mem::replace(&mut self.is_match_planned, true) {
            return Ok(Vec::new());
        }
        let rounds =
            (self.opening_count_before_final_match() + 1..).take(self.final_match_pairs as usize);
        let TuningProgress { parameters, values, .. } = &self.progress;
        let values =
            [parameter_values_by_name(parameters, values), starting_values(parameters)].map(Some);
        Ok(rounds
            .map(|round| GamePair {
                round,
                bots: [TuningSettings::TUNED_BOT, TuningSettings::STARTING_VALUES_BOT],
                values: values.clone(),
            })
            .collect())
    }

    fn planned_game_count(&self) -> Option<u64> {
        Some(2 * (self.progress.total_pairs + self.final_match_pairs))
    }
}
