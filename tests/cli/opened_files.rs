//! A bot is the files that it is seen to open: in place, and in a league's snapshots.
#![cfg(target_os = "linux")]

use crate::lab::{Lab, Outcome, PROJECT, expect_in};
use crate::versions::shell_bot;

pub const QUICK: &str = "--size 4 --rounds 1 --seed 1 --move-time 1min";
pub const GATED: &str =
    "'./misfit gate 3' --size 4 --rounds 3 --seed 1 --restart -j 1 --move-time 10min";
/// Reads `data/weights`, by a name that is nowhere in its text, and says what is in it.
const READS_WEIGHTS: &str = "name=wei; cat \"data/${name}ghts\" >&2 || exit 1";

/// The shell starter, which runs `line` before each of its moves in a game.
pub fn lazy_bot(lab: &Lab, line: &str) -> String {
    let step = format!("    [ -n \"${{warm:-}}\" ] && {{ {line}; }}; warm=1\n    move=$1");
    shell_bot(lab, "").replace("    move=$1", &step)
}

/// Gives a league call, and the versions that the league then has.
pub fn enter(lab: &Lab, bots: &str) -> Vec<String> {
    lab.ok(&format!("league ladder {bots} --size 4 --rounds 6 --seed 1 --move-time 1min"));
    lab.names("ladder")
}

pub fn stored_text(lab: &Lab, run: &str) -> String {
    String::from_utf8_lossy(&Vec::from_iter(lab.snapshot(run).into_values().flatten())).into()
}

#[test]
fn weights_that_are_replaced_during_a_run_stop_it() {
    let lab = Lab::with_fixtures();
    lab.write("mine.sh", shell_bot(&lab, "cat \"$1\" >&2"));
    lab.write("weights", "old\n");
    let referee = lab.start(&format!("'mine.sh weights' {GATED} --out run"));
    lab.await_gate();
    lab.write("weights", "new\n");
    lab.write("open", "");
    referee
        .finish()
        .exits(1)
        .notes("`weights` was changed or removed during the run, so the bot `mine`");
    assert!(lab.games("run").len() <= 3);
    lab.run("resume run").refuses("weights (used by mine)");
    lab.ok("resume run --allow-changed").notes("mix two versions");
}

#[test]
fn weights_with_a_computed_name_are_checked_on_resume_and_merge() {
    let lab = Lab::new();
    lab.write("mine.sh", lazy_bot(&lab, READS_WEIGHTS));
    lab.write("data/weights", "old");
    let shard = |part: u8| {
        lab.ok(&format!(
            "mine.sh random --size 4 --rounds 2 --seed 1 --shard {part}/2 --out s{part}"
        ))
    };
    shard(1);
    lab.write("data/weights", "new");
    lab.run("resume s1 --rounds 4").refuses("data/weights (used by mine)");
    shard(2);
    lab.run("merge --out all s1 s2").refuses("copies of data/weights");
    lab.write("data/weights", "old");
    lab.write("data/unused", "");
    lab.ok("resume s1 --rounds 4");
}

#[test]
fn a_file_first_opened_in_mid_run_joins_unless_it_has_changed() {
    for is_edited in [false, true] {
        let lab = Lab::with_fixtures();
        lab.write("mine.sh", lazy_bot(&lab, "[ ! -e open ] || cat book >&2"));
        lab.write("book", "old");
        let referee = lab.start(&format!("mine.sh {GATED} --out run"));
        lab.await_gate();
        if is_edited {
            // The clock that dates files moves in steps.
            crate::lab::wait_until("the edit is dated after the run's start", || {
                lab.write("book", "new");
                let date = |name| lab.path(name).metadata().unwrap().modified().unwrap();
                date("book") > date("waiting")
            });
        }
        lab.write("open", "");
        if is_edited {
            referee
                .finish()
                .exits(1)
                .notes("`book` was changed or removed during the run, so the bot `mine`");
        } else {
            referee.finish().exits(0);
            expect_in(&lab.read("run/run.json"), "\"book\"");
        }
    }
}

