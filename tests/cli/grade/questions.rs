//! A student is asked about once, and a download is read in any language.

use super::decisions::answer;
use super::{OTHER_BOT, QUICK, row_of};
use crate::downloads::{BOT, BROKEN};
use crate::lab::{Lab, column, expect_in};

fn grade(work: &str) -> String {
    format!("grade {work} --goal random,0,7 {QUICK}")
}

#[test]
#[ignore = "needs python3"]
fn one_question_lists_each_file_with_each_function_and_is_not_tried_again() {
    let lab = Lab::new();
    let imports = lab.path("imports").display().to_string();
    for file in ["one", "two"] {
        let class = |name, nth| {
            format!(
                "class {name}:\n    def place(self, legal_moves: list[str]): return legal_moves[{nth}]\n"
            )
        };
        let count_import = format!("open({imports:?}, 'a').write('{file}')\n");
        lab.write(
            &format!("class/ann/{file}.py"),
            count_import + &class("Starter", 0) + &class("Mine", -1),
        );
    }
    lab.write("class/bo.py", "def place(legal_moves: list[str]): return legal_moves[0]\n");
    let command = grade("class --function place");
    let answers = "to `one.py:Starter.place` or `one.py:Mine.place` or `two.py:Starter.place` or `two.py:Mine.place`";
    lab.ok(&command).prints(answers);
    let tried = lab.read("imports");
    lab.ok(&command).prints(answers);
    assert_eq!(lab.read("imports"), tried);

    answer(&lab, &[("ann", "program", "one.py")]);
    lab.ok(&command).prints("to `one.py:Starter.place` or `one.py:Mine.place`, or");
    answer(&lab, &[("ann", "program", "one.py:Mine.place")]);
    lab.ok(&command);
    assert_eq!(row_of(&lab, "ann")["status"], "ok");
}

#[test]
#[ignore = "needs python3"]
fn a_function_under_another_name_is_offered_and_gets_no_zero() {
    let lab = Lab::new();
    let best = "def best(legal_moves: list[str]): return legal_moves[0]\n";
    let code = format!("def show(board): print(board)\n{best}");
    // The comment is in Shift JIS, which Python's `import` passes over.
    lab.write("class/ann.py", [b"# \x8ap\n", code.as_bytes()].concat());
    lab.write("class/bo.py", format!("{best}input()\n"));
    let command = grade("class --function place");
    lab.ok(&command).prints("Set `program` to `best`, or fill in `points`");
    expect_in(&lab.read("marks/decisions.csv"), "the bot never played: line 2 of bo.py");
    answer(&lab, &[("ann", "program", "bets")]);
    lab.ok(&format!("{command} --zero-unplayed")).prints("Set `program` to `best`, or");
    assert_eq!(column(&lab.table("marks/marks.csv"), "points"), ["", "0"]);
    answer(&lab, &[("ann", "program", "best")]);
    lab.ok(&command);
    assert_eq!(column(&lab.table("marks/marks.csv"), "points"), ["7", "0"]);
}

#[test]
#[cfg_attr(windows, ignore = "needs Unix")]
fn a_question_joins_the_upload_and_the_file_and_takes_the_downloads_names() {
    let lab = Lab::new();
    lab.write("class/ann_101_1_a.sh", BOT);
    lab.write("class/ann_101_2_b-1.sh", OTHER_BOT);
    lab.write("class/bo_102_3_bot.sh", BOT);
    lab.write("mailed/ann.sh", [BOT, b"# mailed\n"].concat());
    lab.ok(&grade("class mailed")).prints(
        "Set `upload` to `mailed/ann.sh`, or `upload` to `class` and `program` to `a.sh`, or \
         `upload` to `class` and `program` to `b.sh`, or fill in `points`",
    );
    answer(&lab, &[("ann", "upload", "class"), ("ann", "program", "ann_101_2_b-1.sh")]);
    lab.ok(&grade("class mailed"));
    expect_in(&row_of(&lab, "ann")["notes"], "b.sh plays, because the teacher chose");
}

