//! A bad bot loses that one game, with the right ending and a cause in plain words.

use crate::lab::{Lab, column, expect_in, number};

/// The bot misbehaves in game 1 only. Returns the lab, whose run is in `run`.
#[track_caller]
fn loses_one_game(mode: &str, flags: &str, ending: &str, cause: &str) -> Lab {
    let lab = Lab::with_fixtures();
    let mut command = lab.command(&format!("--rounds 2 -j 1 --seed 1 --out run {flags}"));
    let said =
        crate::lab::Outcome::of(command.args([&format!("bad=./misfit {mode}"), "random"])).exits(0);
    let games = lab.games("run");
    assert_eq!(
        column(&games, "ending"),
        [ending, "finished", "finished", "finished"],
        "{:?}",
        games[0]
    );
    assert_eq!(games[0]["winner"], "random");
    let evidence = lab.read("run/forfeits/1.txt");
    for text in [&games[0]["detail"], &evidence, &said.stdout] {
        expect_in(text, cause);
        assert!(!text.contains('\x1b'));
    }
    said.prints(&format!("bad: 1 {ending}"));
    lab
}

#[test]
fn it_hangs() {
    loses_one_game("hang", "", "timeout", "no answer within 1 s");
}

#[test]
fn it_answers_late_and_that_answer_reaches_no_other_game() {
    loses_one_game("late", "", "timeout", "within 1 s");
}

#[test]
fn an_empty_clock_loses_though_each_move_is_within_the_margin() {
    let lab = Lab::with_fixtures();
    lab.write(
        "referee.toml",
        "[[bot]]\nname = 'slow'\ncommand = './misfit ponder 30'\ntc = '0.1+0'",
    );
    lab.ok("slow random --time-margin 200ms --move-time 30s --rounds 1 --seed 1 --out run");
    assert_eq!(lab.endings("run"), ["timeout"; 2]);
    // Ten moves use up the clock and the margin, and one more may be found at the last look.
    let games = lab.games("run");
    assert!(number(&games[0], "black_moves") <= 11.0 && number(&games[1], "white_moves") <= 11.0);
}

#[test]
fn it_writes_blank_lines_without_end() {
    loses_one_game("blanks", "", "timeout", "no answer within 1 s");
}

#[test]
fn it_leaves_its_answer_without_a_line_break() {
    loses_one_game("unended", "", "timeout", "no line break");
}

/// What `work` starts inherits the one core, and leaves the others to the tests beside it.
#[cfg(target_os = "linux")]
fn on_one_core(work: fn()) {
    let pinned = move || {
        let mut core = rustix::thread::CpuSet::new();
        core.set(rustix::thread::sched_getcpu());
        rustix::thread::sched_setaffinity(None, &core).unwrap();
        work();
    };
    std::thread::spawn(pinned).join().unwrap();
}

#[test]
#[cfg(target_os = "linux")]
fn its_own_threads_crowd_its_core() {
    // On a busy machine it is starved as well, and either cause names the core.
    on_one_core(|| drop(loses_one_game("crowd", "", "timeout", " core")));
}

#[cfg(target_os = "linux")]
fn rivals(lab: &Lab, count: usize) -> Vec<crate::lab::Running> {
    let spin = || lab.program("sh").args(["-c", "while :; do :; done"]).spawn().unwrap();
    (0..count).map(|_| crate::lab::Running(Some(spin()))).collect()
}

#[test]
#[cfg(target_os = "linux")]
fn on_a_busy_core_an_endless_loop_loses_and_a_sound_bot_does_not() {
    on_one_core(|| {
        let lab = Lab::with_fixtures();
        let _rivals = rivals(&lab, 4);
        lab.write("busy.sh", "read -r _; echo '{\"move\":\"d3\"}'; read -r _; while :; do :; done");
        lab.ok("grade 60ms:busy.sh --no-sandbox --goal random,0.5,10 --move-time 30s --rounds 1 --out marks");
        assert_eq!(lab.endings("marks"), ["timeout"; 2]);
        assert_eq!(column(&lab.games("marks"), "starved"), ["0"; 2]);
        assert_eq!(column(&lab.table("marks/marks.csv"), "set_aside"), ["0"]);
        lab.ok("'100ms:./misfit work 50' random --size 4 --move-time 30s --rounds 1 --out run");
        lab.expect_no_forfeit("run", 2);
    });
}

