//! Turns a marks folder into a list of bots, so that the marked work can play in another run.

use std::collections::BTreeMap;

use anyhow::Result;

use super::decisions::DECISIONS_FILE;
use super::marks::{MarkStatus, StudentMark};
use super::schedule::read_marks;
use crate::base::files::file_name_of;
use crate::bots::Bot;
use crate::bots::roster::Roster;
use crate::bots::submission::{SkippedSubmission, Submission};
use crate::classes::anonymity::PseudonymTable;
use crate::store::Run;

/// Returns a bot for each student or team whose work plays, and lists the others as skipped. The
/// students have their real names even if the grading is anonymous, so the new run has to give them
/// pseudonyms again.
pub fn roster_from_graded_submissions(run: &Run) -> Result<Roster> {
    let marks = read_marks(run)?;
    let key =
        run.manifest.settings.anonymize.then(|| PseudonymTable::load(&run.folder)).transpose()?;
    let folder = dunce::canonicalize(&run.folder)?;
    let mut teams: Vec<(&StudentMark, Submission)> = Vec::new();
    for mark in &marks.marks {
        let entry = &mark.entry;
        let student = key
            .as_ref()
            .and_then(|it| it.student_for_pseudonym(&entry.student.name))
            .unwrap_or(&entry.student);
        let is_teammate = |(other, _): &&mut (&StudentMark, Submission)| {
            !entry.upload.is_empty()
                && (&other.entry.upload, &other.entry.work) == (&entry.upload, &entry.work)
        };
        if let Some((_, team)) = teams.iter_mut().find(is_teammate) {
            team.students.push(student.clone());
            continue;
        }
        let submission = Submission {
            students: vec![student.clone()],
            download: file_name_of(&folder),
            is_late: entry.is_late,
            graded_in: Some(folder.clone()),
            ..Submission::from_student("", "", entry.system.clone())
        };
        teams.push((mark, submission));
    }
    let mut namesakes: BTreeMap<String, usize> = BTreeMap::new();
    teams.iter().for_each(|(_, team)| *namesakes.entry(team.student_names()).or_default() += 1);
    let mut roster = Roster::default();
    for (mark, mut submission) in teams {
        let name = submission.unique_bot_name(namesakes[&submission.student_names()] > 1);
        submission.path = format!("{}/{name}", submission.download);
        // Only a student whose bot has made a legal move gets a bot in the new run. `mark.goals` is
        // empty for all other students, and they are listed as skipped.
        match mark.entry.bot().filter(|_| !mark.goals.is_empty()) {
            Some(bot) => {
                let stored = run.manifest.bots[bot].clone();
                roster.bots.push(Bot { name, submission: Some(submission), ..stored });
            }
            None => {
                let reason = match matches!(mark.status, MarkStatus::NeedsDecision(_)) {
                    true => format!("the submission needs a decision in {DECISIONS_FILE}"),
                    false => "the submission could not play when it was graded; see the `status` \
                              column of marks.csv"
                        .to_owned(),
                };
                roster.skipped.push(SkippedSubmission { submission, reason });
            }
        }
    }
    Ok(roster)
}
