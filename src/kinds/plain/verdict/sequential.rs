//! How a sequential test ended.

use super::comparison::{forfeits, listed_openings, played_alike, why_stuck};
use crate::base::text::counted;
use crate::report::Overview;
use crate::report::wording::AGAINST_REPEATS;
use crate::results::standings::{BASELINE, Meeting, NEW, Sequential, Verdict};
use crate::stats::sprt::Hypothesis;

/// Replays that are more alike than this are not worth a higher cap.
const CLOSE_CORRELATION: f64 = 0.9;

pub fn sentence(overview: &Overview, sequential: &Sequential) -> Option<String> {
    let manifest = &overview.run.manifest;
    let meeting = overview.rankings.meeting(NEW, BASELINE)?;
    let [new, old] = [NEW, BASELINE].map(|bot| &manifest.bots[bot].name);
    let sprt = sequential.sprt;
    let rounds = counted(sequential.rounds, "round");
    if meeting.is_alike {
        return Some(format!("After {rounds}: {}", played_alike(manifest, &meeting)));
    }
    let gap = |likelier: f64, other: f64| {
        format!(
            "the lead of {new} over {old} is more likely {likelier} than {other} {} Elo",
            sprt.model.name()
        )
    };
    let verdict = match sequential.verdict {
        Some(Verdict::Accepted(Hypothesis::H1)) => {
            format!("H1 accepted after {rounds}: {}. The change passes.", gap(sprt.elo1, sprt.elo0))
        }
        Some(Verdict::Accepted(Hypothesis::H0)) => {
            format!("H0 accepted after {rounds}: {}. The change fails.", gap(sprt.elo0, sprt.elo1))
        }
        Some(Verdict::RestsOnForfeits) => {
            let kinds = &overview.rankings.tally.bots[BASELINE].forfeits;
            let (ending, commonest) = kinds.iter().max_by_key(|(_, forfeits)| forfeits.count)?;
            return Some(format!(
                "Undecided after {rounds}: the lead of {new} rests on the baseline's failures. {old} forfeited in {} of the {} pairs, most often by {ending} ({}). Mend it and test again, or allow its forfeits with --max-forfeits N.",
                sequential.forfeited_pairs,
                sequential.counted().pairs().total(),
                commonest.first_cause
            ));
        }
        Some(Verdict::OpeningsUsedUp) => {
            format!("Undecided after {rounds}: {}. {AGAINST_REPEATS}", why_stuck(&meeting))
        }
        None if overview.is_complete => {
            format!("Undecided after {rounds}, the cap. {}", advice_at_the_cap(overview, &meeting))
        }
        None => format!("Undecided so far, after {rounds}."),
    };
    Some(verdict + &forfeits(manifest, &meeting))
}

fn advice_at_the_cap(overview: &Overview, meeting: &Meeting) -> String {
    let has_fresh_openings =
        listed_openings(overview.run).is_some_and(|listed| listed > meeting.pairs.total());
    let correlation = meeting.replays.correlation(&meeting.pairs);
    if has_fresh_openings || correlation.is_some_and(|found| found < CLOSE_CORRELATION) {
        return "Resume the run with a higher --rounds.".to_owned();
    }
    format!("Every opening has been played. {AGAINST_REPEATS}")
}
