//! Reads and writes `decisions.csv`, which holds the questions for the teacher and the teacher's
//! answers.
//!
//! An answer applies to one submission, which the "work id" in the row's `work` column identifies.
//! If the submission changes, the answer "lapses": it moves to the `lapsed` column and no longer
//! applies. Nothing that the teacher has typed is ever lost.

use std::collections::{BTreeSet, HashMap};
use std::fs;
use std::path::PathBuf;

use anyhow::{Context, Result};
use serde::Serialize;

use super::wording::BACKUP_FOLDER;
use crate::base::csv_cells;
use crate::base::digest::sha256_of_json;
use crate::base::error::{bad_input, refuse};
use crate::base::files::{cannot_write_message, parent_folder, write_atomically};
use crate::base::saved_table::normalize_decimal_comma;
use crate::base::spreadsheet::Spreadsheet;
use crate::base::text::{escape_control_characters, truncate_with_ellipsis};
use crate::bots::form::BoardAndMoveFormat;
use crate::bots::submission::Student;
use crate::report::terminal::console;

pub const DECISIONS_FILE: &str = "decisions.csv";
/// The columns that the teacher fills in.
const TEACHER_FILLED_COLUMNS: [&str; 6] =
    ["program", "form", "upload", "owner", "points", "comment"];
/// The columns that the referee fills in.
const REFEREE_FILLED_COLUMNS: [&str; 4] = ["student", "id", "question", "work"];
const COLUMN_TITLES: [&str; 11] = [
    "student", "id", "question", "program", "form", "upload", "owner", "points", "comment",
    "lapsed", "work",
];
/// The number of characters that a submission's id in `decisions.csv` takes from each of its two
/// hashes: the hash of the student, and the hash of the submitted files.
const SUBMISSION_ID_HASH_LENGTH: usize = 8;
/// The text in the `student` column of a row whose answer applies to every student who has the
/// row's question.
const ALL_STUDENTS_ROW_LABEL: &str = "(everybody with this question)";

/// The teacher's decision about one student's work. A field is empty if its cell in `decisions.csv`
/// is empty.
#[derive(Clone, Default)]
pub struct TeacherDecision {
    /// The program to use: a file name or, if the students wrote functions, `FILE.py:NAME` or
    /// `NAME`.
    pub program: String,
    pub form: Option<BoardAndMoveFormat>,
    pub upload: String,
    pub owner: String,
    pub points: Option<f64>,
    pub comment: String,
    /// Whether the teacher's earlier decision has just stopped applying, because the student's
    /// submission has changed.
    pub has_lapsed: bool,
}

/// The contents of `decisions.csv`, held in memory. The file changes only when `save` is called.
pub struct TeacherDecisions {
    path: PathBuf,
    sheet: Spreadsheet,
    /// The table as it was read, in CSV form, which lets `save` skip an unchanged file. The value
    /// is `None` if there was no table, or if a new assignment has begun.
    original_csv: Option<Vec<u8>>,
    /// Whether the file holds the previous assignment's decisions, which `save` moves to
    /// `earlier/`.
    is_file_outdated: bool,
    /// The index of the row that the teacher has filled in for each student, keyed by the hash of
    /// the student that begins the row's `work` cell.
    row_by_student: HashMap<String, usize>,
    /// The rows whose answers have stopped applying during this `referee grade` command, and were
    /// moved to the `lapsed` column.
    lapsed_rows: BTreeSet<usize>,
    /// The number of rows whose answers have stopped applying because their submissions are not
    /// among those being graded now.
    pub absent_submission_count: usize,
}

/// Returns the first part of a submission's id in `decisions.csv`, which is a hash of the student.
/// The part starts with a letter, so that spreadsheet programs keep the id as text.
fn student_part_of_submission_id(student: &Student) -> Result<String> {
    Ok(format!("w{}", &sha256_of_json(&student.identity_key())?[..SUBMISSION_ID_HASH_LENGTH]))
}

/// Returns the work id for a student's work: a short hash of `student`, followed by a short hash of
/// `work`. The work id is stored in the `work` column, and ties a row to one submission.
pub fn make_submission_id(student: &Student, work: &impl Serialize) -> Result<String> {
    Ok(student_part_of_submission_id(student)?
        + &sha256_of_json(work)?[..SUBMISSION_ID_HASH_LENGTH])
}

