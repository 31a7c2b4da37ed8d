//! The command line: a file for each command, and the exit codes.

mod analyze;
mod check;
mod config;
mod export;
mod grade;
mod human;
mod league;
mod merge;
mod new;
mod openings;
mod options;
mod pairing;
mod play;
mod rate;
mod replay;
mod report;
mod request;
mod resume;
mod run;
mod session;
mod solve;
mod tune;

use std::path::Path;
use std::process::ExitCode;

use anyhow::Result;
use clap::error::{ContextKind, ContextValue, ErrorKind};
use clap::{CommandFactory, Parser, Subcommand};

use crate::base::error::{BadInput, Interrupted};
use crate::base::text::closest;
use crate::engine::builtin::Builtin;
use crate::process::{adopt_orphans, signals};
use crate::ui::terminal::console;

#[derive(Parser)]
#[command(name = "referee", version, args_conflicts_with_subcommands = true, max_term_width = 100)]
// A script can give a default, and let a later flag of its user win.
#[command(args_override_self = true)]
#[command(about = "Runs Othello tournaments between bots written in any language")]
#[command(after_help = include_str!("examples.txt"))]
struct Cli {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    run: run::Arguments,
}

#[derive(Subcommand)]
enum Command {
    /// Write a starter bot and enter it in referee.toml
    New(new::Arguments),
    /// Test whether a bot is ready to play
    Check(check::Arguments),
    /// Find better values for a bot's parameters
    Tune(Box<tune::Arguments>),
    /// Find where bots stand on the fixed scale of the levels
    Rate(Box<rate::Arguments>),
    /// Enter new and changed bots in a standing league, and place them
    League(Box<league::Arguments>),
    /// Mark a class's work against goals, with feedback for each student
    Grade(Box<grade::Arguments>),
    /// Finish an interrupted run, or extend a finished one
    Resume(resume::Arguments),
    /// Rebuild standings, pairings and report.html from games.csv
    Report(report::Arguments),
    /// Show a game, or play it again with all its traffic
    Replay(replay::Arguments),
    /// Find the moves that lost a run's games
    Analyze(analyze::Arguments),
    /// Print a run's games as GGF, transcripts or training positions
    Export(export::Arguments),
    /// Join the shards of a run
    Merge(merge::Arguments),
    /// Play a game yourself, in the terminal or a browser
    Play(play::Arguments),
    /// Find the perfect move, on 4x4 or in an endgame
    Solve(solve::Arguments),
    /// Run a built-in bot on stdin and stdout
    Builtin {
        /// random, greedy, minimax:DEPTH, level:N, engine:DEPTH, engine:timed or perfect
        name: Builtin,
    },
    /// Print a completion script for a shell
    Completions { shell: clap_complete::Shell },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Status {
    Done = 0,
    Failed = 1,
    BadInput = 2,
    H0Accepted = 3,
    Undecided = 4,
    TooManyForfeits = 5,
    Interrupted = 130,
}

/// Runs the `referee` command with this process's arguments.
///
/// It takes over the process's signals and its children, and starts the current executable
/// for the built-in bots, so it should be all that a `main` function does.
pub fn main() -> ExitCode {
    crate::process::begin();
    // Clap's own short help would list every command and option.
    if std::env::args_os().skip(1).eq(["-h"]) {
        return console::say(include_str!("short_help.txt"))
            .map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS);
    }
    let cli = Cli::try_parse().unwrap_or_else(|mut error| {
        if error.kind() == ErrorKind::UnknownArgument {
            let tip = tip_for_unknown_argument(&error);
            error.insert(ContextKind::Suggested, ContextValue::StyledStrs(vec![tip.into()]));
        }
        if error.use_stderr() {
            mention_hidden_file();
        }
        error.exit()
    });
    let status = dispatch(cli).unwrap_or_else(|error| {
        if error.is::<Interrupted>() {
            console::note("Interrupted.");
            return Status::Interrupted;
        }
        console::note(format!("error: {error:#}"));
        if error.is::<BadInput>() { Status::BadInput } else { Status::Failed }
    });
    if status == Status::BadInput {
        mention_hidden_file();
    }
    ExitCode::from(status as u8)
}

