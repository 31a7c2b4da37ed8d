//! What a run prints before and after its games.

mod warnings;

use std::path::Path;

pub use warnings::{listed, warnings};

use super::console;
use super::grid::{grid, percent, signed};
use super::verdict;
use crate::base::text::counted;
use crate::game::BotId;
use crate::results::kinds::Kind;
use crate::results::settings::Settings;
use crate::results::standings::{Figures, Forfeits, Meeting, Sequential, Standing, Tables};
use crate::results::store::cells::decimal;
use crate::results::store::{Manifest, Run};
use crate::tournament::Overview;
use crate::tournament::schedulers::Findings;
use crate::ui::{REPORT, marks};

/// Beyond this many pairings a list is harder to read than a matrix.
const LISTED_PAIRINGS: usize = 10;
pub const LOS: &str = "LOS is the chance that the first bot is the stronger.";
const BOTS_IN_MATRIX: usize = 16;

pub fn roster(manifest: &Manifest, source: &str, here: &Path) -> String {
    let shown = match manifest.settings.kind {
        Kind::Rate(rate) => rate.entered,
        _ => manifest.bots.len(),
    };
    let rows = manifest.bots[..shown]
        .iter()
        .map(|bot| vec![String::new(), bot.name.clone(), bot.describe(here)]);
    format!("Bots, {source}:{}", grid(&["<"; 3], rows))
}

/// The conditions of play, in one line.
pub fn conditions(manifest: &Manifest) -> String {
    conditions_of(&manifest.settings)
}

pub fn conditions_of(settings: &Settings) -> String {
    format!("{}, seed {}", conditions_but_the_seed(settings).join(", "), settings.seed)
}

pub fn conditions_but_the_seed(settings: &Settings) -> Vec<String> {
    let conditions = &settings.conditions;
    let mut parts = vec![
        format!("{} board", conditions.size),
        conditions.time.to_string(),
        settings.openings.to_string(),
    ];
    parts.extend(
        conditions.memory_bytes.map(|bytes| format!("{} of memory", bytesize::ByteSize(bytes))),
    );
    parts.extend(conditions.sandbox.then(|| "sandboxed".to_owned()));
    parts.extend(settings.shard().map(|shard| format!("shard {shard}")));
    parts
}

/// The conditions of play, and on a second line what is to be played.
pub fn terms(manifest: &Manifest) -> String {
    let games = match &manifest.settings.kind {
        Kind::RoundRobin(_) => arithmetic(manifest),
        Kind::Grade(grade) => marks::summary::terms(manifest, grade),
        Kind::Contest(contest) => super::contest::terms(manifest, contest),
        Kind::Tuning(tuning) => super::tuning::terms(manifest, tuning),
        Kind::League(league) => super::league::terms(league, manifest),
        Kind::Rate(rate) => super::rate::terms(rate, manifest),
    };
    format!("{}\n{games}", conditions(manifest))
}

fn arithmetic(manifest: &Manifest) -> String {
    let Some(schedule) = manifest.numbering() else { return String::new() };
    let rounds = counted(schedule.rounds(), "round");
    let pairings = counted(schedule.pairings().len(), "pairing");
    let product = format!("{rounds} x {pairings} x 2 colours = {} games", schedule.games());
    let Some(sprt) = manifest.settings.sprt() else { return product };
    let cap = if manifest.settings.rounds.is_some() {
        format!(", for at most {product}")
    } else {
        String::new()
    };
    format!(
        "SPRT of {} against {} {} Elo (alpha {}, beta {}), until it is decided{cap}",
        sprt.elo0,
        sprt.elo1,
        sprt.model.name(),
        sprt.alpha,
        sprt.beta
    )
}

pub fn llr(sequential: &Sequential) -> String {
    let (lower, upper) = sequential.sprt.bounds();
    format!("LLR {} ({lower:.2}, {upper:.2})", decimal(Some(sequential.llr), 2))
}

pub fn print_results(overview: &Overview) -> anyhow::Result<()> {
    let Overview { run, tables, .. } = overview;
    let manifest = &run.manifest;
    let mut parts = match &overview.findings {
        // Forfeits and repeats are in each student's feedback and interval.
        Findings::Marks(marks) => return console::say(marks::summary::results(run, marks)),
        Findings::None => vec![standings(manifest, tables), head_to_head(manifest, tables)],
        Findings::Contest(sheet) => super::contest::results(overview, sheet),
        Findings::Tuning(progress) => super::tuning::results(progress),
        Findings::League(table) => super::league::results(overview, table),
        Findings::Rate(ratings) => super::rate::results(overview, ratings),
    };
    warnings(manifest, tables).into_iter().for_each(console::warn);
    parts.extend([super::searches::table(overview)?, colours(tables)]);
    parts.extend([warnings::openings(tables), forfeits(run, tables)]);
    parts.extend(tables.tally.sequential.iter().map(|sequential| {
        format!(
            "{}, from pairs that scored 0, 0.5, 1, 1.5 and 2 points: {:?}.\nIntervals after a sequential test are approximate.",
            llr(sequential), sequential.counted().pairs().counts)
    }));
    let folder = run.folder.display();
    let logs = if run.has_logs() { ", and the bots' stderr in logs/" } else { "" };
    parts
        .push(format!("Files in {folder}: games.csv, standings.csv, pairings.csv, {REPORT}{logs}"));
    parts.push(verdict::sentence(overview));
    parts.retain(|part| !part.is_empty());
    console::say(format!("\n{}", parts.join("\n\n")))
}

