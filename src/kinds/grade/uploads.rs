//! Groups uploads by student, and decides which of a student's uploads is marked. This module
//! starts no program.
//!
//! "Mailed work" is a plain file or folder that is graded together with a download from a course
//! website, such as a late submission that the teacher received by email.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::path::Path;

use anyhow::Result;

use super::decisions::{Decisions, ticket};
use super::deliveries::Delivery;
use super::work::Question;
use crate::base::files::extension_of;
use crate::bots::junk::is_document;
use crate::bots::submission::{Student, System};

/// The extensions of files that are taken for the teacher's own lists and notes, if their names
/// match no student.
const NOTES: [&str; 6] = ["txt", "csv", "xls", "xlsx", "ods", "html"];

/// All the uploads that one student has handed in.
pub struct Uploads {
    pub student: Student,
    pub system: System,
    /// The student's uploads, with the oldest first. Mailed work that the teacher has assigned to
    /// the student comes last.
    pub deliveries: Vec<Delivery>,
    /// The question of who owns the work, if it is mailed work whose name matches no student or
    /// several students.
    pub owner_question: Option<Question>,
    /// The index in `deliveries` of the mailed work that the teacher has assigned to this student.
    assigned: Option<usize>,
}

/// The reason why it is unclear which of a student's uploads should be marked.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum UploadDoubt {
    /// The teacher's answer names none of the uploads, or several.
    UnclearAnswer,
    NewestHasNoProgram,
    NoOrder,
}

/// Returns each student's uploads, and the labels of the files that are nobody's work.
///
/// If there is a download from a course website, each plain file or folder is mailed work, and is
/// matched by name to a student in the download. Otherwise the name of each file or folder is taken
/// for a student's name.
pub fn by_student(deliveries: Vec<Delivery>) -> (Vec<Uploads>, Vec<String>) {
    let (plain, from_systems): (Vec<_>, Vec<_>) =
        deliveries.into_iter().partition(|it| it.submission.system == System::FOLDER);
    let teams = from_systems.iter().flat_map(|it| &it.submission.students);
    let enrolled = BTreeMap::from_iter(teams.map(|it| (it.identity(), it)));
    let mut students = BTreeMap::new();
    let mut add = |key: String, student: &Student, delivery: &Delivery, owner_question| {
        let new = || Uploads {
            student: student.clone(),
            system: delivery.submission.system.clone(),
            deliveries: Vec::new(),
            owner_question,
            assigned: None,
        };
        students.entry(key).or_insert_with(new).deliveries.push(delivery.clone());
    };
    for delivery in &from_systems {
        delivery.submission.students.iter().for_each(|it| add(it.identity(), it, delivery, None));
    }
    let mut passed_over = Vec::new();
    for delivery in &plain {
        let author = &delivery.submission.students[0];
        let key = format!("plain {}", author.name.to_lowercase());
        let label = &delivery.label;
        let is_a_note =
            is_document(label.as_ref()) || NOTES.contains(&&*extension_of(label.as_ref()));
        let ask = |whom, ids: &str| {
            let remedy = format!(
                "Set `owner` to {ids}, or to `new` if the work is from a student who is not listed"
            );
            Some(Question::new(&format!("{label} matches {whom}"), &remedy))
        };
        match Vec::from_iter(enrolled.values().filter(|it| it.goes_by(&author.name)))[..] {
            _ if enrolled.is_empty() => add(key, author, delivery, None),
            [owner] => add(owner.identity(), owner, delivery, None),
            [] if delivery.program.is_err() && is_a_note => passed_over.push(label.clone()),
            [] => add(key, author, delivery, ask("no student", "the student's id")),
            ref several => {
                let ids =
                    several.iter().map(|it| if it.email.is_empty() { &it.id } else { &it.email });
                let ids = Vec::from_iter(ids.map(|id| format!("`{id}`"))).join(" or ");
                add(key, author, delivery, ask("several students", &ids));
            }
        }
    }
    (students.into_values().collect(), passed_over)
}

