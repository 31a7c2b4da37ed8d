//! Summarizes a grading for the terminal and the HTML report.

use std::collections::BTreeMap;

use anyhow::Result;
use serde_json::Value;

use super::decisions::DECISIONS_FILE;
use super::marks::{ClassMarks, MarkStatus, StudentMark};
use super::settings::{Goal, GradingSettings};
use super::wording::{
    BACKUP_FOLDER, FEEDBACK_FOLDER, MARKS_FILE, advice_for_teacher, format_points,
    group_failures_by_error, opponent_name, student_display_name,
};
use super::{gradebook, marks_tables, output_files};
use crate::base::text::{count_with_noun, shell_quoted_path};
use crate::bots::Bot;
use crate::bots::submission::Student;
use crate::classes::anonymity::PRIVATE_FOLDER;
use crate::game::BotId;
use crate::report::wording::run_folder_as_shell_argument;
use crate::report::{
    Card, DocumentBlock, HeadToHeadDisplay, RunOverview, RunResultsForReport,
    RunSpecificReportParts, format_percent,
};
use crate::store::{Manifest, Run};

const BORDERLINE_SCORE_FOOTNOTE: &str = "? marks a score that is too close to its goal to be sure whether the \
                         bot reaches the goal.";

/// Describes in one line which games each student plays: the rounds, the opponents and the goals.
pub fn describe_schedule(manifest: &Manifest, grade: &GradingSettings, rounds: u64) -> String {
    let goal = |goal: &Goal| {
        let opponent = &manifest.bots[goal.opponent].name;
        goal.target.map_or(opponent.clone(), |target| {
            let points = count_with_noun(format_points(target.points), "point");
            let score = format_percent(Some(target.score));
            format!("{opponent} ({points} for scoring {score} in those games)")
        })
    };
    format!(
        "Each student's bot plays {rounds} of 2 games against {opponents}{partial_credit}",
        rounds = count_with_noun(rounds, "round"),
        opponents = Vec::from_iter(grade.goals.iter().map(goal)).join(", "),
        partial_credit = if grade.partial { ", with partial credit" } else { "" }
    )
}

impl RunResultsForReport for ClassMarks {
    fn build_report_parts<'a>(
        &'a self,
        overview: &'a RunOverview,
    ) -> Result<RunSpecificReportParts<'a>> {
        let run = overview.run;
        let title = format!("A grading of {}", count_with_noun(self.marks.len(), "student"));
        let mut report = RunSpecificReportParts::new(overview, title, summarize_grading(run, self));
        // The report omits the usual head-to-head results and the details of the games. The
        // students' bots never play each other, and each student's feedback already reports
        // forfeits and reproducibility.
        report.head_to_head_display = HeadToHeadDisplay::None;
        report.prints_details = false;
        report.names_on_page = Some(bot_names_for_report(run, self));
        let card = Card::new("marks", "Marks");
        if !self.is_final {
            let card = card.with_note("There are no marks until every game has been played.");
            report.blocks =
                vec![DocumentBlock::Card(card), DocumentBlock::Json("marks", Value::Null)];
            return Ok(report);
        }
        let footnote = if self.marks.iter().any(has_score_too_close_to_call) {
            BORDERLINE_SCORE_FOOTNOTE
        } else {
            ""
        };
        report.blocks = vec![
            DocumentBlock::Card(
                card.with_note(BORDERLINE_SCORE_FOOTNOTE)
                    .with_content(marks_tables::marks_summary_table(run, self)),
            ),
            DocumentBlock::Table(
                marks_tables::marks_summary_table(run, self).with_footnote(footnote),
            ),
            DocumentBlock::Paragraph(describe_written_files(run, self)),
            DocumentBlock::Paragraph(describe_identical_submissions(self)),
            DocumentBlock::Paragraph(describe_failed_submissions(self)),
            DocumentBlock::Paragraph(describe_open_questions(run, self)),
            DocumentBlock::CsvOnlySheet(marks_tables::marks_csv_table(run, self)),
            DocumentBlock::Json("marks", marks_tables::marks_csv_table(run, self).to_json()),
        ];
        Ok(report)
    }

    fn bot_of_student(&self, student: &Student) -> Option<BotId> {
        self.grade
            .entries
            .iter()
            .find(|entry| entry.student.identity_key() == student.identity_key())?
            .bot()
    }

    fn save_extra_files(&self, run: &Run) -> Result<()> {
        output_files::write_grading_output_files(run, self)
    }
}

