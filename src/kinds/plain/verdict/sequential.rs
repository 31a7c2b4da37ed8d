//! Writes the conclusion of a sequential probability ratio test (`--sprt`).

use super::comparison::{
    describe_forfeits, describe_identical_play, distinct_opening_count, why_more_rounds_cannot_help,
};
use crate::base::text::count_with_noun;
use crate::report::wording::REPEATED_GAMES_ADVICE;
use crate::report::{RunOverview, format_percent, format_signed};
use crate::results::standings::{
    BASELINE_BOT, BOT_UNDER_TEST, HeadToHeadResult, ScoreStats, SequentialTest,
    SequentialTestVerdict,
};
use crate::stats::sprt::{EloModel, Hypothesis};

/// If the results of games that repeat an opening are correlated this strongly, the advice no
/// longer recommends more rounds, since they would mostly repeat earlier results.
const HIGH_SAME_OPENING_CORRELATION: f64 = 0.9;

/// Returns the conclusion of a sequential test: whether the change passes or fails, or why the test
/// is undecided.
pub fn describe_sprt_verdict(
    overview: &RunOverview,
    sequential: &SequentialTest,
) -> Option<String> {
    let manifest = &overview.run.manifest;
    let head_to_head = overview.rankings.head_to_head(BOT_UNDER_TEST, BASELINE_BOT)?;
    let [new, old] = [BOT_UNDER_TEST, BASELINE_BOT].map(|bot| &manifest.bots[bot].name);
    let sprt = sequential.sprt;
    let rounds = count_with_noun(sequential.rounds, "round");
    if head_to_head.has_played_identically {
        return Some(format!(
            "After {rounds}: {}",
            describe_identical_play(manifest, &head_to_head)
        ));
    }
    let (elo0, elo1) = (sprt.elo0, sprt.elo1);
    let unit = match sprt.model {
        EloModel::Logistic => "Elo",
        EloModel::Normalized => "normalized Elo",
    };
    let measured = || {
        let figures = ScoreStats::new(&sequential.tally_of_counted_games().performance());
        match figures.elo {
            Some(elo) => {
                format!("{new} measured {} Elo against {old}", format_signed(Some(elo), 0))
            }
            None => format!("{new} scored {} against {old}", format_percent(figures.score)),
        }
    };
    let verdict = match sequential.verdict {
        Some(SequentialTestVerdict::Accepted(Hypothesis::H1)) => format!(
            "The change passes: {}. The test compared two hypotheses: that {new} gains {elo0} \
             {unit} (H0), and that it gains {elo1} (H1). The games favour {elo1} (H1 accepted \
             after {rounds}).",
            measured()
        ),
        Some(SequentialTestVerdict::Accepted(Hypothesis::H0)) => format!(
            "The change fails: {}. The test compared two hypotheses: that {new} gains {elo0} \
             {unit} (H0), and that it gains {elo1} (H1). The games favour {elo0} (H0 accepted \
             after {rounds}).",
            measured()
        ),
        Some(SequentialTestVerdict::TooManyBaselineForfeits) => {
            let kinds = &overview.rankings.tally.bots[BASELINE_BOT].forfeits;
            let (ending, commonest) = kinds.iter().max_by_key(|(_, forfeits)| forfeits.count)?;
            return Some(format!(
                "Undecided after {rounds}: {new} may lead only because of its opponent's failures. {old} forfeited in {} of the {} pairs of games, most often by {ending} ({}). Fix {old} and test again, or allow its forfeits with --max-forfeits N.",
                sequential.forfeited_pairs,
                sequential.tally_of_counted_games().game_pair_counts().total(),
                commonest.first_cause
            ));
        }
        Some(SequentialTestVerdict::OpeningsUsedUp) => {
            format!(
                "Undecided after {rounds}: {}. {REPEATED_GAMES_ADVICE}",
                why_more_rounds_cannot_help(&head_to_head)
            )
        }
        None if overview.is_complete => {
            // Do not reword "Undecided after" or ", the cap.". The script `cluster/slurm.sh`
            // searches the output for both, to decide whether to play more rounds.
            format!(
                "Undecided after {rounds}, the cap. {}",
                advice_for_undecided_sprt(overview, &head_to_head)
            )
        }
        None => format!(
            "Undecided so far, after {rounds}. The test needs more games to tell whether {new} is \
             stronger than {old}."
        ),
    };
    Some(verdict + &describe_forfeits(manifest, &head_to_head))
}

/// Returns advice for a test that reached its `--rounds` limit undecided: play more rounds, or use
/// more openings.
fn advice_for_undecided_sprt(overview: &RunOverview, head_to_head: &HeadToHeadResult) -> String {
    let has_fresh_openings = distinct_opening_count(overview.run)
        .is_some_and(|listed| listed > head_to_head.pairs.total());
    let correlation =
        head_to_head.repeated_openings.within_opening_correlation(&head_to_head.pairs);
    if has_fresh_openings || correlation.is_some_and(|found| found < HIGH_SAME_OPENING_CORRELATION)
    {
        return "The test needs more games than --rounds allows. Resume the run with a higher --rounds.".to_owned();
    }
    format!("Every opening has been played. {REPEATED_GAMES_ADVICE}")
}
