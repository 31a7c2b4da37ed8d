//! Ordinary runs, and what they print and write.

use std::collections::HashSet;

use referee::othello::{Color, Game, Size};
use referee::protocol::Request;

use crate::lab::{Lab, column, expect_in, number};

#[test]
fn a_thousand_rounds_in_an_empty_folder_give_standings_that_equal_a_recount() {
    let lab = Lab::new();
    let said = lab.ok("--rounds 1000").prints("1000 rounds x 1 pairing x 2 colours = 2000 games");
    said.prints("referee new")
        .prints("seed ")
        .prints("Head to head")
        .prints("By colour")
        .prints("Files in results/");
    let games = lab.games("results/latest");
    assert!(column(&games, "game").into_iter().eq((1..=2000).map(|game| game.to_string())));

    for game in &games {
        let played = Game::from_transcript(Size::Eight, &game["moves"]).unwrap();
        let discs =
            [Color::Black, Color::White].map(|color| f64::from(played.position().count(color)));
        assert_eq!(
            (played.to_move(), discs),
            (None, [number(game, "black_discs"), number(game, "white_discs")])
        );
        let winner =
            played.position().leader().map_or("", |color| &game[&color.to_string().to_lowercase()]);
        assert_eq!(game["winner"], winner);
        assert_eq!(
            number(game, "black_moves") + number(game, "white_moves") + 8.0,
            played.moves().len() as f64
        );
    }
    for pair in games.chunks(2) {
        assert_eq!(
            [&pair[0]["black"], &pair[1]["white"], &pair[0]["opening"]],
            ["random", "random", &pair[1]["opening"]]
        );
    }
    assert_eq!(column(&games, "opening").into_iter().collect::<HashSet<_>>().len(), 1000);

    let won_by = |name: &str| games.iter().filter(|game| game["winner"] == name).count() as f64;
    for standing in lab.table("results/latest/standings.csv") {
        let (wins, draws) = (won_by(&standing["bot"]), won_by(""));
        let found = ["games", "wins", "draws", "losses", "win_rate", "score"]
            .map(|name| number(&standing, name));
        assert_eq!(
            found,
            [
                2000.0,
                wins,
                draws,
                2000.0 - wins - draws,
                wins / 2000.0,
                (2.0 * wins + draws) / 4000.0
            ]
        );
    }
}

#[test]
fn the_files_have_the_promised_columns() {
    let lab = Lab::new();
    lab.ok("--rounds 1 --out run");
    let header = |name: &str| lab.lines(&format!("run/{name}.csv")).remove(0);
    assert_eq!(
        header("games"),
        "game,round,black,white,result,winner,ending,black_discs,white_discs,opening,moves,\
         black_moves,white_moves,black_ms,white_ms,black_max_ms,white_max_ms,detail,black_id,white_id,seed_key,starved,run"
    );
    assert_eq!(
        header("standings"),
        "rank,bot,games,wins,draws,losses,win_rate,score,score_low,score_high,elo,elo_low,elo_high,\
         disc_diff,forfeits,forfeit_wins,ms_per_move,max_ms,rating,rating_low,rating_high,rating_board"
    );
    assert_eq!(
        header("pairings"),
        "bot,opponent,games,wins,draws,losses,win_rate,score,score_low,score_high,elo,elo_low,elo_high,\
         los,forfeits,forfeit_wins,distinct_games"
    );
    expect_in(&lab.read("run/run.json"), "\"format\": 4");
}

#[test]
fn one_seed_gives_the_same_games_at_any_concurrency() {
    let lab = Lab::new();
    for (out, flags) in [("one", "--seed 7 -j 1"), ("four", "--seed 7 -j 4"), ("other", "--seed 8")]
    {
        lab.ok(&format!("random greedy minimax:1 --rounds 40 --out {out} {flags}"));
    }
    assert_eq!(lab.games("one"), lab.games("four"));
    assert_eq!(lab.tables("one"), lab.tables("four"));
    assert_ne!(lab.games("one"), lab.games("other"));
}

#[test]
fn a_bot_is_warmed_up_once_and_then_told_each_position() {
    let lab = Lab::with_fixtures();
    lab.ok(
        "'./misfit spy heard' random --size 6 --rounds 5 --seed 1 -j 1 --out run --move-time 5s",
    );
    let heard: Vec<Request> =
        lab.lines("heard").iter().map(|line| serde_json::from_str(line).unwrap()).collect();
    assert_eq!((heard[0].game, heard[0].history.as_str(), lab.lines("pids").len()), (0, "", 1));
    let games = lab.games("run");
    for request in &heard[1..] {
        assert!(games[request.game as usize - 1]["moves"].starts_with(&request.history));
        let game = Game::from_transcript(Size::Six, &request.history).unwrap();
        assert!(game.position().legal_moves().eq(request.legal_moves.iter().copied()));
        assert_eq!(
            (request.player, request.time_ms, request.clock),
            (2 - (request.game % 2) as u8, 5000, None)
        );
    }
    assert_eq!(heard.iter().map(|request| request.seed).collect::<HashSet<_>>().len(), heard.len());
}

