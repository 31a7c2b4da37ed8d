//! Fits the Bradley-Terry rating model by Newton's method. A bot's "strength" is its rating in
//! log-odds instead of Elo.

use super::matrix::{Matrix, dot, subtract_vectors};
use super::pairing_totals::PairingTotals;
use crate::stats::NotConvergedError;
use crate::stats::elo::{ELO_PER_LOG_ODDS, expected_score};

/// The number of virtual draws that are added to each bot's results, shared among its opponents.
/// They keep the rating of a bot that won or lost every game finite.
pub const PRIOR_DRAWS_PER_BOT: f64 = 2.0;
const MAX_NEWTON_STEPS: usize = 500;
const NOT_CONVERGED_ERROR: NotConvergedError = NotConvergedError("the ratings");

/// The method for estimating the variance of the points in the games between two bots.
#[derive(Clone, Copy)]
pub enum VarianceMethod {
    /// A cautious estimate, which is too high until the two bots have played many games. It is the
    /// same variance from which the confidence interval of their head-to-head score is computed.
    Conservative,
    /// An estimate of the variance that does not deliberately err on the high side. Leagues use it,
    /// because they have many short matches, and overestimating the variance of each would make the
    /// ratings' confidence intervals too wide.
    Unbiased,
}

impl VarianceMethod {
    /// Returns the variance of the points in `totals`, where `score` is the first bot's expected
    /// score.
    fn variance(self, totals: &PairingTotals, score: f64) -> f64 {
        let PairingTotals { games, pairs, .. } = totals;
        let coin = score * (1.0 - score);
        match (self, pairs.score_mean_and_variance()) {
            (VarianceMethod::Unbiased, Some(moments)) => {
                // A variance measured on a few pairs of games is unreliable, so it is blended with
                // that of some imaginary pairs of independent games. There are three such pairs for
                // equal bots, and more when the weaker bot seldom wins.
                let virtual_pairs = 0.75 / coin;
                let total = pairs.total() as f64;
                let of_a_pair = (total * moments.variance + virtual_pairs * coin / 2.0)
                    / (total - 1.0 + virtual_pairs);
                games.powi(2) * of_a_pair / pairs.independent_pair_count()
            }
            _ => games.powi(2) * coin / pairs.effective_sample_size().unwrap_or(1.0),
        }
    }
}

/// The fitted Bradley-Terry ratings of a set of bots, with the matrices needed for their standard
/// errors.
pub struct RatingFit {
    /// Each bot's rating, in log-odds.
    pub strengths: Vec<f64>,
    /// The inverse of the information matrix: how far each bot's strength moves when a given bot
    /// scores one more point.
    inverse_information: Matrix,
    /// The covariance matrix of the bots' points, multiplied by the inverse of the information
    /// matrix.
    covariance_times_inverse: Matrix,
}

impl RatingFit {
    /// Fits the bots' strengths to the results in `totals`.
    ///
    /// A bot with a `known` strength keeps that strength, and a chain of games must link every
    /// other bot to such a bot. If no strength is known, games must link all bots, and the
    /// strengths sum to zero.
    pub fn new(
        totals: &[PairingTotals],
        known: &[Option<f64>],
        spread: VarianceMethod,
    ) -> Result<RatingFit, NotConvergedError> {
        let model = BradleyTerryModel::new(totals, known);
        let strengths = model.solve().ok_or(NOT_CONVERGED_ERROR)?;
        let mut inverse_information =
            model.information_matrix(&strengths).cholesky().ok_or(NOT_CONVERGED_ERROR)?.inverse();
        model.bots_with_fixed_strength().for_each(|bot| inverse_information[(bot, bot)] = 0.0);
        let noise = model.laplacian(|met| spread.variance(met, predicted_score(&strengths, met)));
        Ok(RatingFit {
            strengths,
            covariance_times_inverse: noise.times_matrix(&inverse_information),
            inverse_information,
        })
    }

    /// Returns the variance of one bot's fitted strength, by the sandwich (robust) estimator.
    pub fn variance(&self, bot: usize) -> f64 {
        dot(self.inverse_information.column(bot), self.covariance_times_inverse.column(bot))
            .max(0.0)
    }

    /// Returns the mean strength of `bots`, as a reference to measure other strengths against.
    pub fn mean_strength_of_bots(&self, bots: &[usize]) -> MeanStrength {
        let mut shares = vec![0.0; self.strengths.len()];
        bots.iter().for_each(|&bot| shares[bot] = 1.0 / bots.len() as f64);
        MeanStrength {
            strength: dot(&self.strengths, &shares),
            gradient: self.inverse_information.times_vector(&shares),
            covariance_times_gradient: self.covariance_times_inverse.times_vector(&shares),
        }
    }

    /// Returns two facts about the lead of `bot` over the mean strength `centre`: how much the lead
    /// changes with each bot's points, and the lead's variance.
    pub fn relative_strength_gradient_and_variance(
        &self,
        bot: usize,
        centre: &MeanStrength,
    ) -> (Vec<f64>, f64) {
        let response = subtract_vectors(self.inverse_information.column(bot), &centre.gradient);
        let variance = dot(
            &response,
            &subtract_vectors(
                self.covariance_times_inverse.column(bot),
                &centre.covariance_times_gradient,
            ),
        );
        (response, variance.max(0.0))
    }
}

