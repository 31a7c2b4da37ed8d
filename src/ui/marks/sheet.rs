//! `marks.csv`.

use super::{FEEDBACK, goal_names, page_names, status};
use crate::results::marks::{Mark, Marks};
use crate::results::store::Run;
use crate::ui::tables::table::{Cell, Table};

/// With as many decimals as it needs, and at most two.
fn points_cell(points: f64) -> Cell {
    let places = super::points(points).split_once('.').map_or(0, |(_, decimals)| decimals.len());
    Cell::Decimal(Some(points), places)
}

pub fn table<'a>(run: &'a Run, marks: &'a Marks) -> Table<'a> {
    let goals = goal_names(run, marks);
    let scores: String = goals.iter().map(|goal| format!("score_{goal},")).collect();
    let header = format!(
        "student,id,points,status,{scores}too_close,games,forfeits,set_aside,reproducible,late,email,bot,feedback,notes"
    );
    let row = move |(mark, page): (&Mark, String)| {
        let entry = &mark.entry;
        let mut cells = vec![
            Cell::text(&entry.student.name),
            Cell::text(&entry.student.id),
            points_cell(mark.points()),
            Cell::Text(status(mark)),
        ];
        let score = |goal: usize| mark.goals.get(goal).and_then(|goal| goal.score);
        cells.extend((0..goals.len()).map(|goal| Cell::Decimal(score(goal), 4)));
        let too_close = goals.iter().zip(&mark.goals).filter(|(_, goal)| goal.is_too_close());
        let too_close: Vec<&str> = too_close.map(|(name, _)| name.as_str()).collect();
        let yes_or_no = |is_so: bool| if is_so { "yes" } else { "no" };
        let is_reproducible = entry.bot().map(|bot| !marks.grade.unreproducible.contains(&bot));
        cells.extend([
            Cell::Text(too_close.join(" ")),
            Cell::Count(mark.series().map(|series| series.results.games()).sum()),
            Cell::Count(mark.forfeits.values().map(|forfeited| forfeited.count).sum()),
            Cell::Count(mark.series().map(|series| series.set_aside).sum()),
            Cell::text(is_reproducible.map_or("", yes_or_no)),
            Cell::text(yes_or_no(entry.is_late)),
            Cell::text(&entry.student.email),
            Cell::text(entry.bot().map_or("", |bot| &run.manifest.bots[bot].name)),
            Cell::Text(format!("{FEEDBACK}/{page}")),
            Cell::Text(entry.notes.join(". ")),
        ]);
        cells
    };
    Table::new(header, marks.marks.iter().zip(page_names(marks)).map(row))
}
