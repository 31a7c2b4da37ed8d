//! Implements `--watch`, which serves a web page that shows a run while it is being played.
//!
//! The runner's thread only leaves copies of its data in the `LivePageState`, and never waits for a
//! lock. The server's threads compute the ratings and the JSON, and only while a page is asking.

mod broadcast;
mod feed;

use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::Result;

use super::http::{HttpRequest, Response};
use super::server;
use crate::base::digest::digest_of;
use crate::base::files::{real_path, text_of};
use crate::base::seed;
use crate::base::text::{printable_lines, shortened};
use crate::report::Presenter;
use crate::report::document::run_page;
use crate::report::run_copy::RunCopy;
use crate::report::sections::forfeits::reason_for_stop;
use crate::report::terminal::console::{self, MessageKind};
use crate::report::wording::folder_on_page;
use crate::runner::{Event, Listener, View};
use broadcast::{Alarm, Broadcast, Source};
use feed::News;

/// How often the runner's thread updates the games that the live page shows.
const NEWS_INTERVAL: Duration = Duration::from_millis(100);
/// The most characters of an error message that the page's headline shows.
const LONGEST_REASON: usize = 120;

/// The server of the `--watch` page. It is a listener, which receives the run's events.
pub struct Watch {
    pub address: String,
    port: u16,
    broadcast: Arc<Broadcast>,
    presenter: Presenter,
    /// The finished games that have not been passed to the server's threads yet.
    news: News,
    news_due: Instant,
    /// How many games had been played when the run's state was last copied for a report.
    copied_games: Option<u64>,
}

impl Watch {
    /// Starts the live page's server and prints its address. If `port` is 0, any free port is used.
    pub fn start(port: u16, presenter: Presenter) -> Result<Watch> {
        let broadcast = Arc::new(Broadcast::default());
        let served = broadcast.clone();
        let (address, port) = server::listen(port, move |request| answer(request, &served))?;
        let invitation = format!("Watch at {address} or, for a projector, at {address}#watch");
        console::print_result_as(MessageKind::Address, invitation)?;
        Ok(Watch {
            address,
            port,
            broadcast,
            presenter,
            news: News::default(),
            news_due: Instant::now(),
            copied_games: None,
        })
    }

    /// Returns the command that resumes the run in `folder` on the same port, so that an open page
    /// reconnects. `folder` must already be quoted for the shell.
    pub fn command_to_resume(&self, folder: &str) -> String {
        format!("referee resume {folder} --watch --port {}", self.port)
    }

    /// Returns the identity of the run that is sent to the page. The first call sets it, and later
    /// calls do not change it.
    fn introduce(&self, view: View, is_resumed: bool) -> &Source {
        self.broadcast.source.get_or_init(|| Source {
            server: seed::draw() as u32,
            folder: digest_of(&text_of(&real_path(&view.run.folder))).unwrap_or_default(),
            is_resumed,
            command: self.command_to_resume(&folder_on_page(view.run)),
        })
    }

    /// Publishes the final results, and waits briefly for each open page to fetch them.
    pub fn finish(&mut self, view: View) -> Result<()> {
        let command = &self.introduce(view, false).command;
        let alarm = reason_for_stop(view.run, view.tally).map(|reason| Alarm {
            headline: format!(
                "{reason} To play on, with this page, give a higher limit: \
                 {command} --max-forfeits N"
            ),
            details: String::new(),
        });
        self.broadcast.take_last_news(&mut self.news, view);
        self.broadcast.finish(Some(RunCopy::of(view, self.presenter)), alarm)
    }

    /// Tells each open page why the referee is about to exit. An error may contain paths that name
    /// a student, so the page of an anonymous run only says to look at the terminal.
    pub fn fail(&self, error: &anyhow::Error, is_anonymous: bool) {
        let details =
            if is_anonymous { String::new() } else { printable_lines(&format!("{error:#}")) };
        let reason =
            details.lines().next().unwrap_or("its terminal says why").trim_end_matches([':', '.']);
        let headline = format!("The referee has stopped: {}.", shortened(reason, LONGEST_REASON));
        // A failure to notify the pages is ignored, because the original error matters more.
        _ = self.broadcast.finish(None, Some(Alarm { headline, details }));
    }
}

impl Listener for Watch {
    fn hear(&mut self, event: &Event) {
        match *event {
            Event::Resumed(view) => _ = self.introduce(view, true),
            Event::Started(view) => _ = self.introduce(view, false),
            Event::Game { record, moves, .. } => self.news.add(record, moves),
            Event::Progress { view, in_play } if Instant::now() >= self.news_due => {
                let games = view.tally.done.len();
                if self.copied_games != Some(games)
                    && self.broadcast.offer_copy(view, self.presenter)
                {
                    self.copied_games = Some(games);
                }
                self.broadcast.offer_news(&mut self.news, view, in_play());
                self.news_due = Instant::now() + NEWS_INTERVAL;
            }
            _ => {}
        }
    }

    fn wants_moves(&self) -> bool {
        true
    }
}

/// Returns the response to one request from the live page.
fn answer(request: &HttpRequest, broadcast: &Broadcast) -> Result<Response> {
    Ok(match (request.method.as_str(), request.path.as_str()) {
        ("GET", "/") => Response::html(run_page(include_str!("watch.js")).html(&())?),
        ("GET", "/report") => {
            let [seen, page] = ["seen", "page"].map(|key| request.number(key).unwrap_or(0));
            Response::json(broadcast.report_after(seen, page)?)
        }
        ("GET", "/games") => Response::json(broadcast.games()?),
        _ => Response::not_found(),
    })
}
