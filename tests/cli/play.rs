//! `referee play` in a terminal, and the guards of its server.

use std::io::{Read, Write};
use std::net::TcpStream;

use rustix::process::Signal;

use crate::lab::{Lab, Running, expect_in};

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
    said.prints("That is illegal: a1 flips no disc").prints("White wins");
}

#[test]
fn the_end_of_input_quits_cleanly() {
    for input in ["", "black\n", "black\nd3\n", "b\nquit\nd3\n"] {
        Lab::new().run_typing("play", input).exits(0).prints("Game left unfinished.");
    }
}

#[test]
fn the_server_answers_only_its_own_page_and_takes_no_command() {
    let lab = Lab::new();
    let (referee, address) = serve(&lab, "perfect --size 4");
    assert!(address.starts_with("127.0.0.1:"));
    let ask = |request: &str, headers: &str, body: &str| {
        let (mut stream, mut response) = (TcpStream::connect(&address).unwrap(), String::new());
        let length = body.len();
        write!(stream, "{request} HTTP/1.1\r\n{headers}\r\nConnection: close\r\nContent-Length: {length}\r\n\r\n{body}").unwrap();
        stream.shutdown(std::net::Shutdown::Write).unwrap();
        stream.read_to_string(&mut response).unwrap();
        response
    };
    let (ours, new_game) = (format!("Host: {address}"), r#"{"size":4,"color":"white"}"#);
    for foreign in [
        "Host: other.example".to_owned(),
        format!("{ours}\r\nOrigin: http://other.example"),
        format!("{ours}\r\nOrigin: null"),
    ] {
        expect_in(&ask("GET /state", &foreign, ""), "403");
        expect_in(&ask("POST /new", &foreign, new_game), "403");
    }
    expect_in(
        &ask("POST /new", &ours, r#"{"size":4,"color":"white","bot":"greedy"}"#),
        "unknown field `bot`",
    );
    expect_in(&ask("POST /new", &ours, r#"{"size":8,"color":"white"}"#), "does not play on 8x8");
    expect_in(&ask("GET /state", &ours, ""), r#""game":1,"#);
    expect_in(
        &ask("POST /new", &format!("{ours}\r\nOrigin: http://{address}"), new_game),
        r#"{"refused":null}"#,
    );
    expect_in(&ask("GET /state", &ours, ""), r#""game":2,"#);
    lab.run(&format!("play --web --port {}", address.split(':').nth(1).unwrap()))
        .refuses("Choose another --port");
    referee.stop_with(Signal::INT).exits(130);
}
