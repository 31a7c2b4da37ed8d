//! Reads downloads from Moodle, which names each student's folder
//! `NAME_NUMBER_assignsubmission_file`, or begins each file's name in that way.

use std::collections::BTreeMap;
use std::path::PathBuf;

use super::found_submission::{FoundSubmission, MOODLE, SubmittedFiles, is_number};
use crate::base::files::file_name_of;
use crate::bots::submission::Submission;

/// The details that Moodle puts in the name of a downloaded file or folder.
#[derive(Debug, PartialEq)]
struct MoodleFileNameParts<'a> {
    student: &'a str,
    participant: &'a str,
    /// The name under which the student uploaded the file. Empty for a folder of uploads, and
    /// `None` for a typed answer.
    uploaded_as: Option<&'a str>,
}

impl MoodleFileNameParts<'_> {
    fn parse(name: &str) -> Option<MoodleFileNameParts<'_>> {
        let (who, what) = name.split_once("_assignsubmission_")?;
        let (student, participant) = who.rsplit_once('_').filter(|(_, id)| is_number(id))?;
        let uploaded_as =
            what.strip_prefix("file").map(|rest| rest.strip_prefix('_').unwrap_or(rest));
        Some(MoodleFileNameParts { student, participant, uploaded_as })
    }
}

pub fn find_submissions(paths: &[PathBuf]) -> Vec<FoundSubmission> {
    let mut by_participant: BTreeMap<String, FoundSubmission> = BTreeMap::new();
    for path in paths {
        let name = file_name_of(path);
        let Some(MoodleFileNameParts { student, participant, uploaded_as }) =
            MoodleFileNameParts::parse(&name)
        else {
            continue;
        };
        let found = by_participant.entry(participant.to_owned()).or_insert_with(|| {
            // With blind marking, Moodle calls every student `Participant`, so the number is added
            // to tell them apart.
            let student = match student {
                "Participant" | "" => &format!("Participant {participant}"),
                name => name,
            };
            let submission = Submission::from_student(student, participant, MOODLE);
            FoundSubmission {
                submission,
                paths: Vec::new(),
                files: SubmittedFiles::Uploads(Vec::new()),
            }
        });
        found.paths.push(path.clone());
        if let Some(name) = uploaded_as {
            found.files.add_file_or_folder(path, name);
        }
    }
    by_participant.into_values().collect()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::base::testing::seeded_proptest_config;

    proptest! {
        #![proptest_config(seeded_proptest_config(200))]

        #[test]
        fn names_are_read_back(student in "[A-Zé _1]{1,9}", participant in "[0-9]{1,6}", file in "[a-c_.]{0,6}") {
            let name = format!("{student}_{participant}_assignsubmission_file_{file}");
            let expected = MoodleFileNameParts { student: &student, participant: &participant, uploaded_as: Some(&file) };
            prop_assert_eq!(MoodleFileNameParts::parse(&name), Some(expected));
        }
    }
}