#[test]
fn it_exits_and_the_evidence_has_everything() {
    let lab = loses_one_game("exit", "", "crash", "exited with status 3: ValueError: no good move");
    let evidence = lab.read("run/forfeits/1.txt");
    let reproduce = format!("referee replay {} 1 --rerun", lab.path("run").display());
    for part in ["a  b  c  d", r#"{"protocol":1,"game":1,"#, "    thinking\n", &reproduce] {
        expect_in(&evidence, part);
    }
    let standings = lab.table("run/standings.csv");
    let forfeits = |bot: &str| {
        standings
            .iter()
            .find(|row| row["bot"] == bot)
            .map(|row| [&row["forfeits"], &row["forfeit_wins"]].map(String::as_str))
    };
    assert_eq!([forfeits("bad"), forfeits("random")], [Some(["1", "0"]), Some(["0", "1"])]);
}

#[test]
#[cfg_attr(windows, ignore = "needs Unix")]
fn it_is_killed() {
    loses_one_game("signal 9", "", "crash", "killed by signal 9 (SIGKILL)");
}

#[test]
fn it_exits_while_its_child_holds_the_pipe() {
    loses_one_game("bequeath", "--move-time 10min", "crash", "exited with status 4");
}

#[test]
fn it_closes_its_output() {
    loses_one_game("close", "--move-time 10min", "crash", "closed its stdin or stdout");
}

#[test]
fn it_writes_one_line_without_end() {
    loses_one_game("babble", "", "bad_reply", "over 64 KiB");
}

#[test]
fn it_writes_bytes_that_are_not_utf8() {
    loses_one_game("binary", "", "bad_reply", "not UTF-8: `\\xff\\xfe`");
}

#[test]
fn it_prints_debug_text_on_stdout() {
    loses_one_game("debug", "", "bad_reply", "debug text on stdout: `depth 3 \\u{1b}[2J`");
}