impl TeacherDecisions {
    /// Reads the decisions from the file at `path`. If the file does not exist, there are no
    /// decisions.
    pub fn read(path: PathBuf) -> Result<TeacherDecisions> {
        let sheet = path.exists().then(|| Spreadsheet::read(&path, "student")).transpose()?;
        TeacherDecisions::from_spreadsheet(sheet.unwrap_or_default(), path)
    }

    /// Creates the decisions from `sheet`, the table that was read from `path`, and adds any
    /// columns that the table lacks.
    pub fn from_spreadsheet(mut sheet: Spreadsheet, path: PathBuf) -> Result<TeacherDecisions> {
        let original_csv = (!sheet.titles.is_empty()).then(|| sheet.to_csv()).transpose()?;
        if original_csv.is_some() && sheet.column("student").or(sheet.column("id")).is_none() {
            refuse!(
                "{} is missing its first line, which has the column titles. Add this line at the \
                 top: {}",
                path.display(),
                COLUMN_TITLES.join(",")
            );
        }
        for title in COLUMN_TITLES {
            if sheet.column(title).is_none() {
                sheet.titles.push(title.to_owned());
                sheet.rows.iter_mut().for_each(|row| row.push(String::new()));
            }
        }
        let (row_by_student, lapsed_rows) = Default::default();
        Ok(TeacherDecisions {
            path,
            sheet,
            original_csv,
            is_file_outdated: false,
            row_by_student,
            lapsed_rows,
            absent_submission_count: 0,
        })
    }

    /// Drops every decision, for a new assignment.
    pub fn clear_for_new_assignment(&mut self) {
        self.sheet =
            Spreadsheet { titles: COLUMN_TITLES.map(str::to_owned).into(), rows: Vec::new() };
        self.is_file_outdated = self.original_csv.take().is_some();
    }

    fn cell(&self, row: usize, title: &str) -> &str {
        self.sheet.column(title).map_or("", |column| self.sheet.rows[row][column].trim())
    }

    fn set_cell(&mut self, row: usize, title: &str, text: &str) {
        if let Some(column) = self.sheet.column(title) {
            text.clone_into(&mut self.sheet.rows[row][column]);
        }
    }

    fn row_has_teacher_input(&self, row: usize) -> bool {
        TEACHER_FILLED_COLUMNS.iter().any(|title| !self.cell(row, title).is_empty())
    }

    fn row_error(&self, row: usize, problem: &str) -> anyhow::Error {
        let who = format!("{} {}", self.cell(row, "student"), self.cell(row, "id"));
        bad_input!(
            "{}, in the row for {}: {problem}",
            self.path.display(),
            truncate_with_ellipsis(&escape_control_characters(who.trim()), 100)
        )
    }

    /// Moves the teacher's answer in each "(everybody with this question)" row into the students'
    /// rows that have the same question and no answer of their own. The answer therefore applies
    /// only to the submissions that the teacher was asked about, and stops applying to one that
    /// changes.
    pub fn apply_class_wide_answers(&mut self) {
        let all = 0..self.sheet.rows.len();
        let (shared, own): (Vec<_>, Vec<_>) =
            all.partition(|&row| self.cell(row, "student") == ALL_STUDENTS_ROW_LABEL);
        for source in shared {
            let is_open = |&row: &usize| {
                let is_blank =
                    |title: &&str| *title == "comment" || self.cell(row, title).is_empty();
                self.cell(row, "question") == self.cell(source, "question")
                    && TEACHER_FILLED_COLUMNS.iter().all(is_blank)
            };
            let open = Vec::from_iter(own.iter().copied().filter(is_open));
            if open.is_empty() {
                self.mark_decision_as_outdated(source);
            }
            for title in TEACHER_FILLED_COLUMNS {
                let answer = self.cell(source, title).to_owned();
                self.set_cell(source, title, "");
                for &row in &open {
                    if self.cell(row, title).is_empty() {
                        self.set_cell(row, title, &answer);
                    }
                }
            }
        }
    }

