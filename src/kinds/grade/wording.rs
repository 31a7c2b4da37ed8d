//! Provides the names and the text that a grading's outputs share: file names, column titles,
//! statuses, and advice on failed work.

use std::collections::{BTreeMap, HashMap, HashSet};

use super::marks::{ClassMarks, MarkStatus, StudentMark};
use super::settings::GradingSettings;
use super::work_state::SubmissionFailureStage;
use crate::base::csv_cells::format_decimal_or_empty;
use crate::bots::function::PythonFunction;
use crate::bots::submission::Student;
use crate::game::BotId;
use crate::process::files::is_windows_device_name;
use crate::store::Run;

pub const MARKS_FILE: &str = "marks.csv";

pub const FEEDBACK_FOLDER: &str = "feedback";

/// The folder for backups. It gets a numbered subfolder each time `referee grade` replaces output
/// files.
pub const BACKUP_FOLDER: &str = "earlier";

pub const MAX_FILE_STEM_LENGTH: usize = 50;

pub const UNCOUNTED_GAME_EXPLANATION: &str =
    "the opponent forfeited, or the machine was too busy or did not start a bot";

/// Returns a file name for each mark's feedback page. The names are valid on every operating
/// system, and are distinct even on a file system that ignores case.
pub fn feedback_file_names(marks: &ClassMarks) -> Vec<String> {
    let plain = |text: &str| -> String {
        let plain = |c: char| if c.is_alphanumeric() || c == '-' { c } else { '_' };
        let stem: String = text.chars().map(plain).take(MAX_FILE_STEM_LENGTH).collect();
        if stem.starts_with('-') || is_windows_device_name(&stem) {
            format!("_{stem}")
        } else {
            stem
        }
    };
    let students = || marks.marks.iter().map(|mark| &mark.entry.student);
    let mut namesakes: HashMap<String, usize> = HashMap::new();
    students().for_each(|it| *namesakes.entry(plain(&it.name).to_lowercase()).or_default() += 1);
    let mut taken = HashSet::new();
    let names = students().map(|student| {
        let mut stem = plain(&student.name);
        if namesakes[&stem.to_lowercase()] > 1 && !student.id.is_empty() {
            stem = plain(&format!("{}-{stem}", student.id));
        }
        let numbered = (2..).map(|number| format!("{stem}.{number}.html"));
        let mut names = [format!("{stem}.html")].into_iter().chain(numbered);
        names.find(|name| taken.insert(name.to_lowercase())).unwrap_or_default()
    });
    names.collect()
}

/// Returns a column name for each goal. The name is the opponent's, with a number appended if an
/// earlier goal has the same name.
pub fn goal_column_names(run: &Run, marks: &ClassMarks) -> Vec<String> {
    let mut taken = HashSet::new();
    let names = marks.grade.goals.iter().map(|goal| {
        let name = opponent_name(run, goal.opponent).replace([',', ' '], "_");
        let numbered = (2..).map(|number| format!("{name}_{number}"));
        [name.clone()].into_iter().chain(numbered).find(|name| taken.insert(name.clone()))
    });
    names.flatten().collect()
}

/// Returns the opponent's name without a version suffix such as `#2`, so that changing an opponent
/// does not rename its column.
pub fn opponent_name(run: &Run, opponent: BotId) -> &str {
    run.manifest.bots[opponent].name_without_version()
}

/// Formats `points` with at most two decimals and no trailing zeros.
pub fn format_points(points: f64) -> String {
    format_decimal_or_empty(Some(points), 2).trim_end_matches('0').trim_end_matches('.').to_owned()
}

/// Returns the text of the `status` column of `marks.csv` for `mark`.
pub fn status_text(mark: &StudentMark) -> String {
    mark.entry.restore_file_name_in_text(&match &mark.status {
        MarkStatus::Ok => "ok".to_owned(),
        MarkStatus::SetByTeacher => "decided by the teacher".to_owned(),
        MarkStatus::NoLegalMove(cause) => format!("the bot never made a legal move: {cause}"),
        MarkStatus::UnplayedGivenZero(failure) => failure.summary(),
        MarkStatus::Unplayed(failure) => format!("incomplete: {}", failure.summary()),
        MarkStatus::NeedsDecision(question) => format!("incomplete: {}", question.text),
        MarkStatus::Incomplete => {
            format!("incomplete: in most games against one opponent, {UNCOUNTED_GAME_EXPLANATION}")
        }
    })
}

/// A group of students whose work failed with the same error.
pub struct StudentsWithSameFailure<'a> {
    /// The error in one line. The line uses the students' own name for their file if they all chose
    /// the same name, and otherwise a generic name such as `submission.py`.
    pub error: String,
    pub stage: SubmissionFailureStage,
    pub marks: Vec<&'a StudentMark>,
}

/// Groups the work that never played by its error. The largest group comes first.
pub fn group_failures_by_error(marks: &ClassMarks) -> Vec<StudentsWithSameFailure<'_>> {
    let mut by_error: BTreeMap<String, StudentsWithSameFailure> = BTreeMap::new();
    for mark in &marks.marks {
        if let MarkStatus::Unplayed(failure) | MarkStatus::UnplayedGivenZero(failure) = &mark.status
        {
            let error = mark.entry.restore_file_name_in_text(&failure.summary());
            let new = StudentsWithSameFailure {
                error: error.clone(),
                stage: failure.stage,
                marks: Vec::new(),
            };
            let group = by_error.entry(failure.summary()).or_insert(new);
            if group.error != error {
                group.error = failure.summary();
            }
            group.marks.push(mark);
        }
    }
    let mut groups = Vec::from_iter(by_error.into_values());
    groups.sort_by_key(|group| std::cmp::Reverse(group.marks.len()));
    groups
}

/// Returns one line of advice for the teacher about work that failed at `stage`.
pub fn advice_for_teacher(stage: SubmissionFailureStage, grade: &GradingSettings) -> String {
    match (stage, &grade.function) {
        (SubmissionFailureStage::Finding, _) => {
            "If you can unpack the submission or save it as a program, give that file the \
             student's name. Then grade again, with that file after the download in the command"
                .into()
        }
        (SubmissionFailureStage::Building, _) => {
            "If this machine lacks a compiler, an interpreter or a library, install it and grade \
             again"
                .into()
        }
        (SubmissionFailureStage::Starting | SubmissionFailureStage::Playing, None) => {
            "If the work needs a package or a module from the course, install it on this machine \
             and grade again"
                .into()
        }
        (
            SubmissionFailureStage::Starting | SubmissionFailureStage::Playing,
            Some(PythonFunction { loading, .. }),
        ) => {
            let mut advice = "If the work needs a package, install it".to_owned();
            if loading.handout.is_none() {
                advice += ". If the work needs the course's helper code, add --handout FILE";
            }
            if stage == SubmissionFailureStage::Starting && !loading.definitions_only {
                advice += ". If the student's file starts a game when it is imported, add \
                           --definitions-only";
            }
            advice
        }
    }
}

/// Returns the student's name, followed by the student's id if another student has the same name.
pub fn student_display_name(marks: &ClassMarks, mark: &StudentMark) -> String {
    let Student { name, id, .. } = &mark.entry.student;
    let has_namesake = marks.marks.iter().filter(|it| it.entry.student.name == *name).count() > 1;
    if has_namesake && !id.is_empty() { format!("{name} ({id})") } else { name.clone() }
}
