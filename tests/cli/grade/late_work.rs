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
fn mailed_work_finds_its_student_and_the_first_download_does_not_undo_it() {
    let lab = Lab::new();
    let download = |ann: &[u8]| zip_of(&[("ann_101_1_bot.sh", ann), ("bo_102_2_bot.sh", BOT)]);
    let anns_row_after = |work: &str| {
        lab.ok(&format!("grade {work} --goal random,0,7 {QUICK}"));
        assert_eq!(lab.table("marks/marks.csv").len(), 2);
        lab.lines("marks/canvas.csv")[2].clone()
    };
    lab.write("first.zip", download(BROKEN));
    assert_eq!(anns_row_after("first.zip"), "ann,101,,0");
    lab.write("mailed/Ann.sh", BOT);
    assert_eq!(anns_row_after("mailed"), "ann,101,,7");
    assert_eq!(anns_row_after("first.zip"), "ann,101,,7");
    // Within one download, going back is the student's own choice.
    for (work, row) in [(BOT, "ann,101,,7"), (BROKEN, "ann,101,,0")] {
        lab.write("first.zip", download(work));
        assert_eq!(anns_row_after("first.zip"), row);
    }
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
