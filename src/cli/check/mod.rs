//! Implements `referee check`, which tests whether a bot, or each bot in a folder, is ready to
//! play.

mod table;

use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use clap::Args;

use crate::base::error::{bad_input, refuse};
use crate::base::text::{
    count_with_noun, escape_control_characters, format_short_duration, indent_lines,
};
use crate::base::time_limit::TimeControl;
use crate::bots::{Entrant, GameConditions, Protocol, cache};
use crate::classes::ExpectedFolderContents;
use crate::game::check::{BotCheckFinding, ask_for_one_move, check_bot};
use crate::game::evidence::{self, ForfeitEvidence, sandbox_advice};
use crate::game::player::TurnOutcome;
use crate::game::record::MoveTimeTotals;
use crate::intake::snapshot_and_build;
use crate::kinds::RUN_KINDS;
use crate::othello::{ByColor, Game, Size};
use crate::process::set_up_process_cleanup;
use crate::report::terminal::bot_traffic::BotTrafficPrinter;
use crate::report::terminal::console;
use crate::report::terminal::console::announce_build;
use crate::report::wording::default_sandboxing_note;
use crate::session::ExitStatus;
use crate::session::config::ConfigFileFlag;
use crate::session::options::GameOptions;
use crate::session::roster::{copy_graded_submission_files, find_bots, inherited_grading_settings};
use table::format_ms;

/// The fraction of the time limit above which a bot's slowest move gets a warning.
const SLOW_MOVE_WARNING_FRACTION: f64 = 0.75;
const BOT_RESTARTS_EVERY_GAME_NOTE: &str = "  note  the bot exits or writes to stdout between games, so it has to be restarted for every game";

/// The arguments of `referee check`.
#[derive(Args)]
#[group(skip)]
pub struct Arguments {
    /// The bot to test, such as mine.py; for a folder or zip of bots, a table shows each bot's
    /// result
    #[arg(value_hint = clap::ValueHint::AnyPath)]
    bot: String,
    /// Only ask for the bot's move after these moves, such as f5d6c3, and show the messages to and
    /// from the bot
    #[arg(long, value_name = "TRANSCRIPT")]
    position: Option<String>,
    /// Give 0 to skip the test games that do not begin at the start position
    #[arg(long, value_name = "N", conflicts_with = "position")]
    opening_plies: Option<u8>,
    #[command(flatten)]
    config: ConfigFileFlag,
    #[command(flatten)]
    game: GameOptions,
}

pub fn run(arguments: Arguments) -> Result<ExitStatus> {
    let config = arguments.config.load(RUN_KINDS)?;
    let entries = [config.bot_spec_for_argument(&arguments.bot)];
    let graded = inherited_grading_settings(&entries, RUN_KINDS)?.map(|it| it.options);
    let conditions = config.game_conditions_with_fallbacks(arguments.game, graded)?;
    set_up_process_cleanup()?;
    let is_ready = if let Some(transcript) = &arguments.position {
        let game = parse_unfinished_game(transcript, conditions.size)?;
        let bot = config.resolve_single_bot(&arguments.bot, &conditions)?;
        let entrants = snapshot_and_build(&mut [bot], &conditions, None, &announce_build)?;
        check_bot_in_one_position(&entrants[0], &conditions, &game)?
    } else {
        let mut roster =
            find_bots(&entries, &conditions, ExpectedFolderContents::OneBot, RUN_KINDS)?;
        copy_graded_submission_files(&roster.bots, &cache::temp_folder_of_this_process()?)?;
        roster.notes().for_each(console::print_note);
        let entrants = snapshot_and_build(&mut roster.bots, &conditions, None, &announce_build)?;
        let remark = default_sandboxing_note(&roster.bots, &conditions);
        if !remark.is_empty() {
            console::print_result(format!(
                "Checking {}{remark}",
                count_with_noun(entrants.len(), "bot")
            ))?;
        }
        let from_start_only = arguments.opening_plies.or(config.openings.opening_plies) == Some(0);
        let are_ready = match &entrants[..] {
            [entrant] => {
                roster
                    .skipped
                    .iter()
                    .for_each(|skipped| console::print_note(format!("Skipped {skipped}")));
                check_single_bot(entrant, &conditions, from_start_only)?
            }
            _ => {
                console::print_note(format!(
                    "{} is treated as a folder of bots: each program and subfolder in it is a \
                     bot. If the whole folder is one bot, name that bot's program file instead, \
                     or put a bot.toml file in the folder.",
                    escape_control_characters(&arguments.bot)
                ));
                if from_start_only {
                    console::print_note(
                        "Because of --opening-plies 0, the tests that begin in the middle of a \
                         game are skipped.",
                    );
                }
                table::check_all_bots_and_print_table(
                    &entrants,
                    &roster.skipped,
                    &conditions,
                    from_start_only,
                )?
            }
        };
        let advice = sandbox_advice(&roster.bots, &conditions);
        if !are_ready && !advice.is_empty() {
            console::print_note(advice);
        }
        are_ready
    };
    Ok(if is_ready { ExitStatus::Done } else { ExitStatus::BadInput })
}

/// Parses the moves of `--position`, and returns an error if they are illegal or end the game.
fn parse_unfinished_game(transcript: &str, size: Size) -> Result<Game> {
    let game = Game::from_transcript(size, transcript).map_err(|error| {
        bad_input!("in --position, {error}. Correct the moves, or check --size (now {size}).")
    })?;
    if game.to_move().is_none() {
        refuse!(
            "the game in --position is over, so there is no move to ask for. Leave off its last move."
        );
    }
    Ok(game)
}

