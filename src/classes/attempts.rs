//! Reads downloads from Blackboard and Brightspace, which put every attempt in one folder, with the
//! attempt's time in each file's name.
//!
//! Both websites write the names in the site's language, so the names are recognised only by their
//! ids and times.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use bytesize::ByteSize;

use super::found_submission::{
    BLACKBOARD, BRIGHTSPACE, FoundSubmission, SubmittedFiles, is_number,
};
use crate::base::files::{file_name_of, read_text};
use crate::bots::submission::{CourseWebsite, Submission};

const MAX_BLACKBOARD_RECEIPT_SIZE: ByteSize = ByteSize::mib(1);
/// The shape of the time in a Blackboard file name, with a 0 in place of each digit.
const BLACKBOARD_TIME_PATTERN: &str = "_0000-00-00-00-00-00";
const MONTHS: &str =
    "january february march april may june july august september october november december";

/// The details that Blackboard or Brightspace puts in the name of a downloaded file or folder.
#[derive(Debug, PartialEq)]
struct AttemptFileNameParts<'a> {
    student: &'a str,
    id: &'a str,
    /// The time of the attempt, as the file name writes it.
    time: &'a str,
    /// A number that is higher for a later attempt. `None` if the time cannot be parsed.
    time_sort_key: Option<u64>,
    /// The name under which the student uploaded the file. `None` for a folder, or for the text
    /// file that Blackboard adds to describe each attempt.
    uploaded_as: Option<&'a str>,
}

/// Parses a Blackboard name such as `TITLE_USERNAME_attempt_2026-03-01-10-11-12_bot.py`, or a
/// receipt's name, which has `.txt` after the time. Any word may replace `attempt`. The `id` is
/// left as `TITLE_USERNAME`, since both parts may contain underscores.
fn parse_blackboard_name(name: &str) -> Option<AttemptFileNameParts<'_>> {
    let is_time = |window: &[u8]| {
        let shape = window.iter().map(|&byte| if byte.is_ascii_digit() { b'0' } else { byte });
        shape.eq(BLACKBOARD_TIME_PATTERN.bytes())
    };
    let (before, rest) =
        name.split_at(name.as_bytes().windows(BLACKBOARD_TIME_PATTERN.len()).position(is_time)?);
    let (time, file) = rest.split_at(BLACKBOARD_TIME_PATTERN.len());
    let (id, _attempt) = before.rsplit_once('_').filter(|(who, _)| who.contains('_'))?;
    let uploaded_as =
        if ["", ".txt"].contains(&file) { None } else { Some(file.strip_prefix('_')?) };
    let time_sort_key = time.replace(['_', '-'], "").parse().ok();
    Some(AttemptFileNameParts { student: id, id, time, time_sort_key, uploaded_as })
}

/// Parses a Brightspace name such as `1111-9000 - First Last - Mar 1, 2026 1011 AM - bot.py`. A
/// folder's name lacks the last part.
fn parse_brightspace_name(name: &str) -> Option<AttemptFileNameParts<'_>> {
    let parts: Vec<&str> = name.split(" - ").collect();
    let (id, _) =
        parts[0].split_once('-').filter(|(user, task)| is_number(user) && is_number(task))?;
    // The time is the first part with at least six digits: in any language, one for the day, two
    // for the year and three for the time of day.
    let at = (2..parts.len()).find(|&at| parts[at].matches(char::is_numeric).count() >= 6)?;
    let start_of =
        |part: usize| parts[..part].iter().map(|it| it.len() + " - ".len()).sum::<usize>();
    let student = &name[start_of(1)..start_of(at) - " - ".len()];
    let (time, uploaded_as) = (parts[at], name.get(start_of(at + 1)..));
    Some(AttemptFileNameParts {
        student,
        id,
        time,
        time_sort_key: parse_brightspace_time(time),
        uploaded_as,
    })
}

/// Converts a Brightspace time into a number that is higher for a later time. The month must be in
/// English, before or after the day, and the clock may have 12 or 24 hours.
fn parse_brightspace_time(time: &str) -> Option<u64> {
    let time = time.to_lowercase();
    let words = Vec::from_iter(time.split([' ', ',', '\u{202f}']).filter(|word| !word.is_empty()));
    let [first, second, year, clock, ref half @ ..] = words[..] else { return None };
    let (day, month) = if is_number(first) { (first, second) } else { (second, first) };
    let month = MONTHS.split(' ').position(|name| month.len() >= 3 && name.starts_with(month))?;
    let [day, year, clock] =
        [day, year, clock].map(|number| number.parse::<u16>().ok().map(u64::from));
    let clock = match half {
        [] => clock?,
        ["am"] => clock? % 1200,
        ["pm"] => clock? % 1200 + 1200,
        _ => return None,
    };
    Some(((year? * 100 + month as u64) * 100 + day?) * 10_000 + clock)
}

