//! Creates the files that a timed job needs, such as a notebook or a class's submissions, at a
//! given size.

use std::fs;
use std::process::Command;

use anyhow::{Result, ensure};

use crate::harness::Harness;
use crate::{copies, grade};

/// A function that creates an input of a given size, and returns its path.
type InputMaker = fn(&Harness, u64) -> Result<String>;

/// The placeholders that a job may contain, each with the function that creates what it stands for.
const PLACEHOLDERS: [(&str, InputMaker); 9] = [
    ("{out}", |harness, _| Ok(harness.new_folder())),
    ("{run}", |harness, rounds| {
        Ok(harness.play(&["random", "greedy"], rounds, &["--seed", "1"])?.0)
    }),
    ("{function}", |harness, _| Ok(write_bot(harness, "f.py", TUNABLE_FUNCTION)? + ":f")),
    ("{batched}", |harness, _| Ok(write_bot(harness, "f.py", BATCHED_FUNCTION)? + ":f")),
    ("{notebook}", |harness, cells| Ok(write_bot(harness, "f.ipynb", &notebook(cells, 0))? + ":f")),
    ("{notebooks}", class_of_notebooks),
    ("{marks}", marks_folder),
    ("{project}", |harness, files| Ok(copies::project(harness, files)? + "/mine.py")),
    ("{revision}", committed_project),
];

const TUNABLE_FUNCTION: &str = "def f(legal_moves: list[str], shift):
    return legal_moves[shift % len(legal_moves)]
";
const BATCHED_FUNCTION: &str = "def f(boards, legal_moves: list[list[str]]):
    return [moves[0] for moves in legal_moves]
";

/// Replaces `{n}` in `job` with `size`, and each other placeholder with the path of a new input of
/// that size. `quote` formats a path for the job's text.
pub fn fill_placeholders(
    harness: &Harness,
    job: &str,
    size: u64,
    quote: fn(&str) -> String,
) -> Result<String> {
    let mut line = job.replace("{n}", &size.to_string());
    for (placeholder, make) in PLACEHOLDERS.iter().filter(|(name, _)| job.contains(name)) {
        line = line.replace(placeholder, &quote(&make(harness, size)?));
    }
    Ok(line)
}

/// Writes a file in a new folder, and returns the file's path.
fn write_bot(harness: &Harness, name: &str, text: &str) -> Result<String> {
    let folder = harness.new_folder();
    fs::create_dir(&folder)?;
    fs::write(format!("{folder}/{name}"), text)?;
    Ok(format!("{folder}/{name}"))
}

/// Returns the text of a notebook that defines the bot `f`. It has `cells` other cells, each with a
/// picture of 50 kB. Notebooks with different values of `author` have different code.
fn notebook(cells: u64, author: u64) -> String {
    let cell = |source: String| {
        let picture = "A".repeat(50_000);
        format!(
            r#"{{"cell_type": "code", "metadata": {{}}, "source": [{source:?}],
                "outputs": [{{"data": {{"image/png": "{picture}"}}}}]}}"#
        )
    };
    let helpers = (0..cells).map(|it| format!("def helper_{it}(x):\n    return x + {author}\n"));
    let bot = "def f(legal_moves: list[str]):\n    return legal_moves[0]\n".to_owned();
    let cells = Vec::from_iter(helpers.chain([bot]).map(cell)).join(",");
    format!(r#"{{"nbformat": 4, "metadata": {{}}, "cells": [{cells}]}}"#)
}

/// Creates a folder of notebooks that are named as in a Canvas download.
fn class_of_notebooks(harness: &Harness, students: u64) -> Result<String> {
    let folder = harness.new_folder();
    fs::create_dir(&folder)?;
    for id in 1..=students {
        fs::write(format!("{folder}/student{id}_{id}_{}_hw.ipynb", 5000 + id), notebook(10, id))?;
    }
    Ok(folder)
}

/// Grades a class of Python programs, and returns the folder of marks.
fn marks_folder(harness: &Harness, students: u64) -> Result<String> {
    let (class, marks) = (grade::class(harness, students)?, harness.new_folder());
    harness.time(&["grade", &class, "--goal", "random,0,1", "--rounds", "1", "--out", &marks])?;
    Ok(marks)
}

/// Commits a project with `files` data files to git, and returns its bot as a revision.
fn committed_project(harness: &Harness, files: u64) -> Result<String> {
    let folder = copies::project(harness, files)?;
    let commit = "git init -q && git add -A && \
        git -c user.name=bench -c user.email=bench@example.org commit -qm one";
    let status = Command::new("sh").args(["-c", commit]).current_dir(&folder).status()?;
    ensure!(status.success(), "git cannot commit {folder}");
    Ok(format!("{folder}/mine.py@HEAD"))
}
