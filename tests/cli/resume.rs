//! However a run is stopped, it resumes to the games of an unbroken one.

use std::time::Duration;

use rand_xoshiro::SplitMix64;
use rand_xoshiro::rand_core::{Rng, SeedableRng};

use crate::lab::{Lab, Outcome, Signal, column, number, wait_until};

const GATED: &str = "'./misfit gate 5' random --rounds 5 -j 1 --seed 3 --move-time 10min";

#[test]
fn ctrl_c_keeps_the_finished_games_and_says_how_to_go_on() {
    let lab = Lab::with_fixtures();
    let referee = lab.start(&format!("{GATED} --out 'my run'"));
    lab.await_gate();
    wait_until("the finished games are in the file", || lab.lines("my run/games.csv").len() == 5);
    let folder = if cfg!(windows) { "\"my run\"" } else { "'my run'" };
    referee.stop_with(Signal::INT).exits(130).notes(&format!("referee resume {folder}"));
    lab.expect_no_forfeit("my run", 4);
    assert_eq!(column(&lab.table("my run/standings.csv"), "games"), ["4", "4"]);

    lab.write("open", "");
    Outcome::of(lab.command("resume").arg(lab.path("my run")).current_dir("/")).exits(0);
    lab.ok(&format!("{GATED} --out whole"));
    assert_eq!(
        (lab.games("my run"), lab.tables("my run")),
        (lab.games("whole"), lab.tables("whole"))
    );
}

#[test]
fn a_second_referee_is_kept_out_of_a_live_folder() {
    let lab = Lab::with_fixtures();
    let referee = lab.start(&format!("{GATED} --out run"));
    lab.await_gate();
    for second in ["resume run", "--out run", &format!("{GATED} --out run --continue")] {
        lab.run(second).refuses("in use by another referee");
    }
    lab.write("open", "");
    referee.finish().exits(0);
    lab.expect_no_forfeit("run", 10);
}

#[test]
fn a_last_row_torn_at_any_byte_is_played_again() {
    let lab = Lab::with_fixtures();
    lab.ok("'a,\"é=./misfit swap' random --size 4 --rounds 2 -j 1 --seed 1 --out run");
    let (games, whole) = (lab.games("run"), lab.read("run/games.csv"));
    let last_row = whole.trim_end().rfind('\n').unwrap() + 1;
    for length in (last_row..whole.len()).step_by(5).chain([whole.len() - 1]) {
        lab.write("run/games.csv", &whole.as_bytes()[..length]);
        lab.ok("resume run").notes("Played 1 game ");
        assert_eq!(lab.games("run"), games, "cut at {length}");
    }
    assert!(!lab.path("run/games.saved-1.csv").exists());
}

#[test]
#[cfg_attr(windows, ignore = "needs a real link, which Wine lacks")]
fn a_finished_run_can_be_extended_but_not_shortened() {
    let lab = Lab::new();
    lab.ok("random greedy minimax:1 --rounds 5 --seed 2");
    lab.ok("resume results/latest --rounds 21");
    lab.run("resume results/latest --rounds 20").refuses("already played round 21");
    lab.ok("resume results/latest");
    lab.ok("random greedy minimax:1 --rounds 21 --seed 2 --out whole");
    assert_eq!(lab.games("results/latest"), lab.games("whole"));
}

#[test]
#[cfg_attr(windows, ignore = "needs Unix")]
fn a_bot_that_was_broken_and_put_back_leaves_no_mark() {
    let lab = Lab::new();
    lab.copy_bot("starter.sh", "mine.sh");
    let run = "mine.sh random --size 4 --rounds 1 --seed 1 --out run --continue";
    lab.ok(run);
    let before = lab.snapshot("run");
    lab.write("mine.sh", "exit 1");
    lab.run(run).refuses("mine.sh (used by mine)");
    lab.run("resume run --rounds 2 --allow-changed").refuses("could not start");
    assert_eq!(lab.snapshot("run"), before);
}

