//! `referee rate`: finds where bots stand on the fixed scale of the levels.

use std::time::Duration;

use anyhow::Result;
use clap::Args;

use super::request::RunArguments;
use super::{Status, session};
use crate::base::error::refuse;
use crate::base::time_limit::{TimeControl, TimeSpan};
use crate::bots::roster::{Expecting, Roster};
use crate::bots::{Bot, Program};
use crate::othello::Size;
use crate::results::kinds::Kind;
use crate::results::kinds::league::USUAL_WITHIN;
use crate::results::kinds::rate::Rate;
use crate::results::standings::scale;
use crate::results::store::Manifest;
use crate::ui::terminal::console;

/// A level's moves do not depend on its time, and its rating holds only if it never runs out.
const TIME_FOR_LEVELS: TimeControl = TimeControl::MoveTime(TimeSpan(Duration::from_secs(60)));

#[derive(Args)]
#[group(skip)]
#[command(mut_arg("rounds", |rounds| rounds.help("The most pairs of games, for all bots together")))]
pub struct Arguments {
    /// Bots, as for a plain run [default: those in referee.toml]
    #[arg(value_name = "BOT", value_hint = clap::ValueHint::AnyPath)]
    bots: Vec<String>,
    /// Play until each bot's 95% interval is within this much of its rating
    #[arg(long, value_name = "ELO", default_value_t = USUAL_WITHIN, allow_negative_numbers = true)]
    within: f64,
    #[command(flatten)]
    shared: RunArguments,
}

pub fn run(arguments: Arguments) -> Result<Status> {
    let Arguments { bots, within, shared } = arguments;
    let rounds = shared.run.rounds;
    let mut request = shared.load()?;
    request.run.rounds = rounds;
    if request.conditions.size != Size::Eight {
        refuse!(
            "the levels play only on 8x8, so there are no ratings on {}. Drop --size, or compare bots with `referee league`.",
            request.conditions.size
        );
    }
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
        bots.push(Bot { time: Some(TIME_FOR_LEVELS), ..Bot::new(name, Program::Builtin(rung)) });
    }

    let (settings, book) = request.settings(Kind::Rate(Rate { within, entered }), None)?;
    let mut manifest = Manifest::new(settings, bots);
    manifest.skipped = skipped.iter().map(ToString::to_string).collect();
    session::play(request.plan(manifest, book, "to be rated")?, &request.running)
}
