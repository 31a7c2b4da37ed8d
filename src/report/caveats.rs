//! Writes the warnings that tell a reader when a run's results are less reliable than they look.

use super::overview::RunOverview;
use super::wording::{AGAINST_REPEATS, listed};
use crate::base::text::counted;
use crate::game::BotId;
use crate::results::standings::{Meeting, Rankings, Tally};
use crate::stats::rating::groups::groups;

/// A reason why a run's results are less reliable than they look. It is shown as a warning.
pub enum Caveat {
    /// Two bots kept repeating the same games, so their result is less certain than the number of
    /// games suggests. `first` is one such pairing, and `others` counts the rest.
    Repeats { first: Box<Meeting>, others: usize },
    /// Some bots won, or lost, every game against the rest, so the Elo difference cannot be
    /// measured.
    UnboundedGap { bots: Vec<BotId>, have_won: bool, groups: usize },
    /// The bot with this name was changed during the run.
    ChangedPartWay(String),
}

/// Returns all of a run's warnings: those that any run can have, and `own`, which come from the
/// kind of run.
pub fn all_caveats(overview: &RunOverview, own: Vec<Caveat>) -> Vec<Caveat> {
    let is_repetitive = |meeting: &Meeting| {
        meeting.is_mostly_repeats() || meeting.replays.are_used_up(&meeting.pairs)
    };
    let mut repetitive = overview.rankings.pairings().filter(is_repetitive);
    let repeats = repetitive
        .next()
        .map(|first| Caveat::Repeats { first: first.into(), others: repetitive.count() });
    let changed = overview.run.manifest.changed_bots.iter().cloned().map(Caveat::ChangedPartWay);
    repeats.into_iter().chain(own).chain(changed).collect()
}

impl Caveat {
    /// Returns a warning about the smallest group of bots that won, or lost, every game against the
    /// other bots. Returns `None` if there is no such group.
    pub fn unbounded_gap(tally: &Tally) -> Option<Caveat> {
        let groups = groups(tally.bots.len(), &tally.pairings.encounters());
        let ends =
            groups.iter().filter(|group| group.has_scored_outside != group.has_conceded_outside);
        let smallest = ends.min_by_key(|group| group.bots.len())?;
        let bots = smallest.bots.iter().copied().map(BotId).collect();
        Some(Caveat::UnboundedGap {
            bots,
            have_won: smallest.won_every_game_outside(),
            groups: groups.len(),
        })
    }

    /// Returns the text of the warning.
    pub fn in_words(&self, overview: &RunOverview) -> String {
        let name = |bot: BotId| overview.run.manifest.bots[bot].name.as_str();
        match self {
            Caveat::Repeats { first, others } => {
                let others = match others {
                    0 => String::new(),
                    more => {
                        format!(", and the same problem affects {}", counted(more, "other pairing"))
                    }
                };
                let games = format!(
                    "the {} games between {} and {}",
                    first.figures.games,
                    name(first.bot),
                    name(first.opponent)
                );
                match first.is_mostly_repeats() {
                    true => format!(
                        "only {} of {games} are distinct{others}. Repeating a game does not make the result more certain. {AGAINST_REPEATS}",
                        first.distinct_games
                    ),
                    false => {
                        format!(
                            "the opening mostly decides {games}{others}. Playing the same openings again adds little information. {AGAINST_REPEATS}"
                        )
                    }
                }
            }
            Caveat::UnboundedGap { bots, have_won, groups } => format!(
                "{} {} every game against the other bots, so the difference in strength cannot be measured: it may be far larger than the Elo figures and their intervals show.{} To measure it, add a bot whose strength is in between.",
                listed(&Vec::from_iter(bots.iter().copied().map(name))),
                if *have_won { "won" } else { "lost" },
                if *groups == 2 {
                    String::new()
                } else {
                    format!(
                        " The bots form {groups} groups that cannot be compared for this reason."
                    )
                }
            ),
            Caveat::ChangedPartWay(bot) => {
                format!("{bot} was changed during the run, so its results mix two versions.")
            }
        }
    }
}

/// Returns a note that says how many different openings the results are based on, if some openings
/// were played more than once. Otherwise returns an empty string.
pub fn replayed_openings(rankings: &Rankings) -> String {
    let pairings = || rankings.tally.pairings.iter().map(|(_, pairing)| pairing);
    let replayed =
        || pairings().filter(|pairing| pairing.replays().correlation(&pairing.pairs()).is_some());
    let Some(openings) =
        replayed().map(|pairing| pairing.replays().openings(&pairing.pairs())).max()
    else {
        return String::new();
    };
    let played: u64 = replayed().map(|pairing| pairing.pairs().total()).sum();
    let worth: f64 = replayed().map(|pairing| pairing.pairs().independent()).sum();
    let scope = if openings == 1 { ", and may be different for other openings" } else { "" };
    let subject = match replayed().count() {
        some if some < pairings().count() => {
            format!("In {} with replayed openings, the result", counted(some, "pairing"))
        }
        _ => "The result".to_owned(),
    };
    let discount = match worth.round() < played as f64 {
        true => format!(
            " Games from the same opening tend to end alike, so {played} pairs of games count as {worth:.0}."
        ),
        false => String::new(),
    };
    format!("{subject} is based on {}{scope}.{discount}", counted(openings, "opening"))
}
