//! Fills in a Moodle assignment's grading worksheet.
//!
//! Moodle finds a student by the number after `Participant`, and skips a row if the grade in Moodle
//! has changed since the date in the row. Every cell except the grade is therefore left unchanged.

use std::path::Path;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use crate::base::error::refuse;
use crate::base::spreadsheet::Spreadsheet;
use crate::bots::submission::{Student, normalize_name};

/// The grading worksheet of a Moodle assignment: a CSV table with a row for each student, which the
/// teacher downloads from Moodle and uploads again with the grades filled in.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct MoodleWorksheet(Spreadsheet);

impl MoodleWorksheet {
    pub fn read(path: &Path) -> Result<MoodleWorksheet> {
        let sheet = Spreadsheet::read(path, "Identifier")?;
        if let Some(title) = ["Identifier", "Grade", "Last modified (grade)"]
            .into_iter()
            .find(|it| sheet.column(it).is_none())
        {
            refuse!(
                "{} has no `{title}` column. Pass the assignment's grading worksheet to \
                 --worksheet. Set your Moodle language to English before you download or upload \
                 the worksheet.",
                path.display()
            );
        }
        Ok(MoodleWorksheet(sheet))
    }

    fn cell<'a>(&self, row: &'a [String], title: &str) -> Option<&'a str> {
        Some(row.get(self.0.column(title)?)?.trim())
    }

    /// Returns an error if `points` is above the worksheet's maximum grade, because Moodle would
    /// silently skip such a grade.
    pub fn check_maximum_grade(&self, points: f64) -> Result<()> {
        let maximum =
            self.0.rows.first().and_then(|row| {
                self.cell(row, "Maximum Grade")?.replace(',', ".").parse::<f64>().ok()
            });
        if let Some(maximum) = maximum.filter(|&maximum| points > maximum) {
            refuse!(
                "a student can get {points} points, but the worksheet's maximum grade is \
                 {maximum}. Lower the points, or raise the maximum grade in Moodle and download \
                 the worksheet again."
            );
        }
        Ok(())
    }

    /// Returns whether `row` belongs to `student`. A worksheet with a `Group` column is matched by
    /// the group's name. Otherwise both the id and the name must agree, because the id in a
    /// download may be a group's id.
    fn is_row_for_student(&self, row: &[String], student: &Student) -> bool {
        let has_name = |title| {
            self.cell(row, title).map(|name| normalize_name(name) == normalize_name(&student.name))
        };
        let number = self.cell(row, "Identifier").and_then(|it| it.rsplit(' ').next());
        match has_name("Group") {
            Some(is_in_the_group) => is_in_the_group,
            None => {
                number == Some(&student.id)
                    && has_name("Full name").or(has_name("Identifier")) == Some(true)
            }
        }
    }

    /// Returns the worksheet with the grades from `marks` filled in, and the students in `marks`
    /// who have no row. All other rows get an empty grade, which Moodle treats as no change.
    pub fn with_grades<'a>(
        &self,
        marks: &[(&'a Student, String)],
    ) -> (Spreadsheet, Vec<&'a Student>) {
        let mut sheet = self.0.clone();
        let mut without_row: Vec<&Student> = marks.iter().map(|(student, _)| *student).collect();
        let Some(grade) = sheet.column("Grade") else { return (sheet, without_row) };
        for row in &mut sheet.rows {
            // A row that matches several marks gets no grade, because two groups with the same name
            // cannot be told apart.
            row[grade] = match Vec::from_iter(
                marks.iter().filter(|(student, _)| self.is_row_for_student(row, student)),
            )[..]
            {
                [(student, points)] => {
                    without_row.retain(|other| other != student);
                    points.clone()
                }
                _ => String::new(),
            };
        }
        (sheet, without_row)
    }
}
