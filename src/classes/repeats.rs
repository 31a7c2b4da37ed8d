//! Keeps only one bot for each student, when several downloads or attempts contain that student's
//! work.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use crate::base::text::escape_control_characters;
use crate::bots::Bot;
use crate::bots::submission::{CourseWebsite, SkippedSubmission, Student, Submission};

/// Keeps one bot for each student or team, and adds the others to `skipped`.
///
/// The newest upload plays. If the downloads do not say which is newest, the one that the user
/// named last plays. If a student has several attempts in one download and their times cannot be
/// read, none of them plays.
pub fn keep_one_bot_per_student(
    mut bots: Vec<Bot>,
    skipped: &mut Vec<SkippedSubmission>,
) -> Vec<Bot> {
    let mut dropped = BTreeMap::new();
    let mut repeated = Vec::new();
    for uploads in group_by_author(&bots).values().filter(|uploads| uploads.len() > 1) {
        let (place, newest) = uploads.iter().fold(uploads[0], |kept, &next| {
            let stamps = kept.1.stamp.zip(next.1.stamp);
            if stamps.is_some_and(|(kept, next)| kept > next) { kept } else { next }
        });
        let others = || uploads.iter().filter(|(other, _)| *other != place);
        let is_unordered = others().any(|(_, other)| {
            other.download == newest.download && other.unread_time != newest.unread_time
        });
        let reason = match is_unordered {
            true => {
                "the times of the student's attempts cannot be read, so the referee cannot tell \
                 which attempt is the newest. To choose one, run `referee grade` on the \
                 downloaded submissions. Then repeat this command, giving it the folder of marks \
                 that `referee grade` wrote instead of the submissions"
                    .to_owned()
            }
            false => format!(
                "the same student has another upload in {}, and that upload plays instead",
                newest.download
            ),
        };
        dropped.extend(others().map(|(other, _)| (*other, reason.clone())));
        dropped.extend(is_unordered.then_some((place, reason)));
        repeated.push((place, newest.student_names()));
    }
    // The bot that is kept may have a numbered name, which told it apart from the same student's
    // dropped bots. It is renamed to the student's plain name, if that name is free.
    let staying = bots.iter().enumerate().filter(|(place, _)| !dropped.contains_key(place));
    let mut names: HashSet<String> = staying.map(|(_, bot)| bot.name.clone()).collect();
    for (place, name) in repeated.into_iter().filter(|(_, name)| names.insert(name.clone())) {
        bots[place].name = escape_control_characters(&name);
    }
    let keep = |(place, bot): (usize, Bot)| {
        let Some(reason) = dropped.remove(&place) else { return Some(bot) };
        skipped.extend(bot.submission.map(|submission| SkippedSubmission { submission, reason }));
        None
    };
    bots.into_iter().enumerate().filter_map(keep).collect()
}

/// Groups the submissions by author, so that several uploads by one student can be found. Each
/// submission comes with its index in `bots`.
///
/// A bot from an ordinary folder, such as emailed work, joins a group only if it is named after a
/// student who is known from a course website's download or from the results of `referee grade`.
/// Equal names alone are not enough, because two ordinary folders may hold unrelated bots of the
/// same name.
fn group_by_author(bots: &[Bot]) -> BTreeMap<Vec<String>, Vec<(usize, &Submission)>> {
    let all = bots.iter().enumerate().filter(|(_, bot)| bot.is_from_class_folder());
    let all = all.filter_map(|(place, bot)| Some((place, bot.submission.as_ref()?)));
    let is_enrolled =
        |it: &Submission| it.system != CourseWebsite::NO_WEBSITE || it.graded_in.is_some();
    let authors = |it: &Submission| {
        let identity = |student: &Student| format!("{} {}", it.system.0, student.identity_key());
        Vec::from_iter(BTreeSet::from_iter(it.students.iter().map(identity)))
    };
    let enrolled = Vec::from_iter(all.clone().map(|(_, it)| it).filter(|it| is_enrolled(it)));
    let mut groups: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for (place, submission) in all {
        let is_owner = |it: &&&Submission| {
            it.students
                .iter()
                .any(|student| student.matches_name_id_or_email(&submission.students[0].name))
        };
        let owners = match is_enrolled(submission) {
            true => BTreeSet::from([authors(submission)]),
            false => enrolled.iter().filter(is_owner).map(|it| authors(it)).collect(),
        };
        if let Ok([owner]) = <[_; 1]>::try_from(Vec::from_iter(owners)) {
            groups.entry(owner).or_default().push((place, submission));
        }
    }
    groups
}
