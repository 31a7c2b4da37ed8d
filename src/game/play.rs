//! The one game loop, for tournaments, `check`, `replay --rerun` and `play`.

use anyhow::Result;

use crate::base::seed;
use crate::base::time_limit::TimeControl;
use crate::game::clock::{self, Clock};
use crate::game::player::{Choice, Forfeit, Player};
use crate::game::record::{Effort, Ending, Outcome, Record};
use crate::othello::{ByColor, Color, Game, Step};

/// All that decides a game, besides its players.
pub struct Setup<'a> {
    pub number: u64,
    pub run_seed: u64,
    pub opening: &'a Game,
    pub time: ByColor<TimeControl>,
}

pub struct Played {
    /// Its `detail` is left to `evidence`.
    pub record: Record,
    /// Both sides forfeit only if neither can start.
    pub forfeits: ByColor<Option<Box<Forfeit>>>,
}

pub fn play(
    setup: &Setup,
    mut players: ByColor<&mut dyn Player>,
    mut on_step: impl FnMut(&Step),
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
        let seed = seed::for_move(setup.run_seed, setup.number, game.moves().len());
        match mover
            .choose(&clock::turn(setup.number, &game, &clocks, seed), &mut || waiter.pause())?
        {
            Choice::Move(square, time) => {
                let before = *game.position();
                match game.play(square) {
                    Ok(()) => {
                        clocks[color].charge(time);
                        effort[color].add_move(time);
                        on_step(&Step { before, square, after: *game.position() });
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
        number: setup.number,
        game,
        opening_plies,
        outcome,
        ending,
        effort,
        detail: String::new(),
    };
    Ok(Played { record, forfeits })
}
