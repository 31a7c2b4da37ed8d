//! `referee [BOT]...`: starts a tournament.

use std::path::Path;

use anyhow::Result;
use clap::{Args, CommandFactory};

use super::config::{Config, ConfigOption};
use super::options::{GameOptions, RunOptions, SittingOptions};
use super::{Cli, Status, announce_build, resume, session, take_charge_of_processes};
use crate::base::error::{BadInput, bad_input, refuse};
use crate::base::files::folder_of;
use crate::base::seed;
use crate::base::text::closest;
use crate::bots::Conditions;
use crate::bots::roster::{Entrant, Entry, Roster, get_ready};
use crate::game::opening::{Book, default_plies};
use crate::results::settings::{Openings, Settings};
use crate::results::standings::Tally;
use crate::results::store::{self, GamesFile, LiveFolder, Manifest, Run};
use crate::ui::terminal::{console, summary};

const USUAL_ROUNDS: u64 = 100;
const USUAL_BOTS: [&str; 2] = ["random", "greedy"];

#[derive(Args)]
#[group(skip)]
pub struct Arguments {
    /// [NAME=][gtp:|codingame:]WHAT, where WHAT is a built-in (random, greedy, minimax:DEPTH,
    /// perfect), a file, a folder of bots, or a command line in quotes
    #[arg(value_name = "BOT", value_hint = clap::ValueHint::AnyPath)]
    bots: Vec<String>,
    #[command(flatten)]
    config: ConfigOption,
    #[command(flatten)]
    run: RunOptions,
    #[command(flatten)]
    game: GameOptions,
    #[command(flatten)]
    sitting: SittingOptions,
}

pub fn run(arguments: Arguments) -> Result<Status> {
    let Arguments { bots, config, run: mut options, game, mut sitting } = arguments;
    let (config, tunes_sprt) = (config.load()?, options.tunes_sprt());
    options.fill_in(config.run.clone(), folder_of(&config.path));
    sitting.fill_in(&config.sitting);
    if tunes_sprt && options.sprt().is_none() {
        refuse!(
            "--alpha, --beta and --sprt-model mean nothing without --sprt. Add it, as in --sprt 0,10."
        );
    }
    let conditions = config.conditions(game)?;
    let (roster, source) =
        gather(&bots, &config, &conditions).map_err(|error| suggest_command(error, &bots))?;
    let (settings, file_book) = settle(&options, &sitting, conditions)?;
    settings.check_bot_count(roster.bots.len())?;
    let mut manifest = Manifest::new(settings, roster.bots);
    take_charge_of_processes()?;

    if let Some(out) = options.out.as_deref().filter(|out| options.carry_on && Run::exists_in(out))
    {
        let (folder, stored) = (LiveFolder::lock(out)?, Run::open(out)?);
        manifest.settings.seed = options.seed.unwrap_or(stored.manifest.settings.seed);
        manifest.settings.rounds = options.rounds.or(stored.manifest.settings.rounds);
        let other_shard = (manifest.settings.shard != stored.manifest.settings.shard)
            .then(|| "--shard".to_owned());
        if let Some(difference) = manifest.difference_from(&stored.manifest).or(other_shard) {
            refuse!(
                "{} holds another run, which differs in its {difference}. Choose another --out.",
                out.display()
            );
        }
        return resume::carry_on(
            &folder,
            stored,
            manifest,
            resume::Bots::NamedAgain,
            sitting.allow_changed,
        );
    }

    let mut folder = LiveFolder::create(options.out.as_deref())?;
    let mut run = Run { folder: folder.path().to_owned(), manifest };
    let prepared = introduce(&run.manifest, &source, &roster.skipped)
        .and_then(|()| prepare(&mut run, &mut folder, file_book));
    let (entrants, book, games) = match prepared {
        Ok(prepared) => prepared,
        Err(error) => return Err(discard(folder, error)),
    };
    let tally = Tally::new(run.manifest.bots.len(), &run.manifest.settings);
    // Bad input can now only mean bots that do not start, and then no game has been played.
    session::play(&run, &entrants, &book, tally, games)
        .map_err(|error| if error.is::<BadInput>() { discard(folder, error) } else { error })
}