/// The mean strength of a group of bots, with the vectors needed for the variance of a lead over
/// that mean.
pub struct MeanStrength {
    pub strength: f64,
    gradient: Vec<f64>,
    covariance_times_gradient: Vec<f64>,
}

impl MeanStrength {
    /// Returns the variance of the difference between this mean strength and `other`.
    pub fn variance_of_difference(&self, other: &MeanStrength) -> f64 {
        dot(
            &subtract_vectors(&self.gradient, &other.gradient),
            &subtract_vectors(&self.covariance_times_gradient, &other.covariance_times_gradient),
        )
        .max(0.0)
    }
}

/// The data to which the Bradley-Terry model is fitted: the results, and the strengths that are
/// fixed.
struct BradleyTerryModel<'a> {
    pairing_totals: &'a [PairingTotals],
    fixed_strengths: &'a [Option<f64>],
    /// The number of opponents that each bot has played.
    opponent_counts: Vec<f64>,
}

impl<'a> BradleyTerryModel<'a> {
    fn new(
        pairing_totals: &'a [PairingTotals],
        fixed_strengths: &'a [Option<f64>],
    ) -> BradleyTerryModel<'a> {
        let mut opponent_counts = vec![0.0; fixed_strengths.len()];
        pairing_totals
            .iter()
            .flat_map(|totals| totals.bots)
            .for_each(|bot| opponent_counts[bot] += 1.0);
        BradleyTerryModel { pairing_totals, fixed_strengths, opponent_counts }
    }

    /// Returns the bots whose strength is known, and so is held fixed during the fit.
    fn bots_with_fixed_strength(&self) -> impl Iterator<Item = usize> {
        (0..self.fixed_strengths.len()).filter(|&bot| self.fixed_strengths[bot].is_some())
    }

    /// Returns the maximum-likelihood strengths, or `None` if Newton's method does not converge.
    fn solve(&self) -> Option<Vec<f64>> {
        let middle = self.fixed_strengths.iter().flatten().sum::<f64>()
            / self.bots_with_fixed_strength().count().max(1) as f64;
        let start = self.fixed_strengths.iter().map(|known| known.unwrap_or(middle));
        let mut strengths = Vec::from_iter(start);
        for _ in 0..MAX_NEWTON_STEPS {
            let mut step = self.log_likelihood_gradient(&strengths);
            self.information_matrix(&strengths).cholesky()?.solve(&mut step);
            if !step.iter().sum::<f64>().is_finite() {
                return None;
            }
            let widest = self
                .pairing_totals
                .iter()
                .map(|totals| (step[totals.bots[0]] - step[totals.bots[1]]).abs())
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
    fn log_likelihood_gradient(&self, strengths: &[f64]) -> Vec<f64> {
        let mut surplus = vec![0.0; self.fixed_strengths.len()];
        for totals in self.pairing_totals {
            let draws = self.prior_draws_for_pairing(totals);
            let unexpected = totals.points + draws / 2.0
                - (totals.games + draws) * predicted_score(strengths, totals);
            surplus[totals.bots[0]] += unexpected;
            surplus[totals.bots[1]] -= unexpected;
        }
        self.bots_with_fixed_strength().for_each(|bot| surplus[bot] = 0.0);
        surplus
    }

    fn prior_draws_for_pairing(&self, totals: &PairingTotals) -> f64 {
        // Imaginary draws are added to keep a rating finite when a bot wins or loses every game. A
        // bot whose strength is fixed in advance needs no such draws, so only the other bots add
        // them.
        let free = totals.bots.iter().filter(|&&bot| self.fixed_strengths[bot].is_none());
        free.map(|&bot| PRIOR_DRAWS_PER_BOT / self.opponent_counts[bot]).sum::<f64>() / 2.0
    }

    /// Returns the Fisher information matrix at `strengths`, adjusted so that it can be inverted
    /// and so that known strengths do not move.
    fn information_matrix(&self, strengths: &[f64]) -> Matrix {
        let mut information = self.laplacian(|totals| {
            let fitted = predicted_score(strengths, totals);
            (totals.games + self.prior_draws_for_pairing(totals)) * fitted * (1.0 - fitted)
        });
        if self.bots_with_fixed_strength().next().is_none() {
            // Adding a constant to every entry fixes the mean strength, which makes the matrix
            // invertible.
            information.add_scalar(1.0);
        }
        for bot in self.bots_with_fixed_strength() {
            for other in 0..self.fixed_strengths.len() {
                (information[(bot, other)], information[(other, bot)]) = (0.0, 0.0);
            }
            information[(bot, bot)] = 1.0;
        }
        information
    }

    /// Returns the Laplacian matrix of the graph that has an edge of the given `weight` between
    /// every two bots that have played each other.
    fn laplacian(&self, weight: impl Fn(&PairingTotals) -> f64) -> Matrix {
        let mut matrix = Matrix::zeros(self.fixed_strengths.len());
        for totals in self.pairing_totals {
            let [a, b] = totals.bots;
            let weight = weight(totals);
            matrix[(a, a)] += weight;
            matrix[(b, b)] += weight;
            matrix[(a, b)] -= weight;
            matrix[(b, a)] -= weight;
        }
        matrix
    }
}

/// Returns the score that `strengths` predict for the first bot of `totals`.
fn predicted_score(strengths: &[f64], totals: &PairingTotals) -> f64 {
    expected_score((strengths[totals.bots[0]] - strengths[totals.bots[1]]) * ELO_PER_LOG_ODDS)
}
