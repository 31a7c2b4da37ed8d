//! Intervals, the closing sentence and sequential tests, as a user meets them.

use crate::lab::{Lab, Row, column, expect_in, number};

fn last_line(lab: &Lab, arguments: &str) -> String {
    lab.ok(arguments).stdout.lines().last().unwrap().to_owned()
}

#[test]
fn the_summary_ends_in_a_plain_sentence() {
    let lab = Lab::new();
    expect_in(
        &last_line(&lab, "--rounds 300 --seed 1"),
        "greedy is stronger than random by about ",
    );
    expect_in(
        &last_line(&lab, "minimax:4 random --rounds 10 --seed 1 --move-time 10s"),
        "by at least 166 Elo, having won every game",
    );
    let same = "a and b made the same moves in every pair of games, so these games cannot \
                tell them apart. To compare their speed and how many positions they search, give \
                both to `referee bench`.";
    assert_eq!(last_line(&lab, "a=random b=random --rounds 20 --seed 1"), same);
    let test = lab.run("a=random b=random --sprt 0,50 --seed 1 --json").exits(3).prints("\"h0\"");
    assert!(test.stderr.trim_end().ends_with(same) && !test.stderr.contains("The change"));
    let close = last_line(&lab, "greedy random --rounds 5 --seed 1");
    expect_in(&close, "too close to call");
    expect_in(&close, "more rounds would show whether");
}

#[test]
fn a_single_won_round_gives_a_wide_interval_and_empty_cells() {
    let lab = Lab::new();
    lab.ok("minimax:4 random --rounds 1 --seed 1 --move-time 10s --out run")
        .prints("too close to call");
    let winner = &lab.table("run/pairings.csv")[0];
    let found = ["score", "score_low", "score_high", "elo", "elo_high", "los"]
        .map(|name| winner[name].as_str());
    assert_eq!(found, ["1.000000", "0.206549", "1.000000", "", "", "0.841345"]);
    let standings = lab.table("run/standings.csv");
    assert!(
        number(&standings[0], "elo") > 0.0
            && standings[0]["elo_high"].is_empty()
            && standings[1]["elo_low"].is_empty()
    );
}

#[test]
fn repeated_games_narrow_no_interval_and_get_a_warning() {
    let lab = Lab::with_fixtures();
    let run = "'./misfit first' './misfit last' --opening-plies 0";
    lab.ok(&format!("{run} --rounds 1 --out one"));
    lab.ok(&format!("{run} --rounds 100 --out many"))
        .notes("only 2 of the 200 games")
        .notes("--opening-plies");
    for name in ["score_low", "score_high", "los", "distinct_games"] {
        assert_eq!(column(&lab.tables("many")[1], name), column(&lab.tables("one")[1], name));
    }
    lab.run(&format!("{run} --sprt 0,10"))
        .exits(4)
        .prints("Undecided after 20 rounds: most pairs of games repeat");
}

#[test]
fn a_sequential_test_gives_its_verdict_as_the_exit_code() {
    let lab = Lab::new();
    for model in ["logistic", "normalized"] {
        let test = format!("--sprt -10,30 --sprt-model {model} --seed 1");
        lab.ok(&format!("greedy random {test}"))
            .prints("H1 accepted")
            .prints("(-2.94, 2.94)")
            .prints("approximate");
        lab.run(&format!("random greedy {test}")).exits(3).prints("H0 accepted");
        lab.run(&format!("greedy random {test} --rounds 2"))
            .exits(4)
            .prints("Undecided after 2 rounds, the cap");
    }
}

#[test]
fn a_sequential_test_stops_at_the_same_pair_at_any_concurrency_and_across_a_resume() {
    let lab = Lab::new();
    let test = "random greedy --sprt 0,10 --seed 4";
    lab.run(&format!("{test} -j 1 --out one")).exits(3);
    lab.run(&format!("{test} -j 4 --out four")).exits(3);
    lab.run(&format!("{test} -j 3 --rounds 7 --out resumed")).exits(4);
    lab.run("resume resumed --rounds 100000").exits(3);
    for other in ["four", "resumed"] {
        assert_eq!((lab.games(other), lab.tables(other)), (lab.games("one"), lab.tables("one")));
        assert_eq!(
            column(&lab.table(&format!("{other}/games.csv")), "game"),
            column(&lab.games("one"), "game")
        );
    }
    let before = lab.read("four/games.csv");
    lab.run("resume four").exits(3).prints("H0 accepted");
    assert_eq!(lab.read("four/games.csv"), before);
}

#[test]
fn a_verdict_that_rests_on_forfeits_says_so() {
    let lab = Lab::with_fixtures();
    let bots = "new=random old='./misfit once' --seed 1";
    expect_in(
        &last_line(&lab, &format!("{bots} --rounds 3")),
        "old forfeited all 6 of its games against new",
    );
    lab.run(&format!("{bots} --sprt 0,200 --out test"))
        .exits(4)
        .prints("may lead only because of its opponent's failures")
        .prints("most often by crash");
    lab.ok("resume test --max-forfeits 1000").prints("The change passes").prints("old forfeited ");
    lab.run("new='./misfit once' old=random --seed 1 --sprt 0,200").exits(3);
}

