//! Implements `referee [BOT]...`, the default command, which starts a tournament.

use std::path::Path;

use anyhow::Result;
use clap::Args;

use super::options::PairingOptions;
use crate::base::error::refuse;
use crate::bots::roster::{BotSpec, Roster};
use crate::classes::ExpectedFolderContents;
use crate::kinds::contest::ContestOptions;
use crate::report::terminal::console;
use crate::session::{ExitStatus, RunArguments, RunKind, RunKindRegistry, RunRequest};
use crate::store::Manifest;

const DEFAULT_ROUNDS: u64 = 100;
/// The built-in bots that play if the user names no bot, or only one.
const DEFAULT_BOTS: [&str; 2] = ["random", "greedy"];

// The arguments of `referee [BOT]...`, the default command. This is not a doc comment, because clap
// could show a doc comment in `--help`.
#[derive(Args)]
#[group(skip)]
pub struct Arguments {
    /// [NAME=][gtp:|nboard:|codingame:]WHAT, where WHAT is a built-in (random, greedy,
    /// minimax:DEPTH, level:1 to level:10, engine:DEPTH, engine:timed, perfect), a file, a folder
    /// of bots, or a command line in quotes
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
    pub fn run(self, kinds: RunKindRegistry) -> Result<ExitStatus> {
        let Arguments { bots, shared, pairing, contest } = self;
        let mut request = shared.load(kinds)?;
        let (roster, source) = load_roster_with_defaults(&bots, &mut request)?;
        roster.notes().for_each(console::print_note);
        if let Some(contest) =
            contest.into_settings(pairing.find_round_robin_only_flag(), &request, &roster.bots)?
        {
            return start_run(&contest, Some(DEFAULT_ROUNDS), roster, &request, &source);
        }
        let plain = pairing.into_settings(&request.config)?;
        if plain.shard.is_some() && request.run.seed.is_none() {
            refuse!(
                "--shard needs --seed, so that every shard (one part of a run that is split up) \
                 plays from the same list of games. Add one, as in --seed 1."
            );
        }
        start_run(&plain, plain.sprt.is_none().then_some(DEFAULT_ROUNDS), roster, &request, &source)
    }
}

/// Starts a run of the given kind with the bots in `roster`. `source` says where the bots came
/// from, for the first line of output.
fn start_run(
    kind: &impl RunKind,
    usual_rounds: Option<u64>,
    roster: Roster,
    request: &RunRequest,
    source: &str,
) -> Result<ExitStatus> {
    let (settings, book) = request.build_settings(kind, usual_rounds)?;
    let mut manifest = Manifest::new(settings, roster.bots);
    manifest.skipped = roster.skipped.iter().map(ToString::to_string).collect();
    request.start(kind, manifest, book, source)
}

/// Returns the bots that will play, and a phrase that says where they came from. Two built-in bots
/// are added if the user gave fewer than two.
fn load_roster_with_defaults(
    arguments: &[String],
    request: &mut RunRequest,
) -> Result<(Roster, String)> {
    let mut entries = request.bot_specs_for_arguments(arguments);
    let mut source = if entries.is_empty() {
        entries.extend(DEFAULT_BOTS.map(BotSpec::from_argument));
        "chosen for you because you named none (create your own with `referee new mine.py`)"
            .to_owned()
    } else if arguments.is_empty() {
        format!("from {}", request.config.path.display())
    } else {
        "from the command line".to_owned()
    };
    let stored = request.folder_of_resumed_run().map(Path::to_owned);
    let roster =
        request.load_roster(&entries, ExpectedFolderContents::SeveralBots, stored.as_deref())?;

    if let ([], [skipped, ..]) = (&roster.bots[..], &roster.skipped[..]) {
        refuse!("there is no bot to play. Skipped {skipped}");
    } else if roster.bots.len() > 1 {
        return Ok((roster, source));
    }
    entries.extend(DEFAULT_BOTS.map(BotSpec::from_argument));
    source += ", with two built-in bots added as opponents";
    Ok((
        request.load_roster(&entries, ExpectedFolderContents::SeveralBots, stored.as_deref())?,
        source,
    ))
}
