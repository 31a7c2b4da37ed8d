//! Parses the command line, runs the chosen command, and sets the exit status. The commands that do
//! not start a new run of games, such as `check` and `report`, each have a file in this folder.

mod analyze;
mod bench;
mod check;
mod export;
mod headings;
mod human;
mod new;
mod play;
mod positions;
mod private_errors;
mod replay;
mod report;
mod resume;
mod solve;

use std::path::Path;
use std::process::ExitCode;

use anyhow::Result;
use clap::error::{ContextKind, ContextValue, ErrorKind};
use clap::{ArgMatches, CommandFactory, FromArgMatches, Parser, Subcommand};

use crate::base::error::{BadInput, Interrupted, bad_input};
use crate::base::text::closest_spelling;
use crate::bots::roster::UnknownBotError;
use crate::engine::builtin::Builtin;
use crate::kinds::RUN_KINDS;
use crate::kinds::plain::{self, merge};
use crate::report::terminal::console::{self, MessageKind};
use crate::session::ExitStatus;
use crate::session::kind::TypeErasedSubcommand;

#[derive(Parser)]
#[command(name = "referee", version, args_conflicts_with_subcommands = true, max_term_width = 100)]
// A repeated flag overrides its earlier value, so that a script can give a default which its user
// overrides.
#[command(args_override_self = true)]
#[command(about = "Runs Othello tournaments between bots written in any language")]
#[command(after_help = include_str!("examples.txt"))]
struct Cli {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    run: plain::Arguments,
}

#[derive(Subcommand)]
enum Command {
    /// Write a starter bot and add it to referee.toml
    New(new::Arguments),
    /// Test whether a bot is ready to play
    Check(check::Arguments),

    /// Finish an interrupted run, or extend a finished one
    Resume(resume::Arguments),
    /// Rebuild standings, pairings and report.html from games.csv
    Report(report::Arguments),
    /// Show a game, or play it again and show every message to and from the bots
    Replay(replay::Arguments),
    /// Find the mistakes that lost discs or games in a run
    Analyze(analyze::Arguments),
    /// Ask bots for moves in the same positions, and check them with the solver
    Bench(bench::Arguments),
    /// Print a run's games as GGF, transcripts or training positions
    Export(export::Arguments),
    /// Join the parts of a run that was split with --shard
    Merge(merge::Arguments),
    /// Play a game yourself, in the terminal or a browser
    Play(play::Arguments),
    /// Find the perfect move, on 4x4, on 6x6 or in an endgame
    Solve(solve::Arguments),
    /// Run a built-in bot on stdin and stdout
    Builtin {
        /// random, greedy, minimax:DEPTH, level:N, engine:DEPTH, engine:timed or perfect
        name: Builtin,
    },
    /// Print a completion script for a shell
    Completions { shell: clap_complete::Shell },
}

/// Runs the `referee` command with this process's arguments.
///
/// It takes over the process's signals and its children, and starts the current executable
/// for the built-in bots, so it should be all that a `main` function does.
pub fn main() -> ExitCode {
    crate::process::init_process();
    // `-h` prints a separate short text, because clap's own short help would list every command and
    // option.
    if std::env::args_os().skip(1).eq(["-h"]) {
        return console::print_result(include_str!("short_help.txt"))
            .map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS);
    }
    let matches = build_clap_command().try_get_matches().unwrap_or_else(|mut error| {
        if error.kind() == ErrorKind::UnknownArgument {
            let tip = tip_for_unknown_argument(&error);
            error.insert(ContextKind::Suggested, ContextValue::StyledStrs(vec![tip.into()]));
        }
        if error.use_stderr() {
            warn_if_subcommand_is_also_a_path();
            if console::uses_json_messages() {
                // The label "error: " is trimmed here, because clap cannot give its message without
                // it.
                console::print_message(
                    MessageKind::Error,
                    error.to_string().trim_start_matches("error: "),
                );
                std::process::exit(error.exit_code());
            }
        }
        error.exit()
    });
    let status = run_chosen_subcommand(&matches).unwrap_or_else(|error| {
        if error.is::<Interrupted>() {
            console::print_message(MessageKind::Interrupted, "Interrupted.");
            return ExitStatus::Interrupted;
        }
        console::print_message(
            MessageKind::Error,
            private_errors::redact_error_identifying_student(format!("{error:#}")),
        );
        if error.is::<BadInput>() { ExitStatus::BadInput } else { ExitStatus::Failed }
    });
    crate::process::kill_fork_servers();
    crate::bots::cache::remove_process_temp_folder();
    if status == ExitStatus::BadInput {
        warn_if_subcommand_is_also_a_path();
    }
    ExitCode::from(status as u8)
}

