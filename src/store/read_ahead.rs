//! Works on the next few items on other threads, while the caller takes the results in order.

use std::collections::VecDeque;
use std::panic::resume_unwind;
use std::thread;

use anyhow::{Context, Result};

/// It bounds the memory as well as the threads.
const AHEAD: usize = 4;

pub fn map_in_order<T: Send, U: Send>(
    items: impl Iterator<Item = Result<T>>,
    work: impl Fn(T) -> U + Sync,
    mut take: impl FnMut(U) -> Result<()>,
) -> Result<()> {
    let mut items = items.fuse();
    let work = &work;
    thread::scope(|scope| {
        let mut started = VecDeque::new();
        loop {
            for item in items.by_ref().take(AHEAD - started.len()) {
                let item = item?;
                let worker = thread::Builder::new().spawn_scoped(scope, move || work(item));
                started.push_back(worker.context("cannot start a thread")?);
            }
            let Some(oldest) = started.pop_front() else { return Ok(()) };
            take(oldest.join().unwrap_or_else(|panic| resume_unwind(panic)))?;
        }
    })
}
