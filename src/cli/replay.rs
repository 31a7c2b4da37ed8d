//! `referee replay`: shows a game of a run, or plays it again.

use std::path::PathBuf;
use std::sync::Arc;

use anyhow::Result;
use clap::Args;

use super::{Status, announce_build, take_charge_of_processes};
use crate::error::refuse;
use crate::evidence;
use crate::game::{self, Setup};
use crate::othello::{ByColor, Color};
use crate::player::{BotPlayer, Player};
use crate::process::signals::Halt;
use crate::process::{Tap, Traffic};
use crate::record::Record;
use crate::report::{console, narration};
use crate::roster::get_ready;
use crate::schedule::Fixture;
use crate::store::Run;
use crate::text::printable_bytes;

#[derive(Args)]
#[group(skip)]
pub struct Arguments {
    /// The run's folder, such as results/latest
    run: PathBuf,
    /// The game's number in games.csv
    game: u64,
    /// Play it again with the same seeds, showing all traffic and stderr. The run is left as it is
    #[arg(long)]
    rerun: bool,
}

pub fn run(arguments: &Arguments) -> Result<Status> {
    let (run, number) = (Run::open(&arguments.run)?, arguments.game);
    let mut found = None;
    run.read_games(|record| {
        found = found.take().or((record.number == number).then_some(record));
        Ok(())
    })?;
    let Some(recorded) = found else {
        refuse!(
            "{} has no game {number}. The first column of its games.csv has the numbers.",
            run.folder.display()
        );
    };
    let fixture = run.manifest.schedule().fixture(number);
    if arguments.rerun {
        rerun(&run, &fixture, &recorded)?;
    } else {
        console::say(narration::whole_game(&recorded, run.manifest.names(&fixture)))?;
    }
    Ok(Status::Done)
}

fn rerun(run: &Run, fixture: &Fixture, recorded: &Record) -> Result<()> {
    take_charge_of_processes()?;
    let (manifest, names) = (&run.manifest, run.manifest.names(fixture));
    let conditions = &manifest.settings.conditions;
    let mut bots = Color::BOTH.map(|color| manifest.bots[fixture.bots[color]].clone());
    let entrants = get_ready(&mut bots, conditions, Some(&run.folder), &announce_build)?;
    for (now, color) in bots.iter().zip(Color::BOTH) {
        if let Some(file) = now.file_changed_since(&manifest.bots[fixture.bots[color]]) {
            console::note(format!(
                "{file} has changed since the run; {} plays as it is now.",
                now.name
            ));
        }
    }

    let opening = recorded.game.truncated(recorded.opening_plies);
    console::say(narration::heading(fixture.number, names, &opening))?;
    console::say("Lines marked > go to a bot, < are its answers, and ! are its stderr.\n")?;
    let entrants = ByColor { black: &entrants[0], white: &entrants[1] };
    let mut players = entrants.map(|entrant| {
        BotPlayer::new(
            entrant,
            conditions,
            Some(Arc::new(Echo(entrant.name.clone()))),
            Halt::default(),
        )
    });
    let setup = Setup {
        number: fixture.number,
        run_seed: manifest.settings.seed,
        opening: &opening,
        time: entrants.map(|entrant| entrant.time),
    };
    let played = game::play(
        &setup,
        ByColor::<&mut dyn Player> { black: &mut players.black, white: &mut players.white },
        |_| (),
    )?;
    drop(players);

    let record = evidence::explained(&played);
    let ending = match record.ending.is_forfeit() {
        true => evidence::account(&played, names) + &narration::result(record.outcome),
        false => format!(
            "{}\n{}",
            record.game.position().diagram(record.game.moves().last().copied()),
            narration::ending(&record)
        ),
    };
    let comparison = match record.fingerprint() == recorded.fingerprint() {
        true => "This is the same game as in the run.".to_owned(),
        false => format!(
            "This differs from the game in the run, which ended `{}` after {}.",
            recorded.ending,
            recorded.game.transcript()
        ),
    };
    console::say(format!("\n{ending}\n{comparison}"))
}

/// Prints a bot's traffic under its name.
struct Echo(String);

impl Tap for Echo {
    fn record(&self, _: u64, traffic: Traffic, bytes: &[u8]) -> Result<()> {
        let mark = match traffic {
            Traffic::Sent => '>',
            Traffic::Received => '<',
            Traffic::Aside => '!',
        };
        let lines = bytes.split(|&byte| byte == b'\n').filter(|line| !line.is_empty());
        lines.into_iter().try_for_each(|line| {
            console::say(format!("{} {mark} {}", self.0, printable_bytes(line)))
        })
    }

    fn wants_stderr_promptly(&self) -> bool {
        true
    }
}
