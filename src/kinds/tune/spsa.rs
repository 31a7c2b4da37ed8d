//! Implements SPSA, simultaneous perturbation stochastic approximation (Spall, 1992), which tunes
//! parameters from game results. As in fishtest, step sizes are given by their final values,
//! `c_end` and `r_end`.

use super::parameter::Parameter;
use crate::base::seed::SeededRng;

/// Spall's alpha: the exponent with which the update steps shrink during a tuning.
const STEP_DECAY_EXPONENT: f64 = 0.602;
/// Spall's gamma: the exponent with which the distance between the tried values shrinks during a
/// tuning.
const PERTURBATION_DECAY_EXPONENT: f64 = 0.101;
/// SPSA's stability constant (Spall's A), as a fraction of the number of pairs. It keeps the first
/// updates from being too large.
const STABILITY_CONSTANT_FRACTION: f64 = 0.1;

/// The default perturbation size `c_end`, as a fraction of a parameter's range.
const DEFAULT_PERTURBATION_FRACTION: f64 = 0.08;
/// The default learning rate `r_end` is this number divided by the square root of the number of
/// pairs. A short tuning must take larger steps, and a long one can take smaller steps and settle.
const DEFAULT_LEARNING_RATE_FACTOR: f64 = 0.5;
/// The upper limit on the default learning rate `r_end`.
const MAX_DEFAULT_LEARNING_RATE: f64 = 0.025;

/// The state of the SPSA optimizer (simultaneous perturbation stochastic approximation), which
/// estimates the best value of each parameter.
pub struct Spsa {
    parameters: Vec<Parameter>,
    /// The number of pairs of games that the whole tuning plays.
    total_pairs: f64,
    /// The current estimate of each parameter's best value. It is not rounded, even for an integer
    /// parameter.
    pub estimate: Vec<f64>,
}

/// Two sets of parameter values that play each other, on opposite sides of the current estimate.
pub struct Perturbation {
    pub plus: Vec<f64>,
    pub minus: Vec<f64>,
    /// For each parameter, the step by which its estimate moves once this probe has been played.
    /// The step is multiplied by the wins minus the losses of the values in `plus` against those in
    /// `minus`.
    steps: Vec<f64>,
}

impl Spsa {
    pub fn new(parameters: &[Parameter], pairs: u64) -> Spsa {
        let estimate = parameters.iter().map(|parameter| parameter.start).collect();
        Spsa { parameters: parameters.to_vec(), total_pairs: pairs as f64, estimate }
    }

    /// Chooses the two sets of values to try in pair number `pair`, counted from 1. Each parameter
    /// is moved up in one set and down in the other, at random.
    pub fn next_perturbation(&self, pair: u64, rng: &mut SeededRng) -> Perturbation {
        let Spsa { total_pairs, .. } = *self;
        let pair = pair as f64;
        let widening = libm::pow(total_pairs / pair, PERTURBATION_DECAY_EXPONENT);
        let step_scale = libm::pow(
            (STABILITY_CONSTANT_FRACTION * total_pairs + total_pairs)
                / (STABILITY_CONSTANT_FRACTION * total_pairs + pair),
            STEP_DECAY_EXPONENT,
        );
        let mut probe = Perturbation { plus: Vec::new(), minus: Vec::new(), steps: Vec::new() };
        for (parameter, &centre) in self.parameters.iter().zip(&self.estimate) {
            let c_end = final_perturbation_size(parameter);
            let r_end = parameter.r_end.unwrap_or(
                (DEFAULT_LEARNING_RATE_FACTOR / total_pairs.sqrt()).min(MAX_DEFAULT_LEARNING_RATE),
            );
            let reach = c_end * widening;
            let sign = if rng.random_below(2) == 0 { -1.0 } else { 1.0 };
            let [low, high] = perturbed_values(parameter, centre, reach, rng);
            probe.plus.push(if sign > 0.0 { high } else { low });
            probe.minus.push(if sign > 0.0 { low } else { high });
            probe.steps.push(sign * r_end * c_end * c_end * step_scale / reach);
        }
        probe
    }

    /// Moves the estimate toward the set of values that won. `lead` is the wins of `probe.plus`
    /// minus its losses.
    pub fn update_estimate(&mut self, probe: &Perturbation, lead: i64) {
        for ((value, parameter), step) in
            self.estimate.iter_mut().zip(&self.parameters).zip(&probe.steps)
        {
            *value = (*value + step * lead as f64).clamp(parameter.min, parameter.max);
        }
    }

    /// Returns the estimate of each parameter, rounded to a value that the bot can be given.
    pub fn rounded_estimate(&self) -> Vec<f64> {
        let values = self.parameters.iter().zip(&self.estimate);
        values.map(|(parameter, &value)| round_parameter_value(parameter, value)).collect()
    }
}

/// Returns the parameter's `c_end`, or its default. For an integer parameter it is at least 0.5, so
/// that the two tried values differ.
fn final_perturbation_size(parameter: &Parameter) -> f64 {
    let c_end =
        parameter.c_end.unwrap_or(DEFAULT_PERTURBATION_FRACTION * (parameter.max - parameter.min));
    if parameter.is_whole { c_end.max(0.5) } else { c_end }
}

