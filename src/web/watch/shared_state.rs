//! Holds the data that the runner's thread shares with the live page's server threads. While games
//! are being played, the runner only uses `try_lock`, so a slow page can never delay them.

use std::collections::HashSet;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Mutex, OnceLock};
use std::thread::sleep;
use std::time::{Duration, Instant};

use anyhow::Result;
use serde::Serialize;

use super::feed::{FinishedGameBuffer, GameFeed};
use crate::base::sync::lock_ignoring_poison;
use crate::report::run_snapshot::RunSnapshot;
use crate::report::{Document, ResultsForReportConstructor};
use crate::runner::{GameInProgress, RunResultsView};

/// How long a waiting thread sleeps before it checks the shared data again.
const POLL_INTERVAL: Duration = Duration::from_millis(20);
/// How long a page's request waits for a new report before it is answered with `null`.
const LONG_POLL_TIMEOUT: Duration = Duration::from_secs(2);
/// The minimum time between building one live report and the next.
const MIN_REPORT_INTERVAL: Duration = Duration::from_millis(500);
/// After building a report, the server waits this many times as long as the building took, to leave
/// the CPU cores to the bots.
const REPORT_REBUILD_BACKOFF_FACTOR: u32 = 50;
/// How long the referee waits, before exiting, for open pages to fetch the final report. The wait
/// is limited because a page may have been closed.
const FINAL_REPORT_TIMEOUT: Duration = Duration::from_secs(3);

/// The data for the live page, shared between the runner's thread and the server's threads.
#[derive(Default)]
pub struct SharedWatchState {
    feed: Mutex<GameFeed>,
    /// Whether a page is waiting for a new report, so that the runner should copy the run's state.
    is_copy_wanted: AtomicBool,
    /// The copy of the run's state from which the next report will be built.
    pending_copy: Mutex<Option<SnapshotWithCopyTime>>,
    latest_report: Mutex<PublishedReport>,
    /// The ids of the open pages that have asked for a report and do not have the final report yet.
    /// Each page chooses a random id for itself.
    open_page_ids: Mutex<HashSet<u64>>,
    pub run_identity: OnceLock<WatchedRunIdentity>,
}

/// The identity of the referee process and of its run. A page that has stayed open compares it, to
/// find out whether it is still showing the same run.
#[derive(Serialize)]
pub struct WatchedRunIdentity {
    /// A random number that differs each time the referee starts.
    pub server: u32,
    /// A hash of the run folder's path. The path itself is not sent, because it may name a person.
    pub folder: String,
    pub is_resumed: bool,
    /// The shell command that resumes the run on the same port, so that an open page reconnects.
    pub command: String,
}

/// A notice for the live `--watch` page that says why the referee stopped early, for example
/// because of an error. It is sent when the user must do more than run the usual command to resume.
#[derive(Serialize)]
pub struct EarlyStopNotice {
    /// A one-line reason that is suitable for showing on a projector.
    pub headline: String,
    /// The full error message, as the terminal shows it. It may be long, or empty.
    pub details: String,
}

/// A copy of the run's state for the next report, with the time that copying it took.
struct SnapshotWithCopyTime {
    run: RunSnapshot,
    copy_time: Duration,
}

/// The latest report that was built for the live page, as JSON.
#[derive(Default)]
struct PublishedReport {
    /// The number of reports built so far, which is 0 before the first.
    version: u64,
    json: String,
    /// The earliest time at which the next report may be built.
    next_due: Option<Instant>,
    is_final: bool,
}

impl SharedWatchState {
    /// Updates the games that the live page shows, unless a server thread is reading them.
    pub fn try_update_feed(
        &self,
        finished_games: &mut FinishedGameBuffer,
        view: RunResultsView,
        in_play: Vec<GameInProgress>,
    ) {
        if let Ok(mut feed) = self.feed.try_lock() {
            feed.update(finished_games, view, in_play);
        }
    }

    /// Copies the run's state for a new report if a page is waiting for one. Returns whether it
    /// made a copy.
    pub fn take_snapshot_if_requested(
        &self,
        view: RunResultsView,
        presenter: ResultsForReportConstructor,
    ) -> bool {
        let Ok(mut copy) = self.pending_copy.try_lock() else { return false };
        let is_wanted = self.is_copy_wanted.swap(false, Relaxed);
        if is_wanted {
            let began = Instant::now();
            let run = RunSnapshot::capture(view, presenter);
            *copy = Some(SnapshotWithCopyTime { run, copy_time: began.elapsed() });
        }
        is_wanted
    }

