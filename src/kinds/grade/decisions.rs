//! `decisions.csv`: the questions for the teacher, and the answers. Nothing typed there is ever lost.

use std::collections::{BTreeSet, HashMap};
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde::Serialize;

use super::wording::EARLIER;
use crate::base::csv_cells;
use crate::base::digest::digest_of;
use crate::base::error::{bad_input, refuse};
use crate::base::files::{cannot_write, folder_of, replace};
use crate::base::spreadsheet::Spreadsheet;
use crate::base::text::{printable, shortened};
use crate::bots::form::Form;
use crate::bots::submission::Student;
use crate::report::terminal::console;
use crate::store::names::RUN_JSON;

pub const DECISIONS: &str = "decisions.csv";
const ANSWERS: [&str; 6] = ["program", "form", "upload", "owner", "points", "comment"];
/// The columns that the referee fills in.
const OWN: [&str; 4] = ["student", "id", "question", "work"];
const TITLES: [&str; 11] = [
    "student", "id", "question", "program", "form", "upload", "owner", "points", "comment",
    "lapsed", "work",
];
/// A ticket has this much of the student's digest, and then of the work's.
const DIGEST_PART: usize = 8;

/// Empty where the teacher has written nothing.
#[derive(Clone, Default)]
pub struct Decision {
    /// A file, or for a function `FILE.py:NAME` or `NAME`.
    pub program: String,
    pub form: Option<Form>,
    pub upload: String,
    pub owner: String,
    pub points: Option<f64>,
    pub comment: String,
    /// Whether there was one, about work that has since changed.
    pub has_lapsed: bool,
}

#[derive(Clone)]
pub struct Decisions {
    path: PathBuf,
    sheet: Spreadsheet,
    /// As it was read, if there is a file.
    before: Option<Vec<u8>>,
    /// By the student's part of a ticket.
    rows: HashMap<String, usize>,
    /// How many have lapsed because their work is no longer named.
    pub orphans: usize,
}

/// The student's part of a ticket. It starts with a letter, so that spreadsheets keep it as text.
fn ticket_start(student: &Student) -> Result<String> {
    Ok(format!("w{}", &digest_of(&student.identity())?[..DIGEST_PART]))
}

pub fn ticket(student: &Student, work: &impl Serialize) -> Result<String> {
    Ok(ticket_start(student)? + &digest_of(work)?[..DIGEST_PART])
}

impl Decisions {
    pub fn none(path: PathBuf) -> Decisions {
        let sheet = Spreadsheet { titles: TITLES.map(str::to_owned).into(), rows: Vec::new() };
        Decisions { path, sheet, before: None, rows: HashMap::new(), orphans: 0 }
    }

    pub fn read(path: PathBuf) -> Result<Decisions> {
        let mut sheet = if path.exists() {
            Spreadsheet::read(&path, "student")?
        } else {
            Spreadsheet::default()
        };
        if sheet.titles.is_empty() {
            return Ok(Decisions::none(path));
        }
        if sheet.column("student").or(sheet.column("id")).is_none() {
            refuse!("{} has lost its first line. Put back: {}", path.display(), TITLES.join(","));
        }
        let before = Some(sheet.to_csv()?);
        for title in TITLES {
            if sheet.column(title).is_none() {
                sheet.titles.push(title.to_owned());
                sheet.rows.iter_mut().for_each(|row| row.push(String::new()));
            }
        }
        Ok(Decisions { path, sheet, before, rows: HashMap::new(), orphans: 0 })
    }

    fn cell(&self, row: usize, title: &str) -> &str {
        self.sheet.column(title).map_or("", |column| self.sheet.rows[row][column].trim())
    }

    fn set(&mut self, row: usize, title: &str, text: &str) {
        if let Some(column) = self.sheet.column(title) {
            text.clone_into(&mut self.sheet.rows[row][column]);
        }
    }

    fn has_answer(&self, row: usize) -> bool {
        ANSWERS.iter().any(|title| !self.cell(row, title).is_empty())
    }

    fn mistake(&self, row: usize, problem: &str) -> anyhow::Error {
        let who = format!("{} {}", self.cell(row, "student"), self.cell(row, "id"));
        bad_input!(
            "{}, the row of {}: {problem}",
            self.path.display(),
            shortened(&printable(who.trim()), 100)
        )
    }

    /// Finds whose each answer is. A spreadsheet may have spoilt a name or an id, but not a ticket.
    pub fn match_rows(&mut self, students: &[&Student]) -> Result<()> {
        let starts: Vec<String> =
            students.iter().map(|it| ticket_start(it)).collect::<Result<_>>()?;
        for row in 0..self.sheet.rows.len() {
            if !self.has_answer(row) {
                continue;
            }
            let [name, id, work] = ["student", "id", "work"].map(|title| self.cell(row, title));
            let those = |fits: &dyn Fn(usize) -> bool| {
                BTreeSet::from_iter((0..students.len()).filter(|&it| fits(it)))
            };
            let by_id = those(&|it| {
                !id.is_empty()
                    && students[it].id.trim_start_matches('0') == id.trim_start_matches('0')
            });
            let by_name = those(&|it| students[it].goes_by(name));
            let by_ticket = those(&|it| work.starts_with(&starts[it]));
            let mut fitting = match (by_id.is_empty(), by_name.is_empty()) {
                (true, true) => by_ticket.clone(),
                (false, false) => &by_id & &by_name,
                _ => &by_id | &by_name,
            };
            if !fitting.is_disjoint(&by_ticket) {
                fitting = &fitting & &by_ticket;
            }
            match Vec::from_iter(fitting)[..] {
                [] if !work.is_empty() && by_id.is_empty() => {
                    self.lapse(row);
                    self.orphans += 1;
                }
                [student] if self.rows.insert(starts[student].clone(), row).is_none() => {}
                [_] => return Err(self.mistake(row, "another row is about the same student. Keep one.")),
                _ => return Err(self.mistake(row, "it fits no student, or two. Give the student and the id as marks.csv has them.")),
            }
        }
        Ok(())
    }