/// Returns the submitted attempts in a download from Blackboard. Files of only one author are not
/// taken for a download, unless `is_download` is set or the folder has a receipt (the text file
/// that Blackboard adds to describe an attempt).
pub fn find_blackboard_attempts(paths: &[PathBuf], is_download: bool) -> Vec<FoundSubmission> {
    let names: Vec<String> = paths.iter().map(|path| file_name_of(path)).collect();
    let entries = Vec::from_iter(names.iter().map(|name| parse_blackboard_name(name)));
    let everybody = BTreeSet::from_iter(entries.iter().flatten().map(|entry| entry.id));
    let receipts = paths.iter().zip(&entries).filter_map(|(path, entry)| {
        Some((
            entry.as_ref().filter(|it| it.uploaded_as.is_none())?.id,
            read_student_from_blackboard_receipt(path)?,
        ))
    });
    let authors = BTreeMap::from_iter(receipts);
    if !is_download && authors.is_empty() && everybody.len() < 2 {
        return Vec::new();
    }
    let from_receipt = authors.iter().find_map(|(who, (_, username))| {
        who.strip_suffix(username.as_str()).filter(|title| title.ends_with('_'))
    });
    let title = from_receipt.unwrap_or_else(|| assignment_title(&everybody));
    let with_username = entries.into_iter().map(|entry| {
        let entry = entry?;
        let id = entry.id.strip_prefix(title).unwrap_or(entry.id);
        Some(AttemptFileNameParts {
            student: authors.get(entry.id).map_or(id, |(name, _)| name),
            id,
            ..entry
        })
    });
    group_by_attempt(paths, with_username, &BLACKBOARD)
}

/// Returns the assignment's title: the longest run of words that every `TITLE_USERNAME` begins
/// with. If there is only one student, the title is taken to be the first word.
fn assignment_title<'a>(everybody: &BTreeSet<&'a str>) -> &'a str {
    let first = everybody.first().copied().unwrap_or_default();
    let starts = first.match_indices('_').map(|(at, _)| &first[..=at]);
    let mut shared = starts.filter(|start| everybody.iter().all(|who| who.starts_with(start)));
    if everybody.len() > 1 { shared.next_back() } else { shared.next() }.unwrap_or_default()
}

/// Returns the student's name and username from a receipt, the text file that Blackboard adds to
/// describe an attempt. Its first line reads like `Name: First Last (username)`.
fn read_student_from_blackboard_receipt(receipt: &Path) -> Option<(String, String)> {
    let text = read_text(receipt, MAX_BLACKBOARD_RECEIPT_SIZE).ok()?;
    let (_, author) = text.lines().next()?.split_once([':', '：'])?;
    let (name, username) = author.trim().strip_suffix([')', '）'])?.rsplit_once(['(', '（'])?;
    Some((name.trim().to_owned(), username.to_owned()))
}

/// Returns the attempts in a download from Brightspace.
pub fn find_brightspace_attempts(paths: &[PathBuf]) -> Vec<FoundSubmission> {
    let names: Vec<String> = paths.iter().map(|path| file_name_of(path)).collect();
    let entries = Vec::from_iter(names.iter().map(|name| parse_brightspace_name(name)));
    let people = BTreeSet::from_iter(entries.iter().flatten().map(|it| (it.id, it.student)));
    // The number in a Brightspace file name normally identifies the student. If one number appears
    // with two different names it is ignored, so that the two students are not merged.
    let is_shared = |id| people.iter().filter(|(other, _)| *other == id).count() > 1;
    let checked = entries.into_iter().map(|entry| {
        entry.map(|it| AttemptFileNameParts { id: if is_shared(it.id) { "" } else { it.id }, ..it })
    });
    let mut submissions = group_by_attempt(paths, checked, &BRIGHTSPACE);
    if let Some(first) = submissions.first_mut() {
        first.paths.extend(paths.iter().filter(|path| file_name_of(path) == "index.html").cloned());
    }
    submissions
}

