//! Checks a whole folder of bots, one on each core, and gives a row to each.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use anyhow::Result;
use rayon::prelude::*;

use crate::base::text::{counted, printable, short_time};
use crate::bots::submission::Skipped;
use crate::bots::{Conditions, Entrant};
use crate::game::check::{Finding, check};
use crate::game::evidence;
use crate::othello::Game;
use crate::report::terminal::console;
use crate::report::terminal::grid::grid;

const TITLES: [&str; 7] =
    ["<bot", "<status", "start-up", "a move", "at most", "<reproducible", "<problem"];

/// Each cell is empty if the check did not get that far.
#[derive(Default)]
struct Row {
    is_ready: bool,
    start_up: String,
    mean: String,
    longest: String,
    reproducible: String,
    problem: String,
}

/// Whether all are ready. What was skipped has a row too, but need not have been a bot.
pub fn check_all(
    entrants: &[Entrant],
    skipped: &[Skipped],
    conditions: &Conditions,
    from_start_only: bool,
) -> Result<bool> {
    let bots = counted(entrants.len(), "bot");
    console::say(format!("Checking {bots} on {}, {}", conditions.size, conditions.time))?;
    let done = AtomicUsize::new(0);
    let checked = entrants.par_iter().with_max_len(1).map(|entrant| {
        let row = row_of(entrant, conditions, from_start_only)?;
        let done = done.fetch_add(1, Ordering::Relaxed) + 1;
        console::note(format!("{done}/{} {}", entrants.len(), entrant.name));
        Ok(row)
    });
    let rows: Vec<Row> = checked.collect::<Result<_>>()?;
    let ready = rows.iter().filter(|row| row.is_ready).count();
    let cells = entrants.iter().zip(rows).map(|(entrant, row)| {
        let status = if row.is_ready { "ready" } else { "FAIL" };
        let Row { start_up, mean, longest, reproducible, problem, .. } = row;
        vec![entrant.name.clone(), status.into(), start_up, mean, longest, reproducible, problem]
    });
    let skipped = skipped.iter().map(|skipped| {
        [&skipped.submission.path, "skipped", "", "", "", "", &skipped.reason].map(printable).into()
    });
    let is_all = ready == entrants.len();
    let advice =
        if is_all { "" } else { " `referee check` on one bot gives its evidence in full." };
    console::say(format!(
        "\n{}\n\nReady: {ready} of {bots}.{advice}",
        grid(&TITLES, cells.chain(skipped))
    ))?;
    Ok(is_all)
}

fn row_of(entrant: &Entrant, conditions: &Conditions, from_start_only: bool) -> Result<Row> {
    let mut row = Row::default();
    row.is_ready = check(entrant, conditions, from_start_only, |finding| {
        match finding {
            Finding::Started(took) => row.start_up = short_time(took),
            Finding::DidNotStart(failure) => {
                let cause = evidence::likely_cause(failure, &Game::new(conditions.size), 0);
                row.problem = format!("start-up: {cause}");
            }
            Finding::Failed(title, played, _) => {
                row.problem = format!("{title}: {}", evidence::explained(played).detail);
            }
            Finding::Speed(effort) => {
                row.mean = time(effort.mean_ms());
                row.longest = time(effort.longest_ms());
            }
            Finding::Reproducible(is_so) => {
                row.reproducible = if is_so { "yes" } else { "no" }.into()
            }
            Finding::Passed(_) | Finding::Skipped(_) | Finding::Restarted => {}
        }
        Ok(())
    })?;
    Ok(row)
}

pub fn time(ms: Option<f64>) -> String {
    short_time(Duration::from_secs_f64(ms.unwrap_or_default() / 1e3))
}
