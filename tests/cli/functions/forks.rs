//! A function's libraries are imported once, and it plays as it would in a new process.
#![cfg(target_os = "linux")]

use std::collections::BTreeSet;

use crate::lab::{Lab, Outcome, PROJECT, column, expect_in, is_alive};

/// An installed library that notes each import, and reads a variable as it is imported.
const LIBRARY: &str = "import os
print(os.getpid(), file=open(os.environ['IMPORTS'], 'a'))
MODE = int(os.environ.get('MODE', 0))
calls = []
";
const CHOOSE: &str = "
def choose(legal_moves: list[str], weights='1'):
    return {'move': legal_moves[0], 'eval': VALUE}
";
const TERMS: &str = "--size 4 --seed 1 -j 1 --move-time 1min --record-moves";

/// A project, and beside it the folder of an installed library.
struct Project {
    lab: Lab,
    outside: Lab,
}

impl Project {
    fn new(top: &str, value: &str) -> Project {
        let (lab, outside) = (Lab::new(), Lab::new());
        outside.write("site-packages/heavy.py", LIBRARY);
        lab.write("net.py", format!("{top}\n{}", CHOOSE.replace("VALUE", value)));
        Project { lab, outside }
    }

    fn run(&self, command: &str) -> Outcome {
        let [packages, imports] = ["site-packages", "imports"].map(|it| self.outside.path(it));
        let _ = std::fs::remove_file(&imports);
        let variables = format!("PYTHONPATH={} IMPORTS={}", packages.display(), imports.display());
        self.lab.shell(&format!("{variables} {command} {TERMS}"))
    }

    fn importers(&self) -> Vec<String> {
        self.outside.lines("imports")
    }

    fn evals(&self, run: &str) -> Vec<String> {
        let evals =
            BTreeSet::from_iter(column(&self.lab.table(&format!("{run}/moves.csv")), "eval"));
        evals.into_iter().filter(|eval| !eval.is_empty()).collect()
    }
}

#[test]
#[ignore = "needs Python"]
fn checkpoints_share_one_import_and_nothing_else() {
    let without_seccomp = format!("python3 {PROJECT}/tests/fixtures/without_seccomp.py referee");
    for referee in ["referee", &without_seccomp] {
        // Each process adds to the library's list once, and so would see another's entry.
        let top = "import heavy\nfrom cache import loaded\nheavy.calls.append(1)";
        let project = Project::new(top, "len(heavy.calls) * loaded(weights)");
        let cache = "known = []\ndef loaded(file):\n    known.append(int(open(file).read()) * int(open('scale').read()))\n    return known[0]\n";
        project.lab.write("cache.py", cache);
        project.lab.write("scale", "1");
        (1..=5).for_each(|step| project.lab.write(&format!("saved/{step}"), step.to_string()));
        let league = format!(
            "{referee} league ladder 'net.py:choose weights={{}}' random --each 'saved/*' --rounds 60"
        );
        let said = project.run(&league).exits(0).stderr;
        assert_eq!(said.matches("takes the board as").count(), 1, "{said}");
        assert_eq!(project.evals("ladder"), ["1.0", "2.0", "3.0", "4.0", "5.0"]);
        assert_eq!(project.importers().len(), 1);
        assert!(!is_alive(&project.importers()[0]));

        // What a forked child opens is seen.
        project.lab.write("scale", "10");
        project.run(&league).exits(0).notes("scale has changed");
    }
}

#[test]
#[ignore = "needs Python"]
fn a_tuning_imports_once_and_restart_starts_new_processes() {
    let project = Project::new("import heavy", "heavy.MODE");
    project.run("referee tune 'net.py:choose weights={w}' --param w=5,0,10 --rounds 8").exits(0);
    assert_eq!(project.importers().len(), 1);
    project.run("referee net.py:choose random --rounds 2 --restart").exits(0);
    assert!(project.importers().len() >= 4);
}

#[test]
#[ignore = "needs Python"]
fn a_forked_child_finishes_its_writing_as_it_exits() {
    let write = "open(os.environ['IMPORTS'] + '.last', 'w').write('saved')";
    for ending in [
        "log = open(os.environ['IMPORTS'] + '.last', 'w')\nlog.write('saved')".to_owned(),
        format!("atexit.register(lambda: {write})"),
        format!("class Table:\n    def __del__(self, open=open, os=os): {write}\ntable = Table()"),
    ] {
        let top = "import atexit, heavy, os
open(os.environ['IMPORTS'] + '.last', 'w').close()
print(os.getpid(), file=open(os.environ['IMPORTS'] + '.player', 'w'))";
        let project = Project::new(&format!("{top}\n{ending}"), "0");
        let table = "[[bot]]\ncommand = 'net.py:choose'\nform = 'lists 0,1,2 name'\n";
        project.lab.write("referee.toml", table);
        project.run("referee net random --rounds 1").exits(0);
        let player = project.outside.lines("imports.player").remove(0);
        assert!(!project.importers().contains(&player), "the player was not forked");
        assert_eq!(project.outside.read("imports.last"), "saved", "{ending}");
    }
}

