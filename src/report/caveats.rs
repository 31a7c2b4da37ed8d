//! Writes the warnings that tell a reader when a run's results are less reliable than they look.

use std::collections::BTreeSet;

use super::overview::RunOverview;
use super::wording::{REPEATED_GAMES_ADVICE, join_names};
use crate::base::text::count_with_noun;
use crate::game::BotId;
use crate::results::standings::{HeadToHeadResult, Rankings, RunTally};
use crate::stats::rating::groups::strongly_connected_bot_groups;

/// A reason why a run's results are less reliable than they look. It is shown as a warning.
pub enum Caveat {
    /// Two bots kept repeating the same games, so their result is less certain than the number of
    /// games suggests. `first` is one such pairing, and `others` counts the rest.
    RepeatedGames { first: Box<HeadToHeadResult>, others: usize },
    /// Some bots won, or lost, every game against the rest, so the Elo difference cannot be
    /// measured.
    UnboundedEloGap { bots: Vec<BotId>, have_won: bool, groups: usize },
    /// The bot with this name was changed during the run.
    BotChangedDuringRun(String),
}

/// Returns all of a run's warnings: those that any run can have, and `own`, which are specific to
/// this kind of run, such as a league or a knockout.
pub fn all_caveats(overview: &RunOverview, own: Vec<Caveat>) -> Vec<Caveat> {
    let is_repetitive = |head_to_head: &HeadToHeadResult| {
        head_to_head.has_mostly_duplicate_games()
            || head_to_head.repeated_openings.are_openings_used_up(&head_to_head.pairs)
    };
    let mut repetitive = overview.rankings.all_head_to_heads().filter(is_repetitive);
    let repeats = repetitive
        .next()
        .map(|first| Caveat::RepeatedGames { first: first.into(), others: repetitive.count() });
    let changed =
        overview.run.manifest.changed_bots.iter().cloned().map(Caveat::BotChangedDuringRun);
    repeats.into_iter().chain(own).chain(changed).collect()
}

impl Caveat {
    /// Returns a warning about the smallest group of bots that won, or lost, every game against the
    /// other bots. Returns `None` if there is no such group.
    pub fn find_perfect_or_zero_score(tally: &RunTally) -> Option<Caveat> {
        let groups =
            strongly_connected_bot_groups(tally.bots.len(), &tally.pairings.totals_for_elo_fit());
        let ends =
            groups.iter().filter(|group| group.has_scored_outside != group.has_conceded_outside);
        let smallest = ends.min_by_key(|group| group.bots.len())?;
        let bots = smallest.bots.iter().copied().map(BotId).collect();
        Some(Caveat::UnboundedEloGap {
            bots,
            have_won: smallest.won_all_against_other_groups(),
            groups: groups.len(),
        })
    }

    /// Returns the text of the warning.
    pub fn message(&self, overview: &RunOverview) -> String {
        let name = |bot: BotId| overview.run.manifest.bots[bot].name.as_str();
        match self {
            Caveat::RepeatedGames { first, others } => {
                let others = match others {
                    0 => String::new(),
                    more => format!(
                        " The same problem affects {other_pairs} of bots.",
                        other_pairs = count_with_noun(more, "other pair")
                    ),
                };
                let games = first.score_stats.games;
                let [bot, opponent] = [first.bot, first.opponent].map(name);
                match first.has_mostly_duplicate_games() {
                    true => format!(
                        "only {distinct} of the {games} games between {bot} and {opponent} are \
                         distinct.{others} Repeating a game does not make the result more \
                         certain. {REPEATED_GAMES_ADVICE}",
                        distinct = first.distinct_games
                    ),
                    false => {
                        format!(
                            "the opening (the first moves, which the referee sets) mostly decides \
                             who wins the {games} games between {bot} and {opponent}.{others} \
                             Playing the same openings again adds little information. \
                             {REPEATED_GAMES_ADVICE}"
                        )
                    }
                }
            }
            Caveat::UnboundedEloGap { bots, have_won, groups } => format!(
                "{} {} every game against the other bots, so the difference in strength cannot be measured: it may be far larger than the Elo figures and their intervals show.{} To measure the difference, add a bot whose strength is in between.",
                join_names(&Vec::from_iter(bots.iter().copied().map(name))),
                if *have_won { "won" } else { "lost" },
                if *groups == 2 {
                    String::new()
                } else {
                    format!(
                        " Such one-sided results split the bots into {groups} groups, and ratings \
                         from different groups cannot be compared."
                    )
                }
            ),
            Caveat::BotChangedDuringRun(bot) => {
                format!(
                    "{bot} was changed during the run, so its results mix two versions. To \
                     measure one version alone, start a new run."
                )
            }
        }
    }
}

/// Returns a note that says how many different openings the results are based on, if some openings
/// were played more than once. Otherwise returns an empty string.
pub fn replayed_openings_note(rankings: &Rankings) -> String {
    let pairings = || rankings.tally.pairings.iter().map(|(_, pairing)| pairing);
    let replayed = || {
        pairings().filter(|pairing| {
            pairing
                .repeated_opening_stats()
                .within_opening_correlation(&pairing.game_pair_counts())
                .is_some()
        })
    };
    let counts = BTreeSet::from_iter(replayed().map(|pairing| {
        pairing.repeated_opening_stats().distinct_opening_count(&pairing.game_pair_counts())
    }));
    let Some(&openings) = counts.last() else { return String::new() };
    let played: u64 = replayed().map(|pairing| pairing.game_pair_counts().total()).sum();
    let worth: f64 =
        replayed().map(|pairing| pairing.game_pair_counts().independent_pair_count()).sum();
    let scope = if openings == 1 { " Other openings may give a different result." } else { "" };
    let at_most = if counts.len() > 1 { "at most " } else { "" };
    let openings = format!("{at_most}{}", count_with_noun(openings, "opening"));
    let basis = match replayed().count() {
        some if some < pairings().count() => format!(
            "For the {pairs} of bots that replayed openings (played the same starting moves more \
             than once), the result is based on {openings}.",
            pairs = count_with_noun(some, "pair")
        ),
        _ => format!("The result is based on {openings}."),
    };
    let discount = match worth.round() < played as f64 {
        true => format!(
            " Games from the same opening tend to end alike. So these {played} pairs of games tell \
             you only as much as {worth:.0} would if each pair had its own opening."
        ),
        false => String::new(),
    };
    format!("{basis}{scope}{discount}")
}
