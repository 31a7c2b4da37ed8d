//! What a run folder and the cache hold, who can read it, and when it goes.

use std::os::unix::fs::PermissionsExt;

use crate::lab::{Lab, PROJECT, column};
use crate::opened_files::{QUICK, enter, stored_text};
use crate::versions::shell_bot;

#[test]
fn private_files_are_their_owners_alone_and_git_ignores_them() {
    let lab = Lab::new();
    lab.write("mine.sh", shell_bot(&lab, "echo up >&2"));
    enter(&lab, "mine.sh random --anonymize");
    let mode = |name: &str| lab.path(name).metadata().unwrap().permissions().mode() & 0o777;
    assert_eq!(
        ["ladder/snapshots", "ladder/private", "ladder/key.csv"].map(mode),
        [0o700, 0o700, 0o600]
    );
    lab.ok(QUICK);
    for folder in ["results", "ladder/snapshots"] {
        assert_eq!(lab.read(&format!("{folder}/.gitignore")), "*\n");
    }
}

#[test]
fn a_bot_in_the_home_folder_takes_neither_that_folder_nor_its_hidden_files() {
    let lab = Lab::new();
    lab.write("mine.sh", shell_bot(&lab, "cat .netrc weights >&2 || exit 1"));
    for name in [".netrc", "diary", "weights"] {
        lab.write(name, format!("the text of {name}\n"));
    }
    lab.shell(&format!("HOME=$PWD referee league ladder mine.sh random {QUICK}")).exits(0);
    lab.expect_no_forfeit("ladder", 2);
    let stored = String::from_utf8_lossy(&Vec::from_iter(
        lab.snapshot("ladder/snapshots").into_values().flatten(),
    ))
    .into_owned();
    assert!(
        stored.contains("text of weights")
            && !stored.contains("text of .netrc")
            && !stored.contains("text of diary")
    );
}

#[test]
fn a_second_version_stores_only_what_changed_and_a_call_without_one_stores_nothing() {
    let lab = Lab::new();
    lab.write("bot/mine.sh", shell_bot(&lab, ""));
    (0..20).for_each(|number| lab.write(&format!("bot/data/{number}"), number.to_string()));
    enter(&lab, "bot/mine.sh random");
    let count = || lab.snapshot("ladder/snapshots").len();
    let first = count();
    lab.write("bot/notes", "no part of the bot");
    enter(&lab, "bot/mine.sh");
    assert_eq!(count(), first);
    lab.write("bot/mine.sh", shell_bot(&lab, ": edited"));
    enter(&lab, "bot/mine.sh");
    assert_eq!(count(), first + 3, "the script, the notes and the new listing");
}

#[test]
fn each_checkpoint_is_stored_once_and_a_glob_has_a_limit() {
    let lab = Lab::new();
    lab.write("net.sh", shell_bot(&lab, "cat \"$1\" >&2 || exit 1"));
    (0..12)
        .for_each(|step| lab.write(&format!("nets/{step}.pt"), format!("weights of step {step};")));
    let league = format!("league ladder 'net=net.sh {{}}' random --each 'nets/*.pt' {QUICK}");
    lab.ok(&league);
    assert_eq!(
        lab.snapshot("ladder/snapshots/files").len(),
        12 + 2,
        "the script and one listing besides"
    );
    assert_eq!(stored_text(&lab, "ladder").matches("nets/7.pt\": {").count(), 1);
    (12..1001).for_each(|step| lab.write(&format!("nets/{step}.pt"), ""));
    lab.run(&league).refuses("more than 1000 checkpoints");
}

#[test]
fn anonymous_checkpoints_are_versions_of_one_bot_without_their_labels() {
    let lab = Lab::new();
    lab.write("net.sh", shell_bot(&lab, ""));
    let league = format!(
        "league ladder 'net=net.sh {{}}' random --each 'nets/*' --anonymize --json {QUICK}"
    );
    for step in ["10", "20"] {
        lab.write(&format!("nets/zelda_{step}"), step);
        let said = lab.ok(&league);
        assert!(!(said.stdout + &said.stderr).contains("zelda"));
    }
    let names = lab.names("ladder");
    assert_eq!(names[1..], ["random".to_owned(), format!("{}#2", names[0])]);
    assert_eq!(column(&lab.table("ladder/standings.csv"), "label"), [""; 3]);
    assert!(!lab.read("ladder/report.html").contains("zelda"));
}

#[test]
fn working_copies_go_with_their_run_and_cache_entries_after_30_days() {
    let lab = Lab::new();
    lab.write("class/ann/main.sh", shell_bot(&lab, ": the work of ann"));
    lab.write("cache/referee/old/build", "");
    lab.write("cache/referee/recent/build", "");
    lab.shell(
        "touch -d '31 days ago' cache/referee/old; touch -d '29 days ago' cache/referee/recent",
    )
    .exits(0);
    lab.shell(&format!(
        "XDG_CACHE_HOME=$PWD/cache referee league ladder class random --no-sandbox {QUICK}"
    ))
    .exits(0);
    assert!(!stored_text(&lab, "cache").contains("the work of ann"));
    assert!(!lab.path("cache/referee/old").exists() && lab.path("cache/referee/recent").exists());
}

#[test]
fn nothing_expires_while_another_run_uses_the_cache() {
    let lab = Lab::with_fixtures();
    lab.write("mine.sh", shell_bot(&lab, ""));
    let mut command =
        lab.command("league one mine.sh './misfit gate 3' --size 4 --rounds 3 --move-time 10min");
    let first = crate::lab::Running(Some(
        command.env("XDG_CACHE_HOME", lab.path("cache")).spawn().unwrap(),
    ));
    crate::lab::wait_until("the league has begun", || lab.path("one/games.csv").exists());
    lab.write("cache/referee/old/build", "");
    let second = format!("XDG_CACHE_HOME=$PWD/cache referee league other mine.sh random {QUICK}");
    lab.shell(&format!("touch -d '31 days ago' cache/referee/old; {second}")).exits(0);
    assert!(lab.path("cache/referee/old").exists());
    drop(first);
}

#[test]
#[ignore = "needs Python"]
fn a_file_system_that_cannot_sync_stops_no_run() {
    let lab = Lab::new();
    let wrapper = format!("python3 {PROJECT}/tests/fixtures/without_seccomp.py --refuse-syncs");
    lab.shell(&format!("! {wrapper} sync .")).exits(0);
    lab.shell(&format!("{wrapper} referee {QUICK} --record-moves --anonymize --out run")).exits(0);
    lab.expect_no_forfeit("run", 2);
}