    /// What the teacher has decided about the work that `ticket` stands for.
    pub fn about(&mut self, ticket: &str) -> Result<Decision> {
        let start = &ticket[..=DIGEST_PART];
        let Some(&row) = self.rows.get(start) else { return Ok(Decision::default()) };
        // A row with no ticket, or with another student's, has just been added.
        let has_lapsed =
            self.cell(row, "work").starts_with(start) && self.cell(row, "work") != ticket;
        if has_lapsed {
            self.lapse(row);
        }
        self.set(row, "work", ticket);
        let [program, form, upload, owner, points, comment] =
            ANSWERS.map(|title| self.cell(row, title).to_owned());
        let points = match points.replace(',', ".").parse::<f64>() {
            _ if points.is_empty() => None,
            Ok(points) if (0.0..=1e6).contains(&points) => Some(points),
            _ => {
                return Err(self
                    .mistake(row, "its points must be a number from 0 to 1000000, such as 7.5."));
            }
        };
        let form = (!form.is_empty()).then(|| form.parse::<Form>()).transpose();
        let form = form.map_err(|problem| self.mistake(row, &format!("{problem}.")))?;
        Ok(Decision { program, form, upload, owner, points, comment, has_lapsed })
    }

    /// Moves a row's answers to its `lapsed` cell.
    fn lapse(&mut self, row: usize) {
        let mut kept = vec![self.cell(row, "lapsed").to_owned()];
        for title in ANSWERS {
            kept.extend(
                Some(self.cell(row, title))
                    .filter(|it| !it.is_empty())
                    .map(|it| format!("{title}: {it}")),
            );
            self.set(row, title, "");
        }
        kept.retain(|part| !part.is_empty());
        self.set(row, "lapsed", &kept.join(" | "));
    }

    /// Gives each of the `open` cases a row: its student, ticket and question. Other rows go if nobody has typed in them.
    pub fn ask(&mut self, open: &[(&Student, &str, &str)]) {
        let own = OWN.map(|title| self.sheet.column(title));
        let work = self.sheet.column("work").unwrap_or_default();
        let is_about = |row: &[String], ticket: &str| {
            row[work].get(..=DIGEST_PART) == ticket.get(..=DIGEST_PART)
        };
        self.sheet.rows.retain(|row| {
            let is_typed_in = row
                .iter()
                .enumerate()
                .any(|(column, cell)| !own.contains(&Some(column)) && !cell.trim().is_empty());
            is_typed_in
                || row[work].is_empty()
                || open.iter().any(|(_, ticket, _)| is_about(row, ticket))
        });
        for &(student, ticket, question) in open {
            let row =
                self.sheet.rows.iter().position(|row| is_about(row, ticket)).unwrap_or_else(|| {
                    self.sheet.rows.push(vec![String::new(); self.sheet.titles.len()]);
                    self.sheet.rows.len() - 1
                });
            for (title, text) in OWN.into_iter().zip([&student.name, &student.id, question, ticket])
            {
                self.set(row, title, &csv_cells::text(text));
            }
        }
    }

    /// Saves these for the call that `play` carries out in the folder `run`. A new assignment's
    /// take the place of the old ones. If the call is refused, the file is put back as it was.
    pub fn save_for<T>(
        &self,
        run: &Path,
        is_new_assignment: bool,
        play: impl FnOnce() -> Result<T>,
    ) -> Result<T> {
        let manifest = || fs::read(run.join(RUN_JSON)).ok();
        let (manifest_before, typed) = (manifest(), fs::read(&self.path).ok());
        let put_away = match is_new_assignment {
            true => self.put_away()?,
            false => self.save().map(|()| None)?,
        };
        play().inspect_err(|_| {
            if let Some(typed) = typed.filter(|_| manifest() == manifest_before)
                && replace(&self.path, typed).is_ok()
            {
                put_away.iter().for_each(|copy| _ = fs::remove_file(copy));
            }
        })
    }

    /// Moves the file, if there is one, to `earlier/`, and gives its new path.
    fn put_away(&self) -> Result<Option<PathBuf>> {
        let earlier = folder_of(&self.path).join(EARLIER);
        let mut names = (1..).map(|number: u32| earlier.join(format!("decisions-{number}.csv")));
        let Some(target) = names.find(|it| !it.exists()).filter(|_| self.path.exists()) else {
            return Ok(None);
        };
        fs::create_dir_all(&earlier)
            .and_then(|()| fs::rename(&self.path, &target))
            .with_context(|| cannot_write(&target))?;
        console::note(format!("The last assignment's decisions are now in {}", target.display()));
        Ok(Some(target))
    }

    /// The file is left alone unless something in it has to change.
    pub fn save(&self) -> Result<()> {
        let csv = self.sheet.to_csv()?;
        if self.before.as_ref() == Some(&csv) {
            return Ok(());
        }
        // Without the mark, a spreadsheet takes the file for its own code page.
        let mark = if csv.is_ascii() { "" } else { "\u{feff}" };
        fs::create_dir_all(folder_of(&self.path))?;
        replace(&self.path, [mark.as_bytes(), &csv].concat())
    }
}
