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

    std::fs::remove_dir_all(lab.path("class")).unwrap();
    lab.write("late/cy/player.sh", OTHER_BOT);
    grade("late");
    lab.write("late.zip", zip_of(&[("cy/src/main.sh", OTHER_BOT.as_bytes())]));
    grade("late.zip");
    lab.ok("resume marks --rounds 4");
    let marks = lab.table("marks/marks.csv");
    assert_eq!(
        (column(&marks, "student"), column(&marks, "games")),
        (vec!["ann".into(), "bo".into(), "cy".into()], vec!["8".into(); 3])
    );
    assert_eq!(lab.games("marks").len(), 16);
    lab.ok("replay marks 1 --rerun");
    lab.run(&format!("grade late {QUICK}")).refuses("already played round 4");
    lab.run("grade late --no-sandbox").refuses("all students must meet the same");
}

#[test]
#[cfg_attr(windows, ignore = "needs Unix")]
fn late_work_leaves_each_student_one_mark_under_the_goals_as_they_were() {
    let lab = Lab::new();
    lab.write("first.zip", zip_of(&[("ann_101_1_bot.sh", BROKEN), ("bo_102_2_bot.sh", BOT)]));
    lab.write("late/ann_LATE_101_3_bot.sh", BOT);
    lab.write("report/bo_102_4_report.pdf", "");
    let gradebook = ["Student,ID,Section,HW", "Points Possible,,,7", "ann,101,,7", "bo,102,,7"];
    lab.ok(&format!("grade first.zip late --goal random,0,7 --assignment HW {QUICK}"))
        .notes("ann is in several downloads");
    assert_eq!(lab.lines("marks/canvas.csv"), gradebook);
    lab.ok(&format!("grade report {QUICK}")).notes("bo: the earlier work is marked");
    assert_eq!(lab.lines("marks/canvas.csv"), gradebook);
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
    Outcome::of(grade.env("PATH", "")).exits(0).prints("lacks the language of 1");
    expect_in(&row_of(&lab, "bo")["status"], "incomplete: it needs javac");
    assert_eq!(lab.lines("marks/canvas.csv")[2..], ["ann,101,,7"]);
}