    /// Matches each row that the teacher has filled in to one of `students`, by id, name and the
    /// hash of the student in the `work` column. The hash is used because a spreadsheet program may
    /// have altered a name or an id. The answers in a row about a submission that is now absent
    /// stop applying. Any other row that does not match exactly one student is an error, as is a
    /// second row for the same student.
    pub fn match_rows_to_students(&mut self, students: &[&Student]) -> Result<()> {
        let starts: Vec<String> =
            students.iter().map(|it| student_part_of_submission_id(it)).collect::<Result<_>>()?;
        for row in 0..self.sheet.rows.len() {
            if !self.row_has_teacher_input(row) {
                continue;
            }
            let [name, id, work] = ["student", "id", "work"].map(|title| self.cell(row, title));
            let those = |fits: &dyn Fn(usize) -> bool| {
                BTreeSet::from_iter((0..students.len()).filter(|&it| fits(it)))
            };
            let by_id = those(&|it| {
                !id.is_empty()
                    && students[it].id.trim_start_matches('0') == id.trim_start_matches('0')
            });
            let by_name = those(&|it| students[it].matches_name_id_or_email(name));
            let by_work_id = those(&|it| work.starts_with(&starts[it]));
            let mut fitting = match (by_id.is_empty(), by_name.is_empty()) {
                (true, true) => by_work_id.clone(),
                (false, false) => &by_id & &by_name,
                _ => &by_id | &by_name,
            };
            if !fitting.is_disjoint(&by_work_id) {
                fitting = &fitting & &by_work_id;
            }
            match Vec::from_iter(fitting)[..] {
                [] if !work.is_empty() && by_id.is_empty() => {
                    self.mark_decision_as_outdated(row);
                    self.absent_submission_count += 1;
                }
                [student] if self.row_by_student.insert(starts[student].clone(), row).is_none() => {
                }
                [_] => {
                    let cause =
                        "another row is about the same student. Delete one of the two rows.";
                    return Err(self.row_error(row, cause));
                }
                _ => {
                    let cause = "the row matches no student, or more than one. Copy the \
                                 `student` and `id` cells from marks.csv.";
                    return Err(self.row_error(row, cause));
                }
            }
        }
        Ok(())
    }

    /// Returns the teacher's decision about the submission that `work_id` identifies, and writes
    /// that id into the student's row. If the row is about another submission by the student, its
    /// answers stop applying and move to the `lapsed` column.
    pub fn update_row_and_read_decision(&mut self, work_id: &str) -> Result<TeacherDecision> {
        let start = &work_id[..=SUBMISSION_ID_HASH_LENGTH];
        let Some(&row) = self.row_by_student.get(start) else {
            return Ok(TeacherDecision::default());
        };
        // The answers stop applying only if the `work` cell identifies a different submission by
        // the same student. If the cell is empty or identifies another student, the teacher has
        // just added the row.
        if self.cell(row, "work").starts_with(start) && self.cell(row, "work") != work_id {
            self.mark_decision_as_outdated(row);
        }
        let has_lapsed = self.lapsed_rows.contains(&row);
        self.set_cell(row, "work", work_id);
        let [program, form, upload, owner, points, comment] =
            TEACHER_FILLED_COLUMNS.map(|title| self.cell(row, title).to_owned());
        let with_point = normalize_decimal_comma(&points, b',').map_err(|problem| {
            let fix = "Write the number without a comma, as in 1000 or 7.125.";
            self.row_error(row, &format!("{points} in the column `points` is {problem}. {fix}"))
        })?;
        let points = match with_point.parse::<f64>() {
            _ if points.is_empty() => None,
            Ok(points) if (0.0..=1e6).contains(&points) => Some(points),
            _ => {
                return Err(self
                    .row_error(row, "`points` must be a number from 0 to 1000000, such as 7.5."));
            }
        };
        let form = (!form.is_empty()).then(|| form.parse::<BoardAndMoveFormat>()).transpose();
        let form = form.map_err(|problem| self.row_error(row, &format!("{problem}.")))?;
        Ok(TeacherDecision { program, form, upload, owner, points, comment, has_lapsed })
    }

