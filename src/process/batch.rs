//! Runs a program to its end, as for a build, with the clean-up that a bot gets.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use anyhow::Result;

use super::exit::Exit;
use super::launch::Launch;
use super::link::Link;
use super::sandbox::Quota;
use super::signals::Halt;
use super::stopwatch::Stopwatch;
use super::tap::{Tap, Traffic};
use crate::base::error::is_exhaustion;
use crate::base::sync::locked;
use crate::base::text::{short_time, without_colours};

/// A compiler's first complaints are the useful ones.
const KEPT_BYTES: usize = 4096;
const HALT_CHECK_INTERVAL: Duration = Duration::from_millis(100);

#[derive(Default)]
struct FirstWords(Mutex<Vec<u8>>);

impl Tap for FirstWords {
    fn record(&self, _: u64, _: Traffic, bytes: &[u8]) -> Result<()> {
        let mut kept = locked(&self.0);
        let room = KEPT_BYTES - kept.len();
        kept.extend(bytes.iter().take(room));
        Ok(())
    }
}

/// The program's stdout if it succeeds, and otherwise an account of its failure.
pub fn run(launch: &Launch, limit: Duration) -> Result<Result<String, String>> {
    let halt = Halt::for_builds();
    let words = Arc::new(FirstWords::default());
    let mut quota = launch.writable.as_deref().map(Quota::new);
    let mut link = match Link::open(launch, None, Some(words.clone()), halt.clone()) {
        Ok(link) => link,
        Err(error) if is_exhaustion(&error) => {
            return Err(anyhow::Error::new(error).context("cannot start a process"));
        }
        Err(error) => return Ok(Err(format!("could not be started: {error}"))),
    };
    link.close_input();
    let mut watch = Stopwatch::start(limit);
    let ending = loop {
        let exit = link.collect(HALT_CHECK_INTERVAL, |_| false)?;
        watch.lap(HALT_CHECK_INTERVAL);
        halt.check()?;
        if let Some(excess) = quota.as_mut().and_then(|quota| quota.excess(exit.is_some())) {
            // Its own words would blame the disk.
            return Ok(Err(excess));
        }
        match exit {
            Some(Exit::Status(0)) => {
                return Ok(Ok(String::from_utf8_lossy(link.unread()).into_owned()));
            }
            Some(exit) => break exit.to_string(),
            None if watch.remaining().is_zero() => {
                break format!("did not finish within {}", short_time(limit));
            }
            None => {}
        }
    };
    words.record(0, Traffic::Aside, link.unread())?;
    let words = locked(&words.0);
    Ok(Err(format!("{ending}\n{}", String::from_utf8_lossy(&without_colours(&words)).trim_end())))
}
