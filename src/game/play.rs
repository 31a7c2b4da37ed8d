//! The game loop, which tournaments, `check`, `replay --rerun` and `play` all use.
//!
//! The loop plays a list of games between two players. The list has more than one game only if both
//! players take batches.

use std::time::Duration;

use anyhow::{Context, Result};

use super::clock::{self, Clock};
use super::fixture::{BotId, Fixture};
use super::player::{Choice, Forfeit, Player};
use super::record::{Ending, MoveStats, MoveTimeTotals, Outcome, Record};
use crate::base::seed;
use crate::base::time_limit::TimeControl;
use crate::othello::{ByColor, Color, Game, Step};
use crate::protocol::wire::Turn;

/// All that decides a game, besides its players.
pub struct GameSetup<'a> {
    pub fixture: Fixture,
    pub run_seed: u64,
    pub opening: &'a Game,
    pub time: ByColor<TimeControl>,
}

impl GameSetup<'_> {
    /// Sets up a game that belongs to no run, in which both sides have the same time.
    pub fn standalone(
        number: u64,
        run_seed: u64,
        opening: &Game,
        time: TimeControl,
    ) -> GameSetup<'_> {
        let time = ByColor::from_fn(|_| time);
        GameSetup { fixture: Fixture::standalone(number), run_seed, opening, time }
    }
}

/// A game that has ended, with what was seen of any forfeit.
pub struct CompletedGame {
    /// The game's record. Its `detail` is empty until `evidence::record_with_cause` fills it in.
    pub record: Record,
    /// The forfeit of each side, if it has one. Both sides forfeit only if neither bot can start.
    pub forfeits: ByColor<Option<Box<Forfeit>>>,
}

/// A legal move, just after a player has made it.
pub struct MadeMove<'a> {
    pub step: Step,
    pub game: &'a Game,
    /// The index of the game among the games that are played together.
    pub game_index: usize,
    time: Duration,
    player: &'a dyn Player,
    index_in_batch: usize,
}

impl MadeMove<'_> {
    /// Returns the move's time and the search figures that the bot reported. The reply is parsed
    /// again here, so that runs which do not record moves skip that work.
    pub fn timing_and_figures(&self) -> MoveStats {
        MoveStats { figures: self.player.last_figures(self.index_in_batch), ..self.timing() }
    }

    /// Returns the move's time, without the search figures.
    pub fn timing(&self) -> MoveStats {
        let ply = self.game.moves().len();
        MoveStats { ply, color: self.step.mover(), time: self.time, figures: Default::default() }
    }
}

/// The outcome of playing several games together.
pub struct PlayedBatch {
    /// The finished game for each setup. An entry is `None` if a batch failed before that game had
    /// ended.
    pub games: Vec<Option<CompletedGame>>,
    /// The bot whose batch failed, and the kind of failure.
    pub failure: Option<(BotId, Ending)>,
}

/// Plays one game.
pub fn play(
    setup: &GameSetup,
    players: ByColor<&mut dyn Player>,
    on_step: impl FnMut(&MadeMove),
) -> Result<CompletedGame> {
    let mut played = play_batch(std::slice::from_ref(setup), players, on_step)?;
    played.games.pop().flatten().context("a game without batches was left unfinished")
}

/// Plays games between two players side by side, and asks each player for all of its moves at once.
/// `players` have the colours of the first game.
pub fn play_batch(
    setups: &[GameSetup],
    mut players: ByColor<&mut dyn Player>,
    mut on_step: impl FnMut(&MadeMove),
) -> Result<PlayedBatch> {
    let bots = setups[0].fixture.bots;
    let failures = ByColor::from_fn(|first_game_color| players[first_game_color].begin_game());
    let new_active_game = |(number, setup)| ActiveGame::new(number, setup, bots, &failures);
    let mut active_games = Vec::from_iter(setups.iter().enumerate().map(new_active_game));
    let mut failure = None;

    while let Some(first_game_color) =
        active_games.iter().find_map(ActiveGame::movers_first_game_color)
    {
        let (mover, waiter) = players.own_and_other_mut(first_game_color);
        let mut on_thinking = || waiter.pause();
        if let [active_game] = &mut active_games[..] {
            let choice = mover.choose(&active_game.turn(), &mut on_thinking)?;
            active_game.apply_choice(choice, *mover, 0, &mut on_step)?;
            continue;
        }
        let asked = Vec::from_iter(
            active_games
                .iter_mut()
                .filter(|it| it.movers_first_game_color() == Some(first_game_color)),
        );
        let turns = Vec::from_iter(asked.iter().map(|table| table.turn()));
        match mover.choose_batch(&turns, &mut on_thinking)? {
            Ok(choices) => {
                for (place, (active_game, choice)) in asked.into_iter().zip(choices).enumerate() {
                    active_game.apply_choice(choice, *mover, place, &mut on_step)?;
                }
            }
            Err(forfeit) => {
                failure = Some((bots[first_game_color], forfeit.ending()));
                break;
            }
        }
    }
    Ok(PlayedBatch {
        games: active_games.into_iter().map(ActiveGame::into_played).collect(),
        failure,
    })
}

