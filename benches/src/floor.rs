//! The least that any referee must do: write a line, and block until the answer.
//! Each core has one thread and its two bots, with no rules, deadlines or files.

use std::io::{Read, Write};
use std::process::{Command, Stdio};
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use rustix::thread::{CpuSet, sched_getaffinity, sched_setaffinity};

/// A request from the middle of a game, so of average length.
const REQUEST: &str = concat!(
    r#"{"protocol":1,"game":1234,"size":8,"player":1,"board":[[0,0,0,0,0,0,0,0],[0,0,0,2,1,2,0,0],"#,
    r#"[0,1,1,2,2,2,2,0],[0,1,2,1,1,2,2,0],[2,2,2,1,1,1,2,0],[0,2,1,2,2,1,1,0],[0,0,1,1,2,2,0,0],[0,0,1,0,2,0,0,0]],"#,
    r#""legal_moves":["c1","d1","e1","f1","g1","c2","h3","h4","a6"],"#,
    r#""history":"f5d6c3d3c4f4c5b3c2e3d2c6b4a3g4f3e6f7b5a4a6b6e7f8f2e2d7f6d1e8c8c7g6h6","#,
    r#""time_ms":1000,"clock":null,"seed":1551007200}"#,
    "\n"
);

/// Round trips a second, on all cores together.
pub fn round_trips(bot: &[String], for_each_core: usize) -> Result<f64> {
    let allowed = sched_getaffinity(None)?;
    let cores: Vec<usize> = (0..CpuSet::MAX_CPU).filter(|&core| allowed.is_set(core)).collect();
    std::thread::scope(|scope| {
        let threads: Vec<_> = cores
            .iter()
            .map(|&core| scope.spawn(move || ping_pong(core, bot, for_each_core)))
            .collect();
        threads.into_iter().map(|thread| thread.join().ok().context("a thread panicked")?).sum()
    })
}

fn ping_pong(core: usize, bot: &[String], trips: usize) -> Result<f64> {
    let mut only = CpuSet::new();
    only.set(core);
    sched_setaffinity(None, &only)?;
    let start = || {
        Command::new(&bot[0]).args(&bot[1..]).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()
    };
    let (mut bots, mut reply, mut began) = ([start()?, start()?], [0; 256], Instant::now());
    for trip in 0..trips + 2 {
        // Start-up is not timed here, though it is for the referee.
        if trip == 2 {
            began = Instant::now();
        }
        let bot = &mut bots[trip % 2];
        bot.stdin.as_mut().context("no pipe")?.write_all(REQUEST.as_bytes())?;
        let length = bot.stdout.as_mut().context("no pipe")?.read(&mut reply)?;
        ensure!(reply[..length].ends_with(b"}\n"), "the bot did not answer");
    }
    let rate = trips as f64 / began.elapsed().as_secs_f64();
    bots.iter_mut().try_for_each(|bot| bot.wait().map(drop))?;
    Ok(rate)
}
