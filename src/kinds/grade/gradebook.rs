//! Marks in the forms that Canvas, Moodle and Gradescope take in.

use std::path::Path;

use anyhow::{Context, Result};
use serde_json::{Value, json};

use super::feedback;
use super::marks::{Mark, Marks};
use super::wording::{opponent_name, points};
use crate::base::csv_cells;
use crate::base::files::replace;
use crate::base::spreadsheet::Spreadsheet;
use crate::bots::submission::{Student, System};
use crate::classes::hand_in::{CANVAS, MOODLE};
use crate::report::percent;
use crate::store::Run;

const CANVAS_FILE: &str = "canvas.csv";
const MOODLE_FILE: &str = "moodle.csv";

/// The files that gradebooks take in. They hold only whole marks.
#[derive(Default)]
pub struct Imports {
    pub canvas: Option<Spreadsheet>,
    pub moodle: Option<Spreadsheet>,
    /// How many marks from Moodle are in no file.
    pub without_row: usize,
}

impl Imports {
    /// `None` without the key to the pseudonyms.
    pub fn of(run: &Run, marks: &Marks) -> Option<Imports> {
        let marks = marks.private.as_deref().unwrap_or(marks);
        if run.manifest.settings.anonymize && run.manifest.key.is_none() {
            return None;
        }
        let Some(possible) = marks.grade.points_possible() else { return Some(Imports::default()) };
        let from = |system: System| {
            let own = marks.marks.iter().filter(move |mark| mark.entry.system == system);
            own.filter_map(|mark| Some((real_student(run, mark), points(mark.points()?))))
        };
        let row = |cells: [&str; 4]| Vec::from(cells.map(csv_cells::text));
        // Canvas matches rows by the user's id, which an anonymous download does not give.
        let known = from(CANVAS).filter(|(student, _)| !student.id.starts_with("anon_"));
        let mut rows = vec![row(["Points Possible", "", "", &points(possible)])];
        rows.extend(known.map(|(student, points)| row([&student.name, &student.id, "", &points])));
        let canvas = (rows.len() > 1).then(|| Spreadsheet {
            titles: row(["Student", "ID", "Section", &marks.grade.assignment]),
            rows,
        });
        let from_moodle = Vec::from_iter(from(MOODLE));
        let (moodle, left_out) =
            marks.grade.worksheet.as_ref().map(|it| it.filled(&from_moodle)).unzip();
        Some(Imports {
            canvas,
            moodle,
            without_row: left_out.map_or(from_moodle.len(), |it| it.len()),
        })
    }

    pub fn files(&self) -> [(&'static str, Option<&Spreadsheet>); 2] {
        [(CANVAS_FILE, self.canvas.as_ref()), (MOODLE_FILE, self.moodle.as_ref())]
    }
}

/// The real student behind a pseudonym, as a gradebook needs.
pub fn real_student<'a>(run: &'a Run, mark: &'a Mark) -> &'a Student {
    let shown = &mark.entry.student;
    run.manifest.key.as_ref().and_then(|key| key.real(&shown.name)).unwrap_or(shown)
}

/// Writes the one student's mark as a Gradescope autograder's `results.json`.
/// An incomplete mark has the points of the goals that are complete, and the text says so.
pub fn write_autograder_results(run: &Run, marks: &Marks, file: &Path) -> Result<()> {
    let mark = marks.marks.first().context("the autograder's grading has no student")?;
    let tests = marks.grade.goals.iter().enumerate().map(|(index, goal)| {
        let opponent = opponent_name(run, goal.opponent);
        let marked = mark.goals.get(index);
        let mut test = json!({
            "name": format!("Score against {opponent}"),
            "output": marked.map_or("Your bot did not play.".into(), feedback::result_in_words),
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
        "score": mark.earned_points(),
        "output": feedback::in_plain_text(run, &marks.grade, mark),
        // Gradescope would show it as HTML, and it holds whatever the bot wrote.
        "output_format": "text",
        "tests": Value::from_iter(tests),
    });
    replace(file, serde_json::to_string_pretty(&results)? + "\n")
}
