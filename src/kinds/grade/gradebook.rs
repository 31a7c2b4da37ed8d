//! Exports marks in the formats that Canvas, Moodle and Gradescope import.

use std::path::Path;

use anyhow::{Context, Result};
use serde_json::{Value, json};

use super::feedback;
use super::marks::{ClassMarks, StudentMark};
use super::wording::{format_points, opponent_name};
use crate::base::csv_cells;
use crate::base::files::write_atomically;
use crate::base::spreadsheet::Spreadsheet;
use crate::bots::submission::{CourseWebsite, Student};
use crate::classes::found_submission::{CANVAS, MOODLE};
use crate::report::format_percent;
use crate::store::Run;

const CANVAS_FILE: &str = "canvas.csv";
const MOODLE_FILE: &str = "moodle.csv";

/// The CSV files that the teacher imports into Canvas and Moodle. Incomplete marks are left out.
#[derive(Default)]
pub struct GradebookFiles {
    pub canvas: Option<Spreadsheet>,
    pub moodle: Option<Spreadsheet>,
    /// The number of Moodle students' marks that are in no file, because no worksheet was given or
    /// the worksheet has no row for them.
    pub marks_without_moodle_row: usize,
}

impl GradebookFiles {
    /// Builds the gradebook files for `marks`. Returns `None` if the run is anonymous and the key
    /// that maps pseudonyms to real students is missing.
    pub fn from_marks(run: &Run, marks: &ClassMarks) -> Option<GradebookFiles> {
        let marks = marks.with_private_text.as_deref().unwrap_or(marks);
        if run.manifest.settings.anonymize && run.manifest.key.is_none() {
            return None;
        }
        let Some(possible) = marks.grade.points_possible() else {
            return Some(GradebookFiles::default());
        };
        let from = |system: CourseWebsite| {
            let own = marks.marks.iter().filter(move |mark| mark.entry.system == system);
            own.filter_map(|mark| {
                Some((
                    deanonymized_student(run, mark),
                    format_points(mark.final_points_if_complete()?),
                ))
            })
        };
        let row = |cells: [&str; 4]| Vec::from(cells.map(csv_cells::escape_spreadsheet_formulas));
        // Students whose id starts with `anon_` are left out of the file for Canvas. They come from
        // a download made with anonymous grading, which lacks the real ids that Canvas needs to
        // import a mark.
        let known = from(CANVAS).filter(|(student, _)| !student.id.starts_with("anon_"));
        let mut rows = vec![row(["Points Possible", "", "", &format_points(possible)])];
        rows.extend(known.map(|(student, points)| row([&student.name, &student.id, "", &points])));
        let canvas = (rows.len() > 1).then(|| Spreadsheet {
            titles: row(["Student", "ID", "Section", &marks.grade.assignment]),
            rows,
        });
        let from_moodle = Vec::from_iter(from(MOODLE));
        let (moodle, left_out) =
            marks.grade.worksheet.as_ref().map(|it| it.with_grades(&from_moodle)).unzip();
        Some(GradebookFiles {
            canvas,
            moodle,
            marks_without_moodle_row: left_out.map_or(from_moodle.len(), |it| it.len()),
        })
    }

    pub fn spreadsheets_with_file_names(&self) -> [(&'static str, Option<&Spreadsheet>); 2] {
        [(CANVAS_FILE, self.canvas.as_ref()), (MOODLE_FILE, self.moodle.as_ref())]
    }
}

/// Returns the real student whom `mark` belongs to. In an anonymous run, the pseudonym is looked up
/// in the run's key.
pub fn deanonymized_student<'a>(run: &'a Run, mark: &'a StudentMark) -> &'a Student {
    let shown = &mark.entry.student;
    run.manifest
        .key
        .as_ref()
        .and_then(|key| key.student_for_pseudonym(&shown.name))
        .unwrap_or(shown)
}

/// Writes the mark of the grading's only student to `file`, in the format of a Gradescope
/// autograder's `results.json`. If the mark is incomplete, the student gets the points of the
/// complete goals, and the feedback says that the mark is incomplete.
pub fn write_autograder_results(run: &Run, marks: &ClassMarks, file: &Path) -> Result<()> {
    let mark = marks.marks.first().context(
        "no submission was graded, so there is no mark to write for Gradescope. Check that the \
         command names a student's submission",
    )?;
    let tests = marks.grade.goals.iter().enumerate().map(|(index, goal)| {
        let opponent = opponent_name(run, goal.opponent);
        let marked = mark.goals.get(index);
        let mut test = json!({
            "name": format!("Score against {opponent}"),
            "output": marked.map_or("Your bot did not play.".into(), feedback::describe_goal_result),
            "output_format": "text",
        });
        if let Some(target) = goal.target {
            let is_reached = marked.is_some_and(|marked| marked.is_reached());
            test["name"] =
                format!("Score {} against {opponent}", format_percent(Some(target.score))).into();
            test["score"] = marked.map_or(0.0, |marked| marked.points).into();
            test["max_score"] = target.points.into();
            test["status"] = if is_reached { "passed" } else { "failed" }.into();
        }
        test
    });
    let results = json!({
        "score": mark.points_earned_from_games(),
        "output": feedback::feedback_text(run, &marks.grade, mark),
        // The output contains whatever the bot wrote, so Gradescope must not show it as HTML.
        "output_format": "text",
        "tests": Value::from_iter(tests),
    });
    write_atomically(file, serde_json::to_string_pretty(&results)? + "\n")
}
