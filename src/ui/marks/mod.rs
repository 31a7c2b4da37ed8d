//! What a grading ends in: the marks, a page of feedback for each student, and a file to import.

mod feedback;
pub mod gradebook;
mod sheet;
pub mod summary;
mod worst_moves;

use std::collections::{HashMap, HashSet};
use std::fs;
use std::path::Path;

use anyhow::{Context, Result};

pub use sheet::table;

use crate::base::files::{name_of, replace};
use crate::game::BotId;
use crate::process::files::is_reserved_name;
use crate::results::kinds::grade::Work;
use crate::results::marks::{Mark, Marks, Status};
use crate::results::store::Run;
use crate::results::store::cells::decimal;

const MARKS: &str = "marks.csv";
const FEEDBACK: &str = "feedback";
/// Holds a numbered folder for each grading that a later one changed.
const EARLIER: &str = "earlier";
const LONGEST_FILE_STEM: usize = 50;
const WHY_SET_ASIDE: &str =
    "the opponent forfeited, or the machine was too busy or did not start a bot";

/// Writes nothing until every game is played, so that half a grading is never handed out.
pub fn write_files(run: &Run, marks: &Marks) -> Result<()> {
    if !marks.is_final {
        return Ok(());
    }
    let mut sheet = Vec::new();
    table(run, marks).write(&mut sheet)?;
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

/// A file name for each mark's page, which every system allows and tells from the others.
fn page_names(marks: &Marks) -> Vec<String> {
    let plain = |text: &str| -> String {
        let plain = |c: char| if c.is_alphanumeric() || c == '-' { c } else { '_' };
        let stem: String = text.chars().map(plain).take(LONGEST_FILE_STEM).collect();
        if stem.starts_with('-') || is_reserved_name(&stem) { format!("_{stem}") } else { stem }
    };
    let students = || marks.marks.iter().map(|mark| &mark.entry.student);
    let mut namesakes: HashMap<String, usize> = HashMap::new();
    students().for_each(|it| *namesakes.entry(plain(&it.name).to_lowercase()).or_default() += 1);
    let mut taken = HashSet::new();
    let names = students().map(|student| {
        let mut stem = plain(&student.name);
        if namesakes[&stem.to_lowercase()] > 1 && !student.id.is_empty() {
            stem = plain(&format!("{}-{stem}", student.id));
        }
        let numbered = (2..).map(|number| format!("{stem}.{number}.html"));
        let mut names = [format!("{stem}.html")].into_iter().chain(numbered);
        names.find(|name| taken.insert(name.to_lowercase())).unwrap_or_default()
    });
    names.collect()
}

/// A name for each goal: its opponent's, numbered where two goals have the same one.
fn goal_names(run: &Run, marks: &Marks) -> Vec<String> {
    let mut taken = HashSet::new();
    let names = marks.grade.goals.iter().map(|goal| {
        let name = opponent_name(run, goal.opponent).replace([',', ' '], "_");
        let numbered = (2..).map(|number| format!("{name}_{number}"));
        [name.clone()].into_iter().chain(numbered).find(|name| taken.insert(name.clone()))
    });
    names.flatten().collect()
}

/// Without the number of its version, so that mending an opponent renames no column.
fn opponent_name(run: &Run, opponent: BotId) -> &str {
    let name = &run.manifest.bots[opponent].name;
    name.rsplit_once('#').filter(|(_, it)| it.parse::<u32>().is_ok()).map_or(name, |(name, _)| name)
}

/// With as many decimals as it needs, and at most two.
fn points(points: f64) -> String {
    decimal(Some(points), 2).trim_end_matches('0').trim_end_matches('.').to_owned()
}

fn status(mark: &Mark) -> String {
    match (&mark.status, &mark.entry.work) {
        (Status::Ok, _) => "ok".to_owned(),
        (Status::DidNotPlay(reason), _) => reason.clone(),
        (Status::Incomplete, Work::LacksTool(reason)) => format!("incomplete: {reason}"),
        (Status::Incomplete, _) => format!("incomplete: in most of a goal's games {WHY_SET_ASIDE}"),
    }
}
