//! Runs the game loop, which tournaments, `check`, `replay --rerun` and `play` all use.
//!
//! The loop plays a list of games between two players. The list has more than one game only if both
//! players accept batches, which are requests for the moves of several games at once.

use std::time::Duration;

use anyhow::{Context, Result};

use super::clock::{self, Clock};
use super::fixture::{BotId, ScheduledGame};
use super::player::{Forfeit, Player, TurnOutcome};
use super::record::{GameEnding, GameRecord, MoveStats, MoveTimeTotals, Outcome};
use crate::base::seed;
use crate::base::time_limit::TimeControl;
use crate::othello::{ByColor, Color, Game, PlayedMove};
use crate::protocol::wire::Turn;

/// The settings of one game: its place in the schedule, its seed, its opening and its time
/// controls.
pub struct GameSetup<'a> {
    pub fixture: ScheduledGame,
    pub run_seed: u64,
    pub opening: &'a Game,
    pub time: ByColor<TimeControl>,
}

impl GameSetup<'_> {
    /// Returns the setup for a game outside any run, in which both sides have the same time
    /// control.
    pub fn outside_tournament(
        number: u64,
        run_seed: u64,
        opening: &Game,
        time: TimeControl,
    ) -> GameSetup<'_> {
        let time = ByColor::from_fn(|_| time);
        GameSetup { fixture: ScheduledGame::outside_tournament(number), run_seed, opening, time }
    }
}

/// A finished game: its record, and the evidence of any forfeit.
pub struct CompletedGame {
    /// The game's record. Its `detail` is empty until `evidence::game_record_with_forfeit_cause`
    /// fills it in.
    pub record: GameRecord,
    /// The forfeit of each side that forfeited. Both sides forfeit only if neither bot can start.
    pub forfeits: ByColor<Option<Box<Forfeit>>>,
}

/// A legal move that a player has just made, as the game loop passes it to the `on_step` callback.
pub struct MovePlayedEvent<'a> {
    pub step: PlayedMove,
    pub game: &'a Game,
    /// The index of the game among the games that are played together.
    pub game_index: usize,
    time: Duration,
    player: &'a dyn Player,
    index_in_batch: usize,
}

impl MovePlayedEvent<'_> {
    /// Returns the move's time and the search statistics that the bot reported, such as its depth.
    /// The bot's reply is parsed again here, so that runs which do not record moves skip that work.
    pub fn timing_and_search_stats(&self) -> MoveStats {
        MoveStats { figures: self.player.last_search_stats(self.index_in_batch), ..self.timing() }
    }

    /// Returns the time that the move took, without the bot's search statistics.
    pub fn timing(&self) -> MoveStats {
        let ply = self.game.moves().len();
        MoveStats { ply, color: self.step.mover(), time: self.time, figures: Default::default() }
    }
}

/// The outcome of playing several games together.
pub struct GameBatchOutcome {
    /// The finished games, in the order in which they were given. An entry is `None` if a request
    /// for the moves of several games failed before that game had ended.
    pub games: Vec<Option<CompletedGame>>,
    /// The bot that failed a request for the moves of several games at once, and the kind of
    /// failure.
    pub failure: Option<(BotId, GameEnding)>,
}

/// Plays one game from its opening to its end, and calls `on_step` after each legal move.
pub fn play(
    setup: &GameSetup,
    players: ByColor<&mut dyn Player>,
    on_step: impl FnMut(&MovePlayedEvent),
) -> Result<CompletedGame> {
    let mut played = play_batch(std::slice::from_ref(setup), players, on_step)?;
    played.games.pop().flatten().context(
        "a game stopped without a result. This is a bug in the referee, so please report it",
    )
}

/// Plays several games between two players side by side, and asks each player for its moves in all
/// the games at once. `players` is indexed by each player's colour in the first game.
pub fn play_batch(
    setups: &[GameSetup],
    mut players: ByColor<&mut dyn Player>,
    mut on_step: impl FnMut(&MovePlayedEvent),
) -> Result<GameBatchOutcome> {
    let bots = setups[0].fixture.bots;
    let failures = ByColor::from_fn(|first_game_color| players[first_game_color].begin_game());
    let new_active_game = |(number, setup)| ActiveGame::new(number, setup, bots, &failures);
    let mut active_games = Vec::from_iter(setups.iter().enumerate().map(new_active_game));
    let mut failure = None;

    while let Some(first_game_color) = active_games.iter().find_map(ActiveGame::player_to_move) {
        let (mover, waiter) = players.own_and_opponent_values_mut(first_game_color);
        let mut on_thinking = || waiter.pause();
        if let [active_game] = &mut active_games[..] {
            let choice = mover.choose_move(&active_game.build_turn_request(), &mut on_thinking)?;
            active_game.apply_turn_outcome(choice, *mover, 0, &mut on_step)?;
            continue;
        }
        let asked = Vec::from_iter(
            active_games.iter_mut().filter(|it| it.player_to_move() == Some(first_game_color)),
        );
        let turns = Vec::from_iter(asked.iter().map(|table| table.build_turn_request()));
        match mover.choose_moves_in_batch(&turns, &mut on_thinking)? {
            Ok(choices) => {
                for (place, (active_game, choice)) in asked.into_iter().zip(choices).enumerate() {
                    active_game.apply_turn_outcome(choice, *mover, place, &mut on_step)?;
                }
            }
            Err(forfeit) => {
                failure = Some((bots[first_game_color], forfeit.game_ending()));
                break;
            }
        }
    }
    Ok(GameBatchOutcome {
        games: active_games.into_iter().map(ActiveGame::into_completed_game).collect(),
        failure,
    })
}

