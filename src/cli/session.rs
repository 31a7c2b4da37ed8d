//! One sitting of a run, new or resumed: plays its games, shows progress, and ends in the results.

use std::time::Instant;

use anyhow::Result;

use super::Status;
use crate::base::error::{BadInput, Interrupted, refuse};
use crate::base::text::{counted, indented, shell_path, short_time};
use crate::bots::roster::Entrant;
use crate::game::evidence;
use crate::game::opening::Book;
use crate::game::record::Record;
use crate::othello::{Game, Size};
use crate::process::machine;
use crate::results::standings::{Tables, Tally, Verdict};
use crate::results::store::{GamesFile, Run};
use crate::stats::sprt::Hypothesis;
use crate::tournament::{Observer, StartFailures, Tournament};
use crate::ui;
use crate::ui::terminal::progress::Progress;
use crate::ui::terminal::{console, summary};

pub fn play(
    run: &Run,
    entrants: &[Entrant],
    book: &Book,
    mut tally: Tally,
    mut games: GamesFile,
) -> Result<Status> {
    let (settings, done_before, began) = (&run.manifest.settings, tally.done.len(), Instant::now());
    let (workers, cores) = (settings.capacity.workers(), machine::cores());
    if workers > cores {
        console::warn(format!(
            "-j {workers} is more than the {} here, so bots share them and may time out.",
            counted(cores, "core")
        ));
    }
    let mut watcher = Watcher {
        run,
        progress: Progress::new(done_before, settings.rounds.map(|_| tally.schedule.games())),
    };
    let outcome = Tournament { run, entrants, book }.play(&mut tally, &mut games, &mut watcher);
    drop(watcher);

    let resume = format!("referee resume {}", shell_path(&run.folder));
    let stopped = |error: anyhow::Error| {
        anyhow::anyhow!(
            "{error:#}\nNo bot lost a game to this. Once it is put right, carry on with:\n    {resume}"
        )
    };
    let is_interrupted = match (outcome, games.close()) {
        (Err(error), _) if error.is::<BadInput>() => return Err(error),
        (Err(error), _) if !error.is::<Interrupted>() => return Err(stopped(error)),
        (_, Err(error)) => return Err(stopped(error)),
        (outcome, Ok(())) => outcome.is_err(),
    };
    console::note(format!(
        "Played {} in {}.",
        counted(tally.done.len() - done_before, "game"),
        short_time(began.elapsed())
    ));
    let status = conclude(run, &tally).map_err(stopped)?;
    if is_interrupted {
        console::note(format!(
            "\nInterrupted after {}. Carry on with:\n    {resume}",
            counted(tally.done.len(), "game")
        ));
        return Ok(Status::Interrupted);
    }
    Ok(status)
}

/// Writes and prints the results, and gives the status that they call for.
pub fn conclude(run: &Run, tally: &Tally) -> Result<Status> {
    let tables = Tables::new(tally);
    ui::write_files(run, &tables)?;
    summary::print_results(run, &tables)?;
    Ok(match tally.verdict() {
        Some(Verdict::Accepted(Hypothesis::H0)) => Status::H0Accepted,
        Some(Verdict::Accepted(Hypothesis::H1)) => Status::Done,
        _ if tally.sequential.is_some() => Status::Undecided,
        _ => Status::Done,
    })
}

struct Watcher<'a> {
    run: &'a Run,
    progress: Progress,
}

impl Observer for Watcher<'_> {
    fn tried_out(&mut self, failures: &StartFailures) -> Result<()> {
        let (manifest, start) =
            (&self.run.manifest, Game::new(self.run.manifest.settings.conditions.size));
        let failed = manifest
            .bots
            .iter()
            .zip(failures)
            .filter_map(|(bot, failure)| Some((bot, failure.as_ref()?)));
        let accounts: Vec<String> = failed
            .map(|(bot, failure)| {
                format!("{}: {}", bot.name, evidence::start_failure(failure, &start))
            })
            .collect();
        if accounts.is_empty() {
            return Ok(());
        }
        let account = format!(
            "{} could not start:\n{}",
            counted(accounts.len(), "bot"),
            indented(&accounts.join("\n"))
        );
        if !manifest.settings.keep_going {
            let or_else = if manifest.bots.len() > 2 {
                " To play on, with their games lost, add --keep-going."
            } else {
                ""
            };
            let size = match manifest.settings.conditions.size {
                Size::Eight => String::new(),
                size => format!(" --size {}", size.width()),
            };
            refuse!(
                "{account}\nNothing was played. `referee check BOT{size}` tests one bot.{or_else}"
            );
        }
        self.progress.note(&format!("warning: {account}"));
        Ok(())
    }

    fn first_forfeit(&mut self, bot: usize, record: &Record) {
        let name = &self.run.manifest.bots[bot].name;
        self.progress.note(&format!(
            "{name} forfeited game {} ({}): {}",
            record.number, record.ending, record.detail
        ));
    }

    fn progress(&mut self, tally: &Tally) {
        self.progress.update(tally.done.len(), || match (&tally.sequential, &tally.bots[..]) {
            (Some(sequential), _) => Some(summary::llr(sequential)),
            (None, [first, _]) => first.showing.results.score().map(|score| {
                format!("{} scores {:.1}%", self.run.manifest.bots[0].name, 100.0 * score)
            }),
            _ => None,
        });
    }
}
