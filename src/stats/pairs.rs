//! Counts colour-swapped pairs of games by the points scored in them.

use std::ops::Add;

/// Pairs that scored 0, 0.5, 1, 1.5 and 2 points.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Pairs {
    pub counts: [u64; 5],
    /// The sum of the correlations between each pair and every other: 0 until an opening is replayed.
    pub overlap: f64,
}

impl Pairs {
    pub fn unrelated(counts: [u64; 5]) -> Pairs {
        Pairs { counts, overlap: 0.0 }
    }

    pub fn count(&mut self, half_points: u8) {
        self.counts[usize::from(half_points)] += 1;
    }

    /// How many of these pairs are worth one pair from a fresh opening.
    pub fn design_effect(&self) -> f64 {
        1.0 + self.overlap / self.total().max(1) as f64
    }

    /// How many pairs from fresh openings would hold as much information.
    pub fn independent(&self) -> f64 {
        self.total() as f64 / self.design_effect()
    }

    pub fn total(&self) -> u64 {
        self.counts.iter().sum()
    }

    /// The same pairs from the opponent's side.
    pub fn reversed(mut self) -> Pairs {
        self.counts.reverse();
        self
    }

    pub fn moments(&self) -> Option<Moments> {
        (self.total() > 0).then(|| Moments::of(&self.counts.map(|count| count as f64)))
    }

    /// How many independent coin flips would hold as much information as these pairs.
    pub fn effective_size(&self) -> Option<f64> {
        let Moments { mean, variance } = self.moments()?;
        let samples = self.independent();
        let coin_variance = mean * (1.0 - mean);
        // Two imagined coin flips keep a few lucky, equal results from looking like certainty.
        let dispersion = if coin_variance > 0.0 {
            (samples * variance / coin_variance + 2.0) / (samples + 2.0)
        } else {
            1.0
        };
        Some(samples / dispersion)
    }
}

impl Add for Pairs {
    type Output = Pairs;

    fn add(self, more: Pairs) -> Pairs {
        Pairs {
            counts: std::array::from_fn(|i| self.counts[i] + more.counts[i]),
            overlap: self.overlap + more.overlap,
        }
    }
}

/// The mean and variance of outcomes spaced evenly from 0 to 1.
#[derive(Clone, Copy, Debug)]
pub struct Moments {
    pub mean: f64,
    pub variance: f64,
}

impl Moments {
    pub fn of<const K: usize>(weights: &[f64; K]) -> Moments {
        let total: f64 = weights.iter().sum();
        let average = |of: &dyn Fn(f64) -> f64| {
            weights
                .iter()
                .zip(outcomes::<K>())
                .map(|(weight, outcome)| weight * of(outcome))
                .sum::<f64>()
                / total
        };
        let mean = average(&|outcome| outcome);
        Moments { mean, variance: average(&|outcome| (outcome - mean).powi(2)) }
    }
}

pub fn outcomes<const K: usize>() -> [f64; K] {
    std::array::from_fn(|index| index as f64 / (K - 1) as f64)
}

/// Gives outcomes that never occurred a tiny weight, as fishtest does.
pub fn regularised<const K: usize>(counts: &[u64; K]) -> [f64; K] {
    counts.map(|count| if count == 0 { 0.001 } else { count as f64 })
}
