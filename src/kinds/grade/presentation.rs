//! A grading in brief, for the terminal and the report.

use anyhow::Result;
use serde_json::Value;

use super::marks::{Mark, MarkStatus, Marks};
use super::settings::{Goal, Grade, Work};
use super::wording::{EARLIER, FEEDBACK, MARKS, opponent_name, points};
use super::{files, gradebook, sheet};
use crate::base::text::{counted, shell_path};
use crate::report::terminal::paragraph::Paragraph;
use crate::report::{Card, Comparison, Overview, Presentation, Story, percent};
use crate::store::{Manifest, Run};

const TOO_CLOSE: &str = "? marks a score that is too close to its goal to call.";

/// What is to be played.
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
    fn story<'a>(&'a self, overview: &'a Overview) -> Result<Story<'a>> {
        let run = overview.run;
        let title = format!("A grading of {}", counted(self.marks.len(), "student"));
        let mut story = Story::new(overview, title, sentence(run, self));
        // The bots never meet each other, and forfeits and repeats are in each student's feedback.
        story.comparison = Comparison::None;
        story.prints_details = false;
        let card = Card::new("marks", "Marks");
        if !self.is_final {
            story.cards.push(card.note("There are none until every game has been played."));
            story.json.push(("marks", Value::Null));
            return Ok(story);
        }
        story.cards.push(card.note(TOO_CLOSE).with(sheet::brief_table(run, self)));
        let below = if self.marks.iter().any(is_too_close) { TOO_CLOSE } else { "" }.to_owned();
        story.paragraphs = vec![
            Paragraph { below, ..sheet::brief_table(run, self).into() },
            files_written(run, self).into(),
        ];
        story.json.push(("marks", sheet::marks_sheet(run, self).json()?));
        Ok(story)
    }

    fn save(&self, run: &Run) -> Result<()> {
        files::write_files(run, self)
    }
}

fn files_written(run: &Run, marks: &Marks) -> String {
    let mut files = vec![MARKS.to_owned(), format!("a page for each student in {FEEDBACK}/")];
    let imports = gradebook::imports(run, marks).into_iter().filter(|import| !import.is_empty());
    files.extend(imports.map(|it| format!("{} to import", it.name)));
    if run.folder.join(EARLIER).is_dir() {
        files.push(format!("replaced marks in {EARLIER}/"));
    }
    format!("Files in {}: {}", run.folder.display(), files.join(", "))
}

fn sentence(run: &Run, marks: &Marks) -> String {
    let resume = format!("referee resume {}", shell_path(&run.folder));
    if !marks.is_final {
        return format!("No marks are written until every game has been played: {resume}");
    }
    let count = |is_so: fn(&Mark) -> bool| marks.marks.iter().filter(|mark| is_so(mark)).count();
    let mut text = format!("Marked {}.", counted(marks.marks.len(), "student"));
    if let absent @ 1.. = count(|mark| matches!(mark.status, MarkStatus::DidNotPlay(_))) {
        text += &format!(" {absent} did not play.");
    }
    if let close @ 1.. = count(is_too_close) {
        text += &format!(" {close} had a score too close to call, which more --rounds may settle.");
    }
    if let waiting @ 1.. = count(lacks_tool) {
        text +=
            &format!(" This machine lacks the language of {waiting}: install it, and grade again.");
    }
    let goals = marks.marks.iter().flat_map(|mark| &mark.goals);
    if let Some(open) = goals.into_iter().find(|goal| goal.score.is_none()) {
        text += &format!(
            " {} incomplete: mend {} if it forfeits, or else let the machine rest, and grade again.",
            match count(|mark| mark.status == MarkStatus::Incomplete && !lacks_tool(mark)) {
                1 => "1 mark is".to_owned(),
                marks => format!("{marks} marks are"),
            },
            opponent_name(run, open.goal.opponent)
        );
    }
    text
}

fn lacks_tool(mark: &Mark) -> bool {
    matches!(mark.entry.work, Work::LacksTool(_))
}

fn is_too_close(mark: &Mark) -> bool {
    mark.goals.iter().any(|goal| goal.is_too_close())
}
