//! What `--json` prints.

use anyhow::Result;
use serde_json::json;

use super::standings::{pairings, standings};
use crate::results::standings::Verdict;
use crate::stats::sprt::Hypothesis;
use crate::tournament::Overview;
use crate::tournament::schedulers::Findings;
use crate::ui::marks;
use crate::ui::terminal::console;

pub fn print(overview: &Overview) -> Result<()> {
    let tally = overview.tables.tally;
    let verdict = match tally.verdict().filter(|_| tally.over_forfeit_limit.is_none()) {
        Some(Verdict::Accepted(Hypothesis::H1)) => Some("h1"),
        Some(Verdict::Accepted(Hypothesis::H0)) => Some("h0"),
        _ => overview.run.manifest.settings.sprt().map(|_| "undecided"),
    };
    let mut object = json!({
        "folder": overview.run.folder.to_string_lossy(),
        "verdict": verdict,
        "standings": standings(overview).json(),
        "pairings": pairings(overview).json(),
    });
    if let Findings::Tuning(progress) = &overview.findings {
        object["tuned"] = super::tuning::tuned(progress);
    }
    if let Findings::Marks(marks) = &overview.findings {
        object["marks"] = marks.is_final.then(|| marks::table(overview.run, marks).json()).into();
    }
    console::to_stdout(|out| Ok(writeln!(out, "{object}")?))
}
