//! Prints a run's progress and events on the terminal while its games are played.

use std::time::Instant;

use super::console::{self, MessageKind};
use super::progress::Progress;
use crate::base::text::{count_with_noun, format_short_duration};
use crate::process::{CpuCoreShortage, machine};
use crate::report::format_signed;
use crate::report::wording::{describe_run_settings, format_elo_interval, format_llr};
use crate::results::standings::{ScoreStats, SequentialTest};
use crate::runner::{Event, Listener, RunResultsView};

/// A listener that prints a run's progress and events on the terminal.
#[derive(Default)]
pub struct TerminalProgressReporter(Option<ProgressState>);

/// The progress bar and the counters that the reporter keeps while games are being played.
struct ProgressState {
    progress: Progress,
    started_at: Instant,
    /// The number of games that the run already had when this command started playing.
    games_before: u64,
    /// The number of moves that would have timed out if time spent waiting for a CPU core had
    /// counted.
    excused_timeouts: u64,
}

impl Listener for TerminalProgressReporter {
    fn on_event(&mut self, event: &Event) {
        match *event {
            // A listener cannot return an error, so a failure to print this notice is ignored. If
            // stdout is broken, the error is reported later, when the run's results are printed.
            Event::Resumed(RunResultsView { run, tally, .. }) => {
                _ = console::print_result(format!(
                    "Resuming {}, which has {}\n{}",
                    run.folder.display(),
                    count_with_noun(tally.finished_games.len(), "game"),
                    describe_run_settings(&run.manifest)
                ));
            }
            Event::Building { bot } => console::print_note(format!("Building {bot}")),
            Event::StartFailures(description) => console::warn(description),
            Event::Started(view) => self.start_progress_bar(view),
            Event::FirstForfeit { bot, record } => {
                let message = format!(
                    "{bot} forfeited game {} ({}): {}",
                    record.fixture.number, record.ending, record.detail
                );
                self.print_message(MessageKind::Note, &message)
            }
            Event::CoreShortage { bot, core_shortage: CpuCoreShortage { threads, jobs } } => {
                let message = format!(
                    "{bot} keeps {threads} threads busy, but each game is limited to one CPU core. To give it more cores, play fewer games at once with -j {jobs}."
                );
                self.print_message(MessageKind::Warning, &message)
            }
            Event::BatchFailed { bot, ending } => {
                let message = format!(
                    "{bot} failed on a batch of games ({ending}). Those games are played again one at a time, and later batches are smaller. The bot's errors are in the run's logs folder."
                );
                self.print_message(MessageKind::Warning, &message)
            }
            Event::Game { excused_moves, .. } => {
                self.0.iter_mut().for_each(|playing| playing.excused_timeouts += excused_moves)
            }
            Event::Progress { view, .. } => {
                if let Some(playing) = &mut self.0 {
                    playing.progress.show_games_done(view.tally.finished_games.len(), || {
                        describe_match_progress(view)
                    });
                }
            }
            Event::Ended(view) => {
                if let Some(ProgressState {
                    progress,
                    started_at,
                    games_before,
                    excused_timeouts,
                }) = self.0.take()
                {
                    drop(progress);
                    let games =
                        count_with_noun(view.tally.finished_games.len() - games_before, "game");
                    console::print_note(format!(
                        "Played {games} in {}.",
                        format_short_duration(started_at.elapsed())
                    ));
                    if excused_timeouts > 0 {
                        console::print_note(format!(
                            "The machine was busy: {} went over the time limit only because of waiting for a free CPU core. That waiting does not count against a bot.",
                            count_with_noun(excused_timeouts, "move")
                        ));
                    }
                }
            }
        }
    }
}

impl TerminalProgressReporter {
    /// Starts the progress bar, and warns if more games will run at once than there are CPU cores.
    fn start_progress_bar(&mut self, view: RunResultsView) {
        let workers = view.run.manifest.settings.capacity.worker_count();
        if workers > machine::available_core_count() {
            console::warn(format!(
                "-j {workers} is more than the {} of this computer, so bots must share cores and may time out. Use a lower -j to avoid that.",
                count_with_noun(machine::available_core_count(), "core")
            ));
        }
        let games_before = view.tally.finished_games.len();
        let progress = Progress::new(games_before, view.planned_games());
        self.0 = Some(ProgressState {
            progress,
            started_at: Instant::now(),
            games_before,
            excused_timeouts: 0,
        });
    }

    /// Prints a message on stderr, above the progress bar if there is one.
    fn print_message(&self, kind: MessageKind, text: &str) {
        match &self.0 {
            Some(playing) => playing.progress.print_message(kind, text),
            None => console::print_message(kind, text),
        }
    }
}

/// Returns the text that follows the progress count: the state of the sequential test, or the first
/// bot's score in a run of two bots.
fn describe_match_progress(RunResultsView { run, tally, .. }: RunResultsView) -> Option<String> {
    match (&tally.sequential_test, &tally.bots[..]) {
        (Some(sequential), _) => Some(describe_sprt_state(sequential)),
        (None, [first, _]) => {
            let score = first.performance.results.score()?;
            Some(format!("{} scores {:.1}%", run.manifest.bots[0].name, 100.0 * score))
        }
        _ => None,
    }
}

/// Returns a sequential test's log-likelihood ratio, its Elo estimate, and how many pairs of games
/// gave the new bot 0, 0.5, 1, 1.5 and 2 points.
fn describe_sprt_state(test: &SequentialTest) -> String {
    let performance = test.tally_of_counted_games().performance();
    let figures = ScoreStats::new(&performance);
    let (elo, interval) = (format_signed(figures.elo, 0), format_elo_interval(&figures));
    format!("{}, Elo {elo} ({interval}), pairs {:?}", format_llr(test), performance.pairs.counts)
}
