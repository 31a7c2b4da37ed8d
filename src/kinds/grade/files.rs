//! What a grading ends in: the marks, a page of feedback for each student, and a file to import.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result};

use super::marks::Marks;
use super::wording::{EARLIER, FEEDBACK, MARKS, page_names};
use super::{feedback, gradebook, sheet, worst_moves};
use crate::base::files::{name_of, replace};
use crate::store::Run;

/// Writes nothing until every game is played, so that half a grading is never handed out.
pub fn write_files(run: &Run, marks: &Marks) -> Result<()> {
    if !marks.is_final {
        return Ok(());
    }
    let mut sheet = Vec::new();
    sheet::marks_sheet(run, marks).write(&mut sheet)?;
    let sheet_path = run.folder.join(MARKS);
    let is_regraded = fs::read(&sheet_path).is_ok_and(|before| before != sheet);
    let numbered = (1..).map(|number: u32| run.folder.join(EARLIER).join(number.to_string()));
    let earlier = numbered.take_while(|_| is_regraded).find(|it| !it.join(MARKS).exists());

    let folder = run.folder.join(FEEDBACK);
    create_folder(&folder)?;
    let names = page_names(marks);
    let mistakes = worst_moves::WorstMoves::find(run, marks)?;
    for (mark, name) in marks.marks.iter().zip(&names) {
        let page = feedback::page(run, &marks.grade, mark, &mistakes).html()?;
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
    gradebook::imports(run, marks).iter().try_for_each(|import| import.save(&run.folder))?;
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
