//! Phrases that several parts of a document, or several kinds of run, have in common.

use std::path::Path;

use super::figure::signed;
use super::overview::Overview;
use super::table::Table;
use crate::base::csv_cells::decimal;
use crate::base::text::{counted, shell_path};
use crate::bots::{Bot, Conditions};
use crate::game::BotId;
use crate::results::standings::{Figures, Sequential};
use crate::store::{Manifest, Run, Settings};

pub const AGAINST_REPEATS: &str = "Use more openings (a higher --opening-plies, a larger --size, or --openings FILE), \
                                   or let a bot break ties with the request's seed.";

pub const LOS: &str = "LOS is the chance that the first bot is the stronger.";

const MOST_NAMED: usize = 5;

pub fn roster(manifest: &Manifest, source: &str, here: &Path) -> String {
    let shown = manifest.rules.entered.unwrap_or(manifest.bots.len());
    let table = Table::of(&manifest.bots[..shown])
        .left("", |_| "")
        .left("", |bot| &bot.name)
        .left("", |bot| bot.describe(here));
    let remark = sandbox_remark(&manifest.bots, &manifest.settings.conditions);
    format!("Bots, {source}{remark}:{}", table.build())
}

/// The conditions of play, in a few words each.
pub fn conditions(manifest: &Manifest) -> Vec<String> {
    let mut parts = conditions_but_the_seed(manifest);
    parts.push(format!("seed {}", manifest.settings.seed));
    parts
}

pub fn conditions_but_the_seed(Manifest { settings, rules, .. }: &Manifest) -> Vec<String> {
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
    parts.extend(rules.remark.clone());
    parts
}

/// The conditions of play, and on a second line what is to be played.
pub fn terms(manifest: &Manifest) -> String {
    format!("{}\n{}", conditions(manifest).join(", "), manifest.rules.terms)
}

/// As in `, for at most 100 pairs`, or nothing.
pub fn cap_in_pairs(settings: &Settings) -> String {
    settings
        .rounds
        .map(|rounds| format!(", for at most {}", counted(rounds, "pair")))
        .unwrap_or_default()
}

pub fn llr(sequential: &Sequential) -> String {
    let (lower, upper) = sequential.sprt.bounds();
    format!("LLR {} ({lower:.2}, {upper:.2})", decimal(Some(sequential.llr), 2))
}

/// Its ends in Elo. One that is `None` has no bound.
pub fn interval(figures: &Figures) -> String {
    match [figures.elo_low, figures.elo_high].map(|end| end.map(|end| signed(Some(end), 0))) {
        [Some(low), Some(high)] => format!("{low} to {high}"),
        [Some(low), None] => format!("above {low}"),
        [None, Some(high)] => format!("below {high}"),
        [None, None] => "-".into(),
    }
}

pub fn wins_draws_losses(figures: &Figures) -> String {
    format!("{}-{}-{}", figures.wins, figures.draws, figures.losses)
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

/// A sentence, with a space before it, if the leader loses clearly to some bot.
pub fn upset(Overview { run, rankings, .. }: &Overview, leader: BotId) -> String {
    let meetings =
        rankings.standings.iter().filter_map(|other| rankings.meeting(leader, other.bot));
    let losses = meetings.filter_map(|meeting| {
        let is_clear = meeting.figures.estimate?.high < 0.5;
        is_clear.then_some((meeting.figures.score?, meeting.opponent))
    });
    let losses: Vec<(f64, BotId)> = losses.collect();
    let Some(&(score, worst)) = losses.iter().min_by(|a, b| a.0.total_cmp(&b.0)) else {
        return String::new();
    };
    let others = match losses.len() - 1 {
        0 => String::new(),
        more => format!(", and to {}", counted(more, "other bot")),
    };
    let [leader, worst] = [leader, worst].map(|bot| &run.manifest.bots[bot].name);
    format!(" But {leader} loses clearly to {worst}, scoring {:.1}%{others}.", 100.0 * score)
}

/// As in `1,240`.
pub fn rating_figure(rating: f64) -> String {
    let whole = rating.round() as i64;
    match whole / 1000 {
        0 => whole.to_string(),
        thousands => format!("{thousands},{:03}", (whole % 1000).abs()),
    }
}

/// A remark for the first line, where bots are sandboxed without being asked for.
pub fn sandbox_remark(bots: &[Bot], conditions: &Conditions) -> &'static str {
    match !conditions.sandbox && bots.iter().any(|bot| bot.is_confined(conditions)) {
        true => " (those from a folder are sandboxed)",
        false => "",
    }
}

/// The run's folder as a command on a page names it. An anonymous run hides its path, which may name a person.
pub fn folder_on_page(run: &Run) -> String {
    if run.manifest.settings.anonymize { "RUN".into() } else { shell_path(&run.folder) }
}
