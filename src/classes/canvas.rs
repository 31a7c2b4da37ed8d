//! Reads downloads from Canvas, which puts every file in one folder, named
//! `NAME_[LATE_]USER_FILE_bot.py`, where `USER` and `FILE` are numeric ids.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use bytesize::ByteSize;

use super::found_submission::{CANVAS, FoundSubmission, SubmittedFiles, UploadedFile, is_number};
use crate::base::files::{file_name_of, read_text};
use crate::bots::file_kinds::{is_archive, is_document, is_zip};
use crate::bots::language::{Language, is_c_header_file, is_program_file};
use crate::bots::submission::Submission;

const MAX_SOURCE_FILE_SIZE: ByteSize = ByteSize::mib(1);
const UUID_LENGTH: usize = 36;

/// The details that Canvas puts in the name of a downloaded file.
#[derive(Debug, PartialEq)]
struct CanvasFileNameParts {
    student: String,
    id: String,
    is_late: bool,
    /// Canvas's id for the file, which is higher for a later upload. `None` for a typed answer or a
    /// link.
    file_id: Option<u64>,
    uploaded_as: String,
}

impl CanvasFileNameParts {
    /// Returns every way to parse a Canvas file name. There can be several, because a group's name
    /// may end in a number and an uploaded file's name may begin with one.
    fn possible_parses(name: &str) -> Vec<CanvasFileNameParts> {
        let parts: Vec<&str> = name.split('_').collect();
        let is_late = |part: &str| part.eq_ignore_ascii_case("late");
        let is_anonymous =
            |at: usize| parts[at - 1] == "anon" && parts[..at - 1].iter().all(|p| is_late(p));
        let is_typed = |at: usize| matches!(parts[at + 1..], ["text.html" | "link.html"]);
        let is_serial = |part: &str| is_number(part) && !part.starts_with('0');
        let is_id = |&at: &usize| {
            (is_serial(parts[at]) || is_anonymous(at))
                && (is_typed(at) || (is_serial(parts[at + 1]) && at + 2 < parts.len()))
                && !is_date(&parts[at..])
                && !is_date(&parts[at - 1..])
        };
        let places = (1..parts.len() - 1).skip_while(|at| !is_id(at)).take_while(is_id);
        places
            .map(|at| {
                let before = &parts[..at];
                let (student, id) = match before {
                    _ if is_anonymous(at) => {
                        (format!("anon_{}", parts[at]), format!("anon_{}", parts[at]))
                    }
                    [name @ .., last] if is_late(last) => (name.join("_"), parts[at].to_owned()),
                    name => (name.join("_"), parts[at].to_owned()),
                };
                let file_id = parts[at + 1].parse().ok();
                CanvasFileNameParts {
                    student: if student.is_empty() { id.clone() } else { student },
                    id,
                    is_late: before.iter().any(|part| is_late(part)),
                    file_id,
                    uploaded_as: parts[at + 1 + usize::from(file_id.is_some())..].join("_"),
                }
            })
            .collect()
    }

    /// Returns the likeliest way to parse a Canvas file name. Canvas numbers all files in one
    /// sequence, so a file id close to `usual_file_id` is preferred. Failing that, a number that is
    /// short or looks like a year is taken to be part of a group's name.
    fn parse(name: &str, usual_file_id: Option<u64>) -> Option<CanvasFileNameParts> {
        let mut readings = CanvasFileNameParts::possible_parses(name).into_iter();
        let distance = |it: &CanvasFileNameParts| {
            Some((it.file_id? as f64 / usual_file_id? as f64).ln().abs())
        };
        let first = readings.next()?;
        Some(readings.fold(first, |best, next| {
            let is_next_better = match distance(&next).zip(distance(&best)) {
                Some((next, best)) if (next - best).abs() > 1.0 => next < best,
                _ => best.id.len() <= 3 || is_year(&best.id),
            };
            if is_next_better && !best.is_late { next } else { best }
        }))
    }
}

fn is_year(part: &str) -> bool {
    part.len() == 4 && part.starts_with("20")
}

/// Returns whether the parts of a file name begin with a date, as in `2024_11_15.py`.
fn is_date(parts: &[&str]) -> bool {
    let is_up_to = |most: u8, part: &str| {
        part.split(|c: char| !c.is_ascii_digit())
            .next()
            .is_some_and(|digits| digits.parse().is_ok_and(|number: u8| number <= most))
    };
    matches!(parts, [year, month, day, ..]
        if is_year(year) && is_up_to(12, month) && is_up_to(31, day))
}

