//! The Bradley-Terry model, solved by Newton's method. Strengths are in log-odds.

use super::encounter::Encounter;
use super::matrix::{Matrix, difference, dot};
use crate::stats::NotConverged;
use crate::stats::elo::{PER_LOG_ODDS, expected_score};

/// Imagined draws for each bot, shared among its pairings, which keep a perfect score finite.
pub const VIRTUAL_DRAWS: f64 = 2.0;
const MOST_STEPS: usize = 500;
const UNSOLVED: NotConverged = NotConverged("the ratings");

/// How the variance of a pairing's points is judged.
#[derive(Clone, Copy)]
pub enum Spread {
    /// As for the pairing's own interval, which errs on the wide side until it has many pairs.
    Cautious,
    /// For a field of many short pairings, whose caution would add up instead of fading.
    Unbiased,
}

impl Spread {
    fn variance(self, encounter: &Encounter, score: f64) -> f64 {
        let Encounter { games, pairs, .. } = encounter;
        let coin = score * (1.0 - score);
        match (self, pairs.moments()) {
            (Spread::Unbiased, Some(moments)) => {
                // Imagined pairs of unrelated games: three between equals, more where upsets are rare.
                let imagined = 0.75 / coin;
                let total = pairs.total() as f64;
                let of_a_pair =
                    (total * moments.variance + imagined * coin / 2.0) / (total - 1.0 + imagined);
                games.powi(2) * of_a_pair / pairs.independent()
            }
            _ => games.powi(2) * coin / pairs.effective_size().unwrap_or(1.0),
        }
    }
}

pub struct Fit {
    pub strengths: Vec<f64>,
    /// How far each strength moves when a bot scores one more point.
    response: Matrix,
    /// The variance of the bots' points, times `response`.
    noise: Matrix,
}

impl Fit {
    /// Bots with a `known` strength are held there, and games must link every other bot to one of
    /// them. With none known, games must link all bots, and the strengths sum to zero.
    pub fn new(
        encounters: &[Encounter],
        known: &[Option<f64>],
        spread: Spread,
    ) -> Result<Fit, NotConverged> {
        let model = Model::new(encounters, known);
        let strengths = model.solve().ok_or(UNSOLVED)?;
        let mut response = model.curvature(&strengths).cholesky().ok_or(UNSOLVED)?.inverse();
        model.held().for_each(|bot| response[(bot, bot)] = 0.0);
        let noise = model.laplacian(|met| spread.variance(met, chance(&strengths, met)));
        Ok(Fit { strengths, noise: noise.times(&response), response })
    }

    /// The sandwich estimate for one strength.
    pub fn variance(&self, bot: usize) -> f64 {
        dot(self.response.column(bot), self.noise.column(bot)).max(0.0)
    }

    pub fn centre_of(&self, bots: &[usize]) -> Centre {
        let mut shares = vec![0.0; self.strengths.len()];
        bots.iter().for_each(|&bot| shares[bot] = 1.0 / bots.len() as f64);
        Centre {
            strength: dot(&self.strengths, &shares),
            response: self.response.times_vector(&shares),
            noise: self.noise.times_vector(&shares),
        }
    }

    /// How the lead of `bot` over `centre` moves with each bot's points, and that lead's variance.
    pub fn lead_over(&self, bot: usize, centre: &Centre) -> (Vec<f64>, f64) {
        let response = difference(self.response.column(bot), &centre.response);
        let variance = dot(&response, &difference(self.noise.column(bot), &centre.noise));
        (response, variance.max(0.0))
    }
}

/// The average strength of some bots.
pub struct Centre {
    pub strength: f64,
    response: Vec<f64>,
    noise: Vec<f64>,
}

impl Centre {
    pub fn variance_from(&self, other: &Centre) -> f64 {
        dot(&difference(&self.response, &other.response), &difference(&self.noise, &other.noise))
            .max(0.0)
    }
}

