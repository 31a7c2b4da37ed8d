//! Notebooks, `--definitions-only` and `--handout`.

use serde_json::json;

use super::{PATIENT, RULES, expect_first_moves, lab_with};
use crate::downloads::zip_of;
use crate::lab::column;

const PLACE: &str = "def place(board, stone):\n    return legal(board, stone, 3 - stone)[0]\n";

fn notebook(cells: &[&str]) -> String {
    let cell = |code: &&str| json!({"cell_type": "code", "source": Vec::from_iter(code.split_inclusive('\n')), "outputs": []});
    let words = json!({"cell_type": "markdown", "source": "My *bot*"});
    json!({"cells": Vec::from_iter([words].into_iter().chain(cells.iter().map(cell))), "nbformat": 4}).to_string()
}

#[test]
#[ignore = "needs Python"]
fn a_notebook_and_its_export_play_without_ipythons_lines() {
    let lab = lab_with(&[]);
    let set_up = "!pip install it's \\\n  more\n%matplotlib inline\nif True:\n    files = !ls\nONE = (7\n% 2)\nTEXT = '''\n!kept'''\nassert ONE == 1 and 'kept' in TEXT\n";
    let timed = format!("%%time\n{PLACE}display(place)");
    lab.write("my work.ipynb", notebook(&[set_up, "%%bash\nexit 1", RULES, &timed]));
    lab.write("export.py", ["get_ipython().system('ls')\n", set_up, RULES, PLACE].concat());
    expect_first_moves(&lab, "'my work.ipynb:place'", 4);
    expect_first_moves(&lab, "export.py:place", 4);

    lab.write("broken.ipynb", notebook(&[RULES, "x = 1\ny = 1 / 0", PLACE]));
    lab.write("cut.ipynb", "{\"cells\": [");
    lab.run("broken.ipynb:place random").refuses("broken.ipynb, code cell 2\", line 2");
    lab.run("cut.ipynb:place random").refuses("cut.ipynb is not a notebook");
    lab.run("'my work.ipynb' random --move-time 20s").refuses("work.ipynb':place greedy");
}

#[test]
#[ignore = "needs Python"]
fn definitions_only_leaves_out_the_game() {
    let game = "name = input()\nprint(name)\nif True:\n    exit()\nwhile True: pass\n";
    let lab = lab_with(&[("game.py", &format!("{PLACE}{game}"))]);
    lab.write("uses.py", "from game import place\n");
    lab.run("game.py:place random").refuses("or give --definitions-only");
    expect_first_moves(&lab, "game.py:place --definitions-only", 4);
    expect_first_moves(&lab, "uses.py:place --definitions-only", 4);
}

#[test]
#[ignore = "needs Python and bubblewrap"]
fn each_loose_notebook_in_a_class_is_a_students() {
    let lab = lab_with(&[("class/main.py", PLACE)]);
    let work = notebook(&[RULES, PLACE]);
    ["ann", "bo"].iter().for_each(|name| lab.write(&format!("class/{name}.ipynb"), &work));
    let files = ["class/cy.ipynb", "class/di/hw.ipynb"].map(|name| (name, work.as_bytes()));
    lab.write("more.zip", zip_of(&files));
    lab.ok(&format!("grade class more.zip --function place --goal random,0,10 --size 4 {PATIENT}"));
    assert_eq!(column(&lab.table("marks/marks.csv"), "student"), ["ann", "bo", "cy", "di", "main"]);
    assert_eq!(column(&lab.table("marks/marks.csv"), "points"), ["10"; 5]);
}

#[test]
#[ignore = "needs Python and bubblewrap"]
fn a_grading_of_notebooks_remembers_the_handout_and_definitions_only() {
    let lab = lab_with(&[]);
    let sample = "def place(board, stone): return 0, 0\ndef play(ai): input()";
    lab.write("course.ipynb", notebook(&[RULES, sample]));
    let ann = notebook(&["!pip install course", PLACE, "play(place)"]);
    let bo = "from course import *\nclass Bo:\n    def place(self, board, stone):\n        return legal(board, stone, 3 - stone)[-1]\n";
    let cy = notebook(&["# def place(board, stone) is still to do"]);
    let files = [("ann_1_11_hw.ipynb", &*ann), ("bo_2_12_hw.py", bo), ("cy_3_13_hw.ipynb", &cy)];
    lab.write("class.zip", zip_of(&files.map(|(name, text)| (name, text.as_bytes()))));
    let options = format!("--goal random,0,10 --size 4 {PATIENT}");
    lab.ok(&format!(
        "grade class.zip --function place --handout course.ipynb --definitions-only {options}"
    ));
    let points = || column(&lab.table("marks/marks.csv"), "points");
    assert_eq!(points(), ["10", "10", ""]);

    std::fs::remove_file(lab.path("course.ipynb")).unwrap();
    lab.write(
        "late.zip",
        zip_of(&[("cy_3_14_hw.ipynb", ann.replace("[0]", "[0:][0]").as_bytes())]),
    );
    lab.ok("grade class.zip late.zip");
    assert_eq!(points(), ["10"; 3]);
    assert!(lab.endings("marks").iter().all(|ending| ending == "finished"));
}

#[test]
#[ignore = "needs Python"]
fn a_class_that_is_imported_from_the_handout_is_not_the_students_player() {
    let sample = "class Ai:\n    def place(self, board, stone):\n        return legal(board, stone, 3 - stone)[0]\n";
    let lab = lab_with(&[("course.py", sample)]);
    lab.write("work/own.py", sample);
    lab.write("work/replaced.py", format!("{sample}from course import Ai\n"));
    expect_first_moves(&lab, "work/own.py:Ai.place --handout course.py", 4);
    for name in ["Ai.place", "Ai", "place"] {
        lab.run(&format!("work/replaced.py:{name} random --handout course.py"))
            .refuses(&format!("the file has no function `{name}`"));
    }
}

#[test]
#[ignore = "needs Python"]
fn an_error_on_import_suggests_only_the_options_that_were_not_given() {
    let lab = lab_with(&[("game.py", &format!("{PLACE}play(place)\n")), ("course.py", "")]);
    let plain = lab.run("game.py:place random");
    plain.refuses("needs --handout FILE").refuses("needs --definitions-only");
    let with_handout =
        lab.run("game.py:place random --handout course.py").refuses("needs --definitions-only");
    assert!(!with_handout.stderr.contains("--handout"));
}
