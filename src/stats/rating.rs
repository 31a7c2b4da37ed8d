//! Bradley-Terry ratings for a whole field, with sandwich errors from the spread of the pairs.

use nalgebra::{DMatrix, DVector};

use super::Z95;
use super::elo::{PER_LOG_ODDS, expected_score};
use super::pairs::Pairs;

/// Imagined draws for each bot, shared among its pairings, which keep a perfect score finite.
const VIRTUAL_DRAWS: f64 = 2.0;

/// The games of one pairing, from the side of the first of `bots`.
#[derive(Clone, Copy, Debug)]
pub struct Encounter {
    pub bots: [usize; 2],
    pub games: f64,
    pub points: f64,
    pub pairs: Pairs,
}

/// Elo against the field's average. An end of the interval is `None` where the games set no bound.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Rating {
    pub elo: f64,
    pub low: Option<f64>,
    pub high: Option<f64>,
}

/// A bot without games has no rating, and nobody has one until games link all the others.
pub fn rate(bots: usize, encounters: &[Encounter]) -> Vec<Option<Rating>> {
    let field = Field::new(bots, encounters);
    let mut ratings = vec![None; bots];
    if let Some(fitted) = field.ratings() {
        field.members.iter().zip(fitted).for_each(|(&bot, rating)| ratings[bot] = Some(rating));
    }
    ratings
}

/// The bots that have played, renumbered from 0.
struct Field {
    members: Vec<usize>,
    encounters: Vec<Encounter>,
    opponents: Vec<f64>,
}

impl Field {
    fn new(bots: usize, encounters: &[Encounter]) -> Field {
        let played = || encounters.iter().filter(|encounter| encounter.games > 0.0);
        let mut opponents = vec![0.0; bots];
        played().flat_map(|encounter| encounter.bots).for_each(|bot| opponents[bot] += 1.0);
        let members: Vec<usize> = (0..bots).filter(|&bot| opponents[bot] > 0.0).collect();
        opponents.retain(|&count| count > 0.0);
        let renumber = |bot: usize| members.partition_point(|&member| member < bot);
        let encounters = played()
            .map(|encounter| Encounter { bots: encounter.bots.map(renumber), ..*encounter })
            .collect();
        Field { members, encounters, opponents }
    }

    fn ratings(&self) -> Option<Vec<Rating>> {
        if self.members.is_empty() || !self.is_linked() {
            return None;
        }
        let strengths = self.fit()?;
        let inverse = self.curvature(&strengths).cholesky()?.inverse();
        let noise = self.laplacian(|encounter| {
            let size = encounter.pairs.effective_size().unwrap_or(1.0);
            let fitted = chance(&strengths, encounter);
            encounter.games.powi(2) * fitted * (1.0 - fitted) / size
        });
        let weighted = noise * &inverse;

        let mut won_and_lost = vec![[0.0; 2]; self.members.len()];
        for encounter in &self.encounters {
            for (side, points) in
                [encounter.points, encounter.games - encounter.points].into_iter().enumerate()
            {
                won_and_lost[encounter.bots[side]][0] += points;
                won_and_lost[encounter.bots[1 - side]][1] += points;
            }
        }
        let rating = |bot: usize| {
            let elo = strengths[bot] * PER_LOG_ODDS;
            let reach =
                Z95 * PER_LOG_ODDS * inverse.column(bot).dot(&weighted.column(bot)).max(0.0).sqrt();
            let [won, lost] = won_and_lost[bot];
            Rating {
                elo,
                low: (won > 0.0).then_some(elo - reach),
                high: (lost > 0.0).then_some(elo + reach),
            }
        };
        Some((0..self.members.len()).map(rating).collect())
    }

