//! Implements `referee [BOT]...`, the default command, which starts a tournament.

use std::path::Path;

use anyhow::Result;
use clap::Args;

use super::options::PairingOptions;
use crate::base::error::refuse;
use crate::bots::roster::{BotEntry, Roster};
use crate::classes::Expecting;
use crate::kinds::contest::ContestOptions;
use crate::report::terminal::console;
use crate::session::{Kind, Kinds, Request, RunArguments, Status};
use crate::store::Manifest;

const USUAL_ROUNDS: u64 = 100;
/// The built-in bots that play if the user names no bot, or only one.
const USUAL_BOTS: [&str; 2] = ["random", "greedy"];

#[derive(Args)]
#[group(skip)]
pub struct Arguments {
    /// [NAME=][gtp:|nboard:|codingame:]WHAT, where WHAT is a built-in (random, greedy, minimax:DEPTH,
    /// level:1 to level:10, engine:DEPTH, engine:timed, perfect), a file, a folder of bots, or a command line in quotes
    #[arg(value_name = "BOT", value_hint = clap::ValueHint::AnyPath)]
    pub bots: Vec<String>,
    #[command(flatten)]
    shared: RunArguments,
    #[command(flatten)]
    pairing: PairingOptions,

    #[command(flatten)]
    contest: ContestOptions,
}

impl Arguments {
    pub fn run(self, kinds: Kinds) -> Result<Status> {
        let Arguments { bots, shared, pairing, contest } = self;
        let mut request = shared.load(kinds)?;
        let (roster, source) = gather(&bots, &mut request)?;
        roster.notes().for_each(console::note);
        if let Some(contest) = contest.choose(pairing.flag_given(), &request, &roster.bots)? {
            return start(&contest, Some(USUAL_ROUNDS), roster, &request, &source);
        }
        let plain = pairing.choose(&request.config)?;
        if plain.shard.is_some() && request.run.seed.is_none() {
            refuse!(
                "--shard needs --seed, so that every shard plays the same run. Add one, as in --seed 1."
            );
        }
        start(&plain, plain.sprt.is_none().then_some(USUAL_ROUNDS), roster, &request, &source)
    }
}

/// Starts a run of the given kind with the bots in `roster`. `source` says where the bots came
/// from, for the first line of output.
fn start(
    kind: &impl Kind,
    usual_rounds: Option<u64>,
    roster: Roster,
    request: &Request,
    source: &str,
) -> Result<Status> {
    let (settings, book) = request.settings(kind, usual_rounds)?;
    let mut manifest = Manifest::new(settings, roster.bots);
    manifest.skipped = roster.skipped.iter().map(ToString::to_string).collect();
    request.start(kind, manifest, book, source)
}

/// Returns the bots that will play, and a phrase that says where they came from. Two built-in bots
/// are added if the user gave fewer than two.
fn gather(arguments: &[String], request: &mut Request) -> Result<(Roster, String)> {
    let mut entries = request.entries(arguments);
    let mut source = if entries.is_empty() {
        entries.extend(USUAL_BOTS.map(BotEntry::from_argument));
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
    entries.extend(USUAL_BOTS.map(BotEntry::from_argument));
    source += ", with two built-in bots added as opponents";
    Ok((request.roster(&entries, Expecting::Several, stored.as_deref())?, source))
}
