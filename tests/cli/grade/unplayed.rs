//! Work that never played gets no mark until the teacher has decided.

use super::decisions::answer;
use super::{QUICK, bot_that, row_of};
use crate::downloads::{BOT, BROKEN};
use crate::lab::{Lab, column, expect_in};

fn points(lab: &Lab) -> Vec<String> {
    column(&lab.table("marks/marks.csv"), "points")
}

#[test]
#[cfg_attr(windows, ignore = "needs Unix")]
fn only_the_teacher_gives_zero_and_it_holds_while_the_same_work_fails() {
    let lab = Lab::new();
    let library = lab.path("library").display().to_string();
    let needs_library = format!("[ -e {library} ] || {{ echo 'no library' >&2; exit 1; }}");
    lab.write("class/ann_101_1_bot.sh", [needs_library.as_bytes(), b"\n", BOT].concat());
    lab.write("class/bo_102_2_bot.sh", bot_that(&needs_library));
    lab.write("class/cy_103_3_bot.sh", BROKEN);
    lab.write("class/di_104_4_bot.sh", [BROKEN, b"# by di\n"].concat());
    lab.write("class/ed_105_5_bot.sh", bot_that("echo '{\"move\":\"z9\"}'; continue"));
    lab.write("class/flo_106_6_bot.sh", BOT);
    let command = format!("grade class --goal random,0,7 {QUICK}");
    lab.ok(&command)
        .prints(
            "  2 students: the program exited with status 3: no \"move\" today\n    \
             cy, di\n    If the work needs",
        )
        .prints("4 did not play. Work that did not play is not marked automatically")
        .prints("which leaves 4 incomplete marks");
    assert_eq!(points(&lab), ["", "", "", "", "0", "7"]);
    assert_eq!(lab.lines("marks/canvas.csv")[2..], ["ed,105,,0", "flo,106,,7"]);
    expect_in(
        &row_of(&lab, "bo")["status"],
        "incomplete: the program exited with status 1: no library",
    );

    let games = lab.read("marks/games.csv");
    lab.ok(&format!("{command} --zero-unplayed"));
    assert_eq!(points(&lab), ["0", "0", "0", "0", "0", "7"]);
    assert_eq!(lab.read("marks/games.csv"), games);
    assert!(lab.table("marks/decisions.csv").is_empty());

    lab.write("library", "");
    lab.write("class/cy_103_3_bot.sh", "exit 4\n");
    lab.ok(&command);
    assert_eq!(points(&lab), ["7", "7", "", "0", "0", "7"]);
    assert!(lab.read("marks/games.csv").starts_with(&games));
}

#[test]
#[cfg_attr(windows, ignore = "needs Unix")]
fn one_answer_serves_everybody_with_the_question_and_feedback_keeps_the_error() {
    let lab = Lab::new();
    for name in ["ann", "bo", "cy"] {
        lab.write(&format!("class/{name}.sh"), "echo \"no luck in $0\" >&2; exit 1\n");
    }
    lab.write("class/di.sh", BROKEN);
    let command = format!("grade class --goal random,0,7 {QUICK}");
    lab.ok(&command);
    expect_in(&lab.read("marks/feedback/bo.html"), "no luck in bo.sh");
    answer(&lab, &[("(everybody with this question)", "points", "2"), ("cy", "points", "5")]);
    lab.write("class/ed.sh", lab.read("class/ann.sh"));
    for _ in 0..2 {
        lab.ok(&command);
        assert_eq!(points(&lab), ["2", "2", "5", "", ""]);
    }
    let page = lab.read("marks/feedback/bo.html");
    ["your teacher gave this mark", "no luck in bo.sh"].iter().for_each(|it| expect_in(&page, it));
}

#[test]
#[cfg_attr(windows, ignore = "needs Unix")]
fn the_marks_that_an_earlier_release_stored_stay() {
    let lab = Lab::new();
    lab.write("class/ann.sh", BOT);
    lab.write("class/bo.sh", BROKEN);
    lab.write("class/cy.sh", bot_that("exit 1"));
    lab.write("class/di.sh", bot_that("no_such_program_here; exit"));
    let command = format!("grade class --goal random,0,7 {QUICK}");
    lab.ok(&command);
    let mut run: serde_json::Value = serde_json::from_str(&lab.read("marks/run.json")).unwrap();
    let entries = run["kind"]["grade"]["entries"].as_array_mut().unwrap();
    entries[1]["work"] = serde_json::json!({ "fails": "it exited" });
    entries
        .iter_mut()
        .for_each(|it| _ = it.as_object_mut().unwrap().remove("gets_zero_if_unplayed"));
    lab.write("marks/run.json", run.to_string());
    lab.write(
        "marks/marks.csv",
        "student,status\nann,ok\nbo,it exited\ncy,ok\ndi,incomplete: why\n",
    );
    for command in ["report marks", "report marks", &command, &command] {
        lab.ok(command);
        assert_eq!(points(&lab), ["7", "0", "0", ""]);
    }
}

#[test]
#[cfg_attr(windows, ignore = "needs Unix")]
fn an_autograder_always_gives_feedback() {
    let lab = Lab::new();
    lab.write("lacking/mine.sh", "no_such_program_here\n");
    lab.write("doubtful/a.sh", BOT);
    lab.write("doubtful/b.sh", super::OTHER_BOT);
    for (work, feedback) in
        [("lacking", "no_such_program_here"), ("doubtful", "either a.sh or b.sh")]
    {
        lab.ok(&format!("grade {work} --gradescope results.json --goal random,0,7 {QUICK}"));
        let results: serde_json::Value = serde_json::from_str(&lab.read("results.json")).unwrap();
        assert_eq!(results["score"], 0.0);
        expect_in(results["output"].as_str().unwrap(), feedback);
    }
}

#[test]
#[ignore = "needs python3"]
fn functions_that_raise_are_grouped_and_a_notebook_beside_a_helper_gets_no_zero() {
    let lab = Lab::new();
    lab.write("class/ann.py", "def place(board, stone):\n    return can_place_x_y(board)\n");
    lab.write("class/bo.py", "def place(b, player):\n    return can_place_x_y(b, 1)\n");
    lab.write("class/dee/hw.ipynb", "{}");
    lab.write("class/gus/hw.ipynb", "{}");
    lab.write("class/gus/othello.py", "def show(board):\n    print(board)\n");
    lab.ok(&format!("grade class --function place --goal random,0,7 {QUICK}"))
        .prints("2 students: NameError: name 'can_place_x_y' is not defined\n    ann, bo\n");
    assert_eq!(points(&lab), ["", "", "", ""]);
    expect_in(&lab.read("marks/feedback/gus.html"), "hw.ipynb");
    let page = lab.read("marks/feedback/bo.html");
    ["bo.py", "your function uses"].iter().for_each(|it| expect_in(&page, it));
    assert!(!page.contains("submission.py") && !page.contains("referee check"));
}