/// Returns advice for an argument that clap does not know. It replaces clap's own tip, to put `--`
/// before the argument, which is never what a user of the referee wants.
fn tip_for_unknown_argument(error: &clap::Error) -> String {
    let is_option =
        error.get(ContextKind::InvalidArg).is_some_and(|word| word.to_string().starts_with('-'));
    let first = std::env::args_os().nth(1).unwrap_or_default().to_string_lossy().into_owned();
    let cli = build_clap_command();
    let meant = closest_spelling(&first, cli.get_subcommands().map(clap::Command::get_name));
    match meant {
        _ if !is_option => "a name or a command line with spaces in it goes in quotes".to_owned(),
        Some(meant) if meant == first => format!("`referee {meant} -h` lists its options"),
        Some(meant) if !Path::new(&first).exists() => format!("did you mean `referee {meant}`?"),
        _ => "`referee -h` lists the common options, such as --rounds".to_owned(),
    }
}

/// Prints a note if the first argument is both a subcommand and the name of a file or folder, since
/// the user may have meant a bot of that name.
fn warn_if_subcommand_is_also_a_path() {
    let word = std::env::args_os().nth(1).and_then(|word| word.into_string().ok());
    let is_both = |word: &String| {
        build_clap_command().find_subcommand(word).is_some() && Path::new(word).exists()
    };
    if let Some(word) = word.filter(is_both) {
        console::print_note(format!(
            "`{word}` is a command. To enter the bot of that name, write ./{word}"
        ));
    }
}

/// Replaces an "unknown bot" error with a suggestion if the bot's name resembles a subcommand. A
/// mistyped subcommand is parsed as the name of a bot.
fn suggest_command(error: anyhow::Error, first_bot: Option<&String>) -> anyhow::Error {
    let cli = build_clap_command();
    let Some(UnknownBotError(word)) = error.downcast_ref() else { return error };
    match closest_spelling(word, cli.get_subcommands().map(clap::Command::get_name)) {
        Some(command) if command == word => {
            bad_input!("`{word}` is a command only as the first word. Write `referee {word} ...`.")
        }
        Some(command) if first_bot == Some(word) => {
            bad_input!("`{word}` is neither a command nor a bot. Did you mean `referee {command}`?")
        }
        _ => error,
    }
}

fn subcommands_that_start_runs() -> impl Iterator<Item = &'static TypeErasedSubcommand> {
    RUN_KINDS.0.iter().flat_map(|kind| &kind.command)
}

/// Builds the definition of the whole command line. Its help lists `new` and `check` first, then
/// the subcommands that start a run of games, and then the others.
fn build_clap_command() -> clap::Command {
    const RUN_SUBCOMMANDS_INDEX_IN_HELP: usize = 2;
    let making_room = Cli::command().mut_subcommands(|command| match command.get_display_order() {
        ..RUN_SUBCOMMANDS_INDEX_IN_HELP => command,
        place => command.display_order(place + RUN_KINDS.0.len()),
    });
    let placed = subcommands_that_start_runs()
        .zip(RUN_SUBCOMMANDS_INDEX_IN_HELP..)
        .map(|(command, place)| (command.definition)().display_order(place));
    headings::with_help_headings(making_room.subcommands(placed))
}

