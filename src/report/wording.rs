//! Holds phrases that are shared by several parts of a report, or by several kinds of run.

use std::path::Path;

use super::figure::signed;
use super::overview::RunOverview;
use super::table::Table;
use crate::base::csv_cells::decimal;
use crate::base::text::{counted, shell_path};
use crate::bots::{Bot, Conditions};
use crate::game::BotId;
use crate::results::standings::{Figures, Sequential};
use crate::store::{Manifest, Run, Settings};

/// The advice that is given when bots keep playing the same games.
pub const AGAINST_REPEATS: &str = "Use more openings (a higher --opening-plies, a larger --size, or --openings FILE), or make a bot choose randomly between equally good moves, using the seed in each request.";

/// The note under a table that explains its LOS (likelihood of superiority) column.
pub const LOS: &str =
    "LOS (likelihood of superiority) is the chance that the first bot is the stronger.";

/// The most names that [`listed`] writes out. It only counts the rest.
const MOST_NAMED: usize = 5;

/// Returns the list of bots that is printed when a run starts. `source` says where the bots came
/// from, and `here` is the current folder.
pub fn roster(manifest: &Manifest, source: &str, here: &Path) -> String {
    let shown = manifest.rules.entered.unwrap_or(manifest.bots.len());
    let table = Table::of(&manifest.bots[..shown])
        .left("", |_| "")
        .left("", |bot| &bot.name)
        .left("", |bot| bot.describe(here));
    let remark = sandbox_remark(&manifest.bots, &manifest.settings.conditions);
    format!("Bots, {source}{remark}:{}", table.build())
}

/// Returns a short phrase for each condition of play, such as the board size, the time control and
/// the seed.
pub fn conditions(manifest: &Manifest) -> Vec<String> {
    let mut parts = conditions_but_the_seed(manifest);
    parts.push(format!("seed {}", manifest.settings.seed));
    parts
}

/// Returns a short phrase for each condition of play, except for the random seed.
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

/// Returns two lines: the conditions of play, and then which games the run will play.
pub fn terms(manifest: &Manifest) -> String {
    format!("{}\n{}", conditions(manifest).join(", "), manifest.rules.terms)
}

/// Returns a phrase for the `--rounds` limit, such as `, for at most 100 pairs`, or an empty string
/// if there is no limit.
pub fn cap_in_pairs(settings: &Settings) -> String {
    settings
        .rounds
        .map(|rounds| format!(", for at most {}", counted(rounds, "pair")))
        .unwrap_or_default()
}

/// Formats a sequential test's log-likelihood ratio and its two stopping bounds, such as `LLR 1.20
/// (-2.94, 2.94)`.
pub fn llr(sequential: &Sequential) -> String {
    let (lower, upper) = sequential.sprt.bounds();
    format!("LLR {} ({lower:.2}, {upper:.2})", decimal(Some(sequential.llr), 2))
}

/// Formats the 95% confidence interval of an Elo figure, such as `+12 to +80`, or `above +12` if
/// only one end is known.
pub fn interval(figures: &Figures) -> String {
    match [figures.elo_low, figures.elo_high].map(|end| end.map(|end| signed(Some(end), 0))) {
        [Some(low), Some(high)] => format!("{low} to {high}"),
        [Some(low), None] => format!("above {low}"),
        [None, Some(high)] => format!("below {high}"),
        [None, None] => "-".into(),
    }
}

/// Formats the numbers of wins, draws and losses, such as `12-1-7`.
pub fn wins_draws_losses(figures: &Figures) -> String {
    format!("{}-{}-{}", figures.wins, figures.draws, figures.losses)
}

/// Joins names into a phrase such as `a, b and c`. A long list is cut short, and ends like `and 7
/// more`.
pub fn listed(all: &[&str]) -> String {
    let mut names: Vec<String> = all.iter().take(MOST_NAMED).map(|&name| name.to_owned()).collect();
    if all.len() > MOST_NAMED {
        names.push(format!("{} more", all.len() - MOST_NAMED));
    }
    let last = names.pop().unwrap_or_default();
    if names.is_empty() { last } else { format!("{} and {last}", names.join(", ")) }
}

/// Returns a sentence that names the bot against which `leader` does worst, if `leader` is
/// significantly weaker than any opponent. The sentence starts with a space. Otherwise returns an
/// empty string.
pub fn upset(RunOverview { run, rankings, .. }: &RunOverview, leader: BotId) -> String {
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

/// Formats a rating as a whole number with a thousands separator, such as `1,240`.
pub fn rating_figure(rating: f64) -> String {
    let whole = rating.round() as i64;
    match whole / 1000 {
        0 => whole.to_string(),
        thousands => format!("{thousands},{:03}", (whole % 1000).abs()),
    }
}

/// Returns a remark for the heading of the list of bots if some bots are sandboxed although
/// `--sandbox` was not given. Otherwise returns an empty string.
pub fn sandbox_remark(bots: &[Bot], conditions: &Conditions) -> &'static str {
    match !conditions.sandbox && bots.iter().any(|bot| bot.is_confined(conditions)) {
        true => " (bots from a folder are sandboxed)",
        false => "",
    }
}

/// Returns the run's folder as it is written in the commands that a page suggests. An anonymized
/// run gets the placeholder `RUN`, because its path may contain a person's name.
pub fn folder_on_page(run: &Run) -> String {
    if run.manifest.settings.anonymize { "RUN".into() } else { shell_path(&run.folder) }
}