    /// Newton's method on the log-likelihood. Strengths are in log-odds and sum to zero.
    fn fit(&self) -> Option<DVector<f64>> {
        let mut strengths = DVector::zeros(self.members.len());
        for _ in 0..200 {
            let mut surplus = DVector::zeros(self.members.len());
            for encounter in &self.encounters {
                let draws = self.virtual_draws(encounter);
                let unexpected = encounter.points + draws / 2.0
                    - (encounter.games + draws) * chance(&strengths, encounter);
                surplus[encounter.bots[0]] += unexpected;
                surplus[encounter.bots[1]] -= unexpected;
            }
            let step = self.curvature(&strengths).cholesky()?.solve(&surplus);
            let longest = step.amax();
            // Lopsided results flatten the likelihood, where a full step would overshoot.
            strengths += step / longest.max(1.0);
            if longest < 1e-8 {
                break;
            }
        }
        Some(strengths)
    }

    fn virtual_draws(&self, encounter: &Encounter) -> f64 {
        encounter.bots.iter().map(|&bot| VIRTUAL_DRAWS / self.opponents[bot]).sum::<f64>() / 2.0
    }

    /// Adding a constant to every entry pins the average strength, so the matrix can be inverted.
    fn curvature(&self, strengths: &DVector<f64>) -> DMatrix<f64> {
        let information = self.laplacian(|encounter| {
            let fitted = chance(strengths, encounter);
            (encounter.games + self.virtual_draws(encounter)) * fitted * (1.0 - fitted)
        });
        information.add_scalar(1.0)
    }

    fn laplacian(&self, weight: impl Fn(&Encounter) -> f64) -> DMatrix<f64> {
        let mut matrix = DMatrix::zeros(self.members.len(), self.members.len());
        for encounter in &self.encounters {
            let ([a, b], weight) = (encounter.bots, weight(encounter));
            matrix[(a, a)] += weight;
            matrix[(b, b)] += weight;
            matrix[(a, b)] -= weight;
            matrix[(b, a)] -= weight;
        }
        matrix
    }

    fn is_linked(&self) -> bool {
        let mut reached = vec![false; self.members.len()];
        reached[0] = true;
        let mut growing = true;
        while std::mem::take(&mut growing) {
            for &Encounter { bots: [a, b], .. } in &self.encounters {
                if reached[a] != reached[b] {
                    (reached[a], reached[b], growing) = (true, true, true);
                }
            }
        }
        !reached.contains(&false)
    }
}

fn chance(strengths: &DVector<f64>, encounter: &Encounter) -> f64 {
    expected_score((strengths[encounter.bots[0]] - strengths[encounter.bots[1]]) * PER_LOG_ODDS)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn encounter(bots: [usize; 2], counts: [u64; 5]) -> Encounter {
        let pairs = Pairs { counts, distinct: counts.iter().sum() };
        let games = 2.0 * pairs.total() as f64;
        Encounter { bots, games, points: games * pairs.moments().unwrap().mean, pairs }
    }

    #[test]
    fn a_gauntlet_is_rated_through_its_first_bot() {
        let gauntlet =
            [encounter([0, 1], [0, 0, 0, 50_000, 0]), encounter([0, 2], [0, 50_000, 0, 0, 0])];
        let elos: Vec<f64> =
            rate(3, &gauntlet).iter().map(|rating| rating.unwrap().elo.round()).collect();
        assert_eq!(elos, [0.0, -191.0, 191.0]);
    }

    #[test]
    fn a_perfect_score_is_finite_with_an_open_end() {
        let ratings = rate(2, &[encounter([0, 1], [0, 0, 0, 0, 50])]);
        let (winner, loser) = (ratings[0].unwrap(), ratings[1].unwrap());
        assert!((winner.elo - 200.0 * 101f64.log10()).abs() < 1e-6);
        assert!(winner.low.unwrap() > 0.0 && winner.high.is_none());
        assert!(loser.low.is_none() && loser.high.unwrap() < 0.0);
    }

    #[test]
    fn bots_that_no_games_link_are_not_compared() {
        let even = [1, 0, 1, 0, 1];
        assert_eq!(
            rate(3, &[encounter([0, 2], even)]).iter().map(Option::is_some).collect::<Vec<_>>(),
            [true, false, true]
        );
        assert_eq!(rate(4, &[encounter([0, 1], even), encounter([2, 3], even)]), [None; 4]);
    }
}