#[test]
#[ignore = "needs Python"]
fn a_library_is_imported_under_the_variables_that_the_file_has_set() {
    for (top, mode) in [
        ("import os\nos.environ['MODE'] = '3'\nimport heavy", 3),
        ("import heavy, os\nos.environ['MODE'] = '3'", 0),
        (
            "import os\nos.environ['MODE'] = os.getenv('MODE', '') + '3'\nimport heavy\nheavy.MODE = int(os.environ['MODE'])",
            3,
        ),
        ("import settings, heavy", 4),
        ("import os\ndef prepare(): os.environ['MODE'] = '5'\nprepare()\nimport heavy", 5),
        ("from os import environ\nenviron['MODE'] = '6'\nimport heavy", 6),
        ("import sys\nsys.path.insert(0, 'own')\nimport heavy", 7),
    ] {
        let project = Project::new(top, "heavy.MODE");
        project.lab.write("settings.py", "import os\nos.environ.setdefault('MODE', '4')\n");
        project.lab.write("own/heavy.py", "MODE = 7\n");
        project.lab.write(
            "other.py",
            format!("import heavy{}", CHOOSE.replace("VALUE", "heavy.MODE + 100")),
        );
        project.run("referee other.py:choose net.py:choose --rounds 1 --out run").exits(0);
        assert_eq!(
            BTreeSet::from_iter(project.evals("run")),
            ["100.0".into(), format!("{mode}.0")].into(),
            "{top}"
        );
    }
}

#[test]
#[ignore = "needs Python"]
fn a_library_that_a_fork_would_spoil_gets_new_processes() {
    for (library, own_file) in [
        (
            "import queue, threading\njobs = queue.Queue()\n\
             def work():\n    while True: jobs.get().put(7)\n\
             threading.Thread(target=work, daemon=True).start()\n\
             def value():\n    jobs.put(answers := queue.Queue())\n    return answers.get(timeout=5)\n",
            "unused",
        ),
        ("import helper\ndef value(): return helper.VALUE\n", "helper.py"),
        ("text = open('helper.txt').read()\ndef value(): return int(text[-1])\n", "helper.txt"),
    ] {
        let project = Project::new("import heavy", "heavy.value()");
        project.outside.write("site-packages/heavy.py", [LIBRARY, library].concat());
        project.outside.write("site-packages/helper.py", "VALUE = 0");
        project.lab.write(own_file, "VALUE = 7");
        project.run("referee net.py:choose random --rounds 1 --out run").exits(0);
        assert_eq!(project.evals("run"), ["7.0"], "{library}");
        assert!(project.importers().len() > 1, "{library}");
    }
}

#[test]
#[ignore = "needs Python"]
fn a_forked_child_has_its_limits_and_its_evidence_and_leaves_nothing_behind() {
    let top = "import heavy, os, subprocess, time
def act(calls=[]):
    calls.append(1)
    if len(calls) > 2:
        print(subprocess.Popen(['sleep', '600'], start_new_session=True).pid, file=open('daemons.log', 'a'))
        FAULT";
    for (fault, ending, evidence) in [
        ("1 / 0", "crash", "ZeroDivisionError"),
        ("calls.append(b'x' * 400_000_000); time.sleep(600)", "memory", "--memory"),
    ] {
        let project = Project::new(&top.replace("FAULT", fault), "act()");
        project.run("referee net.py:choose random --rounds 2 --memory 200MiB --opening-plies 0 --out run").exits(0);
        assert_eq!(project.lab.endings("run"), [ending; 4]);
        expect_in(&project.lab.read("run/forfeits/4.txt"), evidence);
        assert_eq!(project.importers().len(), 1);
        assert!(!project.lab.lines("daemons.log").iter().any(|pid| is_alive(pid)));
    }
}

#[test]
#[ignore = "needs Python"]
fn a_function_is_warmed_up_in_the_middle_of_a_game_unless_it_fails_there() {
    let lab = Lab::new();
    let function = "import functools, time
@functools.cache
def compile_once(): time.sleep(1)
def slow(history, legal_moves: list[str]):
    if history: compile_once()
    return legal_moves[0]
def frail(history, legal_moves: list[str]):
    assert len(history) < 8
    return legal_moves[0]
def close(history, legal_moves: list[str]):
    time.sleep(0.4 * (history == '' and close.__dict__.pop('is_new', 0)))
    return legal_moves[0]
close.is_new = True
";
    lab.write("f.py", function);
    lab.ok("f.py:slow random --size 4 --rounds 1 --move-time 500ms --out slow");
    lab.expect_no_forfeit("slow", 2);
    lab.ok("f.py:frail random --size 4 --rounds 1 --out frail");
    assert_eq!(lab.endings("frail"), ["crash"; 2]);
    lab.ok("check f.py:close --size 4 --move-time 500ms --time-margin 1min")
        .prints("close to the limit");
}
