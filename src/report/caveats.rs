//! What a reader of the tables has to be told, in order not to trust them too far.

use super::overview::Overview;
use super::wording::{AGAINST_REPEATS, listed};
use crate::base::text::counted;
use crate::game::BotId;
use crate::results::standings::{Meeting, Rankings, Tally};
use crate::stats::rating::groups::groups;

pub enum Caveat {
    /// A pairing whose games tell less than their number says, and how many others are like it.
    Repeats {
        first: Box<Meeting>,
        others: usize,
    },
    /// Some bots won, or lost, every game against the rest.
    UnboundedGap {
        bots: Vec<BotId>,
        have_won: bool,
        groups: usize,
    },
    ChangedPartWay(String),
}

/// Those of any run, around the kind's `own`.
pub fn all_caveats(overview: &Overview, own: Vec<Caveat>) -> Vec<Caveat> {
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

    pub fn in_words(&self, overview: &Overview) -> String {
        let name = |bot: BotId| overview.run.manifest.bots[bot].name.as_str();
        match self {
            Caveat::Repeats { first, others } => {
                let others = match others {
                    0 => String::new(),
                    more => format!(", and likewise in {}", counted(more, "other pairing")),
                };
                let games = format!(
                    "the {} games between {} and {}",
                    first.figures.games,
                    name(first.bot),
                    name(first.opponent)
                );
                match first.is_mostly_repeats() {
                    true => format!(
                        "only {} of {games} are distinct{others}. Repeats narrow no interval. {AGAINST_REPEATS}",
                        first.distinct_games
                    ),
                    false => {
                        format!("the opening mostly decides {games}{others}. {AGAINST_REPEATS}")
                    }
                }
            }
            Caveat::UnboundedGap { bots, have_won, groups } => format!(
                "{} {} every game against the other bots, so the gap has no bound: it may be far wider than the Elo figures and their intervals show.{} A bot of a strength in between would measure it.",
                listed(&Vec::from_iter(bots.iter().copied().map(name))),
                if *have_won { "won" } else { "lost" },
                if *groups == 2 {
                    String::new()
                } else {
                    format!(" In all, the field falls into {groups} such groups.")
                }
            ),
            Caveat::ChangedPartWay(bot) => {
                format!("{bot} was changed part-way, so its figures mix two versions.")
            }
        }
    }
}

/// What the figures rest on, once openings have come round again.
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
    let scope = if openings == 1 { ", and holds for that one alone" } else { "" };
    let subject = match replayed().count() {
        some if some < pairings().count() => {
            format!("In {} with replayed openings, the result", counted(some, "pairing"))
        }
        _ => "The result".to_owned(),
    };
    let discount = match worth.round() < played as f64 {
        true => format!(
            " Replays count only as far as they are independent: {played} pairs of games count as {worth:.0}."
        ),
        false => String::new(),
    };
    format!("{subject} rests on {}{scope}.{discount}", counted(openings, "opening"))
}
