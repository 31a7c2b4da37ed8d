//! Implements `referee replay`, which shows a game of a run or has its bots play the game again.

use std::path::PathBuf;
use std::sync::Arc;

use anyhow::Result;
use clap::Args;

use crate::base::error::refuse;
use crate::bots::{Bot, Protocol};
use crate::game::evidence::{self, ForfeitEvidence};
use crate::game::player::{BotPlayer, Player};
use crate::game::record::{GameEnding, GameRecord};
use crate::game::{self, GameSetup, ScheduledGame};
use crate::intake::snapshot_and_build;
use crate::kinds::RUN_KINDS;
use crate::othello::{ByColor, Color};
use crate::process::set_up_process_cleanup;
use crate::process::signals::CancelToken;
use crate::report::terminal::bot_traffic::BotTrafficPrinter;
use crate::report::terminal::console::announce_build;
use crate::report::terminal::{console, narration};
use crate::runner::{NextGame, StoredGamesReader};
use crate::session::ExitStatus;
use crate::store::Run;
use crate::store::rules::BotParameterValues;

/// The arguments of `referee replay`.
#[derive(Args)]
#[group(skip)]
pub struct Arguments {
    /// The run's folder, such as results/latest
    run: PathBuf,
    /// The game's number in games.csv
    game: u64,
    /// Play the game again with the same seeds, and show the messages to and from the bots and
    /// their stderr. The run's folder is not changed
    #[arg(long)]
    rerun: bool,
    /// Show only the position in which this move was chosen; moves count from 1, the opening
    /// included
    #[arg(long, value_name = "N", conflicts_with = "rerun")]
    ply: Option<usize>,
}

pub fn run(arguments: &Arguments) -> Result<ExitStatus> {
    let run = RUN_KINDS.open_run(&arguments.run)?;
    let number = arguments.game;
    let mut found = None;
    run.read_games(|record| {
        found = found.take().or((record.fixture.number == number).then_some(record));
        Ok(())
    })?;
    let Some(recorded) = found else {
        refuse!(
            "{} has no game {number}. The game numbers are in the first column of its games.csv.",
            run.folder.display()
        );
    };
    let fixture = recorded.fixture;
    if arguments.rerun {
        rerun_recorded_game(&run, &fixture, &recorded)?;
    } else if let Some(ply) = arguments.ply {
        let length = recorded.game.moves().len();
        if !(1..=length + 1).contains(&ply) {
            refuse!(
                "game {number} has {length} moves. Give --ply a move number from 1 to {length}, or \
                 {} to see the final position.",
                length + 1
            );
        }
        console::print_result(narration::describe_position(
            &recorded,
            run.manifest.bot_names(&fixture),
            ply - 1,
        ))?;
    } else {
        console::print_result(narration::describe_game(
            &recorded,
            run.manifest.bot_names(&fixture),
        ))?;
    }
    Ok(ExitStatus::Done)
}