/// A game in progress.
///
/// Games that are played together may give a player different colours, so each player is identified
/// by its colour in the first of those games.
struct ActiveGame<'a> {
    index: usize,
    setup: &'a GameSetup<'a>,
    /// For each colour in this game, the colour that the same player has in the first of the games
    /// that are played side by side. That colour is used to identify the player.
    first_game_colors: ByColor<Color>,
    game: Game,
    clocks: ByColor<Clock>,
    move_times: ByColor<MoveTimeTotals>,
    forfeits: ByColor<Option<Box<Forfeit>>>,
    resigner: Option<Color>,
}

impl<'a> ActiveGame<'a> {
    /// Starts a game from its opening. `failures` holds each bot's known failure to start. Both
    /// `bots` and `failures` are indexed by each player's colour in the first game of the batch.
    fn new(
        index: usize,
        setup: &'a GameSetup<'a>,
        bots: ByColor<BotId>,
        failures: &ByColor<Option<Box<Forfeit>>>,
    ) -> ActiveGame<'a> {
        let has_first_games_colors = setup.fixture.bots.black == bots.black;
        let first_game_colors =
            ByColor::from_fn(|color| if has_first_games_colors { color } else { !color });
        ActiveGame {
            index,
            setup,
            first_game_colors,
            game: *setup.opening,
            clocks: setup.time.map(Clock::new),
            move_times: ByColor::default(),
            forfeits: first_game_colors.map(|first_game_color| failures[first_game_color].clone()),
            resigner: None,
        }
    }

    /// Returns which player is to move, identified by that player's colour in the first game of the
    /// batch. Returns `None` once the game has ended.
    #[inline(always)]
    fn player_to_move(&self) -> Option<Color> {
        match (&self.forfeits.black, &self.forfeits.white, self.resigner) {
            (None, None, None) => self.game.to_move().map(|color| self.first_game_colors[color]),
            _ => None,
        }
    }

    #[inline(always)]
    fn build_turn_request(&self) -> Turn<'_> {
        let GameSetup { fixture, run_seed, .. } = *self.setup;
        let seed = seed::seed_for_move(run_seed, fixture.seed_key, self.game.moves().len());
        clock::build_move_request(fixture.number, &self.game, &self.clocks, seed)
    }

    /// Applies the choice of `mover` to the game: plays a legal move and charges its time, or
    /// records a resignation or a forfeit.
    #[inline(always)]
    fn apply_turn_outcome(
        &mut self,
        choice: TurnOutcome,
        mover: &mut dyn Player,
        index_in_batch: usize,
        on_step: &mut impl FnMut(&MovePlayedEvent),
    ) -> Result<()> {
        let before = *self.game.position();
        let color = before.turn();
        match choice {
            TurnOutcome::Move(square, time) => match self.game.play(square) {
                Ok(()) => {
                    self.clocks[color].deduct_move_time(time);
                    self.move_times[color].add_move(time);
                    let (game, game_index) = (&self.game, self.index);
                    let step = PlayedMove { before, square, after: *game.position() };
                    on_step(&MovePlayedEvent {
                        step,
                        game,
                        game_index,
                        time,
                        player: mover,
                        index_in_batch,
                    });
                }
                Err(why) => self.forfeits[color] = Some(mover.reject_illegal_move(square, why)?),
            },
            TurnOutcome::Resign => self.resigner = Some(color),
            TurnOutcome::Forfeit(forfeit) => self.forfeits[color] = Some(forfeit),
        }
        Ok(())
    }

    /// Returns the finished game, or `None` if the game has not ended.
    fn into_completed_game(self) -> Option<CompletedGame> {
        let ActiveGame { setup, game, move_times, forfeits, resigner, .. } = self;
        let (outcome, ending) = match (&forfeits.black, &forfeits.white, resigner) {
            (Some(_), Some(_), _) => (Outcome::Void, GameEnding::NoStart),
            (Some(forfeit), None, _) => (Outcome::Win(Color::White), forfeit.game_ending()),
            (None, Some(forfeit), _) => (Outcome::Win(Color::Black), forfeit.game_ending()),
            (None, None, Some(color)) => (Outcome::Win(!color), GameEnding::Resigned),
            (None, None, None) if game.to_move().is_some() => return None,
            (None, None, None) => (Outcome::from_disc_count(&game), GameEnding::Finished),
        };
        let record = GameRecord {
            fixture: setup.fixture,
            game,
            opening_plies: setup.opening.moves().len(),
            outcome,
            ending,
            move_times,
            detail: String::new(),
            was_cpu_starved: false,
        };
        Some(CompletedGame { record, forfeits })
    }
}