struct Model<'a> {
    encounters: &'a [Encounter],
    known: &'a [Option<f64>],
    opponents: Vec<f64>,
}

impl<'a> Model<'a> {
    fn new(encounters: &'a [Encounter], known: &'a [Option<f64>]) -> Model<'a> {
        let mut opponents = vec![0.0; known.len()];
        encounters
            .iter()
            .flat_map(|encounter| encounter.bots)
            .for_each(|bot| opponents[bot] += 1.0);
        Model { encounters, known, opponents }
    }

    fn held(&self) -> impl Iterator<Item = usize> {
        (0..self.known.len()).filter(|&bot| self.known[bot].is_some())
    }

    fn solve(&self) -> Option<Vec<f64>> {
        let middle = self.known.iter().flatten().sum::<f64>() / self.held().count().max(1) as f64;
        let start = self.known.iter().map(|known| known.unwrap_or(middle));
        let mut strengths = Vec::from_iter(start);
        for _ in 0..MOST_STEPS {
            let mut step = self.surplus(&strengths);
            self.curvature(&strengths).cholesky()?.solve(&mut step);
            if !step.iter().sum::<f64>().is_finite() {
                return None;
            }
            let widest = self
                .encounters
                .iter()
                .map(|encounter| (step[encounter.bots[0]] - step[encounter.bots[1]]).abs())
                .fold(0.0, f64::max);
            // A step that moves no gap by more than 1 always raises the likelihood.
            strengths
                .iter_mut()
                .zip(step)
                .for_each(|(strength, step)| *strength += step / widest.max(1.0));
            if widest < 1e-6 {
                return Some(strengths);
            }
        }
        None
    }

    /// Each bot's points, less those that the strengths predict.
    fn surplus(&self, strengths: &[f64]) -> Vec<f64> {
        let mut surplus = vec![0.0; self.known.len()];
        for encounter in self.encounters {
            let draws = self.virtual_draws(encounter);
            let unexpected = encounter.points + draws / 2.0
                - (encounter.games + draws) * chance(strengths, encounter);
            surplus[encounter.bots[0]] += unexpected;
            surplus[encounter.bots[1]] -= unexpected;
        }
        self.held().for_each(|bot| surplus[bot] = 0.0);
        surplus
    }

    fn virtual_draws(&self, encounter: &Encounter) -> f64 {
        // A bot whose strength is known needs none.
        let free = encounter.bots.iter().filter(|&&bot| self.known[bot].is_none());
        free.map(|&bot| VIRTUAL_DRAWS / self.opponents[bot]).sum::<f64>() / 2.0
    }

    fn curvature(&self, strengths: &[f64]) -> Matrix {
        let mut information = self.laplacian(|encounter| {
            let fitted = chance(strengths, encounter);
            (encounter.games + self.virtual_draws(encounter)) * fitted * (1.0 - fitted)
        });
        if self.held().next().is_none() {
            // Adding a constant to every entry pins the average, so the matrix can be inverted.
            information.add_to_all(1.0);
        }
        for bot in self.held() {
            for other in 0..self.known.len() {
                (information[(bot, other)], information[(other, bot)]) = (0.0, 0.0);
            }
            information[(bot, bot)] = 1.0;
        }
        information
    }

    fn laplacian(&self, weight: impl Fn(&Encounter) -> f64) -> Matrix {
        let mut matrix = Matrix::zeros(self.known.len());
        for encounter in self.encounters {
            let [a, b] = encounter.bots;
            let weight = weight(encounter);
            matrix[(a, a)] += weight;
            matrix[(b, b)] += weight;
            matrix[(a, b)] -= weight;
            matrix[(b, a)] -= weight;
        }
        matrix
    }
}

fn chance(strengths: &[f64], encounter: &Encounter) -> f64 {
    expected_score((strengths[encounter.bots[0]] - strengths[encounter.bots[1]]) * PER_LOG_ODDS)
}
