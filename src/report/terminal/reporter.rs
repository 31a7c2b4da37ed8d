//! Follows a run on the terminal.

use std::time::Instant;

use super::console::{self, MessageKind};
use super::progress::Progress;
use crate::base::text::{counted, short_time};
use crate::process::{CoreShortage, machine};
use crate::report::signed;
use crate::report::wording::{interval, llr, terms};
use crate::results::standings::{Figures, Sequential};
use crate::runner::{Event, Listener, View};

/// Prints a run's progress and events on the terminal.
#[derive(Default)]
pub struct Reporter(Option<Playing>);

struct Playing {
    progress: Progress,
    began: Instant,
    games_before: u64,
    excused_moves: u64,
}

impl Listener for Reporter {
    fn hear(&mut self, event: &Event) {
        match *event {
            // A failure to print shows when the results are printed.
            Event::Resumed(View { run, tally, .. }) => {
                _ = console::say(format!(
                    "Resuming {}, which has {}\n{}",
                    run.folder.display(),
                    counted(tally.done.len(), "game"),
                    terms(&run.manifest)
                ));
            }
            Event::Building { bot } => console::note(format!("Building {bot}")),
            Event::StartFailures(account) => console::warn(account),
            Event::Started(view) => self.start(view),
            Event::FirstForfeit { bot, record } => self.tell(MessageKind::Note, &format!(
                "{bot} forfeited game {} ({}): {}",
                record.fixture.number, record.ending, record.detail
            )),
            Event::CoreShortage { bot, core_shortage: CoreShortage { threads, jobs } } => self.tell(MessageKind::Warning, &format!(
                "{bot} keeps {threads} threads busy, but each game is held to one core. Give it more with -j {jobs}."
            )),
            Event::BatchFailed { bot, ending } => self.tell(MessageKind::Warning, &format!(
                "{bot} failed on a batch of games ({ending}). Those games are played again one at a time, and later batches are smaller. The bot's errors are in the run's logs folder."
            )),
            Event::Game { excused_moves, .. } => {
                self.0.iter_mut().for_each(|playing| playing.excused_moves += excused_moves)
            }
            Event::Progress { view, .. } => {
                if let Some(playing) = &mut self.0 {
                    playing.progress.update(view.tally.done.len(), || remark(view));
                }
            }
            Event::Ended(view) => {
                if let Some(Playing { progress, began, games_before, excused_moves }) = self.0.take() {
                    drop(progress);
                    let games = counted(view.tally.done.len() - games_before, "game");
                    console::note(format!("Played {games} in {}.", short_time(began.elapsed())));
                    if excused_moves > 0 {
                        console::note(format!(
                            "The machine was busy: {} would have been too late, but a bot is not charged for waiting for a core.",
                            counted(excused_moves, "move")
                        ));
                    }
                }
            }
        }
    }
}

impl Reporter {
    fn start(&mut self, view: View) {
        let workers = view.run.manifest.settings.capacity.workers();
        if workers > machine::cores() {
            console::warn(format!(
                "-j {workers} is more than the {} here, so bots share them and may time out.",
                counted(machine::cores(), "core")
            ));
        }
        let games_before = view.tally.done.len();
        let progress = Progress::new(games_before, view.planned_games());
        self.0 = Some(Playing { progress, began: Instant::now(), games_before, excused_moves: 0 });
    }

    fn tell(&self, kind: MessageKind, text: &str) {
        match &self.0 {
            Some(playing) => playing.progress.tell(kind, text),
            None => console::tell(kind, text),
        }
    }
}

fn remark(View { run, tally, .. }: View) -> Option<String> {
    match (&tally.sequential, &tally.bots[..]) {
        (Some(sequential), _) => Some(state_of_test(sequential)),
        (None, [first, _]) => {
            let score = first.performance.results.score()?;
            Some(format!("{} scores {:.1}%", run.manifest.bots[0].name, 100.0 * score))
        }
        _ => None,
    }
}

/// The pairs are counted by what the new bot scored in them, from 0 points to 2.
fn state_of_test(test: &Sequential) -> String {
    let performance = test.counted().performance();
    let figures = Figures::new(&performance);
    let (elo, interval) = (signed(figures.elo, 0), interval(&figures));
    format!("{}, Elo {elo} ({interval}), pairs {:?}", llr(test), performance.pairs.counts)
}
