//! Plans one call of `referee grade` from the stored grading, the uploads and the teacher's
//! decisions. This module reads no file, writes no file, and starts no program.

use std::collections::{BTreeSet, HashSet};
use std::path::Path;

use anyhow::Result;

use super::decisions::{TeacherDecision, TeacherDecisions};
use super::downloads::StudentUpload;
use super::goals::GoalOptions;
use super::settings::{GoalTarget, GradingSettings, StudentGradingRecord};
use super::uploads::{StudentUploads, assign_uploads_to_named_owners, group_uploads_by_student};
use super::work_state::SubmissionState;
use crate::base::error::refuse;
use crate::bots::Driver;
use crate::bots::submission::Student;
use crate::classes::anonymity::PseudonymTable;
use crate::process::command_line::quote;
use crate::report::wording::join_names;

const DEFAULT_ASSIGNMENT_TITLE: &str = "Othello";

/// The grading that a marks folder already holds when `referee grade` is called.
#[derive(Default)]
pub struct PreviousGrading {
    pub grade: GradingSettings,
    /// The key that maps the pseudonyms in `grade` to real students, if the grading is anonymous.
    pub pseudonym_key: Option<PseudonymTable>,
    /// Each goal's opponent by name, with its target.
    pub goals: Vec<(String, Option<GoalTarget>)>,
    /// The wrapper program or the Python function through which the students' code was called.
    pub driver: Option<Driver>,
    /// The ids (from `decisions::make_submission_id`) of the submissions that were given 0 points
    /// because they never played.
    pub work_ids_given_zero: HashSet<String>,
}

/// The options of one call of `referee grade`, and the uploads that were found in its arguments.
pub struct GradingInput<'a> {
    pub options: &'a GoalOptions,
    /// The driver or the function through which the students' work is called, if the command line
    /// or `referee.toml` gives one.
    pub driver: Option<&'a Driver>,
    pub uploads: Vec<StudentUpload>,
    /// A hash of each download.
    pub download_hashes: BTreeSet<String>,
    /// Whether the submissions have to include every student who already has a mark. This is false
    /// for an autograder, which grades a single student.
    pub is_whole_class: bool,
    /// The marks folder, for messages.
    pub marks_folder: &'a Path,
}

/// The relation between the assignment that is being graded and the assignment that the marks
/// folder already holds.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum AssignmentChange {
    Same,
    /// The assignment is the same, and only the title of the gradebook's column changes.
    Renamed,
    /// The assignment is new, so no mark and no decision is carried over.
    New,
}

/// The plan for one call of `referee grade`: the new settings, and the students to grade.
pub struct GradingPlan {
    pub assignment_change: AssignmentChange,
    /// The new grading settings, which are not complete yet: the goals are still those of the
    /// previous `referee grade` command, and the list of students is empty. `GradingRunEditor`
    /// fills in both.
    pub grade: GradingSettings,
    /// Whether the stored goals are kept, which happens when the call gives no goals.
    pub keeps_goals: bool,
    pub students: Vec<PlannedStudent>,
    /// The new contents of `decisions.csv`, in which the teacher's decisions about changed
    /// submissions no longer apply.
    pub decisions: TeacherDecisions,
    /// The labels of the files that were skipped, because they match no student and contain no
    /// program.
    pub skipped_files: Vec<String>,
}

/// One student's uploads, with all that the teacher has decided about them.
pub struct PlannedStudent {
    pub uploads: StudentUploads,
    pub work_id: String,
    pub decision: TeacherDecision,
    pub gets_zero_if_unplayed: bool,
}

