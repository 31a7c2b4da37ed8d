//! Summarizes a grading for the terminal and the HTML report.

use std::collections::BTreeMap;

use anyhow::Result;
use serde_json::Value;

use super::decisions::DECISIONS;
use super::marks::{Mark, MarkStatus, Marks};
use super::settings::{Goal, Grade};
use super::wording::{
    EARLIER, FEEDBACK, MARKS, failed_groups, opponent_name, points, what_may_help, who,
};
use super::{files, gradebook, sheet};
use crate::base::text::counted;
use crate::bots::Bot;
use crate::bots::submission::Student;
use crate::classes::anonymity::PRIVATE;
use crate::game::BotId;
use crate::report::wording::folder_on_page;
use crate::report::{Block, Card, Comparison, Presentation, RunOverview, Story, percent};
use crate::store::{Manifest, Run};

const TOO_CLOSE: &str = "? marks a score that is too close to its goal to be sure whether the \
                         bot reaches the goal.";

/// Describes in one line which games each student plays: the rounds, the opponents and the goals.
pub fn terms(manifest: &Manifest, grade: &Grade, rounds: u64) -> String {
    let goal = |goal: &Goal| {
        let opponent = &manifest.bots[goal.opponent].name;
        goal.target.map_or(opponent.clone(), |target| {
            let points = counted(points(target.points), "point");
            format!("{opponent} ({points} for {})", percent(Some(target.score)))
        })
    };
    format!(
        "{} of 2 games against {}{}",
        counted(rounds, "round"),
        Vec::from_iter(grade.goals.iter().map(goal)).join(", "),
        if grade.partial { ", with partial credit" } else { "" }
    )
}

impl Presentation for Marks {
    fn story<'a>(&'a self, overview: &'a RunOverview) -> Result<Story<'a>> {
        let run = overview.run;
        let title = format!("A grading of {}", counted(self.marks.len(), "student"));
        let mut story = Story::new(overview, title, sentence(run, self));
        // The usual comparison and details are left out. The students' bots never play each other,
        // and each student's feedback already reports forfeits and reproducibility.
        story.comparison = Comparison::None;
        story.prints_details = false;
        story.names_on_page = Some(names_on_page(run, self));
        let card = Card::new("marks", "Marks");
        if !self.is_final {
            let card = card.note("There are no marks until every game has been played.");
            story.blocks = vec![Block::Card(card), Block::Json("marks", Value::Null)];
            return Ok(story);
        }
        let footnote = if self.marks.iter().any(is_too_close) { TOO_CLOSE } else { "" };
        story.blocks = vec![
            Block::Card(card.note(TOO_CLOSE).with(sheet::brief_table(run, self))),
            Block::Table(sheet::brief_table(run, self).with_footnote(footnote)),
            Block::Paragraph(files_written(run, self)),
            Block::Paragraph(likenesses(self)),
            Block::Paragraph(unplayed_work(self)),
            Block::Paragraph(open_questions(run, self)),
            Block::Sheet(sheet::marks_sheet(run, self)),
            Block::Json("marks", sheet::marks_sheet(run, self).json()),
        ];
        Ok(story)
    }

    fn bot_of(&self, student: &Student) -> Option<BotId> {
        self.grade
            .entries
            .iter()
            .find(|entry| entry.student.identity() == student.identity())?
            .bot()
    }

    fn save(&self, run: &Run) -> Result<()> {
        files::write_files(run, self)
    }
}

/// Returns the name that the report shows for each bot. A student's bot is named after all the
/// students whose current work it is, or is called "replaced work" if there are none.
fn names_on_page(run: &Run, marks: &Marks) -> Vec<String> {
    let name = |(id, bot): (BotId, &Bot)| {
        let students = marks.marks.iter().filter(|mark| mark.entry.bot() == Some(id));
        match Vec::from_iter(students.map(|mark| who(marks, mark))).join(", ") {
            _ if marks.grade.opponents.contains(&id) => bot.name.clone(),
            nobody if nobody.is_empty() => format!("replaced work {}", id.0),
            students => students,
        }
    };
    BotId::all(run.manifest.bots.len()).zip(&run.manifest.bots).map(name).collect()
}

/// Lists the students who have identical files or identical games. Neither is proof of copying.
fn likenesses(marks: &Marks) -> String {
    let lines = |groups: &[Vec<usize>], what: &str| {
        let names = |group: &Vec<usize>| {
            Vec::from_iter(group.iter().map(|&it| who(marks, &marks.marks[it]))).join(", ")
        };
        Vec::from_iter(groups.iter().map(|group| format!("{what}: {}", names(group))))
    };
    [
        lines(&marks.identical, "Identical files"),
        lines(&marks.alike, "Different files, but identical games"),
    ]
    .concat()
    .join("\n")
}

