//! Decides which of a student's work counts, when a grading is given more.

use std::collections::HashSet;

use super::settings::{StudentWork, Work};
use crate::report::terminal::console;

/// Students who are not among the `new` keep their entries, so late work can come by itself.
pub fn merged(mut entries: Vec<StudentWork>, new: Vec<StudentWork>) -> Vec<StudentWork> {
    let new = new.into_iter().map(|entry| with_id_of_namesake(entry, &entries));
    let new: Vec<StudentWork> = last_for_each_id(new.collect());
    let successor = |entry: StudentWork| {
        let identity = entry.student.identity();
        match entries.iter().find(|earlier| earlier.student.identity() == identity) {
            Some(earlier) => successor_of(earlier, entry),
            None => entry,
        }
    };
    let new: Vec<StudentWork> = new.into_iter().map(successor).collect();
    let replaced: HashSet<String> = new.iter().map(|entry| entry.student.identity()).collect();
    entries.retain(|entry| !replaced.contains(&entry.student.identity()));
    entries.extend(new);
    entries.sort_by_cached_key(|it| (it.student.name.to_lowercase(), it.student.clone(), it.bot()));
    entries
}

fn has_id(entry: &StudentWork) -> bool {
    !(entry.student.id.is_empty() && entry.student.email.is_empty())
}

/// Work that came by mail has only a name, and its mark must still reach the gradebook.
fn with_id_of_namesake(entry: StudentWork, earlier: &[StudentWork]) -> StudentWork {
    let name = entry.student.name.to_lowercase();
    let namesakes = earlier.iter().filter(|other| other.student.name.to_lowercase() == name);
    match Vec::from_iter(namesakes)[..] {
        [known] if has_id(known) && !has_id(&entry) => {
            StudentWork { student: known.student.clone(), system: known.system.clone(), ..entry }
        }
        _ => entry,
    }
}

/// Namesakes may be two people, but a gradebook takes one mark for each id.
fn last_for_each_id(mut entries: Vec<StudentWork>) -> Vec<StudentWork> {
    let mut seen = HashSet::new();
    entries.reverse();
    entries.retain(|entry| {
        let counts = !has_id(entry) || seen.insert(entry.student.identity());
        if !counts {
            let name = &entry.student.name;
            console::note(format!("{name} is in several downloads, and the last one counts."));
        }
        counts
    });
    entries
}

fn successor_of(earlier: &StudentWork, mut new: StudentWork) -> StudentWork {
    let name = &earlier.student.name;
    let Some(delivery) = new.history.pop() else { return new };
    if earlier.has_replaced(&delivery) {
        console::note(format!("{name}: the later work from another download still counts."));
        return earlier.clone();
    }
    if let (Work::Plays(_), Work::Fails(reason)) = (&earlier.work, &new.work) {
        if delivery.version.is_none() {
            return despite_upload(earlier.clone(), reason);
        }
        console::warn(format!("{name}: the new work does not start, and replaces work that did."));
    }
    new.history.extend(earlier.history.iter().filter(|&other| *other != delivery).cloned());
    new.history.push(delivery);
    new
}

/// An upload with no program in it, such as a late report, leaves the student's bot as it was.
fn despite_upload(mut earlier: StudentWork, reason: &str) -> StudentWork {
    let note = format!("the earlier work is marked, since the later upload cannot play: {reason}");
    console::note(format!("{}: {note}", earlier.student.name));
    if !earlier.notes.contains(&note) {
        earlier.notes.push(note);
    }
    earlier
}
