//! Groups uploads by student, and decides which of a student's uploads is marked. This module
//! starts no program.
//!
//! "Mailed work" is a plain file or folder that is graded together with a download from a course
//! website, such as a late submission that the teacher received by email.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::path::Path;

use anyhow::Result;

use super::decisions::{TeacherDecisions, make_submission_id};
use super::downloads::StudentUpload;
use super::work_state::QuestionForTeacher;
use crate::base::files::extension_of;
use crate::bots::file_kinds::is_document;
use crate::bots::submission::{CourseWebsite, Student};

/// The extensions of files that are taken for the teacher's own lists and notes, if their names
/// match no student.
const TEACHER_NOTES_FILE_EXTENSIONS: [&str; 6] = ["txt", "csv", "xls", "xlsx", "ods", "html"];

/// All the uploads that one student has handed in.
pub struct StudentUploads {
    pub student: Student,
    pub system: CourseWebsite,
    /// The student's uploads, with the oldest first. A file from outside the course website, such
    /// as an emailed one, that the teacher has assigned to the student comes last.
    pub uploads: Vec<StudentUpload>,
    /// The question that asks the teacher whose submission this is. It is set for a file from
    /// outside the course website, such as an emailed one, whose name matches no student or several
    /// students.
    pub owner_question: Option<QuestionForTeacher>,
    /// The number of uploads, at the end of `uploads`, that came from outside the course website,
    /// for example by email, and that the teacher has assigned to this student.
    assigned_upload_count: usize,
}

/// The reason why it is unclear which of a student's uploads should be marked.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum UnclearUploadReason {
    /// The teacher's answer names none of the uploads, or several.
    UnclearAnswer,
    NewestHasNoProgram,
    UnknownUploadOrder,
}

/// Returns each student's uploads, and the labels of the files that match no student and contain no
/// program.
///
/// If there is a download from a course website, each plain file or folder is mailed work, and is
/// matched by name to a student in the download. Otherwise the name of each file or folder is taken
/// for a student's name.
pub fn group_uploads_by_student(uploads: Vec<StudentUpload>) -> (Vec<StudentUploads>, Vec<String>) {
    let (plain, from_systems): (Vec<_>, Vec<_>) =
        uploads.into_iter().partition(|it| it.submission.system == CourseWebsite::NO_WEBSITE);
    let teams = from_systems.iter().flat_map(|it| &it.submission.students);
    let enrolled = BTreeMap::from_iter(teams.map(|it| (it.identity_key(), it)));
    let mut students = BTreeMap::new();
    let mut add = |key: String, student: &Student, upload: &StudentUpload, owner_question| {
        let new = || StudentUploads {
            student: student.clone(),
            system: upload.submission.system.clone(),
            uploads: Vec::new(),
            owner_question,
            assigned_upload_count: 0,
        };
        students.entry(key).or_insert_with(new).uploads.push(upload.clone());
    };
    for upload in &from_systems {
        upload.submission.students.iter().for_each(|it| add(it.identity_key(), it, upload, None));
    }
    let mut skipped_files = Vec::new();
    for upload in &plain {
        let author = &upload.submission.students[0];
        let key = format!("plain {}", author.name.to_lowercase());
        let label = &upload.label;
        let is_a_note = is_document(label.as_ref())
            || TEACHER_NOTES_FILE_EXTENSIONS.contains(&&*extension_of(label.as_ref()));
        let ask = |whom, ids: &str| {
            let remedy = format!(
                "Set `owner` to {ids}, or to `new` if the work is from a student who is not listed"
            );
            Some(QuestionForTeacher::new(&format!("{label} matches {whom}"), &remedy))
        };
        match Vec::from_iter(
            enrolled.values().filter(|it| it.matches_name_id_or_email(&author.name)),
        )[..]
        {
            _ if enrolled.is_empty() => add(key, author, upload, None),
            [owner] => add(owner.identity_key(), owner, upload, None),
            [] if upload.program.is_err() && is_a_note => skipped_files.push(label.clone()),
            [] => add(key, author, upload, ask("no student", "the student's id")),
            ref several => {
                let ids =
                    several.iter().map(|it| if it.email.is_empty() { &it.id } else { &it.email });
                let ids = Vec::from_iter(ids.map(|id| format!("`{id}`"))).join(" or ");
                add(key, author, upload, ask("several students", &ids));
            }
        }
    }
    (students.into_values().collect(), skipped_files)
}