#[test]
#[cfg_attr(windows, ignore = "needs Unix")]
fn a_changed_file_is_refused_by_name_unless_allowed() {
    let lab = Lab::with_fixtures();
    lab.copy_bot("starter.sh", "mine.sh");
    lab.write("weights.txt", "1");
    lab.ok("mine.sh './misfit fair --weights=weights.txt' --size 4 --rounds 1 --seed 1 --out run");
    lab.write("weights.txt", "2");
    lab.write("mine.sh", lab.read("mine.sh") + "# better\n");
    lab.run("resume run --rounds 2")
        .refuses("mine.sh (used by mine), weights.txt (used by misfit)")
        .notes("--allow-changed");
    lab.expect_no_forfeit("run", 2);
    lab.ok("resume run --rounds 2 --allow-changed").notes("mine was changed during the run");
    lab.ok("resume run --rounds 3");
    lab.expect_no_forfeit("run", 6);
}

#[test]
#[cfg_attr(windows, ignore = "needs Unix")]
fn saving_games_csv_under_a_live_run_stops_it_and_loses_nothing() {
    for save in [
        "cp games.csv saved && mv saved games.csv",
        "head -n 2 games.csv >saved && cat saved >games.csv",
        "head -n 4 games.csv | tr , ';' >saved && cat saved >games.csv",
    ] {
        let lab = Lab::with_fixtures();
        let referee = lab.start(&format!("{GATED} --out run"));
        lab.await_gate();
        wait_until("the finished games are in the file", || lab.lines("run/games.csv").len() == 5);
        lab.shell(&format!("cd run && {save} && touch ../open")).exits(0);
        referee.finish().exits(1).notes("games.csv was saved over or removed");
        lab.ok("resume run");
        lab.expect_no_forfeit("run", 10);
    }
}

#[test]
fn two_hundred_random_kills_end_equal_to_an_unbroken_run() {
    let (lab, mut rng) = (Lab::new(), SplitMix64::seed_from_u64(1));
    let run = "random greedy minimax:1 --size 6 --seed 9 --move-time 1min";
    let length = || lab.path("run/games.csv").metadata().map_or(0, |about| about.len());
    for _ in 0..200 {
        let (roll, before) = (rng.next_u64() as usize, length());
        let referee = match lab.path("run/run.json").exists() && roll % 2 == 0 {
            true => lab.start(&format!("resume run -j {}", 1 + roll / 2 % 3)),
            false => lab.start(&format!("{run} --rounds 1000000 --out run --continue")),
        };
        let how = [Signal::KILL, Signal::KILL, Signal::TERM, Signal::INT][roll / 12 % 4];
        // A background job inherits an ignored SIGINT, until the referee is up and catches it.
        if roll / 6 % 2 == 0 || how == Signal::INT {
            wait_until("more games are played", || length() > before);
        }
        // Not a wait for anything: it picks the instant of the kill.
        std::thread::sleep(Duration::from_micros(rng.next_u64() % 15_000));
        let outcome = referee.stop_with(how);
        assert!(matches!(outcome.code, None | Some(130)), "{outcome:?}");
    }
    let round = |line: &String| line.split(',').nth(1)?.parse::<u64>().ok();
    let rounds = lab.lines("run/games.csv").iter().filter_map(round).max().unwrap() + 1;
    lab.ok(&format!("resume run --rounds {rounds}"));
    lab.ok(&format!("{run} --rounds {rounds} --out whole"));
    assert!(lab.games("run") == lab.games("whole"));
    assert_eq!(lab.tables("run"), lab.tables("whole"));
    assert_eq!(number(&lab.table("run/standings.csv")[0], "games"), 4.0 * rounds as f64);
}

#[test]
fn an_analysis_that_ends_after_its_run_leaves_the_final_standings() {
    let lab = Lab::with_fixtures();
    let referee = lab.start(&format!("{GATED} --out run"));
    lab.await_gate();
    wait_until("the finished games are in the file", || lab.lines("run/games.csv").len() == 5);
    // While this is held, neither of the two can write its tables.
    let tables = std::fs::File::create(lab.path("run/.tables-lock")).unwrap();
    tables.lock().unwrap();
    let mut analysis = lab.start("analyze run --empties 4");
    analysis.read_past("of 4 games");
    lab.write("open", "");
    wait_until("the run has its games", || lab.lines("run/games.csv").len() == 11);
    drop(tables);
    referee.finish().exits(0);
    analysis.finish().exits(0);
    assert_eq!(column(&lab.table("run/standings.csv"), "games"), ["10", "10"]);
}
