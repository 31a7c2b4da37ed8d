//! Lists the uploads in the downloads that a call names.

use std::collections::BTreeSet;

use anyhow::Result;

use super::settings::Work;
use crate::base::digest::digest_of;
use crate::bots::recipe::Recipe;
use crate::bots::roster::{Entry, Roster};
use crate::bots::submission::{Skipped, Submission, System};
use crate::bots::{Bot, Conditions, cache};
use crate::classes::{Expecting, find_roster};

/// One upload, with its program or the reason that it has none.
#[derive(Clone)]
pub struct Delivery {
    /// What the teacher calls it in `decisions.csv`.
    pub label: String,
    /// Which of the call's arguments holds it.
    pub download: usize,
    pub submission: Submission,
    pub program: Result<Bot, Work>,
}

/// All the uploads in `work`, and a digest of each of its downloads.
pub fn read_downloads(
    work: &[String],
    conditions: &Conditions,
    expecting: Expecting,
) -> Result<(Vec<Delivery>, BTreeSet<String>)> {
    let (mut all, mut digests) = (Vec::new(), BTreeSet::new());
    for (download, argument) in work.iter().enumerate() {
        let Roster { bots, skipped } =
            find_roster(&[Entry::from_argument(argument)], conditions, expecting)?;
        let mut found: Vec<_> = skipped
            .into_iter()
            .map(|it| (it.submission.clone(), Err(work_of_skipped(it))))
            .collect();
        for bot in bots {
            let submission = bot.submission.clone().map_or_else(|| submission_of_lone(&bot), Ok)?;
            found.push((submission, Ok(bot)));
        }
        digests.insert(digest_of(&BTreeSet::from_iter(
            found.iter().map(|(it, _)| (&it.students, &it.digest)),
        ))?);
        for (submission, program) in found {
            let entry =
                submission.path.split_once('/').filter(|_| submission.system == System::FOLDER);
            let label = entry.map_or(argument.clone(), |(_, entry)| {
                format!("{}/{entry}", argument.trim_end_matches('/'))
            });
            all.push(Delivery { label, download, submission, program });
        }
    }
    // Nothing may follow from the order in which the downloads were named.
    all.sort_by(|one, other| {
        (one.submission.stamp, &one.label).cmp(&(other.submission.stamp, &other.label))
    });
    for place in 0..all.len() {
        let Delivery { label, submission, .. } = &all[place];
        let is_later_attempt = |other: &&Delivery| {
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

fn work_of_skipped(Skipped { reason, may_hold_a_bot, .. }: Skipped) -> Work {
    match may_hold_a_bot {
        true => Work::InDoubt(format!(
            "{reason}. If there is a bot in that, name a copy that runs as mailed work; otherwise give `points`"
        )),
        false => Work::Fails(reason),
    }
}

/// A file that was named by itself comes with no submission.
fn submission_of_lone(bot: &Bot) -> Result<Submission> {
    let files = bot.recipe().into_iter().flat_map(Recipe::named_files);
    let digest = digest_of(&Vec::from_iter(files.map(|file| cache::digest(&file).ok())))?;
    Ok(Submission { digest, ..Submission::by(&bot.name, "", System::FOLDER) })
}
