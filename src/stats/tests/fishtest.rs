//! Checks the score, Elo, likelihood of superiority and log-likelihood ratio against values
//! computed by fishtest, Stockfish's testing framework.

use serde::Deserialize;

use crate::base::testing::read_external_test_data;
use crate::stats::elo;
use crate::stats::pairs::{GamePairCounts, MeanAndVariance};
use crate::stats::score_interval::{ScoreInterval, approx_likelihood_of_superiority};
use crate::stats::sprt::{EloModel, Sprt};

/// A set of game results, with the statistics that fishtest computed for it.
#[derive(Deserialize)]
struct Case {
    name: String,
    counts: Vec<u64>,
    elo0: f64,
    elo1: f64,
    model: EloModel,
    score: f64,
    elo: f64,
    los: f64,
    llr: Option<f64>,
}

impl Case {
    fn assert_close(&self, figure: &str, found: f64, expected: f64) {
        let tolerance = 1e-6 * expected.abs().max(1.0);
        assert!(
            (found - expected).abs() <= tolerance,
            "{}: {figure} is {found}, not {expected}",
            self.name
        );
    }

    /// Asserts that our statistics for `counts` equal fishtest's. If some outcome never occurred,
    /// only the log-likelihood ratio is compared, because fishtest's other estimates are then
    /// artefacts. Returns whether everything was compared.
    fn check<const K: usize>(&self, counts: [u64; K]) -> bool {
        if let Some(llr) = self.llr {
            let sprt = Sprt {
                elo0: self.elo0,
                elo1: self.elo1,
                alpha: 0.05,
                beta: 0.05,
                model: self.model,
            };
            self.assert_close("LLR", sprt.llr(&counts).unwrap(), llr);
        }
        if counts.contains(&0) {
            return false;
        }
        let score = MeanAndVariance::from_score_frequencies(&counts.map(|count| count as f64)).mean;
        self.assert_close("score", score, self.score);
        self.assert_close("Elo", elo::elo_difference_from_score(score).unwrap(), self.elo);
        let los = match <[u64; 5]>::try_from(&counts[..]) {
            Ok(counts) => {
                ScoreInterval::new(score, &GamePairCounts::from_independent_pairs(counts))
                    .unwrap()
                    .los
            }
            Err(_) => approx_likelihood_of_superiority(&counts, 1.0),
        };
        self.assert_close("LOS", los, self.los);
        true
    }
}

#[test]
fn one_of_fishtests_results_is_reproduced() {
    let case = Case {
        name: "290 pairs".into(),
        counts: Vec::new(),
        elo0: 0.0,
        elo1: 10.0,
        model: EloModel::Logistic,
        score: 0.579_310_345,
        elo: 55.579_780_4,
        los: 0.999_970_393,
        llr: Some(2.551_066_99),
    };
    assert!(case.check([34, 54, 63, 64, 75]));
}

#[test]
#[ignore = "needs stats_vectors.json in the folder named by REFEREE_TEST_DATA"]
fn all_of_fishtests_vectors_are_reproduced() {
    let file: serde_json::Value =
        serde_json::from_str(&read_external_test_data("stats_vectors.json")).unwrap();
    let cases: Vec<Case> = serde_json::from_value(file["cases"].clone()).unwrap();
    let ordinary = cases.iter().filter(|case| match case.counts[..] {
        [a, b, c] => case.check([a, b, c]),
        _ => case.check::<5>(case.counts[..].try_into().unwrap()),
    });
    assert_eq!((ordinary.count(), cases.len()), (10, 20));
}
