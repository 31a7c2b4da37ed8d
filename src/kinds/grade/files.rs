//! Writes a grading's output files: the marks, a page of feedback for each student, the files for
//! gradebooks, and the questions in `decisions.csv`.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use super::decisions::{DECISIONS, Decisions};
use super::marks::{Mark, MarkStatus, Marks};
use super::wording::{EARLIER, FEEDBACK, MARKS, failed_groups, page_names};
use super::{feedback, gradebook, sheet, worst_moves};
use crate::base::files::{name_of, replace};
use crate::classes::anonymity::PRIVATE;
use crate::process::signals::Halt;
use crate::store::Run;

/// Writes all of the grading's output files. Nothing is written until every game has been played,
/// so that marks from an unfinished grading are never handed out.
pub fn write_files(run: &Run, marks: &Marks) -> Result<()> {
    if !marks.is_final {
        return Ok(());
    }
    let mistakes = worst_moves::WorstMoves::find(run, marks)?;
    Halt::default().check()?;
    let whole = marks.private.as_deref().unwrap_or(marks);
    let private = marks.private.as_ref().map(|_| BackupWriter::new(run.folder.join(PRIVATE)));
    let public = BackupWriter::new(run.folder.clone());
    if let Some(imports) = gradebook::Imports::of(run, marks) {
        write_questions(run, whole)?;
        let outbox = private.as_ref().unwrap_or(&public);
        for (name, sheet) in imports.files() {
            let path = run.folder.join(name);
            match sheet {
                Some(sheet) => outbox.write(&path, &sheet.to_csv()?)?,
                // An outdated file is removed, so that nobody imports old marks. The file stays if
                // the grading was saved in an older format, which has no list of downloads.
                None if path.exists() && !marks.grade.downloads.is_empty() => {
                    outbox.remove(&path)?
                }
                None => {}
            }
        }
    }
    private.into_iter().try_for_each(|outbox| write_marks(run, whole, &mistakes, outbox))?;
    write_marks(run, marks, &mistakes, public)
}

/// Adds a row to `decisions.csv` for each student whose mark waits for the teacher.
fn write_questions<'a>(run: &'a Run, marks: &'a Marks) -> Result<()> {
    let mut open = Vec::new();
    let mut ask = |mark: &'a Mark, question: String| {
        open.push((gradebook::real_student(run, mark), mark.entry.ticket.as_str(), question))
    };
    for mark in &marks.marks {
        if let MarkStatus::InDoubt(question) = &mark.status {
            ask(mark, question.text.clone());
        }
    }
    for group in failed_groups(marks) {
        for mark in group.marks.into_iter().filter(|mark| mark.points().is_none()) {
            ask(mark, format!("the bot never played: {}. Fill in `points`", group.error));
        }
    }
    // A grading that was saved in format 2 of `run.json` has no tickets, and so gets no rows, until
    // `referee grade` is run on its folder again.
    open.retain(|(_, ticket, _)| !ticket.is_empty());
    open.sort_by_cached_key(|(student, ..)| student.name.to_lowercase());
    let mut decisions = Decisions::read(run.private_path(DECISIONS))?;
    decisions.ask(&open)?;
    decisions.save()
}

/// Writes `marks.csv` and the feedback pages into the folder of `outbox`.
fn write_marks(
    run: &Run,
    marks: &Marks,
    mistakes: &worst_moves::WorstMoves,
    outbox: BackupWriter,
) -> Result<()> {
    let mut sheet = Vec::new();
    sheet::marks_sheet(run, marks).write(&mut sheet)?;
    let sheet_path = outbox.top.join(MARKS);
    let is_regraded = fs::read(&sheet_path).is_ok_and(|before| before != sheet);

    let folder = outbox.top.join(FEEDBACK);
    create_folder(&folder)?;
    let names = page_names(marks);
    for (mark, name) in marks.marks.iter().zip(&names) {
        outbox.write(
            &folder.join(name),
            feedback::page(run, marks, mark, mistakes).html()?.as_bytes(),
        )?;
    }
    // Outdated pages are removed so that they are not handed out. For example, a page gets a new
    // file name when a second student with the same name is added.
    for old in folder.read_dir()?.flatten().map(|entry| entry.path()) {
        if is_regraded && old.is_file() && !names.contains(&name_of(&old)) {
            outbox.remove(&old)?;
        }
    }

    // `marks.csv` is backed up last, because its copy marks the backup folder as used. If this call
    // is interrupted sooner, the next call continues in the same backup folder.
    if outbox.earlier.exists() {
        outbox.keep(&sheet_path)?;
    }
    outbox.write(&sheet_path, &sheet)
}

/// A writer for a grading's output files. It backs up each file before replacing or removing it,
/// because the teacher may have edited the file.
struct BackupWriter {
    top: PathBuf,
    /// The numbered folder under `earlier/` that receives this call's backups.
    earlier: PathBuf,
}

impl BackupWriter {
    fn new(top: PathBuf) -> BackupWriter {
        let mut numbered = (1..).map(|number: u32| top.join(EARLIER).join(number.to_string()));
        let earlier = numbered.find(|it| !it.join(MARKS).exists()).unwrap_or_default();
        BackupWriter { top, earlier }
    }

    fn write(&self, file: &Path, contents: &[u8]) -> Result<()> {
        if fs::read(file).is_ok_and(|before| before == contents) {
            return Ok(());
        }
        self.keep(file)?;
        replace(file, contents)
    }

    fn remove(&self, file: &Path) -> Result<()> {
        self.keep(file)?;
        fs::remove_file(file).with_context(|| format!("cannot remove {}", file.display()))
    }

    /// Copies `file` into the backup folder, unless the file is missing or is already backed up.
    fn keep(&self, file: &Path) -> Result<()> {
        let copy = self.earlier.join(name_of(file));
        if !file.exists() || copy.exists() {
            return Ok(());
        }
        create_folder(&self.earlier)?;
        replace(&copy, fs::read(file)?)
    }
}

fn create_folder(folder: &Path) -> Result<()> {
    fs::create_dir_all(folder).with_context(|| format!("cannot create {}", folder.display()))
}
