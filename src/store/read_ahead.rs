//! Maps the items of an iterator on a few background threads, and delivers the results in order.

use std::collections::VecDeque;
use std::panic::resume_unwind;
use std::thread;

use anyhow::{Context, Result};

/// The most items that are processed at once. This limits both the threads and the memory in use.
const AHEAD: usize = 4;

/// Applies `work` to each item on a background thread, and passes the results to `take` on the
/// calling thread, in the items' order.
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
