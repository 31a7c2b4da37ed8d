//! The machine suspends or ends the run, or runs out of something.
#![cfg(unix)]

use std::time::{Duration, Instant};

use crate::lab::{Lab, Signal, is_alive, number, signal, wait_until};

#[test]
fn the_referee_is_suspended_alone_or_with_its_bots() {
    for with_bot in [false, true] {
        let lab = Lab::with_fixtures();
        let referee =
            lab.start("'./misfit gate 1' random --rounds 1 --seed 1 -j 1 --move-time 2s --out run");
        let bot = lab.await_gate();
        let job: Vec<i32> = [referee.id()].into_iter().chain(with_bot.then_some(bot)).collect();
        job.iter().for_each(|&pid| signal(pid, Signal::STOP));
        // Not a wait for anything: the suspension has to outlast the move's limit.
        std::thread::sleep(Duration::from_millis(2700));
        job.iter().for_each(|&pid| signal(pid, Signal::CONT));
        lab.write("open", "");
        referee.finish().exits(0);
        lab.expect_no_forfeit("run", 2);
        assert!(number(&lab.table("run/games.csv")[0], "black_max_ms") < 2700.0);
    }
}

#[test]
fn a_scheduler_ends_the_bots_a_moment_before_the_referee() {
    // An attempt in which this test was itself held up for longer than a moment shows nothing.
    wait_until("both are ended within a moment", || {
        let lab = Lab::with_fixtures();
        let referee = lab
            .start("'./misfit gate 1' random --rounds 1 --seed 1 -j 1 --move-time 10min --out run");
        let bot = lab.await_gate();
        let began = Instant::now();
        signal(bot, Signal::TERM);
        wait_until("the bot is dead", || !is_alive(&bot.to_string()));
        signal(referee.id(), Signal::TERM);
        let was_prompt = began.elapsed() < Duration::from_millis(200);
        if was_prompt {
            referee.finish().exits(130);
            lab.expect_no_forfeit("run", 0);
        }
        was_prompt
    });
}

/// `script` runs the arguments `$RUN` in want of something. The run must stop and then resume to an unbroken one.
#[track_caller]
fn stops_and_resumes(script: &str, cause: &str) {
    let lab = Lab::new();
    let run = "random greedy minimax:1 minimax:2 --size 6 --rounds 30 -j 2 --seed 1";
    lab.shell(&script.replace("$RUN", run)).exits(1).notes(cause).notes("referee resume");
    lab.ok("resume run");
    lab.ok(&format!("{run} --out whole"));
    assert_eq!(lab.games("run"), lab.games("whole"));
}

#[test]
fn the_referee_runs_out_of_descriptors() {
    stops_and_resumes("ulimit -n 20; referee $RUN --out run", "Too many open files");
}

#[test]
fn games_csv_cannot_grow() {
    stops_and_resumes("ulimit -f 20; referee $RUN --out run", "games.csv: File too large");
}

#[test]
#[ignore = "needs bubblewrap, for a small file system"]
fn the_disk_is_full() {
    let script = "mkdir disk; bwrap --dev-bind / / --size 32768 --tmpfs \"$PWD/disk\" \
                  sh -c 'referee $RUN --out disk/run; status=$?; cp -r disk/run run; exit $status'";
    stops_and_resumes(script, "No space left on device");
}

#[test]
fn no_command_is_killed_by_a_file_size_limit() {
    let lab = Lab::new();
    lab.ok("random greedy --size 4 --rounds 2 --seed 1 --out run");
    for command in [
        "report run",
        "analyze run",
        "export run >file",
        "replay run 1 >file",
        "merge run --out merged",
        "resume run --rounds 3",
        "new mine.py",
        "completions bash >file",
        "random greedy --out other",
    ] {
        lab.shell(&format!("ulimit -f 0; exec referee {command}")).exits(1).notes("too large");
    }
}
