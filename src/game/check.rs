//! Runs the test games of `referee check`, which cover the situations that bots most often get
//! wrong.

use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::Result;

use super::clock::{self, Clock};
use super::opening::default_opening_plies;
use super::play::{CompletedGame, GameSetup};
use super::player::{BotPlayer, Forfeit, Player, TurnOutcome};
use super::random_game::play_randomly_until_position_matches;
use super::record::MoveTimeTotals;
use crate::base::seed::{self, SeededRng};
use crate::bots::{BatchRequestSupport, Entrant, GameConditions, Protocol};
use crate::game;
use crate::othello::{ByColor, Color, Game, Position, Size};
use crate::process::TrafficRecorder;
use crate::process::signals::CancelToken;
use crate::protocol::wire::Turn;

const TEST_GAME_SEED: u64 = 1;

/// One test game of `referee check`: its title, its opening, and the colour that the bot plays.
struct BotTestGame {
    title: &'static str,
    opening: Game,
    color: Color,
}

/// One thing that `referee check` has found out about a bot.
pub enum BotCheckFinding<'a> {
    Started(Duration),
    DidNotStart(&'a Forfeit),
    Passed(&'static str),
    /// A test game was skipped because it does not begin at the start position. The text is the
    /// game's title.
    Skipped(&'static str),
    Failed(&'static str, &'a CompletedGame, Color),
    /// The bot finished its games, but its process exited between them.
    Restarted,
    /// The bot failed when it was asked for moves in several games at once.
    BatchFailed(&'a Forfeit),
    Speed(MoveTimeTotals),
    Reproducible(bool),
}

/// Plays the test games, passes each finding to `report`, and returns whether the bot passed. With
/// `from_start_only`, only games that begin at the start position are played.
pub fn check_bot(
    entrant: &Entrant,
    conditions: &GameConditions,
    from_start_only: bool,
    mut report: impl FnMut(BotCheckFinding) -> Result<()>,
) -> Result<bool> {
    let new_player = || BotPlayer::new(entrant, conditions, None, CancelToken::default());
    let mut player = new_player();
    let began = Instant::now();
    if let Some(failure) = player.try_starting_bot()? {
        return report(BotCheckFinding::DidNotStart(&failure)).map(|()| false);
    }
    report(BotCheckFinding::Started(began.elapsed()))?;

    let keeps_process = entrant.protocol != Protocol::Codingame && !conditions.restart;
    let (trials, skipped): (Vec<_>, Vec<_>) = build_bot_test_games(conditions.size, keeps_process)
        .into_iter()
        .partition(|trial| !from_start_only || trial.opening.moves().is_empty());
    let mut effort = MoveTimeTotals::default();
    let mut games = Vec::new();
    for (number, trial) in (1..).zip(&trials) {
        let played = trial.play(number, &mut player, entrant)?;
        if played.record.ending.is_forfeit() {
            return report(BotCheckFinding::Failed(trial.title, &played, trial.color))
                .map(|()| false);
        }
        // Report once, after the third game, if the bot's process has been exiting between games.
        // That is not a forfeit, but the referee must then restart the bot for each game.
        report(if number == 3 && keeps_process && player.started_process_count() > 1 {
            BotCheckFinding::Restarted
        } else {
            BotCheckFinding::Passed(trial.title)
        })?;
        effort.merge_totals(played.record.move_times[trial.color]);
        games.push(played.record.game);
    }
    if entrant.batching == BatchRequestSupport::Wanted {
        if let Some(failure) = test_batched_request(&trials, &mut player, entrant)? {
            return report(BotCheckFinding::BatchFailed(&failure)).map(|()| false);
        }
        report(BotCheckFinding::Passed("several games in one batch"))?;
    }
    skipped.iter().try_for_each(|trial| report(BotCheckFinding::Skipped(trial.title)))?;
    report(BotCheckFinding::Speed(effort))?;
    drop(player);

    // To check that the bot is reproducible, a new process plays the second test game again. The
    // moves can differ if the bot ignores its seed, or kept state from the first game.
    let again = trials[1].play(2, &mut new_player(), entrant)?;
    if again.record.ending.is_forfeit() {
        return report(BotCheckFinding::Failed("a game in a new process", &again, trials[1].color))
            .map(|()| false);
    }
    report(BotCheckFinding::Reproducible(again.record.game == games[1])).map(|()| true)
}

/// Asks the bot for its first move in every test game of `trials`, all in one batched request.
/// Returns the first forfeit, or `None` if every move was legal.
fn test_batched_request(
    trials: &[BotTestGame],
    player: &mut BotPlayer,
    entrant: &Entrant,
) -> Result<Option<Box<Forfeit>>> {
    let clocks = ByColor::from_fn(|_| Clock::new(entrant.time));
    let turns = (1..)
        .zip(trials)
        .map(|(number, it)| clock::build_move_request(number, &it.opening, &clocks, 1));
    player.begin_game();
    let forfeit =
        |choice| if let TurnOutcome::Forfeit(forfeit) = choice { Some(forfeit) } else { None };
    Ok(match player.choose_moves_in_batch(&Vec::from_iter(turns), &mut || ())? {
        Ok(choices) => choices.into_iter().find_map(forfeit),
        Err(failure) => Some(failure),
    })
}

/// Starts a new process of the bot, and asks it for the next move of `game` with a full clock.
pub fn ask_for_one_move(
    entrant: &Entrant,
    conditions: &GameConditions,
    game: &Game,
    recorder: Arc<dyn TrafficRecorder>,
) -> Result<TurnOutcome> {
    let mut player = BotPlayer::new(entrant, conditions, Some(recorder), CancelToken::default());
    match player.try_starting_bot()? {
        Some(failure) => Ok(TurnOutcome::Forfeit(failure)),
        None => player.ask_for_move_outside_game(
            1,
            game,
            seed::seed_for_move(TEST_GAME_SEED, 1, game.moves().len()),
        ),
    }
}

impl BotTestGame {
    fn play(
        &self,
        number: u64,
        player: &mut BotPlayer,
        entrant: &Entrant,
    ) -> Result<CompletedGame> {
        let setup =
            GameSetup::outside_tournament(number, TEST_GAME_SEED, &self.opening, entrant.time);
        let mut sparring = RandomOpponent;
        let players = ByColor::<&mut dyn Player>::from_own_and_opponent_values(
            self.color,
            player,
            &mut sparring,
        );
        let played = game::play(&setup, players, |_| ());
        player.end_game();
        played
    }
}

fn build_bot_test_games(size: Size, keeps_process: bool) -> Vec<BotTestGame> {
    let from_start = |title, color| BotTestGame { title, opening: Game::new(size), color };
    let from = |title, is_wanted: &dyn Fn(&Position) -> bool| {
        let opening = play_randomly_until_position_matches(
            size,
            &mut SeededRng::new(TEST_GAME_SEED),
            is_wanted,
        );
        BotTestGame { title, opening, color: opening.position().turn() }
    };
    let moves_again =
        |next: Position| next.legal_moves().is_empty() && !next.pass().legal_moves().is_empty();
    let after_opening = Position::start(size).empties() - default_opening_plies(size);
    vec![
        from_start("a game as Black", Color::Black),
        from_start("a game as White", Color::White),
        from_start(
            if keeps_process { "several games in one process" } else { "another game" },
            Color::Black,
        ),
        from("a game from an opening", &|position| position.empties() == after_opening),
        from("two moves in a row, when the opponent must pass", &|position| {
            position.successors().all(|(_, next)| moves_again(next))
        }),
        from("a single legal move", &|position| {
            position.legal_moves().len() == 1 && position.empties() > 4
        }),
        from("the last square", &|position| position.empties() == 1),
    ]
}

/// The bot's opponent in test games, which plays a random legal move chosen by the request's seed.
pub struct RandomOpponent;

impl Player for RandomOpponent {
    fn choose_move(&mut self, turn: &Turn, _: &mut dyn FnMut()) -> Result<TurnOutcome> {
        let square = SeededRng::new(turn.seed.into()).pick(turn.game.position().legal_moves());
        Ok(square.map_or(TurnOutcome::Resign, |square| TurnOutcome::Move(square, Duration::ZERO)))
    }
}
