//! The one game loop, for tournaments, `check`, `replay --rerun` and `play`.

use std::time::Duration;

use anyhow::Result;

use super::clock::{self, Clock};
use super::fixture::Fixture;
use super::player::{Choice, Forfeit, Player};
use super::record::{Effort, Ending, MoveNote, Outcome, Record};
use crate::base::seed;
use crate::base::time_limit::TimeControl;
use crate::othello::{ByColor, Color, Game, Step};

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
    /// Its `detail` is left to `evidence`.
    pub record: Record,
    /// Both sides forfeit only if neither can start.
    pub forfeits: ByColor<Option<Box<Forfeit>>>,
}

/// A legal move, just after a player has made it.
pub struct MadeMove<'a> {
    pub step: Step,
    pub game: &'a Game,
    time: Duration,
    player: &'a dyn Player,
}

impl MadeMove<'_> {
    /// Reads the reply again, so only those who want its figures pay for them.
    pub fn note(&self) -> MoveNote {
        MoveNote { figures: self.player.last_figures(), ..self.timing() }
    }

    /// A note without the bot's figures.
    pub fn timing(&self) -> MoveNote {
        let ply = self.game.moves().len();
        MoveNote { ply, color: self.step.mover(), time: self.time, figures: Default::default() }
    }
}

pub fn play(
    setup: &Setup,
    mut players: ByColor<&mut dyn Player>,
    mut on_step: impl FnMut(&MadeMove),
) -> Result<Played> {
    let mut game = *setup.opening;
    let mut clocks = setup.time.map(Clock::new);
    let mut effort = ByColor::<Effort>::default();
    let mut forfeits = ByColor::from_fn(|color| players[color].begin_game());
    let mut resigner = None;

    while let (Some(color), None, None, None) =
        (game.to_move(), &forfeits.black, &forfeits.white, resigner)
    {
        let (mover, waiter) = players.split(color);
        let seed = seed::for_move(setup.run_seed, setup.fixture.seed_key, game.moves().len());
        match mover.choose(&clock::turn(setup.fixture.number, &game, &clocks, seed), &mut || {
            waiter.pause()
        })? {
            Choice::Move(square, time) => {
                let before = *game.position();
                match game.play(square) {
                    Ok(()) => {
                        clocks[color].charge(time);
                        effort[color].add_move(time);
                        let step = Step { before, square, after: *game.position() };
                        on_step(&MadeMove { step, game: &game, time, player: &**mover });
                    }
                    Err(why) => forfeits[color] = Some(mover.reject(square, why)?),
                }
            }
            Choice::Resign => resigner = Some(color),
            Choice::Forfeit(forfeit) => forfeits[color] = Some(forfeit),
        }
    }

    let (outcome, ending) = match (&forfeits.black, &forfeits.white, resigner) {
        (Some(_), Some(_), _) => (Outcome::Void, Ending::NoStart),
        (Some(forfeit), None, _) => (Outcome::Win(Color::White), forfeit.ending()),
        (None, Some(forfeit), _) => (Outcome::Win(Color::Black), forfeit.ending()),
        (None, None, Some(color)) => (Outcome::Win(!color), Ending::Resigned),
        (None, None, None) => (Outcome::on_the_board(&game), Ending::Finished),
    };
    let opening_plies = setup.opening.moves().len();
    let record = Record {
        fixture: setup.fixture,
        game,
        opening_plies,
        outcome,
        ending,
        effort,
        detail: String::new(),
        is_starved: false,
    };
    Ok(Played { record, forfeits })
}