/// Runs the subcommand that was given, or a plain tournament if there is none.
fn run_chosen_subcommand(matches: &ArgMatches) -> Result<ExitStatus> {
    // Subcommands are of two kinds: those in the `Command` enum, and those that start a run of
    // games. The second kind is searched only if the name is not of the first kind, because the
    // search builds all their flags, which would slow every start of a built-in bot (`referee
    // builtin`).
    if let Some((name, arguments)) = matches.subcommand()
        && !Command::has_subcommand(name)
        && let Some(command) =
            subcommands_that_start_runs().find(|command| (command.definition)().get_name() == name)
    {
        return (command.run)(arguments, RUN_KINDS);
    }
    let cli = Cli::from_arg_matches(matches)?;
    match cli.command {
        None => {
            let first = cli.run.bots.first().cloned();
            cli.run.run(RUN_KINDS).map_err(|error| suggest_command(error, first.as_ref()))
        }
        Some(Command::New(arguments)) => new::run(&arguments),
        Some(Command::Check(arguments)) => check::run(arguments),

        Some(Command::Resume(arguments)) => resume::run(&arguments),
        Some(Command::Report(arguments)) => report::run(&arguments),
        Some(Command::Replay(arguments)) => replay::run(&arguments),
        Some(Command::Analyze(arguments)) => analyze::run(&arguments),
        Some(Command::Bench(arguments)) => bench::run(&arguments),
        Some(Command::Export(arguments)) => export::run(&arguments),
        Some(Command::Merge(arguments)) => merge::run(&arguments, RUN_KINDS),
        Some(Command::Play(arguments)) => play::run(arguments),
        Some(Command::Solve(arguments)) => solve::run(&arguments),
        Some(Command::Builtin { name }) => name
            .serve_move_requests(std::io::stdin().lock(), std::io::stdout().lock())
            .map(|()| ExitStatus::Done),
        Some(Command::Completions { shell }) => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut build_clap_command(), "referee", &mut script);
            console::write_to_stdout(|out| Ok(out.write_all(&script)?)).map(|()| ExitStatus::Done)
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_flags_are_consistent() {
        build_clap_command().debug_assert();
    }

    #[test]
    fn the_short_help_fits_a_screen_and_names_only_what_exists() {
        let help = include_str!("short_help.txt");
        assert!(help.lines().count() < 24 && help.lines().all(|line| line.len() <= 80));
        let everything = build_clap_command().render_long_help().to_string();
        let words = || help.split(|c: char| !c.is_alphabetic() && c != '-');
        for flag in words().filter(|word| word.starts_with("--")) {
            assert!(everything.contains(flag), "{flag}");
        }
        let commands = build_clap_command();
        let left_out = commands
            .get_subcommands()
            .map(clap::Command::get_name)
            .filter(|name| words().all(|word| word != *name));
        assert!(left_out.eq(["builtin", "completions"]));
    }

    #[test]
    fn the_long_help_keeps_each_audiences_options_together() {
        let help = build_clap_command().render_long_help().to_string();
        let heading_of = |flag: &str| {
            let above = help.lines().take_while(|line| !line.trim_start().starts_with(flag));
            above.filter(|line| line.starts_with(char::is_alphabetic)).last().unwrap()
        };
        assert_eq!(
            ["--gauntlet", "--sprt <", "--form <", "--anonymize", "--knockout", "--shard"]
                .map(heading_of)
                .join(" "),
            "Tournament: Testing an engine: Python functions: Classes: Events: Several machines:"
        );
    }

    #[test]
    fn a_subcommand_counts_only_as_the_first_word() {
        for line in ["referee random check", "referee --size 4 check"] {
            assert!(Cli::parse_from(line.split(' ')).command.is_none(), "{line}");
        }
    }
}
