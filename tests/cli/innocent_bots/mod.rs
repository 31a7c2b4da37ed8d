//! An innocent bot loses nothing, whatever happens around it.

mod hardships;
mod neighbours;

use referee::protocol::Request;

use crate::lab::{Lab, expect_in};

#[test]
fn it_prints_a_banner_and_loads_for_longer_than_a_move() {
    let lab = Lab::with_fixtures();
    lab.ok("slow='./misfit slow-start' random --rounds 2 --seed 1 --out run");
    lab.expect_no_forfeit("run", 4);
    expect_in(&lab.read("run/logs/slow.log"), "--- warm-up ---\n(on stdout) Loading the model\n");
}

#[test]
fn its_replies_have_spaces_capitals_extra_keys_and_blank_lines() {
    let lab = Lab::with_fixtures();
    lab.ok("'./misfit loose' random --rounds 2 --seed 1 -j 1 --out run");
    lab.expect_no_forfeit("run", 4);
    assert_eq!(lab.lines("pids").len(), 1);
}

#[test]
fn it_floods_stderr_and_its_log_is_capped() {
    let lab = Lab::with_fixtures();
    lab.ok("loud='./misfit flood' random --rounds 2 --seed 1 --move-time 30s --out run");
    lab.ok("resume run --rounds 3");
    lab.expect_no_forfeit("run", 6);
    let log = lab.read("run/logs/loud.log");
    assert_eq!(log.len(), 10 << 20);
    assert!(log.ends_with("the rest is dropped ---\n"));
}

#[test]
fn its_stderr_is_marked_by_game_and_it_gets_to_say_goodbye() {
    let lab = Lab::with_fixtures();
    lab.ok("polite='./misfit polite' random --rounds 1 --seed 1 --size 4 -j 1 --out run");
    let mut lines = lab.lines("run/logs/polite.log");
    lines.dedup();
    assert_eq!(
        lines,
        [
            "--- warm-up ---",
            "in game 0",
            "--- game 1 ---",
            "in game 1",
            "--- game 2 ---",
            "in game 2",
            "goodbye"
        ]
    );
}

#[test]
fn it_exits_between_games_and_is_replaced_unscored() {
    let lab = Lab::with_fixtures();
    lab.ok("'./misfit quitter' random --rounds 20 --seed 1 --size 4 -j 1 --out run");
    lab.expect_no_forfeit("run", 40);
    assert!(lab.lines("pids").len() > 1);
}

#[test]
fn more_games_at_once_than_cores_get_a_warning() {
    Lab::new()
        .ok("--rounds 1 --seed 1 --size 4 -j 1000")
        .notes("warning: -j 1000 is more than the");
}

#[test]
fn a_clock_is_shown_gains_its_increment_and_can_run_out() {
    let lab = Lab::with_fixtures();
    lab.ok("'./misfit spy heard' random --size 4 --rounds 1 --seed 1 -j 1 --tc 100+50 --out run");
    let requests =
        lab.lines("heard").into_iter().map(|line| serde_json::from_str::<Request>(&line).unwrap());
    let game: Vec<Request> = requests.filter(|request| request.game == 1).collect();
    let [first, second] = [0, 1].map(|turn| game[turn].clock.unwrap());
    assert_eq!([first.left_ms, first.increment_ms, first.opponent_ms], [100_000, 50_000, 100_000]);
    assert!((100_001..=150_000).contains(&second.left_ms) && game[0].time_ms < first.left_ms);

    lab.ok("'./misfit ponder 200' random --rounds 1 --seed 1 --tc 1 --out flag");
    assert_eq!(lab.endings("flag"), ["timeout"; 2]);
}

#[test]
fn the_margin_forgives_a_late_answer() {
    let lab = Lab::with_fixtures();
    lab.ok("'./misfit ponder 100' random --size 4 --rounds 1 --seed 1 --move-time 1ms --time-margin 1min --out run");
    lab.expect_no_forfeit("run", 2);
}

#[test]
fn restart_gives_each_game_new_processes() {
    let lab = Lab::with_fixtures();
    lab.ok("'./misfit fair' random --size 4 --rounds 3 --restart --seed 1 --out run");
    lab.expect_no_forfeit("run", 6);
    assert_eq!(lab.lines("pids").len(), 1 + 6);
}

#[test]
#[cfg(unix)]
fn its_log_is_safe_to_print() {
    let lab = Lab::new();
    lab.copy_bot("starter.sh", "mine.sh");
    lab.write("mine.sh", format!("echo 'é\t\x1b\u{9b}\u{202e}' >&2\n{}", lab.read("mine.sh")));
    lab.ok("mine.sh random --size 4 --rounds 1 --seed 1 --out run").prints("stderr in logs/");
    assert_eq!(lab.lines("run/logs/mine.log")[1], "é\t\\u{1b}\\u{9b}\\u{202e}");
}