/// Returns the plan for one `referee grade` command, whose options and submissions are in `call`.
/// Fails if the command would lose marks or mix two assignments.
pub fn plan_grading(
    stored: Option<&PreviousGrading>,
    call: GradingInput,
    mut decisions: TeacherDecisions,
) -> Result<GradingPlan> {
    let GradingInput { options, marks_folder, .. } = call;
    let assignment_change = stored
        .map_or(Ok(AssignmentChange::New), |stored| detect_assignment_change(&call, stored))?;
    let mut grade = stored.map(|stored| stored.grade.clone()).unwrap_or_default();
    let keeps_goals = stored.is_some() && options.goals.is_empty();
    if options.partial && options.goals.is_empty() && grade.points_possible().is_none() {
        refuse!("--partial has no effect without a goal. Add a goal, as in --goal random,0.9,40.");
    }
    grade.partial = options.partial || (keeps_goals && grade.partial);
    let title = options.assignment.as_deref().or(stored.map(|it| &*it.grade.assignment));
    grade.assignment = title.unwrap_or(DEFAULT_ASSIGNMENT_TITLE).to_owned();
    grade.entries.clear();
    if assignment_change == AssignmentChange::New {
        grade.downloads.clear();
        grade.program = None;
        decisions.clear_for_new_assignment();
    }
    grade.program = options.program.clone().or(grade.program);
    let may_be_another =
        options.assignment.is_none() && grade.downloads.is_disjoint(&call.download_hashes);
    grade.downloads.extend(call.download_hashes);

    let earlier = stored.filter(|_| assignment_change != AssignmentChange::New);
    let (mut everybody, skipped_files) = group_uploads_by_student(call.uploads);
    decisions.apply_class_wide_answers();
    decisions.match_rows_to_students(&Vec::from_iter(everybody.iter().map(|it| &it.student)))?;
    assign_uploads_to_named_owners(&mut everybody, &mut decisions)?;
    let mut students = Vec::new();
    for uploads in everybody {
        let work_id = uploads.submission_id()?;
        let keeps_zero = earlier.is_some_and(|it| it.work_ids_given_zero.contains(&work_id));
        students.push(PlannedStudent {
            decision: decisions.update_row_and_read_decision(&work_id)?,
            gets_zero_if_unplayed: options.zero_unplayed || keeps_zero,
            uploads,
            work_id,
        });
    }
    if let Some(earlier) = earlier {
        let GradingSettings { entries, assignment: title, .. } = &earlier.grade;
        // The teacher may be grading a different assignment into this marks folder by mistake. That
        // is suspected if the stored assignment has its own title, and none of the given submission
        // folders or zips has been graded here before. The check for missing students is then
        // skipped, so that the error about the assignment is the one shown.
        let is_titled_and_strange = may_be_another && title != DEFAULT_ASSIGNMENT_TITLE;
        if call.is_whole_class && !is_titled_and_strange {
            check_no_graded_student_missing(earlier, &students, marks_folder)?;
        }
        if is_titled_and_strange
            || (may_be_another && have_most_submissions_changed(entries, &students))
        {
            refuse!(
                "{} holds the marks of `{title}`, and none of these downloads has been graded \
                 there before. If the downloads belong to `{title}`, add --assignment {}. If \
                 they belong to another assignment, add --assignment with a new name.",
                marks_folder.display(),
                quote(title)
            );
        }
    }
    Ok(GradingPlan { assignment_change, grade, keeps_goals, students, decisions, skipped_files })
}

/// Returns whether this `referee grade` command grades the stored assignment, renames it, or begins
/// a new one. A new title with the same submissions, goals and wrapper program (driver) only
/// renames the gradebook's column. A new assignment is refused if the stored one has a driver or a
/// Python function to call, and the command gives neither.
fn detect_assignment_change(
    call: &GradingInput,
    stored: &PreviousGrading,
) -> Result<AssignmentChange> {
    let GoalOptions { assignment: title, goals, .. } = call.options;
    if title.as_ref().is_none_or(|title| *title == stored.grade.assignment) {
        return Ok(AssignmentChange::Same);
    }
    let named_goals = Vec::from_iter(goals.iter().map(|it| (it.opponent.clone(), Some(it.target))));
    let stored_driver = stored.driver.as_ref().map(Driver::name);
    if (goals.is_empty() || named_goals == stored.goals)
        && call.driver.is_none_or(|driver| Some(driver.name()) == stored_driver)
        && call.download_hashes.is_subset(&stored.grade.downloads)
    {
        return Ok(AssignmentChange::Renamed);
    }
    if let (None, Some(last)) = (call.driver, &stored.driver) {
        refuse!(
            "the previous assignment was graded with {option} {value}, but this command has no \
             {option}. Add that option, with the right value for the new assignment. If the \
             students now hand in whole programs, choose a new --out instead.",
            option = if matches!(last, Driver::Function(_)) { "--function" } else { "--driver" },
            value = last.name()
        );
    }
    Ok(AssignmentChange::New)
}

/// Returns whether at least three of the `earlier` students, and more than half of them, have work
/// that has changed or is now absent. Such a change suggests that the downloads belong to another
/// assignment.
fn have_most_submissions_changed(
    earlier: &[StudentGradingRecord],
    students: &[PlannedStudent],
) -> bool {
    let now: HashSet<&String> = students.iter().map(|it| &it.work_id).collect();
    let has_changed =
        |entry: &&StudentGradingRecord| !entry.ticket.is_empty() && !now.contains(&entry.ticket);
    let changed = earlier.iter().filter(has_changed).count();
    changed > 2 && 2 * changed > earlier.len()
}

