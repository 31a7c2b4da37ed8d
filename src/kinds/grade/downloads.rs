//! Lists the students' uploads in the downloads that are given to `referee grade`.

use std::collections::BTreeSet;

use anyhow::Result;

use super::work_state::{SubmissionFailure, SubmissionFailureStage};
use crate::base::digest::sha256_of_json;
use crate::bots::recipe::BotRecipe;
use crate::bots::roster::{BotSpec, Roster};
use crate::bots::submission::{CourseWebsite, SkippedSubmission, Submission};
use crate::bots::{Bot, GameConditions, cache};
use crate::classes::{ExpectedFolderContents, find_roster};

/// One upload by a student or a team, with its program or the reason why it has no program.
#[derive(Clone)]
pub struct StudentUpload {
    /// The name by which the teacher refers to this upload in `decisions.csv`.
    pub label: String,
    /// The index of the `WORK` argument that contains this upload.
    pub download_index: usize,
    pub submission: Submission,
    pub program: Result<Bot, SubmissionFailure>,
}

/// Returns all the uploads in the downloads that `work` names, and a hash of each download.
///
/// The uploads are sorted with the oldest first. If a student's attempts have the same label, each
/// earlier attempt gets a suffix that counts the later attempts, such as ` -1`.
pub fn read_uploads_from_downloads(
    work: &[String],
    conditions: &GameConditions,
    expecting: ExpectedFolderContents,
) -> Result<(Vec<StudentUpload>, BTreeSet<String>)> {
    let (mut all, mut digests) = (Vec::new(), BTreeSet::new());
    for (download_index, argument) in work.iter().enumerate() {
        let Roster { bots, skipped } =
            find_roster(&[BotSpec::from_argument(argument)], conditions, expecting)?;
        let without_program = |SkippedSubmission { submission, reason }| {
            (
                submission,
                Err(SubmissionFailure { stage: SubmissionFailureStage::Finding, account: reason }),
            )
        };
        let mut found = Vec::from_iter(skipped.into_iter().map(without_program));
        for bot in bots {
            let submission =
                bot.submission.clone().map_or_else(|| submission_for_command_line_bot(&bot), Ok)?;
            found.push((submission, Ok(bot)));
        }
        digests.insert(sha256_of_json(&BTreeSet::from_iter(
            found.iter().map(|(it, _)| (&it.students, &it.digest)),
        ))?);
        for (submission, program) in found {
            let entry = submission
                .path
                .split_once('/')
                .filter(|_| submission.system == CourseWebsite::NO_WEBSITE);
            let mut label = entry.map_or(argument.clone(), |(_, entry)| {
                format!("{}/{entry}", argument.trim_end_matches('/'))
            });
            if !submission.unread_time.is_empty() {
                label += &format!("/{}", submission.unread_time);
            }
            all.push(StudentUpload { label, download_index, submission, program });
        }
    }
    // The uploads are sorted so that the marks do not depend on the order of the arguments.
    all.sort_by(|one, other| {
        (one.submission.stamp, &one.label).cmp(&(other.submission.stamp, &other.label))
    });
    for place in 0..all.len() {
        let StudentUpload { label, submission, .. } = &all[place];
        let is_later_attempt = |other: &&StudentUpload| {
            other.label == *label
                && other.submission.students == submission.students
                && other.submission.stamp > submission.stamp
        };
        if let later @ 1.. = all[place..].iter().filter(is_later_attempt).count() {
            all[place].label += &format!(" -{later}");
        }
    }
    Ok((all, digests))
}

/// Creates a `Submission` for a bot that was named directly on the command line. Such a bot has no
/// submission yet, because it was not found in a download.
fn submission_for_command_line_bot(bot: &Bot) -> Result<Submission> {
    let files = bot.recipe().into_iter().flat_map(BotRecipe::files_named_in_command);
    let digest = sha256_of_json(&Vec::from_iter(files.map(|file| cache::file_digest(&file).ok())))?;
    Ok(Submission { digest, ..Submission::from_student(&bot.name, "", CourseWebsite::NO_WEBSITE) })
}
