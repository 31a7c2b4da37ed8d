//! Where the runner's thread and the server's threads meet. The runner only ever tries a lock.

use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Mutex, OnceLock};
use std::thread::sleep;
use std::time::{Duration, Instant};

use anyhow::Result;
use serde::Serialize;

use super::feed::{Feed, News};
use crate::base::sync::locked;
use crate::report::Presenter;
use crate::report::run_copy::RunCopy;
use crate::runner::{GameInPlay, View};

const NAP: Duration = Duration::from_millis(20);
const LONGEST_POLL: Duration = Duration::from_secs(2);
const SHORTEST_REST: Duration = Duration::from_millis(500);
/// After a report, the server rests this many times as long as it took, to leave the bots their cores.
const REST_FACTOR: u32 = 50;
/// A page that asked this lately is taken to be open, and is waited for this long at the end.
const PATIENCE: Duration = Duration::from_secs(3);

#[derive(Default)]
pub struct Broadcast {
    feed: Mutex<Feed>,
    is_copy_wanted: AtomicBool,
    copy: Mutex<Option<Offered>>,
    edition: Mutex<Edition>,
    pub source: OnceLock<Source>,
}

/// What tells a page that has been open for a while whether it still follows the same run.
#[derive(Serialize)]
pub struct Source {
    /// Differs each time that the referee starts.
    pub server: u32,
    pub folder: String,
    pub is_resumed: bool,
    /// Carries the run on, for this page.
    pub command: String,
}

struct Offered {
    run: RunCopy,
    cost: Duration,
    is_final: bool,
}

/// The latest report.
#[derive(Default)]
struct Edition {
    /// 0 before the first.
    version: u64,
    json: String,
    next_due: Option<Instant>,
    last_asked: Option<Instant>,
    is_final: bool,
    /// Whether a page has said that it has the final one.
    is_received: bool,
}

impl Broadcast {
    pub fn offer_news(&self, news: &mut News, view: View, in_play: Vec<GameInPlay>) {
        if let Ok(mut feed) = self.feed.try_lock() {
            feed.take(news, view, in_play);
        }
    }

    /// Copies the run only if a page is waiting for it, and says whether it did.
    pub fn offer_copy(&self, view: View, presenter: Presenter) -> bool {
        let Ok(mut copy) = self.copy.try_lock() else { return false };
        let is_wanted = self.is_copy_wanted.swap(false, Relaxed);
        if is_wanted {
            let began = Instant::now();
            let run = RunCopy::of(view, presenter);
            *copy = Some(Offered { run, cost: began.elapsed(), is_final: false });
        }
        is_wanted
    }

    /// No game is left to delay, so this may wait.
    pub fn finish(&self, news: &mut News, view: View, presenter: Presenter) {
        locked(&self.feed).take(news, view, Vec::new());
        let copy =
            Offered { run: RunCopy::of(view, presenter), cost: Duration::ZERO, is_final: true };
        *locked(&self.copy) = Some(copy);
        loop {
            let edition = locked(&self.edition);
            let is_open = edition.last_asked.is_some_and(|asked| asked.elapsed() < PATIENCE);
            if edition.is_received || !is_open {
                return;
            }
            drop(edition);
            sleep(NAP);
        }
    }

    pub fn games(&self) -> Result<String> {
        locked(&self.feed).json(self.source.get().map(|it| it.server))
    }

    /// The report, once it is not the version `seen`. After a while without a new one, `null`.
    pub fn report_after(&self, seen: Option<u64>) -> Result<String> {
        let began = Instant::now();
        while began.elapsed() < LONGEST_POLL {
            let mut edition = locked(&self.edition);
            let is_news = edition.version != seen.unwrap_or(0);
            if edition.is_final {
                edition.is_received |= !is_news;
                return Ok(if is_news { edition.json.clone() } else { "null".into() });
            }
            let copy = locked(&self.copy).take();
            if let Some(copy) = copy {
                self.publish(copy, &mut edition)?;
            }
            edition.last_asked = Some(Instant::now());
            if edition.version > 0 && edition.version != seen.unwrap_or(0) {
                return Ok(edition.json.clone());
            }
            if edition.next_due.is_none_or(|due| Instant::now() >= due) {
                self.is_copy_wanted.store(true, Relaxed);
            }
            drop(edition);
            sleep(NAP);
        }
        Ok("null".into())
    }

    fn publish(&self, copy: Offered, edition: &mut Edition) -> Result<()> {
        let began = Instant::now();
        let figures = locked(&self.feed).figures.clone();
        let is_live = !copy.is_final;
        let version = edition.version + 1;
        edition.json = copy.run.with_document(&figures, is_live, |document| {
            serde_json::to_string(&(version, document, self.source.get()))
        })??;
        edition.version = version;
        edition.is_final = copy.is_final;
        let rest = SHORTEST_REST.max((copy.cost + began.elapsed()) * REST_FACTOR);
        edition.next_due = Some(Instant::now() + rest);
        self.is_copy_wanted.store(false, Relaxed);
        Ok(())
    }
}
