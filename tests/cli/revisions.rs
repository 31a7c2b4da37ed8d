//! Bots at a git revision: `mine.c@HEAD`.

use crate::lab::{Lab, expect_in};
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
    lab.run(&format!("{run} --continue")).refuses("the commit (of mine@HEAD)");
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
