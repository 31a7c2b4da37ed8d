//! Gradescope numbers its folders, and says whose they are in `submission_metadata.yml`.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::Result;
use bytesize::ByteSize;
use yaml_rust2::{ScanError, Yaml, YamlLoader};

use super::hand_in::{Delivered, GRADESCOPE, HandIn};
use crate::base::error::bad_input;
use crate::base::files::{name_of, read_text};
use crate::bots::submission::{Student, Submission};

const METADATA: &str = "submission_metadata.yml";
/// It holds the autograder's output for every attempt.
const LARGEST_METADATA: ByteSize = ByteSize::mib(256);

pub fn hand_ins(folder: &Path, paths: &[PathBuf]) -> Result<Vec<HandIn>> {
    let metadata = folder.join(METADATA);
    if !metadata.is_file() {
        return Ok(Vec::new());
    }
    let mut submitters = submitters(&read_text(&metadata, LARGEST_METADATA)?).map_err(|error| {
        bad_input!("{METADATA} cannot be read: {error}. Export the submissions again.")
    })?;
    let folders = paths.iter().filter(|path| path.is_dir()).map(|path| name_of(path));
    for name in folders.filter(|name| name.starts_with("submission_")) {
        submitters.entry(name).or_default();
    }
    let hand_in = |(name, students): (String, Vec<Student>)| {
        let mut submission = Submission::by(&name, "", GRADESCOPE);
        if !students.is_empty() {
            submission.students = students;
        }
        let path = paths.iter().find(|path| name_of(path) == name);
        let work = path.cloned().map_or(Delivered::Uploads(Vec::new()), Delivered::Folder);
        HandIn { submission, paths: path.into_iter().chain([&metadata]).cloned().collect(), work }
    };
    Ok(submitters.into_iter().map(hand_in).collect())
}

/// By the name of their folder.
fn submitters(metadata: &str) -> Result<BTreeMap<String, Vec<Student>>, ScanError> {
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
    Ok(entries.map(|(folder, about)| (text(folder), team(about))).collect())
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::base::testing::seeded;

    proptest! {
        #![proptest_config(seeded(300))]

        #[test]
        fn whoever_is_read_has_a_name(text in r"(s_1:\n  :submitters:\n)?((  - |    |):(name|sid|email):( ('007'|7|A B|~|\[|\*a))?\n){0,5}") {
            let teams = submitters(&text).unwrap_or_default();
            prop_assert!(teams.values().flatten().all(|student| !student.name.is_empty()));
        }
    }
}
