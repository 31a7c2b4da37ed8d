//! Keeps one assignment's marks from being replaced by another's, or lost from a later call.

use std::collections::HashSet;
use std::path::Path;

use anyhow::Result;

use super::cases::Case;
use super::settings::{Grade, StudentWork, Work};
use crate::base::error::{bad_input, refuse};
use crate::process::words::quote;
use crate::report::wording::listed;

pub const USUAL_ASSIGNMENT: &str = "Othello";

pub fn which_assignment(grade: &Grade, out: &Path) -> anyhow::Error {
    bad_input!(
        "{} holds the marks of `{title}`, and has seen none of these downloads. If they are that assignment's, add --assignment {}. For another, give its own --assignment.",
        out.display(),
        quote(&grade.assignment),
        title = grade.assignment
    )
}

/// Whether several students' work has changed, and that of fewer has not.
pub fn is_mostly_other_work(stored: &Grade, cases: &[Case]) -> bool {
    let now: HashSet<&str> = cases.iter().map(|case| case.entry.ticket.as_str()).collect();
    let known = stored.entries.iter().filter(|entry| !entry.ticket.is_empty());
    let changed = known.filter(|entry| !now.contains(entry.ticket.as_str())).count();
    changed > 2 && 2 * changed > stored.entries.len()
}

/// Refuses a call that leaves out a student who has a mark, which would otherwise be lost.
pub fn refuse_missing_students(stored: &Grade, cases: &[Case], out: &Path) -> Result<()> {
    let named: HashSet<String> =
        cases.iter().map(|case| case.entry.student.identity().to_lowercase()).collect();
    let has_mark = |entry: &&StudentWork| {
        entry.decided_points.is_some() || !matches!(entry.work, Work::InDoubt(_))
    };
    let marked = stored.entries.iter().filter(has_mark);
    let missing = marked.filter(|entry| !named.contains(&entry.student.identity().to_lowercase()));
    let missing: Vec<&str> = missing.map(|entry| entry.student.name.as_str()).collect();
    if !missing.is_empty() {
        refuse!(
            "{} has marks for {}, whose work is not named. For late work, name the earlier download too. For another assignment, give a new --assignment.",
            out.display(),
            listed(&missing)
        );
    }
    Ok(())
}
