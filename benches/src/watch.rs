//! Measures how much `--watch` slows a run of bots that answer instantly, while a client sends the
//! same requests as a browser.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpStream;
use std::process::Stdio;
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};

use crate::harness::{Harness, at_most, command_line, medians, native_bot};

const GAMES_INTERVAL: Duration = Duration::from_millis(300);

pub fn cost(harness: &Harness) -> Result<()> {
    let bot = command_line(&native_bot("instant")?);
    for (bots, rounds) in [(2, 10_000), (30, 20)] {
        let bots = vec![bot.as_str(); bots];
        let [alone, watched] = medians(
            "s",
            5,
            [
                ("not watched", &|| Ok(harness.play(&bots, rounds, &[])?.1.seconds)),
                ("watched", &|| watched(harness, &bots, rounds)),
            ],
        )?;
        at_most(&format!("{} bots: watched / not", bots.len()), watched / alone, 1.1);
    }
    Ok(())
}

fn watched(harness: &Harness, bots: &[&str], rounds: u64) -> Result<f64> {
    let flags = ["--rounds", &rounds.to_string(), "--out", &harness.new_folder(), "--watch"];
    let began = Instant::now();
    let mut referee = harness.command(&[bots, &flags].concat()).stdout(Stdio::piped()).spawn()?;
    let mut lines = BufReader::new(referee.stdout.take().context("no stdout")?).lines();
    let address = lines
        .find_map(|line| Some(line.ok()?.split_once("http://")?.1.split_once('/')?.0.to_owned()))
        .context("no address was printed")?;
    thread::scope(|scope| {
        scope.spawn(|| lines.count());
        scope.spawn(|| {
            while get(&address, "/games").is_ok() {
                thread::sleep(GAMES_INTERVAL);
            }
        });
        let reports = scope.spawn(|| follow_reports(&address));
        ensure!(referee.wait()?.success(), "the watched run failed");
        let seconds = began.elapsed().as_secs_f64();
        ensure!(reports.join().is_ok_and(|seen| seen > 1), "the page did not follow the run");
        Ok(seconds)
    })
}

/// Asks the live page's server for each new report until the server stops, and returns the last
/// report's version number.
fn follow_reports(address: &str) -> u64 {
    let mut seen = 0;
    while let Ok(response) = get(address, &format!("/report?seen={seen}")) {
        let body = response.split_once("\r\n\r\n[").map(|(_, body)| body);
        seen = body.and_then(|body| body.split_once(',')?.0.parse().ok()).unwrap_or(seen);
    }
    seen
}

fn get(address: &str, path: &str) -> std::io::Result<String> {
    let mut stream = TcpStream::connect(address)?;
    stream.write_all(format!("GET {path} HTTP/1.1\r\nHost: {address}\r\n\r\n").as_bytes())?;
    std::io::read_to_string(stream)
}
