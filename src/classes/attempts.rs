//! Blackboard and Brightspace put every attempt in one folder, with its time in each file's name.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use bytesize::ByteSize;

use super::hand_in::{BLACKBOARD, BRIGHTSPACE, Delivered, HandIn, is_number};
use crate::base::files::{name_of, read_text};
use crate::bots::submission::{Submission, System};

const LARGEST_RECEIPT: ByteSize = ByteSize::mib(1);
const MONTHS: [&str; 12] =
    ["Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"];

#[derive(Debug, PartialEq)]
struct EntryName<'a> {
    student: &'a str,
    id: &'a str,
    stamp: u64,
    /// `None` for a receipt or a folder.
    uploaded_as: Option<&'a str>,
}

/// `TITLE_USERNAME_attempt_2026-03-01-10-11-12_bot.py`, or that with `.txt` after the time.
fn blackboard_name<'a>(name: &'a str, title: &str) -> Option<EntryName<'a>> {
    let (who, rest) = name.split_once("_attempt_")?;
    let (time, file) = rest.split_at_checked("2026-03-01-10-11-12".len())?;
    let id =
        who.strip_prefix(title).filter(|_| !title.is_empty()).or(Some(who.rsplit_once('_')?.1))?;
    let stamp = time.replace('-', "").parse().ok()?;
    Some(EntryName { student: id, id, stamp, uploaded_as: file.strip_prefix('_') })
}

/// `1111-9000 - First Last - Mar 1, 2026 1011 AM - bot.py`, or a folder without the last part.
fn brightspace_name(name: &str) -> Option<EntryName<'_>> {
    let parts: Vec<&str> = name.split(" - ").collect();
    let (id, _) =
        parts[0].split_once('-').filter(|(user, task)| is_number(user) && is_number(task))?;
    let (at, stamp) = (2..parts.len()).find_map(|at| Some((at, brightspace_stamp(parts[at])?)))?;
    let start_of =
        |part: usize| parts[..part].iter().map(|it| it.len() + " - ".len()).sum::<usize>();
    let student = &name[start_of(1)..start_of(at) - " - ".len()];
    Some(EntryName { student, id, stamp, uploaded_as: name.get(start_of(at + 1)..) })
}

fn brightspace_stamp(time: &str) -> Option<u64> {
    let words: Vec<&str> =
        time.split([' ', ',', '\u{202f}']).filter(|word| !word.is_empty()).collect();
    let [month, day, year, clock, half @ ("AM" | "PM")] = words[..] else { return None };
    let month = MONTHS.iter().position(|name| month.starts_with(name))? as u64;
    let [day, year, clock] =
        [day, year, clock].map(|number| number.parse::<u16>().ok().map(u64::from));
    let clock = clock? % 1200 + if half == "PM" { 1200 } else { 0 };
    Some(((year? * 100 + month) * 100 + day?) * 10_000 + clock)
}

pub fn blackboard(paths: &[PathBuf]) -> Vec<HandIn> {
    let names: Vec<String> = paths.iter().map(|path| name_of(path)).collect();
    let is_receipt =
        |name: &str| blackboard_name(name, "").is_some_and(|it| it.uploaded_as.is_none());
    let receipts = paths.iter().zip(&names).filter(|(_, name)| is_receipt(name));
    let authors =
        Vec::from_iter(receipts.filter_map(|(path, name)| Some((name, author_in(path)?))));
    // A title and a username may both have underscores, and a receipt tells them apart.
    let title = authors.iter().find_map(|(receipt, (_, id))| {
        receipt.split_once("_attempt_")?.0.strip_suffix(id.as_str())
    });
    let real_names: BTreeMap<&str, &str> =
        authors.iter().map(|(_, (name, id))| (id.as_str(), name.as_str())).collect();
    let read = |name| {
        let entry = blackboard_name(name, title.unwrap_or_default())?;
        Some(EntryName { student: real_names.get(entry.id).unwrap_or(&entry.id), ..entry })
    };
    by_attempt(paths, names.iter().map(String::as_str).map(read), &BLACKBOARD)
}

/// From a receipt's line `Name: First Last (username)`.
fn author_in(receipt: &Path) -> Option<(String, String)> {
    let text = read_text(receipt, LARGEST_RECEIPT).ok()?;
    let (name, id) =
        text.lines().next()?.split_once(':')?.1.trim().strip_suffix(')')?.rsplit_once(" (")?;
    Some((name.to_owned(), id.to_owned()))
}

pub fn brightspace(paths: &[PathBuf]) -> Vec<HandIn> {
    let names: Vec<String> = paths.iter().map(|path| name_of(path)).collect();
    let mut hand_ins =
        by_attempt(paths, names.iter().map(|name| brightspace_name(name)), &BRIGHTSPACE);
    if let Some(first) = hand_ins.first_mut() {
        first.paths.extend(paths.iter().filter(|path| name_of(path) == "index.html").cloned());
    }
    hand_ins
}

fn by_attempt<'a>(
    paths: &[PathBuf],
    names: impl Iterator<Item = Option<EntryName<'a>>>,
    system: &System,
) -> Vec<HandIn> {
    let mut attempts = BTreeMap::new();
    for (path, name) in paths.iter().zip(names) {
        let Some(EntryName { student, id, stamp, uploaded_as }) = name else { continue };
        let hand_in = attempts.entry((id, stamp)).or_insert_with(|| HandIn {
            submission: Submission {
                stamp: Some(stamp),
                ..Submission::by(student, id, system.clone())
            },
            paths: Vec::new(),
            work: Delivered::Uploads(Vec::new()),
        });
        hand_in.paths.push(path.clone());
        hand_in.work.add(path, uploaded_as.unwrap_or_default());
    }
    attempts.into_values().collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn brightspaces_times_are_put_in_order() {
        let times = [
            "Dec 31, 2025 1159 PM",
            "Jan 1, 2026 1201 AM",
            "Jan 1, 2026 905 AM",
            "Jan 1, 2026 1200 PM",
            "Jan 1, 2026 100 PM",
            "Jan 10, 2026 100 AM",
            "Apr 2, 2026 100 AM",
        ];
        assert!(times.map(|time| brightspace_stamp(time).unwrap()).is_sorted_by(|a, b| a < b));
        let name = brightspace_name("11-90 - Ann - Lee - Mar 1, 2026 905 PM - a - b.py").unwrap();
        assert_eq!(
            (name.student, name.id, name.uploaded_as),
            ("Ann - Lee", "11", Some("a - b.py"))
        );
    }
}
