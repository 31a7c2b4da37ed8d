//! The built-in engine and the levels, as bots.

use serde_json::{Value, json};

use crate::lab::{Lab, column};

const MIDGAME: &str = "f5d6c3d3c4f4f6f3e6e7d7g6d8c5c6c7c8b6b5e3";

fn request(history: &str, time_ms: u64) -> String {
    use referee::othello::{Game, Size, Square};
    let game = Game::from_transcript(Size::Eight, history).unwrap();
    let position = game.position();
    let cell = |row, column| {
        position.at(Square::new(row, column).unwrap()).map_or(0, |color| color as u8 + 1)
    };
    let board: Vec<Vec<u8>> =
        (0..8).map(|row| (0..8).map(|column| cell(row, column)).collect()).collect();
    let player = position.turn() as u8 + 1;
    format!(
        "{}\n",
        json!({"size": 8, "player": player, "board": board, "time_ms": time_ms, "seed": 1})
    )
}

fn replies(bot: &str, requests: &[String]) -> Vec<Value> {
    let outcome = Lab::new().run_typing(&format!("builtin {bot}"), &requests.concat()).exits(0);
    outcome.stdout.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

#[test]
fn a_fixed_depth_gives_the_same_reply_whatever_came_before() {
    let requests = [MIDGAME, &MIDGAME[..36], MIDGAME].map(|history| request(history, 1000));
    let replies = replies("engine:5", &requests);
    assert_eq!(replies[0], replies[2]);
    assert_eq!(replies[0]["depth"], 5);
    assert!(replies[0]["nodes"].as_u64().unwrap() > 100);
    assert!(replies[0]["eval"].as_f64().unwrap().abs() < 30.0);
}

#[test]
fn a_wipe_out_is_found_and_reported_in_discs() {
    for bot in ["engine:1", "engine:4", "engine:timed"] {
        let reply = &replies(bot, &[request("e6f4e3f6g5d6e7f5", 5)])[0];
        assert_eq!([&reply["move"], &reply["eval"]], [&json!("c5"), &json!(64)], "{bot}");
    }
}

#[test]
fn the_timed_engine_answers_with_no_time_and_looks_further_with_more() {
    let replies = replies("engine:timed", &[request(MIDGAME, 0), request(MIDGAME, 500)]);
    assert!(replies[0]["depth"].as_u64().unwrap() <= 2);
    assert!(replies[1]["depth"].as_u64().unwrap() > 2);
}

#[test]
fn bad_settings_are_refused_with_what_to_use() {
    let lab = Lab::new();
    lab.run("perfect random --size 6").refuses("use level:10");
    lab.run("level:11 random").refuses("from 1 to 10");
    lab.run("engine:fast random").refuses("use engine:timed");
    lab.run("level3 random").refuses("level:3");
}

#[test]
fn the_engine_beats_minimax_of_the_same_depth() {
    let lab = Lab::new();
    lab.ok("ours=engine:3 minimax:3 --rounds 10 --seed 1 --move-time 60s --out run");
    let wins = column(&lab.games("run"), "winner").iter().filter(|bot| *bot == "ours").count();
    assert!(wins >= 17, "{wins}");
}
