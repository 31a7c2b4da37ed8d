//! Prints a run's progress and events on the terminal while its games are played.

use std::time::Instant;

use super::console::{self, MessageKind};
use super::progress::Progress;
use crate::base::text::{counted, short_time};
use crate::process::{CoreShortage, machine};
use crate::report::signed;
use crate::report::wording::{interval, llr, terms};
use crate::results::standings::{Figures, Sequential};
use crate::runner::{Event, Listener, View};

/// A listener that prints a run's progress and events on the terminal.
#[derive(Default)]
pub struct Reporter(Option<Playing>);

/// The progress bar and the counters that the reporter keeps while games are being played.
struct Playing {
    progress: Progress,
    began: Instant,
    /// The number of games that the run already had when this command started playing.
    games_before: u64,
    /// The number of moves that would have timed out if time spent waiting for a CPU core had
    /// counted.
    excused_moves: u64,
}

impl Listener for Reporter {
    fn hear(&mut self, event: &Event) {
        match *event {
            // An error in printing is ignored here, because printing the results will report it.
            Event::Resumed(View { run, tally, .. }) => {
                _ = console::print_result(format!(
                    "Resuming {}, which has {}\n{}",
                    run.folder.display(),
                    counted(tally.done.len(), "game"),
                    terms(&run.manifest)
                ));
            }
            Event::Building { bot } => console::note(format!("Building {bot}")),
            Event::StartFailures(account) => console::warn(account),
            Event::Started(view) => self.start(view),
            Event::FirstForfeit { bot, record } => {
                let message = format!(
                    "{bot} forfeited game {} ({}): {}",
                    record.fixture.number, record.ending, record.detail
                );
                self.tell(MessageKind::Note, &message)
            }
            Event::CoreShortage { bot, core_shortage: CoreShortage { threads, jobs } } => {
                let message = format!(
                    "{bot} keeps {threads} threads busy, but each game is limited to one CPU core. To give it more cores, play fewer games at once with -j {jobs}."
                );
                self.tell(MessageKind::Warning, &message)
            }
            Event::BatchFailed { bot, ending } => {
                let message = format!(
                    "{bot} failed on a batch of games ({ending}). Those games are played again one at a time, and later batches are smaller. The bot's errors are in the run's logs folder."
                );
                self.tell(MessageKind::Warning, &message)
            }
            Event::Game { excused_moves, .. } => {
                self.0.iter_mut().for_each(|playing| playing.excused_moves += excused_moves)
            }
            Event::Progress { view, .. } => {
                if let Some(playing) = &mut self.0 {
                    playing.progress.update(view.tally.done.len(), || remark(view));
                }
            }
            Event::Ended(view) => {
                if let Some(Playing { progress, began, games_before, excused_moves }) =
                    self.0.take()
                {
                    drop(progress);
                    let games = counted(view.tally.done.len() - games_before, "game");
                    console::note(format!("Played {games} in {}.", short_time(began.elapsed())));
                    if excused_moves > 0 {
                        console::note(format!(
                            "The machine was busy: {} went over the time limit only because of waiting for a free CPU core. That waiting does not count against a bot.",
                            counted(excused_moves, "move")
                        ));
                    }
                }
            }
        }
    }
}

impl Reporter {
    /// Starts the progress bar, and warns if more games will run at once than there are CPU cores.
    fn start(&mut self, view: View) {
        let workers = view.run.manifest.settings.capacity.workers();
        if workers > machine::cores() {
            console::warn(format!(
                "-j {workers} is more than the {} of this computer, so bots must share cores and may time out. Use a lower -j to avoid that.",
                counted(machine::cores(), "core")
            ));
        }
        let games_before = view.tally.done.len();
        let progress = Progress::new(games_before, view.planned_games());
        self.0 = Some(Playing { progress, began: Instant::now(), games_before, excused_moves: 0 });
    }

    /// Prints a message on stderr, above the progress bar if there is one.
    fn tell(&self, kind: MessageKind, text: &str) {
        match &self.0 {
            Some(playing) => playing.progress.tell(kind, text),
            None => console::tell(kind, text),
        }
    }
}

/// Returns the text that follows the progress count: the state of the sequential test, or the first
/// bot's score in a run of two bots.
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

/// Returns a sequential test's log-likelihood ratio, its Elo estimate, and how many pairs of games
/// gave the new bot 0, 0.5, 1, 1.5 and 2 points.
fn state_of_test(test: &Sequential) -> String {
    let performance = test.counted().performance();
    let figures = Figures::new(&performance);
    let (elo, interval) = (signed(figures.elo, 0), interval(&figures));
    format!("{}, Elo {elo} ({interval}), pairs {:?}", llr(test), performance.pairs.counts)
}
