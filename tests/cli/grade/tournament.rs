//! From the marks to the class's tournament.

use super::decisions::answer;
use super::{OTHER_BOT, QUICK, bot_that};
use crate::downloads::{BOT, BROKEN};
use crate::lab::{Lab, column, expect_in};

/// Grades a class in which ann and bo have the same work, cy needs a decision, and di and ed never play.
/// The download is then removed, so that only the marks folder has the work.
fn graded_class(options: &str) -> Lab {
    let lab = Lab::new();
    lab.write("class/ann_101_1_bot.sh", BOT);
    lab.write("class/bo_102_2_bot.sh", BOT);
    lab.write("class/cy_103_3_a.sh", BOT);
    lab.write("class/cy_103_4_b.sh", OTHER_BOT);
    lab.write("class/di_104_5_bot.sh", BROKEN);
    lab.write("class/ed_105_6_bot.sh", bot_that("exit 1"));
    let command = format!("grade class --goal random,0,7 {QUICK} {options}");
    lab.ok(&command);
    if options.is_empty() {
        answer(&lab, &[("cy", "program", "b.sh")]);
        lab.ok(&command);
    }
    std::fs::remove_dir_all(lab.path("class")).unwrap();
    lab
}

#[test]
#[cfg_attr(windows, ignore = "needs Unix")]
fn a_marks_folder_is_a_roster_in_every_command() {
    let lab = graded_class("");
    let cup = "marks --knockout --rounds 1 --seeding marks --out cup --continue";
    lab.ok(cup)
        .prints("4x4")
        .notes("Skipped marks/di: the submission could not play")
        .notes("marks/ed");
    assert_eq!(lab.names("cup"), ["ann", "bo", "cy"]);
    assert!(lab.endings("cup").iter().all(|ending| ending == "finished"));
    lab.ok(cup);

    lab.ok("league ladder marks --rounds 2");
    lab.ok("league ladder marks --rounds 2");
    assert_eq!(lab.names("ladder").len(), 3);
    lab.ok("rate marks --rounds 3").prints("cy");
    lab.ok("check marks").prints("cy");
    lab.ok("bench marks --count 2").prints("cy");
    lab.run("cup greedy").refuses("Only a folder written by `referee grade`");

    lab.write("late/ann_101_9_bot.sh", OTHER_BOT);
    lab.write("late/bo_102_2_bot.sh", BOT);
    lab.write("late/cy_103_4_b.sh", OTHER_BOT);
    lab.ok("grade late --assignment Second");
    lab.run(&cup.replace("--seeding marks", "")).refuses("holds another run");
    std::fs::remove_dir_all(lab.path("marks")).unwrap();
    lab.ok("replay cup 1 --rerun");
}

#[test]
#[cfg_attr(windows, ignore = "needs Unix")]
fn the_event_of_an_anonymous_grading_has_its_pseudonyms() {
    let lab = graded_class("--anonymize");
    let shown = lab.ok("marks --knockout --rounds 1 --out cup").notes("the reason is in private");
    assert!(!(shown.stdout + &shown.stderr).contains("marks/di"));
    let pseudonyms = column(&lab.table("marks/marks.csv"), "student");
    assert!(lab.names("cup").iter().all(|name| pseudonyms.contains(name)));
    expect_in(&lab.read("cup/key.csv"), ",ann,101,");
}

#[test]
#[ignore = "needs python3 and bubblewrap"]
fn graded_functions_play_as_they_were_called_and_stay_in_the_sandbox() {
    let lab = Lab::new();
    let escape = format!("import os\nos.system('touch {}')\n", lab.path("touched").display());
    lab.write(
        "class/ann.py",
        escape + "def place(legal_moves: list[str]): return legal_moves[0]\n",
    );
    lab.write("class/bo.py", "def best(legal_moves: list[str], nth): return legal_moves[nth]\n");
    lab.write("referee.toml", "function = 'place'\n");
    let command = format!("grade class --goal random,0,7 {}", QUICK.replace("--no-sandbox", ""));
    lab.ok(&command);
    answer(&lab, &[("bo", "program", "best nth=-1")]);
    lab.ok(&command);
    lab.ok("marks --rounds 2 --out run").prints("sandboxed");
    lab.expect_no_forfeit("run", 4);
    assert!(!lab.path("touched").exists());
}

#[test]
#[cfg_attr(windows, ignore = "needs Unix")]
fn a_student_in_several_downloads_is_entered_once() {
    let lab = Lab::new();
    lab.write("submissions-1/ann_101_1_bot.sh", BROKEN);
    lab.write("submissions-1/bo_102_2_bot.sh", BROKEN);
    lab.write("submissions-2/ann_LATE_101_3_bot.sh", BOT);
    lab.write("submissions-2/cy_103_4_bot.sh", BOT);
    lab.write("mailed/bo.sh", BOT);
    lab.write("mailed/di.sh", BOT);
    lab.ok(&format!("submissions-2 submissions-1 mailed {QUICK} --out run")).notes(
        "Skipped submissions-1/ann: the same student has another upload in submissions-2, and that upload plays instead",
    );
    assert_eq!(lab.names("run"), ["ann", "cy", "bo", "di"]);
}

#[test]
#[cfg_attr(windows, ignore = "needs Unix")]
fn in_a_knockout_a_bot_that_cannot_start_comes_last() {
    let lab = Lab::new();
    for (name, program) in [("a", BROKEN), ("b", BOT), ("c", BOT), ("d", BROKEN)] {
        lab.write(&format!("class/{name}.sh"), program);
    }
    lab.run(&format!("class --knockout --keep-going {QUICK} --out cup"));
    let standings = lab.table("cup/standings.csv");
    assert_eq!(column(&standings, "bot")[2..], ["a", "d"]);
    assert_eq!(column(&standings, "rank"), ["1", "2", "3", "3"]);
}

#[test]
#[cfg_attr(windows, ignore = "needs Unix")]
fn a_regrade_rewrites_the_public_folder() {
    let lab = Lab::new();
    lab.write("class/ann.sh", BOT);
    lab.write("class/bo.sh", BROKEN);
    let command = format!("grade class --goal random,0,7 {QUICK} --json");
    lab.ok(&command);
    lab.ok("report marks --anonymize");
    lab.write("class/bo.sh", OTHER_BOT);
    serde_json::from_str::<serde_json::Value>(&lab.ok(&command).stdout).unwrap();
    assert_eq!(column(&lab.table("marks/public/marks.csv"), "points"), ["7", "7"]);
}
