//! Implements `referee play`, in which a person plays against a bot or against another person.

use std::time::Duration;

use anyhow::Result;
use clap::{Args, ValueEnum};

use super::human::HumanPlayer;
use crate::base::seed;
use crate::base::time_limit::{TimeControl, TimeSpan};
use crate::bots::{BotProgram, GameConditions};
use crate::engine::builtin::Builtin;
use crate::engine::level::StrengthLevel;
use crate::game::player::{BotPlayer, Player};
use crate::game::quiz::start_bot;
use crate::game::{self, GameSetup, evidence};
use crate::intake::snapshot_and_build;
use crate::kinds::RUN_KINDS;
use crate::othello::{ByColor, Color, Game, Size};
use crate::process::set_up_process_cleanup;
use crate::report::terminal::console::announce_build;
use crate::report::terminal::{console, narration};
use crate::session::ExitStatus;
use crate::session::config::{Config, ConfigFileFlag};
use crate::session::keyboard::{Keyboard, UserQuitError};
use crate::session::options::GameOptions;
use crate::web::play::{Opponent, PlayServer};

/// The time limit for each move of a built-in `level:N` bot, which is in effect unlimited. A
/// level's moves never depend on the clock, so a shorter limit could only make it forfeit.
const BUILTIN_LEVEL_MOVE_TIME_LIMIT: TimeSpan = TimeSpan(Duration::from_secs(3600));

/// The arguments of `referee play`.
#[derive(Args)]
#[group(skip)]
pub struct Arguments {
    /// Your opponent: a bot, such as mine.py or level:3, or `human` for two people
    #[arg(default_value = "random", value_hint = clap::ValueHint::AnyPath)]
    opponent: String,
    /// Your side [default: asked in the terminal, black in the browser]
    #[arg(long, ignore_case = true)]
    color: Option<HumanColor>,
    /// Ask again after an illegal square, instead of losing the game
    #[arg(long)]
    practice: bool,
    /// Play in a browser, on a page that only this machine can reach
    #[arg(long)]
    web: bool,
    /// The port for the --web page [default: any free port]
    #[arg(long, value_name = "N", requires = "web")]
    port: Option<u16>,
    /// The random seed for the bot, to make it repeat its choices [default: a random one]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    #[command(flatten)]
    config: ConfigFileFlag,
    #[command(flatten)]
    game: GameOptions,
}

/// The colour that the person plays, as a value of `--color`.
#[derive(Clone, Copy, ValueEnum)]
enum HumanColor {
    Black,
    White,
}

pub fn run(arguments: Arguments) -> Result<ExitStatus> {
    let config = arguments.config.load(RUN_KINDS)?;
    let conditions = config.game_conditions(arguments.game)?;
    set_up_process_cleanup()?;
    let named = |conditions: &GameConditions| match arguments.opponent.as_str() {
        "human" => Ok(Opponent { entrant: None, sizes: Size::ALL.into() }),
        bot => prepare_opponent(bot, &config, conditions),
    };
    let opponent = named(&conditions)?;
    let entrant = &opponent.entrant;
    let mut player = entrant.as_ref().map(|it| start_bot(it, &conditions, None)).transpose()?;
    let color = arguments
        .color
        .map(|side| if matches!(side, HumanColor::Black) { Color::Black } else { Color::White });
    let seed = arguments.seed.unwrap_or_else(seed::random_run_seed);

    if arguments.web {
        // The process that was started as a test is not needed, because each game on the page
        // starts a new process for its own board size.
        drop(player);
        let mut opponents = vec![opponent];

        for level in StrengthLevel::all().map(|level| Builtin::Level(level).to_string()) {
            if opponents[0].name() != Some(&level) {
                opponents.push(prepare_opponent(&level, &config, &conditions)?);
            }
        }
        let host = PlayServer {
            opponents,
            conditions: &conditions,
            color: color.unwrap_or(Color::Black),
            seed,
            rebuild_first_opponent: &|it| Ok(named(it)?.entrant),
        };
        host.serve(arguments.port.unwrap_or(0), |address| {
            console::print_result(format!("Open {address} to play. Ctrl-C stops the server."))
        })?;
        return Ok(ExitStatus::Done);
    }
    let time = entrant.as_ref().map_or(conditions.time, |entrant| entrant.time);
    let start = Game::new(conditions.size);
    let setup = GameSetup::outside_tournament(1, seed, &start, time);
    match play_in_terminal(&setup, player.as_mut(), color, arguments.practice) {
        Err(error) if error.is::<UserQuitError>() => {
            console::print_result("\nGame left unfinished.")
        }
        outcome => outcome,
    }?;
    Ok(ExitStatus::Done)
}

/// Finds and builds the bot that the user named, and notes the board sizes that it can play on.
fn prepare_opponent(bot: &str, config: &Config, conditions: &GameConditions) -> Result<Opponent> {
    let mut bot = config.resolve_single_bot(bot, conditions)?;
    if matches!(bot.program, BotProgram::Builtin(Builtin::Level(_))) {
        bot.time = Some(TimeControl::MoveTime(BUILTIN_LEVEL_MOVE_TIME_LIMIT));
    }
    let sizes = Size::ALL.into_iter().filter(|&size| bot.check_board_size(size).is_ok()).collect();
    let entrant = snapshot_and_build(&mut [bot], conditions, None, &announce_build)?.pop();
    Ok(Opponent { entrant, sizes })
}

/// Plays one game in the terminal, against `bot` or, without a bot, between two people.
fn play_in_terminal(
    setup: &GameSetup,
    bot: Option<&mut BotPlayer>,
    color: Option<Color>,
    is_practice: bool,
) -> Result<()> {
    let keyboard = &Keyboard::new();
    let color = match (color, &bot) {
        (None, Some(_)) => keyboard.ask_color()?,
        (color, _) => color.unwrap_or(Color::Black),
    };
    console::print_result("Type a square such as d3, hint for a good move, or quit.")?;
    if !is_practice {
        console::print_result(
            "If you type a square that is not a legal move, you lose the game, unless you play \
             with --practice.",
        )?;
    }
    let [mut person, mut second_person] = [(); 2].map(|()| HumanPlayer { keyboard, is_practice });
    let opponent: &mut dyn Player = match bot {
        Some(bot) => bot,
        None => &mut second_person,
    };
    // An error in printing a move is ignored here, because printing the next prompt reports it.
    let played = game::play(
        setup,
        ByColor::from_own_and_opponent_values(color, &mut person, opponent),
        |made| _ = console::print_result(narration::describe_move(&made.step)),
    )?;
    let record = evidence::game_record_with_forfeit_cause(&played);
    console::print_result(format!("\n{}", narration::draw_final_board_with_ending(&record)))
}
