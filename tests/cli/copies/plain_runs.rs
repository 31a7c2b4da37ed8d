//! A bot that plays in place may change its own files, and nothing else may.

use crate::lab::Lab;
use crate::opened_files::{GATED, QUICK, without_seccomp};
use crate::versions::shell_bot;

#[test]
fn weights_that_the_bot_opens_for_writing_are_still_checked() {
    for replace in ["echo new > other; mv other weights", "echo new > weights"] {
        for open in ["cat <>weights >&2", "exec 5<>weights"] {
            let lab = Lab::with_fixtures();
            lab.write("mine.sh", shell_bot(&lab, open));
            lab.write("weights", "old\n");
            let referee = lab.start(&format!("mine.sh {GATED} --out run"));
            lab.await_gate();
            lab.shell(replace).exits(0);
            lab.write("open", "");
            referee
                .finish()
                .exits(1)
                .notes("`weights` was changed or removed during the run, so the bot `mine`");
            lab.run("resume run").refuses("weights (used by mine)");
        }
    }
}

#[test]
fn an_opponent_that_rewrites_the_weights_stops_the_run() {
    let lab = Lab::new();
    lab.write("weights", "old\n");
    lab.write("frozen.sh", shell_bot(&lab, "cat <>weights >&2"));
    lab.write("learner.sh", shell_bot(&lab, "echo more >>weights"));
    lab.run("frozen.sh learner.sh --size 4 --rounds 3 --restart -j 1")
        .notes("`weights` was changed or removed during the run, so the bot `frozen`");
}

#[test]
fn a_bot_that_saves_by_renaming_plays_in_several_processes_and_resumes() {
    let lab = Lab::new();
    lab.write("memory", "0\n");
    lab.write("mine.sh", shell_bot(&lab, "{ cat memory; echo 1; } >new$$; mv new$$ memory"));
    lab.ok("mine.sh random --size 4 --rounds 10 --restart -j 2 --move-time 1min --out run");
    lab.ok("resume run --rounds 12");
    lab.expect_no_forfeit("run", 24);
}

#[test]
fn bots_may_share_a_log_a_cache_that_they_make_and_shared_memory() {
    let lab = Lab::new();
    let line = "echo up >>log; echo $$ >cache; cat cache >&2; : >/dev/shm/t$$; cat /dev/shm/t$$; rm /dev/shm/t$$";
    lab.write("log", "");
    for name in ["one.sh", "other.sh"] {
        lab.write(name, shell_bot(&lab, line));
    }
    lab.ok("one.sh other.sh --size 4 --rounds 4 --restart -j 2 --move-time 1min --out run");
    lab.ok("resume run --rounds 5");
}

#[test]
fn a_table_keeps_playing_the_program_that_the_run_built() {
    let lab = Lab::with_fixtures();
    lab.write("source", shell_bot(&lab, "echo the first build >&2"));
    lab.write(
        "referee.toml",
        "[[bot]]\nname = 'engine'\nbuild = 'install source engine'\ncommand = './engine'",
    );
    let referee = lab.start(&format!("engine {GATED} --out run"));
    lab.await_gate();
    lab.write("source", "#!/bin/sh\nexit 1");
    lab.shell("install source engine").exits(0);
    lab.write("open", "");
    referee.finish().exits(0);
    lab.run(&format!("engine {GATED} --out run --continue")).refuses("engine (used by engine)");
    lab.ok("resume run --rounds 4");
    lab.expect_no_forfeit("run", 8);
    lab.shell("! ls -A | grep unfinished").exits(0);
    lab.run(&format!("engine random {QUICK}")).refuses("engine");
}

#[test]
fn a_bot_is_given_time_to_finish_saving_when_its_input_ends() {
    let lab = Lab::new();
    lab.write("player.sh", shell_bot(&lab, ""));
    // The save takes longer than a bot that writes no file is given to exit.
    let save = "{ echo first; sleep 1; echo last; } >memory";
    lab.write("mine.sh", format!(": >memory; sh player.sh; {save}"));
    lab.ok("mine.sh random --size 4 --rounds 1 -j 1 --move-time 1min");
    assert_eq!(lab.lines("memory"), ["first", "last"]);
}

#[test]
#[ignore = "needs Python"]
fn where_writes_are_not_seen_a_changed_file_stops_the_run_unless_changes_are_allowed() {
    let lab = Lab::new();
    lab.write("weights", "old\n");
    lab.write("mine.sh", shell_bot(&lab, "echo more >>weights"));
    let command = "'mine.sh weights' random --size 4 --rounds 2 --move-time 1min --out run";
    without_seccomp(&lab, command).refuses("cannot see on this system which program");
    without_seccomp(&lab, &format!("{command} --allow-changed")).exits(0);
    without_seccomp(&lab, "resume run --rounds 3").exits(0);
    lab.expect_no_forfeit("run", 6);
}