/// Asks a bot for one move in `game`, and prints the exchange. Returns false if the bot would
/// forfeit.
fn check_bot_in_one_position(
    entrant: &Entrant,
    conditions: &GameConditions,
    game: &Game,
) -> Result<bool> {
    let mover = game.position().turn();
    console::print_result(format!(
        "{}\n\n{} plays {mover} (* marks a legal move). Lines marked > go to the bot, < are its \
         answers, and ! are its error output (stderr).\n",
        game.position().diagram(game.moves().last().copied()),
        entrant.name
    ))?;
    let answer = ask_for_one_move(
        entrant,
        conditions,
        game,
        Arc::new(BotTrafficPrinter::new(&entrant.name)),
    )?;
    let outcome = match &answer {
        TurnOutcome::Move(square, time) => {
            format!("plays {square}, after {}.", format_short_duration(*time))
        }
        TurnOutcome::Resign => "resigns.".to_owned(),
        TurnOutcome::Forfeit(forfeit) => {
            format!(
                "would forfeit ({}): {}",
                forfeit.game_ending(),
                evidence::describe_start_failure(forfeit, game)
            )
        }
    };
    console::print_result(format!("\n{} {outcome}", entrant.name))?;
    Ok(!matches!(answer, TurnOutcome::Forfeit(_)))
}

/// Runs all the checks on one bot and prints each finding. Returns whether the bot is ready.
fn check_single_bot(
    entrant: &Entrant,
    conditions: &GameConditions,
    from_start_only: bool,
) -> Result<bool> {
    console::print_result(format!(
        "Checking {} on {}, {}",
        entrant.name, conditions.size, entrant.time
    ))?;
    let is_ready = check_bot(entrant, conditions, from_start_only, |finding| {
        console::print_result(describe_check_finding(&finding, entrant, conditions))
    })?;
    let verdict = match (is_ready, from_start_only) {
        (false, _) => "is not ready",
        (true, false) => "is ready",
        (true, true) => {
            "passed the tests that begin at the start position. To run the other tests too, drop \
             --opening-plies 0"
        }
    };
    console::print_result(format!("{} {verdict}.", entrant.name))?;
    Ok(is_ready)
}

fn describe_check_finding(
    finding: &BotCheckFinding,
    entrant: &Entrant,
    conditions: &GameConditions,
) -> String {
    match finding {
        BotCheckFinding::Started(took) => {
            format!("  ok    start-up: {}", format_short_duration(*took))
        }
        BotCheckFinding::DidNotStart(failure) => {
            let description =
                evidence::describe_start_failure(failure, &Game::new(conditions.size));
            format!("  FAIL  start-up, with the warm-up request: {description}\n")
        }
        BotCheckFinding::Passed(title) => format!("  ok    {title}"),
        BotCheckFinding::Skipped(title) => format!("  skip  {title}"),
        BotCheckFinding::Failed(title, played, color) => {
            let names = ByColor::from_own_and_opponent_values(
                *color,
                entrant.name.as_str(),
                "random moves",
            );
            let may_be_stale =
                played.record.fixture.number > 1 && entrant.protocol == Protocol::Json;
            let hint = if may_be_stale { evidence::RESET_STATE_BETWEEN_GAMES_ADVICE } else { "" };
            let description = indent_lines(
                &(ForfeitEvidence::from_completed_game(played, names).to_string() + hint),
            );
            format!("  FAIL  {title}\n\n{}\n", description.trim_end())
        }
        BotCheckFinding::Restarted => BOT_RESTARTS_EVERY_GAME_NOTE.into(),
        BotCheckFinding::Speed(effort) => describe_speed(effort, entrant.time),
        BotCheckFinding::BatchFailed(failure) => format!(
            "  FAIL  several games in one batch: {}\n",
            evidence::describe_start_failure(failure, &Game::new(conditions.size))
        ),
        BotCheckFinding::Reproducible(true) => {
            "  ok    reproducible: the same random seeds gave the same game".into()
        }
        BotCheckFinding::Reproducible(false) => {
            let note = "  note  not reproducible: the same random seeds gave a different game";
            match entrant.protocol {
                Protocol::Json | Protocol::Batch => format!(
                    "{note}. Seed your bot's random generator with the `seed` in each request, so \
                     that `referee replay --rerun` can repeat a game exactly"
                ),
                _ => note.to_owned(),
            }
        }
    }
}

fn describe_speed(effort: &MoveTimeTotals, control: TimeControl) -> String {
    let [mean, longest] = [effort.mean_ms(), effort.longest_ms()].map(format_ms);
    let times = format!("time per move: {mean} on average, {longest} at most");
    let slowest = Duration::from_micros(effort.longest_micros);
    match control {
        TimeControl::MoveTime(limit) if slowest > limit.0.mul_f64(SLOW_MOVE_WARNING_FRACTION) => {
            format!(
                "  warn  {times}. That is close to the limit of {}, so a slower move may lose a game. Make the bot faster, or raise --move-time",
                format_short_duration(limit.0)
            )
        }
        TimeControl::MoveTime(_) | TimeControl::Tc(_) => format!("  ok    {times}"),
    }
}
