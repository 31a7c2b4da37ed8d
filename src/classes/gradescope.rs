//! Reads downloads from Gradescope, which has a numbered folder for each submission, and lists the
//! students in `submission_metadata.yml`.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use anyhow::Result;
use bytesize::ByteSize;
use yaml_rust2::{ScanError, Yaml, YamlLoader};

use super::found_submission::{FoundSubmission, GRADESCOPE, SubmittedFiles};
use crate::base::error::bad_input;
use crate::base::files::{file_name_of, read_text};
use crate::bots::submission::{Student, Submission};

const METADATA_FILE: &str = "submission_metadata.yml";
/// The size limit for Gradescope's metadata file, which is large because it holds the autograder's
/// output for every attempt.
const MAX_METADATA_SIZE: ByteSize = ByteSize::mib(256);

pub fn find_submissions(folder: &Path, paths: &[PathBuf]) -> Result<Vec<FoundSubmission>> {
    let metadata = folder.join(METADATA_FILE);
    if !metadata.is_file() {
        return Ok(Vec::new());
    }
    let mut submitters =
        parse_submitters(&read_text(&metadata, MAX_METADATA_SIZE)?).map_err(|error| {
            bad_input!("{METADATA_FILE} cannot be read: {error}. Export the submissions again.")
        })?;
    let folders = paths.iter().filter(|path| path.is_dir()).map(|path| file_name_of(path));
    for name in folders.filter(|name| name.starts_with("submission_")) {
        submitters.entry(name).or_default();
    }
    let found = |(name, (students, stamp)): (String, (Vec<Student>, Option<u64>))| {
        let mut submission =
            Submission { stamp, ..Submission::from_student(&name, "", GRADESCOPE) };
        if !students.is_empty() {
            submission.students = students;
        }
        let path = paths.iter().find(|path| file_name_of(path) == name);
        let files =
            path.cloned().map_or(SubmittedFiles::Uploads(Vec::new()), SubmittedFiles::Folder);
        FoundSubmission {
            submission,
            paths: path.into_iter().chain([&metadata]).cloned().collect(),
            files,
        }
    };
    Ok(submitters.into_iter().map(found).collect())
}

/// Converts a time such as `2026-03-01 10:11:12.000000000 -08:00` into seconds since 1970.
fn parse_timestamp(time: &str) -> Option<u64> {
    let (local, rest) = time.split_at_checked("2026-03-01 10:11:12".len())?;
    let local =
        humantime::parse_rfc3339_weak(local).ok()?.duration_since(SystemTime::UNIX_EPOCH).ok()?;
    let zone = rest.trim_start_matches(|c: char| c == '.' || c.is_ascii_digit()).trim();
    let offset: i64 = if ["", "Z"].contains(&zone) {
        0
    } else {
        zone.replace(':', "").parse::<i16>().ok()?.into()
    };
    local.as_secs().checked_add_signed(-(offset / 100 * 3600 + offset % 100 * 60))
}

/// The students and the submission time for each folder of a Gradescope download, keyed by the
/// folder's name.
type Submitters = BTreeMap<String, (Vec<Student>, Option<u64>)>;

fn parse_submitters(metadata: &str) -> Result<Submitters, ScanError> {
    let text = |value: &Yaml| match value {
        Yaml::String(text) | Yaml::Real(text) => text.trim().to_owned(),
        Yaml::Integer(number) => number.to_string(),
        _ => String::new(),
    };
    let student = |about: &Yaml| {
        let [name, id, email] = [":name", ":sid", ":email"].map(|key| text(&about[key]));
        let name = [&name, &email, &id].into_iter().find(|known| !known.is_empty())?.clone();
        Some(Student { name, id, email })
    };
    let documents = YamlLoader::load_from_str(metadata)?;
    let entries = documents.iter().filter_map(Yaml::as_hash).flatten();
    let team = |about: &Yaml| {
        about[":submitters"].as_vec().into_iter().flatten().filter_map(student).collect()
    };
    Ok(entries
        .map(|(folder, about)| {
            (text(folder), (team(about), parse_timestamp(&text(&about[":created_at"]))))
        })
        .collect())
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::base::testing::seeded_proptest_config;

    #[test]
    fn times_are_compared_across_zones() {
        assert_eq!(parse_timestamp("1970-01-02 00:00:00.000000000 -01:30"), Some(86_400 + 5400));
        assert_eq!(parse_timestamp("1970-01-02 00:00:01 Z"), Some(86_401));
    }

    proptest! {
        #![proptest_config(seeded_proptest_config(300))]

        #[test]
        fn whoever_is_read_has_a_name(text in r"(s_1:\n  :submitters:\n)?((  - |    |):(name|sid|email):( ('007'|7|A B|~|\[|\*a))?\n){0,5}") {
            let teams = parse_submitters(&text).unwrap_or_default();
            prop_assert!(teams.values().flat_map(|(team, _)| team).all(|student| !student.name.is_empty()));
        }
    }
}
