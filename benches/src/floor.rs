//! Measures the "floor": the speed of a program that does only what every referee must do, which is
//! to write a request and wait for the reply. Each core has one thread and two bots, with no rules,
//! deadlines or files.
//!
//! This file is also built for Windows by `rustc` alone, so it must use no crates on Windows.

use std::io::{self, Read, Write};
use std::process::{Command, Stdio};
use std::time::Instant;

/// The request that is sent every time. It comes from the middle of a game, so its length is
/// average.
const REQUEST: &str = concat!(
    r#"{"protocol":1,"game":1234,"size":8,"player":1,"board":[[0,0,0,0,0,0,0,0],[0,0,0,2,1,2,0,0],"#,
    r#"[0,1,1,2,2,2,2,0],[0,1,2,1,1,2,2,0],[2,2,2,1,1,1,2,0],[0,2,1,2,2,1,1,0],[0,0,1,1,2,2,0,0],[0,0,1,0,2,0,0,0]],"#,
    r#""legal_moves":["c1","d1","e1","f1","g1","c2","h3","h4","a6"],"#,
    r#""history":"f5d6c3d3c4f4c5b3c2e3d2c6b4a3g4f3e6f7b5a4a6b6e7f8f2e2d7f6d1e8c8c7g6h6","#,
    r#""time_ms":1000,"clock":null,"seed":1551007200}"#,
    "\n"
);

/// Returns how many requests a second the command `bot` answers, on all cores together.
/// `for_each_core` is the number of requests to time on each core.
pub fn round_trips(bot: &[String], for_each_core: usize) -> io::Result<f64> {
    let cores = std::thread::available_parallelism()?.get();
    std::thread::scope(|scope| {
        let threads: Vec<_> =
            (0..cores).map(|nth| scope.spawn(move || ping_pong(nth, bot, for_each_core))).collect();
        threads.into_iter().map(|thread| thread.join().expect("it does not panic")).sum()
    })
}

#[cfg(target_os = "linux")]
fn pin_to_core(nth: usize) -> io::Result<()> {
    use rustix::thread::{CpuSet, sched_getaffinity, sched_setaffinity};
    let allowed = sched_getaffinity(None)?;
    let mut only = CpuSet::new();
    let cores = (0..CpuSet::MAX_CPU).filter(|&core| allowed.is_set(core));
    cores.skip(nth).take(1).for_each(|core| only.set(core));
    Ok(sched_setaffinity(None, &only)?)
}

/// Does nothing, because outside Linux the referee does not pin its threads to cores either.
#[cfg(not(target_os = "linux"))]
fn pin_to_core(_: usize) -> io::Result<()> {
    Ok(())
}

/// Starts two processes of `bot` on one core, sends them `trips` timed requests in turn, and
/// returns the number of replies a second.
fn ping_pong(nth_core: usize, bot: &[String], trips: usize) -> io::Result<f64> {
    pin_to_core(nth_core)?;
    let start = || {
        Command::new(&bot[0]).args(&bot[1..]).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()
    };
    let mut bots = [start()?, start()?];
    let mut reply = [0; 256];
    let mut began = Instant::now();
    for trip in 0..trips + 2 {
        // The first request to each bot is not timed, which leaves out the bots' start-up. The
        // referee's own figure does include start-up.
        if trip == 2 {
            began = Instant::now();
        }
        let bot = &mut bots[trip % 2];
        bot.stdin.as_mut().expect("it is piped").write_all(REQUEST.as_bytes())?;
        let length = bot.stdout.as_mut().expect("it is piped").read(&mut reply)?;
        if !reply[..length].ends_with(b"}\n") {
            return Err(io::Error::other("the bot did not answer"));
        }
    }
    let rate = trips as f64 / began.elapsed().as_secs_f64();
    bots.iter_mut().try_for_each(|bot| bot.wait().map(drop))?;
    Ok(rate)
}