/// Returns the name that the report shows for each bot. A student's bot is named after all the
/// students whose current work it is, or is called "replaced work" if there are none.
fn bot_names_for_report(run: &Run, marks: &ClassMarks) -> Vec<String> {
    let name = |(id, bot): (BotId, &Bot)| {
        let students = marks.marks.iter().filter(|mark| mark.entry.bot() == Some(id));
        match Vec::from_iter(students.map(|mark| student_display_name(marks, mark))).join(", ") {
            _ if marks.grade.opponents.contains(&id) => bot.name.clone(),
            nobody if nobody.is_empty() => format!("replaced work {}", id.0),
            students => students,
        }
    };
    BotId::all(run.manifest.bots.len()).zip(&run.manifest.bots).map(name).collect()
}

/// Lists the students who have identical files or identical games. Neither is proof of copying.
fn describe_identical_submissions(marks: &ClassMarks) -> String {
    let lines = |groups: &[Vec<usize>], what: &str| {
        let names = |group: &Vec<usize>| {
            Vec::from_iter(group.iter().map(|&it| student_display_name(marks, &marks.marks[it])))
                .join(", ")
        };
        Vec::from_iter(groups.iter().map(|group| format!("{what}: {}", names(group))))
    };
    [
        lines(&marks.identical_file_groups, "Students with identical files"),
        lines(&marks.identical_game_groups, "Students with different files, but identical games"),
    ]
    .concat()
    .join("\n")
}

/// Lists the students whose work never played, grouped by their error, with advice for the teacher
/// on each group.
fn describe_failed_submissions(marks: &ClassMarks) -> String {
    let lines = group_failures_by_error(marks).into_iter().map(|group| {
        let students = count_with_noun(group.marks.len(), "student");
        let names =
            Vec::from_iter(group.marks.iter().map(|mark| student_display_name(marks, mark)))
                .join(", ");
        format!(
            "\n  {students}: {}\n    {names}\n    {}.",
            group.error,
            advice_for_teacher(group.stage, &marks.grade)
        )
    });
    with_heading_unless_empty("Work that never played:", lines.collect())
}

/// Lists each open question for the teacher once, with the students whom the question is about.
fn describe_open_questions(run: &Run, marks: &ClassMarks) -> String {
    let mut groups: BTreeMap<&str, Vec<String>> = BTreeMap::new();
    for mark in &marks.marks {
        if let MarkStatus::NeedsDecision(question) = &mark.status {
            groups.entry(&question.text).or_default().push(student_display_name(marks, mark));
        }
    }
    let lines =
        groups.iter().map(|(question, names)| format!("\n  {}: {question}", names.join(", ")));
    with_heading_unless_empty(
        &format!(
            "Questions for you to answer in {}:",
            run.path_for_bot_output(DECISIONS_FILE).display()
        ),
        lines.chain(suggest_using_program_flag(marks)).collect(),
    )
}

/// Suggests `--program` if the questions about several students offer a file of the same name.
fn suggest_using_program_flag(marks: &ClassMarks) -> Option<String> {
    let mut students_by_file: BTreeMap<&str, usize> = BTreeMap::new();
    for mark in &marks.marks {
        if let MarkStatus::NeedsDecision(question) = &mark.status {
            question
                .offered_files
                .iter()
                .for_each(|it| *students_by_file.entry(it).or_default() += 1);
        }
    }
    let (file, students) =
        students_by_file.into_iter().rev().max_by_key(|&(_, students)| students)?;
    (students > 1 && marks.grade.program.is_none()).then(|| {
        format!(
            "\n  {students} of these students have a working {file}. If the assignment asked for \
             that file, choose it for all of them by adding --program {}",
            shell_quoted_path(file.as_ref())
        )
    })
}

/// Returns `heading` followed by `lines`, or an empty string if `lines` is empty.
fn with_heading_unless_empty(heading: &str, lines: String) -> String {
    if lines.is_empty() { lines } else { format!("{heading}{lines}") }
}

