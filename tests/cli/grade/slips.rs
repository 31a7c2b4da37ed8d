//! Neither a teacher's slip nor an unusual hand-in becomes a student's mark, or costs a decision.

use super::decisions::answer;
use super::{OTHER_BOT, QUICK, row_of};
use crate::downloads::{BOT, BROKEN, zip_of};
use crate::lab::{Lab, column, expect_in};

fn grade(work: &str) -> String {
    format!("grade {work} --goal random,0,7 {QUICK}")
}

fn with_a_decided_mark() -> Lab {
    let lab = Lab::new();
    lab.write("hw1/ann_101_1_bot.sh", BOT);
    lab.write("hw1/bo_102_2_bot.sh", BOT);
    lab.write("hw2/ann_101_3_bot.sh", OTHER_BOT);
    lab.write("hw2/bo_102_4_bot.sh", OTHER_BOT);
    lab.ok(&grade("hw1"));
    lab.write("marks/decisions.csv", "student,points\nann,3\n");
    lab.ok(&grade("hw1"));
    lab
}

#[test]
#[cfg_attr(windows, ignore = "needs Unix")]
fn decisions_outlast_a_refused_call_and_a_new_title() {
    let lab = with_a_decided_mark();
    for title in ["Othello", "Second"] {
        lab.run(&format!("grade hw2 --assignment {title} --rounds 2")).refuses("already played");
        lab.ok("grade hw1");
        assert_eq!(lab.lines("marks/canvas.csv")[2], "ann,101,,3");
    }
    lab.ok(&grade("hw1 --assignment Draft")).notes("Renamed");
    lab.ok("grade hw1 --assignment 'Othello (4711)' --partial");
    assert_eq!(
        lab.lines("marks/canvas.csv")[..3],
        ["Student,ID,Section,Othello (4711)", "Points Possible,,,7", "ann,101,,3"]
    );
    lab.ok("grade hw2 --assignment Second").notes("decisions are now in");
    assert_eq!(lab.lines("marks/canvas.csv")[2], "ann,101,,7");

    lab.write("marks/decisions.csv", "student,points\nann,3\n");
    lab.ok("grade hw2 --goal greedy,0,50 --assignment 'Second, part B'")
        .notes("decisions are now in");
    assert_eq!(lab.lines("marks/canvas.csv")[2], "ann,101,,50");
}

#[test]
#[cfg_attr(windows, ignore = "needs Unix")]
fn a_download_of_other_work_is_not_taken_for_the_same_assignment() {
    let lab = with_a_decided_mark();
    lab.write("hw1/cy_103_6_bot.sh", BOT);
    lab.write("hw2/cy_103_7_bot.sh", OTHER_BOT);
    lab.ok("grade hw1");
    lab.run("grade hw2").refuses("add --assignment Othello");
    lab.write("hw1/bo_102_5_bot-1.sh", OTHER_BOT);
    lab.ok("grade hw1");
}

#[test]
#[cfg_attr(windows, ignore = "needs Unix")]
fn a_mark_that_the_teacher_gave_is_missed_like_any_other() {
    let lab = with_a_decided_mark();
    lab.write("late/cy_103_9_bot.sh", "no_such_program_here\n");
    lab.ok("grade hw1 late");
    answer(&lab, &[("cy", "points", "9")]);
    lab.ok("grade hw1 late").notes("gives a student 9 points, but the goals give at most 7");
    lab.run("grade hw1").refuses("has marks for cy");
}

#[test]
#[cfg_attr(windows, ignore = "needs Unix")]
fn what_the_teacher_wrote_in_a_gradings_files_is_kept() {
    let lab = with_a_decided_mark();
    lab.write("marks/feedback/bo.html", "Well done");
    lab.write("marks/canvas.csv", "my own");
    lab.ok("report marks");
    assert_eq!(
        [lab.read("marks/earlier/2/bo.html"), lab.read("marks/earlier/2/canvas.csv")],
        ["Well done", "my own"]
    );
    lab.ok("report marks");
    assert!(!lab.path("marks/earlier/3").exists());

    let command = grade("hw1 --anonymize --out hidden");
    lab.ok(&command);
    let with_sections = Vec::from_iter(
        lab.lines("hidden/key.csv").iter().map(|row| format!("{row},section\n").replace(',', "; ")),
    );
    lab.write("hidden/key.csv", with_sections.concat());
    lab.write("hw1/cy_103_7_bot.sh", BOT);
    lab.ok(&command);
    assert_eq!(column(&lab.table("hidden/key.csv"), " section"), [" section", " section", ""]);
}

