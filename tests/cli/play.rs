//! `referee play` in a terminal, and the guards of its server.

use std::io::{Read, Write};
use std::net::TcpStream;
use std::time::Duration;

use crate::lab::{Lab, Running, Signal, expect_in};

pub fn serve(lab: &Lab, arguments: &str) -> (Running, String) {
    let mut referee = lab.start(&format!("play --web {arguments}"));
    let address = referee.read_past("http://").split('/').next().unwrap().to_owned();
    (referee, address)
}

#[test]
fn a_pass_is_announced() {
    let said = Lab::new().run_typing("play human", "d3\nc3\nb3\nb2\nf5\na3\na1\nc1\n").exits(0);
    said.prints("White plays c1, flipping 1 disc.\nBlack has no legal move and passes.");
}

#[test]
fn two_people_play_to_the_end() {
    Lab::new()
        .run_typing("play human --size 4", "B1\nhello\n a1 \na2\nc1\nd4\na3\nd1\nb4\na4\nc4\n")
        .exits(0)
        .prints("   a  b  c  d\n1  .  *  .  .\n2  *  O  X  .\n")
        .prints("\"hello\" is not a square")
        .prints("Black (X) 3, White (O) 11\nWhite wins\n");
}

#[test]
fn the_colour_is_asked_and_an_illegal_square_loses() {
    let said = Lab::new()
        .run_typing("play", "green\nWHITE\na1\n")
        .exits(0)
        .prints("Type BLACK or WHITE.")
        .prints("Black plays");
    said.prints("White made an illegal move: a1 flips no disc").prints("Black wins");
    Lab::new()
        .run_typing("play --size 4 --color black", "h8\n")
        .exits(0)
        .prints("illegal move: h8 is off the 4x4 board")
        .prints("White wins");
}

#[test]
fn practice_asks_again_so_trying_every_square_finishes_a_game() {
    let squares: String = (0..16)
        .map(|index| format!("{}{}\n", char::from(b'a' + index % 4), index / 4 + 1))
        .collect();
    let said = Lab::new()
        .run_typing("play perfect --size 4 --color black --practice", &squares.repeat(12))
        .exits(0);
    said.prints("That move is illegal: a1 flips no disc").prints("White wins");
}

#[test]
fn a_level_is_played_with_a_hint() {
    let input = "hint\nd3\nquit\n";
    let said = Lab::new().run_typing("play level:2 --color black --move-time 60s", input).exits(0);
    let hint = &said.stdout.split_once("Hint: try ").unwrap().1[..2];
    assert!(["d3", "c4", "f5", "e6"].contains(&hint), "{hint}");
    said.prints("Black plays d3").prints("White plays");
}

#[test]
fn the_end_of_input_quits_cleanly() {
    for input in ["", "black\n", "black\nd3\n", "b\nquit\nd3\n"] {
        Lab::new().run_typing("play", input).exits(0).prints("Game left unfinished.");
    }
}

/// Sends one request, and gives the whole response.
pub fn ask(address: &str, request: &str, headers: &str, body: &str) -> String {
    let mut stream = TcpStream::connect(address).unwrap();
    let length = body.len();
    let text = format!("{request} HTTP/1.1\r\n{headers}\r\nContent-Length: {length}\r\n\r\n{body}");
    stream.write_all(text.as_bytes()).unwrap();
    std::io::read_to_string(stream).unwrap()
}

#[test]
fn the_server_answers_only_its_own_page_and_takes_no_command() {
    let lab = Lab::new();
    let (_referee, address) = serve(&lab, "perfect --size 4");
    assert!(address.starts_with("127.0.0.1:"));
    let ask = |request: &str, headers: &str, body: &str| ask(&address, request, headers, body);
    let ours = format!("Host: {address}");
    let new_game = r#"{"size":4,"color":"white"}"#;
    for foreign in [
        "Host: other.example".to_owned(),
        "Host: localhost.other.example:80".to_owned(),
        "Accept: */*".to_owned(),
        format!("{ours}\r\nOrigin: http://other.example"),
        format!("{ours}\r\nOrigin: http://127.0.0.1:1"),
        format!("{ours}\r\nOrigin: null"),
    ] {
        expect_in(&ask("GET /state", &foreign, ""), "403 Forbidden");
        expect_in(&ask("POST /new", &foreign, new_game), "403 Forbidden");
    }
    for (choice, refusal) in [
        (r#"{"size":4,"color":"white","bot":"greedy"}"#, "unknown field `bot`"),
        (r#"{"size":8,"color":"white"}"#, "does not play on 8x8"),
        (r#"{"size":4,"color":"white","opponent":99}"#, "no such opponent"),
    ] {
        expect_in(&ask("POST /new", &ours, choice), refusal);
    }
    expect_in(&ask("GET /state", &ours, ""), r#""game":1,"#);
    expect_in(
        &ask("POST /new", &format!("{ours}\r\nOrigin: http://{address}"), new_game),
        r#"{"refused":null}"#,
    );
    expect_in(&ask("GET /state", &ours, ""), r#""game":2,"#);
    lab.run(&format!("play --web --port {}", address.split(':').nth(1).unwrap()))
        .refuses("Choose another --port");
}

#[test]
fn the_server_takes_tunnels_and_cookies_and_drops_a_silent_connection() {
    let lab = Lab::new();
    let (_referee, address) = serve(&lab, "human");
    let mut silent = TcpStream::connect(&address).unwrap();
    let tunnelled = "Host: localhost:9000\r\nOrigin: http://localhost:9000";
    expect_in(&ask(&address, "POST /move", tunnelled, r#"{"square":"d3"}"#), r#""refused":null"#);
    let cookies = format!("Host: {address}\r\nCookie: {}", "name=value; ".repeat(20_000));
    expect_in(&ask(&address, "GET /", &cookies, ""), "200 OK");
    expect_in(&ask(&address, "GET / and more", tunnelled, ""), "HTTP/1.1 400 Bad Request\r\n");
    silent.set_read_timeout(Some(Duration::from_secs(120))).unwrap();
    assert_eq!(silent.read(&mut [0]).unwrap(), 0);
}

#[test]
#[cfg_attr(windows, ignore = "needs Unix")]
fn an_interrupt_stops_the_server() {
    let lab = Lab::new();
    serve(&lab, "random").0.stop_with(Signal::INT).exits(130);
}
