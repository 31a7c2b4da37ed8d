//! Where the runner's thread and the server's threads meet. The runner only ever tries a lock.

use std::collections::HashSet;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Mutex, OnceLock};
use std::thread::sleep;
use std::time::{Duration, Instant};

use anyhow::Result;
use serde::Serialize;

use super::feed::{Feed, News};
use crate::base::sync::locked;
use crate::report::run_copy::RunCopy;
use crate::report::{Document, Presenter};
use crate::runner::{GameInPlay, View};

const NAP: Duration = Duration::from_millis(20);
const LONGEST_POLL: Duration = Duration::from_secs(2);
const SHORTEST_REST: Duration = Duration::from_millis(500);
/// After a report, the server rests this many times as long as it took, to leave the bots their cores.
const REST_FACTOR: u32 = 50;
/// How long the referee waits at the end for a page, which may have been closed.
const PATIENCE: Duration = Duration::from_secs(3);

#[derive(Default)]
pub struct Broadcast {
    feed: Mutex<Feed>,
    is_copy_wanted: AtomicBool,
    copy: Mutex<Option<Offered>>,
    edition: Mutex<Edition>,
    /// The pages that have asked for a report and lack the final one. Each draws a number for itself.
    pages: Mutex<HashSet<u64>>,
    pub source: OnceLock<Source>,
}

/// What tells a page that has been open for a while whether it still follows the same run.
#[derive(Serialize)]
pub struct Source {
    /// Differs each time that the referee starts.
    pub server: u32,
    /// A hash of the run's path, which may itself name a person.
    pub folder: String,
    pub is_resumed: bool,
    /// Carries the run on, for this page.
    pub command: String,
}

/// Why the referee stopped short, where `Source::command` alone would not carry the run on.
#[derive(Serialize)]
pub struct Alarm {
    /// A line that is fit for a projector.
    pub headline: String,
    /// What the terminal says, which may be long. It can be empty.
    pub details: String,
}

struct Offered {
    run: RunCopy,
    cost: Duration,
}

/// The latest report.
#[derive(Default)]
struct Edition {
    /// 0 before the first.
    version: u64,
    json: String,
    next_due: Option<Instant>,
    is_final: bool,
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
            *copy = Some(Offered { run, cost: began.elapsed() });
        }
        is_wanted
    }

    /// Publishes the final edition, and waits for every page to say that it has that.
    /// There is no `run` if the referee failed. No game is left to delay, so this may wait.
    pub fn finish(&self, run: Option<RunCopy>, alarm: Option<Alarm>) -> Result<()> {
        let mut edition = locked(&self.edition);
        let mut publish =
            |document: Option<&Document>| self.publish(document, alarm.as_ref(), &mut edition);
        match run {
            Some(run) => {
                let figures = locked(&self.feed).figures.clone();
                run.with_document(&figures, false, |document| publish(Some(document)))??
            }
            None => publish(None)?,
        }
        edition.is_final = true;
        drop(edition);
        let began = Instant::now();
        while !locked(&self.pages).is_empty() && began.elapsed() < PATIENCE {
            sleep(NAP);
        }
        Ok(())
    }

    /// Hands over the last games, once none is in play.
    pub fn take_last_news(&self, news: &mut News, view: View) {
        locked(&self.feed).take(news, view, Vec::new());
    }

    pub fn games(&self) -> Result<String> {
        locked(&self.feed).json(self.source.get().map(|it| it.server))
    }

    /// The report for `page`, once it is not the version `seen`. After a while without a new one, `null`.
    pub fn report_after(&self, seen: u64, page: u64) -> Result<String> {
        let began = Instant::now();
        locked(&self.pages).insert(page);
        while began.elapsed() < LONGEST_POLL {
            let mut edition = locked(&self.edition);
            let copy = locked(&self.copy).take();
            if let Some(copy) = copy.filter(|_| !edition.is_final) {
                self.publish_copy(copy, &mut edition)?;
            }
            if edition.version > 0 && edition.version != seen {
                return Ok(edition.json.clone());
            } else if edition.is_final {
                locked(&self.pages).remove(&page);
                break;
            } else if edition.next_due.is_none_or(|due| Instant::now() >= due) {
                self.is_copy_wanted.store(true, Relaxed);
            }
            drop(edition);
            sleep(NAP);
        }
        Ok("null".into())
    }

    fn publish_copy(&self, copy: Offered, edition: &mut Edition) -> Result<()> {
        let began = Instant::now();
        let figures = locked(&self.feed).figures.clone();
        copy.run.with_document(&figures, true, |it| self.publish(Some(it), None, edition))??;
        let rest = SHORTEST_REST.max((copy.cost + began.elapsed()) * REST_FACTOR);
        edition.next_due = Some(Instant::now() + rest);
        self.is_copy_wanted.store(false, Relaxed);
        Ok(())
    }

    fn publish(
        &self,
        document: Option<&Document>,
        alarm: Option<&Alarm>,
        edition: &mut Edition,
    ) -> Result<()> {
        let version = edition.version + 1;
        edition.json = serde_json::to_string(&(version, document, self.source.get(), alarm))?;
        edition.version = version;
        Ok(())
    }
}