#[test]
#[cfg_attr(windows, ignore = "needs Unix")]
fn an_answer_is_followed_or_asked_about() {
    let lab = Lab::new();
    lab.write("first/ann_101_1_bot.sh", BOT);
    lab.write("late/ann_LATE_101_2_bot.sh", BROKEN);
    let graded_with = |title: &str, text: &str| {
        lab.write("marks/decisions.csv", format!("student,{title}\nann,{text}\n"));
        lab.ok(&grade("first late"));
        row_of(&lab, "ann")
    };
    lab.ok(&grade("first late"));
    assert_eq!(row_of(&lab, "ann")["points"], "");
    let on_time = graded_with("upload", "first");
    assert_eq!((&*on_time["points"], &*on_time["late"]), ("7", "no"));
    expect_in(&graded_with("upload", "banana")["status"], "Set `upload` to `first`");
    expect_in(
        &graded_with("upload,program", "first,other.sh")["status"],
        "incomplete: `other.sh` was chosen to play, but is not the submission's program",
    );
}

#[test]
#[ignore = "needs python3"]
fn a_slip_in_a_function_or_a_form_is_asked_about() {
    let lab = Lab::new();
    lab.write("class/ann.py", "class A:\n    def place(self, legal_moves: list[str], nth):\n        return legal_moves[nth]\nclass B(A):\n    pass\n");
    lab.write("class/bo.py", "def place(board, player):\n    return (1, 1)\n");
    let command = grade("class --function place");
    lab.ok(&command).prints("2 need a decision");
    answer(&lab, &[("ann", "program", "A"), ("bo", "form", "lists 0,1,2 row,column")]);
    lab.ok(&command).prints("TypeError: list indices").prints("lost every game by an illegal move");
    answer(&lab, &[("ann", "program", "A.place nth=0"), ("bo", "points", "0")]);
    lab.ok(&command);
    assert_eq!(column(&lab.table("marks/marks.csv"), "status"), ["ok", "decided by the teacher"]);
}

#[test]
#[cfg_attr(windows, ignore = "needs Unix")]
fn work_that_is_packed_unusually_plays_or_is_asked_about() {
    let lab = Lab::new();
    let reads_layers =
        [b"for i in 1 2; do cat layer-$i.txt >/dev/null || exit; done\n", BOT].concat();
    let imports_a_helper = "no_such_program_here '\"move\"' || exit\n. ./baseline.sh\n";
    let files: [(&str, &[u8]); 11] = [
        ("class/ann_101_1_bot.sh", &reads_layers),
        ("class/ann_101_2_layer-1.txt", b"1"),
        ("class/ann_101_3_layer-2.txt", b"2"),
        ("class/bo_102_4_plot.sh", b"echo plotting\n"),
        ("class/bo_102_5_hw.zip", &zip_of(&[("player.sh", BOT)])),
        ("class/cy_103_6_hw.zip", &zip_of(&[("build/player.sh", BOT), ("notes.txt", b"")])),
        ("class/di_104_7_bot.rb", b"puts JSON.parse(gets)['legal_moves']"),
        ("class/ed_105_8_bot.sh", imports_a_helper.as_bytes()),
        ("class/ed_105_9_baseline.sh", BOT),
        ("mail/flo.rar", b""),
        ("mail/list.xlsx", b""),
    ];
    files.iter().for_each(|(name, contents)| lab.write(name, contents));
    (0..12).for_each(|number| lab.write(&format!("class/note{number}.txt"), ""));
    lab.ok(&grade("class mail")).notes("Skipped mail/list.xlsx");
    assert_eq!(lab.lines("marks/canvas.csv")[2..], ["ann,101,,7", "cy,103,,7"]);
    assert_eq!(column(&lab.table("marks/decisions.csv"), "student"), ["bo", "di", "ed", "flo"]);
}

#[test]
#[cfg_attr(windows, ignore = "needs Unix")]
fn nobody_is_merged_into_another_student() {
    let lab = Lab::new();
    let entry = |number: u8, name: &str| {
        format!(
            "submission_{number}:\n  :submitters:\n  - :name: {name}\n    :sid: N/A\n    :email: {name}@example.org\n"
        )
    };
    lab.write("export/submission_metadata.yml", entry(1, "Ann") + &entry(2, "Bo"));
    lab.write("export/submission_1/bot.sh", BOT);
    lab.write("export/submission_2/bot.sh", BROKEN);
    lab.ok(&grade("export"));
    assert_eq!(column(&lab.table("marks/marks.csv"), "points"), ["7", ""]);

    lab.write("class/bot.sh", BOT);
    for name in ["cy", "di"] {
        lab.write(&format!("class/{name}.zip"), zip_of(&[("player.sh", BOT)]));
    }
    lab.ok(&grade("class --out zips")).prints("Marked 3 students");
    let cup = lab.ok("class --knockout --seeding zips --no-sandbox --rounds 1 --move-time 20s");
    assert!(!cup.prints("beating").stderr.contains("seeded last"));
}