    /// Publishes the final report, and waits briefly for every open page to confirm that it has the
    /// report. `run` is `None` if the referee failed. Blocking is harmless here, since no games are
    /// left to delay.
    pub fn finish(&self, run: Option<RunSnapshot>, alarm: Option<EarlyStopNotice>) -> Result<()> {
        let mut latest_report = lock_ignoring_poison(&self.latest_report);
        let mut publish = |document: Option<&Document>| {
            self.publish_report(document, alarm.as_ref(), &mut latest_report)
        };
        match run {
            Some(run) => {
                let figures = lock_ignoring_poison(&self.feed).figures.clone();
                run.build_and_use_document(&figures, false, |document| publish(Some(document)))??
            }
            None => publish(None)?,
        }
        latest_report.is_final = true;
        drop(latest_report);
        let began = Instant::now();
        while !lock_ignoring_poison(&self.open_page_ids).is_empty()
            && began.elapsed() < FINAL_REPORT_TIMEOUT
        {
            sleep(POLL_INTERVAL);
        }
        Ok(())
    }

    /// Moves the last finished games to the live page's feed, after all games have ended.
    pub fn flush_finished_games(
        &self,
        finished_games: &mut FinishedGameBuffer,
        view: RunResultsView,
    ) {
        lock_ignoring_poison(&self.feed).update(finished_games, view, Vec::new());
    }

    /// Returns the games in progress and the most recently finished games, as JSON.
    pub fn games_json(&self) -> Result<String> {
        lock_ignoring_poison(&self.feed).to_json(self.run_identity.get().map(|it| it.server))
    }

    /// Waits for a report whose version differs from `seen`, and returns it as JSON. Returns `null`
    /// if none comes in time. `page` is the id of the page that is asking.
    pub fn await_new_report(&self, seen: u64, page: u64) -> Result<String> {
        let began = Instant::now();
        lock_ignoring_poison(&self.open_page_ids).insert(page);
        while began.elapsed() < LONG_POLL_TIMEOUT {
            let mut latest_report = lock_ignoring_poison(&self.latest_report);
            let copy = lock_ignoring_poison(&self.pending_copy).take();
            if let Some(copy) = copy.filter(|_| !latest_report.is_final) {
                self.publish_report_from_snapshot(copy, &mut latest_report)?;
            }
            if latest_report.version > 0 && latest_report.version != seen {
                return Ok(latest_report.json.clone());
            } else if latest_report.is_final {
                lock_ignoring_poison(&self.open_page_ids).remove(&page);
                break;
            } else if latest_report.next_due.is_none_or(|due| Instant::now() >= due) {
                self.is_copy_wanted.store(true, Relaxed);
            }
            drop(latest_report);
            sleep(POLL_INTERVAL);
        }
        Ok("null".into())
    }

    /// Builds and publishes a report from a copy of the run, and sets when the next report is due.
    fn publish_report_from_snapshot(
        &self,
        copy: SnapshotWithCopyTime,
        latest_report: &mut PublishedReport,
    ) -> Result<()> {
        let began = Instant::now();
        let figures = lock_ignoring_poison(&self.feed).figures.clone();
        copy.run.build_and_use_document(&figures, true, |it| {
            self.publish_report(Some(it), None, latest_report)
        })??;
        let rest = MIN_REPORT_INTERVAL
            .max((copy.copy_time + began.elapsed()) * REPORT_REBUILD_BACKOFF_FACTOR);
        latest_report.next_due = Some(Instant::now() + rest);
        self.is_copy_wanted.store(false, Relaxed);
        Ok(())
    }

    fn publish_report(
        &self,
        document: Option<&Document>,
        alarm: Option<&EarlyStopNotice>,
        latest_report: &mut PublishedReport,
    ) -> Result<()> {
        let version = latest_report.version + 1;
        latest_report.json =
            serde_json::to_string(&(version, document, self.run_identity.get(), alarm))?;
        latest_report.version = version;
        Ok(())
    }
}