#[test]
fn a_bot_that_scores_a_third_does_not_pass() {
    let lab = Lab::new();
    let test = "new=random old=minimax:1 --size 4 --sprt=-10,0 --move-time 10s";
    for seed in [19, 49] {
        lab.run(&format!("{test} --seed {seed}")).exits(3);
    }
    // Without its cap, this is a run that an earlier release ended with a pass.
    lab.begin_under_the_old_seeds(&format!("{test} --seed 24"), "run");
    lab.run("resume run --rounds 69").exits(4);
    let settings = lab.read("run/run.json").replace(r#""rounds": 69"#, r#""rounds": null"#);
    lab.write("run/run.json", settings);
    lab.ok("report run")
        .prints("LLR -1.80")
        .prints("[20, 11, 36, 1, 1]")
        .prints("Undecided so far");
    lab.run("resume run").exits(3);
}

#[test]
fn replays_count_in_full_for_random_bots_and_once_for_fixed_ones() {
    let lab = Lab::new();
    lab.ok("greedy random --opening-plies 0 --rounds 60 --seed 1")
        .prints("is based on 1 opening. Other openings may give a different result.\n");
    let fixed = "'./misfit first' './misfit last' --opening-plies 3";
    Lab::with_fixtures()
        .ok(&format!("{fixed} --rounds 42 --seed 1"))
        .prints("is based on 14 openings")
        .prints("42 pairs of games tell you only as much as 14 would")
        .prints("more rounds will not help");
    Lab::with_fixtures()
        .ok("'./misfit first' './misfit first 2' --size 4 --rounds 90 --seed 1")
        .prints("90 pairs of games tell you only as much as 30 would");
}

#[test]
fn a_short_list_gets_advice_to_add_openings_and_none_to_add_rounds() {
    let lab = Lab::new();
    lab.write("three.txt", "f5d6\nf5f6\nf5f4\n");
    let line = last_line(&lab, "greedy random --openings three.txt --rounds 3 --seed 3");
    expect_in(&line, "and this run has 3. Use more openings");
    assert!(!line.contains("more rounds"), "{line}");
    lab.run("greedy random --openings three.txt --rounds 3 --seed 1 --sprt 0,5")
        .exits(4)
        .prints("Every opening has been played");
}

#[test]
fn a_gap_that_no_game_bounds_is_named_and_left_open() {
    let lab = Lab::with_fixtures();
    let bots = "s1=random s2=random w1='./misfit once' w2='./misfit once'";
    lab.ok(&format!("{bots} --rounds 3 --seed 1 --out run"))
        .notes("s1 and s2 won every game against the other bots, so the difference in strength cannot be measured");
    let standings = lab.table("run/standings.csv");
    let is_open = |end: &str| standings.iter().map(|row| row[end].is_empty()).collect::<Vec<_>>();
    assert_eq!(is_open("elo_high"), [true, true, false, false]);
    assert_eq!(is_open("elo_low"), [false, false, true, true]);
}

/// Lets `edit` change the cells of each game, as in a spreadsheet.
fn edit_games(lab: &Lab, mut edit: impl FnMut(&mut Row, &[Row])) {
    let games = lab.table("run/games.csv");
    let header = lab.lines("run/games.csv").remove(0);
    let mut sheet = csv::Writer::from_path(lab.path("run/games.csv")).unwrap();
    sheet.write_record(header.split(',')).unwrap();
    for mut game in games.clone() {
        edit(&mut game, &games);
        sheet.write_record(header.split(',').map(|name| &game[name])).unwrap();
    }
}

#[test]
fn the_last_line_names_a_bot_that_clearly_beats_the_leader() {
    let lab = Lab::new();
    lab.begin_under_the_old_seeds(
        "a=random b=random c=random d=random e=random --size 4 --seed 1",
        "run",
    );
    lab.ok("resume run --rounds 10");
    // Each beats all that come after it, but for the last, which beats the first.
    edit_games(&lab, |game, all| {
        let is_upset = [&game["black"], &game["white"]].iter().all(|bot| "ae".contains(*bot));
        let color = if (game["black"] < game["white"]) != is_upset { "black" } else { "white" };
        let is_fit = |other: &&Row| other["round"] == game["round"] && other["result"] == color;
        let model = all.iter().find(is_fit).unwrap_or(game).clone();
        for name in ["result", "black_discs", "white_discs", "moves", "black_moves", "white_moves"]
        {
            game.insert(name.to_owned(), model[name].clone());
        }
        game.insert("winner".to_owned(), game.get(&game["result"]).cloned().unwrap_or_default());
    });
    expect_in(&last_line(&lab, "report run"), "But a loses clearly to e, scoring ");
}

#[test]
fn the_summary_says_when_the_machine_starved_a_bot() {
    let lab = Lab::with_fixtures();
    lab.ok("random slow='./misfit once' --size 4 --rounds 1 --seed 1 --out run");
    edit_games(&lab, |game, _| {
        game.insert("ending".to_owned(), "timeout".to_owned());
        game.insert("starved".to_owned(), u8::from(game["game"] == "1").to_string());
    });
    lab.ok("report run")
        .prints("slow: 2 timeout")
        .prints("the computer was overloaded during 1 timeout");
}