/// A game in progress.
///
/// Games that are played together may give a player different colours, so each player is identified
/// by its seat, which is its colour in the first of the games.
struct ActiveGame<'a> {
    index: usize,
    setup: &'a GameSetup<'a>,
    /// For each colour in this game, the seat of the player who has that colour.
    first_game_colors: ByColor<Color>,
    game: Game,
    clocks: ByColor<Clock>,
    move_times: ByColor<MoveTimeTotals>,
    forfeits: ByColor<Option<Box<Forfeit>>>,
    resigner: Option<Color>,
}

impl<'a> ActiveGame<'a> {
    /// Starts a game from its opening. `bots`, and `failures` with their known failures to start,
    /// are indexed by seat.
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
            forfeits: first_game_colors.map(|seat| failures[seat].clone()),
            resigner: None,
        }
    }

    /// Returns the seat of the player who is to move, or `None` once the game has ended.
    #[inline(always)]
    fn movers_first_game_color(&self) -> Option<Color> {
        match (&self.forfeits.black, &self.forfeits.white, self.resigner) {
            (None, None, None) => self.game.to_move().map(|color| self.first_game_colors[color]),
            _ => None,
        }
    }

    #[inline(always)]
    fn turn(&self) -> Turn<'_> {
        let GameSetup { fixture, run_seed, .. } = *self.setup;
        let seed = seed::seed_for_move(run_seed, fixture.seed_key, self.game.moves().len());
        clock::build_turn(fixture.number, &self.game, &self.clocks, seed)
    }

    /// Judges what `mover` has chosen, and plays the move if it is legal.
    #[inline(always)]
    fn apply_choice(
        &mut self,
        choice: Choice,
        mover: &mut dyn Player,
        index_in_batch: usize,
        on_step: &mut impl FnMut(&MadeMove),
    ) -> Result<()> {
        let before = *self.game.position();
        let color = before.turn();
        match choice {
            Choice::Move(square, time) => match self.game.play(square) {
                Ok(()) => {
                    self.clocks[color].charge(time);
                    self.move_times[color].add_move(time);
                    let (game, game_index) = (&self.game, self.index);
                    let step = Step { before, square, after: *game.position() };
                    on_step(&MadeMove {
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
            Choice::Resign => self.resigner = Some(color),
            Choice::Forfeit(forfeit) => self.forfeits[color] = Some(forfeit),
        }
        Ok(())
    }

    /// Returns the finished game, or `None` if the game has not ended.
    fn into_played(self) -> Option<CompletedGame> {
        let ActiveGame { setup, game, move_times, forfeits, resigner, .. } = self;
        let (outcome, ending) = match (&forfeits.black, &forfeits.white, resigner) {
            (Some(_), Some(_), _) => (Outcome::Void, Ending::NoStart),
            (Some(forfeit), None, _) => (Outcome::Win(Color::White), forfeit.ending()),
            (None, Some(forfeit), _) => (Outcome::Win(Color::Black), forfeit.ending()),
            (None, None, Some(color)) => (Outcome::Win(!color), Ending::Resigned),
            (None, None, None) if game.to_move().is_some() => return None,
            (None, None, None) => (Outcome::from_disc_count(&game), Ending::Finished),
        };
        let record = Record {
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