/// Lists the students whose work never played, grouped by their error, with advice for the teacher
/// on each group.
fn unplayed_work(marks: &Marks) -> String {
    let lines = failed_groups(marks).into_iter().map(|group| {
        let students = counted(group.marks.len(), "student");
        let names = Vec::from_iter(group.marks.iter().map(|mark| who(marks, mark))).join(", ");
        format!(
            "\n  {students}: {}\n    {names}\n    {}.",
            group.error,
            what_may_help(group.stage, &marks.grade)
        )
    });
    under("Work that never played:", lines.collect())
}

/// Lists each open question for the teacher once, with the students whom the question is about.
fn open_questions(run: &Run, marks: &Marks) -> String {
    let mut groups: BTreeMap<&str, Vec<String>> = BTreeMap::new();
    for mark in &marks.marks {
        if let MarkStatus::InDoubt(question) = &mark.status {
            groups.entry(&question.text).or_default().push(who(marks, mark));
        }
    }
    let lines =
        groups.iter().map(|(question, names)| format!("\n  {}: {question}", names.join(", ")));
    under(
        &format!("Questions for you to answer in {}:", run.private_path(DECISIONS).display()),
        lines.collect(),
    )
}

/// Returns `heading` followed by `lines`, or an empty string if `lines` is empty.
fn under(heading: &str, lines: String) -> String {
    if lines.is_empty() { lines } else { format!("{heading}{lines}") }
}

fn files_written(run: &Run, marks: &Marks) -> String {
    let mut files = vec![MARKS.to_owned(), format!("a page for each student in {FEEDBACK}/")];
    let imports = gradebook::Imports::of(run, marks).unwrap_or_default();
    files.extend(
        imports
            .files()
            .into_iter()
            .filter_map(|(name, sheet)| sheet.map(|_| format!("{name} to import"))),
    );
    files.extend(marks.private.as_ref().map(|_| format!("the causes of failures in {PRIVATE}/")));
    if run.folder.join(EARLIER).is_dir() {
        files.push(format!("replaced marks in {EARLIER}/"));
    }
    let moodle = match (imports.without_row, &imports.moodle) {
        (0, _) => "",
        (_, None) => {
            "\nTo get a file that Moodle can import, add --worksheet with the assignment's \
             grading worksheet."
        }
        (marks, Some(_)) => &format!(
            "\nThe worksheet has no row for {}. Check that the worksheet belongs to this \
             assignment.",
            counted(marks, "mark")
        ),
    };
    format!("Files in {}: {}{moodle}", run.folder.display(), files.join(", "))
}

/// Returns the grading's summary: how many students were marked, and what the teacher should do
/// about the rest.
fn sentence(run: &Run, marks: &Marks) -> String {
    let resume = format!("referee resume {}", folder_on_page(run));
    if !marks.is_final {
        return format!(
            "No marks are written until every game has been played. To continue, run: {resume}"
        );
    }
    let count = |is_so: fn(&Mark) -> bool| marks.marks.iter().filter(|mark| is_so(mark)).count();
    let students = counted(marks.marks.len(), "student");
    let mut text = match count(|mark| mark.points().is_some()) {
        all if all == marks.marks.len() => format!("Marked {students}."),
        some => format!("Marked {some} of {students}."),
    };
    let unplayed = count(|mark| matches!(mark.status, MarkStatus::Unplayed(_)));
    let absent = unplayed + count(|mark| matches!(mark.status, MarkStatus::Zeroed(_)));
    if absent > 0 {
        text += &format!(" {absent} did not play.");
    }
    if unplayed > 0 {
        text += &format!(
            " That leaves {}: fill in `points` in {DECISIONS}, or add --zero-unplayed to give 0 \
             points.",
            counted(unplayed, "incomplete mark")
        );
    }
    let silent = absent + count(|mark| matches!(mark.status, MarkStatus::NoLegalMove(_)));
    if silent > 2 && 2 * silent > marks.marks.len() && marks.grade.function.is_none() {
        text += " If the class wrote functions, add --function NAME.";
    }
    if let close @ 1.. = count(is_too_close) {
        text += &format!(
            " {close} had a score too close to call. Raise --rounds to measure the scores more \
             precisely."
        );
    }

    let goals = marks.marks.iter().flat_map(|mark| &mark.goals);
    if let Some(open) = goals.into_iter().find(|goal| goal.score.is_none()) {
        text += &format!(
            " {} incomplete, because too few games counted. Fix the opponent {} if it forfeits \
             games, or else wait until the machine is less busy. Then grade again.",
            match count(|mark| mark.status == MarkStatus::Incomplete) {
                1 => "1 mark is".to_owned(),
                marks => format!("{marks} marks are"),
            },
            opponent_name(run, open.goal.opponent)
        );
    }
    if let waiting @ 1.. = count(|mark| matches!(mark.status, MarkStatus::InDoubt(_))) {
        text += &format!(
            " {waiting} {} a decision: fill in {DECISIONS}, and run the same command again.",
            if waiting == 1 { "needs" } else { "need" }
        );
    }
    text
}

fn is_too_close(mark: &Mark) -> bool {
    mark.goals.iter().any(|goal| goal.is_too_close())
}
