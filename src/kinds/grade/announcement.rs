//! Tells the teacher how the submissions were interpreted, before the graded games begin.

use std::collections::BTreeMap;

use anyhow::Result;

use super::decisions::DECISIONS_FILE;
use super::plan::{AssignmentChange, GradingPlan, PlannedStudent};
use super::resolve_programs::StudentWithChosenBot;
use crate::base::text::count_with_noun;
use crate::report::terminal::console;
use crate::report::wording::join_names;
use crate::store::Settings;

/// Prints how many submissions are graded. Also reports a renamed assignment, files that were
/// skipped, and decisions that no longer apply because their submissions are absent.
pub fn announce_grading_plan(plan: &GradingPlan, settings: &Settings) -> Result<()> {
    let GradingPlan { assignment_change, grade, students, decisions, skipped_files, .. } = plan;
    let remark = if settings.conditions.sandbox { ", sandboxed" } else { "" };
    console::print_result(format!(
        "Grading {}{remark}",
        count_with_noun(students.len(), "submission")
    ))?;
    if *assignment_change == AssignmentChange::Renamed {
        let title = &grade.assignment;
        console::print_note(format!(
            "Renamed the assignment to `{title}`, and kept its marks and decisions"
        ));
    }
    for label in skipped_files {
        let file = if settings.anonymize { "a file" } else { label };
        console::print_note(format!(
            "Skipped {file}, because its name matches no student and it is not a program"
        ));
    }
    if decisions.absent_submission_count > 0 {
        console::warn(format!(
            "your decisions about {} no longer apply, because that work is not among the \
             submissions that you gave this time. The old decisions are kept in the `lapsed` \
             column of {DECISIONS_FILE}.",
            count_with_noun(decisions.absent_submission_count, "submission")
        ));
    }
    Ok(())
}

/// Prints which choices were made among each student's files, and warns about decisions that no
/// longer apply because the work has changed. `cases` must be in the order of `students`.
pub fn announce_chosen_student_files(
    cases: &[StudentWithChosenBot],
    students: &[PlannedStudent],
    settings: &Settings,
) {
    let mut by_note: BTreeMap<&str, Vec<&str>> = BTreeMap::new();
    for (StudentWithChosenBot { entry, .. }, student) in cases.iter().zip(students) {
        let name = &entry.student.name;
        for note in entry.notes.iter().filter(|_| !settings.anonymize) {
            by_note.entry(note).or_default().push(name);
        }
        if student.decision.has_lapsed {
            console::warn(format!(
                "{name}: the submission has changed, so your decision no longer applies. The old \
                 decision is kept in the `lapsed` column of {DECISIONS_FILE}."
            ));
        }
    }
    let mut notes = Vec::from_iter(by_note);
    notes.sort_by_key(|(_, names)| names[0]);
    notes
        .iter()
        .for_each(|(note, names)| console::print_note(format!("{}: {note}", join_names(names))));
}