/// Returns two different values, `reach` below and above `centre`, within the parameter's range.
/// Integers are rounded up or down with one shared random number, so that the rounding is unbiased.
fn perturbed_values(
    parameter: &Parameter,
    centre: f64,
    reach: f64,
    rng: &mut SeededRng,
) -> [f64; 2] {
    const RANDOM_FRACTION_DENOMINATOR: usize = 1 << 20;
    let ends = [centre - reach, centre + reach];
    if !parameter.is_whole {
        return ends.map(|value| round_parameter_value(parameter, value));
    }
    let draw =
        rng.random_below(RANDOM_FRACTION_DENOMINATOR) as f64 / RANDOM_FRACTION_DENOMINATOR as f64;
    let [low, high] = ends.map(|value| (value + draw).floor());
    [low.clamp(parameter.min, parameter.max - 1.0), high.clamp(parameter.min + 1.0, parameter.max)]
}

/// Rounds a value for the bot, within the parameter's range. An integer parameter gets a whole
/// number, and any other gets enough decimals to show about four digits of its `c_end`.
fn round_parameter_value(parameter: &Parameter, value: f64) -> f64 {
    let scale = final_perturbation_size(parameter).min(parameter.max - parameter.min);
    let places = if parameter.is_whole { 0.0 } else { 3.0 - libm::log10(scale).floor() };
    let places = places.max(0.0) as usize;
    let value: f64 = format!("{value:.places$}").parse().unwrap_or(value);
    // Adding zero turns -0 into 0.
    value.clamp(parameter.min, parameter.max) + 0.0
}

#[cfg(test)]
mod tests {
    use super::*;

    fn spsa(lines: &[&str], pairs: u64) -> Spsa {
        Spsa::new(&Vec::from_iter(lines.iter().map(|line| line.parse().unwrap())), pairs)
    }

    #[test]
    fn the_steps_are_fishtests() {
        for (pair, pairs) in [(1, 10), (10, 10), (7, 1000), (9000, 10_000)] {
            let mut spsa = spsa(&["x=0.0,-1000,1000,4,0.002"], pairs);
            let probe = spsa.next_perturbation(pair, &mut SeededRng::new(pair));
            spsa.update_estimate(&probe, 3);
            let [k, n] = [pair, pairs].map(|count| count as f64);
            let c = 4.0 * n.powf(0.101) / k.powf(0.101);
            let a = 0.002 * 16.0 * (0.1 * n + n).powf(0.602) / (0.1 * n + k).powf(0.602);
            assert!((probe.plus[0].abs() - c).abs() < 1e-3 && probe.minus[0] == -probe.plus[0]);
            assert!((spsa.estimate[0] - probe.plus[0].signum() * 3.0 * a / c).abs() < 1e-12);
        }
    }

    #[test]
    fn whole_values_always_differ_stay_in_range_and_are_right_on_average() {
        let mut rng = SeededRng::new(1);
        for max in 1..=4 {
            for tenths in 0..=10 * max {
                let mut spsa = spsa(&[&format!("x=0,0,{max},0.01")], 100);
                let centre = f64::from(tenths) / 10.0;
                spsa.estimate[0] = centre;
                let mut sum = 0.0;
                for _ in 0..2000 {
                    let Perturbation { plus, minus, steps } = spsa.next_perturbation(100, &mut rng);
                    let sides = [plus[0], minus[0]];
                    assert!(
                        sides.iter().all(|x| x.fract() == 0.0 && (0.0..=max.into()).contains(x))
                    );
                    assert!((plus[0] - minus[0]) * steps[0] > 0.0);
                    sum += plus[0] + minus[0];
                }
                let is_inside = (0.5..=f64::from(max) - 0.5).contains(&centre);
                assert!(!is_inside || (sum / 4000.0 - centre).abs() < 0.05);
            }
        }
    }

    #[test]
    fn the_defaults_find_a_peak_whatever_the_scale() {
        let peak = [0.0007, 300_000.0, 7.0];
        let ranges = [0.001, 1e6, 10.0];
        let elo = |values: &[f64]| -> f64 {
            (0..3).map(|i| -600.0 * ((values[i] - peak[i]) / ranges[i]).powi(2)).sum()
        };
        for seed in 0..5 {
            let mut spsa = spsa(&["a=0.0001,0,0.001", "b=900000,0,1000000", "c=1,0,10"], 3000);
            let mut rng = SeededRng::new(seed);
            assert!(elo(&spsa.rounded_estimate()) < -600.0);
            for pair in 1..=3000 {
                let probe = spsa.next_perturbation(pair, &mut rng);
                let chance =
                    1.0 / (1.0 + 10f64.powf((elo(&probe.minus) - elo(&probe.plus)) / 400.0));
                let game =
                    |_| if (rng.random_below(10_000) as f64) < 1e4 * chance { 1 } else { -1 };
                spsa.update_estimate(&probe, (0..2).map(game).sum());
            }
            assert!(elo(&spsa.rounded_estimate()) > -15.0, "{:?}", spsa.estimate);
        }
    }
}