/// Moves each piece of mailed work to the student whom the teacher has named in the `owner` column
/// of `decisions.csv`. The owner `new` makes the work a separate student's.
pub fn assign_mailed_work(students: &mut Vec<Uploads>, decisions: &mut Decisions) -> Result<()> {
    for stray in (0..students.len()).rev() {
        if students[stray].owner_question.is_none() {
            continue;
        }
        let owner = decisions.about(&students[stray].ticket()?)?.owner;
        let is_owner = |it: &Uploads| it.system != System::FOLDER && it.student.goes_by(&owner);
        match Vec::from_iter((0..students.len()).filter(|&it| is_owner(&students[it])))[..] {
            _ if owner.eq_ignore_ascii_case("new") => students[stray].owner_question = None,
            [owner]
                if students[stray].deliveries.len() == 1 && students[owner].assigned.is_none() =>
            {
                let mailed = students[stray].deliveries.remove(0);
                students[owner].assigned = Some(students[owner].deliveries.len());
                students[owner].deliveries.push(mailed);
                students.remove(stray);
            }
            _ => {}
        }
    }
    Ok(())
}

impl Uploads {
    /// Returns the uploads that could be the one to mark, with the newest first. The list always
    /// has at least one upload.
    pub fn contenders(&self) -> Vec<&Delivery> {
        if let Some(place) = self.assigned {
            return vec![&self.deliveries[place]];
        }
        let programs = Vec::from_iter(self.deliveries.iter().filter(|it| it.program.is_ok()));
        let is_outdated = |it: &Delivery| {
            programs.iter().any(|other| {
                let stamps = it.submission.stamp.zip(other.submission.stamp);
                let is_later = stamps.is_some_and(|(own, others)| own < others);
                // `ann.pdf` beside `ann.py` is the student's report, not a second upload.
                let is_beside = it.submission.system == System::FOLDER
                    && it.download == other.download
                    && it.program.is_err();
                is_beside || (is_later && it.submission.system == other.submission.system)
            })
        };
        let mut seen = HashSet::new();
        let left = self.deliveries.iter().rev().filter(|it| !is_outdated(it));
        let different = left.filter(|it| seen.insert(&it.submission.digest));
        different.take(if programs.is_empty() { 1 } else { usize::MAX }).collect()
    }

    /// Returns the ticket that identifies this student and this work in `decisions.csv`.
    pub fn ticket(&self) -> Result<String> {
        let digests = self.contenders().into_iter().map(|it| &it.submission.digest);
        ticket(&self.student, &BTreeSet::from_iter(digests))
    }

    /// Returns the upload to mark, or the reason why the choice is unclear. `answer` is the
    /// `upload` cell in `decisions.csv`, which may be empty.
    pub fn counting(&self, answer: &str) -> Result<&Delivery, UploadDoubt> {
        let contenders = self.contenders();
        if answer.is_empty() {
            let has_order = contenders.iter().all(|it| it.submission.stamp.is_some());
            return match contenders[..] {
                [only] => Ok(only),
                [newest, ..] if has_order && newest.program.is_err() => {
                    Err(UploadDoubt::NewestHasNoProgram)
                }
                _ => Err(UploadDoubt::NoOrder),
            };
        }
        let is_named = |it: &&Delivery| {
            Path::new(&it.label).ends_with(answer)
                || it.submission.own_file_names.contains_key(answer)
        };
        let readings: [Vec<&Delivery>; 3] = [
            self.deliveries.iter().filter(|it| it.label == answer).collect(),
            contenders.into_iter().filter(is_named).collect(),
            self.deliveries.iter().filter(is_named).collect(),
        ];
        let clear = readings.into_iter().find(|named| named.len() == 1);
        clear.map(|named| named[0]).ok_or(UploadDoubt::UnclearAnswer)
    }
}