/// Has the bots play the game `recorded` again, prints their messages, and says whether the new
/// game is the same.
fn rerun_recorded_game(run: &Run, fixture: &ScheduledGame, recorded: &GameRecord) -> Result<()> {
    set_up_process_cleanup()?;
    let manifest = &run.manifest;
    let names = manifest.bot_names(fixture);
    let conditions = &manifest.settings.conditions;
    let mut bots = Color::BOTH.map(|color| manifest.bots[fixture.bots[color]].clone());
    let entrants = snapshot_and_build(&mut bots, conditions, Some(&run.folder), &announce_build)?;
    let mut has_changed = false;
    for now in &entrants {
        if let Some(file) = &now.changed_file {
            has_changed = true;
            console::print_note(format!(
                "{file} has changed since the run; {} plays with the changed file.",
                now.name
            ));
        }
    }

    let opening = recorded.game.truncated(recorded.opening_plies);
    console::print_result(narration::game_heading_with_opening_moves(
        fixture.number,
        names,
        &opening,
    ))?;
    console::print_result(
        "Lines marked > go to a bot, < are its answers, and ! are its stderr.\n",
    )?;
    let values = bot_parameters_in_game(run, fixture.number)?;
    let entrants = ByColor::from_fn(|color| match &values[color] {
        Some(values) => entrants[color as usize].with_parameter_values(values),
        None => entrants[color as usize].clone(),
    });
    let entrants = ByColor { black: &entrants.black, white: &entrants.white };
    let mut players = entrants.map(|entrant| {
        BotPlayer::new(
            entrant,
            conditions,
            Some(Arc::new(BotTrafficPrinter::new(&entrant.name))),
            CancelToken::default(),
        )
    });
    // If the recorded game ended because a bot could not start, both bots are started here, before
    // the game. A failure is then recorded as a failure to start, as in the original run, and the
    // two games can be compared.
    if recorded.ending == GameEnding::NoStart
        && recorded.game.moves().len() == recorded.opening_plies
    {
        for color in Color::BOTH {
            players[color].known_start_failure = players[color].try_starting_bot()?;
        }
    }
    let setup = GameSetup {
        fixture: *fixture,
        run_seed: manifest.settings.seed,
        opening: &opening,
        time: entrants.map(|entrant| entrant.time),
    };
    let played = game::play(
        &setup,
        ByColor::<&mut dyn Player> { black: &mut players.black, white: &mut players.white },
        |_| (),
    )?;
    drop(players);

    let record = evidence::game_record_with_forfeit_cause(&played);
    let ending = match record.ending.is_forfeit() {
        true => {
            ForfeitEvidence::from_completed_game(&played, names).to_string()
                + &narration::describe_outcome(record.outcome)
        }
        false => narration::draw_final_board_with_ending(&record),
    };
    console::print_result(format!(
        "\n{ending}\n{}",
        describe_rerun_difference(&record, recorded, &bots, has_changed)
    ))
}

/// Returns the parameter values that were filled into the bots' commands in game `number`. They are
/// not stored, so a new scheduler is given the earlier games and plans that game again.
fn bot_parameters_in_game(run: &Run, number: u64) -> Result<ByColor<Option<BotParameterValues>>> {
    if run.manifest.rules.trial_values.is_none() {
        return Ok(ByColor::default());
    }
    let earlier = StoredGamesReader::new(|tell| {
        run.read_games(|record| if record.fixture.number < number { tell(&record) } else { Ok(()) })
            .map(drop)
    });
    let mut scheduler = RUN_KINDS.scheduler(&run.manifest, earlier)?;
    while let NextGame::Play(game) = scheduler.next_game() {
        if game.fixture.number == number {
            return Ok(game.values);
        }
    }
    refuse!(
        "game {number} cannot be played again yet. The bots' parameter values in it depend on \
         earlier games that are missing from games.csv. Resume the run first."
    )
}

/// Returns a sentence that says whether the rerun matches the recorded game, or where they differ.
fn describe_rerun_difference(
    rerun: &GameRecord,
    recorded: &GameRecord,
    bots: &[Bot],
    has_changed: bool,
) -> String {
    if rerun.fingerprint() == recorded.fingerprint() {
        return "This is the same game as in the run.".to_owned();
    }
    let pairs = rerun.game.moves().iter().zip(recorded.game.moves());
    let shared = pairs.take_while(|(now, then)| now == then).count();
    let [now, then] = [rerun, recorded].map(|record| match record.game.moves().get(shared) {
        Some(square) => square.to_string(),
        None => format!("the end of the game (`{}`)", record.ending),
    });
    let difference = format!(
        "This differs from the game in the run at move {}: {now} here in the replay, but {then} in the original run.",
        shared + 1
    );
    if has_changed {
        return difference;
    }
    format!(
        "{difference}\nA rerun starts the bots afresh, so the cause may be timing, randomness, \
         or something that a bot remembered from earlier games. {}",
        if bots.iter().all(|bot| matches!(bot.protocol, Protocol::Json | Protocol::Batch)) {
            evidence::RESET_STATE_BETWEEN_GAMES_ADVICE
        } else {
            ""
        }
    )
}