fn standings(manifest: &Manifest, tables: &Tables) -> String {
    let more = |standing: &Standing| {
        let mut cells = Vec::from([standing.score_as_black, standing.score_as_white].map(percent));
        cells.push(standing.ms_per_move.map_or("-".into(), |ms| decimal(Some(ms), 2)));
        cells
    };
    let all: Vec<&Standing> = tables.standings.iter().collect();
    standings_grid(manifest, &all, "Elo vs field", &["as Black", "as White", "ms/move"], more)
}

/// The columns that most standings have, and then further ones.
pub fn standings_grid(
    manifest: &Manifest,
    standings: &[&Standing],
    elo_title: &str,
    more_titles: &[&str],
    more_cells: impl Fn(&Standing) -> Vec<String>,
) -> String {
    let has_ratings = standings.iter().any(|standing| standing.reading.is_some());
    let rows = standings.iter().map(|standing| {
        let mut row = vec![
            standing.rank.to_string(),
            manifest.bots[standing.bot].name.clone(),
            standing.figures.games.to_string(),
        ];
        row.extend(results(&standing.figures));
        row.extend(has_ratings.then(|| super::rate::cell(standing.reading)));
        row.extend(more_cells(standing));
        row
    });
    let mut titles = vec!["#", "<bot", "games", "W-D-L", "score", elo_title, "95% interval"];
    titles.extend(has_ratings.then_some("rating"));
    titles.extend(more_titles);
    grid(&titles, rows)
}

/// The ends of an interval in Elo. One that is `None` has no bound.
pub fn interval(low: Option<f64>, high: Option<f64>) -> String {
    match [low, high].map(|end| end.map(|end| signed(Some(end), 0))) {
        [Some(low), Some(high)] => format!("{low} to {high}"),
        [Some(low), None] => format!("above {low}"),
        [None, Some(high)] => format!("below {high}"),
        [None, None] => "-".into(),
    }
}

fn results(figures: &Figures) -> [String; 4] {
    [
        format!("{}-{}-{}", figures.wins, figures.draws, figures.losses),
        percent(figures.score),
        signed(figures.elo, 0),
        interval(figures.elo_low, figures.elo_high),
    ]
}

fn head_to_head(manifest: &Manifest, tables: &Tables) -> String {
    let name = |bot: BotId| manifest.bots[bot].name.clone();
    if manifest.settings.is_gauntlet() || tables.tally.pairings.len() <= LISTED_PAIRINGS {
        let place = |bot: BotId| tables.standings.iter().position(|standing| standing.bot == bot);
        let is_shown = |meeting: &Meeting| {
            if manifest.settings.is_gauntlet() || manifest.settings.sprt().is_some() {
                meeting.bot == BotId(0)
            } else {
                place(meeting.bot) < place(meeting.opponent)
            }
        };
        let rows = tables.meetings_among(usize::MAX).filter(is_shown).map(|meeting| {
            let pairing = format!("{} vs {}", name(meeting.bot), name(meeting.opponent));
            [pairing]
                .into_iter()
                .chain(results(&meeting.figures))
                .chain([percent(meeting.los)])
                .collect()
        });
        let titles = ["<Head to head", "W-D-L", "score", "Elo", "95% interval", "LOS"];
        return format!("{}\n{LOS}", grid(&titles, rows));
    }
    let shown = &tables.standings[..tables.standings.len().min(BOTS_IN_MATRIX)];
    let places: Vec<String> = (1..=shown.len()).map(|place| place.to_string()).collect();
    let rows = shown.iter().zip(&places).map(|(own, place)| {
        let score =
            |other: BotId| tables.meeting(own.bot, other).and_then(|meeting| meeting.figures.score);
        let scores = shown.iter().map(|other| {
            score(other.bot).map_or("-".into(), |score| format!("{:.0}", 100.0 * score))
        });
        [place.clone(), name(own.bot)].into_iter().chain(scores).collect()
    });
    let titles: Vec<&str> =
        ["", "<"].into_iter().chain(places.iter().map(String::as_str)).collect();
    let scope = if shown.len() < tables.standings.len() {
        format!(" (the first {BOTS_IN_MATRIX}; pairings.csv has all)")
    } else {
        String::new()
    };
    format!("Head to head, as the row's score in %{scope}\n{}", grid(&titles, rows))
}

fn colours(tables: &Tables) -> String {
    let results = tables.tally.by_color;
    let [white, draws, black] = results.0;
    let void = match tables.tally.done.len() - results.games() {
        0 => String::new(),
        games => format!(" In {} neither bot could start.", counted(games, "more game")),
    };
    format!(
        "By colour: Black won {black}, White won {white}, {draws} drawn. Black scored {}.{void}",
        percent(results.score())
    )
}

fn forfeits(run: &Run, tables: &Tables) -> String {
    let mut lines = Vec::new();
    for (bot, own) in run.manifest.bots.iter().zip(&tables.tally.bots) {
        if own.forfeits.is_empty() {
            continue;
        }
        let counts: Vec<String> = own
            .forfeits
            .iter()
            .map(|(ending, forfeits)| format!("{} {ending}", forfeits.count))
            .collect();
        lines.push(format!("  {}: {}", bot.name, counts.join(", ")));
        for (ending, Forfeits { first_game, first_cause, .. }) in &own.forfeits {
            lines.push(format!("    first {ending} in game {first_game}: {first_cause}"));
            let evidence = run.evidence_path(*first_game);
            lines.extend(evidence.exists().then(|| format!("    see {}", evidence.display())));
        }
        if own.starved > 0 {
            lines.push(format!(
                "    the machine starved it in {}: it was ready to run and got little CPU, so it may not be slow. Lower -j, or stop other programs. If it times out even then, it needs more time, or loops.",
                counted(own.starved, "timeout")
            ));
        }
    }
    if lines.is_empty() { String::new() } else { format!("Forfeits\n{}", lines.join("\n")) }
}