    /// Clears the teacher's answers in a row because they no longer apply, and keeps their text in
    /// the row's `lapsed` cell.
    fn mark_decision_as_outdated(&mut self, row: usize) {
        self.lapsed_rows.insert(row);
        let mut kept = vec![self.cell(row, "lapsed").to_owned()];
        for title in TEACHER_FILLED_COLUMNS {
            kept.extend(
                Some(self.cell(row, title))
                    .filter(|it| !it.is_empty())
                    .map(|it| format!("{title}: {it}")),
            );
            self.set_cell(row, title, "");
        }
        kept.retain(|part| !part.is_empty());
        self.set_cell(row, "lapsed", &kept.join(" | "));
    }

    /// Adds or updates a row for each item of `open`, which is a student, the id of the student's
    /// submission, and a question for the teacher. A question that several students have also gets
    /// a row in which the teacher can answer for all of them. Rows of questions that are no longer
    /// open are removed, unless the teacher has typed in them.
    pub fn set_open_questions(&mut self, open: &[(&Student, &str, String)]) -> Result<()> {
        let everybody = Student { name: ALL_STUDENTS_ROW_LABEL.to_owned(), ..Student::default() };
        let mut rows = Vec::new();
        let questions = BTreeSet::from_iter(open.iter().map(|(.., question)| question));
        for question in questions {
            if open.iter().filter(|(.., other)| other == question).count() > 1 {
                let key = format!("q{}", &sha256_of_json(question)?[..SUBMISSION_ID_HASH_LENGTH]);
                rows.push((&everybody, key, question));
            }
        }
        rows.extend(
            open.iter()
                .map(|(student, work_id, question)| (*student, (*work_id).to_owned(), question)),
        );

        let own = REFEREE_FILLED_COLUMNS.map(|title| self.sheet.column(title));
        let work = self.sheet.column("work").unwrap_or_default();
        let is_about = |row: &[String], work_id: &str| {
            row[work].get(..=SUBMISSION_ID_HASH_LENGTH) == work_id.get(..=SUBMISSION_ID_HASH_LENGTH)
        };
        self.sheet.rows.retain(|row| {
            let is_typed_in = row
                .iter()
                .enumerate()
                .any(|(column, cell)| !own.contains(&Some(column)) && !cell.trim().is_empty());
            is_typed_in
                || row[work].is_empty()
                || rows.iter().any(|(_, work_id, _)| is_about(row, work_id))
        });
        for (student, work_id, question) in &rows {
            let row = self.sheet.rows.iter().position(|row| is_about(row, work_id)).unwrap_or_else(
                || {
                    self.sheet.rows.push(vec![String::new(); self.sheet.titles.len()]);
                    self.sheet.rows.len() - 1
                },
            );
            for (title, text) in REFEREE_FILLED_COLUMNS.into_iter().zip([
                &student.name,
                &student.id,
                question,
                work_id,
            ]) {
                self.set_cell(row, title, &csv_cells::escape_spreadsheet_formulas(text));
            }
        }
        Ok(())
    }

    /// Moves the file to `earlier/`, under a name that is not taken.
    fn move_file_to_backup_folder(&self) -> Result<()> {
        let earlier = parent_folder(&self.path).join(BACKUP_FOLDER);
        let mut names = (1..).map(|number: u32| earlier.join(format!("decisions-{number}.csv")));
        let target = names.find(|it| !it.exists()).unwrap_or_default();
        fs::create_dir_all(&earlier)
            .and_then(|()| fs::rename(&self.path, &target))
            .with_context(|| cannot_write_message(&target))?;
        console::print_note(format!(
            "The previous assignment's decisions are now in {}",
            target.display()
        ));
        Ok(())
    }

    /// Writes the file, unless nothing in it has to change.
    pub fn save(&self) -> Result<()> {
        if self.is_file_outdated {
            self.move_file_to_backup_folder()?;
        }
        let csv = self.sheet.to_csv()?;
        if self.original_csv.as_ref() == Some(&csv) {
            return Ok(());
        }
        // Without a byte order mark, a spreadsheet program may read the file in the system's code
        // page instead of UTF-8.
        let mark = if csv.is_ascii() { "" } else { "\u{feff}" };
        fs::create_dir_all(parent_folder(&self.path))?;
        write_atomically(&self.path, [mark.as_bytes(), &csv].concat())
    }
}
