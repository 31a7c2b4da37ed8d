//! Grading again: changed work, late work, and a machine that has been mended.

use super::{OTHER_BOT, QUICK, row_of};
use crate::downloads::{BOT, BROKEN, zip_of};
use crate::lab::{Lab, Outcome, column, expect_in};

#[test]
#[cfg_attr(windows, ignore = "needs Unix")]
fn grading_again_plays_only_what_is_new_and_keeps_what_it_replaces() {
    let lab = Lab::new();
    lab.write("class/ann.sh", BOT);
    lab.write("class/ann.pdf", "");
    lab.write("class/bo.sh", BROKEN);
    let grade = |more: &str| lab.ok(&format!("grade {more} --goal greedy,0.5,10 {QUICK}"));
    grade("class").notes("Finding the worst moves");
    let first = [
        lab.read("marks/games.csv"),
        lab.read("marks/marks.csv"),
        lab.read("marks/feedback/ann.html"),
    ];
    assert!(!grade("class").stderr.contains("Finding the worst moves"));
    assert_eq!(lab.read("marks/games.csv"), first[0]);
    assert!(!lab.path("marks/earlier").exists());

    lab.write("class/ann.sh", OTHER_BOT);
    lab.write("class/bo.sh", BOT);
    grade("class");
    assert_eq!(column(&lab.table("marks/marks.csv"), "bot"), ["ann#2", "ann"]);
    assert!(lab.read("marks/games.csv").starts_with(&first[0]) && lab.games("marks").len() == 12);
    assert_eq!(
        [lab.read("marks/earlier/1/marks.csv"), lab.read("marks/earlier/1/ann.html")],
        first[1..]
    );
    assert!(!lab.read("marks/feedback/bo.html").contains("\"ann"));

    lab.write("late/cy/player.sh", OTHER_BOT);
    grade("class late");
    lab.write("late.zip", zip_of(&[("cy/src/main.sh", OTHER_BOT.as_bytes())]));
    grade("class late.zip");
    lab.ok("resume marks --rounds 4");
    let marks = lab.table("marks/marks.csv");
    assert_eq!(
        (column(&marks, "student"), column(&marks, "games")),
        (vec!["ann".into(), "bo".into(), "cy".into()], vec!["8".into(); 3])
    );
    assert_eq!(lab.games("marks").len(), 16);
    lab.ok("replay marks 1 --rerun");
    lab.run(&format!("grade class late {QUICK}")).refuses("already played round 4");
    lab.ok("grade class late");
    lab.run("grade class late --size 6").refuses("All students must play under the same");
}

#[test]
#[cfg_attr(windows, ignore = "needs Unix")]
fn a_zip_that_stays_shut_is_named() {
    let lab = Lab::new();
    lab.write("class/ann/hw.zip", zip_of(&[("bot.sh", BOT)]));
    lab.write("class/ann/plot.sh", BROKEN);
    lab.write("class/bo.sh", BOT);
    lab.ok(&format!("grade class {QUICK}"));
    expect_in(&lab.table("marks/marks.csv")[0]["notes"], "hw.zip is not opened");
    expect_in(&row_of(&lab, "ann")["status"], "incomplete: the program exited");
}

#[test]
#[cfg_attr(windows, ignore = "needs Unix")]
fn one_students_folder_is_named_after_the_student_and_not_the_file() {
    let lab = Lab::new();
    lab.write("ann.zip", zip_of(&[("my_player.sh", BOT), ("report.pdf", b"")]));
    lab.write("late/bo.sh", BOT);
    lab.ok(&format!("grade ann.zip late {QUICK}"));
    assert_eq!(column(&lab.table("marks/marks.csv"), "student"), ["ann", "bo"]);
}

#[test]
#[cfg_attr(windows, ignore = "needs Unix")]
fn a_language_that_the_machine_lacks_gives_no_mark() {
    let lab = Lab::new();
    lab.write("class/ann_101_1_bot.sh", BOT);
    lab.copy_bot("starter.java", "class/bo_102_2_Bot.java");
    let mut grade = lab.command(&format!("grade class --goal random,0,7 {QUICK}"));
    Outcome::of(grade.env("PATH", "")).exits(0).prints("1 student: the bot needs javac");
    expect_in(&row_of(&lab, "bo")["status"], "incomplete: the bot needs javac");
    assert_eq!(lab.lines("marks/canvas.csv")[2..], ["ann,101,,7"]);
}

#[test]
#[cfg_attr(windows, ignore = "needs Unix")]
fn the_newest_upload_counts_in_whatever_order_the_downloads_are_named() {
    let lab = Lab::new();
    lab.write("first.zip", zip_of(&[("ann_101_1_bot.sh", BROKEN), ("bo_102_2_bot.sh", BOT)]));
    lab.write("late/ann_LATE_101_3_bot.sh", BOT);
    lab.write("referee.toml", "max-forfeits = 1");
    lab.ok(&format!("grade first.zip --goal random,0,7 --assignment HW {QUICK}"));
    for work in ["first.zip late", "late first.zip"] {
        lab.ok(&format!("grade {work}"));
        assert_eq!(
            lab.lines("marks/canvas.csv"),
            ["Student,ID,Section,HW", "Points Possible,,,7", "ann,101,,7", "bo,102,,7"]
        );
    }
    lab.run("grade late")
        .refuses("has marks for bo")
        .notes("name the earlier download too")
        .notes("--assignment with a new name");
}

#[test]
#[cfg_attr(windows, ignore = "needs Unix")]
fn another_assignment_inherits_no_mark_title_or_decision() {
    let lab = Lab::new();
    lab.write("one.zip", zip_of(&[("ann_101_1_bot.sh", BOT), ("bo_102_2_bot.sh", BOT)]));
    lab.write("two.zip", zip_of(&[("ann_101_3_bot.sh", BOT)]));
    lab.ok(&format!("grade one.zip --goal random,0,7 --assignment HW1 {QUICK}"));
    lab.write("marks/decisions.csv", "student,points\nann,1\n");
    lab.ok("grade one.zip");
    lab.run("grade two.zip").refuses("none of these downloads has been graded");
    lab.ok("grade two.zip --assignment HW2");
    assert_eq!(
        lab.lines("marks/canvas.csv"),
        ["Student,ID,Section,HW2", "Points Possible,,,7", "ann,101,,7"]
    );
    assert_eq!(lab.table("marks/earlier/decisions-1.csv")[0]["points"], "1");
}

#[test]
#[cfg_attr(windows, ignore = "needs Unix")]
fn an_interrupted_call_writes_no_marks() {
    let lab = Lab::new();
    let waiting = lab.path("waiting");
    lab.write(
        "class/ann.sh",
        super::bot_that(&format!(
            "case $line in *'\"game\":5,'*) touch {}; read -r _ ;; esac",
            waiting.display()
        )),
    );
    lab.write("class/bo.sh", BOT);
    let running = lab.start(&format!("grade class {QUICK}"));
    crate::lab::wait_until("a bot waits", || waiting.exists());
    running.stop_with(crate::lab::Signal::INT).exits(130);
    assert!(!lab.path("marks/marks.csv").exists());
}
