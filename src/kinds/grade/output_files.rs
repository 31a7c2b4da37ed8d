//! Writes a grading's output files: the marks, a page of feedback for each student, the files for
//! gradebooks, and the questions in `decisions.csv`.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use super::decisions::{DECISIONS_FILE, TeacherDecisions};
use super::marks::{ClassMarks, MarkStatus, StudentMark};
use super::wording::{
    BACKUP_FOLDER, FEEDBACK_FOLDER, MARKS_FILE, feedback_file_names, group_failures_by_error,
};
use super::{feedback, gradebook, marks_tables, worst_moves};
use crate::base::files::{file_name_of, write_atomically};
use crate::classes::anonymity::PRIVATE_FOLDER;
use crate::process::signals::CancelToken;
use crate::store::Run;

/// Writes all of the grading's output files. Nothing is written until every game has been played,
/// so that marks from an unfinished grading are never handed out.
pub fn write_grading_output_files(run: &Run, marks: &ClassMarks) -> Result<()> {
    if !marks.is_final {
        return Ok(());
    }
    let mistakes = worst_moves::WorstMoves::load_or_analyse(run, marks)?;
    CancelToken::default().ensure_not_cancelled()?;
    let whole = marks.with_private_text.as_deref().unwrap_or(marks);
    let private = marks
        .with_private_text
        .as_ref()
        .map(|_| FileWriterWithBackups::new(run.folder.join(PRIVATE_FOLDER)));
    let public = FileWriterWithBackups::new(run.folder.clone());
    if let Some(imports) = gradebook::GradebookFiles::from_marks(run, marks) {
        write_questions_for_teacher(run, whole)?;
        let writer = private.as_ref().unwrap_or(&public);
        for (name, sheet) in imports.spreadsheets_with_file_names() {
            let path = run.folder.join(name);
            match sheet {
                Some(sheet) => writer.write(&path, &sheet.to_csv()?)?,
                // There are now no marks for this gradebook file, so the old file is removed to
                // keep anyone from importing outdated marks. As an exception, the file is left
                // alone if the grading was saved in an older format, which is recognised by its
                // empty list of downloads.
                None if path.exists() && !marks.grade.downloads.is_empty() => {
                    writer.remove(&path)?
                }
                None => {}
            }
        }
    }
    private.into_iter().try_for_each(|writer| write_marks(run, whole, &mistakes, writer))?;
    write_marks(run, marks, &mistakes, public)
}

/// Adds a row to `decisions.csv` for each student whose mark waits for the teacher.
fn write_questions_for_teacher<'a>(run: &'a Run, marks: &'a ClassMarks) -> Result<()> {
    let mut open = Vec::new();
    let mut ask = |mark: &'a StudentMark, question: String| {
        open.push((
            gradebook::deanonymized_student(run, mark),
            mark.entry.ticket.as_str(),
            question,
        ))
    };
    for mark in &marks.marks {
        if let MarkStatus::NeedsDecision(question) = &mark.status {
            ask(mark, question.text.clone());
        }
    }
    for group in group_failures_by_error(marks) {
        for mark in group.marks.into_iter().filter(|mark| mark.final_points_if_complete().is_none())
        {
            let error = &group.error;
            ask(mark, format!("the bot never played: {error}. Fill in `points`"));
        }
    }
    // If `run.json` was saved in its old format 2, the submissions have no ids for `decisions.csv`.
    // They get no rows there until `referee grade` is run on the folder again.
    open.retain(|(_, work_id, _)| !work_id.is_empty());
    open.sort_by_cached_key(|(student, ..)| student.name.to_lowercase());
    let mut decisions = TeacherDecisions::read(run.path_for_bot_output(DECISIONS_FILE))?;
    decisions.set_open_questions(&open)?;
    decisions.save()
}

/// Writes `marks.csv` and the feedback pages into the folder of `writer`.
fn write_marks(
    run: &Run,
    marks: &ClassMarks,
    mistakes: &worst_moves::WorstMoves,
    writer: FileWriterWithBackups,
) -> Result<()> {
    let mut sheet = Vec::new();
    marks_tables::marks_csv_table(run, marks).write_csv(&mut sheet)?;
    let sheet_path = writer.output_folder.join(MARKS_FILE);
    let is_regraded = fs::read(&sheet_path).is_ok_and(|before| before != sheet);

    let folder = writer.output_folder.join(FEEDBACK_FOLDER);
    create_folder(&folder)?;
    let names = feedback_file_names(marks);
    for (mark, name) in marks.marks.iter().zip(&names) {
        writer.write(
            &folder.join(name),
            feedback::feedback_page(run, marks, mark, mistakes).to_html()?.as_bytes(),
        )?;
    }
    // Outdated pages are removed so that they are not handed out. For example, a page gets a new
    // file name when a second student with the same name is added.
    for old in folder.read_dir()?.flatten().map(|entry| entry.path()) {
        if is_regraded && old.is_file() && !names.contains(&file_name_of(&old)) {
            writer.remove(&old)?;
        }
    }

    // `marks.csv` is backed up after all the other files, because a backup folder that contains it
    // counts as complete. If `referee grade` is interrupted before this point, the next command
    // continues to fill the same backup folder.
    if writer.backup_folder.exists() {
        writer.back_up(&sheet_path)?;
    }
    writer.write(&sheet_path, &sheet)
}

/// A writer for a grading's output files. It backs up each file before replacing or removing it,
/// because the teacher may have edited the file.
struct FileWriterWithBackups {
    output_folder: PathBuf,
    /// The numbered folder under `earlier/` that receives the backups of this `referee grade`
    /// command.
    backup_folder: PathBuf,
}

impl FileWriterWithBackups {
    fn new(output_folder: PathBuf) -> FileWriterWithBackups {
        let mut numbered =
            (1..).map(|number: u32| output_folder.join(BACKUP_FOLDER).join(number.to_string()));
        let backup_folder = numbered.find(|it| !it.join(MARKS_FILE).exists()).unwrap_or_default();
        FileWriterWithBackups { output_folder, backup_folder }
    }

    fn write(&self, file: &Path, contents: &[u8]) -> Result<()> {
        if fs::read(file).is_ok_and(|before| before == contents) {
            return Ok(());
        }
        self.back_up(file)?;
        write_atomically(file, contents)
    }

    fn remove(&self, file: &Path) -> Result<()> {
        self.back_up(file)?;
        fs::remove_file(file).with_context(|| format!("cannot remove {}", file.display()))
    }

    /// Copies `file` into the backup folder, unless the file is missing or is already backed up.
    fn back_up(&self, file: &Path) -> Result<()> {
        let copy = self.backup_folder.join(file_name_of(file));
        if !file.exists() || copy.exists() {
            return Ok(());
        }
        create_folder(&self.backup_folder)?;
        write_atomically(&copy, fs::read(file)?)
    }
}

fn create_folder(folder: &Path) -> Result<()> {
    fs::create_dir_all(folder).with_context(|| format!("cannot create {}", folder.display()))
}
