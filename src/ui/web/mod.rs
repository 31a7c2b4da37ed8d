//! `referee play --web`: a person at a page plays through the same game loop as any bot.
//!
//! The server's threads and the thread that runs the games meet only in the `Table`.

mod server;
mod table;

use std::sync::Arc;

use anyhow::Result;

use crate::base::error::Interrupted;
use crate::bots::Conditions;
use crate::bots::roster::Entrant;
use crate::game::evidence;
use crate::game::player::{BotPlayer, Player};
use crate::game::{self, Fixture, Setup};
use crate::othello::{ByColor, Color, Game, Size};
use crate::process::signals::Halt;
use table::{Seat, Table, Wish};

pub struct Host<'a> {
    /// `None` for two people at one page. The page has no say in it.
    pub opponent: Option<&'a Entrant>,
    /// The sizes that the opponent plays on.
    pub sizes: Vec<Size>,
    pub conditions: &'a Conditions,
    pub color: Color,
    pub seed: u64,
}

impl Host<'_> {
    /// Tells `on_listening` the page's address, and plays until interrupted. Port 0 takes any free one.
    pub fn serve(&self, port: u16, on_listening: impl FnOnce(&str) -> Result<()>) -> Result<()> {
        let first = Wish { size: self.conditions.size, color: self.color };
        let table = Arc::new(Table::new(
            self.opponent.map(|bot| bot.name.clone()),
            self.sizes.clone(),
            first,
        ));
        on_listening(&server::listen(port, table.clone())?)?;
        loop {
            let (number, wish, halt) = table.await_new_game()?;
            match self.play(&table, number, wish, &halt) {
                // The page has asked for another game.
                Err(error) if error.is::<Interrupted>() => {}
                outcome => outcome?,
            }
        }
    }

    fn play(&self, table: &Table, number: u64, wish: Wish, halt: &Halt) -> Result<()> {
        let conditions = Conditions { size: wish.size, ..self.conditions.clone() };
        let seat = || Seat { table, halt };
        let mut opponent: Box<dyn Player> = match self.opponent {
            Some(entrant) => Box::new(BotPlayer::new(entrant, &conditions, None, halt.clone())),
            None => Box::new(seat()),
        };
        let time = self.opponent.map_or(conditions.time, |bot| bot.time);
        let setup = Setup {
            fixture: Fixture::friendly(number),
            run_seed: self.seed,
            opening: &Game::new(wish.size),
            time: ByColor::from_fn(|_| time),
        };
        let mut person = seat();
        let players =
            ByColor::<&mut dyn Player>::seen_from(wish.color, &mut person, opponent.as_mut());
        let played = game::play(&setup, players, |made| table.show_step(number, &made.step))?;
        table.show_ending(&evidence::explained(&played));
        Ok(())
    }
}
