//! Fits the Bradley-Terry rating model by Newton's method. A bot's "strength" is its rating in
//! log-odds instead of Elo.

use super::encounter::Encounter;
use super::matrix::{Matrix, difference, dot};
use crate::stats::NotConverged;
use crate::stats::elo::{PER_LOG_ODDS, expected_score};

/// The number of virtual draws that are added to each bot's results, shared among its opponents.
/// They keep the rating of a bot that won or lost every game finite.
pub const VIRTUAL_DRAWS: f64 = 2.0;
const MOST_STEPS: usize = 500;
const UNSOLVED: NotConverged = NotConverged("the ratings");

/// The method for estimating the variance of the points in the games between two bots.
#[derive(Clone, Copy)]
pub enum Spread {
    /// Uses the same variance as the two bots' own confidence interval, which is on the high side
    /// until they have played many games.
    Cautious,
    /// Adds no safety margin to the variance. This suits a league with many short matches, where
    /// the margins would add up instead of fading.
    Unbiased,
}

impl Spread {
    /// Returns the variance of the points in `encounter`, where `score` is the first bot's expected
    /// score.
    fn variance(self, encounter: &Encounter, score: f64) -> f64 {
        let Encounter { games, pairs, .. } = encounter;
        let coin = score * (1.0 - score);
        match (self, pairs.moments()) {
            (Spread::Unbiased, Some(moments)) => {
                // Virtual pairs of independent games act as a prior: three pairs between equal
                // bots, and more when the weaker bot seldom wins.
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

/// The fitted Bradley-Terry ratings of a set of bots, with the matrices needed for their standard
/// errors.
pub struct Fit {
    /// Each bot's rating, in log-odds.
    pub strengths: Vec<f64>,
    /// The inverse of the information matrix: how far each bot's strength moves when a given bot
    /// scores one more point.
    response: Matrix,
    /// The covariance matrix of the bots' points, multiplied by the inverse of the information
    /// matrix.
    noise: Matrix,
}

impl Fit {
    /// Fits the bots' strengths to the results in `encounters`.
    ///
    /// A bot with a `known` strength keeps that strength, and a chain of games must link every
    /// other bot to such a bot. If no strength is known, games must link all bots, and the
    /// strengths sum to zero.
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

    /// Returns the variance of one bot's fitted strength, by the sandwich (robust) estimator.
    pub fn variance(&self, bot: usize) -> f64 {
        dot(self.response.column(bot), self.noise.column(bot)).max(0.0)
    }

    /// Returns the mean strength of `bots`, as a reference to measure other strengths against.
    pub fn centre_of(&self, bots: &[usize]) -> Centre {
        let mut shares = vec![0.0; self.strengths.len()];
        bots.iter().for_each(|&bot| shares[bot] = 1.0 / bots.len() as f64);
        Centre {
            strength: dot(&self.strengths, &shares),
            response: self.response.times_vector(&shares),
            noise: self.noise.times_vector(&shares),
        }
    }

    /// Returns two facts about the lead of `bot` over the mean strength `centre`: how much the lead
    /// changes with each bot's points, and the lead's variance.
    pub fn lead_over(&self, bot: usize, centre: &Centre) -> (Vec<f64>, f64) {
        let response = difference(self.response.column(bot), &centre.response);
        let variance = dot(&response, &difference(self.noise.column(bot), &centre.noise));
        (response, variance.max(0.0))
    }
}

/// The mean strength of a group of bots, with the vectors needed for the variance of a lead over
/// that mean.
pub struct Centre {
    pub strength: f64,
    response: Vec<f64>,
    noise: Vec<f64>,
}

impl Centre {
    /// Returns the variance of the difference between this mean strength and `other`.
    pub fn variance_from(&self, other: &Centre) -> f64 {
        dot(&difference(&self.response, &other.response), &difference(&self.noise, &other.noise))
            .max(0.0)
    }
}

/// The data to which the Bradley-Terry model is fitted: the results, and the strengths that are
/// fixed.
struct Model<'a> {
    encounters: &'a [Encounter],
    known: &'a [Option<f64>],
    /// The number of opponents that each bot has played.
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

    /// Returns the bots whose strength is known, and so is held fixed during the fit.
    fn held(&self) -> impl Iterator<Item = usize> {
        (0..self.known.len()).filter(|&bot| self.known[bot].is_some())
    }

    /// Returns the maximum-likelihood strengths, or `None` if Newton's method does not converge.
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
            // The step is scaled down so that no difference between opponents changes by more than
            // 1. Such a step always raises the likelihood.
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

    /// Returns the gradient of the log-likelihood: each bot's points, minus the points that
    /// `strengths` predict for it.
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
        // A bot whose strength is known adds no virtual draws, because its rating cannot become
        // infinite.
        let free = encounter.bots.iter().filter(|&&bot| self.known[bot].is_none());
        free.map(|&bot| VIRTUAL_DRAWS / self.opponents[bot]).sum::<f64>() / 2.0
    }

    /// Returns the Fisher information matrix at `strengths`, adjusted so that it can be inverted
    /// and so that known strengths do not move.
    fn curvature(&self, strengths: &[f64]) -> Matrix {
        let mut information = self.laplacian(|encounter| {
            let fitted = chance(strengths, encounter);
            (encounter.games + self.virtual_draws(encounter)) * fitted * (1.0 - fitted)
        });
        if self.held().next().is_none() {
            // Adding a constant to every entry fixes the mean strength, which makes the matrix
            // invertible.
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

    /// Returns the Laplacian matrix of the graph that has an edge of the given `weight` between
    /// every two bots that have played each other.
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

/// Returns the score that `strengths` predict for the first bot of `encounter`.
fn chance(strengths: &[f64], encounter: &Encounter) -> f64 {
    expected_score((strengths[encounter.bots[0]] - strengths[encounter.bots[1]]) * PER_LOG_ODDS)
}
