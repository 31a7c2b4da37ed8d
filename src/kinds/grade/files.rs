//! What a grading ends in: the marks, a page of feedback for each student, and a file to import.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result};

use super::decisions::{DECISIONS, Decisions};
use super::marks::{MarkStatus, Marks};
use super::wording::{EARLIER, FEEDBACK, MARKS, page_names};
use super::{feedback, gradebook, sheet, worst_moves};
use crate::base::files::{cannot_write, folder_of, name_of, replace};
use crate::classes::anonymity::PRIVATE;
use crate::process::signals::Halt;
use crate::store::Run;

/// Writes nothing until every game is played, so that half a grading is never handed out.
pub fn write_files(run: &Run, marks: &Marks) -> Result<()> {
    if !marks.is_final {
        return Ok(());
    }
    let mistakes = worst_moves::WorstMoves::find(run, marks)?;
    Halt::default().check()?;
    let whole = marks.private.as_deref().unwrap_or(marks);
    if let Some(imports) = gradebook::Imports::of(run, marks) {
        write_questions(run, whole)?;
        for (name, sheet) in imports.files() {
            let path = run.folder.join(name);
            match sheet {
                Some(sheet) => replace(&path, sheet.to_csv()?)?,
                // So that nobody imports old marks. An older grading has no list of downloads, and its files stay.
                None if path.exists() && !marks.grade.downloads.is_empty() => {
                    fs::remove_file(&path)?
                }
                None => {}
            }
        }
    }
    if marks.private.is_some() {
        write_marks(run, whole, &mistakes, &run.folder.join(PRIVATE))?;
    }
    write_marks(run, marks, &mistakes, &run.folder)
}

fn write_questions(run: &Run, marks: &Marks) -> Result<()> {
    let open = marks.marks.iter().filter(|mark| !mark.entry.ticket.is_empty()).filter_map(|mark| {
        match &mark.status {
            MarkStatus::InDoubt(question) => Some((
                gradebook::real_student(run, mark),
                mark.entry.ticket.as_str(),
                question.as_str(),
            )),
            _ => None,
        }
    });
    let mut decisions = Decisions::read(run.private_path(DECISIONS))?;
    decisions.ask(&Vec::from_iter(open));
    decisions.save()
}

/// Keeps the decisions about an assignment that is over.
pub fn put_away_decisions(path: &Path) -> Result<()> {
    let earlier = folder_of(path).join(EARLIER);
    let mut free = (1..)
        .map(|number: u32| earlier.join(format!("decisions-{number}.csv")))
        .filter(|it| !it.exists());
    let Some(target) = free.next().filter(|_| path.exists()) else { return Ok(()) };
    create_folder(&earlier)?;
    fs::rename(path, &target).with_context(|| cannot_write(&target))
}

/// Writes the sheet and the pages into `top`.
fn write_marks(
    run: &Run,
    marks: &Marks,
    mistakes: &worst_moves::WorstMoves,
    top: &Path,
) -> Result<()> {
    let mut sheet = Vec::new();
    sheet::marks_sheet(run, marks).write(&mut sheet)?;
    let sheet_path = top.join(MARKS);
    let is_regraded = fs::read(&sheet_path).is_ok_and(|before| before != sheet);
    let numbered = (1..).map(|number: u32| top.join(EARLIER).join(number.to_string()));
    let earlier = numbered.take_while(|_| is_regraded).find(|it| !it.join(MARKS).exists());

    let folder = top.join(FEEDBACK);
    create_folder(&folder)?;
    let names = page_names(marks);
    for (mark, name) in marks.marks.iter().zip(&names) {
        let page = feedback::page(run, marks, mark, mistakes).html()?;
        if fs::read(folder.join(name)).ok().is_none_or(|before| before != page.as_bytes()) {
            keep(&folder.join(name), earlier.as_deref())?;
            replace(&folder.join(name), page)?;
        }
    }
    // A namesake's arrival renames a page, and the old one must not be handed out.
    for old in folder.read_dir()?.flatten().map(|entry| entry.path()) {
        if earlier.is_some() && old.is_file() && !names.contains(&name_of(&old)) {
            keep(&old, earlier.as_deref())?;
            fs::remove_file(&old).with_context(|| format!("cannot remove {}", old.display()))?;
        }
    }

    // Last, so that a grading that is cut short here keeps its earlier files in the same folder.
    keep(&sheet_path, earlier.as_deref())?;
    replace(&sheet_path, sheet)
}

/// Copies a file that is about to be replaced into `earlier`, unless it is there already.
fn keep(file: &Path, earlier: Option<&Path>) -> Result<()> {
    let Some(earlier) = earlier.filter(|_| file.exists()) else { return Ok(()) };
    let copy = earlier.join(name_of(file));
    create_folder(earlier)?;
    if copy.exists() { Ok(()) } else { replace(&copy, fs::read(file)?) }
}

fn create_folder(folder: &Path) -> Result<()> {
    fs::create_dir_all(folder).with_context(|| format!("cannot create {}", folder.display()))
}
