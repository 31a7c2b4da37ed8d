//! Notebooks, `--definitions-only` and `--handout`.

use std::collections::BTreeSet;

use serde_json::json;

use super::{PATIENT, RULES, expect_first_moves, lab_with};
use crate::downloads::zip_of;
use crate::lab::{Lab, PROJECT, column};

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
    lab.write("work/own.py", sample.replace("[0]", "[:1][0]"));
    lab.write("work/replaced.py", format!("{sample}from course import Ai\n"));
    expect_first_moves(&lab, "work/own.py:Ai.place --handout course.py", 4);
    for name in ["Ai.place", "Ai", "place"] {
        lab.run(&format!("work/replaced.py:{name} random --handout course.py"))
            .refuses(&format!("the file has no function `{name}`"));
    }
}

#[test]
#[ignore = "needs Python"]
fn an_unchanged_copy_of_the_handout_is_never_marked_as_a_students_work() {
    let helper = "import operator\ndef pick(moves): return operator.getitem(moves, 0)\n";
    let sample =
        "class Sample:\n    def place(self, legal_moves: list[str]): return pick(legal_moves)\n";
    let own = "class Mine:\n    def place(self, legal_moves: list[str]): return legal_moves[-1]\n";
    let handout = format!("{helper}{sample}");
    let lab = Lab::new();
    lab.write("course.py", &handout);
    lab.write("class/beside/copy.py", handout.replace('\n', "\r\n"));
    lab.write("class/beside/mine.py", own);
    lab.write("class/helper_edited.py", handout.replace(", 0)", ", -1)"));
    lab.write("class/only_copied.py", &handout);
    lab.write("class/only_in_a_cell.ipynb", notebook(&["!pip install course", &handout]));
    lab.write("class/only_pasted.py", format!("# My homework\n\n{sample}"));
    lab.write("class/pasted_above.py", format!("{handout}{own}"));
    lab.write("class/patched.py", format!("{handout}{own}Sample.place = Mine.place\ndel Mine\n"));
    lab.write("last.py", own);
    let options = "--size 4 --rounds 2 --seed 1 --no-sandbox --move-time 1min --startup-time 1min"
        .to_string();
    lab.ok(&format!(
        "grade class --function place --handout course.py --definitions-only --goal greedy,0,10 {options}"
    ))
    .prints("apart from unchanged code from the handout");
    assert_eq!(
        column(&lab.table("marks/marks.csv"), "points"),
        ["10", "10", "", "", "", "10", "10"]
    );
    lab.ok(&format!("grade last.py --function place --goal greedy,0,10 {options} --out last"));
    let moves = |run| BTreeSet::from_iter(column(&lab.games(run), "moves"));
    assert_eq!(moves("marks"), moves("last"));
}

#[test]
#[ignore = "needs Python"]
fn a_seeded_notebook_runs_the_python_lines_of_its_code_cells_and_nothing_else() {
    let lab = Lab::new();
    let script = format!("{PROJECT}/tests/fixtures/random_notebooks.py");
    lab.shell(&format!("PYTHONPATH={PROJECT}/bots/drivers python3 -B {script}")).exits(0);
}

#[test]
#[ignore = "needs Python and NumPy"]
fn a_function_that_crashes_on_an_array_shows_that_error_too() {
    let lab = Lab::new();
    let code =
        "import numpy\ndef place(board):\n    board.astype(float)\n    raise ValueError('the bug')";
    lab.write("net.py", code);
    lab.run("net.py:place random").refuses("ValueError: the bug");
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
