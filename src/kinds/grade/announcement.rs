//! Tells the teacher what was made of the work, before any of it plays.

use std::collections::BTreeMap;

use anyhow::Result;

use super::cases::Case;
use super::decisions::DECISIONS;
use crate::base::text::counted;
use crate::report::terminal::console;
use crate::report::wording::listed;
use crate::store::Settings;

/// `orphans` counts the decisions about work that is no longer named.
pub fn announce(
    cases: &[Case],
    passed_over: &[String],
    orphans: usize,
    settings: &Settings,
) -> Result<()> {
    let remark = if settings.conditions.sandbox { ", sandboxed" } else { "" };
    console::say(format!("Grading {}{remark}", counted(cases.len(), "submission")))?;
    if settings.anonymize && !passed_over.is_empty() {
        console::note(format!(
            "Passed over {} with no student and no program",
            counted(passed_over.len(), "file")
        ));
    } else if !settings.anonymize {
        passed_over.iter().for_each(|label| {
            console::note(format!("Passed over {label}: it fits no student, and is no program"))
        });
        let mut by_note: BTreeMap<&str, Vec<&str>> = BTreeMap::new();
        for Case { entry, .. } in cases {
            entry
                .notes
                .iter()
                .for_each(|note| by_note.entry(note).or_default().push(&entry.student.name));
        }
        let mut notes = Vec::from_iter(by_note);
        notes.sort_by_key(|(_, names)| names[0]);
        notes.iter().for_each(|(note, names)| console::note(format!("{}: {note}", listed(names))));
    }
    let kept = format!("It is kept in the `lapsed` column of {DECISIONS}.");
    for case in cases.iter().filter(|case| case.has_lapsed_decision) {
        let name = &case.entry.student.name;
        console::warn(format!("{name}: the work has changed, so your decision has lapsed. {kept}"));
    }
    if orphans > 0 {
        console::warn(format!(
            "what you decided about {} has lapsed, since this call does not name that work. {kept}",
            counted(orphans, "submission")
        ));
    }
    Ok(())
}
