//! `--watch`, as far as it can be seen without a browser.

use std::io::Write;
use std::net::TcpStream;

use serde_json::Value;

use crate::lab::{Lab, Running, expect_in, wait_until};
use crate::play::ask;

pub fn watch(lab: &Lab, arguments: &str) -> (Running, String) {
    let mut referee = lab.start(&format!("{arguments} --watch"));
    let address = referee.read_past("http://").split('/').next().unwrap().to_owned();
    (referee, address)
}

fn get(address: &str, path: &str) -> Value {
    let response = ask(address, &format!("GET {path}"), &format!("Host: {address}"), "");
    serde_json::from_str(response.split_once("\r\n\r\n").unwrap().1).unwrap()
}

#[test]
fn a_page_sees_the_run_as_it_goes_and_a_stalled_one_changes_nothing() {
    let lab = Lab::with_fixtures();
    let run = "'slow=./misfit gate 3' greedy --rounds 3 --move-time 600s --seed 1 -j 1";
    let (referee, address) = watch(&lab, &format!("{run} --out watched"));
    lab.await_gate();
    let mut version = 0;
    wait_until("two games are reported", || {
        let edition = get(&address, &format!("/report?seen={version}"));
        version = edition[0].as_u64().unwrap_or(version);
        edition[1]["played"] == 2
    });
    wait_until("the third is in play", || get(&address, "/games")["games"][0]["number"] == 3);
    assert_eq!(get(&address, "/games")["games"][0]["result"], Value::Null);
    expect_in(&ask(&address, "GET /report", "Host: other.example", ""), "403 Forbidden");

    // One that asks and never reads, and one that never asks.
    let mut stalled = [(); 2].map(|()| TcpStream::connect(&address).unwrap());
    write!(stalled[0], "GET /report HTTP/1.1\r\nHost: {address}\r\n\r\n").unwrap();
    lab.write("open", "");
    referee.finish().exits(0);
    lab.ok(&format!("{run} --out alone"));
    assert_eq!(lab.games("watched"), lab.games("alone"));
}

#[test]
fn a_port_in_use_is_refused_and_leaves_no_folder() {
    let lab = Lab::new();
    let taken = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let port = taken.local_addr().unwrap().port();
    lab.run(&format!("random greedy --watch --port {port} --out run")).refuses("another --port");
    assert!(!lab.path("run").exists());
}

#[test]
#[ignore = "needs script, from util-linux"]
fn at_a_terminal_it_serves_on_until_enter() {
    let lab = Lab::new();
    let command = "referee random greedy --rounds 1 --watch --out run";
    let mut script = lab.program("script");
    script.args(["--quiet", "--return", "--command", command, "/dev/null"]);
    let mut terminal = Running(Some(script.stdin(std::process::Stdio::piped()).spawn().unwrap()));
    let address = terminal.read_past("Still serving http://").split('/').next().unwrap().to_owned();
    let report = &get(&address, "/report")[1];
    assert_eq!((&report["played"], &report["is_live"]), (&2.into(), &false.into()));
    terminal.0.as_mut().unwrap().stdin.as_mut().unwrap().write_all(b"\n").unwrap();
    terminal.finish().exits(0);
}

#[test]
fn an_anonymous_page_is_given_no_path_and_no_error() {
    let lab = Lab::with_fixtures();
    lab.write("okafor.txt", "weights");
    let run = "'./misfit gate 2 okafor.txt' greedy --size 4 --rounds 9 --move-time 600s -j 1";
    // The files are checked after each new process, however soon the run would end.
    let mut command = lab.command(&format!("{run} --restart --anonymize --out okafor --watch"));
    let mut referee = Running(Some(command.env("TMPDIR", lab.path("")).spawn().unwrap()));
    let address = referee.read_past("http://").split('/').next().unwrap().to_owned();
    lab.await_gate();
    let mut edition = Value::Null;
    let mut await_edition = |is_wanted: fn(&Value) -> bool| {
        wait_until("the edition has come", || {
            let latest =
                get(&address, &format!("/report?seen={}", edition[0].as_u64().unwrap_or(0)));
            assert!(!latest.to_string().contains("okafor"), "{latest}");
            if !latest.is_null() {
                edition = latest;
            }
            is_wanted(&edition)
        })
    };
    await_edition(|edition| edition[1]["played"] == 1);
    lab.write("okafor.txt", "other weights");
    lab.write("open", "");
    await_edition(|edition| edition[3]["headline"].is_string());
    // The referee exits as soon as it has this request, and may not answer it.
    let mut receipt = TcpStream::connect(&address).unwrap();
    write!(receipt, "GET /report?seen={} HTTP/1.1\r\nHost: {address}\r\n\r\n", edition[0]).unwrap();
    let said = referee.finish().notes("Read the full error in ").stderr;
    assert!(!said.contains("okafor"), "{said}");
}
