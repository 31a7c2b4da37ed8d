//! `referee rate`: finds where bots stand on the fixed scale of the levels.

use std::time::Duration;

use anyhow::Result;
use clap::Args;

use super::request::RunArguments;
use super::{Status, session};
use crate::base::error::refuse;
use crate::base::time_limit::{TimeControl, TimeSpan};
use crate::bots::roster::{Entry, Roster};
use crate::othello::Size;
use crate::results::kinds::Kind;
use crate::results::kinds::league::USUAL_WITHIN;
use crate::results::kinds::rate::Rate;
use crate::results::standings::scale;
use crate::results::store::Manifest;

/// A level's moves do not depend on its time, and its rating holds only if it never runs out.
const TIME_FOR_LEVELS: TimeControl = TimeControl::MoveTime(TimeSpan(Duration::from_secs(60)));

#[derive(Args)]
#[group(skip)]
#[command(mut_arg("rounds", |rounds| rounds.help("The most pairs of games for each bot")))]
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
    let mut entries: Vec<Entry> = match &bots[..] {
        [] => request.config.bots.clone(),
        named => named.iter().map(|argument| request.config.entry(argument)).collect(),
    };
    if entries.is_empty() {
        refuse!("name a bot to rate, as in `referee rate mine.py`.");
    }
    let rungs = scale::rungs();
    entries.extend(rungs.iter().map(|rung| Entry::from_argument(&rung.to_string())));
    let Roster { mut bots, skipped } = Roster::assemble(&entries, &request.conditions)?;
    let entered = bots.len() - rungs.len();
    bots[entered..].iter_mut().for_each(|level| level.time = Some(TIME_FOR_LEVELS));

    let (settings, book) = request.settings(Kind::Rate(Rate { within, entered }), None)?;
    let mut manifest = Manifest::new(settings, bots);
    manifest.skipped = skipped;
    session::play(request.plan(manifest, book, "to be rated")?, &request.running)
}