/// Returns each student's submission if `paths` look like a download from Canvas, and otherwise
/// nothing. If `is_download` is set, one student's files are enough.
pub fn find_submissions(paths: &[PathBuf], is_download: bool) -> Vec<FoundSubmission> {
    let mut by_id: BTreeMap<String, Vec<(&PathBuf, CanvasFileNameParts)>> = BTreeMap::new();
    let plain = paths.iter().filter_map(|path| {
        match &CanvasFileNameParts::possible_parses(&file_name_of(path))[..] {
            [only] => only.file_id,
            _ => None,
        }
    });
    let usual_file_id = plain.max();
    for path in paths.iter().filter(|path| path.is_file()) {
        if let Some(name) = CanvasFileNameParts::parse(&file_name_of(path), usual_file_id) {
            by_id.entry(name.id.clone()).or_default().push((path, name));
        }
    }
    // An ordinary file name such as `net_64_1000_a.py` can fit Canvas's pattern by chance. So the
    // folder counts as a Canvas download only if each student id always appears with the same
    // student name and, usually, if there are several students.
    let names = || by_id.values().flatten().map(|(_, name)| &name.student);
    let has_one_name = |files: &Vec<(_, CanvasFileNameParts)>| {
        files.iter().all(|(_, name)| name.student == files[0].1.student)
    };
    // If the caller expects a download from a course website (`is_download`), files such as a
    // teacher's notes are not counted as evidence that the folder is not from Canvas.
    let could_be_work =
        |path: &&PathBuf| !is_download || path.is_dir() || is_program_file(path) || is_zip(path);
    let is_canvas_name = |path: &&PathBuf| {
        path.is_file() && !CanvasFileNameParts::possible_parses(&file_name_of(path)).is_empty()
    };
    let others = paths.iter().filter(|path| could_be_work(path) && !is_canvas_name(path)).count();
    let is_canvas = names().count() >= others
        && by_id.values().all(has_one_name)
        && (is_download || names().collect::<BTreeSet<_>>().len() > 1);
    if is_canvas { by_id.into_values().map(submission_from_files).collect() } else { Vec::new() }
}

/// Builds one student's submission from that student's files in a Canvas download. The files get
/// their original names back, and only the newest upload of each name is used.
fn submission_from_files(mut files: Vec<(&PathBuf, CanvasFileNameParts)>) -> FoundSubmission {
    files.sort_by_key(|(_, name)| std::cmp::Reverse(name.file_id));
    let mut submission = Submission::from_student(&files[0].1.student, &files[0].1.id, CANVAS);
    submission.is_late = files[0].1.is_late;
    submission.stamp = files[0].1.file_id;
    let sources = files.iter().filter(|(path, _)| Language::from_extension(path).is_some());
    let code: String =
        sources.filter_map(|(path, _)| read_text(path, MAX_SOURCE_FILE_SIZE).ok()).collect();
    let mut uploads: Vec<UploadedFile> = Vec::new();
    for (path, CanvasFileNameParts { uploaded_as, .. }) in
        files.iter().filter(|(_, name)| name.file_id.is_some())
    {
        // If the code mentions `weights-1.txt`, the `-1` is the student's own and not Canvas's, so
        // the name is kept.
        let is_named_in_code =
            Language::from_extension(path).is_none() && code.contains(uploaded_as);
        let name =
            if is_named_in_code { uploaded_as.clone() } else { strip_reupload_suffix(uploaded_as) };
        // A number such as the `-1` in `layer-1.txt` may have been added by Canvas, or the code may
        // build that name, as in `layer-{i}.txt`. So a data file is kept under both names, with and
        // without the number.
        let is_data = Language::from_extension(path).is_none()
            && !is_program_file(path)
            && !is_archive(path)
            && !is_document(path)
            && !is_c_header_file(path);
        let is_kept_twice =
            is_data && name != *uploaded_as && Path::new(uploaded_as).file_name().is_some();
        if is_kept_twice && uploads.iter().all(|newer| newer.name != Path::new(uploaded_as)) {
            uploads.push(UploadedFile { file: path.to_path_buf(), name: uploaded_as.into() });
        }
        if uploads.iter().any(|newer| newer.name == Path::new(&name)) {
            submission.notes.extend((!is_kept_twice).then(|| {
                format!("{uploaded_as} is not used, because there is a later upload of {name}")
            }));
        } else if Path::new(&name).file_name().is_some() {
            uploads.push(UploadedFile { file: path.to_path_buf(), name: name.into() });
        }
    }
    uploads.sort_by(|one, other| one.name.cmp(&other.name));
    let paths = files.into_iter().map(|(path, _)| path.clone()).collect();
    FoundSubmission { submission, paths, files: SubmittedFiles::Uploads(uploads) }
}