/// Moves each submission from outside the course website, such as an emailed one, to the student
/// whom the teacher has named in the `owner` column of `decisions.csv`. The owner `new` means that
/// the submission is from an additional student.
pub fn assign_uploads_to_named_owners(
    students: &mut Vec<StudentUploads>,
    decisions: &mut TeacherDecisions,
) -> Result<()> {
    for stray in (0..students.len()).rev() {
        if students[stray].owner_question.is_none() {
            continue;
        }
        let owner =
            decisions.update_row_and_read_decision(&students[stray].submission_id()?)?.owner;
        let is_owner = |it: &StudentUploads| {
            it.system != CourseWebsite::NO_WEBSITE && it.student.matches_name_id_or_email(&owner)
        };
        match Vec::from_iter((0..students.len()).filter(|&it| is_owner(&students[it])))[..] {
            _ if owner.eq_ignore_ascii_case("new") => students[stray].owner_question = None,
            [owner] => {
                let mailed = std::mem::take(&mut students[stray].uploads);
                students[owner].assigned_upload_count += mailed.len();
                students[owner].uploads.extend(mailed);
                students.remove(stray);
            }
            _ => {}
        }
    }
    Ok(())
}

impl StudentUploads {
    /// Returns the uploads that could be the one to mark, with the newest first. The list always
    /// has at least one upload.
    pub fn candidate_uploads(&self) -> Vec<&StudentUpload> {
        // Work that the teacher has assigned to the student replaces the student's other uploads.
        let uploads = match self.assigned_upload_count {
            0 => &self.uploads[..],
            count => &self.uploads[self.uploads.len() - count..],
        };
        let programs = Vec::from_iter(uploads.iter().filter(|it| it.program.is_ok()));
        let is_outdated = |it: &StudentUpload| {
            programs.iter().any(|other| {
                let stamps = it.submission.stamp.zip(other.submission.stamp);
                let is_later = stamps.is_some_and(|(own, others)| own < others);
                // A plain file with no program is not considered for marking if the same folder has
                // a program by that student. For example, `ann.pdf` beside `ann.py` is a report and
                // not a second attempt.
                let is_beside = it.submission.system == CourseWebsite::NO_WEBSITE
                    && it.download_index == other.download_index
                    && it.program.is_err();
                is_beside || (is_later && it.submission.system == other.submission.system)
            })
        };
        let mut seen = HashSet::new();
        let left = uploads.iter().rev().filter(|it| !is_outdated(it));
        let different = left.filter(|it| seen.insert(&it.submission.digest));
        different.take(if programs.is_empty() { 1 } else { usize::MAX }).collect()
    }

    /// Returns the id of this student's submission in `decisions.csv`, which is made from hashes of
    /// the student and of the uploads that could be marked.
    pub fn submission_id(&self) -> Result<String> {
        let digests = self.candidate_uploads().into_iter().map(|it| &it.submission.digest);
        make_submission_id(&self.student, &BTreeSet::from_iter(digests))
    }

    /// Returns the upload to mark, or the reason why the choice is unclear. `answer` is the
    /// `upload` cell in `decisions.csv`, which may be empty.
    pub fn choose_upload_for_grading(
        &self,
        answer: &str,
    ) -> Result<&StudentUpload, UnclearUploadReason> {
        let contenders = self.candidate_uploads();
        if answer.is_empty() {
            let has_order = contenders.iter().all(|it| it.submission.stamp.is_some());
            return match contenders[..] {
                [only] => Ok(only),
                [newest, ..] if has_order && newest.program.is_err() => {
                    Err(UnclearUploadReason::NewestHasNoProgram)
                }
                _ => Err(UnclearUploadReason::UnknownUploadOrder),
            };
        }
        let is_named = |it: &&StudentUpload| {
            Path::new(&it.label).ends_with(answer)
                || it.submission.own_file_names.contains_key(answer)
        };
        let readings: [Vec<&StudentUpload>; 3] = [
            self.uploads.iter().filter(|it| it.label == answer).collect(),
            contenders.into_iter().filter(is_named).collect(),
            self.uploads.iter().filter(is_named).collect(),
        ];
        let clear = readings.into_iter().find(|named| named.len() == 1);
        clear.map(|named| named[0]).ok_or(UnclearUploadReason::UnclearAnswer)
    }
}
