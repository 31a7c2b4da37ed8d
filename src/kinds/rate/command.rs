//! Implements `referee rate`, which rates bots on the fixed scale that the built-in levels define.

use std::time::Duration;

use anyhow::Result;
use clap::Parser;

use super::settings::RatingSettings;
use crate::base::error::refuse;
use crate::base::time_limit::{TimeControl, TimeSpan};
use crate::bots::roster::Roster;
use crate::bots::{Bot, BotProgram};
use crate::classes::ExpectedFolderContents;
use crate::report::terminal::console;
use crate::results::standings::scale;
use crate::session::options::DEFAULT_ELO_MARGIN_OF_ERROR;
use crate::session::{ExitStatus, RunArguments, RunKindRegistry, RunKindSubcommand};
use crate::store::Manifest;

/// The time limit for the built-in `level:N` bots, against which other bots are rated. It is very
/// long so that those bots never lose on time, which would make their fixed ratings wrong. The
/// extra time does not make them stronger, because their moves do not depend on the limit.
const REFERENCE_BOT_TIME_CONTROL: TimeControl =
    TimeControl::MoveTime(TimeSpan(Duration::from_secs(60)));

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
    #[arg(long, value_name = "ELO", default_value_t = DEFAULT_ELO_MARGIN_OF_ERROR, allow_negative_numbers = true)]
    within: f64,
    #[command(flatten)]
    shared: RunArguments,
}

impl RunKindSubcommand for Arguments {
    fn run(self, kinds: RunKindRegistry) -> Result<ExitStatus> {
        let Arguments { bots, within, shared } = self;
        let rounds = shared.run.rounds;
        let mut request = shared.load(kinds)?;
        request.run.rounds = rounds;
        let entries = request.bot_specs_for_arguments(&bots);
        let out = request.run.out.clone();
        let roster =
            request.load_roster(&entries, ExpectedFolderContents::SeveralBots, out.as_deref())?;
        roster.notes().for_each(console::print_note);
        let Roster { mut bots, skipped, .. } = roster;
        if let ([], [skipped, ..]) = (&bots[..], &skipped[..]) {
            refuse!("there is no bot to rate. Skipped {skipped}");
        }
        let entered = bots.len();
        if entered == 0 {
            refuse!("name a bot to rate, as in `referee rate mine.py`.");
        }
        for level in scale::fixed_scale_reference_bots() {
            let mut name = level.to_string();
            while bots.iter().any(|bot| bot.name == name) {
                name += "*";
            }
            bots.push(Bot {
                time: Some(REFERENCE_BOT_TIME_CONTROL),
                ..Bot::new(name, BotProgram::Builtin(level))
            });
        }

        let rate = RatingSettings { within, entered };
        let (settings, book) = request.build_settings(&rate, None)?;
        let mut manifest = Manifest::new(settings, bots);
        manifest.skipped = skipped.iter().map(ToString::to_string).collect();
        request.start(&rate, manifest, book, "to be rated")
    }
}
