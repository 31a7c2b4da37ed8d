//! The game loop, which tournaments, `check`, `replay --rerun` and `play` all use.
//!
//! The loop plays a list of games between two players. The list has more than one game only if both
//! players take batches.

use std::time::Duration;

use anyhow::{Context, Result};

use super::clock::{self, Clock};
use super::fixture::{BotId, Fixture};
use super::player::{Choice, Forfeit, Player};
use super::record::{Effort, Ending, MoveNote, Outcome, Record};
use crate::base::seed;
use crate::base::time_limit::TimeControl;
use crate::othello::{ByColor, Color, Game, Step};
use crate::protocol::wire::Turn;

/// All that decides a game, besides its players.
pub struct Setup<'a> {
    pub fixture: Fixture,
    pub run_seed: u64,
    pub opening: &'a Game,
    pub time: ByColor<TimeControl>,
}

impl Setup<'_> {
    /// Sets up a game that belongs to no run, in which both sides have the same time.
    pub fn friendly(number: u64, run_seed: u64, opening: &Game, time: TimeControl) -> Setup<'_> {
        let time = ByColor::from_fn(|_| time);
        Setup { fixture: Fixture::friendly(number), run_seed, opening, time }
    }
}

/// A game that has ended, with what was seen of any forfeit.
pub struct Played {
    /// The game's record. Its `detail` is empty until `evidence::explained` fills it in.
    pub record: Record,
    /// The forfeit of each side, if it has one. Both sides forfeit only if neither bot can start.
    pub forfeits: ByColor<Option<Box<Forfeit>>>,
}

/// A legal move, just after a player has made it.
pub struct MadeMove<'a> {
    pub step: Step,
    pub game: &'a Game,
    /// The index of the game among the games that are played together.
    pub table: usize,
    time: Duration,
    player: &'a dyn Player,
    place_in_batch: usize,
}

impl MadeMove<'_> {
    /// Returns the move's time and the search figures that the bot reported. The reply is parsed
    /// again here, so that runs which do not record moves skip that work.
    pub fn note(&self) -> MoveNote {
        MoveNote { figures: self.player.last_figures(self.place_in_batch), ..self.timing() }
    }

    /// Returns the move's time, without the search figures.
    pub fn timing(&self) -> MoveNote {
        let ply = self.game.moves().len();
        MoveNote { ply, color: self.step.mover(), time: self.time, figures: Default::default() }
    }
}

/// The outcome of playing several games together.
pub struct PlayedTogether {
    /// The finished game for each setup. An entry is `None` if a batch failed before that game had
    /// ended.
    pub games: Vec<Option<Played>>,
    /// The bot whose batch failed, and the kind of failure.
    pub failure: Option<(BotId, Ending)>,
}

/// Plays one game.
pub fn play(
    setup: &Setup,
    players: ByColor<&mut dyn Player>,
    on_step: impl FnMut(&MadeMove),
) -> Result<Played> {
    let mut played = play_together(std::slice::from_ref(setup), players, on_step)?;
    played.games.pop().flatten().context("a game without batches was left unfinished")
}

/// Plays games between two players side by side, and asks each player for all of its moves at once.
/// `players` have the colours of the first game.
pub fn play_together(
    setups: &[Setup],
    mut players: ByColor<&mut dyn Player>,
    mut on_step: impl FnMut(&MadeMove),
) -> Result<PlayedTogether> {
    let bots = setups[0].fixture.bots;
    let failures = ByColor::from_fn(|seat| players[seat].begin_game());
    let new_table = |(number, setup)| Table::new(number, setup, bots, &failures);
    let mut tables = Vec::from_iter(setups.iter().enumerate().map(new_table));
    let mut failure = None;

    while let Some(seat) = tables.iter().find_map(Table::seat_to_move) {
        let (mover, waiter) = players.split(seat);
        let mut on_thinking = || waiter.pause();
        if let [table] = &mut tables[..] {
            let choice = mover.choose(&table.turn(), &mut on_thinking)?;
            table.take(choice, *mover, 0, &mut on_step)?;
            continue;
        }
        let asked = Vec::from_iter(tables.iter_mut().filter(|it| it.seat_to_move() == Some(seat)));
        let turns = Vec::from_iter(asked.iter().map(|table| table.turn()));
        match mover.choose_each(&turns, &mut on_thinking)? {
            Ok(choices) => {
                for (place, (table, choice)) in asked.into_iter().zip(choices).enumerate() {
                    table.take(choice, *mover, place, &mut on_step)?;
                }
            }
            Err(forfeit) => {
                failure = Some((bots[seat], forfeit.ending()));
                break;
            }
        }
    }
    Ok(PlayedTogether { games: tables.into_iter().map(Table::into_played).collect(), failure })
}