#[test]
fn a_gauntlet_pairs_only_the_first_bot() {
    let lab = Lab::new();
    lab.ok("minimax:2 random greedy --gauntlet --rounds 30 --seed 1 --out run")
        .prints("30 rounds x 2 pairings")
        .prints("minimax:2 is stronger than 2 of its 2 opponents");
    assert!(
        lab.games("run")
            .iter()
            .all(|game| game["black"] == "minimax:2" || game["white"] == "minimax:2")
    );
    assert_eq!(lab.table("run/pairings.csv").len(), 4);
}

#[test]
fn openings_from_a_file_are_used_in_order_and_kept_with_the_run() {
    let lab = Lab::new();
    lab.write("book.txt", "\u{feff}# mine\r\nF5 D6\r\n\r\nd3c3b3b2f5a3a1c1 pa # Black passes\r\n");
    lab.ok("--openings book.txt --rounds 2 --out run");
    std::fs::remove_file(lab.path("book.txt")).unwrap();
    lab.ok("resume run --rounds 3");
    let openings: Vec<String> =
        column(&lab.games("run"), "opening").into_iter().step_by(2).collect();
    assert_eq!(openings, ["f5d6", "d3c3b3b2f5a3a1c1", "f5d6"]);
    lab.write("run/openings.txt", "c4\n");
    lab.run("resume run --rounds 4").refuses("openings.txt has changed");
}

#[test]
fn games_are_exported_with_their_passes_and_margins() {
    let lab = Lab::new();
    lab.write("book.txt", "d3c3b3b2f5a3a1c1\n");
    lab.ok("'a]b=random' greedy --openings book.txt --rounds 1 -j 1 --out run");
    let games = lab.games("run");
    assert!(lab.ok("export run --format transcripts").stdout.lines().eq(column(&games, "moves")));
    let lead = number(&games[0], "black_discs") - number(&games[0], "white_discs");
    let empties = 64.0 - number(&games[0], "black_discs") - number(&games[0], "white_discs");
    let margin = if lead == 0.0 { 0.0 } else { lead + lead.signum() * empties };
    let board = "BO[8 -------- -------- -------- ---O*--- ---*O--- -------- -------- -------- *]";
    let moves = "B[d3]W[c3]B[b3]W[b2]B[f5]W[a3]B[a1]W[c1]B[PA]W[";
    lab.ok("export run --format ggf").prints(&format!(
        "(;GM[Othello]PC[referee]PB[a_b]PW[greedy]TY[8]RE[{margin:+.3}]{board}{moves}"
    ));
}

#[test]
fn the_built_ins_form_a_ladder_whose_intervals_do_not_overlap() {
    let lab = Lab::new();
    lab.ok("random greedy minimax:2 minimax:4 --rounds 250 --seed 1 --move-time 10s --out run");
    let standings = lab.table("run/standings.csv");
    assert_eq!(column(&standings, "bot"), ["minimax:4", "minimax:2", "greedy", "random"]);
    for rungs in standings.windows(2) {
        assert!(number(&rungs[0], "elo_low") > number(&rungs[1], "elo_high"), "{rungs:?}");
    }
}

#[test]
#[cfg_attr(windows, ignore = "needs Unix")]
fn a_reader_that_leaves_early_does_not_stop_the_run() {
    let lab = Lab::new();
    lab.shell("{ referee --rounds 50 --size 4 --out run; echo $? > status; } | true").exits(0);
    assert_eq!(lab.lines("status"), ["0"]);
    assert_eq!(lab.table("run/standings.csv")[0]["games"], "100");
}

#[test]
fn help_has_examples_and_completions_know_the_flags() {
    let lab = Lab::new();
    lab.ok("--help").prints("referee new mine.py");
    lab.ok("completions bash").prints("--opening-plies");
}

#[test]
#[ignore = "needs util-linux's script, for a terminal"]
fn a_terminal_gets_a_progress_bar_with_an_eta() {
    let lab = Lab::with_fixtures();
    let run = "referee './misfit ponder 20' random --size 4 --rounds 6 -j 1";
    lab.shell(&format!("TERM=xterm script -qec \"stty cols 100; {run}\" /dev/null"))
        .exits(0)
        .prints("/12 games, ETA ")
        .prints("[==");
    assert!(!lab.shell(run).exits(0).stderr.contains(['\r', '\x1b']));
}
