//! What a reader of the tables has to be told, in order not to trust them too far.

use crate::base::text::counted;
use crate::results::standings::{Meeting, Tables};
use crate::results::store::Manifest;
use crate::stats::rating::groups::groups;
use crate::ui::terminal::verdict::AGAINST_REPEATS;

const MOST_NAMED: usize = 5;

pub fn warnings(manifest: &Manifest, tables: &Tables) -> Vec<String> {
    let changed = (manifest.changed_bots.iter())
        .map(|bot| format!("{bot} was changed part-way, so its figures mix two versions."));
    let found = [repeats(manifest, tables), unbounded_gap(manifest, tables)];
    found.into_iter().flatten().chain(changed).collect()
}

fn repeats(manifest: &Manifest, tables: &Tables) -> Option<String> {
    let is_repetitive = |meeting: &Meeting| {
        meeting.is_mostly_repeats() || meeting.replays.are_used_up(&meeting.pairs)
    };
    let mut repetitive = tables.pairings().filter(is_repetitive);
    let first = repetitive.next()?;
    let [bot, opponent] = [first.bot, first.opponent].map(|bot| &manifest.bots[bot].name);
    let others = match repetitive.count() {
        0 => String::new(),
        more => format!(", and likewise in {}", counted(more, "other pairing")),
    };
    let games = format!("the {} games between {bot} and {opponent}", first.figures.games);
    Some(if first.is_mostly_repeats() {
        format!(
            "only {} of {games} are distinct{others}. Repeats narrow no interval. {AGAINST_REPEATS}",
            first.distinct_games
        )
    } else {
        format!("the opening mostly decides {games}{others}. {AGAINST_REPEATS}")
    })
}

/// With two bots the last line says it, and other kinds of run do not rank by these gaps.
fn unbounded_gap(manifest: &Manifest, tables: &Tables) -> Option<String> {
    manifest.settings.kind.round_robin().filter(|_| manifest.bots.len() > 2)?;
    let groups = groups(manifest.bots.len(), &tables.tally.pairings.encounters());
    let ends = groups.iter().filter(|group| group.has_scored_outside != group.has_conceded_outside);
    let smallest = ends.min_by_key(|group| group.bots.len())?;
    let names: Vec<&str> =
        smallest.bots.iter().map(|&bot| manifest.bots[bot].name.as_str()).collect();
    let result = if smallest.won_every_game_outside() { "won" } else { "lost" };
    let others = match groups.len() {
        2 => String::new(),
        count => format!(" In all, the field falls into {count} such groups."),
    };
    Some(format!(
        "{} {result} every game against the other bots, so the gap has no bound: it may be far wider than the Elo figures and their intervals show.{others} A bot of a strength in between would measure it.",
        listed(&names)
    ))
}

/// As in `a, b and c`, or `a, b and 7 more`.
pub fn listed(all: &[&str]) -> String {
    let mut names: Vec<String> = all.iter().take(MOST_NAMED).map(|&name| name.to_owned()).collect();
    if all.len() > MOST_NAMED {
        names.push(format!("{} more", all.len() - MOST_NAMED));
    }
    let last = names.pop().unwrap_or_default();
    if names.is_empty() { last } else { format!("{} and {last}", names.join(", ")) }
}

/// What the figures rest on, once openings have come round again.
pub fn openings(tables: &Tables) -> String {
    let pairings = || tables.tally.pairings.iter().map(|(_, pairing)| pairing);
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
    format!(
        "The result rests on {}{scope}. Replays count only as far as they are independent: {played} pairs of games count as {worth:.0}.",
        counted(openings, "opening")
    )
}