fn describe_written_files(run: &Run, marks: &ClassMarks) -> String {
    let mut files =
        vec![MARKS_FILE.to_owned(), format!("a page for each student in {FEEDBACK_FOLDER}/")];
    let imports = gradebook::GradebookFiles::from_marks(run, marks).unwrap_or_default();
    files.extend(
        imports
            .spreadsheets_with_file_names()
            .into_iter()
            .filter_map(|(name, sheet)| sheet.map(|_| format!("{name} to import"))),
    );
    files.extend(
        marks
            .with_private_text
            .as_ref()
            .map(|_| format!("the causes of failures in {PRIVATE_FOLDER}/")),
    );
    if run.folder.join(BACKUP_FOLDER).is_dir() {
        files.push(format!("replaced marks in {BACKUP_FOLDER}/"));
    }
    let moodle = match (imports.marks_without_moodle_row, &imports.moodle) {
        (0, _) => "",
        (_, None) => {
            "\nTo get a file that Moodle can import, add --worksheet with the assignment's \
             grading worksheet."
        }
        (marks, Some(_)) => &format!(
            "\nThe worksheet has no row for {}, whose marks are therefore missing from \
             moodle.csv. Check that the --worksheet file belongs to this assignment.",
            count_with_noun(marks, "student")
        ),
    };
    format!("Files in {}: {}{moodle}", run.folder.display(), files.join(", "))
}

/// Returns the grading's summary: how many students were marked, and what the teacher should do
/// about the rest.
fn summarize_grading(run: &Run, marks: &ClassMarks) -> String {
    let resume = format!("referee resume {}", run_folder_as_shell_argument(run));
    if !marks.is_final {
        return format!(
            "No marks are written until every game has been played. To continue, run: {resume}"
        );
    }
    let count =
        |is_so: fn(&StudentMark) -> bool| marks.marks.iter().filter(|mark| is_so(mark)).count();
    let students = count_with_noun(marks.marks.len(), "student");
    let mut text = match count(|mark| mark.final_points_if_complete().is_some()) {
        all if all == marks.marks.len() => format!("Marked {students}."),
        some => format!("Marked {some} of {students}."),
    };
    let unplayed = count(|mark| matches!(mark.status, MarkStatus::Unplayed(_)));
    let absent = unplayed + count(|mark| matches!(mark.status, MarkStatus::UnplayedGivenZero(_)));
    if absent > 0 {
        text += &format!(" {absent} did not play.");
        if unplayed == 0 {
            text += " The `status` column of marks.csv says why.";
        }
    }
    if unplayed > 0 {
        text += &format!(
            " Work that did not play is not marked automatically, which leaves {incomplete_marks}. \
             Fill in `points` in {DECISIONS_FILE}, or add --zero-unplayed to give 0 points.",
            incomplete_marks = count_with_noun(unplayed, "incomplete mark")
        );
    }
    let silent = absent + count(|mark| matches!(mark.status, MarkStatus::NoLegalMove(_)));
    if silent > 2 && 2 * silent > marks.marks.len() && marks.grade.function.is_none() {
        text += " If the class wrote functions instead of whole programs, add --function NAME, \
                 where NAME is the function that chooses a move.";
    }
    if let close @ 1.. = count(has_score_too_close_to_call) {
        text += &format!(
            " {students} scored so close to a goal that luck may decide whether it is reached. \
             Raise --rounds to measure the scores more precisely.",
            students = count_with_noun(close, "student")
        );
    }

    let goals = marks.marks.iter().flat_map(|mark| &mark.goals);
    if let Some(open) = goals.into_iter().find(|goal| goal.score.is_none()) {
        text += &format!(
            " {marks_are} incomplete, because too few games counted. Fix the opponent {opponent} \
             if it forfeits games, or else wait until the machine is less busy. Then grade again.",
            marks_are = match count(|mark| mark.status == MarkStatus::Incomplete) {
                1 => "1 mark is".to_owned(),
                marks => format!("{marks} marks are"),
            },
            opponent = opponent_name(run, open.goal.opponent)
        );
    }
    if let waiting @ 1.. = count(|mark| matches!(mark.status, MarkStatus::NeedsDecision(_))) {
        text += &format!(
            " {waiting} {} a decision: fill in {DECISIONS_FILE}, and run the same command again.",
            if waiting == 1 { "needs" } else { "need" }
        );
    }
    text
}

fn has_score_too_close_to_call(mark: &StudentMark) -> bool {
    mark.goals.iter().any(|goal| goal.is_too_close_to_call())
}
