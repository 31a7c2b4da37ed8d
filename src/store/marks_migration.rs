//! Upgrades the student entries of a `referee grade` run that was saved in version 2 or 3 of the
//! run folder's format, so that the students' marks stay as they were.

use std::path::Path;

use serde_json::{Value, json};

use crate::base::spreadsheet::Spreadsheet;

/// Converts the student entries in `run`, the `run.json` of `folder`, to the current format.
///
/// Formats 2 and 3 stored a submission's failure, or a question for the teacher, only as text. They
/// also gave 0, without asking the teacher, to a submission that never played. A grading run of a
/// later format is left unchanged.
pub fn upgrade_student_records(run: &mut Value, folder: &Path) {
    let entries = run.pointer_mut("/kind/grade/entries").and_then(Value::as_array_mut);
    let mut marks = None;
    let is_old = |it: &&mut Value| it.is_object() && it["gets_zero_if_unplayed"].is_null();
    for entry in entries.into_iter().flatten().filter(is_old) {
        let work = entry["work"].clone();
        if let Some(text) = work.get("fails") {
            entry["work"] = json!({ "fails": { "stage": "starting", "account": text } });
        } else if let Some(text) = work.get("in_doubt").or(work.get("lacks_tool")) {
            entry["work"] = json!({ "in_doubt": { "text": text, "account": text } });
        }
        // The old formats gave a mark of 0 to some submissions that never played, and the upgrade
        // must keep those marks. The old `run.json` does not say whether a bot that crashed in
        // every game got a mark, so that is looked up in `marks.csv`.
        let marks = marks.get_or_insert_with(|| {
            Spreadsheet::read(&folder.join("marks.csv"), "student").unwrap_or_default()
        });
        let is_final =
            work.get("fails").is_some() || has_complete_grade(marks, &entry["student"]["name"]);
        entry["gets_zero_if_unplayed"] = is_final.into();
    }
}

/// Returns whether `marks` has a row for the student called `name`, and none of that student's rows
/// has the status "incomplete".
fn has_complete_grade(marks: &Spreadsheet, name: &Value) -> bool {
    let columns = marks.column("student").zip(marks.column("status"));
    let Some((student, status)) = columns else { return false };
    let own = Vec::from_iter(marks.rows.iter().filter(|row| *name == row[student]));
    !own.is_empty() && own.iter().all(|row| !row[status].starts_with("incomplete"))
}