/// Clap's own tip is to put `--` before it, which nobody here wants.
fn tip_for_unknown_argument(error: &clap::Error) -> String {
    let is_option =
        error.get(ContextKind::InvalidArg).is_some_and(|word| word.to_string().starts_with('-'));
    let first = std::env::args_os().nth(1).unwrap_or_default().to_string_lossy().into_owned();
    let cli = Cli::command();
    let meant = closest(&first, cli.get_subcommands().map(clap::Command::get_name));
    match meant {
        _ if !is_option => "a name or a command line with spaces in it goes in quotes".to_owned(),
        Some(meant) if meant == first => format!("`referee {meant} -h` lists its options"),
        Some(meant) if !Path::new(&first).exists() => format!("did you mean `referee {meant}`?"),
        _ => "`referee -h` lists the common options, such as --rounds".to_owned(),
    }
}

/// A command hides a bot's file or folder of the same name.
fn mention_hidden_file() {
    let word = std::env::args_os().nth(1).and_then(|word| word.into_string().ok());
    let is_both = |word: &String| Command::has_subcommand(word) && Path::new(word).exists();
    if let Some(word) = word.filter(is_both) {
        console::note(format!(
            "`{word}` is a command. To enter the bot of that name, write ./{word}"
        ));
    }
}

fn dispatch(cli: Cli) -> Result<Status> {
    match cli.command {
        None => run::run(cli.run),
        Some(Command::New(arguments)) => new::run(&arguments),
        Some(Command::Check(arguments)) => check::run(arguments),
        Some(Command::Tune(arguments)) => tune::run(*arguments),
        Some(Command::Rate(arguments)) => rate::run(*arguments),
        Some(Command::League(arguments)) => league::run(*arguments),
        Some(Command::Grade(arguments)) => grade::run(*arguments),
        Some(Command::Resume(arguments)) => resume::run(&arguments),
        Some(Command::Report(arguments)) => report::run(&arguments),
        Some(Command::Replay(arguments)) => replay::run(&arguments),
        Some(Command::Analyze(arguments)) => analyze::run(&arguments),
        Some(Command::Export(arguments)) => export::run(&arguments),
        Some(Command::Merge(arguments)) => merge::run(&arguments),
        Some(Command::Play(arguments)) => play::run(arguments),
        Some(Command::Solve(arguments)) => solve::run(&arguments),
        Some(Command::Builtin { name }) => {
            name.serve(std::io::stdin().lock(), std::io::stdout().lock()).map(|()| Status::Done)
        }
        Some(Command::Completions { shell }) => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "referee", &mut script);
            console::to_stdout(|out| Ok(out.write_all(&script)?)).map(|()| Status::Done)
        }
    }
}

/// Call before starting any process: from here on an interrupt unwinds, and leaves none behind.
fn take_charge_of_processes() -> Result<()> {
    signals::catch()?;
    Ok(adopt_orphans()?)
}

fn announce_build(bot: &str) {
    console::note(format!("Building {bot}"));
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_flags_are_consistent() {
        Cli::command().debug_assert();
    }

    #[test]
    fn the_short_help_fits_a_screen_and_names_only_what_exists() {
        let help = include_str!("short_help.txt");
        assert!(help.lines().count() < 24 && help.lines().all(|line| line.len() <= 80));
        let everything = Cli::command().render_long_help().to_string();
        let words = || help.split(|c: char| !c.is_alphabetic() && c != '-');
        for flag in words().filter(|word| word.starts_with("--")) {
            assert!(everything.contains(flag), "{flag}");
        }
        let commands = Cli::command();
        let left_out = commands
            .get_subcommands()
            .map(clap::Command::get_name)
            .filter(|name| words().all(|word| word != *name));
        assert!(left_out.eq(["builtin", "completions"]));
    }

    #[test]
    fn a_subcommand_counts_only_as_the_first_word() {
        for line in ["referee random check", "referee --size 4 check"] {
            assert!(Cli::parse_from(line.split(' ')).command.is_none(), "{line}");
        }
    }
}
