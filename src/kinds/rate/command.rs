//! Implements `referee rate`, which rates bots on the fixed scale that the built-in levels define.

use std::time::Duration;

use anyhow::Result;
use clap::Parser;

use super::settings::Rate;
use crate::base::error::refuse;
use crate::base::time_limit::{TimeControl, TimeSpan};
use crate::bots::roster::Roster;
use crate::bots::{Bot, Program};
use crate::classes::Expecting;
use crate::report::terminal::console;
use crate::results::precision::USUAL_WITHIN;
use crate::results::standings::scale;
use crate::session::{KindCommand, Kinds, RunArguments, Status};
use crate::store::Manifest;

/// The generous time limit of the built-in levels. A level plays the same moves under any limit,
/// but its fixed rating is valid only if it never times out.
const TIME_FOR_LEVELS: TimeControl = TimeControl::MoveTime(TimeSpan(Duration::from_secs(60)));

/// Rate bots by playing them against the built-in levels, whose ratings are fixed
#[derive(Parser)]
#[group(skip)]
#[command(name = "rate")]
#[command(mut_arg("rounds", |rounds| rounds.help("The most pairs of games to play, for all bots together")))]
pub struct Arguments {
    /// The bots to rate, written as for a tournament [default: those in referee.toml]
    #[arg(value_name = "BOT", value_hint = clap::ValueHint::AnyPath)]
    bots: Vec<String>,
    /// Play until each bot's rating is known to within this many Elo, with 95% confidence
    #[arg(long, value_name = "ELO", default_value_t = USUAL_WITHIN, allow_negative_numbers = true)]
    within: f64,
    #[command(flatten)]
    shared: RunArguments,
}

impl KindCommand for Arguments {
    fn run(self, kinds: Kinds) -> Result<Status> {
        let Arguments { bots, within, shared } = self;
        let rounds = shared.run.rounds;
        let mut request = shared.load(kinds)?;
        request.run.rounds = rounds;
        let entries = request.entries(&bots);
        let out = request.run.out.clone();
        let roster = request.roster(&entries, Expecting::Several, out.as_deref())?;
        roster.notes().for_each(console::note);
        let Roster { mut bots, skipped, .. } = roster;
        if let ([], [skipped, ..]) = (&bots[..], &skipped[..]) {
            refuse!("there is no bot to rate. Skipped {skipped}");
        }
        let entered = bots.len();
        if entered == 0 {
            refuse!("name a bot to rate, as in `referee rate mine.py`.");
        }
        for rung in scale::rungs() {
            let mut name = rung.to_string();
            while bots.iter().any(|bot| bot.name == name) {
                name += "*";
            }
            bots.push(Bot {
                time: Some(TIME_FOR_LEVELS),
                ..Bot::new(name, Program::Builtin(rung))
            });
        }

        let rate = Rate { within, entered };
        let (settings, book) = request.settings(&rate, None)?;
        let mut manifest = Manifest::new(settings, bots);
        manifest.skipped = skipped.iter().map(ToString::to_string).collect();
        request.start(&rate, manifest, book, "to be rated")
    }
}
