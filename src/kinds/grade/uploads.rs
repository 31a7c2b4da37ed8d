//! Sorts uploads by student, and says which of a student's uploads counts. It starts no program.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::path::Path;

use anyhow::Result;

use super::decisions::{Decisions, ticket};
use super::deliveries::Delivery;
use super::work::Question;
use crate::base::files::extension_of;
use crate::bots::junk::is_document;
use crate::bots::submission::{Student, System};

/// Files with these extensions are the teacher's lists and notes, if they fit no student.
const NOTES: [&str; 6] = ["txt", "csv", "xls", "xlsx", "ods", "html"];

/// Everything that one student has handed in.
pub struct Uploads {
    pub student: Student,
    pub system: System,
    /// The oldest comes first.
    pub deliveries: Vec<Delivery>,
    /// For mailed work that fits no student, or several: the question of whose it is.
    pub owner_question: Option<Question>,
    /// The place in `deliveries` of the mailed work that the teacher has given to this student.
    assigned: Option<usize>,
}

/// Why several uploads may be the one that counts.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum UploadDoubt {
    /// The teacher's answer names none of the uploads, or several.
    UnclearAnswer,
    NewestHasNoProgram,
    NoOrder,
}

/// Returns each student's uploads, and the labels of the files that are nobody's work.
///
/// Beside a course system's download, a plain file or folder is mailed work. Otherwise its name is a student's.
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
            let remedy = format!("As `owner`, give {ids}, or `new` for another student");
            Some(Question::new(&format!("{label} fits {whom}"), &remedy))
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

/// Gives mailed work to the students whom the teacher has named as its `owner`.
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
    /// The uploads that may be the one that counts, the newest first. There is at least one.
    pub fn contenders(&self) -> Vec<&Delivery> {
        if let Some(place) = self.assigned {
            return vec![&self.deliveries[place]];
        }
        let programs = Vec::from_iter(self.deliveries.iter().filter(|it| it.program.is_ok()));
        let is_outdated = |it: &Delivery| {
            programs.iter().any(|other| {
                let stamps = it.submission.stamp.zip(other.submission.stamp);
                let is_later = stamps.is_some_and(|(own, others)| own < others);
                // `ann.pdf` beside `ann.py` is her report, and no second upload.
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

    /// The text that ties a row of `decisions.csv` to this student and this work.
    pub fn ticket(&self) -> Result<String> {
        let digests = self.contenders().into_iter().map(|it| &it.submission.digest);
        ticket(&self.student, &BTreeSet::from_iter(digests))
    }

    /// The upload that counts. `answer` is the teacher's `upload`, which may be empty.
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
