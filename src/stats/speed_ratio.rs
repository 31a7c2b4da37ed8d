//! Estimates the ratio of two bots' speeds, from several timed runs in which the bots took turns.

use super::repeated_openings::student_t_95;

/// The ratio of two bots' speeds, with its 95% confidence interval from `low` to `high`.
#[derive(Clone, Copy, Debug, serde::Serialize)]
pub struct SpeedRatio {
    pub ratio: f64,
    pub low: f64,
    pub high: f64,
}

impl SpeedRatio {
    /// Returns the geometric mean of the runs' speed ratios, with its 95% confidence interval.
    /// Returns `None` if fewer than two ratios are positive and finite.
    pub fn from_samples(ratios: &[f64]) -> Option<SpeedRatio> {
        let logs =
            Vec::from_iter(ratios.iter().map(|ratio| ratio.ln()).filter(|log| log.is_finite()));
        let freedom = logs.len().checked_sub(1).filter(|&freedom| freedom > 0)?;
        let mean = logs.iter().sum::<f64>() / logs.len() as f64;
        let variance = logs.iter().map(|log| (log - mean).powi(2)).sum::<f64>() / freedom as f64;
        let half_width = student_t_95(freedom as f64) * (variance / logs.len() as f64).sqrt();
        Some(SpeedRatio {
            ratio: mean.exp(),
            low: (mean - half_width).exp(),
            high: (mean + half_width).exp(),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::seed::SeededRng;

    #[test]
    fn the_interval_holds_the_true_ratio_nineteen_times_in_twenty() {
        let mut rng = SeededRng::new(1);
        let mut noise =
            || (0..12).map(|_| rng.random_below(1000) as f64 / 999.0 - 0.5).sum::<f64>() / 10.0;
        for runs in [2, 5, 8] {
            let found = (0..2000).filter_map(|_| {
                SpeedRatio::from_samples(&Vec::from_iter((0..runs).map(|_| 1.5 * noise().exp())))
            });
            let held = found.filter(|it| (it.low..it.high).contains(&1.5)).count();
            assert!((1870..1930).contains(&held), "{runs} {held}");
        }
        assert!(SpeedRatio::from_samples(&[1.5]).is_none());
    }
}
