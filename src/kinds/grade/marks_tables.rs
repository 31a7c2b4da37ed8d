//! Builds the tables of marks: the full table for `marks.csv`, and a short table for display.

use super::marks::{ClassMarks, MarkStatus, StudentGoalResult, StudentMark};
use super::wording::{
    FEEDBACK_FOLDER, feedback_file_names, format_points, goal_column_names, status_text,
    student_display_name,
};
use crate::base::text::{count_with_noun, truncate_with_ellipsis};
use crate::report::{Cell, DataSheet, SheetValue, Table, format_percent};
use crate::store::Run;

const MAX_STATUS_LENGTH: usize = 85;

fn forfeit_count(mark: &StudentMark) -> u64 {
    mark.forfeits.values().map(|forfeited| forfeited.count).sum()
}

/// Returns the table for `marks.csv`. Each row is built from a mark and the file name of the
/// student's feedback page.
pub fn marks_csv_table<'a>(run: &'a Run, marks: &'a ClassMarks) -> DataSheet<'a> {
    let goals = goal_column_names(run, marks);
    let yes_or_no = |is_so: bool| if is_so { "yes" } else { "no" };
    let mut sheet = DataSheet::builder(|| marks.marks.iter().zip(feedback_file_names(marks)))
        .column("student", |(mark, _)| &mark.entry.student.name)
        .column("id", |(mark, _)| &mark.entry.student.id)
        .column("points", |(mark, _)| {
            mark.final_points_if_complete().map(|it| SheetValue::Number(format_points(it)))
        })
        .column("status", |(mark, _)| status_text(mark));
    for (place, goal) in goals.iter().enumerate() {
        sheet = sheet.column(&format!("score_{goal}"), move |(mark, _)| {
            SheetValue::decimal(mark.goals.get(place).and_then(|goal| goal.score), 4)
        });
    }
    // The columns that are marked as private are left out when the run is published. Classmates
    // know who was late, so `late` would identify students, and `bot` would show whose work is
    // identical.
    sheet
        .column("too_close", move |(mark, _)| {
            let too_close =
                goals.iter().zip(&mark.goals).filter(|(_, goal)| goal.is_too_close_to_call());
            Vec::from_iter(too_close.map(|(name, _)| name.as_str())).join(" ")
        })
        .column("games", |(mark, _)| {
            mark.results_by_opponent().map(|it| it.results.games()).sum::<u64>()
        })
        .column("forfeits", |(mark, _)| forfeit_count(mark))
        .column("set_aside", |(mark, _)| {
            mark.results_by_opponent().map(|it| it.uncounted_games).sum::<u64>()
        })
        .column("reproducible", move |(mark, _)| {
            mark.entry.bot().map(|bot| yes_or_no(!marks.grade.unreproducible.contains(&bot)))
        })
        .column("late", move |(mark, _)| yes_or_no(mark.entry.is_late))
        .mark_last_column_private()
        .column("email", |(mark, _)| &mark.entry.student.email)
        .column("bot", |(mark, _)| mark.entry.bot().map(|bot| &run.manifest.bots[bot].name))
        .mark_last_column_private()
        .column("feedback", |(_, page)| format!("{FEEDBACK_FOLDER}/{page}"))
        .mark_last_column_private()
        .column("notes", |(mark, _)| {
            let comment = Some(&mark.entry.comment).filter(|it| !it.is_empty());
            Vec::from_iter(mark.entry.notes.iter().chain(comment).cloned()).join(". ")
        })
        .build("marks")
}

/// Returns the short table of marks that the terminal and the HTML report show.
pub fn marks_summary_table(run: &Run, marks: &ClassMarks) -> Table {
    let mut table = Table::builder(&marks.marks)
        .left_aligned_column("student", |mark| Cell::from_name(student_display_name(marks, mark)));
    if marks.grade.points_possible().is_some() {
        table = table.right_aligned_column("points", |mark| {
            mark.final_points_if_complete().map(format_points).unwrap_or_default()
        });
    }
    for (place, goal) in goal_column_names(run, marks).iter().enumerate() {
        table = table.right_aligned_column(goal, |mark| {
            let marked = mark.goals.get(place);
            let doubt =
                if marked.is_some_and(StudentGoalResult::is_too_close_to_call) { "? " } else { "" };
            format!("{doubt}{}", format_percent(marked.and_then(|goal| goal.score)))
        });
    }
    let table = table.left_aligned_column("status", |mark| {
        Cell::Prose(match forfeit_count(mark) {
            forfeits @ 1.. if mark.status == MarkStatus::Ok => {
                format!("ok, {}", count_with_noun(forfeits, "forfeit"))
            }
            _ => truncate_with_ellipsis(&status_text(mark), MAX_STATUS_LENGTH),
        })
    });
    table.build().wrap_rows_after_column(2)
}