fn discard(folder: LiveFolder, error: anyhow::Error) -> anyhow::Error {
    folder.discard();
    error
}

/// The roster, and where it came from.
fn gather(
    arguments: &[String],
    config: &Config,
    conditions: &Conditions,
) -> Result<(Roster, String)> {
    let (mut entries, mut source) = match (arguments, &config.bots[..]) {
        ([], []) => (
            USUAL_BOTS.map(Entry::from_argument).into(),
            "by default (enter your own with `referee new mine.py`)".to_owned(),
        ),
        ([], tables) => (tables.to_vec(), format!("from {}", config.path.display())),
        _ => (
            arguments.iter().map(|argument| config.entry(argument)).collect::<Vec<_>>(),
            "from the command line".to_owned(),
        ),
    };
    let roster = Roster::assemble(&entries, conditions)?;
    if roster.bots.len() > 1 {
        return Ok((roster, source));
    }
    entries.extend(USUAL_BOTS.map(Entry::from_argument));
    source += ", with two built-ins for it to meet";
    Ok((Roster::assemble(&entries, conditions)?, source))
}

/// A mistyped subcommand arrives here as an unknown bot.
fn suggest_command(error: anyhow::Error, arguments: &[String]) -> anyhow::Error {
    let cli = Cli::command();
    let Some(word) = arguments
        .iter()
        .find(|word| error.to_string().starts_with(&format!("unknown bot `{word}`")))
    else {
        return error;
    };
    match closest(word, cli.get_subcommands().map(clap::Command::get_name)) {
        Some(command) if command == word => {
            bad_input!("`{word}` is a command only as the first word. Write `referee {word} ...`.")
        }
        Some(command) if *word == arguments[0] => {
            bad_input!("`{word}` is neither a command nor a bot. Did you mean `referee {command}`?")
        }
        _ => error,
    }
}

/// The run's settings, and its openings if they come from a file.
fn settle(
    options: &RunOptions,
    sitting: &SittingOptions,
    conditions: Conditions,
) -> Result<(Settings, Option<Book>)> {
    if options.shard.is_some() && options.seed.is_none() {
        refuse!(
            "--shard needs --seed, so that every shard plays the same run. Add one, as in --seed 1."
        );
    }
    if options.carry_on && options.out.is_none() {
        refuse!(
            "--continue needs --out, the folder to carry on in. Add it, as in --out results/night."
        );
    }
    if options.openings.is_some() && options.opening_plies.is_some() {
        refuse!("openings and opening-plies are two sources of openings. Keep one of them.");
    }
    let book =
        options.openings.as_deref().map(|file| Book::read(file, conditions.size)).transpose()?;
    let seeded =
        Openings::Seeded { plies: options.opening_plies.unwrap_or(default_plies(conditions.size)) };
    let settings = Settings {
        seed: options.seed.unwrap_or_else(seed::draw),
        rounds: options.rounds.or(options.sprt().is_none().then_some(USUAL_ROUNDS)),
        openings: book.as_ref().map_or(Ok(seeded), store::describe_file)?,
        gauntlet: options.gauntlet,
        sprt: options.sprt(),
        shard: options.shard,
        keep_going: sitting.keep_going,
        conditions,
        capacity: sitting.capacity(),
    };
    settings.check()?;
    Ok((settings, book))
}

fn introduce(manifest: &Manifest, source: &str, skipped: &[String]) -> Result<()> {
    skipped.iter().for_each(|skipped| console::note(format!("Skipped {skipped}")));
    let roster = summary::roster(manifest, source, &Path::new(".").canonicalize()?);
    console::say(format!(
        "{roster}\n{}\n{}",
        summary::conditions(manifest),
        summary::arithmetic(manifest)
    ))
}

fn prepare(
    run: &mut Run,
    folder: &mut LiveFolder,
    file_book: Option<Book>,
) -> Result<(Vec<Entrant>, Book, GamesFile)> {
    let entrants = get_ready(
        &mut run.manifest.bots,
        &run.manifest.settings.conditions,
        Some(&run.folder),
        &announce_build,
    )?;
    let book = file_book.map_or_else(|| run.book(), Ok)?;
    let games = folder.begin(run, &book)?;
    Ok((entrants, book, games))
}
