//! Implements `--watch`, which serves a web page that shows a run while it is being played.
//!
//! The runner's thread only leaves copies of its data in `SharedWatchState`, and never waits for a
//! lock. The server's threads compute the ratings and the JSON, and only while a page is asking.

mod feed;
mod shared_state;

use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::Result;

use super::http::{HttpRequest, Response};
use super::server;
use crate::base::digest::sha256_of_json;
use crate::base::files::{absolute_path_resolving_links, path_to_string};
use crate::base::seed;
use crate::base::text::{escape_multiline_text, truncate_with_ellipsis};
use crate::report::ResultsForReportConstructor;
use crate::report::document::run_page_template;
use crate::report::run_snapshot::RunSnapshot;
use crate::report::sections::forfeits::describe_exceeded_forfeit_limit;
use crate::report::terminal::console::{self, MessageKind};
use crate::report::wording::run_folder_as_shell_argument;
use crate::runner::{Event, Listener, RunResultsView};
use feed::FinishedGameBuffer;
use shared_state::{EarlyStopNotice, SharedWatchState, WatchedRunIdentity};

/// How often the runner's thread updates the games that the live page shows.
const FEED_UPDATE_INTERVAL: Duration = Duration::from_millis(100);
/// The most characters of an error message that the page's headline shows.
const MAX_ERROR_HEADLINE_CHARS: usize = 120;

/// The server of the `--watch` page. It is a listener, which receives the run's events.
pub struct WatchServer {
    pub address: String,
    port: u16,
    shared_state: Arc<SharedWatchState>,
    presenter: ResultsForReportConstructor,
    /// The finished games that have not been passed to the server's threads yet.
    finished_games: FinishedGameBuffer,
    feed_update_due: Instant,
    /// How many games had been played when the run's state was last copied for a report.
    games_at_last_copy: Option<u64>,
}

impl WatchServer {
    /// Starts the live page's server and prints its address. If `port` is 0, any free port is used.
    pub fn start(port: u16, presenter: ResultsForReportConstructor) -> Result<WatchServer> {
        let shared_state = Arc::new(SharedWatchState::default());
        let served = shared_state.clone();
        let (address, port) =
            server::listen(port, move |request| handle_request(request, &served))?;
        let invitation = format!("Watch at {address} or, for a projector, at {address}#watch");
        console::print_result_with_stderr_fallback(MessageKind::Address, invitation)?;
        Ok(WatchServer {
            address,
            port,
            shared_state,
            presenter,
            finished_games: FinishedGameBuffer::default(),
            feed_update_due: Instant::now(),
            games_at_last_copy: None,
        })
    }

    /// Returns the command that resumes the run in `folder` on the same port, so that an open page
    /// reconnects. `folder` must already be quoted for the shell.
    pub fn command_to_resume(&self, folder: &str) -> String {
        format!("referee resume {folder} --watch --port {}", self.port)
    }

    /// Returns the values by which an open page recognises this referee process and its run. The
    /// first call sets them, and later calls do not change them.
    fn get_or_init_run_identity(
        &self,
        view: RunResultsView,
        is_resumed: bool,
    ) -> &WatchedRunIdentity {
        self.shared_state.run_identity.get_or_init(|| WatchedRunIdentity {
            server: seed::random_run_seed() as u32,
            folder: sha256_of_json(&path_to_string(&absolute_path_resolving_links(
                &view.run.folder,
            )))
            .unwrap_or_default(),
            is_resumed,
            command: self.command_to_resume(&run_folder_as_shell_argument(view.run)),
        })
    }

    /// Publishes the final results, and waits briefly for each open page to fetch them.
    pub fn finish(&mut self, view: RunResultsView) -> Result<()> {
        let command = &self.get_or_init_run_identity(view, false).command;
        let alarm =
            describe_exceeded_forfeit_limit(view.run, view.tally).map(|reason| EarlyStopNotice {
                headline: format!(
                    "{reason} To play on, with this page, give a higher limit: \
                 {command} --max-forfeits N"
                ),
                details: String::new(),
            });
        self.shared_state.flush_finished_games(&mut self.finished_games, view);
        self.shared_state.finish(Some(RunSnapshot::capture(view, self.presenter)), alarm)
    }

    /// Tells each open page why the referee is about to exit. An error may contain paths that name
    /// a student, so the page of an anonymous run only says to look at the terminal.
    pub fn publish_error(&self, error: &anyhow::Error, is_anonymous: bool) {
        let details =
            if is_anonymous { String::new() } else { escape_multiline_text(&format!("{error:#}")) };
        let reason =
            details.lines().next().unwrap_or("its terminal says why").trim_end_matches([':', '.']);
        let headline = format!(
            "The referee has stopped: {}.",
            truncate_with_ellipsis(reason, MAX_ERROR_HEADLINE_CHARS)
        );
        // A failure to notify the pages is ignored, because the original error matters more.
        _ = self.shared_state.finish(None, Some(EarlyStopNotice { headline, details }));
    }
}

impl Listener for WatchServer {
    fn on_event(&mut self, event: &Event) {
        match *event {
            Event::Resumed(view) => _ = self.get_or_init_run_identity(view, true),
            Event::Started(view) => _ = self.get_or_init_run_identity(view, false),
            Event::Game { record, moves, .. } => self.finished_games.add(record, moves),
            Event::Progress { view, in_play } if Instant::now() >= self.feed_update_due => {
                let games = view.tally.finished_games.len();
                if self.games_at_last_copy != Some(games)
                    && self.shared_state.take_snapshot_if_requested(view, self.presenter)
                {
                    self.games_at_last_copy = Some(games);
                }
                self.shared_state.try_update_feed(&mut self.finished_games, view, in_play());
                self.feed_update_due = Instant::now() + FEED_UPDATE_INTERVAL;
            }
            _ => {}
        }
    }

    fn wants_moves(&self) -> bool {
        true
    }
}

/// Returns the response to one request from the live page.
fn handle_request(request: &HttpRequest, shared_state: &SharedWatchState) -> Result<Response> {
    Ok(match (request.method.as_str(), request.path.as_str()) {
        ("GET", "/") => Response::html(run_page_template(include_str!("watch.js")).render(&())?),
        ("GET", "/report") => {
            let [seen, page] =
                ["seen", "page"].map(|key| request.numeric_query_parameter(key).unwrap_or(0));
            Response::json(shared_state.await_new_report(seen, page)?)
        }
        ("GET", "/games") => Response::json(shared_state.games_json()?),
        _ => Response::not_found(),
    })
}
