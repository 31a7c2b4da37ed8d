//! `--watch`: a page that follows a run.
//!
//! The runner's thread only leaves copies in the `Broadcast`, and never waits for it. Ratings and
//! JSON are worked out by the server's threads, and only while a page is asking.

mod broadcast;
mod feed;

use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::Result;

use super::http::{HttpRequest, Response};
use super::server;
use crate::base::files::{real_path, text_of};
use crate::base::seed;
use crate::base::text::shell_path;
use crate::report::Presenter;
use crate::report::document::run_page;
use crate::report::terminal::console::{self, MessageKind};
use crate::runner::{Event, Listener, View};
use broadcast::{Broadcast, Source};
use feed::News;

const NEWS_INTERVAL: Duration = Duration::from_millis(100);

/// The server of the `--watch` page, which listens to a run.
pub struct Watch {
    pub address: String,
    port: u16,
    broadcast: Arc<Broadcast>,
    presenter: Presenter,
    /// What has not been handed over yet.
    news: News,
    news_due: Instant,
    /// How many games the last copy of the run had.
    copied_games: Option<u64>,
}

impl Watch {
    /// Prints the page's address. Port 0 takes any free one.
    pub fn start(port: u16, presenter: Presenter) -> Result<Watch> {
        let broadcast = Arc::new(Broadcast::default());
        let served = broadcast.clone();
        let (address, port) = server::listen(port, move |request| answer(request, &served))?;
        let invitation = format!("Watch at {address} or, for a projector, at {address}#watch");
        console::say_as(MessageKind::Address, invitation)?;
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

    /// Carries the run in `folder` on, where an open page will find it.
    pub fn command_to_resume(&self, folder: &Path) -> String {
        format!("referee resume {} --watch --port {}", shell_path(folder), self.port)
    }

    /// Only the first call counts.
    fn introduce(&self, view: View, is_resumed: bool) {
        let folder = &view.run.folder;
        self.broadcast.source.get_or_init(|| Source {
            server: seed::draw() as u32,
            folder: text_of(&real_path(folder)),
            is_resumed,
            command: self.command_to_resume(folder),
        });
    }

    /// Shows the final results, and gives an open page a moment to take them.
    pub fn finish(&mut self, view: View) {
        self.introduce(view, false);
        self.broadcast.finish(&mut self.news, view, self.presenter);
    }
}

impl Listener for Watch {
    fn hear(&mut self, event: &Event) {
        match *event {
            Event::Resumed(view) => self.introduce(view, true),
            Event::Started(view) => self.introduce(view, false),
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

fn answer(request: &HttpRequest, broadcast: &Broadcast) -> Result<Response> {
    Ok(match (request.method.as_str(), request.path.as_str()) {
        ("GET", "/") => Response::html(run_page(include_str!("watch.js")).html(&())?),
        ("GET", "/report") => Response::json(broadcast.report_after(request.seen())?),
        ("GET", "/games") => Response::json(broadcast.games()?),
        _ => Response::not_found(),
    })
}
