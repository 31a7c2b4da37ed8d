//! A league's table, and how its bots stand with the target.

use super::summary::{self, listed};
use super::verdict::{AGAINST_REPEATS, upset};
use crate::base::text::counted;
use crate::game::BotId;
use crate::results::kinds::Kind;
use crate::results::kinds::league::League;
use crate::results::standings::Standing;
use crate::results::store::Manifest;
use crate::stats::league::{GAMES_ACROSS_A_GAP, Place};
use crate::tournament::Overview;
use crate::tournament::schedulers::league::{State, Table};

/// Beyond this many, versions that are not current are left to `standings.csv`.
const MOST_OTHERS_SHOWN: usize = 20;

pub fn terms(league: &League, manifest: &Manifest) -> String {
    let cap =
        manifest.settings.rounds.map(|rounds| format!(", for at most {}", counted(rounds, "pair")));
    format!(
        "A league of {} in {}, played until each is placed to within {} Elo{}",
        counted(league.lines.len(), "bot"),
        counted(manifest.bots.len(), "version"),
        league.within,
        cap.unwrap_or_default()
    )
}

pub fn results(overview: &Overview, table: &Table) -> Vec<String> {
    let manifest = &overview.run.manifest;
    let others = table.states.iter().filter(|state| !state.is_current()).count();
    let is_shown = |standing: &&Standing| {
        others <= MOST_OTHERS_SHOWN || table.states[standing.bot].is_current()
    };
    let shown: Vec<&Standing> = overview.tables.standings.iter().filter(is_shown).collect();
    let anchor = settings(manifest).and_then(|league| league.anchor);
    let is_anchored = anchor.is_some_and(|anchor| table.ratings[anchor.bot].is_some());
    let scale = if is_anchored { "Elo" } else { "Elo vs field" };
    let status = |standing: &Standing| vec![label(table.states[standing.bot]).to_owned()];
    let standings = summary::standings_grid(manifest, &shown, scale, &["<"], status);

    let mut notes = Vec::new();
    if others > MOST_OTHERS_SHOWN {
        notes.push(format!("standings.csv also has the {others} versions that are not current."));
    }
    notes.extend(anchor.map(|anchor| {
        let name = &manifest.bots[anchor.bot].name;
        match is_anchored {
            true => format!(
                "{name} is anchored at {}. The intervals are against it, and the target is against the field's mean.",
                anchor.elo
            ),
            false => format!("The anchor, {name}, has no rating, so the field's mean is 0."),
        }
    }));
    notes.extend(remarks(overview, table));
    vec![standings, notes.join("\n")]
}

pub fn label(state: State) -> &'static str {
    match state {
        State::Current(Place::Wanted) => "not placed yet",
        State::Current(_) => "",
        State::Former => "former",
        State::Retired => "retired",
        State::Broken => "broken",
        State::Absent { .. } => "cannot start",
    }
}

fn settings(manifest: &Manifest) -> Option<&League> {
    match &manifest.settings.kind {
        Kind::League(league) => Some(league),
        _ => None,
    }
}

/// A word on each bot that the target does not hold for.
pub fn remarks(overview: &Overview, table: &Table) -> Vec<String> {
    let name = |bot: BotId| overview.run.manifest.bots[bot].name.as_str();
    let bots = || overview.tables.standings.iter().map(|standing| standing.bot);
    let far = bots().filter_map(|bot| {
        let State::Current(Place::FarFrom(nearest)) = table.states[bot] else { return None };
        let is_above = table.ratings[bot]?.elo > table.ratings[nearest]?.elo;
        let (share, wanted) = if is_above { ("over 80%", "stronger") } else { ("under 20%", "weaker") };
        Some(format!(
            "{} scores {share} against its nearest, {}, so games tell little, and it was placed after {GAMES_ACROSS_A_GAP}. A {wanted} opponent would place it more closely.",
            name(bot),
            name(BotId(nearest))
        ))
    });
    let is_short_of_openings =
        overview.tables.tally.pairings.iter().any(|(_, met)| met.has_used_up_its_openings());
    let cure = match is_short_of_openings {
        true => format!("The openings are used up. In a new league: {AGAINST_REPEATS}"),
        false => "Enter a bot of a strength in between.".to_owned(),
    };
    let about = |is_meant: fn(State) -> bool, remark: &str| {
        let names: Vec<&str> =
            bots().filter(|&bot| is_meant(table.states[bot])).map(name).collect();
        (!names.is_empty()).then(|| format!("{}: {remark}", listed(&names)))
    };
    let groups = [
        about(
            |state| state == State::Current(Place::AmongNeighbours),
            &format!(
                "placed against near equals only, as no games can fix the gap to the rest of the field. {cure}"
            ),
        ),
        about(
            |state| state == State::Current(Place::WithoutOpponents),
            &format!("no opponent is left from which more games would tell more. {cure}"),
        ),
        about(
            |state| state == State::Broken,
            "left out for forfeiting most games, which count in nobody's rating.",
        ),
        about(
            |state| matches!(state, State::Absent { .. }),
            "could not start, and sat out this call. Those games count in nobody's rating. Mend the cause, or use --retire.",
        ),
    ];
    let mean = table.core.as_ref().map(|core| {
        let is_outside = |bot: &BotId| table.ratings[*bot].is_some() && !core.contains(&bot.0);
        let names: Vec<&str> = bots().filter(is_outside).map(name).collect();
        format!("The field's mean leaves out {}, as that gap is too uncertain.", listed(&names))
    });
    far.chain(groups.into_iter().flatten()).chain(mean).collect()
}

pub fn sentence(overview: &Overview, table: &Table) -> String {
    let manifest = &overview.run.manifest;
    let current: Vec<&Standing> = overview
        .tables
        .standings
        .iter()
        .filter(|standing| table.states[standing.bot].is_current())
        .collect();
    let count =
        |place: Place| table.states.iter().filter(|&&state| state == State::Current(place)).count();
    let within = settings(manifest).map_or(0.0, |league| league.within);
    let progress = match (count(Place::Wanted), count(Place::Within)) {
        (0, placed) if placed == current.len() => {
            format!("Every current bot is placed to within {within} Elo.")
        }
        (0, placed) => format!(
            "Placed to within {within} Elo: {placed} of the {}. More games would not place the rest.",
            counted(current.len(), "current bot")
        ),
        (wanted, _) => format!(
            "Not placed yet: {wanted} of the {}. Give the command again to play on.",
            counted(current.len(), "current bot")
        ),
    };
    let [first, second, ..] = current[..] else { return progress };
    let (Some(least), Some(_)) = (first.figures.elo_low, second.figures.elo) else {
        return progress;
    };
    let is_clear = second.figures.elo_high.is_some_and(|most| most < least);
    format!(
        "{progress} {} leads, {} {}.{}",
        manifest.bots[first.bot].name,
        if is_clear { "clearly ahead of" } else { "with an interval that overlaps that of" },
        manifest.bots[second.bot].name,
        upset(overview, first.bot)
    )
}
