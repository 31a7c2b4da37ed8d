//! Marks in the forms that Canvas, Moodle and Gradescope take in.

use std::path::Path;

use anyhow::Result;
use serde_json::{Value, json};

use super::feedback;
use super::marks::{Mark, MarkStatus, Marks};
use super::wording::{opponent_name, points, status};
use crate::base::csv_cells;
use crate::base::files::replace;
use crate::bots::submission::{Student, System};
use crate::classes::hand_in::{CANVAS, MOODLE};
use crate::report::percent;
use crate::store::Run;

/// A file that a gradebook takes in.
pub struct Import {
    pub name: &'static str,
    header: Vec<[String; 4]>,
    rows: Vec<[String; 4]>,
}

impl Import {
    pub fn is_empty(&self) -> bool {
        self.rows.is_empty()
    }

    /// An earlier file is replaced even if there are no rows, so that nobody imports old marks.
    pub fn save(&self, folder: &Path) -> Result<()> {
        if self.is_empty() && !folder.join(self.name).exists() {
            return Ok(());
        }
        let mut sheet = csv::Writer::from_writer(Vec::new());
        for row in self.header.iter().chain(&self.rows) {
            sheet.write_record(row.iter().map(|cell| csv_cells::text(cell)))?;
        }
        replace(&folder.join(self.name), sheet.into_inner()?)
    }
}

/// One for each system that takes one. They hold only whole marks.
pub fn imports(run: &Run, marks: &Marks) -> Vec<Import> {
    let possible = marks.grade.points_possible();
    if run.manifest.settings.anonymize && run.manifest.key.is_none() {
        return Vec::new();
    }
    let row = |cells: [&str; 4]| cells.map(str::to_owned);
    let from = |system: System| {
        let own = marks.marks.iter().filter(move |mark| mark.entry.system == system);
        let whole = own.filter(|mark| possible.is_some() && mark.status != MarkStatus::Incomplete);
        whole.map(|mark| (real_student(run, mark), points(mark.points())))
    };
    // Canvas matches rows by the user's id, which an anonymous download does not give.
    let known = from(CANVAS).filter(|(student, _)| !student.id.starts_with("anon_"));
    let canvas = Import {
        name: "canvas.csv",
        header: vec![
            row(["Student", "ID", "Section", &marks.grade.assignment]),
            row(["Points Possible", "", "", &possible.map(points).unwrap_or_default()]),
        ],
        rows: known
            .map(|(student, points)| row([&student.name, &student.id, "", &points]))
            .collect(),
    };
    let participant = |(student, points): (&Student, String)| {
        row([&format!("Participant {}", student.id), &student.name, &points, ""])
    };
    let moodle = Import {
        name: "moodle.csv",
        header: vec![row(["Identifier", "Full name", "Grade", "Last modified (grade)"])],
        rows: from(MOODLE).map(participant).collect(),
    };
    vec![canvas, moodle]
}

/// A gradebook knows no pseudonyms.
fn real_student<'a>(run: &'a Run, mark: &'a Mark) -> &'a Student {
    let shown = &mark.entry.student;
    run.manifest.key.as_ref().and_then(|key| key.real(&shown.name)).unwrap_or(shown)
}

/// Writes one student's mark as a Gradescope autograder's `results.json`.
pub fn write_autograder_results(run: &Run, marks: &Marks, mark: &Mark, file: &Path) -> Result<()> {
    let tests = marks.grade.goals.iter().enumerate().map(|(index, goal)| {
        let opponent = opponent_name(run, goal.opponent);
        let marked = mark.goals.get(index);
        let mut test = json!({
            "name": format!("Score against {opponent}"),
            "output": marked.map_or_else(|| status(mark), feedback::result_in_words),
            "output_format": "text",
        });
        if let Some(target) = goal.target {
            let is_reached = marked.is_some_and(|marked| marked.is_reached());
            test["name"] =
                format!("Score {} against {opponent}", percent(Some(target.score))).into();
            test["score"] = marked.map_or(0.0, |marked| marked.points).into();
            test["max_score"] = target.points.into();
            test["status"] = if is_reached { "passed" } else { "failed" }.into();
        }
        test
    });
    let results = json!({
        "score": mark.points(),
        "output": feedback::in_plain_text(run, &marks.grade, mark),
        // Gradescope would show it as HTML, and it holds whatever the bot wrote.
        "output_format": "text",
        "tests": Value::from_iter(tests),
    });
    replace(file, serde_json::to_string_pretty(&results)? + "\n")
}