#[test]
fn each_version_in_a_league_plays_the_data_that_it_had() {
    for is_lazy in [false, true] {
        let lab = Lab::new();
        let script = format!("[ -e data/weights ] || exit 1; {READS_WEIGHTS}");
        lab.write(
            "mine.sh",
            if is_lazy { lazy_bot(&lab, &script) } else { shell_bot(&lab, &script) },
        );
        lab.write("data/weights", "first\n");
        lab.write("data/notes.txt", "a note");
        assert_eq!(enter(&lab, "mine.sh random"), ["mine", "random"]);
        lab.write("data/notes.txt", "a better note");
        assert_eq!(enter(&lab, "mine.sh"), ["mine", "random"]);
        lab.write("data/weights", "second\n");
        assert_eq!(enter(&lab, "mine.sh"), ["mine", "random", "mine#2"]);
        std::fs::remove_dir_all(lab.path("data")).unwrap();
        lab.ok("replay ladder 1 --rerun").prints("mine ! first");
        assert!(lab.endings("ladder").iter().all(|ending| ending == "finished"));
    }
}

#[test]
fn a_version_that_picks_the_newest_checkpoint_sees_no_later_one() {
    let lab = Lab::new();
    lab.write("mine.sh", shell_bot(&lab, "for file in nets/*; do :; done; cat \"$file\" >&2"));
    lab.write("nets/1", "first\n");
    enter(&lab, "mine.sh random");
    lab.write("nets/2", "second\n");
    assert_eq!(enter(&lab, "mine.sh"), ["mine", "random", "mine#2"]);
    lab.ok("replay ladder 1 --rerun").prints("mine ! first");
}

#[test]
fn a_file_read_by_its_absolute_path_is_refused_only_once_it_has_changed() {
    for (file, is_copied) in [("bot/weights", true), ("keys/weights", false)] {
        let lab = Lab::new();
        let script = format!("cat {} >/dev/null", lab.path(file).display());
        lab.write("bot/mine.sh", shell_bot(&lab, &script));
        lab.write(file, "the first weights");
        enter(&lab, "bot/mine.sh random");
        assert_eq!(enter(&lab, "bot/mine.sh greedy"), ["mine", "random", "greedy"]);
        assert_eq!(stored_text(&lab, "ladder").contains("the first weights"), is_copied);

        lab.write(file, "others");
        let games = lab.games("ladder");
        lab.run("league ladder bot/mine.sh --rounds 6")
            .refuses("weights from outside its saved copy")
            .notes("--retire mine#1");
        assert_eq!(lab.games("ladder"), games);
        assert_eq!(enter(&lab, "bot/mine.sh --retire mine#1").last().unwrap(), "mine#2");
    }
}

#[test]
fn a_bot_that_learns_resumes_in_place_and_is_a_new_version_in_a_league() {
    for bot in ["ann/main.sh", "ann"] {
        let lab = Lab::new();
        lab.write(
            "ann/main.sh",
            shell_bot(&lab, "cat memory >&2; echo more >>memory; echo up >>log"),
        );
        lab.write("ann/memory", "at entry\n");
        let before = lab.snapshot("ann");
        let versions = enter(&lab, &format!("ann={bot} random"));
        assert_eq!(enter(&lab, &format!("ann={bot}")), versions);
        assert_eq!(lab.snapshot("ann"), before);
        lab.ok(&format!("{bot} random {QUICK} --out run"));
        lab.ok("resume run --rounds 2");
        assert_eq!(enter(&lab, &format!("ann={bot}")), ["ann", "random", "ann#2"]);
        lab.write("ann/memory", "retrained\n");
        lab.run("resume run --rounds 3").refuses("memory (used by ");
    }
}

#[test]
fn trying_a_folders_programs_leaves_it_as_it_was() {
    let lab = Lab::new();
    lab.write("class/ann/play.sh", shell_bot(&lab, "echo up >>log.txt"));
    lab.write("class/ann/other.sh", "echo up >>log.txt; read -r legal_moves");
    let before = lab.snapshot("class");
    assert_eq!(enter(&lab, "--no-sandbox class random"), ["ann", "random"]);
    assert_eq!(enter(&lab, "--no-sandbox class"), ["ann", "random"]);
    assert_eq!(lab.snapshot("class"), before);
}

#[test]
fn a_bot_that_is_named_and_cannot_start_leaves_the_league_as_it_was() {
    let lab = Lab::new();
    let versions = enter(&lab, "greedy random");
    lab.write("mine.sh", "exit 3");
    lab.run("league ladder mine.sh minimax:1").refuses("mine could not start");
    assert_eq!(lab.names("ladder"), versions);
}