/// A game in progress.
///
/// Games that are played together may give a player different colours, so each player is identified
/// by its seat, which is its colour in the first of the games.
struct Table<'a> {
    number: usize,
    setup: &'a Setup<'a>,
    /// For each colour in this game, the seat of the player who has that colour.
    seats: ByColor<Color>,
    game: Game,
    clocks: ByColor<Clock>,
    effort: ByColor<Effort>,
    forfeits: ByColor<Option<Box<Forfeit>>>,
    resigner: Option<Color>,
}

impl<'a> Table<'a> {
    /// Starts a game from its opening. `bots`, and `failures` with their known failures to start,
    /// are indexed by seat.
    fn new(
        number: usize,
        setup: &'a Setup<'a>,
        bots: ByColor<BotId>,
        failures: &ByColor<Option<Box<Forfeit>>>,
    ) -> Table<'a> {
        let is_as_seated = setup.fixture.bots.black == bots.black;
        let seats = ByColor::from_fn(|color| if is_as_seated { color } else { !color });
        Table {
            number,
            setup,
            seats,
            game: *setup.opening,
            clocks: setup.time.map(Clock::new),
            effort: ByColor::default(),
            forfeits: seats.map(|seat| failures[seat].clone()),
            resigner: None,
        }
    }

    /// Returns the seat of the player who is to move, or `None` once the game has ended.
    #[inline(always)]
    fn seat_to_move(&self) -> Option<Color> {
        match (&self.forfeits.black, &self.forfeits.white, self.resigner) {
            (None, None, None) => self.game.to_move().map(|color| self.seats[color]),
            _ => None,
        }
    }

    #[inline(always)]
    fn turn(&self) -> Turn<'_> {
        let Setup { fixture, run_seed, .. } = *self.setup;
        let seed = seed::for_move(run_seed, fixture.seed_key, self.game.moves().len());
        clock::turn(fixture.number, &self.game, &self.clocks, seed)
    }

    /// Judges what `mover` has chosen, and plays the move if it is legal.
    #[inline(always)]
    fn take(
        &mut self,
        choice: Choice,
        mover: &mut dyn Player,
        place_in_batch: usize,
        on_step: &mut impl FnMut(&MadeMove),
    ) -> Result<()> {
        let before = *self.game.position();
        let color = before.turn();
        match choice {
            Choice::Move(square, time) => match self.game.play(square) {
                Ok(()) => {
                    self.clocks[color].charge(time);
                    self.effort[color].add_move(time);
                    let (game, table) = (&self.game, self.number);
                    let step = Step { before, square, after: *game.position() };
                    on_step(&MadeMove { step, game, table, time, player: mover, place_in_batch });
                }
                Err(why) => self.forfeits[color] = Some(mover.reject(square, why)?),
            },
            Choice::Resign => self.resigner = Some(color),
            Choice::Forfeit(forfeit) => self.forfeits[color] = Some(forfeit),
        }
        Ok(())
    }

    /// Returns the finished game, or `None` if the game has not ended.
    fn into_played(self) -> Option<Played> {
        let Table { setup, game, effort, forfeits, resigner, .. } = self;
        let (outcome, ending) = match (&forfeits.black, &forfeits.white, resigner) {
            (Some(_), Some(_), _) => (Outcome::Void, Ending::NoStart),
            (Some(forfeit), None, _) => (Outcome::Win(Color::White), forfeit.ending()),
            (None, Some(forfeit), _) => (Outcome::Win(Color::Black), forfeit.ending()),
            (None, None, Some(color)) => (Outcome::Win(!color), Ending::Resigned),
            (None, None, None) if game.to_move().is_some() => return None,
            (None, None, None) => (Outcome::on_the_board(&game), Ending::Finished),
        };
        let record = Record {
            fixture: setup.fixture,
            game,
            opening_plies: setup.opening.moves().len(),
            outcome,
            ending,
            effort,
            detail: String::new(),
            is_starved: false,
        };
        Some(Played { record, forfeits })
    }
}
