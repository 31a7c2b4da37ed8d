//! Writes the conclusion of a sequential probability ratio test (`--sprt`).

use super::comparison::{forfeits, listed_openings, played_alike, why_stuck};
use crate::base::text::counted;
use crate::report::wording::AGAINST_REPEATS;
use crate::report::{RunOverview, percent, signed};
use crate::results::standings::{BASELINE, Figures, Meeting, NEW, Sequential, Verdict};
use crate::stats::sprt::{Hypothesis, Model};

/// The correlation between games from the same opening at which more rounds are no longer worth
/// recommending.
const CLOSE_CORRELATION: f64 = 0.9;

/// Returns the conclusion of a sequential test: whether the change passes or fails, or why the test
/// is undecided.
pub fn sentence(overview: &RunOverview, sequential: &Sequential) -> Option<String> {
    let manifest = &overview.run.manifest;
    let meeting = overview.rankings.meeting(NEW, BASELINE)?;
    let [new, old] = [NEW, BASELINE].map(|bot| &manifest.bots[bot].name);
    let sprt = sequential.sprt;
    let rounds = counted(sequential.rounds, "round");
    if meeting.is_alike {
        return Some(format!("After {rounds}: {}", played_alike(manifest, &meeting)));
    }
    let (elo0, elo1) = (sprt.elo0, sprt.elo1);
    let unit = match sprt.model {
        Model::Logistic => "Elo",
        Model::Normalized => "normalized Elo",
    };
    let measured = || {
        let figures = Figures::new(&sequential.counted().performance());
        match figures.elo {
            Some(elo) => format!("{new} measured {} Elo against {old}", signed(Some(elo), 0)),
            None => format!("{new} scored {} against {old}", percent(figures.score)),
        }
    };
    let verdict = match sequential.verdict {
        Some(Verdict::Accepted(Hypothesis::H1)) => format!(
            "The change passes: {}. The test was whether {new} gains {elo0} or {elo1} {unit}, and the games favour {elo1} (H1 accepted after {rounds}).",
            measured()
        ),
        Some(Verdict::Accepted(Hypothesis::H0)) => format!(
            "The change fails: {}. The test was whether {new} gains {elo0} or {elo1} {unit}, and the games favour {elo0} (H0 accepted after {rounds}).",
            measured()
        ),
        Some(Verdict::RestsOnForfeits) => {
            let kinds = &overview.rankings.tally.bots[BASELINE].forfeits;
            let (ending, commonest) = kinds.iter().max_by_key(|(_, forfeits)| forfeits.count)?;
            return Some(format!(
                "Undecided after {rounds}: {new} may lead only because of its opponent's failures. {old} forfeited in {} of the {} pairs of games, most often by {ending} ({}). Fix {old} and test again, or allow its forfeits with --max-forfeits N.",
                sequential.forfeited_pairs,
                sequential.counted().pairs().total(),
                commonest.first_cause
            ));
        }
        Some(Verdict::OpeningsUsedUp) => {
            format!("Undecided after {rounds}: {}. {AGAINST_REPEATS}", why_stuck(&meeting))
        }
        None if overview.is_complete => {
            // `cluster/slurm.sh` looks for "Undecided after" and ", the cap." in this sentence.
            format!("Undecided after {rounds}, the cap. {}", advice_at_the_cap(overview, &meeting))
        }
        None => format!("Undecided so far, after {rounds}."),
    };
    Some(verdict + &forfeits(manifest, &meeting))
}

/// Returns advice for a test that reached its `--rounds` limit undecided: play more rounds, or use
/// more openings.
fn advice_at_the_cap(overview: &RunOverview, meeting: &Meeting) -> String {
    let has_fresh_openings =
        listed_openings(overview.run).is_some_and(|listed| listed > meeting.pairs.total());
    let correlation = meeting.replays.correlation(&meeting.pairs);
    if has_fresh_openings || correlation.is_some_and(|found| found < CLOSE_CORRELATION) {
        return "The test needs more games than --rounds allows. Resume the run with a higher --rounds.".to_owned();
    }
    format!("Every opening has been played. {AGAINST_REPEATS}")
}