#[test]
fn an_unchanged_bot_is_the_same_version_in_a_league_of_format_2() {
    let lab = crate::old_runs::with_old_run("format-2/league");
    lab.write("mine.sh", lab.read("run/snapshots/a1781039b2da5005a413a929/mine.sh"));
    lab.ok("league run mine.sh --within 90");
    assert_eq!((lab.names("run"), lab.games("run")), (lab.names("old"), lab.games("old")));
}

#[test]
fn a_program_or_a_cache_that_vanishes_costs_no_game() {
    for vanishing in ["engine", "cache"] {
        let lab = Lab::with_fixtures();
        std::fs::copy(lab.path("misfit"), lab.path("engine")).unwrap();
        lab.write("class/ann.sh", shell_bot(&lab, ""));
        lab.write("wrapper.sh", "exec ./engine fair");
        let bot = if vanishing == "engine" { "wrapper.sh" } else { "class --no-sandbox" };
        let mut command = lab.command(&format!("{bot} {GATED} --out run"));
        let referee = crate::lab::Running(Some(
            command.env("XDG_CACHE_HOME", lab.path("cache")).spawn().unwrap(),
        ));
        lab.await_gate();
        lab.shell(&format!("rm -r {vanishing}")).exits(0);
        lab.write("open", "");
        referee.finish().exits(1).notes("No bot lost a game because of this");
        assert!(lab.endings("run").iter().all(|ending| ending == "finished"));
    }
}

#[test]
#[ignore = "needs bubblewrap"]
fn what_a_sandboxed_bot_opens_is_neither_shown_to_it_nor_copied() {
    let lab = Lab::new();
    let script = format!(
        "cat secret {} >&2; touch {}",
        lab.path("secret").display(),
        lab.path("ran bare").to_str().unwrap().replace(' ', "-")
    );
    lab.write("mine.sh", shell_bot(&lab, &script));
    lab.write("secret", "the answers");
    enter(&lab, "mine.sh random --sandbox");
    assert!(!stored_text(&lab, "ladder").contains("the answers") && !lab.path("ran-bare").exists());
}

#[test]
#[ignore = "needs root and setpriv, to run a set-user-id program as another user"]
fn a_bot_that_needs_a_set_user_id_program_plays_unobserved() {
    let lab = Lab::new();
    lab.write("mine.sh", shell_bot(&lab, "[ \"$(./id -u)\" = 0 ] || exit 1"));
    let script = format!(
        "cp /usr/bin/id \"$(command -v referee)\" . && chmod u+s id && chmod 777 . && \
         XDG_CACHE_HOME=$PWD/cache setpriv --reuid 65534 ./referee mine.sh random {QUICK} --out run"
    );
    lab.shell(&script).exits(0);
    lab.expect_no_forfeit("run", 2);
}

/// Runs the referee where seccomp is refused, as in some containers. Python is then observed as on other systems.
pub fn without_seccomp(lab: &Lab, arguments: &str) -> Outcome {
    let wrapper = format!("{PROJECT}/tests/fixtures/without_seccomp.py");
    lab.shell(&format!("python3 {wrapper} referee {arguments}"))
}

#[test]
#[ignore = "needs Python"]
fn python_is_observed_by_its_own_hook_where_the_system_shows_nothing() {
    let lab = Lab::new();
    let reads = "import os, sys\nfile = os.path.join('data', 'weights')\n\
        print(open(file).read() if os.path.exists(file) else 'none', 'REFEREE_OPENS' in os.environ, file=sys.stderr)\n\
        open('log', 'a').write('up')\n";
    lab.write("mine.py", reads.to_owned() + &lab.read(&format!("{PROJECT}/bots/random_bot.py")));
    lab.write("data/weights", "first");
    without_seccomp(&lab, &format!("mine.py random {QUICK} --out run")).exits(0);
    for _ in 0..2 {
        without_seccomp(&lab, &format!("league ladder mine.py random {QUICK}")).exits(0);
    }
    assert_eq!(lab.names("ladder"), ["mine", "random"]);
    lab.write("data/weights", "second");
    without_seccomp(&lab, "resume run --rounds 2").refuses("data/weights (used by mine)");
    without_seccomp(&lab, "league ladder mine.py --rounds 1")
        .prints("since data/weights has changed");
    without_seccomp(&lab, "replay ladder 1 --rerun").prints("mine ! first True");
}