/// Returns an error if `students` leaves out a student who already has a mark, because the mark
/// would be lost.
fn check_no_graded_student_missing(
    earlier: &PreviousGrading,
    students: &[PlannedStudent],
    out: &Path,
) -> Result<()> {
    let key = |student: &Student| student.identity_key().to_lowercase();
    let named: HashSet<String> = students.iter().map(|it| key(&it.uploads.student)).collect();
    let has_mark = |entry: &&StudentGradingRecord| match &entry.work {
        _ if entry.decided_points.is_some() => true,
        SubmissionState::Plays(_) => true,
        SubmissionState::Fails(_) => entry.gets_zero_if_unplayed,
        SubmissionState::InDoubt(_) => false,
    };
    let is_missing = |entry: &&StudentGradingRecord| {
        let real = earlier
            .pseudonym_key
            .as_ref()
            .and_then(|it| it.student_for_pseudonym(&entry.student.name));
        !named.contains(&key(real.unwrap_or(&entry.student)))
    };
    let missing = earlier.grade.entries.iter().filter(has_mark).filter(is_missing);
    let missing = Vec::from_iter(missing.map(|entry| entry.student.name.as_str()));
    if !missing.is_empty() {
        refuse!(
            "{} has marks for {}, whose work is not included in this command. To add late work, \
             name the earlier download too. To grade another assignment, add --assignment with a \
             new name.",
            out.display(),
            join_names(&missing)
        );
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::spreadsheet::Spreadsheet;
    use crate::bots::function::PythonFunction;
    use crate::bots::submission::Submission;
    use crate::bots::{Bot, BotProgram};
    use crate::classes::found_submission::CANVAS;
    use crate::game::BotId;

    const CLASS: &str = "first: ann=1 bo=1 cy=1";

    /// Plans a call that is described by `words`. `first:` begins a download, `ann=2` is a
    /// student's second upload, and the options are `title=T`, `goal`, `partial`, `zero` and
    /// `function`.
    fn plan_of(
        stored: Option<&PreviousGrading>,
        words: &str,
        decisions: &str,
    ) -> Result<GradingPlan> {
        let (mut options, mut driver) = (GoalOptions::default(), None);
        let (mut uploads, mut download_hashes, mut label) = (Vec::new(), BTreeSet::new(), "");
        for word in words.split(' ') {
            match (word, word.split_once('=')) {
                (_, Some(("title", title))) => options.assignment = Some(title.to_owned()),
                (_, Some((name, upload))) => uploads.push(StudentUpload {
                    label: label.to_owned(),
                    download_index: download_hashes.len(),
                    submission: Submission {
                        stamp: upload.parse().ok(),
                        digest: word.to_owned(),
                        ..Submission::from_student(name, name, CANVAS)
                    },
                    program: Ok(Bot::new(
                        name.to_owned(),
                        BotProgram::Builtin("random".parse().unwrap()),
                    )),
                }),
                ("goal", _) => options.goals.push("greedy,0.5,10".parse().unwrap()),
                ("partial", _) => options.partial = true,
                ("zero", _) => options.zero_unplayed = true,
                ("function", _) => {
                    driver = Some(Driver::Function(PythonFunction::from_name("place", None)?))
                }
                _ => {
                    label = word.trim_end_matches(':');
                    download_hashes.insert(label.to_owned());
                }
            }
        }
        let (options, driver, marks_folder) = (&options, driver.as_ref(), Path::new("marks"));
        let call = GradingInput {
            options,
            driver,
            uploads,
            download_hashes,
            is_whole_class: true,
            marks_folder,
        };
        let sheet = Spreadsheet::parse(decisions, "student")?;
        plan_grading(
            stored,
            call,
            TeacherDecisions::from_spreadsheet(sheet, "decisions.csv".into())?,
        )
    }

    /// Returns the grading that is stored after the call described by `words`. In this grading,
    /// bo's work has 0 because it never played.
    fn stored_grading_after(words: &str) -> PreviousGrading {
        let GradingPlan { mut grade, students, .. } = plan_of(None, words, "").unwrap();
        for PlannedStudent { uploads, work_id, .. } in students {
            let entry = serde_json::json!({
                "student": uploads.student, "system": CANVAS, "is_late": false, "notes": [],
                "work": SubmissionState::Plays(BotId(1)), "ticket": work_id, "gets_zero_if_unplayed": false,
            });
            grade.entries.push(serde_json::from_value(entry).unwrap());
        }
        PreviousGrading {
            work_ids_given_zero: [grade.entries[1].ticket.clone()].into(),
            driver: words
                .contains("function")
                .then(|| Driver::Function(PythonFunction::from_name("place", None).unwrap())),
            grade,
            ..PreviousGrading::default()
        }
    }

    /// Describes a plan as its assignment and title, followed by each student's upload and
    /// decisions.
    fn describe_plan(plan: GradingPlan) -> String {
        let students = plan.students.iter().map(|student| {
            let PlannedStudent { uploads, decision, gets_zero_if_unplayed, .. } = student;
            let upload = uploads.choose_upload_for_grading(&decision.upload);
            let parts =
                [
                    Some(upload.map_or_else(
                        |doubt| format!("{doubt:?}"),
                        |it| it.submission.digest.clone(),
                    )),
                    decision.points.map(|points| format!("({points})")),
                    decision.has_lapsed.then(|| "(lapsed)".to_owned()),
                    gets_zero_if_unplayed.then(|| "(zero)".to_owned()),
                ];
            String::from_iter(parts.into_iter().flatten())
        });
        format!(
            "{:?} {}: {}",
            plan.assignment_change,
            plan.grade.assignment,
            Vec::from_iter(students).join(" ")
        )
    }

    #[test]
    fn each_call_on_a_stored_grading_has_its_plan_or_its_refusal() {
        let titled = format!("{CLASS} title=HW1");
        let of_functions = format!("{CLASS} function");
        let late = format!("{CLASS} late: ann=2 bo=2");
        let ann = &stored_grading_after(CLASS).grade.entries[0].ticket;
        let points = format!("student,points,work\nann,3,{ann}");
        let shared =
            "student,question,points\n(everybody with this question),Q,2\nann,Q,5\nbo,Q,\ncy,R,";
        for (before, call, decisions, expected) in [
            (CLASS, CLASS, "", "Same Othello: ann=1 bo=1(zero) cy=1"),
            (CLASS, CLASS, &points, "Same Othello: ann=1(3) bo=1(zero) cy=1"),
            (CLASS, CLASS, shared, "Same Othello: ann=1(5) bo=1(2)(zero) cy=1"),
            (
                CLASS,
                &format!("{CLASS} zero"),
                "",
                "Same Othello: ann=1(zero) bo=1(zero) cy=1(zero)",
            ),
            (CLASS, &late, &points, "Same Othello: ann=2(lapsed) bo=2 cy=1"),
            (CLASS, &late, "student,upload\nann,first", "Same Othello: ann=1 bo=2 cy=1"),
            (CLASS, &late, "student,upload\nann,third", "Same Othello: UnclearAnswer bo=2 cy=1"),
            (
                CLASS,
                &format!("{CLASS} late: cy=undated"),
                "",
                "Same Othello: ann=1 bo=1(zero) UnknownUploadOrder",
            ),
            (CLASS, "again: ann=1 bo=1 cy=2", "", "Same Othello: ann=1 bo=1(zero) cy=2"),
            (CLASS, &titled, &points, "Renamed HW1: ann=1(3) bo=1(zero) cy=1"),
            (CLASS, &format!("{titled} goal"), &points, "New HW1: ann=1 bo=1 cy=1"),
            (CLASS, &format!("{titled} function"), &points, "New HW1: ann=1 bo=1 cy=1"),
            (CLASS, "second: ann=2 title=HW2", &points, "New HW2: ann=2"),
            (&of_functions, &titled, "", "Renamed HW1: ann=1 bo=1(zero) cy=1"),
            (
                &of_functions,
                "second: ann=2 title=HW2",
                "",
                "the previous assignment was graded with --function place",
            ),
            (CLASS, "late: ann=2", "", "marks has marks for bo and cy"),
            (CLASS, "second: ann=2 bo=2 cy=2", "", "marks holds the marks of `Othello`"),
            (&titled, "again: ann=1 bo=1 cy=2", "", "marks holds the marks of `HW1`"),
            (CLASS, &format!("{CLASS} partial"), "", "--partial has no effect without a goal"),
            (
                CLASS,
                CLASS,
                "student,points\ndi,1",
                "decisions.csv, in the row for di: the row matches no student",
            ),
        ] {
            match plan_of(Some(&stored_grading_after(before)), call, decisions) {
                Ok(plan) => assert_eq!(describe_plan(plan), expected, "{call}"),
                Err(refusal) => {
                    assert!(refusal.to_string().starts_with(expected), "{call}: {refusal}")
                }
            }
        }
    }
}
