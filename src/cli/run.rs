//! `referee [BOT]...`: starts a tournament.

use std::path::Path;

use anyhow::Result;
use clap::{Args, CommandFactory};

use super::pairing::PairingOptions;
use super::request::{Request, RunArguments};
use super::{Cli, Status, session};
use crate::base::error::{bad_input, refuse};
use crate::base::text::closest;
use crate::bots::roster::{Entry, Expecting, Roster, UnknownBot};
use crate::results::store::Manifest;
use crate::ui::terminal::console;

const USUAL_ROUNDS: u64 = 100;
const USUAL_BOTS: [&str; 2] = ["random", "greedy"];

#[derive(Args)]
#[group(skip)]
pub struct Arguments {
    /// [NAME=][gtp:|nboard:|codingame:]WHAT, where WHAT is a built-in (random, greedy, minimax:DEPTH,
    /// level:1 to level:10, engine:DEPTH, engine:timed, perfect), a file, a folder of bots, or a command line in quotes
    #[arg(value_name = "BOT", value_hint = clap::ValueHint::AnyPath)]
    bots: Vec<String>,
    #[command(flatten)]
    shared: RunArguments,
    #[command(flatten)]
    pairing: PairingOptions,
}

pub fn run(arguments: Arguments) -> Result<Status> {
    let Arguments { bots, shared, pairing } = arguments;
    let mut request = shared.load()?;
    let (roster, source) =
        gather(&bots, &mut request).map_err(|error| suggest_command(error, &bots))?;
    roster.notes().for_each(console::note);
    let kind = pairing.kind(&request.config, &roster.bots)?;
    let is_test = kind.round_robin().is_some_and(|kind| kind.sprt.is_some());
    let (settings, book) = request.settings(kind, (!is_test).then_some(USUAL_ROUNDS))?;
    if settings.shard().is_some() && request.run.seed.is_none() {
        refuse!(
            "--shard needs --seed, so that every shard plays the same run. Add one, as in --seed 1."
        );
    }
    let mut manifest = Manifest::new(settings, roster.bots);
    manifest.skipped = roster.skipped.iter().map(ToString::to_string).collect();
    session::play(request.plan(manifest, book, &source)?, &request.running)
}

/// The roster, and where it came from.
fn gather(arguments: &[String], request: &mut Request) -> Result<(Roster, String)> {
    let mut entries = request.entries(arguments);
    let mut source = if entries.is_empty() {
        entries.extend(USUAL_BOTS.map(Entry::from_argument));
        "by default (enter your own with `referee new mine.py`)".to_owned()
    } else if arguments.is_empty() {
        format!("from {}", request.config.path.display())
    } else {
        "from the command line".to_owned()
    };
    let stored = request.continued_folder().map(Path::to_owned);
    let roster = request.roster(&entries, Expecting::Several, stored.as_deref())?;

    if let ([], [skipped, ..]) = (&roster.bots[..], &roster.skipped[..]) {
        refuse!("there is no bot to play. Skipped {skipped}");
    } else if roster.bots.len() > 1 {
        return Ok((roster, source));
    }
    entries.extend(USUAL_BOTS.map(Entry::from_argument));
    source += ", with two built-ins for it to meet";
    Ok((request.roster(&entries, Expecting::Several, stored.as_deref())?, source))
}

/// A mistyped subcommand arrives here as an unknown bot.
fn suggest_command(error: anyhow::Error, arguments: &[String]) -> anyhow::Error {
    let cli = Cli::command();
    let Some(UnknownBot(word)) = error.downcast_ref() else { return error };
    match closest(word, cli.get_subcommands().map(clap::Command::get_name)) {
        Some(command) if command == word => {
            bad_input!("`{word}` is a command only as the first word. Write `referee {word} ...`.")
        }
        Some(command) if arguments.first() == Some(word) => {
            bad_input!("`{word}` is neither a command nor a bot. Did you mean `referee {command}`?")
        }
        _ => error,
    }
}