#[test]
fn its_reply_has_the_wrong_shape_or_square() {
    for (reply, ending, cause) in [
        ("d3", "bad_reply", "a bare square"),
        ("{'move': 'd3'}", "bad_reply", "single quotes"),
        (r#"{"move":[2,3]}"#, "bad_reply", "no string under"),
        (r#"{"move":"d4"}"#, "illegal_move", "d4 is already taken"),
        (r#"{"move":"pass"}"#, "illegal_move", "the bot passed"),
        (r#"{"move":"=z9"}"#, "illegal_move", "is not a square"),
    ] {
        loses_one_game(&format!("say {}", shell_words::quote(reply)), "", ending, cause);
    }
}

#[test]
#[cfg(target_os = "linux")]
fn its_children_together_go_over_the_memory_limit() {
    loses_one_game(
        "hog",
        "--memory 100MiB --move-time 10min",
        "memory",
        "over the --memory limit of 100.0 MiB",
    );
}

#[test]
fn habits_that_lose_every_game_are_recognised() {
    for (mode, ending, cause) in [
        ("twice", "illegal_move", "answered twice"),
        ("swap", "illegal_move", "row and column may be swapped"),
        ("deaf", "timeout", "never read the request"),
        ("once", "crash", "must loop"),
    ] {
        let lab = Lab::with_fixtures();
        lab.ok(&format!("'./misfit {mode}' random --rounds 1 --seed 1 --out run"));
        for game in lab.games("run") {
            assert_eq!([&game["ending"], &game["winner"]], [ending, "random"], "{mode}");
            expect_in(&game["detail"], cause);
        }
    }
}

#[test]
fn evidence_is_kept_for_a_bots_first_hundred_forfeits() {
    let lab = Lab::with_fixtures();
    lab.ok(
        r#"'./misfit always "{\"move\":\"h8\"}"' random --size 4 --rounds 55 --seed 1 --out run"#,
    )
    .prints("110 illegal_move");
    assert_eq!(lab.snapshot("run/forfeits").len(), 100);
}

#[test]
fn bots_that_fail_the_warm_up_are_all_named_and_nothing_is_played() {
    let lab = Lab::with_fixtures();
    lab.ok("--rounds 1 --seed 1 --size 4");
    let (before, latest) =
        (lab.snapshot("results"), lab.path("results/latest").canonicalize().unwrap());
    lab.run("a='./misfit dead' b='./misfit unflushed' c='./misfit always d3' d='./misfit mute' random --startup-time 0s")
        .refuses("4 bots could not start")
        .notes("a: the program exited with status 101: no weights")
        .notes("b: output not flushed")
        .notes("c: the bot's reply `d3` is a bare square")
        .notes("d: no answer within 1 s, and the bot never read the request")
        .notes("--keep-going");
    assert_eq!(
        (lab.snapshot("results"), lab.path("results/latest").canonicalize().unwrap()),
        (before, latest)
    );
}

#[test]
fn with_keep_going_they_lose_without_being_started_again() {
    let lab = Lab::with_fixtures();
    lab.ok("a='./misfit dead' b='./misfit dead' random --keep-going --rounds 2 --seed 1 --out run")
        .prints("In 4 more games neither bot could start");
    let games = lab.games("run");
    assert_eq!(column(&games[..6], "result"), ["none", "none", "white", "black", "white", "black"]);
    assert_eq!((lab.endings("run"), lab.lines("pids").len()), (vec!["no_start".to_owned(); 12], 2));
    assert_eq!(column(&lab.table("run/standings.csv"), "games"), ["8", "4", "4"]);
    let tables = lab.tables("run");
    lab.ok("report run");
    assert_eq!(lab.tables("run"), tables);
    for game in 1..=4 {
        lab.ok(&format!("replay run {game} --rerun")).prints("the same game as in the run");
    }
}

#[test]
#[cfg_attr(windows, ignore = "needs Unix")]
fn the_summary_gives_a_cause_for_each_kind_of_forfeit() {
    let lab = Lab::with_fixtures();
    lab.write("mine.sh", "mkdir started || exec ./misfit dead\nexec ./misfit exit");
    lab.ok("mine.sh random --rounds 1 --seed 1 -j 1")
        .prints("first crash in game 1: the program exited with status 3")
        .prints("first no_start in game 2: the program exited with status 101: no weights");
}

#[test]
fn the_advice_to_check_a_bot_keeps_the_board_size() {
    Lab::with_fixtures()
        .run("'./misfit dead' random --size 6")
        .refuses("`referee check BOT --size 6`");
}

#[test]
fn a_rerun_shows_the_traffic_and_leaves_the_run_untouched() {
    let lab = loses_one_game("exit", "", "crash", "status 3");
    let before = lab.snapshot("run");
    lab.ok("replay run 1 --rerun")
        .prints(r#"bad > {"protocol":1,"game":1,"#)
        .prints(r#"random < {"move":""#)
        .prints("bad ! thinking")
        .prints("the same game as in the run");
    lab.ok("replay run 1")
        .prints("9. Black plays")
        .prints("Black forfeits (crash)")
        .prints("White wins");
    assert_eq!(lab.snapshot("run"), before);
}

#[test]
#[cfg_attr(windows, ignore = "needs Unix")]
fn a_rerun_joins_pieces_of_stderr_and_says_where_it_parts_from_the_run() {
    let lab = Lab::new();
    lab.copy_bot("starter.sh", "mine.sh");
    lab.ok("mine.sh random --rounds 1 --seed 1 --out run");
    lab.write("mine.sh", r#"while read -r _; do printf 'half ' >&2; echo '{"move":"z9"}'; done"#);
    lab.ok("replay run 1 --rerun")
        .prints("mine ! half half ")
        .prints("at move 9: the end of the game (`illegal_move`) here");
}
