//! Bots at a git revision: `mine.c@HEAD`.

use crate::lab::{Lab, Outcome, PROJECT, expect_in};
use crate::versions::shell_bot;

const QUICK: &str = "--size 4 --rounds 1 --seed 1 --move-time 1min";

/// Commits everything in `folder`, and gives the commit.
fn commit(lab: &Lab, folder: &str) -> String {
    let git = "git -c user.name=test -c user.email=test@example.invalid -c commit.gpgsign=false";
    let script = format!(
        "cd {folder} && git init -q && git add -A && {git} commit -qm step && git rev-parse HEAD"
    );
    lab.shell(&script).exits(0).stdout.trim().to_owned()
}

fn log_of(lab: &Lab, run: &str, bot: &str) -> String {
    let logs = lab.snapshot(&format!("{run}/logs")).into_iter();
    let mut logs =
        logs.filter(|(path, _)| path.file_name().unwrap().to_string_lossy().starts_with(bot));
    String::from_utf8(logs.next().expect(bot).1).unwrap()
}

#[test]
#[ignore = "needs git"]
fn a_revision_plays_from_its_whole_tree_and_leaves_the_repository_alone() {
    let lab = Lab::new();
    lab.write("repo/src/mine.sh", shell_bot(&lab, "cat ../data/weights >&2"));
    lab.write("repo/data/weights", "committed\n");
    lab.write("repo/.gitattributes", "data export-ignore\n");
    let first = commit(&lab, "repo");
    lab.write("repo/data/weights", "staged\n");
    lab.shell("git -C repo add -A").exits(0);
    let before = lab.snapshot("repo");

    let run = format!("new=repo/src/mine.sh repo/src/mine.sh@HEAD {QUICK} --out run");
    lab.ok(&run).prints(&format!("at commit {}", &first[..10]));
    assert_eq!(lab.names("run"), ["new", "mine@HEAD"]);
    expect_in(&log_of(&lab, "run", "new"), "staged");
    expect_in(&log_of(&lab, "run", "mine"), "committed");
    expect_in(&lab.read("run/run.json"), &first);
    assert_eq!(lab.snapshot("repo"), before);

    commit(&lab, "repo");
    lab.run(&format!("{run} --continue")).refuses("the commit (used by mine@HEAD)");
    lab.ok("check repo/src/mine.sh@HEAD~1 --size 4 --move-time 1min");
    lab.ok(&format!("repo/src/mine.sh@HEAD~1 random {QUICK} --out old"));
    std::fs::remove_dir_all(lab.path("repo")).unwrap();
    lab.ok("merge --out merged old");
    lab.ok("resume merged --rounds 2");
    lab.expect_no_forfeit("merged", 4);
}

#[test]
#[ignore = "needs git"]
fn a_folder_and_a_table_with_a_build_have_revisions_too() {
    let lab = Lab::new();
    lab.write("repo/common.sh", shell_bot(&lab, "echo committed >&2"));
    lab.write("repo/player/main.sh", ". ../common.sh");
    lab.write("repo/engine/notes.txt", "");
    let table = "dir = 'repo/engine'\nbuild = 'cp ../common.sh made.sh'\ncommand = 'made.sh'";
    lab.write(
        "referee.toml",
        format!("[[bot]]\nname = 'engine'\n{table}\n[[bot]]\nname = 'keyed'\nrev = 'v1'\n{table}"),
    );
    commit(&lab, "repo");
    lab.shell("git -C repo tag v1 && rm -r repo/player").exits(0);
    lab.write("repo/common.sh", "exit 1");
    lab.ok(&format!("engine@v1 keyed repo/player@v1 {QUICK} --out run"));
    assert_eq!(lab.names("run"), ["engine@v1", "keyed", "player@v1"]);
    lab.expect_no_forfeit("run", 6);
    assert!(!lab.path("repo/engine/made.sh").exists());
    assert!(!lab.ok("check engine@v1 --size 4 --move-time 1min").stderr.contains("Building"));
}

#[test]
#[ignore = "needs git"]
fn what_is_missing_is_named() {
    let lab = Lab::new();
    lab.copy_bot("starter.sh", "mine.sh");
    lab.run("mine.sh@HEAD random").refuses("not in a git repository");
    commit(&lab, ".");
    lab.copy_bot("starter.sh", "new.sh");
    lab.run("mine.sh@nightly random").refuses("has no revision `nightly`");
    lab.run("mine.sh@--all random").refuses("has no revision `--all`");
    lab.run("new.sh@HEAD random").refuses("there is no new.sh at revision `HEAD`");
}

#[test]
#[cfg_attr(windows, ignore = "needs Unix")]
fn a_file_so_named_and_a_command_line_are_no_revisions() {
    let lab = Lab::new();
    lab.copy_bot("starter.sh", "mine.sh");
    lab.copy_bot("starter.sh", "mine.sh@HEAD");
    lab.ok(&format!("mine.sh@HEAD 'sh mine.sh ann@main' 'mine.sh@HEAD --fast' {QUICK} --out run"));
    lab.expect_no_forfeit("run", 6);
}