/// Returns a file's name without the `-1` or the UUID that Canvas adds when a student uploads the
/// same name again.
fn strip_reupload_suffix(name: &str) -> String {
    let (mut stem, extension) = name.split_at(name.rfind('.').unwrap_or(name.len()));
    let is_uuid = |text: &str| {
        text.split('-').map(str::len).eq([0, 8, 4, 4, 4, 12])
            && text.chars().all(|c| c == '-' || c.is_ascii_hexdigit())
    };
    let uuid_start = stem.len().saturating_sub(UUID_LENGTH + 1);
    if uuid_start > 0 && stem.get(uuid_start..).is_some_and(is_uuid) {
        stem = &stem[..uuid_start];
    }
    while let Some((before, number)) = stem.rsplit_once('-')
        && !before.is_empty()
        && is_number(number)
        && number.len() <= 2
    {
        stem = before;
    }
    format!("{stem}{extension}")
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::base::testing::seeded_proptest_config;

    #[test]
    fn every_form_of_name_is_read() {
        let read = |name| {
            let name = CanvasFileNameParts::parse(name, None)?;
            Some(format!("{} {} {} {}", name.student, name.id, name.is_late, name.uploaded_as))
        };
        for (name, parts) in [
            ("leeann_1234_56789_my_bot.py", "leeann 1234 false my_bot.py"),
            ("de_la_cruz_LATE_12_34_2_bot-1.py", "de_la_cruz 12 true 2_bot-1.py"),
            ("leeann_1234_56789_12110423_bot.py", "leeann 1234 false 12110423_bot.py"),
            ("team_2026_1234_56789_bot.py", "team_2026 1234 false bot.py"),
            ("team_101_1234_56789_bot.py", "team_101 1234 false bot.py"),
            ("team_7_1234_56789_bot.py", "team_7 1234 false bot.py"),
            ("LATE_anon_x9Kq2_56789_bot.py", "anon_x9Kq2 anon_x9Kq2 true bot.py"),
            ("李雷_1234_text.html", "李雷 1234 false text.html"),
        ] {
            assert_eq!(read(name).as_deref(), Some(parts));
        }
        for name in
            ["bot.py", "a_1_b.py", "a_1_2", "1_2_b.py", "alpha_2024_01_15.py", "a_2024_11_15_b.py"]
        {
            assert_eq!(read(name), None);
        }
        let id_among = |name, usual| CanvasFileNameParts::parse(name, Some(usual)).unwrap().id;
        assert_eq!(id_among("team_7001_1234_56789_bot.py", 56_000), "1234");
        assert_eq!(id_among("lee_123_56789_2_bot.py", 56_000), "123");
    }

    #[test]
    fn only_what_canvas_adds_is_taken_off() {
        let uuid = "bot-0f8fad5b-d9cb-469f-a165-70867728950e.py";
        assert_eq!(["bot-1.py", "bot-2-1.py", uuid].map(strip_reupload_suffix), ["bot.py"; 3]);
        let own = ["alpha-beta.py", "othello-2025.c", "-1.py", "Makefile"];
        assert_eq!(own.map(strip_reupload_suffix), own);
    }

    proptest! {
        #![proptest_config(seeded_proptest_config(500))]

        #[test]
        fn an_upload_is_the_end_of_its_name(name in r"((LATE|anon|[0-9]{1,3}|é|text\.html|-|\.)_?){0,7}") {
            if let Some(parsed) = CanvasFileNameParts::parse(&name, None) {
                prop_assert!(name.ends_with(&parsed.uploaded_as) && !parsed.student.is_empty());
                prop_assert!(strip_reupload_suffix(&parsed.uploaded_as).len() <= parsed.uploaded_as.len());
            }
        }
    }
}
