//! Checks a whole folder of bots in parallel, and prints a table with a row for each bot.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use anyhow::Result;
use rayon::prelude::*;

use crate::base::text::{count_with_noun, escape_control_characters, format_short_duration};
use crate::bots::submission::SkippedSubmission;
use crate::bots::{Entrant, GameConditions};
use crate::game::check::{BotCheckFinding, check_bot};
use crate::game::evidence;
use crate::othello::Game;
use crate::report::Table;
use crate::report::terminal::console;

const READY_STATUS_TEXT: &str = "ready";

/// One bot's row in the table of `referee check`. A cell is empty if the check stopped before
/// measuring it.
#[derive(Default)]
struct BotCheckRow {
    name: String,
    status: &'static str,
    start_up_time: String,
    mean_move_time: String,
    longest_move_time: String,
    reproducible: &'static str,
    problem: String,
}

/// Checks every bot, prints the table, and returns whether all are ready. Each skipped file also
/// gets a row, but is not a failure, since it may not be a bot at all.
pub fn check_all_bots_and_print_table(
    entrants: &[Entrant],
    skipped: &[SkippedSubmission],
    conditions: &GameConditions,
    from_start_only: bool,
) -> Result<bool> {
    let bots = count_with_noun(entrants.len(), "bot");
    console::print_result(format!("Checking {bots} on {}, {}", conditions.size, conditions.time))?;
    let done = AtomicUsize::new(0);
    let checked = entrants.par_iter().with_max_len(1).map(|entrant| {
        let row = check_bot_and_build_row(entrant, conditions, from_start_only)?;
        let done = done.fetch_add(1, Ordering::Relaxed) + 1;
        console::print_note(format!("{done}/{} {}", entrants.len(), entrant.name));
        Ok(row)
    });
    let rows: Vec<BotCheckRow> = checked.collect::<Result<_>>()?;
    let ready = rows.iter().filter(|row| row.status == READY_STATUS_TEXT).count();
    let skipped = skipped.iter().map(|skipped| BotCheckRow {
        name: escape_control_characters(&skipped.submission.path),
        status: "skipped",
        problem: escape_control_characters(&skipped.reason),
        ..BotCheckRow::default()
    });
    let rows = Vec::from_iter(rows.into_iter().chain(skipped));
    let table = Table::builder(&rows)
        .left_aligned_column("bot", |row| &row.name)
        .left_aligned_column("status", |row| row.status)
        .right_aligned_column("start-up", |row| &row.start_up_time)
        .right_aligned_column("a move", |row| &row.mean_move_time)
        .right_aligned_column("at most", |row| &row.longest_move_time)
        .left_aligned_column("reproducible", |row| row.reproducible)
        .left_aligned_column("problem", |row| &row.problem);
    let is_all = ready == entrants.len();
    let advice = if is_all {
        ""
    } else {
        " To see in detail why a bot failed, run `referee check` on that bot alone."
    };
    console::print_result(format!("\n{}\n\nReady: {ready} of {bots}.{advice}", table.build()))?;
    Ok(is_all)
}

/// Checks one bot, and returns its row of the table.
fn check_bot_and_build_row(
    entrant: &Entrant,
    conditions: &GameConditions,
    from_start_only: bool,
) -> Result<BotCheckRow> {
    let mut row = BotCheckRow { name: entrant.name.clone(), ..BotCheckRow::default() };
    let is_ready = check_bot(entrant, conditions, from_start_only, |finding| {
        match finding {
            BotCheckFinding::Started(took) => row.start_up_time = format_short_duration(took),
            BotCheckFinding::DidNotStart(failure) => {
                let cause = evidence::likely_forfeit_cause(failure, &Game::new(conditions.size), 0);
                row.problem = format!("start-up: {cause}");
            }
            BotCheckFinding::Failed(title, played, _) => {
                row.problem =
                    format!("{title}: {}", evidence::game_record_with_forfeit_cause(played).detail);
            }
            BotCheckFinding::BatchFailed(failure) => {
                row.problem = format!("a batch: {}", failure.game_ending())
            }
            BotCheckFinding::Speed(effort) => {
                row.mean_move_time = format_ms(effort.mean_ms());
                row.longest_move_time = format_ms(effort.longest_ms());
            }
            BotCheckFinding::Reproducible(is_so) => {
                row.reproducible = if is_so { "yes" } else { "no" }
            }
            BotCheckFinding::Passed(_)
            | BotCheckFinding::Skipped(_)
            | BotCheckFinding::Restarted => {}
        }
        Ok(())
    })?;
    Ok(BotCheckRow { status: if is_ready { READY_STATUS_TEXT } else { "FAIL" }, ..row })
}

/// Formats a time in milliseconds for display. A missing time is shown as zero.
pub fn format_ms(ms: Option<f64>) -> String {
    format_short_duration(Duration::from_secs_f64(ms.unwrap_or_default() / 1e3))
}
