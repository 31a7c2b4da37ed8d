//! Holds phrases that are shared by several parts of a report, or by several kinds of run.

use std::path::Path;

use super::number_format::format_signed;
use super::overview::RunOverview;
use super::table::Table;
use crate::base::csv_cells::format_decimal_or_empty;
use crate::base::text::{count_with_noun, shell_quoted_path};
use crate::bots::{Bot, GameConditions};
use crate::game::BotId;
use crate::results::standings::{ScoreStats, SequentialTest};
use crate::store::{Manifest, Run, Settings};

/// The advice that is given when bots keep playing the same games.
pub const REPEATED_GAMES_ADVICE: &str = "Use more openings (a higher --opening-plies, a larger --size, or --openings FILE), or make a bot choose randomly between equally good moves, using the seed in each request.";

/// The note under a table that explains its LOS (likelihood of superiority) column.
pub const LIKELIHOOD_OF_SUPERIORITY_NOTE: &str =
    "LOS (likelihood of superiority) is the chance that the first bot is the stronger.";

/// The most names that [`join_names`] writes out. It only counts the rest.
const MAX_NAMES_LISTED: usize = 5;

/// Returns the list of bots that is printed when a run starts. `source` says where the bots came
/// from, and `here` is the current folder.
pub fn format_bot_list(manifest: &Manifest, source: &str, here: &Path) -> String {
    let shown = manifest.rules.user_bot_count.unwrap_or(manifest.bots.len());
    let table = Table::builder(&manifest.bots[..shown])
        .left_aligned_column("", |_| "")
        .left_aligned_column("", |bot| &bot.name)
        .left_aligned_column("", |bot| bot.describe(here));
    let remark = default_sandboxing_note(&manifest.bots, &manifest.settings.conditions);
    format!("Bots, {source}{remark}:{}", table.build())
}

/// Returns a short phrase for each condition of play, such as the board size, the time control and
/// the seed.
pub fn describe_play_conditions(manifest: &Manifest) -> Vec<String> {
    let mut parts = describe_play_conditions_without_seed(manifest);
    parts.push(format!("seed {}", manifest.settings.seed));
    parts
}

/// Returns a short phrase for each condition of play, except for the random seed.
pub fn describe_play_conditions_without_seed(
    Manifest { settings, rules, .. }: &Manifest,
) -> Vec<String> {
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
    parts.extend(rules.heading_note.clone());
    parts
}

/// Returns two lines: the conditions of play, and then which games the run will play.
pub fn describe_run_settings(manifest: &Manifest) -> String {
    format!(
        "{}\n{}",
        describe_play_conditions(manifest).join(", "),
        manifest.rules.schedule_description
    )
}

/// Returns a phrase for the `--rounds` limit, such as `, for at most 100 pairs of games`, or an
/// empty string if there is no limit.
pub fn describe_game_pair_limit(settings: &Settings) -> String {
    settings
        .rounds
        .map(|rounds| format!(", for at most {} of games", count_with_noun(rounds, "pair")))
        .unwrap_or_default()
}

/// Formats a sequential test's log-likelihood ratio and its two stopping bounds, such as `LLR 1.20
/// (-2.94, 2.94)`.
pub fn format_llr(sequential: &SequentialTest) -> String {
    let (lower, upper) = sequential.sprt.llr_bounds();
    format!("LLR {} ({lower:.2}, {upper:.2})", format_decimal_or_empty(Some(sequential.llr), 2))
}

/// Formats the 95% confidence interval of an Elo figure, such as `+12 to +80`, or `above +12` if
/// only one end is known.
pub fn format_elo_interval(figures: &ScoreStats) -> String {
    match [figures.elo_low, figures.elo_high].map(|end| end.map(|end| format_signed(Some(end), 0)))
    {
        [Some(low), Some(high)] => format!("{low} to {high}"),
        [Some(low), None] => format!("above {low}"),
        [None, Some(high)] => format!("below {high}"),
        [None, None] => "-".into(),
    }
}

/// Formats the numbers of wins, draws and losses, such as `12-1-7`.
pub fn format_wins_draws_losses(figures: &ScoreStats) -> String {
    format!("{}-{}-{}", figures.wins, figures.draws, figures.losses)
}

/// Joins names into a phrase such as `a, b and c`. A long list is cut short, and ends like `and 7
/// more`.
pub fn join_names(all: &[&str]) -> String {
    let mut names: Vec<String> =
        all.iter().take(MAX_NAMES_LISTED).map(|&name| name.to_owned()).collect();
    if all.len() > MAX_NAMES_LISTED {
        names.push(format!("{} more", all.len() - MAX_NAMES_LISTED));
    }
    let last = names.pop().unwrap_or_default();
    if names.is_empty() { last } else { format!("{} and {last}", names.join(", ")) }
}

/// Returns a sentence which warns that the top-ranked bot, `leader`, is significantly weaker than
/// some opponent in their own games, and names the opponent that it does worst against. The
/// sentence starts with a space. Returns an empty string if there is no such opponent.
pub fn leader_losing_matchup_warning(
    RunOverview { run, rankings, .. }: &RunOverview,
    leader: BotId,
) -> String {
    let meetings =
        rankings.standings.iter().filter_map(|other| rankings.head_to_head(leader, other.bot));
    let losses = meetings.filter_map(|head_to_head| {
        let is_clear = head_to_head.score_stats.score_interval?.high < 0.5;
        is_clear.then_some((head_to_head.score_stats.score?, head_to_head.opponent))
    });
    let losses: Vec<(f64, BotId)> = losses.collect();
    let Some(&(score, worst)) = losses.iter().min_by(|a, b| a.0.total_cmp(&b.0)) else {
        return String::new();
    };
    let others = match losses.len() - 1 {
        0 => String::new(),
        more => format!(", and to {}", count_with_noun(more, "other bot")),
    };
    let [leader, worst] = [leader, worst].map(|bot| &run.manifest.bots[bot].name);
    format!(" But {leader} loses clearly to {worst}, scoring {:.1}%{others}.", 100.0 * score)
}

/// Formats a rating as a whole number with a thousands separator, such as `1,240`.
pub fn format_rating(rating: f64) -> String {
    let whole = rating.round() as i64;
    match whole / 1000 {
        0 => whole.to_string(),
        thousands => format!("{thousands},{:03}", (whole % 1000).abs()),
    }
}

/// Returns a remark for the heading of the list of bots, which tells the user that bots from a
/// folder of bots are sandboxed by default. Returns an empty string if `--sandbox` was given, or if
/// no bot is sandboxed.
pub fn default_sandboxing_note(bots: &[Bot], conditions: &GameConditions) -> &'static str {
    match !conditions.sandbox && bots.iter().any(|bot| bot.is_sandboxed(conditions)) {
        true => " (bots from a folder are sandboxed, to keep them away from your files)",
        false => "",
    }
}

/// Returns the run's folder as it is written in the commands that a page suggests. An anonymized
/// run gets the placeholder `RUN`, because its path may contain a person's name.
pub fn run_folder_as_shell_argument(run: &Run) -> String {
    if run.manifest.settings.anonymize { "RUN".into() } else { shell_quoted_path(&run.folder) }
}
