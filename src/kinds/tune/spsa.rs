//! Simultaneous perturbation stochastic approximation (Spall, 1992), with fishtest's end values.

use super::parameter::Parameter;
use crate::base::seed::Dice;

const ALPHA: f64 = 0.602;
const GAMMA: f64 = 0.101;
/// Spall's A, as a share of the run: it keeps the first steps short.
const STABILITY: f64 = 0.1;

/// The default `c_end`, as a share of the range.
const USUAL_REACH: f64 = 0.08;
/// The default `r_end`, times the square root of the pairs. A short run must move faster, and a long one can settle.
const USUAL_RATE: f64 = 0.5;
const FASTEST_RATE: f64 = 0.025;

pub struct Spsa {
    parameters: Vec<Parameter>,
    pairs: f64,
    /// Real, even for a parameter that is whole.
    pub estimate: Vec<f64>,
}

/// Two sets of values, one on each side of the estimate.
pub struct Probe {
    pub plus: Vec<f64>,
    pub minus: Vec<f64>,
    /// How far the estimate moves for each game by which `plus` leads.
    steps: Vec<f64>,
}

impl Spsa {
    pub fn new(parameters: &[Parameter], pairs: u64) -> Spsa {
        let estimate = parameters.iter().map(|parameter| parameter.start).collect();
        Spsa { parameters: parameters.to_vec(), pairs: pairs as f64, estimate }
    }

    /// The values for the pair with this number, from 1.
    pub fn probe(&self, pair: u64, dice: &mut Dice) -> Probe {
        let Spsa { pairs, .. } = *self;
        let pair = pair as f64;
        let widening = libm::pow(pairs / pair, GAMMA);
        let haste = libm::pow((STABILITY * pairs + pairs) / (STABILITY * pairs + pair), ALPHA);
        let mut probe = Probe { plus: Vec::new(), minus: Vec::new(), steps: Vec::new() };
        for (parameter, &centre) in self.parameters.iter().zip(&self.estimate) {
            let c_end = c_end(parameter);
            let r_end = parameter.r_end.unwrap_or((USUAL_RATE / pairs.sqrt()).min(FASTEST_RATE));
            let reach = c_end * widening;
            let sign = if dice.below(2) == 0 { -1.0 } else { 1.0 };
            let [low, high] = either_side(parameter, centre, reach, dice);
            probe.plus.push(if sign > 0.0 { high } else { low });
            probe.minus.push(if sign > 0.0 { low } else { high });
            probe.steps.push(sign * r_end * c_end * c_end * haste / reach);
        }
        probe
    }

    /// `lead` is the wins of `probe.plus` less its losses.
    pub fn learn(&mut self, probe: &Probe, lead: i64) {
        for ((value, parameter), step) in
            self.estimate.iter_mut().zip(&self.parameters).zip(&probe.steps)
        {
            *value = (*value + step * lead as f64).clamp(parameter.min, parameter.max);
        }
    }

    /// The estimate, as the bot can be given it.
    pub fn result(&self) -> Vec<f64> {
        let values = self.parameters.iter().zip(&self.estimate);
        values.map(|(parameter, &value)| rounded(parameter, value)).collect()
    }
}

fn c_end(parameter: &Parameter) -> f64 {
    let c_end = parameter.c_end.unwrap_or(USUAL_REACH * (parameter.max - parameter.min));
    if parameter.is_whole { c_end.max(0.5) } else { c_end }
}

/// Two different values within the range. Whole ones are rounded by one draw, so they are right on average.
fn either_side(parameter: &Parameter, centre: f64, reach: f64, dice: &mut Dice) -> [f64; 2] {
    const STEPS: usize = 1 << 20;
    let ends = [centre - reach, centre + reach];
    if !parameter.is_whole {
        return ends.map(|value| rounded(parameter, value));
    }
    let draw = dice.below(STEPS) as f64 / STEPS as f64;
    let [low, high] = ends.map(|value| (value + draw).floor());
    [low.clamp(parameter.min, parameter.max - 1.0), high.clamp(parameter.min + 1.0, parameter.max)]
}

/// A real value keeps about four digits of its `c_end`.
fn rounded(parameter: &Parameter, value: f64) -> f64 {
    let scale = c_end(parameter).min(parameter.max - parameter.min);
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
            let probe = spsa.probe(pair, &mut Dice::new(pair));
            spsa.learn(&probe, 3);
            let [k, n] = [pair, pairs].map(|count| count as f64);
            let c = 4.0 * n.powf(0.101) / k.powf(0.101);
            let a = 0.002 * 16.0 * (0.1 * n + n).powf(0.602) / (0.1 * n + k).powf(0.602);
            assert!((probe.plus[0].abs() - c).abs() < 1e-3 && probe.minus[0] == -probe.plus[0]);
            assert!((spsa.estimate[0] - probe.plus[0].signum() * 3.0 * a / c).abs() < 1e-12);
        }
    }

    #[test]
    fn whole_values_always_differ_stay_in_range_and_are_right_on_average() {
        let mut dice = Dice::new(1);
        for max in 1..=4 {
            for tenths in 0..=10 * max {
                let mut spsa = spsa(&[&format!("x=0,0,{max},0.01")], 100);
                let centre = f64::from(tenths) / 10.0;
                spsa.estimate[0] = centre;
                let mut sum = 0.0;
                for _ in 0..2000 {
                    let Probe { plus, minus, steps } = spsa.probe(100, &mut dice);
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
            let mut dice = Dice::new(seed);
            assert!(elo(&spsa.result()) < -600.0);
            for pair in 1..=3000 {
                let probe = spsa.probe(pair, &mut dice);
                let chance =
                    1.0 / (1.0 + 10f64.powf((elo(&probe.minus) - elo(&probe.plus)) / 400.0));
                let game = |_| if (dice.below(10_000) as f64) < 1e4 * chance { 1 } else { -1 };
                spsa.learn(&probe, (0..2).map(game).sum());
            }
            assert!(elo(&spsa.result()) > -15.0, "{:?}", spsa.estimate);
        }
    }
}
