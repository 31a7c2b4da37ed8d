//! GTP and NBoard engines, and CodinGame bots.

use referee::othello::{Game, Size};

use crate::lab::{Lab, Row, column, expect_in, is_alive};

fn has_a_pass(game: &Row) -> bool {
    let mover = |plies: usize| {
        Game::from_transcript(Size::Eight, &game["moves"][..2 * plies]).unwrap().to_move()
    };
    (1..game["moves"].len() / 2).any(|plies| mover(plies) == mover(plies - 1))
}

#[test]
fn an_edax_runs_beside_its_data_and_is_sent_no_pass_or_time_command() {
    let lab = Lab::with_fixtures();
    lab.write("edax/data/eval.dat", "");
    lab.write(
        "referee.toml",
        "[[bot]]\nname = 'edax'\ncommand = '../foreigner edax'\nprotocol = 'gtp'\ndir = 'edax'",
    );
    lab.ok("edax random --rounds 10 --seed 1 --tc 60+1 --out run");
    lab.expect_no_forfeit("run", 20);
    assert!(lab.games("run").iter().any(has_a_pass));
    lab.ok("check edax");
}

#[test]
#[cfg_attr(windows, ignore = "needs Unix")]
fn an_egaroucid_is_told_to_quit_and_then_killed() {
    let lab = Lab::with_fixtures();
    lab.ok("engine='gtp:sh -c \"echo $$ >>pids; exec ./foreigner egaroucid\"' random --rounds 3 --seed 1 --out run");
    lab.expect_no_forfeit("run", 6);
    expect_in(&lab.read("run/logs/engine.log"), "told to quit");
    assert!(!lab.read("pids").lines().any(is_alive));
    lab.run("'gtp:./foreigner egaroucid' random --size 6").refuses("only on 8x8");
    lab.run("'gtp:./foreigner egaroucid-without-weights' random")
        .refuses("exited with status 0 without answering");
}

#[test]
fn resigning_is_a_loss_but_no_forfeit_and_refusing_a_move_is_one() {
    let lab = Lab::with_fixtures();
    lab.ok("'gtp:./foreigner resigner' random --rounds 1 --seed 1 --out run");
    assert_eq!(
        (lab.endings("run"), column(&lab.games("run"), "winner")),
        (vec!["resigned".into(); 2], vec!["random".into(); 2])
    );
    assert_eq!(column(&lab.table("run/standings.csv"), "forfeits"), ["0", "0"]);
    lab.ok("export run").prints("RE[-64.000:r]");

    lab.ok("'gtp:./foreigner refuser' random --rounds 1 --seed 1 --out refused")
        .prints("2 bad_reply");
    expect_in(&lab.read("refused/forfeits/1.txt"), "with the reply `? illegal move`");
}

#[test]
fn a_gtp_engine_is_told_its_time_on_request_and_need_not_understand() {
    let lab = Lab::with_fixtures();
    let engines = "a='gtp:./foreigner timed' b='gtp:./foreigner egaroucid' --rounds 1 --send-clock";
    for (run, limit, told) in [
        ("clock", "--tc 600.9+0", ["time_settings 600 0 0", "time_left black 600 0"]),
        (
            "short",
            "--move-time 900ms --time-margin 1min",
            ["time_settings 1 1 1", "time_left white 1 1"],
        ),
        ("move", "--move-time 30s", ["time_settings 30 30 1", "time_left white 30 1"]),
    ] {
        lab.ok(&format!("{engines} {limit} --seed 1 --out {run}"));
        lab.expect_no_forfeit(run, 2);
        told.iter().for_each(|command| expect_in(&lab.read(&format!("{run}/logs/a.log")), command));
    }
}

#[test]
fn nboard_engines_are_sent_their_depth_and_every_pass_and_keep_their_process() {
    let lab = Lab::with_fixtures();
    lab.write(
        "referee.toml",
        "[[bot]]\nname = 'edax'\ncommand = './foreigner edax-nboard'\nprotocol = 'nboard:12'",
    );
    lab.ok(
        "edax ntest='nboard:./foreigner ntest' --rounds 10 --seed 1 -j 1 --move-time 30s --out run",
    );
    lab.expect_no_forfeit("run", 20);
    assert!(lab.games("run").iter().any(has_a_pass));
    for (log, depth) in [("run/logs/edax.log", "depth 12"), ("run/logs/ntest.log", "depth 6")] {
        expect_in(&lab.read(log), depth);
        assert_eq!(lab.read(log).matches("started").count(), 1);
    }
    lab.ok("check edax --move-time 30s").prints("ok    several games in one process");
    lab.run("edax random --size 6").refuses("only on 8x8");
}

#[test]
fn a_bot_entered_under_the_wrong_protocol_is_told_the_right_one() {
    let lab = Lab::with_fixtures();
    lab.run(
        "a='./foreigner timed' b='./foreigner plain' c='./foreigner ntest' d='codingame:./misfit first' \
         --startup-time 1s -j 4",
    )
    .refuses("a: the bot seems to speak the GTP protocol, not JSON; write gtp: before the")
    .notes("b: the bot seems to speak the CodinGame protocol")
    .notes("c: the bot seems to speak the NBoard protocol")
    .notes("d: the bot seems to speak the JSON protocol, not CodinGame");
}

#[test]
fn a_codingame_bot_that_cannot_start_is_found_by_a_trial_turn() {
    let lab = Lab::with_fixtures();
    let bot = "old='codingame:./misfit dead'";
    lab.run(&format!("new=random {bot} --sprt 0,20"))
        .refuses("could not start")
        .notes("no weights");
    lab.run(&format!("check {bot}")).exits(2).prints("FAIL  start-up");
}

#[test]
fn codingame_bots_play_unchanged_and_an_expert_is_told_every_move() {
    let lab = Lab::with_fixtures();
    lab.ok("expert='codingame:./foreigner expert' 'codingame:./foreigner plain' --rounds 15 --seed 1 --out run");
    lab.expect_no_forfeit("run", 30);
    for told in ["told 0 moves", "told 1 moves", "told 2 moves"] {
        expect_in(&lab.read("run/logs/expert.log"), told);
    }
    lab.ok("check 'codingame:./foreigner expert'");
}

#[test]
#[cfg_attr(windows, ignore = "needs Unix")]
fn a_codingame_bots_first_turn_gets_the_start_up_time() {
    let lab = Lab::with_fixtures();
    lab.ok("'codingame:sh -c \"sleep 2; exec ./foreigner plain\"' random --rounds 1 --seed 1 --out run");
    lab.expect_no_forfeit("run", 2);
}

#[test]
fn a_codingame_bot_that_assumes_the_start_position_is_found_out() {
    let lab = Lab::with_fixtures();
    let bot = "'codingame:./foreigner from-start'";
    lab.run(&format!("check {bot}"))
        .exits(2)
        .prints("FAIL  a game from an opening")
        .prints("--opening-plies 0");
    lab.ok(&format!("{bot} random --rounds 1 --seed 1 --out run"));
    expect_in(&lab.read("run/forfeits/1.txt"), "--opening-plies 0");
    lab.ok(&format!("check {bot} --opening-plies 0"));
}

#[test]
#[ignore = "needs gtp-rhino, from the grhino package, on PATH"]
fn the_real_grhino_plays_two_hundred_games() {
    let lab = Lab::new();
    lab.ok("'gtp:gtp-rhino -l 1 -b 0' minimax:2 --rounds 100 --seed 1 --move-time 30s --out run");
    lab.expect_no_forfeit("run", 200);
    assert!(lab.games("run").iter().any(has_a_pass));
}