/// Groups the downloaded files into one submission for each attempt of each student.
fn group_by_attempt<'a>(
    paths: &[PathBuf],
    names: impl Iterator<Item = Option<AttemptFileNameParts<'a>>>,
    system: &CourseWebsite,
) -> Vec<FoundSubmission> {
    let mut attempts = BTreeMap::new();
    for (path, name) in paths.iter().zip(names) {
        let Some(AttemptFileNameParts { student, id, time, time_sort_key, uploaded_as }) = name
        else {
            continue;
        };
        let found =
            attempts.entry((id, student, time_sort_key, time)).or_insert_with(|| FoundSubmission {
                submission: Submission {
                    stamp: time_sort_key,
                    unread_time: if time_sort_key.is_none() {
                        time.to_owned()
                    } else {
                        String::new()
                    },
                    ..Submission::from_student(student, id, system.clone())
                },
                paths: Vec::new(),
                files: SubmittedFiles::Uploads(Vec::new()),
            });
        found.paths.push(path.clone());
        found.files.add_file_or_folder(path, uploaded_as.unwrap_or_default());
    }
    attempts.into_values().collect()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::base::testing::seeded_proptest_config;

    #[test]
    fn brightspaces_times_are_put_in_order() {
        let times = [
            "Dec 31, 2025 1159 PM",
            "Jan 1, 2026 1201 AM",
            "Jan 1, 2026 905 AM",
            "Jan 1, 2026 1200 PM",
            "Jan 1, 2026 100 PM",
            "Jan 10, 2026 100 AM",
            "01 March, 2026 1011 AM",
            "1 March 2026 2105",
            "Apr 2, 2026 100 AM",
        ];
        assert!(times.map(|time| parse_brightspace_time(time).unwrap()).is_sorted_by(|a, b| a < b));
        for unread in [
            "1 marraskuuta 2026 1011",
            "1 mars 2026 1011",
            "Mar 1, 2026 905 p.m.",
            "01-03-2026 1011",
        ] {
            assert_eq!(parse_brightspace_time(unread), None);
        }
        let name =
            parse_brightspace_name("11-90 - Ann - Lee - Mar 1, 2026 905 PM - a - b.py").unwrap();
        assert_eq!(
            (name.student, name.id, name.uploaded_as),
            ("Ann - Lee", "11", Some("a - b.py"))
        );
    }

    proptest! {
        #![proptest_config(seeded_proptest_config(300))]

        #[test]
        fn a_blackboard_name_gives_back_its_parts(
            title in r"\pL[\pL _]{0,8}",
            user in r"[a-z][a-z0-9_]{0,6}",
            attempt in r"\pL{1,7}",
            time in r"20[0-9]{2}(-[0-9]{2}){5}",
            file in r"\PC{1,12}",
        ) {
            let written = format!("{title}_{user}_{attempt}_{time}_{file}");
            let name = parse_blackboard_name(&written).unwrap();
            prop_assert_eq!(name.id, format!("{title}_{user}"));
            prop_assert_eq!(name.time_sort_key, time.replace('-', "").parse().ok());
            prop_assert_eq!(name.uploaded_as, Some(file.as_str()));
        }

        #[test]
        fn a_brightspace_name_gives_back_its_parts(
            id in r"[0-9]{1,6}",
            student in r"\pL{1,6}( - | )\pL{1,6}",
            time in r"\pL{3,9} [1-9], 20[0-9]{2} [1-9][0-5][0-9]( \pL{2})?",
            file in r"\pL(\PC| - ){0,8}",
        ) {
            let written = format!("{id}-9000 - {student} - {time} - {file}");
            let name = parse_brightspace_name(&written).unwrap();
            prop_assert_eq!((name.id, name.student, name.time), (&*id, &*student, &*time));
            prop_assert_eq!(name.uploaded_as, Some(file.as_str()));
        }

        #[test]
        fn a_later_brightspace_time_gets_a_higher_stamp(
            times in prop::array::uniform2((2025..2027, 0..12_usize, 1..4, 0..24, 0..60)),
        ) {
            let stamps = times.map(|(year, month, day, hour, minute)| {
                let month = &MONTHS.split(' ').nth(month).unwrap()[..3];
                let (hour, half) = ((hour + 11) % 12 + 1, if hour < 12 { "AM" } else { "PM" });
                parse_brightspace_time(&format!("{month} {day}, {year} {hour}{minute:02} {half}"))
            });
            prop_assert_eq!(stamps[0].unwrap().cmp(&stamps[1].unwrap()), times[0].cmp(&times[1]));
        }

        #[test]
        fn no_name_panics(name in r"(1-2| - |_|_2026-03-01-10-11-12|\.txt|Mar 1, |[0-9]{1,7}|\PC){0,10}") {
            for parsed in [parse_blackboard_name(&name), parse_brightspace_name(&name)].into_iter().flatten() {
                prop_assert!(name.ends_with(parsed.uploaded_as.unwrap_or_default()));
            }
        }
    }
}
