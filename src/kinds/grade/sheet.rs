//! The table of marks.

use super::marks::{GoalMark, Mark, MarkStatus, Marks};
use super::wording::{FEEDBACK, goal_names, page_names, points, status, who};
use crate::base::text::{counted, shortened};
use crate::report::columns::Columns;
use crate::report::figure::Notation;
use crate::report::{Cell, Sheet, Table, percent};
use crate::store::Run;

const LONGEST_STATUS: usize = 70;

/// With as many decimals as it needs, and at most two.
fn points_cell(value: f64) -> Cell {
    let places = points(value).split_once('.').map_or(0, |(_, decimals)| decimals.len());
    Cell::decimal(Some(value), places, Notation::Fixed(places))
}

/// A row is a mark, and the name of its page.
pub fn columns<'a>(run: &'a Run, marks: &'a Marks) -> Columns<'a, (&'a Mark, String)> {
    let goals = goal_names(run, marks);
    let yes_or_no = |is_so: bool| if is_so { "yes" } else { "no" };
    let mut columns = Columns::<(&Mark, String)>::new()
        .filed("student", |(mark, _)| Cell::name(&mark.entry.student.name))
        .filed("id", |(mark, _)| mark.entry.student.id.as_str().into())
        .filed("points", |(mark, _)| points_cell(mark.points()))
        .filed("status", |(mark, _)| status(mark).into());
    for (place, goal) in goals.iter().enumerate() {
        let score = move |mark: &Mark| mark.goals.get(place)?.score;
        columns = columns
            .filed(format!("score_{goal}"), move |(mark, _)| {
                Cell::decimal(score(mark), 4, Notation::Percent)
            })
            .shown(format!("goal {goal}"), move |(mark, _)| {
                let is_too_close = mark.goals.get(place).is_some_and(GoalMark::is_too_close);
                format!("{}{}", if is_too_close { "? " } else { "" }, percent(score(mark))).into()
            });
    }
    columns
        .filed("too_close", move |(mark, _)| {
            let too_close = goals.iter().zip(&mark.goals).filter(|(_, goal)| goal.is_too_close());
            Vec::from_iter(too_close.map(|(name, _)| name.as_str())).join(" ").into()
        })
        .filed("games", |(mark, _)| {
            Cell::count(mark.series().map(|series| series.results.games()).sum())
        })
        .filed("forfeits", |(mark, _)| Cell::count(forfeits(mark)))
        .filed("set_aside", |(mark, _)| {
            Cell::count(mark.series().map(|series| series.set_aside).sum())
        })
        .filed("reproducible", move |(mark, _)| {
            mark.entry
                .bot()
                .map_or("", |bot| yes_or_no(!marks.grade.unreproducible.contains(&bot)))
                .into()
        })
        .filed("late", move |(mark, _)| yes_or_no(mark.entry.is_late).into())
        .filed("email", |(mark, _)| mark.entry.student.email.as_str().into())
        .filed("bot", |(mark, _)| {
            mark.entry.bot().map_or("", |bot| &run.manifest.bots[bot].name).into()
        })
        .filed("feedback", |(_, page)| format!("{FEEDBACK}/{page}").into())
        .filed("notes", |(mark, _)| {
            let comment = Some(&mark.entry.comment).filter(|it| !it.is_empty());
            Vec::from_iter(mark.entry.notes.iter().chain(comment).cloned()).join(". ").into()
        })
        .shown("who", |(mark, _)| Cell::name(who(marks, mark)))
        .shown("short_status", |(mark, _)| {
            Cell::Prose(match forfeits(mark) {
                forfeits @ 1.. if mark.status == MarkStatus::Ok => {
                    format!("ok, {}", counted(forfeits, "forfeit"))
                }
                _ => shortened(&status(mark), LONGEST_STATUS),
            })
        })
}

fn forfeits(mark: &Mark) -> u64 {
    mark.forfeits.values().map(|forfeited| forfeited.count).sum()
}

pub fn marks_sheet<'a>(run: &'a Run, marks: &'a Marks) -> Sheet<'a> {
    let mut sheet =
        columns(run, marks).into_sheet("marks", || marks.marks.iter().zip(page_names(marks)));
    // A class knows who was late, and has no need to know whose work is the same.
    sheet.private_columns = &["late", "bot", "feedback"];
    sheet
}

/// As the terminal and the page have it.
pub fn brief_table(run: &Run, marks: &Marks) -> Table {
    let goals = Vec::from_iter(
        goal_names(run, marks).into_iter().map(|goal| (format!("goal {goal}"), goal)),
    );
    let mut chosen = vec![("who", "<student")];
    chosen.extend(marks.grade.points_possible().map(|_| ("points", "points")));
    chosen.extend(goals.iter().map(|(key, title)| (key.as_str(), title.as_str())));
    chosen.push(("short_status", "<status"));
    columns(run, marks).table(&chosen, marks.marks.iter().zip(page_names(marks))).folding_after(2)
}
