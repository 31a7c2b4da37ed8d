//! A Windows program that takes the benchmark's times from inside Wine, so that Wine's own start is
//! not timed.
//!
//! `timer REFEREE floor TRIPS` prints the floor's round trips a second with the built-in `random`,
//! and `timer REFEREE referee ARGUMENTS` prints the seconds that the referee takes.

use std::io;
use std::process::Command;
use std::time::Instant;

#[path = "../floor.rs"]
mod floor;

fn main() -> io::Result<()> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let figure = match &arguments[..] {
        [referee, what, trips] if what == "floor" => {
            let bot = [referee, "builtin", "random"].map(str::to_owned);
            floor::round_trips(&bot, trips.parse().map_err(io::Error::other)?)?
        }
        [referee, _, flags @ ..] => {
            let began = Instant::now();
            let output = Command::new(referee).args(flags).output()?;
            if !output.status.success() {
                return Err(io::Error::other(String::from_utf8_lossy(&output.stderr)));
            }
            began.elapsed().as_secs_f64()
        }
        _ => return Err(io::ErrorKind::InvalidInput.into()),
    };
    println!("{figure}");
    Ok(())
}