#[test]
#[ignore = "needs git and Python"]
fn a_revision_and_a_league_import_their_own_copy_of_an_editable_package() {
    let lab = Lab::new();
    let bot = lab.read(&format!("{PROJECT}/bots/random_bot.py"));
    lab.write("repo/mine.py", format!("import brain\n{bot}"));
    let write_package = |word| {
        lab.write(
            "repo/src/brain/__init__.py",
            format!("import sys; print('{word}', file=sys.stderr)"),
        )
    };
    write_package("committed");
    commit(&lab, "repo");
    let install = "python3 -m venv --without-pip venv && echo \"$PWD/repo/src\" >\"$(echo venv/lib/*/site-packages)/brain.pth\"";
    lab.shell(install).exits(0);
    let run = |arguments: &str| {
        Outcome::of(lab.command(arguments).env("VIRTUAL_ENV", lab.path("venv"))).exits(0)
    };
    run(&format!("league ladder repo/mine.py random {QUICK}"));
    write_package("edited");
    run(&format!("new=repo/mine.py old=repo/mine.py@HEAD {QUICK} --out run"));
    expect_in(&log_of(&lab, "run", "new"), "edited");
    expect_in(&log_of(&lab, "run", "old"), "committed");
    run("league ladder repo/mine.py --rounds 1")
        .prints("Entered mine#2, since src/brain/__init__.py has changed");
    run("replay ladder 1 --rerun").prints("mine ! committed");
}

#[test]
#[ignore = "needs git and Cargo"]
fn a_revision_never_runs_the_program_in_a_shared_target_folder() {
    let lab = Lab::new();
    let starter = lab.read(&format!("{PROJECT}/bots/starter.rs"));
    let write_source = |word: &str| {
        lab.write(
            "src/main.rs",
            starter.replace("fn main() {", &format!("fn main() {{ eprintln!(\"{word}\");")),
        )
    };
    lab.write("Cargo.toml", "[package]\nname = 'eng'\nversion = '0.1.0'\nedition = '2021'\n");
    let table = |name, command: &str| {
        format!(
            "[[bot]]\nname = '{name}'\nbuild = 'cargo build -q --offline'\ncommand = '{command}'\n"
        )
    };
    let shared = tempfile::tempdir().unwrap();
    let program = shared.path().join("debug/eng");
    lab.write(
        "referee.toml",
        table("eng", "cargo run -q --offline") + &table("far", program.to_str().unwrap()),
    );
    write_source("committed");
    commit(&lab, ".");
    write_source("edited");
    let run = |arguments: &str| {
        Outcome::of(lab.command(arguments).env("CARGO_TARGET_DIR", shared.path()))
    };
    run(&format!("new=eng old=eng@HEAD {QUICK} --out run")).exits(0);
    expect_in(&log_of(&lab, "run", "new"), "edited");
    expect_in(&log_of(&lab, "run", "old"), "committed");
    run(&format!("far far@HEAD {QUICK}")).refuses("debug/eng, which is outside the referee's");
}

#[test]
#[ignore = "needs git"]
fn a_build_can_ask_git_and_line_ends_are_those_that_were_committed() {
    let lab = Lab::new();
    lab.write("repo/mine.sh", shell_bot(&lab, "cat stamp >&2"));
    let build = "['sh', '-c', 'git rev-parse HEAD >stamp && git describe --tags >>stamp']";
    lab.write(
        "referee.toml",
        format!("[[bot]]\nname = 'e'\ndir = 'repo'\nbuild = {build}\ncommand = 'mine.sh'"),
    );
    let head = commit(&lab, "repo");
    lab.shell("git -C repo tag v7 && git -C repo config core.autocrlf true").exits(0);
    lab.ok(&format!("e@HEAD random {QUICK} --out run"));
    lab.ok(&format!("league ladder e random {QUICK}"));
    for run in ["run", "ladder"] {
        expect_in(&log_of(&lab, run, "e"), &format!("{head}\nv7"));
    }
}

#[test]
#[ignore = "needs git, and root to give a folder away"]
fn a_repository_that_git_does_not_trust_gets_gits_own_fix() {
    let lab = Lab::new();
    lab.copy_bot("starter.sh", "repo/mine.sh");
    commit(&lab, "repo");
    lab.shell("chown -R 65534 repo && GIT_CONFIG_GLOBAL=/dev/null GIT_CONFIG_NOSYSTEM=1 referee repo/mine.sh@HEAD")
        .refuses("run: git config --global --add safe.directory");
}

#[test]
#[ignore = "needs git"]
fn a_revision_takes_arguments_and_keeps_only_what_it_uses() {
    let lab = Lab::new();
    lab.write("repo/eng.sh", shell_bot(&lab, "echo committed \"$1\" >&2"));
    lab.write("repo/films/large", "unused");
    commit(&lab, "repo");
    lab.write("repo/eng.sh", "exit 1");
    lab.shell(&format!("cd repo && referee 'eng.sh@HEAD depth=3' random {QUICK} --out ../inside"))
        .exits(0);
    lab.ok(&format!("'repo/eng.sh@HEAD depth=3' random {QUICK} --out outside"));
    for run in ["inside", "outside"] {
        expect_in(&log_of(&lab, run, "eng"), "committed depth=3");
        assert!(!lab.snapshot(run).keys().any(|file| file.ends_with("large")));
    }
    lab.run("'repo/eng.sh depth=3@HEAD' random").refuses("write \"repo/eng.sh@HEAD depth=3\"");
}

#[test]
#[cfg(unix)]
#[ignore = "needs git and make"]
fn a_built_program_that_git_lacks_is_answered_with_a_table_that_works() {
    let lab = Lab::new();
    lab.write("source", "#!/bin/sh\nexec referee builtin greedy\n");
    lab.write("Makefile", "engine: source\n\tcp source engine && chmod +x engine\n");
    lab.write(".gitignore", "engine\n");
    commit(&lab, ".");
    lab.shell("make").exits(0);
    let said = lab.run("./engine ./engine@HEAD").refuses("[[bot]]").stderr;
    lab.write("referee.toml", said.split("\n\n").nth(1).unwrap());
    lab.ok(&format!("{} {QUICK} --out run", said.rsplit_once("referee ").unwrap().1));
    assert_eq!(lab.names("run"), ["engine", "engine@HEAD"]);
    lab.expect_no_forfeit("run", 2);
}
