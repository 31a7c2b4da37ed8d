//! A copy of a bot plays as the original does, whatever its habits, and leaves the project alone.
#![cfg(target_os = "linux")]

mod table;

use std::collections::BTreeSet;

use rayon::prelude::*;

use crate::lab::{Lab, PROJECT, column};
use table::{HABITS, Habit, Language};

/// Each habit's code works out this number, which decides the bot's moves and is sent as its `eval`.
const WEIGHT: &str = "7.0";
const TERMS: &str = "--size 4 --opening-plies 0 --rounds 1 -j 1 --move-time 1min --record-moves";
const PLAYS_THE_FIRST_MOVE: &str = r#"while read -r line; do
    moves=${line#*legal_moves\":[\"}
    echo "{\"move\":\"${moves%%\"*}\"}"
done
"#;

/// Returns the name and the text of a bot that has this habit.
fn source(habit: &Habit) -> (&'static str, String) {
    let code = habit.code;
    match habit.language {
        Language::Python => (
            "main.py",
            format!(
                r#"import glob, json, os, shutil, subprocess, sys
from pathlib import Path
def weight():
    {}
if __name__ == "__main__":
    w = int(weight())
    for line in sys.stdin:
        moves = json.loads(line)["legal_moves"]
        print(json.dumps({{"move": moves[w % len(moves)], "eval": w}}), flush=True)
"#,
                code.replace('\n', "\n    ")
            ),
        ),
        Language::Node => (
            "main.js",
            format!(
                r#"const fs = require("fs");
const w = Number((() => {{ {code} }})());
require("readline").createInterface({{ input: process.stdin }}).on("line", (line) => {{
  const moves = JSON.parse(line).legal_moves;
  console.log(JSON.stringify({{ move: moves[w % moves.length], eval: w }}));
}});
"#
            ),
        ),
        Language::C => (
            "main.c",
            format!(
                r#"#include <dirent.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>
static int number_in(const char *name) {{ int n = 0; FILE *f = fopen(name, "r"); if (f && fscanf(f, "%d", &n)) fclose(f); return n; }}
static int weight(void) {{ {code} }}
int main(void) {{
    int w = weight();
    for (char line[4096]; fgets(line, sizeof line, stdin); fflush(stdout)) {{
        char *moves = strstr(line, "legal_moves") + 14;
        printf("{{\"move\":%.4s,\"eval\":%d}}\n", moves + 5 * (w % ((strchr(moves, ']') - moves + 1) / 5)), w);
    }}
}}
"#
            ),
        ),
        Language::Java => (
            "Main.java",
            format!(
                r#"import java.io.*;
import java.nio.file.*;
public class Main {{
    static String weight() throws Exception {{ {code} }}
    public static void main(String[] arguments) throws Exception {{
        int w = Integer.parseInt(weight().trim());
        var input = new BufferedReader(new InputStreamReader(System.in));
        for (String line; (line = input.readLine()) != null;) {{
            String[] moves = line.split("legal_moves\":\\[")[1].split("]")[0].split(",");
            System.out.println("{{\"move\":" + moves[w % moves.length] + ",\"eval\":" + w + "}}");
        }}
    }}
}}
"#
            ),
        ),
    }
}

/// Lists every path in the project with its contents, date and permissions, and what git says of it.
fn state_of_project(lab: &Lab) -> String {
    let script = "cd class/ann && find . -path ./.git -prune -o -printf '%p %y %m %T@ %s %l\\n' | sort \
        && find . -path ./.git -prune -o -type f -exec cksum {} + | sort";
    lab.shell(script).exits(0).stdout
}

/// Returns the games of a run, after checking that the bot found its weight in each.
fn games_of(lab: &Lab, run: &str, habit: &Habit) -> BTreeSet<(bool, String)> {
    let mut evals = BTreeSet::from_iter(column(&lab.table(&format!("{run}/moves.csv")), "eval"));
    evals.remove("");
    assert_eq!(evals, [WEIGHT.to_owned()].into(), "{run} of a bot that {}", habit.name);
    lab.games(run).iter().map(|game| (game["black"] == "first", game["moves"].clone())).collect()
}

fn check(habit: &Habit, referee: &str) {
    let lab = Lab::new();
    let (file, text) = source(habit);
    lab.write(&format!("class/ann/{file}"), text);
    lab.write("first.sh", PLAYS_THE_FIRST_MOVE);
    let commit = "git init -q && git add -A && git -c user.name=t -c user.email=t@example.org commit -qm one";
    lab.shell(&format!("set -e; cd class/ann; {}; {commit}", habit.setup)).exits(0);
    let play = |arguments: String| {
        let outcome = lab.shell(&format!("{referee} {arguments} {TERMS}"));
        assert_eq!(
            outcome.code,
            Some(0),
            "{arguments}, with a bot that {}: {}",
            habit.name,
            outcome.stderr
        );
    };

    let before = state_of_project(&lab);
    play(format!("league league class/ann/{file} first.sh"));
    play(format!("class/ann/{file}@HEAD first.sh --out revision"));
    let mut copies = vec!["league", "revision"];
    // A sandboxed bot is never observed, so a grading is the same without the listener.
    if referee == "referee" {
        play("grade class --goal first.sh,0,1 --out marks".into());
        copies.push("marks");
    }
    assert_eq!(state_of_project(&lab), before, "a bot that {}", habit.name);
    play(format!("class/ann/{file} first.sh --out plain"));
    let plain = games_of(&lab, "plain", habit);
    assert_eq!(plain.len(), 2);
    for run in copies {
        assert_eq!(games_of(&lab, run, habit), plain, "{run} of a bot that {}", habit.name);
    }
}

#[test]
#[ignore = "needs Python, a C compiler, Java, Node, git and bubblewrap"]
fn a_league_a_revision_and_a_grading_play_the_games_of_a_plain_run() {
    assert!(HABITS.len() >= 25);
    HABITS.par_iter().for_each(|habit| check(habit, "referee"));
}

#[test]
#[ignore = "needs Python, a C compiler, Java, Node and git"]
fn they_do_so_without_the_seccomp_listener() {
    let referee = format!("python3 {PROJECT}/tests/fixtures/without_seccomp.py referee");
    HABITS.par_iter().for_each(|habit| check(habit, &referee));
}