#[test]
#[cfg_attr(windows, ignore = "needs Unix")]
fn downloads_are_recognised_by_their_ids_and_times() {
    let lab = Lab::new();
    let files: [(&str, &[u8]); 17] = [
        ("bright/1111-9000 - Ann Lee - 01 March, 2026 1011 AM - bot.sh", BROKEN),
        ("bright/1111-9000 - Ann Lee - 02 March, 2026 905 PM - bot.sh", BOT),
        ("bright/2222-9000 - Bob Ray - 1 mars 2026 1011 - main.sh", b". ./helper.sh\n"),
        ("bright/2222-9000 - Bob Ray - 1 mars 2026 1011 - helper.sh", BOT),
        ("bright/index.html", b""),
        ("shared/7-90 - Ann Lee - Mar 1, 2026 905 PM - bot.sh", BOT),
        ("shared/7-90 - Bob Ray - Mar 1, 2026 905 PM - bot.sh", BOT),
        ("black/Othello_pb1_尝试_2026-03-01-10-11-12_bot.sh", BOT),
        ("black/Othello_pb1_尝试_2026-03-01-10-11-12.txt", "名称：Ann Lee（pb1）".as_bytes()),
        ("black/Othello_pb2_尝试_2026-03-01-10-11-13_bot.sh", BOT),
        ("black/Othello_pb2_尝试_2026-03-01-10-11-13.txt", b"Name: Bob Ray (pb2)"),
        ("bare/Hw_3_ann_lee_attempt_2026-03-01-10-11-12_bot.sh", BOT),
        ("bare/Hw_3_bob_lee_attempt_2026-03-01-10-11-12_bot.sh", BOT),
        ("submitted/ann/ps1/agent.sh", BOT),
        ("submitted/ann/ps1/timestamp.txt", b"2026-03-01 10:00:00.000000 UTC"),
        ("submitted/bob/ps1/agent.sh", BOT),
        ("submitted/bob/ps1/timestamp.txt", b"2026-03-01 10:00:00.000000 UTC"),
    ];
    files.iter().for_each(|(name, contents)| lab.write(name, contents));
    for (out, work, students) in [
        ("a", "bright", ["Ann Lee", "Bob Ray"]),
        ("b", "black", ["Ann Lee", "Bob Ray"]),
        ("c", "bare", ["ann_lee", "bob_lee"]),
        ("d", "shared", ["Ann Lee", "Bob Ray"]),
        ("e", "submitted/ann/ps1 submitted/bob/ps1", ["ann", "bob"]),
    ] {
        lab.ok(&grade(&format!("{work} --out {out}")));
        let marks = lab.table(&format!("{out}/marks.csv"));
        assert_eq!(column(&marks, "student"), students);
        assert_eq!(column(&marks, "points"), ["7", "7"]);
    }
}

#[test]
#[cfg_attr(windows, ignore = "needs Unix")]
fn attempts_whose_times_cannot_be_read_are_asked_about() {
    let lab = Lab::new();
    lab.write("class/11-90 - Ann - 9 juin 2026 1011 - bot.sh", BOT);
    lab.write("class/11-90 - Ann - 1 juillet 2026 1011 - bot.sh", OTHER_BOT);
    lab.write("class/22-90 - Bo - 9 juin 2026 1011 - bot.sh", BOT);
    lab.ok(&grade("class")).prints("Ann: the referee cannot tell which upload is the newest");
    assert_eq!(column(&lab.table("marks/marks.csv"), "points"), ["", "7"]);
    answer(&lab, &[("Ann", "upload", "1 juillet 2026 1011")]);
    lab.ok(&grade("class"));
    assert_eq!(column(&lab.table("marks/marks.csv"), "bot"), ["Ann", "Bo"]);

    lab.ok(&format!("class random {QUICK} --out run")).notes("attempts cannot be read");
    assert_eq!(lab.names("run"), ["Bo", "random"]);
}

#[test]
#[ignore = "needs python3"]
fn the_file_that_the_assignment_asked_for_is_suggested_and_settles_the_class() {
    let lab = Lab::new();
    let place = |nth| format!("def place(legal_moves: list[str]): return legal_moves[{nth}]\n");
    for (student, other) in [("ann", "old"), ("bo", "try"), ("cy", "two")] {
        let asked = if student == "cy" { "one" } else { "ai" };
        lab.write(&format!("class/{student}/{asked}.py"), place(-1));
        lab.write(&format!("class/{student}/{other}.py"), place(0));
    }
    lab.write("class/cy/three.py", "def place(board, stone): return None\n");
    lab.write("class/cy/four.py", format!("import absent\n{}", place(1)));
    let command = grade("class --function place");
    lab.ok(&command)
        .prints("2 of these students have a working ai.py")
        .prints("Tried without success: `four.py` (the file cannot be imported")
        .prints("`three.py` (");
    for options in ["--program ai.py", ""] {
        lab.ok(&format!("{command} {options}")).prints("Marked 2 of 3 students");
        expect_in(&row_of(&lab, "bo")["notes"], "ai.py plays");
    }
}

#[test]
fn points_with_a_comma_that_could_mark_thousands_are_refused() {
    let lab = Lab::new();
    lab.write("class/ann.sh", BROKEN);
    lab.write("class/bo.sh", BOT);
    lab.ok(&grade("class"));
    answer(&lab, &[("ann", "points", "1,000")]);
    lab.run(&grade("class")).refuses("1,000 in the column `points` is ambiguous");
}
