//! A grading in brief, for the terminal and the report.

use super::{EARLIER, FEEDBACK, MARKS, goal_names, gradebook, opponent_name, points, status};
use crate::base::text::{counted, shell_path, shortened};
use crate::bots::downloads::Student;
use crate::results::kinds::grade::{Goal, Grade, Work};
use crate::results::marks::{Mark, Marks, Status};
use crate::results::store::{Manifest, Run};
use crate::ui::pages::cards::{Card, Cell, Table};
use crate::ui::terminal::grid::{grid, percent};

const LONGEST_STATUS: usize = 70;
const TOO_CLOSE: &str = "? marks a score that is too close to its goal to call.";

/// What is to be played.
pub fn terms(manifest: &Manifest, grade: &Grade) -> String {
    let goal = |goal: &Goal| {
        let opponent = &manifest.bots[goal.opponent].name;
        goal.target.map_or(opponent.clone(), |target| {
            let points = counted(points(target.points), "point");
            format!("{opponent} ({points} for {})", percent(Some(target.score)))
        })
    };
    format!(
        "{} of 2 games against {}{}",
        counted(manifest.settings.last_round(), "round"),
        Vec::from_iter(grade.goals.iter().map(goal)).join(", "),
        if grade.partial { ", with partial credit" } else { "" }
    )
}

fn titles_and_rows(run: &Run, marks: &Marks) -> (Vec<String>, Vec<Vec<String>>) {
    let has_points = marks.grade.points_possible().is_some();
    let mut titles = vec!["<student".to_owned()];
    titles.extend(has_points.then(|| "points".to_owned()));
    titles.extend(goal_names(run, marks));
    titles.push("<status".to_owned());
    let row = |mark: &Mark| {
        let Student { name, id, .. } = &mark.entry.student;
        let has_namesake =
            marks.marks.iter().filter(|it| it.entry.student.name == *name).count() > 1;
        let mut cells = vec![if has_namesake && !id.is_empty() {
            format!("{name} ({id})")
        } else {
            name.clone()
        }];
        cells.extend(has_points.then(|| points(mark.points())));
        cells.extend((0..marks.grade.goals.len()).map(|goal| match mark.goals.get(goal) {
            Some(goal) if goal.is_too_close() => format!("? {}", percent(goal.score)),
            goal => percent(goal.and_then(|goal| goal.score)),
        }));
        cells.push(match mark.forfeits.values().map(|kind| kind.count).sum() {
            forfeits @ 1u64.. if mark.status == Status::Ok => {
                format!("ok, {}", counted(forfeits, "forfeit"))
            }
            _ => shortened(&status(mark), LONGEST_STATUS),
        });
        cells
    };
    (titles, marks.marks.iter().map(row).collect())
}

/// The table of marks, the files and the closing sentence.
pub fn results(run: &Run, marks: &Marks) -> String {
    if !marks.is_final {
        return sentence(run, marks);
    }
    let (titles, rows) = titles_and_rows(run, marks);
    let mut table = grid(&Vec::from_iter(titles.iter().map(String::as_str)), rows);
    if marks.marks.iter().any(is_too_close) {
        table += &format!("\n{TOO_CLOSE}");
    }
    let mut files = vec![MARKS.to_owned(), format!("a page for each student in {FEEDBACK}/")];
    let imports = gradebook::imports(run, marks).into_iter().filter(|import| !import.is_empty());
    files.extend(imports.map(|it| format!("{} to import", it.name)));
    if run.folder.join(EARLIER).is_dir() {
        files.push(format!("replaced marks in {EARLIER}/"));
    }
    let files = format!("Files in {}: {}", run.folder.display(), files.join(", "));
    format!("\n{table}\n\n{files}\n\n{}", sentence(run, marks))
}

pub fn card(run: &Run, marks: &Marks) -> Card {
    let card = Card::new("marks", "Marks");
    if !marks.is_final {
        return card.note("There are none until every game has been played.");
    }
    let (titles, rows) = titles_and_rows(run, marks);
    let cells = |mut row: Vec<String>| {
        let status = row.pop().map(Cell::Prose);
        let name = Cell::name(row.remove(0));
        [name].into_iter().chain(row.into_iter().map(Cell::from)).chain(status).collect()
    };
    card.note(TOO_CLOSE).with(Table::new(&titles, rows.into_iter().map(cells)).folding_after(2))
}

pub fn sentence(run: &Run, marks: &Marks) -> String {
    let resume = format!("referee resume {}", shell_path(&run.folder));
    if !marks.is_final {
        return format!("No marks are written until every game has been played: {resume}");
    }
    let count = |is_so: fn(&Mark) -> bool| marks.marks.iter().filter(|mark| is_so(mark)).count();
    let mut text = format!("Marked {}.", counted(marks.marks.len(), "student"));
    if let absent @ 1.. = count(|mark| matches!(mark.status, Status::DidNotPlay(_))) {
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
            match count(|mark| mark.status == Status::Incomplete && !lacks_tool(mark)) {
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
