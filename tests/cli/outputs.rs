//! What scripts read: `--json`, `moves.csv`, exported positions and single positions.

use serde_json::Value;

use crate::lab::{Lab, Outcome, Row, column, number};

fn object(outcome: Outcome) -> Value {
    serde_json::from_str(&outcome.stdout).unwrap()
}

#[test]
fn json_is_alone_on_stdout_and_has_the_cells_of_the_tables() {
    let lab = Lab::new();
    for (command, folder) in [
        ("--size 4 --rounds 3 --out run", "run"),
        ("resume run --rounds 4", "run"),
        ("report run", "run"),
        ("analyze run", "run"),
        ("merge --out merged run", "merged"),
        ("--knockout --rounds 1 --out cup", "cup"),
    ] {
        let found = object(lab.ok(&format!("{command} --json")));
        assert_eq!((&found["folder"], &found["verdict"]), (&folder.into(), &Value::Null));
        for table in ["standings", "pairings"] {
            let cell = |text: String| match text.parse() {
                Ok(number) => Value::Number(number),
                Err(_) if text.is_empty() => Value::Null,
                Err(_) => text.into(),
            };
            let row =
                |row: Row| Value::from_iter(row.into_iter().map(|(name, text)| (name, cell(text))));
            let rows = lab.table(&format!("{folder}/{table}.csv")).into_iter().map(row);
            assert_eq!(found[table], Value::from_iter(rows), "{command}");
        }
    }
}

#[test]
fn json_gives_the_verdict_of_a_test() {
    let lab = Lab::new();
    for (run, status, verdict) in [
        ("minimax:1 random", 0, "h1"),
        ("random minimax:1", 3, "h0"),
        ("minimax:1 random --rounds 1", 4, "undecided"),
    ] {
        let outcome = lab.run(&format!("{run} --sprt 0,100 --seed 1 --json")).exits(status);
        assert_eq!(object(outcome)["verdict"], verdict);
    }
}

/// Gives its figures in turn, and then again.
const TALKER: &str = r#"
use std::io::stdin;
fn main() {
    let figures = [r"'eval':-1.5,'depth':4,'nodes':100", r"'eval':'mate','depth':-1,'nodes':[]"];
    for (line, figures) in stdin().lines().map(Result::unwrap).zip(figures.iter().cycle()) {
        let square = &line.split("legal_moves\":[\"").nth(1).unwrap()[..2];
        println!("{}", format!("{{'move':'{square}',{figures}}}").replace('\'', "\""));
    }
}"#;

#[test]
#[cfg_attr(windows, ignore = "needs rustc, which Wine lacks")]
fn recorded_moves_have_the_figures_of_the_replies_and_reach_the_export() {
    let lab = Lab::new();
    lab.write("talker.rs", TALKER);
    let outcome = lab.ok(
        "talker.rs random --size 4 --rounds 3 --seed 1 --record-moves --move-time 1min --out run",
    );
    let searches = outcome.stdout.split("nodes per second").nth(1).unwrap();
    assert!(searches.lines().any(|line| line.starts_with("talker ") && line.contains(" 4.0 ")));
    lab.expect_no_forfeit("run", 6);
    let moves = lab.table("run/moves.csv");
    let games = lab.games("run");
    let made: f64 =
        games.iter().map(|game| number(game, "black_moves") + number(game, "white_moves")).sum();
    assert_eq!(moves.len() as f64, made);
    let mut figures: Vec<_> =
        moves.iter().map(|row| ["bot", "eval", "depth", "nodes"].map(|name| &row[name])).collect();
    figures.sort();
    figures.dedup();
    assert_eq!(
        figures,
        [["random", "", "", ""], ["talker", "", "", ""], ["talker", "-1.5", "4", "100"]]
    );

    lab.write("positions.csv", lab.ok("export run --format positions").stdout);
    let positions = lab.table("positions.csv");
    for name in ["game", "ply", "move", "eval"] {
        assert_eq!(column(&positions, name), column(&moves, name));
    }
    for row in &positions {
        let game = &games[number(row, "game") as usize - 1];
        let ply = number(row, "ply") as usize;
        assert_eq!(row["move"], game["moves"][2 * ply - 2..2 * ply]);
        assert_eq!(row["position"].matches('.').count(), 12 - (ply - 1));
        assert_eq!(number(row, "margin") > 0.0, game["result"] == row["to_move"]);
    }
}

#[test]
fn recorded_moves_stay_in_step_with_the_games_across_a_resume_and_a_merge() {
    let lab = Lab::new();
    let run = "--size 4 --rounds 4 --seed 1 -j 1 --record-moves";
    let moves = |folder: &str| {
        let rows = lab.table(&format!("{folder}/moves.csv"));
        let mut moves: Vec<_> = rows
            .iter()
            .map(|row| ["game", "ply", "bot", "move"].map(|name| row[name].clone()))
            .collect();
        moves.sort();
        moves
    };
    lab.ok(&format!("{run} --out whole"));
    lab.ok(&format!("{run} --out cut"));
    lab.write("cut/games.csv", lab.lines("cut/games.csv")[..4].join("\n") + "\n");
    lab.write("cut/moves.csv", lab.read("cut/moves.csv") + "8,1");
    lab.ok("resume cut");
    lab.ok(&format!("{run} --shard 1/2 --out half"));
    lab.ok("merge --out merged half cut");
    assert_eq!((moves("cut"), moves("merged")), (moves("whole"), moves("whole")));
}

#[test]
fn forfeited_games_give_no_positions() {
    let lab = Lab::with_fixtures();
    lab.ok("'./misfit exit' random --rounds 1 --out run");
    lab.write("positions.csv", lab.ok("export run --format positions").stdout);
    let mut games = column(&lab.table("positions.csv"), "game");
    games.dedup();
    assert_eq!(games, ["2"]);
}

#[test]
fn replay_shows_one_position() {
    let lab = Lab::new();
    lab.ok("--rounds 1 --seed 1 --out run");
    let moves = &lab.games("run")[0]["moves"];
    let shown =
        lab.ok("replay run 1 --ply 11").prints(&format!("After 10 moves: {}\n", &moves[..20]));
    let shown = shown.prints(&format!("Move 11: Black plays {}", &moves[20..22]));
    assert_eq!(shown.stdout.matches("a  b  c").count(), 1);
    lab.run("replay run 1 --ply 62").refuses("a move number from 1 to");
}
