//! No process is left behind, and no more are alive than allowed.
#![cfg(any(target_os = "linux", windows))]

use crate::lab::{Lab, Signal, is_alive, wait_until};

/// The bot ignores the end of its input, and has a grandchild in a session of its own.
const RUN: &str = "'./misfit daemon 2' random --rounds 1 --seed 1 -j 1 --move-time 10min --out run";

fn survivors(lab: &Lab) -> Vec<String> {
    assert!(!lab.lines("escapees").is_empty());
    lab.lines("pids").into_iter().filter(|pid| is_alive(pid)).collect()
}

#[test]
fn nothing_outlives_a_normal_end() {
    let lab = Lab::with_fixtures();
    lab.write("open", "");
    lab.ok(RUN);
    assert_eq!(survivors(&lab), [""; 0]);
}

#[test]
fn nothing_outlives_an_interrupt() {
    #[cfg(unix)]
    let signals = [Signal::INT, Signal::TERM, Signal::QUIT];
    #[cfg(windows)]
    let signals = [Signal::INT];
    for signal in signals {
        let lab = Lab::with_fixtures();
        let referee = lab.start(RUN);
        lab.await_gate();
        referee.stop_with(signal).exits(130);
        assert_eq!(survivors(&lab), [""; 0]);
    }
}

#[test]
fn the_bots_die_with_a_killed_referee_even_when_paused() {
    let lab = Lab::with_fixtures();
    let referee =
        lab.start("'./misfit stubborn 1' './misfit stubborn' --rounds 1 -j 1 --move-time 10min");
    lab.await_gate();
    referee.stop_with(Signal::KILL);
    assert_eq!(lab.lines("pids").len(), 2);
    wait_until("the bots are dead", || !lab.lines("pids").iter().any(|pid| is_alive(pid)));
}

#[test]
fn their_workers_die_with_it_too_whether_paused_or_running() {
    let lab = Lab::with_fixtures();
    let referee =
        lab.start("'./misfit daemon 1' './misfit daemon' --rounds 1 -j 1 --move-time 10min");
    lab.await_gate();
    assert_eq!(lab.lines("escapees").len(), 2);
    referee.stop_with(Signal::KILL);
    wait_until("all are dead", || survivors(&lab).is_empty());
}

#[test]
#[cfg(unix)]
fn a_child_that_the_shell_left_to_the_referee_is_spared() {
    let lab = Lab::with_fixtures();
    lab.shell("./misfit sleeper >/dev/null 2>&1 & echo $! >left; exec referee --rounds 1 --size 4")
        .exits(0);
    let left = lab.lines("left").remove(0);
    assert!(is_alive(&left));
    crate::lab::signal(left.parse().unwrap(), Signal::KILL);
}

#[test]
#[cfg(unix)]
fn max_processes_bounds_the_live_bots() {
    let lab = Lab::with_fixtures();
    lab.ok(&format!(
        "{} --size 4 --rounds 1 -j 2 --max-processes 6 --out run",
        "'./misfit census' ".repeat(10)
    ));
    lab.expect_no_forfeit("run", 90);
    let most_alive = lab.lines("census").iter().map(|count| count.parse::<usize>().unwrap()).max();
    assert!(matches!(most_alive, Some(3..=6)), "{most_alive:?}");
}
